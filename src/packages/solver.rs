//! Chooses releases that fit the target and one another.
//!
//! It starts from the lock file and only ever moves a package up, to the nearest release that clears its obstacle,
//! until nothing moves. Unlike Composer it must cope with packages whose releases it does not know.

use std::{collections::VecDeque, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    catalog::{Candidate, Catalog, candidates},
    target::{Claim, Obstacle, Target, limits, locked_release},
};
use crate::{
    api::{FRAMEWORK, PHP},
    kb::packages::{Link, LinkKind, Release},
    project::{Composer, LockedPackage},
    version::{Constraint, PackageVersion, Series, Stability},
};

/// Real apps settle in a handful. This bounds the work on a lock file made to be slow.
const MAX_ROUNDS: usize = 32;
/// Of the packages that pull one in, only the nearest are named.
const MAX_CHAIN: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Locked,
    Listed,
    /// The lowest version that some constraint names. Nothing else is known about it.
    Assumed,
}

#[derive(Clone)]
pub(super) struct Choice<'a> {
    pub release: Release<'a>,
    pub origin: Origin,
    pub needs_php: Option<Series>,
    /// What made it leave the release that it started at.
    pub cause: Option<Obstacle<'a>>,
    /// What is wrong with it still, because no known release does better.
    pub stuck: Option<Obstacle<'a>>,
    /// What the target has against this release.
    obstacle: Option<Obstacle<'a>>,
}

/// Another package's limit on the versions of this one.
struct Demand<'a> {
    by: &'a str,
    link: Link<'a>,
    allowed: Rc<Constraint>,
}

pub(super) struct Solution<'s, 'a> {
    target: &'s Target<'a>,
    catalog: &'s Catalog<'a>,
    composer: &'a Composer,
    locked: FxHashMap<&'a str, &'a LockedPackage>,
    /// Names that stand for something other than a package of that name.
    provided: FxHashSet<&'a str>,
    choices: FxHashMap<&'a str, Choice<'a>>,
    /// For each package, those that have had a link to it.
    dependents: FxHashMap<&'a str, Vec<&'a str>>,
    /// The same, as pairs.
    links: FxHashSet<(&'a str, &'a str)>,
    /// The packages that are needed, each with the one that pulls it in by the shortest way.
    needed: FxHashMap<&'a str, Option<&'a str>>,
}

impl<'s, 'a> Solution<'s, 'a> {
    /// `roots` are the packages that the app is to require.
    pub fn find(target: &'s Target<'a>, catalog: &'s Catalog<'a>, composer: &'a Composer, roots: &[&'a str]) -> Self {
        let others = composer.locked_packages().filter(|package| package.name != FRAMEWORK);
        let stand_ins = others.flat_map(|package| [&package.replace, &package.provide]);
        let stand_ins = stand_ins.chain([&composer.manifest.replace, &composer.manifest.provide]);
        let locked: FxHashMap<_, _> =
            composer.locked_packages().map(|package| (package.name.as_str(), package)).collect();
        let provided = stand_ins.flat_map(|links| links.iter()).map(|(name, _)| name);
        let mut solution = Self {
            target,
            catalog,
            composer,
            provided: provided.filter(|name| !locked.contains_key(name)).collect(),
            locked,
            choices: FxHashMap::default(),
            dependents: FxHashMap::default(),
            links: FxHashSet::default(),
            needed: FxHashMap::default(),
        };
        let origin = if target.is_installed { Origin::Locked } else { Origin::Listed };
        solution.choices.insert(FRAMEWORK, Choice::new(target.framework.clone(), origin, None));
        for &root in roots {
            let choice = solution.locked_choice(root).unwrap_or_else(|| solution.first_choice(root));
            solution.choices.insert(root, choice);
        }
        // The first round only finds out who depends on whom.
        for round in 0..MAX_ROUNDS {
            if !solution.walk(roots, round > 0) && round > 0 {
                break;
            }
        }
        solution
    }

    pub fn choice(&self, package: &str) -> Option<&Choice<'a>> {
        self.choices.get(package).filter(|_| self.needed.contains_key(package))
    }

    pub fn packages(&self) -> impl Iterator<Item = (&'a str, &Choice<'a>)> {
        self.needed.keys().map(|name| (*name, &self.choices[name]))
    }

    /// The packages that pull one in, from the one that the app requires downwards.
    pub fn chain(&self, package: &str) -> Vec<&'a str> {
        let parent = |name: &str| self.needed.get(name).copied().flatten();
        let mut chain: Vec<_> = std::iter::successors(parent(package), |name| parent(name)).take(MAX_CHAIN).collect();
        chain.reverse();
        chain
    }

    /// Visits each needed package once, dependents first. Tells whether anything changed.
    fn walk(&mut self, roots: &[&'a str], may_move: bool) -> bool {
        let mut queue: VecDeque<&str> = [FRAMEWORK].iter().chain(roots).copied().collect();
        let mut needed: FxHashMap<_, _> = queue.iter().map(|name| (*name, None)).collect();
        let mut has_changed = false;
        while let Some(name) = queue.pop_front() {
            has_changed |= may_move && name != FRAMEWORK && self.settle(name);
            let release = self.choices[name].release.clone();
            for link in limits(&release) {
                let is_required = link.kind == LinkKind::Require;
                if !(is_required || self.needed.contains_key(link.package)) || !self.is_installable(link.package) {
                    continue;
                }
                if self.links.insert((name, link.package)) {
                    self.dependents.entry(link.package).or_default().push(name);
                    has_changed = true;
                }
                if is_required && !needed.contains_key(link.package) {
                    needed.insert(link.package, Some(name));
                    queue.push_back(link.package);
                    if !self.choices.contains_key(link.package) {
                        let choice =
                            self.locked_choice(link.package).unwrap_or_else(|| Choice::assumed(PackageVersion::LOWEST));
                        self.choices.insert(link.package, choice);
                    }
                }
            }
        }
        self.needed = needed;
        has_changed
    }

    fn is_installable(&self, name: &str) -> bool {
        let is_virtual = name == PHP || name.ends_with("-implementation") || self.provided.contains(name);
        !is_virtual && name != FRAMEWORK && !self.target.replaces(name)
    }

    fn locked_choice(&self, name: &str) -> Option<Choice<'a>> {
        let release = locked_release(self.locked.get(name)?);
        // Composer has already fitted the release to the locked framework.
        let obstacle = if self.target.is_installed {
            self.target.php_obstacle(&release)
        } else {
            self.target.obstacle(name, &release)
        };
        Some(Choice::new(release, Origin::Locked, obstacle))
    }

    /// Where a package starts that the lock file lacks: at the best release that the app's constraint allows.
    fn first_choice(&self, name: &'a str) -> Choice<'a> {
        let allowed = self.required(name);
        let listing = self.catalog.listing(name);
        let fitting = candidates(self.target, name, &listing, &PackageVersion::LOWEST);
        let is_before_one = |candidate: &Candidate| matches!(candidate.release.version.major_minor(), Some((0, _)));
        let best = fitting
            .filter(|candidate| allowed.allows(&candidate.release.version))
            .min_by_key(|candidate| (candidate.needs_php, candidate.is_speculative, is_before_one(candidate)));
        best.map(|candidate| Choice::listed(&candidate)).or_else(|| self.newest_allowed(name, &allowed)).unwrap_or_else(
            || {
                let obstacle = self.target.replaces(name).then_some(Obstacle::Absorbed);
                Choice { obstacle, ..Choice::assumed(allowed.first_version().unwrap_or(PackageVersion::LOWEST)) }
            },
        )
    }

    fn required(&self, name: &str) -> Constraint {
        self.composer.requirement(name).and_then(|text| text.parse().ok()).unwrap_or_else(Constraint::any)
    }

    fn newest_allowed(&self, name: &'a str, allowed: &Constraint) -> Option<Choice<'a>> {
        let listing = self.catalog.listing(name);
        let release = listing.releases.iter().rfind(|release| allowed.allows(&release.version))?;
        Some(Choice::new(release.clone(), Origin::Listed, self.target.obstacle(name, release)))
    }

    /// Moves a package up if something is wrong with its release. Tells whether anything changed.
    fn settle(&mut self, name: &'a str) -> bool {
        let choice = &self.choices[name];
        let version = &choice.release.version;
        let unmet = self.demands(name, choice.origin != Origin::Locked).find(|demand| {
            !demand.allowed.allows(version) && demand.allowed.intersects(&Constraint::at_least(&version.earliest()))
        });
        let demanded = unmet.as_ref().map(|demand| match demand.by {
            FRAMEWORK => Obstacle::Pinned(demand.link),
            by => Obstacle::Demanded { by, link: demand.link },
        });
        let obstacle = choice.obstacle.or(demanded).or_else(|| self.peer_obstacle(&choice.release, choice.origin));
        let better = obstacle.and_then(|obstacle| self.better_choice(name, obstacle, unmet.as_ref()));

        let Some(choice) = self.choices.get_mut(name) else { return false };
        match better {
            Some(better) => {
                *choice = Choice { cause: choice.cause.or(obstacle), ..better };
                true
            }
            None => std::mem::replace(&mut choice.stuck, obstacle).is_some() != obstacle.is_some(),
        }
    }

    /// What others ask of a package. Between two locked releases there is nothing to check.
    fn demands(&self, name: &'a str, include_locked: bool) -> impl Iterator<Item = Demand<'a>> {
        let dependents = self.dependents.get(name).into_iter().flatten();
        let choices = dependents.filter_map(|&by| Some((by, self.choice(by)?)));
        choices.filter(move |(_, choice)| include_locked || choice.origin != Origin::Locked).flat_map(
            move |(by, choice)| {
                limits(&choice.release).filter(move |link| link.package == name).filter_map(move |link| {
                    Some(Demand { by, link, allowed: self.target.allowed(link, &choice.release)? })
                })
            },
        )
    }

    /// What is wrong between a release and the present choices for the packages that it links to.
    fn peer_obstacle(&self, release: &Release<'a>, origin: Origin) -> Option<Obstacle<'a>> {
        limits(release).filter(|link| link.package != FRAMEWORK).find_map(|link| {
            let peer = self.choice(link.package)?;
            let is_blocked = link.kind == LinkKind::Require
                && matches!(peer.stuck, Some(Obstacle::Framework(_) | Obstacle::Dependency(_)));
            if origin == Origin::Locked && peer.origin == Origin::Locked && !is_blocked {
                return None;
            }
            let (allowed, version) = (self.target.allowed(link, release)?, &peer.release.version);
            if allowed.allows(version) {
                // Authors who name the target have installed it, so the dependency has a release that we do not know.
                let is_held = is_blocked && !matches!(self.target.claim(release), Claim::Supported);
                return is_held.then_some(Obstacle::Dependency(link.package));
            }
            (!allowed.intersects(&Constraint::at_least(&version.earliest()))).then_some(Obstacle::Outdated(link))
        })
    }

    fn better_choice(&self, name: &'a str, obstacle: Obstacle<'a>, unmet: Option<&Demand>) -> Option<Choice<'a>> {
        let choice = &self.choices[name];
        let version = &choice.release.version;
        let must_move = obstacle.is_proof() || unmet.is_some();
        let demands: Vec<Demand> = self.demands(name, true).collect();
        let listing = self.catalog.listing(name);

        // `composer.json` may have been raised since the lock file was written, and is not to be lowered again.
        let required = self.required(name);
        let raised = required
            .first_version()
            .filter(|first| first > version && !required.allows(version) && version.stability() != Stability::Dev);

        let mut best = None;
        for candidate in candidates(self.target, name, &listing, raised.as_ref().unwrap_or(version)) {
            let offered = &candidate.release.version;
            if offered == version || unmet.is_some_and(|demand| !demand.allowed.allows(offered)) {
                continue;
            }
            let upsets_dependents = demands.iter().any(|demand| !demand.allowed.allows(offered));
            let upsets_dependencies = self.peer_obstacle(candidate.release, Origin::Listed).is_some();
            let drawbacks =
                [candidate.needs_php.is_some(), upsets_dependents, upsets_dependencies, candidate.is_speculative];
            if (must_move || !upsets_dependencies) && best.as_ref().is_none_or(|(least, _)| drawbacks < *least) {
                best = Some((drawbacks, Choice::listed(&candidate)));
                if !drawbacks.contains(&true) {
                    break;
                }
            }
        }
        let as_required = || raised.map(|first| self.newest_allowed(name, &required).unwrap_or(Choice::assumed(first)));
        best.map(|(_, choice)| choice).or_else(as_required).or_else(|| match unmet {
            Some(demand) => {
                let allowed = demand.allowed.intersection(&Constraint::at_least(&version.earliest()));
                self.newest_allowed(name, &allowed).or_else(|| allowed.first_version().map(Choice::assumed))
            }
            None => self.next_symfony(name, version, obstacle).map(Choice::assumed),
        })
    }

    /// Symfony releases all its components together, so each has a release beside the framework's own.
    fn next_symfony(&self, name: &str, version: &PackageVersion, obstacle: Obstacle<'a>) -> Option<PackageVersion> {
        // Symfony's other packages, such as the polyfills, count their own versions and are still below this.
        const FIRST_MAJOR_IN_RANGE: u32 = 4;
        let is_component = |name: &str| name.starts_with("symfony/") && !name.ends_with("-contracts");
        let is_family_matter = match obstacle {
            Obstacle::Library { own, .. } | Obstacle::Outdated(own) => is_component(own.package),
            other => matches!(other, Obstacle::Php(_)),
        };
        if !is_family_matter || !is_component(name) || version.major_minor()?.0 < FIRST_MAJOR_IN_RANGE {
            return None;
        }
        let (major, minor) = self.target.pin("symfony/http-kernel")?.1.lowest()?;
        Series::minor(major, minor).constraint().first_version().filter(|next| next > version)
    }
}

impl<'a> Choice<'a> {
    fn new(release: Release<'a>, origin: Origin, obstacle: Option<Obstacle<'a>>) -> Self {
        Self { release, origin, needs_php: None, cause: None, stuck: None, obstacle }
    }

    fn listed(candidate: &Candidate<'_, 'a>) -> Self {
        Self { needs_php: candidate.needs_php, ..Self::new(candidate.release.clone(), Origin::Listed, None) }
    }

    fn assumed(version: PackageVersion) -> Self {
        let release = Release { tag: version.to_string().into(), version, date: "", links: Rc::default() };
        Self::new(release, Origin::Assumed, None)
    }
}
