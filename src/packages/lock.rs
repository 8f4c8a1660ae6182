//! What is wrong with the packages as they are today, whatever the target.

use std::collections::BTreeSet;

use crate::{
    kb::KnowledgeBase,
    project::{Composer, LockedPackage},
    version::Constraint,
};

/// A package's own name, and those that it stands in for.
fn names(package: &LockedPackage) -> impl Iterator<Item = &str> {
    package.replace.iter().chain(package.provide.iter()).map(|(name, _)| name).chain([package.name.as_str()])
}

/// One sentence for each requirement that `composer.lock` does not meet.
pub(super) fn unmet_requirements(composer: &Composer) -> Vec<String> {
    if composer.lock.is_none() {
        return Vec::new();
    }
    let present: BTreeSet<&str> = composer.locked_packages().flat_map(names).collect();
    let mut drift = Vec::new();
    for (name, constraint) in composer.requirements().filter(|(name, _)| name.contains('/')) {
        match composer.locked(name) {
            Some(locked) => {
                if constraint
                    .parse::<Constraint>()
                    .is_ok_and(|allowed| !locked.versions().any(|version| allowed.allows(&version)))
                {
                    drift.push(format!("{name} is locked at {}, which `{constraint}` does not allow.", locked.version));
                }
            }
            None if present.contains(name) || composer.manifest.replace.get(name).is_some() => {}
            None => drift.push(format!("{name} is required, but not locked.")),
        }
    }
    drift
}

/// One sentence for each way in which `composer.lock` does not follow from `composer.json`.
pub fn lock_drift(composer: &Composer) -> Vec<String> {
    let mut drift = unmet_requirements(composer);
    // Manifests that were not read may require more.
    if composer.unread.is_empty() {
        let links =
            composer.locked_packages().flat_map(|package| package.require.iter()).chain(composer.requirements());
        let required: BTreeSet<&str> = links.map(|(name, _)| name).collect();
        let unneeded = composer.locked_packages().filter(|package| !names(package).any(|name| required.contains(name)));
        drift.extend(unneeded.map(|package| format!("{} is locked, but nothing requires it.", package.name)));
    }
    drift
}

/// If the lock file or the table of releases calls the package abandoned: its successor, which may be empty.
pub fn abandoned<'a>(kb: &'a KnowledgeBase, composer: &'a Composer, package: &str) -> Option<&'a str> {
    composer.locked(package).and_then(LockedPackage::abandoned).or_else(|| kb.releases().abandoned(package))
}

/// Every package that the app has: first what it requires, then what those do.
pub fn package_names(composer: &Composer) -> impl Iterator<Item = &str> {
    let direct = composer.requirements().map(|(name, _)| name).filter(|name| name.contains('/'));
    direct.chain(
        composer
            .locked_packages()
            .map(|package| package.name.as_str())
            .filter(|name| composer.requirement(name).is_none()),
    )
}
