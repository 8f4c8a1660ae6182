//! Classes, interfaces and traits that are gone, or that can no longer be used as before.

use super::{Break, instead, rule};
use crate::{
    kb::Level,
    php::{Class, ClassKind, Flags, Key, Kind, Node, Role},
    scan::{Clue, Scanner},
    semantic::{guards::is_guarded, usage::Use, world::World},
};

impl<'a> Scanner<'a> {
    pub(super) fn check_class_name(&self, node: Node<'a>, role: Role) -> Option<Break<'a>> {
        let key = self.app.unalias(node.key());
        let Some(class) = self.target().class(key) else { return self.removed_class(node, role, key) };
        let (library, header) = (class.library()?, class.header());
        let restricts = |world: &World| world.class(key).and_then(|class| restriction(class.header(), node, role));
        if let Some(problem) = restricts(self.target()) {
            let stop = self.first_stop(|world| restricts(world).is_some());
            let release = self.cause(Some(library), stop);
            let message = format!("`{}` {problem} in {release}.", header.name,);
            return Some(Break::new(
                rule::CLASS_RESTRICTED,
                header.name.to_string(),
                node,
                Level::Error,
                release,
                message,
            ));
        }
        let is_deprecated =
            |world: &World| world.class(key).is_some_and(|class| class.header().flags.contains(Flags::DEPRECATED));
        (role != Role::Import && is_deprecated(self.target())).then(|| {
            self.deprecation(node, header.name.to_string(), library, header.replacement.as_deref(), is_deprecated)
        })
    }

    pub(super) fn removed_class(&self, node: Node<'a>, role: Role, key: Key) -> Option<Break<'a>> {
        let old = self
            .known_worlds()
            .find_map(|world| world.class(key))
            .filter(|_| !self.app.has_use(Use::ClassAlias, key))?;
        let level = match role {
            Role::Import => *self.import_levels.borrow_mut().entry(node.key()).or_insert_with(|| level_of_import(node)),
            _ => level_of_use(node),
        };
        let stop = self.first_stop(|world| world.class(key).is_none());
        let (name, library) = (&old.header().name, old.library()?);
        let release = self.cause(Some(library), stop);
        let last = self.worlds[stop - 1].class(key).unwrap_or(old).header();
        let stated = |world: &World<'a>| world.api.successor(key).map(|class| &*class.header.name.text);
        let find = || stated(self.target()).or_else(|| self.moved_to(last, stop));
        let successor = *self.successors.borrow_mut().entry(key).or_insert_with(find);
        let fate = match successor {
            Some(successor) if stated(&self.worlds[stop]).is_some_and(|first| first != successor) => {
                format!("does not exist in {release}; use `{successor}`")
            }
            Some(successor) => format!("is `{successor}` in {release}"),
            None if self.worlds[stop].api.series(library).is_none() => {
                format!("does not exist in {release}, which no longer installs {}", self.api.library(library).name)
            }
            None => format!("does not exist in {release}{}", instead(last.replacement.as_deref())),
        };
        let consequence = match node.parent().map(Node::kind) {
            _ if role == Role::Import => "",
            Some(Kind::Catch) => " This block never runs.",
            Some(Kind::Instanceof) => " This test is always false.",
            _ => "",
        };
        let message = format!("`{name}` {fate}.{consequence}");
        let mut found = Break::new(rule::CLASS_REMOVED, name.to_string(), node, level, release, message);
        found.hit.clue = successor.map_or(Clue::None, |name| Clue::Successor(name.to_owned()));
        Some(found)
    }

    /// The only class of the same short name and kind that the stop has and the first version with the old one lacked.
    fn moved_to(&self, old: &Class, stop: usize) -> Option<&'a str> {
        let vendor =
            |name: &'_ str| name.split('\\').take(if name.starts_with("League") { 2 } else { 1 }).collect::<String>();
        let first = self.worlds.iter().find(|world| world.class(old.name.key).is_some())?;
        let suffix = format!("\\{}", old.name.short());
        let mut candidates = self.api.classes_ending(&suffix).filter(|name| vendor(name) == vendor(&old.name.text));
        let methods = first.class(old.name.key)?.own_keys();
        let is_alike = |name: &str| {
            let kept =
                methods.iter().filter(|(kind, key)| self.worlds[stop].real(Key::of(name), *kind, *key).is_some());
            kept.count() * 4 >= methods.len()
        };
        // A namesake may be another thing altogether, where the library points to a class of another name.
        let stated = old.replacement.as_deref().filter(|stated| !stated.ends_with(&suffix));
        if stated.is_some_and(|stated| self.worlds[stop].class(Key::of(stated)).is_some()) {
            return None;
        }
        let is_successor = |name: &&str| {
            let has = |world: &World| world.class(Key::of(name)).is_some_and(|class| class.header().kind == old.kind);
            has(self.target())
                && has(&self.worlds[stop])
                && is_alike(name)
                && (!has(first) || old.flags.contains(Flags::DEPRECATED))
        };
        candidates.find(is_successor).filter(|_| candidates.find(is_successor).is_none())
    }
}

/// What keeps a class from being used in this role.
fn restriction(class: &Class, node: Node, role: Role) -> Option<&'static str> {
    let is_instantiated = node.chained().is_some_and(|parent| parent.kind() == Kind::New);
    match (role, class.kind) {
        (Role::Extends, ClassKind::Class) if class.flags.contains(Flags::FINAL) => {
            Some("is final, and cannot be extended")
        }
        (Role::Extends, ClassKind::Class) if class.flags.contains(Flags::READONLY) => node
            .enclosing_class()
            .filter(|member| !member.flags.contains(Flags::READONLY))
            .map(|_| "can be extended only by a readonly class"),
        (Role::Extends, kind) if kind != ClassKind::Class => Some("is not a class, and cannot be extended"),
        (Role::Implements, kind) if kind != ClassKind::Interface => Some("is not an interface"),
        (Role::UsesTrait, kind) if kind != ClassKind::Trait => Some("is not a trait"),
        (_, kind) if is_instantiated && (kind != ClassKind::Class || class.flags.contains(Flags::ABSTRACT)) => {
            Some("cannot be instantiated")
        }
        _ => None,
    }
}

/// PHP loads no class for `catch`, `instanceof` and `::class`: those go wrong without an error.
fn level_of_use(node: Node) -> Level {
    let is_silent = |parent: Node| {
        matches!(parent.kind(), Kind::Catch | Kind::Instanceof | Kind::Attribute) || parent.named_class().is_some()
    };
    if node.parent().is_some_and(is_silent) { Level::Warning } else { Level::Error }
}

/// An import fails nothing by itself, but it is the line to edit for its uses.
fn level_of_import(import: Node) -> Level {
    let uses = import.file.nodes_named(import.key());
    let uses = uses.filter(|node| matches!(node.kind(), Kind::ClassName(role) if role != Role::Import));
    uses.filter(|node| !is_guarded(*node)).map(level_of_use).max().unwrap_or(Level::Note)
}
