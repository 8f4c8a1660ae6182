//! Prints what differs between two audits, and between two sets of edits.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::Result;
use imara_diff::{Algorithm, Diff, InternedInput};

use super::{
    answers::Audit,
    folders::{self, Edits},
    tally::Tally,
};

/// What an audit says, by what it is about.
fn statements(audit: &Audit) -> BTreeMap<String, String> {
    let findings = audit.findings.iter().map(|finding| {
        let place = format!("{}:{}:{} {}", finding.file, finding.line, finding.column, finding.rule);
        (place, format!("{}{}: {}", finding.level, if finding.fixable { ", fixable" } else { "" }, finding.message))
    });
    let checks = audit.manual_checks.iter().map(|check| (check.rule.clone(), "manual check".to_owned()));
    let verdicts = audit.packages.iter().map(|verdict| {
        let suggested = verdict.suggested.as_ref().map(|release| format!(" to {release}")).unwrap_or_default();
        (format!("package {}", verdict.name), format!("{}{suggested}", verdict.status))
    });
    let mut statements: BTreeMap<String, String> = BTreeMap::new();
    for (subject, text) in findings.chain(checks).chain(verdicts) {
        statements.entry(subject).and_modify(|earlier| *earlier = format!("{earlier} | {text}")).or_insert(text);
    }
    statements
}

pub fn of_audits(commit: &str, other: &Audit, tried: &Audit, tally: &mut Tally) {
    let (other, tried) = (statements(other), statements(tried));
    let (mut lost, mut gained, mut changed) = (0, 0, 0);
    for subject in other.keys().chain(tried.keys()).collect::<BTreeSet<_>>() {
        let (count, line) = match (other.get(subject), tried.get(subject)) {
            (Some(old), None) => (&mut lost, format!("lost ({commit}) {subject} {old}")),
            (None, Some(new)) => (&mut gained, format!("gained ({commit}) {subject} {new}")),
            (Some(old), Some(new)) if old != new => {
                (&mut changed, format!("changed ({commit}) {subject}\n    - {old}\n    + {new}"))
            }
            _ => continue,
        };
        *count += 1;
        println!("  {line}");
    }
    tally.add("against: findings, checks and verdicts lost", lost);
    tally.add("against: gained", gained);
    tally.add("against: changed", changed);
}

/// Returns the number of files that end up different.
pub fn of_edits(heading: &str, app: &Path, old: &Edits, new: &Edits) -> Result<usize> {
    let paths: BTreeSet<&String> =
        old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path)).collect();
    for path in &paths {
        let unedited = folders::read(&app.join(path))?.map(folders::text);
        let [old, new] = [old, new].map(|edits| edits.get(*path).unwrap_or(&unedited).as_deref());
        println!("  {heading}: {path}");
        match (old, new) {
            (Some(old), Some(new)) => print_changed_lines(old, new),
            (None, _) => println!("    + (only this side has the file)"),
            (_, None) => println!("    - (only this side has the file)"),
        }
    }
    Ok(paths.len())
}

fn print_changed_lines(old: &str, new: &str) {
    let input = InternedInput::new(old, new);
    for hunk in Diff::compute(Algorithm::Histogram, &input).hunks() {
        for (sign, lines, range) in [('-', &input.before, hunk.before), ('+', &input.after, hunk.after)] {
            range.for_each(|index| {
                println!("    {sign} {:>4} {}", index + 1, input.interner[lines[index as usize]].trim_end())
            });
        }
    }
}
