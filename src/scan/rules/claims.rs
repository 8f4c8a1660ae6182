//! Which rule speaks for a finding of the API model.

use std::cmp::Reverse;

use super::Sought;
use crate::{
    kb::{Arrival, Level, Names, Rule, RuleScope, wildcard},
    scan::{
        Scanner,
        api_checks::{Break, rule},
    },
};

impl<'a> Scanner<'a> {
    /// The id under which a break is reported, and the release that brings it. None if a rule's own patterns judge it better.
    pub(in crate::scan) fn rule_of(&self, found: &Break) -> Option<(&'a str, Arrival)> {
        let rules = self.speakers.get_or_init(|| self.find_speakers());
        // A class that cannot be loaded is no matter of judgement.
        let is_replaceable = found.rule != rule::OVERRIDE_INCOMPATIBLE;
        // A rule knows nothing of what a later step does to its symbols, such as removing them.
        let mut informed = rules.iter().filter(|(_, stop)| *stop >= found.hit.stop);
        if is_replaceable && informed.any(|(rule, _)| covers(rule, &rule.detection.replaces_api, found)) {
            return None;
        }
        // The rule of the step that brings the break explains it best.
        let of_the_step = rules.iter().filter(|(_, stop)| *stop == found.hit.stop).map(|(rule, _)| *rule);
        let earlier = || found.is_left_over.then(|| best(self.upgrade.rules_behind(self.kb), found)).flatten();
        let rule = best(of_the_step, found).or_else(earlier);
        let arrival = rule.and_then(|rule| rule.arrival.as_ref()).unwrap_or(&found.arrival);
        Some((rule.map_or(found.rule, |rule| &rule.id), arrival.clone()))
    }

    fn find_speakers(&self) -> Vec<(&'a Rule, usize)> {
        if self.rules.sought == Sought::OneRule {
            return self.rules.scheduled.iter().map(|scheduled| (scheduled.rule, scheduled.stop)).collect();
        }
        let names_symbols = |rule: &Rule| !(rule.detection.api.is_empty() && rule.detection.replaces_api.is_empty());
        self.upgrade.rules(self.kb, RuleScope::Answering).filter(|(rule, _)| names_symbols(rule)).collect()
    }
}

/// An exact name beats a wildcard, and a narrow wildcard a wide one.
fn best<'k>(rules: impl Iterator<Item = &'k Rule>, found: &Break) -> Option<&'k Rule> {
    let looseness = |rule: &Rule| {
        let names = rule.detection.api.iter().filter(|name| found.symbols.iter().any(|symbol| wildcard(name, symbol)));
        names.map(|name| name.contains('*').then_some(Reverse(name.len()))).min()
    };
    rules.filter(|rule| covers(rule, &rule.detection.api, found)).min_by_key(|rule| looseness(rule))
}

fn covers(rule: &Rule, symbols: &Names, found: &Break) -> bool {
    let kinds = &rule.detection.api_rules;
    let is_of_kind = if kinds.is_empty() {
        found.hit.level > Level::Note || rule::REMOVALS.contains(&found.rule)
    } else {
        kinds.iter().any(|kind| kind == found.rule)
    };
    is_of_kind && found.symbols.iter().any(|symbol| symbols.include(symbol))
}
