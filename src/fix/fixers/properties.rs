//! Ends the deprecation of a property that its class does not declare.

use crate::{
    fix::{
        context::{Context, Place},
        draft::Draft,
        hierarchy::unread_relative,
        layout::{
            before, declaration_end, indent_at, is_word, name_span, own_line_start, past_comment, prepend,
            previous_code,
        },
        splice::copy,
    },
    php::{ClassKind, Flags, Key, Kind, Member, MemberKind, Name, Node},
    semantic::index::AppClass,
};

/// Nothing lists, compares or serialises the properties of these.
const NEVER_DATA: [Key; 6] = [
    Key::of(r"PHPUnit\Framework\TestCase"),
    Key::of(r"Illuminate\Routing\Controller"),
    Key::of(r"Symfony\Component\Console\Command\Command"),
    Key::of(r"Illuminate\Support\ServiceProvider"),
    Key::of(r"Illuminate\Database\Seeder"),
    Key::of(r"Illuminate\Database\Migrations\Migration"),
];
/// The declared properties of these, and not the others, go to the queue or to browsers.
const REFLECTED: [Key; 2] =
    [Key::of(r"Illuminate\Queue\SerializesModels"), Key::of(r"Illuminate\Contracts\Broadcasting\ShouldBroadcast")];

/// A declared property is there, as null, before it is set, and so shows in JSON, loops and comparisons.
/// Where that could be seen, the class gets `#[AllowDynamicProperties]` instead, which changes nothing.
pub(super) fn declare<'a>(draft: &mut Draft<'a>, Place { node, context, .. }: Place<'a, '_>) -> Option<()> {
    let class = match node.receiver()? {
        this if this.kind() == Kind::This => AppClass { file: node.file, class: node.enclosing_class()? },
        object => context.app().class(context.target().value(object).classes().next()?)?,
    };
    let (file, declaration) = (class.file, class.node());
    if class.class.kind != ClassKind::Class || class.class.flags.contains(Flags::READONLY) {
        return None;
    }
    if !is_unseen(context, class, node) {
        // The node of a class starts at that keyword, after its modifiers.
        let head = before(file, previous_code(file, declaration.span().start));
        let modifier = head
            .rsplit(|c| !is_word(c))
            .next()
            .filter(|word| ["final", "abstract"].iter().any(|known| known.eq_ignore_ascii_case(word)));
        let start = modifier.map_or(declaration.span().start, |word| (head.len() - word.len()) as u32);
        // `new class` has no place for the attribute at the start of its node.
        declaration.parent().filter(|outer| outer.kind() != Kind::New)?;
        // Before PHP 8 this is a comment, which takes the rest of its line.
        let indent = own_line_start(file, start).map_or("", |_| indent_at(file, start));
        draft.insert(file, start, format!("#[\\AllowDynamicProperties]\n{indent}"));
        return Some(());
    }
    // Public and untyped, as PHP made it, and after the others, where PHP listed it.
    let line = format!("public ${};", copy(node.file, name_span(node)));
    match declaration.children().filter(|member| member.kind() == Kind::PropertyDeclaration).last() {
        None => prepend(draft, declaration, &line)?,
        Some(last) => {
            let (end, indent) = (past_comment(file, declaration_end(last)?), indent_at(file, last.span().start));
            draft.insert(file, end, format!("\n{indent}{line}"));
        }
    }
    Some(())
}

/// Whether no code can tell that the property has been declared.
fn is_unseen<'a>(context: &'a Context<'a>, class: AppClass<'a>, write: Node<'a>) -> bool {
    let (world, key, children) =
        (context.target(), class.class.name.key, context.app().descendants(class.class.name.key));
    let looks_at_properties = |relative: &AppClass| {
        let names = ["property_exists", "get_object_vars", "get_class_vars", "__get", "__isset", "ReflectionClass"];
        let is_listed = |this: Node| {
            this.kind() == Kind::This
                && this.parent().is_some_and(|outer| matches!(outer.kind(), Kind::Cast(_) | Kind::Foreach))
        };
        names.iter().any(|name| relative.node().all_named(Key::of(name)).next().is_some())
            || relative.node().subtree().any(is_listed)
    };
    // PHP would hold a child's declaration to the new one.
    let declares_it = |child: &AppClass| world.real(child.class.name.key, MemberKind::Property, write.key()).is_some();
    if children.iter().chain(&context.app().ancestry(key)).any(looks_at_properties)
        || children.iter().any(declares_it)
        || unread_relative(context, class.class, &[write.written_name()]).is_some()
    {
        return false;
    }
    if NEVER_DATA.iter().any(|parent| world.is_a(key, *parent)) {
        return true;
    }
    let Some(constructor) = class.class.member(MemberKind::Method, const { Key::of("__construct") }) else {
        return false;
    };
    let constructor = class.file.node(constructor.node);
    let is_undeclared = |access: &Node| {
        access.kind() == Kind::Property
            && access.is_written()
            && access.receiver().is_some_and(|object| object.kind() == Kind::This)
            && world.real(key, MemberKind::Property, access.key()).is_none()
    };
    // The first write of each must be one that the constructor always makes, which also keeps their order.
    let is_set_first = |access: Node| {
        let first = class.node().all_named(access.key()).find(is_undeclared);
        first.is_some_and(|first| first.assigned_value().is_some() && first.ancestors().nth(1) == Some(constructor))
    };
    let is_promoted = |member: &Member| class.file.node(member.node).kind() == Kind::Param;
    // Until the last of them is set, no other code may get at the object.
    let last_write = constructor.subtree().filter(is_undeclared).last().and_then(Node::parent);
    let lets_object_out =
        |this: Node| this.kind() == Kind::This && this.chained().is_none_or(|access| access.kind() != Kind::Property);
    let mut until_set =
        constructor.subtree().take_while(|part| last_write.is_some_and(|last| part.id < last.subtree_end()));
    // The properties of traits are listed after those of the class.
    let brings_properties = |name: &Name| {
        let lineage = world.lineage(name.key);
        lineage.links.iter().flat_map(|link| link.class.own_keys()).any(|(kind, _)| kind == MemberKind::Property)
    };
    // A library's class may list the declared properties, as mailables and components do.
    let lineage = world.lineage(key);
    let extends_library = lineage.has_unknown_parent
        || lineage
            .links
            .iter()
            .any(|link| link.class.library().is_some() && link.class.header().kind == ClassKind::Class);
    children.is_empty()
        && !extends_library
        && !class.class.traits.iter().any(brings_properties)
        && !until_set.any(lets_object_out)
        && !REFLECTED.iter().any(|parent| world.is_a(key, *parent))
        && !class.class.members.iter().any(is_promoted)
        && !constructor
            .subtree()
            .any(|part| part.kind() == Kind::Return && part.enclosing_function() == Some(constructor))
        && is_set_first(write)
        && class.node().subtree().filter(is_undeclared).all(is_set_first)
}
