//! Type inference, on demand: only the expressions that a check asks about are followed.

mod callbacks;
mod eloquent;
mod habits;
mod helpers;
mod inferred;
mod members;
mod sources;
mod trace;

use std::{
    cell::{Cell, RefCell},
    collections::hash_map::Entry,
};

use rustc_hash::FxHashMap;

use self::helpers::Global;
pub use self::{inferred::Inferred, members::member_kind};
use super::{names::CLOSURE, world::World};
use crate::php::{Builtin, ClassKind, Key, Kind, MemberKind, Node, Operator, Origin, Role};

/// How many expressions deep one question is followed, through chains, variables and other files.
const MAX_DEPTH: usize = 400;

/// What is asked about a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Value,
    /// What a method's code returns, or what a property's class puts in it.
    Outcome,
    /// What `$this` is in a function, a class or a file.
    This,
    /// The class of a file's tests.
    TestCase,
}

#[derive(Default)]
pub struct Memo<'a> {
    values: RefCell<FxHashMap<(Node<'a>, Question), Inferred>>,
    depth: Cell<usize>,
    /// The functions and constants of the libraries, each of which has a list of its own to search.
    globals: RefCell<FxHashMap<(MemberKind, Key), Option<Global<'a>>>>,
}

impl<'a> World<'a> {
    /// Answers that met a cycle or the depth limit depend on what was asked first. Forgetting them between files
    /// keeps a file's findings the same, whichever thread scans it.
    pub(super) fn forget_values(&self) {
        self.memo.values.borrow_mut().clear();
        self.memo.depth.set(0);
    }

    pub fn value(&self, node: Node<'a>) -> Inferred {
        match node.kind() {
            // Quicker to work out again than to remember.
            Kind::ClassName(role) if role != Role::Own => Inferred::object(self.app.unalias(node.key())),
            Kind::This | Kind::ClassName(_) => self.own_class(node),
            _ => self.remembered(node, Question::Value, || self.evaluate(node)),
        }
    }

    fn remembered(&self, node: Node<'a>, question: Question, evaluate: impl FnOnce() -> Inferred) -> Inferred {
        let key = (node, question);
        match self.memo.values.borrow_mut().entry(key) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(_) if self.memo.depth.get() == MAX_DEPTH => return Inferred::UNKNOWN,
            Entry::Vacant(place) => _ = place.insert(Inferred::UNKNOWN),
        }
        self.memo.depth.update(|depth| depth + 1);
        let value = evaluate();
        self.memo.depth.update(|depth| depth - 1);
        self.memo.values.borrow_mut().insert(key, value);
        value
    }

    /// The value of the object or class whose member this node uses.
    pub fn receiver(&self, node: Node<'a>) -> Inferred {
        let Some(receiver) = node.receiver() else { return Inferred::UNKNOWN };
        // `$class::create()` and `new $class`, after `$class = Order::class`.
        let takes_name = receiver.kind() == Kind::Variable && !matches!(node.kind(), Kind::MethodCall | Kind::Property);
        self.value(takes_name.then(|| receiver.resolved().named_class()).flatten().unwrap_or(receiver))
    }

    fn evaluate(&self, node: Node<'a>) -> Inferred {
        let child = |index| node.child(index).map_or(Inferred::UNKNOWN, |child| self.value(child));
        match node.kind() {
            Kind::Null => Inferred::of(Builtin::NULL),
            Kind::True => Inferred::of(Builtin::TRUE),
            Kind::False => Inferred::of(Builtin::FALSE),
            Kind::Int => Inferred::of(Builtin::INT),
            Kind::Float => Inferred::of(Builtin::FLOAT),
            Kind::String | Kind::Interpolation => Inferred::of(Builtin::STRING),
            Kind::Not | Kind::Instanceof | Kind::Isset => Inferred::of(Builtin::BOOL),
            Kind::Cast(builtin) => Inferred::of(builtin),
            Kind::Array => Inferred::of(Builtin::ARRAY),
            Kind::Closure | Kind::ArrowFunction => Inferred::object(CLOSURE),
            Kind::Class => Inferred::object(node.key()),
            Kind::New => self.receiver(node).replacing(Builtin::STRING, Inferred::UNKNOWN),
            Kind::Clone => child(0),
            Kind::Negate => arithmetic(child(0), Inferred::of(Builtin::INT)),
            Kind::Variable => self.variable(node),
            Kind::Assign(None) => child(1),
            Kind::Assign(Some(operator)) | Kind::Binary(operator) => match operator {
                Operator::Concat => Inferred::of(Builtin::STRING),
                Operator::Coalesce => child(0).without(Builtin::NULL).or(child(1)),
                Operator::Add | Operator::Subtract | Operator::Multiply => arithmetic(child(0), child(1)),
                Operator::Divide => Inferred::of(Builtin::NUMBER),
                Operator::Modulo | Operator::Bitwise => Inferred::of(Builtin::INT),
                Operator::Other => Inferred::UNKNOWN,
                _ => Inferred::of(Builtin::BOOL),
            },
            Kind::Ternary if node.child(2).is_some() => child(1).or(child(2)),
            Kind::Ternary => child(0).without(Builtin::NULL | Builtin::FALSE).or(child(1)),
            Kind::Other => Inferred::any(node.branches().map(|branch| self.value(branch))),
            Kind::Index => self.service_by_index(node).unwrap_or_else(|| child(0).item()),
            _ if node.is_callable_syntax() => Inferred::object(CLOSURE),
            Kind::FunctionCall => self.habitual_result(node).unwrap_or_else(|| self.function_result(node)),
            Kind::MethodCall | Kind::StaticCall => {
                self.habitual_result(node).unwrap_or_else(|| self.method_result(node))
            }
            Kind::Property | Kind::StaticProperty => self.property_value(node),
            Kind::ClassConstant => self.constant_value(node),
            _ => Inferred::UNKNOWN,
        }
    }

    /// `$this`. In a trait, that is also the classes that use it.
    pub fn own_class(&self, node: Node<'a>) -> Inferred {
        let declared = || {
            let class = node.enclosing_class()?;
            let users = (class.kind == ClassKind::Trait).then(|| self.app.trait_users(class.name.key));
            Some(users.into_iter().flatten().take(3).fold(Inferred::object(class.name.key), Inferred::with_class))
        };
        let scope = node.ancestors().find(|outer| outer.is_function_like() || outer.kind() == Kind::Class);
        self.remembered(scope.unwrap_or(node.file.root()), Question::This, || {
            self.bound_this(node).or_else(declared).unwrap_or(Inferred::UNKNOWN)
        })
    }

    fn variable(&self, node: Node<'a>) -> Inferred {
        let this = || self.own_class(node);
        let value = Inferred::any(node.origins().into_iter().map(|origin| match origin {
            // `$last = null;` before a loop is not what the variable holds when it is used.
            Origin::Value(id) if node.file.node(*id).kind() == Kind::Null => Inferred::UNKNOWN,
            Origin::Value(id) => self.value(node.file.node(*id)),
            Origin::ElementOf(id) => self.value(node.file.node(*id)).item(),
            Origin::Param(id, ty) if ty.is_empty() => self.untyped_param(node.file.node(*id)),
            Origin::Param(_, ty) | Origin::Typed(ty) => {
                let value = Inferred::from_type(ty).replacing(Builtin::ELEMENT, Inferred::UNKNOWN);
                let placeholders = Builtin::SELF | Builtin::STATIC;
                if value.builtin.intersects(placeholders) { value.replacing(placeholders, this()) } else { value }
            }
            Origin::Unknown => Inferred::UNKNOWN,
        }));
        if value == Inferred::UNKNOWN
            && node.key() == const { Key::exact("errors") }
            && node.enclosing_function().is_none()
        {
            return Inferred::object(const { Key::of(r"Illuminate\Support\ViewErrorBag") });
        }
        value
    }
}

fn arithmetic(left: Inferred, right: Inferred) -> Inferred {
    match left.builtin | right.builtin {
        Builtin::INT => Inferred::of(Builtin::INT),
        _ if left.builtin == Builtin::FLOAT || right.builtin == Builtin::FLOAT => Inferred::of(Builtin::FLOAT),
        _ if left.builtin == Builtin::ARRAY || right.builtin == Builtin::ARRAY => Inferred::of(Builtin::ARRAY),
        both if both.contains(Builtin::MIXED) => Inferred::UNKNOWN,
        _ => Inferred::of(Builtin::NUMBER),
    }
}
