use super::Objection;
use crate::{
    kb::Level,
    php::{Flags, Key, Kind, MemberKind, Node},
    scan::Scanner,
};

const ATTRIBUTE: Key = Key::of(r"PHPUnit\Framework\Attributes\DataProvider");

/// Given a test class: the data providers of its tests that are not public and static.
pub(super) fn not_static<'a>(scanner: &Scanner<'a>, class: Node<'a>) -> Vec<Objection<'a>> {
    let tags = class.children().flat_map(Node::tags).filter(|tag| tag.name == "dataProvider");
    let annotated = tags.filter_map(|tag| tag.text.split([' ', '\t', '(']).next());
    let attributes = class
        .subtree()
        .filter(|node| node.kind() == Kind::Attribute && node.receiver().is_some_and(|name| name.key() == ATTRIBUTE));
    let names =
        annotated.chain(attributes.filter_map(|node| scanner.app.constant(node.arguments().next()?.value).string()));
    let objection = |name: &str| {
        let mut classes = std::iter::once(class.key()).chain(scanner.app.trait_users(class.key()));
        let found = classes.find_map(|class| scanner.target().real(class, MemberKind::Method, Key::of(name)))?;
        let is_wrong = !found.has(Flags::STATIC) || found.member.flags.restriction() > 0;
        Some(Objection::new(found.node().filter(|_| is_wrong)?, Level::Warning, ""))
    };
    names.filter_map(objection).collect()
}
