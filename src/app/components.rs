//! The app's Livewire components: which views each one renders, and which events it listens for.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    php::{ClassKind, Flags, Key, KeyMap, KeySet, Kind, MemberKind, Node, PhpFile},
    semantic::{
        AppIndex,
        index::{AppClass, class_named_by},
        inflect::snake,
    },
};

pub const LIVEWIRE: &str = "livewire/livewire";

/// How many views one component may have, with all that they include.
const MAX_VIEWS: usize = 64;

pub struct Component<'a> {
    /// The class, then the app's own traits and parents.
    pub ancestry: Vec<AppClass<'a>>,
    /// What it renders, then what those views include.
    pub views: Vec<&'a PhpFile>,
    /// How many of `views` it renders itself.
    pub rendered: usize,
    /// No other package adds to it, so all of its hooks are in `ancestry`.
    pub is_known_whole: bool,
}

impl<'a> Component<'a> {
    pub fn class(&self) -> AppClass<'a> {
        self.ancestry[0]
    }

    pub fn members(&self, kind: MemberKind) -> impl Iterator<Item = Node<'a>> {
        self.ancestry.iter().flat_map(move |AppClass { file, class }| {
            let real = class
                .members
                .iter()
                .filter(move |member| member.kind == kind && !member.flags.contains(Flags::VIRTUAL));
            real.map(|member| file.node(member.node))
        })
    }

    pub fn member(&self, kind: MemberKind, name: &str) -> Option<Node<'a>> {
        let key = kind.name(name).key;
        self.members(kind).find(|member| member.key() == key)
    }

    /// The arrays of a setting that may be a property or a method, as `$rules` and `rules()` are.
    pub fn arrays_of(&self, property: &str, method: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let members = [self.member(MemberKind::Property, property), self.member(MemberKind::Method, method)];
        members.into_iter().flatten().flat_map(Node::subtree).filter(|node| node.kind() == Kind::Array)
    }
}

#[derive(Default)]
pub struct Components<'a> {
    all: Vec<Component<'a>>,
    by_class: KeyMap<usize>,
    by_view: FxHashMap<&'a str, Vec<usize>>,
    /// Several themes or modules may each have a view of one name.
    views: FxHashMap<String, Vec<&'a PhpFile>>,
    /// The classes that `Livewire::component()` is given.
    registered: KeySet,
    /// The paths of the views that hold their component's code too.
    single_files: FxHashSet<&'a str>,
}

impl<'a> Components<'a> {
    pub(super) fn of(app: &AppIndex<'a>) -> Self {
        let mut components = Self::default();
        for &file in app.files() {
            view_name(&file.path).into_iter().for_each(|name| components.views.entry(name).or_default().push(file));
        }
        let holds_code = |file: &PhpFile| !file.classes.is_empty() || file.names_something_in(r"Livewire\Volt\");
        let single_files = app.files().iter().filter(|file| file.path.ends_with(".blade.php") && holds_code(file));
        components.single_files = single_files.map(|file| file.path.as_str()).collect();
        let given = app.nodes_named(const { Key::of("component") }).flat_map(Node::arguments);
        components.registered = given.filter_map(|argument| class_named_by(argument.value)).collect();
        let classes = app.files().iter().flat_map(|file| &file.classes);
        for class in classes.filter(|class| class.kind == ClassKind::Class && !class.flags.contains(Flags::ABSTRACT)) {
            let Some(component) = class.parent.as_ref().and_then(|_| components.component(app, class.name.key)) else {
                continue;
            };
            let position = components.all.len();
            component.views.iter().for_each(|view| components.by_view.entry(&view.path).or_default().push(position));
            components.by_class.insert(class.name.key, position);
            components.all.push(component);
        }
        components
    }

    fn component(&self, app: &AppIndex<'a>, class: Key) -> Option<Component<'a>> {
        let ancestry = app.ancestry(class);
        let base =
            ancestry.iter().filter_map(|link| link.class.parent.as_ref()).find(|name| app.class(name.key).is_none())?;
        let is_plain = base.text.starts_with("Livewire\\");
        // The parents that other packages offer are known only by their names, or by where the app keeps the class.
        let is_among_components = ancestry.first()?.class.name.text.contains("\\Livewire\\")
            && !base.text.starts_with("Illuminate\\")
            && base.text.contains('\\');
        if !is_among_components && !base.text.contains("Livewire") && !base.text.starts_with("Filament\\") {
            return None;
        }
        let is_known_whole = is_plain
            && ancestry.iter().flat_map(|link| &link.class.traits).all(|name| {
                app.class(name.key).is_some()
                    || ["Livewire\\", "Illuminate\\"].iter().any(|known| name.text.starts_with(known))
            });
        let mut component = Component { ancestry, views: Vec::new(), rendered: 0, is_known_whole };
        let file = component.class().file;
        let naming = [component.member(MemberKind::Method, "render"), component.member(MemberKind::Property, "view")];
        let mut views: Vec<&PhpFile> = match naming {
            _ if file.path.ends_with(".blade.php") => vec![file],
            [None, None] => self.views_named(&conventional_view(&component.class().class.name.text)).to_vec(),
            _ => naming.into_iter().flatten().flat_map(|member| self.views_in(member)).collect(),
        };
        component.rendered = views.len();
        let mut next = 0;
        while let Some(view) = views.get(next).copied().filter(|_| views.len() < MAX_VIEWS) {
            for included in self.included_by(view) {
                if views.iter().all(|known| known.path != included.path) {
                    views.push(included);
                }
            }
            next += 1;
        }
        Some(Component { views, ..component })
    }

    /// The views that a member names, and its own file if it holds a template.
    fn views_in(&self, member: Node<'a>) -> Vec<&'a PhpFile> {
        let is_view_name = |name: &Node| match name.as_argument() {
            Some((call, argument)) => argument.position == 0 && ["view", "make"].map(Key::of).contains(&call.key()),
            None => member.kind() != Kind::Method || name.parent().is_some_and(|outer| outer.kind() != Kind::Pair),
        };
        let names = member.subtree().filter(|node| node.kind() == Kind::String).filter(is_view_name);
        let inline = member.text().contains("<<<").then_some(member.file);
        names.filter_map(Node::string).flat_map(|name| self.views_named(name)).copied().chain(inline).collect()
    }

    fn included_by(&self, view: &'a PhpFile) -> impl Iterator<Item = &'a PhpFile> {
        let includes = view.directives.iter().filter(|directive| view.text(directive.name).starts_with("include"));
        let quoted =
            includes.filter_map(|directive| directive.arguments).flat_map(|code| view.text(code).split(['\'', '"']));
        quoted.flat_map(|name| self.views_named(name)).copied()
    }

    pub fn views_named(&self, name: &str) -> &[&'a PhpFile] {
        let name = name.rsplit("::").next().unwrap_or_default().replace('/', ".");
        self.views.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, class: Key) -> Option<&Component<'a>> {
        self.by_class.get(&class).map(|position| &self.all[*position])
    }

    /// Whether a page may hold the component more than once, as far as the views show.
    pub fn may_repeat(&self, component: &Component) -> bool {
        let (mut pending, mut seen) = (vec![component], KeySet::default());
        while let Some(class) = pending.pop().map(|component| &component.class().class.name) {
            let view = conventional_view(&class.text);
            let name = view.trim_start_matches("livewire.").trim_end_matches(".index");
            for &host in self.views.values().flatten() {
                match places_of(host, name, class.short())[..] {
                    [] => {}
                    [place] if !is_in_loop(host, place) && !host.path.contains("/components/") => {
                        pending.extend(self.of_view(host).filter(|outer| seen.insert(outer.class().class.name.key)));
                    }
                    _ => return true,
                }
            }
        }
        false
    }

    pub fn is_registered(&self, component: &Component) -> bool {
        self.registered.contains(&component.class().class.name.key)
    }

    pub fn is_single_file(&self, view: &PhpFile) -> bool {
        self.single_files.contains(view.path.as_str())
    }

    /// The components that render this view, or a view that includes it.
    pub fn of_view(&self, view: &PhpFile) -> impl Iterator<Item = &Component<'a>> + Clone {
        self.by_view.get(view.path.as_str()).into_iter().flatten().map(|position| &self.all[*position])
    }
}

/// Where a view puts a component, by its name or its class.
fn places_of(view: &PhpFile, name: &str, class: &str) -> Vec<u32> {
    let is_it =
        |written: &str| written.trim_end_matches(".index") == name || written.ends_with(&format!("{class}::class"));
    let tags = view.markup().tags.iter().filter(|tag| view.text(tag.name).strip_prefix("livewire:").is_some_and(is_it));
    let directives = view.directives.iter().filter(|directive| view.text(directive.name) == "livewire");
    let arguments = directives.filter_map(|directive| directive.arguments).filter(|arguments| {
        view.text(*arguments).split(',').next().is_some_and(|first| is_it(first.trim().trim_matches(['\'', '"'])))
    });
    tags.map(|tag| tag.name).chain(arguments).map(|span| span.start).collect()
}

fn is_in_loop(view: &PhpFile, at: u32) -> bool {
    let earlier = view.directives.iter().take_while(|directive| directive.name.start < at);
    let step = |name: &str| match name {
        "for" | "foreach" | "forelse" | "while" => 1,
        "endfor" | "endforeach" | "endforelse" | "endwhile" => -1,
        _ => 0,
    };
    earlier.map(|directive| step(view.text(directive.name))).sum::<i32>() > 0
}

/// `resources/views/shop/cart.blade.php` as `shop.cart`.
fn view_name(path: &str) -> Option<String> {
    Some(path.strip_suffix(".blade.php")?.split_once("views/")?.1.replace('/', "."))
}

/// The view of a component that has no `render()`.
fn conventional_view(class: &str) -> String {
    let parts = class.rsplit("Livewire\\").next().unwrap_or_default().split('\\');
    parts.fold("livewire".to_owned(), |view, part| view + "." + &snake(part).replace('_', "-"))
}

/// Who sends and who hears each event, by its exact name.
#[derive(Default)]
pub struct Events {
    /// The app sends it with a list of arguments, as `emit()` always did.
    pub emitted: KeySet,
    /// The components that have it among their `$listeners`.
    pub listeners: KeyMap<Vec<Key>>,
    /// A script's listener takes its arguments.
    pub read_by_scripts: KeySet,
    /// Whether every sender is still an `emit()`, whose one argument is a list.
    has_one_list: KeyMap<bool>,
}

impl Events {
    pub(super) fn of<'a>(app: &AppIndex<'a>, components: &Components<'a>) -> Self {
        let mut events = Self::default();
        for component in &components.all {
            let items = component.arrays_of("listeners", "getListeners").flat_map(Node::items);
            let names = items.filter_map(|(event, method)| event.unwrap_or(method).string());
            names.for_each(|name| {
                events.listeners.entry(Key::exact(name)).or_default().push(component.class().class.name.key)
            });
        }
        for (method, position) in [("emit", 0), ("emitUp", 0), ("emitSelf", 0), ("emitTo", 1), ("dispatch", 0)] {
            let is_list = |call: &Node| {
                call.arguments()
                    .all(|given| given.name.is_none() && (method != "dispatch" || given.value.kind() != Kind::Spread))
            };
            for call in app.nodes_named(Key::of(method)) {
                let event = call.argument(position).and_then(Node::string).map(Key::exact);
                events.emitted.extend(event.filter(|_| is_list(&call)));
                let is_one_list = method != "dispatch"
                    && call.arguments().count() == position + 2
                    && call.argument(position + 1).is_some_and(|list| list.resolved().kind() == Kind::Array);
                events.note_sender(event, is_one_list);
            }
        }
        for file in app.files() {
            let markup = file.markup();
            for reference in &markup.references {
                let arguments = reference.arguments.as_deref().unwrap_or_default();
                let event = |position: usize| Some(Key::exact(file.text(markup.string_in(*arguments.get(position)?)?)));
                let method = file.text(reference.last_member).trim_start_matches('$');
                if method.starts_with("emit") || method.starts_with("dispatch") {
                    let position = usize::from(method.ends_with("To"));
                    let is_one_list =
                        matches!(arguments.get(position + 1..), Some([list]) if file.text(*list).starts_with('['));
                    events.note_sender(event(position), method.starts_with("emit") && is_one_list);
                }
                match method {
                    "emit" | "emitUp" | "emitSelf" => events.emitted.extend(event(0)),
                    "dispatch" if arguments.get(1).is_some_and(|list| file.text(*list).starts_with('[')) => {
                        events.emitted.extend(event(0));
                    }
                    "emitTo" => events.emitted.extend(event(1)),
                    "on" if arguments.get(1).is_some_and(|listener| !takes_nothing(file.text(*listener))) => {
                        events.read_by_scripts.extend(event(0));
                    }
                    _ => {}
                }
            }
        }
        events
    }

    fn note_sender(&mut self, event: Option<Key>, emits_one_list: bool) {
        event.into_iter().for_each(|event| *self.has_one_list.entry(event).or_insert(true) &= emits_one_list);
    }

    pub fn is_emitted_with_one_list(&self, event: &str) -> bool {
        self.has_one_list.get(&Key::exact(event)) == Some(&true)
    }
}

fn takes_nothing(function: &str) -> bool {
    let head = function.split_once('(').filter(|(head, _)| !head.contains("=>"));
    head.is_some_and(|(_, parameters)| parameters.trim_start().starts_with(')'))
}
