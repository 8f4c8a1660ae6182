//! Records what the scan of one file learns from the rest of the app, so that a server knows when to scan it again.

use std::{
    cell::RefCell,
    sync::{Arc, OnceLock},
};

use crate::php::{Key, KeySet};

/// Stands for knowledge that any file may have a part in.
pub(crate) const EVERYTHING: Key = Key::of("@everything");

/// Stands for which files there are.
pub(crate) const PATHS: Key = Key::of("@paths");

/// Stands for all that one file or sub-folder of `config/` gives. Takes a dotted key, or a path in that folder.
pub(crate) fn config_of(name: &str) -> Key {
    Key(Key::exact(name.split(['.', '/']).next().unwrap_or_default()).0.rotate_left(1))
}

/// Stands for the places that use a name, where the name itself stands for its declarations.
pub(crate) fn uses_of(Key(name): Key) -> Key {
    Key(!name)
}

#[derive(Default)]
pub(crate) struct Reads {
    names: KeySet,
    /// Those of each [`Derived`] that was used.
    shared: Vec<Arc<Reads>>,
}

impl Reads {
    pub fn touch(&self, names: &KeySet) -> bool {
        !self.names.is_disjoint(names) || self.shared.iter().any(|reads| reads.touch(names))
    }
}

thread_local! {
    static READS: RefCell<Option<Reads>> = const { RefCell::new(None) };
}

/// Notes that the app was asked about a class, function, member or file.
pub(crate) fn note(name: Key) {
    READS.with_borrow_mut(|reads| reads.as_mut().map(|reads| reads.names.insert(name)));
}

/// The result of the work, and the names that it asks about.
pub(crate) fn during<T>(work: impl FnOnce() -> T) -> (T, Reads) {
    let outer = READS.replace(Some(Reads::default()));
    let result = work();
    (result, READS.replace(outer).unwrap_or_default())
}

/// Something that is worked out once for the whole app. Whoever uses it depends on all that it was made from.
pub(crate) struct Derived<T>(OnceLock<(T, Arc<Reads>)>);

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Derived<T> {
    pub fn get(&self, make: impl FnOnce() -> T) -> &T {
        let (value, sources) = self.0.get_or_init(|| {
            let (value, reads) = during(make);
            (value, Arc::new(reads))
        });
        READS.with_borrow_mut(|reads| {
            let lacking = reads.as_mut().filter(|reads| !reads.shared.iter().any(|known| Arc::ptr_eq(known, sources)));
            lacking.map(|reads| reads.shared.push(sources.clone()))
        });
        value
    }
}
