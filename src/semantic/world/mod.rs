//! The app's classes together with one installation's, as PHP would see them.

mod lookup;
mod subtyping;

use std::{
    cell::{OnceCell, RefCell},
    ops::Range,
    rc::Rc,
};

use rustc_hash::FxHashMap;

pub use self::{
    lookup::{Found, Lookup},
    subtyping::TypeIn,
};
use super::{
    index::{AppClass, AppIndex},
    infer::Memo,
    reads,
};
use crate::{
    api::{ApiClass, Installed},
    php::{Builtin, Class, ClassKind, Flags, Key, KeyMap, Member, MemberKind, PhpFile},
};

#[derive(Clone, Copy)]
pub enum ClassRef<'a> {
    App(AppClass<'a>),
    Api(ApiClass<'a>),
}

impl<'a> ClassRef<'a> {
    pub fn header(self) -> &'a Class {
        match self {
            Self::App(app) => app.class,
            Self::Api(api) => api.header,
        }
    }

    pub fn key(self) -> Key {
        self.header().name.key
    }

    /// The position of the class's library in the model; none for the app's own.
    pub fn library(self) -> Option<usize> {
        match self {
            Self::App(_) => None,
            Self::Api(api) => Some(api.library),
        }
    }

    /// A member that the class itself declares.
    pub fn member(self, kind: MemberKind, key: Key) -> Option<&'a Member> {
        match self {
            Self::App(app) => app.file.member(app.class, kind, key),
            Self::Api(api) => api.member(kind, key),
        }
    }

    pub fn own_keys(self) -> Vec<(MemberKind, Key)> {
        match self {
            Self::App(app) => app.class.members.iter().map(|member| (member.kind, member.name.key)).collect(),
            Self::Api(api) => api.member_keys().collect(),
        }
    }

    pub fn abstract_members(self) -> Vec<&'a Member> {
        match self {
            Self::App(app) => {
                app.class.members.iter().filter(|member| member.flags.contains(Flags::ABSTRACT)).collect()
            }
            Self::Api(api) => api.abstract_members().collect(),
        }
    }
}

/// A class or trait among a class's ancestors.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub class: ClassRef<'a>,
    /// The class that `self` means there: for a trait, the one that uses it.
    pub host: Key,
}

#[derive(Default)]
pub struct Lineage<'a> {
    /// In the order in which PHP looks for a member: the class, its traits, its parent and so on; interfaces last.
    pub links: Vec<Link<'a>>,
    /// For a class of the app, the links that are the lineage of its nearest parent from a library.
    from_library: Range<usize>,
    /// Ancestors that neither the app nor the model declares.
    pub unknown: Vec<Key>,
    pub has_unknown_parent: bool,
    pub has_unknown_trait: bool,
    /// Those of the links and of the unknown, side by side, since nearly every step of inference searches them.
    keys: Vec<Key>,
    forwarders: OnceCell<Vec<&'a Class>>,
}

impl<'a> Lineage<'a> {
    /// The ancestors that send calls on, or answer them by a prefix. An interface's usual class says nothing about its
    /// other classes.
    fn forwarders(&self) -> &[&'a Class] {
        self.forwarders.get_or_init(|| {
            let headers = self.links.iter().map(|link| link.class.header());
            let is_interface = |header: &Class| header.kind == ClassKind::Interface;
            let through_interface = headers.clone().next().is_some_and(is_interface);
            let forwarders = headers.filter(|header| !header.forwards.is_empty() || !header.magic_prefixes.is_empty());
            forwarders.filter(|header| through_interface || !is_interface(header)).collect()
        })
    }

    fn inherit(&mut self, parent: &Self) {
        self.from_library = self.links.len()..self.links.len() + parent.links.len();
        self.links.reserve_exact(parent.links.len());
        self.links.extend(&parent.links);
        self.unknown.extend(&parent.unknown);
        self.keys.extend(&parent.keys);
        self.has_unknown_parent |= parent.has_unknown_parent;
        self.has_unknown_trait |= parent.has_unknown_trait;
    }

    fn add(&mut self, class: ClassRef<'a>, host: Key) {
        self.links.push(Link { class, host });
        self.keys.push(class.key());
    }

    fn add_unknown(&mut self, class: Key) {
        self.unknown.push(class);
        self.keys.push(class);
    }

    pub fn contains(&self, class: Key) -> bool {
        self.keys.contains(&class)
    }
}

/// A hierarchy with more classes, traits and interfaces than this counts as having an unknown parent.
pub(super) const MAX_LINKS: usize = 256;

const MAX_LINEAGES: usize = 1500;
const MAX_DECLARED: usize = 6000;

/// What Laravel makes of the app, as far as types go.
pub trait Conventions {
    /// What PHP gets when it reads the column without a cast.
    fn column_type(&self, table: &str, column: &str) -> Option<Builtin>;

    /// The app's classes that render a view, or one that includes it.
    fn renderers(&self, view: &PhpFile) -> Vec<Key>;
}

/// One thread's view: the caches are not shared.
pub struct World<'a> {
    pub api: Installed<'a>,
    pub app: &'a AppIndex<'a>,
    pub(super) conventions: &'a dyn Conventions,
    lineages: RefCell<KeyMap<Rc<Lineage<'a>>>>,
    declared: RefCell<FxHashMap<(Key, MemberKind, Key), Option<Found<'a>>>>,
    /// By the class, the method and how much further it may be forwarded.
    forwarded: RefCell<FxHashMap<(Key, Key, usize), Lookup<'a>>>,
    pub(super) memo: Memo<'a>,
}

impl<'a> World<'a> {
    pub fn new(api: Installed<'a>, app: &'a AppIndex<'a>, conventions: &'a dyn Conventions) -> Self {
        let (lineages, declared, forwarded, memo) = Default::default();
        Self { api, app, conventions, lineages, declared, forwarded, memo }
    }

    /// Call between files. Most classes matter to a few files only, so the caches need not grow with the app.
    pub fn start_file(&self) {
        self.forget_values();
        if self.lineages.borrow().len() > MAX_LINEAGES || self.declared.borrow().len() > MAX_DECLARED {
            self.lineages.borrow_mut().clear();
            self.declared.borrow_mut().clear();
            self.forwarded.borrow_mut().clear();
        }
    }

    /// A library's class wins over the app's copy; the app's stands in once the library's is gone.
    pub fn class(&self, key: Key) -> Option<ClassRef<'a>> {
        let find = |key| self.api.class(key).map(ClassRef::Api).or_else(|| self.app.class(key).map(ClassRef::App));
        find(key).or_else(|| find(self.app.unalias(key)))
    }

    /// The class, or what it is called here: code is judged alike before and after it takes a moved class's new name.
    pub fn class_or_stand_in(&self, key: Key) -> Option<ClassRef<'a>> {
        self.class(key).or_else(|| self.api.successor(key).or_else(|| self.api.predecessor(key)).map(ClassRef::Api))
    }

    pub fn lineage(&self, key: Key) -> Rc<Lineage<'a>> {
        reads::note(key);
        if let Some(known) = self.lineages.borrow().get(&key) {
            return known.clone();
        }
        let lineage = Rc::new(self.trace(self.class_or_stand_in(key), key));
        self.lineages.borrow_mut().insert(key, lineage.clone());
        lineage
    }

    pub fn is_a(&self, class: Key, ancestor: Key) -> bool {
        class == ancestor || self.lineage(class).contains(ancestor)
    }

    fn trace(&self, first: Option<ClassRef<'a>>, key: Key) -> Lineage<'a> {
        let mut lineage = Lineage::default();
        let mut next = Some((first, key));
        while let Some((class, key)) = next {
            let Some(class) = class.filter(|_| !lineage.contains(key) && lineage.links.len() < MAX_LINKS) else {
                lineage.add_unknown(key);
                lineage.has_unknown_parent = true;
                break;
            };
            if class.library().is_some() && first.is_some_and(|first| first.library().is_none()) {
                lineage.inherit(&self.lineage(key));
                break;
            }
            self.add_with_traits(&mut lineage, class, class.key());
            next = class.header().parent.as_ref().map(|parent| (self.class_or_stand_in(parent.key), parent.key));
        }
        let mut position = 0;
        while let Some(link) = lineage.links.get(position).copied().filter(|_| position < MAX_LINKS) {
            let is_traced = lineage.from_library.contains(&position);
            for name in link.class.header().interfaces.iter().filter(|_| !is_traced) {
                match self.class_or_stand_in(name.key) {
                    _ if lineage.contains(name.key) => {}
                    Some(class) => lineage.add(class, class.key()),
                    None => lineage.add_unknown(name.key),
                }
            }
            position += 1;
        }
        let is_interface = first.is_some_and(|class| class.header().kind == ClassKind::Interface);
        lineage.has_unknown_parent |= is_interface && !lineage.unknown.is_empty();
        lineage
    }

    fn add_with_traits(&self, lineage: &mut Lineage<'a>, class: ClassRef<'a>, host: Key) {
        lineage.add(class, host);
        // A syntax error may have swallowed any of its members.
        lineage.has_unknown_trait |= matches!(class, ClassRef::App(app) if app.file.problem.is_some());
        for name in class.header().traits.iter().take(MAX_LINKS) {
            let is_repeated = lineage.links.iter().any(|link| link.host == host && link.class.key() == name.key);
            match self.class_or_stand_in(name.key).filter(|used| used.header().kind == ClassKind::Trait) {
                _ if is_repeated => {}
                Some(used) if lineage.links.len() < MAX_LINKS => self.add_with_traits(lineage, used, host),
                _ => {
                    lineage.add_unknown(name.key);
                    lineage.has_unknown_trait = true;
                }
            }
        }
    }
}
