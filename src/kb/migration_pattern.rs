//! A larger rewrite, as a file under `patterns/` describes it. An audit never reports one; it is searched for on request.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::{
    Arrival, KnowledgeBase, List, Rule, definitions, embedded, folder::typed, predecessor, upgrade_path::Span,
};
use crate::api::FRAMEWORK;

#[derive(Debug)]
pub struct MigrationPattern {
    /// Its text, matcher and examples. It arrives with the first of `arrivals`.
    pub rule: Rule,
    /// The Laravel versions on the way to which it applies.
    pub arrivals: Vec<Arrival>,
    pub optional: bool,
    /// The ids of the rules that report the parts of it which break.
    pub changes: Vec<String>,
}

/// What a pattern's file has in place of, and beyond, a rule's fields.
#[derive(Deserialize)]
struct Head {
    pattern_id: String,
    name: String,
    complexity: Option<String>,
    category: Option<String>,
    #[serde(default)]
    applies_to_versions: List<Span>,
    #[serde(default)]
    optional: bool,
    #[serde(default)]
    changes: List<String>,
}

impl MigrationPattern {
    pub(super) fn read(mut json: Value) -> Result<Self, String> {
        predecessor::import_rule(&mut json);
        definitions::expand(&mut json)?;
        let head: Head = typed(&json)?;
        let mut fields = json.as_object().cloned().unwrap_or_default();
        let renamed = [
            ("id", head.pattern_id),
            ("title", head.name),
            ("severity", head.complexity.unwrap_or_else(|| "medium".to_owned())),
            ("category", head.category.unwrap_or_else(|| "pattern".to_owned())),
        ];
        fields.extend(renamed.map(|(name, text)| (name.to_owned(), text.into())));
        let arrival = |span: &Span| Arrival { package: FRAMEWORK.to_owned(), version: span.to };
        let arrivals: Vec<Arrival> = head.applies_to_versions.iter().map(arrival).collect();
        let rule = Rule { arrival: arrivals.first().cloned(), json: Some(json), ..typed(&fields.into())? };
        Ok(Self { rule, arrivals, optional: head.optional, changes: head.changes.0.into() })
    }
}

static BUILT_IN: LazyLock<Vec<MigrationPattern>> = LazyLock::new(|| {
    let read = |(path, text): (&str, &str)| {
        let pattern = serde_json::from_str(text).map_err(|error| error.to_string()).and_then(MigrationPattern::read);
        pattern.unwrap_or_else(|problem| panic!("the tests check the built-in knowledge base, but {path}: {problem}"))
    };
    embedded::texts("patterns").into_iter().map(read).collect()
});

impl KnowledgeBase {
    pub fn patterns(&self) -> impl Iterator<Item = &MigrationPattern> {
        let is_kept =
            |pattern: &&MigrationPattern| self.own_patterns.iter().all(|custom| custom.rule.id != pattern.rule.id);
        BUILT_IN.iter().filter(is_kept).chain(&self.own_patterns)
    }

    pub fn pattern(&self, id: &str) -> Option<&MigrationPattern> {
        self.patterns().find(|pattern| pattern.rule.id == id)
    }

    /// The patterns that came from a team's own folders.
    pub fn own_patterns(&self) -> &[MigrationPattern] {
        &self.own_patterns
    }
}
