//! Makes a member static, or no longer so, together with its uses.

use crate::{
    fix::{context::Context, draft::Draft, imports::mentions, layout::next_code},
    php::{Flags, Key, Kind, Node, Role, Span},
};

fn modifier(declaration: Node, word: &str) -> Option<u32> {
    let span = Span { start: declaration.span().start, end: declaration.focus().start };
    Some(span.start + mentions(declaration.file.text(span), word).last()? as u32)
}

pub(super) fn add_modifier<'a>(draft: &mut Draft<'a>, method: Node<'a>) -> Option<()> {
    let needs_object = |node: Node| node.kind() == Kind::This || node.kind() == Kind::ClassName(Role::Parent);
    (method.kind() == Kind::Method && !method.subtree().any(needs_object)).then_some(())?;
    draft.insert(method.file, modifier(method, "function")?, "static ");
    Some(())
}

pub(super) fn drop_modifier<'a>(draft: &mut Draft<'a>, declaration: Node<'a>) -> Option<()> {
    let start = modifier(declaration, "static")?;
    let end = next_code(declaration.file, start + "static".len() as u32);
    draft.edit(declaration.file, Span { start, end }, "");
    Some(())
}

/// Turns `static::$name` into `$this->name` throughout the class and its descendants.
pub(super) fn use_through_object<'a>(
    draft: &mut Draft<'a>,
    context: &'a Context<'a>,
    declaration: Node<'a>,
    class: Key,
) {
    let (world, name) = (context.start(), declaration.written_name());
    let kind = if declaration.kind() == Kind::Method { Kind::StaticCall } else { Kind::StaticProperty };
    let uses = context.app().nodes_named(declaration.key()).filter(|used| used.kind() == kind);
    for used in uses.filter(|used| world.receiver(*used).classes().any(|receiver| world.is_a(receiver, class))) {
        let is_inside = used.receiver().is_some_and(|class| class.kind() != Kind::ClassName(Role::Expression));
        let is_static = |function: Node| {
            let changes_too = function.is(Kind::Method, declaration.key());
            !changes_too && (function.modifiers().contains(Flags::STATIC) || function.text().starts_with("static"))
        };
        let mut functions = used.ancestors().filter(|outer| outer.is_function_like());
        if !is_inside || functions.any(is_static) {
            let line = used.file.line_of(used.span().start);
            draft.doubt(format!("`{name}` is used at {}:{line}, where there is no object.", used.file.path));
        } else if kind == Kind::StaticProperty {
            draft.replace(used, format!("$this->{name}"));
        }
    }
}
