//! Folds an operation's parameters and body into the one flat JSON Schema that a tool takes.

use serde_json::{Map, Value, json};

use super::{OpenApi, Operation, node::Node, path_parameters};

/// The keywords that mean the same in OpenAPI and to every client.
const PLAIN_KEYWORDS: [&str; 14] = [
    "type",
    "description",
    "enum",
    "const",
    "default",
    "minimum",
    "maximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
];
/// Below this depth, and past this many schemas in one operation, only the type is kept. Schemas may hold themselves.
const MAX_DEPTH: usize = 6;
const MAX_SCHEMAS: usize = 500;

pub(super) struct Input {
    pub schema: Map<String, Value>,
    /// The arguments that are query parameters.
    pub query: Vec<String>,
}

/// The error says why the operation cannot be a tool.
pub(super) fn of(api: &OpenApi, operation: &Operation) -> Result<Input, String> {
    let mut inliner = Inliner { api, budget: MAX_SCHEMAS };
    let (mut properties, mut required, mut query) = (Map::new(), Vec::<Value>::new(), Vec::new());
    for name in path_parameters(operation.path) {
        properties.insert(name.to_owned(), json!({"type": "string"}));
        required.push(name.into());
    }
    let lists = [operation.shared, operation.details].map(|owner| owner["parameters"].items());
    for parameter in lists.into_iter().flatten() {
        let parameter = api.resolve(parameter)?;
        // PHP's `ids[]` is the list `ids`, and is sent with its brackets again.
        let name = parameter["name"].as_str().ok_or("a parameter has no name")?.trim_end_matches("[]");
        let is_required = parameter["required"].is_true();
        match parameter["in"].as_str() {
            Some("path") => {}
            Some("query") => query.push(name.to_owned()),
            // OpenAPI says to ignore these three.
            _ if !is_required
                || ["accept", "content-type", "authorization"].contains(&name.to_lowercase().as_str()) =>
            {
                continue;
            }
            _ => return Err(format!("it needs the header or cookie `{name}`")),
        }
        let mut schema = inliner.inline(&parameter["schema"], 0)?;
        schema.extend(parameter.get("description").map(|text| ("description".to_owned(), text.to_value())));
        properties.insert(name.to_owned(), schema.into());
        required.extend(is_required.then(|| name.into()));
    }

    let mut takes_more = false;
    if let content @ Node::Map(_) = &api.resolve(&operation.details["requestBody"])?["content"] {
        let (_, media) = content.fields().find(|(kind, _)| kind.contains("json")).ok_or("its body is not JSON")?;
        let body = Value::from(inliner.inline(&media["schema"], 0)?);
        if body.get("type").is_some_and(|kind| kind != "object") {
            return Err("its body is not a JSON object".to_owned());
        }
        takes_more = body.get("properties").is_none() || body["additionalProperties"] == true;
        for (name, schema) in body["properties"].as_object().into_iter().flatten() {
            properties.entry(name).or_insert_with(|| schema.clone());
        }
        required.extend(body["required"].as_array().into_iter().flatten().cloned());
    }

    let required: Vec<&String> = properties.keys().filter(|name| required.contains(&name.as_str().into())).collect();
    let mut schema =
        Map::from_iter([("type".to_owned(), "object".into()), ("additionalProperties".to_owned(), takes_more.into())]);
    schema.extend((!required.is_empty()).then(|| ("required".to_owned(), json!(required))));
    schema.insert("properties".to_owned(), properties.into());
    Ok(Input { schema, query })
}

struct Inliner<'d> {
    api: &'d OpenApi,
    budget: usize,
}

impl Inliner<'_> {
    /// A schema without references and combinators, which several clients refuse.
    fn inline(&mut self, schema: &Node, depth: usize) -> Result<Map<String, Value>, String> {
        let schema = self.api.resolve(schema)?;
        let keep = |keyword: &&str| Some(((*keyword).to_owned(), schema.get(keyword)?.to_value()));
        let mut inlined: Map<String, Value> = PLAIN_KEYWORDS.iter().filter_map(keep).collect();
        let first_type = schema["type"].items().iter().find(|kind| kind.as_str() != Some("null"));
        inlined.extend(first_type.map(|kind| ("type".to_owned(), kind.to_value())));
        for (bound, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
            // OpenAPI 3.0 has a flag where JSON Schema has the number.
            let limit = if schema[exclusive].is_true() {
                inlined.shift_remove(bound)
            } else {
                schema.get(exclusive).map(Node::to_value)
            };
            inlined.extend(limit.filter(Value::is_number).map(|limit| (exclusive.to_owned(), limit)));
        }
        self.budget = self.budget.saturating_sub(1);
        let goes_on = depth < MAX_DEPTH && self.budget > 0;
        if inlined.get("type").is_some_and(|kind| kind == "array") {
            let items = if goes_on { self.inline(&schema["items"], depth + 1)? } else { Map::new() };
            inlined.insert("items".to_owned(), items.into());
        }
        if !goes_on {
            return Ok(inlined);
        }

        let (mut properties, mut required) =
            (Map::new(), schema["required"].items().iter().map(Node::to_value).collect::<Vec<_>>());
        for combinator in ["allOf", "oneOf", "anyOf"] {
            let parts = schema[combinator].items().iter().filter(|part| part["type"].as_str() != Some("null"));
            let parts: Vec<_> = parts.map(|part| self.inline(part, depth + 1)).collect::<Result<_, _>>()?;
            // Of alternatives only the properties are offered; the app judges which go together.
            let all_hold = combinator == "allOf" || parts.len() == 1;
            for (keyword, value) in parts.into_iter().flatten() {
                match (keyword.as_str(), value) {
                    ("properties", Value::Object(more)) => properties.extend(more),
                    ("required", Value::Array(more)) if all_hold => required.extend(more),
                    (_, value) if all_hold => _ = inlined.entry(keyword).or_insert(value),
                    _ => {}
                }
            }
        }
        for (name, property) in schema["properties"].fields() {
            if !property["readOnly"].is_true() && !self.api.resolve(property)?["readOnly"].is_true() {
                properties.insert(name.to_owned(), self.inline(property, depth + 1)?.into());
            }
        }
        if !properties.is_empty() {
            required.retain(|name| name.as_str().is_some_and(|name| properties.contains_key(name)));
            let required: Vec<&String> =
                properties.keys().filter(|name| required.contains(&name.as_str().into())).collect();
            inlined.entry("type").or_insert("object".into());
            inlined.extend((!required.is_empty()).then(|| ("required".to_owned(), json!(required))));
            inlined.insert("properties".to_owned(), properties.into());
        }
        inlined.extend(
            schema
                .get("additionalProperties")
                .map(|more| ("additionalProperties".to_owned(), (more.as_bool() != Some(false)).into())),
        );
        Ok(inlined)
    }
}
