//! `packages/advice.json`: what no metadata says about a package.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use crate::version::{Constraint, Series};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advice {
    pub successors: Vec<Successor>,
    pub companions: Vec<Companion>,
    /// Parts of a monorepo that do not always require it, each with a part whose major they have to share.
    pub lockstep: BTreeMap<String, String>,
    /// Libraries so common that code is checked against them unless a lock file shows that the app lacks them.
    pub presumed: Vec<String>,
    /// Those of them that may be installed globally or as an archive, so that a lock file shows nothing.
    pub run_from_outside: Vec<String>,
    /// The releases of the framework that have a published security advisory, as a constraint.
    pub insecure_framework: String,
    /// The address of each package's own upgrade guide. `vendor/*` stands for all of a vendor's packages, and a name
    /// that ends in `@3` only for the way to that major.
    upgrade_guides: BTreeMap<String, String>,
}

/// What takes the place of packages that the framework absorbed or that were abandoned.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Successor {
    pub packages: Vec<String>,
    /// The first Laravel version on which the advice holds.
    pub since: Series,
    /// The package to require instead; none where the framework does the job.
    pub successor: Option<String>,
    /// A clause that can end a sentence, without its full stop.
    pub why: String,
    pub steps: Vec<String>,
    /// The package is sound, and whether it can go depends on what the app does with it.
    #[serde(default)]
    pub optional: bool,
    /// The package is sound up to this major of the library that it is part of, and has to go only beyond it.
    pub last_major: Option<Series>,
}

/// A package whose older releases install beside some Laravel versions, and then do not work with them.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Companion {
    pub package: String,
    pub laravel: Vec<Series>,
    /// The first major that works.
    pub lowest: Series,
    /// What a new app of that Laravel requires.
    pub skeleton: String,
    /// A clause that can end a sentence, without its full stop.
    pub why: String,
}

impl Advice {
    pub fn built_in() -> &'static Self {
        static ADVICE: LazyLock<Advice> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../../knowledge-base/packages/advice.json"))
                .expect("the tests read the advice")
        });
        &ADVICE
    }

    /// The latest advice that holds on a Laravel version.
    pub fn successor(&self, package: &str, laravel: Series) -> Option<&Successor> {
        let holding = self.successors.iter().filter(|advice| advice.since <= laravel);
        holding.filter(|advice| advice.packages.iter().any(|name| name == package)).max_by_key(|advice| advice.since)
    }

    pub fn companions(&self, laravel: Series) -> impl Iterator<Item = &Companion> {
        self.companions.iter().filter(move |companion| companion.laravel.contains(&laravel))
    }

    /// The range that a companion at this major ends in, if it moves only at the steps to this Laravel that force it.
    pub fn skeleton_reached(&self, package: &str, mut major: Series, laravel: Series) -> Option<&str> {
        let mut steps: Vec<&Companion> =
            self.companions.iter().filter(|companion| companion.package == package).collect();
        steps.retain(|step| step.laravel.iter().any(|version| *version <= laravel));
        steps.sort_by_key(|step| step.laravel.first().copied());
        let mut reached = None;
        for step in steps {
            if major < step.lowest {
                major = Series::major(step.skeleton.parse::<Constraint>().ok()?.lowest()?.0);
                reached = Some(step.skeleton.as_str());
            }
        }
        reached
    }

    pub fn mentions(&self, package: &str) -> bool {
        self.successors.iter().flat_map(|advice| &advice.packages).any(|name| name == package)
    }

    /// The guide for reaching a major of the package.
    pub fn upgrade_guide(&self, package: &str, major: u32) -> Option<&str> {
        let names = [package.to_owned(), format!("{}/*", package.split_once('/')?.0)];
        let mut keys = names.into_iter().flat_map(|name| [format!("{name}@{major}"), name]);
        keys.find_map(|key| self.upgrade_guides.get(&key)).map(String::as_str)
    }
}
