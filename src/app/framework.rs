//! How the app is put together: its skeleton, its service providers and its artisan commands.

use std::cell::RefCell;

use serde::Serialize;

use crate::{
    php::{Flags, Key, Kind, MemberKind, Node},
    semantic::{
        evaluate::{Scope, UNKNOWN, Value},
        index::AppIndex,
    },
};

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Skeleton {
    /// `Application::configure()` in `bootstrap/app.php`, as from Laravel 11.
    Slim,
    /// With HTTP and console kernels of its own.
    Classic,
    /// No `bootstrap/app.php`, as in a package.
    Unavailable,
}

#[derive(Serialize)]
pub struct Command {
    pub name: String,
    description: Option<String>,
    file: String,
    line: u32,
}

pub fn skeleton(app: &AppIndex) -> Skeleton {
    match app.file("bootstrap/app.php") {
        Some(file) if file.root().subtree().any(|node| node.is(Kind::StaticCall, const { Key::of("configure") })) => {
            Skeleton::Slim
        }
        Some(_) => Skeleton::Classic,
        None => Skeleton::Unavailable,
    }
}

/// The providers that the app lists, with `{?}` for a part of a list that is computed. Packages add their own.
pub fn providers(app: &AppIndex) -> Vec<String> {
    let assumed = RefCell::default();
    let scope = Scope::new(app, &assumed);
    let listed = app.file("bootstrap/providers.php").into_iter().flat_map(|file| file.root().returned_values());
    let calls = app.file("bootstrap/app.php").into_iter().flat_map(|file| file.root().subtree());
    let added = calls
        .filter(|node| node.is(Kind::MethodCall, const { Key::of("withProviders") }))
        .filter_map(|call| call.argument(0));
    let mut providers = Vec::new();
    for list in app.config("app.providers").into_iter().chain(listed).chain(added) {
        // In `ServiceProvider::defaultProviders()->merge([…])->toArray()` the app's own are what is merged.
        let merged = list.subtree().filter(|node| node.is(Kind::MethodCall, const { Key::of("merge") }));
        let merged: Vec<String> = merged.flat_map(|call| scope.all_texts(call)).collect();
        providers.extend(if merged.is_empty() { scope.value(list).texts() } else { merged });
    }
    providers
}

/// The commands that the app's classes and closures declare, by name.
pub fn commands<'a>(app: &AppIndex<'a>) -> Vec<Command> {
    let assumed = RefCell::default();
    let scope = Scope::new(app, &assumed);
    let command = |node: Node<'a>, signature: Value, description: Option<Value>| Command {
        name: signature.text().split_whitespace().next().unwrap_or(UNKNOWN).to_owned(),
        description: description.and_then(|text| text.known().map(str::to_owned)),
        file: node.file.path.clone(),
        line: node.file.line_of(node.focus().start),
    };
    let mut commands = Vec::new();
    for file in app.files().iter().filter(|file| !file.is_test()) {
        for class in file.classes.iter().filter(|class| !class.flags.contains(Flags::ABSTRACT)) {
            let mut parents =
                app.ancestry(class.name.key).into_iter().filter_map(|ancestor| ancestor.class.parent.as_ref());
            if !parents.any(|parent| parent.is_named("*Command") && app.class(parent.key).is_none()) {
                continue;
            }
            let node = file.node(class.node);
            let property = |name| {
                Some(scope.value(app.member(class.name.key, MemberKind::Property, Key::exact(name))?.initial_value()?))
            };
            let attribute = |class: &str, position, name| {
                let is_wanted = |given: &Node| {
                    given.kind() == Kind::Attribute
                        && given.receiver().and_then(Node::name).is_some_and(|given| given.is_named(class))
                };
                node.children().find(is_wanted).map(|given| scope.argument(given, position, name))
            };
            let signature = property("signature")
                .or_else(|| attribute("Signature", 0, "signature"))
                .or_else(|| property("name"))
                .or_else(|| attribute("AsCommand", 0, "name"));
            let description = property("description")
                .or_else(|| attribute("Description", 0, "description"))
                .or_else(|| attribute("AsCommand", 1, "description"));
            commands.push(command(node, signature.unwrap_or(Value::Null), description));
        }
        let is_closure_command = |node: &Node| {
            node.is(Kind::StaticCall, const { Key::of("command") })
                && node.receiver().and_then(Node::name).is_some_and(|class| class.is_named("Artisan"))
        };
        for call in file.root().subtree().filter(is_closure_command) {
            let purpose = call.chained().filter(|link| link.is_named(&["purpose", "describe"]));
            commands.push(command(
                call,
                scope.argument(call, 0, "signature"),
                purpose.map(|link| scope.argument(link, 0, "description")),
            ));
        }
    }
    commands.sort_by(|a, b| a.name.cmp(&b.name));
    commands
}
