//! The vocabulary in which a rule says what code it is about. See `docs/writing-rules.md`.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::OnceLock};

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::{Level, List, wildcard};
use crate::php::{Builtin, Key, PhpFile};

/// Describes a piece of code. Every field that is given must hold.
#[derive(Debug, Default, JsonSchema, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pattern {
    pub method: Names,
    pub function: Names,
    pub new: Names,
    pub class: Names,
    pub constant: Names,
    pub property: Names,
    pub declares_method: Names,
    pub declares_property: Names,
    pub declares_class: Names,
    pub string: Names,
    pub config: Names,
    pub validation_rule: Names,
    pub directive: Names,
    pub syntax: Names,
    pub doc_tag: Names,
    pub tag: Names,
    pub attribute: Names,
    pub slot: Names,
    pub script: Names,
    pub kind: List<Shape>,

    pub named: Names,
    pub mentions: Names,
    pub declared_with: List<Modifier>,
    pub typed: Names,
    pub php_attribute: Names,
    pub operator: List<Sign>,
    pub number: Option<Count>,
    pub string_matches: Option<Box<LazyRegex>>,
    pub name_matches: Option<Box<LazyRegex>>,
    pub strict_types: Option<bool>,

    pub on: Types,
    /// The method's name alone tells the class, so that an unknown receiver still earns a warning.
    pub distinctive: bool,
    pub extends: Types,
    pub args: BTreeMap<Slot, Box<Pattern>>,
    pub arg_count: Option<Count>,
    pub receiver: List<Pattern>,
    pub chain_has: Names,
    pub chain_lacks: Names,
    pub built_with: Names,
    pub rules_have: Names,
    pub rules_lack: Names,
    pub is: Types,
    pub may_be: Types,
    pub has_method: Names,
    pub value: List<Pattern>,
    pub has_key: Names,
    pub modifiers: Names,
    pub on_tag: Names,
    pub has_attribute: List<Pattern>,
    pub keyed: BTreeMap<String, Box<Pattern>>,
    pub item: List<Pattern>,
    pub item_of: List<Pattern>,
    pub used_as: List<Usage>,
    pub argument_of: List<Pattern>,
    pub inside: List<Pattern>,
    pub contains: List<Pattern>,
    pub parent: List<Pattern>,
    pub child: List<Pattern>,
    pub returns: List<Pattern>,
    pub calls: List<Pattern>,
    pub nearby: List<Pattern>,
    pub earlier: List<Pattern>,
    pub later: List<Pattern>,
    pub guarded_by: List<Pattern>,
    pub matches: Option<Box<LazyRegex>>,
    pub files: Names,
    pub in_test: Option<bool>,
    pub any: List<Pattern>,
    pub all: List<Pattern>,
    pub not: List<Pattern>,
    pub check: Option<String>,

    /// With `directive`: the app does not register one of that name itself.
    pub unregistered: bool,
    /// With `directive`: it does not stand on a line of its own.
    pub within_line: bool,
    /// In a pattern at the top: the findings are at the code that fits `contains`.
    pub at_contained: bool,
    /// These two overrule the rule's, in a pattern at the top.
    pub level: Option<Level>,
    pub message: Option<String>,
}

impl Pattern {
    /// Whether the pattern names the code that it is about, by which a scan finds it.
    pub fn has_subject(&self) -> bool {
        self.subjects().next().is_some()
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Names> {
        let uses = [&self.method, &self.function, &self.new, &self.class, &self.constant, &self.property];
        let declarations = [&self.declares_method, &self.declares_property, &self.declares_class];
        let others = [&self.string, &self.config, &self.validation_rule, &self.directive, &self.syntax, &self.doc_tag];
        let templates = [&self.tag, &self.attribute, &self.slot, &self.script];
        uses.into_iter().chain(declarations).chain(others).chain(templates).filter(|names| !names.is_empty())
    }

    pub fn is_for(&self, file: &PhpFile) -> bool {
        (self.files.is_empty() || self.files.include(&file.path))
            && self.in_test.is_none_or(|wanted| wanted == file.is_test())
    }

    /// Whether its subject is in a template's HTML or in JavaScript.
    pub fn is_about_markup(&self) -> bool {
        [&self.tag, &self.attribute, &self.slot, &self.script].iter().any(|names| !names.is_empty())
    }

    /// Whether the test holds for this pattern, or for one that `any`, `all` or `not` apply to the same code.
    pub fn asks(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.any.iter().chain(&*self.all).chain(&*self.not).any(|inner| inner.asks(test))
    }

    /// This pattern and all inside it.
    pub fn walk(&self) -> Vec<&Self> {
        let lists =
            [&self.receiver, &self.value, &self.item, &self.item_of, &self.argument_of, &self.inside, &self.contains];
        let nested = lists
            .into_iter()
            .chain([&self.any, &self.all, &self.not, &self.has_attribute])
            .chain([
                &self.parent,
                &self.child,
                &self.returns,
                &self.calls,
                &self.nearby,
                &self.earlier,
                &self.later,
                &self.guarded_by,
            ])
            .flat_map(|list| list.iter());
        std::iter::once(self)
            .chain(nested.chain(self.args.values().chain(self.keyed.values()).map(Box::as_ref)).flat_map(Self::walk))
            .collect()
    }
}

/// Names, any of which will do. `*` stands for anything, and case is ignored.
#[derive(Debug, Default, JsonSchema, Deserialize)]
pub struct Names(List<String>);

impl Names {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(String::as_str)
    }

    pub fn include(&self, name: &str) -> bool {
        self.iter().any(|pattern| wildcard(pattern, name))
    }
}

/// Classes and the keywords of PHP's types, any of which will do.
#[derive(Debug, Default, JsonSchema, Deserialize)]
#[serde(from = "List<String>")]
#[schemars(!from, with = "List<String>")]
pub struct Types {
    pub builtin: Builtin,
    pub classes: List<Key>,
    pub written: List<String>,
}

impl From<List<String>> for Types {
    fn from(written: List<String>) -> Self {
        let keywords = written.iter().filter_map(|name| Builtin::from_keyword(name));
        let classes = written.iter().filter(|name| Builtin::from_keyword(name).is_none()).map(|name| Key::of(name));
        Self { builtin: keywords.collect(), classes: classes.collect(), written }
    }
}

impl Types {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Null,
    True,
    False,
    Int,
    Float,
    String,
    Array,
    /// A string that is put together, by interpolation or with `.`.
    BuiltString,
    Closure,
    This,
    /// `self` or `static`.
    OwnClass,
    Variable,
    Call,
    StaticCall,
    Return,
    Throw,
    Try,
    Catch,
    Condition,
    Loop,
    Param,
    /// `parent`.
    ParentClass,
    /// `Foo::class`.
    ClassReference,
    Constant,
    Property,
    Index,
    New,
    /// `key => value`.
    Pair,
    /// `...$values`, or the `...` of `strlen(...)`.
    Spread,
    ArrowFunction,
    /// `$object->$name()`.
    DynamicCall,
    /// A method, function or closure.
    Function,
    /// `exit` or `die`.
    Exit,
    Unset,
    Echo,
}

/// What a declaration is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Modifier {
    Public,
    Protected,
    Private,
    Static,
    /// For a method: it has no body.
    Abstract,
    Final,
    Readonly,
    Optional,
    Variadic,
    Interface,
    Trait,
    Enum,
    Anonymous,
}

/// An operator, as PHP writes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema, Deserialize)]
pub enum Sign {
    #[serde(rename = "=")]
    Assign,
    #[serde(rename = "+")]
    Add,
    #[serde(rename = "-")]
    Subtract,
    #[serde(rename = "*")]
    Multiply,
    #[serde(rename = "/")]
    Divide,
    #[serde(rename = "%")]
    Modulo,
    #[serde(rename = ".")]
    Concat,
    #[serde(rename = "??")]
    Coalesce,
    #[serde(rename = "?:")]
    Ternary,
    #[serde(rename = "&&")]
    And,
    #[serde(rename = "||")]
    Or,
    #[serde(rename = "!")]
    Not,
    #[serde(rename = "==")]
    Equal,
    #[serde(rename = "!=")]
    NotEqual,
    #[serde(rename = "===")]
    Identical,
    #[serde(rename = "!==")]
    NotIdentical,
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "<=")]
    LessOrEqual,
    #[serde(rename = ">")]
    Greater,
    #[serde(rename = ">=")]
    GreaterOrEqual,
    #[serde(rename = "<=>")]
    Spaceship,
    #[serde(rename = "instanceof")]
    Instanceof,
    #[serde(rename = "isset")]
    Isset,
    #[serde(rename = "(string)")]
    ToString,
    #[serde(rename = "(int)")]
    ToInt,
    #[serde(rename = "(float)")]
    ToFloat,
    #[serde(rename = "(bool)")]
    ToBool,
    #[serde(rename = "(array)")]
    ToArray,
    #[serde(rename = "(object)")]
    ToObject,
    #[serde(rename = "bitwise")]
    Bitwise,
}

/// What the surrounding code does with a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    /// Nothing: the expression is a statement.
    Statement,
    String,
    Condition,
    Number,
    Compared,
    Array,
    Object,
    Written,
    Returned,
    /// For a class name.
    Parent,
    Type,
    Caught,
}

/// An argument: `"0"`, `"0:name"` to find it by name too, `":name"` to find it only by name, or `"any"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, JsonSchema, Deserialize)]
#[serde(try_from = "String")]
#[schemars(!try_from, with = "String")]
pub enum Slot {
    At(usize, Option<Key>),
    Named(Key),
    Any,
}

impl TryFrom<String> for Slot {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (position, name) = text.split_once(':').map_or((&*text, None), |(position, name)| (position, Some(name)));
        match position.parse() {
            Ok(position) => Ok(Self::At(position, name.map(Key::exact))),
            Err(_) if let Some(name) = text.strip_prefix(':') => Ok(Self::Named(Key::exact(name))),
            Err(_) if text == "any" => Ok(Self::Any),
            Err(_) => Err(format!("`{text}` is not an argument; write \"0\", \"0:name\" or \"any\"")),
        }
    }
}

/// `"2"`, `"2+"` or `"0-1"`.
#[derive(Debug, JsonSchema, Deserialize)]
#[serde(try_from = "String")]
#[schemars(!try_from, with = "String")]
pub struct Count(pub RangeInclusive<usize>);

impl TryFrom<String> for Count {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (low, high) = text.split_once(['-', '+']).unwrap_or((&text, &text));
        match (low.parse(), if high.is_empty() { Ok(usize::MAX) } else { high.parse() }) {
            (Ok(low), Ok(high)) => Ok(Self(low..=high)),
            _ => Err(format!("`{text}` is not a count; write \"2\", \"2+\" or \"0-1\"")),
        }
    }
}

/// Compiled when first needed: most audits never reach most expressions.
#[derive(Debug, JsonSchema, Deserialize)]
#[serde(from = "String")]
#[schemars(!from, with = "String")]
pub struct LazyRegex {
    pub source: String,
    /// `^` and `$` fit at each line.
    is_multi_line: bool,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl From<String> for LazyRegex {
    fn from(source: String) -> Self {
        Self { source, is_multi_line: false, compiled: OnceLock::new() }
    }
}

impl LazyRegex {
    pub(super) fn for_files<'de, D: Deserializer<'de>>(deserializer: D) -> Result<List<Self>, D::Error> {
        let regexes = List::<Self>::deserialize(deserializer)?.0.into_iter();
        Ok(regexes.map(|regex| Self { is_multi_line: true, ..regex }).collect())
    }

    pub fn get(&self) -> Result<&Regex, &regex::Error> {
        let compile =
            || RegexBuilder::new(&self.source).multi_line(self.is_multi_line).crlf(self.is_multi_line).build();
        self.compiled.get_or_init(compile).as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.get().is_ok_and(|regex| regex.is_match(text))
    }
}
