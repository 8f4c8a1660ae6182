<?php

/**
 * Runs the app's artisan away from the developer's data. Laravel's caches go into this folder, and a provider that
 * comes before all of the app's points every connection to a throwaway file.
 */

declare(strict_types=1);

foreach (['CONFIG', 'EVENTS', 'PACKAGES', 'ROUTES', 'SERVICES'] as $ascendCache) {
    $ascendName = "APP_{$ascendCache}_CACHE";
    $ascendFile = './' . basename(__DIR__) . "/{$ascendCache}.cache";
    putenv("{$ascendName}={$ascendFile}");
    $_ENV[$ascendName] = $_SERVER[$ascendName] = $ascendFile;
}

// A cached config holds the values of .env.
$ascendForgetCaches = static function (): void {
    array_map('unlink', glob(__DIR__ . '/*.cache') ?: []);
};
$ascendForgetCaches();
register_shutdown_function($ascendForgetCaches);

// Laravel reads this in place of its list of discovered packages.
file_put_contents(
    __DIR__ . '/PACKAGES.cache',
    '<?php require_once __DIR__ . "/Sandbox.php"; return Ascend\Sandbox::packages();'
);

// Symfony would break an error's message in the middle of a word.
putenv('COLUMNS=300');

$argv[0] = $_SERVER['argv'][0] = $_SERVER['PHP_SELF'] = $_SERVER['SCRIPT_NAME'] = 'artisan';

require dirname(__DIR__) . '/artisan';
