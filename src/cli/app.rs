//! The options that say which app, and which upgrade, a command is about.

use std::path::{Path, PathBuf};

use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};

use super::GlobalOptions;
use crate::{packages::Target, project::project_around, report::Invocation};

#[derive(Args)]
pub struct App {
    /// The folder that holds the app's composer.json; `.` is the app around the working directory
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    #[arg(value_parser = PathBufValueParser::new().map(up_to_the_app))]
    pub path: PathBuf,
    /// The Laravel version to reach, or `latest` [default: the next major]
    #[arg(long, value_name = "VERSION")]
    to: Option<String>,
    /// The Laravel version that the code was written for [default: the locked one]
    #[arg(long, value_name = "VERSION")]
    from: Option<String>,
    /// The PHP that the app will run on [default: the lowest that will do]
    #[arg(long, value_name = "VERSION")]
    pub php: Option<String>,
    /// Move this package too, as in livewire/livewire:3; may be repeated. Without --to, Laravel stays
    #[arg(long, value_name = "NAME:MAJOR", value_delimiter = ',')]
    with: Vec<String>,
    /// Take what has moved in composer.lock since this git revision as the upgrade
    #[arg(long, value_name = "REVISION", conflicts_with_all = ["to", "from", "with"])]
    since: Option<String>,
}

/// From a subfolder of an app, `.` becomes `../..`.
fn up_to_the_app(path: PathBuf) -> PathBuf {
    let here = (path == Path::new(".")).then(|| path.canonicalize().ok()).flatten();
    let way_down = here.as_deref().and_then(|here| here.strip_prefix(project_around(here)?).ok());
    let way_up: PathBuf = way_down.into_iter().flatten().map(|_| "..").collect();
    if way_up.as_os_str().is_empty() { path } else { way_up }
}

impl App {
    pub fn target(&self) -> Target {
        Target {
            from: self.from.clone(),
            to: self.to.clone(),
            php: self.php.clone(),
            with: self.with.clone(),
            since: self.since.clone(),
        }
    }

    pub(super) fn invocation(&self, global: &GlobalOptions) -> Invocation {
        let argument = |flag: &str, path: &Path| {
            format!("{flag} {}", shlex::try_quote(&path.to_string_lossy()).unwrap_or_default())
        };
        let sources = global.sources.iter().map(|path| argument(" --sources", path));
        // An address with a password is left for the user to add again.
        let repository = global
            .repository
            .iter()
            .filter(|url| !url.contains('@'))
            .map(|url| argument(" --repository", Path::new(url)));
        let is_online = global.online && repository.clone().count() == global.repository.iter().count();
        let places: String = sources.chain(is_online.then(|| " --online".to_owned())).chain(repository).collect();
        let rules = global.kb_path.iter().map(|path| argument(" --kb-path", path));
        let global: String = rules.chain(global.config.iter().map(|path| argument(" --config", path))).collect();
        let path = if self.path == Path::new(".") { String::new() } else { argument("", &self.path) };
        Invocation { project: [path, global.clone(), places].concat(), global, has_php: self.php.is_some() }
    }
}
