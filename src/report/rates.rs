//! The minutes that an estimate charges for each kind of work. `[estimate]` in the settings changes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// In the order in which an estimate lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Step,
    PhpMove,
    AutomaticChange,
    ManualChange,
    Place,
    RepeatedPlace,
    ManualCheck,
    PackageMove,
    ScannedFile,
    UnscannedFile,
    BlockedPackage,
    UnknownPackage,
}

impl Work {
    fn default_minutes(self) -> Minutes {
        let (low, high) = match self {
            Self::Step => (60.0, 180.0),
            Self::PhpMove => (30.0, 120.0),
            Self::AutomaticChange => (3.0, 10.0),
            Self::ManualChange => (10.0, 30.0),
            Self::Place => (2.0, 6.0),
            Self::RepeatedPlace => (0.5, 2.0),
            Self::ManualCheck => (5.0, 20.0),
            Self::PackageMove => (15.0, 60.0),
            Self::ScannedFile => (1.0, 3.0),
            Self::UnscannedFile => (3.0, 10.0),
            Self::BlockedPackage => (60.0, 360.0),
            Self::UnknownPackage => (5.0, 15.0),
        };
        Minutes { low, high }
    }

    /// What a part's count counts.
    pub fn label(self) -> &'static str {
        match self {
            Self::Step => "Steps to install, test and release",
            Self::PhpMove => "Moves of PHP",
            Self::AutomaticChange => "Changes whose automatic fix needs a review",
            Self::ManualChange => "Changes to understand and make by hand",
            Self::Place => "Places to edit or check by hand",
            Self::RepeatedPlace => "Further places of the same changes",
            Self::ManualCheck => "Checks that no scan can make",
            Self::PackageMove => "Packages to replace or move across a major",
            Self::ScannedFile => "Files that use such a major, to try out",
            Self::UnscannedFile => "Files that use a major not fully scanned",
            Self::BlockedPackage => "Blocked packages to fork or replace",
            Self::UnknownPackage => "Packages to look up",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct Minutes {
    pub low: f64,
    pub high: f64,
}

impl TryFrom<serde_json::Value> for Minutes {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        const MOST: f64 = 1e6;
        let pair = value.as_f64().map(|minutes| (minutes, minutes)).or_else(|| serde_json::from_value(value).ok());
        pair.filter(|(low, high)| 0.0 <= *low && low <= high && *high <= MOST)
            .map(|(low, high)| Self { low, high })
            .ok_or("a rate is a number of minutes, or the least and the most, as in [10, 30]")
    }
}

/// Those that differ from the defaults.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Rates(BTreeMap<Work, Minutes>);

impl Rates {
    /// Later layers win, rate by rate.
    pub fn layered<'a>(layers: impl Iterator<Item = &'a Self>) -> Self {
        Self(layers.flat_map(|layer| layer.0.clone()).collect())
    }

    pub fn of(&self, work: Work) -> Minutes {
        self.0.get(&work).copied().unwrap_or_else(|| work.default_minutes())
    }

    pub fn are_default(&self) -> bool {
        self.0.is_empty()
    }
}
