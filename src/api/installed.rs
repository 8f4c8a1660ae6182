use super::{Api, ApiClass, BlockRef, Release, format};
use crate::{
    php::{Class, Key, Member, MemberKind, Name},
    version::Series,
};

/// What the libraries declare at one stop of an upgrade.
#[derive(Clone, Copy)]
pub struct Installed<'a> {
    pub(super) api: &'a Api,
    pub(super) stop: usize,
}

impl<'a> Installed<'a> {
    pub fn release(self, library: usize) -> Option<&'a Release> {
        let layer = &self.api.layers[library];
        Some(&layer.model.library.releases[layer.releases[self.stop]?])
    }

    pub fn series(self, library: usize) -> Option<Series> {
        Some(self.release(library)?.series)
    }

    /// Whether another stop of the same upgrade has the same releases.
    pub fn is_like(self, other: Self) -> bool {
        self.api.layers.iter().all(|layer| layer.releases[self.stop] == layer.releases[other.stop])
    }

    pub fn class(self, key: Key) -> Option<ApiClass<'a>> {
        self.classes(key).next()
    }

    /// The class that has taken the place of one that is not installed, perhaps over several releases.
    pub fn successor(self, key: Key) -> Option<ApiClass<'a>> {
        self.follow(key, |class| class.successor.as_ref())
    }

    /// The class whose place a later release gives to this one.
    pub fn predecessor(self, key: Key) -> Option<ApiClass<'a>> {
        self.follow(key, |class| class.predecessor.as_ref())
    }

    fn follow(self, key: Key, link: fn(&Class) -> Option<&Name>) -> Option<ApiClass<'a>> {
        const MAX_MOVES: usize = 8;
        let next = |key: &Key| {
            let mut headers = self.api.blocks_named(*key).flat_map(BlockRef::headers);
            headers.find_map(|(_, header)| Some(link(header)?.key))
        };
        std::iter::successors(next(&key), next).take(MAX_MOVES).find_map(|key| self.class(key))
    }

    /// The classes of its own library that extend this one, directly or not.
    pub fn subclasses(self, base: ApiClass<'a>) -> impl Iterator<Item = ApiClass<'a>> {
        const MAX_PARENTS: usize = 16;
        let layer = &self.api.layers[base.library];
        let parent = move |class: &ApiClass<'a>| self.class(class.header.parent.as_ref()?.key);
        let classes = layer.model.blocks(base.library).filter_map(move |block| block.open(layer.mask(self.stop)));
        classes.filter(move |class| {
            let mut parents = std::iter::successors(parent(class), parent).take(MAX_PARENTS);
            parents.any(|parent| parent.header.name == base.header.name)
        })
    }

    /// A function or global constant, with the position of its library.
    pub fn global(self, kind: MemberKind, key: Key) -> Option<(usize, &'a Member)> {
        self.pooled(const { Key::of(format::GLOBALS) }, kind, key)
    }

    /// What the container has under this name.
    pub fn service(self, name: &str) -> Option<&'a Member> {
        Some(self.pooled(const { Key::of(format::SERVICES) }, MemberKind::Property, Key::exact(name))?.1)
    }

    /// A member of a block to which each library may add.
    pub fn pooled(self, block: Key, kind: MemberKind, key: Key) -> Option<(usize, &'a Member)> {
        self.classes(block).find_map(|block| Some((block.library, block.member(kind, key)?)))
    }

    /// A macro of this name that a package adds to one of the hosts, with its block and the class that gets it.
    pub fn macro_on(self, is_host: impl Fn(Key) -> bool, name: Key) -> Option<(Key, ApiClass<'a>, &'a Member)> {
        let hosts = self.api.macro_blocks.iter().filter(|(host, _)| is_host(*host));
        let mut blocks = hosts.flat_map(|&(host, block)| self.classes(block).map(move |block| (host, block)));
        blocks.find_map(|(host, block)| Some((host, block, block.member(MemberKind::Method, name)?)))
    }

    /// Each library's block of this name.
    pub fn classes(self, key: Key) -> impl Iterator<Item = ApiClass<'a>> {
        self.api.blocks_named(key).filter_map(move |block| block.open(self.api.layers[block.library].mask(self.stop)))
    }
}
