//! Finds the app around a folder, and the projects below one.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::{Composer, read_data_file};

/// As in `clients/acme/2019/shop/apps/backend`.
const MAX_DEPTH: usize = 6;

pub(super) fn is_project(folder: &Path) -> bool {
    folder.join("composer.json").is_file()
        || Some(super::manifest_name())
            .is_some_and(|name| Path::new(&name).is_relative() && folder.join(name).is_file())
}

fn is_app(folder: &Path) -> bool {
    is_project(folder) && folder.join("artisan").is_file()
}

/// The nearest folder with a `composer.json`, from `folder` up to the top of its repository. A module that does not
/// require Laravel by itself gives way to its app.
pub fn project_around(folder: &Path) -> Option<&Path> {
    if is_app(folder) {
        return Some(folder);
    }
    let top = folder.ancestors().position(|above| above.join(".git").exists()).unwrap_or(usize::MAX);
    // A stray `composer require` often leaves a composer.json in the home folder.
    let home = std::env::home_dir();
    let is_candidate = |above: &&Path| is_project(above) && (*above == folder || Some(*above) != home.as_deref());
    let mut projects = folder.ancestors().take(top.saturating_add(1)).filter(is_candidate);
    let nearest = projects.next()?;
    Some(projects.find(|above| is_app(above)).filter(|_| !requires_laravel(nearest)).unwrap_or(nearest))
}

/// A manifest that cannot be read counts, so that its fault is the one that is reported.
fn requires_laravel(project: &Path) -> bool {
    Composer::load(|file| read_data_file(project, file)).ok().is_none_or(|composer| {
        composer.requirements().any(|(name, _)| name == "laravel/framework" || name.starts_with("illuminate/"))
    })
}

/// Each folder with a `composer.json`, but for those inside an app, which are its modules. Then what could not be read.
pub fn projects_below(folder: &Path) -> (Vec<PathBuf>, Vec<String>) {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).follow_links(true).max_depth(Some(MAX_DEPTH));
    walk.filter_entry(|entry| {
        let is_installed = |parent| entry.file_name() == "vendor" && is_project(parent);
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && entry.file_name() != "node_modules"
            && !entry.path().parent().is_some_and(|parent| is_app(parent) || is_installed(parent))
    });
    let (mut projects, mut failures) = (Vec::new(), Vec::new());
    for entry in walk.sort_by_file_name(Ord::cmp).build() {
        match entry {
            Ok(entry) => projects.extend(is_project(entry.path()).then(|| entry.into_path())),
            Err(error) => failures.push(error.to_string()),
        }
    }
    (projects, failures)
}
