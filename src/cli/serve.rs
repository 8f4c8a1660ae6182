//! `ascend mcp` and `ascend call`.

use std::{io, path::PathBuf};

use clap::Args;
use serde_json::{Map, Value};
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};

use super::{FAILED, GlobalOptions, print_json};
use crate::{
    local, mcp,
    project::Roots,
    registry::{Capability, Envelope, Error, Layer, Server},
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// A folder that tools may read; repeat it for several [default: the app around the working directory]
    #[arg(long = "root", value_name = "DIR")]
    roots: Vec<PathBuf>,
    /// Turn on a capability that is off by default
    #[arg(long = "grant", value_name = "NAME[=SCOPE,…]")]
    grants: Vec<String>,
    /// Turn off a capability
    #[arg(long, value_name = "NAME")]
    deny: Vec<String>,
    /// The address of the running app, for --grant call_local_api
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,
    /// The app's operations that become tools [default: docs/mcp/tools.json in the project]
    #[arg(long, value_name = "FILE")]
    api_catalog: Option<PathBuf>,
}

#[derive(Args)]
pub struct CallOptions {
    /// The tool, such as scan_breaking_changes
    tool: String,
    /// Its arguments, as a JSON object
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    #[command(flatten)]
    server: Options,
}

impl Options {
    pub fn server(&self, global: &GlobalOptions) -> Result<Server, Error> {
        let roots = Roots::of_command(&self.roots)?;
        let flags = Layer {
            grants: self.grants.iter().cloned().collect(),
            deny: self.deny.iter().cloned().collect(),
            api_url: self.api_url.clone(),
            api_catalog: self.api_catalog.clone(),
            ..Layer::default()
        };
        let server = Server::new(global.settings(flags)?, roots)?;
        start_logging(server.settings.log_level()?);
        if server.grants.allow(Capability::RunChecks) {
            local::end_checks_on_signals()
                .map_err(|error| Error::invalid(format!("Signals cannot be watched: {}.", error.kind())))?;
        }
        Ok(server)
    }
}

fn start_logging(level: LevelFilter) {
    // rmcp warns of every error that a client is sent, and its `info` repeats whole messages.
    let protocol_level = if level >= LevelFilter::DEBUG { level } else { level.min(LevelFilter::ERROR) };
    let filter = Targets::new().with_default(level).with_target("rmcp", protocol_level);
    // A program that embeds the library may have set its own logger.
    let _ = tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(io::stderr))
        .with(filter)
        .try_init();
}

pub fn mcp(options: &Options, global: &GlobalOptions) -> Result<u8, Error> {
    mcp::serve_stdio(options.server(global)?)
        .map_err(|error| Error::invalid(format!("The connection failed: {error}.")))?;
    Ok(0)
}

pub fn call(options: &CallOptions, global: &GlobalOptions) -> Result<u8, Error> {
    let arguments = serde_json::from_str::<Map<String, Value>>(&options.arguments)
        .map_err(|error| Error::invalid(format!("The arguments must be a JSON object: {error}.")));
    let envelope = match options.server.server(global).and_then(|server| Ok((server, arguments?))) {
        Ok((server, arguments)) => server.call_tool(&options.tool, arguments, &server.control()),
        Err(error) => Envelope::around(|_| Err(error)),
    };
    print_json(&envelope)?;
    Ok(if envelope.ok { 0 } else { FAILED })
}
