<?php

return [
    'overzicht' => 'Alle Meldungen',
    'nieuw' => 'Neue Meldung',
    'bewerken' => 'Meldung bearbeiten',
    'titel' => 'Titel',
    'omschrijving' => 'Beschreibung',
    'ontvangen' => 'Danke! Deine Meldung hat die Nummer :nummer.',
];
