//! What groups, and the calls around a route, add to it.

use super::Route;
use crate::{
    php::Node,
    semantic::evaluate::{UNKNOWN, Value},
};

#[derive(Clone, Default)]
pub(super) struct Group {
    pub prefix: String,
    pub name: String,
    pub namespace: String,
    pub controller: Option<String>,
    pub domain: Option<String>,
    pub middleware: Vec<String>,
    pub excluded: Vec<String>,
    pub assumes: Vec<String>,
    pub uncertain: bool,
    pub conditional: bool,
}

impl Group {
    /// The groups that Laravel's skeletons put `routes/web.php` and `routes/api.php` in.
    pub fn standard(middleware: &str, prefix: String) -> Self {
        Self { prefix, middleware: vec![middleware.to_owned()], ..Self::default() }
    }

    /// `attribute` is in lower case.
    pub fn apply(&mut self, attribute: &str, value: &Value) {
        match (attribute, value) {
            (_, Value::Null) => {}
            ("prefix", _) => self.prefix = join(&self.prefix, &value.text()),
            ("as" | "name", _) => self.name += &value.text(),
            ("namespace", _) => self.namespace = qualify(&self.namespace, &value.text()),
            ("controller", _) => self.controller = Some(value.text()),
            ("domain", _) => {
                self.uncertain |= value.known().is_none();
                self.domain = Some(if let Value::Code(code) = value { code.text().to_owned() } else { value.text() });
            }
            ("middleware", _) => self.middleware.extend(value.texts()),
            ("withoutmiddleware" | "excluded_middleware", _) => self.excluded.extend(value.texts()),
            ("can", _) => self.middleware.push(format!("can:{}", value.texts().join(","))),
            _ => {}
        }
    }

    /// The action that a string such as `PostController@show` stands for in this group.
    pub fn action(&self, written: &str) -> String {
        match &self.controller {
            Some(controller) if !written.contains(['@', '\\']) => {
                qualify(&self.namespace, &format!("{controller}@{written}"))
            }
            _ => qualify(&self.namespace, written),
        }
    }

    pub fn route<'a>(mut self, node: Node<'a>, methods: &[String], uri: &str, action: String) -> Route<'a> {
        let mut methods: Vec<String> = methods.iter().map(|method| method.to_uppercase()).collect();
        if methods.iter().any(|method| method == "GET") && methods.iter().all(|method| method != "HEAD") {
            methods.push("HEAD".to_owned());
        }
        let mut middleware = Vec::new();
        for name in self.middleware {
            if !middleware.contains(&name) && (name == UNKNOWN || !self.excluded.contains(&name)) {
                middleware.push(name);
            }
        }
        self.assumes.sort();
        self.assumes.dedup();
        let uri = without_binding_fields(&join(&self.prefix, uri));
        Route {
            methods,
            domain: self.domain,
            uri: if uri.is_empty() { "/".to_owned() } else { uri },
            name: Some(self.name).filter(|name| !name.is_empty()),
            action,
            middleware,
            assumes: self.assumes,
            uncertain: self.uncertain || self.excluded.iter().any(|name| name.contains(UNKNOWN)),
            conditional: self.conditional,
            node,
        }
    }
}

pub(super) fn join(prefix: &str, uri: &str) -> String {
    format!("{}/{}", prefix.trim_matches('/'), uri.trim_matches('/')).trim_matches('/').to_owned()
}

fn qualify(namespace: &str, name: &str) -> String {
    let is_whole = name.starts_with('\\') || name.strip_prefix(namespace).is_some_and(|rest| rest.starts_with('\\'));
    format!("{}\\{name}", if is_whole { "" } else { namespace }).trim_matches('\\').to_owned()
}

/// `{post:slug?}` as `{post?}`.
fn without_binding_fields(uri: &str) -> String {
    let plain = |piece: &str| match piece.rsplit_once(':') {
        Some((start, field)) if start.contains('{') && field.ends_with('}') => {
            format!("{start}{}", if field.ends_with("?}") { "?}" } else { "}" })
        }
        _ => piece.to_owned(),
    };
    uri.split_inclusive('}').map(plain).collect()
}
