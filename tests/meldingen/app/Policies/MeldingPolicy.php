<?php

namespace App\Policies;

use App\Models\Melding;
use App\Models\User;

class MeldingPolicy
{
    /**
     * De melder mag een open melding bewerken; een behandelaar mag dat altijd.
     */
    public function update(User $user, Melding $melding): bool
    {
        return $user->is_behandelaar || ($melding->melder->is($user) && $melding->gesloten_op === null);
    }
}
