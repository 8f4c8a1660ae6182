//! Any SQL: each name comes from the text, and neither a comment nor a row before it changes the tables.

#![no_main]

#[path = "../../src/app/schema/dump.rs"]
mod dump;
#[allow(dead_code, unused_imports)]
#[path = "../../src/php/mod.rs"]
mod php;
#[allow(dead_code)]
#[path = "../../src/app/schema/table.rs"]
mod table;

use std::collections::BTreeMap;

use table::{Column, ForeignKey, Index, Table, TableKey};

fn tables(sql: &str) -> BTreeMap<TableKey, Table> {
    let mut tables = BTreeMap::new();
    dump::apply(&mut tables, "", sql);
    tables
}

libfuzzer_sys::fuzz_target!(|sql: &str| {
    let found = tables(sql);
    for ((_, name), table) in &found {
        assert!(sql.contains(name) && table.columns.iter().all(|column| sql.contains(&column.name)));
    }
    let after_rows = tables(&format!("-- it's (\n/* ; */ INSERT INTO t VALUES ('a;', '\\'(');\n{sql}"));
    assert_eq!(format!("{found:?}"), format!("{after_rows:?}"));
});
