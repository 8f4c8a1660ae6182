//! Optional parameters that the container used to fill by building their class.

use super::Objection;
use crate::{
    kb::Level,
    php::{ClassKind, Flags, Key, Kind, Member, MemberKind, Node, Operator, Role},
    scan::Scanner,
    semantic::{
        guards::is_tested,
        names::{CLOSURE, CONSTRUCTOR},
    },
};

/// Given a function: its parameters that default to null, of a class that can be built and that the app does not bind.
pub(super) fn optional_dependencies<'a>(scanner: &Scanner<'a>, function: Node<'a>) -> Vec<Objection<'a>> {
    let world = scanner.start();
    let is_buildable = |class: Key| {
        let needs_values = |constructor: &Member| {
            constructor.params[..constructor.required_params()].iter().any(|param| param.declared.classes.is_empty())
        };
        class != CLOSURE
            && !world.is_a(class, const { Key::of("Throwable") })
            && world
                .class(class)
                .map(|class| class.header())
                .is_none_or(|header| header.kind == ClassKind::Class && !header.flags.contains(Flags::ABSTRACT))
            && !world.real(class, MemberKind::Method, CONSTRUCTOR).is_some_and(|found| needs_values(found.member))
    };
    let is_dependency = |param: &Node<'a>| {
        let class = param.children().find(|node| node.kind() == Kind::ClassName(Role::Type));
        param.initial_value().is_some_and(|default| default.kind() == Kind::Null)
            && class.is_some_and(|class| is_buildable(class.key()) && !is_bound(scanner, class))
    };
    let params = function.params().filter(is_dependency);
    params.map(|param| Objection::new(param, Level::Warning, format!("`${}`", param.written_name()))).collect()
}

/// Given a constructor: those of its optional dependencies that have no fallback, where the container builds the class.
pub(super) fn injected_dependencies<'a>(scanner: &Scanner<'a>, constructor: Node<'a>) -> Vec<Objection<'a>> {
    let mut found = optional_dependencies(scanner, constructor);
    let Some((class, header)) = constructor.parent().zip(constructor.enclosing_class()) else { return Vec::new() };
    let mentions = || mentions(scanner, header.name.key);
    found.retain(|Objection { node: param, .. }| {
        let is_use = |node: &Node| {
            node.key() == param.key()
                && (node.kind() == Kind::Property || (node.kind() == Kind::Variable && constructor.contains(*node)))
        };
        let has_fallback = |node: Node| {
            node.parent().is_some_and(|outer| {
                matches!(outer.kind(), Kind::Binary(Operator::Coalesce) | Kind::Assign(Some(_)) | Kind::Ternary)
            })
        };
        let is_relied_on = |node: Node| node.chained().is_some_and(|next| !next.is_nullsafe()) && !is_tested(node);
        let uses = || class.subtree().filter(is_use);
        !uses().any(has_fallback)
            && (mentions().any(|name| is_passed_to(name, &["app", "resolve", "make"]) || is_injected(name))
                || (uses().any(is_relied_on)
                    && !mentions().any(|name| name.chained().is_some_and(|new| new.kind() == Kind::New))))
    });
    found
}

fn is_bound<'a>(scanner: &Scanner<'a>, class: Node<'a>) -> bool {
    let binders = ["bind", "bindIf", "singleton", "singletonIf", "scoped", "instance", "needs"];
    mentions(scanner, class.key()).any(|name| is_passed_to(name, &binders))
}

/// Whether a class name is the type of a parameter that the container fills.
fn is_injected(name: Node) -> bool {
    let method = name.parent().filter(|param| param.kind() == Kind::Param).and_then(Node::parent);
    method.filter(|method| method.kind() == Kind::Method).is_some_and(|method| {
        method.enclosing_class().is_some_and(|class| {
            let is_public =
                class.member(MemberKind::Method, method.key()).is_some_and(|action| action.flags.restriction() == 0);
            is_public && class.name.is_named("*Controller")
        })
    })
}

/// Whether a class name is the `Foo::class` in the first argument of a call with one of these names.
fn is_passed_to(name: Node, callees: &[&str]) -> bool {
    let argument = name.chained().and_then(Node::as_argument);
    argument.is_some_and(|(call, argument)| argument.position == 0 && call.is_named(callees))
}

/// The places where the app names a class.
fn mentions<'a>(scanner: &Scanner<'a>, class: Key) -> impl Iterator<Item = Node<'a>> {
    scanner.app.nodes_named(class).filter(|node| matches!(node.kind(), Kind::ClassName(_)))
}
