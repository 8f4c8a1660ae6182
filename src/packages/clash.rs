//! Why there is no solution: the facts that PubGrub's derivation rests on.

use pubgrub::{DerivationTree, External};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    catalog::Id,
    offers::Choice,
    search::Node,
    versions::{Rank, Versions},
};
use crate::kb::packages::Release;

#[derive(Debug, Clone, Default)]
pub(super) struct Clash {
    /// The positions of the roots that take part.
    pub roots: Vec<usize>,
    /// For each pair of packages, the one of the newest release.
    pub needs: Vec<Need>,
    /// Packages of which no release in this set fits the platform.
    pub exhausted: Vec<(Id, Versions)>,
}

/// A limit on the versions of a package.
#[derive(Debug, Clone)]
pub(super) struct Need {
    pub by: Needer,
    pub of: Id,
    pub allowed: Versions,
}

#[derive(Debug, Clone)]
pub(super) enum Needer {
    /// Through its `conflict`.
    App,
    Framework,
    Package(Id, Release),
}

impl Need {
    pub fn by_package(&self) -> Option<Id> {
        if let Needer::Package(id, _) = self.by { Some(id) } else { None }
    }
}

impl Clash {
    pub fn new(derivation: &DerivationTree<Node, Versions, String>, offered: &FxHashMap<(Id, Rank), Choice>) -> Self {
        let (mut clash, mut pending, mut seen) = (Self::default(), vec![derivation], FxHashSet::default());
        while let Some(tree) = pending.pop() {
            match tree {
                DerivationTree::Derived(derived) if derived.shared_id.is_none_or(|id| seen.insert(id)) => {
                    pending.extend([&*derived.cause2, &*derived.cause1]);
                }
                DerivationTree::External(External::NoVersions(Node::Package(id), versions)) => {
                    clash.exhausted.push((*id, versions.clone()));
                }
                DerivationTree::External(External::FromDependencyOf(by, versions, Node::Package(of), allowed)) => {
                    let newest = |id: Id| {
                        let ranks = versions.iter().filter_map(|(low, _)| match low {
                            std::ops::Bound::Included(rank) => offered.get(&(id, *rank)),
                            _ => None,
                        });
                        Some(Needer::Package(id, ranks.last()?.release.clone()))
                    };
                    let by = match *by {
                        Node::App => Some(Needer::App),
                        Node::Framework => Some(Needer::Framework),
                        Node::Package(id) => newest(id),
                        Node::Root(position) => {
                            clash.roots.push(position);
                            None
                        }
                        Node::Wish(_) => None,
                    };
                    clash.needs.extend(by.map(|by| Need { by, of: *of, allowed: allowed.clone() }));
                }
                _ => {}
            }
        }
        clash.roots.sort_unstable();
        clash.roots.dedup();
        let rank = |need: &Need| if let Needer::Package(_, release) = &need.by { release.rank } else { Rank::MAX };
        clash.needs.sort_by_key(|need| std::cmp::Reverse(rank(need)));
        let mut pairs = FxHashSet::default();
        clash.needs.retain(|need| need.by_package().is_none_or(|by| pairs.insert((by, need.of))));
        clash
    }

    /// The needs that lead from a package down to where the trouble is.
    pub fn path(&self, start: Id) -> Vec<&Need> {
        const LONGEST: usize = 32;
        let (mut path, mut visited) = (Vec::new(), vec![start]);
        while path.len() < LONGEST
            && let Some(need) = self
                .needs
                .iter()
                .find(|need| need.by_package() == visited.last().copied() && !visited.contains(&need.of))
        {
            visited.push(need.of);
            path.push(need);
        }
        path
    }
}
