//! Where Filament's changed defaults and hooks make a difference.

use super::Objection;
use crate::{
    kb::Level,
    php::{ClassKind, Flags, Key, Kind, MemberKind, Node, Operator, Origin, Role},
    scan::Scanner,
    semantic::{
        flow::{chain, uses_of},
        index::class_named_by,
    },
};

/// The classes that lay a form out in two columns before the app's method gets it.
const TWO_COLUMN_FORMS: [Key; 4] = [
    Key::of(r"Filament\Resources\Resource"),
    Key::of(r"Filament\Resources\RelationManagers\RelationManager"),
    Key::of(r"Filament\Resources\Pages\Page"),
    Key::of(r"Filament\Pages\SettingsPage"),
];
const ONE_COLUMN_FORMS: [Key; 2] = [Key::of(r"Filament\Pages\BasePage"), Key::of(r"Livewire\Component")];
/// The containers that have one column unless they are given more.
const ONE_COLUMN_CONTAINERS: [&str; 9] =
    ["Block", "Card", "Group", "RepeatableEntry", "Repeater", "Section", "Split", "Step", "Tab"];

/// Given the `make()` of a component: whether its container may have more than one column.
pub(super) fn may_share_row<'a>(scanner: &Scanner<'a>, make: Node<'a>) -> Option<Objection<'a>> {
    let component = chain(make).next()?;
    let is_alone = |place: Node<'a>| holder_of(place).is_some_and(|call| has_one_column(scanner, call));
    (!uses_of(component).into_iter().all(is_alone)).then(|| Objection::new(make, Level::Error, ""))
}

/// The call that is given the list in which a component stands.
fn holder_of(component: Node<'_>) -> Option<Node<'_>> {
    let list = component.parent().filter(|list| list.kind() == Kind::Array)?;
    let closure = list.enclosing_function().filter(|outer| outer.returned_values().any(|value| value == list));
    Some(closure.unwrap_or(list).as_argument()?.0)
}

fn has_one_column<'a>(scanner: &Scanner<'a>, holder: Node<'a>) -> bool {
    let is_one = |call: Node| call.argument(0).is_some_and(|count| count.text() == "1" || count.kind() == Kind::Null);
    if let Some(columns) = chain(holder).find(|call| call.is_named(&["columns"])) {
        return is_one(columns);
    }
    let Some(first) = chain(holder).last() else { return false };
    let Some(root) = first.receiver() else { return false };
    if let Some(container) = root.name().filter(|name| name.text.starts_with(r"Filament\")) {
        let is_modal = container.is_named("*Action") || holder.is_named(&["*OptionForm"]);
        return is_modal
            || ONE_COLUMN_CONTAINERS.contains(&container.short())
            || (container.short() == "Grid" && is_one(first));
    }
    // `$form->schema([...])`, in the method to which a page hands its form.
    let (Some(class), Some(method)) = (root.enclosing_class(), root.enclosing_function()) else { return false };
    let is_a = |ancestors: &[Key]| ancestors.iter().any(|ancestor| scanner.start().is_a(class.name.key, *ancestor));
    matches!(root.origins()[..], [Origin::Param(..)])
        && method.kind() == Kind::Method
        && !method.is_named(&["filtersForm"])
        && is_a(&ONE_COLUMN_FORMS)
        && !is_a(&TWO_COLUMN_FORMS)
}

/// Given `options(Status::class)` of a field: the places in its file that take the field's state for a plain value.
pub(super) fn enum_state_as_value<'a>(scanner: &Scanner<'a>, options: Node<'a>) -> Vec<Objection<'a>> {
    let class = options.argument(0).and_then(class_named_by).and_then(|class| scanner.app.class(class));
    let Some(class) = class.filter(|class| class.class.kind == ClassKind::Enum) else { return Vec::new() };
    let Some(make) = chain(options).last() else { return Vec::new() };
    let is_enum_call = |call: Node| call.is_named(&["enum"]);
    let is_repeated = !is_enum_call(options) && chain(options).any(is_enum_call);
    if is_repeated || chain(options).any(|call| call.is_named(&["multiple"])) {
        return Vec::new();
    }

    let field = make.argument(0).and_then(Node::string);
    let scope = options.ancestors().find(|outer| outer.kind() == Kind::Method).unwrap_or(options.file.root());
    let gets = scope.all_named(const { Key::exact("get") }).filter_map(|get| {
        let call = get.parent().filter(|call| call.kind() == Kind::Other && call.child(0) == Some(get))?;
        (call.child(1)?.string()?.rsplit('/').next() == field).then_some(call)
    });
    let closures = chain(options).flat_map(Node::arguments).map(|given| given.value).filter(|given| given.is_closure());
    let states = closures.flat_map(|closure| closure.all_named(const { Key::exact("state") }));
    let is_prepared = |state: Node| {
        state
            .enclosing_function()
            .is_some_and(|function| function.subtree().any(|test| test.kind() == Kind::Instanceof))
    };
    let misuses = gets.chain(states).filter(|state| is_taken_for_value(*state) && !is_prepared(*state));
    misuses.map(|state| Objection::new(state, Level::Error, class.class.display_name())).collect()
}

fn is_taken_for_value(state: Node) -> bool {
    if state.kind() == Kind::Param {
        let has_class = state.children().any(|child| child.kind() == Kind::ClassName(Role::Type));
        let written = state.text().split('$').next().unwrap_or_default();
        return !has_class && (written.contains("string") || written.contains("int"));
    }
    let is_value = |other: Node| {
        matches!(other.kind(), Kind::String | Kind::Int) || other.is(Kind::Property, const { Key::exact("value") })
    };
    uses_of(state).into_iter().any(|used| {
        let Some(outer) = used.parent() else { return false };
        match outer.kind() {
            Kind::Binary(Operator::Equal | Operator::NotEqual | Operator::Identical | Operator::NotIdentical) => {
                outer.children().any(is_value)
            }
            Kind::Binary(Operator::Concat) | Kind::Interpolation => true,
            Kind::Index => outer.child(1) == Some(used),
            Kind::StaticCall => outer.is_named(&["from", "tryFrom"]),
            Kind::FunctionCall if outer.is_named(&["in_array"]) => {
                outer.argument(1).is_some_and(|list| list.items().any(|(_, item)| is_value(item)))
            }
            _ => false,
        }
    })
}

/// Given `canDelete()` or the like: whether an action that used to ask it now does not.
pub(super) fn authorization_bypassed<'a>(scanner: &Scanner<'a>, method: Node<'a>) -> Option<Objection<'a>> {
    let (class, ability) = (method.enclosing_class()?, method.written_name().get("can".len()..)?);
    let response = Key::of(&format!("get{ability}AuthorizationResponse"));
    let is_ported = scanner.app.member(class.name.key, MemberKind::Method, response).is_some();
    let allows_all = method.returned_values().all(|value| value.kind() == Kind::True);

    let action = match ability.strip_suffix("Any") {
        Some(ability) => format!("{ability}BulkAction"),
        None => format!("{ability}Action"),
    };
    // Otherwise its actions may be anywhere: in subclasses, or in a class that builds the table.
    let builds_own_table = class.kind == ClassKind::Class
        && !class.flags.contains(Flags::ABSTRACT)
        && method
            .file
            .nodes_named(const { Key::of("columns") })
            .any(|call| call.enclosing_function().is_some_and(|function| function.is_named(&["table"])));
    let mut files = scanner.app.files_naming(class.name.key).chain([method.file]);
    let has_action = !builds_own_table || files.any(|file| file.source.contains(&action));
    (has_action && !is_ported && !allows_all).then(|| Objection::new(method, Level::Error, ""))
}
