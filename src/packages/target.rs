//! What a Laravel and a PHP version ask of a single release.

use std::{cell::RefCell, rc::Rc};

use rustc_hash::FxHashMap;

use crate::{
    api::{FRAMEWORK, PHP},
    kb::{
        Index, KnowledgeBase,
        packages::{Link, LinkKind, Release, Releases},
    },
    project::{Composer, LockedPackage},
    version::{Constraint, PackageVersion, Series},
};

/// Why a release cannot stay.
#[derive(Debug, Clone, Copy)]
pub(super) enum Obstacle<'a> {
    /// Its link to the framework, or to one of its components, excludes the target.
    Framework(Link<'a>),
    /// Its link to a library excludes all that the framework accepts.
    Library {
        own: Link<'a>,
        framework: Link<'a>,
    },
    Php(Link<'a>),
    /// The framework's link to the package excludes this release.
    Pinned(Link<'a>),
    /// The framework replaces the package.
    Absorbed,
    /// Another package needs a later release of it.
    Demanded {
        by: &'a str,
        link: Link<'a>,
    },
    /// Its link to another package allows only releases that have been left behind.
    Outdated(Link<'a>),
    /// It requires a package that excludes the target.
    Dependency(&'a str),
}

impl Obstacle<'_> {
    /// Whether it follows from the target alone, whatever is chosen for other packages.
    pub fn is_proof(self) -> bool {
        !matches!(self, Self::Demanded { .. } | Self::Outdated(_) | Self::Dependency(_))
    }
}

/// What a release says about the target's Laravel version.
#[derive(Debug, Clone, Copy)]
pub(super) enum Claim<'a> {
    Silent,
    /// It allows every future version, and so says nothing about this one.
    OpenEnded(Link<'a>),
    Supported,
    OnlyEarlier,
    OnlyLater,
    Invalid(Link<'a>),
}

pub(super) struct Target<'a> {
    pub laravel: Series,
    pub php: Series,
    /// The day on which the Laravel version came out.
    pub released: &'static str,
    /// The locked release if that is of the target's version, else the newest one known.
    pub framework: Release<'a>,
    pub is_installed: bool,
    newest_php: Series,
    laravel_releases: Constraint,
    php_releases: Constraint,
    framework_links: FxHashMap<&'a str, Link<'a>>,
    /// The same few constraints recur in most releases.
    parsed: RefCell<ParsedConstraints<'a>>,
}

type ParsedConstraints<'a> = FxHashMap<(bool, &'a str), Option<Rc<Constraint>>>;

impl<'a> Target<'a> {
    /// None for a Laravel version that is not known.
    pub fn new(kb: &'a KnowledgeBase, composer: &'a Composer, laravel: Series, php: Series) -> Option<Self> {
        let facts = Index::built_in().laravel(laravel)?;
        let is_target = |release: &Release| laravel.contains(&release.version);
        let installed = composer.locked(FRAMEWORK).map(locked_release).filter(is_target);
        let is_installed = installed.is_some();
        let framework = installed
            .or_else(|| kb.releases().listing(FRAMEWORK)?.releases.into_iter().rfind(is_target))
            .or_else(|| Releases::built_in_listing(FRAMEWORK)?.releases.into_iter().rfind(is_target))?;
        Some(Self {
            laravel,
            php,
            released: &facts.lifetime.released,
            is_installed,
            newest_php: facts.php.max,
            laravel_releases: laravel.constraint(),
            php_releases: php.constraint(),
            framework_links: framework.links.iter().map(|link| (link.package, *link)).collect(),
            framework,
            parsed: RefCell::default(),
        })
    }

    /// The versions that a link of `owner` leaves possible; none if its constraint is invalid.
    pub fn allowed(&self, link: Link<'a>, owner: &Release) -> Option<Rc<Constraint>> {
        if link.constraint == "self.version" && link.kind == LinkKind::Require {
            return Some(Rc::new(Constraint::exactly(&owner.version)));
        }
        let is_conflict = link.kind == LinkKind::Conflict;
        let parse = || {
            let constraint: Constraint = link.constraint.parse().ok()?;
            Some(Rc::new(if is_conflict { constraint.complement() } else { constraint }))
        };
        self.parsed.borrow_mut().entry((is_conflict, link.constraint)).or_insert_with(parse).clone()
    }

    /// The framework's own link to a package, and what that allows.
    pub fn pin(&self, package: &str) -> Option<(Link<'a>, Rc<Constraint>)> {
        let link = *self.framework_links.get(package).filter(|link| link.kind != LinkKind::Replace)?;
        Some((link, self.allowed(link, &self.framework)?))
    }

    pub fn replaces(&self, package: &str) -> bool {
        self.framework_links.get(package).is_some_and(|link| link.kind == LinkKind::Replace)
    }

    /// Whether it is the framework, or a component that shares its version.
    pub fn is_framework(&self, package: &str) -> bool {
        package == FRAMEWORK || (package.starts_with("illuminate/") && self.replaces(package))
    }

    /// The weightiest thing that keeps a release from the target. PHP comes last.
    pub fn obstacle(&self, package: &str, release: &Release<'a>) -> Option<Obstacle<'a>> {
        if self.replaces(package) {
            return Some(Obstacle::Absorbed);
        }
        let mut library = None;
        for own in limits(release).filter(|link| link.package != PHP) {
            if self.is_framework(own.package) {
                if self.excludes(own, release, &self.laravel_releases) {
                    return Some(Obstacle::Framework(own));
                }
            } else if library.is_none()
                && let Some((framework, pinned)) = self.pin(own.package)
                && (own.kind == LinkKind::Require || framework.kind == LinkKind::Require)
                && self.excludes(own, release, &pinned)
            {
                library = Some(Obstacle::Library { own, framework });
            }
        }
        let pin = self.pin(package).filter(|(_, pinned)| !pinned.allows(&release.version));
        pin.map(|(link, _)| Obstacle::Pinned(link)).or(library).or_else(|| self.php_obstacle(release))
    }

    pub fn php_obstacle(&self, release: &Release<'a>) -> Option<Obstacle<'a>> {
        let mut links = limits(release).filter(|link| link.package == PHP);
        links.find(|link| self.excludes(*link, release, &self.php_releases)).map(Obstacle::Php)
    }

    /// A later PHP that the target supports too, and with which the obstacle goes away.
    pub fn php_that_clears(&self, obstacle: Obstacle<'a>, release: &Release) -> Option<Series> {
        let Obstacle::Php(link) = obstacle else { return None };
        let (major, minor) = self.allowed(link, release)?.lowest()?;
        Some(Series::minor(major, minor)).filter(|php| self.php < *php && *php <= self.newest_php)
    }

    pub fn claim(&self, release: &Release<'a>) -> Claim<'a> {
        let mut claim = Claim::Silent;
        for link in limits(release).filter(|link| self.is_framework(link.package)) {
            let Some(allowed) = self.allowed(link, release) else { return Claim::Invalid(link) };
            if !allowed.intersects(&self.laravel_releases) {
                let has_later = allowed.intersects(&Constraint::at_least(&self.framework.version));
                return if has_later { Claim::OnlyLater } else { Claim::OnlyEarlier };
            }
            match claim {
                _ if !allowed.is_open_ended() => claim = Claim::Supported,
                Claim::Silent if link.kind == LinkKind::Require => claim = Claim::OpenEnded(link),
                _ => {}
            }
        }
        claim
    }

    fn excludes(&self, link: Link<'a>, owner: &Release, versions: &Constraint) -> bool {
        self.allowed(link, owner).is_some_and(|allowed| !allowed.intersects(versions))
    }
}

/// The links that limit the versions of other packages.
pub(super) fn limits<'a>(release: &Release<'a>) -> impl Iterator<Item = Link<'a>> {
    release.links.iter().copied().filter(|link| link.kind != LinkKind::Replace)
}

pub(super) fn locked_release(package: &LockedPackage) -> Release<'_> {
    let groups = LinkKind::ALL.into_iter().zip([&package.require, &package.conflict, &package.replace]);
    let links = groups
        .flat_map(|(kind, links)| links.iter().map(move |(package, constraint)| Link { kind, package, constraint }));
    Release {
        tag: package.version.trim_start_matches(['v', 'V']).into(),
        version: package.parsed_version().unwrap_or_else(|| PackageVersion::Branch(package.version.clone())),
        date: package.time.as_deref().and_then(|time| time.get(..10)).unwrap_or_default(),
        links: links.filter(|link| link.package == PHP || link.package.contains('/')).collect(),
    }
}
