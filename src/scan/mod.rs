//! Turns a project's facts and the knowledge base into findings.

mod api_checks;
mod checks;
pub mod examples;
mod finding;
mod plan;
mod rescan;
mod rules;
mod sieve;
mod suppress;
mod text_search;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use serde::Serialize;

use self::{
    finding::Hit,
    rules::{Enclosures, Evidence, RuleSet, Sought, WatchCache},
    sieve::Sieve,
};
pub use self::{
    finding::{Change, Clue, Counts, Finding, ManualCheck, Snippet, Subject, Suggestion},
    plan::{Auditor, Memory},
    rescan::Scan,
    suppress::{Ignore, Suppressed, SuppressionKind, Suppressions, UnusedSuppression},
    text_search::{TextSearch, TextSearchError},
};
use crate::{
    api::{Api, Changes},
    app::App,
    kb::{Arrival, Category, KnowledgeBase, Level, Rule},
    packages::{Upgrade, VersionSource},
    php::{KeyMap, Kind, Node, PhpFile},
    project::{Composer, Skipped},
    semantic::{World, guards::is_guarded_against, names},
    version::Series,
};

/// What stands between a project and a version of Laravel.
#[derive(Debug, Clone, Serialize)]
pub struct Audit {
    pub from: Series,
    pub to: Series,
    pub php: Series,
    /// The target is not released yet.
    pub preview: bool,
    /// The day of the commit that stands in for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview_date: Option<&'static str>,
    pub from_source: VersionSource,
    /// The packages that the user asked to move, each as `NAME:START..RELEASE`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    /// The git revision whose lock file is the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// False if anything that should have been read was not.
    pub complete: bool,
    pub files_read: usize,
    /// How many findings there are at each level, listed or not.
    pub counts: Counts,
    /// Sorted by file, place and rule.
    pub findings: Vec<Finding>,
    /// The rules of the findings, by id. Where an id has a rule for several versions, each later one is `id@version`.
    pub changes: BTreeMap<String, Change>,
    pub manual_checks: Vec<ManualCheck>,
    pub skipped: Vec<Skipped>,
    /// These are in neither `findings` nor `counts`.
    pub suppressed: Suppressed,
    pub unused_suppressions: Vec<UnusedSuppression>,
    /// Where the team has asked for silence, and so for no edits.
    #[serde(skip)]
    pub suppressions: Arc<Suppressions>,
    /// The declarations that the code was checked against.
    #[serde(skip)]
    pub api: Arc<Api>,
}

impl Audit {
    /// Takes findings out of the counts too, and tells how many.
    pub fn suppress(&mut self, mut is_suppressed: impl FnMut(&Finding) -> bool) -> usize {
        let before = self.findings.len();
        self.list_only(|finding| !is_suppressed(finding));
        self.counts = Counts::of(&self.findings);
        before - self.findings.len()
    }

    /// Leaves the other findings in the counts only.
    pub fn list_only(&mut self, is_listed: impl FnMut(&Finding) -> bool) {
        self.findings.retain(is_listed);
        let kept: BTreeSet<&String> = self.findings.iter().map(|finding| &finding.rule).collect();
        self.changes.retain(|_, change| kept.contains(&change.id));
    }

    /// The rule of a finding of this version.
    pub fn change(&self, rule: &str, version: Series) -> &Change {
        self.changes.get(&format!("{rule}@{version}")).unwrap_or_else(|| &self.changes[rule])
    }
}

/// One thread's means of scanning files.
struct Scanner<'a> {
    kb: &'a KnowledgeBase,
    api: &'a Api,
    app: &'a App<'a>,
    composer: &'a Composer,
    upgrade: &'a Upgrade,
    changes: &'a Changes,
    rules: &'a RuleSet<'a>,
    evidence: Arc<[Evidence]>,
    /// One for each stop of the upgrade.
    worlds: Vec<Rc<World<'a>>>,
    /// The rules that name symbols of the API model, each with its stop. Only a finding of the model needs them.
    speakers: OnceCell<Vec<(&'a Rule, usize)>>,
    watch_cache: RefCell<WatchCache<'a>>,
    sieve: Sieve,
    /// For the present file.
    enclosures: RefCell<Enclosures<'a>>,
    /// Where each removed class has gone, if that is known.
    successors: RefCell<KeyMap<Option<&'a str>>>,
    /// For the present file, which may import one class in each of its namespaces.
    import_levels: RefCell<KeyMap<Level>>,
    /// The position of the file being scanned.
    position: Cell<usize>,
}

impl<'a> Scanner<'a> {
    fn start(&self) -> &World<'a> {
        &self.worlds[self.upgrade.start()]
    }

    fn target(&self) -> &World<'a> {
        &self.worlds[self.worlds.len() - 1]
    }

    /// The worlds that the app's code may be written for, latest first.
    fn baselines(&self) -> impl Iterator<Item = &World<'a>> {
        self.upgrade.baselines().map(|stop| &*self.worlds[stop])
    }

    /// Those, and the worlds on the way from which the code may have taken a class.
    fn known_worlds(&self) -> impl Iterator<Item = &World<'a>> {
        self.baselines().chain(self.upgrade.stops_passed().map(|stop| &*self.worlds[stop]))
    }

    fn subjects(&self, node: Node<'a>, is_about_name: bool) -> Vec<Subject> {
        let root = std::iter::successors(Some(node), |node| node.receiver()).last().unwrap_or(node);
        let facade = root
            .name()
            .filter(|_| matches!(root.kind(), Kind::ClassName(_)))
            .filter(|name| self.start().is_a(self.app.unalias(name.key), names::FACADE));
        let class = match node.kind() {
            Kind::ClassName(_) => node.name(),
            Kind::Class if is_about_name => node.enclosing_class().map(|class| &class.name),
            _ => None,
        };
        let facade = facade.map(|name| Subject::Facade(name.short().to_owned()));
        facade.into_iter().chain(class.map(|name| Subject::Class(name.to_string()))).collect()
    }

    fn scan(&self, file: &'a PhpFile, findings: &mut Vec<Finding>) {
        self.worlds.iter().for_each(|world| world.start_file());
        self.import_levels.borrow_mut().clear();
        self.enclosures.borrow_mut().clear();
        let (file_rules, mut breaks, mut hits) = (self.rules_for(file), Vec::new(), Vec::new());
        let mut check =
            |node| self.check_against_api(node, &mut breaks) | self.apply_rules(node, &file_rules, &mut hits);
        let wants_string = |string| self.may_watch_string(string, &file_rules);
        if file_rules.is_config {
            // A pair matters there, and nowhere else.
            let nodes = file.root().subtree().filter(|node| match node.kind() {
                Kind::Variable => false,
                Kind::String => wants_string(*node),
                _ => true,
            });
            nodes.for_each(|node| _ = check(node));
        } else if !file.is_data() || self.may_watch_data(file, &file_rules) {
            self.sieve.pass(file, wants_string, check);
        }
        self.apply_text_rules(file, &mut hits);
        self.check_registered(file, &mut breaks);
        self.check_view_calls(file, &mut breaks);

        let finding = |hit: Hit<'a>, rule: &str, arrival: Arrival, symbol: Option<String>, is_about_name| {
            if hit.node.file.is_garbled_at(hit.span.start) {
                return None;
            }
            let version = self.upgrade.stops[hit.stop].laravel;
            let subjects = self.subjects(hit.node, is_about_name);
            Some(Finding { subjects, ..Finding::new(hit, rule, version, arrival, symbol) })
        };
        breaks.retain(|found| found.hit.level == Level::Error || self.rules.sought != Sought::Errors);
        for found in breaks {
            // A guard around the app's own helper is what lets the framework's win.
            let is_handled = found.rule != api_checks::rule::HELPER_SHADOWED
                && is_guarded_against(found.hit.node, &found.arrival.package);
            let Some((rule, arrival)) = self.rule_of(&found).filter(|_| !is_handled) else { continue };
            let generic_rule = Some(found.rule).filter(|generic| *generic != rule);
            let found = finding(found.hit, rule, arrival, found.symbols.into_iter().next(), false);
            findings.extend(found.map(|found| Finding { generic_rule, ..found }));
        }
        for (position, hit) in hits {
            let rule = self.rules.scheduled[position].rule;
            let arrival = rule.arrival.clone().unwrap_or_else(|| Arrival::of_laravel(self.upgrade.to));
            if !is_guarded_against(hit.node, &arrival.package) {
                findings.extend(finding(hit, &rule.id, arrival, None, rule.category == Category::Namespaces));
            }
        }
    }
}

/// Whether a method's name is unlikely to be any other class's: long, and of several words.
fn is_distinctive(name: &str) -> bool {
    let words = 1 + name.chars().filter(char::is_ascii_uppercase).count();
    let is_accessor = ["get", "set", "has", "is", "add", "with"].iter().any(|prefix| name.starts_with(prefix));
    name.len() >= 10 && words >= if is_accessor { 3 } else { 2 }
}
