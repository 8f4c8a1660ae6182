//! The documented keys of an audit that the corpus reads. They are those of every build, old or new.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Audit {
    pub findings: Vec<Finding>,
    pub manual_checks: Vec<ManualCheck>,
    pub packages: Vec<Verdict>,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub level: String,
    pub file: String,
    pub line: usize,
    pub end_line: usize,
    pub column: usize,
    pub message: String,
    pub fixable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ManualCheck {
    pub rule: String,
}

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub name: String,
    pub status: String,
    pub suggested: Option<String>,
}

impl Audit {
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.level == "error")
    }

    /// The errors and warnings.
    pub fn alarms(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.level != "note")
    }
}

impl Verdict {
    pub fn must_move(&self) -> bool {
        ["upgrade", "replace", "blocked"].contains(&self.status.as_str())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}:{} {}", self.level, self.file, self.line, self.rule)
    }
}
