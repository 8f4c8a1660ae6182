//! The labelled upgrades in `xtask/corpus`.

use std::{collections::BTreeMap, fmt, fs};

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Case {
    pub repo: String,
    pub before: String,
    pub after: String,
    pub from: String,
    pub to: String,
    /// The majors that packages move to.
    #[serde(default)]
    pub upgrade: BTreeMap<String, String>,
    /// Their releases before and after.
    #[serde(default)]
    locked: BTreeMap<String, (String, String)>,
    pub must_find: Vec<Label>,
    #[serde(default)]
    pub packages: Vec<Blocker>,
}

/// A line that had to change.
#[derive(Deserialize)]
pub struct Label {
    pub file: String,
    pub line: usize,
    /// The code on that line that breaks.
    pub needle: String,
    #[serde(default)]
    pub alt_lines: Vec<usize>,
    /// A comparison of declarations alone can find it.
    #[serde(default)]
    pub api: bool,
    pub why: String,
}

/// A direct dependency whose locked release excluded the target.
#[derive(Deserialize)]
pub struct Blocker {
    pub name: String,
    pub before: String,
    /// None if the maintainers dropped it.
    pub after: Option<String>,
}

pub fn sets() -> Result<Vec<(&'static str, Vec<Case>)>> {
    let read = |set| {
        let file = crate::workspace_root().join(format!("xtask/corpus/{set}.json"));
        let cases = serde_json::from_slice(&fs::read(&file)?).with_context(|| file.display().to_string())?;
        Ok((set, cases))
    };
    ["apps", "packages"].into_iter().map(read).collect()
}

impl Case {
    /// What a user types before the upgrade.
    pub fn arguments(&self) -> Vec<String> {
        let moves = self.upgrade.iter().map(|(name, major)| format!("--with={name}:{major}"));
        [format!("--to={}", self.to)].into_iter().chain(moves).collect()
    }

    /// What a user types once the Composer files have moved.
    pub fn arguments_with_start(&self) -> Vec<String> {
        let moves = self.upgrade.iter().map(|(name, major)| {
            let (start, _) = &self.locked[name];
            format!("--with={name}:{}..{major}", start.trim_start_matches('v'))
        });
        span(&self.from, &self.to).into_iter().chain(moves).collect()
    }
}

pub fn span(from: &str, to: &str) -> Vec<String> {
    vec![format!("--from={from}"), format!("--to={to}")]
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}-to-{}", self.repo, self.from, self.to)?;
        self.upgrade.iter().try_for_each(|(name, major)| write!(f, " {name}:{major}"))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_case_has_a_name_of_its_own_and_a_start_for_each_move() {
        for (_, cases) in sets().unwrap() {
            assert_eq!(cases.iter().map(Case::to_string).collect::<BTreeSet<_>>().len(), cases.len());
            assert!(cases.iter().all(|case| case.arguments_with_start().len() == 2 + case.upgrade.len()));
        }
    }
}
