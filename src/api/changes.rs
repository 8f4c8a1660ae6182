use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{
    Api, BlockRef, Installed, ReleaseMask,
    model::name_of,
    row::{self, Row},
};
use crate::php::{Class, Key, KeySet, MemberKind, Name, TraitRule};

/// The names that an upgrade touches. Most of an app's code uses none of them, and needs no type inference.
#[derive(Default)]
pub struct Changes {
    members: FxHashMap<(MemberKind, Key), Touch>,
    /// Classes that come, go, change their declaration or are deprecated at the end.
    pub classes: KeySet,
    /// Each member that a class had before and does not have at the end, with that class.
    former: Vec<(Key, Key)>,
    /// The same, sorted by member, once a call on an unknown object asks.
    by_member: OnceLock<Vec<(Key, Key)>>,
}

/// Which code an upgrade may break by what it does to the members or functions of one name. Each includes those before.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    #[default]
    None,
    /// Some class or library gains one, whose place a declaration may take.
    Declarations,
    /// Some class loses a protected one, changes its parameters or deprecates it.
    UsesFromInside,
    /// The same for a public one.
    Uses,
}

impl Touch {
    fn of_users(member: &Row) -> Self {
        if member.has(row::HIDDEN) { Self::UsesFromInside } else { Self::Uses }
    }
}

impl Changes {
    pub fn touch(&self, kind: MemberKind, member: Key) -> Touch {
        self.members.get(&(kind, member)).copied().unwrap_or_default()
    }

    pub fn former_owners(&self, member: Key) -> impl Iterator<Item = Key> {
        let sorted = self.by_member.get_or_init(|| {
            let mut former = self.former.clone();
            former.sort_by_key(|(member, _)| *member);
            former
        });
        let from_first = sorted[sorted.partition_point(|(former, _)| *former < member)..].iter();
        from_first.take_while(move |(former, _)| *former == member).map(|(_, class)| *class)
    }

    fn watch(&mut self, member: (MemberKind, Key), touch: Touch) {
        let known = self.members.entry(member).or_default();
        *known = touch.max(*known);
    }

    fn add_class(&mut self, block: BlockRef, starts: ReleaseMask, end: ReleaseMask) {
        if starts != 0 && end != 0 && block.is_steady_in(starts | end) {
            return;
        }
        let is_relevant = |row: &Row| row.releases & (starts | end) != 0;
        let (survives, is_new) =
            (|row: &Row| row.releases & end != 0, |row: &Row| starts == 0 || starts & !row.releases != 0);
        let mut headers = block.header_rows().iter().map(Row::read).filter(is_relevant);
        if headers.any(|header| !survives(&header) || is_new(&header) || header.has(row::DEPRECATED)) {
            self.classes.insert(block.key());
        }
        // Most members stay as they are, and then have no other row in these releases.
        let is_changed = |row: &Row| !survives(row) || is_new(row) || row.has(row::DEPRECATED);
        let changed: Vec<Row> =
            block.member_rows().iter().map(Row::read).filter(is_relevant).filter(is_changed).collect();
        for rows in changed.chunk_by(|a, b| name_of(a) == name_of(b)) {
            let (name, rows) = (name_of(&rows[0]), rows.iter());
            let (kept, mut has_earlier) = (rows.clone().rfind(|row| survives(row)), false);
            for old in rows.filter(|row| !survives(row)) {
                has_earlier = true;
                // Nothing can be said about a property that only a docblock names.
                let matters = name.0 == MemberKind::Method || !old.has(row::VIRTUAL);
                if matters && kept.is_none_or(|new| new.signature != old.signature) {
                    self.watch(name, Touch::of_users(old));
                }
            }
            let Some(kept) = kept else {
                self.former.extend(has_earlier.then_some((name.1, block.key())));
                continue;
            };
            if kept.has(row::DEPRECATED) {
                self.watch(name, Touch::of_users(kept));
            } else if is_new(kept) && !has_earlier {
                self.watch(name, Touch::Declarations);
            }
        }
    }

    /// A class that drops a parent, trait or forward loses its members, although their own lines stay the same.
    fn add_lost_ancestors(&mut self, before: Installed, survivors: &[&Class]) {
        fn sources(class: &Class) -> impl Iterator<Item = &Name> {
            class.parent.iter().chain(&class.traits).chain(&class.forwards)
        }
        let mut lost = Vec::new();
        for (old, new) in survivors.iter().filter_map(|new| Some((before.class(new.name.key)?.header, *new))) {
            for rule in &old.trait_rules {
                if let TraitRule::Alias { alias, .. } = rule {
                    self.watch((MemberKind::Method, alias.key), Touch::Uses);
                }
            }
            lost.extend(sources(old).filter(|name| sources(new).all(|kept| kept != *name)));
        }
        let mut seen = KeySet::default();
        while let Some(name) = lost.pop() {
            if let Some(class) = before.class(name.key).filter(|_| seen.insert(name.key)) {
                class.rows().for_each(|(_, member)| self.watch(name_of(&member), Touch::of_users(&member)));
                lost.extend(sources(class.header));
            }
        }
    }
}

impl Api {
    /// Compares the last stop with each that the code may be written for.
    pub fn changes(&self) -> Arc<Changes> {
        self.changes.get_or_init(|| Arc::new(self.compare(self.start))).clone()
    }

    /// Whether some class or library has a member or function of this name at the last stop.
    pub fn has_in_the_end(&self, member: Key) -> bool {
        let all = || {
            // There are about three names for each class. Growing would cost as much as all the rest.
            let mut names = KeySet::with_capacity_and_hasher(self.by_name.len() * 3, Default::default());
            for block in self.blocks() {
                let end = self.layers[block.library].last_mask();
                let rows = block.member_rows().iter().map(Row::read);
                rows.filter(|row| row.releases & end != 0).for_each(|row| _ = names.insert(Key(row.key)));
            }
            names
        };
        self.final_members.get_or_init(all).contains(&member)
    }

    /// Compares the last stop with each up to this one.
    pub fn compare(&self, latest: usize) -> Changes {
        let mut changes = Changes::default();
        let Some(after) = self.stops().next_back() else { return changes };
        changes.members.reserve(self.by_name.len() / 2);
        for (library, layer) in self.layers.iter().enumerate() {
            let starts = (0..=latest).fold(0, |mask, stop| mask | layer.mask(stop));
            layer.model.blocks(library).for_each(|block| changes.add_class(block, starts, layer.last_mask()));
        }
        let changes_sources = |class: &Key| {
            let mut sources =
                self.blocks_named(*class).flat_map(BlockRef::header_rows).map(|row| Row::read(row).signature);
            sources.next().is_some_and(|first| sources.any(|other| other != first))
        };
        let varying = changes.classes.iter().copied().filter(changes_sources);
        let survivors: Vec<&Class> = varying.filter_map(|class| Some(after.class(class)?.header)).collect();
        for before in self.stops().take(latest + 1) {
            changes.add_lost_ancestors(before, &survivors);
        }
        changes
    }
}
