//! Writes a table of releases.

use std::collections::BTreeMap;

use super::{
    links::LinkKind,
    metadata::{Links, VersionMetadata},
    table::{ABANDONED, DROPPED, FIRST_LINE, GAPS, HEADING, UNKNOWN_DATE},
};
use crate::version::{PackageVersion, Stability};

#[derive(Default)]
pub(super) struct PackageRecord {
    pub as_of: String,
    pub has_gaps: bool,
    pub releases: BTreeMap<PackageVersion, VersionMetadata>,
}

impl PackageRecord {
    /// Takes the releases among these versions. `fetched` is the day on which they were known to be all.
    pub fn add(&mut self, versions: &[VersionMetadata], fetched: Option<&str>) {
        let releases = versions.iter().filter(|release| release.version.stability() > Stability::Dev);
        self.releases.extend(releases.map(|release| (release.version.clone(), release.clone())));
        let dates = self.releases.values().filter_map(|release| release.date.as_deref());
        self.as_of =
            dates.chain(fetched).chain([self.as_of.as_str(), UNKNOWN_DATE]).max().unwrap_or_default().to_owned();
    }

    /// What the newest release says.
    pub fn abandoned(&self) -> Option<&str> {
        self.releases.last_key_value()?.1.abandoned.as_deref()
    }
}

pub(super) fn table(packages: &BTreeMap<String, PackageRecord>) -> String {
    let mut lines = vec![FIRST_LINE.to_owned()];
    for (name, package) in packages {
        let gaps = if package.has_gaps { format!(" {GAPS}") } else { String::new() };
        let abandoned = package.abandoned().map_or(String::new(), |successor| format!(" {ABANDONED}{successor}"));
        lines.push(format!("\n{HEADING}{name} {}{gaps}{abandoned}", package.as_of));

        let releases: Vec<_> = package.releases.iter().collect();
        let mut links: &Links = &Links::new();
        for run in releases.chunk_by(|(a, first), (b, second)| a.line() == b.line() && first.links == second.links) {
            lines.extend(changes(links, &run[0].1.links));
            links = &run[0].1.links;
            let date = run.iter().filter_map(|(_, release)| release.date.as_deref()).max().unwrap_or(UNKNOWN_DATE);
            let tags: Vec<&str> = run.iter().map(|(_, release)| release.tag.as_str()).collect();
            lines.push(format!("{date} {}", tags.join(" ")));
        }
    }
    lines.join("\n") + "\n"
}

/// One line for all the packages whose constraint becomes the same.
fn changes(before: &Links, after: &Links) -> Vec<String> {
    let dropped = before.keys().filter(|key| !after.contains_key(key)).map(|key| (key, DROPPED));
    let changed = after.iter().filter(|(key, constraint)| before.get(key) != Some(constraint));
    let mut groups: BTreeMap<(LinkKind, &str), Vec<&str>> = BTreeMap::new();
    for ((kind, package), constraint) in dropped.chain(changed.map(|(key, constraint)| (key, constraint.as_str()))) {
        groups.entry((*kind, constraint)).or_default().push(package);
    }
    let line = |((kind, constraint), packages): ((LinkKind, &str), Vec<&str>)| {
        format!("{}{} {constraint}", kind.sign(), packages.join(","))
    };
    groups.into_iter().map(line).collect()
}
