//! Which packages move in an upgrade, with the code of their old and new releases where it can be had.

use std::{collections::BTreeSet, sync::Arc};

use rayon::prelude::*;

use super::{
    code::Code,
    finder::{Finder, Wanted},
};
use crate::{
    api::{Api, FRAMEWORK, Libraries, PHP},
    packages::Upgrade,
    project::{Composer, LockedPackage},
    version::{PackageVersion, Series},
};

/// How far the packages that a moving one brings along are followed.
const MAX_DEPTH: usize = 2;

pub(super) struct Move {
    pub name: String,
    /// The position of the stop that brings the new release.
    pub stop: usize,
    pub old: Option<Arc<Code>>,
    pub new: Option<Arc<Code>>,
    /// False for a package that only the new release of another brings.
    pub was_installed: bool,
}

/// Whether the built-in model tells a package's release at the start from that at the target.
pub(super) fn is_built_in(api: &Api, upgrade: &Upgrade, package: &str) -> bool {
    let mut layers = api.layers().iter().filter(|layer| layer.model.library.packages().any(|name| name == package));
    layers.any(|layer| {
        let library = &layer.model.library;
        let [old, new] =
            [upgrade.start(), upgrade.stops.len() - 1].map(|stop| library.series_in(&upgrade.stops[stop].installation));
        old != new && [old, new].into_iter().flatten().all(|series| library.position(series).is_some())
    })
}

/// Those that only the built-in model can describe.
pub(super) fn is_reserved(package: &str) -> bool {
    let has_parts = Libraries::built_in().named(package).is_some_and(|library| !library.parts.is_empty());
    [FRAMEWORK, PHP].contains(&package) || package.starts_with("illuminate/") || !package.contains('/') || has_parts
}

pub(super) struct Search<'a> {
    pub finder: &'a Finder<'a>,
    pub upgrade: &'a Upgrade,
    pub composer: &'a Composer,
    pub api: &'a Api,
}

impl Search<'_> {
    /// `is_used` tells whether the app names a class of a release.
    pub fn moves(&self, is_used: impl Fn(&LockedPackage) -> bool + Sync) -> Vec<Move> {
        let changed: Vec<_> = self.upgrade.moves().filter(|(name, ..)| self.needs_code(name)).collect();
        let is_wanted = |name: &str| {
            let mut releases = self.finder.locked().filter(|package| package.name == name);
            let is_asked = self.upgrade.demands.iter().any(|demand| demand.package == name);
            is_asked || self.composer.requirement(name).is_some() || releases.any(&is_used)
        };
        let find = |&(name, old, new): &(&str, &PackageVersion, &PackageVersion)| {
            let is_locked = self.composer.locked(name).and_then(|locked| locked.parsed_version()).as_ref() == Some(new);
            let [old_wanted, mut new_wanted] = match Series::of(name, old) == Series::of(name, new) {
                true => [old, new].map(Wanted::exactly),
                false => [old, new].map(|version| Wanted::like(name, version)),
            };
            if !is_locked && Series::of(name, old) != Series::of(name, new) {
                // A release that the user spells out is taken; for a bare major, the newest.
                let demand = self.upgrade.demands.iter().find(|demand| demand.package == name);
                new_wanted.best = demand
                    .filter(|demand| demand.lowest != demand.major.first_release())
                    .map(|demand| demand.lowest.clone());
            }
            self.pair(name, Some(old_wanted), &new_wanted, self.stop_of(name))
        };
        let mut moves: Vec<Move> = changed.par_iter().filter(|(name, ..)| is_wanted(name)).map(find).collect();
        let mut known: BTreeSet<String> = moves.iter().map(|found| found.name.clone()).collect();
        let mut first = 0;
        for _ in 0..MAX_DEPTH {
            let brought: Vec<_> = moves[first..].iter().flat_map(|parent| self.brought_by(parent)).collect();
            let brought: Vec<_> = brought.into_iter().filter(|(name, ..)| known.insert(name.clone())).collect();
            first = moves.len();
            moves.par_extend(brought.into_par_iter().map(|(name, old, new, stop)| self.pair(&name, old, &new, stop)));
        }
        moves
    }

    fn needs_code(&self, name: &str) -> bool {
        !is_reserved(name) && !is_built_in(self.api, self.upgrade, name)
    }

    /// The old release is of use only beside the new one.
    fn pair(&self, name: &str, old: Option<Wanted>, new: &Wanted, stop: usize) -> Move {
        let (new, was_installed) = (self.finder.find(name, new), old.is_some());
        let old = old.filter(|_| new.is_some()).and_then(|old| self.finder.find(name, &old));
        Move { name: name.to_owned(), stop, old, new, was_installed }
    }

    fn stop_of(&self, name: &str) -> usize {
        let (stops, last) = (&self.upgrade.stops, self.upgrade.stops.len() - 1);
        let has_arrived =
            |stop: &usize| stops[*stop].installation.series(name) == stops[last].installation.series(name);
        let first = (self.upgrade.start()..last).find(has_arrived);
        first.filter(|stop| *stop > self.upgrade.start()).unwrap_or(last)
    }

    /// What the new release requires, where the app does not have a fitting release at the start.
    fn brought_by(&self, parent: &Move) -> Vec<(String, Option<Wanted>, Wanted, usize)> {
        let Some(code) = &parent.new else { return Vec::new() };
        let [start, target] = [&self.upgrade.stops[self.upgrade.start()], self.upgrade.target()];
        let brought = |(name, _): (&str, &str)| {
            let allowed = code.requirement(name)?;
            let is_modelled = self.api.layers().iter().any(|layer| layer.model.library.name == name);
            let installed = start.version(name);
            // A lock file that has moved on no longer shows what the old release came with.
            let required_before = parent.old.as_ref().and_then(|old| old.requirement(name));
            let old = match (installed, required_before) {
                (Some(version), Some(allowed)) if !allowed.allows(version) => Some(Wanted { allowed, best: None }),
                (Some(version), _) if allowed.allows(version) => return None,
                (Some(version), _) => Some(Wanted::like(name, version)),
                (None, Some(before)) if before.intersects(&allowed) => return None,
                (None, before) => before.map(|allowed| Wanted { allowed, best: None }),
            };
            let best = target.version(name).filter(|version| allowed.allows(version)).cloned();
            (!is_reserved(name) && !is_modelled).then(|| (name.to_owned(), old, Wanted { allowed, best }, parent.stop))
        };
        code.package.require.iter().filter_map(brought).collect()
    }
}
