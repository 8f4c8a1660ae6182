//! Turns findings into edits. Nothing here writes a file. `docs/fixing.md` says what is promised.

mod adoption;
mod batch;
mod blade;
mod certainty;
mod config;
mod context;
mod describe;
mod diff;
mod draft;
pub mod examples;
mod expression;
mod fixers;
mod fluent;
mod hierarchy;
mod imports;
mod layout;
mod manifest;
mod markup;
mod moved_class;
mod passes;
mod preview;
mod proposal;
mod remedies;
mod rename;
mod splice;
mod suggestion;
mod template;
mod trial;

use self::context::Context;
pub use self::{
    passes::{Request, Selection, propose},
    preview::previews,
    proposal::{Action, CHORE_RULES, FileChange, Operation, PACKAGES_RULE, Proposal, Risk},
};
pub use crate::scan::Snippet;
use crate::{
    project::{Composer, Control, Sources, workers},
    scan::{Audit, Auditor, Memory, Scan},
};

/// An audit in which each finding with a safe edit is `fixable`, and each with only a likely one has a `suggestion`.
pub fn marked_audit(
    auditor: &Auditor,
    composer: &Composer,
    sources: &Sources,
    memory: Memory,
    control: &Control,
) -> (Audit, Option<Scan>) {
    workers().install(|| {
        let app = auditor.app(sources);
        let (mut audit, scan) = auditor.audit_app(&app, composer, memory, control);
        let mut context = Context::new(auditor.kb, auditor.upgrade, sources, &audit);
        context.scanned_app = Some(&app);
        let fixes =
            audit.findings.iter().take_while(|_| !control.is_stopped()).map(|found| context.fix(found)).collect();
        suggestion::mark(&context, &mut audit.findings, fixes);
        (audit, scan)
    })
}
