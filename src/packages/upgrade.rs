//! Where an upgrade starts and ends: the versions of Laravel, PHP and each library.

use std::{sync::Arc, time::Instant};

use serde::Serialize;

use super::{
    Demand, Move, Resolution, Route, Since, Status, Verdict,
    catalog::Catalog,
    resolver::{Goal, settle},
    stops::Itinerary,
    testbench::tested_versions,
};
use crate::{
    api::{Api, FRAMEWORK, Libraries, Library, PHP},
    kb::{Arrival, Index, KnowledgeBase, Rule, RuleScope},
    project::Composer,
    version::{Constraint, Installation, PHP_64_BIT, PackageVersion, Series},
};

/// The versions that the user asked for, as typed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub from: Option<String>,
    pub to: Option<String>,
    pub php: Option<String>,
    /// Packages to move too, each as `NAME:MAJOR` or `NAME:START..MAJOR`.
    pub with: Vec<String>,
    /// A git revision. The upgrade is then what its lock file and today's differ in.
    pub since: Option<String>,
}

impl Target {
    /// The Laravel that the project is on, if the upgrade starts there today and leads to another.
    pub fn laravel_left(&self, composer: &Composer) -> Option<Series> {
        let (demands, laravel) = self.demands().ok().filter(|_| self.from.is_none() && self.since.is_none())?;
        let (from, to, ..) = laravel_span(Libraries::built_in(), composer, self, laravel, !demands.is_empty()).ok()?;
        (from != to).then_some(from)
    }

    /// Those for packages, and the one for the framework.
    fn demands(&self) -> Result<(Vec<Demand>, Option<Demand>), UpgradeError> {
        let mut demands: Vec<Demand> = self.with.iter().map(|text| Demand::parse(text)).collect::<Result<_, _>>()?;
        let laravel = demands.extract_if(.., |demand| demand.package == FRAMEWORK).last();
        Ok((demands, laravel))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum UpgradeError {
    #[error(
        "This is not a Laravel project: its composer.json requires neither laravel/framework nor an illuminate package. \
         Pass --php or --with to audit it for those alone."
    )]
    NotLaravel,
    #[error(
        "This is a Lumen app, and ascend knows only Laravel's upgrades. It can still check the code for a newer PHP or \
         package: pass --php or --with. For a move to Laravel, copy the code into a new Laravel app of the same version, \
         and audit that."
    )]
    Lumen,
    #[error("The constraint `{0}` on the framework does not say which Laravel this is; pass --from.")]
    UnclearVersion(String),
    #[error("`{given}` is not a {what} version that ascend knows; it knows {known}.")]
    UnknownVersion { what: &'static str, given: String, known: String },
    #[error("This project is on Laravel {found}, and ascend knows only {known}.")]
    OutOfRange { found: Series, known: String },
    #[error(
        "This project is on Laravel {0}, and ascend starts at 5.0. The way there is to move the code into a new 5.0 app, \
         as https://laravel.com/docs/5.0/upgrade describes; audit that. Until then, --php checks the code for a newer PHP."
    )]
    TooOld(Series),
    #[error("The target, Laravel {to}, is below the start, Laravel {from}; ascend audits upgrades only.")]
    Downgrade { from: Series, to: Series },
    #[error("Laravel {to} needs PHP {needed} or later, not {php}.")]
    PhpTooOld { to: Series, php: Series, needed: Series },
    #[error(
        "`{0}` does not name a package and a major; write it as in `livewire/livewire:3` or `livewire/livewire:2..3`."
    )]
    BadDemand(String),
    #[error("This project does not have {0}; name the release that its code was written for, as in `{0}:1..2`.")]
    NotInstalled(String),
    #[error("{package} {to} is below the start, {from}; ascend audits upgrades only.")]
    PackageDowngrade { package: String, from: Series, to: Series },
}

/// What told the starting version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum VersionSource {
    Argument,
    Lock,
    Constraint,
}

/// One Laravel version on the way, with what is installed beside it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stop {
    pub laravel: Series,
    pub installation: Installation,
}

impl Stop {
    /// The release of a package, or of another part of its library.
    pub fn version(&self, package: &str) -> Option<&PackageVersion> {
        let of_a_part =
            || Libraries::built_in().named(package)?.packages().find_map(|part| self.installation.version(part));
        self.installation.version(package).or_else(of_a_part)
    }

    /// Whether it has this release or a later one. None if it does not have the package.
    pub fn has_reached(&self, arrival: &Arrival) -> Option<bool> {
        let (major, minor) = self.version(&arrival.package)?.major_minor()?;
        Some(Series::minor(major, minor) >= arrival.version)
    }
}

#[derive(Debug, Clone)]
pub struct Upgrade {
    pub from: Series,
    pub to: Series,
    pub from_source: VersionSource,
    pub php_before: Series,
    pub php: Series,
    /// From the start to the target. When the two are the same Laravel, every earlier version comes before them.
    pub stops: Vec<Stop>,
    /// The packages that the user asked to move.
    pub demands: Vec<Demand>,
    /// The solver's answer for the last stop.
    pub resolution: Arc<Resolution>,
    /// For a library: the oldest Laravel and PHP that its code has to go on running on.
    pub still_supports: Option<(Series, Series)>,
    /// The Laravel and the PHP that the project's files describe.
    pub(super) current: Series,
    pub(super) php_today: Series,
    pub(super) has_lock: bool,
    /// The project asks for a later Laravel than the start, so its code may already use what a step on the way brought.
    pub(super) is_under_way: bool,
    /// The latest Laravel that the project has installed or asks for.
    pub furthest: Series,
    pub since: Option<Arc<Since>>,
    pub(super) start: usize,
    /// The releases of the framework that the project may have now.
    pub(super) framework: Option<Constraint>,
}

impl Upgrade {
    pub fn plan(kb: &KnowledgeBase, composer: &Composer, target: &Target) -> Result<Self, UpgradeError> {
        let api = kb.libraries();
        let (demands, laravel) = target.demands()?;
        let (from, to, current, from_source) = laravel_span(api, composer, target, laravel, !demands.is_empty())?;
        let framework = api.framework();
        let (stated_php, chosen_php) = (lowest_php(composer), target.php.as_ref().map(|text| php_version(api, text)));
        let chosen_php = chosen_php.transpose()?;
        let without_laravel = stated_php.into_iter().chain(chosen_php).fold(Series::PHP_7_1, Series::min);
        let lowest_php_of = |laravel: Series| match framework.position(laravel) {
            Some(position) => framework.releases[position].php,
            None => without_laravel.max(api.php().releases[0].series),
        };
        // Once the project is past `from`, it no longer shows what was installed before.
        let is_past_start = current > from;
        let [needed_before, needed] = [from, to].map(lowest_php_of);
        let newest_php = api.php().releases.last().map_or(needed, |release| release.series);
        let project_php = stated_php.map(|php| php.min(newest_php));
        let php = chosen_php.unwrap_or(needed.max(project_php.unwrap_or(needed)));
        if php < needed {
            return Err(UpgradeError::PhpTooOld { to, php, needed });
        }
        let php_before = match lowest_laravel(framework_constraint(composer)) {
            _ if is_past_start => None,
            // `composer.json` is raised and not yet installed, so only the lock file still shows the old PHP.
            Some(wanted) if wanted > from => highest_minimum(locked_php(composer)),
            _ => project_php,
        };
        let php_before = php_before.unwrap_or(needed_before).max(needed_before).min(php);

        let started = Instant::now();
        let catalog = Catalog::new(kb.releases(), composer);
        let pending = pending_demands(&demands, composer);
        let laravel = (to != Series::NO_LARAVEL).then_some(to);
        let goal = Goal { laravel, php, is_new_laravel: from < to, demands: &pending, asked: None };
        let solve = || settle(&catalog, goal);
        let last = if current < to { catalog.reading_ahead(solve) } else { solve() };
        let resolution = Arc::new(Resolution::new(&last));
        tracing::debug!(microseconds = started.elapsed().as_micros(), "judged the packages");
        let needed_today = lowest_php_of(current);
        let oldest_laravel =
            lowest_laravel(framework_constraint(composer)).or(tested_versions(composer).next()).unwrap_or(from);
        let oldest_php = highest_minimum(composer.requirement(PHP).into_iter()).unwrap_or(php_before).min(php_before);
        let mut upgrade = Self {
            from,
            to,
            from_source,
            php_before,
            php: if target.php.is_some() { php } else { resolution.php },
            stops: Vec::new(),
            demands,
            resolution,
            still_supports: composer.is_library().then_some((oldest_laravel, oldest_php)),
            current,
            php_today: project_php.unwrap_or(needed_today).max(needed_today),
            has_lock: composer.lock.is_some(),
            is_under_way: from < to && (is_past_start || lowest_laravel(framework_constraint(composer)) > Some(from)),
            furthest: current.max(oldest_laravel),
            since: None,
            start: 0,
            framework: composer.versions(FRAMEWORK),
        };
        let known = framework.releases.iter().map(|release| release.series);
        let versions: Vec<Series> = match from == to {
            true => known.filter(|laravel| (upgrade.looks_back_to()..to).contains(laravel)).chain([to, to]).collect(),
            false => known.filter(|laravel| (from..=to).contains(laravel)).collect(),
        };
        let itinerary = Itinerary { catalog: &catalog, libraries: api, upgrade: &upgrade, last: &last };
        (upgrade.stops, upgrade.start) = itinerary.stops(&versions)?;
        Ok(upgrade)
    }

    /// The oldest Laravel whose leftovers the app is searched for.
    fn looks_back_to(&self) -> Series {
        if self.from > Series::LARAVEL_5_8 { Series::LARAVEL_5_8 } else { Series::minor(5, 0) }
    }

    /// Whether the target is a preview that the app has not installed. Nothing can be installed or tested on it.
    pub fn awaits_release(&self) -> bool {
        self.current < self.to && Index::built_in().preview(self.to).is_some()
    }

    /// The PHP on which the app arrives at a Laravel version. For one before the start, the lowest that it ran on.
    pub(super) fn php_on(&self, laravel: Series) -> Series {
        let on_the_way = Route::from(self).moves().into_iter().find_map(|item| match item {
            Move::Laravel { to, on_php, .. } if to == laravel => Some(on_php),
            _ => None,
        });
        on_the_way.or_else(|| Some(Index::built_in().laravel(laravel)?.php.min)).unwrap_or(self.php)
    }

    /// Demands wait for the last step.
    pub(super) fn goal_on_the_way(&self, laravel: Series) -> Goal<'static> {
        Goal { laravel: Some(laravel), php: self.php_on(laravel), is_new_laravel: true, demands: &[], asked: None }
    }

    /// The verdict for one package, whether or not the app has it.
    pub fn verdict(&self, kb: &KnowledgeBase, composer: &Composer, package: &str) -> Verdict {
        let name = package.trim().to_ascii_lowercase();
        let find = |resolution: &Resolution| resolution.verdicts.iter().find(|verdict| verdict.name == name).cloned();
        let ask = || {
            let (catalog, demands) = (Catalog::new(kb.releases(), composer), pending_demands(&self.demands, composer));
            let (laravel, is_new_laravel) = (self.resolution.laravel, self.from < self.to);
            find(&Resolution::new(&settle(
                &catalog,
                Goal { laravel, php: self.php, is_new_laravel, demands: &demands, asked: Some(&name) },
            )))
        };
        // Only the framework and its components get none.
        find(&self.resolution).or_else(ask).unwrap_or_else(|| Verdict {
            installed: composer
                .locked(FRAMEWORK)
                .map(|locked| locked.version.trim_start_matches(['v', 'V']).to_owned()),
            suggested: Some(self.resolution.framework.clone()),
            constraint: composer.requirement(&name).map(str::to_owned),
            direct: composer.requirement(&name).is_some(),
            status: Status::Compatible,
            reason: format!("It is part of Laravel {}, and moves with it.", self.to),
            name: name.clone(),
            ..Verdict::default()
        })
    }

    /// The `--with` values that ask for the same moves, also once the Composer files have changed.
    pub fn demands_as_text(&self) -> Vec<String> {
        let text = |Demand { package, lowest, .. }: &Demand| {
            Some(format!("{package}:{}..{lowest}", self.stops[self.start()].version(package)?))
        };
        self.demands.iter().filter_map(text).collect()
    }

    /// The built-in declarations of its stops.
    pub fn api(&self, kb: &KnowledgeBase) -> Arc<Api> {
        kb.api(&self.stops.iter().map(|stop| &stop.installation).collect::<Vec<_>>(), self.start())
    }

    /// The positions of the stops whose code the app may be written for, latest first.
    pub fn baselines(&self) -> impl Iterator<Item = usize> + use<> {
        (0..=self.start()).rev()
    }

    /// The later stops whose classes the app may already use, as it does once a fix has followed one that moved.
    pub fn stops_passed(&self) -> std::ops::Range<usize> {
        self.start() + 1..if self.is_under_way { self.stops.len() - 1 } else { 0 }
    }

    /// The stop at which the upgrade reaches a package's version, if it does.
    fn stop_of(&self, arrival: &Arrival) -> Option<usize> {
        let has_reached = |stop: usize| self.stops[stop].has_reached(arrival);
        (1..self.stops.len()).find(|&stop| has_reached(stop - 1) == Some(false) && has_reached(stop) == Some(true))
    }

    /// The rules whose changes the upgrade meets, each with the stop that brings it. `behind` narrows those up to the start.
    pub fn rules<'k>(&self, kb: &'k KnowledgeBase, behind: RuleScope) -> impl Iterator<Item = (&'k Rule, usize)> {
        let scope_of = move |arrival: &Arrival| {
            let is_ahead = self.leaves(arrival) || self.stop_of(arrival)? > self.start();
            Some(if is_ahead { RuleScope::All } else { behind })
        };
        kb.rules_within(scope_of).filter_map(|rule| Some((rule, self.stop_with(rule)?)))
    }

    /// The rules that answer for findings whose changes came before the start, and still hold at the target.
    pub fn rules_behind<'k>(&self, kb: &'k KnowledgeBase) -> impl Iterator<Item = &'k Rule> {
        let is_behind = |arrival: &Arrival| {
            self.stops[self.start()].has_reached(arrival) == Some(true)
                && (self.looks_back_to() < Series::LARAVEL_5_8 || !arrival.is_early())
        };
        let answering = kb.rules_within(move |arrival| is_behind(arrival).then_some(RuleScope::Answering));
        answering.filter(|rule| rule.arrival.is_some() && !self.undoes(rule))
    }

    /// Whether a rule's change lies on the way.
    pub fn brings(&self, rule: &Rule) -> bool {
        self.stop_with(rule).is_some_and(|stop| stop > self.start())
    }

    /// Whether the upgrade reaches the release that undid a rule's change.
    fn undoes(&self, rule: &Rule) -> bool {
        let package = rule.arrival.as_ref().map_or(FRAMEWORK, |arrival| &arrival.package);
        let undoing = rule.until.map(|version| Arrival { package: package.to_owned(), version });
        undoing.is_some_and(|undoing| self.target().has_reached(&undoing) == Some(true))
    }

    fn stop_with(&self, rule: &Rule) -> Option<usize> {
        match &rule.arrival {
            _ if self.undoes(rule) => None,
            None => Some(self.stops.len() - 1),
            Some(arrival) if self.leaves(arrival) => rule.since.as_ref().filter(|minor| self.passes(minor)).map(|_| 1),
            Some(arrival) => self.stop_of(arrival),
        }
    }

    /// Whether this is the Laravel that the upgrade moves away from, whose later minor releases it passes.
    fn leaves(&self, arrival: &Arrival) -> bool {
        arrival.laravel() == Some(self.from) && (self.from != self.to || self.since.is_some())
    }

    fn passes(&self, minor: &str) -> bool {
        let is_reached = || self.target().version(FRAMEWORK) >= minor.parse().ok().as_ref();
        !self.has(minor) && (self.from != self.to || is_reached())
    }

    /// Whether the project, still on its first Laravel, is sure to have this release of it or a later one.
    fn has(&self, minor: &str) -> bool {
        let earlier = format!("<{minor}").parse::<Constraint>().ok();
        let (Some(framework), Some(earlier)) = (&self.framework, earlier) else { return false };
        framework.intersects(&self.from.constraint()) && !framework.intersects(&earlier)
    }

    pub fn target(&self) -> &Stop {
        &self.stops[self.stops.len() - 1]
    }

    /// The position of the stop that the upgrade starts at.
    pub fn start(&self) -> usize {
        self.start
    }
}

/// The Laravel versions to start and to end on, the one that the project is on, and what told the start.
fn laravel_span(
    api: &Libraries,
    composer: &Composer,
    target: &Target,
    demanded: Option<Demand>,
    moves_packages: bool,
) -> Result<(Series, Series, Series, VersionSource), UpgradeError> {
    let (framework, current) = (api.framework(), current_laravel(composer));
    let names_laravel = demanded.is_some() || target.from.iter().chain(&target.to).any(|text| text != "none");
    let is_too_old = |laravel: Series| laravel < framework.releases[0].series;
    let has_no_known_laravel = match current {
        // A library that only its tests tie to Laravel moves a package or PHP for all its Laravel versions.
        Ok(_) if framework_constraint(composer).is_none() && tested_versions(composer).next().is_some() => {
            !composer.has(FRAMEWORK)
        }
        Ok((laravel, _)) => is_too_old(laravel),
        Err(ref error) => matches!(error, UpgradeError::NotLaravel | UpgradeError::Lumen),
    };
    if has_no_known_laravel && !names_laravel && (moves_packages || target.php.is_some() || target.to.is_some()) {
        return Ok((Series::NO_LARAVEL, Series::NO_LARAVEL, Series::NO_LARAVEL, VersionSource::Constraint));
    }
    let (from, from_source) = match (&target.from, &current) {
        (Some(from), Ok(_) | Err(UpgradeError::UnclearVersion(_))) => {
            (laravel_version(api, from)?, VersionSource::Argument)
        }
        _ => current_laravel(composer)?,
    };
    let current = current.map_or(from, |(version, _)| version);
    if is_too_old(from) {
        return Err(UpgradeError::TooOld(from));
    }
    let start =
        framework.position(from).ok_or_else(|| UpgradeError::OutOfRange { found: from, known: span(framework) })?;
    let to = match &target.to {
        Some(to) => laravel_version(api, to)?,
        None if let Some(laravel) = demanded => laravel_version(api, &laravel.major.to_string())?,
        None if moves_packages => from.max(current),
        None => Index::built_in().laravel_versions_covered.get(start + 1).copied().unwrap_or(from),
    };
    framework.position(to).filter(|end| *end >= start).ok_or(UpgradeError::Downgrade { from, to })?;
    Ok((from, to, current, from_source))
}

/// Leaves out the demands for a major that the app has already gone past.
fn pending_demands(demands: &[Demand], composer: &Composer) -> Vec<Demand> {
    let present = |package: &str| Series::of(package, &composer.versions(package)?.first_version()?);
    demands.iter().filter(|demand| present(&demand.package) <= Some(demand.major)).cloned().collect()
}

/// The Laravel version that the project is on: the locked one, else the lowest that `composer.json` allows. For a
/// library it is the newest that it supports.
pub fn current_laravel(composer: &Composer) -> Result<(Series, VersionSource), UpgradeError> {
    if composer.has("laravel/lumen-framework") && !composer.has(FRAMEWORK) {
        return Err(UpgradeError::Lumen);
    }
    if let Some(newest) = composer.is_library().then(|| newest_supported(composer)).flatten() {
        return Ok((newest, VersionSource::Constraint));
    }
    let locked =
        [FRAMEWORK, "illuminate/support", "illuminate/contracts"].into_iter().find_map(|name| composer.locked(name));
    if let Some((major, minor)) = locked.and_then(|package| package.parsed_version()?.major_minor()) {
        return Ok((Series::of_laravel(major, minor), VersionSource::Lock));
    }
    let text = framework_constraint(composer).or(locked.map(|package| package.version.as_str()));
    let text = text.ok_or(UpgradeError::NotLaravel)?;
    let lowest = lowest_laravel(Some(text)).ok_or_else(|| UpgradeError::UnclearVersion(text.to_owned()))?;
    Ok((lowest, VersionSource::Constraint))
}

/// The newest Laravel that all of a library's constraints on the framework and its components name. Where they set no
/// limit, it is the newest that the library is tested on.
fn newest_supported(composer: &Composer) -> Option<Series> {
    let is_framework = |(name, _): &(&str, &str)| *name == FRAMEWORK || name.starts_with("illuminate/");
    let constraints =
        composer.requirements().filter(is_framework).filter_map(|(_, text)| text.parse::<Constraint>().ok());
    let allowed = constraints.fold(Constraint::any(), |all, allowed| all.intersection(&allowed));
    let is_allowed = |laravel: &Series| allowed.intersects(&laravel.constraint());
    match allowed.is_open_ended() {
        true => tested_versions(composer).rfind(is_allowed),
        false => Index::built_in().laravel_versions_covered.iter().copied().rfind(is_allowed),
    }
}

/// What a requirement allows; for a branch without a number, what its inline alias passes it off as.
pub(super) fn stated_versions(text: &str) -> Option<Constraint> {
    text.split(" as ").filter_map(|part| part.parse::<Constraint>().ok()).find(|allowed| allowed.lowest().is_some())
}

fn lowest_laravel(constraint: Option<&str>) -> Option<Series> {
    let (major, minor) = stated_versions(constraint?)?.lowest()?;
    Some(Series::of_laravel(major, minor))
}

/// The constraint on the framework, or in a package on one of its components.
pub fn framework_constraint(composer: &Composer) -> Option<&str> {
    let links = composer.manifest.require.iter().chain(composer.manifest.require_dev.iter());
    let mut components = links.filter(|(name, _)| name.starts_with("illuminate/"));
    composer.requirement(FRAMEWORK).or_else(|| Some(components.next()?.1))
}

/// The highest of the minimums in `composer.json`, its platform setting and the locked packages.
pub fn lowest_php(composer: &Composer) -> Option<Series> {
    let stated = [PHP, PHP_64_BIT]
        .into_iter()
        .filter_map(|name| composer.requirement(name))
        .chain(composer.manifest.platform_php());
    highest_minimum(stated.chain(locked_php(composer)))
}

fn locked_php(composer: &Composer) -> impl Iterator<Item = &str> {
    composer.locked_packages().filter_map(|package| package.require.get(PHP).or(package.require.get(PHP_64_BIT)))
}

fn highest_minimum<'t>(constraints: impl Iterator<Item = &'t str>) -> Option<Series> {
    let mut texts: Vec<&str> = constraints.collect();
    texts.sort_unstable();
    texts.dedup();
    let (major, minor) = texts.iter().filter_map(|text| text.parse::<Constraint>().ok()?.lowest()).max()?;
    Some(Series::minor(major, minor))
}

/// Reads a Laravel version that the model covers, or `latest`.
pub fn laravel_version(api: &Libraries, text: &str) -> Result<Series, UpgradeError> {
    let latest = text.eq_ignore_ascii_case("latest").then(|| Index::built_in().latest());
    known(api.framework(), "Laravel", text, latest.or(Series::parse_laravel(text).ok()))
}

pub fn php_version(api: &Libraries, text: &str) -> Result<Series, UpgradeError> {
    let series = text.parse().ok().map(|series: Series| Series::minor(series.major, series.minor.unwrap_or(0)));
    known(api.php(), "PHP", text, series)
}

fn known(library: &Library, what: &'static str, given: &str, series: Option<Series>) -> Result<Series, UpgradeError> {
    let unknown = || UpgradeError::UnknownVersion { what, given: given.to_owned(), known: span(library) };
    series.filter(|series| library.position(*series).is_some()).ok_or_else(unknown)
}

fn span(library: &Library) -> String {
    let (first, last) = (library.releases[0].series, library.releases[library.releases.len() - 1].series);
    match Index::built_in().preview(last).filter(|_| library.name == FRAMEWORK) {
        Some(_) => format!("{first} to {}, and a preview of {last}", Index::built_in().latest()),
        None => format!("{first} to {last}"),
    }
}
