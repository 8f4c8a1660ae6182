//! What PHP itself would call constant. A constant, or a variable that is assigned once, is as good as its value.

use std::{borrow::Cow, cell::RefCell};

use super::{
    AppIndex, UNKNOWN,
    evaluate::{Scope, owner},
};
use crate::php::{ClassKind, Key, Kind, MemberKind, Node, Operator};

/// Constants may name one another in a circle.
const MAX_HOPS: usize = 16;

impl<'a> AppIndex<'a> {
    /// The expression behind a variable, one of the app's constants or an enum's `->value`; otherwise the node itself.
    pub fn constant(&self, node: Node<'a>) -> Node<'a> {
        let step = |node: &Node<'a>| {
            let is_enum_case = |access: Node<'a>| {
                let class = owner(access).and_then(|class| self.class(class));
                class.is_some_and(|class| class.class.kind == ClassKind::Enum)
            };
            let value = match node.kind() {
                Kind::Property if node.key() == const { Key::exact("value") } => {
                    self.initial_value_of(node.receiver()?)
                }
                Kind::ClassConstant if is_enum_case(*node) => None,
                _ => self.initial_value_of(*node),
            };
            value.map(Node::resolved)
        };
        std::iter::successors(Some(node.resolved()), step).take(MAX_HOPS).last().unwrap_or(node)
    }

    /// What the app gives the constant, or the case of an enum, that this node reads.
    pub(super) fn initial_value_of(&self, access: Node<'a>) -> Option<Node<'a>> {
        let declaration = match access.kind() {
            Kind::Constant => {
                self.global(MemberKind::Constant, access.key()).map(|(file, constant)| file.node(constant.node))
            }
            Kind::ClassConstant if access.named_class().is_none() => {
                let class = owner(access)?;
                let interfaces = || self.ancestry(class).into_iter().flat_map(|ancestor| &ancestor.class.interfaces);
                let declared_by = |class| self.member(class, MemberKind::Constant, access.key());
                declared_by(class).or_else(|| interfaces().find_map(|interface| declared_by(interface.key)))
            }
            _ => None,
        };
        declaration?.initial_value()
    }

    /// The string that an expression gives, with [`UNKNOWN`] for each part that only running it would tell.
    pub fn text_with_gaps(&self, node: Node<'a>) -> Option<Cow<'a, str>> {
        let node = self.constant(node);
        match node.kind() {
            Kind::Interpolation | Kind::Binary(Operator::Concat) => {
                Some(Scope::of_constants(self, &RefCell::default()).value(node).text().into())
            }
            _ => node.string().map(Cow::Borrowed),
        }
    }

    /// The string that an expression gives, if all of it is known.
    pub fn text(&self, node: Node<'a>) -> Option<Cow<'a, str>> {
        self.text_with_gaps(node).filter(|text| !text.contains(UNKNOWN))
    }

    /// The value under a string key of an array, however the key is written.
    pub fn item(&self, array: Node<'a>, key: &str) -> Option<Node<'a>> {
        let array = self.constant(array);
        if !array.has_computed_keys() {
            return array.item(key);
        }
        let has_the_key = |(written, _): &(Option<Node<'a>>, _)| {
            written.and_then(|written| self.text(written)).as_deref() == Some(key)
        };
        array.items().filter(has_the_key).last().map(|(_, value)| value)
    }
}
