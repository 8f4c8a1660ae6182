//! Composer's own cache: where it is, and the lists of releases in it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{
    links::{Link, LinkSet},
    metadata::{Links, Metadata, VersionMetadata, is_package_name},
    table::{ListSource, Listing, Release},
    write::PackageRecord,
};
use crate::{kb::index::date_of, project::read_named_file};

/// Composer names a repository's folder after its address.
const PACKAGIST: &str = "https---repo.packagist.org";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ComposerCache {
    /// `cache-repo-dir`: a folder of metadata for each repository.
    pub repositories: PathBuf,
    /// `cache-files-dir`: archives, under `VENDOR/NAME/`.
    pub archives: PathBuf,
}

impl ComposerCache {
    /// By Composer's rules, from the environment and the user's `config.json`. A project has no say in it.
    pub fn of_user() -> Option<Self> {
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user = env::home_dir();
        let uses_xdg = env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(b"XDG_"))
            || Path::new("/etc/xdg").is_dir();
        let xdg = |name: &str, default: &str| {
            Some(variable(name).or_else(|| Some(user.as_ref()?.join(default)))?.join("composer")).filter(|_| uses_xdg)
        };
        let classic_home = user.as_ref().map(|user| user.join(".composer"));
        let home = variable("COMPOSER_HOME").or_else(|| {
            if cfg!(windows) {
                return Some(variable("APPDATA")?.join("Composer"));
            }
            let homes = Vec::from_iter(xdg("XDG_CONFIG_HOME", ".config").into_iter().chain(classic_home.clone()));
            homes.iter().find(|home| home.is_dir()).or(homes.first()).cloned()
        });
        let in_home = home.as_ref().map(|home| home.join("cache"));
        let usual = match () {
            () if variable("COMPOSER_HOME").is_some() => None,
            () if cfg!(windows) => variable("LOCALAPPDATA").map(|folder| folder.join("Composer")),
            () if cfg!(target_os = "macos") => user.as_ref().map(|user| user.join("Library/Caches/composer")),
            () if home == classic_home && in_home.as_ref().is_some_and(|folder| folder.is_dir()) => None,
            () => xdg("XDG_CACHE_HOME", ".cache"),
        };

        let config = home.and_then(|home| fs::read(home.join("config.json")).ok());
        let config: Value = config.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let setting = |key: &str| {
            variable(&format!("COMPOSER_{}", key.to_ascii_uppercase().replace('-', "_")))
                .or_else(|| {
                    let path = config["config"][key].as_str()?;
                    let below_user = ["~/", "$HOME/"].into_iter().find_map(|start| path.strip_prefix(start));
                    below_user.and_then(|path| Some(user.as_ref()?.join(path))).or(Some(path.into()))
                })
                .filter(|path| path.is_absolute())
        };
        let cache = Self::at(&setting("cache-dir").or(usual).or(in_home)?);
        Some(Self {
            repositories: setting("cache-repo-dir").unwrap_or(cache.repositories),
            archives: setting("cache-files-dir").unwrap_or(cache.archives),
        })
    }

    /// The cache whose `cache-dir` this is.
    pub fn at(folder: &Path) -> Self {
        Self { repositories: folder.join("repo"), archives: folder.join("files") }
    }

    /// Where Packagist's [`Metadata`] on a package's releases lies, if Composer has fetched it.
    pub fn metadata_file(&self, package: &str) -> Option<PathBuf> {
        let name = is_package_name(package).then(|| format!("provider-{}.json", package.replace('/', "~")))?;
        Some(self.repositories.join(PACKAGIST).join(name))
    }

    /// When Composer last stored a list from Packagist.
    pub fn changed(&self) -> Option<SystemTime> {
        self.repositories.join(PACKAGIST).metadata().ok()?.modified().ok()
    }
}

/// Parses each list once, and again when Composer has replaced it.
#[derive(Default)]
pub(super) struct CachedLists(Mutex<FxHashMap<PathBuf, (SystemTime, Arc<Listing>)>>);

impl CachedLists {
    /// A file that cannot be read is one that Composer would fetch again, so it counts as not cached.
    pub fn listing(&self, cache: &ComposerCache, package: &str) -> Option<Arc<Listing>> {
        let lists = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let file = cache.metadata_file(package)?;
        let fetched = file.metadata().ok()?.modified().ok()?;
        if let Some((_, known)) = lists().get(&file).filter(|(time, _)| *time == fetched) {
            return Some(known.clone());
        }
        let versions = Metadata::parse(&read_named_file(&file).ok()?).ok()?.packages.remove(package)?;
        let listing = Arc::new(listing_of(&versions, fetched, ListSource::ComposerCache));
        lists().insert(file, (fetched, listing.clone()));
        Some(listing)
    }
}

pub(super) fn listing_of(versions: &[VersionMetadata], fetched: SystemTime, source: ListSource) -> Listing {
    let mut record = PackageRecord::default();
    record.add(versions, Some(&date_of(fetched)));
    let link = |((kind, package), constraint): (&(_, String), &String)| Link {
        kind: *kind,
        package: package.into(),
        constraint: constraint.into(),
    };
    let mut previous: (Arc<Links>, LinkSet) = Default::default();
    let releases = record.releases.values().map(|release| {
        if previous.0 != release.links {
            previous = (release.links.clone(), release.links.iter().map(link).collect());
        }
        Release::new(&release.tag, &release.version, release.date.as_deref().unwrap_or_default(), previous.1.clone())
    });
    Listing {
        source,
        as_of: record.as_of.as_str().into(),
        has_gaps: false,
        abandoned: record.abandoned().map(Into::into),
        releases: releases.collect(),
    }
}
