//! Everything in a report that a code host can pin to a line of the repository.

use std::{cmp::Reverse, hash::Hasher};

use fnv::FnvHasher;

use super::{
    View, printable,
    wording::{one_line, package_move, pin_message},
};
use crate::{kb::Level, packages::Verdict, scan::Finding};

const MANIFEST: &str = "composer.json";

/// Where the project stands in its repository.
pub struct Checkout {
    /// Empty, or ending in `/`.
    pub folder: String,
    /// The text of `composer.json`.
    pub manifest: String,
}

/// A kind of alert that is not a change of the knowledge base.
pub struct Topic {
    pub id: &'static str,
    pub level: Level,
    pub title: &'static str,
    pub help: &'static str,
}

const PACKAGE: Topic = Topic {
    id: "ascend/package",
    level: Level::Error,
    title: "A package excludes the target",
    help: "Composer cannot install this release with the target's Laravel or PHP. Upgrade, replace or remove it.",
};
const PHP_PIN: Topic = Topic {
    id: "ascend/php-pin",
    level: Level::Warning,
    title: "PHP is pinned below the version that the upgrade needs",
    help: "Raise the version of PHP in this file.",
};
const SKIPPED: Topic = Topic {
    id: "ascend/not-read",
    level: Level::Warning,
    title: "A path was not fully read",
    help: "What was not read may hold more findings. Mend the cause, or leave the path out with `exclude_paths`.",
};
const UNUSED: Topic = Topic {
    id: "ascend/unused-suppression",
    level: Level::Note,
    title: "A suppression matches no finding",
    help: "Correct its id, or delete it.",
};
pub const TOPICS: [Topic; 4] = [PACKAGE, PHP_PIN, SKIPPED, UNUSED];

pub struct Alert<'a> {
    pub rule: &'a str,
    pub level: Level,
    pub title: String,
    pub message: String,
    /// From the top of the repository.
    pub file: String,
    pub line: u32,
    /// Where the alert is about less than the whole line.
    pub finding: Option<&'a Finding>,
    /// Stays the same when lines move.
    pub identity: u64,
}

/// The worst come first.
pub fn alerts<'a>(view: &'a View, checkout: &Checkout) -> Vec<Alert<'a>> {
    let in_repository = |file: &str| format!("{}{file}", checkout.folder);
    let about = |topic: &Topic, file: &str, line: u32, subject: &str, message: &str| {
        let mut hasher = FnvHasher::default();
        hasher.write(subject.as_bytes());
        let (title, message, file) = (topic.title.to_owned(), printable(message), in_repository(file));
        Alert {
            rule: topic.id,
            level: topic.level,
            title,
            message,
            file,
            line,
            finding: None,
            identity: hasher.finish(),
        }
    };
    let findings = view.listed().map(|finding| Alert {
        rule: &finding.rule,
        level: finding.level,
        title: one_line(&view.change(&finding.rule, finding.version).title),
        message: printable(&finding.message),
        file: in_repository(&finding.file),
        line: finding.line,
        finding: Some(finding),
        identity: finding.code_hash,
    });
    let packages = view.listed_packages().into_iter().filter(|verdict| verdict.excludes_target).map(|verdict| {
        let message = format!("{} {}: {}", verdict.status, package_move(verdict), verdict.explanation());
        about(&PACKAGE, MANIFEST, requiring_line(&checkout.manifest, verdict), &verdict.name, &message)
    });
    let pins = (view.outdated_php.iter())
        .map(|pin| about(&PHP_PIN, &pin.file, pin.line as u32, &pin.excerpt, &pin_message(pin, view.php)));
    let skipped = (view.skipped.iter())
        .map(|skipped| about(&SKIPPED, &skipped.file, 1, "", &format!("Not fully read: {}.", skipped.reason)));
    let unused = view.listed_unused().into_iter().map(|unused| {
        let file = unused.file.as_deref().unwrap_or("ascend.toml");
        about(&UNUSED, file, unused.line.unwrap_or(1), &unused.message, &unused.message)
    });
    let mut alerts: Vec<Alert> = findings.chain(packages).chain(pins).chain(skipped).chain(unused).collect();
    alerts.sort_by_key(|alert| Reverse(alert.level));
    alerts
}

/// The line of `composer.json` that requires the package, or the one that pulls it in.
fn requiring_line(manifest: &str, verdict: &Verdict) -> u32 {
    let name = verdict.chain.first().unwrap_or(&verdict.name);
    let text = manifest.to_ascii_lowercase().replace("\\/", "/");
    let section = text.find(if verdict.dev { "\"require-dev\"" } else { "\"require\"" }).unwrap_or(0);
    let key = format!("\"{name}\"");
    let offset = text[section..].find(&key).map(|at| section + at).or_else(|| text.find(&key)).unwrap_or(0);
    1 + text[..offset].matches('\n').count() as u32
}
