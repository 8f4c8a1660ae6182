//! Follows the raw SQL by which a migration alters columns, as MySQL and PostgreSQL write it.

use super::{
    Column, Schema, Table,
    dump::{Token, add_column, name, tokens},
};

/// None if any of the SQL is of another kind. Then nothing is changed.
pub(super) fn apply(schema: &mut Schema, connection: &str, sql: &str, is_conditional: bool) -> Option<()> {
    let tokens = tokens(sql);
    let statement = tokens.strip_suffix(&[";"]).unwrap_or(&tokens);
    let [table_name, actions @ ..] = after(statement, &["alter", "table"]).filter(|rest| !rest.contains(&";"))? else {
        return None;
    };
    let key = (connection.to_owned(), name(table_name));
    if let Some([new_name]) = after(actions, &["rename", "to"]) {
        schema.rename_table(&key, &name(new_name));
        return Some(());
    }
    let mut table = schema.tables.get(&key)?.clone();
    let altered: Vec<String> =
        actions.split(|token| *token == ",").map(|action| alter(&mut table, action)).collect::<Option<_>>()?;
    table.partial |= is_conditional;
    table.columns.iter_mut().for_each(|column| column.has_variants |= is_conditional && altered.contains(&column.name));
    schema.tables.insert(key.clone(), table);
    // What SQL has restated, no earlier `change()` decides.
    schema.losses.entry(key).or_default().retain(|loss| !altered.contains(&loss.column));
    Some(())
}

/// What follows these words, if the tokens start with them.
fn after<'t, 's>(tokens: &'t [Token<'s>], words: &[&str]) -> Option<&'t [Token<'s>]> {
    let (start, rest) = tokens.split_at_checked(words.len())?;
    start.iter().zip(words).all(|(token, word)| token.eq_ignore_ascii_case(word)).then_some(rest)
}

fn defined_by(definition: &[Token]) -> Option<Column> {
    let mut table = Table::default();
    add_column(&mut table, definition);
    table.columns.pop()
}

/// Carries out one action, and gives the name of its column.
fn alter(table: &mut Table, action: &[Token]) -> Option<String> {
    const NOT_COLUMNS: [&str; 8] =
        ["constraint", "index", "key", "unique", "primary", "foreign", "fulltext", "spatial"];
    let (verb, rest) = action.split_first()?;
    let definition = after(rest, &["column"]).unwrap_or(rest);
    let (first, details) = definition.split_first()?;
    let (verb, old_name) = (verb.to_ascii_lowercase(), name(first));
    if verb == "add" && !NOT_COLUMNS.iter().chain(&["if", "check"]).any(|word| first.eq_ignore_ascii_case(word)) {
        table.columns.retain(|column| column.name != old_name);
        table.columns.push(defined_by(definition)?);
        return Some(old_name);
    }
    let column = table.columns.iter_mut().find(|column| column.name == old_name)?;
    match verb.as_str() {
        "modify" => *column = defined_by(definition)?,
        "change" => *column = defined_by(details)?,
        "rename" => column.name = name(after(details, &["to"])?.first()?),
        "alter" if after(details, &["set", "not", "null"]).is_some() => _ = column.modifiers.remove("nullable"),
        "alter" if after(details, &["drop", "not", "null"]).is_some() => {
            _ = column.modifiers.insert("nullable", String::new())
        }
        "alter" if after(details, &["drop", "default"]).is_some() => _ = column.modifiers.remove("default"),
        "alter" if let Some([value]) = after(details, &["set", "default"]) => {
            column.modifiers.remove("default");
            let stated = defined_by(&[first, "text", "not", "null", "default", value])?;
            column.modifiers.extend(stated.modifiers);
        }
        "alter" => column.type_name = after(details, &["type"])?.first()?.to_ascii_lowercase(),
        _ => return None,
    }
    let new_name = column.name.clone();
    let indexed = table.indexes.iter_mut().flat_map(|index| &mut index.columns);
    let keyed = table.foreign_keys.iter_mut().flat_map(|foreign| &mut foreign.columns);
    indexed.chain(keyed).filter(|name| **name == old_name).for_each(|name| name.clone_from(&new_name));
    Some(old_name)
}
