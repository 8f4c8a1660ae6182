//! Replaces files so that each is wholly old or wholly new, whenever the process ends.
//!
//! A journal names the files. Then each new text is written beside its file, and only when all are on disk are they
//! renamed into place. A later run finishes the renaming, or clears away what was prepared.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Project, read_data_file, sha256};

const JOURNAL: &str = ".ascend-fix.json";
const JOURNAL_VERSION: u32 = 1;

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
    version: u32,
    /// The Laravel versions of the upgrade.
    pub from: String,
    pub to: String,
    pub files: Vec<Replacement>,
}

impl Journal {
    pub fn new(from: String, to: String, files: Vec<Replacement>) -> Self {
        Self { version: JOURNAL_VERSION, from, to, files }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("Another `ascend fix` is at work in this project.")]
    Busy,
    #[error("{0} is a link, lies behind one or is not the project's code, so nothing was written.")]
    NotOwnFile(String),
    #[error("{0} has changed since it was read, so nothing was written.")]
    Changed(String),
    #[error("{file} cannot be written ({reason}), so nothing was changed.")]
    NotPrepared { file: String, reason: io::ErrorKind },
    #[error("{file} cannot be replaced ({reason}). Run `ascend fix` again to complete the job.")]
    NotReplaced { file: String, reason: io::ErrorKind },
    #[error("{JOURNAL} is from a later release of ascend; complete the job with that one.")]
    UnknownJournal,
}

/// The right to write to a project, which one process has at a time.
pub struct Writer<'p> {
    root: &'p Path,
    _lock: Option<File>,
}

impl Project {
    pub fn writer(&self) -> Result<Writer<'_>, WriteError> {
        // Where a folder cannot be locked, as on Windows, the hashes still keep two runs from undoing each other.
        let lock = File::open(self.root()).ok();
        match lock.as_ref().map(File::try_lock) {
            Some(Err(fs::TryLockError::WouldBlock)) => Err(WriteError::Busy),
            _ => Ok(Writer { root: self.root(), _lock: lock }),
        }
    }

    pub fn has_unfinished_fix(&self) -> bool {
        self.root().join(JOURNAL).exists()
    }
}

fn staged(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.ascend-new", path.file_name().unwrap_or_default().to_string_lossy()))
}

fn hash_of(path: &Path) -> Option<String> {
    let is_file = fs::symlink_metadata(path).ok()?.is_file();
    Some(is_file.then(|| fs::read(path).ok()).flatten().map_or_else(String::new, |bytes| sha256(&bytes)))
}

/// Never follows a link that stands in the new file's place.
fn create(path: &Path, bytes: &[u8], like: Option<fs::Metadata>) -> io::Result<()> {
    let _ = fs::remove_file(path);
    let mut file = File::create_new(path)?;
    if let Some(old) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root would otherwise take it from its owner.
            let _ = fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
        }
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()
}

impl Writer<'_> {
    /// The place of a file of the project's own code. A journal may come from a stranger.
    fn locate(&self, file: &str) -> Result<PathBuf, WriteError> {
        let mut path = self.root.to_owned();
        let is_code =
            file == "composer.json" || file.to_ascii_lowercase().ends_with(".php") || super::walk::is_app_script(file);
        let is_plain = Path::new(file).components().all(|part| {
            path.push(part);
            matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b".")) && !path.is_symlink()
        });
        (is_code && is_plain).then_some(path).ok_or_else(|| WriteError::NotOwnFile(file.to_owned()))
    }

    /// `contents` has the new bytes of each of the journal's files, or none for one that goes.
    pub fn write(&self, journal: &Journal, contents: &[Option<&[u8]>]) -> Result<(), WriteError> {
        let paths = journal.files.iter().map(|own| self.locate(&own.file)).collect::<Result<Vec<_>, _>>()?;
        let not_prepared =
            |file: &str, error: io::Error| WriteError::NotPrepared { file: file.to_owned(), reason: error.kind() };
        let prepare = || {
            let text = serde_json::to_vec(journal).expect("strings can be written as JSON");
            create(&self.root.join(JOURNAL), &text, None).map_err(|error| not_prepared(JOURNAL, error))?;
            for ((own, path), bytes) in journal.files.iter().zip(&paths).zip(contents) {
                let Some(bytes) = bytes else { continue };
                let made = path.parent().map_or(Ok(()), fs::create_dir_all);
                made.and_then(|()| create(&staged(path), bytes, fs::metadata(path).ok()))
                    .map_err(|error| not_prepared(&own.file, error))?;
            }
            let changed = journal.files.iter().zip(&paths).find(|(own, path)| hash_of(path) != own.sha256);
            changed.map_or(Ok(()), |(own, _)| Err(WriteError::Changed(own.file.clone())))
        };
        prepare().inspect_err(|_| self.clear(journal))?;
        self.complete(journal)
    }

    /// The job of a run that was cut short, if it had prepared every file. What is left of any other is cleared away.
    pub fn unfinished(&self) -> Result<Option<Journal>, WriteError> {
        let Ok(Some(text)) = read_data_file(self.root, JOURNAL) else { return Ok(None) };
        let version =
            serde_json::from_slice::<serde_json::Value>(&text).ok().and_then(|journal| journal["version"].as_u64());
        if version > Some(JOURNAL_VERSION.into()) {
            return Err(WriteError::UnknownJournal);
        }
        let Ok(journal) = serde_json::from_slice::<Journal>(&text) else {
            let _ = fs::remove_file(self.root.join(JOURNAL));
            return Ok(None);
        };
        let is_ready = |own: &Replacement| {
            self.locate(&own.file).is_ok_and(|path| {
                let now = hash_of(&path);
                now == own.sha256_after || (now == own.sha256 && hash_of(&staged(&path)) == own.sha256_after)
            })
        };
        if journal.files.iter().all(is_ready) {
            return Ok(Some(journal));
        }
        self.clear(&journal);
        Ok(None)
    }

    /// Puts the prepared files in place.
    pub fn complete(&self, journal: &Journal) -> Result<(), WriteError> {
        for own in &journal.files {
            let path = self.locate(&own.file)?;
            let result =
                if own.sha256_after.is_some() { fs::rename(staged(&path), &path) } else { fs::remove_file(&path) };
            match result.map_err(|error| error.kind()) {
                Ok(()) | Err(io::ErrorKind::NotFound) => {}
                Err(reason) => return Err(WriteError::NotReplaced { file: own.file.clone(), reason }),
            }
        }
        self.clear(journal);
        Ok(())
    }

    /// Removes what was prepared, the folders that this leaves empty, and last the journal.
    fn clear(&self, journal: &Journal) {
        for path in journal.files.iter().filter_map(|own| self.locate(&own.file).ok()) {
            let _ = fs::remove_file(staged(&path));
            let _ = path.ancestors().skip(1).take_while(|folder| *folder != self.root).try_for_each(fs::remove_dir);
        }
        let _ = fs::remove_file(self.root.join(JOURNAL));
    }
}
