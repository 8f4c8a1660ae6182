//! Goes through a folder and those below it.
//!
//! Whether a folder is entered depends on what it holds, such as a `.git`. One listing answers all such questions, where a
//! library's walk would ask the file system once more for each.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, FileType},
    io,
    path::{Path, PathBuf},
    sync::OnceLock,
};

pub(super) struct Entry {
    pub path: PathBuf,
    pub name: OsString,
    /// That of a link itself. None is ever followed.
    pub kind: FileType,
    /// 1 for what is directly in the first folder.
    pub depth: usize,
    inside: OnceLock<io::Result<Vec<Entry>>>,
}

/// A folder that could not be listed.
pub(super) struct Unlisted {
    pub path: PathBuf,
    pub reason: io::ErrorKind,
}

impl Entry {
    pub fn is_hidden(&self) -> bool {
        self.name.as_encoded_bytes().starts_with(b".")
    }

    /// Whether it is a folder that has something of this name.
    pub fn holds(&self, name: &str) -> bool {
        let inside = || self.inside.get_or_init(|| list(&self.path, self.depth)).iter().flatten();
        self.kind.is_dir() && inside().any(|entry| entry.name == OsStr::new(name))
    }
}

fn list(folder: &Path, depth: usize) -> io::Result<Vec<Entry>> {
    let entry = |entry: io::Result<fs::DirEntry>| {
        let (kind, entry) = entry.and_then(|entry| Ok((entry.file_type()?, entry)))?;
        Ok(Entry { path: entry.path(), name: entry.file_name(), kind, depth: depth + 1, inside: OnceLock::new() })
    };
    fs::read_dir(folder)?.map(entry).collect()
}

/// What is below `root` and is admitted, each folder before what it holds. Only an admitted folder is entered.
pub(super) fn below<F: FnMut(&Entry) -> bool>(
    root: &Path,
    max_depth: usize,
    mut admits: F,
) -> impl Iterator<Item = Result<Entry, Unlisted>> + use<F> {
    let opened = |path: &Path, listing: io::Result<Vec<Entry>>, pending: &mut Vec<_>| match listing {
        Ok(entries) => pending.extend(entries.into_iter().map(Ok)),
        Err(error) => pending.push(Err(Unlisted { path: path.to_owned(), reason: error.kind() })),
    };
    let mut pending = Vec::new();
    opened(root, list(root, 0), &mut pending);
    std::iter::from_fn(move || {
        let mut next = std::iter::from_fn(|| pending.pop()).find(|next| next.as_ref().map_or(true, &mut admits))?;
        if let Ok(folder) = &mut next
            && folder.kind.is_dir()
            && folder.depth < max_depth
        {
            let listing = folder.inside.take().unwrap_or_else(|| list(&folder.path, folder.depth));
            opened(&folder.path, listing, &mut pending);
        }
        Some(next)
    })
}
