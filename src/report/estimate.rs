//! The hours that are left for a person once `fix` has run.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    Report,
    rates::{Minutes, Work},
};
use crate::{
    kb::Level,
    packages::{Move, Scanned, Status, Verdict},
    scan::Finding,
};

/// After this many places of one change, the edit has become routine.
const FIRST_PLACES: usize = 20;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Estimate {
    /// The sums of the parts.
    pub hours_low: f64,
    pub hours_high: f64,
    pub parts: Vec<Part>,
    pub assumptions: Vec<&'static str>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Part {
    /// Also the name of its rate in the settings.
    pub kind: Work,
    pub label: &'static str,
    pub count: usize,
    pub minutes_each: [f64; 2],
    pub hours_low: f64,
    pub hours_high: f64,
}

impl Estimate {
    pub(super) fn of(report: &Report) -> Self {
        let mut counts: BTreeMap<Work, usize> = BTreeMap::new();
        let all_work = moves(report).into_iter().chain(code(report)).chain(packages(report));
        all_work.filter(|(_, count)| *count > 0).for_each(|(work, count)| *counts.entry(work).or_default() += count);
        let part = |(kind, count): (Work, usize)| {
            let Minutes { low, high } = report.scope.rates.of(kind);
            let hours = |minutes: f64| (minutes * count as f64 / 6.0).ceil() / 10.0;
            let (label, minutes_each) = (kind.label(), [low, high]);
            Part { kind, label, count, minutes_each, hours_low: hours(low), hours_high: hours(high) }
        };
        let parts: Vec<Part> = counts.into_iter().map(part).collect();
        let (hours_low, hours_high) = sum_of_hours(parts.iter().map(|part| (part.hours_low, part.hours_high)));
        Self { hours_low, hours_high, parts, assumptions: assumptions(report) }
    }

    /// `12 to 36 hours`.
    pub fn range(&self) -> String {
        hours_range(self.hours_low, self.hours_high)
    }

    /// The range with its parts, as one sentence.
    pub fn sentence(&self) -> String {
        let describe = |part: &Part| format!("{} ({}): {}", part.label, part.count, part.hours());
        let parts: Vec<String> = self.parts.iter().map(describe).collect();
        format!("Estimate: {}. {}.", self.range(), parts.join("; "))
    }
}

impl Part {
    /// `0.5 to 1.5`.
    pub fn hours(&self) -> String {
        format!("{:.1} to {:.1}", self.hours_low, self.hours_high)
    }

    /// `10 to 30`.
    pub fn minutes(&self) -> String {
        let [low, high] = self.minutes_each;
        if low == high { low.to_string() } else { format!("{low} to {high}") }
    }
}

/// In tenths of an hour, without the noise of floating point.
pub(super) fn sum_of_hours(ranges: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    let (low, high) = ranges.fold((0.0, 0.0), |sum, range| (sum.0 + range.0, sum.1 + range.1));
    ((low * 10.0).round() / 10.0, (high * 10.0).round() / 10.0)
}

pub(super) fn hours_range(low: f64, high: f64) -> String {
    let rounded = |hours: f64| if low < 1.0 && high < 10.0 { hours } else { hours.round() };
    match (rounded(low), rounded(high)) {
        (low, high) if low < high => format!("{low} to {high} hours"),
        (_, 1.0) => "1 hour".to_owned(),
        (_, hours) => format!("{hours} hours"),
    }
}

/// A step that the lock file shows to be taken costs nothing more.
fn moves(report: &Report) -> [(Work, usize); 2] {
    let (moves, installed) = (report.scope.route.moves(), report.scope.installed);
    let steps = moves.iter().filter(|step| matches!(step, Move::Laravel { to, .. } if *to > installed)).count();
    let php_moves =
        moves.iter().filter(|step| matches!(step, Move::Php { on_laravel, .. } if *on_laravel >= installed));
    [(Work::Step, steps.max(report.packages_in_the_way().min(1))), (Work::PhpMove, php_moves.count())]
}

fn code(report: &Report) -> Vec<(Work, usize)> {
    let mut by_rule: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in report.findings.iter().filter(|finding| finding.level > Level::Note) {
        by_rule.entry(&finding.rule).or_default().push(finding);
    }
    let of_rule = |findings: &Vec<&Finding>| {
        let manual = findings.iter().filter(|finding| !finding.fixable).count();
        [
            (Work::AutomaticChange, usize::from(manual < findings.len())),
            (Work::ManualChange, manual.min(1)),
            (Work::Place, manual.min(FIRST_PLACES)),
            (Work::RepeatedPlace, manual.saturating_sub(FIRST_PLACES)),
        ]
    };
    by_rule.values().flat_map(of_rule).chain([(Work::ManualCheck, report.manual_checks.len())]).collect()
}

fn packages(report: &Report) -> Vec<(Work, usize)> {
    let of_package = |verdict: &Verdict| {
        let work = match verdict.status {
            Status::Blocked => Work::BlockedPackage,
            Status::Unknown => Work::UnknownPackage,
            Status::Replace if verdict.excludes_target => Work::PackageMove,
            _ if verdict.direct && verdict.crosses_major => Work::PackageMove,
            _ => return Vec::new(),
        };
        let file_work = if verdict.scanned == Some(Scanned::Rules) { Work::ScannedFile } else { Work::UnscannedFile };
        vec![(work, 1), (file_work, report.scope.files_using.get(&verdict.name).copied().unwrap_or(0))]
    };
    let open = report.packages.iter().filter(|verdict| !report.baselined_packages.contains(&verdict.name));
    open.flat_map(of_package).collect()
}

fn assumptions(report: &Report) -> Vec<&'static str> {
    let rates = match report.scope.rates.are_default() {
        true => "The rates are rules of thumb; `[estimate]` in ascend.toml sets your own.",
        false => "Some rates come from `[estimate]` in the settings; the others are rules of thumb.",
    };
    let left_out = (report.suppressed.total() + report.baselined_packages.len() + report.baselined_checks.len() > 0)
        .then_some("What is suppressed, or accepted by a baseline, is not counted.");
    let who = "One developer who knows the app, and has tests for it, does what `ascend fix` leaves.";
    [who, rates].into_iter().chain(left_out).collect()
}
