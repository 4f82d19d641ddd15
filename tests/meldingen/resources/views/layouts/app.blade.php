<!doctype html>
<html lang="{{ app()->getLocale() }}">
<head>
    <title>{{ config('app.name') }}</title>
</head>
<body>
    <nav>
        <a href="{{ route('home') }}">Start</a>
        <a href="{{ route('meldingen.index') }}">{{ __('meldingen.overzicht') }}</a>
    </nav>
    @if (session('status'))
        <p role="status">{{ session('status') }}</p>
    @endif
    @yield('content')
</body>
</html>
