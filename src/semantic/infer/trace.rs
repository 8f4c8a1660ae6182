//! Follows a value back to the expressions that give it: through variables, properties, getters and `config()`.

use super::Inferred;
use crate::{
    php::{Builtin, Flags, Key, Kind, Node, Operator, Origin, Type},
    semantic::{evaluate::argument, guards::is_tested, world::World},
};

/// How many steps back a value is followed.
const MAX_STEPS: usize = 6;
/// A value with more sources than this is followed no further.
const MAX_SOURCES: usize = 16;

/// How many calls of a name are asked whether they reach a function.
const MAX_CALLS: usize = 200;

/// Whether a value of this declared type is still what it was given. PHP turns a numeric string into an `int`.
fn converts_nothing(declared: &Type) -> bool {
    declared.is_empty()
        || declared.builtin.intersects(Builtin::MIXED | Builtin::ARRAY)
        || declared.builtin.contains(Builtin::STRING | Builtin::INT)
}

impl<'a> World<'a> {
    /// The expressions that a value may come from. What cannot be followed stands for itself.
    pub fn sources(&self, value: Node<'a>) -> Vec<Node<'a>> {
        let mut sources = vec![value];
        for _ in 0..MAX_STEPS {
            let step = |node: &Node<'a>| Some(self.step_back(*node)).filter(|found| !found.is_empty());
            let earlier: Vec<Node> = sources.iter().flat_map(|node| step(node).unwrap_or(vec![*node])).collect();
            if earlier == sources || earlier.len() > MAX_SOURCES {
                break;
            }
            sources = earlier;
        }
        sources
    }

    /// The type of a value; where the code around it does not tell, the type of what its sources give it.
    pub fn traced_value(&self, value: Node<'a>) -> Inferred {
        match self.value(value) {
            Inferred::UNKNOWN if !is_tested(value) => {
                Inferred::any(self.sources(value).into_iter().map(|source| self.value(source)))
            }
            known => known,
        }
    }

    fn step_back(&self, node: Node<'a>) -> Vec<Node<'a>> {
        if let Some(setting) = self.setting(node) {
            return vec![setting];
        }
        match node.kind() {
            Kind::Variable => {
                let origin = |origin: &Origin| match origin {
                    Origin::Value(id) => vec![node.file.node(*id)],
                    Origin::Param(id, _) => self.passed_to(node.file.node(*id)),
                    Origin::ElementOf(id) => self.elements_of(node.file.node(*id)),
                    _ => Vec::new(),
                };
                node.origins().into_iter().flat_map(origin).collect()
            }
            Kind::Index => {
                let array = node.array_behind().unwrap_or(node);
                let arrays = if array.kind() == Kind::Property { self.step_back(array) } else { vec![array] };
                let item = |array: Node<'a>| {
                    self.app.item(self.setting(array).unwrap_or(array), &self.app.text(node.child(1)?)?)
                };
                arrays.into_iter().filter_map(item).collect()
            }
            Kind::Binary(Operator::Coalesce) => node.children().collect(),
            _ if node.branches().next().is_some() => node.branches().collect(),
            Kind::Property | Kind::StaticProperty | Kind::ClassConstant | Kind::MethodCall | Kind::StaticCall => {
                // PHP converts a value to the declared type.
                let found = self.target(node).map(|(_, found)| found);
                let found =
                    found.filter(|found| converts_nothing(&found.member.declared) && !found.has(Flags::VIRTUAL));
                match found.and_then(|found| found.node()) {
                    Some(promoted) if promoted.kind() == Kind::Param => self.passed_to(promoted),
                    declaration => declaration.map(given_by).unwrap_or_default(),
                }
            }
            Kind::FunctionCall if node.is_named(&["min", "max"]) && node.argument(1).is_some() => {
                node.children().collect()
            }
            Kind::FunctionCall => {
                let untyped = self.global(node).filter(|function| converts_nothing(&function.member.declared));
                untyped.and_then(|function| function.declaration).map(given_by).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// The values of an array that is written out. Destructuring takes one of them, so they must be of one kind.
    fn elements_of(&self, array: Node<'a>) -> Vec<Node<'a>> {
        let array = self.app.constant(self.setting(array).unwrap_or(array));
        let values: Vec<Node> = array.items().map(|(_, value)| value).take(MAX_SOURCES + 1).collect();
        let is_alike = values.windows(2).all(|pair| self.value(pair[0]) == self.value(pair[1]));
        if array.kind() == Kind::Array && is_alike { values } else { Vec::new() }
    }

    /// The arguments that the app's calls give a parameter, and its default where they may give none.
    fn passed_to(&self, param: Node<'a>) -> Vec<Node<'a>> {
        let is_followed =
            |function: &Node| !function.is_closure() && param.declared_type().is_none_or(converts_nothing);
        let Some(function) = param.parent().filter(is_followed) else { return Vec::new() };
        let position = function.params().take_while(|other| *other != param).count();
        let name = function.label().and_then(|name| name.rsplit('\\').next()).map_or(Key::NONE, Key::of);
        // Only a file that names its class can build an object, or be likely to hold one.
        let class = function.enclosing_class().filter(|_| function.kind() == Kind::Method);
        let others = self.app.files_naming(class.map_or(name, |class| class.name.key));
        let files = std::iter::once(param.file).chain(others.filter(|file| !std::ptr::eq(*file, param.file)));
        let calls = files.flat_map(|file| file.nodes_named(name)).filter(|call| call.is_call()).take(MAX_CALLS);
        let callers = calls.filter(|call| self.callee(*call) == Some(function));
        let default = param.initial_value().filter(|default| default.kind() != Kind::Null);
        callers.filter_map(|call| argument(call, position, param.written_name()).or(default)).collect()
    }
}

/// What a function returns, or what a property or constant is given in its class.
fn given_by(declaration: Node<'_>) -> Vec<Node<'_>> {
    if declaration.is_function_like() {
        return declaration.returned_values().collect();
    }
    let class = declaration.ancestors().find(|node| node.kind() == Kind::Class);
    let writes = class.into_iter().flat_map(|class| class.all_named(declaration.key())).filter(|node| {
        node.is(Kind::Property, declaration.key()) && node.receiver().is_some_and(|this| this.kind() == Kind::This)
    });
    let assigned = writes.filter_map(Node::assigned_value);
    declaration.initial_value().into_iter().chain(assigned).collect()
}
