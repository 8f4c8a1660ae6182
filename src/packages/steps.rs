//! The `composer` commands of each step of an upgrade.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Move, Route, Status, Verdict, judge_app, target::Target};
use crate::{
    api::{FRAMEWORK, PHP},
    kb::{KnowledgeBase, packages::is_package_name},
    project::Composer,
    version::{Constraint, PackageVersion, Series},
};

/// From one Laravel version to the next.
#[derive(Debug, Serialize)]
pub struct Step {
    pub from: Series,
    pub to: Series,
    /// The PHP to take the step on. Later than the route's where a suggested release needs that.
    pub php: Series,
    /// The packages that call for something in this step, and did not already in an earlier one.
    pub packages: Vec<Verdict>,
    pub remove: Vec<Requirement>,
    pub require: Vec<Requirement>,
    /// The new value of `config.platform.php`, if the app sets it and it has to change.
    pub platform_php: Option<String>,
    /// For a shell, in order. They cannot succeed while a package is blocked.
    pub commands: Vec<String>,
}

/// A line of `composer.json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Requirement {
    pub name: String,
    /// None lets Composer choose.
    pub constraint: Option<String>,
    pub dev: bool,
}

/// One step for each Laravel version on the route. Each assumes that the commands before it have been run.
pub fn steps(kb: &KnowledgeBase, composer: &Composer, route: Route) -> Vec<Step> {
    let requirements = composer.requirements().map(|(name, constraint)| (name.to_owned(), constraint.parse().ok()));
    let mut planner = Planner {
        composer,
        required: requirements.collect(),
        platform_php: composer.manifest.platform_php().and_then(|text| text.parse().ok()),
        told: BTreeSet::new(),
    };
    let mut steps: Vec<Step> = Vec::new();
    for item in route.moves() {
        let Move::Laravel { from, to, on_php } = item else { continue };
        let mut php = steps.last().map_or(on_php, |last| last.php.max(on_php));
        while let Some(target) = Target::new(kb, composer, to, php) {
            let verdicts = judge_app(kb, composer, &target, None);
            match verdicts.iter().filter_map(|verdict| verdict.needs_php).max() {
                Some(later) => php = later,
                None => {
                    steps.push(planner.step(from, &target, verdicts));
                    break;
                }
            }
        }
    }
    steps
}

/// Follows `composer.json` through the steps.
struct Planner<'a> {
    composer: &'a Composer,
    /// An invalid constraint is `None`.
    required: BTreeMap<String, Option<Constraint>>,
    platform_php: Option<PackageVersion>,
    told: BTreeSet<(String, Status, Option<String>)>,
}

impl Planner<'_> {
    fn step(&mut self, from: Series, target: &Target, mut packages: Vec<Verdict>) -> Step {
        packages.retain(|verdict| self.is_news(verdict));
        let mut require = Vec::from_iter(self.php_requirement(target));
        require.extend(self.framework_requirements(target));
        let mut remove = Vec::new();
        for verdict in packages.iter().filter(|verdict| verdict.direct && verdict.excludes_target) {
            let dev = verdict.dev;
            if verdict.must_be_removed() {
                let is_present = self.required.contains_key(&verdict.name);
                remove.extend(is_present.then(|| Requirement { name: verdict.name.clone(), constraint: None, dev }));
                let constraint = verdict.successor_version.as_deref().map(caret);
                require.extend(self.missing_successor(verdict).map(|name| Requirement { name, constraint, dev }));
            } else if let Some(suggested) = verdict.suggested.as_deref().filter(|tag| !self.allows(&verdict.name, tag))
            {
                require.push(Requirement { name: verdict.name.clone(), constraint: Some(caret(suggested)), dev });
            }
        }
        // Names come from the project's files, and the commands are meant to be pasted into a shell.
        let is_safe = |line: &Requirement| line.name == PHP || is_package_name(&line.name);
        remove.retain(is_safe);
        require.retain(is_safe);
        remove.iter().for_each(|line| _ = self.required.remove(&line.name));
        for line in &require {
            self.required.insert(line.name.clone(), line.constraint.as_deref().unwrap_or("*").parse().ok());
        }
        let platform_php = self.raise_platform(target);
        let commands = commands(&remove, &require, platform_php.as_deref());
        Step { from, to: target.laravel, php: target.php, packages, remove, require, platform_php, commands }
    }

    fn is_news(&mut self, verdict: &Verdict) -> bool {
        let is_gone = verdict.direct && !self.required.contains_key(&verdict.name);
        if verdict.must_be_removed() {
            return !is_gone || self.missing_successor(verdict).is_some();
        }
        let gist = (verdict.name.clone(), verdict.status, verdict.suggested.clone());
        verdict.status != Status::Compatible && !is_gone && self.told.insert(gist)
    }

    /// The successor, if it has yet to be required, or an earlier step required it at a release that no longer fits.
    fn missing_successor(&self, verdict: &Verdict) -> Option<String> {
        verdict.successor.clone().filter(|name| match &verdict.successor_version {
            Some(tag) => self.composer.requirement(name).is_none() && !self.allows(name, tag),
            None => !self.required.contains_key(name),
        })
    }

    fn allows(&self, package: &str, tag: &str) -> bool {
        let allowed = self.required.get(package).and_then(Option::as_ref);
        allowed.zip(tag.parse().ok()).is_some_and(|(allowed, version)| allowed.allows(&version))
    }

    /// Raises `require.php` if it excludes the step's PHP, or promises one that the framework does not run on.
    fn php_requirement(&self, target: &Target) -> Option<Requirement> {
        let framework_needs = target.pin(PHP)?.1;
        let is_right = self.required.get(PHP)?.as_ref().is_some_and(|allowed| {
            allowed.intersects(&target.php.constraint()) && allowed.lowest() >= framework_needs.lowest()
        });
        let constraint = Some(caret(&lowest_php(target)?.to_string()));
        (!is_right).then(|| Requirement { name: PHP.to_owned(), constraint, dev: self.composer.is_dev(PHP) })
    }

    fn framework_requirements(&self, target: &Target) -> Vec<Requirement> {
        let laravel = target.laravel;
        let is_right = |allowed: &Constraint| {
            allowed.lowest().is_some_and(|(major, minor)| Series::of_laravel(major, minor) == laravel)
        };
        let mut outdated: Vec<&str> = (self.required.iter())
            .filter(|(name, allowed)| target.is_framework(name) && !allowed.as_ref().is_some_and(is_right))
            .map(|(name, _)| name.as_str())
            .collect();
        outdated.sort_by_key(|name| *name != FRAMEWORK);
        let line = |name: &str| Requirement {
            name: name.to_owned(),
            constraint: Some(format!("^{laravel}.0")),
            dev: self.composer.is_dev(name),
        };
        outdated.into_iter().map(line).collect()
    }

    fn raise_platform(&mut self, target: &Target) -> Option<String> {
        let needed = lowest_php(target)?;
        let platform = self.platform_php.as_mut().filter(|platform| **platform < needed)?;
        *platform = needed;
        Some(platform.to_string())
    }
}

/// The first release of the step's PHP that the framework runs on, such as 8.0.2.
fn lowest_php(target: &Target) -> Option<PackageVersion> {
    let releases = target.php.constraint();
    target.pin(PHP).and_then(|(_, needed)| needed.intersection(&releases).first_version()).or(releases.first_version())
}

/// `^6.4` for 6.4.0, as people write it.
pub fn caret(tag: &str) -> String {
    let short = tag.strip_suffix(".0").filter(|short| short.matches('.').count() == 1 && *short != "0.0");
    format!("^{}", short.unwrap_or(tag).split('+').next().unwrap_or(tag))
}

/// All edits come first, so that Composer solves them together.
fn commands(remove: &[Requirement], require: &[Requirement], platform_php: Option<&str>) -> Vec<String> {
    let mut commands = Vec::from_iter(platform_php.map(|php| format!("composer config platform.php {php}")));
    for (verb, lines) in [("remove", remove), ("require", require)] {
        for (dev, flag) in [(false, ""), (true, " --dev")] {
            let argument = |line: &Requirement| match &line.constraint {
                Some(constraint) => format!(" \"{}:{constraint}\"", line.name),
                None => format!(" {}", line.name),
            };
            let arguments: String = lines.iter().filter(|line| line.dev == dev).map(argument).collect();
            commands.extend((!arguments.is_empty()).then(|| format!("composer {verb}{flag} --no-update{arguments}")));
        }
    }
    commands.push("composer update".to_owned());
    commands
}
