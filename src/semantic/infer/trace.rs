//! Follows a value back to the expressions that give it: through variables, properties, getters and `config()`.

use crate::{
    php::{Flags, Kind, Node, Operator, Origin},
    semantic::{names::CONSTRUCTOR, world::World},
};

/// How many steps back a value is followed.
const MAX_STEPS: usize = 6;
/// A value with more sources than this is followed no further.
const MAX_SOURCES: usize = 16;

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

    fn step_back(&self, node: Node<'a>) -> Vec<Node<'a>> {
        if let Some(setting) = self.setting(node) {
            return vec![setting];
        }
        match node.kind() {
            Kind::Variable => {
                let origin = |origin: &Origin| match origin {
                    Origin::Value(id) => vec![node.file.node(*id)],
                    Origin::Param(id, _) => self.passed_to(node.file.node(*id)),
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
            Kind::Ternary => node.children().skip(node.child(2).is_some().into()).collect(),
            Kind::Property | Kind::StaticProperty | Kind::ClassConstant | Kind::MethodCall | Kind::StaticCall => {
                // PHP converts a value to the declared type.
                let found = self.target(node).map(|(_, found)| found);
                let found = found.filter(|found| found.member.declared.is_empty() && !found.has(Flags::VIRTUAL));
                match found.and_then(|found| found.node()) {
                    Some(promoted) if promoted.kind() == Kind::Param => self.passed_to(promoted),
                    declaration => declaration.map(given_by).unwrap_or_default(),
                }
            }
            Kind::FunctionCall if node.is_named(&["min", "max"]) && node.argument(1).is_some() => {
                node.children().collect()
            }
            Kind::FunctionCall => {
                let untyped = self.global(node).filter(|function| function.member.declared.is_empty());
                untyped.and_then(|function| function.declaration).map(given_by).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// The arguments that a parameter without a type gets: from calls in its file, or from `new` anywhere.
    fn passed_to(&self, param: Node<'a>) -> Vec<Node<'a>> {
        let Some(method) = param.parent().filter(|method| method.kind() == Kind::Method) else { return Vec::new() };
        let position = method.params().take_while(|other| *other != param);
        let position = position.count();
        let built = method.enclosing_class().filter(|_| method.key() == CONSTRUCTOR).map(|class| class.name.key);
        let builders = built.into_iter().flat_map(|class| self.app.files_naming(class));
        let files = std::iter::once(param.file).chain(builders.filter(|file| !std::ptr::eq(*file, param.file)));
        let calls = files.flat_map(|file| file.nodes_named(method.key())).filter(|call| call.is_call());
        let passed = calls.filter_map(|call| {
            let (_, found) = self.target(call).filter(|(_, found)| found.node() == Some(method))?;
            call.argument(position)
                .filter(|_| found.member.param_at(position).is_some_and(|param| param.declared.is_empty()))
        });
        passed.collect()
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
