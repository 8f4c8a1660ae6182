//! The app's routes, found without running it: through groups, prefixes, resources and the files that they load.

mod collect;
mod controller;
mod declaration;
mod group;
mod resource;

use rustc_hash::FxHashMap;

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
fn without_replaced<'r, 'a>(
    routes: &'r [Route<'a>],
    can_replace: impl Fn(&Route) -> bool,
) -> impl Iterator<Item = &'r Route<'a>> {
    let address = |route: &'r Route| (route.methods.last(), &route.domain, &route.uri);
    let replacing = routes.iter().enumerate().filter(|(_, route)| can_replace(route));
    let last: FxHashMap<_, usize> = replacing.map(|(position, route)| (address(route), position)).collect();
    let is_kept =
        move |(position, route): &(usize, &'r Route)| last.get(&address(route)).is_none_or(|last| last <= position);
    routes.iter().enumerate().filter(is_kept).map(|(_, route)| route)
}

/// The routes as `route:list` has them.
pub fn listed<'a>(app: &crate::semantic::AppIndex<'a>) -> Routes<'a> {
    let Routes { routes, unresolved } = collect(app, Detail::Full);
    let kept = without_replaced(&routes, |route| !route.conditional && !route.uri.contains(UNKNOWN));
    let mut routes: Vec<Route> = kept.cloned().collect();
    routes.sort_by(|a, b| a.uri.cmp(&b.uri));
    Routes { routes, unresolved }
}

/// The routes whose name an earlier one has, each with that one.
pub(super) fn duplicates<'a>(routes: &[Route<'a>]) -> Vec<(Route<'a>, Route<'a>)> {
    let mut first_with_name: FxHashMap<&str, &Route> = FxHashMap::default();
    let repeated = without_replaced(routes, |_| true).filter_map(|route| {
        // A name that ends in a dot is only a group's prefix, which Laravel replaces.
        let name = route.name.as_deref().filter(|name| !name.ends_with('.') && !name.contains(UNKNOWN))?;
        let first = *first_with_name.entry(name).or_insert(route);
        (!std::ptr::eq(first, route)).then(|| (route.clone(), first.clone()))
    });
    repeated.collect()
}
