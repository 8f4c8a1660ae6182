//! Turns what the solver found for each package into a verdict.

use std::{collections::VecDeque, rc::Rc};

use rustc_hash::FxHashMap;

use super::{
    Status, Verdict,
    catalog::{Id, Package},
    clash::Clash,
    framework,
    offers::{self, Basis, Choice, Offers},
    platform::{Claim, Obstacle, Platform},
    problem::Solution,
    resolver::{Hindrance, SetAside, Settled},
    roots::companion_range,
    versions::{self, Versions},
    wording::{self, Cause},
};
use crate::{
    kb::packages::{Advice, Link, LinkKind, LinkSet, Release, is_package_name},
    project::{Composer, Origin},
    version::{Constraint, FRAMEWORK, PackageVersion},
};

/// Of the packages that pull one in, only the nearest are named.
const MAX_CHAIN: usize = 32;

pub(super) struct Judge<'s> {
    settled: &'s Settled<'s>,
    offers: &'s Offers<'s>,
    platform: &'s Platform<'s>,
    composer: &'s Composer,
    /// The least change that works.
    nearest: &'s Solution,
    /// For each package, the chosen releases that have a link to it.
    dependents: FxHashMap<&'s str, Vec<(Id, &'s Link)>>,
    /// The package that pulls each one in by the shortest way.
    parents: FxHashMap<Id, Option<Id>>,
    set_aside: FxHashMap<Id, &'s SetAside>,
}

impl<'s> Judge<'s> {
    pub fn new(settled: &'s Settled<'s>, nearest: &'s Solution) -> Self {
        let (offers, catalog) = (&settled.offers, settled.offers.platform.catalog);
        let mut queue: VecDeque<Id> = settled.problem.roots.iter().map(|root| root.package.id).collect();
        let mut parents: FxHashMap<_, _> = queue.iter().map(|id| (*id, None)).collect();
        let mut dependents: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let needed_by_framework = offers.platform.framework.links.iter().filter(|link| link.kind == LinkKind::Require);
        for id in needed_by_framework.map(|link| catalog.package(&link.package).id) {
            queue.extend(parents.insert(id, None).is_none().then_some(id));
        }
        while let Some(id) = queue.pop_front() {
            for link in nearest.choices.get(&id).into_iter().flat_map(|choice| choice.release.links.iter()) {
                dependents.entry(link.package.as_str()).or_default().push((id, link));
                if link.kind == LinkKind::Require {
                    let needed = catalog.package(&link.package).id;
                    parents.entry(needed).or_insert_with(|| {
                        queue.push_back(needed);
                        Some(id)
                    });
                }
            }
        }
        let set_aside = settled.set_aside.iter().rev().map(|aside| (aside.package.id, aside)).collect();
        Self {
            settled,
            offers,
            platform: &offers.platform,
            composer: catalog.composer,
            nearest,
            dependents,
            parents,
            set_aside,
        }
    }

    /// One for each package that the app requires, the framework aside, and for each other one that is in the way or
    /// was asked for. The most pressing come first.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let (catalog, goal) = (self.platform.catalog, self.settled.goal);
        let required = self.composer.requirements().map(|(name, _)| name);
        let names = required.chain(goal.demands.iter().map(|demand| demand.package.as_str())).chain(goal.asked);
        let names = names.filter(|name| name.contains('/') && !self.platform.is_framework(name));
        let mut verdicts: Vec<Verdict> = names.map(|name| self.verdict(&catalog.package(name))).collect();

        let presumed = self.nearest.choices.iter().filter(|(id, choice)| self.is_worth_a_doubt(**id, choice));
        let aside =
            self.settled.set_aside.iter().filter(|aside| {
                self.composer.has(&aside.package.name) || self.is_needed_by_the_framework(&aside.package)
            });
        let others = presumed.map(|(id, _)| catalog.get(*id)).chain(aside.map(|aside| aside.package.clone()));
        let others = others.filter(|package| self.composer.requirement(&package.name).is_none());
        verdicts.extend(others.map(|package| self.verdict(&package)));
        verdicts.extend(self.settled.set_aside.iter().filter_map(|aside| self.judge_dead_end(aside)));

        if let Some(reason) = framework::hindrance(self.platform, goal.is_new_laravel) {
            let blank = self.blank(&catalog.package(FRAMEWORK));
            verdicts.push(Verdict { status: Status::Blocked, excludes_target: true, reason, ..blank });
        }

        verdicts.sort_by(|a, b| (&a.name, a.status).cmp(&(&b.name, b.status)));
        verdicts.dedup_by(|a, b| a.name == b.name);
        verdicts.sort_by_key(|verdict| (verdict.status, !verdict.direct));
        verdicts
    }

    fn is_needed_by_the_framework(&self, package: &Package) -> bool {
        package.origin.is_public() && self.settled.problem.waived.contains(&package.id)
    }

    /// Whether a dependency that the solver only presumes to have a release needs a word. The rest follow unasked.
    fn is_worth_a_doubt(&self, id: Id, choice: &Choice) -> bool {
        let parent = self.parents.get(&id).copied().flatten().and_then(|parent| self.nearest.choices.get(&parent));
        let has_unchanged_parent = parent.is_some_and(|parent| matches!(parent.basis, Basis::Locked));
        match &choice.basis {
            Basis::Continued(_, obstacle) if matches!(**obstacle, Obstacle::Framework(_)) => true,
            Basis::Continued(_, obstacle) if matches!(**obstacle, Obstacle::Library { .. }) => has_unchanged_parent,
            _ => false,
        }
    }

    fn blank(&self, package: &Package) -> Verdict {
        let name = package.name.as_str();
        let parent = |id: &Id| self.parents.get(id).copied().flatten();
        let ancestors = std::iter::successors(parent(&package.id), parent).take(MAX_CHAIN);
        let mut chain: Vec<String> = ancestors.map(|id| self.platform.catalog.get(id).name.to_string()).collect();
        chain.reverse();
        let constraint = self.composer.requirement(name);
        Verdict {
            name: name.to_owned(),
            installed: self
                .composer
                .locked(name)
                .map(|locked| locked.version.trim_start_matches(['v', 'V']).to_owned()),
            constraint: constraint.map(str::to_owned),
            dev: self.composer.is_dev(name),
            direct: constraint.is_some(),
            origin: package.origin,
            chain: if constraint.is_some() { Vec::new() } else { chain },
            ..Verdict::default()
        }
    }

    /// The reason is built without its full stop, so that each stage can add a clause.
    fn verdict(&self, package: &Package) -> Verdict {
        let mut verdict = self.blank(package);
        let aside = self.set_aside.get(&package.id).copied();
        match (aside, self.nearest.choices.get(&package.id)) {
            (Some(aside), _) => self.judge_aside(&mut verdict, aside),
            (None, Some(choice)) => self.judge_chosen(&mut verdict, package, choice),
            (None, None) => {
                (verdict.status, verdict.reason) = (Status::Compatible, "Another package stands in for it".into())
            }
        }
        self.add_successor(&mut verdict, package, aside);
        if let Some(Err(error)) = verdict.constraint.as_deref().map(str::parse::<Constraint>) {
            verdict.reason = format!("{}; in composer.json, {error}", verdict.reason);
            verdict.status = verdict.status.min(Status::Unknown);
        }
        self.finished(verdict)
    }

    fn finished(&self, mut verdict: Verdict) -> Verdict {
        let is_open =
            verdict.status == Status::Blocked || (verdict.status == Status::Upgrade && verdict.suggested.is_none());
        if is_open && verdict.origin != Origin::Path && is_package_name(&verdict.name) {
            let command = format!("composer show --all {}", verdict.name);
            verdict.reason += &wording::check(&command, verdict.origin);
            verdict.check = Some(command);
        }
        verdict.reason.push('.');
        verdict
    }

    /// The release that the app has; with no lock file, the newest that it allows.
    fn present(&self, package: &Package) -> Option<Release> {
        let allowed = || self.platform.catalog.versions(self.composer.requirement(&package.name).unwrap_or("*"));
        package.locked.clone().or_else(|| {
            let allowed = allowed()?;
            let listed = offers::within(&self.offers.listing(package).releases, &allowed).next_back().cloned();
            listed.or_else(|| {
                versions::first(&allowed).map(|first| Release::new(&first.to_string(), &first, "", LinkSet::default()))
            })
        })
    }

    fn subject(verdict: &Verdict, present: Option<&Release>) -> String {
        match (&verdict.installed, &verdict.constraint) {
            _ if verdict.origin == Origin::Path => "Its composer.json".to_owned(),
            (Some(installed), _) => installed.clone(),
            (None, Some(constraint)) => format!("`{constraint}` (no locked release)"),
            (None, None) => present.map_or("It".to_owned(), |release| format!("Release {}", release.tag)),
        }
    }

    fn present_obstacle(&self, package: &Package, present: Option<&Release>) -> Option<Obstacle> {
        match &package.locked {
            _ if self.platform.replaces(&package.name) => Some(Obstacle::Absorbed),
            Some(_) => self.offers.locked_obstacle(package),
            None => self.platform.obstacle(&package.name, present?),
        }
    }

    fn judge_aside(&self, verdict: &mut Verdict, SetAside { package, why, reach, is_removed }: &SetAside) {
        let present = self.present(package).filter(|_| package.locked.is_some() || !package.is_held());
        let (subject, listing) = (Self::subject(verdict, present.as_ref()), self.offers.listing(package));
        let demands = self.settled.goal.demands;
        let demand = demands.iter().find(|demand| demand.package == package.name);
        // Where a major was asked for, it is that major's trouble that counts.
        let asked_for = demand.and_then(|_| offers::within(&listing.releases, reach).next_back());
        let obstacle = match asked_for {
            Some(release) => {
                self.platform.obstacle(&package.name, release).map(|obstacle| (release.tag.to_string(), obstacle))
            }
            None => self.present_obstacle(package, present.as_ref()).map(|obstacle| (subject, obstacle)),
        };
        let sentence = obstacle.as_ref().map(|(subject, obstacle)| wording::obstacle(subject, obstacle, self.platform));
        let has_doubt = package.locked.is_none()
            && listing.has_gaps
            && demand.is_none()
            && !self.is_needed_by_the_framework(package);
        let (is_certain, reason) = match (why, sentence) {
            (Hindrance::Clash(clash), Some(sentence)) => {
                (!has_doubt, format!("{sentence}; {}", wording::clash(clash, package, self.offers, demands)))
            }
            (Hindrance::Clash(clash), None) => {
                let is_elsewhere = self.dead_end(clash, package).is_some_and(|dead| self.may_come_back(&dead));
                (!has_doubt && !is_elsewhere, wording::clash(clash, package, self.offers, demands))
            }
            (Hindrance::NoRelease, Some(sentence)) if *is_removed || !package.origin.is_public() => {
                (!has_doubt, sentence)
            }
            (Hindrance::NoRelease, Some(sentence)) => {
                (!has_doubt, sentence + &wording::none_known(listing, self.platform))
            }
            (Hindrance::NoRelease, None) if demand.is_some() => {
                (true, "No release of the major that was asked for can be had".into())
            }
            (Hindrance::NoRelease, None) => {
                (false, "There is no locked release to go by, and no matching release is known".into())
            }
            (Hindrance::TooHard, sentence) => {
                let start = sentence.unwrap_or_else(|| "It is not judged".to_owned());
                (false, start + "; ascend gave up its search for releases that fit one another")
            }
        };
        (verdict.reason, verdict.excludes_target) = (reason, is_certain);
        verdict.status = if is_certain { Status::Blocked } else { Status::Unknown };
        if is_certain && !package.origin.is_public() {
            let later = Versions::higher_than(present.as_ref().map_or(0, offers::floor));
            let upstream = self.offers.fitting(package, &later).next().filter(|_| package.origin != Origin::Path);
            let manifest = self.composer.local_package(&package.name).map(|(path, _)| path);
            verdict.reason += &wording::for_owner(package.origin, upstream, manifest);
            if let Some(release) = upstream.filter(|_| matches!(package.origin, Origin::Branch | Origin::Alias)) {
                verdict.status = Status::Upgrade;
                self.suggest(verdict, package, release);
            }
        }
    }

    /// The locked package at the bottom of a clash, if it is one that no known release gets to the target.
    fn dead_end(&self, clash: &Clash, root: &Package) -> Option<Rc<Package>> {
        let id = clash.path(root.id).last()?.of;
        let package = self.platform.catalog.get(id);
        let is_exhausted = clash.exhausted.iter().any(|(exhausted, _)| *exhausted == id);
        (is_exhausted && self.offers.locked_obstacle(&package).is_some()).then_some(package)
    }

    /// Whether a release that ascend does not know may well clear a package.
    fn may_come_back(&self, package: &Package) -> bool {
        self.offers.is_uncertain(package)
            && self.platform.catalog.abandoned(package).is_none()
            && self.offers.fitting(package, &versions::any()).next().is_none()
    }

    /// For the dependency that keeps a package back.
    fn judge_dead_end(&self, aside: &SetAside) -> Option<Verdict> {
        let Hindrance::Clash(clash) = &aside.why else { return None };
        let is_fine_itself = !aside.is_removed && self.offers.locked_obstacle(&aside.package).is_none();
        let package = self.dead_end(clash, &aside.package).filter(|_| is_fine_itself)?;
        if self.composer.requirement(&package.name).is_some()
            || self.offers.fitting(&package, &versions::any()).next().is_some()
        {
            return None;
        }
        let mut verdict = self.blank(&package);
        let needers = clash.path(aside.package.id).into_iter().filter_map(|need| need.by_package());
        verdict.chain = needers.map(|id| self.platform.catalog.get(id).name.to_string()).collect();
        let obstacle = self.offers.locked_obstacle(&package)?;
        verdict.reason = wording::obstacle(&Self::subject(&verdict, None), &obstacle, self.platform)
            + &wording::none_known(self.offers.listing(&package), self.platform);
        (verdict.status, verdict.excludes_target) = (Status::Blocked, true);
        Some(self.finished(verdict))
    }

    fn judge_chosen(&self, verdict: &mut Verdict, package: &Package, choice: &Choice) {
        let rescued = self.settled.needs_later_php.iter().filter(|(rescued, _)| rescued.id == package.id);
        verdict.needs_php = rescued.map(|(_, php)| *php).max();
        let present = self.present(package);
        let subject = Self::subject(verdict, present.as_ref());
        if let Basis::Continued(last, obstacle) = &choice.basis {
            return self.judge_continued(verdict, package, last, obstacle);
        }
        let has_moved = match (&package.locked, &verdict.constraint) {
            (Some(locked), _) => locked.rank != choice.release.rank,
            (None, Some(text)) => {
                self.platform.catalog.versions(text).is_some_and(|allowed| !allowed.contains(&choice.release.rank))
            }
            (None, None) => false,
        };
        let Some(present) = present.filter(|_| has_moved) else { return self.judge_unmoved(verdict, package, choice) };

        let cause = self.cause(package, &present);
        verdict.reason = wording::cause(&subject, &cause, self.platform);
        if package.locked.is_some()
            && choice.release.rank < offers::floor(&present)
            && !matches!(cause, Cause::Manifest)
        {
            verdict.reason +=
                &format!("; Composer would go back to an earlier release, such as {}", choice.release.tag);
            return;
        }
        self.suggest(verdict, package, &choice.release);
        let follows_others = matches!(cause, Cause::Platform(Obstacle::Pinned(_)) | Cause::Dependent(..));
        let is_routine = follows_others && verdict.constraint_allows && !verdict.crosses_major;
        if matches!(cause, Cause::Manifest) || (is_routine && verdict.needs_php.is_none()) {
            verdict.status = Status::Compatible;
            verdict.reason += if is_routine {
                "; `composer update` moves it along, within its major"
            } else {
                "; `composer update` moves it"
            };
        } else {
            verdict.status = Status::Upgrade;
            verdict.excludes_target = !matches!(cause, Cause::Companion(_) | Cause::Lockstep(_));
            verdict.reason += &wording::suggestion(verdict, matches!(choice.basis, Basis::Listed));
        }
    }

    fn judge_continued(&self, verdict: &mut Verdict, package: &Package, last: &Release, obstacle: &Obstacle) {
        let listing = self.offers.listing(package);
        let subject = match &verdict.installed {
            Some(installed) if *installed == last.tag => installed.clone(),
            _ => format!("{}, the last known release of its major,", last.tag),
        };
        verdict.reason = wording::obstacle(&subject, obstacle, self.platform);
        let is_demanded = self.settled.goal.demands.iter().any(|demand| demand.package == package.name);
        if !verdict.direct && !is_demanded {
            verdict.reason += &wording::none_known(listing, self.platform);
            return;
        }
        (verdict.status, verdict.excludes_target) = (Status::Upgrade, true);
        let allowed = verdict.constraint.as_deref().and_then(|text| self.platform.catalog.versions(text));
        verdict.constraint_allows =
            allowed.is_some_and(|allowed| allowed.contains(&versions::next_patch(last.rank).rank()));
        verdict.later_than = Some(last.tag.to_string());
        verdict.crosses_major = package
            .locked
            .as_ref()
            .is_some_and(|locked| versions::major_of(locked.rank) != versions::major_of(last.rank));
        let later = Versions::strictly_higher_than(last.rank);
        verdict.reason += &wording::kept_major(package, self.offers.fitting(package, &later).next(), listing);
    }

    /// Why a release cannot stay.
    fn cause(&self, package: &Package, present: &Release) -> Cause {
        let catalog = self.platform.catalog;
        let excludes = |allowed: &Versions| !package.with_aliases(allowed).contains(&present.rank);
        let named = |id: &Id| Some(format!("{} {}", catalog.get(*id).name, self.nearest.choices.get(id)?.release.tag));
        let demand = self
            .settled
            .goal
            .demands
            .iter()
            .find(|demand| demand.package == package.name && excludes(&demand.versions()));
        let conflict = || {
            let is_refused =
                self.settled.problem.conflicts.iter().any(|(id, allowed)| *id == package.id && excludes(allowed));
            is_refused.then_some(Cause::Conflict)
        };
        let dependent = || {
            let links = self.dependents.get(package.name.as_str())?.iter();
            let mut unmet = links.filter(|(by, link)| {
                catalog.allowed(link, &self.nearest.choices[by].release).is_some_and(|allowed| excludes(&allowed))
            });
            unmet.find_map(|(by, link)| Some(Cause::Dependent(named(by)?, (*link).clone())))
        };
        let dependency = || {
            let links = present.links.iter().filter(|link| self.platform.is_solved_for(&link.package));
            links.into_iter().find_map(|link| {
                let (allowed, other) = (catalog.allowed(link, present)?, catalog.package(&link.package));
                let is_unmet = |choice: &Choice| !other.with_aliases(&allowed).contains(&choice.release.rank);
                match self.nearest.choices.get(&other.id) {
                    Some(choice) => is_unmet(choice).then(|| Cause::Dependency(link.clone(), named(&other.id))),
                    None => (link.kind == LinkKind::Require && self.offers.locked_obstacle(&other).is_some())
                        .then(|| Cause::Dependency(link.clone(), None)),
                }
            })
        };
        let companion = || {
            let mut companions = self.settled.companions.iter().copied();
            companions.find(|companion| companion.package == package.name && excludes(&companion_range(companion)))
        };
        let lockstep = || {
            let (leader, allowed) = self.offers.lockstep_limit(package, present)?;
            let is_apart = !allowed.contains(&self.nearest.choices.get(&leader)?.release.rank);
            named(&leader).filter(|_| is_apart).map(Cause::Lockstep)
        };
        let is_outgrown =
            || catalog.versions(self.composer.requirement(&package.name)?).filter(|allowed| excludes(allowed));
        (demand.map(|demand| Cause::Demand(demand.major)))
            .or_else(|| self.present_obstacle(package, Some(present)).map(Cause::Platform))
            .or_else(conflict)
            .or_else(dependent)
            .or_else(|| companion().map(Cause::Companion))
            .or_else(dependency)
            .or_else(lockstep)
            .or_else(|| is_outgrown().map(|_| Cause::Manifest))
            .unwrap_or(Cause::Others)
    }

    fn judge_unmoved(&self, verdict: &mut Verdict, package: &Package, choice: &Choice) {
        let (release, target) = (&choice.release, wording::target(self.platform));
        let tag = if package.origin == Origin::Path { "Its composer.json" } else { &release.tag };
        let is_locked = matches!(choice.basis, Basis::Locked);
        (verdict.status, verdict.reason) = match self.platform.claim(release) {
            _ if matches!(choice.basis, Basis::Named) => match self.platform.pin(&package.name) {
                Some(_) => (Status::Compatible, format!("{target} accepts {tag}")),
                None => {
                    (Status::Unknown, "There is no locked release to go by, and no matching release is known".into())
                }
            },
            Claim::Invalid(link) => {
                (Status::Unknown, format!("{tag} has an invalid constraint on {}, `{}`", link.package, link.constraint))
            }
            _ if let Some(moved) = self.new_major_allowed_by(release).filter(|_| self.platform.is_installed) => {
                (Status::Compatible, format!("{tag} allows {moved}"))
            }
            _ if is_locked && self.platform.is_installed && self.platform.laravel.is_some() => {
                (Status::Compatible, format!("{} is already installed with {target}", release.tag))
            }
            Claim::OpenEnded(link)
                if release.date.as_str() < self.platform.released && package.origin != Origin::Path =>
            {
                let link = format!("{} {}", link.package, link.constraint);
                (Status::Unknown, format!("{tag} allows {link}, but is older than {target}, so that proves nothing"))
            }
            Claim::Silent if self.platform.laravel.is_some() => {
                (Status::Compatible, format!("{tag} sets no limit that {target} or PHP {} breaks", self.platform.php))
            }
            _ => (Status::Compatible, format!("{tag} allows {target}")),
        };
        if matches!(choice.basis, Basis::Listed) {
            self.suggest(verdict, package, release);
            verdict.reason.extend(verdict.needs_php.map(|php| format!(", on PHP {php} or later")));
            if verdict.direct {
                verdict.reason += ", and composer.json allows it (there is no locked release to go by)";
            }
        } else if is_locked && verdict.status == Status::Unknown && !package.is_held() {
            self.offers.refresh(package);
            let later = Versions::higher_than(release.rank);
            let proven = self
                .offers
                .fitting(package, &later)
                .find(|later| matches!(self.platform.claim(later), Claim::Supported));
            verdict.reason.extend(proven.map(|proven| format!("; {} names it", proven.tag)));
        } else if verdict.constraint.is_none()
            && self.settled.goal.demands.iter().any(|demand| demand.package == package.name)
        {
            verdict.suggested = (!is_locked).then(|| release.tag.to_string());
        }
    }

    /// A package that this release requires and that moves to another major, with that major.
    fn new_major_allowed_by(&self, release: &Release) -> Option<String> {
        let required = release.links.iter().filter(|link| link.kind == LinkKind::Require);
        required.filter(|_| !self.settled.goal.demands.is_empty()).find_map(|link| {
            let other = self.platform.catalog.package(&link.package);
            let major = versions::major_of(self.nearest.choices.get(&other.id)?.release.rank)?;
            (versions::major_of(other.locked.as_ref()?.rank)? != major).then(|| format!("{} {major}", other.name))
        })
    }

    fn suggest(&self, verdict: &mut Verdict, package: &Package, release: &Release) {
        let allowed = verdict.constraint.as_deref().and_then(|text| self.platform.catalog.versions(text));
        verdict.suggested = Some(release.tag.to_string());
        verdict.constraint_allows = allowed.as_ref().is_some_and(|allowed| allowed.contains(&release.rank));
        let present = match &package.locked {
            Some(locked) => Some(locked.rank),
            None => allowed
                .filter(|_| !verdict.constraint_allows)
                .and_then(|allowed| versions::first(&allowed))
                .as_ref()
                .map(PackageVersion::rank),
        };
        let new_major = versions::major_of(release.rank);
        verdict.crosses_major = present.is_some_and(|present| versions::major_of(present) != new_major);
        let new_major = new_major.filter(|_| verdict.crosses_major);
        verdict.upgrade_guide =
            new_major.and_then(|series| Advice::built_in().upgrade_guide(&verdict.name, series.major));
    }

    fn add_successor(&self, verdict: &mut Verdict, package: &Package, aside: Option<&SetAside>) {
        let abandoned = self.platform.catalog.abandoned(package);
        verdict.abandoned = abandoned.is_some();
        let advice = self.platform.laravel.and_then(|laravel| Advice::built_in().successor(&package.name, laravel));
        let is_removed = aside.is_some_and(|aside| aside.is_removed);
        if advice.is_some_and(|advice| advice.last_major.is_some()) && !is_removed {
            return;
        }
        verdict.successor = self.settled.successor(package);
        let is_superseded = match (advice, &verdict.successor) {
            (Some(advice), _) => {
                verdict.steps = &advice.steps;
                verdict.reason += &format!("; {}", advice.why);
                !advice.optional
            }
            (None, Some(successor)) => {
                verdict.reason += &format!("; it is abandoned in favour of {successor}");
                // Where the advice names a later Laravel version for the change, there is no hurry before it.
                verdict.status != Status::Upgrade && !Advice::built_in().mentions(&package.name)
            }
            (None, None) => {
                verdict.reason.extend(abandoned.map(|_| "; it is abandoned"));
                false
            }
        };
        if is_removed {
            // No release is to come of a package that has a successor, whatever gaps its list has.
            (verdict.status, verdict.excludes_target) = (Status::Replace, true);
            let successor = verdict.successor.as_deref().map(|name| self.platform.catalog.package(name));
            let Some(successor) = successor else { return };
            let choice = self.nearest.choices.get(&successor.id).filter(|choice| !matches!(choice.basis, Basis::Named));
            verdict.successor_version = choice.map(|choice| choice.release.tag.to_string());
            let rescued = self.settled.needs_later_php.iter().find(|(rescued, _)| rescued.id == successor.id);
            verdict.needs_php = rescued.map(|(_, php)| *php);
        } else if is_superseded && aside.is_none() {
            verdict.status = Status::Replace;
        }
    }
}
