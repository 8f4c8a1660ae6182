//! An audit that is kept at hand, for what only the reports for people ask of it.

use std::{collections::HashSet, sync::Arc};

use super::{Error, OpenProject, workspace::Analysis};
use crate::{
    fix::{self, Snippet},
    kb::Level,
    packages::{Target, Upgrade},
    plan::Plan,
    project::{Control, Sources, workers},
    report::{Group, Report},
    scan::{Auditor, Finding},
    version::Series,
};

/// In bytes of code. Counting is a second audit, which runs beside the first.
const LARGE_APP: usize = 2 << 20;

/// Whether to count the errors that an app has on its present version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recount {
    Never,
    IfSmall,
    Always,
}

pub struct Examination<'p> {
    project: &'p OpenProject<'p>,
    analysis: Arc<Analysis>,
    /// The errors that the app has on its present version. None if they are not counted.
    present_errors: Option<Vec<Finding>>,
}

impl OpenProject<'_> {
    pub fn examine(&self, asked: Target, recount: Recount, control: &Control) -> Result<Examination<'_>, Error> {
        // An upgrade that leaves no Laravel behind has nothing to count.
        let present = self.target(asked.clone()).laravel_left(&self.project.composer);
        let mut present_errors = present.is_none().then(Vec::new);
        let analysis = workers().in_place_scope(|scope| {
            let errors = &mut present_errors;
            self.analyse_while(asked, control, |sources| {
                let is_small = || sources.files.iter().map(|file| file.source.len()).sum::<usize>() <= LARGE_APP;
                if let Some(laravel) = present
                    && (recount == Recount::Always || (recount == Recount::IfSmall && is_small()))
                {
                    let sources = sources.clone();
                    scope.spawn(move |_| *errors = Some(self.errors_on(laravel, sources).unwrap_or_default()));
                }
            })
        })?;
        Ok(Examination { project: self, analysis, present_errors })
    }

    fn errors_on(&self, laravel: Series, mut sources: Sources) -> Option<Vec<Finding>> {
        // The progress that is shown is that of the audit beside this one.
        let (composer, control) = (&self.project.composer, &Control::default());
        let target = Target { to: Some(laravel.to_string()), ..Target::default() };
        let present = Upgrade::plan(&self.kb, composer, &target).ok()?;
        self.add_scripts(&mut sources, self.rules_to_apply(&present), control).ok()?;
        let dependencies = self.shelves(&present, control).read(&sources);
        let auditor = Auditor::for_errors(&self.kb, &present, &dependencies.layers).ignoring(self.settings.ignores());
        let mut findings = auditor.audit(composer, &sources, control).findings;
        findings.retain(|found| found.level == Level::Error);
        Some(findings)
    }
}

impl Examination<'_> {
    pub fn report(&self) -> &Report {
        &self.analysis.report
    }

    /// How many errors the app has on its present version, besides those of the audit. None if they are not counted.
    pub fn already_broken(&self) -> Option<usize> {
        let report = self.report();
        let reported: HashSet<_> = report.findings.iter().map(|found| (&found.file, found.line, &found.rule)).collect();
        let errors = self.present_errors.as_ref()?.iter();
        Some(errors.filter(|found| !reported.contains(&(&found.file, found.line, &found.rule))).count())
    }

    /// The edits of each group.
    pub fn previews(&self, groups: &[Group]) -> Vec<Vec<Snippet>> {
        let Analysis { report, upgrade, sources, .. } = &*self.analysis;
        let findings: Vec<_> = groups.iter().map(|group| group.findings.as_slice()).collect();
        workers().install(|| fix::previews(&report.code, &findings, &self.project.kb, upgrade, sources))
    }

    /// Adds the packages and Composer commands of each step, for which the solver runs again.
    pub fn add_packages(&self, plan: &mut Plan) {
        let solved = self.analysis.upgrade.steps(&self.project.kb, &self.project.project.composer);
        plan.add_packages(solved, &self.report().outdated_php);
    }
}
