<?php

declare(strict_types=1);

namespace Tests;

use Illuminate\Contracts\Console\Kernel;
use Illuminate\Foundation\Application;
use Illuminate\Foundation\Testing\RefreshDatabase;
use Illuminate\Foundation\Testing\TestCase;

/** Wipes whichever database it is given. */
final class Refreshing extends TestCase
{
    use RefreshDatabase;

    /** @var bool */
    public $mockConsoleOutput = false;

    public function createApplication(): Application
    {
        $app = require __DIR__ . '/../bootstrap/app.php';
        $app->make(Kernel::class)->bootstrap();

        return $app;
    }

    public function testTheDatabaseIsInMemory(): void
    {
        $this->assertSame(':memory:', config('database.connections.sqlite.database'));
    }

    public function testTheShellsOwnVariablesArrive(): void
    {
        $this->assertSame('shell', getenv('KEPT'));
    }
}
