//! Applies the patterns that are about tags, attributes, slots and scripts.

use super::{Purpose, Watch};
use crate::{
    kb::{Level, Names, Pattern, Shape, Slot, Usage},
    php::{Markup, PhpFile, Piece, Span, Tag},
    scan::{Scanner, checks, checks::Objection, finding::Hit},
};

impl<'a> Scanner<'a> {
    pub(super) fn apply_template_rules(&self, file: &'a PhpFile, hits: &mut Vec<(usize, Hit<'a>)>) {
        if self.rules.on_templates.is_empty() || !file.may_have_markup() {
            return;
        }
        let watches: Vec<&Watch> =
            self.rules.on_templates.iter().filter(|watch| may_fit(watch.pattern, file)).collect();
        if watches.is_empty() {
            return;
        }
        let template = Template { file, markup: file.markup() };
        for piece in template.markup.pieces() {
            for watch in watches.iter().filter(|watch| template.fits(watch.pattern, piece)) {
                hits.extend(self.judge_piece(**watch, template, piece).map(|hit| (watch.rule, hit)));
            }
        }
    }

    fn judge_piece(&self, watch: Watch<'a>, template: Template<'a>, piece: Piece<'a>) -> Option<Hit<'a>> {
        let (scheduled, evidence, pattern) =
            (&self.rules.scheduled[watch.rule], &self.evidence[watch.rule], watch.pattern);
        let Objection { node, level: ceiling, detail, is_guess, clue } = match &pattern.check {
            Some(name) => checks::run_on_piece(name, self, template.file, piece)?,
            None => Objection::new(template.file.root(), Level::Error, ""),
        };
        let witness = match watch.purpose {
            Purpose::Finding => None,
            Purpose::WantedCode => Some(&evidence.wanted_code),
            Purpose::ExcludingCode => Some(&evidence.excluding_code),
        };
        if let Some(witness) = witness {
            witness.get_or_init(|| self.position.get());
            return None;
        }
        let name = match piece {
            Piece::Tag(tag) => {
                template.slot(tag).filter(|_| !pattern.slot.is_empty()).unwrap_or(template.text(tag.name))
            }
            Piece::Attribute(attribute) => template.text(Span { end: attribute.modifiers.end, ..attribute.name }),
            Piece::Script(reference) => &reference.name,
        };
        let value = template.value(piece).map_or("", |value| template.text(value));
        let message = pattern.message.as_ref().or(scheduled.rule.message.as_ref()).unwrap_or(&scheduled.rule.title);
        let message =
            message.replace("{detail}", &detail).replace("{name}", name).replace("{value}", &shortened(value));
        let level = pattern.level.unwrap_or(scheduled.rule.level).min(ceiling);
        Some(Hit { node, span: piece.span(), level, message, stop: scheduled.stop, is_guess, clue })
    }
}

/// Whether a file has the words of a pattern's subject and arguments. Most lack them, and need not be read as markup.
fn may_fit(pattern: &Pattern, file: &PhpFile) -> bool {
    // The words of a name may stand apart: on several lines, or behind an alias.
    let is_there = |name: &str| name.split(|c: char| !c.is_ascii_alphanumeric()).all(|word| file.mentions(word));
    let subjects = [&pattern.tag, &pattern.attribute, &pattern.slot, &pattern.script];
    subjects.into_iter().flat_map(Names::iter).any(is_there)
        && pattern.args.iter().all(|(_, argument)| argument.string.is_empty() || argument.string.iter().any(is_there))
}

/// A message is one short line, and shows no secret.
fn shortened(value: &str) -> String {
    const MAX_LENGTH: usize = 100;
    let line = value.trim().lines().next().unwrap_or_default();
    crate::project::redact(&line[..line.floor_char_boundary(MAX_LENGTH)]).to_string()
}

#[derive(Clone, Copy)]
struct Template<'a> {
    file: &'a PhpFile,
    markup: &'a Markup,
}

impl<'a> Template<'a> {
    fn text(self, span: Span) -> &'a str {
        self.file.text(span)
    }

    fn slot(self, tag: &Tag) -> Option<&'a str> {
        self.markup.slot_name(self.file, tag).map(|name| self.text(name))
    }

    /// The value of an attribute, or the string that is a call's first argument.
    fn value(self, piece: Piece) -> Option<Span> {
        match piece {
            Piece::Tag(_) => None,
            Piece::Attribute(attribute) => attribute.value,
            Piece::Script(reference) => self.markup.string_in(*reference.arguments.as_ref()?.first()?),
        }
    }

    fn is_tag(self, names: &Names, tag: &Tag) -> bool {
        let name = self.text(tag.name);
        names.include(name) || name.strip_prefix("x:").is_some_and(|rest| names.include(&format!("x-{rest}")))
    }

    fn is_subject(self, pattern: &Pattern, piece: Piece) -> bool {
        match piece {
            Piece::Tag(tag) => {
                self.is_tag(&pattern.tag, tag)
                    || (!pattern.slot.is_empty() && self.slot(tag).is_some_and(|name| pattern.slot.include(name)))
            }
            Piece::Attribute(attribute) => pattern.attribute.include(self.text(attribute.name)),
            Piece::Script(reference) => pattern.script.include(&reference.name),
        }
    }

    fn fits(self, pattern: &Pattern, piece: Piece<'a>) -> bool {
        (self.is_subject(pattern, piece) || !pattern.has_subject()) && self.meets_constraints(pattern, piece)
    }

    fn meets_constraints(self, pattern: &Pattern, piece: Piece<'a>) -> bool {
        let Self { file, markup } = self;
        let one_fits = |patterns: &[Pattern], piece| patterns.iter().any(|inner| self.fits(inner, piece));
        let (tag, attribute, reference) = match piece {
            Piece::Tag(tag) => (Some(tag), None, None),
            Piece::Attribute(attribute) => (Some(&markup.tags[attribute.tag]), Some(attribute), None),
            Piece::Script(reference) => (None, None, Some(reference)),
        };
        let attributes = || tag.into_iter().flat_map(|tag| markup.attributes_of(tag)).map(Piece::Attribute);
        let owner = || {
            markup.around(piece).find_map(|outer| match outer {
                Piece::Tag(outer) if outer.is_component || !matches!(piece, Piece::Tag(_)) => Some(outer),
                _ => None,
            })
        };
        let arguments = reference.and_then(|reference| reference.arguments.as_deref());
        let has_argument = |slot: &Slot, inner: &Pattern| {
            let is_in_slot =
                |position: usize| matches!(*slot, Slot::Any) || matches!(*slot, Slot::At(at, _) if at == position);
            (arguments.into_iter().flatten().enumerate())
                .any(|(position, code)| is_in_slot(position) && self.text_fits(inner, *code, markup.string_in(*code)))
        };
        let in_chain = |names: &Names| {
            let later = std::iter::successors(reference, |call| call.next.map(|next| &markup.references[next])).skip(1);
            later.flat_map(|link| self.text(link.span).split('.')).any(|member| names.include(member.trim()))
        };
        let is_assigned = || {
            let rest = reference.map_or("", |reference| file.source[reference.end as usize..].trim_start());
            rest.strip_prefix('=').is_some_and(|value| !value.starts_with(['=', '>']))
        };
        let whole = reference.map_or(piece.span(), |reference| Span { end: reference.end, ..reference.span });
        pattern.is_for(file)
            && (pattern.modifiers.is_empty()
                || attribute.is_some_and(|found| found.modifiers(file).any(|name| pattern.modifiers.include(name))))
            && (pattern.on_tag.is_empty() || owner().is_some_and(|owner| self.is_tag(&pattern.on_tag, owner)))
            && (pattern.has_attribute.is_empty() || attributes().any(|other| one_fits(&pattern.has_attribute, other)))
            && (pattern.value.is_empty()
                || attribute.and_then(|attribute| Some((attribute.value?, attribute.is_bound))).is_some_and(
                    |(value, is_bound)| {
                        let string = if is_bound { markup.string_in(value) } else { Some(value) };
                        pattern.value.iter().any(|inner| self.text_fits(inner, value, string))
                    },
                ))
            && (!pattern.kind.contains(&Shape::Call) || arguments.is_some())
            && (!pattern.used_as.contains(&Usage::Written) || is_assigned())
            && pattern.arg_count.as_ref().is_none_or(|count| arguments.is_some_and(|all| count.0.contains(&all.len())))
            && pattern.args.iter().all(|(slot, inner)| has_argument(slot, inner))
            && (pattern.chain_has.is_empty() || in_chain(&pattern.chain_has))
            && (pattern.chain_lacks.is_empty() || !in_chain(&pattern.chain_lacks))
            && (pattern.inside.is_empty() || markup.around(piece).any(|outer| one_fits(&pattern.inside, outer)))
            && (pattern.contains.is_empty() || self.pieces_in(piece).any(|inner| one_fits(&pattern.contains, inner)))
            && (pattern.any.is_empty() || one_fits(&pattern.any, piece))
            && pattern.all.iter().all(|inner| self.fits(inner, piece))
            && !one_fits(&pattern.not, piece)
            && pattern.matches.as_ref().is_none_or(|regex| regex.is_match(self.text(whole)))
    }

    /// For an attribute, the tags in its own count too.
    fn pieces_in(self, piece: Piece<'a>) -> impl Iterator<Item = Piece<'a>> {
        let (tag, code) = match piece {
            Piece::Tag(tag) => {
                (Some(tag), Span { end: tag.closing_name.map_or(tag.end, |name| name.start), ..tag.name })
            }
            Piece::Attribute(attribute) => (Some(&self.markup.tags[attribute.tag]), attribute.span),
            Piece::Script(reference) => (None, Span { start: reference.span.end, end: reference.end }),
        };
        let tags = tag.into_iter().flat_map(|tag| self.markup.tags_inside(tag)).map(Piece::Tag);
        tags.chain(self.markup.references_in(code).iter().map(Piece::Script))
    }

    /// For an argument or a value. `string` is the text that it stands for, if it is a literal.
    fn text_fits(self, pattern: &Pattern, code: Span, string: Option<Span>) -> bool {
        let fits = |inner: &Pattern| self.text_fits(inner, code, string);
        (pattern.string.is_empty() || string.is_some_and(|string| pattern.string.include(self.text(string))))
            && pattern.matches.as_ref().is_none_or(|regex| regex.is_match(self.text(string.unwrap_or(code))))
            && (pattern.any.is_empty() || pattern.any.iter().any(fits))
            && !pattern.not.iter().any(fits)
    }
}
