<?php

namespace App\Providers;

use App\Events\MeldingGesloten;
use App\Listeners\InformeerMelder;
use Illuminate\Support\Facades\Event;
use Illuminate\Support\ServiceProvider;
use Illuminate\Validation\Rules\Password;

class AppServiceProvider extends ServiceProvider
{
    public function boot(): void
    {
        $this->setPasswordPolicy();
        Event::listen(MeldingGesloten::class, InformeerMelder::class);
    }

    /**
     * The password policy: at least twelve characters, with a digit.
     */
    private function setPasswordPolicy(): void
    {
        Password::defaults(fn () => Password::min(12)->numbers());
    }
}
