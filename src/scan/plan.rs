//! Runs the scan over a project's files, and gathers the audit.

use std::{
    cell::LazyCell,
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, PoisonError},
};

use rayon::prelude::*;

use super::{
    Audit, Counts, Finding, Ignore, ManualCheck, Scan, Scanner, Suppressed,
    rescan::{Kept, ScannedFile},
    rules::{Evidence, RuleSet},
    suppress::has_marker,
};
use crate::{
    api::{Api, Changes, Layer},
    app::App,
    kb::{Index, KnowledgeBase, Level, Rule},
    packages::Upgrade,
    php::PhpFile,
    project::{Composer, Control, Skipped, Sources, workers},
    semantic::reads,
};

const BATCH: usize = 16;

/// The knowledge that one upgrade needs, ready to be applied to a project's files.
pub struct Auditor<'k> {
    pub kb: &'k KnowledgeBase,
    pub(super) api: Arc<Api>,
    pub upgrade: &'k Upgrade,
    pub(super) changes: Arc<Changes>,
    pub(super) rules: RuleSet<'k>,
    pub(super) ignores: Vec<Ignore>,
}

/// Whether a scan is kept, so that the next can build on it.
#[derive(Clone, Copy)]
pub enum Memory<'s> {
    None,
    /// With the last one, if that was of the same upgrade, rules and Composer files.
    After(Option<&'s Scan>),
}

fn changes_for(api: &Api, upgrade: &Upgrade) -> Arc<Changes> {
    upgrade.stops_passed().next_back().map_or_else(|| api.changes(), |stop| Arc::new(api.compare(stop)))
}

impl<'k> Auditor<'k> {
    pub fn new(kb: &'k KnowledgeBase, upgrade: &'k Upgrade) -> Self {
        Self::with_rules(kb, upgrade, &[], || RuleSet::new(kb, upgrade))
    }

    /// Quicker, for a caller that reads only the errors.
    pub fn for_errors(kb: &'k KnowledgeBase, upgrade: &'k Upgrade, layers: &[Layer]) -> Self {
        Self::with_rules(kb, upgrade, layers, || RuleSet::for_errors(kb, upgrade))
    }

    fn with_rules(
        kb: &'k KnowledgeBase,
        upgrade: &'k Upgrade,
        layers: &[Layer],
        rules: impl FnOnce() -> RuleSet<'k> + Send,
    ) -> Self {
        let model = || {
            let api = upgrade.api(kb).with(layers);
            (changes_for(&api, upgrade), api)
        };
        let ((changes, api), rules) = workers().join(model, rules);
        Self { kb, changes, api, upgrade, rules, ignores: Vec::new() }
    }

    /// Adds what was read from the code of packages.
    pub fn reading(self, layers: &[Layer]) -> Self {
        let api = self.api.with(layers);
        Self { changes: changes_for(&api, self.upgrade), api, ..self }
    }

    /// Suppresses these, besides what the code's own comments do.
    pub fn ignoring(self, ignores: Vec<Ignore>) -> Self {
        Self { ignores, ..self }
    }

    /// Looks for the places that fit one rule, whatever versions it is about, and for nothing else.
    pub fn searching(kb: &'k KnowledgeBase, upgrade: &'k Upgrade, rule: &'k Rule) -> Self {
        Self { changes: Arc::default(), ..Self::with_rules(kb, upgrade, &[], || RuleSet::of_one(rule, upgrade)) }
    }

    pub fn audit(&self, composer: &Composer, sources: &Sources, control: &Control) -> Audit {
        self.audit_app(&self.app(sources), composer, Memory::None, control).0
    }

    /// Audits as [`Self::audit`] does, but scans only the files on which the edits since `earlier` may have an effect.
    pub fn audit_again(
        &self,
        composer: &Composer,
        sources: &Sources,
        earlier: Option<&Scan>,
        control: &Control,
    ) -> (Audit, Scan) {
        let (audit, scan) = self.audit_app(&self.app(sources), composer, Memory::After(earlier), control);
        (audit, scan.expect("it was asked for"))
    }

    pub fn app<'a>(&'a self, sources: &'a Sources) -> App<'a> {
        App::new(&self.api, sources)
    }

    /// For a caller that goes on to use what the scan has worked out about the app.
    pub fn audit_app<'a>(
        &'a self,
        app: &'a App<'a>,
        composer: &'a Composer,
        memory: Memory,
        control: &Control,
    ) -> (Audit, Option<Scan>) {
        let (is_kept, earlier) = match memory {
            Memory::None => (false, None),
            Memory::After(earlier) => (true, earlier),
        };
        let in_part = earlier.and_then(|earlier| {
            let Kept { results, evidence } = earlier.kept_for(app)?;
            let files = self.scan(app, composer, &evidence, results, true, control);
            earlier.is_borne_out_by(&evidence).then_some((evidence, files))
        });
        let (evidence, files) = in_part.unwrap_or_else(|| {
            let evidence = self.rules.evidence();
            let files = self.scan(app, composer, &evidence, vec![None; app.files().len()], is_kept, control);
            (evidence, files)
        });
        (self.conclude(app, composer, &evidence, &files), is_kept.then(|| Scan::new(app, files, evidence)))
    }

    /// Fills in the results that `known` lacks.
    fn scan<'a>(
        &'a self,
        app: &'a App<'a>,
        composer: &'a Composer,
        evidence: &Arc<[Evidence]>,
        mut known: Vec<Option<Arc<ScannedFile>>>,
        records_reads: bool,
        control: &Control,
    ) -> Vec<Arc<ScannedFile>> {
        let Self { kb, api, upgrade, changes, rules, .. } = self;
        let pending: Vec<(usize, &PhpFile)> =
            app.files().iter().copied().enumerate().filter(|(position, _)| known[*position].is_none()).collect();
        control.start_scan(pending.len());
        let threads = workers().current_num_threads();
        let batches = Mutex::new(pending.chunks(pending.len().div_ceil(threads * 4).clamp(1, BATCH)));
        let scan_batches = |worker: usize| {
            // Neighbours need the same classes, and wait for the same routes or schema, so workers start far apart.
            let next_batch = || {
                let mut batches = batches.lock().unwrap_or_else(PoisonError::into_inner);
                if worker.is_multiple_of(2) { batches.next_back() } else { batches.next() }
            };
            let worlds = app.worlds();
            let ((speakers, watch_cache, sieve, enclosures, successors, import_levels, position), evidence) =
                (Default::default(), evidence.clone());
            let scanner = Scanner {
                kb,
                api,
                app,
                composer,
                upgrade,
                changes,
                rules,
                evidence,
                worlds,
                speakers,
                watch_cache,
                sieve,
                enclosures,
                successors,
                import_levels,
                position,
            };
            let mut results = Vec::new();
            for &(position, file) in std::iter::from_fn(next_batch).flatten().take_while(|_| control.step()) {
                let mut result = ScannedFile { has_marker: has_marker(file), ..ScannedFile::default() };
                scanner.position.set(position);
                let mut scan = || {
                    result.has_failed =
                        catch_unwind(AssertUnwindSafe(|| scanner.scan(file, &mut result.findings))).is_err()
                };
                if records_reads {
                    ((), result.reads) = reads::during(scan)
                } else {
                    scan()
                }
                results.push((position, Arc::new(result)));
            }
            results
        };
        let by_thread: Vec<_> = workers().install(|| (0..threads).into_par_iter().map(scan_batches).collect());
        by_thread.into_iter().flatten().for_each(|(position, result)| known[position] = Some(result));
        known.into_iter().map(Option::unwrap_or_default).collect()
    }

    /// Keeps the findings of the rules that concern the project, and describes them.
    fn conclude(&self, app: &App, composer: &Composer, evidence: &[Evidence], files: &[Arc<ScannedFile>]) -> Audit {
        let (Self { upgrade, rules, .. }, sources) = (self, app.sources);
        // Only the few rules with something to say are asked whether they apply.
        let judged: Vec<_> = (rules.scheduled.iter().zip(evidence))
            .map(|(scheduled, evidence)| {
                (scheduled, LazyCell::new(move || scheduled.concerns(composer, app, evidence)))
            })
            .collect();
        let mut by_id: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        judged.iter().for_each(|judgement| by_id.entry(&judgement.0.rule.id).or_default().push(judgement));
        // A team may use one id in several versions.
        let rule_of = |finding: &Finding| {
            // What is left over from an earlier step has the rule of that step.
            let Some(namesakes) = by_id.get(finding.rule.as_str()) else { return self.kb.rule(&finding.rule) };
            let is_its_own = |stop: usize| namesakes.len() == 1 || upgrade.stops[stop].laravel == finding.version;
            let (scheduled, applies) = namesakes.iter().find(|(scheduled, _)| is_its_own(scheduled.stop))?;
            applies.then_some(scheduled.rule)
        };
        let found = files.iter().flat_map(|file| &file.findings);
        let mut findings: Vec<Finding> = found.filter(|finding| rule_of(finding).is_some()).cloned().collect();
        findings.sort_unstable_by(|a, b| {
            (a.place(), b.level, &a.message, a.version).cmp(&(b.place(), a.level, &b.message, b.version))
        });
        findings.dedup_by(|a, b| a.place() == b.place());

        let is_place = |finding: &mut Finding| rule_of(finding).is_some_and(|rule| rule.detection.places);
        let places: Vec<Finding> = findings.extract_if(.., is_place).collect();
        // A finding says more than the check would.
        let is_found = |id: &str| findings.iter().any(|finding| finding.rule == id && finding.level > Level::Note);
        let manual = judged.iter().filter(|(scheduled, applies)| {
            scheduled.rule.detection.manual.is_some()
                && scheduled.stop > upgrade.start()
                && **applies
                && !is_found(&scheduled.rule.id)
        });
        let mut manual_checks: Vec<ManualCheck> = manual
            .map(|(scheduled, _)| ManualCheck::new(scheduled.rule, upgrade.stops[scheduled.stop].laravel, &places))
            .collect();
        manual_checks.sort_by_key(|check| check.version);
        let reported: BTreeMap<_, _> =
            findings.iter().map(|finding| ((finding.rule.as_str(), finding.version), finding)).collect();
        let mut described: BTreeMap<String, &Rule> = BTreeMap::new();
        for ((id, version), rule) in reported.into_iter().filter_map(|(key, finding)| Some((key, rule_of(finding)?))) {
            if !std::ptr::eq(*described.entry(id.to_owned()).or_insert(rule), rule) {
                described.insert(format!("{id}@{version}"), rule);
            }
        }
        let failed = app.files().iter().zip(files).filter(|(_, result)| result.has_failed);
        let failed = failed.map(|(file, _)| Skipped {
            file: file.path.clone(),
            reason: "the scan failed on it; please report this".to_owned(),
        });
        let skipped: Vec<Skipped> = sources.skipped.iter().cloned().chain(failed).collect();
        let preview = Index::built_in().preview(upgrade.to);
        let mut audit = Audit {
            from: upgrade.from,
            to: upgrade.to,
            php: upgrade.php,
            preview: preview.is_some(),
            preview_date: preview.map(|preview| preview.date.as_str()),
            from_source: upgrade.from_source,
            with: upgrade.demands_as_text(),
            since: upgrade.since.as_ref().map(|since| since.revision.clone()),
            complete: skipped.is_empty(),
            files_read: sources.files.len(),
            counts: Counts::of(&findings),
            changes: described.into_iter().map(|(key, rule)| (key, rule.into())).collect(),
            findings,
            manual_checks,
            skipped,
            suppressed: Suppressed::default(),
            unused_suppressions: Vec::new(),
            suppressions: Arc::default(),
            api: self.api.clone(),
        };
        let marked = app.files().iter().zip(files).filter(|(_, result)| result.has_marker);
        self.suppress(&mut audit, &marked.map(|(file, _)| *file).collect::<Vec<_>>());
        audit
    }
}
