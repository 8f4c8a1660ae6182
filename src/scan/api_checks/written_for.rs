//! Which release a use of a member was written for. An audit of the app's own version looks back at earlier ones.

use super::{
    arguments::refuses_call,
    members::{has_no_object, is_fake},
};
use crate::{
    php::{Flags, Key, Kind, Node, Origin},
    scan::Scanner,
    semantic::{
        flow::MAX_LINKS,
        world::{ClassRef, Found, World},
    },
};

/// A world, the class that the receiver has there, and the member that a use reaches on it.
type Reached<'s, 'a> = (&'s World<'a>, Key, Found<'a>);

impl<'a> Scanner<'a> {
    /// None for a use that reaches nothing, or for a `new` that was written before its class had a constructor.
    pub(super) fn written_for(&self, node: Node<'a>) -> Option<Reached<'_, 'a>> {
        let reached = |world| World::target(world, node).map(|(class, found)| (world, class, found));
        let Some(present @ (start, class, found)) = reached(self.start()) else {
            let is_worth_a_look = self.upgrade.start() == 0 || self.may_be_left_over(node);
            return is_worth_a_look.then(|| self.known_worlds().skip(1).find_map(reached))?;
        };
        if self.upgrade.start() == 0 || !refuses(start, node, found) {
            return Some(present);
        }
        let accepting = self.baselines().filter_map(reached).find(|(world, _, found)| !refuses(world, node, *found));
        let lacks_it = |world: &World<'a>| world.class(class).is_some() && world.target(node).is_none();
        let had_no_constructor = node.kind() == Kind::New && self.baselines().any(lacks_it);
        accepting.or((!had_no_constructor).then_some(present))
    }

    /// Whether an earlier release may know what a use reaches. Most that reach nothing are on the app's own objects,
    /// such as a model's columns, and are not worth inferring again for each release.
    fn may_be_left_over(&self, node: Node<'a>) -> bool {
        let source = |link: &Node<'a>| {
            let receiver = link.receiver()?.resolved();
            Some(receiver.array_behind().unwrap_or(receiver))
        };
        let mut links = std::iter::successors(Some(node), source).take(MAX_LINKS);
        let nearest_known = links.find(|link| link.receiver().is_none() || self.start().receiver(*link).has_classes());
        nearest_known.is_none_or(|link| match link.kind() {
            Kind::This => false,
            Kind::Variable => {
                link.origins().iter().any(|origin| matches!(origin, Origin::Value(_) | Origin::ElementOf(_)))
            }
            _ if link.receiver().is_none() => true,
            _ => self.start().receiver(link).classes().any(|class| self.may_be_answered_by_library(class, link)),
        })
    }

    fn may_be_answered_by_library(&self, class: Key, link: Node<'a>) -> bool {
        let inherits_it =
            |world: &World<'a>| world.lookup_on(class, link).found().is_some_and(|found| found.node().is_none());
        !matches!(self.start().class(class), Some(ClassRef::App(_))) || self.baselines().any(inherits_it)
    }
}

/// Whether the use fails on a library's member as it is declared.
fn refuses<'a>(world: &World<'a>, node: Node<'a>, found: Found<'a>) -> bool {
    let needs_object = found.forwarded_to.is_none() && !found.has(Flags::STATIC);
    found.owner.library().is_some()
        && !found.has(Flags::VIRTUAL)
        && ((node.is_call() && refuses_call(world, node, found.member))
            || (needs_object && has_no_object(node))
            || (found.has(Flags::READONLY) && node.is_written())
            || (found.forwarded_to.is_some() && is_fake(found) && !node.file.is_test()))
}
