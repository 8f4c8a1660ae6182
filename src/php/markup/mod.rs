//! The HTML and JavaScript of a template. It is read only when a rule asks for it.

mod aliases;
mod script;
mod tags;

use self::{script::Lexer, tags::TagReader};
pub use self::{
    script::Reference,
    tags::{Attribute, Tag},
};
use super::{Kind, PhpFile, Span, blade};

/// Stands for each byte of a template that only PHP can fill in.
pub(super) const COMPUTED: u8 = 1;

/// Each list is in source order.
#[derive(Debug, Default)]
pub struct Markup {
    pub tags: Vec<Tag>,
    pub attributes: Vec<Attribute>,
    pub references: Vec<Reference>,
    /// The source, with `COMPUTED` for its PHP and blanks for Blade's comments.
    printed: Vec<u8>,
}

/// Something in a template or script that a rule can be about.
#[derive(Debug, Clone, Copy)]
pub enum Piece<'a> {
    Tag(&'a Tag),
    Attribute(&'a Attribute),
    Script(&'a Reference),
}

impl Piece<'_> {
    /// Where a finding points.
    pub fn span(self) -> Span {
        match self {
            Self::Tag(tag) => tag.name,
            Self::Attribute(attribute) => attribute.span,
            Self::Script(reference) => reference.span,
        }
    }
}

/// Whether a file holds JavaScript, or a language that is close enough to it.
pub fn is_script(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| ["js", "mjs", "cjs", "jsx", "ts", "tsx", "vue"].contains(&end))
}

/// The comments of a script.
pub(super) fn comments_of(source: &str) -> Vec<Span> {
    let mut comments = Vec::new();
    Lexer::new(source.as_bytes(), Span::new(0, source.len()), None, &mut Vec::new(), &mut comments).run();
    comments
}

impl Markup {
    fn of(file: &PhpFile) -> Self {
        let whole = Span::new(0, file.source.len());
        let mut markup = Self::default();
        if file.is_script() {
            markup.printed = file.source.as_bytes().to_vec();
            match file.path.ends_with(".vue") {
                true => TagReader::new(&mut markup).read(whole),
                false => markup.read_script(whole, None),
            }
            return markup;
        }
        for part in if file.path.ends_with(".blade.php") { vec![whole] } else { heredocs(file) } {
            markup.printed.resize(part.start as usize, b' ');
            markup.printed.extend(blade::printed(file.text(part)));
            TagReader::new(&mut markup).read(part);
        }
        markup
    }

    fn read_script(&mut self, code: Span, attribute: Option<usize>) {
        let first = self.references.len();
        Lexer::new(&self.printed, code, attribute, &mut self.references, &mut Vec::new()).run();
        aliases::resolve(&self.printed, &mut self.references[first..]);
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let attributes = self.attributes.iter().map(Piece::Attribute);
        self.tags.iter().map(Piece::Tag).chain(attributes).chain(self.references.iter().map(Piece::Script))
    }

    /// The piece at which a finding with this span points.
    pub fn piece_at(&self, span: Span) -> Option<Piece<'_>> {
        let tag = self.tags.binary_search_by_key(&span, |tag| tag.name).map(|at| Piece::Tag(&self.tags[at]));
        let attribute = self.attributes.binary_search_by_key(&span, |attribute| attribute.span);
        let reference = self.references.binary_search_by_key(&span, |reference| reference.span);
        tag.or(attribute.map(|at| Piece::Attribute(&self.attributes[at])))
            .or(reference.map(|at| Piece::Script(&self.references[at])))
            .ok()
    }

    pub fn attributes_of(&self, tag: &Tag) -> &[Attribute] {
        &self.attributes[tag.attributes.clone()]
    }

    /// The tags inside one, at any depth.
    pub fn tags_inside(&self, tag: &Tag) -> &[Tag] {
        let before = |offset: u32| self.tags.partition_point(|other| other.name.start < offset);
        &self.tags[before(tag.name.end)..before(tag.closing_name.unwrap_or(tag.name).end)]
    }

    /// What a piece is in, innermost first: an attribute for the code in it, and then the tags.
    pub fn around<'a>(&'a self, piece: Piece<'a>) -> impl Iterator<Item = Piece<'a>> {
        let outer = move |piece: &Piece<'a>| match *piece {
            Piece::Tag(tag) => tag.parent.map(|parent| Piece::Tag(&self.tags[parent])),
            Piece::Attribute(attribute) => Some(Piece::Tag(&self.tags[attribute.tag])),
            Piece::Script(reference) => reference.attribute.map(|at| Piece::Attribute(&self.attributes[at])),
        };
        std::iter::successors(outer(&piece), outer)
    }

    /// The references that start within a span.
    pub fn references_in(&self, span: Span) -> &[Reference] {
        let before = |offset: u32| self.references.partition_point(|reference| reference.span.start < offset);
        &self.references[before(span.start)..before(span.end)]
    }

    /// Whether PHP has a say in the text of a span.
    pub fn is_computed(&self, span: Span) -> bool {
        self.printed.get(span.range()).is_some_and(|text| text.contains(&COMPUTED))
    }

    /// The inside of a JavaScript string that is all of this code.
    pub fn string_in(&self, code: Span) -> Option<Span> {
        let [quote @ (b'\'' | b'"' | b'`'), inside @ .., last] = self.printed.get(code.range())? else { return None };
        (quote == last && !inside.contains(quote)).then_some(Span { start: code.start + 1, end: code.end - 1 })
    }

    /// Where the name of a slot stands, in `<x-slot:name>` or `<x-slot name="name">`.
    pub fn slot_name(&self, file: &PhpFile, tag: &Tag) -> Option<Span> {
        const INLINE: &str = "x-slot:";
        match file.text(tag.name) {
            "x-slot" | "x:slot" => self.attributes_of(tag).iter().find(|name| file.text(name.name) == "name")?.value,
            name => {
                name.starts_with(INLINE).then_some(Span { start: tag.name.start + INLINE.len() as u32, ..tag.name })
            }
        }
    }
}

impl PhpFile {
    /// If not, its markup is empty.
    pub fn may_have_markup(&self) -> bool {
        self.is_script() || self.path.ends_with(".blade.php") || may_have_heredoc(self)
    }

    pub fn markup(&self) -> &Markup {
        self.markup.get_or_init(|| Box::new(Markup::of(self)))
    }
}

fn may_have_heredoc(file: &PhpFile) -> bool {
    memchr::memmem::find(file.source.as_bytes(), b"<<<").is_some()
}

/// Components may return their template from `render()`.
fn heredocs(file: &PhpFile) -> Vec<Span> {
    let mut found: Vec<Span> = Vec::new();
    if !may_have_heredoc(file) {
        return found;
    }
    for node in file.root().subtree().filter(|node| matches!(node.kind(), Kind::String | Kind::Interpolation)) {
        let Span { start, end } = node.span();
        let opening = node.text().find('\n').filter(|_| node.text().starts_with("<<<"));
        if let Some(opening) = opening.filter(|_| found.last().is_none_or(|outer| outer.end <= start)) {
            found.push(Span { start: start + opening as u32, end });
        }
    }
    found
}
