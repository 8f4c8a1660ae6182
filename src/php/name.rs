use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Key;

pub type KeyMap<T> = FxHashMap<Key, T>;
pub type KeySet = FxHashSet<Key>;

/// A resolved name, without a leading backslash.
#[derive(Debug, Clone, Default)]
pub struct Name {
    pub key: Key,
    pub text: SmolStr,
}

impl Name {
    pub fn new(text: impl AsRef<str>) -> Self {
        Self { key: Key::of(text.as_ref()), text: SmolStr::new(text) }
    }

    pub fn exact(text: impl AsRef<str>) -> Self {
        Self { key: Key::exact(text.as_ref()), text: SmolStr::new(text) }
    }

    /// The name without its namespace.
    pub fn short(&self) -> &str {
        self.text.rsplit('\\').next().unwrap_or_default()
    }

    pub fn is_global(&self) -> bool {
        !self.text.contains('\\')
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Name {}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The keys of a file's nodes, a bit for each, so that a search of the app passes over most files unread.
#[derive(Debug, Default)]
pub(super) struct KeyFilter(Box<[u64]>);

impl KeyFilter {
    pub fn for_source(length: usize) -> Self {
        Self(vec![0; (length / 128).next_power_of_two()].into())
    }

    pub fn add(&mut self, key: Key) {
        let (word, bit) = self.place(key);
        self.0[word] |= bit;
    }

    /// Wrong for about one absent key in fifty.
    pub fn may_have(&self, key: Key) -> bool {
        let (word, bit) = self.place(key);
        self.0.get(word).is_some_and(|word| word & bit != 0)
    }

    fn place(&self, Key(bits): Key) -> (usize, u64) {
        ((bits >> 6) as usize & self.0.len().wrapping_sub(1), 1 << (bits & 63))
    }
}
