//! Raises the PHP that Dockerfiles, compose files and CI workflows name.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Chore, Site};
use crate::{project::PhpPin, version::Series};

const RULE: &str = "php-versions";

/// `8.1`, `8.1.2`, or the `81` of `php81`, after what stands before it.
static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)(^|[\x00-\x2d/:-\x7f]|php-?)([578])(\.?)(\d)(\.\d+)?\b").expect("the expression is valid")
});

/// What may not exist for another PHP: a system's package, an old base image, a digest, a pinned extension, a copied runtime.
static TIED_TO_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    let ties = r"(?i-u)\b(apt|apt-get|apk|yum|dnf)\b[\x00-\x7f]*\bphp\d\.?\d|jessie|stretch|buster|alpine\d|@sha256|pecl install [a-z]+-\d|docker/[78]\.\d|circleci/php";
    Regex::new(ties).expect("the expression is valid")
});

pub(super) fn add(site: &mut Site) {
    let (php, upgrade) = (site.audit.php, &site.upgrade);
    let moves_only_packages = !upgrade.demands.is_empty() && upgrade.from == upgrade.to && upgrade.php_before == php;
    // A library goes on testing its older PHP versions.
    if moves_only_packages || site.open.project.composer.is_library() {
        return;
    }
    let pins = site.open.project.php_pins();
    let (mut files, mut left) = (Vec::new(), Vec::new());
    for pins in pins.chunk_by(|a, b| a.file == b.file).filter(|pins| pins.iter().any(|pin| pin.version < php)) {
        let path = &pins[0].file;
        match site.text(path).and_then(|text| raised(&text, pins, php)) {
            Some(text) => files.push((path.clone(), text)),
            None => left.push(path.as_str()),
        }
    }
    let (title, version) = (format!("Use PHP {php} in Docker and CI"), site.upgrade.to);
    if !files.is_empty() {
        let reason = format!(
            "The app, with its packages, now needs PHP {php}. Build the images once, and move the servers too."
        );
        site.add(Chore { rule: RULE, title: title.clone(), reason, version, files });
    }
    if !left.is_empty() {
        let reason =
            format!("Move {} to PHP {php} by hand: more than a version number has to change.", left.join(", "));
        site.add(Chore { rule: RULE, title, reason, version, files: Vec::new() });
    }
}

fn version_of(found: &Captures) -> Series {
    Series::minor(found[2].parse().unwrap_or_default(), found[4].parse().unwrap_or_default())
}

/// The whole file for the new PHP, or none of it.
fn raised(text: &str, pins: &[PhpPin], php: Series) -> Option<String> {
    // asdf wants the very release.
    if TIED_TO_VERSION.is_match(text) || pins[0].file == ".tool-versions" {
        return None;
    }
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let is_old = |found: &Captures| version_of(found) < php && pins.iter().any(|pin| pin.version <= version_of(found));
    let raise = |text: &str| {
        let new = |found: &Captures| match is_old(found) {
            true => format!("{}{}{}{}", &found[1], php.major, &found[3], php.minor.unwrap_or_default()),
            false => found[0].to_owned(),
        };
        VERSION.replace_all(text, new).into_owned()
    };
    let is_item =
        |pin: &PhpPin| !pin.excerpt.contains(char::is_alphabetic) && lines[pin.line - 1].trim_start().starts_with('-');
    let mut result = String::new();
    for (number, line) in (1..).zip(&lines) {
        let Some(pin) = pins.iter().find(|pin| pin.line == number && pin.version < php) else {
            let code = line.split('#').next().unwrap_or_default();
            let is_pinned = |found: Captures| {
                !found[3].is_empty() && pins.iter().any(|pin| pin.version == version_of(&found)) && is_old(&found)
            };
            let names_php = code.to_ascii_lowercase().contains("php");
            // Such as a path under /etc/php/7.4, or a condition on the matrix.
            if names_php
                && !code.trim_start_matches(['-', ' ']).starts_with("name:")
                && VERSION.captures_iter(code).any(is_pinned)
            {
                return None;
            }
            result += line;
            continue;
        };
        if is_item(pin) {
            let lists = pins.chunk_by(|a, b| is_item(a) && is_item(b) && b.line == a.line + 1);
            let list = lists.into_iter().find(|list| list.contains(pin))?;
            if list.iter().all(|item| item.version != php) && list.iter().rfind(|item| item.version < php) == Some(pin)
            {
                result += &raise(line);
            }
            continue;
        }
        let start = line.find(&pin.excerpt)?;
        let (before, spelled, after) = (&line[..start], raise(&pin.excerpt), &line[start + pin.excerpt.len()..]);
        // The spelling may end before the number of a patch release.
        let after = after
            .strip_prefix('.')
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
            .map_or(after, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        if VERSION.captures_iter(after.split('#').next()?).any(|found| version_of(&found) == pin.version) {
            return None;
        }
        result += &[before, &without_repeats(&spelled), after].concat();
    }
    Some(result)
}

/// `[8.2, 8.2, 8.3]` becomes `[8.2, 8.3]`.
fn without_repeats(text: &str) -> String {
    let Some((start, list)) = text.strip_suffix(']').and_then(|open| open.split_once('[')) else {
        return text.to_owned();
    };
    let (mut seen, padding) = (Vec::new(), &list[list.trim_end().len()..]);
    let is_first = |item: &&str| {
        let version = item.trim_matches([' ', '\'', '"']).to_owned();
        (!seen.contains(&version)).then(|| seen.push(version)).is_some()
    };
    format!("{start}[{}{padding}]", list.trim_end().split(',').filter(is_first).collect::<Vec<_>>().join(","))
}
