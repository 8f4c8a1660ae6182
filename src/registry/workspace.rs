//! Opens projects and audits them. The command line and every tool go through here.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use lru::LruCache;

use super::{Error, Settings};
use crate::{
    dependencies::{Dependencies, Places, Shelves},
    fix,
    fix::{Proposal, Request, Selection},
    kb::{KnowledgeBase, Rule, RuleScope},
    packages,
    packages::{Since, Target, Upgrade},
    project::{Composer, Control, FileCache, Project, Sources, read_data_file, workers},
    report::{Report, Scope},
    scan::{self, Auditor, Ignore, Scan},
};

pub struct Workspace {
    pub settings: Settings,
    pub kb: Arc<KnowledgeBase>,
    places: Places,
    /// None in a process that reads each file just once.
    memory: Option<Memory>,
}

struct Memory {
    files: FileCache,
    audits: Mutex<LruCache<(PathBuf, Target), Arc<Analysis>>>,
}

impl Memory {
    fn audits(&self) -> MutexGuard<'_, LruCache<(PathBuf, Target), Arc<Analysis>>> {
        self.audits.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An audit, with all that it was made from.
pub(super) struct Analysis {
    composer: Arc<Composer>,
    /// When Composer's cache last changed.
    lists_changed: Option<std::time::SystemTime>,
    ignores: Vec<Ignore>,
    pub upgrade: Upgrade,
    pub sources: Sources,
    dependencies: Arc<Dependencies>,
    /// Only where a later audit may build on it.
    scan: Option<Scan>,
    pub report: Arc<Report>,
}

/// Each one keeps its files alive, beyond what the cache of files would.
const REMEMBERED_AUDITS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// A project with the settings and rules that hold for it.
pub struct OpenProject<'w> {
    workspace: &'w Workspace,
    pub project: Project,
    pub settings: Settings,
    pub kb: Arc<KnowledgeBase>,
    /// What went wrong, once the lists of releases have been fetched.
    pub(super) fetching: OnceLock<Option<String>>,
}

impl Workspace {
    pub fn new(settings: Settings) -> Result<Self, Error> {
        Ok(Self { kb: Arc::new(settings.knowledge_base()?), places: settings.places()?, settings, memory: None })
    }

    /// Keeps parsed files and audits for later calls, unless the settings say not to.
    pub fn with_memory(mut self, settings: &Settings) -> Self {
        let audits = Mutex::new(LruCache::new(REMEMBERED_AUDITS));
        self.memory = settings.cache_enabled().then(|| Memory { files: FileCache::new(settings.cache_ttl()), audits });
        self
    }

    /// How many parsed files are held, and about how many bytes they take.
    pub fn cache_size(&self) -> (usize, usize) {
        self.memory.as_ref().map(|memory| memory.files.size()).unwrap_or_default()
    }

    pub fn open(&self, path: &Path) -> Result<OpenProject<'_>, Error> {
        // Meanwhile this thread reads the lock file.
        workers().spawn(KnowledgeBase::preload);
        let project = Project::open_through(path, self.memory.as_ref().map(|memory| &memory.files))?;
        let settings = self.settings.for_project(project.root())?;
        let kb = if settings.has_project_rules() { Arc::new(settings.knowledge_base()?) } else { self.kb.clone() };
        Ok(OpenProject { workspace: self, project, settings, kb, fetching: OnceLock::new() })
    }
}

impl OpenProject<'_> {
    /// The project as it is now, after its Composer files have changed.
    pub fn reopen(&self) -> Result<Self, Error> {
        self.workspace.open(self.project.root())
    }

    /// What is not asked for comes from the settings.
    pub fn target(&self, asked: Target) -> Target {
        // Between two lock files, there are no versions to choose.
        let set = self.settings.target();
        let set = if asked.since.is_some() { Target { php: set.php, ..Target::default() } } else { set };
        let with = if asked.with.is_empty() { set.with } else { asked.with };
        Target {
            from: asked.from.or(set.from),
            to: asked.to.or(set.to),
            php: asked.php.or(set.php),
            with,
            since: asked.since,
        }
    }

    pub fn upgrade(&self, asked: Target) -> Result<Upgrade, Error> {
        let (target, composer) = (self.target(asked), &self.project.composer);
        self.fetch_releases(&Control::default());
        let Some(revision) = target.since.clone() else {
            let upgrade = Upgrade::plan(&self.kb, composer, &target)?;
            return Ok(upgrade.with_start_from(composer, || self.project.committed_locks()));
        };
        if target.from.is_some() || target.to.is_some() || !target.with.is_empty() {
            return Err(Error::invalid(
                "With `since`, the lock files say what moves; leave out `from`, `to` and `with`.",
            ));
        }
        if composer.lock.is_none() {
            return Err(Error::invalid("`since` compares two lock files, and this project has no composer.lock."));
        }
        let since = Since { composer: self.project.composer_at(&revision)?, revision };
        Ok(Upgrade::since(&self.kb, composer, Arc::new(since), target.php)?)
    }

    pub(super) fn places(&self) -> &Places {
        &self.workspace.places
    }

    pub(super) fn shelves<'a>(&'a self, upgrade: &'a Upgrade, control: &'a Control) -> Shelves<'a> {
        Shelves::open(&self.project, &self.kb, upgrade, self.places(), control)
    }

    pub fn plan<'a>(&'a self, upgrade: &'a Upgrade) -> Auditor<'a> {
        Auditor::new(&self.kb, upgrade).ignoring(self.settings.ignores())
    }

    pub fn sources(&self, control: &Control) -> Result<Sources, Error> {
        let sources = self.project.sources(&self.settings.limits(), self.file_cache(), control)?;
        unless_stopped(control, sources)
    }

    fn file_cache(&self) -> Option<&FileCache> {
        self.workspace.memory.as_ref().filter(|_| self.settings.cache_enabled()).map(|memory| &memory.files)
    }

    pub(super) fn rules_to_apply(&self, upgrade: &Upgrade) -> impl Iterator<Item = &Rule> {
        let watched = upgrade.rules(&self.kb, RuleScope::WatchingLater);
        watched.filter(|(rule, stop)| rule.lasting || *stop > upgrade.start()).map(|(rule, _)| rule)
    }

    /// Adds the app's JavaScript, if one of these rules looks for something in it.
    pub fn add_scripts<'k>(
        &self,
        sources: &mut Sources,
        mut rules: impl Iterator<Item = &'k Rule>,
        control: &Control,
    ) -> Result<(), Error> {
        if rules.any(|rule| rule.top_patterns().any(|pattern| !pattern.script.is_empty())) {
            self.project.add_scripts(sources, &self.settings.limits(), self.file_cache(), control)?;
        }
        Ok(())
    }

    pub fn audit(&self, asked: Target, control: &Control) -> Result<Arc<Report>, Error> {
        self.analyse(asked, control).map(into_report)
    }

    /// A project's own rules are read anew for each call and may have changed, so its audits are not kept.
    fn memory(&self) -> Option<&Memory> {
        self.workspace.memory.as_ref().filter(|_| !self.settings.has_project_rules())
    }

    fn analyse(&self, asked: Target, control: &Control) -> Result<Arc<Analysis>, Error> {
        self.analyse_while(asked, control, |_| {})
    }

    /// `meanwhile` runs once the files are read, while the upgrade may still be worked out.
    pub(super) fn analyse_while(
        &self,
        asked: Target,
        control: &Control,
        meanwhile: impl FnOnce(&Sources) + Send,
    ) -> Result<Arc<Analysis>, Error> {
        let (key, composer) = ((self.project.root().to_owned(), self.target(asked)), &self.project.composer);
        let (ignores, rates) = (self.settings.ignores(), self.settings.rates());
        let known = self.memory().and_then(|memory| memory.audits().get(&key).cloned());
        let known = known.filter(|known| {
            Arc::ptr_eq(&known.composer, composer) && known.ignores == ignores && known.report.scope.rates == rates
        });
        let lists_changed = self.memory().and_then(|_| self.kb.releases().composer_cache()?.changed());
        let known = known.filter(|known| known.lists_changed == lists_changed);
        let failure = self.fetch_releases(control);
        // One worker loads the knowledge, which stays loaded, while the others start on the files.
        let prepare = || {
            let upgrade = self.upgrade(key.1.clone()).inspect_err(|_| control.cancel())?;
            known.is_none().then(|| self.plan(&upgrade));
            let packages = upgrade.resolution.verdicts.clone();
            // A library goes on testing its older PHP versions.
            let pins = if composer.is_library() { Vec::new() } else { self.project.php_pins() };
            Ok::<_, Error>((packages, packages::outdated_pins(pins, upgrade.php), upgrade))
        };
        let (prepared, sources) = workers().join(prepare, || self.sources(control).inspect(meanwhile));
        let ((mut packages, outdated_php, upgrade), mut sources) = (prepared?, sources?);
        self.add_scripts(&mut sources, self.rules_to_apply(&upgrade), control)?;
        let known = known.filter(|known| {
            known.upgrade.stops == upgrade.stops && known.upgrade.resolution.verdicts == packages && failure.is_none()
        });
        let known = known.filter(|known| known.dependencies.still_hold(&self.project, &self.kb, &upgrade, &sources));
        let adds_laravel = composer.is_library() && upgrade.from < upgrade.to;
        let notices = upgrade
            .notices(composer, &if adds_laravel { self.project.matrices_without(upgrade.to) } else { Vec::new() });
        let is_current = |known: &&Arc<Analysis>| {
            known.sources.is_same_as(&sources)
                && known.report.outdated_php == outdated_php
                && known.report.notices == notices
        };
        if let Some(known) = known.as_ref().filter(is_current) {
            return Ok(known.clone());
        }

        let mut unread = Vec::new();
        let dependencies = if let Some(known) = &known {
            packages.clone_from(&known.report.packages);
            known.dependencies.clone()
        } else {
            let shelves = self.shelves(&upgrade, control);
            let dependencies = Arc::new(shelves.read(&sources));
            self.mark_scanned(&mut packages, &upgrade, &dependencies);
            self.audit_blocked(&mut packages, &upgrade, &shelves, control);
            unread = [shelves.take_problems(), dependencies.skipped.clone()].concat();
            dependencies
        };
        let plan = self.plan(&upgrade).reading(&dependencies.layers);
        let earlier = known.as_ref().and_then(|known| known.scan.as_ref());
        let memory = self.memory().map_or(scan::Memory::None, |_| scan::Memory::After(earlier));
        let (mut code, scan) = fix::marked_audit(&plan, composer, &sources, memory, control);
        unless_stopped(control, ())?;
        drop(plan);
        unread.sort_unstable();
        unread.dedup();
        code.complete &= unread.is_empty();
        code.skipped.append(&mut unread);
        let warnings = failure.into_iter().chain(&dependencies.warnings).cloned().collect();
        let scope = Scope::of(&upgrade, composer, &packages, &sources, rates);
        let report = Arc::new(Report { warnings, notices, ..Report::new(code, packages, outdated_php, scope) });
        let analysis = Arc::new(Analysis {
            composer: composer.clone(),
            lists_changed,
            ignores,
            upgrade,
            sources,
            dependencies,
            scan,
            report,
        });
        self.memory().map(|memory| memory.audits().put(key, analysis.clone()));
        Ok(analysis)
    }

    /// The automatic fixes. Nothing is written.
    pub fn propose(&self, asked: Target, selection: &Selection, control: &Control) -> Result<Proposal, Error> {
        if let Some(unknown) = selection.only.iter().find(|id| {
            *id != fix::PACKAGES_RULE && !fix::CHORE_RULES.contains(&id.as_str()) && self.kb.rule(id).is_none()
        }) {
            return Err(Error::unknown_change(&self.kb, unknown));
        }
        let (kb, composer, is_php_chosen) =
            (&*self.kb, &*self.project.composer, self.target(asked.clone()).php.is_some());
        self.fetch_releases(control);
        let upgrade = &self.upgrade(asked.clone())?;
        let known = self.memory().map(|_| self.analyse(asked, control)).transpose()?;
        let sources = match &known {
            Some(known) => known.sources.clone(),
            // The knowledge that a plan loads stays loaded, so one worker does that while the others start on the files.
            None => {
                let mut sources = workers().join(|| self.sources(control), || self.plan(upgrade)).0?;
                self.add_scripts(&mut sources, self.rules_to_apply(upgrade), control)?;
                sources
            }
        };
        let dependencies = match &known {
            Some(known) => known.dependencies.clone(),
            None => Arc::new(self.shelves(upgrade, control).read(&sources)),
        };
        let mut proposal = fix::propose(Request {
            kb,
            composer,
            manifest: &read_data_file(self.project.root(), composer.manifest_path())?.unwrap_or_default(),
            sources: &sources,
            earlier: known.as_ref().and_then(|known| known.scan.as_ref()),
            upgrade,
            layers: &dependencies.layers,
            is_php_chosen,
            selection,
            ignores: &self.settings.ignores(),
            control,
        });
        discard(sources);
        proposal.risks.extend(self.blind_spots(upgrade, &dependencies));
        unless_stopped(control, proposal)
    }
}

fn into_report(analysis: Arc<Analysis>) -> Arc<Report> {
    match Arc::try_unwrap(analysis) {
        Ok(Analysis { report, sources, .. }) => {
            discard(sources);
            report
        }
        Err(remembered) => remembered.report.clone(),
    }
}

/// Freeing every node takes milliseconds that nobody needs to wait for.
fn discard(sources: Sources) {
    workers().spawn(|| drop(sources));
}

fn unless_stopped<T>(control: &Control, result: T) -> Result<T, Error> {
    if control.is_stopped() { Err(Error::timeout()) } else { Ok(result) }
}
