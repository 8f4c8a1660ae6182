//! An audit that is kept at hand, for what only the reports for people ask of it.

use std::{collections::HashSet, sync::Arc};

use super::{Error, OpenProject, workspace::Analysis};
use crate::{
    fix::{self, Snippet},
    kb::Level,
    packages::{self, Target, Upgrade, VersionSource},
    project::{Control, workers},
    report::{Group, Report},
    scan::Auditor,
};

/// In bytes of code. A second scan doubles the time of an audit.
const LARGE_APP: usize = 2 << 20;

pub struct Examination<'p> {
    project: &'p OpenProject<'p>,
    analysis: Arc<Analysis>,
}

impl OpenProject<'_> {
    pub fn examine(&self, asked: Target, control: &Control) -> Result<Examination<'_>, Error> {
        Ok(Examination { project: self, analysis: self.analyse(asked, control)? })
    }
}

impl Examination<'_> {
    pub fn report(&self) -> &Report {
        &self.analysis.report
    }

    /// How many errors the app has on its present version, besides those of the audit. This takes a second scan,
    /// which a large app gets only if `is_thorough`.
    pub fn already_broken(&self, is_thorough: bool, control: &Control) -> Option<usize> {
        let (project, Analysis { upgrade, sources, report, .. }) = (self.project, &*self.analysis);
        let composer = &project.project.composer;
        // With `--from`, the Composer files may be past the start.
        if upgrade.from == upgrade.to || upgrade.from_source == VersionSource::Argument {
            return Some(0);
        }
        if !is_thorough && sources.files.iter().map(|file| file.source.len()).sum::<usize>() > LARGE_APP {
            return None;
        }
        let present = Target { to: Some(upgrade.from.to_string()), ..Target::default() };
        let Ok(present) = Upgrade::plan(&project.kb, composer, &present) else { return Some(0) };
        let reported: HashSet<_> = report.findings.iter().map(|found| (&found.file, found.line, &found.rule)).collect();
        let auditor = Auditor::for_errors(&project.kb, &present).ignoring(project.settings.ignores());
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

    /// The packages and Composer commands of each step.
    pub fn package_steps(&self) -> Vec<packages::Step> {
        self.analysis.upgrade.steps(&self.project.kb, &self.project.project.composer)
    }
}
