//! Which entry speaks for a finding of the API model.

use std::cmp::Reverse;

use crate::{
    kb::{Arrival, Entry, Level, Names, wildcard},
    scan::{
        Scanner,
        api_checks::{Break, rule},
    },
};

impl<'a> Scanner<'a> {
    /// The id under which a break is reported, and the release that brings it. None if an entry's own patterns judge it better.
    pub(in crate::scan) fn rule_of(&self, found: &Break) -> Option<(&'a str, Arrival)> {
        let rules = &self.rules.rules;
        // A class that cannot be loaded is no matter of judgement.
        let is_replaceable = found.rule != rule::OVERRIDE_INCOMPATIBLE;
        // A rule knows nothing of what a later step does to its symbols, such as removing them.
        let mut informed = rules.iter().filter(|rule| rule.stop >= found.hit.stop);
        if is_replaceable && informed.any(|rule| covers(rule.entry, &rule.entry.detection.replaces_api, found)) {
            return None;
        }
        // The entry of the step that brings the break explains it best.
        let of_the_step = rules.iter().filter(|rule| rule.stop == found.hit.stop).map(|rule| rule.entry);
        let earlier = || found.is_left_over.then(|| best(self.upgrade.entries_behind(self.kb), found)).flatten();
        let entry = best(of_the_step, found).or_else(earlier);
        let arrival = entry.and_then(|entry| entry.arrival.as_ref()).unwrap_or(&found.arrival);
        Some((entry.map_or(found.rule, |entry| &entry.id), arrival.clone()))
    }
}

/// An exact name beats a wildcard, and a narrow wildcard a wide one.
fn best<'k>(entries: impl Iterator<Item = &'k Entry>, found: &Break) -> Option<&'k Entry> {
    let looseness = |entry: &Entry| {
        let names = entry.detection.api.iter().filter(|name| found.symbols.iter().any(|symbol| wildcard(name, symbol)));
        names.map(|name| name.contains('*').then_some(Reverse(name.len()))).min()
    };
    entries.filter(|entry| covers(entry, &entry.detection.api, found)).min_by_key(|entry| looseness(entry))
}

fn covers(entry: &Entry, symbols: &Names, found: &Break) -> bool {
    let kinds = &entry.detection.api_rules;
    let is_of_kind = if kinds.is_empty() {
        found.hit.level > Level::Note || rule::REMOVALS.contains(&found.rule)
    } else {
        kinds.iter().any(|kind| kind == found.rule)
    };
    is_of_kind && found.symbols.iter().any(|symbol| symbols.include(symbol))
}
