//! What is known about Composer packages: their releases, their successors and their upgrade guides.

mod advice;
mod cache;
mod import;
mod links;
mod metadata;
mod table;
mod write;

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock},
    time::SystemTime,
};

pub use self::{
    advice::{Advice, Companion, Successor},
    cache::ComposerCache,
    import::{Imported, import},
    links::{Link, LinkKind, LinkSet, LinkSetId},
    metadata::{Metadata, VersionMetadata, is_package_name},
    table::{ListSource, Listing, Release},
};
use self::{
    cache::CachedLists,
    table::{Block, Table},
};
use super::KbError;

/// Where a knowledge base keeps its table of releases.
pub const RELEASES_FILE: &str = "packages/releases.txt";
/// A table with one release of each version of the framework that the other lacks: those before 5.8, and the preview.
pub const MORE_FRAMEWORKS_FILE: &str = "packages/more-frameworks.txt";

/// The built-in table of releases, with imported ones and Composer's cache laid over it.
#[derive(Default)]
pub struct Releases {
    imported: Vec<Table>,
    reads_cache: bool,
    /// Looked for when it is first needed.
    cache: OnceLock<Option<ComposerCache>>,
    cached_lists: CachedLists,
    /// Straight from the repository, and so ahead of all other lists.
    fetched: RwLock<BTreeMap<String, Arc<Listing>>>,
}

impl Releases {
    /// Adds the table of a knowledge base folder, if it has one.
    pub(super) fn add_folder(&mut self, folder: &Path) -> Result<(), KbError> {
        if folder.join(RELEASES_FILE).is_file() {
            let failure = |problem: String| KbError { file: RELEASES_FILE.to_owned(), problem };
            let text = super::folder::read(folder, RELEASES_FILE).map_err(failure)?;
            self.imported.push(Table::checked(text).map_err(failure)?);
        }
        Ok(())
    }

    pub(super) fn add_composer_cache(&mut self) {
        self.reads_cache = true;
    }

    /// The user's, unless this knowledge is to stand alone.
    pub fn composer_cache(&self) -> Option<&ComposerCache> {
        self.cache.get_or_init(|| self.reads_cache.then(ComposerCache::of_user).flatten()).as_ref()
    }

    /// The releases of a package, from the table that has the latest word on it. Older ones fill its gaps.
    pub fn listing(&self, package: &str) -> Option<Arc<Listing>> {
        let in_tables = || {
            let latest = self.block(package)?.listing();
            let may_be_filled = latest.has_gaps && !self.imported.is_empty();
            let blocks = self.tables().filter(|_| may_be_filled).filter_map(|table| table.block(package));
            let older = blocks.map(Block::listing).filter(|other| !Arc::ptr_eq(other, &latest));
            Some(older.fold(latest.clone(), |listed, older| Arc::new(listed.filled_from(&older))))
        };
        self.fetched(package).or_else(in_tables)
    }

    /// An empty list, of a package that the repository does not have, says nothing.
    pub fn add_fetched(&self, package: &str, versions: &[VersionMetadata]) {
        if !versions.is_empty() {
            let listing = Arc::new(cache::listing_of(versions, SystemTime::now(), ListSource::Repository));
            self.fetched.write().unwrap_or_else(PoisonError::into_inner).insert(package.to_owned(), listing);
        }
    }

    fn fetched(&self, package: &str) -> Option<Arc<Listing>> {
        self.fetched.read().unwrap_or_else(PoisonError::into_inner).get(package).cloned()
    }

    /// The same with what Composer's cache adds, if it adds anything. That costs far more to read than a table.
    pub fn fresher_listing(&self, package: &str) -> Option<Arc<Listing>> {
        let cache = self.composer_cache().filter(|_| self.fetched(package).is_none())?;
        let cached = self.cached_lists.listing(cache, package)?;
        let Some(listed) = self.listing(package).filter(|listed| listed.as_of > cached.as_of) else {
            return Some(cached);
        };
        // An older list can still fill the gaps of a newer one.
        listed.has_gaps.then(|| Arc::new(listed.filled_from(&cached)))
    }

    /// The table's own copy of a name, if it has the package.
    pub fn known_name(&self, package: &str) -> Option<&str> {
        self.block(package).map(Block::name)
    }

    /// If the package is abandoned, what its authors name in its place, which may be empty.
    pub fn abandoned(&self, package: &str) -> Option<&str> {
        self.block(package)?.abandoned()
    }

    /// The releases of a package as they were built in, whatever has been imported.
    pub fn built_in_listing(package: &str) -> Option<Arc<Listing>> {
        BUILT_IN.block(package).map(Block::listing)
    }

    /// See [`MORE_FRAMEWORKS_FILE`].
    pub fn more_frameworks() -> Option<Arc<Listing>> {
        static TABLE: LazyLock<Table> =
            LazyLock::new(|| Table::new(include_str!("../../../knowledge-base/packages/more-frameworks.txt").into()));
        TABLE.block(crate::version::FRAMEWORK).map(Block::listing)
    }

    /// The packages of all tables, sorted.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.tables().flat_map(Table::names).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn block(&self, package: &str) -> Option<Block<'_>> {
        self.tables().filter_map(|table| table.block(package)).max_by_key(|block| block.as_of())
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        [&*BUILT_IN].into_iter().chain(&self.imported)
    }
}

static BUILT_IN: LazyLock<Table> =
    LazyLock::new(|| Table::new(include_str!("../../../knowledge-base/packages/releases.txt").into()));
