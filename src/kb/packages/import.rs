//! Turns a folder of Composer's metadata into a table of releases.

use std::{collections::BTreeMap, fs, path::Path};

use serde::Deserialize;

use super::{
    RELEASES_FILE,
    metadata::{Metadata, date_in},
    write::{self, PackageRecord},
};
use crate::kb::{KbError, index::date_of};

#[derive(Debug)]
pub struct Imported {
    pub packages: usize,
    pub releases: usize,
    /// The files that are not valid JSON, or could not be read.
    pub skipped: Vec<KbError>,
}

/// An entry of `snapshots.json`, in which a collection that was not copied from Packagist says how complete it is.
#[derive(Deserialize)]
struct Snapshot {
    as_of: Option<String>,
    partial_until: Option<String>,
}

/// Reads every JSON file under `source`, and writes the table into the knowledge base folder `output`.
pub fn import(source: &Path, output: &Path) -> Result<Imported, KbError> {
    let failure = |file: &Path, problem: String| KbError { file: file.display().to_string(), problem };
    if !source.is_dir() {
        return Err(failure(source, "this is not a folder".to_owned()));
    }
    let (mut packages, mut skipped) = (BTreeMap::new(), Vec::new());
    for item in ignore::WalkBuilder::new(source).standard_filters(false).sort_by_file_name(Ord::cmp).build() {
        match item {
            Ok(item) if item.path().is_file() && item.path().extension().is_some_and(|end| end == "json") => {
                skipped
                    .extend(read_file(item.path(), &mut packages).err().map(|problem| failure(item.path(), problem)));
            }
            Ok(_) => {}
            Err(error) => skipped.push(failure(source, error.to_string())),
        }
    }
    packages.retain(|_, package| !package.releases.is_empty());
    if packages.is_empty() {
        let problem = "it holds no package metadata; `composer config cache-repo-dir` prints a folder that does";
        return Err(failure(source, problem.to_owned()));
    }
    apply_snapshots(source, &mut packages);

    let file = output.join(RELEASES_FILE);
    let folder = file.parent().unwrap_or(output);
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(&file, write::table(&packages)))
        .map_err(|error| failure(&file, error.to_string()))?;
    let releases = packages.values().map(|package| package.releases.len()).sum();
    Ok(Imported { packages: packages.len(), releases, skipped })
}

fn read_file(path: &Path, packages: &mut BTreeMap<String, PackageRecord>) -> Result<(), String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    let metadata = match Metadata::parse(&bytes) {
        Ok(metadata) => metadata,
        // A cache holds other kinds of JSON too.
        Err(error) if error.is_data() => return Ok(()),
        Err(error) => return Err(format!("it is not valid JSON ({error})")),
    };
    let fetched = metadata.is_from_cache.then(|| path.metadata().ok()?.modified().ok()).flatten().map(date_of);
    for (name, versions) in metadata.packages {
        packages.entry(name).or_default().add(&versions, fetched.as_deref());
    }
    Ok(())
}

fn apply_snapshots(source: &Path, packages: &mut BTreeMap<String, PackageRecord>) {
    let text = fs::read_to_string(source.join("snapshots.json")).unwrap_or_default();
    for (name, snapshot) in serde_json::from_str::<BTreeMap<String, Snapshot>>(&text).unwrap_or_default() {
        let Some(package) = packages.get_mut(&name) else { continue };
        package.has_gaps = snapshot.as_of.is_none() || snapshot.partial_until.is_some();
        if let Some(date) = snapshot.as_of.max(snapshot.partial_until).as_deref().and_then(date_in) {
            package.as_of = date.to_owned();
        }
    }
}
