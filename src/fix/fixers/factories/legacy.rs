//! Reads the files that register closures on `$factory`.

use super::FOLDER;
use crate::{
    fix::{
        context::Context,
        layout::{comments_in, has_plain_arguments, past_comment, statement_span},
    },
    php::{Key, Kind, Node, Origin, PhpFile, Role, Span},
};

/// A closure or an array that was registered.
pub(super) struct Part<'a> {
    pub value: Node<'a>,
    /// Those around it, which move with it.
    pub comments: Vec<Span>,
}

#[derive(Default)]
pub(super) struct State<'a> {
    pub name: String,
    pub attributes: Option<Part<'a>>,
    /// Each with `afterMaking` or `afterCreating`.
    pub callbacks: Vec<(&'a str, Part<'a>)>,
}

#[derive(Default)]
pub(super) struct Model<'a> {
    pub name: String,
    /// The definition, and the callbacks that always run.
    pub default: State<'a>,
    pub states: Vec<State<'a>>,
    /// The comments above the imports of the file that defines it.
    pub heading: Vec<Span>,
}

pub(super) fn model_name(node: Node) -> Option<String> {
    let class = node.named_class().filter(|class| class.kind() == Kind::ClassName(Role::Expression));
    let name = class.and_then(Node::name).map(|name| &*name.text).or(node.string())?;
    Some(name.trim_start_matches('\\').to_owned())
}

/// A string, or a constant of the app's that holds one.
pub(super) fn state_name<'a>(context: &'a Context<'a>, node: Node<'a>) -> Option<String> {
    context.target().app.text(node).map(String::from)
}

/// The variable that Laravel gave these files.
pub(super) fn is_factory(node: Node) -> bool {
    node.is(Kind::Variable, const { Key::exact("factory") })
        && node.origins().iter().all(|origin| matches!(origin, Origin::Typed(_)))
}

/// None if any of the files holds more than registrations, or a model lacks its definition.
pub(super) fn read<'a>(context: &'a Context<'a>) -> Option<(Vec<&'a PhpFile>, Vec<Model<'a>>)> {
    let is_legacy = |file: &&PhpFile| {
        let mut variables = file.nodes_named(const { Key::exact("factory") });
        variables.any(|node| is_factory(node) && node.chained().is_some() && node.enclosing_class().is_none())
    };
    let in_folder = |file: &&PhpFile| file.path.split('/').any(|folder| folder.eq_ignore_ascii_case("factories"));
    let files: Vec<&PhpFile> = context.files().filter(in_folder).filter(is_legacy).collect();
    let mut models = Vec::new();
    for file in &files {
        file.path.starts_with(FOLDER).then(|| read_file(context, file, &mut models))??;
    }
    let is_unread = context.sources.skipped.iter().any(|skipped| skipped.file.starts_with(FOLDER));
    (!is_unread && models.iter().all(|model: &Model| model.default.attributes.is_some())).then_some((files, models))
}

fn read_file<'a>(context: &'a Context<'a>, file: &'a PhpFile, models: &mut Vec<Model<'a>>) -> Option<()> {
    let is_import = |node: &Node| matches!(node.kind(), Kind::ClassName(Role::Import) | Kind::FunctionImport);
    let calls: Vec<Node> = file.root().children().filter(|node| !is_import(node)).collect();
    // Without imports, the heading ends where another fix would put the first.
    let first_import = file.root().children().next().filter(is_import).map(|import| import.span().start);
    let first_import = first_import.unwrap_or_else(|| context.imports(file, 0).first_place());
    // What `$factory` is needs no saying once there is none.
    let is_kept = |comment: &Span| !(file.text(*comment).contains("@var") && file.text(*comment).contains("$factory"));
    let comments = |start, end| comments_in(file, Span { start, end }).filter(is_kept);
    let (mut start, mut has_definition) = (first_import, false);
    for &call in &calls {
        let statement =
            statement_span(call).filter(|_| call.kind() == Kind::MethodCall && has_plain_arguments(call))?;
        call.receiver().filter(|receiver| is_factory(*receiver))?;
        let arguments: Vec<Node> = call.arguments().map(|argument| argument.value).collect();
        let method = call.written_name().to_ascii_lowercase();
        let (model, state, value) = match (method.as_str(), &arguments[..]) {
            ("define" | "aftermaking" | "aftercreating", &[model, value]) => (model, None, value),
            ("state" | "aftermakingstate" | "aftercreatingstate", &[model, state, value]) => {
                (model, Some(state_name(context, state)?), value)
            }
            _ => return None,
        };
        let end =
            if Some(&call) == calls.last() { file.source.len() as u32 } else { past_comment(file, statement.end) };
        let part = Part {
            value,
            comments: comments(start, value.span().start).chain(comments(value.span().end, end)).collect(),
        };
        start = end;

        let name = model_name(model)?;
        let model = match models.iter().position(|model| model.name.eq_ignore_ascii_case(&name)) {
            Some(position) => &mut models[position],
            None => models.push_mut(Model { name, ..Model::default() }),
        };
        if method == "define" {
            (model.heading, has_definition) = (comments(0, first_import).collect(), true);
        }
        let state = match state.map(|name| (model.states.iter().position(|state| state.name == name), name)) {
            None => &mut model.default,
            Some((Some(position), _)) => &mut model.states[position],
            Some((None, name)) => model.states.push_mut(State { name, ..State::default() }),
        };
        let heading = comments(0, first_import).filter(|_| !has_definition && Some(&call) == calls.last());
        let part = Part { comments: heading.chain(part.comments).collect(), ..part };
        match method.as_str() {
            "define" | "state" => state.attributes.replace(part).is_none().then_some(())?,
            "aftermaking" | "aftermakingstate" => state.callbacks.push(("afterMaking", part)),
            _ => state.callbacks.push(("afterCreating", part)),
        }
    }
    Some(())
}
