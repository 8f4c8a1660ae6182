//! The links of a release. A package has hundreds of releases, and each differs from the last in a link or two.

use std::{ops::Range, sync::Arc};

use smol_str::SmolStr;

use crate::version::{PHP, PHP_64_BIT, PLUGIN_API};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LinkKind {
    Require,
    Conflict,
    Replace,
}

impl LinkKind {
    pub const ALL: [Self; 3] = [Self::Require, Self::Conflict, Self::Replace];

    /// Its key in `composer.json`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Require => "require",
            Self::Conflict => "conflict",
            Self::Replace => "replace",
        }
    }

    pub(super) fn sign(self) -> char {
        match self {
            Self::Require => '+',
            Self::Conflict => '!',
            Self::Replace => '=',
        }
    }
}

/// One entry of a release's `require`, `conflict` or `replace`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub kind: LinkKind,
    pub package: SmolStr,
    pub constraint: SmolStr,
}

impl Link {
    /// The name under which a link to PHP or to Composer counts. `has` tells which others stand beside it.
    pub fn platform_name<'n>(name: &str, has: impl Fn(&str) -> bool) -> Option<&'n str> {
        match name {
            PHP => Some(PHP),
            PHP_64_BIT if !has(PHP) => Some(PHP),
            PLUGIN_API => Some(PLUGIN_API),
            _ => None,
        }
    }
}

/// Each link of a package's releases once, and the positions of each release's own, one stretch after another.
#[derive(Debug, Default)]
pub(super) struct Pool {
    pub links: Vec<Link>,
    pub positions: Vec<u32>,
}

#[derive(Debug, Clone, Default)]
pub struct LinkSet {
    pub(super) pool: Arc<Pool>,
    pub(super) stretch: Range<u32>,
}

/// The same for a set and its clones, as long as one of them lives.
pub type LinkSetId = (usize, u32, u32);

impl LinkSet {
    pub fn iter(&self) -> impl Iterator<Item = &Link> + Clone {
        let positions = &self.pool.positions[self.stretch.start as usize..self.stretch.end as usize];
        positions.iter().map(|&position| &self.pool.links[position as usize])
    }

    pub fn id(&self) -> LinkSetId {
        (Arc::as_ptr(&self.pool).addr(), self.stretch.start, self.stretch.end)
    }
}

impl FromIterator<Link> for LinkSet {
    fn from_iter<I: IntoIterator<Item = Link>>(links: I) -> Self {
        let links = Vec::from_iter(links);
        let stretch = 0..links.len() as u32;
        Self { pool: Arc::new(Pool { links, positions: stretch.clone().collect() }), stretch }
    }
}
