//! Reads a file of Composer's repository metadata: a list of versions, minified or not, or versions keyed by name.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;

use super::links::{Link, LinkKind};
use crate::{project::decode, version::PackageVersion};

/// Constraints by the kind of link and the package. Extensions are left out: they have no bearing on what fits.
pub type Links = BTreeMap<(LinkKind, String), String>;

#[derive(Debug)]
pub struct Metadata {
    /// By name, in lower case. Versions and names that Composer would not accept are left out.
    pub packages: BTreeMap<String, Vec<VersionMetadata>>,
    /// Composer wrote the file, as it fetched it.
    pub is_from_cache: bool,
}

/// A release or a branch.
#[derive(Debug, Clone)]
pub struct VersionMetadata {
    /// Without a leading `v`.
    pub tag: String,
    pub version: PackageVersion,
    pub date: Option<String>,
    pub links: Arc<Links>,
    /// If the package is abandoned, what its authors name in its place, which may be empty.
    pub abandoned: Option<String>,
    /// Its archive, with `type`, `url` and `reference`; null if it has none.
    pub dist: Value,
}

#[derive(Deserialize)]
struct File {
    packages: BTreeMap<String, Versions>,
    minified: Option<String>,
    #[serde(rename = "last-modified")]
    last_modified: Option<String>,
}

struct Versions(Vec<Fields>);

/// When minified, a version has only the fields that differ from the one before it, and `"__unset"` for those it lacks.
#[derive(Default, Deserialize)]
struct Fields {
    version: Option<Value>,
    time: Option<Value>,
    require: Option<Value>,
    conflict: Option<Value>,
    replace: Option<Value>,
    abandoned: Option<Value>,
    #[serde(default)]
    dist: Value,
}

impl Metadata {
    pub fn parse(bytes: &[u8]) -> Result<Self, serde_json::Error> {
        let file: File = serde_json::from_str(&decode(bytes))?;
        let named = file.packages.into_iter().filter(|(name, _)| is_package_name(name));
        let packages =
            named.map(|(name, versions)| (name.to_ascii_lowercase(), expand(versions, file.minified.is_some())));
        Ok(Self { packages: packages.collect(), is_from_cache: file.last_modified.is_some() })
    }
}

fn expand(versions: Versions, is_minified: bool) -> Vec<VersionMetadata> {
    let (mut expanded, mut fields, mut links) = (Vec::new(), Fields::default(), Arc::default());
    for new in versions.0 {
        let has_same_links = is_minified && new.require.is_none() && new.conflict.is_none() && new.replace.is_none();
        let old = if is_minified { fields } else { Fields::default() };
        fields = Fields {
            version: new.version,
            time: new.time.or(old.time),
            require: new.require.or(old.require),
            conflict: new.conflict.or(old.conflict),
            replace: new.replace.or(old.replace),
            abandoned: new.abandoned.or(old.abandoned),
            dist: if new.dist.is_null() { old.dist } else { new.dist },
        };
        if !has_same_links {
            links = Arc::new(fields.links());
        }
        expanded.extend(fields.version(&links));
    }
    expanded
}

impl Fields {
    fn version(&self, links: &Arc<Links>) -> Option<VersionMetadata> {
        let tag = self.version.as_ref()?.as_str()?.trim_start_matches(['v', 'V']);
        let abandoned = match &self.abandoned {
            Some(Value::String(name)) if is_package_name(name) => Some(name.to_ascii_lowercase()),
            Some(Value::String(text)) => (text != "__unset").then(String::new),
            Some(Value::Bool(true)) => Some(String::new()),
            _ => None,
        };
        Some(VersionMetadata {
            tag: tag.to_owned(),
            version: tag.parse().ok().filter(|_| !tag.contains(char::is_whitespace))?,
            date: self.time.as_ref().and_then(Value::as_str).and_then(date_in).map(str::to_owned),
            links: links.clone(),
            abandoned,
            dist: if self.dist.is_object() { self.dist.clone() } else { Value::Null },
        })
    }

    fn links(&self) -> Links {
        let mut links = Links::new();
        for (kind, group) in LinkKind::ALL.into_iter().zip([&self.require, &self.conflict, &self.replace]) {
            let Some(group) = group.as_ref().and_then(Value::as_object) else { continue };
            for (name, constraint) in group {
                let on_platform = Link::platform_name(name, |other| group.contains_key(other));
                let Some(name) = on_platform.or(is_package_name(name).then_some(name)) else { continue };
                let words: Vec<&str> = constraint.as_str().unwrap_or_default().split_whitespace().collect();
                if !words.is_empty() {
                    let constraint = words.join(" ").replace("||", "|").replace(" | ", "|");
                    links.insert((kind, name.to_ascii_lowercase()), constraint);
                }
            }
        }
        links
    }
}

impl<'de> Deserialize<'de> for Versions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct VersionsVisitor;

        impl<'de> Visitor<'de> for VersionsVisitor {
            type Value = Versions;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the versions of a package")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Versions, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Versions)
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Versions, A::Error> {
                let mut versions = Vec::new();
                while let Some((key, fields)) = map.next_entry::<String, Fields>()? {
                    versions.push(Fields { version: fields.version.or(Some(key.into())), ..fields });
                }
                Ok(Versions(versions))
            }
        }

        deserializer.deserialize_any(VersionsVisitor)
    }
}

pub(super) fn date_in(time: &str) -> Option<&str> {
    time.get(..10).filter(|date| date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'))
}

/// Whether it has the form `vendor/name`, and so is safe in a table, in a path and in a shell command.
pub fn is_package_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
    };
    name.split_once('/').is_some_and(|(vendor, package)| is_part(vendor) && is_part(package))
}
