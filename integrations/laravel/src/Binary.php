<?php

declare(strict_types=1);

namespace Ascend\Laravel;

use Symfony\Component\Process\ExecutableFinder;
use Symfony\Component\Process\Process;

/** Finds the ascend binary, and starts it in the app's folder. */
final class Binary
{
    /** @var string */
    private $name;

    /** @var non-empty-string */
    private $folder;

    /** @var array<array-key, string> The whole of the binary's environment. */
    private $variables;

    /**
     * @param non-empty-string $folder
     * @param array<string, scalar|list<string>|null> $variables
     * @param array<array-key, string> $inherited
     */
    public function __construct(string $name, string $folder, array $variables, array $inherited)
    {
        $this->name = $name;
        $this->folder = $folder;
        $this->variables = $inherited;
        foreach ($variables as $variable => $value) {
            if (is_bool($value)) {
                $this->variables[$variable] = $value ? 'true' : 'false';
            } elseif ($value !== null) {
                $this->variables[$variable] = is_array($value) ? implode(',', $value) : (string) $value;
            }
        }
    }

    /**
     * @param list<string> $arguments
     * @throws AscendException
     */
    public function process(array $arguments): Process
    {
        // A Process inherits every variable that is not set to false.
        $variables = $this->variables + array_fill_keys(array_keys(Environment::present()), false);

        return new Process(array_merge([$this->path()], $arguments), $this->folder, $variables, null, null);
    }

    /**
     * Runs it on this process's own input and output, and gives its exit code.
     *
     * @param list<string> $arguments
     * @throws AscendException
     */
    public function handOver(array $arguments): int
    {
        $command = $this->process($arguments)->getCommandLine();
        $pipes = [];
        /** @var array<string, string> $named proc_open() would pass the value of a numeric name without that name. */
        $named = array_filter($this->variables, 'is_string', ARRAY_FILTER_USE_KEY);
        $process = proc_open($command, [STDIN, STDOUT, STDERR], $pipes, $this->folder, $named);
        if ($process === false) {
            throw new AscendException("{$command} could not be started.");
        }

        return proc_close($process);
    }

    /** @throws AscendException */
    private function path(): string
    {
        if (basename($this->name) === $this->name) {
            $candidates = [(string) (new ExecutableFinder())->find($this->name)];
        } else {
            $candidates = [$this->folder . '/' . $this->name, $this->name];
        }
        foreach ($candidates as $path) {
            if (is_file($path) && is_executable($path)) {
                return (string) realpath($path);
            }
        }

        throw new AscendException(
            "The ascend binary was not found as `{$this->name}`. Install it with `cargo install --locked --path .` "
            . 'in a clone of ascend, or set ASCEND_BINARY to its path.'
        );
    }
}
