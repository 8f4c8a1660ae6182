//! The paths from which an app loads code, for when git cannot say what belongs to it.

use std::path::Path;

use serde_json::Value;

use super::{decode, read_data_file};

/// What Laravel loads without Composer's help.
const BY_CONVENTION: [&str; 9] =
    ["app", "bootstrap", "config", "database", "lang", "Modules", "resources/lang", "resources/views", "routes"];

pub(super) struct Loaded(Vec<String>);

impl Loaded {
    pub fn of(root: &Path) -> Self {
        let bytes = read_data_file(root, "composer.json").ok().flatten().unwrap_or_default();
        let manifest: Value = serde_json::from_str(&decode(&bytes)).unwrap_or_default();
        let autoloaded = ["autoload", "autoload-dev"]
            .into_iter()
            .flat_map(|section| ["psr-4", "psr-0", "classmap", "files"].map(|kind| &manifest[section][kind]));
        let repositories = children(&manifest["repositories"]).into_iter();
        let packages = repositories.filter(|repository| repository["type"] == "path").map(|found| &found["url"]);
        let merged = &manifest["extra"]["merge-plugin"]["include"];
        let paths = autoloaded.chain(packages).chain([merged]).flat_map(texts).chain(BY_CONVENTION);
        Self(paths.map(fixed_start).filter(|path| !path.is_empty()).collect())
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.iter().any(|loaded| Path::new(path).starts_with(loaded))
    }

    pub fn has_inside(&self, folder: &str) -> bool {
        self.0.iter().any(|loaded| Path::new(loaded).starts_with(folder))
    }
}

fn children(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => fields.values().collect(),
        _ => Vec::new(),
    }
}

fn texts(value: &Value) -> Vec<&str> {
    value.as_str().map_or_else(|| children(value).into_iter().flat_map(texts).collect(), |text| vec![text])
}

/// A path as far as its first wildcard.
fn fixed_start(path: &str) -> String {
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    parts.take_while(|part| !part.contains(['*', '{'])).collect::<Vec<_>>().join("/")
}
