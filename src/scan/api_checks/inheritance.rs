//! Would PHP accept this class against its parents, interfaces and traits?

use super::{
    Break,
    compatibility::{Conflict, conflict, trait_property_conflict},
    members::aliases,
    rule,
};
use crate::{
    api::{PHP, Touch},
    kb::Level,
    php::{Class, ClassKind, Flags, Key, MemberKind, Node, TraitRule},
    scan::Scanner,
    semantic::{
        index::AppClass,
        names::CONSTRUCTOR,
        world::{ClassRef, Found, Link, World},
    },
};

struct Violation<'a> {
    /// The class's member; none if it lacks one.
    overriding: Option<Found<'a>>,
    inherited: Found<'a>,
    conflict: Conflict,
}

impl Violation<'_> {
    fn is_about_the_same_as(&self, other: &Self) -> bool {
        let (a, b) = (self.inherited.member, other.inherited.member);
        a.name == b.name && a.kind == b.kind
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn check_declaration(&self, node: Node<'a>, breaks: &mut Vec<Break<'a>>) {
        let Some(class) = node.enclosing_class().map(|class| AppClass { file: node.file, class }) else { return };
        // A second declaration of a name, as in the `else` of a version test, is not the one that the index holds.
        let is_indexed =
            matches!(self.target().class(node.key()), Some(ClassRef::App(overriding)) if overriding.node() == node);
        if !is_indexed || self.target().lineage(node.key()).links.iter().all(|link| link.class.library().is_none()) {
            return;
        }
        let found = violations(self.target(), class);
        for (position, violation) in found.iter().enumerate() {
            if !found[..position].iter().any(|earlier| earlier.is_about_the_same_as(violation)) {
                breaks.extend(self.describe(class, violation));
            }
        }
        let members =
            class.class.members.iter().filter(|member| self.changes.touch(member.kind, member.name.key) > Touch::None);
        let members =
            members.filter(|member| found.iter().all(|violation| violation.inherited.member.name != member.name));
        breaks.extend(members.filter_map(|member| self.check_override(class, member)));
    }

    fn describe(&self, class: AppClass<'a>, violation: &Violation<'a>) -> Option<Break<'a>> {
        let Violation { overriding, inherited, conflict } = violation;
        let is_broken =
            |world: &World<'a>| violations(world, class).iter().any(|other| other.is_about_the_same_as(violation));
        let theirs = if inherited.node().is_some() { overriding.unwrap_or(*inherited) } else { *inherited };
        let library = theirs.owner.library();
        // Against PHP's own classes, what is already so today evidently does not stop the app.
        if library.is_some_and(|library| self.api.library(library).name == PHP) && is_broken(self.start()) {
            return None;
        }
        // A package that was read only as a background answers for its own members, and runs with what it declares today.
        let is_background =
            |found: &Found| found.owner.library().is_some_and(|library| self.api.layers()[library].is_background);
        if overriding.as_ref().is_some_and(is_background) || (is_background(inherited) && is_broken(self.start())) {
            return None;
        }
        let stop = self.first_stop(is_broken);
        let release = self.cause(library, stop);
        let expected = match inherited.member.kind {
            MemberKind::Method => format!("{}::{}", inherited.owner.header().name, inherited.member.signature()),
            _ => inherited.symbol(),
        };
        let node = overriding.and_then(Found::node).unwrap_or(class.node());
        let (rule, level, message) = match (overriding, conflict) {
            // What a trait from elsewhere has given so far, it goes on giving. A newly demanded method it hardly has.
            (None, _) if self.target().lineage(class.class.name.key).has_unknown_trait => {
                let was_bound = self.start().lineage(class.class.name.key).contains(inherited.owner.key());
                if !was_bound || is_broken(self.start()) {
                    return None;
                }
                let name = class.class.display_name();
                let message = format!("`{name}` must implement `{expected}` in {release}, unless a trait does.");
                (rule::ABSTRACT_METHOD_MISSING, Level::Warning, message)
            }
            (None, _) => {
                let message = format!("`{}` must implement `{expected}` in {release}.", class.class.display_name());
                (rule::ABSTRACT_METHOD_MISSING, Level::Error, message)
            }
            (Some(overriding), Conflict::Fatal(reason)) => {
                let message =
                    format!("`{}` does not fit `{expected}` in {release}: {reason}.", overriding.short_symbol());
                (rule::OVERRIDE_INCOMPATIBLE, Level::Error, message)
            }
            (Some(overriding), Conflict::TentativeReturnType) => {
                if overriding.node()?.attribute(const { Key::of("ReturnTypeWillChange") }).is_some() {
                    return None;
                }
                let message = format!(
                    "`{}` is deprecated in {release} without the return type of `{expected}`.",
                    overriding.short_symbol()
                );
                (rule::RETURN_TYPE_MISSING, Level::Warning, message)
            }
        };
        let mut found = Break::new(rule, theirs.symbol(), node, level, release, message);
        found.is_left_over = is_broken(&self.worlds[0]);
        found.symbols.extend(aliases(self.target(), class.class.name.key, theirs));
        Some(found)
    }
}

/// What PHP would object to, where a library is one side of it.
fn violations<'a>(world: &World<'a>, class: AppClass<'a>) -> Vec<Violation<'a>> {
    let (header, key) = (class.class, class.class.name.key);
    let lineage = world.lineage(key);
    let parent = header.parent.as_ref().map(|parent| world.lineage(parent.key));
    let is_new_here = |link: &Link| parent.as_ref().is_none_or(|parent| !parent.contains(link.class.key()));
    let mut found = Vec::new();
    let mut compare = |overriding: Found<'a>, inherited: Found<'a>| {
        if (overriding.node().is_none() || inherited.node().is_none())
            && !std::ptr::eq(overriding.member, inherited.member)
        {
            found.extend(conflict(world, overriding, inherited).map(|conflict| Violation {
                overriding: Some(overriding),
                inherited,
                conflict,
            }));
        }
    };

    let class_links = || lineage.links.iter().copied().take_while(|link| link.host == key);
    for link in class_links() {
        let Some(parent) = &header.parent else { break };
        for (kind, name) in link.class.own_keys() {
            if let Some(inherited) = nearest_in_library(world, parent.key, kind, name)
                && let Some(overriding) = world.real(key, kind, name).filter(|overriding| overriding.owner.key() == link.class.key())
                // An alias may give a trait's method another visibility, and a trait's property may repeat the parent's.
                && (link.class.key() == key || (kind == MemberKind::Method && !is_adapted(header, overriding)))
            {
                compare(overriding, inherited);
            }
        }
    }

    let is_concrete =
        matches!(header.kind, ClassKind::Class | ClassKind::Enum) && !header.flags.contains(Flags::ABSTRACT);
    let parent_is_abstract = parent
        .as_ref()
        .and_then(|parent| parent.links.first())
        .is_some_and(|link| link.class.header().flags.contains(Flags::ABSTRACT));
    let is_given = |overriding: Found| !overriding.has(Flags::ABSTRACT) || !is_concrete;
    let mut missing = Vec::new();
    for &link in lineage.links.iter().skip(1) {
        let is_new = is_new_here(&link);
        let is_given_by_php = const { [Key::of("UnitEnum"), Key::of("BackedEnum")] }.contains(&link.class.key());
        if is_given_by_php || !(is_new || (is_concrete && parent_is_abstract)) {
            continue;
        }
        for demanded in link.class.abstract_members().into_iter().map(|member| Found::new(link, member)) {
            match world.real(key, MemberKind::Method, demanded.member.name.key) {
                Some(overriding) if is_given(overriding) && is_new && !is_adapted(header, overriding) => {
                    compare(overriding, demanded)
                }
                Some(overriding) if is_given(overriding) => {}
                _ if is_concrete && !lineage.has_unknown_parent && demanded.node().is_none() => {
                    missing.push(Violation {
                        overriding: None,
                        inherited: demanded,
                        conflict: Conflict::Fatal(String::new()),
                    });
                }
                _ => {}
            }
        }
    }
    found.extend(missing);
    found.extend(trait_clashes(world, header, &class_links().collect::<Vec<_>>()));
    found
}

/// What a class inherits, looking past the app's own overrides: when those must change, so must theirs.
fn nearest_in_library<'a>(world: &World<'a>, parent: Key, kind: MemberKind, name: Key) -> Option<Found<'a>> {
    let nearest = world.real(parent, kind, name)?;
    let lineage = world.lineage(parent);
    let in_library =
        lineage.links.iter().filter(|link| link.class.library().is_some() && link.class.key() == link.host);
    let is_hidden = nearest.node().is_some() && name != CONSTRUCTOR;
    Some(in_library.take(is_hidden.into()).find_map(|link| world.real(link.host, kind, name)).unwrap_or(nearest))
}

fn is_adapted(class: &Class, method: Found) -> bool {
    method.owner.key() != class.name.key
        && class
            .trait_rules
            .iter()
            .any(|rule| matches!(rule, TraitRule::Alias { alias, .. } if *alias == method.member.name))
}

/// A member of a library's trait that the class, or another of its traits, declares too.
fn trait_clashes<'a>(world: &World<'a>, class: &Class, links: &[Link<'a>]) -> Vec<Violation<'a>> {
    let mut clashes = Vec::new();
    for &theirs in links.iter().filter(|link| link.class.library().is_some()) {
        for &mine in links.iter().filter(|link| link.class.library().is_none()) {
            let is_above = || world.is_a(mine.class.key(), theirs.class.key());
            for member in mine
                .class
                .header()
                .members
                .iter()
                .filter(|member| !member.flags.intersects(Flags::VIRTUAL | Flags::ABSTRACT))
            {
                let Some(other) = theirs.class.member(member.kind, member.name.key) else { continue };
                let (overriding, inherited) = (Found::new(mine, member), Found::new(theirs, other));
                let is_settled = || {
                    let excludes =
                        |rule: &TraitRule| matches!(rule, TraitRule::Exclude { method, .. } if *method == member.name);
                    class.member(member.kind, member.name.key).is_some()
                        || links.iter().flat_map(|link| &link.class.header().trait_rules).any(excludes)
                };
                let reason = match member.kind {
                    _ if other.flags.intersects(Flags::VIRTUAL | Flags::ABSTRACT) => None,
                    MemberKind::Property => trait_property_conflict(world, overriding, inherited),
                    MemberKind::Method if !is_above() && !is_settled() => Some(format!(
                        "`{}` uses both traits, and must choose one with `insteadof`",
                        class.display_name()
                    )),
                    _ => None,
                };
                clashes.extend(reason.map(|reason| Violation {
                    overriding: Some(overriding),
                    inherited,
                    conflict: Conflict::Fatal(reason),
                }));
            }
        }
    }
    clashes
}
