//! What Laravel makes of an app's code: its routes, its schema and how it is put together.

pub mod components;
pub mod framework;
mod lookups;
pub mod routes;
pub mod schema;
pub mod topic;

use std::{ops::Deref, rc::Rc};

use rustc_hash::FxHashMap;

use self::{
    components::{Components, Events},
    lookups::Lookups,
    routes::Route,
    schema::Schema,
};
use crate::{
    api::Api,
    php::{Builtin, Key, Node, PhpFile},
    project::Sources,
    semantic::{AppIndex, Conventions, World, reads::Derived},
};

/// An app's declarations, with what follows from them. Each of those is worked out when it is first asked for.
pub struct App<'a> {
    index: AppIndex<'a>,
    api: &'a Api,
    lookups: Lookups<'a>,
    schema: Derived<Schema<'a>>,
    indexed_drops: Derived<FxHashMap<Node<'a>, String>>,
    components: Derived<Components<'a>>,
    events: Derived<Events>,
    uses_livewire_3: Derived<bool>,
    routes: Derived<Vec<Route<'a>>>,
    /// Each route whose name an earlier one has, with that one.
    duplicate_routes: Derived<FxHashMap<Node<'a>, (Route<'a>, Route<'a>)>>,
}

impl<'a> App<'a> {
    pub fn new(api: &'a Api, sources: &'a Sources) -> Self {
        let (lookups, schema, indexed_drops, routes, duplicate_routes) = Default::default();
        let (components, events, uses_livewire_3) = Default::default();
        Self {
            index: AppIndex::new(api, sources),
            api,
            components,
            events,
            uses_livewire_3,
            lookups,
            schema,
            indexed_drops,
            routes,
            duplicate_routes,
        }
    }

    /// The app together with the libraries of each stop. Each thread needs its own. Stops that are alike share one.
    pub fn worlds(&'a self) -> Vec<Rc<World<'a>>> {
        let mut worlds: Vec<Rc<World>> = Vec::new();
        for api in self.api.stops() {
            let alike = worlds.last().filter(|previous| previous.api.is_like(api)).cloned();
            worlds.push(alike.unwrap_or_else(|| Rc::new(World::new(api, &self.index, self))));
        }
        worlds
    }

    pub fn schema(&self) -> &Schema<'a> {
        self.schema.get(|| Schema::of(self))
    }

    /// The column that this call drops while an index or a foreign key still uses it on SQLite.
    pub fn indexed_drop_on_sqlite(&self, call: Node<'a>) -> Option<&String> {
        self.indexed_drops.get(|| Schema::indexed_drops_on_sqlite(self)).get(&call)
    }

    pub fn components(&self) -> &Components<'a> {
        self.components.get(|| Components::of(self))
    }

    pub fn events(&self) -> &Events {
        self.events.get(|| Events::of(self, self.components()))
    }

    /// Whether any code uses something that came with Livewire 3.
    pub fn uses_livewire_3(&self) -> bool {
        const SIGNS: [&str; 4] = ["wire:model.live", "wire:navigate", r"Livewire\Attributes\", r"Livewire\Volt\"];
        let has_sign = |source: &str| SIGNS.iter().any(|sign| source.contains(sign));
        *self.uses_livewire_3.get(|| self.files().iter().any(|file| !file.is_data() && has_sign(&file.source)))
    }

    /// Whether the app's config, its `.env.example` or its tests choose SQLite. Without `config/database.php` it is the default.
    pub fn may_use_sqlite(&self) -> bool {
        let is_sqlite = |connection: &str| {
            let driver = self.config(&format!("database.connections.{connection}.driver"));
            driver.map_or(connection.contains("sqlite"), |driver| driver.mentions(["sqlite"]))
        };
        let in_memory =
            || self.config("database.connections").is_some_and(|connections| connections.mentions([":memory:"]));
        let default = self.config("database.default");
        let connections = self.sources.env_names.connections();
        default.map_or(connections.is_empty(), |default| default.mentions(["*sqlite*"]))
            || connections.iter().any(|connection| is_sqlite(connection))
            || in_memory()
    }

    pub fn routes(&self) -> &[Route<'a>] {
        self.routes.get(|| routes::collect(self, routes::Detail::Declared).routes)
    }

    /// The route that this call makes or names, and the earlier one with the same name.
    pub fn duplicate_route(&self, call: Node<'a>) -> Option<&(Route<'a>, Route<'a>)> {
        let by_call = || routes::duplicates(self.routes()).into_iter().rev().map(|pair| (pair.0.node, pair)).collect();
        self.duplicate_routes.get(by_call).get(&call)
    }
}

impl<'a> Deref for App<'a> {
    type Target = AppIndex<'a>;

    fn deref(&self) -> &Self::Target {
        &self.index
    }
}

impl Conventions for App<'_> {
    fn column_type(&self, table: &str, column: &str) -> Option<Builtin> {
        Some(self.schema().column(table, column)?.value_type())
    }

    fn renderers(&self, view: &PhpFile) -> Vec<Key> {
        self.components().of_view(view).map(|component| component.class().class.name.key).collect()
    }
}
