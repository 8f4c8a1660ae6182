//! `composer.json` and `composer.lock`.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use rustc_hash::FxHashMap;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;

use super::{ProjectError, decode};
use crate::version::{Constraint, PackageVersion};

#[derive(Debug, Default)]
pub struct Composer {
    pub manifest: Manifest,
    pub lock: Option<Arc<Lock>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Manifest {
    name: Value,
    pub require: Links,
    pub require_dev: Links,
    pub replace: Links,
    pub provide: Links,
    config: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Lock {
    packages: Vec<LockedPackage>,
    packages_dev: Option<Vec<LockedPackage>>,
    aliases: Vec<InlineAlias>,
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
#[serde(default)]
pub struct LockedPackage {
    pub name: String,
    pub version: String,
    /// When it was released, starting with the date.
    pub time: Option<String>,
    pub require: Links,
    pub conflict: Links,
    pub replace: Links,
    pub provide: Links,
    /// `true`, or the name of the successor.
    abandoned: Value,
    extra: Extra,
    autoload: Value,
    #[serde(skip)]
    inline_alias: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Extra {
    branch_alias: Value,
}

/// Package names with their constraints, as written. Names are in lower case, as Composer compares them.
#[derive(Debug, Clone, Default)]
pub struct Links {
    links: Vec<(String, String)>,
    /// Made only for a long list.
    positions: OnceLock<FxHashMap<String, usize>>,
}

impl Composer {
    /// `read` gives a file's bytes by its name, or `None` if there is no such file.
    pub fn load(read: impl Fn(&str) -> Result<Option<Vec<u8>>, ProjectError>) -> Result<Self, ProjectError> {
        let manifest = read("composer.json")?.ok_or(ProjectError::NoManifest)?;
        Ok(Self {
            manifest: parse("composer.json", &manifest)?,
            lock: read("composer.lock")?
                .map(|lock| parse("composer.lock", &lock).map(Lock::normalized).map(Arc::new))
                .transpose()?,
        })
    }

    /// The same lock file beside another `composer.json`.
    pub fn with_manifest(&self, bytes: &[u8]) -> Result<Self, ProjectError> {
        Ok(Self { manifest: parse("composer.json", bytes)?, lock: self.lock.clone() })
    }

    /// The app's own constraint on a package, from `require` or `require-dev`.
    pub fn requirement(&self, package: &str) -> Option<&str> {
        self.manifest.require.get(package).or_else(|| self.manifest.require_dev.get(package))
    }

    /// What the app requires, each with its constraint: first `require`, then `require-dev`.
    pub fn requirements(&self) -> impl Iterator<Item = (&str, &str)> {
        let only_dev = self.manifest.require_dev.iter().filter(|(name, _)| self.manifest.require.get(name).is_none());
        self.manifest.require.iter().chain(only_dev)
    }

    /// Whether only development needs the package.
    pub fn is_dev(&self, package: &str) -> bool {
        let is_locked_for_dev = |lock: &Lock| lock.positions.get(package).is_some_and(|at| *at >= lock.packages.len());
        self.manifest.require.get(package).is_none()
            && (self.manifest.require_dev.get(package).is_some() || self.lock.as_deref().is_some_and(is_locked_for_dev))
    }

    pub fn locked_packages(&self) -> impl Iterator<Item = &LockedPackage> {
        self.lock.iter().flat_map(|lock| lock.packages.iter().chain(lock.packages_dev.iter().flatten()))
    }

    pub fn locked(&self, package: &str) -> Option<&LockedPackage> {
        let lock = self.lock.as_ref()?;
        let position = *lock.positions.get(&package.to_ascii_lowercase())?;
        lock.packages.get(position).or_else(|| lock.packages_dev.as_ref()?.get(position - lock.packages.len()))
    }

    /// The versions of a package that the app may have: the locked one, else those that it allows.
    pub fn versions(&self, package: &str) -> Option<Constraint> {
        let locked = self.locked(package).and_then(|locked| Some(Constraint::exactly(&locked.parsed_version()?)));
        locked.or_else(|| self.requirement(package)?.parse().ok())
    }

    /// Whether the app requires the package or has it through another.
    pub fn has(&self, package: &str) -> bool {
        self.requirement(package).is_some() || self.locked(package).is_some()
    }
}

fn parse<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<T, ProjectError> {
    let unreadable = |reason: String| ProjectError::Unreadable { file: file.to_owned(), reason };
    let text = decode(bytes);
    serde_json::from_str(&text).map_err(|error| {
        if text.lines().any(|line| line.starts_with("<<<<<<< ")) {
            return ProjectError::MergeConflict(file.to_owned());
        }
        unreadable(if error.is_data() {
            format!("a value has the wrong type at line {}", error.line())
        } else {
            format!("it is not valid JSON ({error})")
        })
    })
}

impl Manifest {
    pub fn name(&self) -> Option<&str> {
        self.name.as_str()
    }

    pub fn platform_php(&self) -> Option<&str> {
        self.config["platform"]["php"].as_str()
    }

    pub fn vendor_folder(&self) -> &str {
        self.config["vendor-dir"].as_str().map_or("vendor", |folder| folder.trim_start_matches("./"))
    }
}

impl Lock {
    /// Puts names in lower case, like those of [`Links`], and gives each package its inline alias.
    fn normalized(mut self) -> Self {
        let aliases: FxHashMap<_, _> =
            self.aliases.iter().map(|own| (own.package.to_ascii_lowercase(), &own.alias)).collect();
        for (position, package) in self.packages.iter_mut().chain(self.packages_dev.iter_mut().flatten()).enumerate() {
            package.name.make_ascii_lowercase();
            package.inline_alias = aliases.get(&package.name).map(|alias| alias.to_string());
            self.positions.entry(package.name.clone()).or_insert(position);
        }
        self
    }
}

impl LockedPackage {
    /// The version; for a branch, the one that the app or the package aliases it to.
    pub fn parsed_version(&self) -> Option<PackageVersion> {
        let alias = self.inline_alias.as_deref().or_else(|| self.extra.branch_alias[&self.version].as_str());
        alias.unwrap_or(&self.version).parse().ok()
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

impl Links {
    pub fn get(&self, package: &str) -> Option<&str> {
        const SHORT: usize = 64;
        if self.links.len() <= SHORT {
            return self.iter().find(|(name, _)| *name == package).map(|(_, constraint)| constraint);
        }
        let all =
            || self.links.iter().enumerate().rev().map(|(position, (name, _))| (name.clone(), position)).collect();
        self.positions.get_or_init(all).get(package).map(|&position| self.links[position].1.as_str())
    }

    /// The constraint on a package, if there is one and it is valid.
    pub fn constraint(&self, package: &str) -> Option<Constraint> {
        self.get(package)?.parse().ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.links.iter().map(|(name, constraint)| (name.as_str(), constraint.as_str()))
    }
}

impl<'de> Deserialize<'de> for Links {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct LinksVisitor;

        impl<'de> Visitor<'de> for LinksVisitor {
            type Value = Links;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("package names with constraints")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Links, A::Error> {
                let mut links = Vec::new();
                while let Some((mut name, constraint)) = map.next_entry::<String, String>()? {
                    name.make_ascii_lowercase();
                    links.push((name, constraint));
                }
                Ok(Links { links, ..Links::default() })
            }

            /// PHP writes an empty map as `[]`.
            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Links, A::Error> {
                match items.next_element::<IgnoredAny>()? {
                    None => Ok(Links::default()),
                    Some(_) => Err(serde::de::Error::invalid_type(serde::de::Unexpected::Seq, &self)),
                }
            }
        }

        deserializer.deserialize_any(LinksVisitor)
    }
}
