//! Edits to tags, attributes and scripts.

use std::collections::BTreeMap;

use super::{context::Place, draft::Draft};
use crate::{
    kb::Remedy,
    php::{Kind, PhpFile, Piece, Span, Tag},
};

/// What a finding in a template or script is about.
pub(super) fn piece_of<'a>(place: Place<'a, '_>) -> Option<Piece<'a>> {
    (place.node.kind() == Kind::File).then(|| place.node.file.markup().piece_at(place.finding.site.span))?
}

/// Carries out a remedy that needs no fixer.
pub(super) fn apply<'a>(draft: &mut Draft<'a>, remedy: &Remedy, file: &'a PhpFile, piece: Piece<'a>) -> Option<()> {
    match piece {
        Piece::Attribute(attribute) if remedy.remove => {
            let start = file.text(Span { start: 0, end: attribute.span.start }).trim_end().len() as u32;
            draft.edit(file, Span { start, ..attribute.span }, "");
            Some(())
        }
        _ => rename(draft, file, piece, &remedy.rename),
    }
}

/// Renames the piece or, if its name is not among the old ones, its value or first argument.
fn rename<'a>(
    draft: &mut Draft<'a>,
    file: &'a PhpFile,
    piece: Piece<'a>,
    names: &BTreeMap<String, String>,
) -> Option<()> {
    let markup = file.markup();
    let renamed = |span: Span| Some((span, names.get(file.text(span))?));
    let (span, new) = match piece {
        Piece::Tag(tag) => {
            let Some((old, new)) = markup.slot_name(file, tag).and_then(renamed) else {
                return rename_tag(draft, file, tag, names.get(&file.text(tag.name).replacen("x:", "x-", 1))?);
            };
            if old.end == tag.name.end {
                return rename_tag(draft, file, tag, &format!("x-slot:{new}"));
            }
            (old, new)
        }
        Piece::Attribute(attribute) => {
            let siblings = markup.attributes_of(&markup.tags[attribute.tag]);
            match renamed(Span { end: attribute.modifiers.end, ..attribute.name }).or(renamed(attribute.name)) {
                Some((_, new))
                    if siblings.iter().any(|other| other.span != attribute.span && file.text(other.name) == *new) =>
                {
                    return None;
                }
                Some(found) => found,
                None if attribute.is_bound => renamed(markup.string_in(attribute.value?)?)?,
                None => renamed(attribute.value?)?,
            }
        }
        Piece::Script(reference) => {
            let written =
                Span { start: reference.span.end.saturating_sub(reference.name.len() as u32), ..reference.span };
            let first_argument = || renamed(markup.string_in(*reference.arguments.as_ref()?.first()?)?);
            renamed(written).or(renamed(reference.last_member)).or_else(first_argument)?
        }
    };
    draft.edit(file, span, new);
    Some(())
}

fn rename_tag<'a>(draft: &mut Draft<'a>, file: &'a PhpFile, tag: &Tag, new: &str) -> Option<()> {
    let old = file.text(tag.name);
    match tag.closing_name {
        Some(closing) if file.text(closing) == old => draft.edit(file, closing, new),
        // Branches of a condition may share one closing tag.
        None if !tag.is_self_closing && file.source.contains(&format!("</{old}")) => return None,
        _ => {}
    }
    let is_unclosed_twin =
        |other: &Tag| other.closing_name.is_none() && !other.is_self_closing && file.text(other.name) == old;
    let parent = tag.parent.map(|parent| &file.markup().tags[parent]);
    if tag.closing_name.is_some() && parent.is_some_and(is_unclosed_twin) {
        return None;
    }
    draft.edit(file, tag.name, new);
    Some(())
}
