//! What one call on a blueprint, such as `$table->string('name')->unique()`, does to its table.

use super::{Column, ForeignKey, Index, Loss, Schema, Table, TableKey, columns, table::Family};
use crate::{
    php::{Key, Kind, Node},
    semantic::{
        evaluate::{Scope, UNKNOWN, Value},
        flow::{chain, uses_of},
        inflect::plural,
        model::Model,
    },
};

const MODIFIERS: [&str; 11] = [
    "nullable",
    "default",
    "comment",
    "useCurrent",
    "useCurrentOnUpdate",
    "charset",
    "collation",
    "unsigned",
    "autoIncrement",
    "storedAs",
    "virtualAs",
];
/// Up to Laravel 10 `change()` reset these too, whatever its guide says, because the column types set them.
const NEVER_KEPT: [&str; 2] = ["unsigned", "autoIncrement"];
/// A column gets only the first of these that it asks for.
const INDEX_KINDS: [&str; 6] = ["primary", "unique", "index", "fulltext", "spatialindex", "vectorindex"];
const CHANGE: Key = Key::of("change");
const TABLE_OPTIONS: [&str; 8] =
    ["engine", "charset", "collation", "comment", "temporary", "create", "innodb", "gettable"];

/// What a call on a blueprint does to a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Adds,
    Changes,
    Indexes,
    /// It drops the column, or gives it another name.
    TakesAway,
    /// It gives another column this name.
    Names,
}

pub struct Line<'a> {
    /// The call on the blueprint.
    pub call: Node<'a>,
    pub effect: Effect,
    pub column: String,
}

pub(super) struct Blueprint<'b, 'a> {
    /// Without the table, for as long as it is being changed.
    pub schema: &'b mut Schema<'a>,
    pub scope: &'b Scope<'b, 'a>,
    pub key: &'b TableKey,
    pub table: &'b mut Table,
    /// The call may not run.
    pub is_conditional: bool,
}

impl<'a> Blueprint<'_, 'a> {
    pub fn call(&mut self, call: Node<'a>) {
        let method = call.written_name().to_ascii_lowercase();
        let first = call.arguments().next().map_or(Value::Null, |first| self.scope.value(first.value));
        let second =
            call.arguments().nth(1).and_then(|second| self.scope.value(second.value).known().map(str::to_owned));
        let names = first.texts();
        let renamed = first.known().zip(second.as_deref());
        match (method.as_str(), method.strip_prefix("drop")) {
            (kind, _) if INDEX_KINDS.contains(&kind) => {
                self.note_lines(call, Effect::Indexes, &names);
                self.add_index(kind, names, second);
            }
            ("rawindex", _) => self.add_index("index", names, second),
            ("foreign", _) => {
                self.note_lines(call, Effect::Indexes, &names);
                self.add_foreign_key(call, names, second);
            }
            ("renamecolumn", _) if let Some((old, new)) = renamed => {
                self.note_lines(call, Effect::TakesAway, &[old]);
                self.note_lines(call, Effect::Names, &[new]);
                self.rename_column(old, new);
            }
            ("renameindex", _) if let Some((old, new)) = renamed => {
                self.table
                    .indexes
                    .iter_mut()
                    .filter(|index| index.name == old)
                    .for_each(|index| new.clone_into(&mut index.name));
            }
            (_, Some(kind)) if INDEX_KINDS.contains(&kind) || kind == "foreign" => {
                let name =
                    if matches!(first, Value::Array(_)) { self.index_name(kind, &names) } else { names.concat() };
                let count = |table: &Table| table.indexes.len() + table.foreign_keys.len();
                let before = count(self.table);
                match kind {
                    "primary" => self.table.indexes.retain(|index| index.kind != kind),
                    "foreign" => self.table.foreign_keys.retain(|foreign| foreign.name != name),
                    _ => self.table.indexes.retain(|index| index.name != name),
                }
                // What it drops is known here under another name, or not at all.
                self.table.partial |= count(self.table) == before;
            }
            ("removecolumn", _) | (_, Some("column" | "constrainedforeignid")) => {
                let names = self.scope.all_texts(call);
                if method == "dropcolumn" {
                    self.note_indexed_drop(call, &names);
                }
                self.note_lines(call, Effect::TakesAway, &names);
                self.drop_columns(&names);
            }
            (_, Some(shorthand)) => {
                let made = columns::made_by(shorthand.trim_start_matches("constrained"), call, self.scope);
                self.table.partial |= made.is_empty();
                self.drop_columns(&made.into_iter().map(|column| column.name).collect::<Vec<_>>());
            }
            (other, _) if TABLE_OPTIONS.contains(&other) => {}
            _ => {
                let made = columns::made_by(&method, call, self.scope);
                if made.is_empty() {
                    self.unknown_column(call);
                }
                if method.ends_with("morphs") && !made.is_empty() {
                    self.add_index("index", made.iter().map(|column| column.name.clone()).collect(), second);
                }
                made.into_iter().for_each(|column| self.define(call, column));
            }
        }
    }

    fn note_lines(&mut self, call: Node<'a>, effect: Effect, columns: &[impl AsRef<str>]) {
        let Some(lines) = &mut self.schema.lines else { return };
        let known = columns.iter().map(AsRef::as_ref).filter(|column| !column.contains(UNKNOWN));
        lines.extend(known.map(|column| Line { call, effect, column: column.to_owned() }));
    }

    /// A column whose name or type is computed. If the call changes it, what that drops cannot be known.
    pub fn unknown_column(&mut self, call: Node<'a>) {
        self.table.partial = true;
        if let Some(change) = chain(call).find(|link| link.key() == CHANGE) {
            *self.schema.change_runs.entry(change).or_default() += 1;
            let loss = Loss {
                call: change,
                table: self.key.clone(),
                column: UNKNOWN.to_owned(),
                modifiers: None,
                doubt: None,
                is_rollback: false,
            };
            self.schema.losses.entry(self.key.clone()).or_default().push(loss);
        }
    }

    pub fn note_indexed_drop(&mut self, call: Node<'a>, columns: &[String]) {
        let indexed = columns.iter().find(|name| self.is_surely_indexed(name));
        self.schema.indexed_drops.extend(indexed.map(|name| (call, name.clone())));
    }

    fn is_surely_indexed(&self, column: &String) -> bool {
        let Table { indexes, foreign_keys, partial, .. } = &*self.table;
        let mut lists = indexes.iter().map(|index| &index.columns).chain(foreign_keys.iter().map(|key| &key.columns));
        !partial && lists.any(|columns| columns.contains(column))
    }

    pub fn drop_columns(&mut self, names: &[String]) {
        let table = &mut *self.table;
        table.partial |= names.iter().any(|name| name.contains(UNKNOWN));
        table.columns.retain(|column| !names.contains(&column.name));
        table.indexes.iter_mut().for_each(|index| index.columns.retain(|column| !names.contains(column)));
        table.indexes.retain(|index| !index.columns.is_empty());
        table.foreign_keys.retain(|foreign| foreign.columns.iter().all(|column| !names.contains(column)));
        self.schema.losses.entry(self.key.clone()).or_default().retain(|loss| !names.contains(&loss.column));
    }

    fn rename_column(&mut self, old: &str, new: &str) {
        let (key, table) = (self.key, &mut *self.table);
        let losses = self.schema.losses.get_mut(key).into_iter().flatten().map(|loss| &mut loss.column);
        let indexed = table.indexes.iter_mut().flat_map(|index| &mut index.columns);
        let keyed = table.foreign_keys.iter_mut().flat_map(|foreign| &mut foreign.columns);
        let rename = |name: &mut String| {
            if name == old {
                new.clone_into(name);
            }
        };
        table
            .columns
            .iter_mut()
            .map(|column| &mut column.name)
            .chain(indexed)
            .chain(keyed)
            .chain(losses)
            .for_each(rename);
        self.schema.change_references(key, |foreign| foreign.references.iter_mut().for_each(rename));
    }

    fn index_name(&self, kind: &str, columns: &[String]) -> String {
        format!("{}_{}_{kind}", self.key.1, columns.join("_")).to_lowercase().replace(['-', '.'], "_")
    }

    fn add_index(&mut self, kind: &str, columns: Vec<String>, name: Option<String>) {
        let name =
            if kind == "primary" { kind.to_owned() } else { name.unwrap_or_else(|| self.index_name(kind, &columns)) };
        self.table.partial |= columns.iter().any(|column| column.contains(UNKNOWN));
        self.table.indexes.retain(|index| index.name != name);
        self.table.indexes.push(Index { name, kind: kind.to_owned(), columns });
    }

    fn add_foreign_key(&mut self, call: Node<'a>, columns: Vec<String>, name: Option<String>) {
        let given = |method: &str, position, name| {
            let link = chain(call).find(|link| link.key() == Key::of(method));
            link.map(|link| self.scope.argument(link, position, name).texts()).filter(|texts| !texts.is_empty())
        };
        let class = columns::model_of(call, self.scope).filter(|_| call.key() == const { Key::of("foreignIdFor") });
        let model = class.as_deref().map(|class| Model::new(self.scope.app, class));
        let references = given("references", 0, "columns").or_else(|| given("constrained", 1, "column"));
        let references =
            references.unwrap_or_else(|| vec![model.and_then(Model::key).unwrap_or_else(|| "id".to_owned())]);
        let on = given("on", 0, "table").or_else(|| given("constrained", 0, "table")).map(|names| names.concat());
        let by_convention = || plural(columns.concat().trim_end_matches(&format!("_{}", references.concat())));
        let on = on.or(model.and_then(Model::table)).unwrap_or_else(by_convention);
        let action = |event: &str| {
            let shorthands =
                [("cascade", "cascade"), ("restrict", "restrict"), ("null", "set null"), ("noAction", "no action")];
            let is_called = |method: Key| chain(call).any(|link| link.key() == method);
            let short = shorthands.into_iter().find(|(start, _)| is_called(Key::of(&[start, "On", event].concat())));
            short
                .map(|(_, action)| action.to_owned())
                .or_else(|| Some(given(&format!("on{event}"), 0, "action")?.concat().to_lowercase()))
        };
        let name = name
            .or_else(|| Some(given("constrained", 2, "indexName")?.concat()))
            .unwrap_or_else(|| self.index_name("foreign", &columns));
        let (on_delete, on_update) = (action("Delete"), action("Update"));
        self.table.partial |= on.contains(UNKNOWN) || name.contains(UNKNOWN);
        self.table.foreign_keys.retain(|foreign| foreign.name != name);
        self.table.foreign_keys.push(ForeignKey { name, columns, references, on, on_delete, on_update });
    }

    fn define(&mut self, call: Node<'a>, mut column: Column) {
        // A column may be kept in a variable, and be modified by later statements.
        let later = chain(call).next().into_iter().flat_map(uses_of).filter(|node| node.kind() == Kind::Variable);
        let mut links: Vec<Node> = std::iter::once(call).chain(later).flat_map(chain).collect();
        links.sort_by_key(|link| link.span().end);
        let change = links.iter().copied().find(|link| link.key() == CHANGE);
        let is_key = |link: &Node| link.is_named(&["constrained", "references"]) && call.is_named(&["foreign*"]);
        if let Some(position) = links.iter().position(is_key) {
            self.add_foreign_key(call, vec![column.name.clone()], None);
            // What follows modifies the key, not the column.
            links.truncate(position);
        }
        let stated = modify(&mut column, &links[1..]);
        let branch_of =
            |node: Node<'a>| node.ancestors().find(|outer| matches!(outer.kind(), Kind::Block | Kind::Ternary));
        column.has_variants = links.iter().any(|link| branch_of(*link) != branch_of(call));
        let indexed = INDEX_KINDS
            .into_iter()
            .find_map(|kind| Some((kind, *links.iter().find(|link| link.key() == Key::of(kind))?)));
        match indexed.map(|(kind, link)| (kind, self.scope.argument(link, 0, "indexName"))) {
            Some((kind, Value::Bool(false))) => {
                self.table.indexes.retain(|index| index.kind != kind || index.columns != [column.name.as_str()])
            }
            Some((kind, name)) => self.add_index(kind, vec![column.name.clone()], name.known().map(str::to_owned)),
            None => {}
        }
        if column.modifiers.contains_key("autoIncrement")
            && self.table.indexes.iter().all(|index| index.kind != "primary")
        {
            self.add_index("primary", vec![column.name.clone()], None);
        }
        self.note_lines(call, if change.is_some() { Effect::Changes } else { Effect::Adds }, &[&column.name]);
        if let Some(change) = change {
            self.note_change(change, &mut column, &stated);
        }
        match self.table.columns.iter_mut().find(|known| known.name == column.name) {
            Some(existing) => {
                column.has_variants |= self.is_conditional && existing.modifiers != column.modifiers;
                *existing = column;
            }
            None => self.table.columns.push(column),
        }
    }

    fn note_change(&mut self, call: Node<'a>, column: &mut Column, stated: &[&str]) {
        let existing = self.table.columns.iter().find(|known| known.name == column.name && !known.partial);
        let is_dropped = |modifier: &str| match modifier {
            _ if stated.contains(&modifier) || NEVER_KEPT.contains(&modifier) => false,
            "charset" | "collation" => matches!(column.family(), Family::ShortText | Family::LongText),
            // A column has one default, which either of the two sets.
            "useCurrent" => !stated.contains(&"default") && column.family() == Family::Moment,
            "default" => !stated.contains(&"useCurrent"),
            _ => true,
        };
        let lost = existing.map(|old| {
            old.modifiers.clone().into_iter().filter(|(modifier, _)| is_dropped(modifier)).collect::<Vec<_>>()
        });
        let on_sqlite = self.schema.on_sqlite.get(&(self.key.clone(), column.name.clone()));
        let varies = |old: &Column| old.has_variants || on_sqlite.is_some_and(|other| other.modifiers != old.modifiers);
        let has_variants = self.table.has_variants || existing.is_some_and(varies);
        let loses = |modifiers: &[&str]| lost.iter().flatten().any(|(modifier, _)| modifiers.contains(modifier));
        let kind_of = |column: &Column| (column.family(), column.type_name == "boolean");
        let doubt = match existing {
            _ if has_variants || column.has_variants => Some("Which modifiers the column has depends on a condition."),
            _ if column.partial || depends_on_earlier_rounds(call) => {
                Some("What the call changes is worked out as it runs.")
            }
            Some(old) if kind_of(old) != kind_of(column) && loses(&["default"]) => {
                Some("The column gets another type, which may not take its old default.")
            }
            _ if loses(&["useCurrentOnUpdate", "storedAs", "virtualAs"]) => {
                Some("Whether doctrine/dbal kept these modifiers depends on the database.")
            }
            _ => None,
        };
        column.has_variants |= has_variants;
        *self.schema.change_runs.entry(call).or_default() += 1;
        // What this migration states, earlier ones no longer decide.
        let losses = self.schema.losses.entry(self.key.clone()).or_default();
        let earlier = losses.iter_mut().filter(|loss| loss.column == column.name);
        earlier
            .filter_map(|loss| loss.modifiers.as_mut())
            .for_each(|lost| lost.retain(|(modifier, _)| !stated.contains(modifier)));
        if self.schema.change_keeps_modifiers {
            column.modifiers.extend(lost.iter().flatten().cloned());
        }
        losses.push(Loss {
            call,
            table: self.key.clone(),
            column: column.name.clone(),
            modifiers: lost,
            doubt,
            is_rollback: false,
        });
    }
}

/// Whether a loop around a call changes, for its next round, a variable that names the column or the table.
fn depends_on_earlier_rounds(call: Node) -> bool {
    let Some(rounds) = call.ancestors().filter(|outer| matches!(outer.kind(), Kind::Loop | Kind::Foreach)).last()
    else {
        return false;
    };
    let changes = |other: Node| {
        let is_target = |outer: Node| matches!(outer.kind(), Kind::Assign(_)) && outer.child(0) == Some(other);
        let is_step =
            |outer: Node| outer.kind() == Kind::Other && ["++", "--"].iter().any(|step| outer.text().contains(step));
        other.parent().is_some_and(|outer| is_step(outer) || (is_target(outer) && other.id > call.id))
    };
    let calls = chain(call).chain(call.ancestors().filter(|outer| outer.is_call()));
    let names = calls.filter_map(|link| link.argument(0)).flat_map(|name| [name, name.resolved()]);
    names.flat_map(Node::subtree).any(|name| name.kind() == Kind::Variable && rounds.all_named(name.key()).any(changes))
}

/// Applies calls such as `->nullable()`, and tells which modifiers the column now states, on or off.
fn modify(column: &mut Column, links: &[Node]) -> Vec<&'static str> {
    let mut stated: Vec<&str> = column.modifiers.keys().copied().collect();
    for link in links {
        let Some(modifier) = MODIFIERS.into_iter().find(|known| Key::of(known) == link.key()) else { continue };
        stated.push(modifier);
        match (modifier, link.arguments().next().map(|argument| (argument.value.kind(), argument.value.text()))) {
            ("default", Some((Kind::Null, _))) => column.modifiers.remove(modifier),
            ("default", Some((_, value))) => column.modifiers.insert(modifier, value.to_owned()),
            (_, Some((Kind::False, _))) => column.modifiers.remove(modifier),
            (_, None | Some((Kind::True, _))) => column.modifiers.insert(modifier, String::new()),
            (_, Some((_, value))) => column.modifiers.insert(modifier, value.to_owned()),
        };
    }
    stated
}
