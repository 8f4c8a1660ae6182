//! What Livewire's components and their views depend on.

use super::Objection;
use crate::{
    kb::Level,
    php::{PhpFile, Piece},
    scan::Scanner,
};

pub(super) fn tag_left_open<'a>(_: &Scanner<'a>, file: &'a PhpFile, piece: Piece<'a>) -> Option<Objection<'a>> {
    let Piece::Tag(tag) = piece else { return None };
    (!tag.is_self_closing && tag.closing_name.is_none()).then(|| Objection::new(file.root(), Level::Error, ""))
}
