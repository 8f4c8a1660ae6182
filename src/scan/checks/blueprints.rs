//! Checks on the lines of a `Schema::table()` callback.

use std::cell::RefCell;

use super::Objection;
use crate::{
    kb::Level,
    php::{Key, Kind, Node},
    scan::Scanner,
    semantic::{
        evaluate::{Scope, UNKNOWN},
        flow::chain,
        index::AppIndex,
    },
};

const MAKE_AN_INDEX: [&str; 6] = ["index", "unique", "primary", "foreign", "fullText", "spatialIndex"];

/// One statement such as `$table->string('name')->nullable()`.
struct Line<'a> {
    /// The call on the blueprint.
    call: Node<'a>,
    /// The columns that it names.
    names: Vec<String>,
}

impl<'a> Line<'a> {
    fn is(&self, methods: &[&str]) -> bool {
        self.call.is_named(methods)
    }

    fn modifier(&self, name: &str) -> Option<Node<'a>> {
        chain(self.call).find(|link| *link != self.call && link.is_named(&[name]))
    }

    fn names(&self, column: &str) -> bool {
        self.names.iter().any(|own| own == column)
    }

    fn defines_column(&self) -> bool {
        !self.is(&MAKE_AN_INDEX) && !self.is(&["drop*", "rename*", "comment"])
    }

    fn adds(&self, column: &str) -> bool {
        self.names(column) && self.defines_column() && self.modifier("change").is_none()
    }
}

/// The lines of the callback of `Schema::create()` or `Schema::table()`.
fn lines<'a>(app: &AppIndex<'a>, schema_call: Node<'a>) -> Vec<Line<'a>> {
    let Some(callback) = schema_call.argument(1).filter(|node| node.is_closure()) else { return Vec::new() };
    let blueprint = callback.params().next().map(Node::key);
    let is_blueprint = |receiver: Node| receiver.kind() == Kind::Variable && Some(receiver.key()) == blueprint;
    let calls = callback.subtree().filter(|node| node.is_method_call() && node.receiver().is_some_and(is_blueprint));
    let line = |call: Node<'a>| {
        // `dropColumn()` takes any number of columns; the others' further arguments are options.
        let count = if call.is_named(&["dropColumn"]) { usize::MAX } else { 1 };
        let values = call.arguments().take(count).map(|own| Scope::new(app, &RefCell::default()).value(own.value));
        Line { call, names: values.flat_map(|value| value.texts()).filter(|name| !name.contains(UNKNOWN)).collect() }
    };
    calls.map(line).collect()
}

/// Given a call of `Schema::table()`: the lines that worked only because columns were added and changed first.
pub(super) fn out_of_order<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Vec<Objection<'a>> {
    let lines = lines(scanner.app, call);
    let objection = |(position, line): (usize, &Line<'a>)| {
        // Lines in other branches may never run together.
        let statement = |line: &Line<'a>| chain(line.call).next().and_then(Node::parent);
        let is_with_it = |other: &&Line<'a>| statement(other) == statement(line);
        let (earlier, later) = (|| lines[..position].iter().filter(is_with_it), &lines[position + 1..]);
        let is_gone = |column: &&str| {
            let last = earlier().rfind(|other| other.names(column));
            let is_back = earlier().any(|other| other.call.argument(1).and_then(Node::string) == Some(column));
            !is_back && last.is_some_and(|other| other.is(&["renameColumn", "dropColumn"]))
        };
        let gone = |column: &str| format!("`{column}`, which an earlier line has renamed or dropped");
        let mut own = line.names.iter().map(String::as_str);
        if line.is(&MAKE_AN_INDEX) {
            let column = own.find(|column| later.iter().filter(is_with_it).any(|other| other.adds(column)))?;
            return Some(Objection::new(line.call, Level::Error, format!("`{column}`, which only a later line adds")));
        }
        if let Some(column) = own.find(is_gone).filter(|_| line.modifier("change").is_some()) {
            return Some(Objection::new(line.call, Level::Error, gone(column)));
        }
        // Only MySQL and MariaDB look at `after()`.
        let after = line.modifier("after")?;
        Some(Objection::new(after, Level::Warning, gone(after.argument(0)?.string().filter(is_gone)?)))
    };
    lines.iter().enumerate().filter_map(objection).collect()
}

/// Given a call of `Schema::table()`: the lines that drop a column while an index or foreign key still uses it.
pub(super) fn indexed_drops<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Vec<Objection<'a>> {
    let drops = call.subtree().filter(|node| node.is(Kind::MethodCall, const { Key::of("dropColumn") }));
    let objection = |drop: Node<'a>| {
        let column = scanner.app.schema().indexed_drops.get(&drop)?;
        Some(Objection::new(drop, Level::Warning, format!("`{column}`")))
    };
    drops.filter_map(objection).collect()
}
