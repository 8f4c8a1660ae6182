//! Changes that must reach a whole family of classes: a member with its overrides and its callers.

use super::{
    context::{Context, Place},
    draft::Draft,
    layout::{is_blade, name_span},
};
use crate::{
    php::{Builtin, Class, ClassKind, Key, KeySet, Kind, MemberKind, Node, Role, TraitRule},
    semantic::{
        index::AppClass,
        world::{ClassRef, Found},
    },
};

/// A file that no edit can reach, and that names a class or one of its descendants, and these words.
pub(super) fn unread_relative<'a>(context: &'a Context<'a>, class: &Class, words: &[&str]) -> Option<&'a str> {
    let with = |name: &str| context.unread_file_with(&[&[name], words].concat());
    context.unread_file_with(words)?;
    with(class.name.short())
        .or_else(|| context.app().descendants(class.name.key).iter().find_map(|child| with(child.class.name.short())))
}

/// The app's declarations that PHP holds to the signature of this method or property.
pub(super) fn overrides<'a>(context: &'a Context<'a>, declaration: Node<'a>, kind: MemberKind) -> Vec<Found<'a>> {
    let (world, Some(class)) = (context.target(), declaration.enclosing_class()) else { return Vec::new() };
    // A class that uses a trait may replace its methods freely, but that class's children may not.
    let is_held = |descendant: &AppClass| {
        class.kind != ClassKind::Trait
            || descendant.class.parent.as_ref().is_some_and(|parent| world.is_a(parent.key, class.name.key))
    };
    let mut seen = std::collections::HashSet::from([declaration]);
    let members = context.app().descendants(class.name.key).into_iter().filter(is_held);
    let members = members.filter_map(|descendant| world.real(descendant.class.name.key, kind, declaration.key()));
    members.filter(|found| found.node().is_some_and(|node| seen.insert(node))).collect()
}

/// Whether a node declares or uses a member of this kind.
fn is_about(node: Node, kind: MemberKind) -> bool {
    match node.kind() {
        Kind::Method | Kind::MethodCall | Kind::StaticCall => kind == MemberKind::Method,
        Kind::PropertyDeclaration | Kind::Property | Kind::StaticProperty => kind == MemberKind::Property,
        _ => false,
    }
}

/// Whether it declares the member, or uses it on `$this`, `self`, `static` or `parent`.
fn is_on_own_class(node: Node) -> bool {
    node.receiver()
        .is_none_or(|receiver| matches!(receiver.kind(), Kind::This | Kind::ClassName(Role::Own | Role::Parent)))
}

/// The classes that share one member with this class, through parents, children, interfaces and traits.
fn family<'a>(context: &'a Context<'a>, class: Key, kind: MemberKind, member: Key) -> KeySet {
    let (mut family, mut pending) = (KeySet::from_iter([class]), vec![class]);
    let has_part =
        |class: &AppClass| class.node().all_named(member).any(|node| is_about(node, kind) && is_on_own_class(node));
    while let Some(relative) = pending.pop() {
        let lineage = context.start().lineage(relative);
        let ancestors = lineage.links.iter().filter_map(|link| context.app().class(link.class.key())).filter(has_part);
        let relatives = ancestors.chain(context.app().children_of(relative).iter().copied());
        pending.extend(relatives.map(|other| other.class.name.key).filter(|other| family.insert(*other)));
    }
    family
}

/// Renames a property or method of the app's, with its overrides and all its uses.
pub(super) fn rename_member<'a>(
    draft: &mut Draft<'a>,
    Place { context, node, .. }: Place<'a, '_>,
    new: &str,
) -> Option<()> {
    let kind = if node.kind() == Kind::Method { MemberKind::Method } else { MemberKind::Property };
    let (world, old) = (context.start(), node.written_name());
    let family = family(context, node.enclosing_class()?.name.key, kind, node.key());
    let is_promoted = |found: Found| found.node().is_some_and(|declaration| declaration.kind() == Kind::Param);
    let is_in_the_way = |&class: &Key| {
        world.real(class, kind, kind.name(new).key).is_some_and(|found| found.node().is_some())
            || world.real(class, kind, node.key()).is_some_and(is_promoted)
    };
    let relatives = || family.iter().filter_map(|class| context.app().class(*class));
    let uses_new_name = |relative: AppClass| {
        relative.node().all_named(kind.name(new).key).any(|other| is_about(other, kind) && is_on_own_class(other))
    };
    if family.iter().any(is_in_the_way) || (kind == MemberKind::Property && relatives().any(uses_new_name)) {
        return None;
    }
    let names_it = |rule: &TraitRule| {
        let (TraitRule::Alias { method, .. } | TraitRule::Exclude { method, .. }) = rule;
        method.key == node.key() || matches!(rule, TraitRule::Alias { alias, .. } if alias.key == node.key())
    };
    if let Some(user) = relatives()
        .filter(|relative| relative.class.trait_rules.iter().any(names_it))
        .min_by_key(|user| &user.file.path)
    {
        draft.doubt(format!("`{}` names `{old}` where it uses a trait.", user.class.display_name()));
    }
    let is_inside = |other: Node| other.enclosing_class().is_some_and(|class| family.contains(&class.name.key));
    for file in context.sources.files_where(|file| file.problem.is_none() && file.mentions(old)) {
        let place = |other: Node| format!("{}:{}", file.path, file.line_of(other.span().start));
        for other in file.root().all_named(node.key()) {
            if other.kind() == Kind::Variable && kind == MemberKind::Property && is_blade(file) {
                draft.doubt(format!("The view at {} may get `${old}` from this property.", place(other)));
            } else if !is_about(other, kind) {
                continue;
            } else if is_on_own_class(other) && other.enclosing_class().is_some() {
                is_inside(other).then(|| draft.edit(file, name_span(other), new));
                continue;
            }
            let object = world.receiver(other);
            // A class without the member may hand the use on, as `$jobs->map` does.
            let may_be_kin = |class: Key| {
                world.real(class, kind, node.key()).is_none()
                    || family.iter().any(|relative| world.is_a(*relative, class))
            };
            let is_open = !object.has_classes() || object.builtin.intersects(Builtin::MIXED | Builtin::OBJECT);
            if object.has_classes() && object.classes().all(|class| family.contains(&class)) {
                draft.edit(file, name_span(other), new);
            } else if is_open || object.classes().any(may_be_kin) {
                draft
                    .doubt(format!("`{old}` is also used at {}, on an object whose class is not known.", place(other)));
            }
        }
        if let Some(name) = file.root().subtree().find(|string| may_name_member(*string, old)) {
            draft.doubt(format!("The string at {} may name `{old}` too.", place(name)));
        }
    }
    draft.doubt_if_unread(&[old]);
    Some(())
}

/// Whether a string may stand for the member, as in `method_exists($job, 'name')`, `'Job@name'` or `'job.name'`.
fn may_name_member(string: Node, member: &str) -> bool {
    let lists_members = |array: Node| matches!(array.kind(), Kind::Cast(_)) || array.is_named(&["get_*_vars"]);
    let is_key = |outer: Node| match outer.kind() {
        Kind::Index => !outer.child(0).map(Node::resolved).is_some_and(lists_members),
        kind => kind == Kind::Pair && outer.child(0) == Some(string),
    };
    string
        .string()
        .is_some_and(|text| text.rsplit(['@', ':', '.']).next().is_some_and(|name| name.eq_ignore_ascii_case(member)))
        && !string.parent().is_some_and(is_key)
}

/// Why a call of a library's method may reach other code under a new name: a class of the app's declares one of the two.
pub(super) fn rival_of_call<'a>(context: &'a Context<'a>, call: Node<'a>, new: &str) -> Option<String> {
    let (world, new_key) = (context.start(), Key::of(new));
    let skips_children = call.receiver()?.kind() == Kind::ClassName(Role::Parent);
    let is_reached = |declarer: &Key| {
        let reaches = |class| world.is_a(class, *declarer) || (!skips_children && world.is_a(*declarer, class));
        world.receiver(call).classes().any(reaches)
    };
    // A true override of the new method is what the old one led to, unless this very call is in it. PHP's own
    // classes lead to no override.
    let is_in_library = |class| {
        let is_written_in_php = |library: ClassRef| library.library().is_some() && !library.header().name.is_global();
        let declares = |library: ClassRef| library.member(MemberKind::Method, new_key).is_some();
        world.lineage(class).links.iter().any(|link| is_written_in_php(link.class) && declares(link.class))
    };
    let is_override = world.receiver(call).classes().all(is_in_library)
        && !call.ancestors().any(|outer| outer.is(Kind::Method, new_key));
    let mut names = [(call.key(), call.written_name())].into_iter().chain((!is_override).then_some((new_key, new)));
    let rival = names.find_map(|(key, name)| {
        let declarers = context.app().declarers(key).iter().filter(|declarer| is_reached(declarer));
        let mut classes = declarers.filter_map(|declarer| context.app().class(*declarer));
        Some((classes.find(|class| class.class.member(MemberKind::Method, key).is_some())?, name))
    });
    rival.map(|(class, name)| format!("`{}` has a `{name}()` of its own.", class.class.display_name()))
}
