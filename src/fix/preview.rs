//! The first edits in each file, for a page that is handed around.

use std::collections::HashSet;

use super::{
    FileChange, Snippet,
    batch::{Batch, Outcome},
    context::Context,
};
use crate::{
    kb::KnowledgeBase,
    packages::Upgrade,
    project::Sources,
    scan::{Audit, Finding},
};

const SHOWN_IN_A_FILE: usize = 12;

/// The edits to PHP files for each list of findings. A list holds some of the audit's findings of one rule.
///
/// All come from one scan, so an edit that needs a second pass is left to `plan`.
pub fn previews(
    audit: &Audit,
    lists: &[&[&Finding]],
    kb: &KnowledgeBase,
    upgrade: &Upgrade,
    sources: &Sources,
) -> Vec<Vec<Snippet>> {
    let context = Context::new(kb, upgrade, sources, audit);
    let reported: HashSet<(&str, &str)> = audit.findings.iter().map(|found| (&*found.rule, &*found.file)).collect();
    let change = |(path, outcome): (String, Outcome)| {
        let after = match outcome {
            Outcome::Written(bytes) => Some(bytes),
            Outcome::Deleted => None,
            Outcome::Overlapping => return None,
        };
        Some(FileChange { before: context.file(&path).map(|file| file.bytes().into_owned()), path, after })
    };
    let preview = |findings: &&[&Finding]| {
        let mut batch = Batch::default();
        findings
            .iter()
            .filter_map(|finding| context.fix(finding))
            .filter(|fix| fix.doubt.is_none())
            .for_each(|fix| _ = batch.add(fix.draft));
        // One draft may also cover the files of findings that are left out of the list.
        let listed: HashSet<&str> = findings.iter().map(|finding| &*finding.file).collect();
        let is_meant = |path: &str| listed.contains(path) || !reported.contains(&(&*findings[0].rule, path));
        let files = batch.into_files(&context).into_iter().filter(|(path, _)| is_meant(path));
        files.filter_map(change).flat_map(|file| file.snippets().take(SHOWN_IN_A_FILE).collect::<Vec<_>>()).collect()
    };
    lists.iter().map(preview).collect()
}
