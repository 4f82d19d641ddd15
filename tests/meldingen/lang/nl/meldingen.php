<?php

return [
    'overzicht' => 'Alle meldingen',
    'nieuw' => 'Nieuwe melding',
    'bewerken' => 'Melding bewerken',
    'titel' => 'Titel',
    'omschrijving' => 'Omschrijving',
    'ontvangen' => 'Bedankt! Je melding heeft nummer :nummer.',
];
