<p>Je melding "{{ $melding->titel }}" is afgehandeld.</p>
