<?php

use App\Http\Controllers\LoginController;
use App\Http\Controllers\MeldingController;
use Illuminate\Support\Facades\Route;

Route::view('/', 'welkom')->name('home');

Route::get('/login', [LoginController::class, 'create'])->name('login');
Route::post('/login', [LoginController::class, 'store'])->middleware('throttle:5,1');

Route::middleware('auth')->group(function () {
    Route::resource('meldingen', MeldingController::class)
        ->only(['index', 'create', 'store', 'edit', 'update'])
        ->parameters(['meldingen' => 'melding']);
    Route::post('/meldingen/{melding}/sluiten', [MeldingController::class, 'sluiten'])
        ->middleware('behandelaar')
        ->name('meldingen.sluiten');
});
