<?php

return [
    'title' => 'Anmelden',
    'email' => 'E-Mail-Adresse',
    'password' => 'Passwort',
    'remember' => 'Erinnere dich',
    'failed' => 'Diese Angaben stimmen nicht.',
];
