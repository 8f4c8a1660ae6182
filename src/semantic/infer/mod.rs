//! Type inference, on demand: only the expressions that a check asks about are followed.

mod callbacks;
mod eloquent;
mod helpers;
mod members;
mod sources;
mod trace;
mod value;

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

pub use self::{members::member_kind, value::Value};
use super::{names::CLOSURE, world::World};
use crate::php::{Builtin, ClassKind, Key, Kind, Node, NodeId, Operator, Origin, Role};

/// How many expressions deep one question is followed, through chains, variables and other files.
const MAX_DEPTH: usize = 400;

#[derive(Default)]
pub struct Memo {
    values: RefCell<FxHashMap<(usize, NodeId), Value>>,
    depth: Cell<usize>,
}

impl<'a> World<'a> {
    /// Answers that met a cycle or the depth limit depend on what was asked first. Forgetting them between files
    /// keeps a file's findings the same, whichever thread scans it.
    pub(super) fn forget_values(&self) {
        self.memo.values.borrow_mut().clear();
        self.memo.depth.set(0);
    }

    pub fn value(&self, node: Node<'a>) -> Value {
        let key = (std::ptr::from_ref(node.file).addr(), node.id);
        if let Some(known) = self.memo.values.borrow().get(&key) {
            return *known;
        }
        if self.memo.depth.get() == MAX_DEPTH {
            return Value::UNKNOWN;
        }
        self.memo.values.borrow_mut().insert(key, Value::UNKNOWN);
        self.memo.depth.update(|depth| depth + 1);
        let value = self.evaluate(node);
        self.memo.depth.update(|depth| depth - 1);
        self.memo.values.borrow_mut().insert(key, value);
        value
    }

    /// The value of the object or class whose member this node uses.
    pub fn receiver(&self, node: Node<'a>) -> Value {
        let Some(receiver) = node.receiver() else { return Value::UNKNOWN };
        // `$class::create()` and `new $class`, after `$class = Order::class`.
        let takes_name = receiver.kind() == Kind::Variable && !matches!(node.kind(), Kind::MethodCall | Kind::Property);
        self.value(takes_name.then(|| receiver.resolved().named_class()).flatten().unwrap_or(receiver))
    }

    fn evaluate(&self, node: Node<'a>) -> Value {
        let child = |index| node.child(index).map_or(Value::UNKNOWN, |child| self.value(child));
        match node.kind() {
            Kind::Null => Value::of(Builtin::NULL),
            Kind::True => Value::of(Builtin::TRUE),
            Kind::False => Value::of(Builtin::FALSE),
            Kind::Int => Value::of(Builtin::INT),
            Kind::Float => Value::of(Builtin::FLOAT),
            Kind::String | Kind::Interpolation => Value::of(Builtin::STRING),
            Kind::Not | Kind::Instanceof | Kind::Isset => Value::of(Builtin::BOOL),
            Kind::Cast(builtin) => Value::of(builtin),
            Kind::Array => Value::of(Builtin::ARRAY),
            Kind::Closure | Kind::ArrowFunction => Value::object(CLOSURE),
            Kind::This | Kind::ClassName(Role::Own) => self.own_class(node),
            Kind::ClassName(_) => Value::object(self.app.unalias(node.key())),
            Kind::Class => Value::object(node.key()),
            Kind::New => self.receiver(node).replacing(Builtin::STRING, Value::UNKNOWN),
            Kind::Clone => child(0),
            Kind::Negate => arithmetic(child(0), Value::of(Builtin::INT)),
            Kind::Variable => self.variable(node),
            Kind::Assign(None) => child(1),
            Kind::Assign(Some(operator)) | Kind::Binary(operator) => match operator {
                Operator::Concat => Value::of(Builtin::STRING),
                Operator::Coalesce => child(0).without(Builtin::NULL).or(child(1)),
                Operator::Add | Operator::Subtract | Operator::Multiply => arithmetic(child(0), child(1)),
                Operator::Divide => Value::of(Builtin::NUMBER),
                Operator::Modulo | Operator::Bitwise => Value::of(Builtin::INT),
                Operator::Other => Value::UNKNOWN,
                _ => Value::of(Builtin::BOOL),
            },
            Kind::Ternary if node.child(2).is_some() => child(1).or(child(2)),
            Kind::Ternary => child(0).without(Builtin::NULL | Builtin::FALSE).or(child(1)),
            Kind::Index => self.service_by_index(node).unwrap_or_else(|| child(0).item()),
            _ if node.is_call() && node.children().last().is_some_and(is_closure_marker) => Value::object(CLOSURE),
            Kind::FunctionCall => self.function_result(node),
            Kind::MethodCall | Kind::StaticCall => self.method_result(node),
            Kind::Property | Kind::StaticProperty => self.property_value(node),
            Kind::ClassConstant => self.constant_value(node),
            _ => Value::UNKNOWN,
        }
    }

    /// `$this`. In a trait, that is also the classes that use it.
    fn own_class(&self, node: Node<'a>) -> Value {
        if let Some(bound) = self.macro_receiver(node) {
            return bound;
        }
        let Some(class) = node.enclosing_class() else { return Value::UNKNOWN };
        let users = if class.kind == ClassKind::Trait { self.app.trait_users(class.name.key) } else { &[] };
        users.iter().take(3).fold(Value::object(class.name.key), |value, user| value.with_class(*user))
    }

    fn variable(&self, node: Node<'a>) -> Value {
        let own = || self.own_class(node);
        let value = Value::any(node.origins().into_iter().map(|origin| match origin {
            // `$last = null;` before a loop is not what the variable holds when it is used.
            Origin::Value(id) if node.file.node(*id).kind() == Kind::Null => Value::UNKNOWN,
            Origin::Value(id) => self.value(node.file.node(*id)),
            Origin::ElementOf(id) => self.value(node.file.node(*id)).item(),
            Origin::Param(id, ty) if ty.is_empty() => self.untyped_param(node.file.node(*id)),
            Origin::Param(_, ty) | Origin::Typed(ty) => {
                let value = Value::from_type(ty).replacing(Builtin::ELEMENT, Value::UNKNOWN);
                let placeholders = Builtin::SELF | Builtin::STATIC;
                if value.builtin.intersects(placeholders) { value.replacing(placeholders, own()) } else { value }
            }
            Origin::Unknown => Value::UNKNOWN,
        }));
        if value == Value::UNKNOWN
            && node.key() == const { Key::exact("errors") }
            && node.enclosing_function().is_none()
        {
            return Value::object(const { Key::of(r"Illuminate\Support\ViewErrorBag") });
        }
        value
    }
}

/// The `...` of `strlen(...)`.
fn is_closure_marker(node: Node) -> bool {
    node.kind() == Kind::Spread && node.child(0).is_none()
}

fn arithmetic(left: Value, right: Value) -> Value {
    match left.builtin | right.builtin {
        Builtin::INT => Value::of(Builtin::INT),
        _ if left.builtin == Builtin::FLOAT || right.builtin == Builtin::FLOAT => Value::of(Builtin::FLOAT),
        _ if left.builtin == Builtin::ARRAY || right.builtin == Builtin::ARRAY => Value::of(Builtin::ARRAY),
        both if both.contains(Builtin::MIXED) => Value::UNKNOWN,
        _ => Value::of(Builtin::NUMBER),
    }
}
