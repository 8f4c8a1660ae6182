use super::Objection;
use crate::{
    kb::Level,
    php::{Key, Kind, MemberKind, Node},
    scan::Scanner,
    semantic::index::class_named_by,
};

const VIEW_ANY: Key = Key::of("viewAny");

/// Given a call of `authorizeResource()`: whether the policy of its model lacks `viewAny()`.
pub(super) fn lacks_view_any<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Option<Objection<'a>> {
    let Some(policy) = call.argument(0).and_then(|model| policy_of(scanner, scanner.app.constant(model))) else {
        let is_unknown_to_app = scanner.app.declarers(VIEW_ANY).is_empty();
        return is_unknown_to_app.then(|| Objection::new(call, Level::Warning, "this model's policy"));
    };
    let world = scanner.target();
    let answers = [VIEW_ANY, const { Key::of("__call") }].map(|name| world.real(policy, MemberKind::Method, name));
    let lineage = world.lineage(policy);
    let lacks_it = answers.iter().all(Option::is_none) && !lineage.has_unknown_parent && !lineage.has_unknown_trait;
    let name = world.class(policy)?.header().name.short();
    lacks_it.then(|| Objection::new(call, Level::Warning, format!("`{name}`")))
}

/// The policy that a provider's `$policies` names, else the one that is called after the model.
fn policy_of<'a>(scanner: &Scanner<'a>, model: Node<'a>) -> Option<Key> {
    let key = class_named_by(model)?;
    let providers = scanner.app.declarers(const { Key::exact("policies") }).iter();
    let maps = providers.filter_map(|&provider| scanner.start().own_property(provider, "policies"));
    let listed = maps.flat_map(Node::items).find(|(model, _)| model.and_then(class_named_by) == Some(key));
    let by_name = || {
        let short = model.named_class().filter(|class| matches!(class.kind(), Kind::ClassName(_)))?.name()?.short();
        let mut classes = scanner.app.files().iter().flat_map(|file| &file.classes);
        Some(classes.find(|class| class.name.short().strip_suffix("Policy") == Some(short))?.name.key)
    };
    listed.and_then(|(_, policy)| class_named_by(policy)).or_else(by_name)
}
