//! Has PubGrub choose a release of every package, so that all their requirements and conflicts hold.
//!
//! PubGrub knows only requirements. A conflict becomes one that [`ABSENT`] meets too, and a requirement that may give
//! way becomes a package of its own, whose versions are its ranges in order of preference.

use std::{
    cell::{Cell, RefCell},
    cmp::Reverse,
    fmt,
    rc::Rc,
};

use pubgrub::{Dependencies, DependencyProvider, PackageResolutionStatistics, PubGrubError};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    catalog::{Id, Package},
    clash::Clash,
    offers::{Basis, Choice, Offers, Preference, Role},
    platform::Claim,
    roots::Root,
    versions::{self, ABSENT, Rank, Versions},
};
use crate::kb::packages::{LinkKind, Release};

/// Real apps take a few hundred. This bounds the work on a lock file made to be slow.
const MAX_DECISIONS: usize = 30_000;
/// After this many conflicts.
const TROUBLESOME: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    App,
    Framework,
    /// Whether the wish at this position is granted: version 0 if so.
    Wish(usize),
    /// Which range the root at this position takes.
    Root(usize),
    Package(Id),
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Default)]
pub(super) struct Solution {
    pub choices: FxHashMap<Id, Choice>,
    /// The range that each root took and each wish that was granted, as limits on packages.
    pub ranges: Vec<(Id, Versions)>,
}

pub(super) enum Failure {
    Clash(Clash),
    TooHard,
}

/// What a solution has to meet, besides the links of its releases.
#[derive(Default)]
pub(super) struct Problem {
    pub roots: Vec<Root>,
    /// The app's `conflict`, as what it leaves allowed.
    pub conflicts: Vec<(Id, Versions)>,
    /// Limits that hold if they can.
    pub wishes: Vec<(Id, Versions)>,
    /// Packages whose releases are not chosen, and on which all links count as met.
    pub waived: FxHashSet<Id>,
    /// Counts the decisions of all searches.
    decisions: Cell<usize>,
    /// What one search has learned about where conflicts arise, for the next.
    troublesome: RefCell<FxHashSet<Id>>,
}

struct Search<'s> {
    offers: &'s Offers<'s>,
    problem: &'s Problem,
    roles: FxHashMap<Id, Role>,
    /// With it, the search keeps its ranges and looks for the least change within them.
    newest: Option<&'s Solution>,
    offered: RefCell<FxHashMap<(Id, Rank), Choice>>,
    /// The order in which the packages were first asked for. Composer too settles dependents first.
    order: RefCell<FxHashMap<Id, usize>>,
}

impl Problem {
    /// What `composer update` installs, once as few requirements as can be have given way.
    pub fn solve(&self, offers: &Offers) -> Result<Solution, Failure> {
        self.search(offers, None)
    }

    /// The releases nearest to the locked ones that work with the same requirements as `newest`.
    pub fn solve_nearest(&self, offers: &Offers, newest: &Solution) -> Result<Solution, Failure> {
        // Here the roots come first, so that none leaves its locked release for the sake of a dependency.
        self.troublesome.take();
        self.search(offers, Some(newest))
    }

    fn search(&self, offers: &Offers, newest: Option<&Solution>) -> Result<Solution, Failure> {
        let roles = self.roots.iter().map(|root| (root.package.id, root.role)).collect();
        let search =
            Search { offers, problem: self, roles, newest, offered: RefCell::default(), order: RefCell::default() };
        let selected = match pubgrub::resolve(&search, Node::App, ABSENT) {
            Ok(selected) => selected,
            Err(PubGrubError::NoSolution(derivation)) => {
                return Err(Failure::Clash(Clash::new(&derivation, &search.offered.borrow())));
            }
            Err(_) => return Err(Failure::TooHard),
        };
        let (mut solution, mut offered) = (Solution::default(), search.offered.take());
        for (node, version) in selected {
            match node {
                Node::Package(id) => solution.choices.extend(offered.remove(&(id, version)).map(|choice| (id, choice))),
                Node::Root(_) | Node::Wish(_) => solution.ranges.extend(search.limit(node, version)),
                Node::App | Node::Framework => {}
            }
        }
        solution.ranges.sort_by_key(|(id, _)| search.order.borrow().get(id).copied());
        Ok(solution)
    }
}

impl Search<'_> {
    /// What a version of a root's or a wish's stand-in asks of the package.
    fn limit(&self, node: Node, version: Rank) -> Option<(Id, Versions)> {
        match node {
            Node::Wish(position) => (version == 0).then(|| self.problem.wishes[position].clone()),
            Node::Root(position) => {
                let root = &self.problem.roots[position];
                Some((root.package.id, root.range(self.offers, version as usize)?.clone()))
            }
            _ => None,
        }
    }

    fn app_needs(&self) -> Vec<(Node, Versions)> {
        let Problem { roots, conflicts, wishes, .. } = self.problem;
        let fixed = conflicts.iter().chain(self.newest.into_iter().flat_map(|newest| &newest.ranges));
        let open = (0..wishes.len()).map(Node::Wish).chain((0..roots.len()).map(Node::Root));
        let open = open.filter(|_| self.newest.is_none()).chain([Node::Framework]);
        let fixed = fixed.map(|(id, allowed)| (Node::Package(*id), allowed.clone()));
        fixed.chain(open.map(|node| (node, Versions::full()))).collect()
    }

    fn needs_of(&self, owner: Option<Id>, release: &Release) -> Vec<(Node, Versions)> {
        let platform = &self.offers.platform;
        let names_target = owner.is_none() || matches!(platform.assess(release).claim, Claim::Supported);
        let links =
            release.links.iter().filter(|link| link.kind != LinkKind::Replace && platform.is_solved_for(&link.package));
        let need = |link| {
            let allowed = platform.catalog.allowed(link, release)?;
            let package: Rc<Package> = platform.catalog.package(&link.package);
            let is_unknowable = package.is_held() && package.locked.is_none();
            if is_unknowable || owner == Some(package.id) || self.problem.waived.contains(&package.id) {
                return None;
            }
            let need = (Node::Package(package.id), package.with_aliases(&allowed));
            if link.kind == LinkKind::Require || versions::is_open_ended(&allowed) {
                self.offers.note_ask(&package, allowed, names_target && link.kind == LinkKind::Require);
            }
            Some(need)
        };
        links.filter_map(need).collect()
    }

    fn pick(&self, id: Id, allowed: &Versions) -> Option<Choice> {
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
            .or(proven.cloned())
            .or_else(|| offers.pick(&package, allowed, preference, role))
    }
}

impl DependencyProvider for Search<'_> {
    type P = Node;
    type V = Rank;
    type VS = Versions;
    type Priority = (u8, Reverse<usize>);
    type M = String;
    type Err = fmt::Error;

    fn prioritize(&self, node: &Node, allowed: &Versions, statistics: &PackageResolutionStatistics) -> Self::Priority {
        match *node {
            Node::App | Node::Framework => (7, Reverse(0)),
            Node::Wish(position) => (6, Reverse(position)),
            Node::Root(position) => (5, Reverse(position)),
            // Last of all, when nobody can come to require it any more.
            Node::Package(id) if allowed.contains(&ABSENT) => (0, Reverse(self.order.borrow()[&id])),
            Node::Package(id) => {
                // One that leaves no choice, or that keeps getting in the way, is cheaper to settle early.
                let mut troublesome = self.problem.troublesome.borrow_mut();
                troublesome.extend((statistics.conflict_count() >= TROUBLESOME).then_some(id));
                let is_urgent = allowed.as_singleton().is_some() || troublesome.contains(&id);
                let must_move = || self.offers.locked_choice(&self.offers.platform.catalog.get(id), allowed).is_none();
                let tier = match self.roles.contains_key(&id) {
                    _ if is_urgent => 4,
                    true if self.newest.is_some() && must_move() => 3,
                    true => 2,
                    false => 1,
                };
                (tier, Reverse(self.order.borrow()[&id]))
            }
        }
    }

    fn choose_version(&self, node: &Node, allowed: &Versions) -> Result<Option<Rank>, fmt::Error> {
        Ok(match *node {
            Node::App | Node::Framework => allowed.contains(&ABSENT).then_some(ABSENT),
            Node::Wish(_) => (0..2).find(|version| allowed.contains(version)),
            Node::Root(position) => {
                let exists =
                    |version: &Rank| self.problem.roots[position].range(self.offers, *version as usize).is_some();
                (0..).take_while(exists).find(|version| allowed.contains(version))
            }
            Node::Package(_) if allowed.contains(&ABSENT) => Some(ABSENT),
            Node::Package(id) => self.pick(id, allowed).map(|choice| {
                let rank = choice.release.rank;
                self.offered.borrow_mut().entry((id, rank)).or_insert(choice);
                rank
            }),
        })
    }

    fn get_dependencies(
        &self,
        node: &Node,
        version: &Rank,
    ) -> Result<Dependencies<Node, Versions, String>, fmt::Error> {
        let needs = match *node {
            Node::App => self.app_needs(),
            Node::Framework => self.needs_of(None, &self.offers.platform.framework),
            Node::Wish(_) | Node::Root(_) => {
                Vec::from_iter(self.limit(*node, *version).map(|(id, allowed)| (Node::Package(id), allowed)))
            }
            Node::Package(id) => {
                let offered = self.offered.borrow();
                offered.get(&(id, *version)).map(|choice| self.needs_of(Some(id), &choice.release)).unwrap_or_default()
            }
        };
        let mut order = self.order.borrow_mut();
        for (node, _) in &needs {
            let next = order.len();
            if let Node::Package(id) = node {
                order.entry(*id).or_insert(next);
            }
        }
        Ok(Dependencies::Available(needs.into_iter().collect()))
    }

    fn should_cancel(&self) -> Result<(), fmt::Error> {
        let decisions = &self.problem.decisions;
        decisions.set(decisions.get() + 1);
        if decisions.get() > MAX_DECISIONS { Err(fmt::Error) } else { Ok(()) }
    }
}
