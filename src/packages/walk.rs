//! Gives each package the release that it prefers, dependents first, and never goes back on one.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    catalog::Id,
    offers::{Choice, Limit},
    problem::{Solution, Task},
    versions::{ABSENT, Versions},
};

struct Walk<'w> {
    task: &'w Task<'w>,
    choices: FxHashMap<Id, Choice>,
    /// What the limits so far leave of each package that has no release yet.
    allowed: FxHashMap<Id, Versions>,
    /// The package that first required each one; none for the app and the framework.
    parents: FxHashMap<Id, Option<Id>>,
    pending: VecDeque<Id>,
    contested: FxHashSet<Id>,
}

/// Completes what a search has settled. Also returns the packages that take part in a broken link.
pub(super) fn walk(task: &Task, Solution { choices, ranges }: Solution) -> (Solution, FxHashSet<Id>) {
    let (problem, offers) = (task.problem, task.offers);
    let (allowed, parents, pending, contested) = Default::default();
    let mut walk = Walk { task, choices, allowed, parents, pending, contested };
    let expected = offers.platform.catalog.expected_size();
    walk.choices.reserve(expected.saturating_sub(walk.choices.len()));
    walk.allowed.reserve(expected);
    walk.parents.reserve(expected);

    let mut taken = Vec::new();
    if task.newest.is_none() {
        let is_open = |id: &Id| !walk.choices.contains_key(id);
        let roots = problem.roots.iter().filter(|root| is_open(&root.package.id));
        let preferred = roots.filter_map(|root| Some((root.package.id, root.range(offers, 0)?.clone())));
        let wishes = problem.wishes.iter().filter(|wish| is_open(&wish.0) && !ranges.contains(wish)).cloned();
        taken = wishes.chain(preferred).collect();
        taken.extend(ranges);
    }
    walk.apply(None, offers.limits(None, &offers.platform.framework).iter());
    walk.apply(None, task.fixed_limits().chain(&taken));

    // The roots choose before any link is followed, so that none gives way to a mere dependency.
    let roots = problem.roots.iter().map(|root| root.package.id);
    roots.clone().for_each(|id| walk.choose(id));
    roots.for_each(|id| walk.follow(id));
    while let Some(id) = walk.pending.pop_front() {
        if !task.roles.contains_key(&id) {
            walk.choose(id);
            walk.follow(id);
        }
    }
    (Solution { choices: walk.choices, ranges: taken }, walk.contested)
}

impl Walk<'_> {
    fn choose(&mut self, id: Id) {
        let Some(allowed) = self.allowed.remove(&id) else { return };
        if let Some(choice) = self.task.pick(id, &allowed) {
            self.choices.insert(id, choice);
            return;
        }
        let has_say = |(by, choice): &(&Id, &Choice)| {
            self.task.offers.limits(Some(**by), &choice.release).iter().any(|(of, _)| *of == id)
        };
        let dependents: Vec<Id> = self.choices.iter().filter(has_say).map(|(by, _)| *by).collect();
        self.contest(dependents.into_iter().chain([id]));
    }

    fn follow(&mut self, id: Id) {
        if let Some(choice) = self.choices.get(&id) {
            self.apply(Some(id), self.task.offers.limits(Some(id), &choice.release).iter());
        }
    }

    fn apply<'l>(&mut self, by: Option<Id>, limits: impl Iterator<Item = &'l Limit>) {
        for (id, allowed) in limits {
            if self.task.problem.waived.contains(id) {
                continue;
            }
            if !self.parents.contains_key(id) && !allowed.contains(&ABSENT) {
                self.parents.insert(*id, by);
                self.pending.push_back(*id);
            }
            match self.choices.get(id) {
                Some(choice) if allowed.contains(&choice.release.rank) => {}
                Some(_) => self.contest(by.into_iter().chain([*id])),
                None => {
                    let left = self.allowed.entry(*id).and_modify(|left| *left = left.intersection(allowed));
                    left.or_insert_with(|| allowed.clone());
                }
            }
        }
    }

    /// Notes the parties to a broken link, with those that pull them in, without which the search would not install them.
    fn contest(&mut self, parties: impl Iterator<Item = Id> + Clone) {
        if self.task.problem.focus.as_ref().is_some_and(|focus| !parties.clone().any(|id| focus.contains(&id))) {
            return;
        }
        for party in parties {
            let mut next = Some(party);
            while let Some(id) = next.filter(|id| self.contested.insert(*id)) {
                next = self.parents.get(&id).copied().flatten();
            }
        }
    }
}
