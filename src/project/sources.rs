//! The project's PHP and Blade files, read and parsed in parallel.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;
use serde::Serialize;

use super::{
    Control, EnvNames, FileCache, Limits, Project, ProjectError,
    excluded::Excluded,
    files,
    folders::Entry,
    parse,
    translations::Translations,
    walk::{self, relative},
    workers,
};
use crate::php::{PhpFile, Problem};

const SCHEMA_FOLDER: &str = "database/schema";
const BATCH: usize = 16;

/// Something that should have been read and was not, or only in part.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    pub file: String,
    pub reason: String,
}

#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// Sorted by path.
    pub files: Vec<Arc<PhpFile>>,
    pub skipped: Vec<Skipped>,
    /// The path and SQL of each file in `database/schema`.
    pub schema_dumps: Vec<(String, String)>,
    pub env_names: EnvNames,
    pub translations: Translations,
    pub excluded: Arc<Excluded>,
    /// Spares the search for scripts a second walk through the whole project.
    pub(super) script_folders: Vec<PathBuf>,
}

fn unread_part(file: &PhpFile) -> Option<Skipped> {
    let reason = match file.problem.as_ref()? {
        Problem::Syntax { message, offset } => {
            format!("syntax error on line {} ({message}); the rest was analysed", file.line_of(*offset))
        }
        Problem::TooDeep => "its code is nested too deeply; the rest was analysed".to_owned(),
    };
    Some(Skipped { file: file.path.clone(), reason })
}

impl Sources {
    /// Whether the cache gave the very same files.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.skipped, &self.schema_dumps, &self.env_names) == (&other.skipped, &other.schema_dumps, &other.env_names)
            && self.translations == other.translations
            && self.files.iter().map(Arc::as_ptr).eq(other.files.iter().map(Arc::as_ptr))
    }

    fn position(&self, path: &str) -> Result<usize, usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path))
    }

    pub fn file(&self, path: &str) -> Option<&Arc<PhpFile>> {
        self.position(path).ok().map(|position| &self.files[position])
    }

    /// For a test that reads a file's whole text, which all workers share.
    pub fn files_where(&self, test: impl Fn(&PhpFile) -> bool + Sync) -> Vec<&PhpFile> {
        workers().install(|| self.files.par_iter().map(AsRef::as_ref).filter(|file| test(file)).collect())
    }

    /// Adds or replaces a file or, given none, removes it.
    pub fn put(&mut self, path: &str, file: Option<Arc<PhpFile>>) {
        let place = self.position(path).map_or_else(|next| next..next, |found| found..found + 1);
        self.files.splice(place, file);
    }

    /// Adds the files of another kind.
    pub(super) fn merge(&mut self, other: Self) {
        self.files.extend(other.files);
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.skipped.extend(other.skipped);
    }

    /// Parses files that are not on disk, such as the examples of a rule.
    pub fn from_texts(files: Vec<(String, impl Into<Vec<u8>> + Send)>) -> Self {
        let (code, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(path, _)| path.ends_with(".php") || walk::is_app_script(path));
        let mut sources: Self =
            workers().install(|| code.into_iter().map(|(path, text)| parse(path, text.into())).collect());
        others.into_iter().for_each(|(path, text)| sources.add_data(path, &text.into()));
        sources
    }

    fn add_data(&mut self, path: String, bytes: &[u8]) {
        let text = files::decode(bytes).into_owned();
        self.env_names.add(&path, &text);
        self.translations.add(&path, &text);
        if path.starts_with(SCHEMA_FOLDER) {
            self.schema_dumps.push((path, text));
        }
    }
}

impl FromIterator<Result<Arc<PhpFile>, Skipped>> for Sources {
    fn from_iter<I: IntoIterator<Item = Result<Arc<PhpFile>, Skipped>>>(results: I) -> Self {
        let mut sources = Self::default();
        for result in results {
            match result {
                Ok(file) => {
                    sources.skipped.extend(unread_part(&file));
                    sources.files.push(file);
                }
                Err(skipped) => sources.skipped.push(skipped),
            }
        }
        sources.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        sources.skipped.sort_unstable();
        sources
    }
}

pub(super) fn load(
    project: &Project,
    limits: &Limits,
    cache: Option<&FileCache>,
    control: &Control,
) -> Result<Sources, ProjectError> {
    let root = project.root();
    let mut script_folders = Vec::new();
    let mut sources = read_all(root, walk::php_files(project, limits, &mut script_folders)?, limits, cache, control);
    sources.script_folders = script_folders;
    sources.translations = Translations::under(root);
    sources.excluded = Arc::new(Excluded::new(project, limits));
    if let Some(cache) = cache.filter(|_| !control.is_stopped()) {
        cache.tidy(root, &sources);
    }
    let dumps = fs::read_dir(root.join(SCHEMA_FOLDER))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| relative(root, &entry.path()));
    let mut data_files: Vec<String> = dumps.filter(|path| path.ends_with(".sql") || path.ends_with(".dump")).collect();
    data_files.sort();
    for path in data_files.into_iter().chain(EnvNames::FILES.map(str::to_owned)) {
        match files::read_data_file(root, &path) {
            Ok(bytes) => sources.add_data(path, &bytes.unwrap_or_default()),
            Err(error) => sources.skipped.push(Skipped { file: path, reason: error.to_string() }),
        }
    }
    Ok(sources)
}

pub(super) fn read_all(
    root: &Path,
    mut wanted: impl Iterator<Item = Result<Entry, Skipped>> + Send,
    limits: &Limits,
    cache: Option<&FileCache>,
    control: &Control,
) -> Sources {
    let read = |entry: Entry| {
        let (path, name) = (&entry.path, relative(root, &entry.path));
        let skipped = |reason| Skipped { file: name.clone(), reason };
        let load = |known: Option<Arc<PhpFile>>| {
            let read = if entry.kind.is_file() { files::read_regular } else { files::read };
            let bytes = read(path, limits.max_file_size).map_err(skipped)?;
            known.filter(|known| known.source.as_bytes() == bytes).map_or_else(|| parse(name.clone(), bytes), Ok)
        };
        let Some(cache) = cache else { return load(None) };
        cache.get(path, &name, &files::check_file(path, limits.max_file_size).map_err(skipped)?, load)
    };
    // Workers take turns at the walk, and would spend their time waiting if each turn gave one file.
    let mut batch = || wanted.by_ref().take(BATCH).take_while(|_| control.step()).collect::<Vec<_>>();
    let batches = std::iter::from_fn(|| Some(batch()).filter(|batch| !batch.is_empty()));
    let results: Vec<_> =
        workers().install(|| batches.par_bridge().flatten().map(|entry| entry.and_then(read)).collect());
    results.into_iter().collect()
}
