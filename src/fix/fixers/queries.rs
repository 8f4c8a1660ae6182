//! Fixes for queries and migrations.

use crate::{
    fix::{
        context::Place,
        draft::Draft,
        expression::{self, is_pure, is_result_used, needs_brackets, starts_interpolation},
        layout::{argument_spans, before, indent_at, is_blade, own_line_start},
    },
    php::{Builtin, Key, Kind, Node, Operator, Span},
    scan::Clue,
};

/// Takes the SQL out of a `DB::raw()` whose value is only ever used as a string.
pub(super) fn unwrap_expression<'a>(draft: &mut Draft<'a>, Place { node, .. }: Place<'a, '_>) -> Option<()> {
    let is_raw =
        |call: &Node| call.kind() == Kind::New || (call.is_method_call() && call.key() == const { Key::of("raw") });
    let given = if is_raw(&node.resolved()) { node } else { node.argument(0)? };
    let raw = Some(given.resolved()).filter(is_raw)?;
    let (sql, parent) = (raw.argument(0).filter(|sql| sql.kind() != Kind::Spread)?, raw.parent()?);
    let is_text = |value: Node| {
        let around = value.parent().map(Node::kind);
        let is_joined =
            matches!(around, Some(Kind::Binary(Operator::Concat) | Kind::Cast(Builtin::STRING) | Kind::Echo));
        (value == given && given != node) || is_joined || (around == Some(Kind::Interpolation) && value != raw)
    };
    let is_only_text = match parent.child(0).filter(|_| parent.kind() == Kind::Assign(None)) {
        Some(variable) if variable.kind() == Kind::Variable => {
            let scope = raw.enclosing_function().filter(|function| function.kind() != Kind::ArrowFunction);
            let scope = scope.unwrap_or(raw.file.root());
            // An enclosing function may see the variable through `use (&…)`.
            let outermost = raw.ancestors().filter(|outer| outer.is_function_like()).last().unwrap_or(scope);
            let mut reads =
                outermost.all_named(variable.key()).filter(|read| read.kind() == Kind::Variable && !read.is_written());
            let hands_on_variables = |node: Node| match node.kind() {
                Kind::FunctionCall => node.is_named(&["compact", "get_defined_vars"]),
                // `$$name` has no kind of its own.
                Kind::Other => node.text().starts_with("$$") || node.text().starts_with("${"),
                kind => kind == Kind::Include,
            };
            reads.all(is_text)
                && (!is_result_used(parent) || is_text(parent))
                && !scope.subtree().any(hands_on_variables)
                && !(is_blade(raw.file) && raw.file.mentions("@include"))
        }
        _ => is_text(raw),
    };
    let is_connection = |call: Node| call.key() == const { Key::of("connection") } && call.children().all(is_pure);
    let [span] = argument_spans(raw)?[..] else { return None };
    if !is_only_text || !raw.receiver().is_some_and(|receiver| is_pure(receiver) || is_connection(receiver)) {
        return None;
    }
    if starts_interpolation(raw) || raw.is_nullsafe() {
        return None;
    }
    let has_brackets = span != sql.span() && raw.file.text(span).starts_with('(');
    let (open, close) = if !has_brackets && needs_brackets(sql, raw) { ("(", ")") } else { ("", "") };
    draft.edit(raw.file, Span { start: raw.span().start, end: span.start }, open);
    draft.edit(raw.file, Span { start: span.end, end: raw.span().end }, close);
    Some(())
}

/// Puts before `change()` the modifiers that earlier migrations gave the column.
pub(super) fn restate_modifiers<'a>(
    draft: &mut Draft<'a>,
    Place { node: change, finding, .. }: Place<'a, '_>,
) -> Option<()> {
    let file = change.file;
    let arrow = before(file, change.focus().start).trim_end().strip_suffix("->")?.len() as u32;
    let separator = own_line_start(file, arrow).map_or(String::new(), |_| format!("\n{}", indent_at(file, arrow)));
    let Clue::LostModifiers { modifiers, doubt } = &finding.site.clue else { return None };
    let mut calls = String::new();
    for (name, value) in modifiers {
        let value = if value.is_empty() { String::new() } else { portable(draft, change, value)? };
        calls += &format!("->{name}({value}){separator}");
    }
    doubt.iter().for_each(|reason| draft.doubt(*reason));
    (!calls.is_empty()).then(|| draft.insert(file, arrow, calls))
}

/// PHP from another migration, if it can be made to mean the same at this node.
fn portable<'a>(draft: &mut Draft<'a>, near: Node<'a>, php: &str) -> Option<String> {
    let is_literal = |node: Node| {
        node.subtree().all(|part| {
            matches!(part.kind(), Kind::True | Kind::False | Kind::Int | Kind::Float | Kind::String | Kind::Negate)
        })
    };
    let parsed = expression::parse(php)?;
    let value = parsed.root().child(0)?;
    if is_literal(value) {
        return Some(php.to_owned());
    }
    let is_raw = value.is(Kind::StaticCall, const { Key::of("raw") }) && value.receiver()?.name()?.is_named("DB");
    let sql = value.argument(0).filter(|sql| is_raw && is_literal(*sql))?;
    Some(format!("{}::raw({})", draft.class(near, r"Illuminate\Support\Facades\DB"), sql.text()))
}
