//! Runs the commands that ascend prints, with real Composer and no network.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use ascend::{
    kb::KnowledgeBase,
    packages,
    packages::{Route, Status, Target, Upgrade, Verdict},
    project::Project,
};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::repository::{self, Packages};

const SOLVE: &str = "composer update --dry-run --no-audit --ignore-platform-req=ext-* --ignore-platform-req=lib-*";

struct Outcome {
    /// The packages that ascend has no release to suggest for, which are taken out first.
    left_out: usize,
    commands_solve: bool,
    exact_releases_solve: bool,
}

pub fn all(metadata: &Path, apps: &[String]) -> Result<()> {
    let (kb, metadata) = (KnowledgeBase::built_in(), repository::read_metadata(metadata)?);
    let outcomes = apps.par_iter().map(|app| one(&kb, &metadata, app).with_context(|| app.clone()));
    let outcomes: Vec<Outcome> = outcomes.collect::<Result<_>>()?;
    let count = |test: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| test(outcome)).count();
    println!(
        "Of {} apps, the commands solve for {} and the exact releases for {}. {} packages were left out of {} apps.",
        outcomes.len(),
        count(|outcome| outcome.commands_solve),
        count(|outcome| outcome.exact_releases_solve),
        outcomes.iter().map(|outcome| outcome.left_out).sum::<usize>(),
        count(|outcome| outcome.left_out > 0),
    );
    Ok(())
}

fn one(kb: &KnowledgeBase, metadata: &Packages, app: &str) -> Result<Outcome> {
    let (folder, to) = app.rsplit_once('=').context("write FOLDER=TARGET")?;
    let project = Project::open(Path::new(folder))?;
    let composer = &project.composer;
    let upgrade = Upgrade::plan(kb, composer, &Target { to: Some(to.to_owned()), ..Target::default() })?;
    let route = Route::from(&upgrade);
    let steps = packages::steps(kb, composer, route);
    let php = steps.last().context("the app is on the target already")?.php;
    let verdicts = packages::verdicts(kb, composer, route.to, php);

    let work = tempfile::tempdir()?;
    let manifest_file = work.path().join("composer.json");
    let own = read_json(&project.root().join("composer.json"))?;
    let mut manifest = json!({
        "repositories": [{"type": "composer", "url": format!("file://{}", work.path().display())}, {"packagist.org": false}],
        "config": {"platform": {"php": composer.manifest.platform_php().map_or(format!("{php}.99"), str::to_owned)}},
    });
    for key in ["require", "require-dev", "replace", "minimum-stability", "prefer-stable"] {
        own.get(key).into_iter().for_each(|value| manifest[key] = value.clone());
    }
    fs::write(&manifest_file, manifest.to_string())?;
    // Composer looks up a package that is required without a constraint.
    let unconstrained = steps.iter().flat_map(|step| &step.require).filter(|line| line.constraint.is_none());
    let unconstrained: Vec<_> = unconstrained.map(|line| (line.name.clone(), "^1.0".to_owned())).collect();
    fs::write(
        work.path().join("packages.json"),
        repository::for_app(metadata, &Value::Null, &unconstrained).to_string(),
    )?;
    for command in steps.iter().flat_map(|step| &step.commands).filter(|command| *command != "composer update") {
        let problem = run(work.path(), command)?;
        ensure!(problem.is_none(), "{command}: {}", problem.unwrap_or_default());
    }

    let mut manifest = read_json(&manifest_file)?;
    let left_out: Vec<&str> = verdicts.iter().filter_map(culprit).collect();
    edit_requirements(&mut manifest, |name, constraint| (!left_out.contains(&name)).then_some(constraint));
    let lock = read_json(&project.root().join("composer.lock")).unwrap_or_default();
    let solves = |manifest: &Value, what: &str| -> Result<bool> {
        let requirements = ["require", "require-dev"].map(|key| repository::links(manifest, key)).concat();
        fs::write(work.path().join("packages.json"), repository::for_app(metadata, &lock, &requirements).to_string())?;
        fs::write(&manifest_file, manifest.to_string())?;
        let problem = run(work.path(), SOLVE)?;
        problem.iter().for_each(|problem| println!("== {app}: {what} do not solve\n{problem}"));
        Ok(problem.is_none())
    };
    let commands_solve = solves(&manifest, "the commands")?;
    edit_requirements(&mut manifest, |name, constraint| Some(exact_release(&verdicts, name).unwrap_or(constraint)));
    let exact_releases_solve = solves(&manifest, "the exact releases")?;
    Ok(Outcome { left_out: left_out.len(), commands_solve, exact_releases_solve })
}

/// The requirement of the app's through which a blocked package comes.
fn culprit(verdict: &Verdict) -> Option<&str> {
    (verdict.status == Status::Blocked).then(|| verdict.chain.first().unwrap_or(&verdict.name).as_str())
}

/// The suggested release, else the installed one unless that is a branch.
fn exact_release(verdicts: &[Verdict], name: &str) -> Option<String> {
    match verdicts.iter().find(|verdict| verdict.name == name) {
        Some(verdict) => verdict.suggested.clone().or(verdict.installed.clone()).filter(|tag| !tag.contains("dev")),
        None => verdicts.iter().find(|verdict| verdict.successor.as_deref() == Some(name))?.successor_version.clone(),
    }
}

fn edit_requirements(manifest: &mut Value, edit: impl Fn(&str, String) -> Option<String>) {
    for key in ["require", "require-dev"] {
        let links = repository::links(manifest, key).into_iter();
        let edited = links.filter_map(|(name, constraint)| Some((name.clone(), edit(&name, constraint)?.into())));
        manifest[key] = Value::Object(edited.collect());
    }
}

fn read_json(file: &Path) -> Result<Value> {
    serde_json::from_slice(&fs::read(file)?).with_context(|| file.display().to_string())
}

/// What Composer printed, if it failed.
fn run(folder: &Path, command: &str) -> Result<Option<String>> {
    let output = Command::new("sh")
        .args(["-f", "-c", &format!("{command} --no-interaction --no-plugins")])
        .current_dir(folder)
        .env("COMPOSER_HOME", folder.join("home"))
        .env("COMPOSER_DISABLE_NETWORK", "1")
        .env("COMPOSER_ALLOW_SUPERUSER", "1")
        .output()?;
    Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
}
