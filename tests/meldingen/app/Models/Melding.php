<?php

namespace App\Models;

use Illuminate\Database\Eloquent\Model;

class Melding extends Model
{
    protected $table = 'meldingen';

    protected $fillable = ['titel', 'omschrijving', 'gesloten_op'];

    public function melder()
    {
        return $this->belongsTo(User::class, 'user_id');
    }
}
