//! Checks on an Eloquent model's properties.

use super::Objection;
use crate::{
    kb::Level,
    php::{Builtin, Class, ClassKind, Key, Kind, MemberKind, Node},
    scan::{Clue, Scanner},
    semantic::{model::Model, names::MODEL, usage::Use},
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
pub(super) fn dates_without_cast<'a>(scanner: &Scanner<'a>, property: Node<'a>) -> Option<Objection<'a>> {
    let (world, class) = (scanner.target(), property.enclosing_class()?.name.key);
    let model = world.model(class)?;
    let reads_dates = |method: Node| method.all_named(property.key()).any(|read| read.kind() == Kind::Property);
    if ["getDates", "getCasts"].into_iter().filter_map(|name| model.method(name)).any(reads_dates) {
        return None;
    }
    // A subclass inherits the list, and may have other casts or timestamps.
    let has_list = |heir: &Class| heir.member(MemberKind::Property, property.key()).is_none();
    let heirs = scanner.app.descendants_while(class, has_list).into_iter().map(|heir| heir.class.name.key);
    let holders: Vec<Key> = [class].into_iter().chain(heirs).collect();
    let is_cast = |column: Node<'a>| holders.iter().all(|&holder| becomes_date(scanner, holder, column));
    let written = |column: Node<'a>| column.string().unwrap_or(column.text());
    let uncast = property.initial_value()?.items().map(|(_, column)| column).filter(|column| !is_cast(*column));
    let (items, columns): (Vec<_>, Vec<_>) = uncast.map(|column| (column.id, written(column))).unzip();
    (!columns.is_empty()).then(|| {
        Objection::new(property, Level::Error, format!("`{}`", columns.join("`, `")))
            .with_clue(Clue::UncastDates(items))
    })
}

/// Whether a model casts a column, or takes it for a date without being told.
fn becomes_date<'a>(scanner: &Scanner<'a>, class: Key, column: Node<'a>) -> bool {
    let world = scanner.target();
    let Some(model) = world.model(class) else { return false };
    let timestamps = ["CREATED_AT", "UPDATED_AT"].into_iter().filter(|_| model.has_timestamps());
    let mut automatic = timestamps.chain(world.is_a(class, SOFT_DELETES).then_some("DELETED_AT"));
    // Eloquent's own constants are not among the app's.
    let inherited = || {
        let name = Some(column.written_name()).filter(|_| column.kind() == Kind::ClassConstant)?;
        ["CREATED_AT", "UPDATED_AT"].contains(&name).then(|| name.to_ascii_lowercase().into())
    };
    scanner.app.text(column).or_else(inherited).is_some_and(|name| {
        model.cast(&name).is_some() || automatic.any(|constant| model.date_column(constant).as_deref() == Some(&name))
    })
}

/// Given `$casts`: the entries whose type is neither one of Eloquent's nor a class.
pub(super) fn unknown_casts<'a>(scanner: &Scanner<'a>, property: Node<'a>) -> Vec<Objection<'a>> {
    let unknown = property.initial_value().into_iter().flat_map(Node::items).filter_map(|(_, cast)| {
        let name = scanner.app.text(cast)?.split(':').next()?.trim().to_ascii_lowercase();
        let is_known = CAST_TYPES.contains(&name.as_str()) || name.contains('\\');
        (!is_known).then(|| Objection::new(cast, Level::Error, format!("`{name}`")))
    });
    unknown.collect()
}

/// Given `$dates`: whether its class looks like a model, and has a parent that nothing at hand declares.
pub(super) fn dates_of_a_packages_model<'a>(scanner: &Scanner<'a>, property: Node<'a>) -> Option<Objection<'a>> {
    let (world, class) = (scanner.target(), property.enclosing_class()?);
    let parent = class.parent.as_ref()?;
    if !world.lineage(class.name.key).has_unknown_parent || world.is_a(class.name.key, MODEL) {
        return None;
    }
    let model = Model::new(scanner.app, &class.name.text);
    let has_uncast = |(_, column): (_, Node<'a>)| {
        scanner.app.text(column).is_some_and(|name| {
            !["created_at", "updated_at", "deleted_at"].contains(&&*name) && model.cast(&name).is_none()
        })
    };
    let looks_like_one = ["fillable", "guarded", "casts", "table"].iter().any(|name| model.property(name).is_some())
        || [&class.name.text, &parent.text].iter().any(|name| name.contains("Model"));
    (looks_like_one && property.initial_value()?.items().any(has_uncast))
        .then(|| Objection::new(property, Level::Warning, format!("`{}`", parent.text)))
}

/// Given what turns incrementing off, in a model or its trait: whether the model's key is not an integer, while
/// Eloquent takes it for one.
pub(super) fn string_key<'a>(scanner: &Scanner<'a>, switch: Node<'a>) -> Option<Objection<'a>> {
    let holder = switch.enclosing_class()?;
    match holder.kind {
        ClassKind::Trait => {
            let mut users = scanner.app.trait_users(holder.name.key);
            users.find_map(|user| untyped_key(scanner, user, switch)).map(|found| found.with_clue(Clue::None))
        }
        _ => untyped_key(scanner, holder.name.key, switch),
    }
}

fn untyped_key<'a>(scanner: &Scanner<'a>, class: Key, switch: Node<'a>) -> Option<Objection<'a>> {
    const UNIQUE_IDS: [Key; 2] = [
        Key::of(r"Illuminate\Database\Eloquent\Concerns\HasUlids"),
        Key::of(r"Illuminate\Database\Eloquent\Concerns\HasUuids"),
    ];
    let world = scanner.target();
    let model = world.model(class)?;
    let has_unique_ids = UNIQUE_IDS.iter().any(|&ids| world.lineage(class).contains(ids));
    if has_unique_ids || model.property("keyType").or_else(|| model.method("getKeyType")).is_some() {
        return None;
    }
    let key = model.key()?;
    let column = world.column_of(class, &key).map(|column| column - Builtin::NULL);
    let table = model.table().and_then(|table| scanner.app.schema().table(&table));
    let level = match column {
        Some(Builtin::INT) => return None,
        // A table without that column has no key, or one of several columns.
        None if table.is_some_and(|table| !table.partial) => return None,
        // A third party's trait may set the type, and without a relation nothing is known to fail.
        Some(Builtin::STRING)
            if !world.lineage(class).has_unknown_trait && scanner.app.has_use(Use::Relation, class) =>
        {
            Level::Error
        }
        _ => Level::Warning,
    };
    let is_property = switch.kind() == Kind::PropertyDeclaration;
    let clue = if is_property && column == Some(Builtin::STRING) { Clue::StringKey } else { Clue::None };
    Some(Objection::new(switch, level, format!("`{key}`")).with_clue(clue))
}

/// Given a call on a model or its query: whether the attribute that it names has an accessor, or a cast to an array or object.
pub(super) fn transformed_attribute<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Option<Objection<'a>> {
    const KEEP_THE_VALUE: [&str; 8] = ["int", "integer", "bool", "boolean", "float", "double", "real", "string"];
    let (world, name) = (scanner.start(), scanner.app.text(call.argument(0)?)?);
    let is_transformed = |model: Model| {
        let name = name
            .split_once('.')
            .filter(|(table, _)| model.table().as_deref() == Some(table))
            .map_or(&*name, |(_, column)| column);
        let cast = model.cast(name);
        model.has_accessor(name)
            || cast.is_some_and(|cast| cast.string().is_none_or(|cast| !KEEP_THE_VALUE.contains(&cast)))
    };
    let receiver = world.receiver(call);
    // Where the class is not known, as in a view, an accessor of any model tells of it.
    let accessor = Key::of(&format!("get{}Attribute", name.replace('_', "")));
    let is_likely = receiver.classes().next().is_none() && !scanner.app.declarers(accessor).is_empty();
    let mut models = receiver.classes().chain(receiver.element).filter_map(|class| world.model(class));
    (is_likely || models.any(is_transformed)).then(|| Objection::new(call, Level::Warning, format!("`{name}`")))
}
