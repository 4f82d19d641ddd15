@csrf
<label for="titel">{{ __('meldingen.titel') }}</label>
<input id="titel" name="titel" maxlength="80" value="{{ old('titel', $melding->titel) }}">
<small>Hoogstens 80 tekens.</small>

<label for="omschrijving">{{ __('meldingen.omschrijving') }}</label>
<textarea id="omschrijving" name="omschrijving">{{ old('omschrijving', $melding->omschrijving) }}</textarea>
