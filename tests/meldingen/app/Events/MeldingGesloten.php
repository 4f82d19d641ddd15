<?php

namespace App\Events;

use App\Models\Melding;

class MeldingGesloten
{
    public function __construct(public Melding $melding)
    {
    }
}
