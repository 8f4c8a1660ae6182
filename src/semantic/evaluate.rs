//! The values of expressions that can be known without running them.

use std::cell::{Cell, RefCell};

use super::{index::AppIndex, model::Model, names::CONSTRUCTOR};
use crate::{
    kb::wildcard,
    php::{Key, Keyword, Kind, MemberKind, Node, Operator},
    project::is_secret_name,
};

/// Stands in a text for each part that cannot be known.
pub const UNKNOWN: &str = "{?}";

/// Constants that repeat one another could otherwise grow without bound.
const MAX_STEPS: usize = 2000;
const MAX_DEPTH: usize = 32;
const MAX_LENGTH: usize = 4096;
const MAX_ARRAY_SIZE: usize = 128 << 10;

#[derive(Clone)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    /// A string or a number. A path starts at the project's folder, with `/`.
    Text(String),
    Array(Vec<(Option<String>, Value<'a>)>),
    /// A closure, or what only running it would tell.
    Code(Node<'a>),
}

impl<'a> Value<'a> {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Null | Self::Bool(false) => String::new(),
            _ => UNKNOWN.to_owned(),
        }
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text.as_str()).filter(|text| !text.contains(UNKNOWN)) } else { None }
    }

    pub fn items(&self) -> &[(Option<String>, Self)] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    pub fn item(&self, key: &str) -> Option<&Self> {
        let by_key = self.items().iter().rfind(|(written, _)| written.as_deref() == Some(key));
        by_key
            .or_else(|| self.items().iter().filter(|(written, _)| written.is_none()).nth(key.parse().ok()?))
            .map(|(_, value)| value)
    }

    /// One text, or each of an array's.
    pub fn texts(&self) -> Vec<String> {
        match self {
            Self::Array(items) => items.iter().flat_map(|(_, item)| item.texts()).collect(),
            Self::Null => Vec::new(),
            _ => vec![self.text()],
        }
    }

    /// About how many bytes it takes.
    fn size(&self) -> usize {
        let length = if let Self::Text(text) = self { text.len() } else { 0 };
        size_of::<Self>()
            + length
            + self.items().iter().map(|(key, item)| key.as_ref().map_or(0, String::len) + item.size()).sum::<usize>()
    }

    pub fn closure(&self) -> Option<Node<'a>> {
        if let Self::Code(node) = self { node.is_closure().then_some(*node) } else { None }
    }
}

/// The app, and the values of the parameters and loop variables at one point of its code.
#[derive(Clone)]
pub struct Scope<'i, 'a> {
    pub app: &'i AppIndex<'a>,
    variables: Vec<(Key, Value<'a>)>,
    /// The environment variables whose defaults were taken for their values.
    pub assumed: &'i RefCell<Vec<String>>,
    /// Properties, calls and settings count as unknown.
    knows_only_constants: bool,
}

impl<'i, 'a> Scope<'i, 'a> {
    pub fn new(app: &'i AppIndex<'a>, assumed: &'i RefCell<Vec<String>>) -> Self {
        Self { app, variables: Vec::new(), assumed, knows_only_constants: false }
    }

    pub(super) fn of_constants(app: &'i AppIndex<'a>, assumed: &'i RefCell<Vec<String>>) -> Self {
        Self { knows_only_constants: true, ..Self::new(app, assumed) }
    }

    pub fn value(&self, node: Node<'a>) -> Value<'a> {
        self.within(node, &Cell::new(MAX_STEPS), MAX_DEPTH)
    }

    /// The argument at a position or under a name; null if there is none.
    pub fn argument(&self, call: Node<'a>, position: usize, name: &str) -> Value<'a> {
        argument(call, position, name).map_or(Value::Null, |node| self.value(node))
    }

    /// The texts of all arguments, for methods that take either several or an array.
    pub fn all_texts(&self, call: Node<'a>) -> Vec<String> {
        call.arguments().flat_map(|argument| self.value(argument.value).texts()).collect()
    }

    /// The app's own function or method that a call reaches.
    pub fn callee(&self, call: Node<'a>) -> Option<Node<'a>> {
        match call.kind() {
            Kind::FunctionCall => {
                self.app.global(MemberKind::Function, call.key()).map(|(file, function)| file.node(function.node))
            }
            Kind::MethodCall | Kind::StaticCall => self.app.member(owner(call)?, MemberKind::Method, call.key()),
            _ => None,
        }
    }

    /// The scope inside `function` when `call` enters it.
    pub fn entering(&self, function: Node<'a>, call: Node<'a>) -> Self {
        self.bind(function, call, |node| self.value(node))
    }

    /// The body of a `foreach` or of a collection's `each()` with the scope of each round, if what it runs over is known.
    pub fn rounds(&self, each: Node<'a>) -> Option<(Node<'a>, Vec<Self>)> {
        let (body, mut variables) = (each.child(1)?, Vec::new());
        if each.kind() == Kind::Foreach {
            variables.extend(body.children().take(2).take_while(|node| node.kind() == Kind::Variable));
            variables.reverse();
        } else if each.is(Kind::MethodCall, const { Key::of("each") }) && body.is_closure() {
            variables.extend(body.params());
        } else {
            return None;
        }
        let Value::Array(items) = self.value(each.child(0)?) else { return None };
        let round = |(position, (key, value)): (usize, (Option<String>, Value<'a>))| {
            let values = [value, Value::Text(key.unwrap_or_else(|| position.to_string()))];
            let mut scope = self.clone();
            scope.variables.extend(variables.iter().map(|variable| variable.key()).zip(values));
            scope
        };
        Some((body, items.into_iter().enumerate().map(round).collect()))
    }

    fn bind(&self, function: Node<'a>, call: Node<'a>, value: impl Fn(Node<'a>) -> Value<'a>) -> Self {
        let bound = function.params().enumerate().filter_map(|(position, param)| {
            let given = argument(call, position, param.written_name()).or_else(|| param.initial_value())?;
            Some((param.key(), value(given)))
        });
        Self { variables: bound.collect(), ..Self::new(self.app, self.assumed) }
    }

    fn within(&self, node: Node<'a>, steps: &Cell<usize>, depth: usize) -> Value<'a> {
        let node = self.app.constant(node);
        let may_go_on = depth > 0 && steps.replace(steps.get().saturating_sub(1)) > 0;
        let value =
            may_go_on.then(|| self.evaluate(node, &|scope, inner| scope.within(inner, steps, depth - 1))).flatten();
        value
            .filter(|value| value.size() <= if value.items().is_empty() { MAX_LENGTH } else { MAX_ARRAY_SIZE })
            .unwrap_or(Value::Code(node))
    }

    fn evaluate(&self, node: Node<'a>, value_in: &dyn Fn(&Self, Node<'a>) -> Value<'a>) -> Option<Value<'a>> {
        let value = |node| value_in(self, node);
        let child = |position| node.child(position).map(value);
        Some(match node.kind() {
            Kind::Null => Value::Null,
            Kind::True | Kind::False => Value::Bool(node.kind() == Kind::True),
            Kind::String => Value::Text(node.string()?.to_owned()),
            Kind::Int => Value::Text(node.text().to_owned()),
            Kind::Binary(Operator::Concat) => Value::Text(child(0)?.text() + &child(1)?.text()),
            Kind::Binary(Operator::Coalesce) => {
                child(0).filter(|left| !matches!(left, Value::Null)).or_else(|| child(1))?
            }
            Kind::Interpolation => Value::Text(interpolate(node, |part| value(part).text())),
            Kind::Cast(_) => child(0)?,
            _ if let Some(key) = self.app.config_key_read(node, |_| false).filter(|_| !self.knows_only_constants) => {
                let default = || argument(node, 1, "default");
                value(self.app.config(&public_name(&value(key))?).or_else(default)?)
            }
            Kind::Index => child(0)?.item(child(1)?.known()?)?.clone(),
            Kind::Array => Value::Array(
                node.items()
                    .flat_map(|(key, item)| match item.child(0).filter(|_| item.kind() == Kind::Spread) {
                        Some(spread) => items_of(value(spread)),
                        None => vec![(key.map(|key| value(key).text()), value(item))],
                    })
                    .collect(),
            ),
            Kind::Variable if node.origins().len() <= 1 => {
                self.variables.iter().rfind(|(key, _)| *key == node.key())?.1.clone()
            }
            Kind::ClassConstant if node.named_class().is_some() => Value::Text(node.named_class()?.name()?.to_string()),
            // Laravel takes the case of an enum for its value.
            Kind::ClassConstant => value(self.app.initial_value_of(node)?),
            _ if self.knows_only_constants => return None,
            Kind::Property | Kind::StaticProperty => {
                let class = owner(node)?;
                let mut writes =
                    node.file.root().subtree().filter(|other| other.is(node.kind(), node.key()) && other.is_written());
                if let Some(write) = writes.next() {
                    let is_in_constructor = |assignment: &Node| {
                        assignment.parent().is_some_and(|function| function.is(Kind::Method, CONSTRUCTOR))
                    };
                    return Some(value(
                        write.parent().filter(is_in_constructor).filter(|_| writes.next().is_none())?.child(1)?,
                    ));
                }
                match self.app.member(class, MemberKind::Property, node.key()) {
                    Some(declared) if declared.kind() == Kind::PropertyDeclaration => {
                        declared.initial_value().map_or(Value::Null, value)
                    }
                    // Laravel's RouteServiceProvider declares it, without a value.
                    None if node.written_name() == "namespace" => Value::Null,
                    _ => return None,
                }
            }
            Kind::MethodCall
                if node.key() == const { Key::of("getTable") } && node.receiver()?.resolved().kind() == Kind::New =>
            {
                Value::Text(Model::new(self.app, node.receiver()?.resolved().label()?).table()?)
            }
            Kind::FunctionCall | Kind::MethodCall | Kind::StaticCall => match self.callee(node) {
                Some(function) => match function.returned_values().collect::<Vec<_>>()[..] {
                    [only] => value_in(&self.bind(function, node, value), only),
                    _ => return None,
                },
                None => self.known_function(node, &value)?,
            },
            _ if node.keyword() == Some(Keyword::Folder) => {
                Value::Text(folder_of(&format!("/{}", node.file.path)).to_owned())
            }
            _ if node.keyword() == Some(Keyword::File) => Value::Text(format!("/{}", node.file.path)),
            _ => return None,
        })
    }

    fn known_function(&self, call: Node<'a>, value: &dyn Fn(Node<'a>) -> Value<'a>) -> Option<Value<'a>> {
        let name = match call.name() {
            Some(function) => function.text.to_ascii_lowercase(),

            None if call.is_named(&["basePath"]) => "base_path".to_owned(),
            None => return None,
        };
        let given = |position| call.argument(position).map(value);
        let text = |position| given(position).map(|argument| argument.text());

        Some(Value::Text(match name.as_str() {
            "env" => {
                let (name, default) = (public_name(&given(0)?)?, given(1)?);
                self.assumed.borrow_mut().push(name);
                return Some(default);
            }
            "collect" => return given(0),
            "array_merge" => {
                return Some(Value::Array(
                    call.arguments().flat_map(|argument| items_of(value(argument.value))).collect(),
                ));
            }
            "glob" => {
                let pattern = project_path(given(0)?.known()?);
                let paths = self.app.paths();
                let fitting = paths.filter(|path| {
                    wildcard(&pattern, path) && path.matches('/').count() == pattern.matches('/').count()
                });
                return Some(Value::Array(fitting.map(|path| (None, Value::Text(format!("/{path}")))).collect()));
            }
            "base_path" => format!("/{}", text(0).unwrap_or_default()),
            "app_path" => format!("/app/{}", text(0).unwrap_or_default()),
            // The helper of nwidart/laravel-modules, with its default folder.
            "module_path" => format!("/Modules/{}/{}", text(0)?, text(1).unwrap_or_default()),
            "realpath" => text(0)?,
            "dirname" => {
                let levels = text(1).map_or(Some(1_u8), |levels| levels.parse().ok())?;
                (0..levels).fold(given(0)?.known()?.to_owned(), |path, _| folder_of(&path).to_owned())
            }
            "strtolower" => text(0)?.to_lowercase(),
            "sprintf" => {
                let format = text(0)?.replace("%d", "%s");
                let mut pieces = format.split("%s");
                let first = pieces.next()?.to_owned();
                pieces
                    .zip(1..)
                    .try_fold(first, |all, (piece, position)| Some(all + &text(position)? + piece))
                    .filter(|_| !format.replace("%s", "").contains('%'))?
            }
            _ => return None,
        }))
    }
}

/// The name of a setting or environment variable, unless its value is a secret.
fn public_name(name: &Value) -> Option<String> {
    name.known().filter(|name| !is_secret_name(name.rsplit('.').next().unwrap_or(name))).map(str::to_owned)
}

pub fn argument<'a>(call: Node<'a>, position: usize, name: &str) -> Option<Node<'a>> {
    let named = || call.arguments().find(|argument| argument.name == Some(Key::exact(name)));
    call.argument(position).or_else(|| Some(named()?.value))
}

/// A path as the project's files have theirs: without `.`, `..` and a first `/`.
pub fn project_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/")
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The class whose member is used, where the code names it or it is `$this`.
pub(super) fn owner(access: Node) -> Option<Key> {
    let receiver = access.receiver()?;
    if receiver.kind() == Kind::This { Some(access.enclosing_class()?.name.key) } else { Some(receiver.name()?.key) }
}

/// What is not a known array stands as one unknown item.
fn items_of(value: Value<'_>) -> Vec<(Option<String>, Value<'_>)> {
    if let Value::Array(items) = value { items } else { vec![(None, value)] }
}

fn interpolate<'a>(string: Node<'a>, text_of: impl Fn(Node<'a>) -> String) -> String {
    let values = string.children().map(text_of).chain([String::new()]);
    string.literal_parts().into_iter().zip(values).map(|(literal, value)| literal + &value).collect()
}
