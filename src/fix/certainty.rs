//! What inference passes over, and an edit must not: where a value may come from, and who else sees a variable.

use super::layout::{before, is_blade, is_word};
use crate::{
    php::{Key, Kind, Node, Operator, Origin},
    semantic::World,
};

/// How many variables, branches and helpers a value is followed through.
const MAX_DEPTH: usize = 8;

/// The expressions that may give this one its value. What cannot be followed stands for itself.
pub(super) fn sources_of<'a>(world: &World<'a>, value: Node<'a>) -> Vec<Node<'a>> {
    let (mut sources, mut seen, mut pending) = (Vec::new(), std::collections::HashSet::new(), vec![(value, 0)]);
    while let Some((node, depth)) = pending.pop() {
        if !seen.insert(node) {
            continue;
        }
        let (inner, is_complete) = if depth < MAX_DEPTH { behind(world, node) } else { (Vec::new(), false) };
        sources.extend((!is_complete || inner.is_empty()).then_some(node));
        pending.extend(inner.into_iter().map(|inner| (inner, depth + 1)));
    }
    sources
}

/// One step of [`sources_of`], and whether there are no other sources than these.
fn behind<'a>(world: &World<'a>, node: Node<'a>) -> (Vec<Node<'a>>, bool) {
    match node.kind() {
        Kind::Variable => {
            let origins = node.origins();
            let assigned =
                |origin: &&Origin| if let Origin::Value(id) = origin { Some(node.file.node(*id)) } else { None };
            let values: Vec<Node> = origins.iter().filter_map(assigned).collect();
            let is_complete = values.len() == origins.len();
            (values, is_complete)
        }
        Kind::Assign(None) => (node.child(1).into_iter().collect(), true),
        Kind::Ternary | Kind::Other => (node.branches().collect(), true),
        Kind::Binary(Operator::Coalesce) => (node.children().collect(), true),
        Kind::FunctionCall if node.is_named(&["with", "value"]) && node.arguments().count() == 1 => {
            (node.arguments().map(|given| given.value).collect(), true)
        }
        Kind::Property if let Some(class) = node.enclosing_class() => {
            let writes = node.file.node(class.node).all_named(node.key());
            (writes.filter(|write| write.kind() == Kind::Property).filter_map(Node::assigned_value).collect(), false)
        }
        Kind::FunctionCall | Kind::MethodCall | Kind::StaticCall => {
            (world.callee(node).into_iter().flat_map(Node::returned_values).collect(), false)
        }
        _ => (Vec::new(), false),
    }
}

/// Whether a variable holds nothing but a parameter whose type PHP enforces.
pub(super) fn is_typed_parameter(variable: Node) -> bool {
    matches!(variable.origins()[..], [Origin::Param(id, _)] if variable.file.node(*id).declared_type().is_some())
}

/// Whether code reads or sets its variables without naming them in the plain way, or hands them all on.
pub(super) fn uses_variables_by_name(scope: Node) -> bool {
    let is_indirect = |node: Node| match node.kind() {
        Kind::FunctionCall => node.is_named(&["compact", "extract", "get_defined_vars"]),
        // `$$name` and `eval()` have no kinds of their own.
        Kind::Other => ["$$", "${", "eval"].iter().any(|start| node.text().starts_with(start)),
        kind => kind == Kind::Include,
    };
    let hands_on_view = is_blade(scope.file) && ["@include", "@extends"].iter().any(|name| scope.file.mentions(name));
    hands_on_view || scope.subtree().any(is_indirect)
}

/// Whether a variable is a reference, a `global` or a `static`, so that other code or a later call sees it.
pub(super) fn is_shared(variable: Node) -> bool {
    let outermost = variable.ancestors().filter(|outer| outer.is_function_like()).last();
    let (scope, name) = (outermost.unwrap_or(variable.file.root()), variable.text());
    // A closure's `use` and these declarations have no nodes.
    scope.text().match_indices(name).any(|(at, _)| {
        let head = before(scope.file, scope.span().start + at as u32).trim_end();
        let list = head.trim_end_matches(|c: char| is_word(c) || c.is_whitespace() || "$,".contains(c));
        let declares =
            || head[list.len()..].split([' ', '\t', '\n', '\r']).any(|word| matches!(word, "global" | "static"));
        !scope.text()[at + name.len()..].starts_with(is_word)
            && ((head.ends_with('&') && !head.ends_with("&&")) || declares())
    })
}

/// Whether a value may be one of Laravel's stand-ins for an object, which give null or the object for any call.
pub(super) fn may_be_proxy<'a>(world: &World<'a>, value: Node<'a>) -> bool {
    const OPTIONAL: Key = Key::of(r"Illuminate\Support\Optional");
    sources_of(world, value).into_iter().any(|source| match source.kind() {
        Kind::FunctionCall => source.is_named(&["optional", "tap"]) && source.arguments().count() < 2,
        _ => world.value(source).classes().any(|class| class == OPTIONAL),
    })
}
