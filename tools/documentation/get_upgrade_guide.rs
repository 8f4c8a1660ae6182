use serde_json::{Value, json};

use crate::{
    kb::{Guide, Span},
    packages::UpgradeError,
    registry::{Argument, ArgumentKind, Call, Capability, Error, Tool},
};

crate::register!(Tool {
    name: "get_upgrade_guide",
    description: "The general order of work and the written guide for any span of versions. Needs no project.",
    capability: Capability::ReadKnowledge,
    arguments: &[
        Argument::new("from", ArgumentKind::Version, "Laravel version").required(),
        Argument::new("to", ArgumentKind::Version, "Laravel version, or latest").required(),
        Argument::CURSOR,
    ],
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    let versions = call.version("from")?.zip(call.version("to")?);
    let (from, to) = versions.expect("both arguments are required");
    if to < from {
        return Err(UpgradeError::Downgrade { from, to }.into());
    }
    let span = Span { from, to };
    let mut data = json!(call.kb().upgrade_path(span));
    // The sequence is on the first page only, so that the others have room for more of the guides.
    if call.text(Argument::CURSOR.name).is_some() {
        data["sequence"] = json!([]);
    }
    let sections = |guide: &'static Guide| {
        guide.sections.iter().map(|own| json!({"id": own.id, "heading": own.heading, "markdown": own.markdown}))
    };
    data["guide"] = call.kb().guides(span).flat_map(sections).collect();
    call.paged(data, "/guide")
}
