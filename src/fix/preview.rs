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

/// Lines that change together: few, short and redacted.
pub struct PreviewedEdit {
    pub file: String,
    pub line: usize,
    pub before: String,
    pub after: String,
}

/// The edits to PHP files for each list of findings. A list holds some of the audit's findings of one rule.
///
/// All come from one scan, so an edit that needs a second pass is left to `plan`.
pub fn previews(
    audit: &Audit,
    lists: &[&[&Finding]],
    kb: &KnowledgeBase,
    upgrade: &Upgrade,
    sources: &Sources,
) -> Vec<Vec<PreviewedEdit>> {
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
        findings.iter().filter_map(|finding| context.fix(finding)).for_each(|(_, draft)| batch.add(draft));
        // One draft may also cover the files of findings that are left out of the list.
        let listed: HashSet<&str> = findings.iter().map(|finding| &*finding.file).collect();
        let is_meant = |path: &str| listed.contains(path) || !reported.contains(&(&*findings[0].rule, path));
        let files = batch.into_files(&context).into_iter().filter(|(path, _)| is_meant(path));
        files.filter_map(change).flat_map(|file| first_edits(&file)).collect()
    };
    lists.iter().map(preview).collect()
}

fn first_edits(file: &FileChange) -> Vec<PreviewedEdit> {
    let owned =
        |Snippet { file, line, before, after, .. }| PreviewedEdit { file: file.to_owned(), line, before, after };
    file.snippets().take(SHOWN_IN_A_FILE).map(owned).collect()
}
