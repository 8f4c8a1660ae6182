use std::{fmt, str::FromStr};

use super::ParseError;

/// In Composer's order, so that `1.0-beta < 1.0 < 1.0-p1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stability {
    Dev,
    Alpha,
    Beta,
    ReleaseCandidate,
    Stable,
    Patch,
}

/// A numbered version, ordered as Composer orders them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Numbered {
    pub(super) parts: [u64; 4],
    pub(super) stability: Stability,
    /// The 2 of `beta2`. A bare `beta` comes before `beta0`.
    pub(super) serial: Option<u64>,
    /// False for `1.0-RC1-dev`, which comes just before `1.0-RC1`.
    pub(super) tagged: bool,
}

/// What Composer puts for the `x` of a branch such as `8.x-dev`.
const BRANCH_TIP: u64 = 9_999_999;

/// Enough for a date such as 20240101.
const PART_BITS: u32 = 26;
const MAX_PART: u64 = (1 << PART_BITS) - 1;
const SERIAL_BITS: u32 = 19;
const MAX_SERIAL: u64 = (1 << SERIAL_BITS) - 1;

impl Numbered {
    /// The first version that starts with these numbers.
    pub(super) fn floor(numbers: &[u64]) -> Self {
        let mut parts = [0; 4];
        parts[..numbers.len()].copy_from_slice(numbers);
        Self { parts, stability: Stability::Dev, serial: None, tagged: true }
    }

    /// See [`PackageVersion::rank`].
    pub(super) fn rank(self) -> u128 {
        let numbers = self.parts.iter().fold(1, |rank, &part| rank << PART_BITS | u128::from(part.min(MAX_PART)));
        let serial = self.serial.map_or(0, |serial| serial.min(MAX_SERIAL - 1) + 1);
        ((numbers << 3 | self.stability as u128) << SERIAL_BITS | u128::from(serial)) << 1 | u128::from(self.tagged)
    }

    /// The stable version with the same numbers.
    pub(super) fn released(self) -> Self {
        Self { stability: Stability::Stable, ..Self::floor(&self.parts) }
    }
}

/// A numbered version as it was written, which ranges such as `~1.2` depend on.
pub(super) struct Written {
    pub version: Numbered,
    pub numbers_given: usize,
    pub has_suffix: bool,
}

impl Written {
    /// Nearly every release is just `1.2.3`, and a table has thousands.
    #[inline]
    pub fn parse_plain(text: &str) -> Option<Self> {
        let (mut parts, mut place, mut number, mut digits) = ([0; 4], 0, 0, 0);
        for &byte in text.as_bytes() {
            match byte {
                b'0'..=b'9' if digits < 9 => (number, digits) = (number * 10 + u64::from(byte - b'0'), digits + 1),
                b'.' if digits > 0 && place < 3 => (parts[place], place, number, digits) = (number, place + 1, 0, 0),
                _ => return None,
            }
        }
        parts[place] = number;
        let version = Numbered { parts, stability: Stability::Stable, serial: None, tagged: true };
        (digits > 0).then_some(Self { version, numbers_given: place + 1, has_suffix: false })
    }

    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_plain(text).or_else(|| Self::parse_decorated(text))
    }

    fn parse_decorated(text: &str) -> Option<Self> {
        let lower = text.split('+').next()?.to_ascii_lowercase();
        let mut rest = lower.strip_prefix('v').unwrap_or(&lower);
        let mut numbers = vec![take_number(&mut rest)?];
        while numbers.len() < 4
            && let Some(mut after) = rest.strip_prefix('.')
            && let Some(number) = take_number(&mut after)
        {
            numbers.push(number);
            rest = after;
        }
        let mut version = Numbered::floor(&numbers);
        // Composer reads `8.` as `8`.
        let has_suffix = !matches!(rest, "" | "." | "-" | "_");
        let written = |version| Some(Self { version, numbers_given: numbers.len(), has_suffix });

        let before_dev = rest.strip_suffix("dev").map(|text| text.trim_end_matches(['-', '.']));
        let modifier = before_dev.unwrap_or(rest);
        if before_dev.is_some_and(|text| !text.is_empty() && text.replace(".x", "").replace(".*", "").is_empty()) {
            version.parts[numbers.len()..].fill(BRANCH_TIP);
            return written(version);
        }
        let modifier = modifier.strip_prefix(['.', '_', '-']).unwrap_or(modifier);
        let (word, serial) =
            modifier.split_at(modifier.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(modifier.len()));
        version.stability = match word {
            "" if !serial.is_empty() => return None,
            "" if before_dev.is_some() => return written(version),
            "" | "stable" => Stability::Stable,
            "alpha" | "a" => Stability::Alpha,
            "beta" | "b" => Stability::Beta,
            "rc" => Stability::ReleaseCandidate,
            "patch" | "pl" | "p" => Stability::Patch,
            _ => return None,
        };
        if !serial.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | '-')) {
            return None;
        }
        version.serial = take_number(&mut serial.trim_start_matches(['.', '-']));
        version.tagged = before_dev.is_none();
        written(version)
    }
}

fn take_number(text: &mut &str) -> Option<u64> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    *text = rest;
    digits.parse().ok()
}

/// The version of a Composer package: `v8.83.27`, `2.0.0-beta1`, `9.x-dev` or `dev-main`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PackageVersion {
    Branch(String),
    Numbered(Numbered),
}

impl PackageVersion {
    /// Comes before every release.
    pub const LOWEST: Self =
        Self::Numbered(Numbered { parts: [0; 4], stability: Stability::Dev, serial: None, tagged: true });

    /// The rank that all branches share. No version has a lower one.
    pub const BRANCH_RANK: u128 = 1;

    pub fn stable(major: u32, minor: u32, patch: u32) -> Self {
        Self::Numbered(Numbered::floor(&[major, minor, patch].map(u64::from)).released())
    }

    /// A number that sorts as the version does, and is far cheaper to compare.
    pub fn rank(&self) -> u128 {
        match self {
            Self::Numbered(version) => version.rank(),
            Self::Branch(_) => Self::BRANCH_RANK,
        }
    }

    /// The major, minor and patch number of the version with this rank.
    pub fn numbers_of(rank: u128) -> [u32; 3] {
        [3, 2, 1].map(|place| ((rank >> (place * PART_BITS + SERIAL_BITS + 4)) as u64 & MAX_PART) as u32)
    }

    pub fn major_minor(&self) -> Option<(u32, u32)> {
        let Self::Numbered(version) = self else { return None };
        Some((version.parts[0].try_into().ok()?, version.parts[1].try_into().ok()?))
    }

    /// What `^` keeps fixed: the major, or below 1.0 the minor. Versions that differ in it may break their users.
    pub fn line(&self) -> Option<(u32, u32)> {
        self.major_minor().map(|(major, minor)| (major, if major == 0 { minor } else { 0 }))
    }

    /// The first version that a branch such as `2.x-dev` may be tagged as; any other version is itself.
    pub fn earliest(&self) -> Self {
        let Self::Numbered(version) = self else { return Self::LOWEST };
        match version.parts.iter().position(|&number| number == BRANCH_TIP) {
            Some(fixed) => Self::Numbered(Numbered::floor(&version.parts[..fixed])),
            None => self.clone(),
        }
    }

    pub fn stability(&self) -> Stability {
        match self {
            Self::Numbered(version) if version.tagged => version.stability,
            _ => Stability::Dev,
        }
    }
}

/// Three numbers, or the branch. For a release that exists, show its tag instead.
impl fmt::Display for PackageVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Branch(name) => write!(f, "dev-{name}"),
            Self::Numbered(Numbered { parts: [major, minor, patch, _], .. }) => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

impl FromStr for PackageVersion {
    type Err = ParseError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim_ascii();
        match Written::parse(text) {
            Some(written) => Ok(Self::Numbered(written.version)),
            None if let Some(branch) = text.strip_prefix("dev-") => Ok(Self::Branch(branch.to_owned())),
            None if matches!(text, "master" | "trunk" | "default") => Ok(Self::Branch(text.to_owned())),
            None => Err(ParseError::new(text, "version")),
        }
    }
}
