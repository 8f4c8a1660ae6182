//! What tools, resources and prompts are built on: their registration, the grants, the settings and the envelope.

mod arguments;
mod call;
mod capability;
mod envelope;
mod examination;
mod inspection;
pub mod knowledge;
mod local_tools;
mod offers;
mod package_code;
mod paging;
mod redaction;
mod server;
mod settings;
mod workspace;

pub use self::{
    arguments::{Argument, ArgumentKind, schema},
    call::Call,
    capability::{Capability, Grants, Policy},
    envelope::{Envelope, Error, ErrorCode},
    examination::{Examination, Recount},
    inspection::{Certainty, location, sample},
    offers::{Effect, ListedTool, Prompt, Resource, Tool},
    redaction::Redactor,
    server::{Server, ToolStatistics},
    settings::{Layer, Settings},
    workspace::{OpenProject, Workspace},
};
