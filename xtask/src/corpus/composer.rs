//! Has real Composer solve, offline, the `composer.json` that `fix` writes.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{build::Build, folders, tally::Tally};

/// What Composer says of a release that its repository lacks.
const SIGNS_OF_A_GAP: [&str; 2] = ["could not be found in any version", "but it does not match the constraint"];

#[derive(Deserialize)]
struct Audit {
    php: String,
    packages: Vec<Verdict>,
}

#[derive(Deserialize)]
struct Verdict {
    name: String,
    status: String,
    #[serde(default)]
    chain: Vec<String>,
    later_than: Option<String>,
}

/// A Composer repository on disk, made from the metadata but not by ascend's code.
pub struct Repository(TempDir);

impl Repository {
    /// Reads `VENDOR/NAME.json`, which must not be minified. Each release becomes a metapackage, which needs no files.
    pub fn new(metadata: &Path) -> Result<Self> {
        let (repository, mut names) = (Self(TempDir::new()?), Vec::new());
        for entry in WalkDir::new(metadata).min_depth(2) {
            let path = entry?.into_path();
            let mut file: Value =
                serde_json::from_slice(&fs::read(&path)?).with_context(|| path.display().to_string())?;
            for (name, releases) in file["packages"].as_object_mut().into_iter().flatten() {
                for release in releases.as_array_mut().into_iter().flatten() {
                    (release["name"], release["type"]) = (json!(name), json!("metapackage"));
                }
                fs::create_dir_all(repository.file(name).with_file_name(""))?;
                fs::write(repository.file(name), json!({"packages": {name.as_str(): releases}}).to_string())?;
                fs::write(
                    repository.file(&format!("{name}~dev")),
                    json!({"packages": {name.as_str(): []}}).to_string(),
                )?;
                names.push(name.clone());
            }
        }
        let index = json!({"packages": [], "metadata-url": format!("{}/%package%.json", repository.url()), "available-packages": names});
        fs::write(repository.file("packages"), index.to_string())?;
        Ok(repository)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(format!("{}.json", name.to_lowercase()))
    }

    fn url(&self) -> String {
        format!("file://{}", self.0.path().display())
    }

    /// Composer's reasons, if it fails. The locked releases count as listed. Branches are left out too.
    fn solve(&self, written: &Value, lock: &Value, php: &str, left_out: &[&String]) -> Result<Option<String>> {
        let locked = ["packages", "packages-dev"].into_iter().filter_map(|key| lock[key].as_array()).flatten();
        let as_metapackage = |package: &Value| {
            let keys = ["name", "version", "require", "conflict", "replace", "provide"].into_iter();
            let fields = keys.filter_map(|key| Some((key.to_owned(), package.get(key)?.clone())));
            Value::Object(fields.chain([("type".to_owned(), json!("metapackage"))]).collect())
        };
        let locked: Vec<Value> = locked.map(as_metapackage).collect();
        let is_known = |name: &str| self.file(name).is_file() || locked.iter().any(|package| package["name"] == name);
        let mut manifest = json!({
            "repositories": [{"type": "package", "package": locked, "canonical": false}, {"type": "composer", "url": self.url()}, {"packagist.org": false}],
            "config": {"platform": {"php": format!("{php}.99")}},
        });
        for key in ["conflict", "replace", "provide", "require", "require-dev"] {
            let is_kept = |(name, constraint): &(&String, &Value)| {
                let is_release = constraint.as_str().is_some_and(|text| !text.contains("dev"));
                !key.starts_with("require")
                    || *name == "php"
                    || (is_release && is_known(name) && !left_out.contains(&&name.to_lowercase()))
            };
            let links = written[key].as_object().into_iter().flatten().filter(is_kept);
            manifest[key] =
                links.map(|(name, constraint)| (name.clone(), constraint.clone())).collect::<Map<_, _>>().into();
        }
        let work = TempDir::new()?;
        fs::write(work.path().join("composer.json"), manifest.to_string())?;
        let output = Command::new("composer")
            .args(["update", "--no-install", "--no-audit", "--no-plugins", "--no-scripts", "--no-interaction"])
            .args(["--ignore-platform-req=ext-*", "--ignore-platform-req=lib-*", "--ignore-platform-req=composer-*"])
            .current_dir(&work)
            .envs([("COMPOSER_DISABLE_NETWORK", "1"), ("COMPOSER_ALLOW_SUPERUSER", "1")])
            .env("COMPOSER_HOME", work.path())
            .output()
            .context("cannot run composer")?;
        Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
    }
}

/// `figure` names the count of the upgrades that Composer solves.
pub fn check(
    build: &Build,
    repository: &Repository,
    app: &Path,
    arguments: &[String],
    figure: &'static str,
    tally: &mut Tally,
) -> Result<()> {
    let copy = TempDir::new()?;
    for name in ["composer.json", "composer.lock"] {
        folders::read(&app.join(name))?.map_or(Ok(()), |bytes| fs::write(copy.path().join(name), bytes))?;
    }
    let audit: Audit = build.ask("audit", copy.path(), arguments)?;
    let fix = || {
        build.ask::<IgnoredAny>("fix", copy.path(), arguments)?;
        anyhow::Ok(fs::read(copy.path().join("composer.json"))?)
    };
    let (first, second) = (fix()?, fix()?);
    tally.add_faults("composer: manifests that a second fix changes", usize::from(first != second));

    let blocked = audit.packages.iter().filter(|verdict| verdict.status == "blocked");
    let mut left_out: Vec<&String> = blocked.map(|verdict| verdict.chain.first().unwrap_or(&verdict.name)).collect();
    left_out.sort();
    left_out.dedup();
    tally.add("composer: blocked packages left out", left_out.len());
    let lock = folders::read(&app.join("composer.lock"))?.map(|bytes| serde_json::from_slice::<Value>(&bytes));
    let lock = lock.transpose()?.unwrap_or_default();
    let reasons = repository.solve(&serde_json::from_slice(&first)?, &lock, &audit.php, &left_out)?;
    tally.add_share(figure, usize::from(reasons.is_none()), 1);
    let Some(reasons) = reasons else { return Ok(()) };

    let is_presumed =
        |verdict: &Verdict| verdict.later_than.is_some() || (verdict.status == "unknown" && !verdict.chain.is_empty());
    let has_gap = SIGNS_OF_A_GAP.iter().any(|sign| reasons.contains(sign)) || audit.packages.iter().any(is_presumed);
    println!("  Composer fails on {arguments:?}{}", if has_gap { ", where the data has a gap" } else { "" });
    reasons.lines().filter(|line| line.trim_start().starts_with("- ")).take(8).for_each(|line| println!("{line:.240}"));
    tally.add("composer: failures with a gap in the data", usize::from(has_gap));
    tally.add_faults("composer: other failures", usize::from(!has_gap));
    Ok(())
}
