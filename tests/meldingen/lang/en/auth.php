<?php

return [
    'title' => 'Log in',
    'email' => 'Email address',
    'password' => 'Password',
    'remember' => 'Remember me',
    'failed' => 'These details are wrong.',
];
