//! The classes that an app names, and that neither it nor the built-in model declares.

use crate::{
    api::Api,
    php::{Key, KeySet, Name},
    project::{LockedPackage, Sources},
};

#[derive(Default, PartialEq)]
pub(super) struct Mentions {
    /// Parents, interfaces and traits.
    pub inherited: Vec<Name>,
    /// All of them, sorted. Gathered only if a package moves.
    pub named: Vec<Name>,
}

pub(super) fn declared_in(sources: &Sources) -> KeySet {
    sources.files.iter().flat_map(|file| &file.classes).map(|class| class.name.key).collect()
}

impl Mentions {
    pub fn of(sources: &Sources, declared: &KeySet, api: &Api, wants_all: bool) -> Self {
        let foreign = |names: &mut dyn Iterator<Item = &Name>| {
            let mut seen = KeySet::default();
            let is_foreign = |key: Key| !declared.contains(&key) && !api.has_ever_had(key);
            let mut names: Vec<Name> =
                names.filter(|name| seen.insert(name.key) && is_foreign(name.key)).cloned().collect();
            names.sort_unstable_by(|a, b| a.text.cmp(&b.text));
            names
        };
        let classes = sources.files.iter().flat_map(|file| &file.classes);
        let inherited =
            foreign(&mut classes.flat_map(|class| class.parent.iter().chain(&class.interfaces).chain(&class.traits)));
        let files = sources.files.iter().take(if wants_all { usize::MAX } else { 0 });
        Self { inherited, named: foreign(&mut files.flat_map(|file| file.names())) }
    }

    pub fn include_class_of(&self, package: &LockedPackage) -> bool {
        package.namespaces().filter(|namespace| !namespace.is_empty()).any(|namespace| {
            let next = self.named.get(self.named.partition_point(|name| *name.text < *namespace));
            next.is_some_and(|name| name.text.starts_with(namespace))
        })
    }
}
