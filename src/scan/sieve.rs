//! Remembers the kinds and names of nodes that concern no check, which most nodes have.

use std::{cell::Cell, hash::BuildHasher, hint::select_unpredictable};

use rustc_hash::FxBuildHasher;

use crate::php::{Key, Kind, Node, NodeId, PhpFile};

/// Enough for the names of a large app. Of two that share a place, the later one stays.
const PLACES: usize = 8192;
/// One bit for each.
const NODES_AT_ONCE: usize = u64::BITS as usize;

pub(super) struct Sieve(Box<[Cell<u64>]>);

impl Default for Sieve {
    fn default() -> Self {
        Self(vec![Cell::new(0); PLACES].into())
    }
}

impl Sieve {
    /// Shows `check` the file's nodes in their order, but for variables, the strings that are not wanted, and those of a
    /// kind and name for which it has answered that no such node matters.
    pub fn pass<'a>(
        &self,
        file: &'a PhpFile,
        wants_string: impl Fn(Node<'a>) -> bool,
        mut check: impl FnMut(Node<'a>) -> bool,
    ) {
        let mut nodes = file.kinds_and_keys();
        for first in (0..nodes.len()).step_by(NODES_AT_ONCE) {
            let node = |bit: u32| file.node(first as NodeId + bit);
            // Which kind comes next cannot be predicted, so the nodes are sorted out without a branch.
            let (mut strings, mut unknown) = (0, 0);
            for (bit, (kind, key)) in nodes.by_ref().take(NODES_AT_ONCE).enumerate() {
                let is_sifted = !matches!(kind, Kind::String | Kind::Variable);
                let (place, mark) = self.place(kind, select_unpredictable(is_sifted, key, Key::NONE));
                strings |= u64::from(matches!(kind, Kind::String)) << bit;
                unknown |= u64::from((place.get() != mark) & is_sifted) << bit;
            }
            let wanted = bits(strings).filter(|bit| wants_string(node(*bit))).fold(unknown, |all, bit| all | 1 << bit);
            for node in bits(wanted).map(node) {
                let (place, mark) = self.place(node.kind(), node.key());
                if place.get() != mark && !check(node) {
                    place.set(mark);
                }
            }
        }
    }

    #[inline]
    fn place(&self, kind: Kind, key: Key) -> (&Cell<u64>, u64) {
        let mark = FxBuildHasher.hash_one((key, std::mem::discriminant(&kind))) | 1 << 63;
        (&self.0[..PLACES][mark as usize % PLACES], mark)
    }
}

/// The positions of those that are set, lowest first.
fn bits(all: u64) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(all), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|rest| *rest != 0)
        .map(u64::trailing_zeros)
}
