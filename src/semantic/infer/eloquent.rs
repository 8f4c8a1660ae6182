//! Follows a model's class through queries, relations and collections, which older docblocks do not.

use super::Inferred;
use crate::{
    php::{Builtin, Flags, Key, MemberKind, Node},
    semantic::{
        index::class_named_by,
        names::{
            CARBON, CARBON_IMMUTABLE, COLLECTION, ELOQUENT_BUILDER, ELOQUENT_COLLECTION, MODEL, RELATION, starts_with,
        },
        world::{Found, World},
    },
};

const QUERY_GIVES_ONE: [Key; 13] = Key::all([
    "create",
    "createOrFirst",
    "find",
    "findOrFail",
    "findOrNew",
    "first",
    "firstOrCreate",
    "firstOrFail",
    "firstOrNew",
    "firstWhere",
    "make",
    "sole",
    "updateOrCreate",
]);
const COLLECTION_GIVES_ONE: [Key; 9] =
    Key::all(["find", "first", "firstOrFail", "firstWhere", "get", "last", "pop", "shift", "sole"]);
/// Beginnings of the collection methods whose result holds the same items.
const COLLECTION_KEEPS_ITEMS: [&str; 18] = [
    "all",
    "each",
    "except",
    "filter",
    "getCollection",
    "items",
    "keyBy",
    "load",
    "only",
    "reject",
    "reverse",
    "shuffle",
    "skip",
    "slice",
    "sort",
    "take",
    "unique",
    "where",
];
const RELATIONS_TO_ONE: [&str; 5] = ["BelongsTo", "HasOne", "HasOneThrough", "MorphOne", "MorphTo"];

impl<'a> World<'a> {
    /// The result of a call on a model, query, relation or collection; `None` for any other call.
    pub(super) fn eloquent_result(
        &self,
        call: Node<'a>,
        class: Key,
        element: Option<Key>,
        found: Option<Found<'a>>,
    ) -> Option<Inferred> {
        if found.is_some_and(|found| found.node().is_some() && !found.has(Flags::VIRTUAL)) {
            return None;
        }
        let is_one_of = |names: &[Key]| names.contains(&call.key());
        let is_model = self.is_a(class, MODEL);
        if is_model || self.is_a(class, ELOQUENT_BUILDER) || self.is_a(class, RELATION) {
            let model = if is_model { Some(class) } else { element };
            let query = Inferred::object(if is_model { ELOQUENT_BUILDER } else { class }).holding(model);
            let Some(found) = found else {
                let is_scope = call.is_named(&["where*", "*Trashed"])
                    || !self.app.declarers(Key::of(&["scope", call.written_name()].concat())).is_empty();
                return is_scope.then_some(query);
            };
            if is_one_of(&const { Key::all(["value"]) }) {
                let column = self.app.text(call.argument(0)?)?;
                return self.cast_of(model?, &column).or_else(|| self.column_value(model?, &column));
            }
            if is_one_of(&QUERY_GIVES_ONE) {
                return Some(Inferred::object(model.unwrap_or(MODEL)).or(Inferred::UNKNOWN));
            }
            if is_one_of(&const { Key::all(["get", "all", "findMany"]) }) {
                return Some(Inferred::object(ELOQUENT_COLLECTION).holding(model));
            }
            let mut result = self.returned_by(found, class, model);
            let related = call.argument(0).and_then(class_named_by).filter(|_| is_model);
            result.element = match () {
                () if is_model && result.classes().any(|class| self.is_a(class, RELATION)) => related,
                () if is_one_of(&const { Key::all(["pluck", "toBase", "getQuery"]) })
                    || result.classes().any(|class| self.is_a(class, MODEL)) =>
                {
                    None
                }
                () => model.filter(|_| result.has_classes()),
            };
            return Some(result);
        }
        if element.is_none() || !self.acts_as(class, COLLECTION) {
            return None;
        }
        if is_one_of(&COLLECTION_GIVES_ONE) {
            return element.map(|item| Inferred::object(item).or(Inferred::UNKNOWN));
        }
        let name = call.written_name();
        let keeps = is_one_of(&const { Key::all(["values"]) })
            || COLLECTION_KEEPS_ITEMS.iter().any(|prefix| starts_with(name, prefix));
        Some(self.returned_by(found?, class, None).holding(element.filter(|_| keeps)))
    }

    /// A column, by the model's casts, or a loaded relation.
    pub(super) fn model_attribute(&self, class: Key, access: Node<'a>) -> Option<Inferred> {
        if !self.is_a(class, MODEL) {
            return None;
        }
        let name = access.written_name();
        if let Some(cast) = self.cast_of(class, name) {
            return Some(cast);
        }
        let Some(method) = self.real(class, MemberKind::Method, Key::of(name)).filter(|method| method.node().is_some())
        else {
            return self.column_value(class, name);
        };
        let relation = self.returned_by(method, class, None);
        let kind =
            relation.classes().filter_map(|class| self.class(class)).find(|class| self.is_a(class.key(), RELATION))?;
        Some(if RELATIONS_TO_ONE.contains(&kind.header().name.short()) {
            relation.item().or(Inferred::UNKNOWN)
        } else {
            Inferred::object(ELOQUENT_COLLECTION).holding(relation.element)
        })
    }

    fn cast_of(&self, class: Key, column: &str) -> Option<Inferred> {
        let model = self.model(class)?;
        let is_date = || model.lists_as_date(column) || ["created_at", "updated_at", "deleted_at"].contains(&column);
        let Some(cast) = model.cast(column) else { return is_date().then(|| Inferred::object(CARBON)) };
        let Some(name) = cast.string() else { return Some(Inferred::UNKNOWN) };
        Some(match name.split(':').next().unwrap_or_default() {
            "date" | "datetime" | "custom_datetime" => Inferred::object(CARBON),
            "immutable_date" | "immutable_datetime" => Inferred::object(CARBON_IMMUTABLE),
            "int" | "integer" | "timestamp" => Inferred::of(Builtin::INT),
            "float" | "double" | "real" => Inferred::of(Builtin::FLOAT),
            "string" | "decimal" => Inferred::of(Builtin::STRING),
            "bool" | "boolean" => Inferred::of(Builtin::BOOL),
            "array" | "json" => Inferred::of(Builtin::ARRAY),
            "collection" => Inferred::object(COLLECTION),
            _ => Inferred::UNKNOWN,
        })
    }

    /// The initial value that the app gives a property of one of its classes.
    pub fn own_property(&self, class: Key, name: &str) -> Option<Node<'a>> {
        self.real(class, MemberKind::Property, Key::exact(name))?.node()?.initial_value()
    }
}
