//! A table and its parts.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::php::Builtin;

/// A connection, and the name of a table on it.
pub type TableKey = (String, String);

#[derive(Debug, Clone, Default, Serialize)]
pub struct Table {
    pub columns: Vec<Column>,
    pub indexes: Vec<Index>,
    pub foreign_keys: Vec<ForeignKey>,
    /// Something that cannot be followed, such as raw SQL, has a part in the table.
    pub partial: bool,
    /// Branches of the code create it in different ways.
    #[serde(skip)]
    pub(super) has_variants: bool,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Column {
    pub name: String,
    /// The schema builder's name for the type, or the one in a dump.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The length, the precision or the allowed values.
    pub parameters: Vec<String>,
    /// Raw SQL has altered it since.
    pub partial: bool,
    /// Each modifier with the PHP of its arguments, such as `default` with `0`.
    pub modifiers: BTreeMap<&'static str, String>,
    /// Which modifiers it has depends on a condition.
    #[serde(skip)]
    pub(super) has_variants: bool,
}

/// What a type holds, which decides the modifiers that it takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    ShortText,
    LongText,
    Number,
    Moment,
    Other,
}

#[derive(Debug, Clone, Serialize)]
pub struct Index {
    pub name: String,
    /// `primary`, `unique`, `index`, `fulltext` or `spatialindex`.
    pub kind: String,
    pub columns: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ForeignKey {
    pub name: String,
    pub columns: Vec<String>,
    pub references: Vec<String>,
    pub on: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_delete: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_update: Option<String>,
}

impl Column {
    pub fn is_nullable(&self) -> bool {
        self.modifiers.contains_key("nullable")
    }

    pub(super) fn family(&self) -> Family {
        let name = self.type_name.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        match () {
            () if has(&["point", "interval", "linestring"]) => Family::Other,
            () if has(&["text"]) => Family::LongText,
            () if has(&["char", "string", "uuid", "ulid", "enum", "address"]) || name == "set" => Family::ShortText,
            () if has(&["int", "increments", "id", "serial", "bool", "dec", "numeric", "float", "double", "real"]) => {
                Family::Number
            }
            () if has(&["date", "time"]) => Family::Moment,
            () => Family::Other,
        }
    }

    /// What PHP gets when it reads the column without a cast.
    pub fn value_type(&self) -> Builtin {
        let name = self.type_name.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let value = match () {
            () if has(&["char", "string", "text", "uuid", "ulid", "enum"]) => Builtin::STRING,
            () if name == "id"
                || (has(&["int", "increments", "foreignid", "serial"]) && !has(&["point", "interval"])) =>
            {
                Builtin::INT
            }
            () => Builtin::MIXED,
        };
        if self.is_nullable() { value | Builtin::NULL } else { value }
    }
}
