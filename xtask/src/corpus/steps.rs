//! One run over several majors must find and fix what the same steps do one by one.

use std::{collections::BTreeSet, path::Path};

use anyhow::Result;
use ascend::kb::Index;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{
    build::Build,
    cases::span,
    differences,
    folders::{self, Edits},
    tally::Tally,
};

pub fn compare(build: &Build, app: &Path, from: &str, majors: usize, tally: &mut Tally) -> Result<()> {
    let known = Index::built_in().laravel_versions_covered.iter().map(ToString::to_string);
    let stops: Vec<String> = known.skip_while(|version| version != from).take(majors + 1).collect();
    let [first, _, .., last] = stops.as_slice() else { return Ok(()) };
    let whole_way = span(first, last);
    let steps: Vec<Vec<String>> = stops.windows(2).map(|pair| span(&pair[0], &pair[1])).collect();
    tally.add("steps: cases with several majors ahead", 1);

    let one_run = build.audit(app, &whole_way)?;
    let mut places: BTreeSet<_> = one_run.alarms().map(|alarm| (alarm.file.clone(), alarm.line)).collect();
    let mut missed = 0;
    for step in &steps {
        for alarm in build.audit(app, step)?.alarms().filter(|alarm| places.insert((alarm.file.clone(), alarm.line))) {
            println!("  only with {}, not in one run to {last}: {alarm}", step.join(" "));
            missed += 1;
        }
    }
    tally.add_faults("steps: lines that one run misses", missed);

    let (one_by_one, at_once) = (edits(build, app, &steps)?, edits(build, app, &[whole_way])?);
    let heading = format!("step by step (-) and in one run (+) to {last}");
    tally.add_faults(
        "steps: files that one run edits otherwise",
        differences::of_edits(&heading, app, &one_by_one, &at_once)?,
    );
    Ok(())
}

fn edits(build: &Build, app: &Path, runs: &[Vec<String>]) -> Result<Edits> {
    let mut edits = build.remembered(app, &format!("fixes {runs:?}"), || {
        let copy = folders::copy(app)?;
        for arguments in runs {
            build.ask::<IgnoredAny>("fix", copy.path(), arguments)?;
        }
        folders::edits(app, copy.path())
    })?;
    // Composer does not run between the steps, so the later ones choose constraints from a stale lock file.
    if let Some(Some(manifest)) = edits.get_mut("composer.json") {
        let mut sections: serde_json::Map<String, Value> = serde_json::from_str(manifest)?;
        sections.retain(|name, _| !name.starts_with("require"));
        *manifest = serde_json::to_string_pretty(&sections)?;
    }
    Ok(edits)
}
