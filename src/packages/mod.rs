//! Which packages and which PHP stand in the way of an upgrade, and the commands that clear it.

mod catalog;
mod demand;
mod judge;
mod lock;
mod php;
mod solver;
mod steps;
mod target;
mod upgrade;
mod verdict;
mod wording;

use rustc_hash::FxHashSet;

use self::{catalog::Catalog, judge::Judge, solver::Solution};
pub use self::{
    demand::Demand,
    lock::{abandoned, lock_drift, package_names},
    php::{Move, PhpPlan, PhpSetting, PhpStop, Route, outdated_pins, php_plan},
    steps::{Requirement, Step, caret, steps},
    upgrade::{
        Stop, Target, Upgrade, UpgradeError, VersionSource, current_laravel, framework_constraint, laravel_version,
        lowest_php, php_version,
    },
    verdict::{Scanned, Status, Verdict, mark_scanned},
};
use crate::{api::FRAMEWORK, kb::KnowledgeBase, project::Composer, version::Series};

/// A verdict for each package that the app requires, the framework aside, and for each other one that is in the way.
/// The most pressing come first. Empty for a Laravel version that is not known.
pub fn verdicts(kb: &KnowledgeBase, composer: &Composer, to: Series, php: Series) -> Vec<Verdict> {
    target::Target::new(kb, composer, to, php).map(|target| judge_app(kb, composer, &target, None)).unwrap_or_default()
}

/// The verdict for one package, whether or not the app has it. With no app, pass `Composer::default()`.
pub fn verdict(kb: &KnowledgeBase, composer: &Composer, package: &str, to: Series, php: Series) -> Verdict {
    let name = package.trim().to_ascii_lowercase();
    let plain = |status, reason| Verdict { name: name.clone(), status, reason, ..Verdict::default() };
    let Some(target) = target::Target::new(kb, composer, to, php) else {
        return plain(Status::Unknown, format!("Laravel {to} is not known."));
    };
    if target.is_framework(&name) {
        return Verdict {
            installed: composer.locked(FRAMEWORK).map(|locked| target::locked_release(locked).tag.into_owned()),
            suggested: Some(target.framework.tag.to_string()),
            constraint: composer.requirement(&name).map(str::to_owned),
            direct: composer.requirement(&name).is_some(),
            ..plain(Status::Compatible, format!("It is part of Laravel {to}, and moves with it."))
        };
    }
    let found = judge_app(kb, composer, &target, Some(&name)).into_iter().find(|verdict| verdict.name == name);
    found.unwrap_or_else(|| plain(Status::Unknown, "No release of it is known.".to_owned()))
}

fn judge_app<'a>(
    kb: &'a KnowledgeBase,
    composer: &'a Composer,
    target: &target::Target<'a>,
    asked: Option<&'a str>,
) -> Vec<Verdict> {
    let catalog = Catalog::new(kb.releases());
    let judge = |roots: &[&'a str]| {
        let solution = Solution::find(target, &catalog, composer, roots);
        let judge = Judge { composer, target, catalog: &catalog, solution: &solution };
        let roots: FxHashSet<&str> = roots.iter().copied().collect();
        let packages =
            solution.packages().filter(|(name, choice)| roots.contains(name) || judge.is_in_the_way(name, choice));
        packages.map(|(name, choice)| judge.verdict(name, choice)).collect::<Vec<_>>()
    };
    let required = composer.requirements().map(|(name, _)| name);
    let names = required.chain(asked.filter(|name| composer.requirement(name).is_none()));
    let mut roots: Vec<&str> = names.filter(|name| name.contains('/') && !target.is_framework(name)).collect();
    let mut verdicts = judge(&roots);

    // What has to go makes way for its successor, which has to fit the others in turn.
    let mut removed: Vec<Verdict> = verdicts.extract_if(.., |verdict| verdict.must_be_removed()).collect();
    if !removed.is_empty() {
        roots.retain(|name| removed.iter().all(|verdict| verdict.name != *name));
        let kept = roots.len();
        for successor in removed.iter().filter_map(|verdict| catalog.known_name(verdict.successor.as_deref()?)) {
            roots.extend((!roots.contains(&successor)).then_some(successor));
        }
        verdicts = judge(&roots);
        for old in &mut removed {
            let new = verdicts.iter().find(|new| Some(&new.name) == old.successor.as_ref());
            old.successor_version = new.and_then(|new| new.suggested.clone());
            old.needs_php = new.and_then(|new| new.needs_php);
        }
        let is_removed = |name: &str| removed.iter().any(|old| old.name == name);
        verdicts.retain(|verdict| !roots[kept..].contains(&verdict.name.as_str()) && !is_removed(&verdict.name));
        verdicts.append(&mut removed);
    }
    verdicts.sort_by(|a, b| (a.status, !a.direct, &a.name).cmp(&(b.status, !b.direct, &b.name)));
    verdicts
}
