//! What is known about each package of one app, whatever the target.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::versions::{self, Rank, Versions};
use crate::{
    kb::packages::{Link, LinkKind, ListSource, Listing, Release, Releases},
    project::{Composer, LockedPackage, Origin, workers},
    version::{FRAMEWORK, PHP, PLUGIN_API, PackageVersion},
};

/// A package's place in the catalog.
pub(super) type Id = usize;

/// Reads each package's releases and each constraint once, and only when they are asked for.
pub(super) struct Catalog<'a> {
    pub composer: &'a Composer,
    pub releases: &'a Releases,
    /// Names that stand for something other than a package of that name.
    provided: FxHashSet<&'a str>,
    ids: RefCell<FxHashMap<SmolStr, Id>>,
    packages: RefCell<Vec<Rc<Package>>>,
    /// By their text. The same few recur in most releases.
    constraints: RefCell<FxHashMap<SmolStr, Option<Rc<Versions>>>>,
}

pub(super) struct Package {
    pub id: Id,
    pub name: SmolStr,
    pub origin: Origin,
    /// The release that the app has.
    pub locked: Option<Release>,
    /// Other versions by which the locked release meets a constraint.
    aliases: Vec<Rank>,
    listing: OnceCell<Arc<Listing>>,
    fresh_listing: OnceCell<Option<Arc<Listing>>>,
}

impl Package {
    /// No other release may take the place of the one that the app has.
    pub fn is_held(&self) -> bool {
        !matches!(self.origin, Origin::Public | Origin::Private)
    }

    /// The same set, with the locked release if one of its aliases is in it.
    pub fn with_aliases(&self, allowed: &Versions) -> Versions {
        match &self.locked {
            Some(locked) if self.aliases.iter().any(|alias| allowed.contains(alias)) => {
                allowed.union(&Versions::singleton(locked.rank))
            }
            _ => allowed.clone(),
        }
    }
}

impl<'a> Catalog<'a> {
    pub fn new(releases: &'a Releases, composer: &'a Composer) -> Self {
        let others = composer.locked_packages().filter(|package| package.name != FRAMEWORK);
        let stand_ins = others.flat_map(|package| [&package.replace, &package.provide]);
        let stand_ins = stand_ins.chain([&composer.manifest.replace, &composer.manifest.provide]);
        let names = stand_ins.flat_map(|links| links.iter()).map(|(name, _)| name);
        let is_replaced =
            |name: &&str| composer.locked(name).is_none() || composer.manifest.replace.get(name).is_some();
        let (ids, packages, constraints) = Default::default();
        Self { composer, releases, provided: names.filter(is_replaced).collect(), ids, packages, constraints }
    }

    /// For work that needs the list of nearly every locked package: an idle worker, if there is one, parses them meanwhile.
    pub fn reading_ahead<T>(&self, work: impl FnOnce() -> T) -> T {
        let (composer, releases, is_done) = (self.composer, self.releases, AtomicBool::new(false));
        // The work goes through those that the app requires from the first to the last, and then through the others.
        let mut names: Vec<&str> = composer.requirements().map(|(name, _)| name).collect();
        names.reverse();
        let locked = composer.locked_packages().map(|package| package.name.as_str());
        names.extend(locked.filter(|name| composer.requirement(name).is_none()));
        workers().in_place_scope(|scope| {
            let needed = names.iter().take_while(|_| !is_done.load(Relaxed));
            scope.spawn(|_| needed.for_each(|name| _ = releases.listing(name)));
            let outcome = work();
            is_done.store(true, Relaxed);
            outcome
        })
    }

    /// About how many packages a solution has.
    pub fn expected_size(&self) -> usize {
        self.composer.locked_packages().count()
    }

    pub fn is_virtual(&self, name: &str) -> bool {
        name == PHP || name == PLUGIN_API || name.ends_with("-implementation") || self.provided.contains(name)
    }

    pub fn get(&self, id: Id) -> Rc<Package> {
        self.packages.borrow()[id].clone()
    }

    pub fn package(&self, name: &str) -> Rc<Package> {
        if let Some(&id) = self.ids.borrow().get(name) {
            return self.get(id);
        }
        let (locked, local) = (self.composer.locked(name), self.composer.local_package(name));
        let mut release = locked.or(local.map(|(_, local)| local)).map(locked_release);
        if let (Some(release), Some((_, local))) = (&mut release, local) {
            release.links = locked_release(local).links;
        }
        let aliases = locked.into_iter().flat_map(LockedPackage::versions).map(|version| version.rank());
        let package = Rc::new(Package {
            id: self.ids.borrow().len(),
            name: name.into(),
            origin: self.composer.origin(name),
            aliases: aliases.filter(|rank| release.as_ref().is_some_and(|release| release.rank != *rank)).collect(),
            locked: release,
            listing: OnceCell::new(),
            fresh_listing: OnceCell::new(),
        });
        self.ids.borrow_mut().insert(package.name.clone(), package.id);
        self.packages.borrow_mut().push(package.clone());
        package
    }

    /// Has no releases if the package is not known. For a fork or a branch, these are upstream's.
    pub fn listing<'p>(&self, package: &'p Package) -> &'p Arc<Listing> {
        // A public package of the same name says nothing about a private one.
        let is_its_own = |listing: &Arc<Listing>| {
            package.origin != Origin::Private || matches!(listing.source, ListSource::Imported | ListSource::Repository)
        };
        package.listing.get_or_init(|| self.releases.listing(&package.name).filter(is_its_own).unwrap_or_default())
    }

    /// The same with what Composer's cache adds, if it adds anything.
    pub fn fresh_listing<'p>(&self, package: &'p Package) -> Option<&'p Arc<Listing>> {
        let read = || (package.origin != Origin::Private).then(|| self.releases.fresher_listing(&package.name))?;
        package.fresh_listing.get_or_init(read).as_ref()
    }

    /// None if the constraint is invalid.
    pub fn versions(&self, constraint: &str) -> Option<Rc<Versions>> {
        if let Some(known) = self.constraints.borrow().get(constraint) {
            return known.clone();
        }
        let parsed = constraint.parse().ok().map(|constraint| Rc::new(versions::of(&constraint)));
        self.constraints.borrow_mut().insert(constraint.into(), parsed.clone());
        parsed
    }

    /// The versions that a link of `owner` leaves possible; none if its constraint is invalid.
    pub fn allowed(&self, link: &Link, owner: &Release) -> Option<Rc<Versions>> {
        match link.kind {
            LinkKind::Require if link.constraint == "self.version" => Some(Rc::new(Versions::singleton(owner.rank))),
            LinkKind::Require => self.versions(&link.constraint),
            LinkKind::Conflict => {
                // Branches cannot be told apart here, so a conflict with one does not rule out the others.
                let branches = Versions::singleton(PackageVersion::BRANCH_RANK);
                Some(Rc::new(self.versions(&link.constraint)?.complement().union(&branches)))
            }
            LinkKind::Replace => None,
        }
    }

    /// If the package is abandoned, what its authors name in its place, which may be empty.
    pub fn abandoned(&self, package: &Package) -> Option<SmolStr> {
        let fresh = package.fresh_listing.get().and_then(|listing| listing.as_ref()?.abandoned.as_deref());
        let locked = self.composer.locked(&package.name).and_then(LockedPackage::abandoned);
        locked.or(fresh).or_else(|| self.releases.abandoned(&package.name)).map(SmolStr::new)
    }
}

pub(super) fn locked_release(package: &LockedPackage) -> Release {
    let groups = LinkKind::ALL.into_iter().zip([&package.require, &package.conflict, &package.replace]);
    let links = groups.flat_map(|(kind, links)| {
        links.iter().filter_map(move |(name, constraint)| {
            let on_platform = || Link::platform_name(name, |other| links.get(other).is_some());
            let name = name.contains('/').then_some(name).or_else(on_platform)?;
            Some(Link { kind, package: name.into(), constraint: constraint.into() })
        })
    });
    let version = package.parsed_version().unwrap_or_else(|| PackageVersion::Branch(package.version.clone()));
    let date = package.time.as_deref().and_then(|time| time.get(..10)).unwrap_or_default();
    Release::new(&package.version, &version, date, links.collect())
}
