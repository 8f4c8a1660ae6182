//! What the audit of a blocked package's own code shows, and what its users can do.

use std::fmt;

use serde::Serialize;

use super::ComposerCommand;
use crate::{kb::Level, version::Series};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct OwnCode {
    pub errors: usize,
    pub warnings: usize,
    pub files_read: usize,
    /// False if some of its files could not be read.
    pub complete: bool,
    /// The first few, errors first.
    pub breaks: Vec<OwnBreak>,
    pub ways_forward: Vec<WayForward>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct OwnBreak {
    pub rule: String,
    pub level: Level,
    /// From the package's folder.
    pub file: String,
    pub line: u32,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct WayForward {
    pub what: String,
    pub commands: Vec<ComposerCommand>,
}

impl WayForward {
    /// For a package that excludes this Laravel.
    pub fn all(package: &str, is_dev: bool, laravel: Series, has_breaks: bool) -> Vec<Self> {
        let change = format!(
            "allow Laravel {laravel} in its composer.json{}",
            if has_breaks { " and mend its code" } else { "" }
        );
        let (repository, folder) =
            (format!("repositories.{}", package.replace(['/', '.'], "-")), format!("packages/{package}"));
        let edit = |verb: &str, line: &str| {
            ComposerCommand::new([verb].into_iter().chain(is_dev.then_some("--dev")).chain(["--no-update", line]))
        };
        let from = |kind: &str, place: &str, version: &str| {
            vec![
                ComposerCommand::new(["config", &repository, kind, place]),
                edit("require", &format!("{package} {version}")),
            ]
        };
        vec![
            Self { what: format!("Copy it to {folder}, and {change}"), commands: from("path", &folder, "@dev") },
            Self { what: format!("Fork it, and {change}"), commands: from("vcs", "URL-OF-THE-FORK", "dev-BRANCH") },
            Self { what: "Do without it".to_owned(), commands: vec![edit("remove", package)] },
        ]
    }
}

/// One sentence.
impl fmt::Display for OwnCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unread = if self.complete { "" } else { ", though some of it could not be read" };
        let Some(OwnBreak { file, line, message, .. }) = self.breaks.first() else {
            return write!(f, "Its code shows no break{unread}.");
        };
        let (verb, places) = if self.errors > 0 { ("breaks", self.errors) } else { ("may break", self.warnings) };
        let place = if places == 1 { "at".to_owned() } else { format!("in {places} places, such as") };
        write!(f, "Its code {verb} {place} {file}:{line}: {message}")
    }
}
