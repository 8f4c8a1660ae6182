//! Turns findings into edits. Nothing here writes a file. `docs/fixing.md` says what is promised.

mod batch;
mod context;
mod describe;
mod diff;
mod draft;
pub mod examples;
mod fixers;
mod imports;
mod layout;
mod manifest;
mod markup;
mod passes;
mod preview;
mod proposal;
mod remedies;
mod rename;
mod splice;
mod template;

use self::context::Context;
pub use self::{
    describe::Snippet,
    passes::{Request, Selection, propose},
    preview::previews,
    proposal::{Action, FileChange, Operation, PACKAGES_RULE, Proposal, Risk},
};
use crate::{kb::KnowledgeBase, packages::Upgrade, project::Sources, scan::Audit};

/// Sets `fixable` on each finding for which there is an edit.
pub fn mark(audit: &mut Audit, kb: &KnowledgeBase, upgrade: &Upgrade, sources: &Sources) {
    let context = Context::new(kb, upgrade, sources, audit);
    for finding in &mut audit.findings {
        finding.fixable = context.fix(finding).is_some();
    }
}
