//! A model cannot be instantiated while it boots.

use super::Objection;
use crate::{
    kb::Level,
    php::{ClassKind, Flags, Key, Kind, Node, Role},
    scan::Scanner,
    semantic::{
        names::{ELOQUENT_BUILDER, MODEL},
        usage::Use,
        world::World,
    },
};

/// The static methods of `Model` that begin with `new static`.
const MAKE_AN_INSTANCE: [&str; 8] =
    ["observe", "query", "all", "with", "on", "onWriteConnection", "destroy", "flushEventListeners"];
/// How many of the model's own methods deep a call is followed.
const MAX_DEPTH: usize = 3;

/// Given a method: if Eloquent calls it while a model boots, the places in it that make an instance of that model.
pub(super) fn instances<'a>(scanner: &Scanner<'a>, method: Node<'a>) -> Vec<Objection<'a>> {
    let (world, name) = (scanner.target(), method.written_name());
    let Some(class) = method.enclosing_class() else { return Vec::new() };
    let is_trait = class.kind == ClassKind::Trait;
    let users = || scanner.app.trait_users(class.name.key);
    let model = std::iter::once(class.name.key).chain(users()).find(|&user| world.is_a(user, MODEL));
    let is_hook_of_trait = is_trait && name.eq_ignore_ascii_case(&format!("boot{}", class.name.short()));
    let model = match model {
        Some(model) if is_hook_of_trait || method.is_named(&["boot", "booting"]) => model,
        None if is_hook_of_trait && users().next().is_none() => class.name.key,
        _ => return Vec::new(),
    };
    let places = run_at_once(method).filter(|&node| makes_instance(world, model, node, MAX_DEPTH));
    places.map(|node| Objection::new(node, Level::Error, "")).collect()
}

/// The calls of a method, without those in its closures.
fn run_at_once(method: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    method.subtree().filter(move |node| node.is_call() && node.enclosing_function() == Some(method))
}

fn makes_instance<'a>(world: &World<'a>, model: Key, call: Node<'a>, depth: usize) -> bool {
    let is_model = |class: Node| match class.kind() {
        Kind::ClassName(Role::Own) => true,
        Kind::ClassName(Role::Parent) => call.kind() == Kind::StaticCall,
        kind => kind == Kind::ClassName(Role::Expression) && class.key() == model,
    };
    match call.kind() {
        Kind::New => call.receiver().map(Node::resolved).is_some_and(|class| {
            is_model(class.named_class().unwrap_or(class))
                || class.is(Kind::FunctionCall, const { Key::of("get_called_class") })
        }),
        Kind::FunctionCall => {
            call.is_named(&["app", "resolve"]) && call.argument(0).and_then(Node::named_class).is_some_and(is_model)
        }
        Kind::StaticCall if call.receiver().is_some_and(is_model) && !call.is_named(&["boot*"]) => {
            let found = world.lookup_on(model, call).found();
            match found.filter(|found| !found.has(Flags::VIRTUAL)).and_then(|found| found.node()) {
                Some(method) => {
                    depth > 0 && run_at_once(method).any(|call| makes_instance(world, model, call, depth - 1))
                }
                // `__callStatic()` makes an instance for each call that goes on to a query.
                None => {
                    call.is_named(&MAKE_AN_INSTANCE)
                        || found.map_or(
                            call.is_named(&["where*"]) || world.app.has_use(Use::Extension, call.key()),
                            |found| found.forwarded_to.is_some() || found.owner.key() == ELOQUENT_BUILDER,
                        )
                }
            }
        }
        _ => false,
    }
}
