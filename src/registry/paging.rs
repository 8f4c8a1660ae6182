//! Keeps answers small enough for a model to read.

use serde_json::Value;

use super::Error;

/// Leaves room for the envelope within 16 KB.
const PAGE_BYTES: usize = 15_000;

/// Cuts the list at `pointer` down to the page that starts at `cursor`, and says in `data` how to get the rest.
pub(super) fn page(mut data: Value, pointer: &str, cursor: Option<&str>, most_bytes: usize) -> Result<Value, Error> {
    let Some(items) = data.pointer_mut(pointer).and_then(Value::as_array_mut).map(std::mem::take) else {
        return Ok(data);
    };
    let total = items.len();
    let start = match cursor
        .map(|cursor| cursor.split_once('/').and_then(|(start, of)| start.parse().ok().zip(of.parse::<usize>().ok())))
    {
        None => 0,
        Some(Some((start, of))) if of == total && start < total => start,
        Some(Some(_)) => {
            return Err(Error::invalid(
                "The argument `cursor` belongs to an answer that has changed since; start again without it.",
            ));
        }
        Some(None) => return Err(Error::invalid("The argument `cursor` is not one that this tool gave.")),
    };
    let mut room = PAGE_BYTES.saturating_sub(data.to_string().len()).min(most_bytes);
    let mut kept = Vec::new();
    for item in items.into_iter().skip(start) {
        let size = item.to_string().len() + 1;
        if size > room && !kept.is_empty() {
            break;
        }
        room = room.saturating_sub(size);
        kept.push(item);
    }
    let end = start + kept.len();
    data.pointer_mut(pointer).into_iter().for_each(|list| *list = std::mem::take(&mut kept).into());
    data["truncated"] = (end < total).into();
    if end < total {
        data["next_cursor"] = format!("{end}/{total}").into();
        data["how_to_continue"] =
            format!("{} of {total} remain; call again with the same arguments and this `cursor`.", total - end).into();
    }
    Ok(data)
}

/// An answer goes out twice in one message, once escaped, and a message must stay under 64 KiB.
pub(super) const MAX_ANSWER_BYTES: usize = 20_000;

/// The last resort for an answer that paging left too large: halves its largest list or text until it fits.
pub(super) fn shrink(data: &mut Value) -> bool {
    let mut was_cut = false;
    while data.to_string().len() > MAX_ANSWER_BYTES && halve_largest(data) {
        was_cut = true;
    }
    if was_cut && data.is_object() {
        data["truncated"] = true.into();
    }
    was_cut
}

fn halve_largest(value: &mut Value) -> bool {
    let size = |value: &&mut Value| value.to_string().len();
    match value {
        Value::String(text) if text.len() > 200 => text.truncate(text.floor_char_boundary(text.len() / 2)),
        Value::Array(items) if items.len() > 1 => items.truncate(items.len() / 2),
        Value::Array(items) => return items.iter_mut().any(halve_largest),
        Value::Object(fields) => {
            if !fields.values_mut().max_by_key(size).is_some_and(halve_largest) {
                let kept = fields.len() / 2;
                *fields = std::mem::take(fields).into_iter().take(kept).collect();
                return kept > 0;
            }
        }
        _ => return false,
    }
    true
}
