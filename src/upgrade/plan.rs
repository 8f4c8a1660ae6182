//! An upgrade as steps, each with its edits, commands, checks and manual work.

use std::{collections::BTreeMap, sync::Arc};

use super::{Drift, chores, drift};
use crate::{
    kb::Level,
    packages::{self, ComposerCommand, Move, Route, Status, Target, Upgrade, Verdict, VersionSource, current_laravel},
    project::{Composer, Control},
    registry::{Error, OpenProject},
    report::{Report, groups},
    scan::ManualCheck,
    version::Series,
};

pub struct Plan {
    /// The audit of the whole way.
    pub report: Arc<Report>,
    pub route: Route,
    pub steps: Vec<Step>,
    /// To a PHP that no step needs, and that the user has chosen.
    pub last_php_move: Option<PhpMove>,
    pub config_drift: Vec<Drift>,
}

/// To the next Laravel, to new majors of packages, or both. The app can be deployed after each.
pub struct Step {
    pub from: Series,
    pub to: Series,
    /// The packages that the user asked to move, each as `NAME:START..RELEASE`.
    pub with: Vec<String>,
    /// The lowest PHP that it runs on.
    pub php: Series,
    /// What must happen first.
    pub php_move: Option<PhpMove>,
    /// The packages that call for something.
    pub packages: Vec<Verdict>,
    /// They change `composer.json`, and the last installs. None if that has been done.
    pub commands: Vec<ComposerCommand>,
    /// Errors first.
    pub changes: Vec<Change>,
    /// The rule and title of each automatic edit that no finding stands for.
    pub chores: Vec<(String, String)>,
    pub manual_checks: Vec<ManualCheck>,
    /// Programs with their arguments, which show that the step is done.
    pub checks: Vec<Vec<String>>,
}

pub struct PhpMove {
    pub from: Series,
    pub to: Series,
    pub on_laravel: Series,
    /// `file:line` of each place that names an older one.
    pub pinned_in: Vec<String>,
}

/// The errors and warnings of one rule.
pub struct Change {
    pub rule: String,
    pub title: String,
    pub level: Level,
    pub count: usize,
    pub fixable: usize,
}

impl Plan {
    /// `report` is the audit for that target.
    pub fn of(open: &OpenProject, target: Target, report: Arc<Report>, control: &Control) -> Result<Self, Error> {
        let (upgrade, composer) = (open.upgrade(target)?, &*open.project.composer);
        let route = Route::from(&upgrade);
        let locked = current_laravel(composer).ok().filter(|(_, source)| *source == VersionSource::Lock);
        let installed = locked.map(|(version, _)| version);
        let mut php_moves: BTreeMap<Series, PhpMove> = php_moves(route, &report, installed);

        let mut steps = Vec::new();
        for step in upgrade.steps(&open.kb, composer) {
            let is_installed = installed >= Some(step.to) && step.from != step.to;
            let with = if step.to == upgrade.to { upgrade.demands_as_text() } else { Vec::new() };
            steps.push(Step {
                php_move: php_moves.remove(&step.from),
                packages: if is_installed { Vec::new() } else { step.packages },
                commands: if is_installed { Vec::new() } else { step.commands },
                ..Step::between(step.from, step.to, step.php, with, composer)
            });
        }
        if steps.is_empty() {
            steps.push(Step::between(upgrade.to, upgrade.to, upgrade.php, Vec::new(), composer));
        }

        let mut plan = Self {
            config_drift: drift::of(&open.project, upgrade.from, upgrade.to),
            last_php_move: php_moves.remove(&route.to),
            report,
            route,
            steps,
        };
        plan.share_out_work(open, &upgrade, control);
        Ok(plan)
    }

    fn share_out_work(&mut self, open: &OpenProject, upgrade: &Upgrade, control: &Control) {
        let (report, last) = (self.report.clone(), self.steps.len() - 1);
        let is_demanded = |package: &str| upgrade.demands.iter().any(|demand| demand.package == package);
        let steps: Vec<Series> = self.steps.iter().map(|step| step.to).collect();
        let step_of = |version: Series| steps.iter().position(|to| *to >= version).unwrap_or(last);

        let alarms = report.findings.iter().filter(|finding| finding.level > Level::Note);
        for group in groups(&report, alarms) {
            let position = if is_demanded(&group.findings[0].package) { last } else { step_of(group.version) };
            let (changes, count, fixable) = (&mut self.steps[position].changes, group.findings.len(), group.fixable());
            match changes.iter_mut().find(|change| change.rule == group.change.id) {
                Some(change) => (change.count, change.fixable) = (change.count + count, change.fixable + fixable),
                None => {
                    let (rule, title) = (group.change.id.clone(), group.change.title.clone());
                    changes.push(Change { rule, title, level: group.level, count, fixable });
                }
            }
        }
        let chores = chores::all(open, upgrade, &report, &[], control);
        for chore in chores.iter().filter(|chore| !chore.files.is_empty()) {
            self.steps[step_of(chore.version)].chores.push((chore.rule.to_owned(), chore.title.clone()));
        }
        for check in &report.manual_checks {
            self.steps[step_of(check.version)].manual_checks.push(check.clone());
        }
    }
}

/// By the Laravel that the app is on meanwhile.
fn php_moves(route: Route, report: &Report, installed: Option<Series>) -> BTreeMap<Series, PhpMove> {
    let describe = |item| {
        let Move::Php { from, to, on_laravel } = item else { return None };
        let pins = report.outdated_php.iter().filter(|pin| pin.version < to);
        let pinned_in = pins.map(|pin| format!("{}:{}", pin.file, pin.line)).collect();
        (Some(on_laravel) >= installed).then_some((on_laravel, PhpMove { from, to, on_laravel, pinned_in }))
    };
    route.moves().into_iter().filter_map(describe).collect()
}

/// The program that runs an app's tests. PHPUnit refuses to run a Pest suite.
pub(super) fn test_runner(composer: &Composer) -> String {
    let name = if composer.has("pestphp/pest") { "pest" } else { "phpunit" };
    format!("{}/bin/{name}", composer.manifest.vendor_folder().trim_end_matches('/'))
}

impl Step {
    fn between(from: Series, to: Series, php: Series, with: Vec<String>, composer: &Composer) -> Self {
        let audit = format!("ascend audit --from {from} --to {to} --php {php}");
        let moves = with.iter().flat_map(|text| ["--with", text]);
        let audit = audit.split(' ').chain(moves).map(str::to_owned).collect();
        let (php_move, packages, commands, changes, chores, manual_checks) = Default::default();
        let checks = vec![audit, vec![test_runner(composer)]];
        Self { from, to, with, php, php_move, packages, commands, changes, chores, manual_checks, checks }
    }

    pub fn moves_anything(&self) -> bool {
        self.from != self.to || !self.with.is_empty()
    }

    /// `9-to-10`, `livewire-3`, or just the version where nothing moves.
    pub fn name(&self) -> String {
        match &self.with[..] {
            _ if self.from != self.to => format!("{}-to-{}", self.from, self.to),
            [] => self.to.to_string(),
            _ => {
                self.moves().map(|(name, major)| format!("{}-{major}", short_name(name))).collect::<Vec<_>>().join("-")
            }
        }
    }

    /// What the step reaches: `Laravel 10` or `livewire/livewire 3`.
    pub fn goal(&self) -> String {
        let laravel = (self.from != self.to || self.with.is_empty()).then(|| format!("Laravel {}", self.to));
        let packages = self.moves().map(|(name, major)| format!("{name} {major}"));
        laravel.into_iter().chain(packages).collect::<Vec<_>>().join(" and ")
    }

    fn moves(&self) -> impl Iterator<Item = (&str, Series)> {
        self.with.iter().filter_map(|text| Some((text.split_once(':')?.0, packages::Demand::parse(text).ok()?.major)))
    }

    /// The packages that no command can settle.
    pub fn packages_by_hand(&self) -> impl Iterator<Item = &Verdict> {
        self.packages.iter().filter(|verdict| matches!(verdict.status, Status::Blocked | Status::Replace))
    }
}

fn short_name(package: &str) -> &str {
    package.rsplit('/').next().unwrap_or(package)
}

/// A command as one would type it into a shell.
pub fn typed(command: &[String]) -> String {
    let word = |word: &String| match word {
        _ if word.chars().all(|c| c.is_alphanumeric() || "-_./:=@".contains(c)) => word.clone(),
        // Windows knows no single quotes.
        _ if !word.contains(['"', '$', '`', '\\', '!']) => format!("\"{word}\""),
        _ => shlex::try_quote(word).unwrap_or_default().into_owned(),
    };
    command.iter().map(word).collect::<Vec<_>>().join(" ")
}
