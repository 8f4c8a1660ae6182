//! A Composer repository: its lists of releases and their archives, with a cache on disk.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use ureq::http::Uri;

use super::{
    archive,
    http::{Answer, Client},
};
use crate::{
    kb::packages::{Metadata, VersionMetadata, is_package_name},
    project::{Control, decode, sha256},
    version::PackageVersion,
};

pub const PACKAGIST: &str = "https://repo.packagist.org";

pub(super) const CONNECTIONS: usize = 8;
const MAX_LIST_SIZE: u64 = 32 << 20;
/// How long a running server goes by what it has fetched.
const FRESH_FOR: Duration = Duration::from_secs(900);

type Lists = BTreeMap<String, Arc<[VersionMetadata]>>;
type DatedLists = BTreeMap<String, (Instant, Arc<[VersionMetadata]>)>;

pub struct Repository {
    /// Without `/packages.json`.
    base: String,
    /// The scheme and authority of `base`.
    origin: String,
    cache: Option<PathBuf>,
    client: Client,
    /// An empty list for a package that the repository does not have.
    fetched: Mutex<DatedLists>,
}

impl Repository {
    /// Opens no connection.
    pub fn new(url: &str, cache: Option<PathBuf>) -> Result<Self, String> {
        let base = url.trim().trim_end_matches("/packages.json").trim_end_matches('/');
        let uri = base
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none());
        let origin = uri.and_then(|uri| Some(format!("{}://{}", uri.scheme_str()?, uri.authority()?)));
        let origin = origin.ok_or("The repository must be an address that starts with https:// or http://.")?;
        let client = Client::new(origin.starts_with("https:"));
        Ok(Self { base: base.to_owned(), origin, cache, client, fetched: Mutex::default() })
    }

    /// Whether an address of a lock file is this repository's, which so knows the package already.
    pub fn serves(&self, url: &str) -> bool {
        let host = |url: &str| url.parse::<Uri>().ok().map(|uri| (uri.host().map(str::to_owned), uri.port_u16()));
        host(url) == host(&self.origin)
    }

    fn fetched(&self) -> MutexGuard<'_, DatedLists> {
        self.fetched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fetches the releases of those of these packages that were not fetched lately. No other name is ever sent.
    /// After a failure it stops, and gives the reason with what it has.
    pub fn fetch_lists(&self, packages: &[&str], control: &Control) -> (Lists, Option<String>) {
        let is_stale = |name: &&str| self.fetched().get(*name).is_none_or(|(at, _)| at.elapsed() > FRESH_FOR);
        let names: Vec<&str> = packages.iter().copied().filter(|name| is_package_name(name)).filter(is_stale).collect();
        let mut lists = Lists::new();
        let failure = if names.is_empty() { None } else { self.fetch_each(&names, &mut lists, control).err() };
        self.fetched().extend(lists.iter().map(|(name, list)| (name.clone(), (Instant::now(), list.clone()))));
        (lists, failure)
    }

    fn fetch_each(&self, names: &[&str], lists: &mut Lists, control: &Control) -> Result<(), String> {
        let index = self.document(&format!("{}/packages.json", self.base))?.ok_or("it has no packages.json")?;
        let root: Value = serde_json::from_str(&decode(&index)).map_err(|_| "its packages.json is not JSON")?;
        let template = root["metadata-url"].as_str().or(root["providers-lazy-url"].as_str());
        let Some(template) = template.map(|url| self.absolute(url)) else {
            // A small repository lists everything in packages.json, or in the files that it includes.
            let included = root["includes"].as_object().into_iter().flat_map(|includes| includes.keys());
            let included = included.filter_map(|path| self.document(&self.absolute(path)).transpose());
            for document in std::iter::once(Ok(index)).chain(included) {
                let packages = Metadata::parse(&document?).map(|listed| listed.packages).unwrap_or_default();
                lists.extend(
                    packages
                        .into_iter()
                        .filter(|(name, _)| names.contains(&name.as_str()))
                        .map(|(name, list)| (name, list.into())),
                );
            }
            return Ok(());
        };
        if !self.serves(&template) && !root["metadata-url"].as_str().is_some_and(|url| url.starts_with("https://")) {
            return Err("its packages.json leads to another host without TLS".to_owned());
        }
        control.start_fetching(names.len());
        let (pending, results) = (Mutex::new(names.iter()), Mutex::new((lists, Ok(()))));
        let next = || pending.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| !control.is_stopped());
        let work = || {
            while let Some(name) = next() {
                let list = self.list(&template, name);
                control.count_fetched();
                let (lists, outcome) = &mut *results.lock().unwrap_or_else(PoisonError::into_inner);
                match list {
                    Ok(list) => _ = lists.insert((*name).to_owned(), list.into()),
                    Err(reason) => *outcome = Err(format!("{reason} for {name}")),
                }
                if outcome.is_err() {
                    return;
                }
            }
        };
        thread::scope(|scope| {
            // Where the system refuses a thread, the others do its share.
            (1..CONNECTIONS).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        results.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }

    fn list(&self, template: &str, name: &str) -> Result<Vec<VersionMetadata>, String> {
        let Some(bytes) = self.document(&template.replace("%package%", name))? else { return Ok(Vec::new()) };
        let mut listed = Metadata::parse(&bytes).map_err(|_| "it sends something other than a list of releases")?;
        Ok(listed.packages.remove(name).unwrap_or_default())
    }

    fn absolute(&self, url: &str) -> String {
        match url {
            _ if url.contains("://") => url.to_owned(),
            _ if url.starts_with('/') => format!("{}{url}", self.origin),
            _ => format!("{}/{url}", self.base),
        }
    }

    fn cached(&self, url: &str, extension: &str) -> Option<PathBuf> {
        Some(self.cache.as_ref()?.join(sha256(url.as_bytes())).with_extension(extension))
    }

    /// The cache keeps each with its date on the first line, and the repository is asked whether that still holds.
    fn document(&self, url: &str) -> Result<Option<Vec<u8>>, String> {
        let path = self.cached(url, "list");
        let stored = path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let known = memchr::memchr(b'\n', &stored)
            .and_then(|end| Some((str::from_utf8(&stored[..end]).ok()?, &stored[end + 1..])));
        match self.client.get(url, known.map(|(date, _)| date), MAX_LIST_SIZE)? {
            Answer::NotFound => Ok(None),
            Answer::NotModified => Ok(known.map(|(_, body)| body.to_vec())),
            Answer::Body { bytes, last_modified } => {
                // A cache that cannot be written only costs time.
                _ = path
                    .zip(last_modified)
                    .map(|(path, date)| store(&path, &[date.as_bytes(), b"\n", &bytes].concat()));
                Ok(Some(bytes))
            }
        }
    }

    /// The releases of a package whose list was fetched, each with the address of its zip file.
    pub(super) fn archives(&self, package: &str) -> Vec<(PackageVersion, String)> {
        let releases = self.fetched().get(package).map(|(_, list)| list.clone()).unwrap_or_default();
        let zipped = releases.iter().filter(|release| release.dist["type"] == "zip");
        zipped
            .filter_map(|release| Some((release.version.clone(), self.absolute(release.dist["url"].as_str()?))))
            .collect()
    }

    /// Gives `open` the archive as a file, which stays in the cache only if it opens.
    pub(super) fn archive<T>(
        &self,
        url: &str,
        control: &Control,
        open: impl FnOnce(&Path) -> Result<T, String>,
    ) -> Result<T, String> {
        let cached = self.cached(url, "zip");
        if let Some(path) = cached.as_ref().filter(|path| path.is_file()) {
            return open(path).inspect_err(|_| _ = fs::remove_file(path));
        }
        control.start_fetching(1);
        let answer = self.client.get(url, None, archive::MAX_SIZE);
        control.count_fetched();
        let Answer::Body { bytes, .. } = answer? else { return Err("the archive is not there".to_owned()) };
        let unwritable = |error: std::io::Error| format!("it cannot be stored ({})", error.kind());
        let mut file = tempfile::NamedTempFile::new().map_err(unwritable)?;
        file.write_all(&bytes).map_err(unwritable)?;
        open(file.path()).inspect(|_| _ = cached.map(|path| store(&path, &bytes)))
    }
}

/// Whole or not at all, since another process may be reading.
fn store(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
