//! The shapes in which several tools show findings.

use std::path::Path;

use serde_json::{Value, json};

use crate::{
    kb::{Level, wildcard},
    registry::{Argument, ArgumentKind, Call, Error},
    report::Group,
    scan::{Audit, Change, Finding, Subject},
};

pub const LEVEL: Argument = Argument::new(
    "level",
    ArgumentKind::Choice(&["error", "warning", "note"]),
    "Lowest level to list; default: warning",
);
pub const PATH: Argument = Argument::text("path", "Only this file or folder; * is a wildcard");

pub const SCAN_ARGUMENTS: &[Argument] = &[
    Argument::FROM,
    Argument::TO,
    Argument::WITH,
    Argument::SINCE.unlisted(),
    Argument::PHP.unlisted(),
    LEVEL,
    PATH,
    Argument::CURSOR,
    Argument::PROJECT_ROOT,
];

pub const IF_BLOCKED: &str = "`composer update` fails while a package is blocked. ascend works offline, so look for a newer \
    release with `composer show --all NAME`. If none fits, the package must be forked, replaced or waited for.";

/// A file with more places than this is listed again for the rest, so that a page can end inside it.
const PLACES_PER_ITEM: usize = 20;

/// The findings that pass the call's `level` and `path`.
pub fn filtered<'a>(call: &Call, audit: &'a Audit) -> Result<Vec<&'a Finding>, Error> {
    let lowest = call.text(LEVEL.name).and_then(|level| level.parse().ok()).unwrap_or(Level::Warning);
    let path = PathFilter::of(call, PATH.name, audit)?;
    Ok(audit.findings.iter().filter(|finding| finding.level >= lowest && path.includes(&finding.file)).collect())
}

/// The file or folder that an argument names, relative to the app. Empty for the whole app.
pub struct PathFilter(String);

impl PathFilter {
    /// Warns of a path that holds no code, whose empty answer would read as "nothing breaks here".
    pub fn of(call: &Call, argument: &str, audit: &Audit) -> Result<Self, Error> {
        let Some(given) = call.text(argument) else { return Ok(Self(String::new())) };
        let (open, given) = (call.project()?, Path::new(given));
        // Agents often pass the absolute path that their editor shows.
        let real = given.is_absolute().then(|| given.canonicalize().ok()).flatten();
        let inside =
            [real.as_deref(), Some(given)].into_iter().find_map(|path| path?.strip_prefix(open.project.root()).ok());
        let path = inside.unwrap_or(given).to_string_lossy().replace('\\', "/");
        let filter = Self(path.trim_start_matches("./").trim_end_matches('/').to_owned());
        if !audit.findings.iter().any(|finding| filter.includes(&finding.file))
            && !open.sources(call.control)?.files.iter().any(|file| filter.includes(&file.path))
        {
            call.warn(format!("`{argument}` fits none of the files that are scanned; give a path such as app/Models."));
        }
        Ok(filter)
    }

    pub fn includes(&self, file: &str) -> bool {
        let path = self.0.as_str();
        matches!(path, "" | ".") || wildcard(path, file) || wildcard(&format!("{path}/*"), file)
    }
}

/// One group for each change, at the worst of its levels.
pub fn by_change(groups: Vec<Group<'_>>, is_same: impl Fn(&Change, &Change) -> bool) -> Vec<Group<'_>> {
    let mut changes: Vec<Group> = Vec::new();
    for group in groups {
        match changes.iter_mut().find(|known| is_same(known.change, group.change)) {
            Some(known) => known.findings.extend(group.findings),
            None => changes.push(group),
        }
    }
    changes
}

pub fn place(finding: &Finding) -> Value {
    let Finding { file, line, level, message, excerpt, suggestion, .. } = finding;
    let mut place = json!({"file": file, "line": line, "level": level, "message": message, "excerpt": excerpt});
    suggestion.iter().for_each(|suggestion| place["suggestion"] = json!(suggestion));
    place
}

fn place_with_change(finding: &Finding) -> Value {
    let mut place = place(finding);
    place["change"] = finding.rule.clone().into();
    place
}

pub fn by_file(findings: &[&Finding]) -> Value {
    let files = findings.chunk_by(|a, b| a.file == b.file).flat_map(|in_file| in_file.chunks(PLACES_PER_ITEM));
    files.map(|some| json!({"file": some[0].file, "findings": some.iter().copied().map(place_with_change).collect::<Value>()})).collect()
}

/// Lists under `key` the findings for whose subject `describe` gives a field.
pub fn by_subject(
    call: &Call,
    key: &str,
    describe: impl Fn(&Subject) -> Option<(&'static str, Value)>,
) -> Result<Value, Error> {
    let audit = call.audit()?;
    let places = filtered(call, &audit)?.into_iter().filter_map(|finding| {
        let (name, value) = finding.subjects.iter().find_map(&describe)?;
        let mut place = place_with_change(finding);
        place[name] = value;
        Some(place)
    });
    let places: Vec<Value> = places.collect();
    call.paged(answer(&audit, json!({"count": places.len(), key: places})), &format!("/{key}"))
}

/// The start of a scanning tool's answer, followed by its own fields.
pub fn answer(audit: &Audit, fields: Value) -> Value {
    let mut data = json!({"from": audit.from, "to": audit.to, "php": audit.php, "complete": audit.complete});
    if !audit.with.is_empty() {
        data["with"] = json!(audit.with);
    }
    if audit.suppressed.total() > 0 {
        data["suppressed"] = json!({"inline": audit.suppressed.inline, "settings": audit.suppressed.settings});
    }
    joined(data, fields)
}

/// The fields of one object, followed by those of another.
pub fn joined(mut data: Value, fields: Value) -> Value {
    for (name, value) in fields.as_object().into_iter().flatten() {
        data[name] = value.clone();
    }
    data
}
