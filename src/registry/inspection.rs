//! What the tools and resources that describe an app share.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Error, OpenProject};
use crate::{
    php::Node,
    project::{Control, workers},
    semantic::AppIndex,
};

/// How much of an answer can be known without running PHP.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    Complete,
    Partial,
    /// The app has no such thing.
    Unavailable,
}

impl Certainty {
    pub fn of(is_absent: bool, is_partial: bool) -> Self {
        match (is_partial, is_absent) {
            (true, _) => Self::Partial,
            (false, true) => Self::Unavailable,
            (false, false) => Self::Complete,
        }
    }
}

impl OpenProject<'_> {
    /// Runs `look` on the app's code, with a stack that is deep enough for it.
    pub fn inspect<T: Send>(&self, control: &Control, look: impl FnOnce(&AppIndex) -> T + Send) -> Result<T, Error> {
        let (sources, api) = (self.sources(control)?, self.kb.api(&[], 0));
        Ok(workers().install(|| look(&AppIndex::new(&api, &sources))))
    }
}

/// `routes/web.php:12`.
pub fn location(node: Node) -> String {
    format!("{}:{}", node.file.path, node.file.line_of(node.focus().start))
}

/// A list beside the one that is paged: its length, and as many items as leave room for the other.
pub fn sample<T: Serialize>(items: &[T]) -> Value {
    const MAX_ITEMS: usize = 20;
    json!({"count": items.len(), "first": items[..items.len().min(MAX_ITEMS)]})
}
