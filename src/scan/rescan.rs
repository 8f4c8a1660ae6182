//! Keeps a scan's results by file, and tells which of them an edit may have changed.

use std::{collections::BTreeMap, sync::Arc};

use super::{Finding, rules::Evidence};
use crate::{
    app::topic::Topic,
    php::{Key, KeyMap, KeySet, Name, PhpFile},
    project::Sources,
    semantic::{
        AppIndex, reads,
        reads::{EVERYTHING, PATHS, Reads},
    },
};

#[derive(Default)]
pub(super) struct ScannedFile {
    pub findings: Vec<Finding>,
    /// What the findings depend on.
    pub reads: Reads,
    /// Whether it may hold comments that suppress findings.
    pub has_marker: bool,
    /// A fault of ours ended its scan, which must not end the audit.
    pub has_failed: bool,
}

/// One scan of a project, for the next scan of the same upgrade to build on.
pub struct Scan {
    sources: Sources,
    /// The files that were scanned, which leave out generated stubs, by path.
    files: Vec<(Arc<PhpFile>, Arc<ScannedFile>)>,
    evidence: Arc<[Evidence]>,
    aliases: KeyMap<Name>,
    config_folder: String,
}

/// What an earlier scan still says.
pub(super) struct Kept {
    /// For each file of the app.
    pub results: Vec<Option<Arc<ScannedFile>>>,
    pub evidence: Arc<[Evidence]>,
}

/// A file before and after. A new one was none, and a deleted one is none.
type Edit<'f> = [Option<&'f PhpFile>; 2];

impl Scan {
    pub(super) fn new(app: &AppIndex, results: Vec<Arc<ScannedFile>>, evidence: Arc<[Evidence]>) -> Self {
        let mut scanned = app.files().iter().peekable();
        let files = app.sources.files.iter().filter(|file| scanned.next_if(|kept| kept.path == file.path).is_some());
        Self {
            sources: app.sources.clone(),
            files: files.cloned().zip(results).collect(),
            evidence,
            aliases: app.aliases().clone(),
            config_folder: app.config_folder.to_owned(),
        }
    }

    /// None if everything must be scanned again.
    pub(super) fn kept_for(&self, app: &AppIndex) -> Option<Kept> {
        let (old, new) = (&self.sources, app.sources);
        if (&old.schema_dumps, &old.env_names, &self.aliases, &*self.config_folder)
            != (&new.schema_dumps, &new.env_names, app.aliases(), app.config_folder)
        {
            return None;
        }
        let position_now = |file: &PhpFile| app.files().binary_search_by(|other| other.path.cmp(&file.path)).ok();
        let positions: Vec<Option<usize>> = self.files.iter().map(|(file, _)| position_now(file)).collect();
        let (mut added, mut edits): (BTreeMap<_, _>, Vec<Edit>) =
            (app.files().iter().enumerate().collect(), Vec::new());
        for ((before, _), position) in self.files.iter().zip(&positions) {
            let after = position.and_then(|position| added.remove(&position)).copied();
            if after.is_none_or(|after| !std::ptr::eq(after, &**before)) {
                edits.push([Some(before), after]);
            }
        }
        edits.extend(added.into_values().map(|file| [None, Some(*file)]));

        let stale = stale_names(app, &edits);
        let place_of = |earlier: usize| {
            let (file, result) = &self.files[earlier];
            positions[earlier].filter(|_| !stale.contains(&Key::exact(&file.path)) && !result.reads.touch(&stale))
        };
        let mut results = vec![None; app.files().len()];
        for (earlier, (_, result)) in self.files.iter().enumerate() {
            place_of(earlier).into_iter().for_each(|position| results[position] = Some(result.clone()));
        }
        Some(Kept { results, evidence: self.evidence.iter().map(|evidence| evidence.in_files(place_of)).collect() })
    }

    /// Code that an edit took away may also be in a file that was never searched for it.
    pub(super) fn is_borne_out_by(&self, evidence: &[Evidence]) -> bool {
        evidence.iter().zip(&*self.evidence).all(|(now, before)| now.shows_all_of(before))
    }
}

/// The names about which the app may now answer otherwise.
fn stale_names(app: &AppIndex, edits: &[Edit]) -> KeySet {
    let files = || edits.iter().flatten().flatten();
    let classes = files().flat_map(|file| &file.classes);
    let mut stale = app.with_descendants(classes.map(|class| class.name.key).collect());
    for file in files() {
        stale.extend([EVERYTHING, Key::exact(&file.path)]);
        stale.extend(file.globals.iter().map(|global| global.name.key));
        stale.extend(file.path.strip_prefix(app.config_folder).map(reads::config_of));
        stale.extend(Topic::ALL.into_iter().filter(|topic| topic.covers(file)).map(Topic::key));
        stale.extend(file.code().map(|node| reads::uses_of(node.key())));
    }
    for edit in edits {
        stale.extend(edit.iter().any(Option::is_none).then_some(PATHS));
        let [before, after] = edit.map(|file| file.map(|file| app.contributions(file)).unwrap_or_default());
        stale.extend(before.symmetric_difference(&after).map(|(_, name)| *name));
    }
    stale
}
