//! `composer.lock`.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::Links;
use crate::version::PackageVersion;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Lock {
    packages: Vec<LockedPackage>,
    packages_dev: Option<Vec<LockedPackage>>,
    aliases: Vec<InlineAlias>,
    /// That of the Composer which wrote it.
    pub plugin_api_version: Value,
    /// By name, counting on from `packages` through `packages_dev`.
    #[serde(skip)]
    positions: FxHashMap<String, usize>,
}

/// The `dev-fix as 2.0.1` of a requirement.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct InlineAlias {
    package: String,
    alias: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct LockedPackage {
    pub name: String,
    pub version: String,
    /// When it was released, starting with the date.
    pub time: Option<String>,
    pub require: Links,
    pub conflict: Links,
    pub replace: Links,
    pub provide: Links,
    /// Its version control repository.
    pub source: Option<Location>,
    /// Its archive, or its folder.
    pub dist: Option<Location>,
    /// Tells which Composer repository listed it.
    pub notification_url: Option<String>,
    /// `true`, or the name of the successor.
    abandoned: Value,
    autoload: Value,
    extra: Extra,
    #[serde(skip)]
    inline_alias: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Location {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub url: Option<String>,
    pub reference: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Extra {
    branch_alias: Value,
}

impl Lock {
    /// Puts names in lower case, like those of [`Links`], and gives each package its inline alias.
    pub(super) fn normalized(mut self) -> Self {
        let aliases: FxHashMap<_, _> =
            self.aliases.iter().map(|inline| (inline.package.to_ascii_lowercase(), &inline.alias)).collect();
        for (position, package) in self.packages.iter_mut().chain(self.packages_dev.iter_mut().flatten()).enumerate() {
            package.name.make_ascii_lowercase();
            package.inline_alias = aliases.get(&package.name).map(|alias| alias.to_string());
            self.positions.entry(package.name.clone()).or_insert(position);
        }
        self
    }

    pub fn packages(&self) -> impl Iterator<Item = &LockedPackage> {
        self.packages.iter().chain(self.packages_dev.iter().flatten())
    }

    pub fn package(&self, name: &str) -> Option<&LockedPackage> {
        let position = *self.positions.get(name).or_else(|| self.positions.get(&name.to_ascii_lowercase()))?;
        self.packages.get(position).or_else(|| self.packages_dev.as_ref()?.get(position - self.packages.len()))
    }

    pub(super) fn is_dev(&self, name: &str) -> bool {
        self.positions.get(name).is_some_and(|position| *position >= self.packages.len())
    }
}

impl LockedPackage {
    /// The version whose code is installed. For a branch without a number that is its own alias, else the app's.
    pub fn parsed_version(&self) -> Option<PackageVersion> {
        let mut versions = self.versions();
        let written = versions.next()?;
        let is_numbered = |version: &PackageVersion| version.major_minor().is_some();
        Some(if is_numbered(&written) { written } else { versions.find(is_numbered).unwrap_or(written) })
    }

    /// Each version by which it meets a constraint: the one that is written, and its aliases.
    pub fn versions(&self) -> impl Iterator<Item = PackageVersion> {
        let aliases = self.extra.branch_alias[&self.version].as_str().into_iter().chain(self.inline_alias.as_deref());
        std::iter::once(self.version.as_str()).chain(aliases).filter_map(|text| text.parse().ok())
    }

    /// The namespaces that it autoloads.
    pub fn namespaces(&self) -> impl Iterator<Item = &str> {
        let maps = ["psr-4", "psr-0"].into_iter().filter_map(|standard| self.autoload[standard].as_object());
        maps.flat_map(|map| map.keys().map(String::as_str))
    }

    /// If the package is abandoned, what its authors name in its place, which may be empty.
    pub fn abandoned(&self) -> Option<&str> {
        self.abandoned.as_str().or((self.abandoned == true).then_some(""))
    }
}
