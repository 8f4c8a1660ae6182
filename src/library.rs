//! The short way into the library.

use std::{io, path::Path, sync::Arc};

use serde_json::{Map, Value};

use crate::{
    mcp,
    packages::Target,
    project::Roots,
    registry::{Envelope, Error, Server, Settings},
    report::Report,
};

/// The operations of the command line and of the MCP server, on one project. It may be shared between threads.
pub struct Ascend(Server);

impl Ascend {
    /// Reads the project's `ascend.toml`, but neither the environment nor the user's own settings.
    pub fn open(project: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with_settings(project, Settings::default())
    }

    /// For settings made from a [`Layer`](crate::registry::Layer), or by [`Settings::load`].
    pub fn with_settings(project: impl AsRef<Path>, settings: Settings) -> Result<Self, Error> {
        Server::new(settings, Roots::new(&[project.as_ref().to_owned()])?).map(Self)
    }

    /// What `ascend audit` reports, with the notes.
    pub fn audit(&self, target: Target) -> Result<Arc<Report>, Error> {
        self.0.workspace.open(&self.0.roots.choose(None)?)?.audit(target, &self.0.control())
    }

    /// The tools that the settings allow.
    pub fn tool_names(&self) -> Vec<String> {
        self.0.listed_tools().into_iter().map(|tool| tool.name).collect()
    }

    /// `arguments` is a JSON object. A failure is in the envelope.
    pub fn call_tool(&self, name: &str, arguments: Value) -> Envelope {
        match object(arguments) {
            Ok(arguments) => self.0.call_tool(name, arguments, &self.0.control()),
            Err(error) => Envelope::around(|_| Err(error)),
        }
    }

    /// The content of the resource at a URI such as `ascend://project/routes`.
    pub fn read_resource(&self, uri: &str) -> Result<Value, Error> {
        self.0.read_resource(uri, &self.0.control())
    }

    /// The Markdown of a prompt. `arguments` is a JSON object.
    pub fn prompt(&self, name: &str, arguments: Value) -> Result<String, Error> {
        self.0.render_prompt(self.0.prompt(name)?, object(arguments)?, &self.0.control())
    }

    /// Serves MCP on standard input and output until the input ends.
    pub fn serve_stdio(self) -> io::Result<()> {
        mcp::serve_stdio(self.0)
    }
}

fn object(arguments: Value) -> Result<Map<String, Value>, Error> {
    serde_json::from_value(arguments).map_err(|_| Error::invalid("The arguments must be a JSON object."))
}
