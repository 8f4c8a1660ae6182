//! Writes the table of releases, and checks the constraint parser.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use ascend::version::{Constraint, PackageVersion};
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Task {
    /// Write knowledge-base/packages/releases.txt
    Table {
        /// A folder of Packagist's v2 metadata
        metadata: PathBuf,
    },
    /// Compare the constraint parser with the answers of composer/semver
    Constraints {
        /// Lines of constraint, version and `true` or `false`, separated by tabs
        answers: PathBuf,
    },
}

pub fn run(task: &Task, knowledge_base: &Path) -> Result<()> {
    match task {
        Task::Table { metadata } => write_table(metadata, knowledge_base),
        Task::Constraints { answers } => compare_constraints(answers),
    }
}

fn write_table(metadata: &Path, knowledge_base: &Path) -> Result<()> {
    let imported = ascend::kb::packages::import(metadata, knowledge_base)?;
    imported.skipped.iter().for_each(|skipped| eprintln!("skipped {skipped}"));
    println!("{} releases of {} packages", imported.releases, imported.packages);
    Ok(())
}

fn compare_constraints(answers: &Path) -> Result<()> {
    let text = fs::read_to_string(answers).with_context(|| answers.display().to_string())?;
    let mut wrong = 0;
    for row in text.lines() {
        let [constraint, version, answer] = row.split('\t').collect::<Vec<_>>()[..] else { bail!("bad row: {row}") };
        let parsed = constraint.parse::<Constraint>().ok().zip(version.parse::<PackageVersion>().ok());
        if parsed.map(|(constraint, version)| constraint.allows(&version)) != Some(answer == "true") {
            println!("{row}");
            wrong += 1;
        }
    }
    println!("{wrong} of {} rows disagree", text.lines().count());
    ensure!(wrong == 0, "the parser disagrees with Composer");
    Ok(())
}
