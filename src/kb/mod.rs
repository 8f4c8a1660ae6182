//! The knowledge base: the rules that describe each change.

mod arrival;
mod article;
mod built_in;
mod definitions;
mod document;
mod embedded;
mod folder;
mod guide;
pub mod habits;
pub mod heroicons;
mod index;
mod labels;
mod lenient;
mod migration_pattern;
pub mod packages;
mod pattern;
mod predecessor;
mod remedy;
mod rule;
mod schema;
pub mod search;
mod upgrade_path;
mod wildcard;

use std::sync::{Arc, LazyLock, OnceLock};

pub use self::{
    arrival::{Arrival, releases_with},
    article::Article,
    built_in::RuleScope,
    document::KbError,
    guide::Guide,
    index::{Index, LaravelVersion, Lifetime, PhpRange, Support, today, utc_time},
    labels::{Category, Severity},
    lenient::List,
    migration_pattern::MigrationPattern,
    pattern::{LazyRegex, Modifier, Names, Pattern, Shape, Sign, Slot, Types, Usage},
    remedy::Remedy,
    rule::{Conditions, Detection, Examples, Level, Rule, file_glob},
    schema::rule_schema,
    upgrade_path::{Span, UpgradePath},
    wildcard::wildcard,
};
use self::{built_in::LazyDocument, folder::Folder, upgrade_path::PathFile};
use crate::{
    api::{Api, Libraries, RecentApis},
    version::{FRAMEWORK, Installation},
};

/// The built-in rules, with a team's own laid over them.
#[derive(Default)]
pub struct KnowledgeBase {
    built_in: Vec<LazyDocument>,
    own_rules: Vec<Rule>,
    own_patterns: Vec<MigrationPattern>,
    own_paths: Vec<PathFile>,
    own_index: OnceLock<Vec<u8>>,
    releases: packages::Releases,
    recent_apis: RecentApis,
    /// What was wrong with a team's own files, but not enough to refuse them.
    pub warnings: Vec<String>,
}

impl KnowledgeBase {
    pub fn built_in() -> Self {
        Self { built_in: LazyDocument::all(), ..Self::default() }
    }

    /// Parses what every upgrade needs, for a caller that has a processor to spare.
    pub fn preload() {
        Libraries::built_in();
        Index::built_in();
        packages::Releases::built_in_listing(FRAMEWORK);
        packages::Advice::built_in();
        LazyLock::force(&habits::HABITS);
    }

    /// Also reads the lists of releases in the user's Composer cache, where a table has no answer.
    pub fn with_composer_cache(mut self) -> Self {
        self.releases.add_composer_cache();
        self
    }

    /// Adds what a folder holds. A rule or pattern replaces any with its id that is built in or from an earlier folder.
    pub fn with_folder(mut self, folder: &std::path::Path) -> Result<Self, KbError> {
        let Folder { rules, patterns, paths, warnings } = Folder::load(folder)?;
        self.own_rules.retain(|earlier| rules.iter().all(|rule| rule.id != earlier.id));
        self.own_rules.extend(rules);
        self.own_rules.sort_by_key(|rule| rule.arrival.as_ref().map(|arrival| arrival.version));
        self.own_patterns.retain(|earlier| patterns.iter().all(|pattern| pattern.rule.id != earlier.rule.id));
        self.own_patterns.extend(patterns);
        self.own_paths.extend(paths);
        self.own_index.take();
        self.warnings.extend(warnings);
        self.releases.add_folder(folder)?;
        Ok(self)
    }

    /// The libraries whose declarations are built in.
    pub fn libraries(&self) -> &'static Libraries {
        Libraries::built_in()
    }

    /// The built-in declarations of these stops, of which the code is written for those up to `start`.
    pub fn api(&self, stops: &[&Installation], start: usize) -> Arc<Api> {
        self.recent_apis.get(stops, start)
    }

    pub fn releases(&self) -> &packages::Releases {
        &self.releases
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules_where(|_| true)
    }

    /// Where a team repeats an id across versions, the earliest.
    pub fn rule(&self, id: &str) -> Option<&Rule> {
        let built_in = || self.built_in.iter().find_map(|file| file.rule(id));
        self.own_rules.iter().find(|rule| rule.id == id).or_else(built_in)
    }

    /// The rules whose arrival is wanted, and those that have none.
    pub fn rules_where(&self, is_wanted: impl Fn(&Arrival) -> bool + Copy) -> impl Iterator<Item = &Rule> {
        self.rules_within(move |arrival| is_wanted(arrival).then_some(RuleScope::All))
    }

    /// The same, for a caller that does not need every rule of each arrival.
    pub fn rules_within(&self, scope_of: impl Fn(&Arrival) -> Option<RuleScope> + Copy) -> impl Iterator<Item = &Rule> {
        let scope = move |arrival: Option<&Arrival>| arrival.map_or(Some(RuleScope::All), scope_of);
        let built_in = self.built_in.iter().filter_map(move |file| Some(file.rules(scope(file.arrival())?))).flatten();
        let kept = built_in.filter(|rule| self.own_rules.iter().all(|custom| custom.id != rule.id));
        kept.chain(self.own_rules.iter().filter(move |rule| scope(rule.arrival.as_ref()).is_some()))
    }

    /// The rules that came from a team's own folders.
    pub fn own_rules(&self) -> &[Rule] {
        &self.own_rules
    }
}
