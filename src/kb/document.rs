//! Reads and validates the files that hold rules.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arrival, Pattern, Remedy, Rule, file_glob};
use crate::{
    api::{FRAMEWORK, PHP},
    version::Series,
};

/// A knowledge base file that cannot be used, with the field at fault.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct KbError {
    pub file: String,
    pub problem: String,
}

#[derive(JsonSchema, Deserialize)]
pub(super) struct Document {
    package: Option<String>,
    #[schemars(with = "Option<String>")]
    version: Option<Series>,
    #[serde(rename = "breaking_changes", default)]
    rules: Vec<Rule>,
}

impl Document {
    pub fn into_rules(mut self) -> Vec<Rule> {
        let arrival = self.version.map(|version| Self::arrival_of(self.package.as_deref(), version));
        self.rules.iter_mut().for_each(|rule| rule.complete(arrival.as_ref()));
        self.rules
    }

    pub fn arrival_of(package: Option<&str>, Series { major, minor }: Series) -> Arrival {
        let package = package.unwrap_or(FRAMEWORK);
        let version = match package {
            FRAMEWORK => Series::of_laravel(major, minor.unwrap_or(0)),
            PHP => Series::minor(major, minor.unwrap_or(0)),
            _ => Series { major, minor: minor.filter(|minor| *minor > 0) },
        };
        Arrival { package: package.to_ascii_lowercase(), version }
    }
}

impl Rule {
    /// Adds what its own JSON does not say.
    pub(super) fn complete(&mut self, arrival: Option<&Arrival>) {
        self.arrival = arrival.cloned();
        self.automatable = !self.fix.is_empty();
    }

    /// The patterns at the top: those that find places, and those that test the project.
    pub fn top_patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.detection.patterns.iter().chain(&*self.when.code).chain(&*self.when.no_code)
    }

    /// What is wrong with the rule beyond its shape, starting with the field at fault.
    pub fn problem(&self) -> Option<String> {
        let required = [("id", &self.id), ("title", &self.title), ("description", &self.description)];
        if let Some((field, _)) = required.iter().find(|(_, text)| text.trim().is_empty()) {
            return Some(format!("{field}: it is empty"));
        }
        if let Some(error) = self.detection.file_patterns.iter().find_map(|glob| file_glob(glob).err()) {
            return Some(format!("detection.file_patterns: {error}"));
        }
        if !self.fix.iter().all(Remedy::has_one_action) {
            return Some("fix: each needs exactly one action, such as `rename` or `call`".to_owned());
        }
        let regexes = self
            .top_patterns()
            .flat_map(Pattern::walk)
            .flat_map(|pattern| pattern.matches.iter().chain(&pattern.string_matches).chain(&pattern.name_matches));
        if let Some(error) = regexes.filter_map(|regex| regex.get().err()).next() {
            return Some(format!("detection.match.matches: {error}"));
        }
        (self.top_patterns().any(|pattern| !pattern.has_subject() && pattern.check.is_none()))
            .then(|| "detection.match: a pattern at the top needs a subject, such as `method` or `config`".to_owned())
    }
}
