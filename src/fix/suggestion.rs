//! Edits that are not proved safe: shown with the finding, and never written.

use std::rc::Rc;

use super::{
    FileChange,
    batch::{Batch, Outcome},
    context::{Context, Fix},
    draft::Draft,
};
use crate::{
    kb::Level,
    scan::{Finding, Snippet, Suggestion},
};

/// Each costs a comparison of the whole file, so further suggestions in a file give only their reason.
const SHOWN_IN_FILE: usize = 20;
const SHOWN_FILES: usize = 3;
const SHOWN_EDITS: usize = 6;

/// Tells each finding what there is for it. `fixes` has an item for each.
pub(super) fn mark<'a>(context: &'a Context<'a>, findings: &mut [Finding], fixes: Vec<Option<Fix<'a>>>) {
    let mut fixes = fixes.into_iter();
    for in_file in findings.chunk_by_mut(|a, b| a.file == b.file) {
        let mut shown = 0;
        for (finding, fix) in in_file.iter_mut().zip(fixes.by_ref()) {
            finding.fixable = fix.as_ref().is_some_and(|fix| fix.doubt.is_none());
            let Some(Fix { remedy, draft, doubt: Some(reason) }) = fix else { continue };
            if finding.level > Level::Note || remedy.always {
                shown += 1;
                let edits = if shown <= SHOWN_IN_FILE { snippets(context, &draft, &finding.file) } else { Vec::new() };
                finding.suggestion = Some(Suggestion { reason, edits });
            }
        }
    }
}

/// The first edits of a draft, starting with those to this file.
fn snippets<'a>(context: &'a Context<'a>, draft: &Draft<'a>, path: &str) -> Vec<Snippet> {
    let here = draft.patches.iter().filter(|patch| patch.file.path == path);
    let patches = here.chain(draft.patches.iter().filter(|patch| patch.file.path != path));
    let changes = patches.take(SHOWN_FILES).filter_map(|patch| {
        let (mut part, mut batch) = (Draft::new(context), Batch::default());
        part.patches.push(patch.clone());
        batch.add(Rc::new(part));
        let (path, Outcome::Written(after)) = batch.into_files(context).pop()? else { return None };
        Some(FileChange { path, before: Some(patch.file.bytes().into_owned()), after: Some(after) })
    });
    changes.flat_map(|change| change.snippets().take(SHOWN_EDITS).collect::<Vec<_>>()).take(SHOWN_EDITS).collect()
}
