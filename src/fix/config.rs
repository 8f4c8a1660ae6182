//! Sets keys in the config file of a package, which merges that file over its defaults.

use std::collections::BTreeMap;

use super::{
    context::Place,
    draft::Draft,
    layout::{indent_at, indent_unit, mark_at, own_line_start},
};
use crate::php::{Kind, Node};

/// Takes keys such as `livewire.layout`, each with PHP for its value.
pub(super) fn set<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>, values: &BTreeMap<String, String>) -> Option<()> {
    let app = place.context.app();
    let (name, _) = values.keys().next()?.split_once('.')?;
    let pairs = values.iter().map(|(key, value)| Some((key.strip_prefix(name)?.strip_prefix('.')?, value)));
    let pairs: Vec<(&str, &String)> = pairs.collect::<Option<_>>()?;
    // A deeper key would replace the whole group of defaults.
    if pairs.iter().any(|(key, _)| key.contains('.')) {
        return None;
    }
    let path = format!("{}{name}.php", app.config_folder);
    if place.context.file(&path).is_none() {
        let lines: String = pairs.iter().map(|(key, value)| format!("    '{key}' => {value},\n")).collect();
        draft.written.push((path, format!("<?php\n\nreturn [\n{lines}];\n")));
        return Some(());
    }
    let array = app.config(name).filter(|array| array.kind() == Kind::Array && !array.has_computed_keys())?;
    let mut added = Vec::new();
    for (key, value) in pairs {
        match array.item(key) {
            Some(old) => draft.replace(old, value),
            None => added.push(format!("'{key}' => {value},")),
        }
    }
    append(draft, array, &added)
}

fn append<'a>(draft: &mut Draft<'a>, array: Node<'a>, items: &[String]) -> Option<()> {
    let (file, close, last) = (array.file, array.span().end - 1, array.children().last());
    if items.is_empty() {
        return Some(());
    }
    let end = last.map(|last| {
        std::iter::successors(Some(last.span().end), |at| Some(mark_at(file, *at, ')').filter(|at| *at < close)? + 1))
            .last()
    });
    let lacks_comma = end.flatten().filter(|end| mark_at(file, *end, ',').is_none());
    let Some(line) = own_line_start(file, close) else {
        let comma = if lacks_comma.is_some() { ", " } else { "" };
        draft.insert(file, close, format!("{comma}{}", items.join(" ")));
        return Some(());
    };
    lacks_comma.into_iter().for_each(|end| draft.insert(file, end, ","));
    let indent = last.map_or(indent_unit(file), |last| indent_at(file, last.span().start));
    draft.insert(file, line, items.iter().map(|item| format!("{indent}{item}\n")).collect::<String>());
    Some(())
}
