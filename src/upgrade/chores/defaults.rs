//! Writes the old value into an app's config, where the framework's default changes and the app has no such setting.
//!
//! From Laravel 11 on, a config file is laid over the framework's, key by key and for disks disk by disk.

use super::{Chore, Site, line_end};
use crate::{
    php::{Kind, Node},
    project::{parse, workers},
    upgrade::drift::returned_array,
};

struct OldDefault {
    rule: &'static str,
    key: &'static str,
    /// PHP, in which `{slug}` is the app's name with underscores.
    value: &'static str,
    so_that: &'static str,
}

const SLUG: &str = r"\Illuminate\Support\Str::slug((string) env('APP_NAME', 'laravel'), '_')";

const OLD_DEFAULTS: [OldDefault; 5] = [
    OldDefault {
        rule: "app-timezone-env-ignored",
        key: "app.timezone",
        value: "env('APP_TIMEZONE', 'UTC')",
        so_that: "APP_TIMEZONE still counts",
    },
    OldDefault {
        rule: "local-disk-private-root",
        key: "filesystems.disks.local",
        value: "[\n    'driver' => 'local',\n    'root' => storage_path('app'),\n    'throw' => false,\n]",
        so_that: "stored files are still found",
    },
    OldDefault {
        rule: "default-cache-prefix-hyphens",
        key: "cache.prefix",
        value: "env('CACHE_PREFIX', {slug}.'_cache_')",
        so_that: "cached values, locks and sessions are still found",
    },
    OldDefault {
        rule: "default-session-cookie-snake",
        key: "session.cookie",
        value: "env('SESSION_COOKIE', {slug}.'_session')",
        so_that: "users stay logged in",
    },
    // The key replaces the framework's as a whole, so it has to bring all the rest.
    OldDefault {
        rule: "default-redis-prefix-hyphens",
        key: "database.redis",
        value: "array_replace_recursive(\n    \
            (require dirname((new \\ReflectionClass(\\Illuminate\\Foundation\\Application::class))->getFileName(), 4).'/config/database.php')['redis'],\n    \
            ['options' => ['prefix' => env('REDIS_PREFIX', {slug}.'_database_')]],\n)",
        so_that: "queued jobs and other keys in Redis are still found",
    },
];

pub(super) fn add(site: &mut Site) {
    for OldDefault { rule, key, value, so_that } in OLD_DEFAULTS {
        let Some(version) = site.asks_for(rule) else { continue };
        let keys: Vec<&str> = key.split('.').collect();
        let path = format!("config/{}.php", keys[0]);
        let Some(text) =
            site.text(&path).or_else(|| (!site.exists(&path)).then(|| "<?php\n\nreturn [\n];\n".to_owned()))
        else {
            continue;
        };
        if let Some(text) = workers().install(|| with_setting(&path, text, &keys[1..], &value.replace("{slug}", SLUG)))
        {
            site.add(Chore {
                rule,
                title: format!("Keep the old default of `{key}`"),
                reason: format!(
                    "Laravel {version} changes the default of `{key}`. The old one is written out, so that {so_that}."
                ),
                version,
                files: vec![(path, text)],
            });
        }
    }
}

/// Adds the setting as the first item of its array. None if the file may have it already.
fn with_setting(path: &str, mut text: String, mut keys: &[&str], value: &str) -> Option<String> {
    let file = parse(path.to_owned(), text.clone().into_bytes()).ok()?;
    let (mut array, mut depth) = (returned_array(&file)?, 1);
    loop {
        let names: Vec<&str> = array.items().map(|(name, _)| name.and_then(Node::string)).collect::<Option<_>>()?;
        let Some(position) = names.iter().rposition(|name| *name == keys[0]) else { break };
        array = array
            .items()
            .nth(position)
            .map(|(_, inner)| inner)
            .filter(|inner| inner.kind() == Kind::Array && keys.len() > 1)?;
        (keys, depth) = (&keys[1..], depth + 1);
    }
    let indented = |text: &str, depth: usize| text.replace('\n', &format!("\n{}", "    ".repeat(depth)));
    let (last, outer) = keys.split_last()?;
    let item = outer
        .iter()
        .rfold(format!("\n'{last}' => {value},"), |inner, key| format!("\n'{key}' => [{}\n],", indented(&inner, 1)));
    let start = array.span().start as usize + array.text().find(['[', '('])? + 1;
    let rest_of_line = if text[start..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']) { "" } else { "\n" };
    let item = (indented(&item, depth) + rest_of_line).replace('\n', line_end(&text));
    text.insert_str(start, &item);
    Some(text)
}
