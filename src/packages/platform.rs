//! What a Laravel and a PHP version ask of a single release.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{
    catalog::{Catalog, locked_release},
    versions::{self, Rank, Versions},
};
use crate::{
    kb::{
        Index,
        packages::{Link, LinkKind, LinkSet, LinkSetId, Listing, Release, Releases},
    },
    version::{FRAMEWORK, PHP, PLUGIN_API, PackageVersion, Series},
};

/// Why a release cannot be installed, whatever is chosen for other packages.
#[derive(Debug, Clone)]
pub(super) enum Obstacle {
    /// Its link to the framework, or to one of its components, excludes the target.
    Framework(Link),
    /// Its link to a library excludes all that the framework accepts.
    Library {
        link: Link,
        framework: Link,
    },
    Php(Link),
    /// It is a plugin for Composer 1, which Packagist no longer serves.
    Composer(Link),
    /// The framework's link to the package excludes this release.
    Pinned(Link),
    /// The framework replaces the package.
    Absorbed,
}

/// What a release says about the target's Laravel version.
#[derive(Debug, Clone)]
pub(super) enum Claim {
    Silent,
    /// It allows every future version, and so says nothing about this one.
    OpenEnded(Link),
    Supported,
    OnlyEarlier,
    OnlyLater,
    Invalid(Link),
}

/// What follows from a release's links.
pub(super) struct Assessment {
    /// The weightiest one. PHP comes last.
    pub obstacle: Option<Obstacle>,
    pub claim: Claim,
    /// Keeps the id by which this is found again from being reused.
    _links: LinkSet,
}

pub(super) struct Platform<'a> {
    pub catalog: &'a Catalog<'a>,
    /// None for a project without Laravel.
    pub laravel: Option<Series>,
    pub php: Series,
    /// The day on which the Laravel version came out, or else PHP.
    pub released: &'static str,
    /// The locked release if that is to stay, else the newest one known.
    pub framework: Release,
    /// The lock file already has this Laravel.
    pub is_installed: bool,
    newest_php: Series,
    laravel_releases: Versions,
    /// The last patch release that this PHP will have.
    php_release: Rank,
    /// The framework's links, each with what it allows. A package that it replaces has no such set.
    pins: FxHashMap<SmolStr, (Link, Option<Rc<Versions>>)>,
    assessments: RefCell<FxHashMap<LinkSetId, Rc<Assessment>>>,
}

impl<'a> Platform<'a> {
    /// `keeps_framework` leaves the locked release in place, if it is of this Laravel.
    pub fn new(catalog: &'a Catalog<'a>, laravel: Option<Series>, php: Series, keeps_framework: bool) -> Self {
        let index = Index::built_in();
        let facts = laravel.and_then(|laravel| index.laravel(laravel));
        let laravel_releases = laravel.map_or_else(Versions::empty, versions::of_series);
        let is_target = |release: &Release| laravel_releases.contains(&release.rank);
        let newest_in = |listing: Arc<Listing>| listing.releases.iter().rfind(|release| is_target(release)).cloned();
        let newest = catalog.releases.listing(FRAMEWORK).and_then(newest_in);
        let newest = newest.or_else(|| newest_in(Releases::built_in_listing(FRAMEWORK)?));
        let newest = newest.or_else(|| newest_in(laravel.and_then(|_| Releases::more_frameworks())?));
        let installed = catalog.composer.locked(FRAMEWORK).map(locked_release).filter(is_target);
        let is_installed = installed.is_some() || (laravel.is_none() && catalog.composer.lock.is_some());

        let components = newest.iter().flat_map(|newest| newest.links.iter().filter(|link| is_component(link)));
        let components: Vec<Link> = components.cloned().collect();
        let framework = installed
            .filter(|installed| keeps_framework || newest.as_ref().is_none_or(|newest| newest.rank < installed.rank))
            .or(newest)
            .unwrap_or_else(|| {
                let first = laravel.map_or(PackageVersion::LOWEST, Series::first_release);
                Release::new(&first.to_string(), &first, "", LinkSet::default())
            });
        let pins = components.iter().chain(framework.links.iter());
        let pins = pins.map(|link| (link.package.clone(), (link.clone(), catalog.allowed(link, &framework))));
        Self {
            catalog,
            laravel,
            php,
            released: facts.map(|facts| facts.comes_out()).or_else(|| Some(&index.php(php)?.released)).unwrap_or(""),
            is_installed,
            newest_php: facts.map_or(php, |facts| facts.php.max),
            laravel_releases,
            php_release: PackageVersion::stable(php.major, php.minor.unwrap_or(0), 99).rank(),
            pins: pins.collect(),
            framework,
            assessments: RefCell::default(),
        }
    }

    /// The framework's own link to a package, and what that allows.
    pub fn pin(&self, package: &str) -> Option<(&Link, &Versions)> {
        let (link, allowed) = self.pins.get(package)?;
        Some((link, allowed.as_deref()?))
    }

    pub fn replaces(&self, package: &str) -> bool {
        self.pins.get(package).is_some_and(|(link, _)| link.kind == LinkKind::Replace)
    }

    /// Whether it is the framework, or a component that shares its version.
    pub fn is_framework(&self, package: &str) -> bool {
        self.laravel.is_some()
            && (package == FRAMEWORK || (package.starts_with("illuminate/") && self.replaces(package)))
    }

    /// Whether a release of it has to be chosen.
    pub fn is_solved_for(&self, package: &str) -> bool {
        !self.catalog.is_virtual(package) && !self.replaces(package) && !self.is_framework(package)
    }

    pub fn obstacle(&self, package: &str, release: &Release) -> Option<Obstacle> {
        match (self.pins.get(package), &self.assess(release).obstacle) {
            (Some((link, _)), _) if link.kind == LinkKind::Replace => Some(Obstacle::Absorbed),
            (_, obstacle @ Some(Obstacle::Framework(_))) => obstacle.clone(),
            (Some((link, Some(pinned))), _) if !pinned.contains(&release.rank) => Some(Obstacle::Pinned(link.clone())),
            (_, obstacle) => obstacle.clone(),
        }
    }

    pub fn php_obstacle(&self, release: &Release) -> Option<Obstacle> {
        let mut links = release.links.iter().filter(|link| link.package == PHP);
        links.find(|link| self.is_at_fault(link, release)).cloned().map(Obstacle::Php)
    }

    pub fn claim(&self, release: &Release) -> Claim {
        self.assess(release).claim.clone()
    }

    /// Most neighbouring releases share their links, which are judged once for all of them.
    pub fn assess(&self, release: &Release) -> Rc<Assessment> {
        let assess = || {
            let obstacle = self.link_obstacle(release);
            Rc::new(Assessment { obstacle, claim: self.read_claim(release), _links: release.links.clone() })
        };
        self.assessments.borrow_mut().entry(release.links.id()).or_insert_with(assess).clone()
    }

    fn link_obstacle(&self, release: &Release) -> Option<Obstacle> {
        let at_fault = release.links.iter().filter(|link| self.is_at_fault(link, release));
        let link = at_fault.min_by_key(|link| (!self.is_framework(&link.package), link.package == PHP))?.clone();
        Some(match self.pin(&link.package) {
            _ if link.package == PHP => Obstacle::Php(link),
            _ if link.package == PLUGIN_API => Obstacle::Composer(link),
            Some((framework, _)) => Obstacle::Library { link, framework: framework.clone() },
            None => Obstacle::Framework(link),
        })
    }

    /// Whether a link rules out this PHP, this Laravel, Composer 2, or all that the framework accepts of a library.
    pub fn is_at_fault(&self, link: &Link, owner: &Release) -> bool {
        let allowed = || self.catalog.allowed(link, owner);
        if link.package == PHP {
            return allowed().is_some_and(|allowed| !allowed.contains(&self.php_release));
        }
        match self.pin(&link.package) {
            _ if link.package == PLUGIN_API => {
                allowed().is_some_and(|allowed| allowed.is_disjoint(&versions::of_series(Series::major(2))))
            }
            // Two conflicts agree on leaving the package out, so they are never disjoint.
            Some((_, pinned)) => {
                let with_aliases = |allowed: Rc<Versions>| self.catalog.package(&link.package).with_aliases(&allowed);
                allowed()
                    .is_some_and(|allowed| allowed.is_disjoint(pinned) && with_aliases(allowed).is_disjoint(pinned))
                    && !self.catalog.is_virtual(&link.package)
            }
            None if self.is_framework(&link.package) => {
                allowed().is_some_and(|allowed| allowed.is_disjoint(&self.laravel_releases))
            }
            None => false,
        }
    }

    /// A later PHP with which the obstacle goes away, whether or not the target supports it.
    pub fn php_needed(&self, obstacle: &Obstacle) -> Option<Series> {
        let Obstacle::Php(link) = obstacle else { return None };
        let later = self.catalog.versions(&link.constraint)?.intersection(&Versions::higher_than(self.php_release));
        Series::of(PHP, &versions::first(&later)?).filter(|php| link.kind == LinkKind::Require && *php > self.php)
    }

    /// Whether a link to the framework allows the Laravel before the target.
    pub fn allows_previous_laravel(&self, link: &Link, owner: &Release) -> bool {
        let previous =
            Index::built_in().laravel_versions_covered.iter().rfind(|version| Some(**version) < self.laravel);
        let allowed = self.catalog.allowed(link, owner).zip(previous);
        allowed.is_some_and(|(allowed, previous)| !allowed.is_disjoint(&versions::of_series(*previous)))
    }

    /// The releases of this Laravel that all of these allow.
    pub fn laravel_allowed_by<'r>(&self, releases: impl Iterator<Item = &'r Release>) -> Versions {
        let links = releases.flat_map(|release| release.links.iter().map(move |link| (link, release)));
        let links = links.filter(|(link, _)| self.is_framework(&link.package));
        let allowed = links.filter_map(|(link, release)| self.catalog.allowed(link, release));
        allowed.fold(self.laravel_releases.clone(), |all, allowed| all.intersection(&allowed))
    }

    pub fn supports_php(&self, php: Series) -> bool {
        php <= self.newest_php
    }

    fn read_claim(&self, release: &Release) -> Claim {
        let mut claim = Claim::Silent;
        for link in
            release.links.iter().filter(|link| link.kind != LinkKind::Replace && self.is_framework(&link.package))
        {
            let Some(allowed) = self.catalog.allowed(link, release) else { return Claim::Invalid(link.clone()) };
            if allowed.is_disjoint(&self.laravel_releases) {
                let has_later = !allowed.is_disjoint(&Versions::higher_than(self.framework.rank));
                return if has_later { Claim::OnlyLater } else { Claim::OnlyEarlier };
            }
            match claim {
                _ if !versions::is_open_ended(&allowed) => claim = Claim::Supported,
                Claim::Silent if link.kind == LinkKind::Require => claim = Claim::OpenEnded(link.clone()),
                _ => {}
            }
        }
        claim
    }
}

fn is_component(link: &Link) -> bool {
    link.kind == LinkKind::Replace && link.package.starts_with("illuminate/")
}
