<button {{ $attributes->merge(['class' => 'knop']) }}>{{ $slot }}</button>
