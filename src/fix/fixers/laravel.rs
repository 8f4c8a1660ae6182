//! Small fixes for the framework's providers, models, views and disks.

use crate::{
    fix::{
        context::Place,
        draft::Draft,
        imports::nodes_in,
        layout::{
            declaration_end, indent_at, indent_unit, name_span, own_line_start, past_comment, prepend, previous_code,
        },
        remedies, rename,
    },
    php::{Key, Kind, MemberKind, Node, PhpFile, Role, Span},
    scan::Clue,
};

/// Makes an override call the method that it replaces, first of all.
pub(super) fn call_parent<'a>(draft: &mut Draft<'a>, Place { node: method, .. }: Place<'a, '_>) -> Option<()> {
    (method.kind() == Kind::Method).then(|| prepend(draft, method, &format!("parent::{}();", method.written_name())))?
}

pub(super) fn paginate_with_bootstrap<'a>(draft: &mut Draft<'a>, Place { context, .. }: Place<'a, '_>) -> Option<()> {
    let mut elsewhere = context.files().filter(|file| file.path.ends_with("/Providers/AppServiceProvider.php"));
    let only_one = || elsewhere.next().filter(|_| elsewhere.next().is_none());
    let file = context.file("app/Providers/AppServiceProvider.php").or_else(only_one)?;
    let provider = file.classes.first()?;
    let call =
        format!("{}::useBootstrap();", draft.class(file.node(provider.node), r"Illuminate\Pagination\Paginator"));
    if let Some(boot) = provider.member(MemberKind::Method, const { Key::of("boot") }) {
        return prepend(draft, file.node(boot.node), &call);
    }
    let (class, unit) = (file.node(provider.node), indent_unit(file));
    let extends_framework = provider.parent.as_ref()?.key == const { Key::of(r"Illuminate\Support\ServiceProvider") };
    let method = format!("public function boot()\n{{\n{unit}{call}\n}}");
    match own_line_start(file, class.span().end - 1) {
        // A new `boot()` would hide that of another parent or of a trait.
        _ if !extends_framework || !provider.traits.is_empty() => return None,
        Some(end) if !provider.members.is_empty() => {
            draft.insert(file, end, method.lines().fold("\n".to_owned(), |text, line| text + unit + line + "\n"));
        }
        _ => prepend(draft, class, &method)?,
    }
    Some(())
}

/// Declares `$keyType` below `$incrementing`.
pub(super) fn string_key_type<'a>(
    draft: &mut Draft<'a>,
    Place { context, node, finding }: Place<'a, '_>,
) -> Option<()> {
    // A trait may not give an inherited property another value.
    let model =
        node.enclosing_class().filter(|model| model.parent.is_some() && finding.site.clue == Clue::StringKey)?;
    let (file, end) = (node.file, declaration_end(node)?);
    let indent = indent_at(file, node.span().start);
    draft.insert(file, past_comment(file, end), format!("\n\n{indent}protected $keyType = 'string';"));
    let table_of = |class| context.target().model(class).and_then(|model| model.table());
    for child in context.app().descendants(model.name.key) {
        let declares = |name: &str| child.class.member(MemberKind::Property, Key::exact(name)).is_some();
        let has_other_table = table_of(child.class.name.key) != table_of(model.name.key);
        if !declares("keyType") && (has_other_table || declares("primaryKey") || declares("incrementing")) {
            draft.doubt(format!("`{}` would inherit the type, and may have another key.", child.class.display_name()));
        }
    }
    Some(())
}

/// Doubles the `@` of text that has become a directive.
pub(super) fn escape_directive<'a>(draft: &mut Draft<'a>, Place { node, finding, .. }: Place<'a, '_>) -> Option<()> {
    let span = finding.site.span;
    let is_bare = node.file.text(span).strip_prefix('@').is_some_and(|name| !name.contains('('));
    is_bare.then(|| draft.insert(node.file, span.start, "@"))
}

pub(super) fn space_after_as<'a>(draft: &mut Draft<'a>, Place { node, finding, .. }: Place<'a, '_>) -> Option<()> {
    let (span, text) = (finding.site.span, node.file.text(finding.site.span));
    let at = text.rfind(" as$").or_else(|| text.rfind(" as["))?;
    draft.insert(node.file, span.start + (at + " as".len()) as u32, " ");
    Some(())
}

/// `Input` was the `Request` facade, but for `get()`, which read the input.
pub(super) fn input_facade<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    draft.throughout_region(place.node, REQUEST, |draft| input_to_request(draft, place))
}

const REQUEST: &str = r"Illuminate\Support\Facades\Request";

fn input_to_request<'a>(draft: &mut Draft<'a>, Place { node, context, .. }: Place<'a, '_>) -> Option<()> {
    let (file, imports) = (node.file, context.imports(node.file, node.span().start));
    let is_use = |other: &Node| {
        other.key() == node.key() && matches!(other.kind(), Kind::ClassName(role) if role != Role::Import)
    };
    for name in nodes_in(file, imports.region).filter(is_use) {
        match name.chained()? {
            call if call.kind() == Kind::StaticCall => {
                let request = draft.class_like(name, REQUEST);
                draft.replace(name, request);
                if call.key() == const { Key::of("get") } {
                    draft.edit(file, name_span(call), "input");
                }
            }
            alias if alias.parent()?.child(0)?.string() == Some("Input") => remedies::remove(draft, name)?,
            _ => return None,
        }
    }
    imports.find(node.key()).into_iter().for_each(|import| draft.drop_import(import.node));
    (!draft.patches.is_empty()).then_some(())
}

/// `$disk->getAdapter()->getPathPrefix()` and `applyPathPrefix($file)` are the disk's own `path()`.
pub(super) fn disk_path<'a>(draft: &mut Draft<'a>, Place { node, context, .. }: Place<'a, '_>) -> Option<()> {
    let is_named = |call: &Node, name: &str| call.is_method_call() && call.key() == Key::of(name);
    let call = if is_named(&node, "getAdapter") { node.chained()? } else { node };
    let adapter = call.receiver().filter(|adapter| is_named(adapter, "getAdapter"))?;
    let first = adapter.receiver().filter(|driver| is_named(driver, "getDriver")).unwrap_or(adapter);
    let world = context.start();
    let disks =
        [r"Illuminate\Contracts\Filesystem\Filesystem", r"Illuminate\Filesystem\FilesystemAdapter"].map(Key::of);
    world
        .receiver(first)
        .classes()
        .find(|class| disks.iter().any(|disk| world.is_a(*class, *disk) || world.acts_as(*class, *disk)))?;
    let (file, start) = (call.file, name_span(first).start);
    match call.written_name().to_ascii_lowercase().as_str() {
        "getpathprefix" => draft.edit(file, Span { start, end: previous_code(file, call.span().end) }, "path('')"),
        "applypathprefix" => {
            // Only from Laravel 9 on does `path()` too drop a slash at the start.
            let is_relative = call.argument(0)?.string().is_some_and(|path| !path.starts_with(['/', '\\']));
            draft.is_compatible = (!is_relative).then_some(false);
            draft.edit(file, Span { start, end: name_span(call).end }, "path")
        }
        _ => return None,
    }
    Some(())
}

/// The rule's messages are looked up under its new name.
pub(super) fn current_password<'a>(draft: &mut Draft<'a>, Place { context, node, .. }: Place<'a, '_>) -> Option<()> {
    rename::string(draft, node, &[("password".to_owned(), "current_password".to_owned())].into())?;
    let is_message = |pair: Node| {
        let key = pair.child(0).filter(|_| pair.kind() == Kind::Pair).and_then(Node::string);
        let is_among_messages =
            || pair.enclosing_function().is_some_and(|method| method.key() == const { Key::of("messages") });
        key.is_some_and(|key| key.ends_with(".password") || (key == "password" && is_among_messages()))
    };
    let lacks_message = |file: &&PhpFile| {
        let is_translation =
            file.path.ends_with("/validation.php") && file.path.split('/').any(|folder| folder == "lang");
        is_translation && file.root().returned_values().any(|lines| lines.item("current_password").is_none())
    };
    if node.file.root().subtree().any(is_message) {
        draft.doubt("A message for the rule `password` must be renamed to `current_password` with it.");
    } else if let Some(file) = context.files().find(lacks_message) {
        draft.doubt(format!("{} needs a line for `current_password` first.", file.path));
    }
    Some(())
}
