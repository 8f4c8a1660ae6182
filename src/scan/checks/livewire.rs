//! What Livewire's components and their views depend on.

use super::Verdict;
use crate::{
    kb::Level,
    php::{PhpFile, Piece},
    scan::Scanner,
};

pub(super) fn tag_left_open<'a>(_: &Scanner<'a>, file: &'a PhpFile, piece: Piece<'a>) -> Option<Verdict<'a>> {
    let Piece::Tag(tag) = piece else { return None };
    (!tag.is_self_closing && tag.closing_name.is_none()).then(|| Verdict::new(file.root(), Level::Error, ""))
}
