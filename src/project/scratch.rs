//! The files that `ascend upgrade` keeps while it works.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::Stdio,
};

use super::{Project, ProjectError, decode};

/// Inside the project, where a container sees it too.
pub const SCRATCH_FOLDER: &str = ".ascend-upgrade";

/// A folder that git ignores, and that goes when this is dropped. Its records stay, in git's own folder, where no clone
/// can put any.
pub struct Scratch {
    folder: PathBuf,
    records: PathBuf,
}

fn unwritable(path: &Path, error: &io::Error) -> ProjectError {
    let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    ProjectError::Unwritable { file, reason: error.kind() }
}

impl Project {
    /// None outside git.
    pub fn scratch(&self) -> Option<Scratch> {
        // One repository may hold several apps.
        let name = format!("ascend/{}upgrade", self.folder_in_repository());
        Some(Scratch { folder: self.root.join(SCRATCH_FOLDER), records: self.git_folder()?.join(name) })
    }

    /// Deletes a file that Laravel writes anew when it is missing.
    pub fn forget_cache(&self, file: &str) {
        let _ = fs::remove_file(self.root.join(file));
    }

    /// Views that one Laravel has compiled may not run on the next.
    pub fn forget_compiled_views(&self) {
        let entries = fs::read_dir(self.root.join("storage/framework/views")).into_iter().flatten().flatten();
        let is_compiled = |name: &str| {
            name.strip_suffix(".php").is_some_and(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        entries
            .filter(|entry| entry.file_name().to_str().is_some_and(is_compiled))
            .for_each(|entry| _ = fs::remove_file(entry.path()));
    }
}

impl Scratch {
    /// Starts from an empty folder, with these files in it.
    pub fn fill(&self, files: &[(&str, &str)]) -> Result<(), ProjectError> {
        let _ = fs::remove_dir_all(&self.folder);
        let write = |(name, text): &(&str, &str)| fs::write(self.folder.join(name), text);
        fs::create_dir(&self.folder)
            .and_then(|()| [(".gitignore", "*\n")].iter().chain(files).try_for_each(write))
            .map_err(|error| unwritable(&self.folder, &error))
    }

    /// Reads a file that a command has left, and deletes it.
    pub fn take(&self, name: &str) -> Option<String> {
        let bytes = fs::read(self.folder.join(name)).ok()?;
        let _ = fs::remove_file(self.folder.join(name));
        Some(decode(&bytes).into_owned())
    }

    pub fn record_path(&self, name: &str) -> PathBuf {
        self.records.join(name)
    }

    pub fn record(&self, name: &str) -> Option<String> {
        Some(decode(&fs::read(self.record_path(name)).ok()?).into_owned())
    }

    /// The record is wholly old or wholly new, whenever the process ends.
    pub fn keep(&self, name: &str, text: &str) -> Result<(), ProjectError> {
        let (path, staged) = (self.record_path(name), self.record_path(&format!("{name}.new")));
        let write = || {
            fs::create_dir_all(&self.records)?;
            let mut file = File::create(&staged)?;
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            fs::rename(&staged, &path)
        };
        write().map_err(|error| unwritable(&path, &error))
    }

    pub fn forget(&self, name: &str) {
        let _ = fs::remove_file(self.record_path(name));
    }

    /// An empty record, for a command's output and its errors.
    pub fn log(&self, name: &str) -> Result<[Stdio; 2], ProjectError> {
        let path = self.record_path(name);
        let open = || {
            fs::create_dir_all(&self.records)?;
            let file = File::create(&path)?;
            Ok([file.try_clone()?.into(), file.into()])
        };
        open().map_err(|error| unwritable(&path, &error))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
