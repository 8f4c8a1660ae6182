//! Follows the code that registers routes, from the providers and `bootstrap/app.php` into the files that they load.

use std::{cell::RefCell, sync::LazyLock};

use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Routes, declaration::Declaration, group::Group};
use crate::{
    app::topic::Topic,
    php::{Key, Kind, Node, PhpFile},
    semantic::{
        evaluate::{Scope, Value, argument, folder_of, project_path},
        flow::chain,
        index::AppIndex,
        names::{ROUTE_FACADE, ROUTER},
    },
};

/// Files and loops that repeat one another could otherwise yield routes without end.
const MAX_ENTRIES: usize = 20_000;
const MAX_ROUTES: usize = 100_000;

/// How much of each route is worked out.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Only which code registers routes.
    None,
    /// All but the middleware that controllers add, which costs as much as the rest.
    Declared,
    Full,
}

pub fn collect<'a>(app: &AppIndex<'a>, detail: Detail) -> Routes<'a> {
    let files: Vec<&PhpFile> = Topic::Routes.files(app).collect();
    let named = files.iter().flat_map(|file| file.nodes_named(const { Key::of("macro") }));
    let definitions = named.filter(|node| node.is_method_call() && is_on_router(app, *node));
    let macros: Vec<_> =
        definitions.filter_map(|call| Some((Key::of(call.argument(0)?.string()?), call.argument(1)?))).collect();
    let assumed = RefCell::default();
    let pass = |reached: &FxHashSet<Node<'a>>, detail| {
        let mut collector = Collector {
            files: &files,
            macros: &macros,
            reached,
            detail,
            found: Routes::default(),
            reported: FxHashSet::default(),
            entered: Vec::new(),
            open: Vec::new(),
        };
        for file in files.iter().filter(|file| !reached.contains(&file.root())) {
            let is_stray = file.classes.is_empty() && file.path != "bootstrap/app.php";
            let mut group = match file.path.as_str() {
                "routes/web.php" => Group::standard("web", String::new()),
                "routes/api.php" => Group::standard("api", "api".to_owned()),
                _ => Group::default(),
            };
            // Nothing was seen to load it, so its groups are a guess.
            group.uncertain = is_stray;
            collector.visit(file.root(), &Scope::new(app, &assumed), &group);
        }
        (collector.entered, collector.found)
    };
    // A file or method that other code leads to gets its groups from there.
    let (reached, _) = pass(&FxHashSet::default(), Detail::None);
    pass(&reached.into_iter().collect(), detail).1
}

pub fn are_mentioned_in(file: &PhpFile) -> bool {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i-u:Route::)|Facades\\Route |router|Routing\\Router|withRouting|loadRoutesFrom|::routes\(|routes/|Routes\(",
        )
        .expect("a valid pattern")
    });
    !file.is_data()
        && !file.is_test()
        && !file.path.ends_with(".blade.php")
        && (file.path.starts_with("routes/") || MARKS.is_match(&file.source))
}

struct Collector<'c, 'a> {
    files: &'c [&'a PhpFile],
    macros: &'c [(Key, Node<'a>)],
    /// The files and functions that an earlier pass entered from elsewhere.
    reached: &'c FxHashSet<Node<'a>>,
    detail: Detail,
    found: Routes<'a>,
    reported: FxHashSet<(Node<'a>, &'static str)>,
    entered: Vec<Node<'a>>,
    /// What is being followed, outermost first.
    open: Vec<Node<'a>>,
}

impl<'a> Collector<'_, 'a> {
    fn visit(&mut self, node: Node<'a>, scope: &Scope<'_, 'a>, group: &Group) {
        match node.kind() {
            Kind::Method | Kind::Function if self.reached.contains(&node) => return,
            _ if self.is_declaration(node, scope) => return self.declaration(node, scope, group),
            Kind::MethodCall if node.key() == const { Key::of("withRouting") } => {
                self.application_routing(node, scope);
                return node.receiver().into_iter().for_each(|earlier| self.visit(earlier, scope, group));
            }
            Kind::MethodCall if node.key() == const { Key::of("loadRoutesFrom") } => {
                self.load(node, &scope.argument(node, 0, "path"), scope, group)
            }
            Kind::StaticCall if node.key() == const { Key::of("routes") } && scope.callee(node).is_none() => {
                self.unresolved(node, "the framework or a package registers these routes");
            }
            Kind::Include => match node.child(0).and_then(|path| file_at(node, &scope.value(path), scope)) {
                Some(file) => self.enter(file.root(), scope, group),
                None if node.file.path.starts_with("routes/") => {
                    self.unresolved(node, "the file that it loads is not known")
                }
                None => {}
            },
            _ if let Some((body, rounds)) = scope.rounds(node) => {
                let group = Group {
                    conditional: group.conditional || body.subtree().any(|node| node.kind() == Kind::Jump),
                    ..group.clone()
                };
                return rounds.iter().for_each(|round| self.enter(body, round, &group));
            }
            Kind::MethodCall | Kind::StaticCall | Kind::FunctionCall => {
                if let Some(function) = scope.callee(node).filter(|function| self.may_register(*function)) {
                    self.enter(function, &scope.entering(function, node), group);
                }
            }
            Kind::If | Kind::Switch | Kind::Foreach | Kind::Loop | Kind::Ternary => {
                let group = Group { conditional: true, ..group.clone() };
                return node.children().for_each(|child| self.visit(child, scope, &group));
            }
            _ => {}
        }
        node.children().for_each(|child| self.visit(child, scope, group));
    }

    fn may_register(&self, function: Node<'a>) -> bool {
        self.files.binary_search_by(|file| file.path.cmp(&function.file.path)).is_ok()
            && (function.mentions(["*route*"]) || function.subtree().any(|node| node.kind() == Kind::Include))
    }

    fn is_declaration(&self, node: Node<'a>, scope: &Scope<'_, 'a>) -> bool {
        let is_in_macro = || self.open.last().is_some_and(|open| self.macros.iter().any(|(_, body)| body == open));
        let is_on_this = || chain(node).last().and_then(Node::receiver).is_some_and(|root| root.kind() == Kind::This);
        node.is_method_call()
            && node.chained().is_none()
            && (is_on_router(scope.app, node) || (is_in_macro() && is_on_this()))
    }

    fn enter(&mut self, code: Node<'a>, scope: &Scope<'_, 'a>, group: &Group) {
        if self.entered.len() >= MAX_ENTRIES || self.found.routes.len() >= MAX_ROUTES {
            return self.unresolved(code, "there are too many routes to follow");
        }
        if !self.open.contains(&code) {
            self.entered.push(code);
            self.open.push(code);
            code.children().for_each(|child| self.visit(child, scope, group));
            self.open.pop();
        }
    }

    fn unresolved(&mut self, node: Node<'a>, reason: &'static str) {
        if self.reported.insert((node, reason)) {
            self.found.unresolved.push((node, reason));
        }
    }

    /// Follows a closure, the path of a file, or a list of paths.
    fn load(&mut self, call: Node<'a>, routes: &Value<'a>, scope: &Scope<'_, 'a>, group: &Group) {
        match (routes, routes.closure().or_else(|| Some(file_at(call, routes, scope)?.root()))) {
            (Value::Null, _) => {}
            (Value::Array(paths), _) => paths.iter().for_each(|(_, path)| self.load(call, path, scope, group)),
            (_, Some(code)) => self.enter(code, scope, group),
            (_, None) => self.unresolved(call, "the file that it loads is not known"),
        }
    }

    /// `withRouting()` in `bootstrap/app.php`.
    fn application_routing(&mut self, call: Node<'a>, scope: &Scope<'_, 'a>) {
        let (using, then) = (scope.argument(call, 0, "using"), scope.argument(call, 8, "then"));
        if using.closure().is_some() && matches!(then, Value::Null) {
            return self.load(call, &using, scope, &Group::default());
        }
        scope.assumed.take();
        let prefix =
            argument(call, 7, "apiPrefix").map_or_else(|| "api".to_owned(), |prefix| scope.value(prefix).text());
        let api = Group { assumes: scope.assumed.take(), ..Group::standard("api", prefix) };
        self.load(call, &scope.argument(call, 2, "api"), scope, &api);
        if let Some(path) = argument(call, 6, "health").filter(|path| path.kind() != Kind::Null) {
            let uri = scope.value(path).text();
            let group = Group { assumes: scope.assumed.take(), ..Group::default() };
            self.found.routes.push(group.route(path, &["GET".to_owned()], &uri, "Closure".to_owned()));
        }
        self.load(call, &scope.argument(call, 1, "web"), scope, &Group::standard("web", String::new()));
        for (position, name) in [(4, "channels"), (5, "pages")] {
            argument(call, position, name)
                .into_iter()
                .for_each(|path| self.unresolved(path, "the framework or a package registers these routes"));
        }
        self.load(call, &then, scope, &Group::default());
    }

    /// One chain of calls on the router.
    fn declaration(&mut self, outermost: Node<'a>, scope: &Scope<'_, 'a>, group: &Group) {
        scope.assumed.take();
        let Some(declaration) = Declaration::of(outermost, scope, self.detail) else {
            let Some(first) = chain(outermost).last() else { return };
            let name = first.written_name().to_ascii_lowercase();
            match self.macros.iter().find(|(name, _)| *name == first.key()) {
                Some(&(_, body)) => self.enter(body, &scope.entering(body, first), group),
                None if is_plain_router_method(&name) => {}
                None => self.unresolved(first, "it is a macro of a package"),
            }
            return;
        };
        if declaration.method == "group" {
            let routes = declaration.maker.arguments().last().map_or(Value::Null, |last| scope.value(last.value));
            self.load(declaration.maker, &routes, scope, &declaration.group(group));
        } else if self.detail != Detail::None {
            self.found.routes.extend(declaration.routes(group));
        }
    }
}

/// Whether the router has such a method that makes no route. Any other name is a macro's.
fn is_plain_router_method(name: &str) -> bool {
    let beginnings = [
        "alias",
        "current",
        "dispatch",
        "flush",
        "gather",
        "get",
        "has",
        "middleware",
        "pattern",
        "prepend",
        "push",
        "remove",
        "resource",
        "respond",
        "set",
        "singular",
        "substitute",
    ];
    ["bind", "input", "is", "macro", "matched", "mixin", "model", "uses"].contains(&name)
        || beginnings.iter().any(|start| name.starts_with(start))
}

fn file_at<'a>(from: Node<'a>, path: &Value<'a>, scope: &Scope<'_, 'a>) -> Option<&'a PhpFile> {
    let path = path.known()?;
    let beside = || scope.app.file(&project_path(&format!("{}/{path}", folder_of(&from.file.path))));
    beside().filter(|_| !path.starts_with('/')).or_else(|| scope.app.file(&project_path(path)))
}

/// Whether a chain of calls starts at the `Route` facade or at the router itself.
fn is_on_router(app: &AppIndex, call: Node) -> bool {
    let Some(root) = chain(call).last().and_then(Node::receiver) else { return false };
    let names_router = |name: Option<Node>| {
        name.is_some_and(|name| {
            name.string() == Some("router") || name.named_class().is_some_and(|class| class.key() == ROUTER)
        })
    };
    match root.kind() {
        Kind::ClassName(_) => app.unalias(root.key()) == ROUTE_FACADE,
        Kind::Variable | Kind::Property => root.written_name() == "router",
        Kind::FunctionCall => root.key() == const { Key::of("app") } && names_router(root.argument(0)),
        Kind::Index => names_router(root.child(1)),
        _ => false,
    }
}
