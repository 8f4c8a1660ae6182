//! Parses the files of packages that an app reaches, and no others.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use rayon::prelude::*;

use super::{code::Code, finder::Finder};
use crate::{
    php::{Class, Key, KeySet, Keyword, Kind, Name, Node, Operator, PhpFile},
    project::{Control, parse},
    semantic::evaluate::{folder_of, project_path},
};

/// A moving package of up to this many files is read whole, which also shows its helpers, macros and moved classes.
const MAX_WHOLE: usize = 3000;
/// Of a larger one.
const MAX_REACHED: usize = 3000;

/// One release, with what has been read of it.
pub(super) struct Shelf {
    pub code: Arc<Code>,
    pub files: Vec<Arc<PhpFile>>,
    /// Files that are there and could not be read whole.
    pub unreadable: Vec<String>,
    /// It loads files whose paths are computed.
    pub has_unread_includes: bool,
    /// It does so in an autoloader of its own, and so may have any class.
    pub has_unread_classes: bool,
    /// For a release that is compared with another, all of its PHP files.
    pub paths: Option<Vec<String>>,
    tried: BTreeSet<String>,
}

impl Shelf {
    pub fn new(code: Arc<Code>, is_compared: bool) -> Self {
        let paths = is_compared.then(|| code.paths());
        Self {
            code,
            paths,
            files: Vec::new(),
            unreadable: Vec::new(),
            has_unread_includes: false,
            has_unread_classes: false,
            tried: BTreeSet::new(),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.paths.as_ref().is_some_and(|paths| paths.len() <= MAX_WHOLE)
    }

    /// The files that are read whatever the app names.
    fn first_paths(&self) -> Vec<String> {
        let Some(paths) = &self.paths else { return Vec::new() };
        let helpers: Vec<String> = self.code.package.unnamed_paths().collect();
        paths.iter().filter(|path| self.is_whole() || helpers.contains(path)).cloned().collect()
    }

    fn paths_of<'s>(&'s self, class: &'s Name) -> impl Iterator<Item = String> + 's {
        let roots = self.code.roots.iter().filter(|root| !root.namespace.is_empty() && !self.is_whole());
        let expected: Vec<String> = roots.filter_map(|root| root.path_of(&class.text)).collect();
        // The class may have moved to another folder.
        let namesake = format!("/{}.php", class.short());
        let listed = self.paths.iter().flatten().take(if expected.is_empty() { 0 } else { usize::MAX });
        expected.into_iter().chain(listed.filter(move |path| path.ends_with(&namesake)).take(8).cloned())
    }

    /// The files that one loads as it is loaded itself, often one for each PHP version, or as an autoloader.
    fn included_by(&mut self, file: &PhpFile) -> Vec<String> {
        let path_of = |include: Node| {
            let joined = include.child(0).filter(|path| path.kind() == Kind::Binary(Operator::Concat))?;
            let rest = joined
                .child(1)?
                .string()
                .filter(|_| joined.child(0).and_then(Node::keyword) == Some(Keyword::Folder))?;
            Some(project_path(&format!("{}{rest}", folder_of(&file.path))))
        };
        let is_autoloader = file.nodes_named(const { Key::of("spl_autoload_register") }).next().is_some()
            && self.code.package.unnamed_paths().any(|path| path == file.path);
        let includes = file.root().subtree().filter(|node| node.kind() == Kind::Include);
        let includes = includes.filter(|node| is_autoloader || node.enclosing_function().is_none());
        let paths: Vec<Option<String>> = includes.map(path_of).collect();
        self.has_unread_classes |= is_autoloader && paths.contains(&None);
        self.has_unread_includes |= paths.contains(&None);
        paths.into_iter().flatten().collect()
    }

    /// The classes that the declaration of this one depends on.
    fn needs<'c>(&self, class: &'c Class) -> impl Iterator<Item = &'c Name> + use<'c> {
        let ancestors = class.parent.iter().chain(&class.interfaces).chain(&class.traits).chain(&class.forwards);
        let follows_types = self.paths.is_some() && !self.is_whole() && self.files.len() < MAX_REACHED;
        let members = class.members.iter().take(if follows_types { usize::MAX } else { 0 });
        let types = members.flat_map(|member| [&member.declared, &member.documented]);
        ancestors.chain(types.flat_map(|ty| &ty.classes).map(|class| &class.name))
    }
}

/// Reads these classes from every shelf that may hold them, with their ancestors. `is_known` names need no reading.
pub(super) fn read(
    shelves: &mut [Shelf],
    mut names: Vec<Name>,
    is_known: impl Fn(Key) -> bool,
    finder: &Finder,
    control: &Control,
) {
    let first =
        shelves.iter().enumerate().flat_map(|(at, shelf)| shelf.first_paths().into_iter().map(move |path| (at, path)));
    let (mut wanted, mut seen): (Vec<(usize, String)>, _) = (first.collect(), KeySet::default());
    names.extend(
        shelves
            .iter()
            .filter(|shelf| shelf.paths.is_some())
            .flat_map(|shelf| shelf.code.package.providers())
            .map(Name::new),
    );
    let mut is_readable = BTreeMap::new();
    while !control.is_stopped() {
        for name in names.drain(..).filter(|name| seen.insert(name.key) && !is_known(name.key)) {
            let paths =
                shelves.iter().enumerate().flat_map(|(at, shelf)| shelf.paths_of(&name).map(move |path| (at, path)));
            wanted.extend(paths);
        }
        wanted.retain(|(at, path)| {
            *is_readable.entry(*at).or_insert_with(|| finder.is_readable(&shelves[*at].code))
                && shelves[*at].tried.insert(path.clone())
        });
        if wanted.is_empty() {
            return;
        }
        let load = |(at, path): (usize, String)| {
            let parsed = |bytes| parse(path.clone(), bytes).map_err(|skipped| skipped.reason);
            let file = shelves[at].code.read(&path).transpose().filter(|_| control.step())?.and_then(parsed);
            let whole = |file: Arc<PhpFile>| {
                if file.problem.is_none() { Ok(file) } else { Err("it has a syntax error".to_owned()) }
            };
            Some((at, file.and_then(whole), path))
        };
        let loaded: Vec<_> = wanted.par_drain(..).filter_map(load).collect();
        for (at, file, path) in loaded {
            let shelf = &mut shelves[at];
            match file {
                Ok(file) => {
                    names.extend(file.classes.iter().flat_map(|class| shelf.needs(class)).cloned());
                    let included = shelf.paths.is_some().then(|| shelf.included_by(&file)).into_iter().flatten();
                    wanted.extend(included.map(|path| (at, path)));
                    shelf.files.push(file);
                }
                // Packages keep templates for generators among their classes.
                Err(_)
                    if path
                        .split('/')
                        .any(|folder| ["stubs", "stub", "templates"].contains(&&*folder.to_lowercase())) => {}
                Err(reason) => {
                    finder.report(format!("{}: {path}", shelf.code), reason);
                    shelf.unreadable.push(path);
                }
            }
        }
    }
}
