//! What the fixers of one pass share. Whatever costs time is made when it is first needed.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    rc::Rc,
    sync::Arc,
};

use super::{
    draft::Draft,
    fixers::{self, Shared},
    imports::{Imports, region_at},
    remedies,
};
use crate::{
    api::Api,
    app::App,
    kb::{KnowledgeBase, Level, Remedy, Rule, RuleScope},
    packages::Upgrade,
    php::{Key, Kind, Node, PhpFile, Span},
    project::Sources,
    scan::{Audit, Finding, Suppressions},
    semantic::World,
};

pub(super) struct Context<'a> {
    pub upgrade: &'a Upgrade,
    pub sources: &'a Sources,
    pub shared: Shared<'a>,
    /// The upgrade's rules, with their stops. A team may use one id in several versions.
    rules: HashMap<&'a str, Vec<(&'a Rule, usize)>>,
    suppressions: Arc<Suppressions>,
    api: Arc<Api>,
    /// That of the scan, with all that it has worked out.
    pub scanned_app: Option<&'a App<'a>>,
    app: OnceCell<App<'a>>,
    worlds: OnceCell<Vec<Rc<World<'a>>>>,
    /// By a file's path and the start of a region.
    imports: RefCell<HashMap<(&'a str, u32), Rc<Imports<'a>>>>,
    pub region_wide: RefCell<HashMap<Renaming<'a>, Option<Rc<Draft<'a>>>>>,
    /// By the name of a project-wide fixer, the suppressed file that its one draft would edit.
    suppressed_files: RefCell<HashMap<&'a str, Option<&'a str>>>,
}

/// A file's path, the start of a region, a class and its new name.
type Renaming<'a> = (&'a str, u32, Key, Key);

/// A finding, with its code.
#[derive(Clone, Copy)]
pub(super) struct Place<'a, 'f> {
    pub context: &'a Context<'a>,
    pub finding: &'f Finding,
    pub node: Node<'a>,
}

impl<'a> Place<'a, '_> {
    pub fn draft(self) -> Draft<'a> {
        Draft::new(self.context)
    }
}

/// What a rule offers for a finding.
pub(super) struct Fix<'a> {
    pub remedy: &'a Remedy,
    pub draft: Rc<Draft<'a>>,
    /// Why the edits are only a suggestion, if they are.
    pub doubt: Option<String>,
}

impl<'a> Context<'a> {
    pub fn new(kb: &'a KnowledgeBase, upgrade: &'a Upgrade, sources: &'a Sources, audit: &Audit) -> Self {
        let mut rules: HashMap<&str, Vec<_>> = HashMap::new();
        for (rule, stop) in upgrade.rules(kb, RuleScope::Answering) {
            rules.entry(&rule.id).or_default().push((rule, stop));
        }
        let (shared, app, worlds, imports, region_wide, suppressed_files) = Default::default();
        let (api, suppressions) = (audit.api.clone(), audit.suppressions.clone());
        Self {
            upgrade,
            sources,
            shared,
            rules,
            suppressions,
            api,
            scanned_app: None,
            app,
            worlds,
            imports,
            region_wide,
            suppressed_files,
        }
    }

    /// The first remedy whose edits are safe, or else the first that has any. The file must parse cleanly.
    pub fn fix(&'a self, finding: &Finding) -> Option<Fix<'a>> {
        let namesakes = self.rules.get(finding.rule.as_str())?;
        let is_of_its_step = |stop: usize| namesakes.len() == 1 || self.upgrade.stops[stop].laravel == finding.version;
        let (rule, stop) = namesakes.iter().find(|(_, stop)| is_of_its_step(*stop))?;
        let node = self.file(&finding.file).filter(|file| file.problem.is_none())?.node(finding.site.node);
        // A regex matches text, and gives no node to edit.
        if finding.site.is_guess && node.id == 0 {
            return None;
        }
        let mut suggestion = None;
        // A rule that explains an override which no longer fits need not repeat how that is mended.
        let is_override = finding.symbol.is_some() && matches!(node.kind(), Kind::Method | Kind::PropertyDeclaration);
        let generic = self.rules.get("override-incompatible").filter(|_| is_override).into_iter().flatten();
        let generic = generic.flat_map(|(generic, _)| generic.fix.iter()).map(|remedy| (remedy, true));
        for (remedy, is_generic) in rule.fix.iter().map(|remedy| (remedy, false)).chain(generic) {
            if is_generic && suggestion.is_some() {
                break;
            }
            let Some(draft) = remedies::apply(remedy, Place { context: self, finding, node }) else { continue };
            let guess = finding.site.is_guess.then(|| "The class of the object is not known.".to_owned());
            let suppressed = || {
                let path = self.suppressed_file(&rule.id, remedy, &draft)?;
                Some(format!("The edit also changes {path}, where the rule is suppressed."))
            };
            let doubt = guess.or_else(|| remedy.suggest.clone()).or_else(|| draft.doubt.clone()).or_else(suppressed);
            let breaks_older = || {
                let (oldest, _) = self.upgrade.still_supports?;
                let by_rule = remedy.compatible || remedy.compatible_from.is_some_and(|first| first <= oldest);
                let advice = self.upgrade.guard_advice(finding.version, &finding.package, finding.package_version);
                advice.filter(|_| !draft.is_compatible.unwrap_or(by_rule))
            };
            // The app runs with the new behaviour, and may have come to rely on it. Nothing relies on a symbol that is gone.
            let is_lived_with = *stop <= self.upgrade.start()
                && finding.level < Level::Error
                && !rule.deprecation
                && finding.symbol.is_none();
            let undoes_today = || {
                let reason = "The app already has this release, so the edit would change what it does today. \
                              If the upgrade to it is still under way, pass `--from`.";
                is_lived_with.then(|| reason.to_owned())
            };
            let doubt = doubt.or_else(breaks_older).or_else(undoes_today);
            if let Some(first) = remedy.waits_for.filter(|first| self.upgrade.furthest < *first) {
                let reason =
                    format!("This means something else before Laravel {first}, so it waits for composer.json.");
                return Some(Fix { remedy, draft, doubt: doubt.or(Some(reason)) });
            }
            let fix = Fix { remedy, draft, doubt };
            if fix.doubt.is_none() {
                return Some(fix);
            }
            suggestion.get_or_insert(fix);
        }
        suggestion
    }

    fn suppressed_file(&self, rule: &str, remedy: &'a Remedy, draft: &Draft<'a>) -> Option<&'a str> {
        let first_for = |rule: &str| {
            let edited = draft.patches.iter().flat_map(|patch| patch.edits.iter().map(|edit| (patch.file, edit.span)));
            let mut places = edited.chain(draft.deleted.iter().map(|file| (*file, file.root().span())));
            places.find(|(file, span)| self.is_suppressed(rule, file, *span)).map(|(file, _)| file.path.as_str())
        };
        match remedy.fixer.as_deref() {
            _ if self.suppressions.is_empty() => None,
            // Several rules may ask for the one draft that moves files, and each can hold it back.
            Some(fixer) if fixers::is_project_wide(fixer) && !draft.deleted.is_empty() => {
                let uses_it = |rule: &&Rule| rule.fix.iter().any(|other| other.fixer.as_deref() == Some(fixer));
                let mut rules = self.rules.values().flatten().map(|(rule, _)| *rule).filter(uses_it);
                let mut known = self.suppressed_files.borrow_mut();
                *known.entry(fixer).or_insert_with(|| rules.by_ref().filter_map(|rule| first_for(&rule.id)).min())
            }
            _ => first_for(rule),
        }
    }

    pub fn is_suppressed(&self, rule: &str, file: &PhpFile, span: Span) -> bool {
        !self.suppressions.is_empty()
            && self.suppressions.cover(rule, &file.path, file.line_of(span.start)..=file.line_of(span.end))
    }

    /// A file that has all these words, and that no edit can reach: it is excluded, or does not parse.
    pub fn unread_file_with(&self, words: &[&str]) -> Option<&'a str> {
        let broken = self.sources.skipped.iter().filter_map(|skipped| self.file(&skipped.file));
        let mut files = broken.chain(self.sources.excluded.files());
        files.find(|file| words.iter().all(|word| file.mentions(word))).map(|file| file.path.as_str())
    }

    /// Whether there is a file at this path that no edit can reach.
    pub fn is_unread(&self, path: &str) -> bool {
        self.sources.skipped.iter().any(|skipped| skipped.file == path)
            || self.sources.excluded.files().any(|file| file.path == path)
    }

    pub fn file(&self, path: &str) -> Option<&'a PhpFile> {
        self.sources.file(path).map(AsRef::as_ref)
    }

    pub fn files(&self) -> impl Iterator<Item = &'a PhpFile> + use<'a> {
        self.sources.files.iter().map(AsRef::as_ref)
    }

    pub fn app(&'a self) -> &'a App<'a> {
        self.scanned_app.unwrap_or_else(|| self.app.get_or_init(|| App::new(&self.api, self.sources)))
    }

    /// The app's classes together with the libraries of one stop.
    pub fn world(&'a self, stop: usize) -> &'a World<'a> {
        &self.worlds.get_or_init(|| self.app().worlds())[stop]
    }

    pub fn start(&'a self) -> &'a World<'a> {
        self.world(self.upgrade.start())
    }

    pub fn target(&'a self) -> &'a World<'a> {
        self.world(self.upgrade.stops.len() - 1)
    }

    /// The imports that hold at an offset.
    pub fn imports(&self, file: &'a PhpFile, at: u32) -> Rc<Imports<'a>> {
        let region = region_at(file, at);
        let mut known = self.imports.borrow_mut();
        known.entry((&file.path, region.start)).or_insert_with(|| Rc::new(Imports::of(file, region))).clone()
    }
}
