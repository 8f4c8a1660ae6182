//! Functions, and the container and config lookups whose result depends on their argument.

use super::{Inferred, members::stated_value};
use crate::{
    php::{Builtin, Key, Kind, Member, MemberKind, Node},
    semantic::{
        index::class_named_by,
        names::{AUTHENTICATABLE, CONFIG, CONTAINER, MODEL, REQUEST},
        world::{Found, World},
    },
};

/// A function or global constant, and who declares it.
#[derive(Clone, Copy)]
pub struct Global<'a> {
    pub member: &'a Member,
    /// The position of its library in the model; none for the app's own.
    pub library: Option<usize>,
    pub declaration: Option<Node<'a>>,
}

impl<'a> World<'a> {
    /// The function that a call reaches, or the constant that a name does. Libraries load before the app's helpers.
    pub fn global(&self, node: Node) -> Option<Global<'a>> {
        let kind = if node.kind() == Kind::Constant { MemberKind::Constant } else { MemberKind::Function };
        let from_app = |key| {
            let (file, member) = self.app.global(kind, key)?;
            Some(Global { member, library: None, declaration: Some(file.node(member.node)) })
        };
        let find = || {
            let (library, member) = self.api.global(kind, node.key())?;
            Some(Global { member, library: Some(library), declaration: None })
        };
        let from_library = || *self.memo.globals.borrow_mut().entry((kind, node.key())).or_insert_with(find);
        node.namespaced_function().and_then(from_app).or_else(from_library).or_else(|| from_app(node.key()))
    }

    pub(super) fn function_result(&self, call: Node<'a>) -> Inferred {
        const APP: Key = Key::of("app");
        const RESOLVE: Key = Key::of("resolve");
        const CONFIG: Key = Key::of("config");
        const ENV: Key = Key::of("env");
        const COLLECT: Key = Key::of("collect");
        const PASS_THROUGH: [Key; 3] = [Key::of("tap"), Key::of("optional"), Key::of("with")];
        let Some(function) = self.global(call) else { return Inferred::UNKNOWN };
        let stated = stated_value(function.member)
            .replacing(Builtin::ELEMENT | Builtin::STATIC | Builtin::SELF, Inferred::UNKNOWN);
        if let Some(declaration) = function.declaration {
            let returned = declaration.returned_values().map(|node| self.value(node));
            return if stated == Inferred::UNKNOWN { Inferred::any(returned) } else { stated };
        }
        let Some(first) = call.argument(0) else { return stated };
        match call.key() {
            APP | RESOLVE => self.service(first),
            CONFIG => self.config_value(call),
            // `.env` holds text: a number set there arrives as a string.
            ENV => Inferred::of(Builtin::STRING)
                .or(call.argument(1).map_or(Inferred::of(Builtin::NULL), |default| self.value(default))),
            COLLECT => stated.holding(self.value(first).element),
            key if PASS_THROUGH.contains(&key) && (key == PASS_THROUGH[0] || call.argument(1).is_none()) => {
                self.value(first)
            }
            // `session('key')` and `request('key')` give what is stored, not the store.
            key if key == const { Key::of("request") } || stated.builtin.contains(Builtin::MIXED) => Inferred::UNKNOWN,
            _ => stated,
        }
    }

    /// The result of `$app->make()`, `Config::get()` and `$request->user()`.
    pub(super) fn service_result(&self, call: Node<'a>, class: Key, found: Found<'a>) -> Option<Inferred> {
        const MAKE: Key = Key::of("make");
        const GET: Key = Key::of("get");
        const USER: Key = Key::of("user");
        found.owner.library()?;
        match call.key() {
            MAKE | GET if self.acts_as(class, CONTAINER) => Some(self.service(call.argument(0)?)),
            GET if self.acts_as(class, CONFIG) => Some(self.config_value(call)),
            USER if self.acts_as(class, REQUEST)
                || stated_value(found.member).classes().any(|user| user == AUTHENTICATABLE) =>
            {
                let model = self.app.config("auth.providers.users.model")?.subtree().find_map(Node::named_class)?;
                self.is_a(model.key(), MODEL).then(|| Inferred::object(model.key()).or(Inferred::UNKNOWN))
            }
            _ => None,
        }
    }

    /// `$app['db']`.
    pub(super) fn service_by_index(&self, index: Node<'a>) -> Option<Inferred> {
        let name = index.child(1).filter(|name| class_named_by(*name).is_some())?;
        self.value(index.child(0)?).classes().any(|class| self.is_a(class, CONTAINER)).then(|| self.service(name))
    }

    pub(super) fn service(&self, name: Node<'a>) -> Inferred {
        let name = self.app.constant(name);
        let named = name.string().and_then(|name| self.api.service(name));
        let is_class = |class: &Key| name.string().is_none() || self.class(*class).is_some();
        named
            .map(stated_value)
            .or_else(|| class_named_by(name).filter(is_class).map(Inferred::object))
            .unwrap_or(Inferred::UNKNOWN)
    }

    fn config_value(&self, call: Node<'a>) -> Inferred {
        // A literal `null` there is a placeholder that something else fills in.
        self.setting(call).filter(|node| node.kind() != Kind::Null).map_or(Inferred::UNKNOWN, |node| self.value(node))
    }
}
