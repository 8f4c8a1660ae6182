//! Holds an audit against the labels, and against the finished upgrade.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use ascend::kb::packages::Releases;

use super::{
    answers::{Audit, Finding},
    cases::{Blocker, Case, Label},
    folders,
    tally::Tally,
};

/// A finding that spans more lines counts only for its first.
const LONGEST_SPAN: usize = 12;
/// In real code a statement spreads over lines.
const NEARBY_LINES: usize = 2;

pub fn before(case: &Case, audit: &Audit, app: &Path, tally: &mut Tally) -> Result<()> {
    tally.add("score: errors and warnings", audit.alarms().count());
    for label in &case.must_find {
        let source = folders::text(fs::read(app.join(&label.file)).with_context(|| label.file.clone())?);
        let is_found = audit.alarms().any(|finding| covers(finding, label, &source));
        tally.add_share("score: labelled lines found", is_found.into(), 1);
        tally.add_share(
            "score: of those, lines that declarations show",
            (is_found && label.api).into(),
            label.api.into(),
        );
        if !is_found {
            println!("  missed {}:{} {}", label.file, label.line, label.why);
        }
    }
    for blocker in &case.packages {
        let verdict = audit.packages.iter().find(|verdict| verdict.name.eq_ignore_ascii_case(&blocker.name));
        let is_named = verdict.is_some_and(|verdict| verdict.must_move());
        tally.add_share("score: blocking packages named", is_named.into(), 1);
        if blocker.after.is_some() {
            let suggested = verdict.and_then(|verdict| verdict.suggested.as_deref());
            let is_solved = suggested.is_some_and(|release| is_another_release(blocker, release));
            tally.add_share("score: upgradable ones with a suggested release", is_solved.into(), 1);
        }
        if !is_named {
            println!("  missed package {} {}", blocker.name, blocker.before);
        }
    }
    Ok(())
}

fn covers(finding: &Finding, label: &Label, source: &str) -> bool {
    if finding.file != label.file {
        return false;
    }
    let line = |number: usize| source.lines().nth(number - 1).unwrap_or_default();
    let last = if finding.end_line - finding.line < LONGEST_SPAN { finding.end_line } else { finding.line };
    // A removed class may be reported where it is used, and not where it is imported.
    let is_use_of_import = || line(label.line).starts_with("use ") && line(finding.line).contains(&label.needle);
    (finding.line..=last).contains(&label.line)
        || label.alt_lines.contains(&finding.line)
        || finding.line.abs_diff(label.line) <= NEARBY_LINES
        || is_use_of_import()
}

fn is_another_release(blocker: &Blocker, release: &str) -> bool {
    let tag = release.trim_start_matches('v');
    let listing = Releases::built_in_listing(&blocker.name.to_lowercase()).unwrap_or_default();
    tag != blocker.before.trim_start_matches('v') && listing.releases.iter().any(|known| known.tag == tag)
}

pub fn finished(audit: &Audit, app: &Path, tally: &mut Tally) -> Result<()> {
    for path in folders::files(app)?.iter().filter(|path| path.ends_with(".php")) {
        tally.add("finished: lines of PHP", folders::text(fs::read(app.join(path))?).matches('\n').count());
    }
    audit.errors().for_each(|error| println!("  once finished: {error}"));
    tally.add("finished: errors", audit.errors().count());
    tally.add("finished: warnings", audit.alarms().count() - audit.errors().count());
    let moving: Vec<_> = audit.packages.iter().filter(|verdict| verdict.must_move()).collect();
    moving.iter().for_each(|verdict| println!("  once finished: package {} {}", verdict.name, verdict.status));
    let to_replace = moving.iter().filter(|verdict| verdict.status == "replace").count();
    tally.add("finished: packages to upgrade, or blocked", moving.len() - to_replace);
    tally.add("finished: packages to replace", to_replace);
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_finding_covers_nearby_lines_short_spans_and_the_import_of_what_it_uses() {
        let source = format!("<?php\nuse Old\\Thing;\n{}new Thing;\n", "\n".repeat(27));
        let is_covered = |labelled: usize, line: usize, end_line: usize| {
            let label = json!({"file": "a.php", "line": labelled, "needle": "Thing", "why": ""});
            let finding = json!({"rule": "", "level": "error", "file": "a.php", "line": line, "end_line": end_line,
                "column": 1, "message": "", "fixable": false});
            covers(&from_value(finding).unwrap(), &from_value(label).unwrap(), &source)
        };
        assert!(is_covered(10, 12, 12) && !is_covered(10, 13, 13));
        assert!(is_covered(10, 5, 16) && !is_covered(10, 5, 17));
        assert!(is_covered(2, 30, 30) && !is_covered(2, 29, 29));
    }
}
