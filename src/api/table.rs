//! Reads the text of a model, and makes the table by which its lines are found. `build.rs` does so for the built-in ones.

use super::{
    Key, ReleaseMask,
    row::{self, Row},
};

/// In the order of `MemberKind::ALL`. Any other line is about the class itself.
const MEMBER_KINDS: [&str; 4] = ["constant", "property", "method", "function"];

pub struct Line<'m> {
    pub releases: ReleaseMask,
    pub kind: &'m str,
    /// Empty for the class itself.
    pub name: &'m str,
    pub rest: &'m str,
    /// From the member's name, or the class's keyword, to the end.
    text: &'m str,
}

/// Each class with its name and its lines. `labels` are what the text calls the releases.
pub fn blocks<'m>(text: &'m str, labels: &[String]) -> Vec<(&'m str, Vec<Line<'m>>)> {
    let blocks = text.split("\n\n").filter_map(|block| block.split_once('\n'));
    blocks.map(|(name, lines)| (name, lines.lines().filter_map(|line| Line::read(labels, line)).collect())).collect()
}

/// The rows of the names and of the lines of the classes in a `part` of the text. Leaves out what holds only before the
/// release at `first`.
pub fn rows(text: &str, part: &str, labels: &[String], first: usize) -> [Vec<row::Bytes>; 2] {
    let (mut titles, mut table) = (Vec::new(), Vec::new());
    for (name, mut lines) in blocks(part, labels) {
        lines.retain(|line| line.releases >> first != 0);
        if lines.is_empty() {
            continue;
        }
        let mut rows: Vec<Row> = lines.iter().map(|line| line.row(text)).filter(|row| row.write().is_some()).collect();
        rows.sort_by_key(|row| (row.key, row.kind));
        let title = Row {
            key: Key::of(name).0,
            releases: rows.iter().fold(0, |changes, row| changes | (row.releases ^ (row.releases << 1))),
            signature: rows.len() as u32,
            text: range_in(text, name),
            kind: rows.iter().take_while(|row| Key(row.key) == Key::NONE).count() as u8,
            marks: rows.iter().fold(0, |marks, row| marks | row.marks),
        };
        let Some(title) = title.write() else { continue };
        titles.push(title);
        table.extend(rows.iter().filter_map(Row::write));
    }
    [titles, table]
}

fn range_in(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

impl<'m> Line<'m> {
    fn read(labels: &[String], text: &'m str) -> Option<Self> {
        let word = |text: &'m str| text.split_once(' ').unwrap_or((text, ""));
        let (range, whole) = word(text.strip_prefix(' ')?);
        let (kind, after_kind) = word(whole);
        let (text, (name, rest)) =
            if MEMBER_KINDS.contains(&kind) { (after_kind, word(after_kind)) } else { (whole, ("", after_kind)) };
        Some(Self { releases: releases_in(labels, range), kind, name, rest, text })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.rest.split(' ').take_while(|word| !word.starts_with('(')).any(|word| word == flag)
    }

    fn signature(&self) -> u32 {
        let hash = |text: &str| Key::exact(text).0 as u32;
        if !self.name.is_empty() {
            return hash(self.rest.split([':', '~']).next().unwrap_or_default().trim_end());
        }
        let names_sources =
            |word: &&str| ["extends=", "uses=", "adapts=", "forwards="].iter().any(|label| word.starts_with(label));
        self.rest.split(' ').filter(names_sources).map(hash).fold(0, u32::wrapping_add)
    }

    fn row(&self, library_text: &str) -> Row {
        let Key(key) = match self.kind {
            "method" | "function" => Key::of(self.name),
            "property" | "constant" => Key::exact(self.name),
            _ => Key::NONE,
        };
        let marks = [
            ("abstract", row::ABSTRACT),
            ("deprecated", row::DEPRECATED),
            ("protected", row::HIDDEN),
            ("private", row::HIDDEN),
            ("virtual", row::VIRTUAL),
        ];
        Row {
            key,
            releases: self.releases,
            signature: self.signature(),
            text: range_in(library_text, self.text),
            kind: MEMBER_KINDS.iter().take_while(|kind| **kind != self.kind).count() as u8,
            marks: marks.iter().filter(|(flag, _)| self.has(flag)).map(|(_, mark)| mark).sum(),
        }
    }
}

/// Reads a line's range: `*`, `8`, `8-`, `-9` or `7-9`.
fn releases_in(labels: &[String], range: &str) -> ReleaseMask {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let position = |text: &str| labels.iter().position(|label| label == text);
    let (first, last) = (position(first).unwrap_or(0), position(last).unwrap_or(labels.len() - 1));
    (ReleaseMask::MAX >> (ReleaseMask::BITS as usize - 1 - last)) & (ReleaseMask::MAX << first)
}
