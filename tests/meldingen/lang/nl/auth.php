<?php

return [
    'title' => 'Inloggen',
    'email' => 'E-mailadres',
    'password' => 'Wachtwoord',
    'remember' => 'Onthoud Mij',
    'failed' => 'Deze gegevens kloppen niet.',
];
