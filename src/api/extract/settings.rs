//! The keys of the config files that a package ships, and which of them its code reads.

use super::{
    Surface, block,
    package::{is_plain, property},
};
use crate::{
    api::format::SETTINGS,
    php::{Flags, Key, Kind, Member, Node, PhpFile},
};

const MAX_DEPTH: usize = 8;
const MAX_KEYS: usize = 5000;

/// The `media` of `config/media.php`.
pub(super) fn file_name(file: &PhpFile) -> Option<&str> {
    let (folder, name) = file.path.strip_suffix(".php")?.rsplit_once('/')?;
    Some(name).filter(|_| folder.rsplit('/').next() == Some("config") && file.classes.is_empty())
}

/// Tells whether two files give a key the same code, without keeping that code.
pub fn value_hash(value: Node) -> String {
    let unquoted = |c: char| if c == '"' { '\'' } else { c };
    let code: String = value.text().chars().filter(|c| !c.is_whitespace()).map(unquoted).collect();
    format!("{:x}", Key::exact(&code).0 as u32)
}

/// Each key is a property, with the hash of its value. One that an app's own file must set is abstract.
/// One that is null until a variable is set is optional, until the releases are reconciled.
pub(super) fn add(surface: &mut Surface, files: &[&PhpFile]) {
    let mut keys = Vec::new();
    for file in files {
        let returned = file_name(file).zip(file.root().returned_values().last());
        returned.into_iter().for_each(|(name, array)| add_keys(&mut keys, name, array, 1));
    }
    if keys.is_empty() {
        return;
    }
    let calls = |name: &'static str| files.iter().flat_map(move |file| file.nodes_named(Key::of(name)));
    let uses = |names: &[&'static str]| names.iter().any(|name| calls(name).next().is_some());
    // Laravel fills in the keys at the top that the app's file lacks, and no deeper ones.
    let filled_depth = match () {
        () if uses(&["replaceConfigRecursivelyFrom", "array_replace_recursive", "array_merge_recursive"]) => MAX_DEPTH,
        () => usize::from(uses(&["mergeConfigFrom", "hasConfigFile"])),
    };
    let without_default = calls("config").chain(calls("get")).filter(|call| call.arguments().count() == 1);
    let needed: Vec<&str> = without_default.filter_map(|call| call.argument(0)?.string()).collect();
    let members = keys.into_iter().map(|(key, value, depth)| {
        let is_empty = matches!(value.text(), "null" | "false" | "[]" | "''");
        let is_needed = depth > filled_depth && !is_empty && needed.contains(&key.as_str());
        let mut flags = if is_needed { Flags::ABSTRACT } else { Flags::empty() };
        flags.set(Flags::OPTIONAL, value.is(Kind::FunctionCall, Key::of("env")) && value.arguments().count() == 1);
        Member { flags, default: Some(value_hash(value).into()), ..property(&key) }
    });
    block(surface, SETTINGS).members = members.collect();
}

fn add_keys<'a>(keys: &mut Vec<(String, Node<'a>, usize)>, parent: &str, array: Node<'a>, depth: usize) {
    for (key, value) in array.items().filter(|_| depth <= MAX_DEPTH) {
        let key = key.and_then(Node::string).filter(|key| is_plain(key) && !key.contains('.'));
        if let Some(key) = key.filter(|_| keys.len() < MAX_KEYS && is_plain(parent)) {
            let key = format!("{parent}.{key}");
            keys.push((key.clone(), value, depth));
            add_keys(keys, &key, value, depth + 1);
        }
    }
}
