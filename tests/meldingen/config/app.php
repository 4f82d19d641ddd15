<?php

return [
    'name' => env('APP_NAME', 'Meldingen'),
    'locale' => 'nl',
    'fallback_locale' => 'nl',
];
