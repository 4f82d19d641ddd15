<?php

namespace App\Http\Controllers;

use App\Events\MeldingGesloten;
use App\Http\Requests\MeldingRequest;
use App\Models\Melding;

class MeldingController extends Controller
{
    public function index()
    {
        return view('meldingen.index', ['meldingen' => Melding::latest()->paginate(config('meldingen.per_pagina'))]);
    }

    public function create()
    {
        return view('meldingen.create', ['melding' => new Melding()]);
    }

    public function store(MeldingRequest $request)
    {
        $melding = $request->user()->meldingen()->create($request->validated());

        return to_route('meldingen.index')->with('status', __('meldingen.ontvangen', ['nummer' => $melding->id]));
    }

    public function edit(Melding $melding)
    {
        $this->authorize('update', $melding);

        return view('meldingen.edit', compact('melding'));
    }

    public function update(MeldingRequest $request, Melding $melding)
    {
        $this->authorize('update', $melding);
        $melding->update($request->validated());

        return to_route('meldingen.index');
    }

    /**
     * Sluit een melding af en laat het de melder weten.
     */
    public function sluiten(Melding $melding)
    {
        $melding->update(['gesloten_op' => now()]);
        event(new MeldingGesloten($melding));

        return back()->with('status', 'De melding is gesloten.');
    }
}
