//! What the formats for people show, worked out once.

use std::{collections::BTreeMap, ops::Deref};

use super::{Group, Report, counted, groups};
use crate::{
    kb::{Index, KnowledgeBase, Level},
    packages::{Status, Verdict, VersionSource},
    scan::{Counts, Finding, ManualCheck, SuppressionKind, UnusedSuppression},
    version::Series,
};

/// Which findings are listed. The counts are always those of the whole audit.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub notes: bool,
    /// Nothing is folded away.
    pub all: bool,
    /// The ids of the only changes to list.
    pub only: Vec<String>,
}

impl Selection {
    pub fn includes(&self, finding: &Finding) -> bool {
        if self.only.is_empty() { self.notes || finding.level > Level::Note } else { self.only.contains(&finding.rule) }
    }

    pub fn includes_check(&self, check: &ManualCheck) -> bool {
        self.only.is_empty() || self.only.contains(&check.rule)
    }

    /// How many items of a list to show, where `usual` would be enough for an overview.
    pub fn limit(&self, usual: usize) -> usize {
        if self.all || !self.only.is_empty() { usize::MAX } else { usual }
    }
}

/// The arguments of this audit, quoted for a shell, from which later commands are built.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    /// The project's path, `--kb-path` and `--config`, each with a space before it.
    pub project: String,
    /// `--kb-path` and `--config` alone.
    pub global: String,
    /// `--php` was given.
    pub has_php: bool,
}

/// A report, with what a format needs to know of its surroundings.
pub struct View<'a> {
    pub report: &'a Report,
    pub kb: &'a KnowledgeBase,
    pub selection: &'a Selection,
    pub invocation: Invocation,
}

/// The work that one Laravel version brings.
pub struct Step {
    pub version: Series,
    pub counts: Counts,
    pub fixable: usize,
    pub manual_checks: usize,
}

/// What to run after this audit.
pub struct Next {
    /// Continues "Next, ".
    pub purpose: String,
    pub command: String,
}

impl Deref for View<'_> {
    type Target = Report;

    fn deref(&self) -> &Report {
        self.report
    }
}

impl View<'_> {
    pub fn listed(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(|finding| self.selection.includes(finding))
    }

    pub fn groups(&self) -> Vec<Group<'_>> {
        groups(self.report, self.listed())
    }

    pub fn listed_checks(&self) -> Vec<&ManualCheck> {
        self.manual_checks.iter().filter(|check| self.selection.includes_check(check)).collect()
    }

    /// The packages that call for something, the most pressing first.
    pub fn listed_packages(&self) -> Vec<&Verdict> {
        let is_listed = |verdict: &&Verdict| {
            self.selection.only.is_empty()
                && verdict.status != Status::Compatible
                && !self.baselined_packages.contains(&verdict.name)
        };
        self.packages.iter().filter(is_listed).collect()
    }

    /// A baseline that has aged is told of in one sentence, by [`remarks`](Self::remarks).
    pub fn listed_unused(&self) -> Vec<&UnusedSuppression> {
        self.unused_suppressions.iter().filter(|unused| unused.kind != SuppressionKind::Baseline).collect()
    }

    pub fn steps(&self) -> Vec<Step> {
        let versions = Index::built_in().laravel.iter().map(|laravel| laravel.lifetime.version);
        let on_the_way = versions.filter(|version| self.from < *version && *version <= self.to);
        let mut by_version: BTreeMap<Series, Vec<&Finding>> = on_the_way.map(|version| (version, Vec::new())).collect();
        self.findings.iter().for_each(|finding| by_version.entry(finding.version).or_default().push(finding));
        by_version.retain(|version, found| {
            *version > self.from || found.iter().any(|own| self.selection.notes || own.level > Level::Note)
        });
        let step = |(version, findings): (Series, Vec<&Finding>)| Step {
            version,
            counts: Counts::of(findings.iter().copied()),
            fixable: findings.iter().filter(|finding| finding.fixable).count(),
            manual_checks: self.manual_checks.iter().filter(|check| check.version == version).count(),
        };
        by_version.into_iter().map(step).collect()
    }

    pub fn fixable(&self) -> usize {
        self.findings.iter().filter(|finding| finding.fixable).count()
    }

    /// `Laravel 8 to 13 on PHP 8.3`.
    pub fn journey(&self) -> String {
        let start = if self.from == self.to { String::new() } else { format!("{} to ", self.from) };
        format!("Laravel {start}{} on PHP {}", self.to, self.php)
    }

    /// The answer to "can we upgrade?", as one sentence without its full stop.
    pub fn verdict(&self) -> String {
        let (errors, packages) = (self.counts.error, self.packages_in_the_way());
        let subject = match tally([(errors, "error"), (packages, "package")]) {
            Some(obstacles) => obstacles,
            None if !self.complete => "Nothing that could be read".to_owned(),
            None if self.suppressed.total() + self.baselined_packages.len() > 0 => "Nothing new".to_owned(),
            None => "Nothing".to_owned(),
        };
        format!(
            "{subject} {} in the way of Laravel {}",
            if errors + packages > 1 { "stand" } else { "stands" },
            self.to
        )
    }

    /// `20 errors, 2 warnings, 0 notes in 16 files; 5 packages in the way.`
    pub fn totals(&self, paint: impl Fn(Level, String) -> String) -> String {
        let counts = Level::ALL.map(|level| match self.counts.at(level) {
            0 => counted(0, level.word()),
            count => paint(level, counted(count, level.word())),
        });
        let hides_notes = self.counts.note > 0 && !self.selection.notes;
        format!(
            "{}{} in {}; {} in the way.",
            counts.join(", "),
            if hides_notes { " (see --notes)" } else { "" },
            counted(self.files_read, "file"),
            counted(self.packages_in_the_way(), "package"),
        )
    }

    /// What a reader must know to trust the totals, a sentence each.
    pub fn remarks(&self) -> Vec<String> {
        let (from, suppressed) = (self.from, self.suppressed);
        let mut remarks = Vec::new();
        if !self.selection.only.is_empty() {
            remarks.push(format!("Only `{}` is listed.", self.selection.only.join("`, `")));
        }
        if suppressed.total() > 0 {
            let means = [
                (suppressed.inline, "comments"),
                (suppressed.settings, "settings"),
                (suppressed.baseline, "the baseline"),
            ];
            let means: Vec<String> =
                means.iter().filter(|(count, _)| *count > 0).map(|(count, by)| format!("{count} by {by}")).collect();
            remarks.push(format!("{} suppressed: {}.", counted(suppressed.total(), "finding"), means.join(", ")));
        }
        let accepted =
            tally([(self.baselined_packages.len(), "package"), (self.baselined_checks.len(), "manual check")]);
        remarks.extend(accepted.map(|accepted| format!("The baseline accepts {accepted}.")));
        let stale = self.unused_suppressions.len() - self.listed_unused().len();
        if stale > 0 {
            let lines = counted(stale, "unused line");
            remarks.push(format!("The baseline has {lines}; `--write-baseline` renews it."));
        }
        if !self.complete {
            remarks.push(format!("The audit is incomplete: {} not fully read.", counted(self.skipped.len(), "path")));
        }
        remarks.extend(match self.from_source {
            VersionSource::Lock => Some(format!(
                "The start, {from}, comes from composer.lock. To check a step that you have just made, pass the \
                 version before it as --from, with --to {from}."
            )),
            VersionSource::Constraint => {
                Some(format!("The start, {from}, is the lowest version that composer.json allows."))
            }
            VersionSource::Argument => None,
        });
        remarks
    }

    pub fn next(&self) -> Next {
        let next = |purpose: &str, command: String| Next { purpose: purpose.to_owned(), command };
        let (from, to, has_from) = (self.from, self.to, self.from_source == VersionSource::Argument);
        let groups = self.groups();
        let blocking = self.blocking_packages().next();
        let has_work = |step: &Step| step.version > from && step.counts.error + step.counts.warning > 0;
        let first_step = self.steps().into_iter().find(has_work);
        let later = Index::built_in().laravel.iter().map(|laravel| laravel.lifetime.version).find(|later| *later > to);
        if self.fixable() > 0 {
            let purpose = format!("review the automatic fixes for {}", counted(self.fixable(), "finding"));
            next(&purpose, self.command("plan", has_from.then_some(from), to))
        } else if let Some(step) = first_step.filter(|step| step.version < to && self.selection.only.is_empty()) {
            // The target's PHP may be no choice for an earlier step.
            let start = if has_from { format!(" --from {from}") } else { String::new() };
            next(
                "take one step at a time",
                format!("ascend audit{}{start} --to {}", self.invocation.project, step.version),
            )
        } else if let Some(group) = groups.first().filter(|group| group.level == Level::Error || blocking.is_none()) {
            next("read up on the first change", format!("ascend explain {}{}", group.change.id, self.invocation.global))
        } else if blocking.is_some() {
            next("see what holds the framework back", format!("composer why-not laravel/framework {to}"))
        } else if self.suppressed.baseline + self.baselined_packages.len() > 0 {
            next("see what the baseline holds", self.command("audit", has_from.then_some(from), to))
        } else if from < to && !has_from {
            next(&format!("move to Laravel {to} and check the step"), self.command("audit", Some(from), to))
        } else if let Some(later) = later {
            next(
                "look at the step after this",
                format!("ascend audit{} --from {to} --to {later}", self.invocation.project),
            )
        } else {
            next("run the app's tests", "php artisan test".to_owned())
        }
    }

    fn command(&self, name: &str, from: Option<Series>, to: Series) -> String {
        let from = from.map(|from| format!(" --from {from}")).unwrap_or_default();
        let php = if self.invocation.has_php { format!(" --php {}", self.php) } else { String::new() };
        format!("ascend {name}{}{from} --to {to}{php}", self.invocation.project)
    }
}

/// `2 errors and 1 package`, without what there is none of.
fn tally(counts: [(usize, &str); 2]) -> Option<String> {
    let present = counts.into_iter().filter(|(count, _)| *count > 0);
    present.map(|(count, noun)| counted(count, noun)).reduce(|first, second| format!("{first} and {second}"))
}
