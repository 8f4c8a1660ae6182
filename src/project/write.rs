//! Replaces files so that nothing is lost, whenever the process ends.
//!
//! A journal names the files. Each new text is written beside its file, and each old one gets a second name there. Only
//! then are the new texts renamed into place, and deletions come last. A later run completes the job or, if a file has
//! been edited meanwhile, takes it back.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Project, files::is_env_file, read_data_file, sha256};

const JOURNAL: &str = ".ascend-fix.json";

/// A file's SHA-256 before and after. None means that there is no such file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replacement {
    pub file: String,
    pub sha256: Option<String>,
    pub sha256_after: Option<String>,
}

impl Replacement {
    pub fn new(file: &str, before: Option<&[u8]>, after: Option<&[u8]>) -> Self {
        Self { file: file.to_owned(), sha256: before.map(sha256), sha256_after: after.map(sha256) }
    }
}

pub fn plan_fingerprint(replacements: &[Replacement]) -> String {
    sha256(&serde_json::to_vec(replacements).expect("strings can be written as JSON"))
}

/// A job that has begun.
#[derive(Debug, Serialize, Deserialize)]
pub struct Journal {
    /// The Laravel versions of the upgrade.
    pub from: String,
    pub to: String,
    pub files: Vec<Replacement>,
}

/// How far a job has come. The journal's file gains a line for each.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Preparing,
    Replacing,
    TakingBack,
    Done,
}

/// What an earlier run has left.
pub enum Leftover {
    Nothing,
    /// A job that [`Writer::complete`] can finish as it was planned.
    Unfinished(Journal),
    /// A job that no longer fitted the files. Those named were edited after it had replaced them, and keep its edits.
    TakenBack(Vec<String>),
    /// A journal that came with a clone or a copy.
    Foreign,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("Another `ascend fix` or `ascend upgrade` is at work in this project.")]
    Busy,
    #[error("{0} is a link, lies behind one or is not the project's code, so nothing was written.")]
    NotOwnFile(String),
    #[error("{0} has changed since it was read, so nothing was written.")]
    Changed(String),
    #[error("{file} cannot be written ({reason}), so nothing was changed.")]
    NotPrepared { file: String, reason: io::ErrorKind },
    #[error("{file} cannot be replaced ({reason}). Run the command again to complete the job.")]
    NotReplaced { file: String, reason: io::ErrorKind },
}

/// The right to write to a project, which one process has at a time.
pub struct Writer {
    root: PathBuf,
    _lock: Option<File>,
}

impl Project {
    pub fn writer(&self) -> Result<Writer, WriteError> {
        // Where a folder cannot be locked, as on Windows, the hashes still keep two runs from undoing each other.
        let lock = File::open(self.root()).ok();
        match lock.as_ref().map(File::try_lock) {
            Some(Err(fs::TryLockError::WouldBlock)) => Err(WriteError::Busy),
            _ => Ok(Writer { root: self.root.clone(), _lock: lock }),
        }
    }

    pub fn has_unfinished_fix(&self) -> bool {
        read_journal(&self.root).is_some()
    }
}

/// What the file system gave this very file when it was made. A clone or a copy cannot choose it.
fn identity(file: &fs::Metadata) -> String {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(file);
    #[cfg(not(unix))]
    let inode = 0;
    let born = file.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    format!("{inode}-{}", born.unwrap_or_default().as_nanos())
}

fn seal(root: &Path, journal: &fs::Metadata) -> String {
    sha256(
        format!("{} {}", fs::metadata(root).as_ref().map(identity).unwrap_or_default(), identity(journal)).as_bytes(),
    )
}

/// The journal, if a run in this checkout wrote it.
fn read_journal(root: &Path) -> Option<(Journal, Phase)> {
    let expected = seal(root, &fs::symlink_metadata(root.join(JOURNAL)).ok()?);
    let text = read_data_file(root, JOURNAL).ok()??;
    let mut lines = text.split(|byte| *byte == b'\n');
    serde_json::from_slice::<String>(lines.next()?).ok().filter(|found| *found == expected)?;
    let journal = serde_json::from_slice(lines.next()?).ok()?;
    Some((journal, lines.rev().find_map(|line| serde_json::from_slice(line).ok()).unwrap_or(Phase::Preparing)))
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings can be written as JSON") + "\n"
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}.ascend-{ending}", path.file_name().unwrap_or_default().to_string_lossy()))
}

fn staged(path: &Path) -> PathBuf {
    beside(path, "new")
}

fn kept(path: &Path) -> PathBuf {
    beside(path, "old")
}

fn hash_of(path: &Path) -> Option<String> {
    let is_file = fs::symlink_metadata(path).ok()?.is_file();
    Some(is_file.then(|| fs::read(path).ok()).flatten().map_or_else(String::new, |bytes| sha256(&bytes)))
}

/// Never follows a link that stands in the new file's place.
fn create(path: &Path) -> io::Result<File> {
    let _ = fs::remove_file(path);
    File::create_new(path)
}

fn write_like(path: &Path, bytes: &[u8], model: Option<fs::Metadata>) -> io::Result<()> {
    let mut file = create(path)?;
    if let Some(model) = model {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root would otherwise take it from its owner.
            let _ =
                fchown(&file, Some(model.uid()), Some(model.gid())).or_else(|_| fchown(&file, None, Some(model.gid())));
        }
        file.set_permissions(model.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()
}

/// One file of a job.
struct Place<'j> {
    change: &'j Replacement,
    path: PathBuf,
}

impl Place<'_> {
    fn is_new(&self) -> bool {
        self.change.sha256.is_none()
    }

    fn is_deleted(&self) -> bool {
        self.change.sha256_after.is_none()
    }

    /// The file whose owner and permissions the new text gets: the old one or, for a new file, the one that it succeeds.
    fn model(&self, places: &[Place]) -> Option<fs::Metadata> {
        let deleted = || places.iter().filter(|place| place.is_deleted()).map(|place| &place.path);
        let moved = || deleted().find(|path| path.file_name() == self.path.file_name());
        let split = || deleted().find(|path| path.parent().is_some_and(|folder| self.path.starts_with(folder)));
        fs::metadata(if self.is_new() { moved().or_else(split)? } else { &self.path }).ok()
    }

    fn is_done(&self) -> bool {
        hash_of(&self.path) == self.change.sha256_after
    }

    fn is_untouched(&self) -> bool {
        hash_of(&self.path) == self.change.sha256
    }

    fn is_ready(&self) -> bool {
        self.is_untouched() && hash_of(&staged(&self.path)) == self.change.sha256_after
    }

    fn was_edited_once_replaced(&self) -> bool {
        !self.is_deleted()
            && !staged(&self.path).exists()
            && self.path.exists()
            && !self.is_done()
            && !self.is_untouched()
    }

    fn failure(&self, error: io::Error) -> WriteError {
        WriteError::NotReplaced { file: self.change.file.clone(), reason: error.kind() }
    }
}

impl Writer {
    fn locate<'j>(&self, journal: &'j Journal) -> Result<Vec<Place<'j>>, WriteError> {
        let place = |change: &'j Replacement| {
            let mut path = self.root.clone();
            let is_plain = Path::new(&change.file).components().all(|part| {
                path.push(part);
                matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")) && !path.is_symlink()
            });
            let place = (is_plain && !is_env_file(&path)).then_some(Place { change, path });
            place.ok_or_else(|| WriteError::NotOwnFile(change.file.clone()))
        };
        journal.files.iter().map(place).collect()
    }

    fn enter(&self, phase: Phase) -> io::Result<()> {
        let mut file = File::options().append(true).open(self.root.join(JOURNAL))?;
        file.write_all(json_line(&phase).as_bytes())?;
        file.sync_all()
    }

    /// `contents` has the new bytes of each of the journal's files, or none for one that goes.
    pub fn write(&self, journal: &Journal, contents: &[Option<&[u8]>]) -> Result<(), WriteError> {
        let places = self.locate(journal)?;
        self.prepare(journal, &places, contents).inspect_err(|_| self.clear(&places))?;
        self.complete(journal)
    }

    fn prepare(&self, journal: &Journal, places: &[Place], contents: &[Option<&[u8]>]) -> Result<(), WriteError> {
        let not_prepared =
            |file: &str, error: io::Error| WriteError::NotPrepared { file: file.to_owned(), reason: error.kind() };
        let begin = || {
            let mut file = create(&self.root.join(JOURNAL))?;
            let seal = seal(&self.root, &file.metadata()?);
            file.write_all((json_line(&seal) + &json_line(journal)).as_bytes())
        };
        begin().map_err(|error| not_prepared(JOURNAL, error))?;
        for (place, bytes) in places.iter().zip(contents) {
            let Place { change, path } = place;
            if let Some(bytes) = bytes {
                let made = path.parent().map_or(Ok(()), fs::create_dir_all);
                made.and_then(|()| write_like(&staged(path), bytes, place.model(places)))
                    .map_err(|error| not_prepared(&change.file, error))?;
            }
            if !place.is_new() && path.is_file() {
                let _ = fs::remove_file(kept(path));
                fs::hard_link(path, kept(path))
                    .or_else(|_| write_like(&kept(path), &fs::read(path)?, place.model(places)))
                    .map_err(|error| not_prepared(&change.file, error))?;
            }
        }
        match places.iter().find(|place| !place.is_untouched()) {
            Some(changed) => Err(WriteError::Changed(changed.change.file.clone())),
            None => self.enter(Phase::Replacing).map_err(|error| not_prepared(JOURNAL, error)),
        }
    }

    /// Clears away, or takes back, what a run that was cut short has left, unless its job can still be completed.
    pub fn recover(&self) -> Result<Leftover, WriteError> {
        let Some((journal, phase)) = read_journal(&self.root) else {
            let path = self.root.join(JOURNAL);
            return Ok(match fs::symlink_metadata(&path) {
                Err(_) => Leftover::Nothing,
                // A run was killed before it had written a word.
                Ok(file) if file.len() == 0 && fs::remove_file(&path).is_ok() => Leftover::Nothing,
                Ok(_) => Leftover::Foreign,
            });
        };
        let places = self.locate(&journal)?;
        let can_go_on = |place: &Place| place.is_done() || place.is_ready() || place.was_edited_once_replaced();
        match phase {
            Phase::Preparing | Phase::Done => {
                self.clear(&places);
                Ok(Leftover::Nothing)
            }
            Phase::Replacing if places.iter().all(can_go_on) => Ok(Leftover::Unfinished(journal)),
            Phase::Replacing | Phase::TakingBack => self.take_back(&places).map(Leftover::TakenBack),
        }
    }

    /// Puts the prepared files in place.
    pub fn complete(&self, journal: &Journal) -> Result<(), WriteError> {
        let places = self.locate(journal)?;
        let (deleted, mut written): (Vec<&Place>, Vec<&Place>) = places.iter().partition(|place| place.is_deleted());
        // An edit may name a class that is new.
        written.sort_by_key(|place| !place.is_new());
        for place in written.iter().filter(|place| staged(&place.path).exists()) {
            fs::rename(staged(&place.path), &place.path).map_err(|error| place.failure(error))?;
        }
        // A power cut must not keep a deletion and lose its successor.
        let folders: BTreeSet<&Path> =
            written.iter().filter(|place| place.is_new()).filter_map(|place| place.path.parent()).collect();
        folders.into_iter().for_each(|folder| _ = File::open(folder).and_then(|folder| folder.sync_all()));
        for place in deleted.iter().filter(|place| place.path.exists()) {
            fs::remove_file(&place.path).map_err(|error| place.failure(error))?;
        }
        self.clear(&places);
        Ok(())
    }

    /// Restores every file that is still as the job left it, and names those that have been edited since.
    fn take_back(&self, places: &[Place]) -> Result<Vec<String>, WriteError> {
        let _ = self.enter(Phase::TakingBack);
        let edited = places.iter().filter(|place| place.was_edited_once_replaced());
        let edited = edited.map(|place| place.change.file.clone()).collect();
        let (new, old): (Vec<&Place>, Vec<&Place>) =
            places.iter().filter(|place| place.is_done()).partition(|place| place.is_new());
        let mut is_restored = true;
        for place in old {
            if kept(&place.path).is_file() {
                fs::rename(kept(&place.path), &place.path).map_err(|error| place.failure(error))?;
            } else {
                is_restored = false;
            }
        }
        for place in new.into_iter().filter(|_| is_restored) {
            fs::remove_file(&place.path).map_err(|error| place.failure(error))?;
        }
        self.clear(places);
        Ok(edited)
    }

    /// Removes what was prepared, the folders that this leaves empty, and last the journal.
    fn clear(&self, places: &[Place]) {
        let _ = self.enter(Phase::Done);
        for Place { path, .. } in places {
            let _ = fs::remove_file(staged(path));
            let _ = fs::remove_file(kept(path));
            let _ = path.ancestors().skip(1).take_while(|folder| *folder != self.root).try_for_each(fs::remove_dir);
        }
        let _ = fs::remove_file(self.root.join(JOURNAL));
    }
}
