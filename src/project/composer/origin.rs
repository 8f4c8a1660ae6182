//! Where the app gets a package from.

use serde::Serialize;
use serde_json::Value;

use super::{Composer, LockedPackage, files::entries};
use crate::version::{Constraint, FRAMEWORK};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Releases from Packagist, or from a mirror of it.
    #[default]
    Public,
    /// The app asks for a branch of a public package.
    Branch,
    /// The app passes one version off as another, as in `1.2.0 as 2.0.0`.
    Alias,
    /// A version control repository that the app names, or a definition in its `composer.json`.
    Fork,
    /// A Composer repository other than Packagist.
    Private,
    /// A folder.
    Path,
}

impl Origin {
    pub fn is_public(&self) -> bool {
        *self == Self::Public
    }
}

impl Composer {
    pub fn origin(&self, package: &str) -> Origin {
        let locked = self.locked(package);
        let is_folder =
            |locked: &LockedPackage| locked.dist.as_ref().is_some_and(|dist| dist.kind.as_deref() == Some("path"));
        if self.local_package(package).is_some() || locked.is_some_and(is_folder) {
            return Origin::Path;
        }
        let constraint = self.requirement(package).unwrap_or_default();
        let has_no_release = || constraint.parse::<Constraint>().is_ok_and(|allowed| allowed.first_version().is_none());
        match self.repository_origin(package, locked) {
            Origin::Public if constraint.contains("dev") && has_no_release() => Origin::Branch,
            Origin::Public if constraint.contains(" as ") => Origin::Alias,
            origin => origin,
        }
    }

    fn repository_origin(&self, package: &str, locked: Option<&LockedPackage>) -> Origin {
        let listed_by = locked.and_then(|locked| locked.notification_url.as_deref());
        if self.repositories.is_empty() || listed_by.is_some_and(|url| url.contains("://packagist.org/")) {
            return Origin::Public;
        }
        let address = |location: &'_ Option<super::Location>| location.as_ref()?.url.clone();
        let source = locked.and_then(|locked| address(&locked.source).or_else(|| address(&locked.dist)));
        let is_forked_by = |repository: &Value| match (repository["type"].as_str(), repository["url"].as_str(), &source)
        {
            (Some("package"), ..) => {
                let definition = &repository["package"];
                let mut names = entries(definition).chain([definition]).filter_map(|item| item["name"].as_str());
                names.any(|name| name.eq_ignore_ascii_case(package))
            }
            (Some("composer" | "path" | "artifact"), ..) | (_, None, _) => false,
            (_, Some(url), Some(source)) => last_parts(url, 2) == last_parts(source, 2),
            // With no lock file, only its name tells what a repository holds.
            (_, Some(url), None) => last_parts(url, 1) == last_parts(package, 1),
        };
        let is_reserved_by = |repository: &Value| {
            let mut patterns = entries(&repository["only"]).filter_map(Value::as_str);
            patterns
                .any(|pattern| pattern.strip_suffix('*').map_or(pattern == package, |start| package.starts_with(start)))
        };
        // What lists the framework is Packagist or its mirror.
        let is_mirrored =
            self.locked(FRAMEWORK).is_some_and(|framework| framework.notification_url.as_deref() == listed_by);
        match source {
            _ if self.repositories.iter().any(is_forked_by) => Origin::Fork,
            None if self.repositories.iter().any(is_reserved_by) => Origin::Private,
            // A repository that was renamed is locked under its new address.
            Some(_) if !is_mirrored && self.repositories.iter().all(|other| other["type"] != "composer") => {
                Origin::Fork
            }
            Some(_) if !is_mirrored => Origin::Private,
            Some(url) if listed_by.is_none() && self.repositories.iter().any(|other| is_served_by(other, &url)) => {
                Origin::Private
            }
            _ => Origin::Public,
        }
    }
}

/// Whether an address is on the host of a Composer repository.
fn is_served_by(repository: &Value, url: &str) -> bool {
    let host = |url: &str| url.split('/').nth(2).map(str::to_owned);
    repository["type"] == "composer"
        && repository["url"].as_str().and_then(host).is_some_and(|known| Some(known) == host(url))
}

/// The end of an address, which is the same over HTTPS and SSH.
fn last_parts(url: &str, count: usize) -> Vec<String> {
    let url = url.trim_end_matches('/').trim_end_matches(".git");
    url.rsplit(['/', ':']).take(count).map(str::to_ascii_lowercase).collect()
}
