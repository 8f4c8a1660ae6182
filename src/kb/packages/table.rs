//! Reads a table of releases. The format is described in `docs/refreshing.md`.

use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, OnceLock},
};

use serde::Serialize;
use smol_str::SmolStr;

use super::links::{Link, LinkKind, LinkSet, Pool};
use crate::version::{PackageVersion, Stability};

pub(super) const FIRST_LINE: &str = "# Package releases for ascend, format 1. Generated: do not edit.";
/// Starts the block of a package.
pub(super) const HEADING: char = '@';
pub(super) const GAPS: &str = "gaps";
pub(super) const ABANDONED: &str = "abandoned=";
/// Sorts before all others, so that it proves nothing.
pub(super) const UNKNOWN_DATE: &str = "0000-00-00";
/// Stands for the constraint of a link that has been dropped.
pub(super) const DROPPED: &str = "none";

#[derive(Debug, Clone)]
pub struct Release {
    /// Without a leading `v`.
    pub tag: SmolStr,
    /// That of its version, by [`PackageVersion::rank`].
    pub rank: u128,
    pub stability: Stability,
    /// In a table, neighbours with the same links share the date of the latest among them. Empty if it is not known.
    pub date: SmolStr,
    pub links: LinkSet,
}

impl Release {
    pub fn new(tag: &str, version: &PackageVersion, date: &str, links: LinkSet) -> Self {
        let (tag, date) = (tag.trim_start_matches(['v', 'V']).into(), known_date(date).into());
        Self { tag, rank: version.rank(), stability: version.stability(), date, links }
    }
}

fn known_date(date: &str) -> &str {
    if date == UNKNOWN_DATE { "" } else { date }
}

/// Where a list of releases was read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ListSource {
    #[default]
    BuiltIn,
    Imported,
    ComposerCache,
    Repository,
}

/// What is known about one package. A release that it lacks may exist all the same.
#[derive(Debug, Default)]
pub struct Listing {
    pub source: ListSource,
    /// Empty if it is not known.
    pub as_of: SmolStr,
    /// Releases from before `as_of` may be missing too.
    pub has_gaps: bool,
    /// If the package is abandoned, what its authors name in its place, which may be empty.
    pub abandoned: Option<SmolStr>,
    /// Lowest version first.
    pub releases: Vec<Release>,
}

impl Listing {
    /// The same, with the releases that only an older list has.
    pub(super) fn filled_from(&self, older: &Self) -> Self {
        let mut releases = [self.releases.as_slice(), &older.releases].concat();
        releases.sort_by_key(|release| release.rank);
        releases.dedup_by_key(|release| release.rank);
        Self { as_of: self.as_of.clone(), abandoned: self.abandoned.clone(), releases, ..*self }
    }
}

pub(super) struct Table {
    text: Cow<'static, str>,
    /// Where each package's name and block lie, sorted by name, and its releases once they have been asked for.
    blocks: Vec<(Range<usize>, usize, OnceLock<Arc<Listing>>)>,
}

/// The text about one package, from its name on.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    text: &'a str,
    /// The same text, if it is compiled in. Its parts then need no copies.
    built_in: Option<&'static str>,
    parsed: &'a OnceLock<Arc<Listing>>,
}

impl Table {
    pub fn new(text: Cow<'static, str>) -> Self {
        let signs = memchr::memchr_iter(HEADING as u8, text.as_bytes());
        let starts: Vec<usize> = signs.filter(|&at| text[..at].ends_with('\n')).chain([text.len()]).collect();
        let block = |pair: &[usize]| {
            let name_length = text[pair[0]..pair[1]].bytes().position(|byte| byte.is_ascii_whitespace());
            (pair[0] + 1..name_length.map_or(pair[1], |length| pair[0] + length), pair[1], OnceLock::new())
        };
        let mut blocks: Vec<_> = starts.windows(2).map(block).collect();
        blocks.sort_by_key(|(name, ..)| &text[name.clone()]);
        Self { text, blocks }
    }

    pub fn checked(text: String) -> Result<Self, String> {
        if text.lines().next() != Some(FIRST_LINE) {
            return Err("this version of ascend cannot read it; write it again with `ascend kb import`".to_owned());
        }
        Ok(Self::new(text.into()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().map(|(name, ..)| &self.text[name.clone()])
    }

    pub fn block(&self, package: &str) -> Option<Block<'_>> {
        let position = self.blocks.binary_search_by_key(&package, |(name, ..)| &self.text[name.clone()]).ok()?;
        let (name, end, parsed) = &self.blocks[position];
        let built_in = match self.text {
            Cow::Borrowed(text) => Some(&text[name.start..*end]),
            Cow::Owned(_) => None,
        };
        Some(Block { text: &self.text[name.start..*end], built_in, parsed })
    }
}

impl<'a> Block<'a> {
    pub fn name(self) -> &'a str {
        self.text.split_ascii_whitespace().next().unwrap_or_default()
    }

    pub fn as_of(self) -> &'a str {
        known_date(self.text.split_ascii_whitespace().nth(1).unwrap_or_default())
    }

    pub fn abandoned(self) -> Option<&'a str> {
        self.flags().find_map(|flag| flag.strip_prefix(ABANDONED))
    }

    fn flags(self) -> impl Iterator<Item = &'a str> {
        self.text.lines().next().unwrap_or_default().split(' ').skip(2)
    }

    pub fn listing(self) -> Arc<Listing> {
        let parse = || {
            let (source, releases) = match self.built_in {
                Some(text) => (ListSource::BuiltIn, parse_releases(text, SmolStr::new_static)),
                None => (ListSource::Imported, parse_releases(self.text, SmolStr::new)),
            };
            let (has_gaps, abandoned) = (self.flags().any(|flag| flag == GAPS), self.abandoned().map(SmolStr::new));
            Arc::new(Listing { source, as_of: self.as_of().into(), has_gaps, abandoned, releases })
        };
        self.parsed.get_or_init(parse).clone()
    }
}

/// `str::split` is slow on pieces as short as these.
fn pieces(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(separator, text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// The first word of each line, and the rest.
fn lines_after_heading(block: &str) -> impl Iterator<Item = (&str, &str)> {
    pieces(block, b'\n').skip(1).filter_map(|line| {
        let blank = memchr::memchr(b' ', line.as_bytes())?;
        Some((&line[..blank], line[blank + 1..].trim_ascii_end()))
    })
}

fn parse_releases<'t>(block: &'t str, keep: impl Fn(&'t str) -> SmolStr) -> Vec<Release> {
    let (mut pool, mut rows) = (Pool::default(), Vec::new());
    // The kind, package and position of the links that hold at the present line.
    let mut present: Vec<(LinkKind, &str, u32)> = Vec::new();
    for (head, rest) in lines_after_heading(block) {
        let Some(kind) = LinkKind::ALL.into_iter().find(|kind| head.starts_with(kind.sign())) else {
            let start = pool.positions.len() as u32;
            pool.positions.extend(present.iter().map(|link| link.2));
            rows.push((known_date(head), rest, start..pool.positions.len() as u32));
            continue;
        };
        for package in pieces(&head[1..], b',') {
            let new = pool.links.len() as u32;
            match present.iter().position(|link| (link.0, link.1) == (kind, package)) {
                Some(place) if rest == DROPPED => {
                    present.remove(place);
                    continue;
                }
                Some(place) => present[place].2 = new,
                None => present.push((kind, package, new)),
            }
            pool.links.push(Link { kind, package: keep(package), constraint: keep(rest) });
        }
    }
    // Growing would copy them all.
    let count = rows.iter().map(|(_, tags, _)| 1 + tags.bytes().filter(|byte| *byte == b' ').count()).sum();
    let (pool, mut releases) = (Arc::new(pool), Vec::with_capacity(count));
    for (date, tags, stretch) in rows {
        for tag in pieces(tags, b' ') {
            let Ok(version) = tag.parse::<PackageVersion>() else { continue };
            let (rank, stability) = (version.rank(), version.stability());
            let links = LinkSet { pool: pool.clone(), stretch: stretch.clone() };
            releases.push(Release { tag: keep(tag), rank, stability, date: keep(date), links });
        }
    }
    releases
}
