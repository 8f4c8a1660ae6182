//! Adds what `successors.toml` says.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Result, bail};
use ascend::{
    api::extract::Surface,
    kb::List,
    php::{Class, Name},
};

pub struct Successors(BTreeMap<String, List<String>>);

impl Successors {
    pub fn load(folder: &Path) -> Result<Self> {
        Ok(Self(toml::from_str(&fs::read_to_string(folder.join("successors.toml"))?)?))
    }

    /// Marks each old class in the last release that has it, and each new one in the first.
    pub fn apply(&self, surfaces: &mut [Surface]) -> Result<()> {
        for position in 1..surfaces.len() {
            let (earlier, later) = surfaces.split_at_mut(position);
            let (before, after) = (&mut earlier[position - 1], &mut later[0]);
            for (_, old) in before.iter_mut().filter(|(key, _)| !after.contains_key(*key)) {
                old.successor = self.of(old, after)?;
            }
            for old in before.values() {
                let key = old.successor.as_ref().map(|name| name.text.to_lowercase());
                let Some(new) = key.filter(|key| !before.contains_key(key)).and_then(|key| after.get_mut(&key)) else {
                    continue;
                };
                // Of several, the first with the same short name counts.
                let is_namesake = |name: &Name| name.short() == new.name.short();
                if new.predecessor.as_ref().is_none_or(|first| !is_namesake(first) && is_namesake(&old.name)) {
                    new.predecessor = Some(old.name.clone());
                }
            }
        }
        Ok(())
    }

    fn of(&self, old: &Class, next: &Surface) -> Result<Option<Name>> {
        let find = |name: &str| next.get(&name.to_lowercase());
        if let Some(names) = self.0.get(&*old.name.text) {
            let Some(new) = names.iter().find_map(|name| find(name)) else {
                bail!("the release that drops {} has no {}", old.name, names.join(" or "));
            };
            return Ok(Some(new.name.clone()));
        }
        // A longer namespace sorts after a shorter one.
        let namespaces = self.0.iter().rev().filter_map(|(pattern, new_patterns)| {
            let rest = old.name.text.strip_prefix(pattern.strip_suffix('*')?)?;
            Some(new_patterns.iter().map(move |new| new.replace('*', rest)))
        });
        let mut namesakes = namespaces.flatten().filter_map(|name| find(&name));
        Ok(namesakes.find(|new| new.kind == old.kind).map(|new| new.name.clone()))
    }
}
