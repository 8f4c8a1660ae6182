use std::{borrow::Cow, sync::OnceLock};

use super::{
    Class, Key, Kind, Markup, Member, Name, Node, NodeId, Parser, Span, Type,
    lookups::Lookups,
    markup::comments_of,
    name::KeyFilter,
    tree::{NO_DATA, RawNode},
};

/// Everything that is known from one PHP or Blade file alone. A script is a file with no PHP in it.
///
/// The fields are its summary: what it declares and names. Its nodes are in its body.
#[derive(Debug, Default)]
pub struct PhpFile {
    /// Relative to the project, with `/`.
    pub path: String,
    /// The file's bytes, with a `_` for each one that is not UTF-8, so that offsets hold.
    pub source: String,
    /// In source order.
    pub classes: Vec<Class>,
    /// Functions, and constants outside classes.
    pub globals: Vec<Member>,
    /// Each `@word` of a Blade template, directive or not.
    pub directives: Vec<Directive>,
    pub oddities: Vec<Oddity>,
    /// Each `namespace` statement.
    pub namespaces: Vec<Span>,
    pub strict_types: bool,
    /// Why a part of the file is missing from these facts.
    pub problem: Option<Problem>,
    pub(super) inert: Vec<Span>,
    /// Where the parser had to guess, in source order.
    pub(super) syntax_errors: Vec<u32>,
    /// The bytes that are not UTF-8, by their offsets.
    pub(super) invalid_bytes: Vec<(u32, u8)>,
    pub(super) keys: KeyFilter,
    pub(super) names: Vec<Name>,
    pub(super) is_data: bool,
    /// That of a data file is parsed when it is first needed.
    pub(super) body: OnceLock<Body>,
    pub(super) line_starts: OnceLock<Vec<u32>>,
    pub(super) is_test: OnceLock<bool>,
    pub(super) lookups: Lookups,
    pub(super) markup: OnceLock<Box<Markup>>,
    /// Only a script has this. They are sought when first needed, which for most is never.
    pub(super) script_comments: Option<OnceLock<Vec<Span>>>,
}

#[derive(Debug, Default)]
pub(super) struct Body {
    pub nodes: Vec<RawNode>,
    /// The signatures of those that have a parameter or a return type, in source order.
    pub closures: Vec<Member>,
    pub strings: Vec<Box<str>>,
    pub definitions: Vec<Definition>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Problem {
    Syntax { message: String, offset: u32 },
    TooDeep,
}

#[derive(Debug, Clone, Copy)]
pub struct Directive {
    /// Without the `@`.
    pub name: Span,
    /// Without the parentheses.
    pub arguments: Option<Span>,
}

/// Syntax that some version of PHP rejects or deprecates, under a name such as `curly-offset-access`.
#[derive(Debug, Clone, Copy)]
pub struct Oddity {
    pub name: &'static str,
    pub span: Span,
}

/// A place where a variable gets a value, or where something is learned about it.
#[derive(Debug, Clone)]
pub(super) struct Definition {
    pub variable: Key,
    pub origin: Origin,
    /// Inside this node, earlier definitions no longer matter.
    pub region: NodeId,
    /// Whether the definition may still hold after its region.
    pub outlives_region: bool,
    pub previous: u32,
}

#[derive(Debug, Clone)]
pub enum Origin {
    Value(NodeId),
    /// The value variable of a `foreach` over this node, or a part of its destructuring.
    ElementOf(NodeId),
    /// A parameter, with its declared or documented type.
    Param(NodeId, Box<Type>),
    /// A `@var` comment, a `catch`, an `instanceof` or Blade's `@inject`.
    Typed(Box<Type>),
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
}

/// Below these, a folder named `tests` may be a part of the app, as `app/Console/Commands/Tests` is.
const SOURCE_FOLDERS: [&str; 7] = ["app", "config", "database", "lang", "resources", "routes", "src"];
/// Those of PHP code, in their order.
const COMMONEST_BYTES: &[u8] = b" et'arsnoiclud>pm,_()$=h-fg.by;*v/w";
/// For each byte, its position among those.
const RARITIES: [u8; 256] = {
    let (mut rarities, mut position) = ([u8::MAX; 256], 0);
    while position < COMMONEST_BYTES.len() {
        rarities[COMMONEST_BYTES[position] as usize] = position as u8;
        position += 1;
    }
    rarities
};
/// A variable with more possible definitions than this counts as unknown.
const MAX_DEFINITIONS: usize = 32;

impl PhpFile {
    #[inline]
    pub(super) fn body(&self) -> &Body {
        self.body.get_or_init(|| Parser::default().body_of(&self.source))
    }

    /// Whether it only returns an array of plain literals, none of which has a backslash.
    pub fn is_data(&self) -> bool {
        self.is_data
    }

    /// Comments, and what Blade passes through untouched, in source order.
    pub fn inert(&self) -> &[Span] {
        self.script_comments.as_ref().map_or(&self.inert, |comments| comments.get_or_init(|| comments_of(&self.source)))
    }

    pub fn is_script(&self) -> bool {
        self.script_comments.is_some()
    }

    /// Whether it belongs to the tests of the project, or of a package or module in it.
    pub fn is_test(&self) -> bool {
        // Rules ask at each match, and a file may have thousands of classes.
        *self.is_test.get_or_init(|| self.has_mark_of_test())
    }

    fn has_mark_of_test(&self) -> bool {
        let mut folders = self.path.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'));
        let is_tests = |folder: &str| folder.eq_ignore_ascii_case("tests");
        let is_source = |folder: &str| SOURCE_FOLDERS.iter().any(|source| folder.eq_ignore_ascii_case(source));
        let is_test_case = |class: &Name| {
            class.short().as_bytes().last_chunk::<8>().is_some_and(|end| end.eq_ignore_ascii_case(b"TestCase"))
        };
        self.path.starts_with("test/")
            || folders.clone().take_while(|folder| !is_source(folder)).any(is_tests)
            || (self.path.ends_with("Test.php") && folders.any(is_tests))
            || self.classes.iter().filter_map(|class| class.parent.as_ref()).any(is_test_case)
    }

    /// All its nodes, unless it is data. For a search of the whole app that is not about literals.
    pub fn code(&self) -> impl Iterator<Item = Node<'_>> {
        (!self.is_data).then(|| self.root().subtree()).into_iter().flatten()
    }

    /// Those of all nodes, by their ids. Quicker than to ask each.
    pub fn kinds_and_keys(&self) -> impl ExactSizeIterator<Item = (Kind, Key)> {
        self.body().nodes.iter().map(|node| (node.kind, node.key))
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { file: self, id }
    }

    /// Whether it names a class or function under a namespace, which ends in a backslash.
    pub fn names_something_in(&self, namespace: &str) -> bool {
        let mut starts = self.names.iter().filter_map(|name| name.text.get(..namespace.len()));
        starts.any(|start| start.eq_ignore_ascii_case(namespace))
    }

    /// The classes, functions and constants that it names.
    pub fn names(&self) -> &[Name] {
        &self.names
    }

    /// About how many bytes the facts take. Declarations and names add about half of what the text does.
    pub fn memory(&self) -> usize {
        // The answer must not change when a body is parsed later.
        let body = self.body.get().filter(|_| !self.is_data);
        self.source.len() * 3 / 2 + body.map_or(0, |body| size_of_val(&*body.nodes) + size_of_val(&*body.definitions))
    }

    /// The file as it was read.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        let mut bytes = Cow::Borrowed(self.source.as_bytes());
        self.invalid_bytes.iter().for_each(|&(offset, byte)| bytes.to_mut()[offset as usize] = byte);
        bytes
    }

    /// The byte for which `source` has a `_` at this offset.
    pub fn invalid_byte(&self, offset: u32) -> Option<u8> {
        self.invalid_bytes.binary_search_by_key(&offset, |(at, _)| *at).ok().map(|found| self.invalid_bytes[found].1)
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// Whether a node may have this name. If not, none has.
    pub fn may_name(&self, key: Key) -> bool {
        self.keys.may_have(key)
    }

    pub fn nodes_named(&self, key: Key) -> impl Iterator<Item = Node<'_>> {
        self.may_name(key).then(|| self.root().all_named(key)).into_iter().flatten()
    }

    pub fn text(&self, span: Span) -> &str {
        self.source.get(span.range()).unwrap_or_default()
    }

    /// Whether the text has a word anywhere, in any letter case. Spares a pass over the nodes of most files.
    pub fn mentions(&self, word: &str) -> bool {
        let (text, word) = (self.source.as_bytes(), word.as_bytes());
        let rarity = |byte: u8| RARITIES[usize::from(byte.to_ascii_lowercase())];
        let Some((offset, rarest)) = word.iter().enumerate().max_by_key(|(_, byte)| rarity(**byte)) else {
            return true;
        };
        memchr::memchr2_iter(rarest.to_ascii_lowercase(), rarest.to_ascii_uppercase(), text).any(|at| {
            let found = at.checked_sub(offset).and_then(|start| text[start..].get(..word.len()));
            found.is_some_and(|found| found.eq_ignore_ascii_case(word))
        })
    }

    pub(super) fn word_at(&self, start: u32) -> Span {
        let rest = self.source.get(start as usize..).unwrap_or_default();
        let sigil = usize::from(rest.starts_with('$'));
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || *byte >= 0x80;
        let length = sigil + rest.bytes().skip(sigil).take_while(is_name_byte).count();
        Span { start, end: start + length as u32 }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let first = if self.source.starts_with('\u{feff}') { 3 } else { 0 };
            let bytes = self.source.as_bytes();
            // As in PHP, a carriage return on its own also ends a line.
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(first).chain(ends.map(|end| end as u32 + 1)).collect()
        })
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset).max(1) as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_of(offset);
        let before = self.characters_in(Span { start: self.line_starts()[line as usize - 1], end: offset });
        Position { line, column: before as u32 + 1 }
    }

    /// Whether the line at this offset has a syntax error, so that its nodes are the parser's guess.
    pub fn is_garbled_at(&self, offset: u32) -> bool {
        !self.syntax_errors.is_empty()
            && self.syntax_errors.binary_search_by_key(&self.line_of(offset), |error| self.line_of(*error)).is_ok()
    }

    /// A line, without its line end.
    pub fn line_span(&self, line: u32) -> Span {
        let starts = self.line_starts();
        let start = starts[line as usize - 1];
        let end = starts.get(line as usize).copied().unwrap_or(self.source.len() as u32);
        Span { start, end: start + self.text(Span { start, end }).trim_end_matches(['\r', '\n']).len() as u32 }
    }
}

impl<'a> Node<'a> {
    /// Where this variable may have got its value, latest first.
    pub fn origins(self) -> Vec<&'a Origin> {
        let mut origins = Vec::new();
        let mut next = if self.kind() == Kind::Variable { self.raw().data } else { NO_DATA };
        for _ in 0..MAX_DEFINITIONS {
            let Some(definition) = self.file.body().definitions.get(next as usize) else { return origins };
            let is_certain = self.file.node(definition.region).contains(self);
            if is_certain || definition.outlives_region {
                origins.push(&definition.origin);
            }
            next = if is_certain { NO_DATA } else { definition.previous };
        }
        origins.push(&Origin::Unknown);
        origins
    }

    /// The expression behind a variable that was assigned just once; otherwise this node.
    pub fn resolved(self) -> Self {
        let step = |node: &Self| match node.origins()[..] {
            [Origin::Value(id)] => Some(node.file.node(*id)),
            _ => None,
        };
        std::iter::successors(Some(self), step).take(MAX_DEFINITIONS).last().unwrap_or(self)
    }

    /// The array that this value is taken from: by an index, a `foreach` or a destructuring assignment.
    pub fn array_behind(self) -> Option<Self> {
        let array = match self.origins()[..] {
            [Origin::ElementOf(id)] => self.file.node(*id),
            _ => self.child(0).filter(|_| self.kind() == Kind::Index)?,
        };
        Some(array.resolved())
    }

    /// For an unqualified function call in a namespace, the name that PHP tries before the global one.
    pub fn namespaced_function(self) -> Option<Key> {
        let name = self.file.names.get(self.raw().data as usize + 1)?;
        (self.kind() == Kind::FunctionCall && name.text.is_empty() && name.key != Key::NONE).then_some(name.key)
    }
}
