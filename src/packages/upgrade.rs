//! Where an upgrade starts and ends: the versions of Laravel, PHP and each library.

use std::sync::Arc;

use serde::Serialize;

use super::Demand;
use crate::{
    api::{Api, FRAMEWORK, Libraries, Library, PHP},
    kb::{Arrival, Entry, KnowledgeBase},
    project::{Composer, LockedPackage},
    version::{Constraint, Installation, PackageVersion, Series},
};

/// The versions that the user asked for, as typed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub from: Option<String>,
    pub to: Option<String>,
    pub php: Option<String>,
    /// Packages to move too, each as `NAME:MAJOR` or `NAME:START..MAJOR`.
    pub with: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum UpgradeError {
    #[error(
        "This is not a Laravel project: its composer.json requires neither laravel/framework nor an illuminate package."
    )]
    NotLaravel,
    #[error("This is a Lumen app, and ascend knows only Laravel's upgrades.")]
    Lumen,
    #[error("The constraint `{0}` on the framework does not say which Laravel this is; pass --from.")]
    UnclearVersion(String),
    #[error("`{given}` is not a {what} version that ascend knows; it knows {known}.")]
    UnknownVersion { what: &'static str, given: String, known: String },
    #[error("This project is on Laravel {found}, and ascend knows only {known}.")]
    OutOfRange { found: Series, known: String },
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
#[derive(Debug, Clone)]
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
    /// The releases of the framework that the project may have now.
    framework: Option<Constraint>,
}

impl Upgrade {
    pub fn plan(kb: &KnowledgeBase, composer: &Composer, target: &Target) -> Result<Self, UpgradeError> {
        let api = kb.libraries();
        let mut demands: Vec<Demand> = target.with.iter().map(|text| Demand::parse(text)).collect::<Result<_, _>>()?;
        let laravel = demands.extract_if(.., |demand| demand.package == FRAMEWORK).last();
        let framework = api.framework();
        let current = current_laravel(composer);
        let (from, from_source) = match (&target.from, &current) {
            (Some(from), Ok(_) | Err(UpgradeError::UnclearVersion(_))) => {
                (laravel_version(api, from)?, VersionSource::Argument)
            }
            _ => current_laravel(composer)?,
        };
        let start =
            framework.position(from).ok_or_else(|| UpgradeError::OutOfRange { found: from, known: span(framework) })?;
        let to = match &target.to {
            Some(to) => laravel_version(api, to)?,
            None if let Some(laravel) = laravel => laravel_version(api, &laravel.major.to_string())?,
            None if !demands.is_empty() => current.as_ref().map_or(from, |(current, _)| from.max(*current)),
            None => framework.releases.get(start + 1).map_or(from, |next| next.series),
        };
        let end = framework.position(to).filter(|end| *end >= start).ok_or(UpgradeError::Downgrade { from, to })?;

        // Once the project is past `from`, it no longer shows what was installed before.
        let current = current.map_or(from, |(version, _)| version);
        let is_past_start = current > from;
        let [needed_before, needed] = [start, end].map(|position| framework.releases[position].php);
        let newest_php = api.php().releases.last().map_or(needed, |release| release.series);
        let project_php = lowest_php(composer).map(|php| php.min(newest_php));
        let php = match &target.php {
            Some(text) => php_version(api, text)?,
            None => needed.max(project_php.unwrap_or(needed)),
        };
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

        let (mut stops, mut picked) = (Vec::new(), vec![None; api.len()]);
        let positions: Vec<usize> =
            if start == end { (0..=end).chain([end]).collect() } else { (start..=end).collect() };
        for (index, &position) in positions.iter().enumerate() {
            let (laravel, lowest) = (framework.releases[position].series, framework.releases[position].php);
            let php = match position {
                _ if index + 1 == positions.len() => php,
                _ if position < start => lowest,
                _ => php_before.max(lowest),
            };
            let picker = Picker { composer, laravel, php, current, is_past_start };
            let mut installation = Installation::default();
            for package in composer.locked_packages() {
                package.parsed_version().into_iter().for_each(|version| installation.insert(&package.name, version));
            }
            for (library, release) in api.iter().zip(&mut picked) {
                *release = picker.pick(library, *release);
                let series = release.map(|release| library.releases[release].series);
                let locked = library.series_in(&installation);
                if locked != series && locked <= library.releases.last().map(|newest| newest.series) {
                    library.packages().for_each(|package| installation.remove(package));
                    series.into_iter().for_each(|series| installation.insert(&library.name, series.first_release()));
                }
            }
            installation.insert(PHP, php.first_release());
            stops.push(Stop { laravel, installation });
        }
        let mut upgrade =
            Self { from, to, from_source, php_before, php, stops, demands, framework: composer.versions(FRAMEWORK) };
        upgrade.meet_demands(composer)?;
        Ok(upgrade)
    }

    fn meet_demands(&mut self, composer: &Composer) -> Result<(), UpgradeError> {
        let (start, last) = (self.start(), self.stops.len() - 1);
        for Demand { package, start: named, major, lowest } in &self.demands {
            let required = || composer.versions(package)?.first_version();
            let old = named.clone().or_else(|| self.stops[start].version(package).cloned()).or_else(required);
            let old = old.ok_or_else(|| UpgradeError::NotInstalled(package.clone()))?;
            if let Some(from) = Series::of(package, &old).filter(|from| from > major) {
                return Err(UpgradeError::PackageDowngrade { package: package.clone(), from, to: *major });
            }
            let locked = composer.locked(package).and_then(LockedPackage::parsed_version);
            let new = locked.filter(|locked| major.contains(locked) && locked >= lowest).unwrap_or(lowest.clone());
            for (position, stop) in self.stops.iter_mut().enumerate() {
                let is_kept = position != start
                    && stop.version(package).is_some_and(|picked| match position < start {
                        true => *picked <= old,
                        false => position < last && old <= *picked && *picked <= new,
                    });
                if !is_kept {
                    let parts = Libraries::built_in().named(package).into_iter().flat_map(Library::packages);
                    parts.for_each(|part| stop.installation.remove(part));
                    stop.installation.insert(package, if position == last { new.clone() } else { old.clone() });
                }
            }
        }
        Ok(())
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

    /// The stop at which the upgrade reaches a package's version, if it does.
    fn stop_of(&self, arrival: &Arrival) -> Option<usize> {
        let has_reached = |stop: usize| self.stops[stop].has_reached(arrival);
        (1..self.stops.len()).find(|&stop| has_reached(stop - 1) == Some(false) && has_reached(stop) == Some(true))
    }

    /// The entries whose changes the upgrade meets, each with the stop that brings it.
    pub fn entries<'k>(&self, kb: &'k KnowledgeBase) -> impl Iterator<Item = (&'k Entry, usize)> {
        let candidates = kb.entries_where(|arrival| self.leaves(arrival) || self.stop_of(arrival).is_some());
        candidates.filter_map(|entry| Some((entry, self.stop_with(entry)?)))
    }

    /// The entries whose changes came before the start, and still hold at the target.
    pub fn entries_behind<'k>(&self, kb: &'k KnowledgeBase) -> impl Iterator<Item = &'k Entry> {
        let is_behind = |arrival: &Arrival| self.stops[self.start()].has_reached(arrival) == Some(true);
        kb.entries_where(is_behind).filter(|entry| entry.arrival.is_some() && !self.undoes(entry))
    }

    /// Whether an entry's change lies on the way.
    pub fn brings(&self, entry: &Entry) -> bool {
        self.stop_with(entry).is_some_and(|stop| stop > self.start())
    }

    /// Whether the upgrade reaches the release that undid an entry's change.
    fn undoes(&self, entry: &Entry) -> bool {
        let package = entry.arrival.as_ref().map_or(FRAMEWORK, |arrival| &arrival.package);
        let undoing = entry.until.map(|version| Arrival { package: package.to_owned(), version });
        undoing.is_some_and(|undoing| self.target().has_reached(&undoing) == Some(true))
    }

    fn stop_with(&self, entry: &Entry) -> Option<usize> {
        match &entry.arrival {
            _ if self.undoes(entry) => None,
            None => Some(self.stops.len() - 1),
            Some(arrival) if self.leaves(arrival) => entry.since.as_ref().filter(|minor| !self.has(minor)).map(|_| 1),
            Some(arrival) => self.stop_of(arrival),
        }
    }

    /// Whether this is the Laravel that the upgrade moves away from, whose later minor releases it passes.
    fn leaves(&self, arrival: &Arrival) -> bool {
        arrival.laravel() == Some(self.from) && self.from != self.to
    }

    /// Whether the project, still on its first Laravel, is sure to have this release of it or a later one.
    fn has(&self, minor: &str) -> bool {
        let earlier = format!("<{minor}").parse::<Constraint>().ok();
        let (Some(own), Some(earlier)) = (&self.framework, earlier) else { return false };
        own.intersects(&self.from.constraint()) && !own.intersects(&earlier)
    }

    pub fn target(&self) -> &Stop {
        &self.stops[self.stops.len() - 1]
    }

    /// The position of the stop that the upgrade starts at.
    pub fn start(&self) -> usize {
        if self.from == self.to { self.stops.len() - 2 } else { 0 }
    }
}

/// Chooses the release of each library that goes with one Laravel version.
struct Picker<'a> {
    composer: &'a Composer,
    laravel: Series,
    php: Series,
    /// The Laravel version that the project's files describe.
    current: Series,
    is_past_start: bool,
}

impl Picker<'_> {
    fn pick(&self, library: &Library, previous: Option<usize>) -> Option<usize> {
        match library.name.as_str() {
            FRAMEWORK => return library.position(self.laravel),
            PHP => return library.position(self.php),
            _ => {}
        }
        let releases = &library.releases;
        let allowed: Vec<usize> =
            (0..releases.len()).filter(|&at| releases[at].laravel.contains(&self.laravel)).collect();
        let newest_of = |candidates: &[usize]| {
            candidates.iter().rfind(|&&at| releases[at].php <= self.php).or(candidates.first()).copied()
        };
        let locked = self.composer.locked(&library.name).and_then(|package| package.parsed_version()?.major_minor());
        let locked = locked.map(|(major, _)| Series::major(major));
        let pin: Option<Constraint> = self.composer.requirement(&library.name).and_then(|text| text.parse().ok());
        let lowest_pinned = pin.as_ref().and_then(Constraint::lowest).map(|(major, _)| Series::major(major));
        if locked.or(lowest_pinned) > releases.last().map(|release| release.series) {
            // Nothing can be said about a release that is newer than the model.
            return None;
        }
        if self.laravel < self.current {
            // Only the release that the version began with is sure to show every change since.
            return allowed.first().copied();
        }
        let locked = locked.and_then(|series| library.position(series));
        let is_pinned = |at: &usize| pin.as_ref().is_some_and(|pin| pin.intersects(&releases[*at].series.constraint()));
        let pinned: Vec<usize> = allowed.iter().copied().filter(is_pinned).collect();
        // A constraint that was just raised, with no lock file, says nothing yet of what is installed with it.
        if self.laravel == self.current && (self.composer.lock.is_some() || !self.is_past_start) {
            let own = (0..releases.len()).rfind(is_pinned);
            return locked.or(newest_of(&pinned)).or(own).or(allowed.first().copied());
        }

        if allowed.is_empty() {
            return previous.filter(|_| pin.is_some());
        }
        let keeps = previous.filter(|at| allowed.contains(at));
        let is_required = allowed.iter().any(|&at| releases[at].required_by.contains(&self.laravel));
        match newest_of(&pinned) {
            Some(release) => Some(release),
            None if pin.is_some() || !is_required => {
                keeps.or(allowed.iter().copied().find(|&at| Some(at) > previous)).or(previous)
            }
            None => newest_of(&allowed)
                .filter(|&newest| !self.is_held_back(library, newest))
                .or(keeps)
                .or(newest_of(&allowed)),
        }
    }

    /// Another package excludes the release, and the upgrade is no reason for that to change: either the release
    /// was already allowed, or the package is an add-on of the library that does not depend on Laravel.
    fn is_held_back(&self, library: &Library, release: usize) -> bool {
        let release = &library.releases[release];
        let excludes = |constraint: Constraint| !constraint.intersects(&release.series.constraint());
        let short_name = library.name.rsplit('/').next().unwrap_or_default();
        let is_add_on = |package: &LockedPackage| {
            package.name.contains(short_name)
                && self.composer.requirement(&package.name).is_some()
                && !package.require.iter().any(|(name, _)| name == FRAMEWORK || name.starts_with("illuminate/"))
        };
        self.composer
            .locked_packages()
            .filter(|package| package.require.constraint(&library.name).is_some_and(excludes))
            .any(|package| release.laravel.contains(&self.current) || is_add_on(package))
    }
}

/// The Laravel version that the project is on: the locked one, else the lowest that `composer.json` allows.
pub fn current_laravel(composer: &Composer) -> Result<(Series, VersionSource), UpgradeError> {
    if composer.has("laravel/lumen-framework") && !composer.has(FRAMEWORK) {
        return Err(UpgradeError::Lumen);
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

fn lowest_laravel(constraint: Option<&str>) -> Option<Series> {
    let (major, minor) = constraint?.parse::<Constraint>().ok()?.lowest()?;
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
    let stated = composer.requirement(PHP).into_iter().chain(composer.manifest.platform_php());
    highest_minimum(stated.chain(locked_php(composer)))
}

fn locked_php(composer: &Composer) -> impl Iterator<Item = &str> {
    composer.locked_packages().filter_map(|package| package.require.get(PHP))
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
    let framework = api.framework();
    let latest =
        framework.releases.last().filter(|_| text.eq_ignore_ascii_case("latest")).map(|release| release.series);
    known(framework, "Laravel", text, latest.or(Series::parse_laravel(text).ok()))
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
    format!("{} to {}", library.releases[0].series, library.releases[library.releases.len() - 1].series)
}
