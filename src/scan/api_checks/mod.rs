//! The generic checks over the API model: did this resolve before, and would PHP accept it on the target?

mod arguments;
mod classes;
mod compatibility;
mod functions;
mod inheritance;
mod members;
mod overrides;
mod registered;
mod strings;
mod views;
mod written_for;

use std::fmt;

pub(super) use self::compatibility::{Conflict, conflict};
pub(super) use self::strings::is_callback;
use super::{
    Scanner,
    finding::{Clue, Hit},
};
use crate::{
    api::{FRAMEWORK, PHP, Touch},
    kb::{Arrival, Level},
    php::{Key, Kind, MemberKind, Node, Role},
    semantic::{infer::member_kind, world::World},
};

/// The ids of the rules, each explained by a rule in `breaking-changes/api-model.json`.
pub mod rule {
    pub const CLASS_REMOVED: &str = "class-removed";
    pub const FUNCTION_REMOVED: &str = "function-removed";
    pub const METHOD_REMOVED: &str = "method-removed";
    pub const PROPERTY_REMOVED: &str = "property-removed";
    pub const CONSTANT_REMOVED: &str = "constant-removed";
    pub const ARGUMENTS_CHANGED: &str = "arguments-changed";
    pub const CLASS_RESTRICTED: &str = "class-restricted";
    pub const OVERRIDE_INCOMPATIBLE: &str = "override-incompatible";
    pub const ABSTRACT_METHOD_MISSING: &str = "abstract-method-missing";
    pub const RETURN_TYPE_MISSING: &str = "builtin-return-type-missing";
    pub const OVERRIDE_UNUSED: &str = "override-unused";
    pub const OVERRIDE_ACCIDENTAL: &str = "override-accidental";
    pub const HELPER_SHADOWED: &str = "helper-shadowed";
    pub const MACRO_SHADOWED: &str = "macro-shadowed";
    pub const CONFIG_KEY_UNREAD: &str = "config-key-unread";
    pub const CONFIG_KEY_MISSING: &str = "config-key-missing";
    pub const COMPONENT_REMOVED: &str = "component-removed";
    pub const DIRECTIVE_REMOVED: &str = "directive-removed";
    pub const DEPRECATED: &str = "api-deprecated";

    pub const REMOVALS: [&str; 5] =
        [CLASS_REMOVED, FUNCTION_REMOVED, METHOD_REMOVED, PROPERTY_REMOVED, CONSTANT_REMOVED];
}

/// A finding of the API model, which a rule may yet claim by one of its symbols.
pub(super) struct Break<'a> {
    pub rule: &'static str,
    /// The symbol where it is declared, then as it is reached from the code.
    pub symbols: Vec<String>,
    /// It stems from a change before the first stop.
    pub is_left_over: bool,
    pub arrival: Arrival,
    pub hit: Hit<'a>,
}

/// The release that brings a break. It reads as `Laravel 10`, `PHP 8.1` or `Carbon 3 (with Laravel 11)`.
struct Cause {
    arrival: Arrival,
    stop: usize,
    name: String,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl<'a> Break<'a> {
    fn new(rule: &'static str, symbol: String, node: Node<'a>, level: Level, cause: Cause, message: String) -> Self {
        let Cause { arrival, stop, .. } = cause;
        Self {
            rule,
            symbols: vec![symbol],
            is_left_over: false,
            arrival,
            hit: Hit { node, span: node.focus(), level, message, stop, is_guess: false, clue: Clue::None },
        }
    }
}

impl<'a> Scanner<'a> {
    /// Answers false if no node of this kind and name can be a break, wherever it is.
    pub(super) fn check_against_api(&self, node: Node<'a>, breaks: &mut Vec<Break<'a>>) -> bool {
        match node.kind() {
            Kind::String => breaks.extend(self.check_string(node)),
            Kind::Class => self.check_declaration(node, breaks),
            Kind::Function => breaks.extend(self.check_helper(node)),
            Kind::New => breaks.extend(self.check_member(node)),
            Kind::ClassName(role) => {
                if !self.changes.classes.contains(&self.app.unalias(node.key())) {
                    // What an alias stands for depends on the app's classes, which a rescan must know that we asked.
                    return self.app.aliases().contains_key(&node.key());
                }
                breaks.extend(
                    (!matches!(role, Role::Own | Role::Parent)).then(|| self.check_class_name(node, role)).flatten(),
                );
            }
            Kind::StaticCall if node.key() == const { Key::of("macro") } => breaks.extend(self.check_macro(node)),
            _ => {
                let touch = self.changes.touch(member_kind(node), node.key());
                if touch == Touch::None {
                    return false;
                }
                breaks.extend(self.check_touched(node, touch));
            }
        }
        true
    }

    fn check_touched(&self, node: Node<'a>, touch: Touch) -> Option<Break<'a>> {
        // Inside a class, any object of its family shows the protected members that the class has itself.
        let has_it = |world: &World<'a>| {
            world.own_class(node).classes().any(|class| world.declared(class, member_kind(node), node.key()).is_some())
        };
        let may_be_kin = |receiver: Node| match receiver.kind() {
            Kind::This | Kind::ClassName(Role::Own | Role::Parent) => true,
            _ => node.enclosing_class().is_some() && self.known_worlds().any(has_it),
        };
        let is_changed =
            touch == Touch::Uses || (touch == Touch::UsesFromInside && node.receiver().is_some_and(may_be_kin));
        match node.kind() {
            Kind::FunctionCall if self.app.global(MemberKind::Function, node.key()).is_some() => {
                self.check_global(node)
            }
            Kind::FunctionCall | Kind::Constant if is_changed => self.check_global(node),
            Kind::MethodCall | Kind::StaticCall | Kind::Property | Kind::StaticProperty | Kind::ClassConstant
                if is_changed =>
            {
                self.check_member(node)
            }
            _ => None,
        }
    }

    /// The stop from which on something is broken, given that it is on the target.
    fn first_stop(&self, is_broken: impl Fn(&World<'a>) -> bool) -> usize {
        let last = self.worlds.len() - 1;
        (0..last).rfind(|&stop| !is_broken(&self.worlds[stop])).map_or(last, |stop| stop + 1)
    }

    /// The release of a library at a stop. Where that has none, Laravel is the cause.
    fn cause(&self, library: Option<usize>, stop: usize) -> Cause {
        let [before, laravel] = [stop.saturating_sub(1), stop].map(|stop| self.upgrade.stops[stop].laravel);
        let installed =
            library.and_then(|library| Some((self.api.library(library), self.worlds[stop].api.series(library)?)));
        let Some((library, version)) = installed else {
            return Cause { arrival: Arrival::of_laravel(laravel), stop, name: format!("Laravel {laravel}") };
        };
        let is_brought_along = before != laravel && ![FRAMEWORK, PHP].contains(&library.name.as_str());
        let with = if is_brought_along { format!(" (with Laravel {laravel})") } else { String::new() };
        let name = format!("{} {version}{with}", library.title);
        Cause { arrival: Arrival { package: library.name.clone(), version }, stop, name }
    }

    /// A use of something deprecated. PHP's own deprecations fill the log, so one that is new is a warning.
    fn deprecation(
        &self,
        node: Node<'a>,
        symbol: String,
        library: usize,
        replacement: Option<&str>,
        is_deprecated: impl Fn(&World<'a>) -> bool,
    ) -> Break<'a> {
        let is_php = self.api.library(library).name == PHP;
        let level = if is_php && !is_deprecated(self.start()) { Level::Warning } else { Level::Note };
        let release = self.cause(Some(library), self.first_stop(is_deprecated));
        let short = symbol.rsplit('\\').next().unwrap_or_default();
        let message = format!("`{short}` is deprecated in {release}{}.", instead(replacement));
        Break::new(rule::DEPRECATED, symbol, node, level, release, message)
    }
}

/// The end of a sentence that names a replacement, if one is known.
fn instead(replacement: Option<&str>) -> String {
    replacement.map(|name| format!("; use `{name}`")).unwrap_or_default()
}
