//! Turns Packagist's v2 metadata, minified or not, into a table of releases.

use std::{collections::BTreeMap, fs, path::Path};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    RELEASES_FILE,
    table::LinkKind,
    write::{self, Links, PackageRecord, ReleaseRecord},
};
use crate::{
    api::PHP,
    kb::{KbError, index::date_of},
    version::{PackageVersion, Stability},
};

#[derive(Debug)]
pub struct Imported {
    pub packages: usize,
    pub releases: usize,
    /// The files that are not valid JSON, or could not be read.
    pub skipped: Vec<KbError>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: BTreeMap<String, Vec<Map<String, Value>>>,
    minified: Option<String>,
    /// Composer adds it to the files of its cache.
    #[serde(rename = "last-modified")]
    last_modified: Option<String>,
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
    let text = crate::project::decode(&bytes);
    let metadata: Metadata = match serde_json::from_str(&text) {
        Ok(metadata) => metadata,
        // A cache holds other kinds of JSON too.
        Err(error) if error.is_data() => return Ok(()),
        Err(error) => return Err(format!("it is not valid JSON ({error})")),
    };
    let fetched = metadata.last_modified.and_then(|_| path.metadata().ok()?.modified().ok()).map(date_of);
    for (name, versions) in metadata.packages.into_iter().filter(|(name, _)| is_package_name(name)) {
        let package = packages.entry(name.to_ascii_lowercase()).or_default();
        let mut fields = Map::new();
        for version in versions {
            // When minified, a version lists only the fields that differ from the one before it.
            if metadata.minified.is_none() {
                fields.clear();
            }
            fields.extend(version);
            fields.retain(|_, value| value != "__unset");
            add_release(package, &fields);
        }
        let dates = package.releases.values().map(|release| &release.date).chain(&fetched).chain([&package.as_of]);
        package.as_of = dates.max().cloned().unwrap_or_default();
    }
    Ok(())
}

fn add_release(package: &mut PackageRecord, fields: &Map<String, Value>) {
    let text = |key: &str| fields.get(key).and_then(Value::as_str);
    let tag = text("version").unwrap_or_default().trim_start_matches(['v', 'V']);
    let version = tag.parse::<PackageVersion>().ok().filter(|_| !tag.contains(char::is_whitespace));
    let Some(version) = version.filter(|version| version.stability() > Stability::Dev) else { return };

    if package.releases.last_key_value().is_none_or(|(newest, _)| *newest < version) {
        let successor = text("abandoned").filter(|name| is_package_name(name)).unwrap_or_default();
        let is_abandoned = fields.get("abandoned").is_some_and(|value| value.is_string() || value == true);
        package.abandoned = is_abandoned.then(|| successor.to_ascii_lowercase());
    }
    let date = text("time").and_then(date_in).unwrap_or(UNKNOWN_DATE).to_owned();
    package.releases.insert(version, ReleaseRecord { tag: tag.to_owned(), date, links: links(fields) });
}

/// Sorts before all others, so that it proves nothing.
const UNKNOWN_DATE: &str = "0000-00-00";

fn date_in(time: &str) -> Option<&str> {
    time.get(..10).filter(|date| date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'))
}

/// The links to PHP and to packages. Extensions have no bearing on which release fits.
fn links(fields: &Map<String, Value>) -> Links {
    let mut links = Links::new();
    for kind in LinkKind::ALL {
        for (name, constraint) in fields.get(kind.key()).and_then(Value::as_object).into_iter().flatten() {
            let words: Vec<&str> = constraint.as_str().unwrap_or_default().split_whitespace().collect();
            if !words.is_empty() && (name == PHP || is_package_name(name)) {
                let constraint = words.join(" ").replace("||", "|").replace(" | ", "|");
                links.insert((kind, name.to_ascii_lowercase()), constraint);
            }
        }
    }
    links
}

/// Whether it has the form `vendor/name`, and so is safe in a table and in a shell command.
pub fn is_package_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
    };
    name.split_once('/').is_some_and(|(vendor, package)| is_part(vendor) && is_part(package))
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
