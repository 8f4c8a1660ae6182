<?php

declare(strict_types=1);

namespace Ascend\Laravel\Tests;

use PDO;
use PHPUnit\Framework\TestCase;
use Symfony\Component\Process\Process;

/** Installs the package into a real Laravel application, and uses it from there. `ascend` must be on the PATH. */
final class ApplicationTest extends TestCase
{
    /** @var string */
    private $app;

    /** @var array<string, string> What the shell has set. */
    private $variables = [];

    protected function setUp(): void
    {
        require_once 'Symfony/Component/Process/autoload.php';
        $this->app = sys_get_temp_dir() . "/ascend's app " . bin2hex(random_bytes(4));
        (new Process(['cp', '-r', __DIR__ . '/app', $this->app]))->mustRun();
        $this->process(['mkdir', '-p', 'app', 'bootstrap/cache', 'storage/home'])->mustRun();
        $this->process(['composer', 'config', 'repositories.ascend', 'path', dirname(__DIR__)])->mustRun();
        $this->process(['composer', 'install'])->mustRun();
        file_put_contents(
            "{$this->app}/app/Post.php",
            '<?php class Post extends Illuminate\Database\Eloquent\Model { protected $dates = ["<info>"]; }'
        );
    }

    protected function tearDown(): void
    {
        (new Process(['rm', '-rf', $this->app]))->mustRun();
    }

    public function testAuditPassesOnOptionsOutputAndExitCode(): void
    {
        $audit = $this->artisan(['ascend:audit', '--to=10', '--format', 'json', '--env=testing', '--', '--notes']);
        $data = json_decode($audit->getOutput(), true)['data'];
        $this->assertSame(1, $audit->getExitCode());
        $this->assertSame('model-dates-removed', $data['findings'][0]['rule']);
        $this->assertStringContainsString('<info>', $data['findings'][0]['excerpt']);
        $this->assertFalse(array_column($data['packages'], 'excludes_target', 'name')['ascend/laravel']);

        $failed = $this->artisan(['ascend:audit', '--to=$(echo 10)']);
        $this->assertSame([2, ''], [$failed->getExitCode(), $failed->getOutput()]);
        $this->assertStringContainsString('`$(echo 10)` is not a Laravel version', $failed->getErrorOutput());
    }

    public function testTheServerWritesOnlyTheProtocol(): void
    {
        $client = '"capabilities":{},"clientInfo":{"name":"test","version":"1"}';
        $input = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",' . $client
            . "}}\n" . '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"analyze_current_version"}}';
        $lines = explode("\n", trim($this->artisan(['ascend:mcp', '--stdio'], $input)->getOutput()));
        $this->assertCount(2, $lines);
        $this->assertSame('8', json_decode($lines[1], true)['result']['structuredContent']['data']['current_version']);
    }

    public function testRegisterWritesTheClientsFile(): void
    {
        $this->assertSame(0, $this->artisan(['ascend:register', '--client=cursor', '--client=zed'])->getExitCode());
        $this->assertFileExists("{$this->app}/.cursor/mcp.json");
        $this->assertFileExists("{$this->app}/.zed/settings.json");
    }

    public function testThePublishedConfigReachesTheBinary(): void
    {
        $this->artisan(['vendor:publish', '--tag=ascend-config']);
        $this->assertFileEquals(__DIR__ . '/../config/ascend.php', "{$this->app}/config/ascend.php");
        $settings = ['ASCEND_ENABLE_ALL_TOOLS' => false, 'ASCEND_ENABLED_TOOLS' => ['analyze_facades']];
        $config = var_export(['env' => $settings], true);
        file_put_contents("{$this->app}/config/ascend.php", "<?php return {$config};");
        $this->assertSame('["analyze_facades"]', $this->evaluate('Ascend::listToolNames()'));
    }

    public function testAMissingBinaryIsExplained(): void
    {
        file_put_contents("{$this->app}/.env", 'ASCEND_BINARY=bin/nothing');
        foreach (['ascend:audit', 'ascend:mcp', 'ascend:register'] as $command) {
            $failed = $this->artisan([$command]);
            $this->assertSame([2, ''], [$failed->getExitCode(), $failed->getOutput()]);
            $this->assertStringContainsString('cargo install', $failed->getErrorOutput());
        }
    }

    public function testTheFacade(): void
    {
        $expectations = [
            'callTool("scan_breaking_changes", ["to" => 10])' => '"count_by_change":{"model-dates-removed":1}',
            'callTool("scan_breaking_changes", ["too" => 10])' => '"ok":false',
            'callTool("nothing")' => 'AscendException: There is no tool `nothing`',
            'describeTools()' => '"inputSchema"',
            'searchKnowledgeBase("dates property", 3)' => '"id":"model-dates-removed"',
            'getBreakingChangeDocument("laravel-10")' => '"id":"model-dates-removed"',
            'getPattern("model-dates-to-casts")' => '"id":"model-dates-to-casts"',
            'getPattern("nothing")' => 'AscendException',
            'getUpgradePath("10-to-11")' => '"identifier":"10-to-11"',
            'searchKnowledgeBase("")' => 'AscendException: The argument `query` is required',
            'getServerName()' => '"laravel-ascend"',
            'getServerVersion()' => substr(trim($this->process(['ascend', '-V'])->mustRun()->getOutput()), 7),
            'getSupportedProtocolVersions()' => '"2025-11-25"',
        ];
        foreach ($expectations as $call => $expected) {
            $this->assertStringContainsString($expected, $this->evaluate("Ascend::{$call}"), $call);
        }
    }

    /** @dataProvider waysToRunACheck */
    public function testTheAppsOwnTestsLeaveItsDatabaseAlone(string $way, bool $parentHasReadDotenv): void
    {
        $database = "{$this->app}/storage/real.sqlite";
        (new PDO("sqlite:{$database}"))->exec("create table orders (name); insert into orders values ('precious')");
        $dotenv = "KEPT=file\r\nFILE=real.sqlite\r\n"
            . "export DB_DATABASE = \"{$this->app}/storage/\${FILE}\" # mine\r\n";
        file_put_contents("{$this->app}/.env", $dotenv);
        mkdir("{$this->app}/storage/home/.config/ascend", 0777, true);
        file_put_contents(
            "{$this->app}/storage/home/.config/ascend/config.toml",
            "grants = ['run_checks=tests']\n[checks]\ntests = ['phpunit', '--do-not-cache-result']"
        );

        $call = 'Ascend::callTool("run_check")';
        $request = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run_check","_meta":{'
            . '"io.modelcontextprotocol/protocolVersion":"2026-07-28",'
            . '"io.modelcontextprotocol/clientCapabilities":{}}}}';
        $this->variables = ['KEPT' => 'shell'];
        $this->variables += $parentHasReadDotenv ? ['DB_DATABASE' => $database, 'FILE' => 'real.sqlite'] : [];
        if ($way === 'facade') {
            $answer = $this->evaluate($call);
        } elseif ($way === 'server') {
            $answer = $this->artisan(['ascend:mcp'], $request)->getOutput();
        } else {
            // The other commands run no check, so a stand-in for the binary runs the tests.
            file_put_contents("{$this->app}/binary", "#!/bin/sh\nexec phpunit --do-not-cache-result");
            chmod("{$this->app}/binary", 0755);
            file_put_contents("{$this->app}/.env", 'ASCEND_BINARY=./binary', FILE_APPEND);
            $answer = $this->artisan([$way])->getOutput();
        }

        $tables = (new PDO("sqlite:{$database}"))->query('select name from sqlite_master');
        $this->assertSame(['orders'], $tables->fetchAll(PDO::FETCH_COLUMN));
        $this->assertStringContainsString('OK (2 tests', $answer);
    }

    /** @return iterable<array{string, bool}> */
    public static function waysToRunACheck(): iterable
    {
        foreach (['server', 'facade', 'ascend:audit', 'ascend:register'] as $way) {
            yield $way => [$way, false];
            yield "{$way}, below a process that has read .env" => [$way, true];
        }
    }

    /** The JSON of an expression in the booted app, or the exception that it throws. */
    private function evaluate(string $expression): string
    {
        $code = '(require "bootstrap/app.php")->make(Illuminate\Contracts\Console\Kernel::class)->bootstrap();'
            . "try { echo json_encode({$expression}); } catch (Exception \$exception) { echo \$exception; }";

        return $this->process([PHP_BINARY, '-r', $code])->mustRun()->getOutput();
    }

    /** @param list<string> $arguments */
    private function artisan(array $arguments, string $input = ''): Process
    {
        $process = $this->process(array_merge([PHP_BINARY, 'artisan'], $arguments));
        $process->setInput($input)->run();

        return $process;
    }

    /** @param list<string> $command */
    private function process(array $command): Process
    {
        $home = ['HOME' => "{$this->app}/storage/home", 'XDG_CONFIG_HOME' => false];

        return new Process($command, $this->app, $home + $this->variables);
    }
}
