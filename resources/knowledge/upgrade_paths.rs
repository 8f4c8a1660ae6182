use serde_json::{Value, json};

use crate::{
    kb::{Span, UpgradePath},
    registry::{Call, Capability, Error, Resource},
    resources::links::{item_uri, paged, uri},
};

crate::register!(Resource {
    uri: "ascend://knowledge-base/upgrade-paths",
    name: "upgrade-paths",
    description: "The steps between Laravel versions, with their difficulty.",
    capability: Capability::ReadKnowledge,
    read: paths,
});

crate::register!(Resource {
    uri: "ascend://knowledge-base/upgrade-paths/{identifier}",
    name: "upgrade-path",
    description: "The order of work for any span of versions, such as 8-to-11.",
    capability: Capability::ReadKnowledge,
    read: path,
});

const COLLECTION: &str = "upgrade-paths";

fn paths(call: &Call) -> Result<Value, Error> {
    let describe = |span| {
        let UpgradePath { identifier, from, to, difficulty, .. } = call.kb().upgrade_path(span);
        json!({"identifier": identifier, "from": from, "to": to, "difficulty": difficulty, "uri": item_uri(COLLECTION, &identifier)})
    };
    let paths: Value = call.kb().written_spans().into_iter().map(describe).collect();
    paged(call, &uri(COLLECTION), json!({"upgrade_paths": paths}), "/upgrade_paths")
}

fn path(call: &Call) -> Result<Value, Error> {
    let (kb, span): (_, Span) = (call.kb(), call.required("identifier").parse().map_err(Error::not_found)?);
    let is_known = |version| kb.libraries().framework().position(version).is_some();
    if !(is_known(span.from) && is_known(span.to) || kb.written_spans().contains(&span)) {
        return Err(Error::not_found(format!("No upgrade from Laravel {} to {} is known.", span.from, span.to)));
    }
    let mut data = json!(kb.upgrade_path(span));
    data["guides"] = kb.guides(span).map(|guide| json!({"uri": item_uri("guides", &guide.slug)})).collect();
    paged(call, &item_uri(COLLECTION, &span.to_string()), data, "/sequence")
}
