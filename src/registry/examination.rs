//! An audit that is kept at hand, for what only the reports for people ask of it.

use std::{collections::HashSet, sync::Arc};

use super::{Error, OpenProject, workspace::Analysis};
use crate::{
    fix::{self, Snippet},
    kb::Level,
    packages::{Target, Upgrade, VersionSource, current_laravel},
    plan::Plan,
    project::{Control, Sources, workers},
    report::{Group, Report},
    scan::Auditor,
};

/// In bytes of code. A second scan doubles the time of an audit.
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
    is_recounted: bool,
    /// The upgrade that stays on the app's version, if its errors are to be counted.
    present: Option<Upgrade>,
}

impl OpenProject<'_> {
    pub fn examine(&self, asked: Target, recount: Recount, control: &Control) -> Result<Examination<'_>, Error> {
        let (mut is_recounted, mut present) = (false, None);
        // With these, the Composer files may be past the start.
        let starts_today = matches!(self.target(asked.clone()), Target { from: None, since: None, .. });
        let meanwhile = |sources: &Sources| {
            let is_small = || sources.files.iter().map(|file| file.source.len()).sum::<usize>() <= LARGE_APP;
            is_recounted = recount == Recount::Always || (recount == Recount::IfSmall && is_small());
            present = (is_recounted && starts_today).then(|| self.present()).flatten();
        };
        let analysis = self.analyse_while(asked, control, meanwhile)?;
        Ok(Examination { project: self, analysis, is_recounted, present })
    }

    fn present(&self) -> Option<Upgrade> {
        let (laravel, _) = current_laravel(&self.project.composer).ok()?;
        let target = Target { to: Some(laravel.to_string()), ..Target::default() };
        let present = Upgrade::plan(&self.kb, &self.project.composer, &target).ok()?;
        // The knowledge that this loads stays loaded.
        Auditor::for_errors(&self.kb, &present);
        Some(present)
    }
}

impl Examination<'_> {
    pub fn report(&self) -> &Report {
        &self.analysis.report
    }

    /// How many errors the app has on its present version, besides those of the audit. None if they are not counted.
    pub fn already_broken(&self, control: &Control) -> Option<usize> {
        let (project, Analysis { sources, report, upgrade, .. }) = (self.project, &*self.analysis);
        let composer = &project.project.composer;
        if upgrade.from == upgrade.to || upgrade.from_source == VersionSource::Argument || upgrade.since.is_some() {
            return Some(0);
        }
        let Some(present) = &self.present else { return self.is_recounted.then_some(0) };
        let reported: HashSet<_> = report.findings.iter().map(|found| (&found.file, found.line, &found.rule)).collect();
        let auditor = Auditor::for_errors(&project.kb, present).ignoring(project.settings.ignores());
        let audit = auditor.audit(composer, sources, control);
        let errors = audit.findings.iter().filter(|found| found.level == Level::Error);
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
