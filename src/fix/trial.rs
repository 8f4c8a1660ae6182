//! A plan's check of its own edits: they must parse, and bring no error that was not there.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    batch::{Batch, Outcome},
    context::Context,
    draft::Draft,
};
use crate::{
    kb::Level,
    php::PhpFile,
    project::{self, Composer, Sources},
    scan::{Audit, Finding, Scan},
};

/// The project at one moment, with its audit.
pub(super) struct State {
    pub sources: Sources,
    pub audit: Audit,
    pub scan: Scan,
}

/// Edits that have passed.
pub(super) struct Passed {
    pub state: State,
    pub changed: Vec<String>,
    /// The rules and files of new errors that the next pass can fix.
    pub owed: Vec<(String, String)>,
}

struct Fault {
    files: BTreeSet<String>,
    /// Completes "The edit is left out, because".
    reason: String,
}

pub(super) struct Trial<'t, 'a> {
    pub context: &'a Context<'a>,
    pub before: &'t State,
    /// Audits edited sources, building on a scan of the earlier ones.
    pub audit: &'t dyn Fn(&Sources, &Scan) -> (Audit, Scan),
    /// How many of these findings the run will not fix.
    pub count_unfixed: &'t dyn Fn(&State, &[&Finding]) -> usize,
}

/// What became of the drafts of a pass.
pub(super) struct Sifted<'a> {
    /// None if no file changes.
    pub passed: Option<Passed>,
    pub taken: Vec<Rc<Draft<'a>>>,
    /// Each with the reason.
    pub refused: Vec<(Rc<Draft<'a>>, String)>,
}

/// Lines move and classes get new names, so errors are told apart by file, rule and the last name of their symbol.
fn errors_by_cause<'f>(
    audit: &'f Audit,
    moved: &BTreeSet<&str>,
) -> BTreeMap<(&'f str, &'f str, &'f str), Vec<&'f Finding>> {
    let mut errors: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for error in audit.findings.iter().filter(|finding| finding.level == Level::Error) {
        let file = if moved.contains(error.file.as_str()) { "" } else { &error.file };
        let name = error.symbol.as_deref().and_then(|symbol| symbol.rsplit(['\\', ':']).next());
        errors.entry((file, error.rule.as_str(), name.unwrap_or_default())).or_default().push(error);
    }
    errors
}

impl<'a> Trial<'_, 'a> {
    /// Makes all the drafts, which must not overlap, but for those that fail. Some may be left for the next pass.
    pub fn sift(&self, mut drafts: Vec<Rc<Draft<'a>>>) -> Sifted<'a> {
        let mut refused = Vec::new();
        loop {
            let fault = match self.run(&drafts) {
                Ok(passed) => return Sifted { passed, taken: drafts, refused },
                Err(fault) => fault,
            };
            let is_near = |draft: &&Rc<Draft>| draft.paths().any(|path| fault.files.contains(path));
            let near: Vec<_> = drafts.iter().filter(is_near).cloned().collect();
            let mut waiting = Vec::new();
            if !self.blame(&near, &mut refused, &mut waiting) {
                self.blame(&drafts, &mut refused, &mut waiting);
            }
            let dropped = refused.iter().map(|(draft, _)| draft).chain(&waiting);
            let (dropped, count): (BTreeSet<_>, _) = (dropped.map(Rc::as_ptr).collect(), drafts.len());
            drafts.retain(|draft| !dropped.contains(&Rc::as_ptr(draft)));
            // A scan that is being cancelled gives another answer each time.
            if drafts.len() == count {
                drafts.clear();
            }
        }
    }

    /// Halves the drafts until those that fail are found, and tells whether any did.
    fn blame(
        &self,
        drafts: &[Rc<Draft<'a>>],
        refused: &mut Vec<(Rc<Draft<'a>>, String)>,
        waiting: &mut Vec<Rc<Draft<'a>>>,
    ) -> bool {
        let Err(fault) = self.run(drafts) else { return false };
        if let [only] = drafts {
            refused.push((only.clone(), fault.reason));
            return true;
        }
        let (first, second) = drafts.split_at(drafts.len() / 2);
        // Where the halves fail only together, the second is tried again on top of the first.
        if !(self.blame(first, refused, waiting) | self.blame(second, refused, waiting)) {
            waiting.extend_from_slice(second);
        }
        true
    }

    fn run(&self, drafts: &[Rc<Draft<'a>>]) -> Result<Option<Passed>, Fault> {
        let mut batch = Batch::default();
        drafts.iter().for_each(|draft| _ = batch.add(draft.clone()));
        let files = parse(&self.before.sources, batch.into_files(self.context))?;
        if files.is_empty() {
            return Ok(None);
        }
        let (mut sources, mut changed) = (self.before.sources.clone(), Vec::new());
        for (path, file) in files {
            sources.put(&path, file);
            changed.push(path);
        }
        let (audit, scan) = (self.audit)(&sources, &self.before.scan);
        let state = State { sources, audit, scan };

        // Code that moves between files takes its errors along.
        let moved: BTreeSet<&str> = drafts.iter().flat_map(|draft| draft.paths().skip(draft.patches.len())).collect();
        let (known, mut owed, mut fault) = (errors_by_cause(&self.before.audit, &moved), Vec::new(), None::<Fault>);
        for (cause, errors) in errors_by_cause(&state.audit, &moved) {
            let allowed = known.get(&cause).map_or(0, Vec::len);
            if errors.len() <= allowed {
                continue;
            } else if (self.count_unfixed)(&state, &errors) <= allowed {
                owed.extend(errors.iter().map(|error| (error.rule.clone(), error.file.clone())));
                continue;
            }
            let reason = format!("it would bring a new error: {}", errors[0].message);
            let fault = fault.get_or_insert(Fault { files: BTreeSet::new(), reason });
            fault.files.extend(errors.iter().map(|error| error.file.clone()));
        }
        fault.map_or(Ok(Some(Passed { state, changed, owed })), Err)
    }
}

/// A file's path, with its new facts unless it is deleted.
type Parsed = (String, Option<Arc<PhpFile>>);

fn parse(before: &Sources, files: Vec<(String, Outcome)>) -> Result<Vec<Parsed>, Fault> {
    let parse = |(path, outcome): (String, Outcome)| match outcome {
        Outcome::Deleted => Ok((path, None)),
        Outcome::Overlapping => Err(path),
        Outcome::Written(bytes) => {
            // `?Type $name = null` is noted for one check, and is good PHP.
            let faults =
                |file: &PhpFile| file.oddities.iter().filter(|odd| odd.name != "short-nullable-default").count();
            let allowed = before.file(&path).map_or(usize::MAX, |old| faults(old));
            let is_sound = |new: &Arc<PhpFile>| new.problem.is_none() && faults(new) <= allowed;
            project::parse(path.clone(), bytes).ok().filter(is_sound).map(|new| (path.clone(), Some(new))).ok_or(path)
        }
    };
    let parsed: Vec<_> = files.into_par_iter().map(parse).collect();
    let broken: BTreeSet<String> = parsed.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
    if !broken.is_empty() {
        return Err(Fault { files: broken, reason: "the result would not be sound PHP.".to_owned() });
    }
    Ok(parsed.into_iter().flatten().collect())
}

impl State {
    /// Whether an error or a warning is left on a class of the package.
    pub fn still_uses(&self, composer: &Composer, package: &str) -> bool {
        let namespaces = || composer.locked(package).into_iter().flat_map(|locked| locked.namespaces());
        let class_at = |finding: &Finding| {
            let node = self.sources.file(&finding.file)?.node(finding.site.node);
            node.name().map(|name| name.text.as_str()).or_else(|| Some(node.string()?.trim_start_matches('\\')))
        };
        let mut classes = self.audit.findings.iter().filter(|finding| finding.level > Level::Note).filter_map(class_at);
        classes.any(|class| namespaces().any(|namespace| !namespace.is_empty() && class.starts_with(namespace)))
    }
}
