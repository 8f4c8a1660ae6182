//! What the fixers of one pass share. Whatever costs time is made when it is first needed.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    rc::Rc,
    sync::Arc,
};

use super::{draft::Draft, fixers::Shared, imports::Imports, remedies};
use crate::{
    api::Api,
    app::App,
    kb::{Entry, KnowledgeBase, Remedy},
    packages::Upgrade,
    php::{Key, Node, PhpFile},
    project::Sources,
    scan::{Audit, Finding},
    semantic::World,
};

pub(super) struct Context<'a> {
    pub upgrade: &'a Upgrade,
    pub sources: &'a Sources,
    pub shared: Shared<'a>,
    /// The entries that have findings, with their stops. A team may use one id in several versions.
    entries: HashMap<&'a str, Vec<(&'a Entry, usize)>>,
    api: Arc<Api>,
    app: OnceCell<App<'a>>,
    worlds: OnceCell<Vec<World<'a>>>,
    imports: RefCell<HashMap<&'a str, Rc<Imports<'a>>>>,
    pub file_wide: RefCell<HashMap<Renaming<'a>, Option<Rc<Draft<'a>>>>>,
}

/// A file, a class and its new name.
type Renaming<'a> = (Node<'a>, Key, Key);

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

impl<'a> Context<'a> {
    pub fn new(kb: &'a KnowledgeBase, upgrade: &'a Upgrade, sources: &'a Sources, audit: &Audit) -> Self {
        let mut entries: HashMap<&str, Vec<_>> = HashMap::new();
        for (entry, stop) in upgrade.entries(kb).filter(|(entry, _)| audit.changes.contains_key(&entry.id)) {
            entries.entry(&entry.id).or_default().push((entry, stop));
        }
        let (shared, app, worlds, imports, file_wide) = Default::default();
        Self { upgrade, sources, shared, entries, api: audit.api.clone(), app, worlds, imports, file_wide }
    }

    /// The edits for a finding, if it is a certain match in a file that parses cleanly.
    pub fn fix(&'a self, finding: &Finding) -> Option<(&'a Remedy, Rc<Draft<'a>>)> {
        let namesakes = self.entries.get(finding.rule.as_str()).filter(|_| !finding.site.clues.is_guess)?;
        let is_its_own = |stop: usize| namesakes.len() == 1 || self.upgrade.stops[stop].laravel == finding.version;
        let (entry, _) = namesakes.iter().find(|(entry, stop)| entry.automatable && is_its_own(*stop))?;
        let node = self.file(&finding.file).filter(|file| file.problem.is_none())?.node(finding.site.node);
        let place = Place { context: self, finding, node };
        entry.fix.iter().find_map(|remedy| Some((remedy, remedies::apply(remedy, place)?)))
    }

    pub fn file(&self, path: &str) -> Option<&'a PhpFile> {
        self.sources.file(path).map(AsRef::as_ref)
    }

    pub fn files(&self) -> impl Iterator<Item = &'a PhpFile> + use<'a> {
        self.sources.files.iter().map(AsRef::as_ref)
    }

    pub fn app(&'a self) -> &'a App<'a> {
        self.app.get_or_init(|| App::new(&self.api, self.sources))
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

    pub fn imports(&self, file: &'a PhpFile) -> Rc<Imports<'a>> {
        self.imports.borrow_mut().entry(&file.path).or_insert_with(|| Rc::new(Imports::of(file))).clone()
    }
}
