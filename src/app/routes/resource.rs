//! The routes of `resource()`, `singleton()` and their API and plural forms.

use super::{
    Route,
    declaration::{Attributes, Declaration},
    group::{Group, join},
};
use crate::semantic::{
    evaluate::{UNKNOWN, Value},
    inflect::singular,
};

/// Each action with its methods, whether it is about one member, and the end of its URI.
const ACTIONS: [(&str, &[&str], bool, &str); 7] = [
    ("index", &["GET"], false, ""),
    ("create", &["GET"], false, "create"),
    ("store", &["POST"], false, ""),
    ("show", &["GET"], true, ""),
    ("edit", &["GET"], true, "edit"),
    ("update", &["PUT", "PATCH"], true, ""),
    ("destroy", &["DELETE"], true, ""),
];

struct Options<'a>(Attributes<'a>);

impl<'a> Options<'a> {
    fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &Value<'a>> {
        self.0.iter().filter(move |(option, _)| option == name).map(|(_, value)| value)
    }

    fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.all(name).next_back().filter(|value| !matches!(value, Value::Bool(false) | Value::Null))
    }

    /// The values of calls such as `name('index', …)` or `middlewareFor(['show'], …)` that concern `key`.
    fn all_for(&self, name: &str, key: &str) -> impl Iterator<Item = &Value<'a>> {
        let concerns =
            move |call: &&Value| call.item("0").is_some_and(|keys| keys.texts().iter().any(|listed| listed == key));
        self.all(name).filter(concerns).filter_map(|call| call.item("1"))
    }

    fn lists(&self, name: &str, action: &str) -> Option<bool> {
        Some(self.get(name)?.texts().iter().any(|listed| listed == action))
    }

    fn wildcard(&self, resource: &str) -> String {
        let given = self
            .all_for("parameter", resource)
            .last()
            .or_else(|| self.all("parameters").find_map(|names| names.item(resource)));
        format!("{{{}}}", given.map_or_else(|| singular(resource), Value::text).replace('-', "_"))
    }

    fn name(&self, resource: &str, action: &str) -> String {
        let given =
            self.all_for("name", action).last().or_else(|| self.all("names").find_map(|names| names.item(action)));
        given.map(Value::text).unwrap_or_else(|| {
            let base = self
                .get("names")
                .filter(|names| !matches!(names, Value::Array(_)))
                .map_or(resource.to_owned(), Value::text);
            let prefix = self.get("as").map(|prefix| prefix.text() + ".").unwrap_or_default();
            format!("{prefix}{base}.{action}").trim_matches('.').to_owned()
        })
    }
}

impl<'a> Declaration<'_, 'a> {
    pub fn is_resource(&self) -> bool {
        matches!(self.method.trim_start_matches("api").trim_end_matches('s'), "resource" | "singleton")
    }

    pub fn resource_routes(&self, outer: &Group) -> Vec<Route<'a>> {
        let given = |position, name| self.scope.argument(self.maker, position, name);
        let (resources, options) = match given(0, "name") {
            Value::Array(several) => (several, given(1, "options")),
            _ if self.method.ends_with('s') => (vec![(None, Value::Text(UNKNOWN.to_owned()))], Value::Null),
            name => (vec![(Some(name.text()), given(1, "controller"))], given(2, "options")),
        };
        let mut attributes = self.attributes(&options);
        attributes.extend(self.after.iter().map(|link| self.attribute(*link)));
        let uncertain = outer.uncertain || matches!(options, Value::Code(_));
        let (options, group) = (Options(attributes), Group { uncertain, ..outer.clone() });
        let routes = |(name, controller): &(Option<String>, Value)| {
            self.actions(name.as_deref().unwrap_or(UNKNOWN), &controller.text(), &options, &group)
        };
        resources.iter().flat_map(routes).collect()
    }

    fn has_action(&self, action: &str, options: &Options) -> bool {
        let is_creatable = options.get("creatable").is_some();
        let exists = match action {
            _ if !self.method.contains("singleton") => true,
            "index" => false,
            "create" | "store" => is_creatable,
            "destroy" => is_creatable || options.get("destroyable").is_some(),
            _ => true,
        };
        let is_form = self.method.starts_with("api") && matches!(action, "create" | "edit");
        exists && options.lists("only", action).unwrap_or(!is_form) && options.lists("except", action) != Some(true)
    }

    fn actions(&self, name: &str, controller: &str, options: &Options, outer: &Group) -> Vec<Route<'a>> {
        let (folder, resource) = name.rsplit_once('/').unwrap_or(("", name));
        let (parents, last) = resource.rsplit_once('.').unwrap_or(("", resource));
        let nested: String =
            parents.split_terminator('.').map(|parent| format!("{parent}/{}/", options.wildcard(parent))).collect();
        let is_singleton = self.method.contains("singleton");
        let route = |(action, methods, is_member, ending): (&str, &[&str], bool, &str)| {
            let is_shallow = is_member && options.get("shallow").is_some() && !(is_singleton && action == "show");
            let (nested, base) = if is_shallow { ("", last) } else { (nested.as_str(), resource) };
            let member = if is_member && !is_singleton { options.wildcard(last) } else { String::new() };
            let uri = [&format!("{nested}{last}"), member.as_str(), ending]
                .into_iter()
                .fold(folder.to_owned(), |uri, part| join(&uri, part));

            let mut group = outer.clone();
            group.name += &options.name(base, action);
            group.uncertain |= ["only", "except"].iter().any(|list| options.lists(list, UNKNOWN) == Some(true));
            let middleware = options.get("middleware").into_iter().chain(options.all_for("middlewarefor", action));
            group.middleware.extend(middleware.flat_map(Value::texts));
            let excluded = options.all("withoutmiddleware").chain(options.all_for("withoutmiddlewarefor", action));
            group.excluded.extend(excluded.flat_map(Value::texts));
            let action = group.action(&format!("{controller}@{action}"));
            self.finish(
                group,
                self.maker,
                &methods.iter().map(|method| (*method).to_owned()).collect::<Vec<_>>(),
                &uri,
                action,
            )
        };
        ACTIONS.into_iter().filter(|(action, ..)| self.has_action(action, options)).map(route).collect()
    }
}
