//! How far an upgrade has come. It is saved before each thing that it does, so that any run can go on from there.

use serde::{Deserialize, Serialize};

use super::results::Results;
use crate::{packages::Target, project::Scratch, registry::Error, version::Series};

const RECORD: &str = "state.json";

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    pub branch: String,
    pub start_commit: String,
    /// The `--test` that was given.
    pub test: Option<String>,
    pub legs: Vec<Leg>,
    /// Of the leg that is under way.
    pub position: usize,
    pub phase: Phase,
    /// The message for what is being written, until it is committed. Empty while a command runs that should write nothing.
    pub pending_commit: Option<String>,
    /// From before the upgrade.
    pub baseline: Results,
    /// What each step is held to: the baseline, or the failures that the user has accepted.
    pub expected: Results,
    /// Of the last checks, if they stopped the upgrade.
    pub rejected: Option<Results>,
    /// For the summary.
    pub notes: Vec<String>,
    /// The messages with which the boot checks that fail from the start have failed so far.
    pub old_boot_causes: Vec<String>,
}

/// A step of the plan, with what came of it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Leg {
    pub goal: String,
    pub from: Series,
    pub to: Series,
    pub with: Vec<String>,
    /// Only where the lowest that will do is not the one to plan for.
    pub php: Option<Series>,
    pub runs_on: Series,
    /// The arguments of Composer's update.
    pub update: Vec<String>,
    /// What that needs in its environment.
    pub variables: Vec<(String, String)>,
    pub results: Option<Results>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Phase {
    Baseline,
    /// Before the edits, one of which deletes the calls of `ignoreMigrations()`.
    CopyMigrations,
    Edit,
    Install,
    Refit,
    Check,
}

impl Leg {
    pub fn target(&self) -> Target {
        let [from, to] = [self.from, self.to].map(|version| Some(version.to_string()));
        Target { from, to, php: self.php.map(|php| php.to_string()), with: self.with.clone(), since: None }
    }
}

impl State {
    pub fn load(scratch: &Scratch) -> Result<Option<Self>, Error> {
        let unreadable = |_| {
            let path = scratch.record_path(RECORD);
            Error::invalid(format!("The record of an earlier upgrade cannot be read; delete {}.", path.display()))
        };
        scratch.record(RECORD).map(|text| serde_json::from_str(&text).map_err(unreadable)).transpose()
    }

    pub fn save(&self, scratch: &Scratch) -> Result<(), Error> {
        Ok(scratch.keep(RECORD, &serde_json::to_string(self).expect("strings can be written as JSON"))?)
    }

    pub fn forget(scratch: &Scratch) {
        scratch.forget(RECORD);
    }

    pub fn note(&mut self, note: String) {
        self.notes.extend((!self.notes.contains(&note)).then_some(note));
    }
}
