use serde_json::Value;

use crate::registry::{Argument, ArgumentKind, Call, Capability, Error, Tool, knowledge};

crate::register!(Tool {
    name: "get_breaking_change_details",
    description: "Explain one change: symptom, what to write, before and after, sources.",
    capability: Capability::ReadKnowledge,
    arguments: &[
        Argument::text("id", "From a finding or search: a rule, pattern, guide or symbol").required(),
        Argument::new("version", ArgumentKind::Version, "Laravel version, if the id has several"),
        Argument::FROM.unlisted(),
        Argument::TO.unlisted(),
        Argument::WITH.unlisted(),
        Argument::PHP.unlisted(),
    ],
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    Ok(knowledge::details(&knowledge::articles(call.kb(), call.required("id"), call.version("version")?)?))
}
