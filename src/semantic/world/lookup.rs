//! Finds the member that a use of a name reaches.

use std::cell::Cell;

use super::{ClassRef, Lineage, Link, World};
use crate::{
    api::format::MACROS,
    php::{ClassKind, Flags, Key, Member, MemberKind, Node, TraitRule},
    semantic::{
        names::{CONSTRUCTOR, MACROABLE},
        reads,
    },
};

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub member: &'a Member,
    /// The class or trait that declares the member.
    pub owner: ClassRef<'a>,
    /// The class that `self` means there.
    pub host: Key,
    /// The class that the call was forwarded to, if it was.
    pub forwarded_to: Option<Key>,
}

impl<'a> Found<'a> {
    pub fn new(link: Link<'a>, member: &'a Member) -> Self {
        Self { member, owner: link.class, host: link.host, forwarded_to: None }
    }

    pub fn has(self, flags: Flags) -> bool {
        self.member.flags.intersects(flags)
    }

    /// The declaration, if it is the app's.
    pub fn node(self) -> Option<Node<'a>> {
        let ClassRef::App(app) = self.owner else { return None };
        Some(app.file.node(self.member.node))
    }

    /// `Illuminate\Support\Str::slug()`.
    pub fn symbol(self) -> String {
        format!(
            "{}::{}",
            self.owner.header().name.text.trim_end_matches(MACROS),
            self.member.kind.spell(&self.member.name.text)
        )
    }

    /// `Str::slug()`.
    pub fn short_symbol(self) -> String {
        format!("{}::{}", self.owner.header().display_name(), self.member.kind.spell(&self.member.name.text))
    }
}

#[derive(Clone, Copy)]
pub enum Lookup<'a> {
    Found(Found<'a>),
    Missing,
    /// Not found, but a trait from outside the app and the model could have it.
    ProbablyMissing,
    /// An unknown parent or a `__call` may answer for any name.
    Unknown,
}

impl<'a> Lookup<'a> {
    pub fn found(self) -> Option<Found<'a>> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

/// Facade, manager, driver, builder: no real chain of forwards is longer.
const MAX_FORWARDS: usize = 5;
/// How many classes one question is forwarded to in all, since those that name one another multiply the ways.
const MAX_TARGETS: usize = 500;

/// How much further a call may be forwarded.
#[derive(Clone, Copy)]
struct Reach<'c> {
    depth: usize,
    targets: &'c Cell<usize>,
}

impl Reach<'_> {
    fn further(self) -> Option<Self> {
        self.targets.set(self.targets.get().checked_sub(1)?);
        Some(Self { depth: self.depth - 1, ..self })
    }
}

impl<'a> World<'a> {
    /// The member that a class declares or inherits. One that only a docblock tag names comes last.
    pub fn declared(&self, class: Key, kind: MemberKind, key: Key) -> Option<Found<'a>> {
        reads::note(class);
        if let Some(known) = self.declared.borrow().get(&(class, kind, key)) {
            return *known;
        }
        let found = self.search(&self.lineage(class), kind, key, true);
        self.declared.borrow_mut().insert((class, kind, key), found);
        found
    }

    /// The member as PHP's own rules of inheritance see it, without docblock tags.
    pub fn real(&self, class: Key, kind: MemberKind, key: Key) -> Option<Found<'a>> {
        self.declared(class, kind, key).filter(|found| !found.has(Flags::VIRTUAL))
    }

    fn search(&self, lineage: &Lineage<'a>, kind: MemberKind, key: Key, follow_aliases: bool) -> Option<Found<'a>> {
        let (Lineage { links, from_library, .. }, mut fallback, mut skipped) = (lineage, None::<Found>, 0..0);
        for (position, &link) in links.iter().enumerate() {
            // Many classes of an app share this parent, whose answer is known after the first.
            if position == from_library.start && !from_library.is_empty() {
                match self.declared(link.host, kind, key) {
                    Some(found) if !found.has(Flags::VIRTUAL | Flags::ABSTRACT) => return Some(found),
                    Some(_) => {}
                    None => skipped = from_library.clone(),
                }
            }
            if skipped.contains(&position) {
                continue;
            }
            let rules = || links[..position].iter().flat_map(|earlier| &earlier.class.header().trait_rules);
            let is_excluded = |rule: &TraitRule| matches!(rule, TraitRule::Exclude { from, method } if method.key == key && from.key == link.class.key());
            let declared = link.class.member(kind, key).filter(|_| !rules().any(is_excluded));
            let aliased = || self.aliased(link, key).filter(|_| follow_aliases && kind == MemberKind::Method);
            let Some(found) = declared.map(|member| Found::new(link, member)).or_else(aliased) else { continue };
            let yields = found.has(Flags::VIRTUAL)
                || (found.has(Flags::ABSTRACT) && link.class.header().kind == ClassKind::Trait);
            if !yields {
                return Some(found);
            }
            if fallback.is_none_or(|earlier| earlier.has(Flags::VIRTUAL) && !found.has(Flags::VIRTUAL)) {
                fallback = Some(found);
            }
        }
        fallback
    }

    fn aliased(&self, link: Link<'a>, key: Key) -> Option<Found<'a>> {
        let class = link.class.header();
        class.trait_rules.iter().find_map(|rule| match rule {
            TraitRule::Alias { from, method, alias } if alias.key == key => {
                let traits = if from.is_some() { from.as_slice() } else { &class.traits };
                let in_trait = |name| self.search(&self.lineage(name), MemberKind::Method, method.key, false);
                traits.iter().find_map(|name| in_trait(name.key)).map(|found| Found { host: link.host, ..found })
            }
            _ => None,
        })
    }

    /// What `$object->name()`, `Class::name()` or the like reaches from code inside the class `caller`.
    pub fn lookup(&self, class: Key, kind: MemberKind, key: Key, written: &str, caller: Option<Key>) -> Lookup<'a> {
        self.lookup_within(
            class,
            kind,
            (key, written),
            caller,
            Reach { depth: MAX_FORWARDS, targets: &Cell::new(MAX_TARGETS) },
        )
    }

    fn lookup_within(
        &self,
        class: Key,
        kind: MemberKind,
        name: (Key, &str),
        caller: Option<Key>,
        reach: Reach,
    ) -> Lookup<'a> {
        if let Some(found) = self.declared(class, kind, name.0).filter(|found| self.can_access(*found, caller)) {
            return Lookup::Found(found);
        }
        let lineage = self.lineage(class);
        let mut outcome = match () {
            () if lineage.has_unknown_parent => Lookup::Unknown,
            () if lineage.has_unknown_trait => Lookup::ProbablyMissing,
            () => Lookup::Missing,
        };
        if kind != MemberKind::Method || name.0 == CONSTRUCTOR {
            return outcome;
        }

        if let Some((host, block, member)) = self.api.macro_on(|host| lineage.contains(host), name.0) {
            return Lookup::Found(Found { member, owner: ClassRef::Api(block), host, forwarded_to: None });
        }
        for header in lineage.forwarders() {
            for target in header.forwards.iter().filter(|target| reach.depth > 0 && self.class(target.key).is_some()) {
                let Some(reach) = reach.further() else { return Lookup::Unknown };
                match self.forward(target.key, name, reach) {
                    Lookup::Found(found) => {
                        return Lookup::Found(Found { forwarded_to: found.forwarded_to.or(Some(target.key)), ..found });
                    }
                    Lookup::Unknown => outcome = Lookup::Unknown,
                    _ => {}
                }
            }
            if header.magic_prefixes.iter().any(|prefix| name.1.starts_with(&**prefix)) {
                outcome = Lookup::Unknown;
            }
        }
        let is_unstudied =
            |found: Found| found.owner.key() != MACROABLE && !found.owner.header().flags.contains(Flags::CLOSED);
        let handlers = const { [Key::of("__call"), Key::of("__callStatic")] };
        if handlers.into_iter().find_map(|handler| self.real(class, kind, handler)).is_some_and(is_unstudied) {
            return Lookup::Unknown;
        }
        outcome
    }

    /// What a library's class answers is the same for all that forward to it, such as every model.
    fn forward(&self, target: Key, name: (Key, &str), reach: Reach) -> Lookup<'a> {
        let look_up = |reach: Reach| self.lookup_within(target, MemberKind::Method, name, None, reach);
        let question = (target, Key::exact(name.1), reach.depth);
        if let Some(known) = self.forwarded.borrow().get(&question) {
            return *known;
        }
        if self.class(target).and_then(ClassRef::library).is_none() {
            return look_up(reach);
        }
        let answer = look_up(Reach { targets: &Cell::new(MAX_TARGETS), ..reach });
        self.forwarded.borrow_mut().insert(question, answer);
        answer
    }

    fn can_access(&self, found: Found, caller: Option<Key>) -> bool {
        let is_trait = |key| self.class(key).is_some_and(|class| class.header().kind == ClassKind::Trait);
        found.member.flags.restriction() == 0
            || caller.is_some_and(|caller| {
                caller == found.host
                    || is_trait(caller)
                    || (found.has(Flags::PROTECTED) && (self.is_a(caller, found.host) || self.is_a(found.host, caller)))
            })
    }

    /// Whether the class is, or forwards its calls to, an `ancestor`: the `DB` facade acts as a `Connection`.
    pub fn acts_as(&self, class: Key, ancestor: Key) -> bool {
        self.acts_within(class, ancestor, Reach { depth: MAX_FORWARDS, targets: &Cell::new(MAX_TARGETS) })
    }

    fn acts_within(&self, class: Key, ancestor: Key, reach: Reach) -> bool {
        let lineage = self.lineage(class);
        let targets = lineage.forwarders().iter().flat_map(|header| &header.forwards);
        class == ancestor
            || lineage.contains(ancestor)
            || (reach.depth > 0
                && targets
                    .map_while(|target| Some((target.key, reach.further()?)))
                    .any(|(target, reach)| self.acts_within(target, ancestor, reach)))
    }
}
