//! Reads the tables out of the SQL that `php artisan schema:dump` writes for MySQL, PostgreSQL and SQLite.

use std::collections::{BTreeMap, BTreeSet};

use super::{Column, ForeignKey, Index, Table, TableKey};

/// A word, a quoted text or a bracketed group, as written.
pub(super) type Token<'s> = &'s str;

/// Splits SQL into tokens, leaving out comments. `,` and `;` are tokens of their own.
pub(super) fn tokens(sql: &str) -> Vec<Token<'_>> {
    let (bytes, mut tokens) = (sql.as_bytes(), Vec::new());
    let (mut at, mut start, mut depth) = (0, 0, 0_usize);
    while let Some(rest) = bytes.get(at..).filter(|rest| !rest.is_empty()) {
        let until =
            |end: &[u8]| memchr::memmem::find(&rest[1..], end).map_or(rest.len(), |found| found + 1 + end.len());
        let (length, ends_token) = match rest {
            [b'-', b'-', ..] => (until(b"\n"), true),
            [b'/', b'*', ..] => (until(b"*/"), true),
            [quote @ (b'\'' | b'"' | b'`'), ..] => (quoted_length(rest, *quote), false),
            [byte, ..] => (1, byte.is_ascii_whitespace() || b",;(".contains(byte)),
            [] => break,
        };
        if depth == 0 && ends_token {
            tokens.extend(sql.get(start..at).filter(|token| !token.is_empty()));
            tokens.extend(sql.get(at..=at).filter(|_| b",;".contains(&rest[0])));
            start = if rest[0] == b'(' { at } else { at + length };
        }
        at += length;
        depth += usize::from(rest[0] == b'(');
        if rest[0] == b')' && depth > 0 {
            depth -= 1;
            if depth == 0 {
                tokens.extend(sql.get(std::mem::replace(&mut start, at)..at));
            }
        }
    }
    tokens.extend(sql.get(start..).filter(|token| !token.is_empty()));
    tokens
}

fn quoted_length(text: &[u8], quote: u8) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != quote {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    (at + 1).min(text.len())
}

/// An identifier without its quotes and its schema.
pub(super) fn name(token: Token) -> String {
    token.rsplit('.').next().unwrap_or_default().trim_matches(['`', '"']).to_owned()
}

fn inside(group: Token<'_>) -> Vec<Token<'_>> {
    group.strip_prefix('(').and_then(|group| group.strip_suffix(')')).map(tokens).unwrap_or_default()
}

fn names_in(group: Token) -> Vec<String> {
    inside(group).split(|token| *token == ",").filter_map(|item| item.first().copied()).map(name).collect()
}

fn position(tokens: &[Token], word: &str) -> Option<usize> {
    tokens.iter().position(|token| token.eq_ignore_ascii_case(word))
}

fn after<'s>(tokens: &[Token<'s>], word: &str) -> Option<Token<'s>> {
    tokens.get(position(tokens, word)? + 1).copied()
}

/// Adds the tables, indexes and keys that the SQL makes. Any rows in it are passed over.
///
/// Returns the tables that it changed.
pub(super) fn apply(tables: &mut BTreeMap<TableKey, Table>, connection: &str, sql: &str) -> BTreeSet<TableKey> {
    let mut changed = BTreeSet::new();
    for statement in tokens(sql).split(|token| *token == ";") {
        let starts = |words: &[&str]| {
            statement.len() > words.len() && words.iter().zip(statement).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        let first_group = statement.iter().position(|token| token.starts_with('(')).filter(|at| *at > 0);
        if starts(&["create", "table"])
            && let Some(body) = first_group
        {
            let (table_name, mut table) = (name(statement[body - 1]), Table::default());
            inside(statement[body]).split(|token| *token == ",").for_each(|item| add_item(&mut table, item));
            changed.insert((connection.to_owned(), table_name.clone()));
            tables.insert((connection.to_owned(), table_name), table);
            continue;
        }
        let (table_name, item) = if starts(&["create", "index"]) || starts(&["create", "unique", "index"]) {
            (after(statement, "on"), &statement[1..])
        } else if starts(&["alter", "table"])
            && let Some(add) = position(statement, "add")
        {
            (Some(statement[add - 1]), &statement[add + 1..])
        } else {
            continue;
        };
        if let Some(key) = table_name.map(|token| (connection.to_owned(), name(token)))
            && let Some(table) = tables.get_mut(&key)
        {
            add_item(table, item);
            changed.insert(key);
        }
    }
    changed
}

/// Adds a column, an index or a foreign key.
fn add_item(table: &mut Table, item: &[Token]) {
    let (given_name, item) = match item {
        [keyword, token, rest @ ..] if keyword.eq_ignore_ascii_case("constraint") => (Some(name(token)), rest),
        _ => (None, item),
    };
    let mut groups = item.iter().filter(|token| token.starts_with('(')).map(|group| names_in(group));
    let Some(first) = item.first().map(|token| token.to_ascii_lowercase()) else { return };
    let kind = match first.as_str() {
        "foreign" => {
            let (columns, references) = (groups.next().unwrap_or_default(), groups.next().unwrap_or_default());
            let on = after(item, "references").map(name).unwrap_or_default();
            return table.foreign_keys.push(ForeignKey {
                name: given_name.unwrap_or_default(),
                columns,
                references,
                on,
                on_delete: referential_action(item, "delete"),
                on_update: referential_action(item, "update"),
            });
        }
        "check" => return,
        "key" | "index" => "index",
        "spatial" => "spatialindex",
        "primary" | "unique" | "fulltext" => &first,
        _ => return add_column(table, item),
    };
    let own_name =
        after(item, "key").or_else(|| after(item, "index")).filter(|token| !token.starts_with('(')).map(name);
    let name = given_name.or(own_name).filter(|_| kind != "primary").unwrap_or_else(|| kind.to_owned());
    table.indexes.push(Index { name, kind: kind.to_owned(), columns: groups.next().unwrap_or_default() });
}

/// What follows `ON DELETE` or `ON UPDATE`.
fn referential_action(item: &[Token], event: &str) -> Option<String> {
    let words = &item[position(item, event)? + 1..];
    let length = if position(words.get(..1)?, "set").or(position(&words[..1], "no")).is_some() { 2 } else { 1 };
    Some(words.get(..length)?.join(" ").to_lowercase())
}

pub(super) fn add_column(table: &mut Table, item: &[Token]) {
    let [own_name, type_name, rest @ ..] = item else { return };
    let mut column = Column { name: name(own_name), type_name: type_name.to_ascii_lowercase(), ..Column::default() };
    let details = rest
        .iter()
        .take(2)
        .take_while(|token| !token.eq_ignore_ascii_case("default"))
        .find(|token| token.starts_with('('));
    column.parameters = details
        .map(|group| inside(group))
        .unwrap_or_default()
        .into_iter()
        .filter(|token| *token != ",")
        .map(|token| token.trim_matches('\'').to_owned())
        .collect();
    let mut set =
        |modifier, value: Option<&str>| column.modifiers.extend(value.map(|value| (modifier, value.to_owned())));
    let is_required =
        rest.windows(2).any(|pair| pair[0].eq_ignore_ascii_case("not") && pair[1].eq_ignore_ascii_case("null"));
    set("nullable", (!is_required).then_some(""));
    set("unsigned", position(rest, "unsigned").map(|_| ""));
    set("autoIncrement", position(rest, "auto_increment").or(position(rest, "autoincrement")).map(|_| ""));
    set("comment", after(rest, "comment"));
    let default =
        after(rest, "default").map(|value| value.trim_matches(['(', ')']).split("::").next().unwrap_or_default());
    match default.filter(|value| !value.eq_ignore_ascii_case("null")) {
        Some(value) if value.eq_ignore_ascii_case("current_timestamp") => set("useCurrent", Some("")),
        value => set("default", value),
    }
    if position(rest, "primary").is_some() {
        table.indexes.push(Index {
            name: "primary".to_owned(),
            kind: "primary".to_owned(),
            columns: vec![column.name.clone()],
        });
    }
    table.columns.push(column);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn the_three_dialects_give_the_same_table() {
        let mysql = "/*!40101 SET x */;\nCREATE TABLE `posts` (\n `id` int NOT NULL,\n `title` varchar(9) DEFAULT 'a, (b;',\n PRIMARY KEY (`id`),\n UNIQUE KEY `u` (`title`),\n CONSTRAINT `f` FOREIGN KEY (`id`) REFERENCES `users` (`id`)\n) ENGINE=InnoDB;";
        let postgres = "-- it's a dump\nCREATE TABLE public.posts (id int NOT NULL, title varchar(9) DEFAULT 'a, (b;'::character varying);\nALTER TABLE ONLY public.posts ADD CONSTRAINT primary PRIMARY KEY (id);\nCREATE UNIQUE INDEX u ON public.posts USING btree (title);\nALTER TABLE ONLY public.posts ADD CONSTRAINT f FOREIGN KEY (id) REFERENCES public.users(id);";
        let sqlite = r#"CREATE TABLE IF NOT EXISTS "posts" ("id" int primary key not null, "title" varchar(9) default ('a, (b;'), constraint f foreign key("id") references "users"("id")); CREATE UNIQUE INDEX "u" on "posts" ("title");"#;
        let expected = json!({
            "columns": [
                {"name": "id", "type": "int", "parameters": [], "partial": false, "modifiers": {}},
                {"name": "title", "type": "varchar", "parameters": ["9"], "partial": false, "modifiers": {"default": "'a, (b;'", "nullable": ""}},
            ],
            "indexes": [{"name": "primary", "kind": "primary", "columns": ["id"]}, {"name": "u", "kind": "unique", "columns": ["title"]}],
            "foreign_keys": [{"name": "f", "columns": ["id"], "references": ["id"], "on": "users"}],
            "partial": false,
        });
        for sql in [mysql, postgres, sqlite] {
            let mut tables = Default::default();
            super::apply(&mut tables, "", sql);
            assert_eq!(json!(tables[&(String::new(), "posts".to_owned())]), expected, "{sql}");
        }
    }
}
