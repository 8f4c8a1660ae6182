//! What a report needs to know of the job, beyond its findings and verdicts.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;

use super::Rates;
use crate::{
    kb::{Index, today},
    packages::{PackageData, Route, Upgrade, Verdict, VersionSource, current_laravel, framework_constraint},
    php::PhpFile,
    project::{Composer, Sources, workers},
    version::{Constraint, Series},
};

#[derive(Debug, Clone)]
pub struct Scope {
    pub route: Route,
    /// The Laravel that is installed, which is past the start once a step is taken.
    pub installed: Series,
    /// The Composer files do not settle which Laravel the app is on.
    pub is_start_in_doubt: bool,
    /// For each package that the app runs on and that moves across a major, how many files name one of its classes.
    pub files_using: BTreeMap<String, usize>,
    pub package_data: Vec<PackageData>,
    /// Composer will refuse the target, for its security advisories.
    pub security_warning: Option<String>,
    pub rates: Rates,
    pub today: String,
}

impl Scope {
    pub fn of(upgrade: &Upgrade, composer: &Composer, packages: &[Verdict], sources: &Sources, rates: Rates) -> Self {
        let locked = current_laravel(composer).ok().filter(|(_, source)| *source == VersionSource::Lock);
        // Running the tests tries a package for development.
        let majors: Vec<&Verdict> =
            packages.iter().filter(|verdict| verdict.direct && verdict.crosses_major && !verdict.dev).collect();
        Self {
            route: upgrade.into(),
            installed: locked.map_or(upgrade.from, |(version, _)| version.max(upgrade.from)),
            is_start_in_doubt: is_start_in_doubt(upgrade, composer),
            files_using: files_using(&majors, composer, sources),
            package_data: upgrade.resolution.data.clone(),
            security_warning: upgrade.security_warning(),
            rates,
            today: today(),
        }
    }
}

fn is_start_in_doubt(upgrade: &Upgrade, composer: &Composer) -> bool {
    let Some(allowed) = framework_constraint(composer).and_then(|text| text.parse::<Constraint>().ok()) else {
        return false;
    };
    let allows = |version: &Series| allowed.intersects(&version.constraint());
    match upgrade.from_source {
        VersionSource::Argument => false,
        VersionSource::Lock => allowed.lowest().is_some() && !allows(&upgrade.from),
        VersionSource::Constraint if composer.is_library() && !allowed.is_open_ended() => false,
        VersionSource::Constraint => {
            Index::built_in().laravel_versions_covered.iter().filter(|v| allows(v)).count() > 1
        }
    }
}

fn files_using(packages: &[&Verdict], composer: &Composer, sources: &Sources) -> BTreeMap<String, usize> {
    let tallies: Vec<_> =
        packages.iter().map(|verdict| (namespaces(&verdict.name, composer), AtomicUsize::new(0))).collect();
    // Fetching a file's names takes longer than comparing them, so each file is visited once.
    let count = |file: &PhpFile| {
        for (namespaces, files) in &tallies {
            if namespaces.iter().any(|namespace| file.names_something_in(namespace)) {
                files.fetch_add(1, Ordering::Relaxed);
            }
        }
    };
    workers().install(|| sources.files.par_iter().for_each(|file| count(file)));
    packages.iter().zip(tallies).map(|(verdict, (_, files))| (verdict.name.clone(), files.into_inner())).collect()
}

/// Each ends in a backslash. Where no lock file gives them, they are guessed from the name.
fn namespaces(package: &str, composer: &Composer) -> Vec<String> {
    let locked = composer.locked(package).into_iter().flat_map(|locked| locked.namespaces());
    let locked: Vec<String> = locked.filter(|namespace| namespace.ends_with('\\')).map(str::to_owned).collect();
    let Some((vendor, name)) = package.split_once('/').filter(|_| locked.is_empty()) else { return locked };
    let [vendor, name] = [vendor, name.trim_start_matches("laravel-")].map(|part| part.replace('-', ""));
    vec![format!("{vendor}\\{name}\\"), format!("{name}\\")]
}
