//! Runs `fix` on a copy of an app, and judges what it leaves.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{
    answers::{Audit, Finding},
    build::Build,
    cases::Case,
    folders::{self, Edits},
    tally::Tally,
};

/// One fixer clears thousands of these, which would drown all others.
const FACTORIES_RULE: &str = "closure-factories-removed";

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub edits: Edits,
    audit: Audit,
    second_plan: Plan,
}

#[derive(Serialize, Deserialize)]
struct Plan {
    preconditions: Vec<PlannedFile>,
}

#[derive(Serialize, Deserialize)]
struct PlannedFile {
    file: String,
}

pub fn outcome(build: &Build, case: &Case, app: &Path) -> Result<Outcome> {
    build.remembered(app, &format!("fix {:?}", case.arguments()), || {
        let copy = folders::copy(app)?;
        build.ask::<IgnoredAny>("fix", copy.path(), &case.arguments())?;
        Ok(Outcome {
            edits: folders::edits(app, copy.path())?,
            audit: build.ask("audit", copy.path(), &case.arguments_with_start())?,
            second_plan: build.ask("plan", copy.path(), &case.arguments_with_start())?,
        })
    })
}

pub fn judge(before: &Audit, Outcome { edits, audit: after, second_plan }: &Outcome, tally: &mut Tally) {
    let mut add_cleared = |name, is_counted: fn(&&Finding) -> bool| {
        let [errors, left] = [before, after].map(|audit| audit.errors().filter(is_counted).count());
        tally.add_share(name, errors.saturating_sub(left), errors);
    };
    add_cleared("fix: errors cleared", |_| true);
    add_cleared("fix: errors cleared, without factories", |error| error.rule != FACTORIES_RULE);
    tally.add("fix: files changed", edits.len());

    let new_errors = new_errors(before, after);
    new_errors.iter().for_each(|error| println!("  new after fix: {error}"));
    tally.add_faults("fix: new errors", new_errors.len());
    second_plan.preconditions.iter().for_each(|planned| println!("  a second plan edits {}", planned.file));
    tally.add_faults("fix: files that a second plan edits", second_plan.preconditions.len());
}

/// Edits move lines, so errors are counted by rule and file.
fn new_errors<'a>(before: &Audit, after: &'a Audit) -> Vec<&'a Finding> {
    let mut known: BTreeMap<(String, String), isize> = BTreeMap::new();
    let mut count = |error: &Finding, change: isize| {
        let unmatched = known.entry((error.rule.clone(), error.file.clone())).or_default();
        *unmatched += change;
        *unmatched
    };
    before.errors().for_each(|error| _ = count(error, 1));
    after.errors().filter(|error| count(error, -1) < 0).collect()
}
