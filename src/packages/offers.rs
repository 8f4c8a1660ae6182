//! The release of a package that the solver is offered for a set of versions.
//!
//! Unlike Composer, it must cope with lists that have gaps or end too early. A listed release always comes first. Only
//! where there is none may one be presumed, and only for a reason that [`Basis`] names.

use std::{borrow::Cow, cell::RefCell, ops::Bound, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    catalog::{Id, Package},
    platform::{Claim, Obstacle, Platform},
    versions::{self, Rank, Versions},
};
use crate::{
    kb::packages::{Advice, Link, LinkKind, LinkSet, LinkSetId, Listing, Release},
    version::{PackageVersion, Series, Stability},
};

/// Packages that test against the framework's next version do so in the last months before it comes out.
const MONTHS_OF_PREPARATION: u32 = 4;
/// Most packages that are kept up have followed a new Laravel by then.
const MONTHS_TO_FOLLOW: u32 = 3;
/// A major with no release for this long has ended.
const MONTHS_OF_SILENCE: u32 = 6;

#[derive(Debug, Clone)]
pub(super) enum Basis {
    Locked,
    Listed,
    /// A constraint names it. Nothing else is known about it.
    Named,
    /// It is presumed to follow this release, the last known one of its major, and to be rid of its obstacle.
    Continued(Rc<Release>, Rc<Obstacle>),
}

#[derive(Debug, Clone)]
pub(super) struct Choice {
    pub release: Release,
    pub basis: Basis,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Preference {
    /// What `composer update` takes.
    Newest,
    /// The locked release, else the newest.
    Locked,
    /// The locked release, else the first after it.
    Nearest,
}

/// Why a package is being chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Dependency,
    Required,
    /// The app does not have it yet, and so has no major to keep.
    Added,
    /// The user has named its major, and so vouches for it.
    Demanded,
}

/// The versions that something leaves possible of a package.
pub(super) type Limit = (Id, Versions);

/// All that a release's limits depend on: its package, its major, its links, and its version if they name that.
type ReleaseKey = (Option<Id>, Option<Series>, LinkSetId, Option<Rank>);

/// What the releases read so far ask for. The PHP version has no part in that.
#[derive(Default)]
pub(super) struct Asked {
    of_each: RefCell<FxHashMap<Id, Vec<Rc<Versions>>>>,
    /// The dependencies of releases that name the target. Their authors have installed them with it.
    vouched: RefCell<FxHashSet<Id>>,
    limits: RefCell<FxHashMap<ReleaseKey, Limits>>,
}

/// The links keep their id from being reused.
type Limits = (Rc<[Limit]>, LinkSet);

pub(super) struct Offers<'a> {
    pub platform: Platform<'a>,
    /// The packages for which a table had no answer, so that Composer's cache was asked.
    refreshed: RefCell<FxHashSet<Id>>,
    pub asked: Rc<Asked>,
    /// The last known release that was picked of each package, which each walk asks for again.
    picks: RefCell<FxHashMap<Id, (Versions, Preference, Choice)>>,
}

impl<'a> Offers<'a> {
    pub fn new(platform: Platform<'a>, asked: Rc<Asked>) -> Self {
        Self { platform, asked, refreshed: RefCell::default(), picks: RefCell::default() }
    }

    /// What a release of a package, or else the framework, asks of the packages whose releases are to be chosen.
    pub fn limits(&self, owner: Option<Id>, release: &Release) -> Rc<[Limit]> {
        let platform = &self.platform;
        let read = || {
            let names_target = matches!(platform.assess(release).claim, Claim::Supported) || owner.is_none();
            let limit = |link: &Link| {
                let allowed = platform.catalog.allowed(link, release)?;
                let package = platform.catalog.package(&link.package);
                if (package.is_held() && package.locked.is_none()) || owner == Some(package.id) {
                    return None;
                }
                let limit = (package.id, package.with_aliases(&allowed));
                if link.kind == LinkKind::Require || versions::is_open_ended(&allowed) {
                    self.note_ask(&package, allowed, names_target && link.kind == LinkKind::Require);
                }
                Some(limit)
            };
            let links = release.links.iter().filter(|link| link.kind != LinkKind::Replace);
            let limits = links.filter(|link| platform.is_solved_for(&link.package)).filter_map(limit);
            limits.chain(owner.and_then(|owner| self.lockstep_limit(&platform.catalog.get(owner), release))).collect()
        };
        let own_rank = release.links.iter().any(|link| link.constraint == "self.version").then_some(release.rank);
        let key = (owner, versions::major_of(release.rank), release.links.id(), own_rank);
        let mut known = self.asked.limits.borrow_mut();
        known.entry(key).or_insert_with(|| (read(), release.links.clone())).0.clone()
    }

    /// For a part of a monorepo that does not require it: the major that the rest has to be on, if it is installed.
    pub fn lockstep_limit(&self, package: &Package, release: &Release) -> Option<Limit> {
        let leader = Advice::built_in().lockstep.get(package.name.as_str()).filter(|_| package.origin.is_public())?;
        let leader = Some(self.platform.catalog.package(leader)).filter(|leader| !leader.is_held())?;
        let major = versions::of_series(versions::major_of(release.rank)?);
        Some((leader.id, major.union(&Versions::singleton(versions::ABSENT))))
    }

    pub fn note_ask(&self, package: &Package, allowed: Rc<Versions>, is_vouched_for: bool) {
        self.asked.of_each.borrow_mut().entry(package.id).or_default().push(allowed);
        if is_vouched_for {
            self.asked.vouched.borrow_mut().insert(package.id);
        }
    }

    /// The list that has been used for a package so far.
    pub fn listing<'p>(&self, package: &'p Package) -> &'p Listing {
        let catalog = self.platform.catalog;
        let is_refreshed = self.refreshed.borrow().contains(&package.id);
        is_refreshed.then(|| catalog.fresh_listing(package)).flatten().unwrap_or_else(|| catalog.listing(package))
    }

    /// Tells whether Composer's cache had something new.
    pub fn refresh(&self, package: &Package) -> bool {
        let is_first_time = self.refreshed.borrow_mut().insert(package.id);
        let has_news = is_first_time && self.platform.catalog.fresh_listing(package).is_some();
        if has_news {
            self.picks.borrow_mut().remove(&package.id);
        }
        has_news
    }

    /// What keeps the release that the app has from the target.
    pub fn locked_obstacle(&self, package: &Package) -> Option<Obstacle> {
        let (locked, platform) = (package.locked.as_ref()?, &self.platform);
        match platform.obstacle(&package.name, locked)? {
            // Composer has already fitted it to the locked framework, if need be through an alias.
            _ if platform.is_installed && platform.catalog.composer.locked(&package.name).is_some() => {
                platform.php_obstacle(locked)
            }
            Obstacle::Pinned(_)
                if platform
                    .pin(&package.name)
                    .is_some_and(|(_, pinned)| package.with_aliases(pinned).contains(&locked.rank)) =>
            {
                platform.assess(locked).obstacle.clone()
            }
            obstacle => Some(obstacle),
        }
    }

    pub fn locked_choice(&self, package: &Package, allowed: &Versions) -> Option<Choice> {
        let locked = package.locked.as_ref().filter(|locked| allowed.contains(&locked.rank))?;
        self.locked_obstacle(package).is_none().then(|| Choice { release: locked.clone(), basis: Basis::Locked })
    }

    pub fn pick(&self, package: &Package, allowed: &Versions, preference: Preference, role: Role) -> Option<Choice> {
        if let Some((asked, preferred, choice)) = self.picks.borrow().get(&package.id)
            && (*preferred, asked) == (preference, allowed)
        {
            return Some(choice.clone());
        }
        let locked = self.locked_choice(package, allowed);
        if package.is_held() || (locked.is_some() && preference != Preference::Newest) {
            return locked;
        }
        if self.listing(package).releases.is_empty() {
            self.refresh(package);
        }
        let listed = || {
            let release = self.listed(package, allowed, preference)?;
            Some(Choice { release, basis: Basis::Listed })
        };
        let known = [listed(), locked].into_iter().flatten().max_by_key(|choice| choice.release.rank);
        known
            .or_else(|| self.refresh(package).then(listed).flatten())
            .inspect(|known| {
                _ = self.picks.borrow_mut().insert(package.id, (allowed.clone(), preference, known.clone()))
            })
            .or_else(|| self.named(package, allowed))
            .or_else(|| self.before_the_list(package, allowed))
            .or_else(|| self.in_lockstep(package, allowed, role))
            .or_else(|| self.continued(package, allowed, role))
    }

    /// Releases with the same links nearly always fail for the same reason. So once the solver has turned down a few
    /// of them one by one, only the one at their far end is still offered.
    fn listed(&self, package: &Package, allowed: &Versions, preference: Preference) -> Option<Release> {
        const TRIES: usize = 3;
        let (releases, start) = (&self.listing(package).releases, package.locked.as_ref().map(floor));
        let is_turned_down =
            |release: &&Release| !allowed.contains(&release.rank) && allowed.contains(&(release.rank - 1));
        let mut left = Cow::Borrowed(allowed);
        loop {
            let is_upwards = preference == Preference::Nearest;
            let nearest =
                is_upwards.then(|| self.fitting(package, &left).find(|release| Some(release.rank) >= start)).flatten();
            let best = nearest.or_else(|| self.fitting(package, &left).next_back())?.clone();
            let is_alike = |release: &&Release| release.links.id() == best.links.id();
            let (before, after) = releases.split_at(releases.partition_point(|release| release.rank < best.rank));
            let first = before.len() - before.iter().rev().take_while(is_alike).count();
            let alike = || releases[first..before.len() + after.iter().take_while(is_alike).count()].iter();
            if allowed.iter().count() <= TRIES || alike().filter(is_turned_down).count() < TRIES {
                return Some(best);
            }
            let mut ends = alike().filter(|release| {
                release.stability >= Stability::Stable && (is_turned_down(release) || allowed.contains(&release.rank))
            });
            let far_end = if is_upwards { ends.next_back() } else { ends.next() };
            match far_end.filter(|release| self.fitting(package, &Versions::singleton(release.rank)).next().is_some()) {
                Some(release) if allowed.contains(&release.rank) => return Some(release.clone()),
                _ => {
                    let span = Versions::from_range_bounds(alike().next()?.rank..=alike().next_back()?.rank);
                    left = Cow::Owned(left.intersection(&span.complement()));
                }
            }
        }
    }

    /// The listed releases in a set that fit the platform, in order. Pre-releases only follow a pre-release.
    pub fn fitting<'p>(
        &'p self,
        package: &'p Package,
        allowed: &'p Versions,
    ) -> impl DoubleEndedIterator<Item = &'p Release> {
        let stability = match package.locked.as_ref().map(|locked| locked.stability) {
            Some(stability @ (Stability::Alpha | Stability::Beta | Stability::ReleaseCandidate)) => stability,
            _ => Stability::Stable,
        };
        let releases = &self.listing(package).releases;
        // Long runs of releases share the links that rule them out.
        let mut unfit = None;
        let may_fit = move |release: &&Release| {
            let links = Some(release.links.id());
            if unfit == links || !allowed.contains(&release.rank) {
                return false;
            }
            // PHP rules out most, and is one link.
            let is_unfit =
                self.platform.php_obstacle(release).is_some() || self.platform.assess(release).obstacle.is_some();
            unfit = links.filter(|_| is_unfit);
            unfit.is_none()
        };
        between_ends(releases, allowed).iter().filter(may_fit).filter(move |release| {
            release.stability >= stability
                && package.locked.as_ref().is_none_or(|locked| locked.rank != release.rank)
                && self.platform.obstacle(&package.name, release).is_none()
                && !self.is_withdrawn(releases, release)
        })
    }

    /// Whether a later release shows that this one's support of the target was a mistake.
    fn is_withdrawn(&self, releases: &[Release], release: &Release) -> bool {
        let is_behind = |later: Option<&Release>| {
            later.is_some_and(|later| matches!(self.platform.assess(later).claim, Claim::OnlyEarlier))
        };
        is_behind(major_of(releases, release.rank).last())
            || (!matches!(self.platform.assess(release).claim, Claim::Supported) && is_behind(releases.last()))
    }

    /// Whether its major ended long before the target came out, so that its support was a guess.
    pub fn is_speculative(&self, package: &Package, release: &Release) -> bool {
        let major = major_of(&self.listing(package).releases, release.rank);
        let ended = major.iter().filter_map(|release| month(&release.date)).max();
        major.last().is_some_and(|last| !last.date.is_empty() && !matches!(self.platform.claim(last), Claim::Silent))
            && ended.is_some_and(|ended| Some(ended + MONTHS_OF_PREPARATION) < month(self.platform.released))
    }

    /// Whether a release that fits may be missing from the list.
    pub fn is_uncertain(&self, package: &Package) -> bool {
        let listing = self.listing(package);
        listing.has_gaps || month(&listing.as_of) < month(self.platform.released).map(|month| month + MONTHS_TO_FOLLOW)
    }

    /// A version that some constraint names, where nothing is known of that stretch of the package's history.
    fn named(&self, package: &Package, allowed: &Versions) -> Option<Choice> {
        let listing = self.listing(package);
        let is_unexplored = |version: &PackageVersion| {
            let rank = version.rank();
            let later = &listing.releases[listing.releases.partition_point(|release| release.rank < rank)..];
            let is_ruled_out_by = |next: &Release| {
                versions::major_of(next.rank) == versions::major_of(rank)
                    || !listing.has_gaps
                    || matches!(self.platform.claim(next), Claim::OnlyEarlier)
            };
            allowed.contains(&rank)
                && package.locked.as_ref().is_none_or(|locked| locked.rank < rank)
                && !later.iter().find(|release| release.stability >= Stability::Stable).is_some_and(is_ruled_out_by)
        };
        // The parts of a monorepo require one another at their own version, and are much alike from one to the next.
        if let Some(&rank) = allowed.as_singleton().filter(|&&rank| versions::stable(rank).rank() == rank) {
            let known = major_of(&listing.releases, rank).iter().chain(&package.locked);
            let before = known.filter(|release| release.rank <= rank).max_by_key(|release| release.rank);
            if let Some(before) = before.filter(|before| versions::major_of(before.rank) == versions::major_of(rank)) {
                let is_missing = before.rank < rank && self.is_uncertain(package);
                return is_missing
                    .then(|| Choice { release: self.after(before, &versions::stable(rank)), basis: Basis::Named });
            }
        }
        let asks = self.asked.of_each.borrow();
        // `>=2` tells only that there is something from 2 on, which a listed release may be.
        let is_telling =
            |ask: &&Rc<Versions>| !versions::is_open_ended(ask) || within(&listing.releases, ask).next().is_none();
        let asked = asks
            .get(&package.id)
            .into_iter()
            .flatten()
            .filter(is_telling)
            .filter_map(|ask| versions::highest_named(ask));
        let is_new_major = |version: &PackageVersion| {
            let is_later = |locked: &Release| versions::major_of(locked.rank) < versions::major_of(version.rank());
            package.locked.as_ref().is_none_or(|locked| is_later(locked) && !versions::is_open_ended(allowed))
        };
        let lowest = || {
            versions::first(allowed)
                .filter(|first| listing.releases.is_empty() && is_new_major(first) && is_unexplored(first))
        };
        let version = asked.chain(self.symfony_release(package)).filter(is_unexplored).max().or_else(lowest)?;
        Some(Choice {
            release: Release::new(&version.to_string(), &version, "", LinkSet::default()),
            basis: Basis::Named,
        })
    }

    /// A list with gaps may have only late releases of a major, which need a later PHP. The first that a constraint
    /// names did not, and that is no reason to raise the app's PHP.
    fn before_the_list(&self, package: &Package, allowed: &Versions) -> Option<Choice> {
        let listing = self.listing(package);
        let is_too_new = |release: &Release| {
            self.platform.assess(release).obstacle.as_ref().and_then(|why| self.platform.php_needed(why)).is_some()
        };
        let earliest =
            within(&listing.releases, allowed).next().filter(|release| listing.has_gaps && is_too_new(release))?;
        let asks = self.asked.of_each.borrow();
        let named = asks
            .get(&package.id)?
            .iter()
            .filter(|ask| !versions::is_open_ended(ask))
            .filter_map(|ask| versions::first(ask));
        let version = named.filter(|version| allowed.contains(&version.rank())).max()?;
        let is_missing = version.rank() < earliest.rank
            && package.locked.as_ref().is_none_or(|locked| locked.rank < version.rank())
            && major_of(&listing.releases, version.rank()).first().is_none_or(is_too_new);
        is_missing.then(|| Choice {
            release: Release::new(&version.to_string(), &version, "", LinkSet::default()),
            basis: Basis::Named,
        })
    }

    /// A part of a monorepo has a release beside each of another part, also where its own list lacks that.
    fn in_lockstep(&self, package: &Package, allowed: &Versions, role: Role) -> Option<Choice> {
        let (catalog, listed) = (self.platform.catalog, &self.listing(package).releases);
        let known = || listed.iter().chain(&package.locked);
        let is_to_a_part = |link: &&Link| link.kind == LinkKind::Require && link.constraint == "self.version";
        let required = known().max_by_key(|release| release.rank)?.links.iter().find(is_to_a_part);
        let leader = Advice::built_in().lockstep.get(package.name.as_str()).map(String::as_str);
        let sibling = catalog.package(leader.or(required.map(|link| link.package.as_str()))?);
        if !self.is_uncertain(package) || catalog.abandoned(package).is_some() {
            return None;
        }
        let later = Versions::strictly_higher_than(known().map(|release| release.rank).min()?);
        let mut firsts: Vec<&Release> = self.fitting(&sibling, &later).collect();
        firsts.dedup_by_key(|release| versions::major_of(release.rank));
        let kept = self.continued(&sibling, allowed, role).filter(|_| role != Role::Dependency);
        let mut candidates: Vec<&Release> = kept.iter().map(|kept| &kept.release).chain(firsts).collect();
        candidates.sort_by_key(|release| release.rank);

        candidates.into_iter().filter(|beside| allowed.contains(&beside.rank)).find_map(|beside| {
            let last = known().filter(|release| versions::major_of(release.rank) == versions::major_of(beside.rank));
            let last = last.max_by_key(|release| release.rank);
            if last.is_some_and(|last| last.rank >= beside.rank) {
                return None;
            }
            let is_kept = kept.as_ref().is_some_and(|kept| kept.release.rank == beside.rank);
            let basis = match last.and_then(|last| Some((last, self.platform.obstacle(&package.name, last)?))) {
                Some((last, obstacle)) if is_kept => Basis::Continued(Rc::new(last.clone()), Rc::new(obstacle)),
                _ => Basis::Named,
            };
            let version = versions::stable(beside.rank);
            let inherited = last.map(|last| self.after(last, &version).links).unwrap_or_default();
            let others = inherited.iter().filter(|link| link.package != sibling.name && !is_to_a_part(link)).cloned();
            let (package, constraint) = (sibling.name.clone(), format!("^{}", beside.tag).into());
            let links = others.chain([Link { kind: LinkKind::Require, package, constraint }]).collect();
            Some(Choice { release: Release { links, date: "".into(), ..beside.clone() }, basis })
        })
    }

    /// Symfony releases all its components together, so each has a release beside the framework's own.
    fn symfony_release(&self, package: &Package) -> Option<PackageVersion> {
        // Symfony's other packages, such as the polyfills, count their own versions and are still below this.
        const FIRST_MAJOR_IN_RANGE: u32 = 4;
        let is_component = package.name.starts_with("symfony/")
            && !package.name.ends_with("-contracts")
            && versions::major_of(package.locked.as_ref()?.rank)?.major >= FIRST_MAJOR_IN_RANGE;
        let (major, minor) = versions::first(self.platform.pin("symfony/http-kernel")?.1)?.major_minor()?;
        is_component.then(|| PackageVersion::stable(major, minor, 0))
    }

    /// The release after the last known one, where it is likely that there is one and that it fits.
    fn continued(&self, package: &Package, allowed: &Versions, role: Role) -> Option<Choice> {
        let (platform, releases) = (&self.platform, &self.listing(package).releases);
        let locked = package.locked.as_ref().filter(|locked| allowed.contains(&locked.rank));
        let last =
            within(releases, allowed).next_back().into_iter().chain(locked).max_by_key(|release| release.rank)?;
        let obstacle = platform.obstacle(&package.name, last)?;
        let next = versions::next_patch(last.rank);
        let is_open = major_of(releases, last.rank).last().is_none_or(|known| known.rank <= last.rank)
            && last.stability > Stability::Dev
            && self.is_uncertain(package)
            && platform.catalog.abandoned(package).is_none()
            && platform.php_needed(&obstacle).is_none()
            && !matches!(platform.claim(last), Claim::OnlyLater);
        let is_newest = releases.last().is_none_or(|newest| newest.rank <= last.rank);
        let is_vouched_for = role == Role::Dependency && is_newest && self.asked.vouched.borrow().contains(&package.id);
        let is_likely = match &obstacle {
            _ if role == Role::Added => false,
            Obstacle::Absorbed | Obstacle::Pinned(_) => false,
            Obstacle::Framework(_) if role == Role::Demanded => is_newest || self.is_kept_up(package, last),
            Obstacle::Framework(link) => {
                is_vouched_for || (platform.allows_previous_laravel(link, last) && self.is_kept_up(package, last))
            }
            // Nearly every library gained the next PHP in a minor release, which `composer update` takes unasked.
            Obstacle::Php(_) | Obstacle::Composer(_) => role != Role::Required && is_newest,
            Obstacle::Library { .. } => is_vouched_for || (role != Role::Required && releases.is_empty()),
        };
        (is_open && is_likely && allowed.contains(&next.rank())).then(|| Choice {
            release: self.after(last, &next),
            basis: Basis::Continued(Rc::new(last.clone()), Rc::new(obstacle)),
        })
    }

    /// Whether a major was still getting releases, beside a later one, when the list ends.
    fn is_kept_up(&self, package: &Package, last: &Release) -> bool {
        let listing = self.listing(package);
        let last_known = major_of(&listing.releases, last.rank).iter().chain([last]);
        let Some(latest) = last_known.filter_map(|release| month(&release.date)).max() else { return false };
        let later_majors = Versions::strictly_higher_than(last.rank);
        let stable = within(&listing.releases, &later_majors).filter(|release| release.stability >= Stability::Stable);
        let succeeded = stable.filter_map(|release| month(&release.date)).min();
        // One release after a long silence is a security fix, and no sign of life.
        let is_lone = matches!(major_of(&listing.releases, last.rank), [.., before, _] if month(&before.date).is_some_and(|before| before + MONTHS_OF_SILENCE < latest));
        succeeded.is_some_and(|succeeded| succeeded < latest)
            && !is_lone
            && Some(latest + MONTHS_OF_SILENCE) >= month(&listing.as_of)
            // One that went on for long without the target is not going to add it.
            && month(self.platform.released).is_some_and(|released| latest <= released + MONTHS_TO_FOLLOW)
            && self.fitting(package, &later_majors).next().is_some()
    }

    /// A presumed release: like a known one, but without what keeps that from the platform.
    fn after(&self, known: &Release, version: &PackageVersion) -> Release {
        let links = known.links.iter().filter(|link| !self.platform.is_at_fault(link, known));
        Release::new(&version.to_string(), version, "", links.cloned().collect::<LinkSet>())
    }
}

/// The lowest version that is no downgrade from a release. A branch such as `2.x-dev` may be tagged as any 2.
pub(super) fn floor(release: &Release) -> Rank {
    const BRANCH_TIP: u32 = 9_999_999;
    match PackageVersion::numbers_of(release.rank) {
        [major, BRANCH_TIP, _] => PackageVersion::stable(major, 0, 0).rank(),
        [major, minor, BRANCH_TIP] => PackageVersion::stable(major, minor, 0).rank(),
        _ => release.rank,
    }
}

pub(super) fn within<'r>(
    releases: &'r [Release],
    allowed: &'r Versions,
) -> impl DoubleEndedIterator<Item = &'r Release> {
    between_ends(releases, allowed).iter().filter(|release| allowed.contains(&release.rank))
}

fn between_ends<'r>(releases: &'r [Release], allowed: &Versions) -> &'r [Release] {
    let position = |bound: Bound<&Rank>, is_before: fn(&Rank, &Rank) -> bool| match bound {
        Bound::Included(rank) | Bound::Excluded(rank) => {
            Some(releases.partition_point(|release| is_before(&release.rank, rank)))
        }
        Bound::Unbounded => None,
    };
    let span = allowed.bounding_range().map_or(0..0, |(low, high)| {
        position(low, Rank::lt).unwrap_or(0)..position(high, Rank::le).unwrap_or(releases.len())
    });
    releases.get(span).unwrap_or_default()
}

/// The releases that share a major with a version.
pub(super) fn major_of(releases: &[Release], rank: Rank) -> &[Release] {
    let major = versions::major_of(rank);
    let from_major = &releases[releases.partition_point(|release| versions::major_of(release.rank) < major)..];
    &from_major[..from_major.partition_point(|release| versions::major_of(release.rank) == major)]
}

fn month(date: &str) -> Option<u32> {
    Some(date.get(..4)?.parse::<u32>().ok()? * 12 + date.get(5..7)?.parse::<u32>().ok()?)
}
