//! Has PubGrub choose a release of each contested package, so that all the links between them hold.
//!
//! PubGrub knows only requirements. A conflict becomes one that [`ABSENT`] meets too, and a requirement that may give
//! way becomes a package of its own, whose versions are its ranges in order of preference.

use std::{
    cell::{Cell, OnceCell, RefCell},
    cmp::Reverse,
    collections::hash_map::Entry,
    fmt,
    ops::Bound::Included,
};

use pubgrub::{Dependencies, DependencyProvider, PackageResolutionStatistics, PubGrubError};
use rustc_hash::FxHashMap;

use super::{
    catalog::{Id, Package},
    clash::Clash,
    offers::{self, Choice, Limit},
    problem::{Failure, Lessons, Problem, Solution, Task},
    versions::{ABSENT, Rank, Versions},
};
use crate::kb::packages::{Link, LinkKind, Release};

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

/// An offered release, with its [equals](Search::equals) once it has been turned down.
type Tried = (Rank, OnceCell<Versions>);

struct Search<'s> {
    task: &'s Task<'s>,
    lessons: &'s Lessons,
    /// What the last search chose, before more packages were contested.
    earlier: &'s Solution,
    /// Each root so far has kept that. More links can only rule out more, so no better choice has opened up.
    is_retracing: Cell<bool>,
    offered: RefCell<FxHashMap<(Id, Rank), Choice>>,
    /// The same releases, by package.
    tried: RefCell<FxHashMap<Id, Vec<Tried>>>,
    /// The order in which the packages were first asked for. Composer too settles dependents first.
    order: RefCell<FxHashMap<Id, usize>>,
}

/// Leaving the other packages out only lifts limits, so where this finds no solution, there is none.
pub(super) fn search(task: &Task, lessons: &Lessons, earlier: &Solution) -> Result<Solution, Failure> {
    let (offered, tried, order) = Default::default();
    let search = Search { task, lessons, earlier, is_retracing: Cell::new(true), offered, tried, order };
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
    solution.ranges.sort_by_key(|(id, _)| *id);
    Ok(solution)
}

impl Search<'_> {
    /// What a version of a root's or a wish's stand-in asks of the package.
    fn limit(&self, node: Node, version: Rank) -> Option<Limit> {
        match node {
            Node::Wish(position) => (version == 0).then(|| self.task.problem.wishes[position].clone()),
            Node::Root(position) => {
                let root = &self.task.problem.roots[position];
                Some((root.package.id, root.range(self.task.offers, version as usize)?.clone()))
            }
            _ => None,
        }
    }

    fn counts(&self, id: Id) -> bool {
        self.lessons.contested.contains(&id) && !self.task.problem.waived.contains(&id)
    }

    fn needs<'l>(&self, limits: impl Iterator<Item = &'l Limit>) -> Vec<(Node, Versions)> {
        limits.filter(|(id, _)| self.counts(*id)).map(|(id, allowed)| (Node::Package(*id), allowed.clone())).collect()
    }

    fn app_needs(&self) -> Vec<(Node, Versions)> {
        let Problem { roots, wishes, .. } = self.task.problem;
        let wishes = (0..wishes.len()).filter(|&position| self.counts(wishes[position].0)).map(Node::Wish);
        let roots = (0..roots.len()).filter(|&position| self.counts(roots[position].package.id)).map(Node::Root);
        let open = wishes.chain(roots).filter(|_| self.task.newest.is_none()).chain([Node::Framework]);
        let mut needs = self.needs(self.task.fixed_limits());
        needs.extend(open.map(|node| (node, Versions::full())));
        needs
    }

    fn retraces(&self, earlier: Rank, allowed: &Versions) -> bool {
        self.is_retracing.set(self.is_retracing.get() && allowed.contains(&earlier));
        self.is_retracing.get()
    }

    /// PubGrub turns releases down one at a time. This passes over those that would fail just as an earlier one has.
    fn pick(&self, id: Id, allowed: &Versions) -> Option<Choice> {
        let (offers, package) = (self.task.offers, self.task.offers.platform.catalog.get(id));
        // The way down to a release can be long, and need not be gone again. A dependency's need not be the best.
        let earlier = self.earlier.choices.get(&id);
        let is_kept = |rank: Rank| match self.task.roles.contains_key(&id) {
            true => self.retraces(rank, allowed),
            false => allowed.contains(&rank),
        };
        if earlier.is_some_and(|choice| is_kept(choice.release.rank)) {
            return earlier.cloned();
        }
        let mut hopeless = Versions::empty();
        for (rank, equals) in self.tried.borrow().get(&id).into_iter().flatten() {
            // Another package's constraint takes out a stretch. A release's own links take out just that one.
            let is_turned_down =
                || !allowed.contains(rank) && allowed.contains(&(rank - 1)) && allowed.contains(&(rank + 1));
            if equals.get().is_none_or(|equals| !equals.is_empty()) && !hopeless.contains(rank) && is_turned_down() {
                hopeless = hopeless.union(equals.get_or_init(|| self.equals(&package, *rank)));
            }
        }
        let hopeful = (!hopeless.is_empty()).then(|| allowed.intersection(&hopeless.complement()));
        // To prove that none will do, PubGrub has to see each.
        let hopeful = hopeful.filter(|hopeful| offers.fitting(&package, hopeful).next().is_some());
        self.task.pick(id, hopeful.as_ref().unwrap_or(allowed))
    }

    /// The releases of its major that have all the links to contested packages that an offered one has.
    fn equals(&self, package: &Package, rank: Rank) -> Versions {
        let (offers, offered) = (self.task.offers, self.offered.borrow());
        let Choice { release, .. } = &offered[&(package.id, rank)];
        let counts = |link: &&Link| {
            link.kind != LinkKind::Replace
                && offers.platform.is_solved_for(&link.package)
                && self.counts(offers.platform.catalog.package(&link.package).id)
        };
        let links: Vec<&Link> = release.links.iter().filter(counts).collect();
        if links.iter().any(|link| link.constraint == "self.version")
            || offers.lockstep_limit(package, release).is_some()
        {
            return Versions::empty();
        }
        let is_equal = |other: &Release| links.iter().all(|link| other.links.iter().any(|theirs| theirs == *link));
        let runs =
            offers::major_of(&offers.listing(package).releases, rank).chunk_by(|a, b| a.links.id() == b.links.id());
        let runs: Vec<_> = runs.map(|run| (is_equal(&run[0]), run[0].rank, run[run.len() - 1].rank)).collect();
        let stretches = runs.chunk_by(|a, b| a.0 == b.0).filter(|stretch| stretch[0].0);
        let equals: Versions =
            stretches.map(|stretch| (Included(stretch[0].1), Included(stretch[stretch.len() - 1].2))).collect();
        match &package.locked {
            // It is the only one of its kind, and is out already.
            _ if equals.as_singleton().is_some() => Versions::empty(),
            // The lock file has its own word on the links of the locked release.
            Some(locked) if !is_equal(locked) => equals.intersection(&Versions::singleton(locked.rank).complement()),
            _ => equals,
        }
    }

    fn needs_of(&self, owner: Option<Id>, release: &Release) -> Vec<(Node, Versions)> {
        self.needs(self.task.offers.limits(owner, release).iter())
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
                let mut troublesome = self.lessons.troublesome.borrow_mut();
                troublesome.extend((statistics.conflict_count() >= TROUBLESOME).then_some(id));
                let is_urgent = allowed.as_singleton().is_some() || troublesome.contains(&id);
                let Task { offers, roles, newest, .. } = self.task;
                let must_move = || offers.locked_choice(&offers.platform.catalog.get(id), allowed).is_none();
                let tier = match roles.contains_key(&id) {
                    _ if is_urgent => 4,
                    true if newest.is_some() && must_move() => 3,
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
                let exists = |version: &Rank| self.limit(*node, *version).is_some();
                let was_taken = |version: &Rank| {
                    self.limit(*node, *version).is_some_and(|limit| self.earlier.ranges.contains(&limit))
                };
                let is_known = self.earlier.choices.contains_key(&self.task.problem.roots[position].package.id);
                let earlier = is_known.then(|| (0..).take_while(exists).find(was_taken)).flatten();
                let earlier = earlier.filter(|version| self.retraces(*version, allowed));
                earlier.or_else(|| (0..).take_while(exists).find(|version| allowed.contains(version)))
            }
            Node::Package(_) if allowed.contains(&ABSENT) => Some(ABSENT),
            Node::Package(id) => self.pick(id, allowed).map(|choice| {
                let rank = choice.release.rank;
                if let Entry::Vacant(place) = self.offered.borrow_mut().entry((id, rank)) {
                    place.insert(choice);
                    self.tried.borrow_mut().entry(id).or_default().push((rank, OnceCell::new()));
                }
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
            Node::Framework => self.needs_of(None, &self.task.offers.platform.framework),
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
        let decisions = &self.lessons.decisions;
        decisions.set(decisions.get() + 1);
        if decisions.get() > MAX_DECISIONS { Err(fmt::Error) } else { Ok(()) }
    }
}
