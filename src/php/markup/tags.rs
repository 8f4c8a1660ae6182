//! Reads tags and their attributes.

use std::ops::Range;

use memchr::memmem;

use super::{COMPUTED, Markup};
use crate::php::{PhpFile, Span, blade::is_component};

#[derive(Debug)]
pub struct Tag {
    pub name: Span,
    /// The offset of the `>`, or of the `/` before it.
    pub end: u32,
    pub is_self_closing: bool,
    /// The name in its closing tag.
    pub closing_name: Option<Span>,
    /// Blade compiles it, and the browser never sees it.
    pub is_component: bool,
    /// Positions among the file's tags and attributes.
    pub parent: Option<usize>,
    pub attributes: Range<usize>,
}

#[derive(Debug)]
pub struct Attribute {
    pub span: Span,
    /// Without modifiers, and without the `:` that binds it.
    pub name: Span,
    /// With the dot before each, as in `.live.blur`.
    pub modifiers: Span,
    /// Without its quotes.
    pub value: Option<Span>,
    /// The value is code: `:title="…"`.
    pub is_bound: bool,
    pub tag: usize,
}

impl Attribute {
    pub fn modifiers<'f>(&self, file: &'f PhpFile) -> impl Iterator<Item = &'f str> + use<'f> {
        file.text(self.modifiers).split('.').skip(1)
    }

    pub fn has_modifier(&self, file: &PhpFile, modifier: &str) -> bool {
        self.modifiers(file).any(|written| written == modifier)
    }
}

const VOID_ELEMENTS: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
/// Tags that are left open beyond this depth count as siblings.
const MAX_DEPTH: usize = 256;

pub(super) struct TagReader<'m> {
    markup: &'m mut Markup,
    open: Vec<usize>,
    end: usize,
}

impl<'m> TagReader<'m> {
    pub fn new(markup: &'m mut Markup) -> Self {
        Self { markup, open: Vec::new(), end: 0 }
    }

    pub fn read(mut self, part: Span) {
        self.end = part.end as usize;
        let (mut at, mut comment_end) = (part.start as usize, 0);
        while let Some(found) = memchr::memchr(b'<', self.rest(at)) {
            at += found + 1;
            let is_closing = self.rest(at).starts_with(b"/");
            let start = at + usize::from(is_closing);
            // Blade compiles a component even in an HTML comment.
            if at < comment_end && !is_component(self.rest(start)) {
                continue;
            }
            if self.rest(at).starts_with(b"!--") {
                comment_end = self.find(at, b"-->");
            } else if self.rest(start).first().is_some_and(u8::is_ascii_alphabetic) {
                let name =
                    Span::new(start, self.skip(start, |byte| !byte.is_ascii_whitespace() && !b"/<>".contains(&byte)));
                at = if is_closing { self.close(name) } else { self.tag(name) };
            }
        }
    }

    fn rest(&self, at: usize) -> &[u8] {
        self.markup.printed.get(at..self.end).unwrap_or_default()
    }

    fn text(&self, span: Span) -> &[u8] {
        &self.markup.printed[span.range()]
    }

    fn find(&self, from: usize, text: &[u8]) -> usize {
        memmem::find(self.rest(from), text).map_or(self.end, |found| from + found)
    }

    fn skip(&self, from: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
        from + self.rest(from).iter().take_while(|byte| is_skipped(**byte)).count()
    }

    fn close(&mut self, name: Span) -> usize {
        let closes = |tag: &usize| {
            let opened = self.text(self.markup.tags[*tag].name);
            opened.eq_ignore_ascii_case(self.text(name))
                || (opened.starts_with(b"x-slot") && self.text(name) == b"x-slot")
        };
        if let Some(depth) = self.open.iter().rposition(closes) {
            self.markup.tags[self.open[depth]].closing_name = Some(name);
            self.open.truncate(depth);
        }
        name.end as usize
    }

    /// Returns where the template goes on.
    fn tag(&mut self, name: Span) -> usize {
        let (position, first_attribute) = (self.markup.tags.len(), self.markup.attributes.len());
        let is_component = is_component(self.text(name));
        let mut at = name.end as usize;
        loop {
            at = self.skip(at, |byte| byte.is_ascii_whitespace() || byte == COMPUTED);
            match self.rest(at) {
                [] | [b'>' | b'<', ..] | [b'/', b'>', ..] => break,
                _ => at = self.attribute(at, position, is_component),
            }
        }
        let is_self_closing = self.rest(at).starts_with(b"/");
        let is_named = |wanted: &str| self.text(name).eq_ignore_ascii_case(wanted.as_bytes());
        let (is_script, is_style) = (is_named("script"), is_named("style"));
        let is_open = !is_self_closing && !VOID_ELEMENTS.into_iter().any(is_named) && self.open.len() < MAX_DEPTH;
        self.markup.tags.push(Tag {
            name,
            end: at as u32,
            is_self_closing,
            closing_name: None,
            is_component,
            parent: self.open.last().copied(),
            attributes: first_attribute..self.markup.attributes.len(),
        });
        self.open.extend(is_open.then_some(position));
        if is_self_closing || !(is_script || is_style) {
            return at;
        }
        let body = Span::new((at + 1).min(self.end), self.find(at, if is_script { b"</script" } else { b"</style" }));
        let is_template = self.markup.attributes[first_attribute..].iter().filter_map(|kind| kind.value).any(|kind| {
            self.text(kind).starts_with(b"text/")
                && (self.text(kind).ends_with(b"template") || self.text(kind).ends_with(b"html"))
        });
        if is_template {
            return at;
        }
        if is_script && body.start <= body.end {
            self.markup.read_script(body, None);
        }
        body.end as usize
    }

    fn attribute(&mut self, start: usize, tag: usize, is_on_component: bool) -> usize {
        let is_in_name = |byte: u8| !byte.is_ascii_whitespace() && !b"=<>/\"'()".contains(&byte);
        // A directive may follow a name without a blank.
        let name_end = self.skip(start + 1, |byte| is_in_name(byte) && byte != b'@');
        if !is_in_name(self.rest(start)[0]) {
            return start + 1;
        }
        let equals = self.skip(name_end, |byte| byte.is_ascii_whitespace());
        let (mut value, mut end) = (None, name_end);
        if self.rest(equals).starts_with(b"=") {
            let first = self.skip(equals + 1, |byte| byte.is_ascii_whitespace());
            if let Some(&quote @ (b'"' | b'\'')) = self.rest(first).first() {
                let last = self.find(first + 1, &[quote]);
                (value, end) = (Some(Span::new(first + 1, last)), (last + 1).min(self.end));
            } else {
                end = self.skip(first, |byte| !byte.is_ascii_whitespace() && byte != b'>');
                end -= usize::from(end > first && self.rest(end - 1).starts_with(b"/>"));
                value = Some(Span::new(first, end));
            }
        }
        let name_start = self.skip(start, |byte| byte == b':');
        let dot = self.text(Span::new(name_start, name_end)).iter().position(|byte| *byte == b'.');
        let (name, is_bound) =
            (Span::new(name_start, dot.map_or(name_end, |dot| name_start + dot)), name_start > start);
        // A component may hand any of its attributes on as code, but those that it binds are PHP.
        let is_code = match is_on_component {
            true => name_start != start + 1,
            false => {
                is_bound
                    || [&b"x-"[..], b"@", b"wire:", b"on", b"v-"].iter().any(|lead| self.text(name).starts_with(lead))
            }
        };
        let is_link_to_code = value.is_some_and(|value| self.text(value).starts_with(b"javascript:"));
        if let Some(code) = value.filter(|_| is_code || is_link_to_code) {
            self.markup.read_script(code, Some(self.markup.attributes.len()));
        }
        let modifiers = Span::new(name.end as usize, name_end);
        self.markup.attributes.push(Attribute { span: Span::new(start, end), name, modifiers, value, is_bound, tag });
        end
    }
}
