use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, PoisonError},
};

use lru::LruCache;

use super::{Api, Libraries};
use crate::version::Installation;

/// The start, and each library with its releases.
type Choice = (usize, Vec<(String, Vec<Option<usize>>)>);

/// A server is asked about the same few upgrades again and again, and so is a fix in each of its passes.
pub struct RecentApis(Mutex<LruCache<Choice, Arc<Api>>>);

impl Default for RecentApis {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(const { NonZeroUsize::new(8).unwrap() })))
    }
}

impl RecentApis {
    pub fn get(&self, stops: &[&Installation], start: usize) -> Arc<Api> {
        let layers = Libraries::built_in().layers(stops, start);
        let chosen = layers.iter().map(|layer| (layer.model.library.name.clone(), layer.releases.clone())).collect();
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        recent.get_or_insert((start, chosen), || Arc::new(Api::new(layers, start))).clone()
    }
}
