//! What an upgrade means for the classes of Livewire components.

use super::Objection;
use crate::{
    app::components::{Component, LIVEWIRE},
    kb::{Arrival, Level},
    php::{Attribute, Flags, Key, Kind, MemberKind, Node, PhpFile},
    scan::Scanner,
    semantic::{index::class_named_by, infer::Inferred, names},
    version::Series,
};

const COMPONENT: Key = Key::of(r"Livewire\Component");
const MODEL_LIST: Key = Key::of(r"Illuminate\Database\Eloquent\Collection");

fn component_at<'a>(scanner: &Scanner<'a>, node: Node<'a>) -> Option<&'a Component<'a>> {
    scanner.app.components().named(node.enclosing_class()?.name.key)
}

fn attributes_in<'a>(component: &Component<'a>) -> impl Iterator<Item = (&'a PhpFile, &'a Attribute)> {
    component.views.iter().flat_map(|&view| view.markup().attributes.iter().map(move |attribute| (view, attribute)))
}

/// A component that Livewire has to find by its name.
pub(super) fn unregistered<'a>(scanner: &Scanner<'a>, class: Node<'a>) -> Vec<Objection<'a>> {
    let component = component_at(scanner, class).filter(|found| !scanner.app.components().is_registered(found));
    component.map(|_| Objection::new(class, Level::Error, "")).into_iter().collect()
}

/// A component that leaves it to Livewire to find its view.
pub(super) fn lacks_render<'a>(scanner: &Scanner<'a>, class: Node<'a>) -> Vec<Objection<'a>> {
    let component =
        component_at(scanner, class).filter(|component| component.member(MemberKind::Method, "render").is_none());
    let view = component.filter(|component| component.is_known_whole).and_then(|component| component.views.first());
    view.map(|view| Objection::new(class, Level::Error, &view.path)).into_iter().collect()
}

/// The properties that hold models, and whose attributes have validation rules, as `wire:model` required.
pub(super) fn bound_models<'a>(scanner: &Scanner<'a>, class: Node<'a>) -> Vec<Objection<'a>> {
    let Some(component) = component_at(scanner, class) else { return Vec::new() };
    let fields = component.arrays_of("rules", "rules").flat_map(Node::items).filter_map(|(field, _)| field?.string());
    let mut properties: Vec<&str> = fields.filter_map(|field| Some(field.split_once('.')?.0)).collect();
    properties.sort_unstable();
    properties.dedup();
    let world = scanner.start();
    let is_model = |class: Key| world.is_a(class, names::MODEL) || world.is_a(class, MODEL_LIST);
    let objection = |name: &str| {
        let (key, owner) = (Key::exact(name), component.class().class.name.key);
        let declared = world.real(owner, MemberKind::Property, key)?;
        let uses = component.ancestry.iter().flat_map(|link| link.node().all_named(key));
        let mut uses = uses.filter(|node| node.kind() == Kind::Property);
        let holds_model = Inferred::from_type(&declared.member.declared).classes().any(is_model)
            || uses.any(|node| {
                world.value(node.assigned_value().unwrap_or(node)).classes().any(is_model)
                    || node.chained().is_some_and(|call| call.is(Kind::MethodCall, Key::of("save")))
            });
        let is_bound = attributes_in(component).any(|(view, attribute)| {
            let path = attribute.value.and_then(|value| view.text(value).split_once('.'));
            view.text(attribute.name) == "wire:model" && path.is_some_and(|(property, _)| property == name)
        });
        let place =
            declared.node().filter(|property| class.contains(*property) && property.file.path == class.file.path);
        let level = if is_bound { Level::Error } else { Level::Warning };
        holds_model.then(|| Objection::new(place.unwrap_or(class), level, name))
    };
    properties.into_iter().filter_map(objection).collect()
}

/// The public methods that a property of the same name hides from the browser.
pub(super) fn hidden_by_property<'a>(scanner: &Scanner<'a>, class: Node<'a>) -> Vec<Objection<'a>> {
    let Some(component) = component_at(scanner, class) else { return Vec::new() };
    let owner = component.class().class.name.key;
    let is_public = |kind: MemberKind, name: &str| {
        let found = scanner.start().real(owner, kind, kind.name(name).key);
        found.is_some_and(|found| found.node().is_some() && !found.has(Flags::PROTECTED) && !found.has(Flags::PRIVATE))
    };
    let methods = class.children().filter(|member| member.kind() == Kind::Method);
    let twins = methods.filter(|method| {
        [MemberKind::Method, MemberKind::Property].into_iter().all(|kind| is_public(kind, method.written_name()))
    });
    twins.flat_map(|method| called_from_view(scanner, method)).collect()
}

/// A method that its component's views call by name.
pub(super) fn called_from_view<'a>(scanner: &Scanner<'a>, method: Node<'a>) -> Vec<Objection<'a>> {
    const NO_ACTIONS: [&str; 4] = ["wire:model", "wire:target", "wire:key", "wire:text"];
    let (name, views) =
        (method.written_name(), component_at(scanner, method).map_or(&[][..], |component| &component.views));
    let calls_it = |view: &PhpFile| {
        let markup = view.markup();
        markup.references.iter().any(|reference| {
            let attribute = reference.attribute.map(|position| &markup.attributes[position]);
            let is_action = attribute.is_some_and(|attribute| {
                let directive = view.text(attribute.name);
                directive.starts_with("wire:")
                    && !NO_ACTIONS.contains(&directive)
                    && attribute.value.is_some_and(|value| value.start == reference.span.start)
            });
            match reference.name.split_once('.') {
                Some(("$wire" | "@this", member)) => member == name && reference.arguments.is_some(),
                _ => is_action && reference.name == name,
            }
        })
    };
    let view = views.iter().find(|view| calls_it(view));
    view.map(|view| Objection::new(method, Level::Error, &view.path)).into_iter().collect()
}

/// A property that its component's views read as a variable.
pub(super) fn read_by_view<'a>(scanner: &Scanner<'a>, property: Node<'a>) -> Vec<Objection<'a>> {
    let views = component_at(scanner, property).map_or(&[][..], |component| &component.views);
    let is_read =
        |node: Node| node.kind() == Kind::Variable && node.origins().is_empty() && node.enclosing_class().is_none();
    let view = views.iter().find(|view| view.nodes_named(property.key()).any(is_read));
    view.map(|view| Objection::new(property, Level::Error, &view.path)).into_iter().collect()
}

/// A member of a component whose view has `wire:model` on its outermost element.
pub(super) fn root_has_model<'a>(scanner: &Scanner<'a>, member: Node<'a>) -> Vec<Objection<'a>> {
    let views = component_at(scanner, member).map_or(&[][..], |component| &component.views[..component.rendered]);
    let has_it = |view: &&&PhpFile| {
        let (markup, is_model) = (view.markup(), |attribute: &Attribute| view.text(attribute.name) == "wire:model");
        markup.tags.first().is_some_and(|root| !root.is_component && markup.attributes_of(root).iter().any(is_model))
    };
    views.iter().find(has_it).map(|view| Objection::new(member, Level::Error, &view.path)).into_iter().collect()
}

/// A new object of the app's that goes into a list in a public property, and that Livewire cannot restore.
pub(super) fn unsupported_item<'a>(scanner: &Scanner<'a>, new: Node<'a>) -> Option<Objection<'a>> {
    const SUPPORTED: [Key; 6] = [
        names::MODEL,
        names::COLLECTION,
        Key::of(r"Livewire\Wireable"),
        Key::of(r"Illuminate\Support\Stringable"),
        Key::of("DateTimeInterface"),
        Key::of("stdClass"),
    ];
    let holder = |item: &Node<'a>| {
        let outer = item.parent()?;
        let mapping = || Some(item.enclosing_function()?.as_argument()?.0).filter(|call| call.is_named(&["*map"]));
        match outer.kind() {
            Kind::Array | Kind::Pair => Some(outer),
            Kind::ArrowFunction | Kind::Return => mapping(),
            _ => Some(outer).filter(|call| call.is_call() && call.is_named(&["collect", "all", "values"])),
        }
    };
    let list = std::iter::successors(Some(new), holder).last()?;
    let written = list.parent()?.child(0).filter(|written| written.assigned_value() == Some(list))?;
    let property = if written.kind() == Kind::Index { written.child(0)? } else { (list != new).then_some(written)? };
    (property.kind() == Kind::Property && property.receiver()?.kind() == Kind::This).then_some(())?;

    let (world, class) = (scanner.target(), scanner.app.class(new.receiver()?.key())?.class);
    let owner = component_at(scanner, new)?.class().class.name.key;
    let is_public = world.real(owner, MemberKind::Property, property.key())?.member.flags.restriction() == 0;
    let lineage = world.lineage(class.name.key);
    let is_supported = !lineage.unknown.is_empty() || SUPPORTED.iter().any(|&supported| lineage.contains(supported));
    (is_public && !is_supported).then(|| Objection::new(new, Level::Error, class.display_name()))
}

/// A member of a component that only Livewire had, or made up. In a view, `$this` is the component that renders it.
pub(super) fn undeclared_member<'a>(scanner: &Scanner<'a>, access: Node<'a>) -> Vec<Objection<'a>> {
    let (name, world) = (access.written_name(), scanner.target());
    let is_in_view = access.enclosing_class().is_none()
        && access.receiver().is_some_and(|object| object.kind() == Kind::This || object.text() == "$_instance");
    let classes: Vec<Key> = match is_in_view {
        true => {
            scanner.app.components().of_view(access.file).map(|component| component.class().class.name.key).collect()
        }
        false => {
            let with_users = |class: Key| {
                Some(Vec::from_iter(scanner.app.trait_users(class)))
                    .filter(|users| !users.is_empty())
                    .unwrap_or(vec![class])
            };
            world.receiver(access).classes().flat_map(with_users).collect()
        }
    };
    let kind = if access.is_call() { MemberKind::Method } else { MemberKind::Property };
    let has_lost_it = |&class: &Key| {
        let lineage = world.lineage(class);
        let had_it =
            access.is_call() || scanner.baselines().any(|before| before.real(class, kind, access.key()).is_some());
        let is_computed = || {
            [name, &format!("get{name}Property")].iter().any(|method| {
                world.real(class, MemberKind::Method, Key::of(method)).is_some_and(|found| found.node().is_some())
            })
        };
        lineage.contains(COMPONENT)
            && lineage.unknown.is_empty()
            && had_it
            && world.real(class, kind, access.key()).is_none()
            && !is_computed()
    };
    let is_lost = !classes.is_empty() && classes.iter().all(has_lost_it);
    is_lost.then(|| Objection::new(access, Level::Error, "")).into_iter().collect()
}

/// A call on a component whose parent is another package's, so that the API model cannot follow it.
pub(super) fn component_of_a_package<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Vec<Objection<'a>> {
    let is_beyond_the_model = component_at(scanner, call).is_some_and(|component| {
        let class = component.class().class.name.key;
        scanner.start().lineage(class).has_unknown_parent
            && scanner.app.member(class, MemberKind::Method, call.key()).is_none()
    });
    is_beyond_the_model.then(|| Objection::new(call, Level::Error, "")).into_iter().collect()
}

/// A route to a component that names no layout.
pub(super) fn page_without_layout<'a>(scanner: &Scanner<'a>, route: Node<'a>) -> Vec<Objection<'a>> {
    let components = scanner.app.components();
    let names_layout = |code: Node| {
        code.subtree().any(|node| match node.kind() {
            Kind::MethodCall | Kind::FunctionCall => ["layout", "extends"].map(Key::of).contains(&node.key()),
            Kind::ClassName(_) => {
                node.key() == Key::of(r"Livewire\Attributes\Layout")
                    && node.parent().is_some_and(|outer| outer.kind() == Kind::Attribute)
            }
            _ => false,
        })
    };
    let lacks_layout = |page: Node<'a>| match class_named_by(page).and_then(|class| components.named(class)) {
        Some(component) => component.is_known_whole && !component.ancestry.iter().any(|link| names_layout(link.node())),
        None => ["livewire", "pages"].iter().any(|folder| {
            let name = page.string().filter(|_| route.key() == Key::of("route")).unwrap_or_default();
            components.views_named(&format!("{folder}.{name}")).iter().any(|view| !names_layout(view.root()))
        }),
    };
    let pages = route.arguments().skip(1).map(|argument| argument.value);
    pages.filter(|page| lacks_layout(*page)).map(|page| Objection::new(page, Level::Error, "")).collect()
}

/// The same, in an app that had Livewire 3's layout. Livewire 4 looks where Livewire 2 did.
pub(super) fn page_with_layout_of_3<'a>(scanner: &Scanner<'a>, route: Node<'a>) -> Vec<Objection<'a>> {
    let third = Arrival { package: LIVEWIRE.to_owned(), version: Series::major(3) };
    let had_it = scanner.upgrade.stops[scanner.upgrade.start()].has_reached(&third) == Some(true);
    if had_it { page_without_layout(scanner, route) } else { Vec::new() }
}
