//! Exported commits, and copies of them that `fix` may edit.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::git::Repository;

const MEDIA_EXTENSIONS: [&str; 20] = [
    "png", "jpg", "jpeg", "gif", "webp", "ico", "woff", "woff2", "ttf", "eot", "otf", "mp3", "mp4", "ogg", "flac",
    "zip", "gz", "pdf", "psd", "map",
];

/// By path, the text of each file that was edited or made, and `None` for one that was deleted.
pub type Edits = BTreeMap<String, Option<String>>;

pub struct Exports {
    pub mirrors: PathBuf,
    pub cache: PathBuf,
}

impl Exports {
    /// Unlike `git archive`, this ignores `export-ignore`, so that an app's tests stay in.
    pub fn folder(&self, repo: &str, commit: &str) -> Result<PathBuf> {
        let folder = self.cache.join(commit);
        if folder.is_dir() {
            return Ok(folder);
        }
        let partial = TempDir::new_in(&self.cache)?;
        let is_wanted = |path: &str| {
            let extension = Path::new(path).extension().unwrap_or_default();
            !MEDIA_EXTENSIONS.iter().any(|media| extension.eq_ignore_ascii_case(media))
        };
        Repository::open(&self.mirrors, repo)?.each_file(commit, &[], is_wanted, |path, content| {
            content.map_or(Ok(()), |content| write(&partial.path().join(path), &content))
        })?;
        // Another run may have been quicker.
        let renamed = fs::rename(&partial, &folder);
        ensure!(folder.is_dir(), "cannot make {}: {renamed:?}", folder.display());
        Ok(folder)
    }
}

fn write(file: &Path, content: &[u8]) -> Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(fs::write(file, content)?)
}

/// Relative to the folder.
pub fn files(folder: &Path) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            paths.push(entry.path().strip_prefix(folder)?.to_string_lossy().into_owned());
        }
    }
    Ok(paths)
}

/// None if there is no such file.
pub fn read(file: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        content => Ok(Some(content?)),
    }
}

pub fn text(content: Vec<u8>) -> String {
    String::from_utf8_lossy(&content).into_owned()
}

pub fn copy(app: &Path) -> Result<TempDir> {
    let copy = TempDir::new()?;
    for path in files(app)? {
        write(&copy.path().join(&path), &fs::read(app.join(&path))?)?;
    }
    Ok(copy)
}

pub fn edits(app: &Path, copy: &Path) -> Result<Edits> {
    let mut paths = [files(app)?, files(copy)?].concat();
    paths.sort();
    paths.dedup();
    let mut edits = Edits::new();
    for path in paths {
        let after = read(&copy.join(&path))?;
        if after != read(&app.join(&path))? {
            edits.insert(path, after.map(text));
        }
    }
    Ok(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_are_the_changed_made_and_deleted_files() {
        let app = TempDir::new().unwrap();
        ["kept", "changed", "deleted"].iter().for_each(|name| write(&app.path().join(name), b"old").unwrap());
        let edited = copy(app.path()).unwrap();
        ["changed", "made"].iter().for_each(|name| write(&edited.path().join(name), b"new").unwrap());
        fs::remove_file(edited.path().join("deleted")).unwrap();

        let new = || Some("new".to_owned());
        let expected = Edits::from([("changed".into(), new()), ("deleted".into(), None), ("made".into(), new())]);
        assert_eq!(edits(app.path(), edited.path()).unwrap(), expected);
    }
}
