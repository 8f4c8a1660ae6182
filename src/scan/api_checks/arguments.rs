//! Calls whose arguments suited the old parameters and do not suit the new ones.

use super::{Break, rule};
use crate::{
    kb::Level,
    php::{Argument, Builtin, Flags, Key, Kind, Member, MemberKind, Node, Param, Type},
    scan::Scanner,
    semantic::{
        guards::is_tested,
        names::{CLOSURE, TO_STRING},
        world::{TypeIn, World},
    },
};

/// One thing wrong with a call.
struct Mismatch {
    /// The argument at fault; none if one is missing.
    position: Option<usize>,
    level: Level,
    text: String,
}

impl<'a> Scanner<'a> {
    /// `callee` gives what the call reaches in a world.
    pub(super) fn check_arguments(
        &self,
        call: Node<'a>,
        old: &Member,
        callee: impl Fn(&World<'a>) -> Option<&'a Member>,
        symbol: &str,
        library: Option<usize>,
    ) -> Option<Break<'a>> {
        let new = callee(self.target()).filter(|new| new.params != old.params)?;
        // Most calls suit the new parameters, and need no look at the old ones.
        if has_spread(call) || mismatches(self.target(), call, old, new).is_empty() {
            return None;
        }
        let earlier = mismatches(self.start(), call, old, old);
        let is_rejected_today = |position: Option<usize>| {
            let argument = position.and_then(|position| Some((old.param_at(position)?, call.argument(position)?)));
            argument.is_some_and(|(param, value)| rejects(self.start(), &param.declared, value, false))
        };
        // A call that does not even suit the old parameters was written for the new ones.
        let has_too_many = call.arguments().count() > old.params.len() && old.variadic().is_none();
        let is_rewritten = has_too_many || call.arguments().any(|argument| is_rejected_today(Some(argument.position)));
        let worst = |world: &World<'a>| {
            let mut found = mismatches(world, call, old, callee(world)?);
            found.retain(|Mismatch { position, .. }| {
                earlier.iter().all(|known| known.position != *position) && !is_rejected_today(*position)
            });
            found.retain(|mismatch| !is_rewritten || mismatch.level == Level::Error);
            found.into_iter().rev().max_by_key(|mismatch| mismatch.level)
        };
        let Mismatch { level, text, .. } = worst(self.target())?;
        let stop = self.first_stop(|world| worst(world).is_some());
        let owner =
            symbol.rsplit('\\').next().and_then(|short| short.split_once("::")).map(|(class, _)| format!("{class}::"));
        let release = self.cause(library, stop);
        let message = format!("{text} in {release}: `{}{}`.", owner.unwrap_or_default(), new.signature());
        Some(Break::new(rule::ARGUMENTS_CHANGED, symbol.to_owned(), call, level, release, message))
    }
}

fn mismatches<'a>(world: &World<'a>, call: Node<'a>, old: &Member, new: &Member) -> Vec<Mismatch> {
    let mut found: Vec<Mismatch> = call
        .arguments()
        .filter_map(|argument| {
            let (level, text) = argument_problem(world, call, argument, old, new)?;
            Some(Mismatch { position: Some(argument.position), level, text })
        })
        .collect();
    if let Some(param) = first_missing(call, new) {
        found.push(Mismatch { position: None, level: Level::Error, text: format!("`${}` is required", param.name) });
    }
    found
}

/// Whether PHP is sure to throw at the call.
pub(super) fn refuses_call<'a>(world: &World<'a>, call: Node<'a>, member: &Member) -> bool {
    let is_refused = |argument: Argument<'a>| match param_for(member, argument) {
        Some(param) if param.declared.is_empty() => false,
        Some(param) => {
            is_literal(argument.value) && rejects(world, &param.declared, argument.value, call.file.strict_types)
        }
        None => argument.name.is_some() && member.variadic().is_none(),
    };
    (first_missing(call, member).is_some() || call.arguments().any(is_refused)) && !has_spread(call)
}

fn has_spread(call: Node) -> bool {
    call.children().any(|argument| argument.kind() == Kind::Spread)
}

fn first_missing<'m>(call: Node, member: &'m Member) -> Option<&'m Param> {
    let is_given = |position: usize, param: &Param| {
        call.arguments()
            .any(|argument| argument.name.map_or(argument.position == position, |name| name == param.name.key))
    };
    let mut required = member.params[..member.required_params()].iter().enumerate();
    required.find(|(position, param)| !is_given(*position, param)).map(|(_, param)| param)
}

fn param_for<'m>(member: &'m Member, argument: Argument) -> Option<&'m Param> {
    member.param_at(argument.name.map_or(Some(argument.position), |name| member.position_of(name))?)
}

/// Its type is what the code says, not what a declaration elsewhere does.
fn is_literal(value: Node) -> bool {
    !matches!(
        value.resolved().kind(),
        Kind::Variable | Kind::Property | Kind::MethodCall | Kind::StaticCall | Kind::FunctionCall
    )
}

fn argument_problem<'a>(
    world: &World<'a>,
    call: Node<'a>,
    argument: Argument<'a>,
    old: &Member,
    new: &Member,
) -> Option<(Level, String)> {
    let number = argument.position + 1;
    let was = param_for(old, argument);
    let Some(param) = param_for(new, argument) else {
        let was = was?;
        let is_default =
            was.default.as_deref().is_some_and(|default| default.eq_ignore_ascii_case(argument.value.text()));
        return match argument.name {
            Some(_) => {
                new.variadic().is_none().then(|| (Level::Error, format!("No parameter is named `${}`", was.name)))
            }
            // What implements an interface may take more than the interface names.
            None if is_default || new.flags.intersects(Flags::VARIADIC | Flags::ABSTRACT) => None,
            None => Some((Level::Warning, format!("Argument {number} (`${}`) is ignored", was.name))),
        };
    };

    // A forwarded call is made from the framework's own file, which does not declare strict types.
    let is_strict = call.file.strict_types && world.target(call).is_none_or(|(_, found)| found.forwarded_to.is_none());
    if was.is_none_or(|was| was.declared != param.declared)
        && rejects(world, &param.declared, argument.value, is_strict)
    {
        let text = format!("Argument {number} (`${}`) must be `{:#}`", param.name, param.declared);
        return Some((if is_literal(argument.value) { Level::Error } else { Level::Warning }, text));
    }
    let refuses_null = |ty: &Type| !ty.is_empty() && !ty.builtin.intersects(Builtin::NULL | Builtin::MIXED);
    if refuses_null(&param.declared)
        && was.is_some_and(|was| !refuses_null(&was.declared))
        && let Some(source) = world.null_source(argument.value).filter(|_| !is_tested(argument.value))
    {
        return Some((Level::Warning, format!("Argument {number} is {source}, and must be `{:#}`", param.declared)));
    }
    let was = was.filter(|was| argument.name.is_none() && was.name != param.name)?;
    // Where the same names only stand in another order, they were mixed up and have been put right.
    let is_relabelled =
        old.params.len() == new.params.len() && new.params.iter().all(|kept| old.position_of(kept.name.key).is_some());
    let has_moved =
        !is_relabelled && (new.position_of(was.name.key).is_some() || old.position_of(param.name.key).is_some());
    let is_same_default =
        was.default.is_some() && was.default == param.default && was.default.as_deref() == Some(argument.value.text());
    let is_of_new_class = world
        .value(argument.value)
        .classes()
        .any(|class| world.accepts_object(TypeIn(&param.declared, Key::NONE), &[class]) == Some(true));
    let is_meant_for_new = is_of_new_class || argument.value.is(Kind::Variable, param.name.key);
    // Laravel takes a value in the place of an operator, as in `where('paid', true)`.
    let is_shorthand = (was.name.key, param.name.key) == const { (Key::exact("value"), Key::exact("operator")) };
    (has_moved && !is_shorthand && !is_same_default && !is_meant_for_new)
        .then(|| (Level::Warning, format!("Argument {number} was `${}` and is `${}`", was.name, param.name)))
}

/// Whether PHP refuses every value that the expression may have.
fn rejects<'a>(world: &World<'a>, ty: &Type, argument: Node<'a>, is_strict: bool) -> bool {
    if ty.is_empty() || ty.builtin.contains(Builtin::MIXED) {
        return false;
    }
    let (value, wanted) = (world.traced_value(argument), ty.builtin);
    let is_vague = value.builtin.intersects(!(Builtin::SCALAR | Builtin::NULL | Builtin::ARRAY));
    if is_vague || (value.builtin.is_empty() && !value.has_classes()) {
        return false;
    }
    let mut accepted = wanted;
    if wanted.contains(Builtin::FLOAT) {
        accepted |= Builtin::INT;
    }
    if wanted.intersects(Builtin::ITERABLE | Builtin::CALLABLE) {
        accepted |= Builtin::ARRAY;
    }
    if wanted.contains(Builtin::CALLABLE) {
        accepted |= Builtin::STRING;
    }
    let coerces_to = |types: Builtin| !is_strict && wanted.intersects(types);
    if coerces_to(Builtin::STRING) || (!is_strict && wanted.contains(Builtin::BOOL)) {
        accepted |= Builtin::SCALAR;
    } else if coerces_to(Builtin::NUMBER) {
        let is_a_word = argument.resolved().string().is_some_and(|text| text.trim().parse::<f64>().is_err());
        accepted |= if is_a_word { Builtin::SCALAR - Builtin::STRING } else { Builtin::SCALAR };
    }
    let takes_object = |class: Key| {
        let has = |method: Key| world.real(class, MemberKind::Method, method).is_some();
        wanted.intersects(Builtin::SELF | Builtin::STATIC)
            || world.accepts_object(TypeIn(ty, Key::NONE), &[class]) != Some(false)
            || (coerces_to(Builtin::STRING) && has(TO_STRING))
            || (wanted.contains(Builtin::CALLABLE) && (class == CLOSURE || has(const { Key::of("__invoke") })))
            // The object may be of a subclass, unless it is made right here.
            || (argument.resolved().kind() != Kind::New && ty.classes.iter().any(|declared| world.is_a(declared.name.key, class)))
    };
    !value.builtin.intersects(accepted) && !value.classes().any(takes_object)
}
