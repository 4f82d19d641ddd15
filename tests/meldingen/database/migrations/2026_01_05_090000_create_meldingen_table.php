<?php

use Illuminate\Database\Migrations\Migration;
use Illuminate\Database\Schema\Blueprint;
use Illuminate\Support\Facades\Schema;

return new class extends Migration
{
    public function up(): void
    {
        Schema::create('meldingen', function (Blueprint $table) {
            $table->id();
            $table->foreignId('user_id')->constrained();
            $table->string('titel');
            $table->text('omschrijving')->nullable();
            $table->timestamp('gesloten_op')->nullable();
            $table->timestamps();
        });
    }
};
