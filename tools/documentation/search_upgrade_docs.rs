use serde_json::Value;

use crate::{
    kb::search::{Kind, Search},
    registry::{Argument, ArgumentKind, Call, Capability, Error, Tool, knowledge},
};

crate::register!(Tool {
    name: "search_upgrade_docs",
    description: "Find the upgrade change behind an error message, a symbol or a few words. Needs no project.",
    capability: Capability::ReadKnowledge,
    arguments: &[
        Argument::text("query", "Words, or the error as printed").required(),
        Argument::new("limit", ArgumentKind::Integer { min: 1, max: 50 }, "Default: 10"),
        Argument::new("version", ArgumentKind::Version, "Only the step to this Laravel"),
        Argument::new("package", ArgumentKind::Package, "Only this one, as vendor/name or vendor/name:3"),
        Argument::new("type", ArgumentKind::Choice(&Kind::WORDS), "Only these results"),
        Argument::CURSOR,
        Argument::FROM.unlisted(),
        Argument::TO.unlisted(),
        Argument::WITH.unlisted(),
        Argument::PHP.unlisted(),
    ],
    run,
});

/// A pasted stack trace need not come back whole.
const MAX_ECHO: usize = 500;

fn run(call: &Call) -> Result<Value, Error> {
    let (query, limit) = (call.required("query"), call.integer("limit").unwrap_or(10) as usize);
    let (version, kind) = (call.version("version")?, call.text("type").and_then(Kind::from_word));
    let package = call.text("package").map(|text| knowledge::package(call.kb(), text)).transpose()?;
    let found = call.kb().search(Search { query, version, package, kind, limit });
    let query = &query[..query.floor_char_boundary(MAX_ECHO)];
    call.paged(knowledge::results(query, limit, &found), "/results")
}
