//! Settles one stop of an upgrade: solves the app's packages, and sets aside those that cannot come along.

use std::rc::Rc;

use super::{
    Demand,
    catalog::{Catalog, Package},
    clash::{Clash, Needer},
    offers::{self, Asked, Basis, Offers, Role},
    platform::Platform,
    problem::{Failure, Problem, Solution},
    roots::{Root, companion_range},
    versions::{self, ABSENT, Versions},
};
use crate::{
    kb::packages::{Advice, Companion, Link, LinkKind, is_package_name},
    version::{PackageVersion, Series},
};

/// Where the app is to be.
#[derive(Debug, Clone, Copy)]
pub(super) struct Goal<'g> {
    /// None for a project without Laravel.
    pub laravel: Option<Series>,
    pub php: Series,
    /// The app comes from an earlier Laravel.
    pub is_new_laravel: bool,
    pub demands: &'g [Demand],
    /// A package to install too, at any version.
    pub asked: Option<&'g str>,
}

/// A package for which no release was found.
pub(super) struct SetAside {
    pub package: Rc<Package>,
    /// The versions among which one was looked for.
    pub reach: Versions,
    pub why: Hindrance,
    /// It leaves `composer.json`, in favour of the framework or of a successor.
    pub is_removed: bool,
}

pub(super) enum Hindrance {
    /// No release fits the platform.
    NoRelease,
    Clash(Clash),
    /// The search was given up.
    TooHard,
}

pub(super) struct Settled<'a> {
    pub offers: Offers<'a>,
    pub problem: Problem,
    /// What `composer update` installs.
    pub solution: Solution,
    pub set_aside: Vec<SetAside>,
    pub companions: Vec<&'static Companion>,
    /// The packages for which PHP had to be later than that of the goal.
    pub needs_later_php: Vec<(Rc<Package>, Series)>,
    pub goal: Goal<'a>,
}

/// Raises PHP only if that lets more packages come along.
pub(super) fn settle<'a>(catalog: &'a Catalog<'a>, goal: Goal<'a>) -> Settled<'a> {
    let mut best = Settled::stated(catalog, goal, goal.php, Rc::default());
    best.solve(usize::MAX);
    let mut tried = goal.php;
    while let Some(php) = best.set_aside.iter().filter_map(|aside| best.helpful_php(aside, tried)).min() {
        let mut later = Settled::stated(catalog, goal, php, best.offers.asked.clone());
        later.problem.lessons = best.problem.lessons.clone();
        // A clash in which PHP has no part would only be found again.
        for aside in best.set_aside.iter().filter(|aside| best.helpful_php(aside, best.offers.platform.php).is_none()) {
            if let (Hindrance::Clash(clash), Some(position)) = (&aside.why, later.root_position(&aside.package)) {
                let root = later.problem.roots.remove(position);
                later.put_aside(root, Hindrance::Clash(clash.clone()));
            }
        }
        if later.solve(best.set_aside.len()) && later.set_aside.len() < best.set_aside.len() {
            let rescued = best.set_aside.iter().filter(|aside| later.aside(&aside.package).is_none());
            later.needs_later_php = rescued.map(|aside| (aside.package.clone(), php)).collect();
            later.needs_later_php.append(&mut best.needs_later_php);
            best = later;
        }
        tried = php;
    }
    best
}

/// Far cheaper, and enough to tell which major each of these packages has. The others may not fit one another.
pub(super) fn sketch<'a>(catalog: &'a Catalog<'a>, goal: Goal<'a>, focus: &[&str]) -> Settled<'a> {
    let mut settled = Settled::stated(catalog, goal, goal.php, Rc::default());
    settled.problem.focus = Some(focus.iter().map(|name| catalog.package(name).id).collect());
    settled.solve(usize::MAX);
    settled
}

impl<'a> Settled<'a> {
    fn stated(catalog: &'a Catalog<'a>, goal: Goal<'a>, php: Series, asked: Rc<Asked>) -> Self {
        let platform = Platform::new(catalog, goal.laravel, php, goal.demands.is_empty());
        let moved_to = goal.laravel.filter(|_| goal.is_new_laravel && !platform.is_installed);
        let companions: Vec<_> =
            moved_to.into_iter().flat_map(|laravel| Advice::built_in().companions(laravel)).collect();
        let (problem, solution, set_aside, needs_later_php) = Default::default();
        let mut settled = Self {
            offers: Offers::new(platform, asked),
            problem,
            solution,
            set_aside,
            companions,
            needs_later_php,
            goal,
        };
        settled.state_problem();
        settled
    }

    /// Gives up, and returns false, once this many packages are set aside.
    fn solve(&mut self, too_many: usize) -> bool {
        self.solution = loop {
            if self.set_aside.len() >= too_many {
                return false;
            }
            match self.problem.solve(&self.offers) {
                Ok(solution) => break solution,
                Err(Failure::Clash(clash)) if self.give_way(&clash) => {}
                Err(_) => {
                    for Root { package, reach, .. } in std::mem::take(&mut self.problem.roots) {
                        self.set_aside.push(SetAside { package, reach, why: Hindrance::TooHard, is_removed: false });
                    }
                    break Solution::default();
                }
            }
        };
        // Another package may have named a release of one that had none to offer.
        let (choices, ranges) = (&self.solution.choices, &mut self.solution.ranges);
        let is_found = |aside: &mut SetAside| {
            let choice = choices.get(&aside.package.id).filter(|choice| aside.reach.contains(&choice.release.rank));
            !aside.is_removed && choice.is_some_and(|choice| matches!(choice.basis, Basis::Listed | Basis::Named))
        };
        ranges.extend(self.set_aside.extract_if(.., is_found).map(|aside| (aside.package.id, aside.reach)));
        true
    }

    fn root_position(&self, package: &Package) -> Option<usize> {
        self.problem.roots.iter().position(|root| root.package.id == package.id)
    }

    pub fn aside(&self, package: &Package) -> Option<&SetAside> {
        self.set_aside.iter().find(|aside| aside.package.id == package.id)
    }

    /// Each package of the solution with its version, as far as one is known.
    pub fn versions(&self) -> impl Iterator<Item = (Rc<Package>, PackageVersion)> {
        let catalog = self.offers.platform.catalog;
        self.solution.choices.iter().filter_map(move |(id, choice)| {
            let package = catalog.get(*id);
            let version = match choice.basis {
                Basis::Locked => catalog.composer.locked(&package.name)?.parsed_version(),
                _ => choice.release.tag.parse().ok().filter(|version| *version != PackageVersion::stable(0, 0, 0)),
            };
            Some((package, version?))
        })
    }

    fn state_problem(&mut self) {
        let (platform, goal) = (&self.offers.platform, self.goal);
        let (catalog, composer) = (platform.catalog, platform.catalog.composer);
        // What the framework asks for may name releases of the roots.
        self.offers.limits(None, &platform.framework);
        for (name, constraint) in
            composer.manifest.conflict.iter().filter(|(name, _)| name.contains('/') && platform.is_solved_for(name))
        {
            let link = Link { kind: LinkKind::Conflict, package: name.into(), constraint: constraint.into() };
            let allowed = catalog.allowed(&link, &platform.framework);
            self.problem.conflicts.extend(allowed.map(|allowed| (catalog.package(name).id, (*allowed).clone())));
        }
        let wish = |companion: &&Companion| {
            (catalog.package(&companion.package).id, companion_range(companion).union(&Versions::singleton(ABSENT)))
        };
        self.problem.wishes = self.companions.iter().map(wish).collect();

        let extra = goal.demands.iter().map(|demand| demand.package.as_str()).chain(goal.asked);
        let extra = extra.filter(|name| composer.requirement(name).is_none());
        let names = composer.requirements().map(|(name, _)| name).chain(extra);
        let is_wanted = |name: &&str| name.contains('/') && !platform.is_framework(name) && !catalog.is_virtual(name);
        let names: Vec<&str> = names.filter(is_wanted).collect();
        let roots: Vec<Root> = names.into_iter().map(|name| self.root(name)).collect();
        let (offered, lacking): (Vec<_>, Vec<_>) = roots.into_iter().partition(|root| self.has_offer(root));
        self.problem.roots = offered;
        lacking.into_iter().for_each(|root| self.put_aside(root, Hindrance::NoRelease));
    }

    fn has_offer(&self, root: &Root) -> bool {
        !self.offers.platform.replaces(&root.package.name) && root.has_offer(&self.offers)
    }

    fn root(&self, name: &str) -> Root {
        let demand = self.goal.demands.iter().find(|demand| demand.package == name);
        let companion = self.companions.iter().copied().find(|companion| companion.package == name);
        Root::new(&self.offers, name, demand, companion)
    }

    fn put_aside(&mut self, Root { package, reach, role, .. }: Root, why: Hindrance) {
        let platform = &self.offers.platform;
        let is_replaceable = role == Role::Required && package.origin.is_public();
        let advice = platform.laravel.and_then(|laravel| Advice::built_in().successor(&package.name, laravel));
        let is_replaceable = is_replaceable
            && advice.is_none_or(|advice| advice.last_major.is_none() || matches!(why, Hindrance::Clash(_)));
        let successor = self.successor(&package).filter(|_| is_replaceable);
        let is_removed =
            is_replaceable && (advice.is_some() || successor.is_some() || platform.replaces(&package.name));
        // What needs a fork is not to be blamed for it.
        if !package.origin.is_public() {
            self.problem.waived.insert(package.id);
        }
        self.set_aside.push(SetAside { package, reach, why, is_removed });

        let is_there = |name: &str| {
            self.problem.roots.iter().any(|root| root.package.name == name)
                || self.set_aside.iter().any(|aside| aside.package.name == name)
        };
        if let Some(root) = successor.filter(|name| !is_there(name)).map(|name| self.root(&name)) {
            match self.has_offer(&root) {
                true => self.problem.roots.push(root),
                false => self.put_aside(root, Hindrance::NoRelease),
            }
        }
    }

    /// The package to require instead: by the advice, or else as its authors say if that may fit.
    pub fn successor(&self, package: &Package) -> Option<String> {
        let platform = &self.offers.platform;
        if let Some(advice) = platform.laravel.and_then(|laravel| Advice::built_in().successor(&package.name, laravel))
        {
            return advice.successor.clone();
        }
        let name = platform.catalog.abandoned(package).filter(|name| is_package_name(name))?.to_ascii_lowercase();
        let successor = platform.catalog.package(&name);
        let may_fit = self.offers.listing(&successor).releases.is_empty()
            || self.offers.fitting(&successor, &versions::any()).next().is_some();
        (may_fit && !platform.is_framework(&name)).then_some(name)
    }

    /// Takes the likeliest culprit of a clash out of the problem. Tells whether there was one.
    fn give_way(&mut self, clash: &Clash) -> bool {
        let catalog = self.offers.platform.catalog;
        let blame = |position: &usize| {
            let root = &self.problem.roots[*position];
            let is_needed = clash.needs.iter().any(|need| need.of == root.package.id && need.by_package().is_some());
            let last_release = self.offers.listing(&root.package).releases.iter().map(|release| &release.date).max();
            (root.role == Role::Demanded, is_needed, last_release.cloned())
        };
        // A fork or a branch that is in the way, also one that only another package requires.
        let held = clash.needs.iter().map(|need| catalog.get(need.of)).find(|package| package.is_held());
        let held_root = held.as_ref().and_then(|held| self.root_position(held));
        let culprit = if held.is_some() { held_root } else { clash.roots.iter().copied().min_by_key(blame) };
        if let Some(position) = culprit {
            let root = self.problem.roots.remove(position);
            self.put_aside(root, Hindrance::Clash(clash.clone()));
            return true;
        }
        // The framework itself cannot have what it needs.
        let refused = clash.needs.iter().find(|need| matches!(need.by, Needer::App)).map(|need| need.of);
        let id = held.map(|held| held.id).or(refused).or(clash.exhausted.first().map(|(id, _)| *id));
        let Some(id) = id.filter(|id| self.problem.waived.insert(*id)) else { return false };
        self.problem.conflicts.retain(|(other, _)| *other != id);
        if self.aside(&catalog.get(id)).is_none() {
            let why = Hindrance::Clash(clash.clone());
            self.set_aside.push(SetAside { package: catalog.get(id), reach: versions::any(), why, is_removed: false });
        }
        true
    }

    /// The lowest PHP after `tried` on which a release runs that was passed over only for its PHP.
    fn helpful_php(&self, aside: &SetAside, tried: Series) -> Option<Series> {
        let platform = &self.offers.platform;
        let mut lacking = vec![(aside.package.clone(), &aside.reach)];
        if let Hindrance::Clash(clash) = &aside.why {
            lacking.extend(clash.exhausted.iter().map(|(id, versions)| (platform.catalog.get(*id), versions)));
        }
        let needed = lacking.iter().filter(|(package, _)| !package.is_held()).flat_map(|(package, versions)| {
            let releases = offers::within(&self.offers.listing(package).releases, versions);
            releases.filter_map(|release| platform.php_needed(&platform.obstacle(&package.name, release)?))
        });
        needed.filter(|php| *php > tried && platform.supports_php(*php)).min()
    }
}
