//! Workflow commands, which GitHub Actions turns into annotations.

use std::{
    cmp::Reverse,
    collections::HashMap,
    io::{self, Write},
};

use super::{
    Checkout, View,
    alerts::{Alert, alerts},
    printable,
    wording::one_line,
};
use crate::kb::Level;

pub fn write(out: &mut dyn Write, view: &View, checkout: &Checkout) -> io::Result<()> {
    // GitHub shows only a step's first ten of each level, so every change gets one turn before any gets a second.
    let mut turns: HashMap<_, usize> = HashMap::new();
    let mut alerts: Vec<(usize, Alert)> = (alerts(view, checkout).into_iter())
        .map(|alert| (*turns.entry((alert.level, alert.rule)).and_modify(|turn| *turn += 1).or_default(), alert))
        .collect();
    alerts.sort_by_key(|(turn, alert)| (Reverse(alert.level), *turn));
    alerts.iter().try_for_each(|(_, alert)| write_annotation(out, view, alert))?;
    writeln!(out, "{}: {}", view.journey(), view.totals(|_, text| text))?;
    view.closing_sentences().iter().try_for_each(|sentence| writeln!(out, "{}", printable(sentence)))
}

fn write_annotation(out: &mut dyn Write, view: &View, alert: &Alert) -> io::Result<()> {
    let command = if alert.level == Level::Note { "notice" } else { alert.level.word() };
    let region = match alert.finding {
        // Columns are allowed only within one line.
        Some(found) if found.end_line == found.line => format!(",col={},endColumn={}", found.column, found.end_column),
        Some(found) => format!(",endLine={}", found.end_line),
        None => String::new(),
    };
    let advice = view.changes.get(alert.rule).and_then(|change| change.advice.as_deref());
    let message = alert.message.clone() + &advice.map(|advice| format!("\n{}", one_line(advice))).unwrap_or_default();
    let (file, title) = (property(&alert.file), property(&format!("{} [{}]", alert.title, alert.rule)));
    writeln!(out, "::{command} file={file},line={}{region},title={title}::{}", alert.line, data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}
