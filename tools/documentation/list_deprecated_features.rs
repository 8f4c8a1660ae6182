use serde_json::{Value, json};

use crate::{
    api::{FRAMEWORK, Library},
    kb::{
        Arrival, Entry, Level, releases_with,
        search::{SymbolChange, deprecations},
    },
    registry::{Argument, ArgumentKind, Call, Capability, Error, Tool},
    version::Series,
};

crate::register!(Tool {
    name: "list_deprecated_features",
    description: "What a Laravel version deprecates, and its minor notes. For this app's uses, scan with level note.",
    capability: Capability::ReadKnowledge,
    arguments: &[
        Argument::new("version", ArgumentKind::Version, "Laravel version").required(),
        Argument::text("package", "Instead a library that comes with it, or php"),
        Argument::CURSOR,
    ],
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    let (kb, version) = (call.kb(), call.version("version")?.expect("the argument is required"));
    let (libraries, package) = (kb.libraries(), call.text("package").unwrap_or(FRAMEWORK));
    let names = libraries.iter().map(|library| library.name.as_str());
    let library =
        libraries.iter().find(|own| own.name == package).ok_or_else(|| Error::unknown("package", package, names))?;

    let is_wanted = |arrival: &Arrival| arrival.package == package && arrival.can_come_with(version);
    let entries = kb.entries_where(is_wanted).filter(|entry| entry.arrival.is_some() && is_deprecation(entry));
    let entries = entries.map(|entry| {
        let Entry { id, title, description, level, severity, category, .. } = entry;
        json!({"type": "breaking_change", "id": id, "title": title, "description": description, "level": level, "severity": severity, "category": category})
    });
    let mut symbols: Vec<_> = marked(library, version).collect();
    symbols.sort_by_key(|(since, _)| std::cmp::Reverse(*since));
    let symbols = symbols.into_iter().map(|(since, change)| {
        let mut item = json!({"type": "api", "id": change.symbol, "since": since});
        change.replacement.iter().for_each(|name| item["replacement"] = name.as_str().into());
        item
    });
    let deprecated: Vec<Value> = symbols.chain(entries).collect();
    let others = libraries.iter().filter(|other| other.name != package);
    let others =
        others.map(|other| (other.name.clone(), marked(other, version).count())).filter(|(_, count)| *count > 0);
    let data = json!({
        "version": version,
        "package": package,
        "release": releases_with(library, version).last(),
        "count": deprecated.len(),
        "count_in_other_packages": others.map(|(name, count)| (name, count.into())).collect::<serde_json::Map<_, _>>(),
        "deprecated": deprecated,
    });
    call.paged(data, "/deprecated")
}

/// Laravel Ascend's entries have no level, and say so in their category.
fn is_deprecation(entry: &Entry) -> bool {
    entry.level == Level::Note || entry.id.ends_with("-deprecated") || entry.category.starts_with("deprecat")
}

/// What the newest release of a library that goes with this Laravel marks, with the first release to mark it.
fn marked(library: &Library, laravel: Series) -> impl Iterator<Item = (Series, &'static SymbolChange)> {
    let release = releases_with(library, laravel).last();
    deprecations().iter().filter(|change| change.package == library.name).filter_map(move |change| {
        let (since, last) = (change.version.parse().ok()?, change.last_version.as_ref()?.parse().ok()?);
        (since..=last).contains(&release?).then_some((since, change))
    })
}
