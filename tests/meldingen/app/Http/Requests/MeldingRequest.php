<?php

namespace App\Http\Requests;

use Illuminate\Foundation\Http\FormRequest;

class MeldingRequest extends FormRequest
{
    public function rules(): array
    {
        return [
            'titel' => ['required', 'string', 'max:80'],
            'omschrijving' => 'nullable|string',
        ];
    }
}
