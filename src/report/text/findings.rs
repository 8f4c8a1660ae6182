//! The findings of one change, with the repeated ones folded.

use std::io::{self, Write};

use textwrap::core::display_width;

use super::{BOLD, MARGIN, WIDTH, paragraph, style};
use crate::{
    report::{Group, Selection, counted, groups::count_files, printable, wording::one_line},
    scan::{Finding, Snippet, Suggestion},
};

/// How many different messages of a change are shown, each with the code of its first place.
const MESSAGES: usize = 3;
/// How many further files are named for each message, and how many lines for each of them.
const FILES: usize = 3;
const LINES: usize = 12;
/// How many edits of one suggestion are shown.
const SUGGESTED_EDITS: usize = 3;
/// The width of the line number and the bar after it.
const GUTTER: usize = 9;

pub fn write(out: &mut dyn Write, group: &Group, selection: &Selection) -> io::Result<()> {
    let (colour, change, id) = (style(group.level), group.change, printable(&group.change.id));
    paragraph(out, "", &format!("{colour}{}[{id}]{colour:#} {}", group.level, printable(&group.extent())))?;
    paragraph(out, "  ", &format!("{BOLD}{}{BOLD:#}", one_line(&change.title)))?;

    let mut folded: Vec<&Finding> = Vec::new();
    for (index, findings) in group.by_message().iter().enumerate() {
        let Some((first, others)) = findings.split_first().filter(|_| index < selection.limit(MESSAGES)) else {
            folded.extend(findings);
            continue;
        };
        write_excerpt(out, first)?;
        if first.message != change.title {
            paragraph(out, &format!("{MARGIN}{:>GUTTER$}{MARGIN:#}", "= "), &printable(&first.message))?;
        }
        for (index, in_file) in others.chunk_by(|a, b| a.file == b.file).enumerate() {
            let count = if index < selection.limit(FILES) { in_file.len().min(selection.limit(LINES)) } else { 0 };
            write_lines(out, &in_file[..count])?;
            folded.extend(&in_file[count..]);
        }
    }
    if !folded.is_empty() {
        let files = counted(count_files(&folded), "file");
        paragraph(out, "    ", &format!("and {} more in {files} (see --only {id})", folded.len()))?;
    }
    let suggested = group.findings.iter().filter_map(|finding| finding.suggestion.as_ref());
    suggested.take(selection.limit(1)).try_for_each(|suggestion| write_suggestion(out, suggestion))?;
    if let Some(advice) = &change.advice {
        paragraph(out, &format!("  {BOLD}help{BOLD:#}: "), &one_line(advice))?;
    }
    writeln!(out)
}

fn write_suggestion(out: &mut dyn Write, Suggestion { reason, edits }: &Suggestion) -> io::Result<()> {
    paragraph(out, &format!("  {BOLD}suggestion{BOLD:#}: "), &one_line(reason))?;
    for Snippet { file, line, before, after, .. } in edits.iter().take(SUGGESTED_EDITS) {
        writeln!(out, "    {MARGIN}-->{MARGIN:#} {}:{line}", printable(file))?;
        for (sign, lines) in [('-', before), ('+', after)] {
            for line in textwrap::dedent(lines).lines() {
                writeln!(out, "{MARGIN}{sign:>8}{MARGIN:#} {}", printable(line).trim_end())?;
            }
        }
    }
    if edits.len() > SUGGESTED_EDITS {
        writeln!(out, "    and {} (see --format json)", counted(edits.len() - SUGGESTED_EDITS, "more edit"))?;
    }
    Ok(())
}

fn write_lines(out: &mut dyn Write, in_file: &[&Finding]) -> io::Result<()> {
    let Some(first) = in_file.first() else { return Ok(()) };
    let mut lines: Vec<String> = in_file.iter().map(|finding| finding.line.to_string()).collect();
    lines.dedup();
    paragraph(out, &format!("    {MARGIN}-->{MARGIN:#} "), &format!("{}:{}", printable(&first.file), lines.join(", ")))
}

fn write_excerpt(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let Finding { line, column, .. } = finding;
    let [before, place, after] = fit(finding.excerpt_parts().map(printable), WIDTH - GUTTER);
    let (indent, carets, colour) = (display_width(&before), display_width(&place).max(1), style(finding.level));
    writeln!(out, "    {MARGIN}-->{MARGIN:#} {}:{line}:{column}", printable(&finding.file))?;
    writeln!(out, "{MARGIN}{line:>6} |{MARGIN:#} {before}{place}{after}")?;
    writeln!(out, "{MARGIN}{:>6} |{MARGIN:#} {:indent$}{colour}{}{colour:#}", "", "", "^".repeat(carets))
}

/// Shortens a line to `width`: first after the place, then before it, and last the place itself.
fn fit([before, place, after]: [String; 3], width: usize) -> [String; 3] {
    const KEPT_BEFORE: usize = 20;
    let needed = display_width(&place) + display_width(&after).min(2);
    let before = reversed(&cut(&reversed(&before), width.saturating_sub(needed).max(KEPT_BEFORE)));
    let room = width - display_width(&before);
    if needed > room {
        return [before, cut(&(place + &after), room), String::new()];
    }
    let after = cut(&after, room - display_width(&place));
    [before, place, after]
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

fn cut(text: &str, width: usize) -> String {
    if display_width(text) <= width {
        return text.to_owned();
    }
    let ends = text.char_indices().map(|(at, _)| at);
    let end = ends.take_while(|end| display_width(&text[..*end]) < width).last().unwrap_or(0);
    format!("{}…", &text[..end])
}
