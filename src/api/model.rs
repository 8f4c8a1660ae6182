//! One library's declarations in all of its releases: text, with a table of its lines. A line is parsed when first used.

use std::{borrow::Cow, ops::Range, sync::OnceLock};

use rayon::prelude::*;

use super::{
    Library, ReleaseMask,
    extract::Surface,
    format, merge,
    row::{self, Row},
    table,
};
use crate::php::{Class, Key, Member, MemberKind};

pub struct Model {
    pub library: Library,
    text: Cow<'static, [u8]>,
    titles: Cow<'static, [row::Bytes]>,
    rows: Cow<'static, [row::Bytes]>,
    /// One for each title.
    blocks: Vec<Block>,
}

/// All that the model says of one class, in all releases.
struct Block {
    first_row: u32,
    parsed: OnceLock<Box<Parsed>>,
}

struct Parsed {
    headers: Vec<(ReleaseMask, Class)>,
    member_rows: Range<usize>,
    /// One for each row.
    members: OnceLock<Box<[OnceLock<Box<Member>>]>>,
}

impl Model {
    /// From what each of the library's releases declares.
    pub fn of(library: Library, surfaces: &[Surface]) -> Self {
        let labels: Vec<String> = (0..surfaces.len()).map(|position| position.to_string()).collect();
        let text = merge(&labels, surfaces);
        let classes: Vec<&str> = text.split_inclusive("\n\n").collect();
        let parts: Vec<_> = classes.par_iter().map(|class| table::rows(&text, class, &labels, 0)).collect();
        let tables = [0, 1].map(|table| parts.iter().flat_map(|part| &part[table]).copied().collect());
        Self::new(library, text.into_bytes().into(), tables)
    }

    pub(super) fn new(library: Library, text: Cow<'static, [u8]>, tables: [Cow<'static, [row::Bytes]>; 2]) -> Self {
        let ([titles, rows], mut next) = (tables, 0);
        let block = |title| {
            let first_row = next;
            next += Row::read(title).signature;
            Block { first_row, parsed: OnceLock::new() }
        };
        Self { blocks: titles.iter().map(block).collect(), library, text, titles, rows }
    }

    pub(super) fn keys(&self) -> impl ExactSizeIterator<Item = Key> {
        self.titles.iter().map(|title| Key(Row::read(title).key))
    }

    pub(super) fn block(&self, library: usize, position: usize) -> BlockRef<'_> {
        BlockRef { library, model: self, title: &self.titles[position], block: &self.blocks[position] }
    }

    pub(super) fn blocks(&self, library: usize) -> impl Iterator<Item = BlockRef<'_>> {
        (0..self.blocks.len()).map(move |position| self.block(library, position))
    }

    fn text(&self, range: Range<usize>) -> &str {
        str::from_utf8(&self.text[range]).expect("the table was made from the same text")
    }
}

#[derive(Clone, Copy)]
pub(super) struct BlockRef<'a> {
    pub library: usize,
    model: &'a Model,
    title: &'a row::Bytes,
    block: &'a Block,
}

impl<'a> BlockRef<'a> {
    pub fn key(self) -> Key {
        Key(Row::read(self.title).key)
    }

    pub fn name(self) -> &'a str {
        self.model.text(Row::read(self.title).text)
    }

    /// Quicker, for a pass over all blocks.
    pub fn name_bytes(self) -> &'a [u8] {
        &self.model.text[Row::read(self.title).text]
    }

    /// Whether no line is deprecated, and each holds either in all of these releases or in none.
    pub fn is_steady_in(self, releases: ReleaseMask) -> bool {
        let title = Row::read(self.title);
        let mut after_the_first = releases.trailing_zeros() + 1..ReleaseMask::BITS - releases.leading_zeros();
        !title.has(row::DEPRECATED) && after_the_first.all(|release| title.releases & (1 << release) == 0)
    }

    /// The positions of the class's own rows, and of its members'.
    fn rows(self) -> [Range<usize>; 2] {
        let (title, first) = (Row::read(self.title), self.block.first_row as usize);
        let members = first + usize::from(title.kind);
        [first..members, members..first + title.signature as usize]
    }

    pub fn header_rows(self) -> &'a [row::Bytes] {
        let [headers, _] = self.rows();
        &self.model.rows[headers]
    }

    pub fn member_rows(self) -> &'a [row::Bytes] {
        let [_, members] = self.rows();
        &self.model.rows[members]
    }

    fn parsed(self) -> &'a Parsed {
        let read = |row: Row| (row.releases, format::read_header(self.name(), self.model.text(row.text)));
        self.block.parsed.get_or_init(|| {
            let ([_, member_rows], headers) = (self.rows(), self.header_rows().iter().map(Row::read).map(read));
            Box::new(Parsed { headers: headers.collect(), member_rows, members: OnceLock::new() })
        })
    }

    pub fn headers(self) -> &'a [(ReleaseMask, Class)] {
        &self.parsed().headers
    }

    pub fn open(self, release: ReleaseMask) -> Option<ApiClass<'a>> {
        let (_, header) = self.headers().iter().find(|(releases, _)| releases & release != 0)?;
        Some(ApiClass { header, library: self.library, release, model: self.model, parsed: self.parsed() })
    }
}

#[inline]
pub(super) fn name_of(member: &Row) -> (MemberKind, Key) {
    (MemberKind::ALL[usize::from(member.kind)], Key(member.key))
}

/// A library's class in one release.
#[derive(Clone, Copy)]
pub struct ApiClass<'a> {
    /// The class without its members.
    pub header: &'a Class,
    pub library: usize,
    release: ReleaseMask,
    model: &'a Model,
    parsed: &'a Parsed,
}

impl<'a> ApiClass<'a> {
    fn member_rows(self) -> &'a [row::Bytes] {
        &self.model.rows[self.parsed.member_rows.clone()]
    }

    fn member_at(self, position: usize) -> &'a Member {
        let members = self.parsed.members.get_or_init(|| self.member_rows().iter().map(|_| OnceLock::new()).collect());
        members[position].get_or_init(|| {
            let row = Row::read(&self.member_rows()[position]);
            Box::new(format::read_member(name_of(&row).0, self.model.text(row.text)))
        })
    }

    pub fn member(self, kind: MemberKind, key: Key) -> Option<&'a Member> {
        let (rows, is_lower) = (self.member_rows(), |row: &row::Bytes| Row::read(row).key < key.0);
        // Keys are hashes, so a key tells about where its row is. That reads far less memory than bisection.
        let near = ((u128::from(key.0) * rows.len() as u128) >> u64::BITS) as usize;
        let before = rows[..near].iter().rposition(is_lower).map_or(0, |lower| lower + 1);
        let first = before + rows[before..].iter().take_while(|row| is_lower(row)).count();
        let mut namesakes = rows[first..].iter().map(Row::read).take_while(|row| row.key == key.0);
        let found = namesakes.position(|row| name_of(&row).0 == kind && row.releases & self.release != 0)?;
        Some(self.member_at(first + found))
    }

    pub fn abstract_members(self) -> impl Iterator<Item = &'a Member> {
        self.rows().filter(|(_, row)| row.has(row::ABSTRACT)).map(move |(position, _)| self.member_at(position))
    }

    pub fn members(self) -> impl Iterator<Item = &'a Member> {
        self.rows().map(move |(position, _)| self.member_at(position))
    }

    pub fn member_keys(self) -> impl Iterator<Item = (MemberKind, Key)> {
        self.rows().map(|(_, row)| name_of(&row))
    }

    pub(super) fn rows(self) -> impl Iterator<Item = (usize, Row)> {
        let rows = self.member_rows().iter().map(Row::read).enumerate();
        rows.filter(move |(_, row)| row.releases & self.release != 0)
    }
}
