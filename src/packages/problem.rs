//! What the releases of one stop have to meet, and how a set of them is found.
//!
//! Most packages can simply take the release that they prefer. A [walk](super::walk) gives each that, and notes where it
//! breaks a link. Only those contested packages go to the [search](super::search), and the next walk starts from its answer.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    catalog::Id,
    clash::Clash,
    offers::{Basis, Choice, Limit, Offers, Preference, Role},
    roots::Root,
    search::search,
    versions::Versions,
    walk::walk,
};

#[derive(Default)]
pub(super) struct Problem {
    pub roots: Vec<Root>,
    /// The app's `conflict`, as what it leaves allowed.
    pub conflicts: Vec<Limit>,
    /// Limits that hold if they can.
    pub wishes: Vec<Limit>,
    /// Packages whose releases are not chosen, and on which all links count as met.
    pub waived: FxHashSet<Id>,
    /// With this, only a broken link from or to one of these is mended.
    pub focus: Option<FxHashSet<Id>>,
    pub lessons: Lessons,
}

/// What one search has learned about where conflicts arise, for the next.
#[derive(Default, Clone)]
pub(super) struct Lessons {
    pub contested: FxHashSet<Id>,
    /// Those of them that keep getting in the way.
    pub troublesome: RefCell<FxHashSet<Id>>,
    /// Counts the decisions of all searches.
    pub decisions: Cell<usize>,
}

#[derive(Default, Clone)]
pub(super) struct Solution {
    pub choices: FxHashMap<Id, Choice>,
    /// The range that each root took and each wish that was granted.
    pub ranges: Vec<Limit>,
}

pub(super) enum Failure {
    Clash(Clash),
    TooHard,
}

/// A problem, with what is preferred in it.
pub(super) struct Task<'t> {
    pub problem: &'t Problem,
    pub offers: &'t Offers<'t>,
    /// Those of the roots.
    pub roles: FxHashMap<Id, Role>,
    /// With it, the task is to keep its ranges and find the least change within them.
    pub newest: Option<&'t Solution>,
}

impl Problem {
    /// What `composer update` installs, once as few requirements as can be have given way.
    pub fn solve(&mut self, offers: &Offers) -> Result<Solution, Failure> {
        let mut lessons = std::mem::take(&mut self.lessons);
        let outcome = self.task(offers, None).solve(&mut lessons);
        self.lessons = lessons;
        outcome
    }

    /// The releases nearest to the locked ones that work with the same requirements as `newest`.
    pub fn solve_nearest(&self, offers: &Offers, newest: &Solution) -> Result<Solution, Failure> {
        self.task(offers, Some(newest)).solve(&mut Lessons::default())
    }

    fn task<'t>(&'t self, offers: &'t Offers<'t>, newest: Option<&'t Solution>) -> Task<'t> {
        let roles = self.roots.iter().map(|root| (root.package.id, root.role)).collect();
        Task { problem: self, offers, roles, newest }
    }
}

impl Task<'_> {
    fn solve(&self, lessons: &mut Lessons) -> Result<Solution, Failure> {
        let mut settled = Solution::default();
        loop {
            if !lessons.contested.is_empty() {
                settled = search(self, lessons, &settled)?;
            }
            let (solution, contested) = walk(self, settled.clone());
            if contested.is_empty() {
                return Ok(solution);
            }
            // A search meets every link between contested packages, so a broken one always brings in another package.
            if contested.is_subset(&lessons.contested) {
                return Err(Failure::TooHard);
            }
            lessons.contested.extend(contested);
        }
    }

    /// The app's limits that cannot give way.
    pub fn fixed_limits(&self) -> impl Iterator<Item = &Limit> {
        self.problem.conflicts.iter().chain(self.newest.into_iter().flat_map(|newest| &newest.ranges))
    }

    pub fn pick(&self, id: Id, allowed: &Versions) -> Option<Choice> {
        let (offers, package) = (self.offers, self.offers.platform.catalog.get(id));
        let role = self.roles.get(&id).copied().unwrap_or(Role::Dependency);
        let Some(newest) = self.newest else {
            let preference = if offers.platform.is_installed { Preference::Locked } else { Preference::Newest };
            return offers.pick(&package, allowed, preference, role);
        };
        // No constraint is written for a dependency, so any release will do that is known to work.
        let proven = newest.choices.get(&id).filter(|choice| {
            allowed.contains(&choice.release.rank)
                && (role == Role::Dependency || matches!(choice.basis, Basis::Continued(..)))
        });
        let preference = if role == Role::Dependency { Preference::Locked } else { Preference::Nearest };
        offers
            .locked_choice(&package, allowed)
            .or_else(|| proven.cloned())
            .or_else(|| offers.pick(&package, allowed, preference, role))
    }
}
