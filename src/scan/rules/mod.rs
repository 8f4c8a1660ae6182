//! The rules that apply to an upgrade, indexed by the names that they watch.

mod builders;
mod claims;
mod matcher;
mod templates;
mod usage;
mod validation;
mod written;

use std::{
    rc::Rc,
    sync::{Arc, OnceLock},
};

use globset::GlobSet;
use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

pub(super) use self::matcher::Enclosures;
use self::matcher::Named;
pub(super) use self::usage::is_used_as;
use super::{
    Scanner, api_checks,
    checks::Objection,
    finding::{Clue, Hit},
};
use crate::{
    app::App,
    kb::{KnowledgeBase, Level, Names, Pattern, Rule, RuleScope, file_glob, wildcard},
    packages::Upgrade,
    php::{Key, Kind, Node, PhpFile, Role, Span},
    project::Composer,
    semantic::{
        index::{UNQUALIFIED_CLASSES, class_in_string},
        reads,
        usage::Use,
    },
};

/// A rule that applies to this upgrade.
pub(super) struct Scheduled<'k> {
    pub rule: &'k Rule,
    /// The position of the stop that brings the change.
    pub stop: usize,
    regex_files: GlobSet,
}

/// Whether a project has code that fits a rule's `when.code`, and its `when.no_code`.
/// Each holds the position of a file that showed it; the search for such code stops at the first.
#[derive(Default)]
pub(super) struct Evidence {
    wanted_code: OnceLock<usize>,
    excluding_code: OnceLock<usize>,
}

impl Evidence {
    /// What is left of it after edits. `place_of` gives a file's new position, unless its result no longer holds.
    pub fn in_files(&self, place_of: impl Fn(usize) -> Option<usize>) -> Self {
        let kept = |witness: &OnceLock<usize>| {
            witness.get().and_then(|file| place_of(*file)).map_or_else(OnceLock::new, OnceLock::from)
        };
        Self { wanted_code: kept(&self.wanted_code), excluding_code: kept(&self.excluding_code) }
    }

    pub fn shows_all_of(&self, other: &Self) -> bool {
        let shown =
            |evidence: &Self| [&evidence.wanted_code, &evidence.excluding_code].map(|witness| witness.get().is_some());
        shown(self).into_iter().zip(shown(other)).all(|(ours, theirs)| ours || !theirs)
    }
}

impl Scheduled<'_> {
    /// Whether the project meets the rule's conditions. Ask only once every file has been scanned.
    pub fn concerns(&self, composer: &Composer, app: &App, evidence: &Evidence) -> bool {
        let when = &self.rule.when;
        let has_any = |names: &[String]| names.iter().any(|name| has_package(composer, name));
        let has_file = |names: &Names| !names.is_empty() && app.paths().any(|path| names.include(path));
        (when.code.is_empty() || evidence.wanted_code.get().is_some())
            && (when.package.is_empty() || has_any(&when.package))
            && (when.file.is_empty() || has_file(&when.file))
            && !(has_any(&when.no_package) || has_file(&when.no_file) || evidence.excluding_code.get().is_some())
            && (when.translates.is_empty() || app.sources.translations.may_have_any(&when.translates))
            && (!when.sqlite || app.may_use_sqlite())
            && !when.no_schema.iter().any(|name| app.schema().has(name))
    }
}

/// `name`, `name:constraint` for some of its versions, or `name:direct` for a package that the app requires itself.
fn has_package(composer: &Composer, condition: &str) -> bool {
    let Some((name, versions)) = condition.split_once(':') else { return composer.has(condition) };
    let installed = composer.versions(name);
    versions.parse().map_or(composer.requirement(name).is_some(), |wanted| {
        installed.is_some_and(|installed| installed.intersects(&wanted))
    })
}

/// A pattern at the top of a rule, and what a match of it means.
#[derive(Clone, Copy)]
pub(super) struct Watch<'k> {
    rule: usize,
    pattern: &'k Pattern,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Finding,
    WantedCode,
    ExcludingCode,
}

#[derive(Default, PartialEq)]
pub(super) enum Sought {
    #[default]
    Everything,
    Errors,
    OneRule,
}

#[derive(Default)]
pub(super) struct RuleSet<'k> {
    pub scheduled: Vec<Scheduled<'k>>,
    pub sought: Sought,
    by_name: FxHashMap<(Named, Key), Vec<Watch<'k>>>,
    /// The names with a `*`.
    by_wildcard: FxHashMap<Named, Vec<(&'k str, Watch<'k>)>>,
    /// Named checks that go through a whole file themselves.
    on_files: Vec<Watch<'k>>,
    on_new: Vec<Watch<'k>>,
    on_classes: Vec<Watch<'k>>,
    on_strings: Vec<Watch<'k>>,
    on_config: Vec<Watch<'k>>,
    on_validation: Vec<Watch<'k>>,
    on_text: Vec<Watch<'k>>,
    on_doc_tags: Vec<Watch<'k>>,
    on_templates: Vec<Watch<'k>>,
    /// The positions of the rules ahead that have `regex_patterns`.
    with_regexes: Vec<usize>,
    /// Finds a part of nearly each string that is watched. None if they are too many to be sought at once.
    parts_of_strings: OnceLock<Option<Regex>>,
}

impl<'k> RuleSet<'k> {
    pub fn new(kb: &'k KnowledgeBase, upgrade: &Upgrade) -> Self {
        Self::default().watching(kb, upgrade)
    }

    /// Watches only for the rules that can give an error. Every rule still speaks for the findings of the API model.
    pub fn for_errors(kb: &'k KnowledgeBase, upgrade: &Upgrade) -> Self {
        Self { sought: Sought::Errors, ..Self::default() }.watching(kb, upgrade)
    }

    fn watching(mut self, kb: &'k KnowledgeBase, upgrade: &Upgrade) -> Self {
        upgrade
            .rules(kb, RuleScope::WatchingLater)
            .for_each(|(rule, stop)| self.add(rule, stop, stop > upgrade.start()));
        self
    }

    /// A blank sheet for each rule.
    pub fn evidence(&self) -> Arc<[Evidence]> {
        self.scheduled.iter().map(|_| Evidence::default()).collect()
    }

    /// Just this rule, whatever versions it is about.
    pub fn of_one(rule: &'k Rule, upgrade: &Upgrade) -> Self {
        let mut set = Self { sought: Sought::OneRule, ..Self::default() };
        set.add(rule, upgrade.stops.len() - 1, true);
        set
    }

    fn add(&mut self, rule: &'k Rule, stop: usize, is_ahead: bool) {
        let position = self.scheduled.len();
        let globs = rule.detection.file_patterns.iter().filter_map(|glob| file_glob(glob).ok());
        let regex_files = GlobSet::new(globs).unwrap_or_default();
        self.scheduled.push(Scheduled { rule, stop, regex_files });
        self.with_regexes.extend((is_ahead && !rule.detection.regex_patterns.is_empty()).then_some(position));
        let findings: &[Pattern] = match () {
            () if is_ahead && rule.detection.places => &rule.when.code,
            () if is_ahead || rule.lasting => &rule.detection.patterns,
            () => &[],
        };
        let can_fail = |pattern: &Pattern| pattern.level.unwrap_or(rule.level) == Level::Error;
        if self.sought == Sought::Errors && rule.detection.api.is_empty() && !findings.iter().any(can_fail) {
            return;
        }
        let purposes = [
            (findings, Purpose::Finding),
            (&rule.when.code, Purpose::WantedCode),
            (&rule.when.no_code, Purpose::ExcludingCode),
        ];
        // Reading every template is too much for the conditions of a change that lies behind.
        let is_worth_it = |pattern: &&Pattern| is_ahead || rule.lasting || !pattern.is_about_markup();
        for (patterns, purpose) in purposes {
            patterns
                .iter()
                .filter(is_worth_it)
                .for_each(|pattern| self.watch(Watch { rule: position, pattern, purpose }));
        }
    }

    fn watch(&mut self, watch: Watch<'k>) {
        let pattern = watch.pattern;
        if !pattern.has_subject() {
            return self.on_files.push(watch);
        }
        if pattern.is_about_markup() {
            return self.on_templates.push(watch);
        }
        let unnamed = [
            (&pattern.new, &mut self.on_new),
            (&pattern.declares_class, &mut self.on_classes),
            (&pattern.string, &mut self.on_strings),
            (&pattern.config, &mut self.on_config),
            (&pattern.validation_rule, &mut self.on_validation),
        ];
        if let Some((_, list)) = unnamed.into_iter().find(|(names, _)| !names.is_empty()) {
            return list.push(watch);
        }
        if !pattern.doc_tag.is_empty() {
            self.on_doc_tags.push(watch);
        }
        if !pattern.directive.is_empty() || !pattern.syntax.is_empty() || !pattern.doc_tag.is_empty() {
            return self.on_text.push(watch);
        }
        for (named, name) in matcher::watched_names(pattern) {
            if name.contains('*') {
                self.by_wildcard.entry(named).or_default().push((name, watch));
            } else {
                self.by_name.entry((named, named.key(name))).or_default().push(watch);
            }
        }
    }
}

/// The patterns that watch each watched name met so far, by its kind, its key and that of the class for which it is an alias.
pub(super) type WatchCache<'k> = FxHashMap<(Named, Key, Key), Rc<[Watch<'k>]>>;

/// What a file's path decides.
pub(super) struct FileRules<'k> {
    on_strings: Vec<Watch<'k>>,
    pub is_config: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn rules_for(&self, file: &'a PhpFile) -> FileRules<'a> {
        FileRules {
            on_strings: self.rules.on_strings.iter().filter(|watch| watch.pattern.is_for(file)).copied().collect(),
            is_config: file.path.starts_with(self.app.config_folder),
        }
    }

    /// Whether a file of plain literals is worth a tree, since it may have a string that is watched.
    pub(super) fn may_watch_data(&self, file: &PhpFile, file_rules: &FileRules) -> bool {
        // What the source may spell in another way is left out.
        fn parts<'k>(watch: &Watch<'k>) -> impl Iterator<Item = &'k str> + use<'k> {
            let longest = |text: &'k str| text.split(['*', '\'', '"', '\n', '\r', '\t']).max_by_key(|part| part.len());
            watch.pattern.string.iter().filter_map(longest)
        }
        // A short part is in most files, and must not make all of them worth a tree for the sake of a few.
        let is_sought = |watch: &&Watch| watch.pattern.files.is_empty() || parts(watch).all(|part| part.len() >= 6);
        let seek_parts = || {
            let parts = self.rules.on_strings.iter().filter(is_sought).flat_map(parts);
            let parts: Vec<String> = parts.chain([UNQUALIFIED_CLASSES]).map(regex::escape).collect();
            RegexBuilder::new(&parts.join("|")).unicode(false).case_insensitive(true).build().ok()
        };
        !file_rules.on_strings.iter().all(|watch| is_sought(&watch))
            || (self.rules.parts_of_strings.get_or_init(seek_parts).as_ref())
                .is_none_or(|parts| parts.is_match(file.source.as_bytes()))
    }

    /// Rules out nearly every string by its first bytes.
    pub(super) fn may_watch_string(&self, node: Node<'a>, file_rules: &FileRules) -> bool {
        let text = node.string().unwrap_or_default();
        class_in_string(text).is_some()
            || file_rules.on_strings.iter().any(|watch| watch.pattern.string.include(text))
            || api_checks::is_callback(node)
    }

    /// A hit comes with the position of its rule. Answers false if no rule watches nodes of this kind and name.
    pub(super) fn apply_rules(
        &self,
        node: Node<'a>,
        file_rules: &FileRules<'a>,
        hits: &mut Vec<(usize, Hit<'a>)>,
    ) -> bool {
        let set = self.rules;
        let mut try_on = |watch: &Watch<'a>, node| self.try_watch(*watch, node, None, hits);
        match node.kind() {
            Kind::File => set.on_files.iter().for_each(|watch| try_on(watch, node)),
            Kind::Class => set.on_classes.iter().for_each(|watch| try_on(watch, node)),
            Kind::New => match node.receiver().filter(|class| class.kind() == Kind::ClassName(Role::Expression)) {
                Some(class) => self.watches_of_new(class.key()).iter().for_each(|watch| try_on(watch, node)),
                None => set.on_new.iter().for_each(|watch| try_on(watch, node)),
            },
            Kind::String => {
                let text = node.string().unwrap_or_default();
                let fitting = file_rules.on_strings.iter().filter(|watch| watch.pattern.string.include(text));
                fitting.for_each(|watch| try_on(watch, node));
                let of_class = self.app.class_meant(node).and_then(|_| self.watches_of(node));
                of_class.as_deref().unwrap_or_default().iter().for_each(|watch| try_on(watch, node));
            }
            Kind::Pair if file_rules.is_config => {
                let key = matcher::config_key(node, self.app.config_folder).unwrap_or_default();
                let fitting = set.on_config.iter().filter(|watch| matcher::fits_config_key(watch.pattern, &key));
                fitting.for_each(|watch| try_on(watch, node));
            }
            Kind::Variable | Kind::Param | Kind::NamedArgument => return false,
            _ => {
                let watches = (node.key() != Key::NONE).then(|| self.watches_of(node)).flatten();
                watches.as_deref().unwrap_or_default().iter().for_each(|watch| try_on(watch, node));
                if set.on_validation.is_empty() || !validation::may_give_rules(node) {
                    return watches.is_some();
                }
                for rule in validation::rules_under(node) {
                    set.on_validation.iter().for_each(|watch| try_on(watch, rule));
                }
            }
        }
        true
    }

    fn watches_of(&self, node: Node<'a>) -> Option<Rc<[Watch<'a>]>> {
        let named = Named::of(node.kind())?;
        let key = match node.kind() {
            Kind::ClassName(_) => self.app.unalias(node.key()),
            Kind::String => Key::of(self.app.class_meant(node)?),
            _ => node.key(),
        };
        if let Some(known) = self.watch_cache.borrow().get(&(named, node.key(), key)) {
            return Some(known.clone());
        }
        let mut watches = self.rules.by_name.get(&(named, key)).cloned().unwrap_or_default();
        if let Some(wildcards) = self.rules.by_wildcard.get(&named) {
            let written = node.name().map_or_else(|| node.written_name(), |name| &name.text);
            let meant = (key != node.key()).then(|| self.app.class_meant(node)).flatten();
            let fits = |watched| wildcard(watched, written) || meant.is_some_and(|class| wildcard(watched, class));
            for (_, watch) in wildcards.iter().filter(|(watched, _)| fits(watched)) {
                let is_same =
                    |known: &Watch| std::ptr::eq(known.pattern, watch.pattern) && known.purpose == watch.purpose;
                if !watches.iter().any(is_same) {
                    watches.push(*watch);
                }
            }
        }
        let watches: Rc<[Watch]> = (!watches.is_empty()).then(|| watches.into())?;
        self.watch_cache.borrow_mut().insert((named, node.key(), key), watches.clone());
        Some(watches)
    }

    fn watches_of_new(&self, written: Key) -> Rc<[Watch<'a>]> {
        let class = self.app.unalias(written);
        // The answer hangs on the class's ancestors, which a rescan must know that we asked about.
        reads::note(class);
        let fits =
            |name| [self.start(), self.target()].into_iter().any(|world| matcher::is_or_extends(world, class, name));
        let find = || self.rules.on_new.iter().filter(|watch| watch.pattern.new.iter().any(fits)).copied().collect();
        self.watch_cache.borrow_mut().entry((Named::Made, written, class)).or_insert_with(find).clone()
    }

    /// Directives, odd syntax and regular expressions, which have no node of their own.
    pub(super) fn apply_text_rules(&self, file: &'a PhpFile, hits: &mut Vec<(usize, Hit<'a>)>) {
        self.apply_template_rules(file, hits);
        for (declaration, tag) in file.tags().take_while(|_| !self.rules.on_doc_tags.is_empty()) {
            let fitting = self.rules.on_doc_tags.iter().filter(|watch| watch.pattern.doc_tag.include(tag.name));
            fitting.for_each(|watch| self.try_watch(*watch, declaration, Some(tag.span), hits));
        }
        for &watch in &self.rules.on_text {
            let fits = |name: &str| {
                watch.pattern.directive.include(name)
                    && !(watch.pattern.unregistered && self.app.has_use(Use::Directive, Key::exact(name)))
            };
            let directives = file.directives.iter().filter(|directive| fits(file.text(directive.name)));
            let directives = directives.map(|directive| Span {
                start: directive.name.start - 1,
                end: directive.arguments.map_or(directive.name.end, |arguments| arguments.end + 1),
            });
            let is_alone = |span: Span| file.text(file.line_span(file.line_of(span.start))).trim() == file.text(span);
            let directives = directives.filter(|span| !(watch.pattern.within_line && is_alone(*span)));
            let oddities = file
                .oddities
                .iter()
                .filter(|oddity| watch.pattern.syntax.include(oddity.name))
                .map(|oddity| oddity.span);
            directives.chain(oddities).for_each(|span| self.try_watch(watch, file.node_at(span), Some(span), hits));
        }
        for &position in &self.rules.with_regexes {
            let scheduled = &self.rules.scheduled[position];
            let regexes = &scheduled.rule.detection.regex_patterns;
            if file.is_script() || !(scheduled.regex_files.is_empty() || scheduled.regex_files.is_match(&file.path)) {
                continue;
            }
            for found in
                regexes.iter().filter_map(|regex| regex.get().ok()).flat_map(|regex| regex.find_iter(&file.source))
            {
                let span = Span::new(found.start(), found.end());
                if file.inert_at(span.start).is_some() {
                    continue;
                }
                let message = scheduled.rule.message.as_ref().unwrap_or(&scheduled.rule.title).clone();
                // Text that fits says nothing certain about the code.
                let (is_guess, clue) = (true, Clue::None);
                hits.push((
                    position,
                    Hit {
                        node: file.root(),
                        span,
                        level: scheduled.rule.level,
                        message,
                        stop: scheduled.stop,
                        is_guess,
                        clue,
                    },
                ));
            }
        }
    }

    fn try_watch(&self, watch: Watch<'a>, node: Node<'a>, text: Option<Span>, hits: &mut Vec<(usize, Hit<'a>)>) {
        let scheduled = &self.rules.scheduled[watch.rule];
        let flag = match watch.purpose {
            Purpose::Finding => None,
            Purpose::WantedCode => Some(&self.evidence[watch.rule].wanted_code),
            Purpose::ExcludingCode => Some(&self.evidence[watch.rule].excluding_code),
        };
        if flag.is_some_and(|flag| flag.get().is_some()) {
            return;
        }
        for Objection { node, level: ceiling, detail, is_guess, clue } in self.match_at_top(watch.pattern, node, text) {
            if let Some(flag) = flag {
                if ceiling > Level::Note {
                    flag.get_or_init(|| self.position.get());
                }
                continue;
            }
            let (rule, span) = (scheduled.rule, text.unwrap_or(node.focus()));
            let name = text.map_or_else(
                || matcher::name_of(node),
                |span| node.file.text(span).split(['(', ' ']).next().unwrap_or_default(),
            );
            let message = watch.pattern.message.as_ref().or(rule.message.as_ref()).unwrap_or(&rule.title);
            let message = message.replace("{name}", name).replace("{detail}", &detail);
            let level = watch.pattern.level.unwrap_or(rule.level).min(ceiling);
            hits.push((watch.rule, Hit { node, span, level, message, stop: scheduled.stop, is_guess, clue }));
        }
    }
}
