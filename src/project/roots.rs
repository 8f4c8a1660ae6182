//! The folders that a server may read, and the projects in them.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{
    ProjectError,
    discovery::is_project,
    folders::{self, Entry},
    ignored::GitView,
    project_around,
};

/// How far below a root a project is looked for, as in `apps/shop/backend`.
const MAX_PROJECT_DEPTH: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct Roots {
    folders: Vec<PathBuf>,
    /// The project that the client has open, if it started the server there.
    open_project: Option<PathBuf>,
}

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
        Ok(Self { folders: roots, open_project: None })
    }

    /// The roots that were given to a command. Without any, the working directory or, if it holds no project, the one around it.
    pub fn of_command(given: &[PathBuf]) -> Result<Self, ProjectError> {
        // Clients' files say `--root .`, and a client may start the server in `/` or the home folder.
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let here = Path::new(".").canonicalize().ok();
        let here = here.filter(|here| here.parent().is_some() && Some(here) != home.as_ref());
        if given.is_empty() {
            let roots = Self::new(here.as_slice())?;
            let around = here.as_deref().and_then(project_around).filter(|around| Some(*around) != here.as_deref());
            return match around.filter(|_| roots.projects().is_empty()) {
                Some(around) => Self::new(&[around.to_owned()]),
                None => Ok(roots),
            };
        }
        let here = here.filter(|_| given.iter().any(|root| root == Path::new(".")));
        let named = given.iter().filter(|root| *root != Path::new("."));
        let roots = Self::new(&named.chain(&here).cloned().collect::<Vec<_>>())?;
        Ok(Self { open_project: here.filter(|here| is_project(here)), ..roots })
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// The project that `wanted` names; without a name, the open one or the only one.
    pub fn choose(&self, wanted: Option<&str>) -> Result<PathBuf, ProjectError> {
        if self.folders.is_empty() {
            return Err(ProjectError::NoRoot);
        }
        let Some(wanted) = wanted else {
            if let Some(open) = &self.open_project {
                return Ok(open.clone());
            }
            return match self.projects().as_slice() {
                [] => Err(ProjectError::NoManifest),
                [only] => Ok(only.clone()),
                several => Err(ProjectError::SeveralProjects(several.iter().map(|path| self.label(path)).collect())),
            };
        };
        let inside = self.folders.iter().map(|root| root.join(wanted));
        let by_label = self.folders.iter().filter_map(|root| Some(root.parent()?.join(wanted)));
        let mut found: Vec<PathBuf> = (inside.chain(by_label).filter_map(|path| path.canonicalize().ok()))
            .filter(|path| path.is_dir() && self.folders.iter().any(|root| path.starts_with(root)))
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
        for root in &self.folders {
            let view = GitView::around_projects(root);
            let mut git_admits = view.admission();
            let may_lead_to_one = |entry: &Entry| {
                entry.kind.is_dir()
                    && !entry.is_hidden()
                    && entry.name != "node_modules"
                    && !entry.path.parent().is_some_and(is_project)
                    && git_admits(entry)
            };
            let below = folders::below(root, MAX_PROJECT_DEPTH, may_lead_to_one).flatten().map(|entry| entry.path);
            projects.extend(below.chain([root.clone()]).filter(|folder| is_project(folder)));
        }
        projects.sort();
        projects.dedup();
        projects
    }

    /// A project's path from its root's own name on, which says nothing about the rest of the machine.
    fn label(&self, project: &Path) -> String {
        let base = self.folders.iter().find(|root| project.starts_with(root)).and_then(|root| root.parent());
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
