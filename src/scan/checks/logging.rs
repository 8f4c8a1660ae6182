use super::Objection;
use crate::{
    kb::Level,
    php::{Builtin, Key, Keyword, Kind, MemberKind, Node},
    scan::Scanner,
    semantic::index::class_named_by,
};

const READ_ONLY: [&str; 6] = ["message", "context", "level", "level_name", "channel", "datetime"];

/// Given a function that takes a log record: the places where it changes a field that Monolog 3 has made read-only.
pub(super) fn record_writes(function: Node<'_>) -> Vec<Objection<'_>> {
    let Some(record) = function.params().next() else { return Vec::new() };
    let is_field = |node: &Node| {
        node.kind() == Kind::Index
            && node.child(0).is_some_and(|array| array.is(Kind::Variable, record.key()))
            && node.child(1).and_then(Node::string).is_some_and(|key| READ_ONLY.contains(&key))
    };
    let is_changed = |field: &Node| {
        let user = field.ancestors().find(|outer| outer.kind() != Kind::Index);
        user.is_some_and(|user| match user.kind() {
            Kind::Assign(_) => user.span().start == field.span().start,
            _ => user.keyword() == Some(Keyword::Unset),
        })
    };
    function
        .subtree()
        .filter(is_field)
        .filter(is_changed)
        .map(|field| Objection::new(field, Level::Warning, ""))
        .collect()
}

/// Given a call of `pushProcessor()`: the app's method that it is given, if that takes or returns an array.
pub(super) fn array_processor<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Option<Objection<'a>> {
    let (world, callable) = (scanner.start(), call.argument(0)?.resolved());
    let (object, method) = match callable.kind() {
        Kind::Array => (callable.child(0)?, Key::of(callable.child(1)?.string()?)),
        _ if callable.is_method_call() && callable.is_callable_syntax() => (callable.receiver()?, callable.key()),
        _ => (callable, const { Key::of("__invoke") }),
    };
    let mut classes = world.value(object).classes().chain(class_named_by(object));
    let found = classes.find_map(|class| world.real(class, MemberKind::Method, method))?;
    let mut types = found.member.params.iter().take(1).map(|param| &param.declared).chain([&found.member.declared]);
    let needs_array = types.any(|ty| ty.builtin.contains(Builtin::ARRAY) && ty.classes.is_empty());
    // An override is judged against what it overrides.
    let is_checked = world.is_a(found.host, const { Key::of(r"Monolog\Processor\ProcessorInterface") });
    Some(Objection::new(found.node().filter(|_| needs_array && !is_checked)?, Level::Error, ""))
}
