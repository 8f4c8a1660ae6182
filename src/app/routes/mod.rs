//! The app's routes, found without running it: through groups, prefixes, resources and the files that they load.

mod collect;
mod controller;
mod declaration;
mod group;
mod resource;

use std::collections::HashMap;

pub(super) use self::collect::are_mentioned_in;
pub use self::collect::{Detail, collect};
use crate::{php::Node, semantic::evaluate::UNKNOWN};

#[derive(Default)]
pub struct Routes<'a> {
    /// In the order in which they are registered.
    pub routes: Vec<Route<'a>>,
    /// The calls that may register routes which are not listed, each with the reason.
    pub unresolved: Vec<(Node<'a>, &'static str)>,
}

/// What cannot be known stands as `{?}` in each text.
#[derive(Clone)]
pub struct Route<'a> {
    pub methods: Vec<String>,
    /// The PHP that computes it, if it cannot be known.
    pub domain: Option<String>,
    /// Without the leading slash, but for `/` itself.
    pub uri: String,
    pub name: Option<String>,
    pub action: String,
    /// As written: aliases and groups are not expanded.
    pub middleware: Vec<String>,
    /// The environment variables whose defaults were taken for their values.
    pub assumes: Vec<String>,
    /// Its domain or the attributes of one of its groups are not known.
    uncertain: bool,
    /// It is registered only under a condition.
    pub conditional: bool,
    /// The call that names the route; else the one that makes it.
    pub node: Node<'a>,
}

impl Route<'_> {
    /// Whether the running app may show it otherwise.
    pub fn is_partial(&self) -> bool {
        let texts =
            [&self.uri, &self.action].into_iter().chain(&self.name).chain(&self.methods).chain(&self.middleware);
        self.uncertain || !self.assumes.is_empty() || texts.into_iter().any(|text| text.contains(UNKNOWN))
    }
}

/// A later route with the same methods and address takes the place of an earlier one.
fn without_replaced<'a>(routes: Vec<Route<'a>>, can_replace: impl Fn(&Route) -> bool) -> Vec<Route<'a>> {
    let address = |route: &Route| (route.methods.last().cloned(), route.domain.clone(), route.uri.clone());
    let replacing = routes.iter().enumerate().filter(|(_, route)| can_replace(route));
    let last: HashMap<_, usize> = replacing.map(|(position, route)| (address(route), position)).collect();
    let kept = routes
        .into_iter()
        .enumerate()
        .filter(|(position, route)| last.get(&address(route)).is_none_or(|last| last <= position));
    kept.map(|(_, route)| route).collect()
}

/// The routes as `route:list` has them.
pub fn listed<'a>(app: &crate::semantic::AppIndex<'a>) -> Routes<'a> {
    let Routes { routes, unresolved } = collect(app, Detail::Full);
    let mut routes = without_replaced(routes, |route| !route.conditional && !route.uri.contains(UNKNOWN));
    routes.sort_by(|a, b| a.uri.cmp(&b.uri));
    Routes { routes, unresolved }
}

/// The routes whose name an earlier one has, each with that one.
pub(super) fn duplicates(routes: Vec<Route<'_>>) -> Vec<(Route<'_>, Route<'_>)> {
    let routes = without_replaced(routes, |_| true);
    let mut first_with_name: HashMap<&str, &Route> = HashMap::new();
    let repeated = routes.iter().filter_map(|route| {
        // A name that ends in a dot is only a group's prefix, which Laravel replaces.
        let name = route.name.as_deref().filter(|name| !name.ends_with('.') && !name.contains(UNKNOWN))?;
        let first = *first_with_name.entry(name).or_insert(route);
        (!std::ptr::eq(first, route)).then(|| (route.clone(), first.clone()))
    });
    repeated.collect()
}
