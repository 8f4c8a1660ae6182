//! The constraints of a pattern that need no types: they ask how the code is built, and what its constants hold.

use super::{builders::earlier_calls, validation};
use crate::{
    kb::{Modifier, Names, Pattern, Shape, Sign, Slot},
    php::{Builtin, ClassKind, Flags, Keyword, Kind, Node, Operator, Role},
    semantic::{
        AppIndex,
        flow::{is_statement, neighbours_in_chain},
    },
};

pub(super) fn fits_as_written<'a>(app: &AppIndex<'a>, pattern: &Pattern, node: Node<'a>) -> bool {
    let in_chain = |names: &Names| neighbours_in_chain(node).any(|call| names.include(call.written_name()));
    let is_built_with = |names: &Names| has_any(earlier_calls(node, &|_| true), names);
    pattern.is_for(node.file)
        && (pattern.kind.is_empty() || pattern.kind.iter().any(|&shape| has_shape(node, shape)))
        && pattern.arg_count.as_ref().is_none_or(|count| count.0.contains(&argument_count(node)))
        && (pattern.chain_has.is_empty() || in_chain(&pattern.chain_has))
        && (pattern.chain_lacks.is_empty() || !(in_chain(&pattern.chain_lacks) || is_built_with(&pattern.chain_lacks)))
        && (pattern.built_with.is_empty() || is_built_with(&pattern.built_with))
        && (pattern.rules_have.is_empty() || validation::field_has(node, &pattern.rules_have))
        && (pattern.rules_lack.is_empty() || !validation::field_has(node, &pattern.rules_lack))
        && (pattern.has_key.is_empty()
            || node.children().any(|pair| pair.kind() == Kind::Pair && is_named(app, pair, &pattern.has_key)))
        && (pattern.named.is_empty() || is_named(app, node, &pattern.named))
        && (pattern.declared_with.is_empty()
            || pattern.declared_with.iter().any(|&modifier| has_modifier(node, modifier)))
        && (pattern.typed.is_empty() || is_declared_as(node, &pattern.typed))
        && (pattern.php_attribute.is_empty()
            || node.attributes().any(|attribute| is_named(app, attribute, &pattern.php_attribute)))
        && (pattern.operator.is_empty() || sign_of(node).is_some_and(|sign| pattern.operator.contains(&sign)))
        && pattern.name_matches.as_ref().is_none_or(|regex| node.label().is_some_and(|name| regex.is_match(name)))
        && pattern.strict_types.is_none_or(|wanted| wanted == node.file.strict_types)
        && pattern.number.as_ref().is_none_or(|range| {
            let is_within = |number: f64| (*range.0.start() as f64..=*range.0.end() as f64).contains(&number);
            app.constant(node).number().is_some_and(is_within)
        })
        && (pattern.mentions.is_empty() || node.mentions(pattern.mentions.iter()))
}

pub(super) fn has_any(calls: Vec<Node>, names: &Names) -> bool {
    calls.iter().any(|call| names.include(call.written_name()))
}

/// Rules out most calls by how they and their arguments are written, before any type is inferred.
pub(super) fn could_fit<'a>(app: &AppIndex<'a>, pattern: &Pattern, node: Node<'a>) -> bool {
    let is_only_for_strings = || !pattern.string.is_empty() && pattern.subjects().count() == 1;
    let could_be_given = |slot: &Slot, inner: &Pattern| {
        arguments_at(node, *slot).any(|argument| could_fit(app, inner, value_for(app, inner, argument)))
    };
    (!is_only_for_strings() || app.text(node).is_some_and(|text| pattern.string.include(&text)))
        && fits_as_written(app, pattern, node)
        && pattern.args.iter().all(|(slot, inner)| could_be_given(slot, inner))
        && (pattern.any.is_empty() || pattern.any.iter().any(|inner| could_fit(app, inner, node)))
}

/// A value may be written in place, or be in a constant, or in a variable that was assigned once.
pub(super) fn value_for<'a>(app: &AppIndex<'a>, pattern: &Pattern, node: Node<'a>) -> Node<'a> {
    let is_about_variables = || {
        pattern.kind.contains(&Shape::Variable)
            || !pattern.is.is_empty()
            || !pattern.may_be.is_empty()
            || pattern.check.is_some()
    };
    let is_about_literals = |pattern: &Pattern| {
        let is_literal = |shape: &Shape| {
            matches!(
                shape,
                Shape::Null | Shape::True | Shape::False | Shape::Int | Shape::Float | Shape::String | Shape::Array
            )
        };
        pattern.kind.iter().any(is_literal)
            || !(pattern.string.is_empty()
                && pattern.has_key.is_empty()
                && pattern.item.is_empty()
                && pattern.keyed.is_empty())
    };
    let is_about_names = |pattern: &Pattern| {
        pattern.kind.contains(&Shape::Constant)
            || !(pattern.constant.is_empty() && pattern.named.is_empty() && pattern.mentions.is_empty())
    };
    if node.kind() == Kind::Variable && is_about_variables() && !pattern.has_subject() {
        return node;
    }
    let value = node.resolved();
    let may_be_constant = matches!(value.kind(), Kind::Constant | Kind::ClassConstant | Kind::Property);
    if may_be_constant && pattern.asks(&is_about_literals) && !pattern.asks(&is_about_names) {
        app.constant(value)
    } else {
        value
    }
}

/// The number of arguments of a call, parameters of a function, or items of an array.
fn argument_count(node: Node) -> usize {
    match node.kind() {
        Kind::Array => node.children().count(),
        _ if node.is_function_like() => node.params().count(),
        _ => node.arguments().count(),
    }
}

/// The arguments of a call in a slot, or the parameters of a function there.
pub(super) fn arguments_at(node: Node<'_>, slot: Slot) -> impl Iterator<Item = Node<'_>> {
    let params = node.params().enumerate().map(|(position, param)| (position, None, param));
    let arguments = node.arguments().map(|argument| (argument.position, argument.name, argument.value));
    arguments.chain(params).filter_map(move |(position, name, value)| match slot {
        Slot::At(wanted, wanted_name) if !name.map_or(position == wanted, |name| Some(name) == wanted_name) => None,
        Slot::Named(wanted) if name != Some(wanted) => None,
        _ => Some(value),
    })
}

fn has_shape(node: Node, shape: Shape) -> bool {
    let kind = node.kind();
    match shape {
        Shape::Null => kind == Kind::Null,
        Shape::True => kind == Kind::True,
        Shape::False => kind == Kind::False,
        Shape::Int => {
            kind == Kind::Int
                || (kind == Kind::Negate && node.child(0).is_some_and(|number| number.kind() == Kind::Int))
        }
        Shape::Float => kind == Kind::Float,
        Shape::String => kind == Kind::String,
        Shape::Array => kind == Kind::Array,
        Shape::BuiltString => matches!(kind, Kind::Interpolation | Kind::Binary(Operator::Concat)),
        Shape::Closure => node.is_closure(),
        Shape::This => kind == Kind::This,
        Shape::OwnClass => kind == Kind::ClassName(Role::Own),
        Shape::Variable => kind == Kind::Variable,
        Shape::Call => node.is_call(),
        Shape::StaticCall => kind == Kind::StaticCall,
        Shape::Return => kind == Kind::Return,
        Shape::Throw => kind == Kind::Throw,
        Shape::Try => kind == Kind::Try,
        Shape::Catch => kind == Kind::Catch,
        Shape::Condition => matches!(kind, Kind::If | Kind::Ternary),
        Shape::Loop => matches!(kind, Kind::Loop | Kind::Foreach),
        Shape::Param => kind == Kind::Param,
        Shape::ParentClass => kind == Kind::ClassName(Role::Parent),
        Shape::ClassReference => node.named_class().is_some(),
        Shape::Constant => matches!(kind, Kind::Constant | Kind::ClassConstant) && node.named_class().is_none(),
        Shape::Property => matches!(kind, Kind::Property | Kind::StaticProperty),
        Shape::Index => kind == Kind::Index,
        Shape::New => kind == Kind::New,
        Shape::Pair => kind == Kind::Pair,
        Shape::Spread => kind == Kind::Spread,
        Shape::ArrowFunction => kind == Kind::ArrowFunction,
        Shape::DynamicCall => node.keyword() == Some(Keyword::DynamicCall),
        Shape::Function => node.is_function_like(),
        Shape::Exit => node.keyword() == Some(Keyword::Exit),
        Shape::Unset => node.keyword() == Some(Keyword::Unset),
        // Blade's `{{ }}` is kept as an array that stands alone.
        Shape::Echo => kind == Kind::Echo || (kind == Kind::Array && is_statement(node)),
    }
}

/// A pair and an index go by their key. A class fits with or without its namespace.
pub(super) fn is_named<'a>(app: &AppIndex<'a>, node: Node<'a>, names: &Names) -> bool {
    let key = match node.kind() {
        Kind::Pair => node.child(0),
        Kind::Index => node.child(1),
        _ => Some(node),
    };
    let text = key.filter(|key| *key != node).and_then(|key| app.text(key));
    let name = text.as_deref().or_else(|| key.filter(|key| *key == node || key.named_class().is_some())?.label());
    name.is_some_and(|name| {
        names.include(name) || name.rsplit_once('\\').is_some_and(|(_, short)| names.include(short))
    })
}

fn has_modifier(node: Node, modifier: Modifier) -> bool {
    let class = node.enclosing_class().filter(|_| node.kind() == Kind::Class);
    let is = |kind| class.is_some_and(|class| class.kind == kind);
    let has = |flag| node.modifiers().contains(flag);
    match modifier {
        Modifier::Public => node.declaration().is_some_and(|member| member.flags.restriction() == 0),
        Modifier::Protected => has(Flags::PROTECTED),
        Modifier::Private => has(Flags::PRIVATE),
        Modifier::Static => has(Flags::STATIC),
        Modifier::Abstract => has(Flags::ABSTRACT),
        Modifier::Final => has(Flags::FINAL),
        Modifier::Readonly => has(Flags::READONLY),
        Modifier::Optional => has(Flags::OPTIONAL),
        Modifier::Variadic => has(Flags::VARIADIC),
        Modifier::Interface => is(ClassKind::Interface),
        Modifier::Trait => is(ClassKind::Trait),
        Modifier::Enum => is(ClassKind::Enum),
        Modifier::Anonymous => class.is_some() && node.parent().is_some_and(|outer| outer.kind() == Kind::New),
    }
}

/// `class` stands for any class.
fn is_declared_as(node: Node, names: &Names) -> bool {
    node.declared_type().is_some_and(|declared| {
        let mut classes = declared.classes.iter().flat_map(|class| class.names());
        declared.builtin.keywords().any(|keyword| names.include(keyword))
            || classes.any(|class| names.include(&class.text) || names.include("class"))
    })
}

fn sign_of(node: Node) -> Option<Sign> {
    Some(match node.kind() {
        Kind::Assign(None) => Sign::Assign,
        Kind::Assign(Some(operator)) | Kind::Binary(operator) => match operator {
            Operator::Add => Sign::Add,
            Operator::Subtract => Sign::Subtract,
            Operator::Multiply => Sign::Multiply,
            Operator::Divide => Sign::Divide,
            Operator::Modulo => Sign::Modulo,
            Operator::Bitwise => Sign::Bitwise,
            Operator::Concat => Sign::Concat,
            Operator::Coalesce => Sign::Coalesce,
            Operator::And => Sign::And,
            Operator::Or => Sign::Or,
            Operator::Equal => Sign::Equal,
            Operator::NotEqual => Sign::NotEqual,
            Operator::Identical => Sign::Identical,
            Operator::NotIdentical => Sign::NotIdentical,
            Operator::Less => Sign::Less,
            Operator::LessOrEqual => Sign::LessOrEqual,
            Operator::Greater => Sign::Greater,
            Operator::GreaterOrEqual => Sign::GreaterOrEqual,
            Operator::Other => return (node.keyword() == Some(Keyword::Spaceship)).then_some(Sign::Spaceship),
        },
        Kind::Ternary => Sign::Ternary,
        Kind::Not => Sign::Not,
        Kind::Instanceof => Sign::Instanceof,
        Kind::Isset if node.keyword().is_none() => Sign::Isset,
        Kind::Cast(Builtin::STRING) => Sign::ToString,
        Kind::Cast(Builtin::INT) => Sign::ToInt,
        Kind::Cast(Builtin::FLOAT) => Sign::ToFloat,
        Kind::Cast(Builtin::BOOL) => Sign::ToBool,
        Kind::Cast(Builtin::ARRAY) => Sign::ToArray,
        Kind::Cast(Builtin::OBJECT) => Sign::ToObject,
        _ => return None,
    })
}
