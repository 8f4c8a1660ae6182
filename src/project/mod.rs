//! The project under audit. No other module opens its files.

mod cache;
mod composer;
mod control;
mod discovery;
mod documents;
mod env_names;
mod excluded;
mod files;
mod folders;
mod git;
mod ignored;
mod loaded;
mod matrices;
mod php_pins;
mod redact;
mod roots;
mod scratch;
mod sources;
mod translations;
mod walk;
mod workers;
mod write;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub use cache::FileCache;
pub use composer::{
    Composer, ComposerFile, ComposerFiles, Links, Location, Lock, LockedPackage, Manifest, Origin, manifest_name,
};
pub use control::Control;
pub use discovery::{project_around, projects_below};
pub use env_names::EnvNames;
pub use files::{decode, read_data_file, read_named_file, read_regular, read_within};
pub use php_pins::PhpPin;
pub use redact::{is_secret_name, redact, redact_credentials, redact_fields, redact_part};
pub use roots::{Roots, fingerprint, sha256};
pub use scratch::{SCRATCH_FOLDER, Scratch};
pub use sources::{Skipped, Sources};
pub use walk::Limits;
pub use workers::{parse, workers};
pub use write::{Journal, Leftover, Replacement, WriteError, Writer, plan_fingerprint};

#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error("`{0}` is not a folder.")]
    NotAFolder(String),
    #[error("There is no composer.json in this folder; give the folder that holds the app's composer.json.")]
    NoManifest,
    #[error("{file} cannot be read: {reason}.")]
    Unreadable { file: String, reason: String },
    #[error("{file} cannot be written: {reason}.")]
    Unwritable { file: String, reason: std::io::ErrorKind },
    #[error("{0} holds merge conflict markers; finish the merge first.")]
    MergeConflict(String),
    #[error("`{0}` in exclude_paths is not a valid pattern.")]
    BadExclude(String),
    #[error("The root `{0}` holds a variable that the client did not fill in; write the folder's path.")]
    UnexpandedVariable(String),
    #[error("The server has no project folder; start it with --root DIR.")]
    NoRoot,
    #[error("The argument `project_root` is not a folder inside the server's roots.")]
    OutsideRoots,
    #[error("The argument `project_root` fits folders in several roots; give its absolute path.")]
    AmbiguousProject,
    #[error("The roots hold several projects; set `project_root` to one of: {}.", .0.join(", "))]
    SeveralProjects(Vec<String>),
}

/// A folder with a `composer.json`.
#[derive(Clone)]
pub struct Project {
    root: PathBuf,
    git_view: Arc<ignored::GitView>,
    /// Through a cache, the very same value for as long as its files stay the same.
    pub composer: Arc<Composer>,
}

impl Project {
    pub fn open(path: &Path) -> Result<Self, ProjectError> {
        Self::open_through(path, None)
    }

    pub fn open_through(path: &Path, cache: Option<&FileCache>) -> Result<Self, ProjectError> {
        let root = path.canonicalize().ok().filter(|root| root.is_dir());
        let root = root.ok_or_else(|| ProjectError::NotAFolder(path.display().to_string()))?;
        let files = ComposerFiles::of_project(&root)?;
        let composer = match cache {
            Some(cache) => cache.composer(files)?,
            None => Arc::new(Composer::new(&files)?),
        };
        Ok(Self { git_view: ignored::GitView::of(&root), root, composer })
    }

    /// The canonical path of the project's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The name in `composer.json`, or the folder's where that is still the name of a skeleton of Laravel's.
    pub fn name(&self) -> String {
        let is_skeleton = |name: &&str| {
            *name == "laravel/laravel" || (name.starts_with("laravel/") && name.ends_with("-starter-kit"))
        };
        let named = self.composer.manifest.name().filter(|name| !name.trim().is_empty() && !is_skeleton(name));
        named.map_or_else(|| self.root.file_name().unwrap_or_default().to_string_lossy().into_owned(), str::to_owned)
    }

    /// Reads and parses the project's PHP and Blade files.
    pub fn sources(
        &self,
        limits: &Limits,
        cache: Option<&FileCache>,
        control: &Control,
    ) -> Result<Sources, ProjectError> {
        sources::load(self, limits, cache, control)
    }

    /// Adds the project's JavaScript to its PHP.
    pub fn add_scripts(
        &self,
        sources: &mut Sources,
        limits: &Limits,
        cache: Option<&FileCache>,
        control: &Control,
    ) -> Result<(), ProjectError> {
        let wanted = walk::script_files(self, limits, &sources.script_folders)?;
        let scripts = sources::read_all(&self.root, wanted, limits, cache, control);
        sources.merge(scripts);
        Ok(())
    }
}
