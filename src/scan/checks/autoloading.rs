use serde_json::Value;

use super::Objection;
use crate::{
    app::routes::Route,
    kb::Level,
    php::{Key, Kind, Node, PhpFile},
    scan::Scanner,
    semantic::evaluate::{folder_of, project_path},
};

/// Given a class that other files use: whether it is in a PSR-4 folder, but not where its name says.
pub(super) fn misplaced_class<'a>(scanner: &Scanner<'a>, class: Node<'a>) -> Option<Objection<'a>> {
    let written_by = scanner.composer.lock.as_ref().and_then(|lock| lock.plugin_api_version.as_str());
    let (name, path) = (&class.enclosing_class()?.name, class.file.path.as_str());
    if written_by.is_some_and(|version| !version.starts_with("1.")) || class.file.is_test() {
        return None;
    }
    let (mut is_mapped, mut expected) = (false, None);
    for (file, manifest) in &scanner.composer.documents {
        let paths = |listed: &Value| -> Vec<String> {
            let all = listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice);
            all.iter()
                .filter_map(Value::as_str)
                .map(|path| project_path(&format!("{}/{path}", folder_of(&file.path))))
                .collect()
        };
        let holds_it = |folder: &String| {
            folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        for section in [&manifest.autoload, &manifest.autoload_dev] {
            let by_psr_0 = section["psr-0"].as_object().into_iter().flat_map(|map| map.values());
            if by_psr_0
                .chain([&section["classmap"], &section["files"]])
                .flat_map(paths)
                .any(|listed| listed.contains('*') || holds_it(&listed))
            {
                return None;
            }
            for (prefix, folders) in section["psr-4"].as_object().into_iter().flatten() {
                for folder in paths(folders) {
                    is_mapped |= holds_it(&folder);
                    let Some(rest) = name.text.strip_prefix(prefix) else { continue };
                    let wanted = project_path(&format!("{folder}/{}.php", rest.replace('\\', "/")));
                    if wanted == path || scanner.app.file(&wanted).is_some() {
                        return None;
                    }
                    expected = Some(wanted);
                }
            }
        }
    }
    let is_elsewhere =
        |other: Node| matches!(other.kind(), Kind::ClassName(_)) && !std::ptr::eq(other.file, class.file);
    let is_included = || {
        let file_name = format!("*{}", path.rsplit('/').next().unwrap_or(path));
        let mut nodes = scanner.app.files().iter().flat_map(|file| file.code());
        nodes.any(|node| node.kind() == Kind::Include && node.mentions([file_name.as_str()]))
    };
    let detail = expected
        .map_or_else(|| "its namespace is not that of its folder".to_owned(), |path| format!("it belongs in `{path}`"));
    let is_routed = || {
        let names_it = |route: &Route| route.action.split('@').next().is_some_and(|class| Key::of(class) == name.key);
        name.is_named("*Controller") && scanner.app.routes().iter().any(names_it)
    };
    (is_mapped && (scanner.app.nodes_named(name.key).any(is_elsewhere) || is_routed()) && !is_included())
        .then(|| Objection::new(class, Level::Error, detail))
}

/// Given a class: whether no other file has its name.
pub(super) fn unmentioned_class<'a>(scanner: &Scanner<'a>, class: Node<'a>) -> Option<Objection<'a>> {
    let name = &class.enclosing_class()?.name;
    let is_other = |file: &PhpFile| !std::ptr::eq(file, class.file);
    let is_mentioned = scanner.app.files_naming(name.key).any(is_other)
        || scanner.app.files().iter().any(|file| is_other(file) && file.mentions(name.short()));
    (!is_mentioned).then(|| Objection::new(class, Level::Warning, ""))
}
