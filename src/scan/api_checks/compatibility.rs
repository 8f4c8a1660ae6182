//! PHP's rules for a member that takes the place of an inherited one.

use crate::{
    php::{Builtin, ClassKind, Flags, Kind, MemberKind, Param, Type},
    semantic::{
        names::{CONSTRUCTOR, TO_STRING},
        world::{Found, TypeIn, World},
    },
};

pub(in crate::scan) enum Conflict {
    /// A fatal error, for this reason.
    Fatal(String),
    /// One of PHP's own methods has a return type that overrides may, for now, leave out.
    TentativeReturnType,
}

pub(in crate::scan) fn conflict(world: &World, overriding: Found, inherited: Found) -> Option<Conflict> {
    let fatal = |reason: String| Some(Conflict::Fatal(reason));
    let is_abstract = inherited.has(Flags::ABSTRACT);
    let is_constructor = overriding.member.name.key == CONSTRUCTOR;
    if inherited.has(Flags::PRIVATE) && !is_abstract && !(is_constructor && inherited.has(Flags::FINAL)) {
        return None;
    }
    if inherited.has(Flags::FINAL) {
        return fatal("it is final".to_owned());
    }
    if is_constructor && !is_abstract {
        return None;
    }
    if overriding.has(Flags::STATIC) != inherited.has(Flags::STATIC) {
        return fatal(format!("it must {}be static", if overriding.has(Flags::STATIC) { "not " } else { "" }));
    }
    let is_traits_demand =
        is_abstract && inherited.owner.header().kind == ClassKind::Trait && inherited.host == overriding.host;
    if overriding.member.flags.restriction() > inherited.member.flags.restriction() && !is_traits_demand {
        return fatal(format!("it must be {}", inherited.member.flags.visibility()));
    }
    match overriding.member.kind {
        MemberKind::Method => parameter_conflict(world, overriding, inherited)
            .map(Conflict::Fatal)
            .or_else(|| return_conflict(world, overriding, inherited)),
        MemberKind::Property => property_conflict(world, overriding, inherited).map(Conflict::Fatal),
        _ => {
            let (mine, theirs) = (declared(overriding), declared(inherited));
            let is_narrower = !mine.0.is_empty() && world.is_subtype(mine, theirs) != Some(false);
            (!theirs.0.is_empty() && !is_narrower)
                .then(|| Conflict::Fatal(format!("its type must be `{:#}`", theirs.0)))
        }
    }
}

fn declared(found: Found) -> TypeIn {
    TypeIn(&found.member.declared, found.host)
}

fn parameter_conflict(world: &World, overriding: Found, inherited: Found) -> Option<String> {
    let (mine, theirs) = (overriding.member, inherited.member);
    let takes_anything = |param: &Param| param.declared.is_empty() || param.declared.builtin.contains(Builtin::MIXED);
    for position in 0..mine.params.len().max(theirs.params.len()) {
        let Some(expected) = theirs.param_at(position) else { break };
        let Some(param) = mine.param_at(position) else { return Some(format!("it lacks `{expected:#}`")) };
        if param.flags.contains(Flags::BY_REFERENCE) != expected.flags.contains(Flags::BY_REFERENCE) {
            return Some(format!("`${}` differs in being passed by reference", param.name));
        }
        if takes_anything(param) {
            continue;
        }
        if expected.declared.is_empty() {
            return Some(format!("`${}` must have no type", param.name));
        }
        if world.is_subtype(TypeIn(&expected.declared, inherited.host), TypeIn(&param.declared, overriding.host))
            == Some(false)
        {
            return Some(format!("`${}` must accept `{:#}`", param.name, expected.declared));
        }
    }
    if let Some(rest) = theirs.variadic().filter(|_| mine.variadic().is_none()) {
        return Some(format!("it lacks `{rest:#}`"));
    }
    let required = mine.required_params();
    (required > theirs.required_params()).then(|| format!("`${}` must be optional", mine.params[required - 1].name))
}

fn return_conflict(world: &World, overriding: Found, inherited: Found) -> Option<Conflict> {
    if inherited.has(Flags::BY_REFERENCE) && !overriding.has(Flags::BY_REFERENCE) {
        return Some(Conflict::Fatal("it must return by reference".to_owned()));
    }
    let (mut mine, theirs) = (declared(overriding), declared(inherited));
    let string = Type { builtin: Builtin::STRING, ..Type::default() };
    if mine.0.is_empty() && overriding.member.name.key == TO_STRING {
        mine.0 = &string;
    }
    if theirs.0.is_empty() || (!mine.0.is_empty() && world.is_subtype(mine, theirs) != Some(false)) {
        return None;
    }
    Some(if inherited.has(Flags::TENTATIVE) {
        Conflict::TentativeReturnType
    } else {
        Conflict::Fatal(format!("its return type must be `{:#}`", theirs.0))
    })
}

fn property_conflict(world: &World, overriding: Found, inherited: Found) -> Option<String> {
    if overriding.has(Flags::READONLY) != inherited.has(Flags::READONLY) {
        return Some(format!("it must {}be readonly", if overriding.has(Flags::READONLY) { "not " } else { "" }));
    }
    let (mine, theirs) = (declared(overriding), declared(inherited));
    let differs = |a, b| world.is_subtype(a, b) == Some(false);
    match (mine.0.is_empty(), theirs.0.is_empty()) {
        (true, true) => None,
        (false, true) => Some("it must have no type".to_owned()),
        (is_untyped, false) => (is_untyped || differs(mine, theirs) || differs(theirs, mine))
            .then(|| format!("its type must be `{:#}`", theirs.0)),
    }
}

/// A class and a trait that it uses may both declare a property only if they declare it alike.
pub(super) fn trait_property_conflict(world: &World, overriding: Found, in_trait: Found) -> Option<String> {
    let (mine, theirs) = (overriding.member, in_trait.member);
    if mine.flags.restriction() != theirs.flags.restriction()
        || overriding.has(Flags::STATIC) != in_trait.has(Flags::STATIC)
    {
        let is_static = if in_trait.has(Flags::STATIC) { " static" } else { "" };
        return Some(format!("the trait declares it as `{}{is_static}`", theirs.flags.visibility()));
    }
    let is_promoted = overriding.node().is_some_and(|node| node.kind() == Kind::Param);
    let values_differ = mine.default != theirs.default && !is_promoted;
    let value = theirs.default.as_ref().map_or("another value".to_owned(), |value| format!("`{value}`"));
    property_conflict(world, overriding, in_trait)
        .or_else(|| values_differ.then(|| format!("the trait gives it {value}; set it in the constructor")))
}
