//! Checks on an Eloquent model's properties.

use super::Verdict;
use crate::{
    kb::Level,
    php::{Builtin, Key, MemberKind, Node},
    scan::Scanner,
    semantic::usage::Use,
};

const SOFT_DELETES: Key = Key::of(r"Illuminate\Database\Eloquent\SoftDeletes");

const CAST_TYPES: [&str; 22] = [
    "array",
    "bool",
    "boolean",
    "collection",
    "custom_datetime",
    "date",
    "datetime",
    "decimal",
    "double",
    "encrypted",
    "float",
    "hashed",
    "immutable_custom_datetime",
    "immutable_date",
    "immutable_datetime",
    "int",
    "integer",
    "json",
    "object",
    "real",
    "string",
    "timestamp",
];

/// Given `$dates`: the columns in it that nothing else turns into dates.
pub(super) fn dates_without_cast<'a>(scanner: &Scanner<'a>, property: Node<'a>) -> Option<Verdict<'a>> {
    let (world, model) = (scanner.target(), property.enclosing_class()?.name.key);
    let own_method = |name: &str| world.real(model, MemberKind::Method, Key::of(name)).and_then(|found| found.node());
    if ["getDates", "getCasts"].into_iter().filter_map(own_method).any(|method| method.text().contains("->dates")) {
        return None;
    }
    let has_timestamps =
        world.own_property(model, "timestamps").is_none_or(|value| !value.text().eq_ignore_ascii_case("false"));
    let names = |column: &str, constant: &str, usual: &str| {
        let own = world.real(model, MemberKind::Constant, Key::exact(constant)).and_then(|found| found.node());
        own.map_or(Some(usual), |own| own.initial_value()?.string()) == Some(column)
            || column.rsplit_once("::").is_some_and(|(_, name)| name == constant)
    };
    let is_cast = |column: &str| {
        world.declared_cast(model, column).is_some()
            || (has_timestamps
                && (names(column, "CREATED_AT", "created_at") || names(column, "UPDATED_AT", "updated_at")))
            || (world.is_a(model, SOFT_DELETES) && names(column, "DELETED_AT", "deleted_at"))
    };
    let written = |column: Node<'a>| column.string().unwrap_or(column.text());
    let listed = property.initial_value()?.items().map(|(_, column)| column);
    let uncast = listed.filter(|column| !is_cast(world.text_of(*column).unwrap_or(column.text())));
    let columns: Vec<String> = uncast.map(|column| written(column).to_owned()).collect();
    (!columns.is_empty())
        .then(|| Verdict::new(property, Level::Error, format!("`{}`", columns.join("`, `"))).with_facts(columns))
}

/// Given `$casts`: the entries whose type is neither one of Eloquent's nor a class.
pub(super) fn unknown_casts<'a>(_: &Scanner<'a>, property: Node<'a>) -> Vec<Verdict<'a>> {
    let unknown = property.initial_value().into_iter().flat_map(Node::items).filter_map(|(_, cast)| {
        let name = cast.string()?.split(':').next()?.trim().to_ascii_lowercase();
        let is_known = CAST_TYPES.contains(&name.as_str()) || name.contains('\\');
        (!is_known).then(|| Verdict::new(cast, Level::Error, format!("`{name}`")))
    });
    unknown.collect()
}

/// Given `$incrementing = false`: whether the model's key is not an integer, while Eloquent takes it for one.
pub(super) fn string_key<'a>(scanner: &Scanner<'a>, property: Node<'a>) -> Option<Verdict<'a>> {
    let (world, model) = (scanner.target(), property.enclosing_class()?.name.key);
    let key_type = world.real(model, MemberKind::Method, const { Key::of("getKeyType") });
    if world.own_property(model, "keyType").is_some() || key_type.is_some_and(|found| found.node().is_some()) {
        return None;
    }
    let key = world.own_property(model, "primaryKey").map_or(Some("id"), Node::string)?;
    let column = world.column_of(model, key).map(|column| column - Builtin::NULL);
    let level = match column {
        Some(Builtin::INT) => return None,
        // A third party's trait may set the type, and without a relation nothing is known to fail.
        Some(Builtin::STRING)
            if !world.lineage(model).has_unknown_trait && scanner.app.has_use(Use::Relation, model) =>
        {
            Level::Error
        }
        _ => Level::Warning,
    };
    let known_type = (column == Some(Builtin::STRING)).then(|| "string".to_owned());
    Some(Verdict::new(property, level, format!("`{key}`")).with_facts(known_type.into_iter().collect()))
}

/// Given a call on a model or its query: whether the attribute that it names has an accessor, or a cast to an array or object.
pub(super) fn transformed_attribute<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Option<Verdict<'a>> {
    const KEEP_THE_VALUE: [&str; 8] = ["int", "integer", "bool", "boolean", "float", "double", "real", "string"];
    let (world, name) = (scanner.start(), call.argument(0)?.resolved().string()?);
    let is_transformed = |model| {
        let name = name
            .split_once('.')
            .filter(|(table, _)| world.table_of(model).as_deref() == Some(table))
            .map_or(name, |(_, column)| column);
        let cast = world.declared_cast(model, name);
        world.has_accessor(model, name)
            || cast.is_some_and(|cast| cast.string().is_none_or(|own| !KEEP_THE_VALUE.contains(&own)))
    };
    let receiver = world.receiver(call);
    receiver
        .classes()
        .chain(receiver.element)
        .any(is_transformed)
        .then(|| Verdict::new(call, Level::Warning, format!("`{name}`")))
}
