//! Questions about a file that are asked once for each of its findings or members.
//!
//! Where the part to search is short, a plain pass answers them. Only a long one pays for a table.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Class, Key, KeyMap, Kind, Member, MemberKind, Node, NodeId, PhpFile, Span};

const MANY_NODES: usize = 16_384;
const MANY_NODES_IN_LIST: usize = 1024;
const MANY_MEMBERS: usize = 256;
const MANY_BYTES: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Lookups {
    /// How many characters come before each multiple of `MANY_BYTES`.
    characters: OnceLock<Vec<usize>>,
    nodes: OnceLock<KeyMap<Vec<NodeId>>>,
    /// By the array.
    items: OnceLock<FxHashMap<(NodeId, Sought), NodeId>>,
    members: OnceLock<FxHashMap<(NodeId, MemberKind, Key), usize>>,
}

/// What an item of an array is found by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Sought {
    Key(Key),
    Text(Key),
    ComputedKey,
}

fn ways_to_find((key, value): (Option<Node>, Node)) -> impl Iterator<Item = Sought> + use<> {
    let by_key = key.map(|key| key.string().map_or(Sought::ComputedKey, |text| Sought::Key(Key::exact(text))));
    by_key.into_iter().chain(value.string().map(|text| Sought::Text(Key::exact(text))))
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| !matches!(byte, 0x80..0xc0)).count()
}

impl PhpFile {
    pub(super) fn characters_in(&self, span: Span) -> usize {
        let (text, bytes) = (self.text(span), self.source.as_bytes());
        if text.len() <= MANY_BYTES {
            return text.chars().count();
        }
        let totals = self.lookups.characters.get_or_init(|| {
            let sums = bytes
                .chunks(MANY_BYTES)
                .scan(0, |sum, chunk| Some(*sum + characters(chunk)).inspect(|new| *sum = *new));
            std::iter::once(0).chain(sums).collect()
        });
        let before = |at: usize| totals[at / MANY_BYTES] + characters(&bytes[at - at % MANY_BYTES..at]);
        before(span.end as usize) - before(span.start as usize)
    }

    /// A member that one of this file's classes declares.
    pub fn member<'c>(&self, class: &'c Class, kind: MemberKind, key: Key) -> Option<&'c Member> {
        if class.members.len() <= MANY_MEMBERS {
            return class.member(kind, key);
        }
        let positions = self.lookups.members.get_or_init(|| {
            let all = self.classes.iter().flat_map(|class| {
                let members = class.members.iter().enumerate().rev();
                members.map(|(position, member)| ((class.node, member.kind, member.name.key), position))
            });
            all.collect()
        });
        positions.get(&(class.node, kind, key)).map(|&position| &class.members[position])
    }

    /// The innermost node around a span.
    pub fn node_at(&self, span: Span) -> Node<'_> {
        let covers = |node: &Node| node.span().start <= span.start && span.end <= node.span().end;
        let is_small = |node: &Node| node.size() <= MANY_NODES_IN_LIST;
        // Nodes are in source order, so the one that is sought is around the last that starts before the span.
        let near =
            self.node(self.body().nodes.partition_point(|node| node.span.start <= span.start).max(1) as NodeId - 1);
        let around = std::iter::once(near).chain(near.ancestors()).find(covers).filter(|_| !is_small(&self.root()));
        std::iter::successors(around.or(Some(self.root())), |node| {
            is_small(node).then(|| node.children().find(covers))?
        })
        .last()
        .unwrap_or(self.root())
    }

    /// The inert parts that start in a span.
    pub fn inert_in(&self, span: Span) -> &[Span] {
        let before = |offset| self.inert().partition_point(|inert| inert.start < offset);
        self.inert().get(before(span.start)..before(span.end)).unwrap_or_default()
    }

    /// The inert part that holds the byte at this offset.
    pub fn inert_at(&self, offset: u32) -> Option<Span> {
        self.inert_in(Span { start: 0, end: offset + 1 }).last().copied().filter(|inert| offset < inert.end)
    }
}

impl<'a> Node<'a> {
    fn size(self) -> usize {
        (self.raw().after - self.id) as usize
    }

    /// The nodes with this name, among this one and all below it.
    pub fn all_named(self, key: Key) -> impl Iterator<Item = Self> {
        let (file, all) = (self.file, self.id..self.raw().after);
        let (listed, unlisted): (&[NodeId], _) = if self.size() > MANY_NODES {
            let nodes = file.lookups.nodes.get_or_init(|| {
                let mut nodes: KeyMap<Vec<NodeId>> = KeyMap::default();
                file.root().subtree().for_each(|node| nodes.entry(node.key()).or_default().push(node.id));
                nodes
            });
            let ids = nodes.get(&key).map_or(&[][..], Vec::as_slice);
            (&ids[ids.partition_point(|id| *id < all.start)..ids.partition_point(|id| *id < all.end)], 0..0)
        } else {
            (&[], all)
        };
        listed.iter().copied().chain(unlisted).map(|id| file.node(id)).filter(move |node| node.key() == key)
    }

    /// The value under a string key of an array literal.
    pub fn item(self, key: &str) -> Option<Self> {
        if self.size() <= MANY_NODES_IN_LIST {
            return self
                .items()
                .filter(|(written, _)| written.and_then(Self::string) == Some(key))
                .last()
                .map(|(_, value)| value);
        }
        self.last_item(Sought::Key(Key::exact(key)))
    }

    /// Whether this string is among the values of an array literal.
    pub fn lists(self, text: &str) -> bool {
        self.last_item(Sought::Text(Key::exact(text))).is_some()
    }

    /// Whether a key of an array literal is anything but a string.
    pub fn has_computed_keys(self) -> bool {
        self.last_item(Sought::ComputedKey).is_some()
    }

    fn last_item(self, sought: Sought) -> Option<Self> {
        if self.size() <= MANY_NODES_IN_LIST {
            return self
                .items()
                .filter(|item| ways_to_find(*item).any(|way| way == sought))
                .last()
                .map(|(_, value)| value);
        }
        let items = self.file.lookups.items.get_or_init(|| {
            let arrays = self
                .file
                .root()
                .subtree()
                .filter(|node| node.kind() == Kind::Array && node.size() > MANY_NODES_IN_LIST);
            let items = arrays.flat_map(|array| array.items().map(move |item| (array.id, item)));
            items.flat_map(|(array, item)| ways_to_find(item).map(move |way| ((array, way), item.1.id))).collect()
        });
        items.get(&(self.id, sought)).map(|&id| self.file.node(id))
    }
}

#[test]
fn the_tables_of_a_long_file_agree_with_a_plain_pass() {
    let methods: String =
        (0..4000).map(|n| format!("function m{}() {{ $this->p{} = 'é'; }}", n % 800, n % 7)).collect();
    let items: String = (0..2000).map(|n| format!("'k{}' => {n},", n % 1500)).collect();
    let code = format!("<?php class A {{ {methods} }} $a->p3; return [{items} 'last'];");
    let file = super::Parser::default().parse("a.php".to_owned(), code.into_bytes());
    let (class, array) = (&file.classes[0], file.root().returned_values().next().unwrap());

    for key in ["m3", "m799", "m800"].map(Key::of) {
        let node = |member: Option<&Member>| member.map(|member| member.node);
        assert_eq!(node(file.member(class, MemberKind::Method, key)), node(class.member(MemberKind::Method, key)));
    }
    let (inside, key) = (file.node(class.node), Key::exact("p3"));
    assert!(inside.size() > MANY_NODES && inside.all_named(key).eq(inside.subtree().filter(|node| node.key() == key)));
    assert_eq!(["k3", "k1499", "k1500"].map(|key| array.item(key).map(Node::text)), [Some("1503"), Some("1499"), None]);
    assert!(array.lists("last") && !array.lists("k3") && !array.has_computed_keys());
    for node in file.root().subtree().filter(|node| node.kind() == Kind::String).step_by(31) {
        let inside = Span { start: node.span().start + 1, ..node.span() };
        assert!(file.node_at(inside) == node);
    }
    for (column, (offset, _)) in (1..).zip(file.source.char_indices()).step_by(97) {
        assert_eq!(file.position(offset as u32).column, column);
    }
}
