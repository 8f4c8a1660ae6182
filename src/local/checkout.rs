//! The branch and the commits of an upgrade. Nothing here pushes, resets or deletes.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
};

use super::{LocalError, program};

pub struct Checkout {
    /// The project's, which may lie below the top of the repository.
    folder: PathBuf,
}

impl Checkout {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    fn git(&self, arguments: &[&str]) -> Result<String, LocalError> {
        let mut git = program("git", &self.folder);
        // A hook or a passphrase could wait for input.
        git.args(["-c", "core.hooksPath=/dev/null", "-c", "commit.gpgSign=false", "-c", "core.quotePath=false"]);
        // Out of reach of Ctrl-C, it ends what it has begun and leaves no lock behind.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut git, 0);
        let output = git.args(arguments).stdin(Stdio::null()).output();
        let output =
            output.map_err(|error| LocalError::Unavailable(format!("git cannot be run: {}.", error.kind())))?;
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            let cause = errors.lines().rfind(|line| line.starts_with("fatal: ") || line.starts_with("error: "));
            return Err(LocalError::Refused(format!(
                "`git {}` failed: {}",
                arguments[0],
                cause.unwrap_or(errors.trim())
            )));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    /// None on a detached head.
    pub fn branch(&self) -> Result<Option<String>, LocalError> {
        Ok(Some(self.git(&["branch", "--show-current"])?).filter(|name| !name.is_empty()))
    }

    pub fn head(&self) -> Result<String, LocalError> {
        self.git(&["rev-parse", "--verify", "HEAD"])
    }

    pub fn has_branch(&self, name: &str) -> bool {
        self.git(&["rev-parse", "--verify", &format!("refs/heads/{name}")]).is_ok()
    }

    pub fn knows_author(&self) -> bool {
        self.git(&["var", "GIT_AUTHOR_IDENT"]).is_ok() && self.git(&["var", "GIT_COMMITTER_IDENT"]).is_ok()
    }

    pub fn tracks(&self, file: &str) -> bool {
        self.git(&["ls-files", "--error-unmatch", "--", file]).is_ok()
    }

    pub fn start_branch(&self, name: &str) -> Result<(), LocalError> {
        self.git(&["switch", "--no-track", "--create", name]).map(drop)
    }

    /// The changed and new files of the whole repository.
    pub fn uncommitted(&self) -> Result<Vec<String>, LocalError> {
        self.changes_in(":/")
    }

    fn changes_in(&self, path: &str) -> Result<Vec<String>, LocalError> {
        let status =
            self.git(&["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--", path])?;
        Ok(status.split('\0').filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
    }

    /// Commits what has changed in the project's folder, and tells whether anything had.
    pub fn commit(&self, message: &str) -> Result<bool, LocalError> {
        self.git(&["add", "--all", "--", "."])?;
        if self.git(&["diff", "--cached", "--name-only", "--", "."])?.is_empty() {
            return Ok(false);
        }
        self.git(&["commit", "--quiet", "--cleanup=whitespace", "--message", message, "--", "."]).map(|_| true)
    }

    /// Moves what has changed in the project's folder into a stash, and names it.
    pub fn set_aside(&self, message: &str) -> Result<Vec<String>, LocalError> {
        let changed = self.changes_in(".")?;
        let stash = |what: &str| self.git(&["stash", "push", "--quiet", what, "--message", message, "--", "."]);
        if !changed.is_empty()
            && let Err(refusal) = stash("--include-untracked")
        {
            // Where a link has taken the place of a folder, git stashes only from its index.
            self.git(&["add", "--all", "--", "."]).and_then(|_| stash("--staged")).map_err(|_| refusal)?;
        }
        Ok(changed)
    }

    /// The subjects of the commits after this one, oldest first.
    pub fn subjects_since(&self, commit: &str) -> Result<Vec<String>, LocalError> {
        let log =
            self.git(&["log", "--reverse", "--no-show-signature", "--format=%s", &format!("{commit}..HEAD"), "--"])?;
        Ok(log.lines().map(str::to_owned).collect())
    }
}
