//! Unified diffs of bytes, as `git apply` and `patch` read them.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashMap;

use super::FileChange;

/// Lines that change together.
pub(super) struct Hunk<'a> {
    /// Of the first old line, from 1.
    pub line: usize,
    /// The few unchanged lines above them.
    pub above: Vec<&'a [u8]>,
    pub before: Vec<&'a [u8]>,
    pub after: Vec<&'a [u8]>,
}

fn lines(bytes: &Option<Vec<u8>>) -> Vec<&[u8]> {
    bytes.as_deref().unwrap_or_default().split_inclusive(|byte| *byte == b'\n').collect()
}

/// The old lines and the new ones of each change, in order.
fn changes(old: &[&[u8]], new: &[&[u8]]) -> Vec<[Range<usize>; 2]> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    diff.hunks().map(|hunk| [hunk.before, hunk.after].map(|lines| lines.start as usize..lines.end as usize)).collect()
}

fn push_lines(diff: &mut Vec<u8>, mark: u8, lines: &[&[u8]]) {
    for line in lines {
        diff.push(mark);
        diff.extend(*line);
        diff.extend(if line.ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" }.bytes());
    }
}

/// Widens each pair of old and new lines upwards until the old ones are unique, joining those that then meet.
fn anchor(old: &[&[u8]], extents: Vec<[Range<usize>; 2]>) -> Vec<[Range<usize>; 2]> {
    const MAX_CONTEXT: usize = 3;
    let mut counts: FxHashMap<&[u8], usize> = FxHashMap::default();
    old.iter().for_each(|line| *counts.entry(line.trim_ascii()).or_default() += 1);
    let is_unique = |line: &&[u8]| !line.trim_ascii().is_empty() && counts[line.trim_ascii()] == 1;
    let mut anchored: Vec<[Range<usize>; 2]> = Vec::new();
    for [from, to] in extents {
        let room = from.start - anchored.last().map_or(0, |[earlier, _]| earlier.end);
        let needed = (0..=room.min(MAX_CONTEXT)).find(|more| old[from.start - more..from.end].iter().any(is_unique));
        match (needed, anchored.last_mut()) {
            (None, Some([earlier_from, earlier_to])) if from.end - earlier_from.start <= 2 * MAX_CONTEXT => {
                (earlier_from.end, earlier_to.end) = (from.end, to.end);
            }
            _ => {
                let more = needed.unwrap_or(usize::from(from.is_empty()).min(room));
                anchored.push([from.start - more..from.end, to.start - more..to.end]);
            }
        }
    }
    anchored
}

/// A path as git writes it.
fn label(side: &str, path: &str, exists: bool) -> String {
    let is_special = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    let escaped = |c: char| if is_special(c) { format!("\\{:03o}", c as u8) } else { c.to_string() };
    match () {
        () if !exists => "/dev/null".to_owned(),
        () if path.contains(is_special) => format!("\"{side}/{}\"", path.chars().map(escaped).collect::<String>()),
        () => format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" }),
    }
}

impl FileChange {
    /// There is no `diff --git` line: with one, git takes paths from the repository's top, which need not be the app's.
    pub fn diff(&self, context: usize) -> Vec<u8> {
        let (old, new) = (lines(&self.before), lines(&self.after));
        let (from, to) = (label("a", &self.path, self.before.is_some()), label("b", &self.path, self.after.is_some()));
        let mut diff = format!("--- {from}\n+++ {to}\n").into_bytes();
        for group in changes(&old, &new).chunk_by(|[a, _], [b, _]| b.start - a.end <= 2 * context) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let (lead, tail) = (context.min(first[0].start), context.min(old.len() - last[0].end));
            let [from, to] = [0, 1].map(|side| {
                let range = first[side].start - lead..last[side].end + tail;
                format!("{},{}", range.start + usize::from(!range.is_empty()), range.len())
            });
            diff.extend(format!("@@ -{from} +{to} @@\n").bytes());
            let mut done = first[0].start - lead;
            for [removed, added] in group {
                push_lines(&mut diff, b' ', &old[done..removed.start]);
                push_lines(&mut diff, b'-', &old[removed.clone()]);
                push_lines(&mut diff, b'+', &new[added.clone()]);
                done = removed.end;
            }
            push_lines(&mut diff, b' ', &old[done..done + tail]);
        }
        diff
    }

    /// With `anchored`, each has as much context as it takes for its old text to be there only once, up to a limit.
    pub(super) fn hunks(&self, anchored: bool) -> Vec<Hunk<'_>> {
        let (old, new) = (lines(&self.before), lines(&self.after));
        let mut extents = changes(&old, &new);
        if anchored {
            extents = anchor(&old, extents);
        }
        let hunk = |[from, to]: [Range<usize>; 2]| Hunk {
            line: from.start + 1,
            above: old[from.start.saturating_sub(8)..from.start].to_vec(),
            before: old[from].to_vec(),
            after: new[to].to_vec(),
        };
        extents.into_iter().map(hunk).collect()
    }
}
