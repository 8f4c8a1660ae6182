//! What Blade does with the code in a template, before PHP sees it.

use super::{
    draft::Patch,
    layout::{after, is_blade},
    splice::Edit,
};
use crate::php::{PhpFile, Span};

/// These cut their argument at commas, whatever brackets the commas are in.
const SPLITTING: [&str; 7] = ["json", "pushonce", "prependonce", "pushif", "elsepushif", "inject", "use"];
/// These hand their argument to PHP as it is.
const PASSING: &str = "auth aware bool break can canany cannot case checked choice class component componentfirst context \
    continue dd disabled dump each elseauth elsecan elsecanany elsecannot elseguest elseif empty env error extends \
    extendsfirst for foreach forelse fragment guest hassection if include includefirst includeif includeunless includewhen \
    isset js lang livewire method once php prepend props push readonly required section sectionmissing selected session slot \
    stack style switch unless unset vite while yield";

pub(super) enum Effect {
    Harmless,
    /// The edits change the commas in the argument of this directive of the app's or a package's.
    Unknown(String),
    Breaks,
}

/// The name, in lower case, and the argument of the directive around a span.
fn directive_around(file: &PhpFile, span: Span) -> Option<(String, Span)> {
    let directive = file.directives[..file.directives.partition_point(|other| other.name.start < span.start)].last()?;
    let argument = directive.arguments.filter(|argument| argument.start <= span.start && span.end <= argument.end)?;
    Some((file.text(directive.name).to_ascii_lowercase(), argument))
}

/// Whether a comma more or less at this place may change what a directive does.
pub(super) fn counts_commas(file: &PhpFile, span: Span) -> bool {
    directive_around(file, span).is_some_and(|(name, _)| !PASSING.split_whitespace().any(|known| known == name))
}

pub(super) fn effect_of(Patch { file, edits, .. }: &Patch) -> Effect {
    if !is_blade(file) {
        return Effect::Harmless;
    }
    let mut effect = Effect::Harmless;
    for edit in edits {
        let Some((name, argument)) = directive_around(file, edit.span) else {
            if ends_attribute(file, edit) {
                return Effect::Breaks;
            }
            continue;
        };
        let inside = edits.iter().filter(|other| argument.start <= other.span.start && other.span.end <= argument.end);
        let commas = |text: &str| text.matches(',').count() as isize;
        let added: isize = inside.map(|other| commas(&other.text) - commas(file.text(other.span))).sum();
        // A backslash before its first comma makes `@component` take the name for a class.
        let names_class =
            edit.text.contains('\\') && !file.text(Span { end: edit.span.start, ..argument }).contains(',');
        if (added != 0 && SPLITTING.contains(&name.as_str())) || (name == "component" && names_class) {
            return Effect::Breaks;
        } else if added != 0 && counts_commas(file, edit.span) {
            effect = Effect::Unknown(name);
        }
    }
    effect
}

/// Whether an edit inside a component's `:name="…"` brings the quote that ends it.
fn ends_attribute(file: &PhpFile, edit: &Edit) -> bool {
    let node = file.node_at(edit.span);
    let statement = std::iter::once(node).chain(node.ancestors()).filter(|outer| outer.id != 0).last();
    let quote = statement.and_then(|statement| after(file, statement.span().start).chars().next());
    quote.is_some_and(|quote| {
        let is_attribute =
            statement.is_some_and(|statement| file.source[..statement.span().start as usize].ends_with('='));
        is_attribute && matches!(quote, '\'' | '"') && edit.text.contains(quote)
    })
}
