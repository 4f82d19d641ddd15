<?php

namespace Tests\Feature;

use App\Models\User;
use Illuminate\Foundation\Testing\TestCase;

class MeldingTest extends TestCase
{
    public function test_een_leeg_overzicht_zegt_dat(): void
    {
        $this->actingAs(new User())->get(route('meldingen.index'))->assertSee('Er is nog niets gemeld.');
    }

    public function test_de_inlogpagina_opent(): void
    {
        $this->get('/login')->assertOk();
    }
}
