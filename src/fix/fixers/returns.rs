//! Whether a function's body is sure to give a type.

use crate::{
    fix::{
        certainty::{is_shared, is_typed_parameter, uses_variables_by_name},
        expression::{is_power, may_be_skipped},
        layout::{open_brace, statements},
    },
    php::{Builtin, Flags, Key, Kind, Member, Node, Operator, Origin, Type},
    semantic::{TypeIn, World, world::Found},
};

/// How many variables and helpers a value is followed through.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    Unknown,
    Yes,
}

/// A declared type that values are held against.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'w, 'a> {
    pub world: &'a World<'a>,
    pub declared: &'w Type,
    /// What `self` and `static` mean in it.
    pub class: Key,
}

impl<'a> Wanted<'_, 'a> {
    pub fn by_body(self, function: Node<'a>) -> Fit {
        if open_brace(function).is_none() { Fit::Yes } else { self.body(function, MAX_DEPTH) }
    }

    pub fn by_value(self, value: Node<'a>) -> Fit {
        self.value(value, MAX_DEPTH)
    }

    fn body(self, function: Node<'a>, depth: usize) -> Fit {
        if function.yields() {
            return self.object(const { Key::of("Generator") });
        }
        let returns = function
            .subtree()
            .filter(|node| node.kind() == Kind::Return && node.enclosing_function() == Some(function));
        let mut values = returns.map(|statement| statement.child(0)).peekable();
        if self.declared.builtin == Builtin::VOID {
            return if values.all(|value| value.is_none()) { Fit::Yes } else { Fit::No };
        }
        let end = match statements(function).last() {
            Some(last) if ends(last) => Fit::Yes,
            // A `switch` may cover all cases, and a call may throw.
            Some(last)
                if values.peek().is_some() && (last.is_call() || matches!(last.kind(), Kind::Switch | Kind::Loop)) =>
            {
                Fit::Unknown
            }
            _ => Fit::No,
        };
        values.map(|value| value.map_or(Fit::No, |value| self.value(value, depth))).fold(end, Fit::min)
    }

    fn value(self, value: Node<'a>, depth: usize) -> Fit {
        if self.declared.builtin.contains(Builtin::MIXED) {
            return Fit::Yes;
        }
        let Some(depth) = depth.checked_sub(1) else { return Fit::Unknown };
        let all = |values: &mut dyn Iterator<Item = Node<'a>>| values.map(|value| self.value(value, depth)).min();
        let reached = || self.world.target(value).map(|(_, found)| found);
        match value.kind() {
            Kind::Ternary if value.child(2).is_some() => all(&mut value.branches()).unwrap_or(Fit::Unknown),
            Kind::Other => all(&mut value.branches()).unwrap_or(Fit::Unknown),
            Kind::Variable => self.variable(value, depth),
            Kind::Assign(None) | Kind::Clone => all(&mut value.children().last().into_iter()).unwrap_or(Fit::Unknown),
            // A negative power is a fraction.
            _ if is_power(value) => self.inferred(value).min(Fit::Unknown),
            // These keep the type of their operands: `'a' | 'b'` is a string.
            Kind::Negate
            | Kind::Binary(Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Bitwise)
            | Kind::Assign(Some(Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Bitwise)) => {
                let operands = all(&mut value.children()).unwrap_or(Fit::Unknown);
                self.inferred(value).min(operands.max(Fit::Unknown))
            }
            // Inference goes by docblocks and by the paths that return something, and neither is a promise.
            Kind::MethodCall | Kind::StaticCall | Kind::Property | Kind::StaticProperty
                if let Some(found) = reached().filter(|found| found.member.declared.is_empty())
                    && let Some(declaration) = found.node() =>
            {
                let is_only_one = self.world.app.declarers(value.key()).len() == 1;
                match declaration.kind() {
                    Kind::Method if open_brace(declaration).is_some() && !may_be_skipped(self.world, value) => {
                        self.body(declaration, depth).min(if is_only_one { Fit::Yes } else { Fit::Unknown })
                    }
                    _ => self.inferred(value).min(Fit::Unknown),
                }
            }
            Kind::FunctionCall
                if let Some(function) =
                    self.world.global(value).filter(|function| function.member.declared.is_empty())
                    && let Some(declaration) = function.declaration =>
            {
                self.body(declaration, depth)
            }
            // The exit codes of a command.
            Kind::ClassConstant
                if value.is_named(&["SUCCESS", "FAILURE", "INVALID"])
                    && reached().is_some_and(|found| found.node().is_none()) =>
            {
                if self.declared.builtin.contains(Builtin::INT) { Fit::Yes } else { Fit::No }
            }
            Kind::Binary(Operator::Coalesce) | Kind::Ternary => {
                // The first value counts only where it is not null, so a null in it does no harm.
                let declared = Type { builtin: self.declared.builtin | Builtin::NULL, ..self.declared.clone() };
                let first = value.child(0).map(|first| Wanted { declared: &declared, ..self }.value(first, depth));
                first.min(all(&mut value.children().skip(1))).unwrap_or(Fit::Unknown)
            }
            _ if self.is_stated(value) => self.inferred(value),
            _ => self.inferred(value).min(Fit::Unknown),
        }
    }

    /// Whether the type of an expression follows from PHP's rules or from a library's word, and not from a guess.
    fn is_stated(self, value: Node<'a>) -> bool {
        let states_type = |member: &Member, is_library: bool| {
            let stated = if member.declared.is_empty() && is_library { &member.documented } else { &member.declared };
            !stated.is_empty() && !stated.builtin.intersects(Builtin::MIXED | Builtin::ELEMENT)
        };
        match value.kind() {
            Kind::Index | Kind::Assign(Some(Operator::Coalesce)) => false,
            Kind::FunctionCall => self.world.global(value).is_some_and(|function| {
                states_type(function.member, function.library.is_some()) || value.is_named(&["app", "resolve"])
            }),
            Kind::MethodCall | Kind::StaticCall | Kind::Property | Kind::StaticProperty => {
                let is_stated = |found: Found| match found.node() {
                    Some(_) => !found.has(Flags::VIRTUAL) && states_type(found.member, false),
                    None => states_type(found.member, true),
                };
                self.world.target(value).is_some_and(|(_, found)| is_stated(found))
                    && (self.declared.builtin.contains(Builtin::NULL) || !may_be_skipped(self.world, value))
            }
            // A child may give a constant another value.
            Kind::ClassConstant if !value.text().starts_with("self") => self.world.app.declarers(value.key()).len() < 2,
            _ => true,
        }
    }

    fn variable(self, read: Node<'a>, depth: usize) -> Fit {
        let scope = read.enclosing_function().unwrap_or(read.file.root());
        let is_filled = |other: Node| other.is_written() && other.assigned_value().is_none();
        let stays_array = self.declared.builtin.intersects(Builtin::ARRAY | Builtin::ITERABLE)
            && scope.all_named(read.key()).any(is_filled);
        let fits = read.origins().into_iter().filter_map(|origin| match origin {
            Origin::Value(id) => Some(self.value(read.file.node(*id), depth)),
            // `$list[] = …` leaves an array an array.
            Origin::Unknown if stays_array => None,
            Origin::Param(..) if is_typed_parameter(read) => Some(self.inferred(read)),
            Origin::Param(..) | Origin::Typed(_) => Some(self.inferred(read).min(Fit::Unknown)),
            _ => Some(Fit::Unknown),
        });
        let is_sure = is_always_set(read)
            && !is_shared(read)
            && !uses_variables_by_name(scope)
            && !scope.all_named(read.key()).any(|other| self.may_be_replaced(other));
        fits.min().unwrap_or(Fit::Unknown).min(if is_sure { Fit::Yes } else { Fit::Unknown })
    }

    /// Whether this use of a variable may let a callee give it another value.
    fn may_be_replaced(self, variable: Node<'a>) -> bool {
        const FILL_AN_ARGUMENT: [&str; 8] =
            ["preg_match", "preg_match_all", "settype", "parse_str", "exec", "sscanf", "fscanf", "similar_text"];
        let Some((call, argument)) = variable.as_argument() else { return false };
        let callee = match call.kind() {
            Kind::FunctionCall if call.is_named(&FILL_AN_ARGUMENT) => return true,
            Kind::FunctionCall => self.world.global(call).map(|function| function.member),
            _ => self.world.target(call).map(|(_, found)| found.member),
        };
        callee
            .and_then(|callee| callee.param_at(argument.position))
            .is_some_and(|param| param.flags.contains(Flags::BY_REFERENCE))
    }

    fn inferred(self, value: Node<'a>) -> Fit {
        let (known, wanted) = (self.world.value(value), self.declared.builtin);
        let vague =
            Builtin::MIXED | Builtin::OBJECT | Builtin::SELF | Builtin::STATIC | Builtin::CALLABLE | Builtin::ELEMENT;
        let allowed = if wanted.contains(Builtin::ITERABLE) { wanted | Builtin::ARRAY } else { wanted };
        let by_builtin = match known.builtin - allowed {
            rest if rest.is_empty() && (known.has_classes() || !known.builtin.is_empty()) => Fit::Yes,
            rest if vague.contains(rest) => Fit::Unknown,
            _ => Fit::No,
        };
        known.classes().map(|class| self.object(class)).fold(by_builtin, Fit::min)
    }

    fn object(self, class: Key) -> Fit {
        let is_static = self.declared.builtin.contains(Builtin::STATIC)
            && (self.world.is_a(class, self.class) || self.world.is_a(self.class, class));
        match self.world.accepts_object(TypeIn(self.declared, self.class), &[class]) {
            _ if is_static => Fit::Yes,
            Some(true) => Fit::Yes,
            Some(false) => Fit::No,
            None => Fit::Unknown,
        }
    }
}

/// Whether some definition of a variable is on every way to this read of it.
fn is_always_set(read: Node) -> bool {
    read.origins().into_iter().any(|origin| match origin {
        Origin::Value(id) => {
            let is_branch = |outer: &Node| {
                outer.is_function_like()
                    || matches!(outer.kind(), Kind::Block | Kind::Catch | Kind::Loop | Kind::Ternary)
            };
            read.file.node(*id).ancestors().find(is_branch).is_none_or(|branch| branch.contains(read))
        }
        other => matches!(other, Origin::Param(..) | Origin::Typed(_)),
    })
}

/// Whether no run gets past this statement.
fn ends(statement: Node) -> bool {
    let is_branch = |node: &Node| matches!(node.kind(), Kind::Block | Kind::Catch);
    let all_branches_end =
        || statement.children().filter(is_branch).all(|branch| branch.children().last().is_some_and(ends));
    match statement.kind() {
        Kind::Return | Kind::Throw => true,
        Kind::If => statement.children().count() % 2 == 1 && all_branches_end(),
        Kind::Try => all_branches_end(),
        _ => false,
    }
}
