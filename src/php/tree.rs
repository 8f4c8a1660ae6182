//! The syntax tree that rules see: flat, in source order, with names already resolved.

use std::hash::{Hash, Hasher};

use super::{Builtin, Key, Name, PhpFile};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A node's position in its file. A node's descendants follow it directly.
pub type NodeId = u32;

pub(super) const NO_DATA: u32 = u32::MAX;

/// What a node is. Its children are listed in brackets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    /// [attributes, parents, members]
    Class,
    /// [attributes, parameters, return type, statements]
    Method,
    Function,
    Closure,
    ArrowFunction,
    /// [attributes, type, default value]
    Param,
    PropertyDeclaration,
    ConstantDeclaration,
    /// [class, arguments]
    Attribute,
    /// Statements that may or may not run.
    Block,
    /// [condition, block] for each branch, then the `else` block.
    If,
    /// [subject, block]; the block starts with the key and value variables.
    Foreach,
    Loop,
    Switch,
    /// [block, catches, block]
    Try,
    /// [classes, statements]
    Catch,
    Return,
    Throw,
    /// `break` or `continue`.
    Jump,
    Echo,
    Null,
    True,
    False,
    Int,
    Float,
    String,
    /// [the expressions inside]
    Interpolation,
    /// [values and pairs]
    Array,
    /// [key, value]
    Pair,
    /// [array, index]
    Index,
    Variable,
    This,
    Constant,
    /// A class by name. `self`, `static` and `parent` are resolved where the file allows.
    ClassName(Role),
    /// `use function name;`
    FunctionImport,
    /// [class]; `Foo::class` has the name `class`.
    ClassConstant,
    /// [arguments]
    FunctionCall,
    /// [receiver, arguments]
    MethodCall,
    StaticCall,
    New,
    /// [receiver]
    Property,
    StaticProperty,
    /// [value]
    NamedArgument,
    /// `...$values`, or the bare `...` of `strlen(...)`.
    Spread,
    /// [target, value]; `.=` and the like carry their operator.
    Assign(Option<Operator>),
    Binary(Operator),
    Not,
    Negate,
    Cast(Builtin),
    /// [condition, then, else]; `?:` has no then.
    Ternary,
    /// [value, class]
    Instanceof,
    /// `isset()` or `empty()`.
    Isset,
    Clone,
    Include,
    Other,
}

/// The word behind a node whose kind stands for several.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Unset,
    /// `exit` or `die`.
    Exit,
    Yield,
    /// `__DIR__`.
    Folder,
    /// `__FILE__`.
    File,
    /// `$object->$name()`.
    DynamicCall,
    /// `<=>`.
    Spaceship,
    /// [subject], then each arm's conditions and its `Arrow`.
    Match,
    /// [result] of an arm of a `match`.
    Arrow,
}

/// What a class is named for, which decides what happens when it does not exist.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Import,
    Extends,
    Implements,
    UsesTrait,
    Type,
    Catch,
    Attribute,
    Expression,
    /// `self` or `static`.
    Own,
    Parent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Bitwise,
    Concat,
    Coalesce,
    And,
    Or,
    Equal,
    NotEqual,
    Identical,
    NotIdentical,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Other,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct RawNode {
    pub kind: Kind,
    pub span: Span,
    pub parent: NodeId,
    /// The node after this one's last descendant.
    pub after: NodeId,
    /// By kind: an index into the file's names, strings, types, classes or definitions, or the offset of a name.
    pub data: u32,
    pub key: Key,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub file: &'a PhpFile,
    pub id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.file, other.file)
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.file), self.id).hash(state);
    }
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub position: usize,
    pub name: Option<Key>,
    pub value: Node<'a>,
}

impl<'a> Node<'a> {
    pub(super) fn raw(self) -> &'a RawNode {
        &self.file.body().nodes[self.id as usize]
    }

    pub fn kind(self) -> Kind {
        self.raw().kind
    }

    /// The name of the class, function, member, variable or constant.
    pub fn key(self) -> Key {
        self.raw().key
    }

    pub fn is(self, kind: Kind, key: Key) -> bool {
        self.key() == key && self.kind() == kind
    }

    pub fn span(self) -> Span {
        self.raw().span
    }

    pub fn text(self) -> &'a str {
        self.file.text(self.span())
    }

    /// Where a finding points: from the member's name on, since a chain of calls spreads over lines.
    pub fn focus(self) -> Span {
        match self.kind() {
            Kind::MethodCall | Kind::StaticCall | Kind::Property => Span { start: self.raw().data, ..self.span() },
            Kind::Class
            | Kind::Method
            | Kind::Function
            | Kind::Param
            | Kind::PropertyDeclaration
            | Kind::ConstantDeclaration => self.file.word_at(self.raw().data),
            _ => self.span(),
        }
    }

    /// The name of a member or variable as it is written here.
    pub fn written_name(self) -> &'a str {
        match self.kind() {
            Kind::ClassConstant | Kind::StaticProperty => {
                self.text().rsplit([':', '$']).next().unwrap_or_default().trim()
            }
            _ => {
                let word = self.file.text(self.file.word_at(self.focus().start));
                word.strip_prefix('$').unwrap_or(word)
            }
        }
    }

    /// The resolved name of a class, function or constant. An unqualified function or constant has its global name.
    pub fn name(self) -> Option<&'a Name> {
        let is_named =
            matches!(self.kind(), Kind::ClassName(_) | Kind::FunctionCall | Kind::FunctionImport | Kind::Constant);
        self.file.names.get(self.raw().data as usize).filter(|_| is_named)
    }

    pub fn keyword(self) -> Option<Keyword> {
        const ALL: [Keyword; 9] = [
            Keyword::Unset,
            Keyword::Exit,
            Keyword::Yield,
            Keyword::Folder,
            Keyword::File,
            Keyword::DynamicCall,
            Keyword::Spaceship,
            Keyword::Match,
            Keyword::Arrow,
        ];
        ALL.get(self.raw().data as usize)
            .copied()
            .filter(|_| matches!(self.kind(), Kind::Isset | Kind::Throw | Kind::Other | Kind::Binary(Operator::Other)))
    }

    /// The value of a string literal.
    pub fn string(self) -> Option<&'a str> {
        if self.kind() != Kind::String {
            return None;
        }
        let Span { start, end } = self.span();
        let decoded = self.file.body().strings.get(self.raw().data as usize);
        Some(decoded.map_or_else(|| self.file.text(Span { start: start + 1, end: end - 1 }), AsRef::as_ref))
    }

    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| self.file.node(self.raw().parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.raw().after;
        let within = move |id: NodeId| (id < end).then(|| self.file.node(id));
        std::iter::successors(within(self.id + 1), move |child| within(child.raw().after))
    }

    pub fn child(self, index: usize) -> Option<Self> {
        self.children().nth(index)
    }

    /// This node and all below it.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.id..self.raw().after).map(move |id| self.file.node(id))
    }

    /// The id after that of the last node below this one.
    pub fn subtree_end(self) -> NodeId {
        self.raw().after
    }

    pub fn contains(self, other: Self) -> bool {
        (self.id..self.raw().after).contains(&other.id)
    }

    pub fn is_call(self) -> bool {
        matches!(self.kind(), Kind::FunctionCall | Kind::MethodCall | Kind::StaticCall | Kind::New)
    }

    pub fn is_method_call(self) -> bool {
        matches!(self.kind(), Kind::MethodCall | Kind::StaticCall)
    }

    pub fn is_closure(self) -> bool {
        matches!(self.kind(), Kind::Closure | Kind::ArrowFunction)
    }

    pub fn is_function_like(self) -> bool {
        self.is_closure() || matches!(self.kind(), Kind::Method | Kind::Function)
    }

    /// The object or class whose member this node uses.
    pub fn receiver(self) -> Option<Self> {
        use Kind::{Attribute, ClassConstant, MethodCall, New, Property, StaticCall, StaticProperty};
        let has_one = matches!(
            self.kind(),
            MethodCall | StaticCall | New | Attribute | Property | StaticProperty | ClassConstant
        );
        self.child(0).filter(|_| has_one)
    }

    /// Whether the member is reached with `?->`.
    pub fn is_nullsafe(self) -> bool {
        matches!(self.kind(), Kind::MethodCall | Kind::Property)
            && self.file.source[..self.focus().start as usize].trim_end().ends_with("?->")
    }

    /// The call or access that has this node as its receiver.
    pub fn chained(self) -> Option<Self> {
        self.parent().filter(|parent| parent.receiver() == Some(self))
    }

    pub fn arguments(self) -> impl Iterator<Item = Argument<'a>> + Clone {
        let takes_them = self.is_call() || self.kind() == Kind::Attribute;
        let skipped = usize::from(self.kind() != Kind::FunctionCall);
        self.children().skip(skipped).take_while(move |_| takes_them).enumerate().map(|(position, node)| {
            match (node.kind(), node.child(0)) {
                (Kind::NamedArgument, Some(value)) => Argument { position, name: Some(node.key()), value },
                _ => Argument { position, name: None, value: node },
            }
        })
    }

    /// The parameters of a function.
    pub fn params(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.kind() == Kind::Param)
    }

    /// The argument given by position.
    pub fn argument(self, position: usize) -> Option<Self> {
        self.arguments().nth(position).filter(|argument| argument.name.is_none()).map(|argument| argument.value)
    }

    /// The call that this node is an argument of.
    pub fn as_argument(self) -> Option<(Self, Argument<'a>)> {
        let call = self.ancestors().find(|node| node.kind() != Kind::NamedArgument)?;
        Some((call, call.arguments().find(|argument| argument.value == self)?))
    }

    /// The keys and values of an array literal.
    pub fn items(self) -> impl Iterator<Item = (Option<Self>, Self)> {
        let is_array = self.kind() == Kind::Array;
        self.children().take_while(move |_| is_array).filter_map(|item| match item.kind() {
            Kind::Pair => Some((item.child(0), item.child(1)?)),
            _ => Some((None, item)),
        })
    }

    /// The class of `Foo::class`.
    pub fn named_class(self) -> Option<Self> {
        self.receiver().filter(|_| self.is(Kind::ClassConstant, Key::of("class")))
    }

    /// The initial value of a property, constant or parameter.
    pub fn initial_value(self) -> Option<Self> {
        self.children()
            .last()
            .filter(|node| !matches!(node.kind(), Kind::Attribute | Kind::ClassName(_) | Kind::Closure))
    }

    /// The values between which a `?:` or a `match` chooses. Anything else has none.
    pub fn branches(self) -> impl Iterator<Item = Self> {
        let is_choice = self.kind() == Kind::Ternary || self.keyword() == Some(Keyword::Match);
        let has_condition = self.kind() != Kind::Ternary || self.child(2).is_some();
        let parts = is_choice.then(|| self.children().skip(has_condition.into())).into_iter().flatten();
        let value = move |part: Self| match self.kind() {
            Kind::Ternary => Some(part),
            _ => part.child(0).filter(|value| part.keyword() == Some(Keyword::Arrow) && value.kind() != Kind::Throw),
        };
        parts.filter_map(value)
    }

    /// The values that this function, or this file, returns.
    pub fn returned_values(self) -> impl Iterator<Item = Self> {
        let returns = self.subtree().filter(move |node| {
            node.kind() == Kind::Return && node.enclosing_function().unwrap_or(node.file.root()) == self
        });
        returns.filter_map(|node| node.child(0))
    }

    /// Whether this function is a generator.
    pub fn yields(self) -> bool {
        let is_yield = |node: &Self| node.keyword() == Some(Keyword::Yield);
        self.subtree().filter(is_yield).any(|node| node.enclosing_function() == Some(self))
    }

    pub fn enclosing_function(self) -> Option<Self> {
        self.ancestors().find(|node| node.is_function_like())
    }

    /// The declaration of the class that this node is, or is in.
    pub fn enclosing_class(self) -> Option<&'a super::Class> {
        let node = std::iter::once(self).chain(self.ancestors()).find(|node| node.kind() == Kind::Class)?;
        let index = self.file.classes.binary_search_by_key(&node.id, |class| class.node).ok()?;
        Some(&self.file.classes[index])
    }

    /// The right side of a plain assignment to this node.
    pub fn assigned_value(self) -> Option<Self> {
        self.parent().filter(|outer| outer.kind() == Kind::Assign(None) && outer.child(0) == Some(self))?.child(1)
    }

    /// Whether this node is the target of an assignment, directly or as `$node[...] = `.
    pub fn is_written(self) -> bool {
        self.parent().filter(|parent| parent.child(0) == Some(self)).is_some_and(|parent| match parent.kind() {
            Kind::Assign(None | Some(Operator::Coalesce)) => true,
            Kind::Index => parent.is_written(),
            _ => false,
        })
    }
}
