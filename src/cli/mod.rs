//! The command line.

mod app;
mod audit;
mod baseline;
mod catalog;
mod completions;
mod examples;
mod fix;
mod kb;
mod knowledge;
mod output;
mod overview;
mod progress;
mod register;
mod serve;
mod status;
mod upgrade;

use std::{io, path::PathBuf, process::ExitCode};

use clap::{Args, Parser, Subcommand};

use crate::{
    kb::List,
    registry::{Error, Layer, Settings},
    report::printable,
};

/// Finds what will break when a Laravel app is upgraded.
#[derive(Parser)]
#[command(name = "ascend", version, after_help = examples::ASCEND)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
struct GlobalOptions {
    /// A folder of your own rules, laid over the built-in ones
    #[arg(long, global = true, value_name = "DIR")]
    kb_path: Vec<PathBuf>,
    /// Your own settings, instead of ~/.config/ascend/config.toml
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A folder with the code of packages, as VENDOR/NAME/VERSION/ or VERSION.zip; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// Fetch current releases of your public packages, and the code of those that move
    #[arg(long, global = true)]
    online: bool,
    /// The Composer repository for --online [default: Packagist]
    #[arg(long, global = true, value_name = "URL")]
    repository: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// List what will break on the way to a newer Laravel
    #[command(after_help = examples::AUDIT)]
    Audit(audit::Options),
    /// Compare many apps: their versions, support, errors, blockers and hours
    #[command(after_help = examples::OVERVIEW)]
    Overview(overview::Options),
    /// Print the automatic fixes as a diff; writes nothing
    #[command(after_help = examples::PLAN)]
    Plan(fix::PlanOptions),
    /// Write the automatic fixes
    #[command(after_help = examples::FIX)]
    Fix(fix::FixOptions),
    /// Carry the upgrade out on a new branch: edits, Composer, boot checks and tests
    #[command(after_help = examples::UPGRADE)]
    Upgrade(upgrade::Options),
    /// Find the change behind an error message, a symbol or a few words
    #[command(after_help = examples::SEARCH)]
    Search(knowledge::SearchOptions),
    /// Show all that is known about a rule, pattern, guide or symbol
    #[command(after_help = examples::EXPLAIN)]
    Explain(knowledge::ExplainOptions),
    /// Run the MCP server on standard input and output
    #[command(after_help = examples::MCP)]
    Mcp(serve::Options),
    /// Set the server up in your editors and agents
    #[command(after_help = examples::REGISTER)]
    Register(register::Options),
    /// Call one MCP tool and print its answer
    #[command(after_help = examples::CALL)]
    Call(serve::CallOptions),
    /// Show the versions, and what a server with these options may do
    #[command(after_help = examples::STATUS)]
    Status(status::Options),
    /// Make a catalogue of tools from an OpenAPI document, or check one against it
    #[command(after_help = examples::CATALOG)]
    Catalog(catalog::Options),
    /// Work with a knowledge base of your own
    #[command(subcommand, after_help = examples::KB)]
    Kb(kb::Command),
    /// Print the script that completes ascend's commands in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions(completions::Options),
}

impl GlobalOptions {
    fn settings(&self, flags: Layer) -> Result<Settings, Error> {
        let [kb_path, sources] = [&self.kb_path, &self.sources].map(|paths| List::from_iter(paths.clone()));
        let (online, repository) = (self.online.then_some(true), self.repository.clone());
        Settings::load(Layer { kb_path, sources, online, repository, ..flags }, self.config.as_deref())
    }
}

/// The exit code of a command that found something in the way.
const FOUND_PROBLEMS: u8 = 1;
/// The exit code of a command that could not do its work.
const FAILED: u8 = 2;

pub fn main() -> ExitCode {
    let Cli { command, global } = Cli::parse();
    let result = match command {
        Command::Audit(options) => audit::run(&options, &global),
        Command::Overview(options) => overview::run(&options, &global),
        Command::Plan(options) => fix::plan(&options, &global),
        Command::Fix(options) => fix::fix(&options, &global),
        Command::Upgrade(options) => upgrade::run(&options, &global),
        Command::Search(options) => knowledge::search(&options, &global),
        Command::Explain(options) => knowledge::explain(&options, &global),
        Command::Mcp(options) => serve::mcp(&options, &global),
        Command::Register(options) => register::run(&options, &global),
        Command::Call(options) => serve::call(&options, &global),
        Command::Status(options) => status::run(&options, &global),
        Command::Catalog(options) => catalog::run(&options),
        Command::Completions(options) => completions::run(&options),
        Command::Kb(command) => kb::run(&command),
    };
    ExitCode::from(result.unwrap_or_else(|error| {
        eprintln!("error: {}", printable(&error.message));
        FAILED
    }))
}

/// Writes to standard output, with colours only on a terminal.
fn print(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> Result<(), Error> {
    use io::Write as _;
    let mut text = Vec::new();
    unless_closed(write(&mut text).and_then(|()| anstream::stdout().lock().write_all(&text)))
}

/// A reader that has stopped, such as `head`, is no error.
fn unless_closed(written: io::Result<()>) -> Result<(), Error> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::invalid(format!("The output cannot be written: {error}.")))
        }
        _ => Ok(()),
    }
}

/// Why a file could not be written.
fn write_failure(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
        kind => kind.to_string(),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<(), Error> {
    print(|out| write_json(out, value))
}

fn write_json(out: &mut dyn io::Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

#[test]
fn the_examples_of_every_command_parse() {
    let cli = <Cli as clap::CommandFactory>::command();
    for command in cli.get_subcommands().chain([&cli]) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        for example in
            help.lines().filter_map(|line| line.strip_prefix("  ")).filter(|line| line.starts_with("ascend "))
        {
            let words = shlex::split(example.split("  ").next().unwrap()).unwrap();
            let parsed = Cli::try_parse_from(words.iter().take_while(|word| !["|", ">"].contains(&word.as_str())));
            assert!(parsed.is_ok(), "{example}");
        }
    }
    cli.debug_assert();
}
