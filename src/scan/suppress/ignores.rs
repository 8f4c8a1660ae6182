//! The `ignore` setting.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Deserializer, de};

use crate::{
    kb::List,
    scan::{Finding, ManualCheck},
};

/// Suppresses some changes in some paths. Without ids it is about every change, and without paths about every file.
#[derive(Debug, Clone)]
pub struct Ignore {
    ids: Vec<String>,
    paths: Vec<String>,
    matcher: Gitignore,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    #[serde(alias = "ids", alias = "rule")]
    id: List<String>,
    #[serde(alias = "paths")]
    path: List<String>,
    #[serde(rename = "reason")]
    _reason: String,
}

impl Ignore {
    fn new(ids: Vec<String>, paths: Vec<String>) -> Result<Self, String> {
        if ids.is_empty() && paths.is_empty() {
            return Err("an `ignore` needs an `id`, a `path` or both".to_owned());
        }
        let mut builder = GitignoreBuilder::new(".");
        for path in &paths {
            let pattern = path.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(path);
            builder.add_line(None, pattern).map_err(|_| format!("`{path}` in `ignore` is not a valid pattern"))?;
        }
        Ok(Self { ids, paths, matcher: builder.build().map_err(|error| error.to_string())? })
    }

    /// Each id, or one `None` if it is about every change.
    pub(super) fn rules(&self) -> impl Iterator<Item = Option<&str>> {
        self.ids.iter().map(|id| Some(id.as_str())).chain(self.ids.is_empty().then_some(None))
    }

    pub(super) fn covers(&self, finding: &Finding) -> bool {
        self.covers_rule_in(&finding.rule, &finding.file)
    }

    pub(super) fn covers_rule_in(&self, rule: &str, path: &str) -> bool {
        (self.ids.is_empty() || self.ids.iter().any(|id| id == rule))
            && (self.paths.is_empty() || self.matcher.matched_path_or_any_parents(path, false).is_ignore())
    }

    pub(super) fn covers_check(&self, check: &ManualCheck) -> bool {
        self.paths.is_empty() && self.ids.contains(&check.rule)
    }

    pub(super) fn describe(&self, rule: Option<&str>) -> String {
        let what = rule.map_or("everything".to_owned(), |rule| format!("`{rule}`"));
        if self.paths.is_empty() { what } else { format!("{what} in `{}`", self.paths.join("`, `")) }
    }
}

impl PartialEq for Ignore {
    fn eq(&self, other: &Self) -> bool {
        (&self.ids, &self.paths) == (&other.ids, &other.paths)
    }
}

impl<'de> Deserialize<'de> for Ignore {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Ignore;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an id, or a table with `id` and `path`")
            }

            fn visit_str<E: de::Error>(self, id: &str) -> Result<Ignore, E> {
                Ignore::new(vec![id.to_owned()], Vec::new()).map_err(E::custom)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Ignore, A::Error> {
                let Table { id, path, .. } = Table::deserialize(de::value::MapAccessDeserializer::new(map))?;
                Ignore::new(id.0.into(), path.0.into()).map_err(de::Error::custom)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}
