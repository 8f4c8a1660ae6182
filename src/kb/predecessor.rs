//! Brings the looser forms that Laravel Ascend accepts into ours. Nothing else knows of them.

use serde_json::Value;

/// Keys of its rules that mean nothing here.
pub(super) const UNUSED_KEYS: [&str; 4] = ["automatable", "content_patterns", "example", "transformation"];

pub(super) fn import_document(document: &mut Value) {
    if let Some(version) = document.get_mut("version").filter(|version| version.is_number()) {
        *version = version.to_string().into();
    }
    document.get_mut("breaking_changes").and_then(Value::as_array_mut).into_iter().flatten().for_each(import_rule);
}

pub(super) fn import_rule(rule: &mut Value) {
    fn drop_blanks(object: &mut Value) {
        // PHP writes an empty object as `[]`.
        let is_blank = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !is_blank(value)));
    }
    drop_blanks(rule);
    rule.get_mut("detection").into_iter().for_each(drop_blanks);
    // Its rules have no key for this, and say so in their category or id.
    let text = |key: &str| rule[key].as_str().unwrap_or_default();
    if rule.get("deprecation").is_none()
        && (text("category").starts_with("deprecat") || text("id").ends_with("-deprecated"))
    {
        rule["deprecation"] = true.into();
    }
    if rule["category"].as_str().is_some_and(|category| category.starts_with("config")) {
        rule["category"] = "configuration".into();
    }
    // Of several named examples, the first stands for all.
    if let Some(examples) = rule.get_mut("examples").filter(|examples| examples.get("before").is_none()) {
        let named = examples.as_object().into_iter().flat_map(|fields| fields.values());
        let first = named.chain(examples.as_array().into_iter().flatten()).find(|pair| pair.get("before").is_some());
        *examples = first.unwrap_or(examples).clone();
    }
    // Plain text to look for is vaguer than a regex, so it counts only where there is none.
    if let Some(detection) = rule.get_mut("detection").filter(|detection| detection.get("regex_patterns").is_none())
        && let Some(texts) = detection.get("content_patterns").and_then(Value::as_array)
    {
        detection["regex_patterns"] = texts.iter().filter_map(Value::as_str).map(regex::escape).collect();
    }
}
