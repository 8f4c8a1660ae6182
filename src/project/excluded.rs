//! The PHP files that `exclude_paths` leaves out. They are never scanned or edited, but an edit must not break them.

use std::{
    collections::BTreeSet,
    fmt,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use super::{Limits, Project, files, folders::Entry, parse, walk};
use crate::php::PhpFile;

/// Read only when an edit that spans files first asks.
#[derive(Default)]
pub struct Excluded {
    /// None where nothing is excluded.
    project: Option<(Project, Limits)>,
    files: OnceLock<Vec<Arc<PhpFile>>>,
}

impl fmt::Debug for Excluded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Excluded").finish_non_exhaustive()
    }
}

impl Excluded {
    pub(super) fn new(project: &Project, limits: &Limits) -> Self {
        let project = (!limits.exclude.is_empty()).then(|| (project.clone(), limits.clone()));
        Self { project, files: OnceLock::new() }
    }

    pub fn files(&self) -> impl Iterator<Item = &PhpFile> {
        self.files.get_or_init(|| self.read().unwrap_or_default()).iter().map(AsRef::as_ref)
    }

    fn read(&self) -> Option<Vec<Arc<PhpFile>>> {
        let (project, limits) = self.project.as_ref()?;
        let paths = |limits: &Limits| {
            let path = |entry: Result<Entry, _>| Some(entry.ok()?.path);
            Some(walk::php_files(project, limits, &mut Vec::new()).ok()?.filter_map(path).collect::<BTreeSet<_>>())
        };
        let (all, kept) = (paths(&Limits { exclude: Vec::new(), ..limits.clone() })?, paths(limits)?);
        let read = |path: &PathBuf| {
            parse(walk::relative(project.root(), path), files::read(path, limits.max_file_size).ok()?).ok()
        };
        Some(all.difference(&kept).filter_map(read).collect())
    }
}
