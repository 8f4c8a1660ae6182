//! Fixes for PHP's own syntax.

use crate::{
    fix::{
        context::Place,
        draft::Draft,
        layout::{after, before, find_mark, is_variadic, is_word, mark_at, name_span, next_code},
        splice::copy,
        template::rewrite_expression,
    },
    php::{Builtin, Kind, Node, Role, Span},
};

/// The nodes at and around a piece of odd syntax, innermost first.
fn around<'a>(place: Place<'a, '_>) -> impl Iterator<Item = Node<'a>> {
    std::iter::once(place.node).chain(place.node.ancestors())
}

fn one_at(at: u32) -> Span {
    Span { start: at, end: at + 1 }
}

/// The type of a parameter or property, without the attributes and modifiers before it. It may be empty.
pub(super) fn type_span(node: Node) -> Option<Span> {
    let file = node.file;
    let attribute = node.children().filter(|child| child.kind() == Kind::Attribute).last();
    let mut start =
        attribute.map_or(Some(node.span().start), |last| Some(find_mark(file, last.span().end, &[']'])? + 1))?;
    loop {
        start = next_code(file, start);
        let word = after(file, start).split(|c| !is_word(c) && c != '\\').next()?;
        if !["public", "protected", "private", "readonly", "static", "var"]
            .iter()
            .any(|modifier| modifier.eq_ignore_ascii_case(word))
        {
            break;
        }
        start += word.len() as u32;
    }
    let written = file
        .text(Span { start, end: name_span(node).start })
        .trim_end_matches(|c: char| c.is_whitespace() || "$&.".contains(c));
    Some(Span { start, end: start + written.len() as u32 }).filter(|_| !written.contains(['/', '#', ',']))
}

pub(super) fn explicit_nullable<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    let param = around(place).find(|node| node.kind() == Kind::Param)?;
    let (file, span) = (param.file, type_span(param)?);
    let written = copy(file, span);
    let nullable = match () {
        () if written.contains('|') => format!("{written}|null"),
        () if written.contains('&') => format!("({written})|null"),
        () => format!("?{written}"),
    };
    draft.edit(file, span, nullable);
    // Before a required parameter, the default only served to allow null.
    let is_required = |other: Node| other.initial_value().is_none() && !is_variadic(other);
    if param.parent()?.params().any(|other| other.id > param.id && is_required(other)) {
        draft.edit(file, default_span(param), "");
    }
    Some(())
}

fn default_span(param: Node) -> Span {
    Span { start: name_span(param).end, end: param.span().end }
}

pub(super) fn drop_default<'a>(draft: &mut Draft<'a>, Place { node: param, .. }: Place<'a, '_>) -> Option<()> {
    let function = param.parent().filter(|_| param.kind() == Kind::Param)?;
    draft.edit(param.file, default_span(param), "");
    // The router and the container fill in objects themselves, and take the default for what they lack.
    let is_injected = |other: Node| other.children().any(|part| part.kind() == Kind::ClassName(Role::Type));
    let mut required = function.params().filter(|other| other.id > param.id && other.initial_value().is_none());
    if function.kind() != Kind::Function && required.all(is_injected) {
        draft.doubt(
            "If the router or the container calls this, it uses the default: move the parameter to the end instead.",
        );
    }
    Some(())
}

pub(super) fn square_offset<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    let index = around(place).find(|node| node.kind() == Kind::Index && node.text().ends_with('}'))?;
    draft.edit(index.file, one_at(find_mark(index.file, index.child(0)?.span().end, &['{'])?), "[");
    draft.edit(index.file, one_at(index.span().end - 1), "]");
    Some(())
}

/// Writes out how PHP 7 read `a ? b : c ? d : e`.
pub(super) fn left_ternary<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    let is_bare = |inner: &Node| inner.kind() == Kind::Ternary && mark_at(inner.file, inner.span().end, '?').is_some();
    let inner =
        around(place).filter(|node| node.kind() == Kind::Ternary).find_map(|outer| outer.child(0).filter(is_bare))?;
    draft.insert(inner.file, inner.span().start, "(");
    draft.insert(inner.file, inner.span().end, ")");
    draft.review =
        Some("The nested ternary keeps its old grouping, from the left, which is often not what was meant.".to_owned());
    Some(())
}

pub(super) fn canonical_cast<'a>(draft: &mut Draft<'a>, Place { node, finding, .. }: Place<'a, '_>) -> Option<()> {
    const NAMES: [(&str, &str); 5] =
        [("boolean", "bool"), ("integer", "int"), ("double", "float"), ("real", "float"), ("binary", "string")];
    let start = before(node.file, finding.site.span.start + 1).rfind('(')? as u32;
    let (written, _) = after(node.file, start).strip_prefix('(')?.split_once(')')?;
    let (_, new) = NAMES.iter().find(|(old, _)| old.eq_ignore_ascii_case(written.trim()))?;
    draft.edit(node.file, Span { start: start + 1, end: start + 1 + written.len() as u32 }, *new);
    Some(())
}

pub(super) fn case_colon<'a>(draft: &mut Draft<'a>, Place { node, finding, .. }: Place<'a, '_>) -> Option<()> {
    draft.edit(node.file, one_at(mark_at(node.file, finding.site.span.end, ';')?), ":");
    Some(())
}

/// `${name}` and `${name[key]}` name a variable; anything else in the braces computes a name.
pub(super) fn interpolation_braces<'a>(
    draft: &mut Draft<'a>,
    Place { node, finding, .. }: Place<'a, '_>,
) -> Option<()> {
    let (file, span) = (node.file, finding.site.span);
    let inner = file.text(span).strip_prefix("${")?.strip_suffix('}')?;
    let rest = inner.trim_start_matches(is_word);
    if before(file, span.start).ends_with(['$', '\\', '{']) {
        return None;
    } else if rest.len() < inner.len() && (rest.is_empty() || rest.starts_with('[')) {
        draft.edit(file, Span { start: span.start, end: span.start + 2 }, "{$");
    } else {
        draft.insert(file, span.start, "{");
        draft.insert(file, span.end, "}");
    }
    Some(())
}

/// Casts a call's first argument, or a config key's value.
pub(super) fn cast_to_int<'a>(draft: &mut Draft<'a>, Place { context, node, .. }: Place<'a, '_>) -> Option<()> {
    let value = match node.kind() {
        Kind::Pair => node.child(1)?,
        // `add()` takes the amount and the unit in either order.
        _ if node.is_named(&["add", "addUnit"]) && node.argument(1)?.resolved().kind() != Kind::String => return None,
        _ => node.argument(0).filter(|value| value.kind() != Kind::Spread)?,
    };
    if let Some(text) = value.string() {
        draft.replace(value, text.parse::<u32>().ok()?.to_string());
        return Some(());
    }
    // Carbon's units take null for 0, as the cast does. Elsewhere null means "not given".
    let may_be_null = context.start().value(value).builtin.intersects(Builtin::NULL | Builtin::MIXED);
    if may_be_null && node.kind() == Kind::Pair {
        let default = match (node.child(0)?.string()?, node.parent()?.item("driver").and_then(Node::string)) {
            ("port", Some("ftp")) => 21,
            ("port", Some("sftp")) => 22,
            ("timeout", Some("ftp" | "sftp")) => 90,
            _ => return None,
        };
        return rewrite_expression(draft, value, &format!("(int) ({{self}} ?? {default})"));
    }
    if may_be_null && node.is_named(&["week", "isoWeek", "add", "addUnit"]) {
        draft.doubt("The value may be null, which this method does not take for 0.");
    }
    rewrite_expression(draft, value, "(int) {self}")
}
