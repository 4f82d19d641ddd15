<?php

namespace App\Http\Controllers;

use Illuminate\Http\Request;
use Illuminate\Support\Facades\Auth;

class LoginController extends Controller
{
    public function create()
    {
        return view('auth.login');
    }

    public function store(Request $request)
    {
        $gegevens = $request->validate([
            'email' => 'required|email',
            'password' => 'required|string',
        ]);

        if (! Auth::attempt($gegevens, $request->boolean('remember'))) {
            return back()->withErrors(['email' => __('auth.failed')]);
        }

        return to_route('meldingen.index');
    }
}
