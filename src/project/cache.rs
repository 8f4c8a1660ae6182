//! Parsed files, kept between the calls of a server.

use std::{
    collections::VecDeque,
    ffi::OsString,
    fs::Metadata,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant, SystemTime},
};

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::{Composer, ComposerFiles, ProjectError, Sources};
use crate::php::{PhpFile, is_script};

/// Enough for about 1.5 million lines.
const MAX_BYTES: usize = 256 << 20;
const MAX_COMPOSERS: usize = 4;
/// The coarsest clock of a file system. Within it, a second edit may leave the times as they were.
const CLOCK_TICK: Duration = Duration::from_secs(2);

pub struct FileCache {
    time_to_live: Duration,
    max_bytes: usize,
    state: Mutex<State>,
}

struct State {
    /// A `Path` would be taken apart for every lookup.
    files: LruCache<OsString, Cached, FxBuildHasher>,
    composers: VecDeque<(ComposerFiles, Arc<Composer>)>,
    bytes: usize,
}

struct Cached {
    file: Arc<PhpFile>,
    stamp: Stamp,
    /// Whether any later edit is sure to change the stamp.
    is_settled: bool,
    stored: Instant,
}

/// What changes when a file does.
#[derive(PartialEq, Eq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// Unlike `modified`, tools cannot set this back.
    #[cfg(unix)]
    inode_change: (u64, i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt as _;
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode_change: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    fn is_settled(&self) -> bool {
        #[cfg(unix)]
        let changed = Some(SystemTime::UNIX_EPOCH + Duration::from_secs(self.inode_change.1.unsigned_abs()));
        #[cfg(not(unix))]
        let changed = self.modified;
        changed.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > CLOCK_TICK)
    }
}

impl FileCache {
    pub fn new(time_to_live: Duration) -> Self {
        Self {
            time_to_live,
            max_bytes: MAX_BYTES,
            state: Mutex::new(State {
                files: LruCache::unbounded_with_hasher(FxBuildHasher),
                composers: VecDeque::new(),
                bytes: 0,
            }),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The file at `path`, known in its project as `name`. `load` gets the cached file, if any, to compare with.
    pub(super) fn get<E>(
        &self,
        path: &Path,
        name: &str,
        metadata: &Metadata,
        load: impl FnOnce(Option<Arc<PhpFile>>) -> Result<Arc<PhpFile>, E>,
    ) -> Result<Arc<PhpFile>, E> {
        let stamp = Stamp::of(metadata);
        let is_usable = |cached: &&Cached| cached.stored.elapsed() < self.time_to_live && cached.file.path == name;
        let known = match self.state().files.get(path.as_os_str()).filter(is_usable) {
            Some(cached) if cached.is_settled && cached.stamp == stamp => return Ok(cached.file.clone()),
            cached => cached.map(|cached| cached.file.clone()),
        };
        let is_settled = stamp.is_settled();
        let file = load(known)?;

        let mut state = self.state();
        state.bytes += file.memory();
        let cached = Cached { file: file.clone(), stamp, is_settled, stored: Instant::now() };
        state.bytes -= state.files.put(path.into(), cached).map_or(0, |old| old.file.memory());
        Ok(file)
    }

    /// After a project has been read: lets go of its deleted files, of expired ones, and of other projects' that do not fit.
    /// Its own stay however large they are, since each call needs them all.
    pub(super) fn tidy(&self, root: &Path, sources: &Sources) {
        let mut state = self.state();
        let has_others = |state: &State| state.files.len() > sources.files.len();
        let is_gone = |(path, cached): &(&OsString, &Cached)| {
            sources.file(&cached.file.path).is_none()
                && Path::new(path).strip_prefix(root) == Ok(Path::new(&cached.file.path))
                // Scripts are read after this, and only for some upgrades.
                && !(is_script(&cached.file.path) && Path::new(path).exists())
        };
        let gone: Vec<OsString> = state
            .files
            .iter()
            .take_while(|_| has_others(&state))
            .filter(is_gone)
            .map(|(path, _)| path.clone())
            .collect();
        for path in gone {
            state.bytes -= state.files.pop(&path).map_or(0, |old| old.file.memory());
        }
        while let Some((_, oldest)) = state.files.peek_lru()
            && ((state.bytes > self.max_bytes && has_others(&state)) || oldest.stored.elapsed() >= self.time_to_live)
        {
            state.bytes -= state.files.pop_lru().map_or(0, |(_, old)| old.file.memory());
        }
    }

    pub(super) fn composer(&self, files: ComposerFiles) -> Result<Arc<Composer>, ProjectError> {
        if let Some((_, known)) = self.state().composers.iter().find(|(known, _)| *known == files) {
            return Ok(known.clone());
        }
        let composer = Arc::new(Composer::new(&files)?);
        let composers = &mut self.state().composers;
        composers.push_front((files, composer.clone()));
        composers.truncate(MAX_COMPOSERS);
        Ok(composer)
    }

    /// How many files are held, and about how many bytes they take.
    pub fn size(&self) -> (usize, usize) {
        let state = self.state();
        (state.files.len(), state.bytes)
    }
}

#[test]
fn a_project_larger_than_the_cache_stays_until_another_is_read() {
    let cache = FileCache { max_bytes: 1, ..FileCache::new(Duration::MAX) };
    let [first, second] = [(); 2].map(|()| {
        let folder = tempfile::tempdir().unwrap();
        ["a.php", "b.php"].iter().for_each(|name| std::fs::write(folder.path().join(name), "<?php f();").unwrap());
        std::fs::write(folder.path().join("composer.json"), "{}").unwrap();
        folder
    });
    let read = |root: &Path| {
        super::Project::open(root).unwrap().sources(&Default::default(), Some(&cache), &Default::default()).unwrap()
    };
    let before = read(first.path());
    assert!(read(first.path()).is_same_as(&before));
    read(second.path());
    assert_eq!(cache.size().0, 2);
    assert!(!read(first.path()).is_same_as(&before));
}
