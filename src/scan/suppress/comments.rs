//! `ascend-ignore ID` in the comments of PHP and Blade.

use std::{ops::RangeInclusive, sync::LazyLock};

use memchr::memmem::Finder;

use crate::php::{Kind, Node, PhpFile, Span};

const MARKER: &str = "ascend-ignore";
const BLADE_OPENER: &str = "{{--";

/// One id of one comment.
pub struct Comment<'a> {
    pub file: &'a str,
    pub line: u32,
    pub rule: Option<&'a str>,
    pub covers: RangeInclusive<u32>,
}

static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARKER));

pub fn has_marker(file: &PhpFile) -> bool {
    let is_in = |text: &str| FINDER.find(text.as_bytes()).is_some();
    // To find a script's comments takes far longer than to search all of it.
    (!file.is_script() || is_in(&file.source)) && file.inert().iter().any(|inert| is_in(file.text(*inert)))
}

/// `is_rule` tells a further id from the first word of a reason.
pub fn find<'a>(file: &'a PhpFile, is_rule: &dyn Fn(&str) -> bool) -> Vec<Comment<'a>> {
    let mut spans: Vec<Span> = file.inert().iter().filter_map(|inert| whole_comment(file, *inert)).collect();
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by_key(|span| span.start);
    let mut nodes: Vec<Node> =
        file.root().subtree().filter(|node| !matches!(node.kind(), Kind::File | Kind::Block)).collect();
    nodes.sort_by_key(|node| node.span().start);
    let (next_code, mut comments) = (code_after_each(file, &spans), Vec::new());
    for (index, span) in spans.iter().enumerate() {
        let text = file.text(*span);
        for at in FINDER.find_iter(text.as_bytes()) {
            let rest = text[at + MARKER.len()..].lines().next().unwrap_or_default();
            let rest = rest.trim_end_matches("--}}").trim_end_matches("*/");
            let (rest, covers) = match rest.strip_prefix("-file") {
                Some(rest) => (rest, 1..=u32::MAX),
                None => (rest, covered_lines(file, *span, next_code[index], &nodes)),
            };
            let (ids, line) = (ids(rest, is_rule), file.line_of(span.start + at as u32));
            let rules = ids.iter().copied().map(Some).chain(ids.is_empty().then_some(None));
            comments.extend(rules.map(|rule| Comment { file: &file.path, line, rule, covers: covers.clone() }));
        }
    }
    comments
}

/// None for what Blade prints, such as `@verbatim`.
fn whole_comment(file: &PhpFile, inert: Span) -> Option<Span> {
    if file.text(Span { start: 0, end: inert.start }).ends_with(BLADE_OPENER) {
        return Some(Span { start: inert.start - BLADE_OPENER.len() as u32, ..inert });
    }
    ["//", "#", "/*"].iter().any(|opener| file.text(inert).starts_with(opener)).then_some(inert)
}

/// The ids at the start of the text. What follows them is the author's reason.
fn ids<'a>(text: &'a str, is_rule: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
    let is_in_id = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let (mut ids, mut rest) = (Vec::new(), text);
    loop {
        let next = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == ':');
        let (gap, word) = (&rest[..rest.len() - next.len()], next.split(|c| !is_in_id(c)).next().unwrap_or_default());
        let id = word.trim_end_matches('.');
        let is_meant = ids.is_empty() || is_rule(id) || (gap.contains(',') && id.contains('-'));
        if gap.is_empty() || !id.starts_with(char::is_alphanumeric) || !is_meant {
            return ids;
        }
        ids.push(id);
        rest = &next[id.len()..];
    }
}

/// Where code goes on after each comment, past blanks and further comments.
fn code_after_each(file: &PhpFile, comments: &[Span]) -> Vec<u32> {
    let mut offsets = vec![0; comments.len()];
    for (index, comment) in comments.iter().enumerate().rev() {
        let next =
            (file.source.len() - file.source.get(comment.end as usize..).unwrap_or_default().trim_start().len()) as u32;
        let is_comment = comments.get(index + 1).is_some_and(|later| later.start == next);
        offsets[index] = if is_comment { offsets[index + 1] } else { next };
    }
    offsets
}

/// A comment after code is about its own line; any other is about the `code` that comes next. `nodes` are sorted by place.
fn covered_lines(file: &PhpFile, comment: Span, code: u32, nodes: &[Node]) -> RangeInclusive<u32> {
    let line = file.line_of(comment.start);
    let before = file.text(Span { start: file.line_span(line).start, end: comment.start });
    if !matches!(before.trim(), "" | "<?php" | "@php") {
        return line..=line;
    }
    let first = file.line_of(code);
    let next = nodes.get(nodes.partition_point(|node| node.span().start < code));
    let in_line = next.filter(|node| node.span().start <= file.line_span(first).end);
    let last = in_line.map_or(first, |node| file.line_of(end_of_head(*node)));
    first..=last.max(first)
}

/// A comment above a class, a function or a branch is not about all that is inside.
fn end_of_head(node: Node) -> u32 {
    match node.kind() {
        Kind::Attribute => node.parent().map_or(node.span().end, end_of_head),
        Kind::Class | Kind::Method | Kind::Function => {
            let parameters = node.params();
            parameters.last().map_or(node.focus().start, |last| last.span().end)
        }
        Kind::If | Kind::Foreach | Kind::Switch => node.child(0).map_or(0, |head| head.span().end),
        Kind::Loop | Kind::Try | Kind::Catch => node.span().start,
        _ => node.span().end.saturating_sub(1),
    }
}
