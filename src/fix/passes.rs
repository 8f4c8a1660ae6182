//! Fixes, parses and scans again, until nothing is left to fix.

use std::{collections::BTreeSet, sync::Arc};

use rayon::prelude::*;

use super::{
    batch::{Batch, Outcome},
    context::Context,
    manifest::{MANIFEST, Manifest, PackageChanges},
    proposal::{Action, FileChange, PACKAGES_RULE, Proposal, Risk},
};
use crate::{
    kb::{KnowledgeBase, Level, Remedy},
    packages::{Target, Upgrade},
    php::{Kind, PhpFile, Role},
    project,
    project::{Composer, Control, Sources, workers},
    scan::{Audit, Auditor, Finding, Ignore, Scan},
};

/// Real code settles in three. Each further one undoes one level of fixes that overlap.
const MAX_PASSES: usize = 32;

/// Which fixes are wanted.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Ids of changes. Naming one also asks for its optional fixes.
    pub only: Vec<String>,
    /// Only the edits that also run before the upgrade.
    pub compatible: bool,
}

impl Selection {
    pub fn of(change: &str) -> Self {
        Self { only: vec![change.to_owned()], compatible: false }
    }
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub kb: &'a KnowledgeBase,
    pub composer: &'a Composer,
    /// The bytes of `composer.json`.
    pub manifest: &'a [u8],
    pub sources: &'a Sources,
    /// A scan of these sources for this upgrade, if one is at hand.
    pub earlier: Option<&'a Scan>,
    pub upgrade: &'a Upgrade,
    /// Whether the user named the PHP, so that no package may raise it.
    pub is_php_chosen: bool,
    pub selection: &'a Selection,
    /// What the settings suppress is not fixed.
    pub ignores: &'a [Ignore],
    pub control: &'a Control,
}

pub fn propose(request: Request) -> Proposal {
    let mut untouchable = BTreeSet::new();
    workers().install(|| {
        loop {
            // A fix may span files, so one that goes wrong is undone by starting over without its file.
            match Run::new(request, &untouchable).settle() {
                Ok(proposal) => return proposal,
                Err(paths) => untouchable.extend(paths),
            }
        }
    })
}

struct Run<'r> {
    request: Request<'r>,
    untouchable: &'r BTreeSet<String>,
    sources: Sources,
    manifest: Option<Manifest>,
    touched: BTreeSet<String>,
    actions: Vec<Action>,
    risks: Vec<Risk>,
}

impl<'r> Run<'r> {
    fn new(request: Request<'r>, untouchable: &'r BTreeSet<String>) -> Self {
        let manifest = Manifest::parse(request.manifest);
        let refusal = |path: &String| {
            Risk::in_file(
                "edit_refused",
                path,
                "Its edits did not give sound code, and are left out. Please report this.",
            )
        };
        let mut risks: Vec<Risk> = untouchable.iter().map(refusal).collect();
        risks.extend(
            manifest
                .is_none()
                .then(|| Risk::in_file("edit_refused", MANIFEST, "It is not UTF-8, and is left as it is.")),
        );
        let (touched, actions) = Default::default();
        Self { request, untouchable, sources: request.sources.clone(), manifest, touched, actions, risks }
    }

    /// Fails with the files whose edits did not parse, or never came to an end.
    fn settle(mut self) -> Result<Proposal, Vec<String>> {
        let Request { kb, composer, upgrade, selection, ignores, control, .. } = self.request;
        let wants_packages =
            !selection.compatible && (selection.only.is_empty() || selection.only.iter().any(|id| id == PACKAGES_RULE));
        let manifest = self.manifest.as_ref().filter(|_| wants_packages);
        let packages = manifest.map(|manifest| manifest.upgrade_packages(kb, composer, upgrade)).unwrap_or_default();
        let (mut bytes, mut edited) = (self.request.manifest.to_vec(), None);
        let (mut changed, mut latest) = (Vec::new(), None);
        for pass in 0..MAX_PASSES {
            let (composer, upgrade) =
                edited.as_ref().map_or((composer, upgrade), |(composer, upgrade)| (composer, upgrade));
            let plan = Auditor::new(kb, upgrade).ignoring(ignores.to_vec());
            let earlier = latest.as_ref().or(self.request.earlier.filter(|_| edited.is_none()));
            // New constraints mean that the next pass scans everything, so this one need not note what it reads.
            let mut found = if earlier.is_none() && pass == 0 && wants_packages {
                plan.audit(composer, &self.sources, control)
            } else {
                let (found, scan) = plan.audit_again(composer, &self.sources, earlier, control);
                latest = Some(scan);
                found
            };
            changed = self.pass(&mut found, composer, upgrade, pass == 0)?;
            match self.manifest.as_ref().map(Manifest::bytes).filter(|new| *new != bytes) {
                Some(new) => (edited, bytes, latest) = (self.reread(&new, &packages), new, None),
                None if changed.is_empty() => return Ok(self.finish(found, packages)),
                None => {}
            }
        }
        Err(changed)
    }

    /// The packages and the upgrade that a later audit would find.
    fn reread(&self, manifest: &[u8], packages: &PackageChanges) -> Option<(Composer, Upgrade)> {
        let Request { kb, composer, upgrade, is_php_chosen, .. } = self.request;
        let composer = composer.with_manifest(manifest).ok()?;
        let php = packages.php.filter(|_| !is_php_chosen).map_or(upgrade.php, |php| php.max(upgrade.php));
        let [from, to, php] = [upgrade.from, upgrade.to, php].map(|version| Some(version.to_string()));
        let with = upgrade.demands_as_text();
        let upgrade = Upgrade::plan(kb, &composer, &Target { from, to, php, with }).ok()?;
        Some((composer, upgrade))
    }

    /// Makes the edits that do not overlap, and returns the files that changed.
    fn pass(
        &mut self,
        audit: &mut Audit,
        composer: &Composer,
        upgrade: &Upgrade,
        is_first: bool,
    ) -> Result<Vec<String>, Vec<String>> {
        let sources = self.sources.clone();
        let context = Context::new(self.request.kb, upgrade, &sources, audit);
        let known: BTreeSet<(String, String)> =
            self.actions.iter().map(|action| (action.rule.clone(), action.file.clone())).collect();
        let mut batch = Batch::default();
        for finding in &mut audit.findings {
            let Some((remedy, draft)) = context.fix(finding) else { continue };
            let is_possible = (self.untouchable.is_empty()
                || draft.paths().all(|path| !self.untouchable.contains(path)))
                && (draft.manifest.is_empty() || self.manifest.is_some());
            let compatible = draft
                .is_compatible
                .unwrap_or(remedy.compatible || remedy.compatible_from.is_some_and(|first| first <= upgrade.from));
            finding.fixable = is_possible;
            if !is_possible || !self.wants(&context, finding, remedy, compatible) {
                continue;
            }
            // Later passes meet again what had to wait, at lines that have moved.
            if is_first
                || (self.original(&finding.file).is_some()
                    && !known.contains(&(finding.rule.clone(), finding.file.clone())))
            {
                let Finding { rule, file, line, message, .. } = finding.clone();
                let review = remedy.review.iter().chain(&draft.review);
                self.risks.extend(
                    review.map(|message| Risk { rule: Some(rule.clone()), ..Risk::in_file("review", &file, message) }),
                );
                self.actions.push(Action {
                    rule,
                    file,
                    line,
                    message,
                    compatible,
                    is_in_manifest: draft.paths().next().is_none(),
                });
            }
            batch.add(draft);
        }
        if let Some(manifest) = &self.manifest {
            batch.manifest.iter().for_each(|edit| manifest.apply(edit, self.request.kb, composer, upgrade));
        }
        let files = batch.into_files(&context);
        self.replace_files(files)
    }

    fn wants(&self, context: &Context, finding: &Finding, remedy: &Remedy, is_compatible: bool) -> bool {
        let Selection { only, compatible } = self.request.selection;
        // An import that only a docblock uses is a note, but its class is gone all the same.
        let is_import = || {
            context
                .file(&finding.file)
                .is_some_and(|file| file.node(finding.site.node).kind() == Kind::ClassName(Role::Import))
        };
        let is_needed = finding.level > Level::Note || remedy.always || is_import();
        (is_compatible || !compatible) && if only.is_empty() { is_needed } else { only.contains(&finding.rule) }
    }

    fn original(&self, path: &str) -> Option<&'r Arc<PhpFile>> {
        self.request.sources.file(path)
    }

    fn replace_files(&mut self, files: Vec<(String, Outcome)>) -> Result<Vec<String>, Vec<String>> {
        let parse = |(path, outcome): (String, Outcome)| match outcome {
            Outcome::Deleted => Ok((path, None)),
            Outcome::Overlapping => Err(path),
            Outcome::Written(bytes) => {
                let allowed = self.sources.file(&path).map_or(usize::MAX, |old| old.oddities.len());
                let is_sound = |new: &Arc<PhpFile>| new.problem.is_none() && new.oddities.len() <= allowed;
                project::parse(path.clone(), bytes)
                    .ok()
                    .filter(is_sound)
                    .map(|new| (path.clone(), Some(new)))
                    .ok_or(path)
            }
        };
        let parsed: Vec<_> = files.into_par_iter().map(parse).collect();
        let broken: Vec<String> = parsed.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
        if !broken.is_empty() {
            return Err(broken);
        }
        let mut changed = Vec::new();
        for (path, file) in parsed.into_iter().flatten() {
            self.sources.put(&path, file);
            self.touched.insert(path.clone());
            changed.push(path);
        }
        Ok(changed)
    }

    fn finish(mut self, remaining: Audit, packages: PackageChanges) -> Proposal {
        let bytes = |sources: &Sources, path: &str| sources.file(path).map(|file| file.bytes().into_owned());
        let change = |path: &String| FileChange {
            path: path.clone(),
            before: bytes(self.request.sources, path),
            after: bytes(&self.sources, path),
        };
        let mut files: Vec<FileChange> = self.touched.iter().map(change).collect();
        self.actions.extend(packages.actions);
        self.risks.extend(packages.risks);
        if let Some(manifest) = &self.manifest {
            self.actions.extend(packages.php_requirement.and_then(|line| manifest.require(&line)));
            self.actions.extend(packages.platform_php.and_then(|php| manifest.set_platform(&php)));
            files.push(FileChange {
                path: MANIFEST.to_owned(),
                before: Some(self.request.manifest.to_vec()),
                after: Some(manifest.bytes()),
            });
        }
        files.retain(|file| file.before != file.after);
        Proposal::new(self.request.upgrade, files, self.actions, self.risks, remaining)
    }
}
