//! What is no part of a project in git's view: all that git ignores and does not track, and other checkouts.
//!
//! The `ignore` crate's own walk would open a `.gitignore` that is a FIFO or a link to a device, and knows nothing of the index.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::{
    folders::Entry,
    git::{self, Tracked},
    loaded::Loaded,
    walk::relative,
};

/// A larger one is not applied, so the files that it names are read.
const MAX_GITIGNORE_SIZE: u64 = 64 << 10;

/// Git's view of one project. Each part is worked out when a walk first needs it, so most audits never start git.
pub(super) struct GitView {
    root: PathBuf,
    /// The root is a project, and not a folder of several, each of which may be a checkout.
    is_project: bool,
    outer_patterns: OnceLock<Option<Vec<Gitignore>>>,
    own_patterns: OnceLock<Option<Gitignore>>,
    tracked: OnceLock<Option<Tracked>>,
    loaded: OnceLock<Loaded>,
}

/// The patterns of the folders around the present entry, by depth. None stands for a folder that is ignored whole.
type Patterns = Vec<(usize, Option<Gitignore>)>;

impl GitView {
    pub fn of(root: &Path) -> Arc<Self> {
        Self::new(root, true)
    }

    pub fn around_projects(root: &Path) -> Arc<Self> {
        Self::new(root, false)
    }

    fn new(root: &Path, is_project: bool) -> Arc<Self> {
        let (outer_patterns, own_patterns, tracked, loaded) = Default::default();
        Arc::new(Self { root: root.to_owned(), is_project, outer_patterns, own_patterns, tracked, loaded })
    }

    /// Tells what git leaves out of one walk. It must be asked about a folder before what that holds.
    pub fn admission(&self) -> impl FnMut(&Entry) -> bool {
        let at_the_root = || {
            let outer = self.outer_patterns().into_iter().flatten().cloned();
            let own = self.own_patterns.get_or_init(|| gitignore_of(&self.root)).clone();
            outer.chain(own).map(|found| (0, Some(found))).collect()
        };
        let mut patterns = None;
        move |entry| self.admits(entry, patterns.get_or_insert_with(at_the_root))
    }

    /// The patterns from outside the project's folder, weakest first. None if the project is not under git.
    fn outer_patterns(&self) -> Option<&Vec<Gitignore>> {
        let find = || {
            let top = git::top_of(&self.root)?;
            let shared = git::shared_folder(top).unwrap_or_else(|| git::state_folder(top));
            let global = gitconfig_excludes_path().and_then(|path| path.canonicalize().ok());
            let excludes = global.into_iter().chain([shared.join("info/exclude")]);
            let mut patterns: Vec<Gitignore> = excludes.filter_map(|file| patterns_in(&file, top)).collect();
            let way: Vec<&Path> = self.root.ancestors().take_while(|folder| *folder != top).collect();
            for folder in way.into_iter().rev() {
                patterns.extend(folder.parent().and_then(gitignore_of));
                let is_ignored = patterns.iter().rev().find_map(|found| verdict(found, folder, true)) == Some(true);
                if is_ignored && self.tracked().is_none_or(Tracked::is_empty) {
                    return None;
                }
            }
            Some(patterns)
        };
        self.outer_patterns.get_or_init(find).as_ref()
    }

    fn tracked(&self) -> Option<&Tracked> {
        self.tracked.get_or_init(|| Tracked::of(&self.root)).as_ref()
    }

    fn loaded(&self) -> &Loaded {
        self.loaded.get_or_init(|| Loaded::of(&self.root))
    }

    fn admits(&self, entry: &Entry, patterns: &mut Patterns) -> bool {
        let (path, depth, is_folder) = (entry.path.as_path(), entry.depth, entry.kind.is_dir());
        while patterns.pop_if(|(around, _)| *around >= depth).is_some() {}
        let mut nearest_first = patterns.iter().rev().map(|(_, found)| found.as_ref());
        let is_ignored = nearest_first
            .find_map(|found| found.map_or(Some(true), |found| verdict(found, path, is_folder)))
            .unwrap_or(false);
        // An ignored folder may be huge, and is not worth listing.
        let may_hold = |name| is_folder && (is_ignored || entry.holds(name));
        let is_checkout = self.is_project && may_hold(".git") && path.join(".git").exists();
        if is_checkout {
            // Patterns from outside do not reach into a repository.
            patterns.push((depth, Some(admitting_all(path))));
        } else if is_ignored {
            patterns.push((depth, None));
            return self.keeps_ignored(&relative(&self.root, path), is_folder);
        }
        patterns.extend(may_hold(".gitignore").then(|| gitignore_of(path)).flatten().map(|found| (depth, Some(found))));
        !is_checkout || self.is_part_of_project(path)
    }

    fn keeps_ignored(&self, path: &str, is_folder: bool) -> bool {
        if self.outer_patterns().is_none() {
            return self.loaded().has(path) || (is_folder && self.loaded().has_inside(path));
        }
        // If git cannot tell, too much is read rather than too little.
        self.tracked().is_none_or(|tracked| tracked.has(path) || (is_folder && tracked.has_inside(path)))
    }

    /// A submodule is, and so is a clone that the app loads. A worktree is the same project over again.
    fn is_part_of_project(&self, checkout: &Path) -> bool {
        let path = relative(&self.root, checkout);
        let is_tracked = || self.tracked().is_some_and(|tracked| tracked.has(&path) || tracked.has_inside(&path));
        git::shared_folder(checkout).is_none()
            && (self.loaded().has(&path) || self.loaded().has_inside(&path) || is_tracked())
    }
}

/// Whether the patterns ignore a path, if they speak of it.
fn verdict(patterns: &Gitignore, path: &Path, is_folder: bool) -> Option<bool> {
    Some(patterns.matched(path, is_folder)).filter(|found| !found.is_none()).map(|found| found.is_ignore())
}

fn admitting_all(folder: &Path) -> Gitignore {
    build(folder, "!*").unwrap_or_else(Gitignore::empty)
}

fn gitignore_of(folder: &Path) -> Option<Gitignore> {
    patterns_in(&folder.join(".gitignore"), folder)
}

/// Like git, this follows no link.
fn patterns_in(file: &Path, folder: &Path) -> Option<Gitignore> {
    file.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_GITIGNORE_SIZE)?;
    build(folder, String::from_utf8_lossy(&fs::read(file).ok()?).trim_start_matches('\u{feff}'))
}

/// Like git, this passes over faulty lines.
fn build(folder: &Path, lines: &str) -> Option<Gitignore> {
    let mut patterns = GitignoreBuilder::new(folder);
    for line in lines.lines() {
        _ = patterns.add_line(None, line);
    }
    patterns.build().ok()
}
