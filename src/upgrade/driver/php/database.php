<?php

/**
 * Says which database the app would use: by itself or, given a PHPUnit config, in its tests. It prints a hash and no
 * name. No provider is loaded, so nothing connects.
 */

declare(strict_types=1);

use Illuminate\Foundation\Bootstrap\LoadConfiguration;
use Illuminate\Foundation\Bootstrap\LoadEnvironmentVariables;

$root = dirname(__DIR__);
[, $autoloader, $phpunitConfig] = $argv + [2 => null];

// As PHPUnit sets them: <env> gives way to a variable that is set already.
$xml = $phpunitConfig === null ? false : simplexml_load_string((string) file_get_contents($phpunitConfig));
foreach ($xml === false ? [] : ($xml->xpath('php/env | php/server') ?: []) as $variable) {
    [$name, $value] = [(string) $variable['name'], (string) $variable['value']];
    $isForced = (string) $variable['force'] === 'true';
    if ($variable->getName() === 'server') {
        $_SERVER[$name] = $value;
    } elseif ($isForced || getenv($name) === false) {
        putenv("{$name}={$value}");
        $_ENV[$name] = $value;
    }
}

require $autoloader;
/** @var Illuminate\Foundation\Application $app */
$app = require "{$root}/bootstrap/app.php";
$app->bootstrapWith([LoadEnvironmentVariables::class, LoadConfiguration::class]);

$connection = (array) config('database.connections.' . (string) config('database.default'));
$url = (string) ($connection['url'] ?? '');
$database = (string) ($connection['write']['database'] ?? $connection['database'] ?? '');
$isFile = ($connection['driver'] ?? '') === 'sqlite';
if ($url !== '') {
    $database = (string) preg_replace('~^[^/]*//(.*@)?[^/]*/|\?.*~', '', $url);
    $isFile = strpos($url, 'sqlite') === 0;
}
// A file that is not there, or `:memory:`, holds nothing to lose.
$database = $isFile ? (string) realpath($database) : $database;

echo "\nascend-database: ", $database === '' ? 'none' : hash('sha256', $database), "\n";
