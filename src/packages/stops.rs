//! What is installed at each stop of an upgrade.
//!
//! Ahead of the app, that is what the solver finds. Behind it, and for a library that the app's files do not show, only
//! the API model's note of which releases go with which Laravel is left to go by.

use super::{
    Demand, Stop, Upgrade, UpgradeError,
    catalog::Catalog,
    resolver::{Goal, Hindrance, Settled, settle, sketch},
    versions::major_of,
};
use crate::{
    api::{Libraries, Library},
    kb::{Index, packages::Advice},
    project::{Composer, LockedPackage},
    version::{Constraint, FRAMEWORK, Installation, PHP, PackageVersion, Series},
};

/// No package has had more, and a demand may name any number.
const MAX_MAJORS_ON_THE_WAY: u32 = 16;

pub(super) struct Itinerary<'a> {
    pub catalog: &'a Catalog<'a>,
    pub libraries: &'a Libraries,
    pub upgrade: &'a Upgrade,
    /// The solver's answer for the last stop.
    pub last: &'a Settled<'a>,
}

impl Itinerary<'_> {
    /// The stops for these Laravel versions, and the position of the one at which the upgrade starts.
    pub fn stops(&self, versions: &[Series]) -> Result<(Vec<Stop>, usize), UpgradeError> {
        let Upgrade { from, to, current, has_lock, .. } = *self.upgrade;
        let start = if from == to { versions.len() - 2 } else { 0 };
        let known = self.known_today();
        let moving = self.moving_libraries(&known);
        // A constraint that was just raised, with no lock file, says nothing yet of what is installed with it.
        let is_current_known = has_lock || current == from;
        let mut stops: Vec<Stop> = Vec::new();
        for (position, &laravel) in versions.iter().enumerate() {
            let is_last = position + 1 == versions.len();
            let mut installation = match laravel {
                _ if laravel < current => self.earlier(&known, laravel),
                _ if laravel > current || !is_current_known => {
                    let on_the_way =
                        (!is_last).then(|| sketch(self.catalog, self.upgrade.goal_on_the_way(laravel), &moving));
                    let settled = on_the_way.as_ref().unwrap_or(self.last);
                    let previous =
                        stops.last().map_or_else(|| self.today(&known, current), |stop| stop.installation.clone());
                    self.later(&previous, settled, laravel)
                }
                _ if is_last => self.moved_in_place(&known, laravel),
                _ => self.today(&known, laravel),
            };
            if self.last.goal.laravel.is_some() && installation.series(FRAMEWORK) != Some(laravel) {
                installation.insert(FRAMEWORK, laravel.first_release());
            }
            // A step may be taken on a later PHP, but a change of PHP's belongs to the step that forces it.
            let lowest_php = Index::built_in().laravel(laravel).map_or(self.upgrade.php_before, |facts| facts.php.min);
            let php = match position {
                _ if is_last => self.upgrade.php,
                _ if position < start => lowest_php,
                _ => lowest_php.max(self.upgrade.php_before),
            };
            installation.insert(PHP, php.first_release());
            stops.push(Stop { laravel, installation });
        }
        self.upgrade.demands.iter().try_for_each(|demand| self.meet(demand, &mut stops, start))?;
        hold_below_the_last(&mut stops[start + 1..]);
        add_majors_on_the_way(&mut stops, &self.upgrade.demands);
        Ok((stops, start))
    }

    fn composer(&self) -> &Composer {
        self.catalog.composer
    }

    /// The libraries that the app may have without showing it. A package's code may be written for one that only its
    /// users have, and a lock file that lacks what the framework requires is not Composer's.
    fn presumed(&self) -> impl Iterator<Item = &str> {
        let (composer, advice) = (self.composer(), Advice::built_in());
        let mut required = composer.locked(FRAMEWORK).into_iter().flat_map(|framework| framework.require.iter());
        let shows_all = !composer.is_library() && required.any(|(name, _)| composer.locked(name).is_some());
        if shows_all { &advice.run_from_outside } else { &advice.presumed }.iter().map(String::as_str)
    }

    /// The packages with rules that the app uses and that reach another major, for which it matters at which step they do.
    fn moving_libraries(&self, known: &Installation) -> Vec<&str> {
        let moves = |name: &&str| {
            let last = self.last.solution.choices.get(&self.catalog.package(name).id);
            let today = known.version(name).map(PackageVersion::rank);
            last.zip(today).is_some_and(|(last, today)| major_of(last.release.rank) != major_of(today))
        };
        let required = self.composer().requirements().map(|(name, _)| name);
        let used = required.chain(self.presumed());
        used.filter(moves).filter(|name| self.libraries.named(name).is_some()).collect()
    }

    /// Those whose releases go with certain Laravel versions, and that the app has or may have without showing it.
    fn libraries<'s>(&'s self, installed: &'s Installation) -> impl Iterator<Item = &'s Library> {
        let presumed: Vec<&str> = self.presumed().collect();
        let is_tied = |library: &&Library| {
            ![FRAMEWORK, PHP].contains(&library.name.as_str())
                && library.releases.iter().any(|release| !release.laravel.is_empty())
        };
        self.libraries.iter().filter(|_| self.last.goal.laravel.is_some()).filter(is_tied).filter(move |library| {
            library.series_in(installed).is_some()
                || library.releases.iter().any(|release| !release.required_by.is_empty())
                || presumed.contains(&library.name.as_str())
        })
    }

    /// What the project's files show: the lock file, or else what Composer would install from `composer.json`.
    fn known_today(&self) -> Installation {
        let (composer, mut known) = (self.composer(), self.composer().locked_releases());
        let required = || composer.requirements().filter(|(name, _)| name.contains('/') && *name != FRAMEWORK);
        if composer.lock.is_none() && required().next().is_some() {
            let (laravel, php) = (self.last.goal.laravel.map(|_| self.upgrade.current), self.upgrade.php_today);
            let today = settle(self.catalog, Goal { laravel, php, is_new_laravel: false, demands: &[], asked: None });
            today.versions().for_each(|(package, version)| known.insert(&package.name, version));
        }
        for (name, allowed) in required().filter_map(|(name, text)| Some((name, text.parse::<Constraint>().ok()?))) {
            if composer.locked(name).is_none() && !known.version(name).is_some_and(|version| allowed.allows(version)) {
                known.remove(name);
                let listed = self.catalog.listing(&self.catalog.package(name)).clone();
                let newest = listed
                    .releases
                    .iter()
                    .rev()
                    .filter_map(|release| release.tag.parse().ok())
                    .find(|version| allowed.allows(version));
                newest.or(allowed.first_version()).into_iter().for_each(|version| known.insert(name, version));
            }
        }
        known
    }

    fn today(&self, known: &Installation, laravel: Series) -> Installation {
        let mut installation = known.clone();
        for library in self.libraries(known) {
            // With no lock file, the app may have been installed on the day that this Laravel came out.
            let comes_with_laravel = library.releases.iter().any(|release| release.required_by.contains(&laravel));
            let is_shown = library.packages().any(|name| self.composer().has(name));
            if library.series_in(known).is_none() || (comes_with_laravel && !is_shown) {
                set(&mut installation, library, releases_for(library, laravel).next());
            }
        }
        installation
    }

    /// Only the release that a Laravel version began with is sure to show every change since.
    fn earlier(&self, known: &Installation, laravel: Series) -> Installation {
        let mut installation = known.clone();
        for library in self.libraries(known) {
            let is_newer_than_the_model =
                library.series_in(known) > library.releases.last().map(|newest| newest.series);
            let first = releases_for(library, laravel).next();
            let is_older = library.series_in(known).is_some_and(|present| Some(present) < first);
            if !is_newer_than_the_model && !is_older {
                set(&mut installation, library, first);
            }
        }
        installation
    }

    /// Laravel is where it has to be, so only what the solver had to move differs from today.
    fn moved_in_place(&self, known: &Installation, laravel: Series) -> Installation {
        let mut installation = self.today(known, laravel);
        for (package, version) in self.last.versions() {
            let has_moved = match known.version(&package.name) {
                Some(present) => Series::of(&package.name, present) < Series::of(&package.name, &version),
                None => installation.version(&package.name).is_none(),
            };
            if has_moved {
                installation.insert(&package.name, version);
            }
        }
        installation
    }

    /// A package that cannot come along, or of which the solver knows nothing, stays as it was.
    fn later(&self, previous: &Installation, settled: &Settled, laravel: Series) -> Installation {
        let (mut installation, mut solved) = (previous.clone(), Installation::default());
        settled.versions().for_each(|(package, version)| solved.insert(&package.name, version));
        for library in self.libraries(previous) {
            let is_set_aside =
                || settled.set_aside.iter().any(|aside| library.packages().any(|name| name == aside.package.name));
            let before = library.series_in(previous);
            match library.series_in(&solved) {
                // Its parts move as one, also those that are no longer installed.
                Some(series) if Some(series) > before => set(&mut installation, library, Some(series)),
                Some(_) => {}
                None if is_set_aside() || before > library.releases.last().map(|newest| newest.series) => {}
                None if releases_for(library, laravel).next().is_none() => set(&mut installation, library, None),
                None => set(
                    &mut installation,
                    library,
                    releases_for(library, laravel).find(|series| Some(*series) >= before).or(before),
                ),
            }
        }
        for (name, version) in solved.iter() {
            if installation.series(name) <= Series::of(name, version) {
                installation.insert(name, version.clone());
            }
        }
        settled
            .set_aside
            .iter()
            .filter(|aside| aside.is_removed)
            .for_each(|aside| installation.remove(&aside.package.name));
        installation
    }

    /// Starts a package where the user says, and ends it there too if it has already gone further.
    fn meet(&self, demand: &Demand, stops: &mut [Stop], start: usize) -> Result<(), UpgradeError> {
        let Demand { package, major, lowest, .. } = demand;
        let old = demand.start.clone().or_else(|| stops[start].version(package).cloned());
        let old = old.ok_or_else(|| UpgradeError::NotInstalled(package.clone()))?;
        if let Some(from) = Series::of(package, &old).filter(|from| from > major) {
            return Err(UpgradeError::PackageDowngrade { package: package.clone(), from, to: *major });
        }
        let locked = self.composer().locked(package).and_then(LockedPackage::parsed_version);
        let solved = self.last.versions().find(|(solved, _)| solved.name == *package).map(|(_, version)| version);
        // A move that another package holds up is scanned all the same. One that this Laravel or PHP excludes is not.
        let aside = self.last.aside(&self.catalog.package(package)).filter(|_| self.last.goal.demands.contains(demand));
        let is_excluded = aside.is_some_and(|aside| matches!(aside.why, Hindrance::NoRelease));
        let new = locked.into_iter().chain(solved).find(|version| demand.versions().contains(&version.rank()));
        let new = new.unwrap_or_else(|| if is_excluded { old.clone() } else { lowest.clone() });
        let last = stops.len() - 1;
        for (position, stop) in stops.iter_mut().enumerate() {
            let is_kept = stop.version(package).is_some_and(|present| match position {
                _ if position < start => *present <= old,
                _ => start < position && position < last && old <= *present && *present <= new,
            });
            if !is_kept {
                put(&mut stop.installation, package, if position == last { &new } else { &old });
            }
        }
        Ok(())
    }
}

/// The series of a library that can be installed with a Laravel version, oldest first.
fn releases_for(library: &Library, laravel: Series) -> impl Iterator<Item = Series> {
    library.releases.iter().filter(move |release| release.laravel.contains(&laravel)).map(|release| release.series)
}

fn set(installation: &mut Installation, library: &Library, series: Option<Series>) {
    if library.series_in(installation) != series {
        library.packages().for_each(|package| installation.remove(package));
        series.into_iter().for_each(|series| installation.insert(&library.name, series.first_release()));
    }
}

/// Gives a package this version, and with it the other parts of its library.
pub(super) fn put(installation: &mut Installation, package: &str, version: &PackageVersion) {
    let parts = Libraries::built_in().named(package).into_iter().flat_map(Library::packages);
    let installed: Vec<&str> = parts.filter(|part| installation.version(part).is_some()).collect();
    installed.into_iter().chain([package]).for_each(|part| installation.insert(part, version.clone()));
}

/// A stop on the way may allow a major that the last one does not, and the code need not be written for that.
fn hold_below_the_last(stops: &mut [Stop]) {
    let Some((last, on_the_way)) = stops.split_last_mut() else { return };
    for (name, version) in last.installation.iter() {
        let is_ahead = |stop: &&mut Stop| stop.installation.series(name) > Series::of(name, version);
        on_the_way.iter_mut().filter(is_ahead).for_each(|stop| stop.installation.insert(name, version.clone()));
    }
}

/// A demand that passes majors gets a stop for each, so that a change is laid to the major that brought it.
fn add_majors_on_the_way(stops: &mut Vec<Stop>, demands: &[Demand]) {
    for _ in 0..MAX_MAJORS_ON_THE_WAY {
        let [.., before, last] = &stops[..] else { return };
        let mut between = None;
        for Demand { package, .. } in demands {
            let major = |stop: &Stop| Some(stop.version(package)?.major_minor()?.0);
            if let Some((old, _)) = major(before).zip(major(last)).filter(|(old, new)| old + 1 < *new) {
                let stop = between.get_or_insert_with(|| last.clone());
                put(&mut stop.installation, package, &Series::major(old + 1).first_release());
            }
        }
        let Some(between) = between else { return };
        stops.insert(stops.len() - 1, between);
    }
}
