//! Turns what was read of packages into layers of the API model. Whatever is not certain is left open, not removed.

use std::sync::Arc;

use super::{code::Code, free_later, reader::Shelf};
use crate::{
    api::{
        Layer, Library, Model, Release,
        extract::{self, Surface},
    },
    php::{Class, Flags, Key, KeyMap, KeySet, Member, MemberKind, Name, PhpFile},
    version::Series,
};

/// A parent or trait that no library has, so that its heirs may have any member.
const UNKNOWN: &str = "@unknown";

pub(super) fn surface(shelf: &Shelf) -> Surface {
    let files: Vec<&PhpFile> = shelf.files.iter().map(AsRef::as_ref).collect();
    let mut surface = extract::surface(&files);
    if shelf.paths.is_some() {
        extract::add_package(&mut surface, &files, shelf.code.package.aliases());
    }
    // A class that is declared in several ways, each for some PHP or Laravel, has the members of all, and no one signature.
    let mut first_of = KeyMap::default();
    for class in files.iter().flat_map(|file| &file.classes) {
        let first = *first_of.entry(class.name.key).or_insert(class);
        let Some(kept) = surface.get_mut(&class.name.text.to_lowercase()).filter(|_| !std::ptr::eq(first, class))
        else {
            continue;
        };
        let mut names = KeySet::default();
        let members = kept
            .members
            .iter()
            .chain(&first.members)
            .chain(&class.members)
            .filter(|member| names.insert(member.name.key));
        let members = members
            .map(|member| Member { flags: Flags::VIRTUAL | (member.flags & Flags::STATIC), ..member.clone() })
            .collect();
        *kept = Class { kind: class.kind, members, ..opaque(&class.name) };
    }
    surface
}

/// A class of which only the name is known.
fn opaque(name: &Name) -> Class {
    Class { name: name.clone(), parent: Some(Name::new(UNKNOWN)), ..Class::default() }
}

/// A class that sends its calls to one that could not be read may answer for any name.
pub(super) fn open_unknown_forwards(surface: &mut Surface, exists: impl Fn(Key) -> bool) {
    for class in surface.values_mut().filter(|class| !class.forwards.iter().all(|target| exists(target.key))) {
        class.magic_prefixes = vec![Box::default()];
    }
}

/// Whether the release has a file or folder where Composer would look for the name.
fn may_have(shelf: &Shelf, name: &Name) -> bool {
    let (paths, mut expected) = (
        shelf.paths.as_deref().unwrap_or_default(),
        shelf.code.roots.iter().filter_map(|root| root.path_of(&name.text)),
    );
    expected.any(|path| {
        let folder = format!("{}/", path.trim_end_matches(".php"));
        let next = paths.get(paths.partition_point(|known| *known < folder));
        paths.binary_search(&path).is_ok() || next.is_some_and(|known| known.starts_with(&folder))
    })
}

/// Drops the old classes whose file the new release has, but whose declaration could not be read from it.
pub(super) fn forget_unread(old: &mut Surface, new: &Surface, new_shelf: &Shelf) {
    let is_unread = |name: &Name| {
        let mut expected = new_shelf.code.roots.iter().filter_map(|root| root.path_of(&name.text));
        let has_file =
            expected.any(|path| new_shelf.paths.as_ref().is_some_and(|paths| paths.binary_search(&path).is_ok()));
        has_file
            || new_shelf.has_unread_classes
            || new_shelf.unreadable.iter().any(|path| path.ends_with(&format!("/{}.php", name.short())))
    };
    old.retain(|key, class| new.contains_key(key) || !is_unread(&class.name));
    // A file that could not be read may hold any function.
    if !new_shelf.unreadable.is_empty() || new_shelf.has_unread_includes {
        old.retain(|key, _| !key.contains(['@', '#']));
    }
}

/// Marks as closed each old method of which the new release has no trace, so that its `__call` is unlikely to answer.
pub(super) fn mark_extinct(old: &mut Surface, new: &Surface) {
    // A `__call` often answers for all names that start so.
    const ACCESSORS: [&str; 6] = ["get", "set", "is", "has", "with", "where"];
    let members = new.values().flat_map(|class| &class.members);
    let traces: KeySet = members.map(|member| Key::of(&member.name.text)).collect();
    let is_extinct = |method: &&mut Member| {
        method.kind == MemberKind::Method
            && !method.flags.contains(Flags::VIRTUAL)
            && !traces.contains(&method.name.key)
            && !ACCESSORS.iter().any(|start| method.name.text.starts_with(start))
    };
    let methods = old.values_mut().flat_map(|class| &mut class.members).filter(is_extinct);
    methods.for_each(|method| method.flags |= Flags::CLOSED);
}

/// Marks each old member that the new release only looks for, so that an app's own still has its effect.
pub(super) fn mark_probed(old: &mut Surface, new: &Surface, new_shelf: &Shelf) {
    let probed = |function: &str, key: fn(&str) -> Key| -> KeySet {
        let calls = new_shelf.files.iter().flat_map(|file| file.nodes_named(Key::of(function)));
        calls.filter_map(|call| call.argument(1)?.string()).map(key).collect()
    };
    let (methods, properties) = (probed("method_exists", Key::of), probed("property_exists", Key::exact));
    for (name, class) in old {
        for member in &mut class.members {
            let (kind, key) = (member.kind, member.name.key);
            let names = if kind == MemberKind::Method { &methods } else { &properties };
            if names.contains(&key) && new.get(name).is_none_or(|kept| kept.member(kind, key).is_none()) {
                member.flags |= Flags::PROBED;
            }
        }
    }
}

/// Stands in for an old release that is not at hand: the new one, with each class of its namespaces that the app names
/// and that it lacks. `is_elsewhere` tells whether another package may have the class.
pub(super) fn presumed_old(
    new: &Surface,
    shelf: &Shelf,
    old_namespaces: &[&str],
    named: &[Name],
    is_elsewhere: impl Fn(&Name, usize) -> bool,
) -> Surface {
    let mut old = new.clone();
    for name in named.iter().filter(|name| !new.contains_key(&name.text.to_lowercase())) {
        let namespaces =
            shelf.code.roots.iter().map(|root| root.namespace.as_str()).chain(old_namespaces.iter().copied());
        let depth =
            namespaces.filter(|namespace| name.text.starts_with(namespace)).map(str::len).max().unwrap_or_default();
        if depth > 0 && !shelf.has_unread_classes && !may_have(shelf, name) && !is_elsewhere(name, depth) {
            old.insert(name.text.to_lowercase(), opaque(name));
        }
    }
    old
}

/// A package that has the same declarations at every stop, and is there only to tell what the app's classes inherit.
/// If it moves to a release that is not at hand, that one may have more members.
pub(super) fn unmoved(code: &Code, mut surface: Surface, is_presumed: bool, stops: usize) -> Layer {
    surface.retain(|key, _| !key.contains(['@', '#']));
    for class in surface.values_mut() {
        class.flags -= Flags::DEPRECATED;
        class.members.iter_mut().for_each(|member| member.flags -= Flags::DEPRECATED);
        class.traits.extend(is_presumed.then(|| Name::new(UNKNOWN)));
    }
    let model = Arc::new(Model::of(library(code, vec![release(code, false)]), &[surface]));
    Layer { model, releases: vec![Some(0); stops], is_background: true }
}

/// Without an old surface, the package is new to the app.
pub(super) fn moved(
    old: Option<(Option<&Code>, Surface)>,
    (code, new): (&Code, Surface),
    stop: usize,
    stops: usize,
) -> Layer {
    let series = |code: &Code| Series::of(code.name(), &code.version);
    let is_minor = old.as_ref().and_then(|(old, _)| *old).is_some_and(|old| series(old) == series(code));
    let (mut releases, mut surfaces): (Vec<_>, Vec<_>) =
        old.map(|(old, surface)| (release(old.unwrap_or(code), is_minor), surface)).into_iter().unzip();
    let before = (!releases.is_empty()).then_some(0);
    releases.push(release(code, is_minor));
    surfaces.push(new);
    extract::reconcile(&mut surfaces);
    let chosen = (0..stops).map(|position| if position < stop { before } else { Some(releases.len() - 1) }).collect();
    let model = Arc::new(Model::of(library(code, releases), &surfaces));
    free_later(surfaces);
    Layer { model, releases: chosen, is_background: false }
}

fn library(code: &Code, releases: Vec<Release>) -> Library {
    let name = code.name().to_owned();
    Library { title: name.clone(), name, source: code.place.to_owned(), releases, ..Library::default() }
}

fn release(code: &Code, names_minor: bool) -> Release {
    let minor = code.version.major_minor().filter(|_| names_minor).map(|(major, minor)| Series::minor(major, minor));
    let series = minor.or(Series::of(code.name(), &code.version)).unwrap_or_default();
    Release { series, tag: code.version.to_string(), ..Release::default() }
}
