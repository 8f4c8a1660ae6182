//! Finds the project's own files.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashSet;

use super::{
    Project, ProjectError, Skipped,
    folders::{self, Entry, Unlisted},
    read_data_file,
};
use crate::php::is_script;

const SCRIPT_FOLDER: &str = "resources";

#[derive(Debug, Clone)]
pub struct Limits {
    pub max_file_size: u64,
    /// How many folders deep the walk goes.
    pub max_depth: usize,
    /// Paths to leave out, written as in `.gitignore`.
    pub exclude: Vec<String>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_file_size: 2 << 20, max_depth: 64, exclude: Vec::new() }
    }
}

fn excluded(root: &Path, limits: &Limits) -> Result<Gitignore, ProjectError> {
    let mut excluded = GitignoreBuilder::new(root);
    for pattern in &limits.exclude {
        excluded
            .add_line(None, pattern.trim_start_matches("./"))
            .map_err(|_| ProjectError::BadExclude(pattern.clone()))?;
    }
    excluded.build().map_err(|_| ProjectError::BadExclude(format!("{}, …", limits.exclude[0])))
}

/// Those of the project's own files, folders and links that are wanted.
pub(super) fn walk(
    project: &Project,
    limits: &Limits,
    mut wants: impl FnMut(&Entry) -> bool,
) -> Result<impl Iterator<Item = Result<Entry, Unlisted>>, ProjectError> {
    let root = project.root();
    let excluded = excluded(root, limits)?;
    let not_source = [root.join("storage"), root.join("bootstrap/cache"), project.vendor_folder()];
    let mut git_admits = project.git_view.admission();
    let is_apps = move |entry: &Entry| {
        wants(entry)
            && !entry.is_hidden()
            && !has_third_party_name(entry)
            && not_source.iter().all(|folder| folder.as_os_str() != entry.path.as_os_str())
            && !excluded.matched(&entry.path, entry.kind.is_dir()).is_ignore()
            && git_admits(entry)
            && !(entry.holds("composer") && entry.path.join("composer/installed.json").exists())
    };
    Ok(folders::below(root, limits.max_depth.saturating_add(1), is_apps))
}

/// Each PHP or Blade file, or what stands in the way of one. It notes the folders in which scripts may be.
pub(super) fn php_files(
    project: &Project,
    limits: &Limits,
    script_folders: &mut Vec<PathBuf>,
) -> Result<impl Iterator<Item = Result<Entry, Skipped>>, ProjectError> {
    let root = project.root();
    let wants = |entry: &Entry| entry.kind.is_dir() || entry.kind.is_symlink() || is_php(&entry.path);
    Ok(walk(project, limits, wants)?.filter_map(move |entry| match entry {
        Ok(entry) => {
            if entry.kind.is_dir() && entry.name.eq_ignore_ascii_case(SCRIPT_FOLDER) {
                script_folders.push(entry.path.clone());
            }
            is_wanted(root, &entry, limits).map(|wanted| wanted.then_some(entry)).transpose()
        }
        Err(Unlisted { path, reason }) => {
            Some(Err(Skipped { file: relative(root, &path), reason: reason.to_string() }))
        }
    }))
}

/// The scripts in the folders that [`php_files`] has noted, but for libraries that were copied there.
pub(super) fn script_files(
    project: &Project,
    limits: &Limits,
    script_folders: &[PathBuf],
) -> Result<impl Iterator<Item = Result<Entry, Skipped>>, ProjectError> {
    let root = project.root();
    let way: FxHashSet<&Path> = script_folders.iter().flat_map(|folder| folder.ancestors()).collect();
    let wants = move |entry: &Entry| match entry.kind.is_dir() {
        true => is_in(&relative(root, &entry.path), SCRIPT_FOLDER) || way.contains(entry.path.as_path()),
        false => entry.path.to_str().is_some_and(is_script) && is_app_script(&relative(root, &entry.path)),
    };
    Ok(walk(project, limits, wants)?.flatten().filter(|entry| entry.kind.is_file()).map(Ok))
}

fn is_in(path: &str, folder: &str) -> bool {
    path.split('/').any(|part| part.eq_ignore_ascii_case(folder))
}

pub(super) fn is_app_script(path: &str) -> bool {
    let is_copied = is_in(path, "vendor") || is_in(path, "dist") || path.contains(".min.");
    is_script(path) && is_in(path, SCRIPT_FOLDER) && !is_copied
}

/// Installed packages, and the stubs that IDE helpers generate from them.
fn has_third_party_name(entry: &Entry) -> bool {
    let name = entry.name.as_encoded_bytes();
    name == b"node_modules"
        || name.starts_with(b"_ide_helper")
        || (name == b"vendor" && entry.path.with_file_name("composer.json").exists())
}

impl Project {
    /// Where Composer installs packages, however that is spelled.
    pub fn vendor_folder(&self) -> PathBuf {
        let chosen = std::env::var("COMPOSER_VENDOR_DIR").ok().filter(|folder| !folder.is_empty());
        let folder = chosen.as_deref().unwrap_or(self.composer.manifest.vendor_folder());
        let folder = self.root.join(folder.replace('\\', "/"));
        folder.canonicalize().unwrap_or(folder)
    }

    /// The PHP files directly in a folder of an installed package, sorted by name.
    pub fn installed_files(&self, package: &str, folder: &str) -> Vec<(String, Vec<u8>)> {
        let entries =
            std::fs::read_dir(self.vendor_folder().join(package).join(folder)).into_iter().flatten().flatten();
        let read = |entry: std::fs::DirEntry| {
            let name = entry.file_name().into_string().ok().filter(|name| name.ends_with(".php"))?;
            Some((name, read_data_file(&self.root, entry.path().to_str()?).ok()??))
        };
        let mut files: Vec<_> = entries.filter_map(read).collect();
        files.sort();
        files
    }

    /// For a file that no walk has found: whether it is neither excluded, nor ignored by git, nor behind a link.
    pub fn may_edit(&self, file: &str, limits: &Limits) -> bool {
        let path = self.root.join(file);
        let way = path.ancestors().take_while(|part| *part != self.root);
        if way.clone().any(Path::is_symlink)
            || excluded(&self.root, limits)
                .is_ok_and(|excluded| excluded.matched_path_or_any_parents(&path, false).is_ignore())
        {
            return false;
        }
        let mut git_admits = self.git_view.admission();
        let is_on_the_way = |entry: &Entry| path.starts_with(&entry.path) && git_admits(entry);
        !path.exists()
            || folders::below(&self.root, usize::MAX, is_on_the_way).flatten().any(|entry| entry.path == path)
    }
}

fn is_php(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes().last_chunk::<4>();
    name.is_some_and(|end| end.eq_ignore_ascii_case(b".php"))
}

fn is_wanted(root: &Path, entry: &Entry, limits: &Limits) -> Result<bool, Skipped> {
    let skipped = |reason: String| Err(Skipped { file: relative(root, &entry.path), reason });
    let is_php = is_php(&entry.path);
    if entry.kind.is_dir() {
        if entry.depth > limits.max_depth {
            return skipped(format!("it is more than {} folders deep", limits.max_depth));
        }
        return Ok(false);
    }
    if !entry.kind.is_symlink() {
        // No report could name it, and no edit could find it again.
        if entry.path.to_str().is_none() && entry.path.strip_prefix(root).is_ok_and(|name| name.to_str().is_none()) {
            return skipped("its name is not UTF-8".to_owned());
        }
        return Ok(is_php);
    }
    // What a link inside the project leads to is read where it really is.
    match entry.path.canonicalize() {
        Ok(target) if !target.starts_with(root) && (is_php || target.is_dir()) => {
            skipped("it is a link that leads out of the project".to_owned())
        }
        Err(_) if is_php => skipped("it is a link that leads nowhere".to_owned()),
        _ => Ok(false),
    }
}

pub(super) fn relative(root: &Path, path: &Path) -> String {
    let (root, path) = (root.to_string_lossy(), path.to_string_lossy());
    let path = path.strip_prefix(&*root).map_or(&*path, |inner| inner.trim_start_matches(std::path::is_separator));
    if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() }
}
