//! Sets of versions, in the form that the solver works with.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use pubgrub::Ranges;

use crate::version::{Constraint, PackageVersion, Series};

/// A version, by [`PackageVersion::rank`].
pub(super) type Rank = u128;
pub(super) type Versions = Ranges<Rank>;

/// Stands for "not installed". A `conflict` allows it and a `require` does not.
pub(super) const ABSENT: Rank = 0;

pub(super) fn of(constraint: &Constraint) -> Versions {
    constraint.ranks().collect()
}

pub(super) fn of_series(series: Series) -> Versions {
    of(&series.constraint())
}

pub(super) fn any() -> Versions {
    Versions::higher_than(PackageVersion::BRANCH_RANK)
}

/// The releases that `^` keeps together with this one. A branch has none.
pub(super) fn major_of(rank: Rank) -> Option<Series> {
    let [major, minor, _] = PackageVersion::numbers_of(rank);
    (rank > PackageVersion::BRANCH_RANK)
        .then(|| if major == 0 { Series::minor(0, minor) } else { Series::major(major) })
}

/// The stable version with the same three numbers.
pub(super) fn stable(rank: Rank) -> PackageVersion {
    let [major, minor, patch] = PackageVersion::numbers_of(rank);
    PackageVersion::stable(major, minor, patch)
}

pub(super) fn next_patch(rank: Rank) -> PackageVersion {
    let [major, minor, patch] = PackageVersion::numbers_of(rank);
    PackageVersion::stable(major, minor, patch + 1)
}

/// The lowest stable version in a set, whether or not anyone has released it.
pub(super) fn first(versions: &Versions) -> Option<PackageVersion> {
    let starts = versions.iter().flat_map(|(low, _)| [stable(value(low)), next_patch(value(low))]);
    starts.into_iter().find(|version| versions.contains(&version.rank()))
}

/// The first version of the highest major that a constraint names: 3.0.0 for `^2.1|^3.0`, and 2.1.0 for `>=2.1`.
pub(super) fn highest_named(versions: &Versions) -> Option<PackageVersion> {
    let (low, high) = versions.iter().last()?;
    let last_major = match PackageVersion::numbers_of(value(high)) {
        [major @ (2..), 0, 0] if matches!(high, Excluded(_)) => PackageVersion::stable(major - 1, 0, 0).rank(),
        [0, minor @ (1..), 0] if matches!(high, Excluded(_)) => PackageVersion::stable(0, minor - 1, 0).rank(),
        _ => ABSENT,
    };
    first(&versions.intersection(&Versions::higher_than(value(low).max(last_major))))
}

/// Whether it allows all future versions, as `*` and `>=5` do.
pub(super) fn is_open_ended(versions: &Versions) -> bool {
    versions.bounding_range().is_some_and(|(_, high)| high == Unbounded)
}

fn value(bound: &Bound<Rank>) -> Rank {
    match bound {
        Included(rank) | Excluded(rank) => *rank,
        Unbounded => ABSENT,
    }
}

#[test]
fn a_constraint_names_its_highest_major() {
    for (text, named) in
        [("^2.1|^3.0", "3.0.0"), ("^1|^3.4", "3.4.0"), (">=2.1", "2.1.0"), ("^0.3|^0.4", "0.4.0"), ("1.2.3", "1.2.3")]
    {
        assert_eq!(highest_named(&of(&text.parse().unwrap())).unwrap().to_string(), named, "{text}");
    }
}
