use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use super::{counted, wording::origin};
use crate::{
    api::FRAMEWORK,
    kb::Level,
    scan::{Audit, Change, Finding},
    version::Series,
};

/// The findings of one change at one level, that one release brings.
pub struct Group<'a> {
    pub change: &'a Change,
    pub level: Level,
    /// The Laravel version that brings the change.
    pub version: Series,
    /// `Laravel 11`, or `Carbon 3 with Laravel 11`.
    pub origin: String,
    pub findings: Vec<&'a Finding>,
}

impl<'a> Group<'a> {
    /// The findings of each message, the most common first.
    pub fn by_message(&self) -> Vec<Vec<&'a Finding>> {
        let mut by_message: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
        self.findings.iter().for_each(|finding| by_message.entry(&finding.message).or_default().push(finding));
        let mut lists: Vec<_> = by_message.into_values().collect();
        lists.sort_by_key(|list| (Reverse(list.len()), &list[0].file, list[0].line, list[0].column));
        lists
    }

    pub fn fixable(&self) -> usize {
        self.findings.iter().filter(|finding| finding.fixable).count()
    }

    /// `12 places in 3 files, 10 fixable`.
    pub fn spread(&self) -> String {
        let (places, fixable) = (self.findings.len(), self.fixable());
        let spread = match (places, count_files(&self.findings)) {
            (_, 1) => counted(places, "place"),
            (_, files) => format!("{places} places in {files} files"),
        };
        let fixable = match fixable {
            0 => String::new(),
            all if all == places => ", fixable".to_owned(),
            some => format!(", {some} fixable"),
        };
        spread + &fixable
    }

    /// The origin, and the spread unless that is one place.
    pub fn extent(&self) -> String {
        let spread = format!(", {}", self.spread());
        format!("{}{}", self.origin, spread.strip_prefix(", 1 place").unwrap_or(&spread))
    }
}

pub fn count_files(findings: &[&Finding]) -> usize {
    findings.iter().map(|finding| &finding.file).collect::<BTreeSet<_>>().len()
}

/// Groups findings by change: the worst level first, then in the order of the upgrade's steps, and within a
/// step by package, the framework first.
pub fn groups<'a>(audit: &'a Audit, findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Group<'a>> {
    let mut grouped: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
    for finding in findings {
        let release = (finding.package != FRAMEWORK).then_some((&finding.package, finding.package_version));
        grouped.entry((Reverse(finding.level), finding.version, release, &finding.rule)).or_default().push(finding);
    }
    let group = |findings: Vec<&'a Finding>| {
        let &Finding { ref rule, level, version, ref package, package_version, .. } = findings[0];
        let origin = origin(package, package_version, version, audit.from < audit.to);
        Group { change: audit.change(rule, version), level, version, origin, findings }
    };
    grouped.into_values().map(group).collect()
}
