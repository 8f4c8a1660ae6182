//! A package that the user wants moved: `--with NAME:MAJOR`, or `NAME:START..MAJOR`.

use super::{
    UpgradeError,
    versions::{self, Versions},
};
use crate::{
    kb::packages::is_package_name,
    version::{PackageVersion, Series},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Demand {
    pub package: String,
    /// The release that the code was written for, where the lock file no longer shows it.
    pub start: Option<PackageVersion>,
    pub major: Series,
    /// The lowest release that will do, such as 2.5.0 for `2.5`.
    pub lowest: PackageVersion,
}

impl Demand {
    /// The releases that meet it.
    pub(super) fn versions(&self) -> Versions {
        let major = versions::of_series(self.major);
        // A beta of the major is of that major.
        if self.lowest == self.major.first_release() {
            major
        } else {
            major.intersection(&Versions::higher_than(self.lowest.rank()))
        }
    }

    pub fn parse(text: &str) -> Result<Self, UpgradeError> {
        let read = || {
            let (name, versions) = text.split_once(':')?;
            let package = Some(name.trim().to_ascii_lowercase()).filter(|name| is_package_name(name))?;
            let version = |text: &str| {
                let text = text.trim().trim_start_matches(['^', '~']);
                let exact = text.parse().ok().filter(|version: &PackageVersion| version.major_minor().is_some());
                exact.or_else(|| Some(text.parse::<Series>().ok()?.first_release()))
            };
            let (start, end) = match versions.split_once("..") {
                Some((start, end)) => (Some(version(start)?), end),
                None => (None, versions),
            };
            let lowest = version(end)?;
            Some(Self { major: Series::of(&package, &lowest)?, lowest, package, start })
        };
        read().ok_or_else(|| UpgradeError::BadDemand(text.to_owned()))
    }
}

#[test]
fn demands_are_read_as_people_type_them() {
    for text in ["livewire/livewire:3", "Livewire/Livewire: ^3.0", "livewire/livewire:v3.x", "livewire/livewire:3.5.1"]
    {
        let Demand { package, start, major, .. } = Demand::parse(text).unwrap();
        assert_eq!((package.as_str(), start, major), ("livewire/livewire", None, Series::major(3)));
    }
    let moved = Demand::parse("acme/tags:v0.3.1..0.4").unwrap();
    assert_eq!((moved.start, moved.major), ("0.3.1".parse().ok(), Series::minor(0, 4)));
    for text in ["livewire:3", "livewire/livewire", "a/b:", "a/b:dev-main", "a/b:..3", "php:8"] {
        assert!(Demand::parse(text).is_err(), "{text}");
    }
}
