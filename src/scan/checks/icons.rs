//! Icons that are named in a string, a tag or an attribute.

use super::Objection;
use crate::{
    kb::{Level, heroicons},
    php::{Node, PhpFile, Piece},
    scan::{Clue, Scanner},
};

pub(super) fn renamed_in_string(string: Node<'_>) -> Option<Objection<'_>> {
    renamed(string, string.string()?)
}

pub(super) fn renamed_in_markup<'a>(_: &Scanner<'a>, file: &'a PhpFile, piece: Piece<'a>) -> Option<Objection<'a>> {
    let name = match piece {
        Piece::Tag(tag) => tag.name,
        // The value of a bound attribute is PHP, whose strings are found as such.
        Piece::Attribute(attribute) if !attribute.is_bound => attribute.value?,
        _ => return None,
    };
    renamed(file.root(), file.text(name))
}

fn renamed<'a>(node: Node<'a>, old: &str) -> Option<Objection<'a>> {
    let new = heroicons::renamed(old)?;
    let objection = Objection::new(node, Level::Error, new.trim_start_matches("x-"));
    Some(objection.with_clue(Clue::Renamed { old: old.to_owned(), new }))
}
