//! The first edits of each change, for a page that is handed around.

use std::collections::BTreeMap;

use super::{
    FileChange, Snippet,
    batch::{Batch, Outcome},
    context::Context,
};
use crate::{kb::KnowledgeBase, packages::Upgrade, project::Sources, scan::Audit};

const SHOWN: usize = 12;

/// A short diff for the id of each change that has edits to PHP files.
///
/// All come from one scan, so an edit that needs a second pass is left to `plan`.
pub fn previews(audit: &Audit, kb: &KnowledgeBase, upgrade: &Upgrade, sources: &Sources) -> BTreeMap<String, String> {
    let context = Context::new(kb, upgrade, sources, audit);
    let mut batches: BTreeMap<&str, Batch> = BTreeMap::new();
    for finding in &audit.findings {
        if let Some(fix) = context.fix(finding).filter(|fix| fix.doubt.is_none()) {
            batches.entry(&finding.rule).or_default().add(fix.draft);
        }
    }
    let change = |(path, outcome): (String, Outcome)| {
        let after = match outcome {
            Outcome::Written(bytes) => Some(bytes),
            Outcome::Deleted => None,
            Outcome::Overlapping => return None,
        };
        Some(FileChange { before: context.file(&path).map(|file| file.bytes().into_owned()), path, after })
    };
    let preview = |(rule, batch): (&str, _)| {
        let files: Vec<_> = Batch::into_files(batch, &context).into_iter().filter_map(change).collect();
        (!files.is_empty()).then(|| (rule.to_owned(), short_diff(&files)))
    };
    batches.into_iter().filter_map(preview).collect()
}

fn short_diff(files: &[FileChange]) -> String {
    let (mut text, mut snippets) = (String::new(), files.iter().flat_map(FileChange::snippets));
    for Snippet { file, line, before, after, .. } in snippets.by_ref().take(SHOWN) {
        text += &format!("@@ {file}:{line} @@\n");
        text.extend(
            before.lines().map(|line| format!("-{line}\n")).chain(after.lines().map(|line| format!("+{line}\n"))),
        );
    }
    text.extend(snippets.next().map(|_| "… `ascend plan` prints all edits.\n"));
    text
}
