//! The report for a terminal. It is written with colours, which the caller strips where they are not wanted.

mod findings;
mod summary;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSplitter, core::display_width};

pub use self::summary::write_summary;
use super::{
    View, printable,
    wording::{package_level, package_move, unused_place},
};
use crate::{
    kb::Level,
    packages::{Status, Verdict},
};

const WIDTH: usize = 80;
/// How many items a list of lesser matters shows.
const LIST_LENGTH: usize = 10;
/// More packages of unknown status than this are only named.
const EXPLAINED_UNKNOWNS: usize = 3;

pub const BOLD: Style = Style::new().bold();
const MARGIN: Style = AnsiColor::Blue.on_default();

fn style(level: Level) -> Style {
    match level {
        Level::Error => AnsiColor::Red,
        Level::Warning => AnsiColor::Yellow,
        Level::Note => AnsiColor::Cyan,
    }
    .on_default()
    .bold()
}

/// Writes wrapped text: `lead` starts its first line, and as many spaces the others.
pub fn paragraph(out: &mut dyn Write, lead: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(display_width(lead));
    let options = Options::new(WIDTH).initial_indent(lead).subsequent_indent(&indent);
    writeln!(out, "{}", textwrap::fill(text, options.break_words(false).word_splitter(WordSplitter::NoHyphenation)))
}

pub fn write(out: &mut dyn Write, view: &View) -> io::Result<()> {
    view.groups().iter().try_for_each(|group| findings::write(out, group, view.selection))?;
    write_packages(out, view)?;
    let limit = view.selection.limit(LIST_LENGTH);
    let pins = view.outdated_php.iter().map(|pin| format!("{}:{}: PHP {}", pin.file, pin.line, pin.version));
    write_list(out, &format!("Pinned to a PHP below {}", view.php), pins, limit)?;
    write_manual_checks(out, view)?;
    let skipped = view.skipped.iter().map(|skipped| format!("{}: {}", skipped.file, skipped.reason));
    write_list(out, "Not fully read", skipped, limit)?;
    let unused = view.listed_unused().into_iter().map(|unused| match unused_place(unused) {
        Some(place) => format!("{place}: {}", unused.message),
        None => unused.message.clone(),
    });
    write_list(out, "Unused suppressions", unused, limit)?;
    summary::write_tables(out, view)?;
    write_summary(out, view)
}

fn write_list(
    out: &mut dyn Write,
    heading: &str,
    items: impl ExactSizeIterator<Item = String>,
    limit: usize,
) -> io::Result<()> {
    let count = items.len();
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "{BOLD}{heading}{BOLD:#}")?;
    items.take(limit).try_for_each(|item| paragraph(out, "  - ", &printable(&item)))?;
    if count > limit {
        writeln!(out, "  and {} more (see --all)", count - limit)?;
    }
    writeln!(out)
}

fn write_packages(out: &mut dyn Write, view: &View) -> io::Result<()> {
    let mut explained = view.listed_packages();
    if explained.is_empty() {
        return Ok(());
    }
    let is_unknown = |verdict: &Verdict| verdict.status == Status::Unknown && !verdict.excludes_target;
    let is_folded =
        explained.iter().filter(|verdict| is_unknown(verdict)).count() > view.selection.limit(EXPLAINED_UNKNOWNS);
    let named: Vec<&str> =
        explained.extract_if(.., |verdict| is_folded && is_unknown(verdict)).map(|verdict| &*verdict.name).collect();
    let lead = |level, status: Status| format!("  {0}{status:<8}{0:#}", style(level));
    writeln!(out, "{BOLD}Packages{BOLD:#}")?;
    for verdict in explained {
        paragraph(out, &lead(package_level(verdict), verdict.status), &printable(&package_move(verdict)))?;
        let is_plain_upgrade = verdict.status == Status::Upgrade
            && verdict.direct
            && verdict.excludes_target
            && verdict.suggested.is_some()
            && verdict.origin.is_public()
            && verdict.upgrade_guide.is_none()
            && verdict.needs_php.is_none();
        if !is_plain_upgrade || view.selection.all {
            paragraph(out, &" ".repeat(10), &printable(&verdict.reason))?;
        }
        if let Some(code) = &verdict.own_code {
            paragraph(out, &" ".repeat(10), &printable(&code.to_string()))?;
            for way in code.ways_forward.iter().take(view.selection.limit(1)) {
                paragraph(out, &" ".repeat(10), &printable(&format!("{}:", way.what)))?;
                way.commands
                    .iter()
                    .try_for_each(|command| writeln!(out, "{:12}{}", "", printable(&command.to_string())))?;
            }
        }
    }
    if is_folded {
        paragraph(out, &lead(Level::Warning, Status::Unknown), &printable(&(named.join(", ") + " (see --all)")))?;
    }
    writeln!(out)
}

fn write_manual_checks(out: &mut dyn Write, view: &View) -> io::Result<()> {
    let checks = view.listed_checks();
    if checks.is_empty() {
        return Ok(());
    }
    writeln!(out, "{BOLD}Check by hand{BOLD:#} (no scan can see these)")?;
    for check in checks {
        let step =
            if view.from < view.to { format!("  {:>3}  ", check.version.to_string()) } else { "  - ".to_owned() };
        let places = if check.places.is_empty() { String::new() } else { format!(" See {}.", check.places.join(", ")) };
        paragraph(out, &step, &printable(&format!("{} [{}]{places}", check.title, check.rule)))?;
    }
    writeln!(out)
}
