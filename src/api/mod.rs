//! What the releases of the framework, of PHP and of packages declare. `docs/api-model.md` describes the model.

mod built_in;
mod changes;
pub mod extract;
pub mod format;
mod installed;
mod libraries;
mod merge;
mod model;
mod recent;
mod row;
mod table;

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

pub use self::{
    built_in::Libraries,
    changes::{Changes, Touch},
    installed::Installed,
    libraries::{Library, Release},
    merge::merge,
    model::{ApiClass, Model},
    recent::RecentApis,
};
use self::{libraries::ReleaseMask, model::BlockRef};
use crate::php::{Key, KeyMap, KeySet, Name};
pub use crate::version::{FRAMEWORK, PHP};

/// A library, with the position of its release at each stop of an upgrade; none where it is not installed.
#[derive(Clone)]
pub struct Layer {
    pub model: Arc<Model>,
    pub releases: Vec<Option<usize>>,
    /// It was read only to tell what the app's classes inherit. Its own faults are not the app's.
    pub is_background: bool,
}

impl Layer {
    fn mask(&self, stop: usize) -> ReleaseMask {
        self.releases[stop].map_or(0, |release| 1 << release)
    }

    fn last_mask(&self) -> ReleaseMask {
        self.releases.len().checked_sub(1).map_or(0, |last| self.mask(last))
    }
}

/// The declarations of all libraries that one upgrade meets. A library is known by its position among them.
pub struct Api {
    layers: Vec<Layer>,
    /// The code is written for one of the stops up to this one.
    start: usize,
    /// The library and block of each class, and where in `namesakes` the next one of that name is.
    by_name: KeyMap<Place>,
    namesakes: Vec<Place>,
    /// Each class to which a package adds macros, with the name of their block.
    macro_blocks: Vec<(Key, Key)>,
    changes: OnceLock<Arc<Changes>>,
    final_members: OnceLock<KeySet>,
}

#[derive(Clone, Copy)]
struct Place {
    library: u32,
    block: u32,
    next: Option<u32>,
}

impl Api {
    /// Where two layers declare a name at the same stop, the first counts.
    pub fn new(layers: Vec<Layer>, start: usize) -> Self {
        let (mut by_name, mut namesakes) = (KeyMap::<Place>::default(), Vec::new());
        by_name.reserve(layers.iter().map(|layer| layer.model.keys().len()).sum());
        for (library, layer) in layers.iter().enumerate().rev() {
            for (block, key) in (0..).zip(layer.model.keys()) {
                let place = Place { library: library as u32, block, next: None };
                if let Some(later) = by_name.insert(key, place) {
                    by_name.insert(key, Place { next: Some(namesakes.len() as u32), ..place });
                    namesakes.push(later);
                }
            }
        }
        let packages = layers.iter().filter(|layer| ![FRAMEWORK, PHP].contains(&layer.model.library.name.as_str()));
        let blocks = packages.flat_map(|layer| layer.model.blocks(0));
        let macro_blocks = blocks
            .filter(|block| block.name_bytes().ends_with(format::MACROS.as_bytes()))
            .filter_map(|block| Some((Key::of(block.name().strip_suffix(format::MACROS)?), block.key())))
            .collect();
        Self {
            layers,
            start,
            by_name,
            namesakes,
            macro_blocks,
            changes: OnceLock::new(),
            final_members: OnceLock::new(),
        }
    }

    /// The same with more libraries. One of them takes the place of a built-in one of its name.
    pub fn with(self: Arc<Self>, more: &[Layer]) -> Arc<Self> {
        let is_kept = |layer: &&Layer| more.iter().all(|other| other.model.library.name != layer.model.library.name);
        if more.is_empty() {
            return self;
        }
        // Once `composer.json` is raised, the same upgrade may have other stops between its start and its target.
        let stops = self.stops().count();
        let fitted = more.iter().cloned().map(|mut layer| {
            if let Some(last) = layer.releases.last().copied().filter(|_| layer.releases.len() != stops) {
                layer.releases = vec![layer.releases[0]; stops - 1];
                layer.releases.push(last);
            }
            layer
        });
        Arc::new(Self::new(self.layers.iter().filter(is_kept).cloned().chain(fitted).collect(), self.start))
    }

    /// Every built-in library, at no stop.
    pub fn whole() -> Self {
        let layer = |model| Layer { model, releases: Vec::new(), is_background: false };
        Self::new(Libraries::built_in().iter().map(|library| Model::built_in(library, 0)).map(layer).collect(), 0)
    }

    pub fn library(&self, position: usize) -> &Library {
        &self.layers[position].model.library
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// What is installed at each stop.
    pub fn stops(&self) -> impl DoubleEndedIterator<Item = Installed<'_>> {
        (0..self.layers.first().map_or(0, |layer| layer.releases.len())).map(|stop| Installed { api: self, stop })
    }

    fn blocks(&self) -> impl Iterator<Item = BlockRef<'_>> {
        self.layers.iter().enumerate().flat_map(|(library, layer)| layer.model.blocks(library))
    }

    /// A class may move from one package to another, and so have a block in each.
    fn blocks_named(&self, key: Key) -> impl Iterator<Item = BlockRef<'_>> {
        let places = std::iter::successors(self.by_name.get(&key), |place| Some(&self.namesakes[place.next? as usize]));
        places
            .map(|place| self.layers[place.library as usize].model.block(place.library as usize, place.block as usize))
    }

    /// The name of every class in any release.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.blocks().map(BlockRef::name).filter(|name| !name.contains(['@', '#']))
    }

    /// Those whose names end so.
    pub fn classes_ending(&self, end: &str) -> impl Iterator<Item = &str> {
        let blocks = self.blocks().filter(|block| block.name_bytes().ends_with(end.as_bytes()));
        blocks.map(BlockRef::name).filter(|name| !name.contains(['@', '#']))
    }

    /// Those in a namespace, which ends in a backslash.
    pub fn classes_under(&self, namespace: &str) -> impl Iterator<Item = &str> {
        let blocks = self.blocks().filter(|block| block.name_bytes().starts_with(namespace.as_bytes()));
        blocks.map(BlockRef::name).filter(|name| !name.contains(['@', '#']))
    }

    /// These classes, and all from which one of them has had members in some release.
    pub fn sources_of<'a>(&'a self, classes: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let (mut pending, mut sources): (Vec<Key>, Vec<&str>) = (classes.map(Key::of).collect(), Vec::new());
        while let Some(key) = pending.pop() {
            let Some(name) = self.blocks_named(key).next().map(BlockRef::name) else { continue };
            if !sources.contains(&name) {
                sources.push(name);
                for (_, class) in self.blocks_named(key).flat_map(BlockRef::headers) {
                    let names =
                        class.parent.iter().chain(&class.traits).chain(&class.interfaces).chain(&class.forwards);
                    pending.extend(names.map(|name| name.key));
                }
            }
        }
        sources
    }

    /// The root aliases that packages register, with their classes. Where stops differ, the later comes later.
    pub fn aliases(&self) -> impl Iterator<Item = (Key, Name)> {
        let blocks = self.stops().flat_map(|stop| stop.classes(const { Key::of(format::ALIASES) }));
        let aliases = blocks.flat_map(ApiClass::members);
        aliases.filter_map(|alias| Some((Key::of(&alias.name.text), alias.documented.classes.first()?.name.clone())))
    }

    pub fn has_ever_had(&self, class: Key) -> bool {
        self.by_name.contains_key(&class)
    }
}

impl fmt::Debug for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.layers.iter().map(|layer| (&layer.model.library.name, &layer.releases))).finish()
    }
}
