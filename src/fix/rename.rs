//! Gives a new name to whatever a finding is about.

use std::collections::BTreeMap;

use super::{
    context::Place,
    draft::Draft,
    hierarchy::{rename_member, rival_of_call},
    layout::name_span,
    moved_class::{self, class_in_string},
    template::with_imports,
};
use crate::php::{Kind, Node, Span};

pub(super) fn name_of(node: Node<'_>) -> &str {
    class_in_string(node).or_else(|| Some(&node.name()?.text)).unwrap_or_else(|| node.written_name())
}

pub(super) fn name<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>, names: &BTreeMap<String, String>) -> Option<()> {
    let Place { context, finding, node } = place;
    let new_name = |name: &str| names.iter().find(|(old, _)| old.eq_ignore_ascii_case(name)).map(|(_, new)| new);
    if node.kind() == Kind::String {
        return match class_in_string(node).or(node.string()).and_then(new_name).filter(|new| new.contains('\\')) {
            Some(new) => moved_class::rename_in_string(draft, node, new),
            None => string(draft, node, names),
        };
    }
    let new = new_name(name_of(node))?;
    match node.kind() {
        Kind::ClassName(_) => return moved_class::rename(draft, place, new),
        // An override of what is gone has to be ported: under the new name it would take over other calls too.
        Kind::Method | Kind::PropertyDeclaration if finding.symbol.is_some() => return None,
        Kind::Method | Kind::PropertyDeclaration => return rename_member(draft, place, new),
        Kind::Property if node.is_written() && node.receiver()?.kind() == Kind::This && finding.symbol.is_none() => {
            return rename_member(draft, place, new);
        }
        // The new one's parameters may have other names.
        _ if node.arguments().any(|argument| argument.name.is_some()) => return None,
        _ if new.contains("::") => {
            let span = match node.kind() {
                Kind::ClassConstant => node.span(),
                Kind::FunctionCall | Kind::Constant => name_span(node),
                Kind::StaticCall => Span { end: name_span(node).end, ..node.span() },
                _ => return None,
            };
            let spelled = with_imports(draft, node, &format!("\\{new}"));
            draft.edit(node.file, span, spelled);
        }
        _ => {
            if let Some(reason) = node.is_method_call().then(|| rival_of_call(context, node, new)).flatten() {
                draft.doubt(reason);
            }
            draft.edit(node.file, name_span(node), new);
        }
    }
    Some(())
}

/// As [`name`], and an override of what is gone takes the new name too.
pub(super) fn with_override<'a>(
    draft: &mut Draft<'a>,
    place: Place<'a, '_>,
    names: &BTreeMap<String, String>,
) -> Option<()> {
    match place.node.kind() {
        Kind::Method | Kind::PropertyDeclaration => rename_member(draft, place, names.get(place.node.written_name())?),
        _ => name(draft, place, names),
    }
}

/// A whole string, the start of one for a name that ends in `*`, or one of the validation rules in it.
pub(super) fn string<'a>(draft: &mut Draft<'a>, node: Node<'a>, names: &BTreeMap<String, String>) -> Option<()> {
    let mut start = node.span().start as usize + 1;
    let written = node.text().strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
    let mut beginnings = names.iter().filter_map(|(old, new)| old.strip_suffix('*').zip(new.strip_suffix('*')));
    if let Some((old, new)) = beginnings.find(|(old, _)| written.starts_with(old)) {
        draft.edit(node.file, Span::new(start, start + old.len()), new);
        return Some(());
    }
    for part in written.split('|') {
        let is_named = |old: &str| part.strip_prefix(old).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'));
        if let Some((old, new)) = names.iter().find(|(old, new)| is_named(old) && (part == *old || !new.contains(':')))
        {
            draft.edit(node.file, Span::new(start, start + old.len()), new);
            return Some(());
        }
        start += part.len() + 1;
    }
    None
}

/// The key of this pair, or of an array among this call's arguments.
pub(super) fn key<'a>(
    draft: &mut Draft<'a>,
    Place { context, node, .. }: Place<'a, '_>,
    names: &BTreeMap<String, String>,
) -> Option<()> {
    let arrays = node.arguments().map(|argument| argument.value.resolved()).filter(|value| value.kind() == Kind::Array);
    let mut pairs =
        std::iter::once(node).chain(arrays.flat_map(Node::children)).filter(|pair| pair.kind() == Kind::Pair);
    let (pair, old) =
        pairs.find_map(|pair| Some((pair, pair.child(0)?.string().filter(|old| names.contains_key(*old))?)))?;
    let array = pair.parent().filter(|array| array.item(&names[old]).is_none())?;
    // An array in a variable may be read by its old key, here or wherever else it goes.
    if let Some(variable) =
        array.parent().filter(|outer| outer.kind() == Kind::Assign(None)).and_then(|outer| outer.child(0))
    {
        let scope = array.enclosing_function().unwrap_or(array.file.root());
        let is_same_call = |read: Node| read.as_argument().is_some_and(|(call, _)| call.key() == node.key());
        if scope
            .all_named(variable.key())
            .any(|read| read != variable && read.kind() == Kind::Variable && !is_same_call(read))
        {
            draft.doubt(format!("`${}` has other uses, which may need the key `{old}`.", variable.written_name()));
        }
    }
    let settings = node.file.path.strip_prefix(context.app().config_folder).and_then(|name| name.strip_suffix(".php"));
    if let Some(settings) = settings.filter(|_| node.kind() == Kind::Pair) {
        let (start, end) = (format!("{settings}."), format!(".{old}"));
        let reads_key = |read: Node| {
            let text =
                read.string().or_else(|| (read.kind() == Kind::Interpolation).then(|| read.text().trim_matches('"')));
            text.is_some_and(|text| {
                text.starts_with(&start) && (text.ends_with(&end) || text.contains(&format!("{end}.")))
            })
        };
        let finder = memchr::memmem::Finder::new(&end);
        let files = context.sources.files_where(|file| finder.find(file.source.as_bytes()).is_some());
        if let Some(file) = files.iter().find(|file| file.root().subtree().any(reads_key)) {
            draft.doubt(format!("{} reads the setting by its old key.", file.path));
        }
    }
    string(draft, pair.child(0)?, names)
}
