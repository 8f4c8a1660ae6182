<?php

declare(strict_types=1);

namespace Ascend\Laravel;

use Illuminate\Support\ServiceProvider;

final class AscendServiceProvider extends ServiceProvider
{
    private const CONFIG = __DIR__ . '/../config/ascend.php';

    public function register(): void
    {
        $this->mergeConfigFrom(self::CONFIG, 'ascend');
        $this->app->bind(Binary::class, function (): Binary {
            /** @var array{binary: string, env: array<string, scalar|list<string>|null>} $config */
            $config = config('ascend');
            /** @var non-empty-string $folder */
            $folder = $this->app->basePath();
            /** @var \Illuminate\Foundation\Application $app */
            $app = $this->app;
            $inherited = Environment::ofShell([$folder, dirname($app->environmentFilePath())]);

            return new Binary($config['binary'], $folder, $config['env'], $inherited);
        });
    }

    public function boot(): void
    {
        if ($this->app->runningInConsole()) {
            $this->publishes([self::CONFIG => $this->app->configPath() . '/ascend.php'], 'ascend-config');
            $this->commands([Console\AuditCommand::class, Console\McpCommand::class, Console\RegisterCommand::class]);
        }
    }
}
