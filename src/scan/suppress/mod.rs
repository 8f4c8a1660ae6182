//! Findings that a team has chosen to live with. See `docs/suppressing.md`.

mod comments;
mod ignores;

use std::{
    collections::HashMap,
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use rayon::prelude::*;
use serde::Serialize;

use self::comments::Comment;
pub(super) use self::comments::has_marker;
pub use self::ignores::Ignore;
use super::{Audit, Auditor, Finding};
use crate::{
    kb::{KnowledgeBase, Rule},
    php::PhpFile,
    project::workers,
};

/// How many findings each means of suppression took out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Suppressed {
    pub inline: usize,
    pub settings: usize,
    pub baseline: usize,
}

impl Suppressed {
    pub fn total(&self) -> usize {
        self.inline + self.settings + self.baseline
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SuppressionKind {
    Inline,
    Settings,
    Baseline,
}

/// A suppression that took out nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct UnusedSuppression {
    pub kind: SuppressionKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub message: String,
}

/// The places in which rules are suppressed, whether or not they have findings there.
#[derive(Debug, Default)]
pub struct Suppressions {
    ignores: Vec<Ignore>,
    /// By a file's path, the rule and the lines of each comment.
    comments: HashMap<String, Vec<(String, RangeInclusive<u32>)>>,
}

impl Suppressions {
    pub fn is_empty(&self) -> bool {
        self.ignores.is_empty() && self.comments.is_empty()
    }

    /// Whether the rule is suppressed on any of these lines.
    pub fn cover(&self, rule: &str, path: &str, lines: RangeInclusive<u32>) -> bool {
        let mut comments = self.comments.get(path).into_iter().flatten();
        comments.any(|(id, covered)| id == rule && covered.start() <= lines.end() && lines.start() <= covered.end())
            || self.ignores.iter().any(|ignore| ignore.covers_rule_in(rule, path))
    }
}

impl Auditor<'_> {
    /// `marked` are the files that pass [`has_marker`].
    pub(super) fn suppress(&self, audit: &mut Audit, marked: &[&PhpFile]) {
        let mut suppressions = Suppressions { ignores: self.ignores.clone(), comments: HashMap::new() };
        if !marked.is_empty() {
            for Comment { file, rule, covers, .. } in self.apply_comments(audit, marked) {
                suppressions
                    .comments
                    .entry(file.to_owned())
                    .or_default()
                    .extend(rule.map(|id| (id.to_owned(), covers)));
            }
        }
        audit.suppressions = Arc::new(suppressions);
        self.apply_ignores(audit);
    }

    fn apply_comments<'f>(&self, audit: &mut Audit, files: &[&'f PhpFile]) -> Vec<Comment<'f>> {
        let is_rule = |id: &str| self.kb.rule(id).is_some();
        let comments: Vec<Comment> =
            workers().install(|| files.par_iter().flat_map_iter(|file| comments::find(file, &is_rule)).collect());
        // Sorted, so that the findings that a comment covers stand together.
        let mut places: Vec<_> = (audit.findings.iter().enumerate())
            .flat_map(|(position, found)| {
                found.ids().map(move |id| ((found.file.as_str(), Some(id), found.line), position))
            })
            .collect();
        places.sort_unstable();
        let covered = |Comment { file, rule, covers, .. }: &Comment| {
            places.partition_point(|(place, _)| *place < (file, *rule, *covers.start()))
                ..places.partition_point(|(place, _)| *place <= (file, *rule, *covers.end()))
        };
        let mut ranges: Vec<Range<usize>> = comments.iter().map(covered).collect();
        let unused: Vec<_> =
            comments.iter().zip(&ranges).filter(|(_, range)| range.is_empty()).map(|(comment, _)| comment).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        let (mut is_covered, mut done) = (vec![false; audit.findings.len()], 0);
        for range in ranges {
            (range.start.max(done)..range.end).for_each(|at| is_covered[places[at].1] = true);
            done = done.max(range.end);
        }
        let mut is_covered = is_covered.into_iter();
        audit.suppressed.inline = audit.suppress(|_| is_covered.next() == Some(true));

        let mut messages = HashMap::new();
        for comment in unused {
            let message = messages.entry(comment.rule).or_insert_with(|| match comment.rule {
                Some(rule) => self.why_unused(rule, &format!("`ascend-ignore {rule}`")),
                None => Some("The comment names no change; write `ascend-ignore ID`.".to_owned()),
            });
            let message = message.clone();
            audit.unused_suppressions.extend(message.map(|message| UnusedSuppression {
                kind: SuppressionKind::Inline,
                rule: comment.rule.map(str::to_owned),
                file: Some(comment.file.to_owned()),
                line: Some(comment.line),
                message,
            }));
        }
        comments
    }

    fn apply_ignores(&self, audit: &mut Audit) {
        // Two ignores may cover the same finding, and then neither is unused.
        let is_used = |ignore: &Ignore, rule: Option<&str>| {
            let is_covered = |found: &Finding| rule.is_none_or(|rule| rule == found.rule) && ignore.covers(found);
            audit.findings.iter().any(is_covered)
                || audit.manual_checks.iter().any(|check| Some(&*check.rule) == rule && ignore.covers_check(check))
        };
        let each_rule = self.ignores.iter().flat_map(|ignore| ignore.rules().map(move |rule| (ignore, rule)));
        let unused = each_rule.filter(|(ignore, rule)| !is_used(ignore, *rule)).filter_map(|(ignore, rule)| {
            let subject = format!("The setting to ignore {}", ignore.describe(rule));
            let message = match rule {
                Some(rule) => self.why_unused(rule, &subject)?,
                None => matches_nothing(&subject),
            };
            let rule = rule.map(str::to_owned);
            Some(UnusedSuppression { kind: SuppressionKind::Settings, rule, file: None, line: None, message })
        });
        let unused: Vec<UnusedSuppression> = unused.collect();
        audit.unused_suppressions.extend(unused);
        if !self.ignores.is_empty() {
            let checks = audit.manual_checks.extract_if(.., |check| self.ignores.iter().any(|i| i.covers_check(check)));
            audit.suppressed.settings = checks.count();
            audit.suppressed.settings += audit.suppress(|found| self.ignores.iter().any(|ignore| ignore.covers(found)));
        }
    }

    /// None for a change beyond the target: a later step of the upgrade may need the suppression.
    fn why_unused(&self, id: &str, subject: &str) -> Option<String> {
        match self.kb.rule(id) {
            Some(rule) => (!self.lies_ahead(rule)).then(|| matches_nothing(subject)),
            None => Some(format!("{subject} names no known change{}", suggestion(self.kb, id))),
        }
    }

    fn lies_ahead(&self, rule: &Rule) -> bool {
        rule.arrival.as_ref().is_some_and(|arrival| self.upgrade.target().has_reached(arrival) == Some(false))
    }
}

fn matches_nothing(subject: &str) -> String {
    format!("{subject} matches no finding.")
}

fn suggestion(kb: &KnowledgeBase, id: &str) -> String {
    let id = &id[..id.floor_char_boundary(80)];
    let likenesses = kb.rules().map(|rule| (strsim::normalized_levenshtein(id, &rule.id), &rule.id));
    match likenesses.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, closest)) if likeness > 0.7 => format!("; did you mean `{closest}`?"),
        _ => ".".to_owned(),
    }
}
