//! Gives a class further traits and interfaces.

use super::{
    context::Place,
    draft::Draft,
    layout::{indent_at, mark_at, name_span, own_line_start, past_comment, prepend},
};
use crate::php::{ClassKind, Key, Kind, MemberKind, Node, Role};

pub(super) fn adopt<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>, names: &[String]) -> Option<()> {
    let (world, class) = (place.context.target(), place.node.enclosing_class()?);
    let declaration = place.node.file.node(class.node);
    (class.kind == ClassKind::Class).then_some(())?;
    for name in names.iter().filter(|name| !world.is_a(class.name.key, Key::of(name))) {
        let adopted = world.class(Key::of(name))?;
        let spelled = draft.class(declaration, name);
        if adopted.header().kind == ClassKind::Interface {
            implement(draft, declaration, &spelled)?;
            continue;
        }
        // A trait's method takes the place of the parent's.
        let hides = |(kind, key): (MemberKind, Key)| {
            let inherited = class.parent.as_ref().and_then(|parent| world.real(parent.key, kind, key));
            inherited.is_some_and(|found| found.owner.header().kind == ClassKind::Class)
        };
        (!adopted.own_keys().into_iter().any(hides)).then_some(())?;
        use_trait(draft, declaration, &spelled)?;
    }
    (!draft.patches.is_empty()).then_some(())
}

fn last_named(class: Node<'_>, role: Role) -> Option<Node<'_>> {
    class.children().filter(|child| child.kind() == Kind::ClassName(role)).last()
}

fn implement<'a>(draft: &mut Draft<'a>, class: Node<'a>, interface: &str) -> Option<()> {
    let (at, joint) = match (last_named(class, Role::Implements), last_named(class, Role::Extends)) {
        (Some(last), _) => (last.span().end, ","),
        (None, Some(parent)) => (parent.span().end, " implements"),
        (None, None) if class.enclosing_class()?.name.text.contains('@') => return None,
        (None, None) => (name_span(class).end, " implements"),
    };
    draft.insert(class.file, at, format!("{joint} {interface}"));
    Some(())
}

fn use_trait<'a>(draft: &mut Draft<'a>, class: Node<'a>, name: &str) -> Option<()> {
    let file = class.file;
    let last_end = last_named(class, Role::UsesTrait).and_then(|last| mark_at(file, last.span().end, ';'));
    let statement_start = |end: u32| file.source[..end as usize].rfind("use").map(|start| start as u32);
    match last_end.and_then(|end| Some((end, statement_start(end).filter(|at| own_line_start(file, *at).is_some())?))) {
        Some((end, start)) => {
            draft.insert(file, past_comment(file, end + 1), format!("\n{}use {name};", indent_at(file, start)));
            Some(())
        }
        None => prepend(draft, class, &format!("use {name};")),
    }
}
