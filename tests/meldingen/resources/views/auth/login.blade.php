@extends('layouts.app')

@section('content')
    <h1>{{ __('auth.title') }}</h1>
    <form method="post" action="{{ route('login') }}">
        @csrf
        <label>{{ __('auth.email') }} <input type="email" name="email"></label>
        <label>{{ __('auth.password') }} <input type="password" name="password"></label>
        <label><input type="checkbox" name="remember"> {{ __('auth.remember') }}</label>
        <x-knop>Ga verder</x-knop>
    </form>
@endsection
