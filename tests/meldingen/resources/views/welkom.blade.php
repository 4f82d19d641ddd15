@extends('layouts.app')

@section('content')
    <h1>Iets kapot in de buurt?</h1>
    <p>Laat het ons weten, dan pakken we het op.</p>
    <a href="{{ route('meldingen.create') }}">{{ __('meldingen.nieuw') }}</a>
@endsection
