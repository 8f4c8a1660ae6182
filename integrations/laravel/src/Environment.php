<?php

declare(strict_types=1);

namespace Ascend\Laravel;

/**
 * The variables that the user's shell would give a child.
 *
 * Laravel copies .env into the process's environment. PHPUnit's <env> overrides no variable that is set, so tests
 * that inherited DB_DATABASE would run on the developer's own database, and wipe it.
 */
final class Environment
{
    /** @var array<array-key, string>|null */
    private static $atStart;

    /** Composer's autoloader calls this, before Laravel reads .env. */
    public static function remember(): void
    {
        self::$atStart = self::$atStart ?? getenv();
    }

    /**
     * This process may itself be the child of one that had read .env, as under `artisan serve` or `queue:listen`. So a
     * variable is also left out if it has the value that one of these files gives it.
     *
     * @param list<string> $folders Where the app keeps its .env files.
     * @return array<array-key, string>
     */
    public static function ofShell(array $folders): array
    {
        $variables = self::$atStart ?? getenv();
        foreach (self::assignments($folders) as [$name, $written]) {
            if ($name !== 'PATH' && isset($variables[$name]) && self::mayGive($written, $variables[$name])) {
                unset($variables[$name]);
            }
        }
        // These are meant for the binary, wherever they are set.
        foreach (self::present() as $name => $value) {
            if (strpos((string) $name, 'ASCEND_') === 0) {
                $variables[$name] = $value;
            }
        }

        return $variables;
    }

    /**
     * All that a child would inherit by default.
     *
     * @return array<array-key, string>
     */
    public static function present(): array
    {
        return array_map('strval', array_filter($_ENV + $_SERVER + getenv(), 'is_scalar'));
    }

    /**
     * @param list<string> $folders
     * @return list<array{string, string}> Each name with the rest of its line.
     */
    private static function assignments(array $folders): array
    {
        $assignments = [];
        foreach (array_filter(array_unique($folders), 'is_dir') as $folder) {
            foreach (scandir($folder) ?: [] as $file) {
                $path = "{$folder}/{$file}";
                if (preg_match('/^\.env|\.env$/', $file) !== 1 || !is_file($path) || !is_readable($path)) {
                    continue;
                }
                foreach (preg_split('/[\r\n]+/', (string) file_get_contents($path)) ?: [] as $line) {
                    $parts = explode('=', $line, 2);
                    $name = trim((string) preg_replace('/^(\xEF\xBB\xBF)?\s*(export\s)?/', '', $parts[0]), " \t'\"");
                    $assignments[] = [$name, trim($parts[1] ?? '')];
                }
            }
        }

        return $assignments;
    }

    /** Whether the text after a `=` may stand for this value: it starts alike, as far as it is plain. */
    private static function mayGive(string $written, string $value): bool
    {
        $written = ltrim($written, '\'"');
        $plain = substr($written, 0, strcspn($written, "\$\\'\"# \t"));
        $rest = substr($value, strlen($plain));
        // Only a line that ends there, or goes on with a closing quote or a comment, is sure to give nothing more.
        $isWhole = preg_match('/^[\'"]?(\s+#.*)?$/', substr($written, strlen($plain))) === 1;

        return strncmp($value, $plain, strlen($plain)) === 0
            && (!$isWhole || in_array(substr($rest, 0, 1), ['', "\n"]));
    }
}
