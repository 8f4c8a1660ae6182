//! The files of rules that are compiled in. An audit parses only the few rules that concern it.

use std::{ops::Range, sync::OnceLock};

use super::{Arrival, Rule, document::Document};

/// As `build/rules.rs` writes it.
struct File {
    name: &'static str,
    package: Option<&'static str>,
    version: Option<&'static str>,
    /// Those of its rules, with blanks between them.
    ids: &'static str,
    /// Where each rule is in the text, and whether it is in [`RuleScope::WatchingLater`] and [`RuleScope::Answering`].
    places: &'static [(Range<usize>, bool, bool)],
    text: &'static str,
}

static FILES: &[File] = &include!(concat!(env!("OUT_DIR"), "/rule-files.rs"));

/// Which of a file's rules are wanted.
#[derive(Clone, Copy)]
pub enum RuleScope {
    All,
    /// At least those for which code is still searched once their change lies behind.
    WatchingLater,
    /// At least those that speak for findings of the API model, or have a fix.
    Answering,
}

pub(super) struct LazyDocument {
    file: &'static File,
    arrival: OnceLock<Option<Arrival>>,
    rules: OnceLock<Vec<OnceLock<Box<Rule>>>>,
}

impl LazyDocument {
    pub fn all() -> Vec<Self> {
        FILES.iter().map(|file| Self { file, arrival: OnceLock::new(), rules: OnceLock::new() }).collect()
    }

    pub fn arrival(&self) -> Option<&Arrival> {
        let read = || Some(Document::arrival_of(self.file.package, self.file.version?.parse().ok()?));
        self.arrival.get_or_init(read).as_ref()
    }

    pub fn rule(&self, id: &str) -> Option<&Rule> {
        let ids = self.file.ids.contains(id).then_some(self.file.ids)?;
        Some(self.rule_at(ids.split_terminator(' ').position(|known| known == id)?))
    }

    pub fn rules(&self, scope: RuleScope) -> impl Iterator<Item = &Rule> {
        let wanted = self.file.places.iter().enumerate().filter(move |(_, (_, watches_later, answers))| match scope {
            RuleScope::All => true,
            RuleScope::WatchingLater => *watches_later,
            RuleScope::Answering => *answers,
        });
        wanted.map(|(position, _)| self.rule_at(position))
    }

    fn rule_at(&self, position: usize) -> &Rule {
        let File { name, places, text, .. } = self.file;
        let read = || match serde_json::from_str::<Box<Rule>>(&text[places[position].0.clone()]) {
            Ok(mut rule) => {
                rule.complete(self.arrival());
                rule
            }
            Err(error) => panic!("the tests check the built-in knowledge base, but {name}: {error}"),
        };
        self.rules.get_or_init(|| places.iter().map(|_| OnceLock::new()).collect())[position].get_or_init(read)
    }
}
