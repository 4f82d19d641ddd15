@extends('layouts.app')

@section('content')
    <h1>{{ __('meldingen.nieuw') }}</h1>
    <form method="post" action="{{ route('meldingen.store') }}">
        @include('meldingen.velden')
        <x-knop>Versturen</x-knop>
    </form>
@endsection
