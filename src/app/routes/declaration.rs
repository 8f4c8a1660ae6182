//! One chain of calls on the router, such as `Route::middleware('auth')->get('a', …)->name('a')`.

use super::{
    Detail, Route, controller,
    group::{Group, join},
};
use crate::{
    php::{Key, Node},
    semantic::{
        evaluate::{Scope, Value},
        flow::chain,
    },
};

const VERBS: [&str; 6] = ["get", "post", "put", "patch", "delete", "options"];
const OTHER_MAKERS: [&str; 8] =
    ["any", "match", "addroute", "view", "redirect", "permanentredirect", "fallback", "group"];
const ALL_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// Attributes by their names in lower case. A later one takes the place of an earlier one.
pub(super) type Attributes<'a> = Vec<(String, Value<'a>)>;

pub(super) struct Declaration<'s, 'a> {
    pub scope: &'s Scope<'s, 'a>,
    /// The call that makes the route, the group or the resource.
    pub maker: Node<'a>,
    /// Its name, in lower case.
    pub method: String,
    before: Vec<Node<'a>>,
    pub after: Vec<Node<'a>>,
    detail: Detail,
}

impl<'s, 'a> Declaration<'s, 'a> {
    pub fn of(outermost: Node<'a>, scope: &'s Scope<'s, 'a>, detail: Detail) -> Option<Self> {
        let mut before: Vec<Node> = chain(outermost).collect();
        before.reverse();
        let is_attribute = |link: &Node| {
            let name = link.written_name().to_ascii_lowercase();
            [
                "as",
                "can",
                "controller",
                "domain",
                "middleware",
                "missing",
                "name",
                "namespace",
                "prefix",
                "scopebindings",
            ]
            .contains(&name.as_str())
                || name.starts_with("where")
                || name.starts_with("without")
        };
        let mut after = before.split_off(before.iter().position(|link| !is_attribute(link))?);
        let maker = after.remove(0);
        let method = maker.written_name().to_ascii_lowercase();
        let declaration = Self { scope, maker, method, before, after, detail };
        (declaration.is_resource() || VERBS.iter().chain(&OTHER_MAKERS).any(|name| *name == declaration.method))
            .then_some(declaration)
    }

    /// What a call such as `->middleware('a', 'b')` sets.
    pub fn attribute(&self, link: Node<'a>) -> (String, Value<'a>) {
        let mut values: Vec<_> = link.arguments().map(|argument| (None, self.scope.value(argument.value))).collect();
        let value = if values.len() == 1 { values.remove(0).1 } else { Value::Array(values) };
        (link.written_name().to_ascii_lowercase(), value)
    }

    /// What the calls before the maker set, and then an array of attributes.
    pub fn attributes(&self, array: &Value<'a>) -> Attributes<'a> {
        let from_array =
            array.items().iter().filter_map(|(key, value)| Some((key.as_ref()?.to_ascii_lowercase(), value.clone())));
        let mut attributes = Attributes::new();
        for (name, value) in self.before.iter().map(|link| self.attribute(*link)).chain(from_array) {
            let name = if name == "name" { "as".to_owned() } else { name };
            attributes.retain(|(earlier, _)| *earlier != name || name == "withoutmiddleware");
            attributes.push((name, value));
        }
        attributes
    }

    pub fn group(&self, outer: &Group) -> Group {
        let array = if self.maker.arguments().count() > 1 {
            self.scope.argument(self.maker, 0, "attributes")
        } else {
            Value::Array(Vec::new())
        };
        let mut group = outer.clone();
        // An array's `name` is no attribute; only `as` is.
        let known =
            Value::Array(array.items().iter().filter(|(key, _)| key.as_deref() != Some("name")).cloned().collect());
        self.attributes(&known).iter().for_each(|(name, value)| group.apply(name, value));
        group.uncertain |= !matches!(array, Value::Array(_))
            || array.items().iter().any(|(key, value)| key.is_none() && matches!(value, Value::Code(_)));
        group.assumes.extend(self.scope.assumed.take());
        group
    }

    pub fn routes(&self, outer: &Group) -> Vec<Route<'a>> {
        if self.is_resource() { self.resource_routes(outer) } else { vec![self.route(outer.clone())] }
    }

    fn route(&self, mut group: Group) -> Route<'a> {
        let given = |position, name| self.scope.argument(self.maker, position, name);
        let fixed = |class: &str| Value::Text(format!(r"\Illuminate\Routing\{class}"));
        let (get, all) = (vec!["GET".to_owned()], ALL_METHODS.map(str::to_owned).to_vec());
        let (methods, uri, action) = match self.method.as_str() {
            "match" | "addroute" => (given(0, "methods").texts(), given(1, "uri"), given(2, "action")),
            "any" => (all, given(0, "uri"), given(1, "action")),
            "redirect" | "permanentredirect" => (all, given(0, "uri"), fixed("RedirectController")),
            "view" => (get, given(0, "uri"), fixed("ViewController")),
            "fallback" => (get, Value::Text("{fallbackPlaceholder}".to_owned()), given(0, "action")),
            verb => (vec![verb.to_owned()], given(0, "uri"), given(1, "action")),
        };
        let named =
            Value::Array(action.items().iter().filter(|(key, _)| key.as_deref() != Some("name")).cloned().collect());
        let mut uses = action.item("uses").cloned().unwrap_or(action);
        for (name, value) in
            self.attributes(&named).into_iter().chain(self.after.iter().map(|link| self.attribute(*link)))
        {
            match name.as_str() {
                // A route's own prefix goes before those of its groups.
                "prefix" => group.prefix = join(&value.text(), &group.prefix),
                "uses" => uses = value,
                _ => group.apply(&name, &value),
            }
        }
        let action = match &uses {
            _ if uses.closure().or_else(|| uses.item("0")?.closure()).is_some() => "Closure".to_owned(),
            Value::Array(_) if let Some((class, method)) = uses.item("0").zip(uses.item("1")) => {
                format!("{}@{}", class.text().trim_start_matches('\\'), method.text())
            }
            Value::Null => "Closure".to_owned(),
            _ => group.action(&uses.text()),
        };
        let named_at = self.before.iter().chain(&self.after).rfind(|link| link.key() == const { Key::of("name") });
        self.finish(group, *named_at.unwrap_or(&self.maker), &methods, &uri.text(), action)
    }

    pub fn finish(&self, mut group: Group, node: Node<'a>, methods: &[String], uri: &str, action: String) -> Route<'a> {
        if self.detail == Detail::Full {
            group.middleware.extend(controller::middleware(self.scope, &action));
        }
        group.assumes.extend(self.scope.assumed.borrow().iter().cloned());
        group.route(node, methods, uri, action)
    }
}
