//! Icons that are named in a string, a tag or an attribute.

use super::Verdict;
use crate::{
    kb::{Level, heroicons},
    php::{Node, PhpFile, Piece},
    scan::Scanner,
};

pub(super) fn renamed_in_string(string: Node<'_>) -> Option<Verdict<'_>> {
    renamed(string, string.string()?)
}

pub(super) fn renamed_in_markup<'a>(_: &Scanner<'a>, file: &'a PhpFile, piece: Piece<'a>) -> Option<Verdict<'a>> {
    let name = match piece {
        Piece::Tag(tag) => tag.name,
        // The value of a bound attribute is PHP, whose strings are found as such.
        Piece::Attribute(attribute) if !attribute.is_bound => attribute.value?,
        _ => return None,
    };
    renamed(file.root(), file.text(name))
}

fn renamed<'a>(node: Node<'a>, old: &str) -> Option<Verdict<'a>> {
    let new = heroicons::renamed(old)?;
    Some(Verdict::new(node, Level::Error, new.trim_start_matches("x-")).with_facts(vec![old.to_owned(), new]))
}
