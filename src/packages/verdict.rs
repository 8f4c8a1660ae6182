//! What ascend says about one package.

use std::fmt;

use serde::Serialize;

use super::OwnCode;
use crate::{project::Origin, version::Series};

/// Ordered from the most to the least pressing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The locked release excludes the target, and no later one is known.
    Blocked,
    /// The framework absorbed it, or it was abandoned for a successor.
    Replace,
    Upgrade,
    #[default]
    Unknown,
    Compatible,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Blocked => "blocked",
            Self::Replace => "replace",
            Self::Upgrade => "upgrade",
            Self::Unknown => "unknown",
            Self::Compatible => "compatible",
        })
    }
}

/// How far the app's code was checked against a package's new release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scanned {
    /// Its declarations and its behaviour.
    Rules,
    /// Its declarations only.
    Api,
    No,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Verdict {
    pub name: String,
    /// The locked version, without a leading `v`.
    pub installed: Option<String>,
    pub status: Status,
    /// The nearest release of this package that fits the target and the other suggestions.
    pub suggested: Option<String>,
    /// In place of a suggestion: the last known release of a major that is kept, although that release does not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub later_than: Option<String>,
    /// The command that shows whether a release that ascend does not know would do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// Where the app gets it from. ascend moves only public and private packages to another release.
    #[serde(skip_serializing_if = "Origin::is_public")]
    pub origin: Origin,
    /// The app's own constraint.
    pub constraint: Option<String>,
    pub dev: bool,
    pub direct: bool,
    /// The package as the app has it cannot be installed with the target, which fails the audit.
    pub excludes_target: bool,
    /// One sentence.
    pub reason: String,
    /// For a package that is not direct, those that pull it in, from the one that the app requires downwards.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<String>,
    /// The app's constraint already allows the suggested release.
    pub constraint_allows: bool,
    /// The suggested release is of another major, and so has breaking changes of its own.
    pub crosses_major: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scanned: Option<Scanned>,
    /// The releases whose code was read, and where each was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_from: Option<String>,
    /// For a blocked package whose code is at hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_code: Option<OwnCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upgrade_guide: Option<&'static str>,
    /// The suggested release needs this PHP, which is later than the chosen one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs_php: Option<Series>,
    pub abandoned: bool,
    /// The package to require instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<String>,
    /// The release of the successor that fits, where the package has to go and one is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor_version: Option<String>,
    /// How to do without the package.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub steps: &'static [String],
}

impl Verdict {
    /// The reason, and what its own code shows.
    pub fn explanation(&self) -> String {
        self.own_code.as_ref().map_or_else(|| self.reason.clone(), |code| format!("{} {code}", self.reason))
    }

    /// No release of it will do, so it has to leave `composer.json`.
    pub fn must_be_removed(&self) -> bool {
        self.status == Status::Replace && self.direct && self.excludes_target && self.suggested.is_none()
    }
}
