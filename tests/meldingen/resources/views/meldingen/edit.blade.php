@extends('layouts.app')

@section('content')
    <h1>{{ __('meldingen.bewerken') }}</h1>
    <form method="post" action="{{ route('meldingen.update', $melding) }}">
        @method('PUT')
        @include('meldingen.velden')
        <x-knop>Versturen</x-knop>
    </form>
@endsection
