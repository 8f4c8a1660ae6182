//! Gathers the drafts that can be applied together.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    rc::Rc,
};

use super::{
    context::Context,
    draft::{Draft, Patch},
    imports::{self, Import},
    manifest::ManifestEdit,
    splice::{Edit, encode, splice},
};
use crate::php::{Key, Span};

/// The edits of one pass, of which no two overlap.
#[derive(Default)]
pub(super) struct Batch<'a> {
    patches: BTreeMap<&'a str, Gathered<'a>>,
    /// The files that are written whole or, with none, deleted.
    whole: BTreeMap<String, Option<String>>,
    pub manifest: Vec<ManifestEdit>,
    /// One draft may stand for thousands of findings.
    shared: HashMap<*const Draft<'a>, Rc<Draft<'a>>>,
}

/// The edits to one file so far, with the means to find the few that a new one could clash with.
struct Gathered<'a> {
    patch: Patch<'a>,
    by_place: BTreeSet<Edit>,
    by_alias: HashMap<(u32, Key), Import>,
}

impl<'a> Gathered<'a> {
    fn has_room_for(&self, patch: &Patch) -> bool {
        let clashes = |edit: &Edit| {
            let beyond = Edit { span: Span { start: edit.span.end + 1, end: 0 }, text: String::new() };
            let mut near = self.by_place.range(..beyond).rev().take_while(|other| other.span.end >= edit.span.start);
            near.any(|other| other == edit || other.clashes_with(edit))
        };
        let is_taken = |(region, import): &(u32, Import)| {
            self.by_alias.get(&(*region, Key::of(&import.alias))).is_some_and(|earlier| earlier.clashes_with(import))
        };
        !patch.edits.iter().any(clashes) && !patch.imports.iter().any(is_taken)
    }

    fn add(&mut self, patch: &Patch<'a>) {
        self.by_place.extend(patch.edits.iter().cloned());
        self.by_alias
            .extend(patch.imports.iter().map(|(region, import)| ((*region, Key::of(&import.alias)), import.clone())));
        self.patch.edits.extend_from_slice(&patch.edits);
        self.patch.imports.extend_from_slice(&patch.imports);
        self.patch.dropped_imports.extend_from_slice(&patch.dropped_imports);
    }
}

pub(super) enum Outcome {
    Written(Vec<u8>),
    Deleted,
    Overlapping,
}

impl<'a> Batch<'a> {
    /// Leaves a draft for the next pass if it overlaps an earlier one, as the same draft for another finding does.
    /// Tells whether it was taken.
    pub(super) fn add(&mut self, draft: Rc<Draft<'a>>) -> bool {
        if Rc::strong_count(&draft) > 1 && self.shared.insert(Rc::as_ptr(&draft), draft.clone()).is_some() {
            return false;
        }
        let is_taken = |path: &str| self.whole.contains_key(path) || self.patches.contains_key(path);
        let wholes = draft.deleted.iter().map(|file| (file.path.clone(), None));
        let wholes = wholes.chain(draft.written.iter().map(|(path, text)| (path.clone(), Some(text.clone()))));
        let fits = |patch: &Patch| {
            !self.whole.contains_key(&patch.file.path)
                && self.patches.get(patch.file.path.as_str()).is_none_or(|earlier| earlier.has_room_for(patch))
        };
        if draft.paths().skip(draft.patches.len()).any(is_taken) || !draft.patches.iter().all(fits) {
            return false;
        }
        self.whole.extend(wholes);
        for patch in &draft.patches {
            let empty =
                || Gathered { patch: Patch::new(patch.file), by_place: BTreeSet::new(), by_alias: HashMap::new() };
            self.patches.entry(&patch.file.path).or_insert_with(empty).add(patch);
        }
        for edit in &draft.manifest {
            self.manifest.extend((!self.manifest.contains(edit)).then(|| edit.clone()));
        }
        true
    }

    pub(super) fn into_files(self, context: &Context<'a>) -> Vec<(String, Outcome)> {
        let patched = self.patches.into_values().filter_map(|Gathered { mut patch, .. }| {
            patch.edits.extend(imports::edits_for(context, &patch));
            let outcome = (!patch.edits.is_empty())
                .then(|| splice(patch.file, patch.edits).map_or(Outcome::Overlapping, Outcome::Written));
            Some((patch.file.path.clone(), outcome?))
        });
        let written = |text: String| {
            let mut bytes = Vec::new();
            encode(&text, false, &mut bytes);
            Outcome::Written(bytes)
        };
        patched
            .chain(self.whole.into_iter().map(|(path, text)| (path, text.map_or(Outcome::Deleted, written))))
            .collect()
    }
}
