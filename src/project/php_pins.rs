//! The PHP versions that a project's Dockerfiles, compose files, CI workflows and version managers pin.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::{
    Project,
    files::{decode, read},
    folders::{self, Entry},
    redact,
    walk::relative,
};
use crate::version::Series;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct PhpPin {
    pub file: String,
    pub line: usize,
    /// The lowest version on the line.
    pub version: Series,
    /// Only the text that names the version, never the rest of the line.
    pub excerpt: String,
}

/// Deep enough for `.github/actions/setup/action.yml` and `deploy/docker/php/fpm/Dockerfile`.
const MAX_DEPTH: usize = 5;
const MAX_FILE_SIZE: u64 = 256 << 10;

/// Folders that hold other people's files, or only the app's code and assets.
const SKIPPED_ANYWHERE: [&str; 3] = [".git", "node_modules", "vendor"];
const SKIPPED_AT_THE_TOP: [&str; 7] = ["app", "database", "lang", "public", "resources", "storage", "tests"];

/// The ways to name a PHP version. Each captures it, or a list of them, in its one group.
const SPELLINGS: [&str; 4] = [
    // php:8.1-fpm, circleci/php:7.4, php@8.1, laravelsail/php81-composer, php8.1-cli, php-fpm:8.1
    r"\bphp(?:-(?:fpm|cli|apache|nginx))?[:@-]?v?([578]\.?\d)(?:\b|_)",
    // Sail's build context and image
    r"\b(?:runtimes/|sail-)([78]\.\d)\b",
    // php-version: '8.1', php: [8.0, 8.1], ARG PHP_VERSION=8.1, ${PHP_VERSION:-8.1}, `php 8.1.2` of .tool-versions
    r#"(?:\b|_)php(?:[-_]?(?:versions?|ver|tag))?["']?\s*(?::-|[:=\s])[\s"'\[]*((?:[578]\.\d(?:\.\d+)?\b[\s"',]*)+)\]?"#,
    // A compose file that builds Sail's published runtime
    r"\bcontext:\s*[\w./]*docker/([78]\.\d)\b",
];

impl Project {
    /// Sorted by file and line. A file that cannot be read has no pins.
    pub fn php_pins(&self) -> Vec<PhpPin> {
        self.tooling_files().flat_map(|(path, text)| pins_in(&path, &text)).collect()
    }

    /// The path and text of each file of Docker, of CI and of a version manager.
    pub(super) fn tooling_files(&self) -> impl Iterator<Item = (String, String)> {
        let mut git_admits = self.git_view.admission();
        let is_wanted = |entry: &Entry| match entry.kind.is_dir() {
            true => !is_skipped(entry),
            // Links are not followed, so nothing outside the project is read.
            false => entry.kind.is_file() && may_pin_php(&relative(&self.root, &entry.path).to_ascii_lowercase()),
        };
        let entries = folders::below(&self.root, MAX_DEPTH, |entry| is_wanted(entry) && git_admits(entry)).flatten();
        let mut files: Vec<_> = entries.filter(|entry| entry.kind.is_file()).map(|entry| entry.path).collect();
        files.sort_unstable();
        files.into_iter().filter_map(|path| {
            let bytes = read(&path, MAX_FILE_SIZE).ok()?;
            Some((relative(&self.root, &path), decode(&bytes).into_owned()))
        })
    }
}

fn is_skipped(entry: &Entry) -> bool {
    let is_among = |names: &[&str]| names.iter().any(|name| entry.name == *name);
    is_among(&SKIPPED_ANYWHERE) || (entry.depth == 1 && is_among(&SKIPPED_AT_THE_TOP))
}

fn may_pin_php(path: &str) -> bool {
    const CI_FOLDERS: [&str; 5] =
        [".github/workflows/", ".github/actions/", ".circleci/", ".gitlab/", ".gitea/workflows/"];
    const YAML_NAMES: [&str; 10] = [
        "compose",
        "docker-compose",
        ".gitlab-ci",
        ".travis",
        ".drone",
        "bitbucket-pipelines",
        "azure-pipelines",
        "vapor",
        ".platform.app",
        ".lando",
    ];
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_dockerfile = name.split(['.', '-', '_']).any(|word| matches!(word, "dockerfile" | "containerfile"));
    let is_yaml = name.ends_with(".yml") || name.ends_with(".yaml");
    let is_known_yaml = || {
        CI_FOLDERS.iter().any(|folder| path.starts_with(folder))
            || YAML_NAMES.iter().any(|start| name.starts_with(start))
            || path == ".ddev/config.yaml"
    };
    !name.starts_with(".env")
        && !name.ends_with(".md")
        && (is_dockerfile || (is_yaml && is_known_yaml()) || matches!(path, ".php-version" | ".tool-versions"))
}

fn pins_in(file: &str, text: &str) -> Vec<PhpPin> {
    static SPELLING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?i-u){}", SPELLINGS.join("|"))).expect("the spellings are valid"));
    let mut pins = Vec::new();
    // The items of a YAML list under `php:`, and the whole of `.php-version`, are bare versions.
    let mut expects_bare_version = file == ".php-version";
    for (index, line) in text.lines().enumerate() {
        let code = line.split('#').next().unwrap_or_default().trim();
        if code.is_empty() || is_prose(code) {
            continue;
        }
        let bare = code.trim_start_matches(['-', ' ']).trim_matches(['"', '\'']);
        let found = match lowest_version(bare).filter(|_| expects_bare_version) {
            Some(version) => Some((version, bare)),
            None => {
                expects_bare_version = code.strip_suffix(':').is_some_and(is_php_key);
                let matches = may_name_version(code).then(|| SPELLING.captures_iter(code));
                let spelled = matches.into_iter().flatten().filter_map(|groups| {
                    let versions = groups.iter().skip(1).flatten().next()?;
                    Some((lowest_version(versions.as_str())?, groups.get(0)?.as_str()))
                });
                spelled.min()
            }
        };
        pins.extend(found.map(|(version, text)| PhpPin {
            file: file.to_owned(),
            line: index + 1,
            version,
            excerpt: redact(text.trim_end_matches([' ', ',', '_'])),
        }));
    }
    pins
}

/// Spares most lines the regular expression, and many projects the time to compile it.
fn may_name_version(code: &str) -> bool {
    code.contains(['5', '7', '8']) && {
        let code = code.to_ascii_lowercase();
        ["php", "runtimes/", "sail-", "docker/"].iter().any(|word| code.contains(word))
    }
}

/// Lines that describe a job or an image, and pin nothing.
fn is_prose(code: &str) -> bool {
    let code = code.trim_start_matches(['-', ' ']);
    ["name:", "description:", "LABEL ", "if:"].iter().any(|start| code.starts_with(start))
}

fn is_php_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase().replace(['-', '_'], "");
    matches!(key.as_str(), "php" | "phpversion" | "phpversions")
}

/// Reads `8.1`, `81`, `8.1.2`, or a list of them.
fn lowest_version(list: &str) -> Option<Series> {
    let version = |word: &str| match word.as_bytes() {
        [major @ b'5'..=b'8', minor @ b'0'..=b'9'] | [major @ b'5'..=b'8', b'.', minor @ b'0'..=b'9', ..] => {
            Some(Series::minor((major - b'0').into(), (minor - b'0').into()))
        }
        _ => None,
    };
    let words = list.split([' ', ',', '"', '\'']).filter(|word| !word.is_empty());
    words.map(version).min().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn versions(text: &str) -> Vec<String> {
        pins_in("ci.yml", text).iter().map(|pin| format!("{}:{}", pin.line, pin.version)).collect()
    }

    #[test]
    fn each_spelling_is_found() {
        for line in [
            "FROM php:8.1-fpm-alpine AS base",
            "- image: cimg/php:8.1.2-node",
            "FROM laravelsail/php81-composer:latest",
            "FROM laravelphp/vapor:php81",
            "RUN apt-get install -y php8.1-cli php8.1-dev",
            "ARG PHP_VERSION=8.1",
            "image: app:${PHP_VERSION:-8.1}",
            "context: ./vendor/laravel/sail/runtimes/8.1",
            "context: ./docker/8.1",
            "image: sail-8.1/app",
            "php-version: '8.1'",
            "php: [ 8.3, '8.1', \"8.2\" ]",
            "runtime: php-8.1:al2",
            "php 8.1.27",
        ] {
            assert_eq!(versions(line), ["1:8.1"], "{line}");
        }
    }

    #[test]
    fn a_list_under_a_php_key_pins_each_item() {
        assert_eq!(versions("php:\n  - '7.4'\n  # old\n  - 8.0\nmysql:\n  - 5.7\n"), ["2:7.4", "4:8.0"]);
    }

    #[test]
    fn look_alikes_are_not_pins() {
        for line in [
            "# FROM php:7.4",
            "- name: Set up PHP 7.4",
            "image: mysql:5.7",
            "FROM php:8-fpm",
            "uses: shivammathur/setup-php@v2",
            "uses: shivammathur/setup-php@74d1c9a",
            "php-version: ${{ matrix.php }}",
            "run: php -S localhost:8000",
            "fastcgi_pass php:8080",
            "phpunit: 8.5",
        ] {
            assert_eq!(versions(line), [""; 0], "{line}");
        }
    }
}
