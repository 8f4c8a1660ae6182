//! An Eloquent model, as the app's own code sets it up.

use super::{
    AppIndex, World,
    evaluate::argument,
    index::AppClass,
    inflect::{plural, snake},
};
use crate::php::{Builtin, Key, Kind, Member, MemberKind, Node};

#[derive(Clone, Copy)]
pub struct Model<'i, 'a> {
    app: &'i AppIndex<'a>,
    class: Key,
    short_name: &'i str,
}

impl<'i, 'a> Model<'i, 'a> {
    pub fn new(app: &'i AppIndex<'a>, name: &'i str) -> Self {
        let name = name.trim_start_matches('\\');
        Self { app, class: Key::of(name), short_name: name.rsplit('\\').next().unwrap_or(name) }
    }

    /// The initial value that the app gives a property.
    pub fn property(self, name: &str) -> Option<Node<'a>> {
        Some(self.app.constant(self.app.member(self.class, MemberKind::Property, Key::exact(name))?.initial_value()?))
    }

    pub fn method(self, name: &str) -> Option<Node<'a>> {
        self.app.member(self.class, MemberKind::Method, Key::of(name))
    }

    /// What a getter's override or a property says; `usual` without either. None if it is not one known string.
    fn name_from(self, getter: &str, given: Option<Node<'a>>, usual: impl FnOnce() -> String) -> Option<String> {
        let returned = self.method(getter).map(|getter| getter.returned_values().collect::<Vec<_>>());
        match (returned.as_deref(), given) {
            (Some(&[only]), _) | (None, Some(only)) => self.app.text(only).map(String::from),
            (None, None) => Some(usual()),
            _ => None,
        }
    }

    pub fn table(self) -> Option<String> {
        const TABLE: Key = Key::of(r"Illuminate\Database\Eloquent\Attributes\Table");
        let by_attribute = || argument(self.app.class(self.class)?.node().attribute(TABLE)?, 0, "name");
        self.name_from("getTable", self.property("table").or_else(by_attribute), || plural(&snake(self.short_name)))
    }

    /// The column of the primary key. None for a key of several columns, too.
    pub fn key(self) -> Option<String> {
        self.name_from("getKeyName", self.property("primaryKey"), || "id".to_owned())
    }

    /// The column by which other tables usually refer to it.
    pub fn foreign_key(self) -> Option<String> {
        Some(format!("{}_{}", snake(self.short_name), self.key()?))
    }

    /// False also where it has them only at times.
    pub fn has_timestamps(self) -> bool {
        let returned = self.method("usesTimestamps").into_iter().flat_map(Node::returned_values);
        // Other methods turn them off around one save, which says nothing of the model.
        let sets_up =
            |member: &&Member| member.name.text == "__construct" || member.name.text.starts_with("initialize");
        let setups = self.app.ancestry(self.class).into_iter().flat_map(|AppClass { file, class }| {
            class.members.iter().filter(sets_up).map(move |member| file.node(member.node))
        });
        let assigned =
            setups.flat_map(|setup| setup.all_named(Key::exact("timestamps"))).filter_map(Node::assigned_value);
        self.property("timestamps").is_none_or(|value| !matches!(value.kind(), Kind::False | Kind::Null))
            && returned.chain(assigned).all(|value| value.kind() == Kind::True)
    }

    /// The column that a constant such as `CREATED_AT` names.
    pub fn date_column(self, constant: &str) -> Option<String> {
        match self.app.member(self.class, MemberKind::Constant, Key::exact(constant)) {
            Some(declaration) => self.app.text(declaration.initial_value()?).map(String::from),
            None => Some(constant.to_ascii_lowercase()),
        }
    }

    /// Whether `$dates` has the column.
    pub fn lists_as_date(self, column: &str) -> bool {
        let is_column =
            |(_, item): (_, Node<'a>)| item.string().is_none() && self.app.text(item).as_deref() == Some(column);
        self.property("dates").is_some_and(|dates| dates.lists(column) || dates.items().take(256).any(is_column))
    }

    /// What `$casts` or `casts()` gives a column.
    pub fn cast(self, column: &str) -> Option<Node<'a>> {
        let inherited = |method: &Node<'a>| {
            method.all_named(method.key()).find(|call| call.kind() == Kind::StaticCall)?;
            self.app.member(method.enclosing_class()?.parent.as_ref()?.key, MemberKind::Method, method.key())
        };
        let methods = std::iter::successors(self.method("casts"), inherited).take(super::world::MAX_LINKS);
        let arrays = methods.flat_map(Node::subtree).filter(|node| node.kind() == Kind::Array);
        arrays
            .chain(self.property("casts"))
            .find_map(|casts| self.app.item(casts, column))
            .map(|cast| self.app.constant(cast))
    }

    pub fn has_accessor(self, column: &str) -> bool {
        let camel = column.replace('_', "");
        self.method(&format!("get{camel}Attribute")).or_else(|| self.method(&camel)).is_some()
    }
}

impl<'a> World<'a> {
    pub fn model(&self, class: Key) -> Option<Model<'a, 'a>> {
        Some(Model::new(self.app, &self.class(class)?.header().name.text))
    }

    /// The type of a column of a model's table, as the migrations define it.
    pub fn column_of(&self, model: Key, column: &str) -> Option<Builtin> {
        self.conventions.column_type(&self.model(model)?.table()?, column)
    }
}
