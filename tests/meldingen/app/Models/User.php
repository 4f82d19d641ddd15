<?php

namespace App\Models;

use Illuminate\Foundation\Auth\User as Authenticatable;

class User extends Authenticatable
{
    public function meldingen()
    {
        return $this->hasMany(Melding::class);
    }
}
