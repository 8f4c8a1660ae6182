//! The columns that each method of a blueprint makes, before any modifier.

use super::Column;
use crate::{
    php::Node,
    semantic::{
        evaluate::{Scope, Value},
        model::Model,
    },
};

/// The methods that make one column under the name that they are given, besides the integers.
const PLAIN_TYPES: [&str; 42] = [
    "binary",
    "boolean",
    "char",
    "computed",
    "date",
    "datetime",
    "decimal",
    "double",
    "enum",
    "float",
    "foreignid",
    "foreignulid",
    "foreignuuid",
    "geography",
    "geometry",
    "geometrycollection",
    "ipaddress",
    "json",
    "jsonb",
    "linestring",
    "longtext",
    "macaddress",
    "mediumtext",
    "multilinestring",
    "multipoint",
    "multipolygon",
    "multipolygonz",
    "point",
    "polygon",
    "rawcolumn",
    "set",
    "string",
    "text",
    "time",
    "timestamp",
    "tinytext",
    "tsvector",
    "ulid",
    "uuid",
    "vector",
    "year",
    "id",
];

/// `method` is in lower case. Empty for a macro, and where the name cannot be known.
pub(super) fn made_by<'a>(method: &str, call: Node<'a>, scope: &Scope<'_, 'a>) -> Vec<Column> {
    let column = |name: &str, type_name: &str, modifiers: &[&'static str]| Column {
        name: name.to_owned(),
        type_name: type_name.to_owned(),
        modifiers: modifiers.iter().map(|modifier| (*modifier, String::new())).collect(),
        ..Column::default()
    };
    let kind = method.trim_start_matches("nullable").trim_end_matches("tz");
    let default_name = match kind {
        "timestamps" | "datetimes" => {
            let type_name = if kind == "datetimes" { "dateTime" } else { "timestamp" };
            return ["created_at", "updated_at"].map(|name| column(name, type_name, &["nullable"])).to_vec();
        }
        "remembertoken" => return vec![column("remember_token", "string", &["nullable"])],
        "foreignidfor" => {
            let name = scope
                .argument(call, 1, "column")
                .known()
                .map(str::to_owned)
                .or_else(|| Model::new(scope.app, &model_of(call, scope)?).foreign_key());
            return name.map(|name| column(&name, "foreignId", &["unsigned"])).into_iter().collect();
        }
        "addcolumn" => {
            let (type_name, name) = (scope.argument(call, 0, "type"), scope.argument(call, 1, "name"));
            let made = name.known().zip(type_name.known()).map(|(name, type_name)| column(name, type_name, &[]));
            return made.map(|made| Column { partial: call.argument(2).is_some(), ..made }).into_iter().collect();
        }
        "softdeletes" | "softdeletesdatetime" => Some("deleted_at"),
        "ipaddress" => Some("ip_address"),
        "macaddress" => Some("mac_address"),
        "id" | "uuid" | "ulid" => Some(kind),
        _ => None,
    };
    let given = scope.argument(call, 0, if kind.ends_with("morphs") { "name" } else { "column" });
    let Some(name) = given.known().or(default_name.filter(|_| matches!(given, Value::Null))) else { return Vec::new() };
    let flag = |position, name| matches!(scope.argument(call, position, name), Value::Bool(true));
    let mut modifiers = Vec::new();
    match kind {
        "softdeletes" => return vec![column(name, "timestamp", &["nullable"])],
        "softdeletesdatetime" => return vec![column(name, "dateTime", &["nullable"])],
        _ if kind.ends_with("morphs") => {
            modifiers.extend(method.starts_with("nullable").then_some("nullable"));
            let key_type =
                kind.strip_suffix("morphs").filter(|kind| kind.starts_with('u')).unwrap_or("unsignedBigInteger");
            return vec![
                column(&format!("{name}_type"), "string", &modifiers),
                column(&format!("{name}_id"), key_type, &modifiers),
            ];
        }
        _ if kind == "id" || kind.ends_with("increments") => modifiers.extend(["unsigned", "autoIncrement"]),
        _ if kind.ends_with("integer") => {
            modifiers.extend((kind.starts_with("unsigned") || flag(2, "unsigned")).then_some("unsigned"));
            modifiers.extend(flag(1, "autoIncrement").then_some("autoIncrement"));
        }
        _ if kind == "foreignid" || kind.starts_with("unsigned") => modifiers.push("unsigned"),
        _ if !PLAIN_TYPES.contains(&kind) => return Vec::new(),
        _ => {}
    }
    let details = call.arguments().skip(1).filter(|_| !kind.ends_with("integer"));
    let parameters = details.flat_map(|detail| scope.value(detail.value).texts()).collect();
    vec![Column { parameters, ..column(name, call.written_name(), &modifiers) }]
}

/// The class that `foreignIdFor()` is given.
pub(super) fn model_of<'a>(call: Node<'a>, scope: &Scope<'_, 'a>) -> Option<String> {
    scope.argument(call, 0, "model").known().map(str::to_owned)
}
