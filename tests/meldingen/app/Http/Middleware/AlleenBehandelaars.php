<?php

namespace App\Http\Middleware;

use Closure;
use Illuminate\Http\Request;

class AlleenBehandelaars
{
    public function handle(Request $request, Closure $next)
    {
        abort_unless($request->user()->is_behandelaar, 403, 'Alleen behandelaars mogen dit.');

        return $next($request);
    }
}
