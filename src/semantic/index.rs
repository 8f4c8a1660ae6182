//! What the app declares, across all its files.

use std::{collections::VecDeque, sync::OnceLock};

use rustc_hash::FxHashSet;

use super::{
    reads,
    reads::{EVERYTHING, PATHS},
    usage::Use,
    world::MAX_LINKS,
};
use crate::{
    api::Api,
    php::{Class, ClassKind, Flags, Key, KeyMap, KeySet, Kind, Member, MemberKind, Name, Node, PhpFile},
    project::Sources,
};

#[derive(Clone, Copy)]
pub struct AppClass<'a> {
    pub file: &'a PhpFile,
    pub class: &'a Class,
}

impl<'a> AppClass<'a> {
    pub fn node(self) -> Node<'a> {
        self.file.node(self.class.node)
    }
}

pub struct AppIndex<'a> {
    pub sources: &'a Sources,
    files: Vec<&'a PhpFile>,
    classes: KeyMap<AppClass<'a>>,
    globals: KeyMap<(&'a PhpFile, &'a Member)>,
    /// Root aliases such as `DB`, with the class that each stands for.
    aliases: KeyMap<Name>,
    /// The classes that name each parent, interface and trait.
    children: OnceLock<KeyMap<Vec<AppClass<'a>>>>,
    /// The classes that declare each method or property.
    declarers: OnceLock<KeyMap<Vec<Key>>>,
    /// `config/`, unless the app keeps those files elsewhere.
    pub config_folder: &'a str,
    config: OnceLock<KeyMap<Node<'a>>>,
    /// One for each kind of use.
    uses: [OnceLock<KeySet>; Use::ALL.len()],
}

/// How the names start that a string is taken to mean a class by, although they have no namespace.
pub const UNQUALIFIED_CLASSES: &str = "Swift_";
const FACADES: &str = r"Illuminate\Support\Facades\";
const OTHER_ALIASES: [&str; 6] = ["Arr", "Benchmark", "Js", "Number", "Str", "Uri"];

impl<'a> AppIndex<'a> {
    pub fn new(api: &Api, sources: &'a Sources) -> Self {
        let files: Vec<&PhpFile> = sources.files.iter().map(AsRef::as_ref).filter(|file| !is_stub(api, file)).collect();
        let (classes, globals, aliases, children, declarers, config, uses) = Default::default();
        let config_folder = config_folder(&files);
        let mut index =
            Self { sources, files, classes, globals, aliases, children, declarers, config_folder, config, uses };
        for &file in &index.files {
            for class in &file.classes {
                index.classes.entry(class.name.key).or_insert(AppClass { file, class });
            }
            for global in &file.globals {
                index.globals.entry(global.name.key).or_insert((file, global));
            }
        }

        let facades = api.classes_under(FACADES).map(|name| (Key::of(&name[FACADES.len()..]), Name::new(name)));
        let others = OTHER_ALIASES.map(|short| (Key::of(short), Name::new(format!(r"Illuminate\Support\{short}"))));
        let configured = index.config("app.aliases").into_iter().flat_map(Node::subtree).flat_map(Node::items);
        let configured =
            configured.filter_map(|(alias, class)| Some((Key::of(alias?.string()?), Name::new(class_name_in(class)?))));
        // Laravel lets a package's alias win, so a copy of an older one in the config does no harm.
        let configured = configured.filter(|alias| api.aliases().all(|known| known != *alias));
        index.aliases = facades
            .chain(others)
            .chain(api.aliases())
            .chain([(Key::of("Eloquent"), Name::new(r"Illuminate\Database\Eloquent\Model"))])
            .chain(configured)
            .collect();
        index
    }

    /// The files to scan: all but generated stubs.
    pub fn files(&self) -> &[&'a PhpFile] {
        reads::note(EVERYTHING);
        &self.files
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        reads::note(PATHS);
        self.files.iter().map(|file| file.path.as_str())
    }

    /// All files, for a caller that keeps only those about a topic. It is asked again only when one of those changes.
    pub fn files_under(&self, topic: Key) -> impl Iterator<Item = &'a PhpFile> {
        reads::note(topic);
        self.files.iter().copied()
    }

    /// The files that have a node with this name, and a few more.
    pub fn files_naming(&self, key: Key) -> impl Iterator<Item = &'a PhpFile> {
        reads::note(reads::uses_of(key));
        self.files.iter().copied().filter(move |file| file.may_name(key))
    }

    pub fn nodes_named(&self, key: Key) -> impl Iterator<Item = Node<'a>> {
        self.files_naming(key).flat_map(move |file| file.nodes_named(key))
    }

    pub fn class(&self, key: Key) -> Option<AppClass<'a>> {
        reads::note(key);
        self.classes.get(&key).copied()
    }

    pub fn global(&self, kind: MemberKind, key: Key) -> Option<(&'a PhpFile, &'a Member)> {
        reads::note(key);
        self.globals.get(&key).copied().filter(|(_, member)| member.kind == kind)
    }

    /// A class of the app with its traits and parents, as far as they are the app's own.
    pub fn ancestry(&self, class: Key) -> Vec<AppClass<'a>> {
        let (mut found, mut next) = (Vec::<AppClass>::new(), vec![class]);
        while let Some(key) = next.pop().filter(|_| found.len() < MAX_LINKS) {
            let is_new = |key| found.iter().all(|known| known.class.name.key != key);
            if let Some(ancestor) = self.class(key).filter(|_| is_new(key)) {
                next.extend(ancestor.class.parent.iter().chain(&ancestor.class.traits).map(|name| name.key));
                found.push(ancestor);
            }
        }
        found
    }

    /// The declaration of a member that a class of the app has from the app's own code.
    pub fn member(&self, class: Key, kind: MemberKind, key: Key) -> Option<Node<'a>> {
        self.ancestry(class).into_iter().find_map(|ancestor| {
            let member = ancestor
                .file
                .member(ancestor.class, kind, key)
                .filter(|member| !member.flags.contains(Flags::VIRTUAL))?;
            Some(ancestor.file.node(member.node))
        })
    }

    /// The class behind a root alias; any other name as it is.
    pub fn unalias(&self, key: Key) -> Key {
        self.aliased(key).map_or(key, |class| class.key)
    }

    fn aliased(&self, alias: Key) -> Option<&Name> {
        reads::note(alias);
        self.aliases.get(&alias).filter(|_| !self.classes.contains_key(&alias))
    }

    /// The class that a name or an alias means, or a string that can be nothing but the name of one.
    pub fn class_meant<'s>(&'s self, node: Node<'s>) -> Option<&'s str> {
        match node.kind() {
            Kind::ClassName(_) => self.aliased(node.key()).or(node.name()).map(|class| class.text.as_str()),
            _ => class_in_string(node.string()?),
        }
    }

    pub(crate) fn aliases(&self) -> &KeyMap<Name> {
        &self.aliases
    }

    /// The classes that use a trait, directly or through other traits, but not their subclasses.
    pub fn trait_users(&self, name: Key) -> impl Iterator<Item = Key> {
        let is_trait = self.class(name).is_some_and(|used| used.class.kind == ClassKind::Trait);
        // Each trait of a long chain would otherwise follow all the rest.
        let mut allowance = 0..MAX_LINKS;
        let leads_on = move |class: &Class| class.kind == ClassKind::Trait && allowance.next().is_some();
        let users = self.below(is_trait.then_some(name), |_| true, leads_on);
        users.filter(|user| user.class.kind != ClassKind::Trait).map(|user| user.class.name.key)
    }

    /// The classes that name this one as their parent, interface or trait.
    pub fn children_of(&self, class: Key) -> &[AppClass<'a>] {
        reads::note(reads::uses_of(class));
        let all = || {
            let mut children: KeyMap<Vec<AppClass>> = KeyMap::default();
            for &file in &self.files {
                for class in &file.classes {
                    for name in class.parent.iter().chain(&class.traits).chain(&class.interfaces) {
                        children.entry(name.key).or_default().push(AppClass { file, class });
                    }
                }
            }
            children
        };
        self.children.get_or_init(all).get(&class).map_or(&[], Vec::as_slice)
    }

    /// The classes that extend, implement or use this one, at any depth.
    pub fn descendants(&self, class: Key) -> Vec<AppClass<'a>> {
        self.descendants_while(class, |_| true)
    }

    /// The same without those that fail a test, and all below them.
    pub fn descendants_while(&self, class: Key, passes: impl Fn(&Class) -> bool) -> Vec<AppClass<'a>> {
        self.below(Some(class), passes, |_| true).collect()
    }

    /// Each class that passes once, and in turn those below each that `leads_on`.
    fn below(
        &self,
        class: Option<Key>,
        passes: impl Fn(&Class) -> bool,
        mut leads_on: impl FnMut(&Class) -> bool,
    ) -> impl Iterator<Item = AppClass<'a>> {
        let (mut seen, mut pending, mut children) = (KeySet::from_iter(class), Vec::from_iter(class), [].iter());
        std::iter::from_fn(move || {
            loop {
                let is_new = |child: &&AppClass| passes(child.class) && seen.insert(child.class.name.key);
                if let Some(&child) = children.find(is_new) {
                    pending.extend(leads_on(child.class).then_some(child.class.name.key));
                    return Some(child);
                }
                children = self.children_of(pending.pop()?).iter();
            }
        })
    }

    pub fn declarers(&self, member: Key) -> &[Key] {
        reads::note(member);
        let all = || {
            let mut declarers: KeyMap<Vec<Key>> = KeyMap::default();
            for class in self.files.iter().flat_map(|file| &file.classes) {
                for member in class.members.iter().filter(|member| !member.flags.contains(Flags::VIRTUAL)) {
                    declarers.entry(member.name.key).or_default().push(class.name.key);
                }
            }
            declarers
        };
        self.declarers.get_or_init(all).get(&member).map_or(&[], Vec::as_slice)
    }

    pub fn file(&self, path: &str) -> Option<&'a PhpFile> {
        reads::note(Key::exact(path));
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| self.files[index])
    }

    /// The expression that a config file gives for a key such as `mail.from.address`.
    pub fn config(&self, key: &str) -> Option<Node<'a>> {
        reads::note(reads::config_of(key));
        self.config.get_or_init(|| config_values(&self.files, self.config_folder)).get(&Key::exact(key)).copied()
    }

    /// Whether any of the app's code uses the name in this way.
    pub(crate) fn has_use(&self, how: Use, name: Key) -> bool {
        reads::note(name);
        let all = || self.files.iter().flat_map(|file| how.names_in(self, file)).collect();
        self.uses[how as usize].get_or_init(all).contains(&name)
    }

    /// What a file adds to the tables that are looked up by a member's or a class's name, each with that name.
    pub(crate) fn contributions(&self, file: &PhpFile) -> FxHashSet<(Contribution, Key)> {
        let uses =
            Use::ALL.into_iter().flat_map(|how| how.names_in(self, file).into_iter().map(move |name| (how, name)));
        let members = file.classes.iter().flat_map(|class| {
            class.members.iter().map(|member| {
                (Contribution::Member(class.name.key, member.flags.contains(Flags::VIRTUAL)), member.name.key)
            })
        });
        uses.map(|(how, name)| (Contribution::Use(how), name)).chain(members).collect()
    }

    /// These classes, with all that inherit from them or stand for them.
    pub(crate) fn with_descendants(&self, mut classes: KeySet) -> KeySet {
        let mut aliases: KeyMap<Vec<Key>> = KeyMap::default();
        self.aliases.iter().for_each(|(alias, class)| aliases.entry(class.key).or_default().push(*alias));
        let mut pending: Vec<Key> = classes.iter().copied().collect();
        while let Some(class) = pending.pop() {
            let children = self.children_of(class).iter().map(|child| child.class.name.key);
            let heirs = children.chain(aliases.get(&class).into_iter().flatten().copied());
            pending.extend(heirs.filter(|heir| classes.insert(*heir)));
        }
        classes
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Contribution {
    Use(Use),
    /// The class that has it, and whether only in its docblock.
    Member(Key, bool),
}

/// The class in a text that can be nothing but the name of one.
pub fn class_in_string(text: &str) -> Option<&str> {
    // Most strings are prose, which this turns away at the first byte or at the first blank.
    let name = text.trim_start_matches('\\');
    name.starts_with(|first: char| first.is_ascii_uppercase()).then_some(())?;
    let length = name.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_\\".contains(byte)).count();
    // A middleware has its arguments after a colon, and an action its method after an `@`.
    let (name, rest) = name.split_at(length);
    let is_name = rest.is_empty() || (rest.starts_with([':', '@']) && !rest.contains(' '));
    (is_name && (name.contains('\\') || name.starts_with(UNQUALIFIED_CLASSES)) && !name.ends_with('\\')).then_some(name)
}

/// The class of `Foo::class` or `'Foo'`.
pub fn class_named_by(node: Node) -> Option<Key> {
    class_name_in(node).map(Key::of)
}

fn class_name_in(node: Node<'_>) -> Option<&str> {
    let literal = || node.string().map(|name| name.trim_start_matches('\\'));
    node.named_class().and_then(Node::name).map(|name| name.text.as_str()).or_else(literal)
}

fn config_folder<'a>(files: &[&'a PhpFile]) -> &'a str {
    let has = |path: String| files.binary_search_by(|file| file.path.cmp(&path)).is_ok();
    let mut folders = files
        .iter()
        .filter_map(|file| file.path.strip_suffix("database.php"))
        .filter(|folder| has(format!("{folder}app.php")));
    folders.next().filter(|_| !has("config/app.php".to_owned())).unwrap_or("config/")
}

/// Arrays that hold one another through variables could otherwise unfold without end.
const MAX_CONFIG_KEYS: usize = 200_000;

/// What the config files return, by dotted key. A file in a sub-folder counts too, as it does for Laravel.
fn config_values<'a>(files: &[&'a PhpFile], folder: &str) -> KeyMap<Node<'a>> {
    let returned = files.iter().filter_map(|file| {
        let name = file.path.strip_prefix(folder)?.strip_suffix(".php")?.replace('/', ".");
        Some((name, file.root().children().filter(|node| node.kind() == Kind::Return).last()?.child(0)?))
    });
    let (mut pending, mut values) = (returned.collect::<VecDeque<_>>(), KeyMap::default());
    while let Some((key, value)) = pending.pop_front().filter(|_| values.len() + pending.len() < MAX_CONFIG_KEYS) {
        let value = value.resolved();
        pending.extend(value.items().filter_map(|(part, inner)| Some(([&key, ".", part?.string()?].concat(), inner))));
        values.insert(Key::exact(&key), value);
    }
    values
}

/// A file that declares several of the libraries' classes was generated for an editor, and never runs.
fn is_stub(api: &Api, file: &PhpFile) -> bool {
    file.classes.iter().filter(|class| api.has_ever_had(class.name.key)).nth(1).is_some()
}
