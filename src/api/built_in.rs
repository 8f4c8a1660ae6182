//! The models that are compiled in. A process opens only those of the libraries that an app has.

use std::{
    ops::Deref,
    sync::{Arc, LazyLock, OnceLock},
};

use rustc_hash::FxHashMap;

use super::{FRAMEWORK, Layer, Library, Model, PHP};
use crate::version::Installation;

/// A library's name, its text, and its two tables without and with the early releases. One that has none lacks the latter.
type File = (&'static str, &'static [u8], [[&'static [u8]; 2]; 2]);

static FILES: &[File] = &include!(concat!(env!("OUT_DIR"), "/api-files.rs"));

pub struct Libraries {
    all: Vec<Library>,
    by_package: FxHashMap<String, usize>,
}

impl Libraries {
    pub fn built_in() -> &'static Self {
        static LIST: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/knowledge-base/api/libraries.json"));
        static ALL: LazyLock<Libraries> = LazyLock::new(|| {
            let all: Vec<Library> = serde_json::from_slice(LIST).expect("build.rs read the same file");
            let packages = all
                .iter()
                .enumerate()
                .flat_map(|(position, library)| library.packages().map(move |name| (name.to_owned(), position)));
            Libraries { by_package: packages.collect(), all }
        });
        &ALL
    }

    /// The library that a package is, or is a part of.
    pub fn named(&self, package: &str) -> Option<&Library> {
        self.by_package.get(package).map(|&position| &self.all[position])
    }

    pub fn framework(&self) -> &Library {
        self.named(FRAMEWORK).expect("the model covers the framework")
    }

    pub fn php(&self) -> &Library {
        self.named(PHP).expect("the model covers PHP")
    }

    /// The libraries that these stops have, as far as their releases are known. Laravel's classes always count.
    pub(super) fn layers(&self, stops: &[&Installation], start: usize) -> Vec<Layer> {
        let layer = |library: &Library| {
            let newest = library.releases.last()?.series;
            // Nothing can be said about a release that is newer than the model.
            if stops.get(start).and_then(|first| library.series_in(first)) > Some(newest) {
                return None;
            }
            let nearest = |stop: &&Installation| {
                let installed = library.series_in(stop)?;
                library.releases.iter().rposition(|release| release.series <= installed)
            };
            let releases: Vec<_> = stops.iter().map(nearest).collect();
            let is_met = library.name == FRAMEWORK || releases.iter().any(Option::is_some);
            let oldest = releases.iter().flatten().copied().min().unwrap_or(usize::MAX);
            is_met.then(|| Layer { model: Model::built_in(library, oldest), releases, is_background: false })
        };
        self.iter().filter_map(layer).collect()
    }
}

impl Deref for Libraries {
    type Target = [Library];

    fn deref(&self) -> &[Library] {
        &self.all
    }
}

impl Model {
    /// `oldest` is the position of the first release that is needed. Most apps are spared the early ones.
    pub(super) fn built_in(library: &Library, oldest: usize) -> Arc<Self> {
        static OPEN: LazyLock<Vec<[OnceLock<Arc<Model>>; 2]>> = LazyLock::new(|| vec![Default::default(); FILES.len()]);
        let position = FILES.iter().position(|(name, ..)| *name == library.name).expect("build.rs lists each library");
        let ((_, text, tables), table) = (FILES[position], usize::from(oldest < library.early_releases()));
        let tables = tables[table].map(|rows| rows.as_chunks().0.into());
        OPEN[position][table].get_or_init(|| Arc::new(Self::new(library.clone(), text.into(), tables))).clone()
    }
}
