//! Prepares the built-in files of rules, so that an audit reads only the few that concern it, and those quickly.

use std::{error::Error, fmt::Write, fs, path::Path};

use serde_json::Value;

use crate::{
    definitions,
    files::{files, json},
};

/// Writes each file's rules without blanks and with its definitions in place, and the Rust expression that lists them.
pub fn write(folder: &Path, output: &Path) -> Result<(), Box<dyn Error>> {
    let mut listed = String::new();
    for (position, path) in files(folder, "json")?.iter().enumerate() {
        let mut document: Value = json(path)?;
        definitions::expand(&mut document).map_err(|problem| format!("{}: {problem}", path.display()))?;
        let (mut text, mut ids, mut places) = (String::new(), String::new(), Vec::new());
        for rule in document["breaking_changes"].as_array().into_iter().flatten() {
            let start = text.len();
            write!(text, "{rule}")?;
            write!(ids, "{} ", rule["id"].as_str().unwrap_or_default())?;
            places.push((start..text.len(), watches_later(rule), answers_findings(rule)));
        }
        fs::write(output.join(format!("rules-{position}.txt")), text)?;
        let (name, package, version) =
            (path.strip_prefix(folder)?, document["package"].as_str(), document["version"].as_str());
        writeln!(
            listed,
            r#"File {{ name: {name:?}, package: {package:?}, version: {version:?}, ids: {ids:?}, places: &{places:?}, text: include_str!("rules-{position}.txt") }},"#
        )?;
    }
    Ok(fs::write(output.join("rule-files.rs"), format!("[{listed}]"))?)
}

/// Whether code is searched for a rule once its change lies behind: for its findings, or for the conditions under
/// which it speaks for those of the API model.
fn watches_later(rule: &Value) -> bool {
    rule["lasting"] == true || !(rule["when"].is_null() || rule["detection"]["api"].is_null())
}

fn answers_findings(rule: &Value) -> bool {
    [&rule["detection"]["api"], &rule["detection"]["replaces_api"], &rule["fix"]].iter().any(|part| !part.is_null())
}
