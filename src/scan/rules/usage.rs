//! What the surrounding code does with an expression.

use crate::{
    kb::Usage,
    php::{Builtin, Key, Kind, Node, Operator, Role},
    semantic::flow::{is_statement, uses_of},
};

pub(in crate::scan) fn is_used_as(node: Node, usage: Usage) -> bool {
    match usage {
        Usage::Statement => is_statement(node),
        Usage::Written => node.is_written(),
        Usage::Parent => matches!(node.kind(), Kind::ClassName(Role::Extends | Role::Implements | Role::UsesTrait)),
        Usage::Type => node.kind() == Kind::ClassName(Role::Type),
        Usage::Caught => node.kind() == Kind::ClassName(Role::Catch),
        _ => uses_of(node).into_iter().any(|node| direct_usage(node) == Some(usage)),
    }
}

const TAKE_STRINGS: [Key; 9] = [
    Key::of("e"),
    Key::of("sprintf"),
    Key::of("str_contains"),
    Key::of("str_replace"),
    Key::of("strlen"),
    Key::of("strpos"),
    Key::of("strtolower"),
    Key::of("strval"),
    Key::of("trim"),
];

fn direct_usage(node: Node) -> Option<Usage> {
    let parent = node.parent()?;
    let is_first = parent.child(0) == Some(node);
    Some(match parent.kind() {
        Kind::Interpolation | Kind::Echo | Kind::Cast(Builtin::STRING) => Usage::String,
        Kind::FunctionCall if TAKE_STRINGS.contains(&parent.key()) => Usage::String,
        // Blade's `{{ }}` is kept as an array that stands alone.
        Kind::Array if is_statement(parent) => Usage::String,
        Kind::If | Kind::Not | Kind::Cast(Builtin::BOOL) | Kind::Isset => Usage::Condition,
        Kind::Ternary | Kind::Loop if is_first => Usage::Condition,
        Kind::Negate | Kind::Cast(Builtin::INT | Builtin::FLOAT) => Usage::Number,
        Kind::Index | Kind::Foreach if is_first => Usage::Array,
        Kind::Spread => Usage::Array,
        Kind::MethodCall | Kind::Property if is_first => Usage::Object,
        Kind::Return => Usage::Returned,
        Kind::Binary(operator) | Kind::Assign(Some(operator)) => match operator {
            Operator::Concat => Usage::String,
            Operator::And | Operator::Or => Usage::Condition,
            Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::Modulo => {
                Usage::Number
            }
            Operator::Bitwise | Operator::Coalesce | Operator::Other => return None,
            _ => Usage::Compared,
        },
        _ => return None,
    })
}
