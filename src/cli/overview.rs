//! `ascend overview`.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Mutex,
    thread,
};

use clap::{Args, ValueEnum};
use indicatif::ProgressBar;

use super::{FAILED, GlobalOptions, output::Output, write_json};
use crate::{
    packages::{Target, UpgradeError, current_laravel, laravel_version, php_version},
    project::{Control, ProjectError, project_around, projects_below},
    registry::{Envelope, Error, Layer, Workspace},
    report::{
        overview::{AppRow, AppSummary, Overview},
        printable,
    },
};

#[derive(Args)]
pub struct Options {
    /// The folders that hold the apps
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,
    /// The Laravel version that every app is to reach, or `latest` [default: each one's next major]
    #[arg(long, value_name = "VERSION")]
    to: Option<String>,
    /// The PHP that the apps will run on [default: the lowest that will do for each]
    #[arg(long, value_name = "VERSION")]
    php: Option<String>,
    /// The form of the overview [default: by the extension of --output, else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Html,
}

pub fn run(options: &Options, global: &GlobalOptions) -> Result<u8, Error> {
    let output = &options.output;
    let format = options.format.or_else(|| output.format_by_extension()).unwrap_or(Format::Text);
    let envelope = Envelope::around(|warnings| options.overview(global, warnings));
    if format == Format::Json {
        output.emit(|out| write_json(out, &envelope))?;
    } else {
        envelope.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
    }
    let Some(overview) = &envelope.data else {
        return envelope.error.filter(|_| format != Format::Json || output.is_file()).map_or(Ok(FAILED), Err);
    };
    match format {
        Format::Json => Ok(()),
        Format::Text => output.emit(|out| overview.write_text(out)),
        Format::Markdown => output.emit(|out| overview.write_markdown(out)),
        Format::Html => output.emit(|out| overview.write_html(out)),
    }?;
    output.summarise(|out| writeln!(out, "{}.", overview.headline())).map(|()| 0)
}

/// An audit leaves cores idle while it solves the packages, and a second one uses them. More would only cost memory.
fn two_at_a_time<T: Send>(folders: &[PathBuf], audit: impl Fn(&Path) -> T + Sync) -> Vec<T> {
    let mut results: Vec<Option<T>> = folders.iter().map(|_| None).collect();
    let (pending, bar) = (Mutex::new(folders.iter().zip(&mut results)), ProgressBar::new(folders.len() as u64));
    let next = || pending.lock().ok()?.next();
    let work = || {
        while let Some((folder, result)) = next() {
            *result = Some(audit(folder));
            bar.inc(1);
        }
    };
    thread::scope(|scope| {
        // Where the system refuses a thread, this one does it all.
        let _ = thread::Builder::new().spawn_scoped(scope, work);
        work();
    });
    bar.finish_and_clear();
    results.into_iter().flatten().collect()
}

impl Options {
    fn overview(&self, global: &GlobalOptions, warnings: &mut Vec<String>) -> Result<Overview, Error> {
        let workspace = Workspace::new(global.settings(Layer::default())?)?;
        warnings.clone_from(&workspace.kb.warnings);
        // A slip in these is the user's, and not that of each app.
        self.to.as_deref().map(|text| laravel_version(workspace.kb.libraries(), text)).transpose()?;
        self.php.as_deref().map(|text| php_version(workspace.kb.libraries(), text)).transpose()?;

        let (mut apps, mut other_projects) = (Vec::new(), Vec::new());
        let (paths, folders): (Vec<String>, Vec<PathBuf>) = self.projects(warnings)?.into_iter().unzip();
        let summaries = two_at_a_time(&folders, |folder| self.summary(&workspace, folder));
        for (path, summary) in paths.into_iter().zip(summaries) {
            match summary.transpose() {
                Some(Ok(summary)) => apps.push(AppRow { path, summary: Some(summary), error: None }),
                Some(Err(error)) => apps.push(AppRow { path, summary: None, error: Some(error.message) }),
                None => other_projects.push(path),
            }
        }
        if apps.is_empty() {
            return Err(Error::invalid("There is no Laravel app in or below these folders."));
        }
        Ok(Overview::new(apps, other_projects))
    }

    /// Each one's path from the folder that all given ones are in, and its folder.
    fn projects(&self, warnings: &mut Vec<String>) -> Result<Vec<(String, PathBuf)>, Error> {
        let (mut tops, mut projects) = (Vec::new(), Vec::new());
        for given in &self.folders {
            // A link to an app keeps its name.
            let by_name =
                || Some(std::path::absolute(given).ok()?.parent()?.canonicalize().ok()?.join(given.file_name()?));
            let top = by_name().or_else(|| given.canonicalize().ok()).filter(|top| top.is_dir());
            let mut top = top.ok_or_else(|| ProjectError::NotAFolder(given.display().to_string()))?;
            let (mut found, failures) = projects_below(&top);
            if let Some(around) = project_around(&top).filter(|_| found.is_empty() && given == Path::new(".")) {
                top = around.to_owned();
                found.push(top.clone());
            }
            warnings.extend(failures.into_iter().map(|failure| format!("A folder was not searched: {failure}.")));
            projects.extend(found);
            tops.push(top);
        }
        projects.sort();
        let mut seen = HashSet::new();
        projects.retain(|folder| seen.insert(folder.canonicalize().unwrap_or_else(|_| folder.clone())));

        let base = tops[0].ancestors().find(|base| tops.iter().all(|top| top.starts_with(base)));
        let with_path = |folder: PathBuf| {
            let path = base.and_then(|base| folder.strip_prefix(base).ok()).unwrap_or(&folder).to_string_lossy();
            (if path.is_empty() { ".".to_owned() } else { path.replace('\\', "/") }, folder.clone())
        };
        Ok(projects.into_iter().map(with_path).collect())
    }

    /// None for a project that is not Laravel's.
    fn summary(&self, workspace: &Workspace, folder: &Path) -> Result<Option<AppSummary>, Error> {
        let project = workspace.open(folder)?;
        let current = current_laravel(&project.project.composer);
        if matches!(current, Err(UpgradeError::NotLaravel)) {
            return Ok(None);
        }
        // An app that is past the target stays where it is.
        let asked = self.to.as_deref().map(|text| laravel_version(project.kb.libraries(), text)).transpose()?;
        let to = asked.map(|asked| current.map_or(asked, |(current, _)| asked.max(current)).to_string());
        let report = project.audit(Target { to, php: self.php.clone(), ..Target::default() }, &Control::default())?;
        Ok(Some(AppSummary::of(project.project.name(), &report)))
    }
}
