//! Follows the migrations in the order in which Laravel runs them.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashSet},
    rc::Rc,
};

use super::{
    Column, DEFAULT_CONNECTION, Line, Schema, Table, TableKey, alter, blueprint::Blueprint, dialect::holds_on_sqlite,
};
use crate::{
    app::topic::Topic,
    kb::wildcard,
    php::{Key, Keyword, Kind, MemberKind, Name, Node, Operator, PhpFile},
    semantic::{
        evaluate::{Scope, Value, argument},
        flow::chain,
        index::{AppClass, AppIndex},
    },
};

/// What a `change()` does not restate.
pub struct Loss<'a> {
    /// The call of `change()`.
    pub call: Node<'a>,
    pub(super) table: TableKey,
    pub(super) column: String,
    /// Each with the PHP of its arguments; none if the column's definition was not found.
    pub modifiers: Option<Vec<(&'static str, String)>>,
    /// Why restating them may not give the column that the migration gave.
    pub doubt: Option<&'static str>,
    /// The call runs only when the migration is rolled back.
    pub is_rollback: bool,
}

impl Loss<'_> {
    pub fn column_name(&self) -> String {
        format!("{}.{}", self.table.1, self.column)
    }
}

/// Loops and methods that repeat one another could otherwise keep one migration running without end.
const MAX_ENTRIES: usize = 2000;

pub fn migration_in(file: &PhpFile) -> Option<AppClass<'_>> {
    // The app's own base class may have any name.
    let is_migration = |parent: &Name| {
        parent.is_named("*Migration") || file.path.contains("/migrations/") || file.path.contains("/Migrations/")
    };
    let class = file.classes.iter().find(|class| class.parent.as_ref().is_some_and(is_migration))?;
    (!file.is_test()).then_some(AppClass { file, class })
}

fn migrations<'a>(app: &AppIndex<'a>) -> Vec<(&'a str, AppClass<'a>)> {
    let files = Topic::Migrations.files(app);
    let named =
        files.filter_map(|file| Some((file.path.rsplit('/').next()?.trim_end_matches(".php"), migration_in(file)?)));
    let mut sorted: Vec<_> = named.collect();
    sorted.sort_by_key(|(name, _)| *name);
    sorted
}

pub(super) fn is_named_in_migrations(app: &AppIndex, connection: &str) -> bool {
    let names_it = |node: Node| match node.kind() {
        Kind::PropertyDeclaration if node.key() == const { Key::exact("connection") } => {
            node.initial_value().and_then(Node::string) == Some(connection)
        }
        _ => {
            node.is(Kind::StaticCall, const { Key::of("connection") })
                && node.argument(0).and_then(Node::string) == Some(connection)
        }
    };
    migrations(app).iter().any(|(_, migration)| migration.node().subtree().any(names_it))
}

/// `dumped` holds the SQL of the dumps, which name the migrations that they stand for.
pub(super) fn run<'a>(schema: &mut Schema<'a>, app: &AppIndex<'a>, dumped: &[&str]) {
    let done: HashSet<&str> = dumped.iter().flat_map(|sql| sql.split(['\'', '\t'])).collect();
    let assumed = RefCell::default();
    let scope = Scope::new(app, &assumed);
    let mut rollbacks = Vec::new();
    for (_, migration) in migrations(app).into_iter().filter(|(name, _)| !done.contains(name)) {
        let member = |kind, key| app.member(migration.class.name.key, kind, key);
        let declared = migration.class.member(MemberKind::Method, const { Key::of("up") });
        let inherited = || member(MemberKind::Method, const { Key::of("up") });
        let Some(up) = declared.map(|up| migration.file.node(up.node)).or_else(inherited) else { continue };
        let connection = member(MemberKind::Property, const { Key::exact("connection") }).and_then(Node::initial_value);
        let connection = connection.and_then(|name| schema.connection(&scope.value(name)));
        let connection = connection.unwrap_or_else(|| DEFAULT_CONNECTION.to_owned());
        let down = migration.class.member(MemberKind::Method, const { Key::of("down") });
        let changes = |down: &Node| down.all_named(const { Key::of("change") }).next().is_some();
        let down = down.map(|down| migration.file.node(down.node)).filter(changes);
        let before = down.map(|_| tables_named_in(schema, migration));
        let mut replay = Replay { schema, connection: connection.clone(), open: Vec::new(), entries: 0 };
        replay.enter(up, &scope, &Place::default());
        if let Some((down, before)) = down.zip(before) {
            let mut scratch = Schema {
                tables: tables_named_in(schema, migration),
                default_connection: schema.default_connection.clone(),
                change_keeps_modifiers: true,
                ..Schema::default()
            };
            let mut replay = Replay { schema: &mut scratch, connection, open: Vec::new(), entries: 0 };
            replay.enter(down, &scope, &Place::default());
            rollbacks.extend(scratch.losses.into_values().flatten().filter_map(|loss| lost_for_good(loss, &before)));
            for (call, runs) in scratch.change_runs {
                *schema.change_runs.entry(call).or_default() += runs;
            }
        }
    }
    // No later migration makes up for these.
    for loss in rollbacks {
        schema.losses.entry(loss.table.clone()).or_default().push(loss);
    }
}

/// A copy of the tables whose names the migration has as strings.
fn tables_named_in(schema: &Schema, migration: AppClass) -> BTreeMap<TableKey, Table> {
    let names: BTreeSet<&str> = migration.node().subtree().filter_map(Node::string).collect();
    let keys = names.into_iter().flat_map(|name| schema.tables_named(name));
    keys.map(|key| (key.clone(), schema.tables[&key].clone())).collect()
}

/// What a `change()` in `down()` drops though the column had it before `up()`. To drop the rest is its job.
fn lost_for_good<'a>(mut loss: Loss<'a>, before: &BTreeMap<TableKey, Table>) -> Option<Loss<'a>> {
    let column =
        before.get(&loss.table)?.columns.iter().find(|column| column.name == loss.column && !column.partial)?;
    loss.modifiers.as_mut()?.retain(|(modifier, value)| column.modifiers.get(modifier) == Some(value));
    Some(Loss { is_rollback: true, ..loss })
}

/// What one call of `Schema::table()` does to columns, in its order, wherever the call stands.
pub fn lines_of<'a>(app: &AppIndex<'a>, call: Node<'a>) -> Vec<Line<'a>> {
    let mut schema = Schema { lines: Some(Vec::new()), ..Schema::default() };
    let mut replay =
        Replay { schema: &mut schema, connection: DEFAULT_CONNECTION.to_owned(), open: Vec::new(), entries: 0 };
    replay.schema_call(call, &Scope::new(app, &RefCell::default()), &Place::default());
    schema.lines.unwrap_or_default()
}

struct Replay<'s, 'a> {
    schema: &'s mut Schema<'a>,
    connection: String,
    /// The functions being followed, outermost first.
    open: Vec<Node<'a>>,
    entries: usize,
}

/// Whether what follows a piece of code runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    GoesOn,
    MayEnd,
    Ends,
}

/// What is known about the code being followed.
#[derive(Clone, Default)]
struct Place {
    /// The variable that holds a blueprint, and its table.
    blueprint: Option<(Key, Rc<TableKey>)>,
    /// The code may not run.
    is_conditional: bool,
}

impl Place {
    fn table_of(&self, node: Node) -> Option<&TableKey> {
        self.blueprint.as_ref().filter(|(variable, _)| node.is(Kind::Variable, *variable)).map(|(_, table)| &**table)
    }

    fn conditional(&self) -> Self {
        Self { is_conditional: true, ..self.clone() }
    }

    /// Inside a function that gets the blueprint of `table` as its parameter at `position`.
    fn handing(&self, table: Option<&TableKey>, function: Node, position: usize) -> Self {
        let blueprint = function.params().nth(position).map(Node::key).zip(table.cloned().map(Rc::new));
        Self { blueprint, ..*self }
    }
}

impl<'a> Replay<'_, 'a> {
    fn enter(&mut self, code: Node<'a>, scope: &Scope<'_, 'a>, place: &Place) {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            self.schema.note_unread(code);
        } else if !self.open.contains(&code) {
            self.open.push(code);
            self.visit_children(code, scope, place);
            self.open.pop();
        }
    }

    fn visit_children(&mut self, node: Node<'a>, scope: &Scope<'_, 'a>, place: &Place) -> Flow {
        let (mut flow, mut place) = (Flow::GoesOn, place.clone());
        for child in node.children() {
            match self.visit(child, scope, &place) {
                Flow::GoesOn => {}
                Flow::MayEnd => (flow, place) = (Flow::MayEnd, place.conditional()),
                Flow::Ends => return Flow::Ends,
            }
        }
        flow
    }

    fn visit(&mut self, node: Node<'a>, scope: &Scope<'_, 'a>, place: &Place) -> Flow {
        match node.kind() {
            Kind::If => return self.branches(node, scope, place),
            Kind::Block => return self.visit_children(node, scope, place),
            _ if let Some((body, rounds)) = scope.rounds(node) => {
                rounds.iter().for_each(|round| self.enter(body, round, place))
            }
            Kind::Foreach | Kind::Loop | Kind::Switch | Kind::Catch | Kind::Ternary => {
                _ = self.visit_children(node, scope, &place.conditional())
            }
            // What fails in it is caught, and the migration counts as run.
            Kind::Try if node.children().any(|part| part.kind() == Kind::Catch) => {
                _ = self.visit_children(node, scope, &place.conditional())
            }
            _ if node.is_call() => self.call(node, scope, place),
            _ if node.keyword() == Some(Keyword::DynamicCall)
                && let Some(key) = node.child(0).and_then(|receiver| place.table_of(receiver)) =>
            {
                self.change_table(key, scope, place, |blueprint| blueprint.unknown_column(node));
            }
            _ => _ = self.visit_children(node, scope, place),
        }
        if matches!(node.kind(), Kind::Return | Kind::Jump) { Flow::Ends } else { Flow::GoesOn }
    }

    /// Takes the one branch that runs where that is known, and else all of them.
    fn branches(&mut self, statement: Node<'a>, scope: &Scope<'_, 'a>, place: &Place) -> Flow {
        let (mut parts, mut flow, mut is_certain) = (statement.children(), Flow::GoesOn, true);
        while let Some(part) = parts.next() {
            let (holds, block) = parts.next().map_or((Some(true), part), |block| (self.holds(part, scope), block));
            if holds == Some(true) && is_certain {
                return self.visit(block, scope, place);
            }
            if holds != Some(false) && self.is_detour(statement, block) {
                is_certain = false;
                self.aside(block, scope, place);
                if block.children().last().is_some_and(|last| last.kind() == Kind::Return) {
                    flow = Flow::MayEnd;
                }
            } else if holds != Some(false) {
                is_certain = false;
                if self.visit(block, scope, &place.conditional()) != Flow::GoesOn {
                    flow = Flow::MayEnd;
                }
            }
        }
        flow
    }

    /// Whether a branch runs only on SQLite, in an app that uses it for no more than its tests.
    fn is_detour(&self, statement: Node<'a>, block: Node<'a>) -> bool {
        let Some(test) = statement.child(0).filter(|test| test.mentions(["sqlite"])) else { return false };
        let is_for_sqlite = match test.kind() {
            Kind::Binary(Operator::Equal | Operator::Identical) => statement.child(1) == Some(block),
            Kind::Binary(Operator::NotEqual | Operator::NotIdentical) => statement.child(2) == Some(block),
            _ => false,
        };
        is_for_sqlite && self.schema.default_connection.as_deref() != Some("sqlite")
    }

    /// Judges the `change()` calls of a branch, and leaves the tables as they were before it.
    fn aside(&mut self, block: Node<'a>, scope: &Scope<'_, 'a>, place: &Place) {
        let (tables, losses) = (self.schema.tables.clone(), std::mem::take(&mut self.schema.losses));
        self.visit(block, scope, &place.conditional());
        for (key, table) in std::mem::replace(&mut self.schema.tables, tables) {
            let before = self.schema.tables.get(&key).map_or(&[][..], |table| &table.columns);
            let is_new = |column: &Column| {
                before.iter().all(|old| (&old.name, &old.modifiers) != (&column.name, &column.modifiers))
            };
            let changed = table.columns.into_iter().filter(is_new);
            self.schema.on_sqlite.extend(changed.map(|column| ((key.clone(), column.name.clone()), column)));
        }
        for (table, in_branch) in std::mem::replace(&mut self.schema.losses, losses) {
            self.schema.losses.entry(table).or_default().extend(in_branch);
        }
    }

    /// The outcome of `Schema::hasTable()` or `hasColumn()` on a database that the migrations build from nothing.
    fn holds(&self, condition: Node<'a>, scope: &Scope<'_, 'a>) -> Option<bool> {
        if self.schema.is_sqlite
            && let Some(holds) = holds_on_sqlite(condition, scope)
        {
            return Some(holds);
        }
        if condition.kind() == Kind::Not {
            return self.holds(condition.child(0)?, scope).map(|holds| !holds);
        }
        let key = self.table_key(condition, scope).filter(|_| is_on_schema(condition))?;
        match condition.written_name().to_ascii_lowercase().as_str() {
            "hastable" => self.whole_table(&key).map(|_| true),
            "hascolumn" => self.has_column(&key, &scope.argument(condition, 1, "column")),
            _ => None,
        }
    }

    /// A table that no migration here makes may be a package's.
    fn whole_table(&self, key: &TableKey) -> Option<&Table> {
        self.schema.tables.get(key).filter(|table| !table.partial)
    }

    fn has_column(&self, key: &TableKey, name: &Value) -> Option<bool> {
        let name = name.known()?;
        Some(self.whole_table(key)?.columns.iter().any(|column| column.name.eq_ignore_ascii_case(name)))
    }

    fn call(&mut self, call: Node<'a>, scope: &Scope<'_, 'a>, place: &Place) {
        let handed = call.arguments().find_map(|argument| Some((argument.position, place.table_of(argument.value)?)));
        if let Some(key) = call.receiver().and_then(|receiver| place.table_of(receiver)) {
            return match argument(call, 1, "callback").filter(|group| group.is_closure()) {
                // `after('id', function ($table) { … })`
                Some(group) => self.enter(group, scope, &place.handing(Some(key), group, 0)),
                None => self.change_table(key, scope, place, |blueprint| blueprint.call(call)),
            };
        }
        if is_on_schema(call) && self.schema_call(call, scope, place).is_some() {
            return;
        }
        let is_own = |function: &Node| {
            handed.is_some() || function.file.path == call.file.path || function.file.mentions("Schema")
        };
        if let Some(function) = scope.callee(call).filter(is_own) {
            let inside =
                place.handing(handed.map(|(_, key)| key), function, handed.map_or(0, |(position, _)| position));
            self.enter(function, &scope.entering(function, call), &inside);
        } else if let Some((_, key)) = handed {
            self.change_table(key, scope, place, |blueprint| blueprint.table.partial = true);
        } else if call.is_method_call() && call.is_named(&["statement", "unprepared"]) {
            self.raw_sql(call, scope, place);
        }
        self.visit_children(call, scope, place);
    }

    fn change_table(
        &mut self,
        key: &TableKey,
        scope: &Scope<'_, 'a>,
        place: &Place,
        change: impl FnOnce(&mut Blueprint<'_, 'a>),
    ) {
        // No migration made it on this connection, which may be another name for one that has such a table.
        if !self.schema.tables.contains_key(key) {
            for namesake in self.schema.tables_named(&key.1).collect::<Vec<_>>() {
                self.schema.tables.entry(namesake).and_modify(|table| table.has_variants = true);
            }
        }
        let unknown = || (key.clone(), Table { partial: true, ..Table::default() });
        let (own_key, mut table) = self.schema.tables.remove_entry(key).unwrap_or_else(unknown);
        table.partial |= place.is_conditional;
        // A new foreign key comes last.
        let last_key = table.foreign_keys.last().map(|foreign| foreign.on.clone());
        change(&mut Blueprint {
            schema: self.schema,
            scope,
            key,
            table: &mut table,
            is_conditional: place.is_conditional,
        });
        let gained_keys = table.foreign_keys.last().map(|foreign| foreign.on.clone()) != last_key;
        self.schema.tables.insert(own_key, table);
        if gained_keys {
            self.schema.note_references(key);
        }
    }

    fn connection_of(&self, call: Node<'a>, scope: &Scope<'_, 'a>) -> String {
        let links = chain(call)
            .chain(chain(call).last().and_then(Node::receiver).into_iter().flat_map(|root| chain(root.resolved())));
        let named = links.into_iter().find(|link| link.key() == const { Key::of("connection") });
        named
            .and_then(|link| self.schema.connection(&scope.argument(link, 0, "name")))
            .unwrap_or_else(|| self.connection.clone())
    }

    /// A table whose name is computed is known by the code that computes it.
    fn table_key(&self, call: Node<'a>, scope: &Scope<'_, 'a>) -> Option<TableKey> {
        let name = argument(call, 0, "table")?;
        Some((self.connection_of(call, scope), scope.value(name).known().unwrap_or(name.text()).to_owned()))
    }

    /// None for a method that changes no table.
    fn schema_call(&mut self, call: Node<'a>, scope: &Scope<'_, 'a>, place: &Place) -> Option<()> {
        let key = self.table_key(call, scope)?;
        match call.written_name().to_ascii_lowercase().as_str() {
            method @ ("create" | "table") => {
                let mut place = place.clone();
                if method == "create" {
                    // Behind `hasTable()` a table is made unless it is there, so it is there either way.
                    let is_guarded = call.ancestors().any(|outer| {
                        outer.kind() == Kind::If && outer.child(0).is_some_and(|test| test.mentions(["hasTable"]))
                    });
                    place.is_conditional &= !is_guarded;
                    let partial = scope.argument(call, 0, "table").known().is_none();
                    let has_variants = place.is_conditional && self.schema.tables.contains_key(&key);
                    self.schema.tables.insert(key.clone(), Table { partial, has_variants, ..Table::default() });
                }
                match scope.argument(call, 1, "callback").closure() {
                    Some(closure) => self.enter(closure, scope, &place.handing(Some(&key), closure, 0)),
                    None => self.change_table(&key, scope, &place, |blueprint| blueprint.table.partial = true),
                }
            }
            "drop" | "dropifexists" => self.schema.drop_table(&key),
            "rename" => {
                let name = call.argument(1)?;
                self.schema.rename_table(&key, scope.value(name).known().unwrap_or(name.text()));
            }
            "dropcolumns" => self.change_table(&key, scope, place, |blueprint| {
                let columns = scope.argument(call, 1, "columns").texts();
                blueprint.note_indexed_drop(call, &columns);
                blueprint.drop_columns(&columns);
            }),
            method @ ("whentablehascolumn" | "whentabledoesnthavecolumn") => {
                let has_it = self.has_column(&key, &scope.argument(call, 1, "column"));
                let closure = scope.argument(call, 2, "callback").closure()?;
                match has_it.map(|has_it| has_it == (method == "whentablehascolumn")) {
                    Some(true) => self.enter(closure, scope, &place.handing(Some(&key), closure, 0)),
                    Some(false) => {}
                    None => self.enter(closure, scope, &place.conditional().handing(Some(&key), closure, 0)),
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// SQL that makes a table or an index, or alters columns, is read. Of what other SQL alters, nothing is certain any more.
    fn raw_sql(&mut self, call: Node<'a>, scope: &Scope<'_, 'a>, place: &Place) {
        let Some(code) = call.argument(0).map(Node::resolved) else { return };
        let (value, connection) = (scope.value(code), self.connection_of(call, scope));
        let sql = if let Value::Text(sql) = &value { sql } else { code.text() };
        let words: Vec<&str> =
            sql.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
        let has = |keyword: &str| words.iter().any(|word| word.eq_ignore_ascii_case(keyword));
        let (alters, creates) = (has("alter") || has("drop") || has("rename"), has("create"));
        if creates && !alters && !place.is_conditional && value.known().is_some() {
            return self.schema.read_sql(&connection, sql);
        }
        if value.known().is_some() && alter::apply(self.schema, &connection, sql, place.is_conditional).is_some() {
            return;
        }
        if alters || creates || matches!(value, Value::Code(_)) {
            self.schema.note_unread(call);
        }
        let words: BTreeSet<&str> = words.into_iter().filter(|_| alters).collect();
        let named: Vec<TableKey> = words.iter().flat_map(|word| self.schema.tables_named(word)).collect();
        for key in named {
            let Some(table) = self.schema.tables.get_mut(&key) else { continue };
            table.partial = true;
            table.columns.iter_mut().for_each(|column| column.partial |= words.contains(&column.name.as_str()));
            self.schema.losses.entry(key).or_default().retain(|loss| !words.contains(&loss.column.as_str()));
        }
    }
}

/// Whether a call is on the `Schema` facade, or on a builder such as `$this->schema`.
fn is_on_schema(call: Node) -> bool {
    let mut receivers = std::iter::successors(call.receiver(), |node| node.resolved().receiver()).take(8);
    call.is_method_call()
        && receivers
            .any(|receiver| wildcard("*schema*", receiver.name().map_or_else(|| receiver.written_name(), Name::short)))
}
