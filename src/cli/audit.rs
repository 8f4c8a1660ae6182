use std::mem::ManuallyDrop;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::{FAILED, FOUND_PROBLEMS, GlobalOptions, app::App, baseline, output::Output, progress, write_json};
use crate::{
    kb::Level,
    plan::Step,
    project::{decode, fingerprint, read_data_file, sha256},
    registry::{Envelope, Error, Examination, Layer, OpenProject, Recount, Workspace},
    report::{Checkout, Invocation, Report, Selection, View, github, html, markdown, printable, sarif, text},
};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    app: App,
    /// The form of the report [default: by the extension of --output, else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    /// Also list deprecations, optional changes and guesses
    #[arg(long)]
    notes: bool,
    /// List every place, instead of folding repeated findings
    #[arg(long)]
    all: bool,
    /// List only this change, with all of its places; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// The lowest level that gives exit code 1; a package in the way is an error
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t)]
    fail_on: FailOn,
    #[command(flatten)]
    baseline: baseline::Options,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    #[value(alias = "md")]
    Markdown,
    Html,
    Github,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum FailOn {
    #[default]
    Error,
    Warning,
    Note,
    #[value(alias = "none")]
    Never,
}

impl FailOn {
    fn exit_code(self, report: &Report) -> u8 {
        let lowest = match self {
            Self::Error => Level::Error,
            Self::Warning => Level::Warning,
            Self::Note => Level::Note,
            Self::Never => return 0,
        };
        if report.fails_on(lowest) { FOUND_PROBLEMS } else { 0 }
    }
}

pub fn run(options: &Options, global: &GlobalOptions) -> Result<u8, Error> {
    let selection = Selection { notes: options.notes, all: options.all, only: options.only.clone() };
    // The process ends sooner than the knowledge and the files could be freed.
    let workspace = ManuallyDrop::new(global.settings(Layer::default()).and_then(Workspace::new));
    if options.format() == Format::Json {
        return run_for_json(options, &workspace, &selection);
    }
    let project = options.open(&workspace)?;
    project.kb.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
    let (examination, report) = options.audit(&project)?;
    report.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
    let (output, invocation) = (&options.output, options.app.invocation(global));
    let view = View::new(&report, &project.kb, &selection, invocation);
    match options.format() {
        Format::Text | Format::Json => output.emit(|out| text::write(out, &view)),
        Format::Markdown => output.emit(|out| markdown::write(out, &view)),
        Format::Github => checkout(&project).and_then(|at| output.emit(|out| github::write(out, &view, &at))),
        Format::Sarif => checkout(&project).and_then(|at| output.emit(|out| write_json(out, &sarif::log(&view, &at)))),
        Format::Html => {
            // The page is handed around, so its commands leave out this machine's paths.
            let invocation = Invocation { has_php: options.app.php.is_some(), ..Invocation::default() };
            let name = project.project.name();
            let details = html::Details {
                identity: sha256(format!("{name} {}", fingerprint(project.project.root())).as_bytes()),
                name,
                previews: &|groups| examination.previews(groups),
            };
            let mut page = View::new(&report, &project.kb, &selection, invocation);
            examination.add_packages(&mut page.plan);
            output.emit(|out| html::write(out, &page, &details))
        }
    }?;
    output.summarise(|out| text::write_summary(out, &view))?;
    Ok(options.fail_on.exit_code(&report))
}

#[derive(Serialize)]
struct ReportWithSteps {
    #[serde(flatten)]
    report: Report,
    steps: Vec<Step>,
}

/// Here a failure is part of the answer too.
fn run_for_json(options: &Options, workspace: &Result<Workspace, Error>, selection: &Selection) -> Result<u8, Error> {
    let envelope = Envelope::around(|warnings| {
        let project = options.open(workspace)?;
        warnings.clone_from(&project.kb.warnings);
        let (_, mut report) = options.audit(&project)?;
        warnings.append(&mut report.warnings);
        let steps = report.outline(&project.kb, true).steps;
        report.code.list_only(|finding| selection.includes(finding));
        report.code.manual_checks.retain(|check| selection.includes_check(check));
        Ok(ReportWithSteps { report, steps })
    });
    options.output.emit(|out| write_json(out, &envelope))?;
    match envelope.error {
        Some(error) if options.output.is_file() => Err(error),
        _ => Ok(envelope.data.map_or(FAILED, |data| options.fail_on.exit_code(&data.report))),
    }
}

fn checkout(open: &OpenProject) -> Result<Checkout, Error> {
    let manifest = read_data_file(open.project.root(), open.project.composer.manifest_path())?.unwrap_or_default();
    Ok(Checkout { folder: open.project.folder_in_repository(), manifest: decode(&manifest).into() })
}

impl Options {
    fn format(&self) -> Format {
        self.format.or_else(|| self.output.format_by_extension()).unwrap_or(Format::Text)
    }

    fn open<'w>(&self, workspace: &'w Result<Workspace, Error>) -> Result<OpenProject<'w>, Error> {
        let project = workspace.as_ref().map_err(Error::clone)?.open(&self.app.path)?;
        match self.only.iter().find(|id| project.kb.rule(id).is_none()) {
            Some(unknown) => Err(Error::unknown_change(&project.kb, unknown)),
            None => Ok(project),
        }
    }

    /// The report is without what the baseline holds.
    fn audit<'p>(&self, project: &'p OpenProject) -> Result<(ManuallyDrop<Examination<'p>>, Report), Error> {
        let recount = match self.format() {
            _ if !self.only.is_empty() => Recount::Never,
            Format::Text if !self.all => Recount::IfSmall,
            Format::Text | Format::Markdown | Format::Html => Recount::Always,
            Format::Json | Format::Sarif | Format::Github => Recount::Never,
        };
        let (examination, mut report) = progress::following(|control| {
            let examination = project.examine(self.app.target(), recount, control)?;
            let mut report = examination.report().clone();
            if recount != Recount::Never {
                report.already_broken = examination.already_broken();
            }
            Ok::<_, Error>((ManuallyDrop::new(examination), report))
        })?;
        self.baseline.apply(&self.app.path, &mut report)?;
        Ok((examination, report))
    }
}
