//! Named patterns and lists: a file's `define` gives them, and `{"use": "name"}` stands for one.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

const USE: &str = "use";
/// Definitions that use one another could otherwise unfold without end.
const MAX_DEPTH: usize = 12;
const MAX_USES: usize = 10_000;

/// Those that every file may use.
static SHARED: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../knowledge-base/definitions.json")).expect("the tests read the definitions")
});

struct Expansion {
    definitions: Value,
    uses: usize,
}

/// Puts each definition in the place of its uses, in a file of rules or in one that is a rule itself.
pub(super) fn expand(file: &mut Value) -> Result<(), String> {
    let mut expansion = Expansion { definitions: file.get_mut("define").map(Value::take).unwrap_or_default(), uses: 0 };
    match file.get_mut("breaking_changes").and_then(Value::as_array_mut) {
        Some(rules) => rules.iter_mut().enumerate().try_for_each(|(index, rule)| {
            expansion.in_rule(rule).map_err(|problem| format!("breaking_changes[{index}]: {problem}"))
        }),
        None => expansion.in_rule(file),
    }
}

impl Expansion {
    fn in_rule(&mut self, rule: &mut Value) -> Result<(), String> {
        for place in ["/detection/match", "/when", "/fix"] {
            rule.pointer_mut(place).map_or(Ok(()), |part| self.within(part, MAX_DEPTH))?;
        }
        Ok(())
    }

    fn within(&mut self, json: &mut Value, depth: usize) -> Result<(), String> {
        match json {
            Value::Array(items) => {
                items.iter_mut().try_for_each(|item| self.within(item, depth))?;
                let spliced = |item| if let Value::Array(inner) = item { inner } else { vec![item] };
                *items = std::mem::take(items).into_iter().flat_map(spliced).collect();
            }
            Value::Object(fields) => {
                let name = fields.get(USE).and_then(Value::as_str).map(str::to_owned);
                // The keys of a renaming are names in the user's code.
                let mut parts = fields.iter_mut().filter(|(key, _)| !key.starts_with("rename"));
                parts.try_for_each(|(_, part)| self.within(part, depth))?;
                if let Some(name) = name {
                    fields.remove(USE);
                    *json = joined(std::mem::take(fields), self.definition(&name, depth)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn definition(&mut self, name: &str, depth: usize) -> Result<Value, String> {
        self.uses += 1;
        if depth == 0 || self.uses > MAX_USES {
            return Err(format!("use: `{name}` uses itself, or too many other definitions"));
        }
        let found = self.definitions.get(name).or_else(|| SHARED.get(name));
        let mut definition = found.ok_or_else(|| format!("use: `define` has no `{name}`"))?.clone();
        self.within(&mut definition, depth - 1)?;
        Ok(definition)
    }
}

/// A pattern in which its own keys hold, and the definition too.
fn joined(mut fields: Map<String, Value>, definition: Value) -> Value {
    let added = match definition {
        _ if fields.is_empty() => return definition,
        Value::Object(added) if added.keys().all(|key| !fields.contains_key(key)) => {
            fields.extend(added);
            return fields.into();
        }
        Value::Array(alternatives) => json!({"any": alternatives}),
        other => other,
    };
    let all =
        fields.remove("all").into_iter().flat_map(|all| if let Value::Array(all) = all { all } else { vec![all] });
    fields.insert("all".to_owned(), all.chain([added]).collect());
    fields.into()
}
