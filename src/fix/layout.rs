//! What the tree leaves out: the punctuation, comments and blanks between its nodes.

use super::draft::Draft;
use crate::php::{Kind, Node, PhpFile, Role, Span};

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn is_blade(file: &PhpFile) -> bool {
    file.path.ends_with(".blade.php")
}

pub(super) fn before(file: &PhpFile, at: u32) -> &str {
    file.text(Span { start: 0, end: at })
}

pub(super) fn after(file: &PhpFile, at: u32) -> &str {
    file.source.get(at as usize..).unwrap_or_default()
}

/// The end of the `<?php` or `<?` that a file starts with.
pub(super) fn opening_tag(file: &PhpFile) -> Option<u32> {
    let code = file.source.trim_start_matches('\u{feff}').strip_prefix("<?")?;
    let (word, _) = code.split_once(char::is_whitespace)?;
    (word.is_empty() || word.eq_ignore_ascii_case("php")).then(|| (file.source.len() - code.len() + word.len()) as u32)
}

/// The comments that start in a span.
pub(super) fn comments_in(file: &PhpFile, span: Span) -> impl Iterator<Item = Span> {
    file.inert_in(span).iter().copied()
}

/// Where the next code starts, past blanks and comments.
pub(super) fn next_code(file: &PhpFile, at: u32) -> u32 {
    let mut rest = after(file, at).trim_start();
    loop {
        let closer = match rest.as_bytes() {
            [b'/', b'*', ..] => "*/",
            [b'#', b'[', ..] => break,
            [b'/', b'/', ..] | [b'#', ..] => "\n",
            _ => break,
        };
        rest = rest.split_once(closer).map_or("", |(_, rest)| rest.trim_start());
    }
    (file.source.len() - rest.len()) as u32
}

/// Where the code before ends, past blanks and comments.
pub(super) fn previous_code(file: &PhpFile, mut at: u32) -> u32 {
    loop {
        at = before(file, at).trim_end().len() as u32;
        match at.checked_sub(1).and_then(|last| file.inert_at(last)) {
            Some(comment) => at = comment.start,
            None => return at,
        }
    }
}

/// The place of this mark, if it is the next code.
pub(super) fn mark_at(file: &PhpFile, at: u32, mark: char) -> Option<u32> {
    Some(next_code(file, at)).filter(|at| after(file, *at).starts_with(mark))
}

/// The place of the first such mark, in code that holds no string before it.
pub(super) fn find_mark(file: &PhpFile, at: u32, marks: &[char]) -> Option<u32> {
    find_mark_in(file, Span { start: at, end: u32::MAX }, marks)
}

fn find_mark_in(file: &PhpFile, Span { start: mut at, end }: Span, marks: &[char]) -> Option<u32> {
    loop {
        at = Some(next_code(file, at)).filter(|at| *at < end)?;
        match after(file, at).chars().next()? {
            c if marks.contains(&c) => return Some(at),
            c => at += c.len_utf8() as u32,
        }
    }
}

/// The name of a call, member, constant or declaration, as it is written, without any `$`.
pub(super) fn name_span(node: Node) -> Span {
    let Span { start, end } = node.span();
    let (start, length) = match node.kind() {
        Kind::FunctionCall | Kind::Constant => {
            (start, node.text().find(|c| !is_word(c) && c != '\\').unwrap_or(node.text().len()))
        }
        Kind::ClassConstant | Kind::StaticProperty => {
            (end - node.written_name().len() as u32, node.written_name().len())
        }
        _ => {
            let start = node.focus().start;
            (start + u32::from(after(node.file, start).starts_with('$')), node.written_name().len())
        }
    };
    Span { start, end: start + length as u32 }
}

/// The `(` of a call or of a named function.
pub(super) fn open_parenthesis(node: Node) -> Option<u32> {
    let name = if node.kind() == Kind::New { node.receiver()?.span() } else { name_span(node) };
    mark_at(node.file, name.end, '(').filter(|at| *at < node.span().end)
}

/// Each argument of a call, with the parentheses and the `@` that the tree leaves out.
pub(super) fn argument_spans(call: Node) -> Option<Vec<Span>> {
    let (file, mut spans) = (call.file, Vec::new());
    let mut separator = if call.arguments().next().is_some() { open_parenthesis(call)? } else { return Some(spans) };
    for argument in call.arguments() {
        let start = next_code(file, separator + 1);
        let comma = find_mark_in(file, Span { start: argument.value.span().end, end: call.span().end }, &[',']);
        separator = comma.unwrap_or(call.span().end - 1);
        let mut end = argument.value.span().end;
        while let Some(close) = mark_at(file, end, ')').filter(|close| *close < separator) {
            end = close + 1;
        }
        spans.push(Span { start, end });
    }
    Some(spans)
}

pub(super) fn has_plain_arguments(call: Node) -> bool {
    call.arguments().all(|argument| argument.name.is_none() && argument.value.kind() != Kind::Spread)
}

/// Whether a parameter takes all further arguments.
pub(super) fn is_variadic(param: Node) -> bool {
    before(param.file, previous_code(param.file, param.focus().start)).ends_with("...")
}

/// The end of a property's declaration, with its `;`. None if another property shares the statement.
pub(super) fn declaration_end(property: Node) -> Option<u32> {
    let end = property.span().end;
    if before(property.file, end).ends_with(';') { Some(end) } else { Some(mark_at(property.file, end, ';')? + 1) }
}

/// Whether the node is one of these magic constants, such as `__DIR__`.
pub(super) fn is_magic_constant(node: Node, names: &[&str]) -> bool {
    matches!(node.kind(), Kind::Other | Kind::Constant)
        && names.iter().any(|name| node.text().eq_ignore_ascii_case(name))
}

/// The statements of a function.
pub(super) fn statements(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.children().filter(|child| !matches!(child.kind(), Kind::Param | Kind::Attribute | Kind::ClassName(_)))
}

/// The `{` of a function or class.
pub(super) fn open_brace(node: Node) -> Option<u32> {
    let head = node.params().last().map_or(node.focus().start, |param| param.span().end);
    find_mark(node.file, head, &['{', ';']).filter(|at| after(node.file, *at).starts_with('{'))
}

/// The blanks at the start of the line that holds this offset.
pub(super) fn indent_at(file: &PhpFile, at: u32) -> &str {
    let line = file.text(file.line_span(file.line_of(at)));
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// One level of the file's indentation.
pub(super) fn indent_unit(file: &PhpFile) -> &str {
    let indents = file.source.lines().filter_map(|line| {
        let code = line.trim_start_matches([' ', '\t']);
        Some(&line[..line.len() - code.len()]).filter(|_| !code.is_empty() && !code.starts_with(['*', '|']))
    });
    indents.into_iter().find(|indent| *indent == "\t" || indent.len() > 1).unwrap_or("    ")
}

/// The start of the line, if only blanks come before this offset in it.
pub(super) fn own_line_start(file: &PhpFile, at: u32) -> Option<u32> {
    Some(before(file, at).trim_end_matches([' ', '\t']))
        .filter(|rest| rest.ends_with('\n'))
        .map(|rest| rest.len() as u32)
}

/// The start of the next line, if only blanks come after this offset in its own.
pub(super) fn own_line_end(file: &PhpFile, at: u32) -> Option<u32> {
    let rest = after(file, at).trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    Some((file.source.len() - rest.len()) as u32)
}

/// The end of this offset's line if only comments follow in it; otherwise the offset.
pub(super) fn past_comment(file: &PhpFile, at: u32) -> u32 {
    let end = file.line_span(file.line_of(at)).end;
    let ends_in_line =
        comments_in(file, Span { start: at, end }).all(|comment| !file.text(comment).trim_end().contains('\n'));
    if next_code(file, at) >= end && ends_in_line { end } else { at }
}

/// What to delete with a span, so that no empty line stays in its place and no two blank lines meet.
pub(super) fn whole_lines(file: &PhpFile, span: Span) -> Span {
    let Some((start, end)) = own_line_start(file, span.start).zip(own_line_end(file, span.end)) else {
        let rest = after(file, span.end);
        return Span { end: span.end + (rest.len() - rest.trim_start_matches([' ', '\t']).len()) as u32, ..span };
    };
    let blank_above = own_line_start(file, file.line_span(file.line_of(start - 1)).end);
    match (blank_above, own_line_end(file, end)) {
        (Some(_), Some(end)) => Span { start, end },
        (None, Some(end)) if before(file, start).trim_end().ends_with('{') => Span { start, end },
        (Some(start), None) if after(file, end).trim_start().starts_with('}') => Span { start, end },
        _ => Span { start, end },
    }
}

/// An expression with its `;`, if it is a statement that can go without another one taking its place.
pub(super) fn statement_span(node: Node) -> Option<Span> {
    let (file, parent) = (node.file, node.parent()?);
    let is_listed = parent.is_function_like() || matches!(parent.kind(), Kind::File | Kind::Block | Kind::Catch);
    let head = before(file, previous_code(file, node.span().start));
    let end = mark_at(file, node.span().end, ';')? + 1;
    (is_listed
        && !is_blade(file)
        && (head.ends_with([';', '{', '}', ':'])
            || head.ends_with("<?php")
            || opening_tag(file) == Some(head.len() as u32)))
    .then_some(Span { start: node.span().start, end })
}

/// Adds lines at the top of a function's body or of a class, and a blank line if other code follows.
pub(super) fn prepend<'a>(draft: &mut Draft<'a>, owner: Node<'a>, lines: &str) -> Option<()> {
    let file = owner.file;
    let traits = owner.children().filter(|child| child.kind() == Kind::ClassName(Role::UsesTrait));
    let last_trait = traits.last().and_then(|name| mark_at(file, name.span().end, ';'));
    let at = past_comment(file, last_trait.or_else(|| open_brace(owner))? + 1);
    let Some(next_line) = own_line_end(file, at) else {
        draft.insert(file, at, lines.lines().map(|line| format!(" {}", line.trim())).collect::<String>());
        return Some(());
    };
    let indent = [indent_at(file, owner.focus().start), indent_unit(file)].concat();
    let text: String = lines.lines().map(|line| format!("{indent}{line}\n")).collect();
    let is_followed = own_line_end(file, next_line).is_none() && !after(file, at).trim_start().starts_with('}');
    let gap = |is_wanted: bool| if is_wanted { "\n" } else { "" };
    draft.insert(file, next_line, [gap(last_trait.is_some()), &text, gap(is_followed)].concat());
    Some(())
}
