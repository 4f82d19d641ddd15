<?php

return [
    'overzicht' => 'All reports',
    'nieuw' => 'New report',
    'bewerken' => 'Edit report',
    'titel' => 'Title',
    'omschrijving' => 'Description',
    'ontvangen' => 'Thank you! Your report has number :nummer.',
];
