//! The folders that a server may read, and the projects in them.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::ProjectError;

/// How far below a root a project is looked for, as in `apps/shop/backend`.
const MAX_PROJECT_DEPTH: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct Roots(Vec<PathBuf>);

impl Roots {
    pub fn new(folders: &[PathBuf]) -> Result<Self, ProjectError> {
        let canonical = |folder: &PathBuf| {
            let text = folder.display().to_string();
            if text.contains("${") {
                return Err(ProjectError::UnexpandedVariable(text));
            }
            folder.canonicalize().ok().filter(|root| root.is_dir()).ok_or(ProjectError::NotAFolder(text))
        };
        let mut roots: Vec<PathBuf> = folders.iter().map(canonical).collect::<Result<_, _>>()?;
        roots.sort();
        roots.dedup();
        Ok(Self(roots))
    }

    /// The working directory, unless it is `/` or the home folder, where clients often start a server.
    pub fn working_directory() -> Self {
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let here = Path::new(".").canonicalize().ok();
        Self(here.filter(|here| here.parent().is_some() && Some(here) != home.as_ref()).into_iter().collect())
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.0
    }

    /// The project that `wanted` names; without a name, the only one.
    pub fn choose(&self, wanted: Option<&str>) -> Result<PathBuf, ProjectError> {
        if self.0.is_empty() {
            return Err(ProjectError::NoRoot);
        }
        let Some(wanted) = wanted else {
            return match self.projects().as_slice() {
                [] => Err(ProjectError::NoManifest),
                [only] => Ok(only.clone()),
                several => Err(ProjectError::SeveralProjects(several.iter().map(|path| self.label(path)).collect())),
            };
        };
        let inside = self.0.iter().map(|root| root.join(wanted));
        let by_label = self.0.iter().filter_map(|root| Some(root.parent()?.join(wanted)));
        let mut found: Vec<PathBuf> = (inside.chain(by_label).filter_map(|path| path.canonicalize().ok()))
            .filter(|path| path.is_dir() && self.0.iter().any(|root| path.starts_with(root)))
            .collect();
        if found.iter().any(|path| is_project(path)) {
            found.retain(|path| is_project(path));
        }
        found.sort();
        found.dedup();
        match found.as_slice() {
            // The same answer whether the folder exists or not, so that a caller learns nothing about the outside.
            [] => Err(ProjectError::OutsideRoots),
            [only] => Ok(only.clone()),
            _ => Err(ProjectError::AmbiguousProject),
        }
    }

    pub fn projects(&self) -> Vec<PathBuf> {
        let mut projects: Vec<PathBuf> = Vec::new();
        for root in &self.0 {
            let mut walk = super::ignored::GitView::around_projects(root).walker(|entry| {
                entry.file_type().is_some_and(|kind| kind.is_dir())
                    && entry.file_name() != "node_modules"
                    && !entry.path().parent().is_some_and(is_project)
            });
            let walk = walk.hidden(true).max_depth(Some(MAX_PROJECT_DEPTH)).build();
            projects.extend(walk.flatten().map(ignore::DirEntry::into_path).filter(|folder| is_project(folder)));
        }
        projects.sort();
        projects.dedup();
        projects
    }

    /// A project's path from its root's own name on, which says nothing about the rest of the machine.
    fn label(&self, project: &Path) -> String {
        let base = self.0.iter().find(|root| project.starts_with(root)).and_then(|root| root.parent());
        base.and_then(|base| project.strip_prefix(base).ok()).unwrap_or(project).to_string_lossy().replace('\\', "/")
    }
}

/// The SHA-256 of a canonical path, which tells folders apart without showing where they are.
pub fn fingerprint(folder: &Path) -> String {
    sha256(folder.as_os_str().as_encoded_bytes())
}

/// In hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn is_project(folder: &Path) -> bool {
    folder.join("composer.json").is_file()
}
