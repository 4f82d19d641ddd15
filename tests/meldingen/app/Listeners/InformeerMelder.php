<?php

namespace App\Listeners;

use App\Events\MeldingGesloten;
use Illuminate\Support\Facades\Mail;

class InformeerMelder
{
    /**
     * Stuur de melder een e-mail zodra de melding is afgehandeld.
     */
    public function handle(MeldingGesloten $event): void
    {
        $melding = $event->melding;
        Mail::send('mail.gesloten', ['melding' => $melding], fn ($mail) => $mail->to($melding->melder->email));
    }
}
