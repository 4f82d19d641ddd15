<?php

return [
    // Hoeveel meldingen het overzicht per pagina toont.
    'per_pagina' => env('MELDINGEN_PER_PAGINA', 25),

    // After this many days a closed report is removed.
    'bewaartermijn' => 365,
];
