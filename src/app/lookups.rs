//! What checks search the whole app for, gathered once instead of at each place that they judge.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{App, routes::Route};
use crate::php::{Key, Node};

#[derive(Default)]
pub(crate) struct Lookups<'a> {
    defaults: OnceLock<Vec<Node<'a>>>,
    /// Positions among the routes.
    routes_by_name: OnceLock<FxHashMap<String, Vec<usize>>>,
}

/// What stays of a route's name or action, however much of a namespace it is written with.
fn last_part(name: &str) -> &str {
    name.rsplit('\\').next().unwrap_or_default()
}

impl<'a> App<'a> {
    /// What is passed to `URL::defaults()`.
    pub fn url_defaults(&self) -> &[Node<'a>] {
        let calls = self.nodes_named(const { Key::of("defaults") });
        self.lookups.defaults.get_or_init(|| {
            calls
                .filter(|call| call.arguments().count() == 1)
                .filter_map(|call| Some(call.argument(0)?.resolved()))
                .collect()
        })
    }

    /// The routes whose name or action ends as this one does.
    pub fn routes_like(&self, name: &str) -> impl Iterator<Item = &Route<'a>> {
        let routes = self.routes();
        let positions = self.lookups.routes_by_name.get_or_init(|| {
            let mut positions: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (position, route) in routes.iter().enumerate() {
                for name in route.name.iter().chain([&route.action]) {
                    positions.entry(last_part(name).to_owned()).or_default().push(position);
                }
            }
            positions
        });
        positions.get(last_part(name)).into_iter().flatten().map(|&position| &routes[position])
    }
}
