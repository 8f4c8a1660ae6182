//! Finds the files that Composer would read for a project.

use std::{collections::VecDeque, env, fs, path::Path};

use globset::Glob;
use serde_json::Value;

use super::{MANIFEST, MERGE_PLUGIN};
use crate::project::{ProjectError, decode, read_data_file};

/// Far more modules than any app has.
const MAX_PARTS: usize = 2000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ComposerFile {
    /// From the project's folder.
    pub path: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ComposerFiles {
    pub manifest: ComposerFile,
    pub lock: Option<ComposerFile>,
    /// The manifests that the merge plugin adds to the app's.
    pub merged: Vec<ComposerFile>,
    /// The manifests of the packages in `path` repositories.
    pub local: Vec<ComposerFile>,
    /// The patterns of either kind that lead out of the project, where ascend does not read.
    pub outside: Vec<String>,
}

/// `composer.json`, or the file in the project's folder that the variable `COMPOSER` names.
pub fn manifest_name() -> String {
    let named = env::var("COMPOSER").unwrap_or_default();
    Some(named.trim().trim_start_matches("./")).filter(|name| !name.is_empty()).unwrap_or(MANIFEST).to_owned()
}

impl ComposerFiles {
    pub fn of_project(root: &Path) -> Result<Self, ProjectError> {
        let name = manifest_name();
        let inside = Path::new(&name).strip_prefix(root).ok().and_then(Path::to_str).unwrap_or(&name);
        let names_in = |folder: &str| {
            let folder = root.join(folder).canonicalize().ok().filter(|folder| folder.starts_with(root));
            let entries = folder.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
        };
        Self::find(inside, &|file| read_data_file(root, file), &names_in)
    }

    pub(super) fn find(name: &str, read: Read, names_in: &dyn Fn(&str) -> Vec<String>) -> Result<Self, ProjectError> {
        let open =
            |path: &str| Ok::<_, ProjectError>(read(path)?.map(|bytes| ComposerFile { path: path.into(), bytes }));
        let manifest = open(name)?.ok_or_else(|| match name {
            MANIFEST => ProjectError::NoManifest,
            _ => ProjectError::Unreadable {
                file: name.to_owned(),
                reason: "the variable COMPOSER names it, and the project has no such file".to_owned(),
            },
        })?;
        let settings = json_of(&manifest);
        let lock = match settings["config"]["lock"] {
            Value::Bool(false) => None,
            _ => open(&format!("{}.lock", name.strip_suffix(".json").unwrap_or(name)))?,
        };
        let mut files = Self { manifest, lock, merged: Vec::new(), local: Vec::new(), outside: Vec::new() };

        let is_recursive = settings["extra"][MERGE_PLUGIN]["recurse"] != false;
        let mut pending = VecDeque::from([(String::new(), settings)]);
        while let Some((folder, settings)) = pending.pop_front() {
            let included =
                ["include", "require"].into_iter().flat_map(|key| texts(&settings["extra"][MERGE_PLUGIN][key]));
            let included =
                included.filter(|_| is_recursive || folder.is_empty()).map(|pattern| (pattern.to_owned(), true));
            let paths = entries(&settings["repositories"]).filter(|repository| repository["type"] == "path");
            let paths =
                paths.filter_map(|repository| Some((format!("{}/{MANIFEST}", repository["url"].as_str()?), false)));
            for (pattern, is_merged) in included.chain(paths) {
                let Some(paths) = expand(&folder, &pattern, names_in) else {
                    files.outside.push(pattern);
                    continue;
                };
                for path in paths {
                    let list = if is_merged { &mut files.merged } else { &mut files.local };
                    let is_known = path == name || list.iter().any(|file| file.path == path);
                    let Some(file) = open(&path)?.filter(|_| !is_known) else { continue };
                    if list.len() == MAX_PARTS {
                        let reason = format!("it takes in more than {MAX_PARTS} other manifests");
                        return Err(ProjectError::Unreadable { file: name.to_owned(), reason });
                    }
                    if is_merged {
                        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
                        pending.push_back((folder.to_owned(), json_of(&file)));
                    }
                    list.push(file);
                }
            }
        }
        Ok(files)
    }
}

/// Gives a file's bytes by its path, or `None` if there is no such file.
pub(super) type Read<'r> = &'r dyn Fn(&str) -> Result<Option<Vec<u8>>, ProjectError>;

/// Null for a broken file, which is reported when it is parsed in full.
fn json_of(file: &ComposerFile) -> Value {
    serde_json::from_str(&decode(&file.bytes)).unwrap_or_default()
}

/// The items of a list, or the values of an object: Composer takes either.
pub(super) fn entries(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|object| object.values()))
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    entries(value).chain([value]).filter_map(Value::as_str)
}

/// The existing paths that PHP's `glob` gives for a pattern. None if it leads out of the project.
fn expand(folder: &str, pattern: &str, names_in: &dyn Fn(&str) -> Vec<String>) -> Option<Vec<String>> {
    if pattern.starts_with(['/', '\\', '~', '$', '%']) || pattern.contains(':') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(pattern.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    let mut paths = vec![String::new()];
    for part in parts {
        let glob =
            Glob::new(part).ok().filter(|_| part.contains(['*', '?', '[', '{'])).map(|glob| glob.compile_matcher());
        let fits =
            |name: &String| glob.as_ref().map_or(name == part, |glob| !name.starts_with('.') && glob.is_match(name));
        let below = |path: String| {
            let names = names_in(&path).into_iter().filter(fits);
            names.map(move |name| if path.is_empty() { name } else { format!("{path}/{name}") })
        };
        paths = paths.into_iter().flat_map(below).collect();
    }
    paths.sort();
    Some(paths)
}
