use std::{
    ops::{
        Bound::{self, Excluded, Included, Unbounded},
        RangeBounds,
    },
    str::FromStr,
};

use super::{
    PackageVersion, ParseError, Stability,
    package_version::{Numbered, Written},
};

/// A Composer version constraint, as the set of versions that it allows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Constraint {
    ranges: Vec<Range>,
    branches: Vec<String>,
    any_branch: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Range(Bound<Numbered>, Bound<Numbered>);

/// Real constraints stay far below this; intersecting ranges is quadratic.
const MAX_LENGTH: usize = 4096;

impl Range {
    /// None for an operator that does not give one range.
    fn of(operator: &str, written: &Written) -> Option<Self> {
        let (exact, low) = (written.version, with_prereleases(written));
        let leading_zeros = low.parts.iter().take_while(|&&number| number == 0).count();
        Some(match operator {
            "^" => Self::up_to_next(low, (leading_zeros + 1).min(written.numbers_given).min(3)),
            "~" => Self::up_to_next(low, written.numbers_given.max(2) - 1),
            "" | "=" | "==" => Self(Included(exact), Included(exact)),
            ">=" => Self(Included(low), Unbounded),
            ">" => Self(Excluded(exact), Unbounded),
            "<=" => Self(Unbounded, Included(exact)),
            "<" => Self(Unbounded, Excluded(low)),
            _ => return None,
        })
    }

    /// From `low` until the last of its first `fixed` numbers changes.
    fn up_to_next(low: Numbered, fixed: usize) -> Self {
        Self(Included(low), Excluded(next(low, fixed)))
    }

    fn intersection(self, other: Self) -> Option<Self> {
        let tighter = |a: Bound<Numbered>, b: Bound<Numbered>, wins: fn(&Numbered, &Numbered) -> bool| match (a, b) {
            (Unbounded, bound) | (bound, Unbounded) => bound,
            (Included(x) | Excluded(x), Included(y) | Excluded(y)) => {
                if wins(&x, &y) || (x == y && matches!(a, Excluded(_))) { a } else { b }
            }
        };
        let range = Self(tighter(self.0, other.0, Numbered::gt), tighter(self.1, other.1, Numbered::lt));
        let is_empty = match (range.0, range.1) {
            (Included(low), Included(high)) => low > high,
            (Included(low) | Excluded(low), Included(high) | Excluded(high)) => low >= high,
            _ => false,
        };
        (!is_empty).then_some(range)
    }

    /// The same versions in ranges that do not overlap. Overlapping ones would multiply with each intersection.
    fn merged(mut ranges: Vec<Self>) -> Vec<Self> {
        ranges.sort_by_key(|range| match range.0 {
            Unbounded => None,
            Included(low) => Some((low, false)),
            Excluded(low) => Some((low, true)),
        });
        ranges.dedup_by(|later, earlier| {
            let common = earlier.intersection(*later);
            if common.is_some_and(|common| common.1 == earlier.1) {
                earlier.1 = later.1;
            }
            common.is_some()
        });
        ranges
    }
}

impl Constraint {
    pub fn any() -> Self {
        Self { any_branch: true, ..Self::range(Unbounded, Unbounded) }
    }

    pub fn exactly(version: &PackageVersion) -> Self {
        match version {
            PackageVersion::Numbered(version) => Self::range(Included(*version), Included(*version)),
            PackageVersion::Branch(name) => Self { branches: vec![name.clone()], ..Self::default() },
        }
    }

    /// This version and all later ones. A branch has no place in the order, so anything may follow it.
    pub fn at_least(version: &PackageVersion) -> Self {
        match version {
            PackageVersion::Numbered(version) => Self::range(Included(*version), Unbounded),
            PackageVersion::Branch(_) => Self::any(),
        }
    }

    pub fn allows(&self, version: &PackageVersion) -> bool {
        match version {
            PackageVersion::Numbered(version) => self.ranges.iter().any(|range| (range.0, range.1).contains(version)),
            PackageVersion::Branch(name) => self.any_branch || self.branches.contains(name),
        }
    }

    /// The allowed versions as spans of [ranks](PackageVersion::rank).
    pub fn ranks(&self) -> impl Iterator<Item = (Bound<u128>, Bound<u128>)> {
        let branch = Included(PackageVersion::BRANCH_RANK);
        let branches = (self.any_branch || !self.branches.is_empty()).then_some((branch, branch));
        branches.into_iter().chain(self.ranges.iter().map(|range| match range.0 {
            Unbounded => (Included(PackageVersion::LOWEST.rank()), range.1.map(Numbered::rank)),
            low => (low.map(Numbered::rank), range.1.map(Numbered::rank)),
        }))
    }

    /// Whether it allows all future versions, as `*` and `>=5` do.
    pub fn is_open_ended(&self) -> bool {
        self.ranges.iter().any(|range| range.1 == Unbounded)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty() && self.branches.is_empty() && !self.any_branch
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let shared = self.branches.iter().filter(|name| other.any_branch || other.branches.contains(name));
        Self {
            ranges: self.ranges.iter().flat_map(|a| other.ranges.iter().filter_map(|b| a.intersection(*b))).collect(),
            branches: shared.chain(other.branches.iter().filter(|_| self.any_branch)).cloned().collect(),
            any_branch: self.any_branch && other.any_branch,
        }
    }

    /// The major and minor number of the lowest version allowed; none if there is no lower bound.
    pub fn lowest(&self) -> Option<(u32, u32)> {
        let lower_bounds = self.ranges.iter().map(|range| match range.0 {
            Included(version) | Excluded(version) => PackageVersion::Numbered(version).major_minor(),
            Unbounded => None,
        });
        lower_bounds.min().flatten()
    }

    /// The lowest stable version allowed, whether or not anyone has released it.
    pub fn first_version(&self) -> Option<PackageVersion> {
        let starts = self.ranges.iter().flat_map(|range| {
            let start = match range.0 {
                Included(version) | Excluded(version) => version,
                Unbounded => Numbered::floor(&[]),
            };
            [start, next(start, 3)].map(|version| PackageVersion::Numbered(version.released()))
        });
        starts.filter(|version| self.allows(version)).min()
    }

    /// The versions that start with these numbers, as in `1.2.*`.
    pub(super) fn wildcard(numbers: &[u64]) -> Self {
        Self { ranges: vec![Range::up_to_next(Numbered::floor(numbers), numbers.len())], ..Self::default() }
    }

    fn range(low: Bound<Numbered>, high: Bound<Numbered>) -> Self {
        Self { ranges: vec![Range(low, high)], ..Self::default() }
    }

    fn parse_conjunction(text: &str) -> Option<Self> {
        let mut words = text.split([' ', ',', '\t']).filter(|word| !word.is_empty()).peekable();
        words.peek()?;
        let mut result = Self::any();
        while let Some(word) = words.next() {
            let term = if word.chars().all(is_operator) {
                Self::parse_term(&format!("{word}{}", words.next()?))?
            } else if words.next_if_eq(&"-").is_some() {
                Self::hyphen_range(&Written::parse(word)?, &Written::parse(words.next()?)?)
            } else {
                if words.next_if_eq(&"as").is_some() {
                    words.next()?;
                }
                Self::parse_term(word)?
            };
            result = result.intersection(&term);
        }
        Some(result)
    }

    fn hyphen_range(low: &Written, high: &Written) -> Self {
        let is_exact = high.numbers_given >= 3 || high.has_suffix;
        let end = if is_exact { Included(high.version) } else { Excluded(next(high.version, high.numbers_given)) };
        Self::range(Included(with_prereleases(low)), end)
    }

    fn parse_term(term: &str) -> Option<Self> {
        let (term, flag) = term.split_once('@').unwrap_or((term, "stable"));
        let flag = match flag.to_ascii_lowercase().as_str() {
            "dev" => Stability::Dev,
            "alpha" => Stability::Alpha,
            "beta" => Stability::Beta,
            "rc" => Stability::ReleaseCandidate,
            "stable" => Stability::Stable,
            _ => return None,
        };
        let term = term.split_once('#').map_or(term, |(branch, _commit)| branch);

        let pieces: Vec<&str> = term.strip_prefix(['v', 'V']).unwrap_or(term).split('.').collect();
        let fixed = pieces.iter().rposition(|piece| !matches!(*piece, "*" | "x" | "X")).map_or(0, |last| last + 1);
        if term.is_empty() || fixed == 0 {
            return Some(Self::any());
        }
        if fixed < pieces.len() && fixed <= 3 && !term.starts_with("dev-") {
            let numbers: Option<Vec<u64>> = pieces[..fixed].iter().map(|piece| piece.parse().ok()).collect();
            return Some(Self::wildcard(&numbers?));
        }

        let (operator, version) = Some(split_operator(term)).filter(|(_, version)| !version.is_empty())?;
        let Some(mut written) = Written::parse(version) else {
            let branch =
                version.parse().ok().or_else(|| Some(PackageVersion::Branch(version.strip_suffix("-dev")?.into())))?;
            return match operator {
                "" | "=" | "==" => Some(Self::exactly(&branch)),
                "!=" | "<>" => Some(Self::any()),
                "~" | "^" => None,
                _ => Some(Self::default()),
            };
        };
        if matches!(operator, "<" | "<=" | ">" | ">=") && !written.has_suffix && flag != Stability::Stable {
            written.version.stability = flag;
            written.has_suffix = true;
        }
        Some(match operator {
            "!=" | "<>" => Self {
                ranges: vec![Range(Unbounded, Excluded(written.version)), Range(Excluded(written.version), Unbounded)],
                ..Self::any()
            },
            _ => Self { ranges: vec![Range::of(operator, &written)?], ..Self::default() },
        })
    }
}

fn split_operator(term: &str) -> (&str, &str) {
    term.split_at(term.find(|c| !is_operator(c) && c != '~' && c != '^').unwrap_or(term.len()))
}

fn is_operator(c: char) -> bool {
    matches!(c, '<' | '>' | '=' | '!')
}

fn next(version: Numbered, fixed: usize) -> Numbered {
    let mut numbers = version.parts;
    numbers[fixed - 1] = numbers[fixed - 1].saturating_add(1);
    Numbered::floor(&numbers[..fixed])
}

/// As a bound, `2.0` stands for the first of its pre-releases.
fn with_prereleases(written: &Written) -> Numbered {
    if written.has_suffix { written.version } else { Numbered::floor(&written.version.parts) }
}

impl FromStr for Constraint {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = || ParseError::new(text, "Composer constraint");
        if text.len() > MAX_LENGTH {
            return Err(invalid());
        }
        let mut union = Self::default();
        let mut rest = Some(text);
        while let Some(text) = rest {
            let (alternative, more) = text.split_once('|').map_or((text, None), |(first, more)| (first, Some(more)));
            rest = more.map(|more| more.strip_prefix('|').unwrap_or(more));
            // Nearly all are one sign and a number, and an audit reads hundreds.
            let (operator, version) = split_operator(alternative.trim_matches(' '));
            if let Some(range) = Written::parse_plain(version).and_then(|written| Range::of(operator, &written)) {
                union.ranges.push(range);
                continue;
            }
            let alternative = Self::parse_conjunction(alternative).ok_or_else(invalid)?;
            union.ranges.extend(alternative.ranges);
            union.branches.extend(alternative.branches);
            union.any_branch |= alternative.any_branch;
        }
        Ok(Self { ranges: Range::merged(union.ranges), ..union })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn constraint(text: &str) -> Constraint {
        text.parse().unwrap()
    }

    #[test]
    fn constraints_mean_what_they_mean_to_composer() {
        let rows = [
            ("~1.2", "1.9.0", "2.0.0-beta1"),
            ("~1.2.3", "1.2.9", "1.3.0"),
            ("^0.3", "0.3.5", "0.4.0"),
            ("^0.0.3", "0.0.3", "0.0.4"),
            ("^8.12", "8.12.0-RC1", "8.11.9"),
            ("5.8.*|^6.0", "v5.8.38", "5.7.0"),
            (">= 7.1, <8", "7.4.0", "8.0.0-alpha1"),
            ("4 - 5", "5.9.0", "6.0.0"),
            ("1.0.0 - 2.1.0", "2.1.0", "2.1.1"),
            ("!=1.0.1", "1.0.2", "1.0.1"),
            ("^9 || dev-main", "dev-main", "dev-next"),
            ("dev-fix as 2.0.1", "dev-fix", "2.0.1"),
            ("^8.0@dev", "8.x-dev", "9.x-dev"),
            ("^8.|^9.0", "8.0.0-RC1", "10.0.0"),
            ("<=2.1.7", "2.1.7", "2.1.7-p1"),
        ];
        for (text, inside, outside) in rows {
            assert!(constraint(text).allows(&inside.parse().unwrap()), "{text} allows {inside}");
            assert!(!constraint(text).allows(&outside.parse().unwrap()), "{text} excludes {outside}");
        }
    }

    #[test]
    fn what_composer_rejects_is_rejected() {
        for text in [
            "",
            "self.version",
            "^4.16.*",
            "3.7^",
            "^8.0|",
            "^8.0||",
            "||^8.0",
            "^8|||^9",
            "^",
            "~>1.0",
            "^9.5.10´|^10.0",
        ] {
            assert!(text.parse::<Constraint>().is_err(), "{text}");
        }
    }

    #[test]
    fn ranges_intersect() {
        assert!(constraint("^2.72|^3.8").intersects(&constraint("2.*")));
        assert!(!constraint("<2.0").intersects(&constraint(">=2.0")));
        assert_eq!(constraint("^8.0 || ^7.3").lowest(), Some((7, 3)));
        assert_eq!(constraint("*").lowest(), None);
    }

    #[test]
    fn overlapping_alternatives_do_not_multiply() {
        let overlapping = constraint("^1.2 | 1.* | ^1.0.1 | ^3");
        let all = (0..100).fold(Constraint::any(), |all, _| all.intersection(&overlapping));
        assert_eq!(all, constraint("^1 | ^3"));
    }

    #[test]
    fn ranks_sort_as_versions_do() {
        let texts = [
            "dev-main",
            "0.0.1",
            "1.0-dev",
            "1.0-beta",
            "1.0-beta2",
            "1.0-RC1",
            "1.0",
            "1.0-p1",
            "1.x-dev",
            "20240101",
        ];
        let versions = texts.map(|text| text.parse::<PackageVersion>().unwrap());
        assert!(versions.is_sorted() && versions.is_sorted_by(|a, b| a.rank() < b.rank()));
        assert_eq!(PackageVersion::numbers_of(PackageVersion::stable(3, 391, 1).rank()), [3, 391, 1]);
    }

    #[test]
    fn the_first_version_is_a_stable_one() {
        for (text, first) in [("^8.0 || ^7.8.2", "7.8.2"), (">1.6.8", "1.6.9"), ("*", "0.0.0")] {
            assert_eq!(constraint(text).first_version().unwrap().to_string(), first, "{text}");
        }
        assert_eq!(constraint("dev-main").first_version(), None);
    }
}
