//! The files of one release, in a folder or an archive.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use super::{
    archive::{self, Archive},
    package::{Package, Root},
};
use crate::{
    project::read_within,
    version::{Constraint, PackageVersion},
};

/// Larger files are data.
const MAX_FILE_SIZE: u64 = 2 << 20;
const NOT_SHIPPED: [&str; 5] = ["tests", "Tests", "test", "vendor", "node_modules"];

pub(super) struct Code {
    pub package: Package,
    pub version: PackageVersion,
    pub roots: Vec<Root>,
    /// Where it was found, such as `vendor/`.
    pub place: &'static str,
    files: Files,
}

enum Files {
    Folder(PathBuf),
    Archive(Archive),
}

impl Code {
    /// One of `installed.json`, whose folder is opened only if a file is asked for.
    pub fn installed(package: Package, version: PackageVersion, folder: PathBuf) -> Self {
        Self { roots: package.roots(), package, version, place: "vendor/", files: Files::Folder(folder) }
    }

    /// A folder or a zip file that is said to hold this release.
    pub fn open(name: &str, version: PackageVersion, path: &Path, place: &'static str) -> Result<Self, String> {
        let path = path.canonicalize().map_err(|error| error.kind().to_string())?;
        let files = if path.is_dir() {
            Files::Folder(path)
        } else {
            let bytes = read_within(&path, &path, archive::MAX_SIZE)?;
            Files::Archive(Archive::open(bytes.unwrap_or_default())?)
        };
        let unread = Self { package: Package::default(), version, roots: Vec::new(), place, files };
        let manifest = unread.read("composer.json")?.ok_or("it has no composer.json")?;
        let package = Package::parse(&manifest).map_err(|error| format!("its composer.json is not valid ({error})"))?;
        let mut code = Self { roots: package.roots(), package, ..unread };
        name.clone_into(&mut code.package.name);
        Ok(code)
    }

    pub fn name(&self) -> &str {
        &self.package.name
    }

    /// What it allows of another package. The parts of a monorepo ask for `self.version`.
    pub fn requirement(&self, package: &str) -> Option<Constraint> {
        match self.package.require.get(package)? {
            "self.version" => Some(Constraint::exactly(&self.version)),
            constraint => constraint.parse().ok(),
        }
    }

    /// Where its folder really is. None for an archive, and if the folder is missing.
    pub fn real_folder(&self) -> Option<PathBuf> {
        let Files::Folder(folder) = &self.files else { return None };
        folder.canonicalize().ok()
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.files, Files::Folder(_)) && self.real_folder().is_none()
    }

    /// None if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        match &self.files {
            Files::Folder(folder) => read_within(folder, &folder.join(path), MAX_FILE_SIZE),
            Files::Archive(archive) => archive.read(path, MAX_FILE_SIZE),
        }
    }

    /// The PHP files that Composer can load, and the config files that Laravel can.
    pub fn paths(&self) -> Vec<String> {
        let roots = self.roots.iter().map(|root| root.folder.trim_end_matches('/').to_owned());
        let places: Vec<String> = roots.chain(self.package.unnamed_paths()).chain(["config".to_owned()]).collect();
        let is_wanted = |path: &str| {
            let below = |place: &String| match path.strip_prefix(place.as_str()) {
                Some(rest) if place.is_empty() => !NOT_SHIPPED.contains(&rest.split('/').next().unwrap_or_default()),
                Some(rest) => rest.is_empty() || rest.starts_with('/'),
                None => false,
            };
            path.ends_with(".php") && !path.ends_with(".blade.php") && places.iter().any(below)
        };
        let mut paths: Vec<String> = match &self.files {
            Files::Archive(archive) => archive.paths().filter(|path| is_wanted(path)).map(str::to_owned).collect(),
            Files::Folder(folder) => {
                let inside = places.iter().filter(|place| !place.split('/').any(|part| part == ".."));
                let walk =
                    |place| ignore::WalkBuilder::new(folder.join(place)).standard_filters(false).hidden(true).build();
                let relative = |entry: ignore::DirEntry| {
                    Some(entry.path().strip_prefix(folder).ok()?.to_str()?.replace('\\', "/"))
                };
                inside.flat_map(walk).flatten().filter_map(relative).filter(|path| is_wanted(path)).collect()
            }
        };
        paths.sort_unstable();
        paths.dedup();
        paths
    }
}

/// `spatie/image 3.0.0`.
impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name(), self.version)
    }
}
