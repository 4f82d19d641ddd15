@extends('layouts.app')

@section('content')
    <h1>{{ __('meldingen.overzicht') }}</h1>
    <a href="{{ route('meldingen.create') }}">{{ __('meldingen.nieuw') }}</a>
    @forelse ($meldingen as $melding)
        <form method="post" action="{{ route('meldingen.sluiten', $melding) }}">
            @csrf
            <a href="{{ route('meldingen.edit', $melding) }}">{{ $melding->titel }}</a>
            <x-knop>Afhandelen</x-knop>
        </form>
    @empty
        <p>Er is nog niets gemeld.</p>
    @endforelse
@endsection
