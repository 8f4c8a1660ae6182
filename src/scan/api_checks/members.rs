//! Methods, properties and class constants that are gone.

use super::{Break, instead, rule};
use crate::{
    api::{FRAMEWORK, PHP},
    kb::Level,
    php::{Flags, Key, Kind, Member, MemberKind, Node, Operator, Role},
    scan::{Scanner, is_distinctive, rules::Sought},
    semantic::{
        flow::MAX_LINKS,
        infer::member_kind,
        usage::Use,
        world::{ClassRef, Found, Lookup, World},
    },
};

impl<'a> Scanner<'a> {
    pub(super) fn check_member(&self, node: Node<'a>) -> Option<Break<'a>> {
        let Some((before, class, old)) = self.written_for(node) else {
            return self.unknown_receiver(node).or_else(|| self.gained_constructor(node));
        };
        old.owner.library()?;
        // The usual case: the name changed in some other class.
        let kept = self.target().lookup_on(class, node).found();
        if kept.is_some_and(|new| {
            new.member.params == old.member.params
                && new.member.flags == old.member.flags
                && !new.has(Flags::DEPRECATED)
                && !is_fake(new)
        }) {
            return None;
        }
        if self.target().class(class).is_some()
            && self.target().lineage(class).unknown.iter().any(|gone| before.class(*gone).is_some())
        {
            // The class names a parent or trait that is gone, which is reported there.
            return None;
        }
        let mut found = match self.reach(self.target(), before, node) {
            // A facade's fake keeps methods that the real thing has lost.
            Lookup::Found(new) if is_fake(new) && !is_fake(old) && !node.file.is_test() => {
                self.removed_member(node, before, class, old, Level::Error)
            }
            Lookup::Found(new) => self.changed_member(node, before, old, new),
            _ if old.has(Flags::VIRTUAL) && old.member.kind != MemberKind::Method => None,
            Lookup::Missing => self.removed_member(node, before, class, old, Level::Error),
            Lookup::ProbablyMissing => self.removed_member(node, before, class, old, Level::Warning),
            // Only a `__call` of the new release could answer, and nothing in its code names the method.
            Lookup::Unknown if old.has(Flags::CLOSED) && self.answers_by_itself(class) => {
                self.removed_member(node, before, class, old, Level::Warning)
            }
            Lookup::Unknown => None,
        }?;
        found.symbols.extend(aliases(before, class, old));
        Some(found)
    }

    /// What the node reaches in a world. Docblocks change without the objects changing, so the receiver may be of
    /// the classes that either world gives it.
    fn reach(&self, world: &World<'a>, before: &World<'a>, node: Node<'a>) -> Lookup<'a> {
        let classes = world.receiver(node).or(before.receiver(node)).classes();
        let lookups =
            classes.filter(|class| world.class_or_stand_in(*class).is_some()).map(|class| world.lookup_on(class, node));
        let certainty = |lookup: &Lookup| match lookup {
            Lookup::Found(_) => 0,
            Lookup::Unknown => 1,
            Lookup::ProbablyMissing => 2,
            Lookup::Missing => 3,
        };
        // Where the class itself is gone, its name is what gets reported, unless no class has the member any more.
        let is_named = node.receiver().is_some_and(|receiver| matches!(receiver.kind(), Kind::ClassName(_)));
        let is_extinct = || !is_named && !self.api.has_in_the_end(node.key());
        lookups.min_by_key(certainty).unwrap_or_else(|| if is_extinct() { Lookup::Missing } else { Lookup::Unknown })
    }

    /// Whether the class has a `__call` on the target, and sends no calls on to other classes.
    fn answers_by_itself(&self, class: Key) -> bool {
        let lineage = self.target().lineage(class);
        let handler = self.target().real(class, MemberKind::Method, const { Key::of("__call") });
        handler.is_some_and(|handler| handler.node().is_none())
            && !lineage.has_unknown_parent
            && lineage.links.iter().all(|link| link.class.header().forwards.is_empty())
    }

    fn removed_member(
        &self,
        node: Node<'a>,
        before: &World<'a>,
        class: Key,
        old: Found<'a>,
        level: Level,
    ) -> Option<Break<'a>> {
        let (kind, target) = (old.member.kind, self.target());
        let is_in_subclass = self.app.declarers(node.key()).iter().any(|&declarer| target.is_a(declarer, class));
        let is_by_name = node
            .receiver()
            .is_some_and(|receiver| matches!(receiver.kind(), Kind::ClassName(role) if role != Role::Own));
        let is_provided = match kind {
            MemberKind::Method => self.app.has_use(Use::Extension, node.key()),
            MemberKind::Property => node.parent().is_some_and(|parent| {
                parent.kind() == Kind::Isset
                    || (parent.kind() == Kind::Binary(Operator::Coalesce) && parent.child(0) == Some(node))
            }),
            _ => false,
        };
        if is_provided
            || (is_in_subclass && !is_by_name)
            || (node.kind() == Kind::New && target.real(class, kind, node.key()).is_none())
        {
            return None;
        }

        let stop = self.first_stop(|world| {
            self.reach(world, before, node).found().is_none_or(|found| is_fake(found) != is_fake(old))
        });
        let last = self.reach(&self.worlds[stop - 1], before, node).found().unwrap_or(old);
        let release = self.cause(old.owner.library(), stop);
        let receiver =
            before.class(class).filter(|class| class.library().is_some()).unwrap_or(old.owner).header().display_name();
        let name = format!("{receiver}::{}", kind.spell(&old.member.name.text));
        let message = match target.real(class, kind, node.key()) {
            Some(hidden) => format!("`{name}` is {} in {release}.", hidden.member.flags.visibility()),
            None => format!("`{name}` does not exist in {release}{}.", instead(last.member.replacement.as_deref())),
        };
        let (rule, level) = match kind {
            MemberKind::Constant => (rule::CONSTANT_REMOVED, level),
            MemberKind::Property => {
                let has_getter = target.real(class, MemberKind::Method, const { Key::of("__get") }).is_some();
                let may_work =
                    node.kind() == Kind::Property && (has_getter || self.app.has_use(Use::WrittenProperty, node.key()));
                (rule::PROPERTY_REMOVED, if may_work { Level::Warning } else { level })
            }
            _ if old.has(Flags::VIRTUAL) || self.may_reach_subclass(node, class) => {
                (rule::METHOD_REMOVED, Level::Warning)
            }
            _ => (rule::METHOD_REMOVED, level),
        };
        // What only a fake still had was gone from the real thing before.
        Some(Break { is_left_over: is_fake(old), ..Break::new(rule, old.symbol(), node, level, release, message) })
    }

    /// Whether only a declared type names the class of the receiver, and a subclass in its library still has the method.
    fn may_reach_subclass(&self, call: Node<'a>, class: Key) -> bool {
        let target = self.target();
        let Some(ClassRef::Api(base)) = target.class_or_stand_in(class) else { return false };
        let mut chain = std::iter::successors(call.receiver(), |link| link.resolved().receiver()).take(MAX_LINKS);
        let is_exact = chain.any(|link| {
            let link = link.resolved();
            matches!(link.kind(), Kind::This | Kind::ClassName(_))
                && target.value(link).classes().any(|made| target.is_a(made, class))
        });
        !is_exact
            && self.api.has_in_the_end(call.key())
            && target
                .api
                .subclasses(base)
                .any(|subclass| target.real(subclass.header.name.key, MemberKind::Method, call.key()).is_some())
    }

    fn changed_member(&self, node: Node<'a>, before: &World<'a>, old: Found<'a>, new: Found<'a>) -> Option<Break<'a>> {
        let library = new.owner.library()?;
        let is_comparable = node.is_call() && !old.has(Flags::VIRTUAL) && self.api.library(library).name != PHP;
        let callee =
            |world: &World<'a>| self.reach(world, before, node).found().filter(|found| !found.has(Flags::VIRTUAL));
        if is_comparable
            && let Some(found) = self.check_arguments(
                node,
                old.member,
                |world| Some(callee(world)?.member),
                &new.symbol(),
                Some(library),
            )
        {
            return Some(found);
        }
        if has_no_object(node) && old.has(Flags::STATIC) && old.forwarded_to.is_none() {
            let needs_object = |world: &World<'a>| {
                callee(world).is_some_and(|found| found.forwarded_to.is_none() && !found.has(Flags::STATIC))
            };
            if needs_object(self.target()) {
                let stop = self.first_stop(needs_object);
                let release = self.cause(Some(library), stop);
                let message = format!("`{}` is not static in {release}.", new.short_symbol(),);
                let rule = if node.is_call() { rule::METHOD_REMOVED } else { rule::PROPERTY_REMOVED };
                return Some(Break::new(rule, new.symbol(), node, Level::Error, release, message));
            }
        }
        if node.is_written() && new.has(Flags::READONLY) && !old.has(Flags::READONLY) {
            let stop = self.first_stop(|world| callee(world).is_some_and(|found| found.has(Flags::READONLY)));
            let release = self.cause(Some(library), stop);
            let message = format!("`{}` is readonly in {release}.", new.short_symbol(),);
            return Some(Break::new(rule::PROPERTY_REMOVED, new.symbol(), node, Level::Error, release, message));
        }
        self.deprecated_member(node)
    }

    /// `new Foo` of a class that had no constructor.
    fn gained_constructor(&self, node: Node<'a>) -> Option<Break<'a>> {
        let existed =
            || self.start().receiver(node).classes().all(|class| !self.start().lineage(class).has_unknown_parent);
        let (_, new) = (node.kind() == Kind::New && existed()).then(|| self.target().target(node))??;
        let library = new.owner.library().filter(|&library| self.api.library(library).name != PHP)?;
        self.check_arguments(
            node,
            &Member::default(),
            |world| Some(world.target(node)?.1.member),
            &new.symbol(),
            Some(library),
        )
    }

    fn deprecated_member(&self, node: Node<'a>) -> Option<Break<'a>> {
        let deprecated = |world: &World<'a>| world.target(node).filter(|(_, found)| found.has(Flags::DEPRECATED));
        let (class, found) = deprecated(self.target())?;
        let is_deprecated = |world: &World<'a>| deprecated(world).is_some();
        let mut deprecation = self.deprecation(
            node,
            found.symbol(),
            found.owner.library()?,
            found.member.replacement.as_deref(),
            is_deprecated,
        );
        deprecation.symbols.extend(aliases(self.target(), class, found));
        Some(deprecation)
    }

    /// A call on an object of unknown class, of a method that no class has on the target.
    fn unknown_receiver(&self, node: Node<'a>) -> Option<Break<'a>> {
        let (key, start) = (node.key(), self.start());
        // A guess is never an error.
        if node.kind() != Kind::MethodCall
            || self.rules.sought == Sought::Errors
            || self.changes.former_owners(key).next().is_none()
            || self.api.has_in_the_end(key)
            || !start.receiver(node).is_unknown_object()
            || start.is_on_foreign_object(node)
        {
            return None;
        }
        let owner = self.baselines().find_map(|world| {
            let mut owners =
                self.changes.former_owners(key).filter_map(|class| world.real(class, member_kind(node), key));
            let fits =
                |found: &Found| found.member.required_params() <= node.arguments().count() && self.is_used(found);
            owners.find(|found| found.member.flags.restriction() == 0 && !found.has(Flags::STATIC) && fits(found))
        })?;
        let lookup = |world: &World<'a>| world.lookup(owner.host, MemberKind::Method, key, node.written_name(), None);
        if self.app.has_use(Use::Extension, key)
            || (self.target().class(owner.host).is_some() && !matches!(lookup(self.target()), Lookup::Missing))
        {
            return None;
        }
        let is_likely = is_distinctive(&owner.member.name.text) && self.app.declarers(key).is_empty();
        // Code that runs today is no guess at what was gone before today.
        if !is_likely && lookup(start).found().is_none() {
            return None;
        }
        let stop = self.first_stop(|world| lookup(world).found().is_none());
        let release = self.cause(owner.owner.library(), stop);
        let message = format!(
            "If this is a `{}`: its `{}()` does not exist in {}{}.",
            owner.owner.header().name,
            owner.member.name,
            release,
            instead(owner.member.replacement.as_deref()),
        );
        let level = if is_likely { Level::Warning } else { Level::Note };
        let mut found = Break::new(rule::METHOD_REMOVED, owner.symbol(), node, level, release, message);
        found.hit.is_guess = true;
        Some(found)
    }

    /// Whether the app can be expected to hold objects of the member's library.
    fn is_used(&self, found: &Found) -> bool {
        found.owner.library().map(|library| self.api.library(library)).is_some_and(|library| {
            library.name == FRAMEWORK
                || library.releases.iter().any(|release| release.required_by.contains(&self.upgrade.from))
                || self.composer.requirement(&library.name).is_some()
        })
    }
}

/// Whether only a static member would do.
pub(super) fn has_no_object(node: Node) -> bool {
    let is_from_outside = node.receiver().is_some_and(|class| class.kind() == Kind::ClassName(Role::Expression));
    let is_in_static_method = || {
        let method = node.ancestors().find(|outer| outer.kind() == Kind::Method);
        let declared = method.and_then(|method| node.enclosing_class()?.member(MemberKind::Method, method.key()));
        declared.is_some_and(|method| method.flags.contains(Flags::STATIC))
    };
    match node.kind() {
        Kind::StaticCall => is_from_outside || is_in_static_method(),
        kind => kind == Kind::StaticProperty,
    }
}

pub(super) fn is_fake(found: Found) -> bool {
    found.owner.header().name.text.contains("\\Fakes\\")
}

/// The other names by which a rule may mean a member: on the class that the code used, or one of its ancestors.
pub(super) fn aliases(world: &World, class: Key, found: Found) -> Vec<String> {
    let member = found.member.kind.spell(&found.member.name.text);
    let (kind, name) = (found.member.kind, &found.member.name);
    let has_it = |class| {
        world
            .declared(class, kind, name.key)
            .or_else(|| world.lookup(class, kind, name.key, &name.text, None).found())
            .is_some()
    };
    let links =
        [Some(class), found.forwarded_to].into_iter().flatten().flat_map(|class| world.lineage(class).links.clone());
    links
        .filter(|link| link.class.library().is_some() && has_it(link.class.key()))
        .map(|link| format!("{}::{member}", link.class.header().name))
        .collect()
}
