//! Moves the seeders into `Database\Seeders`, all of them or none.

use std::rc::Rc;

use crate::{
    fix::{
        context::{Context, Place},
        draft::Draft,
        imports::{Import, short_name},
        layout::{is_blade, is_magic_constant, opening_tag, own_line_end},
        manifest::ManifestEdit,
        splice::{Edit, copy_edited, uses_crlf},
    },
    php::{Key, KeyMap, Kind, Node, Operator, PhpFile, Role, Span},
};

const NAMESPACE: &str = r"Database\Seeders";
const FOLDER: &str = "database/seeders";
const OLD_FOLDER: &str = "database/seeds";

pub(super) fn move_all<'a>(Place { context, node, .. }: Place<'a, '_>) -> Option<Rc<Draft<'a>>> {
    // A package's seeders, say, are not the app's to move.
    if node.kind() == Kind::Class && name_in_folder(node.file).is_none() {
        return None;
    }
    context.shared.seeders.get_or_init(|| draft(context)).clone()
}

fn name_in_folder(file: &PhpFile) -> Option<&str> {
    let rest = file.path.strip_prefix(OLD_FOLDER).or_else(|| file.path.strip_prefix(FOLDER))?;
    rest.strip_prefix('/')?
        .strip_suffix(".php")
        .filter(|_| file.namespaces.is_empty() || file.path.starts_with(OLD_FOLDER))
}

fn draft<'a>(context: &'a Context<'a>) -> Option<Rc<Draft<'a>>> {
    let seeders: Vec<(&str, &PhpFile)> =
        context.files().filter_map(|file| Some((name_in_folder(file)?, file))).collect();
    let names: KeyMap<String> =
        seeders.iter().map(|(name, _)| (Key::of(name), format!("{NAMESPACE}\\{name}"))).collect();
    let skipped = context.sources.skipped.iter().map(|skipped| &skipped.file);
    let mut unread = skipped.chain(context.sources.excluded.files().map(|file| &file.path));
    if names.len() < seeders.len().max(1) || unread.any(|path| path.starts_with(OLD_FOLDER)) {
        return None;
    }
    let mut draft = Draft::new(context);
    for &(name, file) in &seeders {
        let path = format!("{FOLDER}/{name}.php");
        let is_simple = matches!(&file.classes[..], [class] if class.name.text == name)
            && file.globals.is_empty()
            && file.namespaces.is_empty();
        let is_placed = |node: Node| is_magic_constant(node, &["__DIR__", "__FILE__"]) || names_folder(node);
        let must_stay = || file.root().subtree().any(is_placed) || context.file(&path).is_some();
        if !is_simple || (path != file.path && must_stay()) || context.unread_file_with(&[name]).is_some() {
            return None;
        }
        draft.deleted.push(file);
        draft.written.push((path, namespaced(context, file, &names)?));
    }
    // The folder, a part of a name and nearly every whole name have this in them.
    const STEM: &str = "seed";
    let other_names = seeders.iter().map(|(name, _)| *name).filter(|name| !name.to_ascii_lowercase().contains(STEM));
    let words: Vec<&str> = std::iter::once(STEM).chain(other_names).collect();
    let may_refer = |file: &PhpFile| name_in_folder(file).is_none() && words.iter().any(|word| file.mentions(word));
    for file in context.sources.files_where(may_refer) {
        if file.root().subtree().any(names_folder) {
            return None;
        }
        follow(&mut draft, context, file, &names)?;
    }
    draft.manifest.push(ManifestEdit::Autoload {
        namespace: r"Database\Seeders\",
        folder: FOLDER,
        old_folder: Some(OLD_FOLDER),
    });
    draft.finish()
}

/// Whether a string may lead to the seeders' files. Data files stay where they are.
fn names_folder(node: Node) -> bool {
    let text = node.string().or_else(|| (node.kind() == Kind::Interpolation).then(|| node.text().trim_matches('"')));
    let Some((above, below)) = text.and_then(|text| text.split_once("seeds")) else { return false };
    let is_for_path = || node.as_argument().is_some_and(|(call, _)| call.is_named(&["database_path", "databasePath"]));
    let is_folder = match above {
        "" => below.starts_with('/') || is_for_path(),
        _ => above == "/" || above.ends_with("database/") || above.ends_with("../"),
    };
    let extension = below.rsplit_once('.').map(|(_, extension)| extension);
    let is_data = extension.is_some_and(|extension| extension != "php" && extension.chars().all(char::is_alphanumeric));
    is_folder && (below.is_empty() || below.starts_with('/')) && !is_data
}

/// What a string has to do with the seeders.
enum Mention<'s> {
    None,
    /// It stands for this class.
    Class(&'s str),
    /// It may name one, or be a part of a name.
    Unclear,
}

fn mention<'s>(node: Node, seeders: &'s KeyMap<String>) -> Mention<'s> {
    let is_in_seeder = name_in_folder(node.file).is_some();
    if is_in_seeder && is_computed_name(node) {
        return Mention::Unclear;
    }
    let text = match node.kind() {
        Kind::String => node.string().unwrap_or_default().trim_start_matches('\\'),
        Kind::Interpolation => node.text().trim_matches('"'),
        _ => return Mention::None,
    };
    let named = |name: &str| seeders.get(&Key::of(name));
    // `'Countries'` may be the class, or the table that it fills.
    let is_name = |word: &str| named(word).is_some_and(|new| short_name(new) == word);
    // A name that is put together would lack the namespace.
    let is_part = || {
        text.ends_with("Seeder") && !text.contains('\\')
            || named(&text.replace(['_', '-'], "")).is_some() && text.ends_with("seeder")
    };
    let is_index = node.parent().is_some_and(|outer| outer.kind() == Kind::Index);
    match named(text) {
        _ if text.contains(' ') || is_index || is_for_command(node) => Mention::None,
        Some(new) if takes_class(node, is_in_seeder) => Mention::Class(new),
        _ if text.split(['@', ':', ',', '|', ';']).any(is_name) || is_part() => Mention::Unclear,
        _ => Mention::None,
    }
}

/// Whether this is text that is worked out for `$this->call()`.
fn is_computed_name(node: Node) -> bool {
    let is_text = |value: Node| match value.kind() {
        Kind::Interpolation | Kind::Binary(Operator::Concat) => true,
        Kind::FunctionCall => !value.is_named(&["config", "array_*"]),
        kind => {
            kind == Kind::StaticCall
                && value.receiver().is_some_and(|class| class.name().is_some_and(|name| name.is_named("Str")))
        }
    };
    let is_on_this = node.receiver().is_some_and(|this| this.kind() == Kind::This);
    is_on_this
        && node.is_call()
        && node.is_named(&["call*"])
        && node.argument(0).map(Node::resolved).is_some_and(is_text)
}

/// The call that takes a string, alone or in a list.
fn call_taking(node: Node<'_>) -> Option<Node<'_>> {
    let is_wrapping = |outer: &Node| matches!(outer.kind(), Kind::Array | Kind::Pair | Kind::Binary(Operator::Concat));
    node.ancestors().take_while(is_wrapping).last().unwrap_or(node).as_argument().map(|(call, _)| call)
}

/// `db:seed` adds the namespace to a bare name.
fn is_for_command(node: Node) -> bool {
    let option =
        node.ancestors().take(2).find(|outer| outer.kind() == Kind::Pair).and_then(|pair| pair.child(0)?.string());
    matches!(option, Some("--class" | "--seeder"))
        || call_taking(node).is_some_and(|call| call.is(Kind::MethodCall, const { Key::of("seed") }))
}

fn takes_class(node: Node, is_in_seeder: bool) -> bool {
    let is_whole = node.parent().is_some_and(|outer| !matches!(outer.kind(), Kind::Pair | Kind::Binary(_)));
    call_taking(node).filter(|_| is_whole).is_some_and(|call| match call.kind() {
        Kind::FunctionCall => call.is_named(&["app", "resolve", "class_exists"]) && call.argument(0) == Some(node),
        _ if is_in_seeder && call.receiver().is_some_and(|this| this.kind() == Kind::This) => {
            call.is_named(&["call*", "resolve"])
        }
        _ => {
            call.is_named(&["make"])
                && call.argument(0) == Some(node)
                && call.receiver().is_some_and(|app| app.is_named(&["app"]))
        }
    })
}

/// The seeder's text in its new namespace, where every other name keeps its meaning.
fn namespaced<'a>(context: &'a Context<'a>, file: &'a PhpFile, seeders: &KeyMap<String>) -> Option<String> {
    let (imports, mut edits) = (context.imports(file, 0), Vec::new());
    let mut edit = |span, text: String| edits.push(Edit { span, text });
    let is_imported = |node: Node| {
        imports
            .existing
            .iter()
            .any(|import| node.text().split('\\').next().is_some_and(|first| import.alias.eq_ignore_ascii_case(first)))
    };
    for node in file.root().subtree() {
        let start = Span { end: node.span().start, ..node.span() };
        match node.kind() {
            Kind::ClassName(Role::Import) if seeders.contains_key(&node.key()) => return None,
            Kind::ClassName(Role::Import | Role::Own | Role::Parent) => {}
            Kind::ClassName(_) if seeders.contains_key(&node.key()) => {
                edit(node.span(), short_name(node.text()).to_owned())
            }
            Kind::ClassName(_) if !node.text().starts_with('\\') && !is_imported(node) => edit(start, "\\".to_owned()),
            Kind::FunctionCall | Kind::Constant
                if node.name().is_some_and(|name| !name.is_global()) && !node.text().starts_with('\\') =>
            {
                return None;
            }
            // These give the seeder's name, which changes.
            _ if is_magic_constant(node, &["__CLASS__", "__METHOD__", "__NAMESPACE__"]) => return None,
            Kind::FunctionCall if node.is_named(&["get_class", "get_called_class"]) => return None,
            _ if node.named_class().is_some_and(|class| class.kind() == Kind::ClassName(Role::Own)) => return None,
            _ => match mention(node, seeders) {
                Mention::None => {}
                Mention::Class(new) => edit(node.span(), format!("{}::class", short_name(new))),
                Mention::Unclear => return None,
            },
        }
    }
    let at = imports.first_place();
    let has_gap = own_line_end(file, at).and_then(|next| own_line_end(file, next)).is_some();
    let line = format!("\n\nnamespace {NAMESPACE};{}", if has_gap { "" } else { "\n" });
    edit(Span { start: at, end: at }, if uses_crlf(&file.source) { line.replace('\n', "\r\n") } else { line });
    opening_tag(file).map(|_| copy_edited(file, file.root().span(), edits))
}

/// Points another file's references at the new names.
fn follow<'a>(
    draft: &mut Draft<'a>,
    context: &'a Context<'a>,
    file: &'a PhpFile,
    seeders: &KeyMap<String>,
) -> Option<()> {
    for node in file.root().subtree() {
        match mention(node, seeders) {
            Mention::None => {}
            Mention::Class(new) => draft.replace(node, format!("\\{new}::class")),
            Mention::Unclear => return None,
        }
        let is_class = matches!(node.kind(), Kind::ClassName(role) if role != Role::Parent);
        let Some(new) = seeders.get(&node.key()).filter(|_| is_class) else { continue };
        let imports = context.imports(file, node.span().start);
        match imports.find(node.key()) {
            Some(import) if import.node == node => {
                draft.drop_import(node);
                draft.import(node, Import { class: new.clone(), alias: import.alias.to_owned() });
            }
            Some(_) if !node.text().starts_with('\\') => {}
            _ if is_blade(file) && node.kind() == Kind::ClassName(Role::Import) => return None,
            _ => draft.replace(node, format!("\\{new}")),
        }
    }
    Some(())
}
