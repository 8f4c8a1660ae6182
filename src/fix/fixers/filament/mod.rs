//! Edits for Filament.

mod access;
mod panel;

use std::collections::BTreeMap;

pub(super) use self::{
    access::{authorization_response, can_access_panel},
    panel::provider as panel_provider,
};
use crate::{
    fix::{
        context::Place,
        draft::Draft,
        expression::{is_in_brackets, is_pure},
        fluent::add_argument,
        layout::{argument_spans, statement_span},
        markup,
    },
    kb::Remedy,
    php::{Key, Kind, Piece, Span},
};

/// Currencies that are not divided into a hundred parts.
const OTHER_SUBUNITS: [&str; 26] = [
    "bhd", "bif", "clf", "clp", "djf", "gnf", "iqd", "isk", "jod", "jpy", "kmf", "krw", "kwd", "lyd", "mga", "mro",
    "omr", "pyg", "rwf", "tnd", "ugx", "vnd", "vuv", "xaf", "xof", "xpf",
];

/// How to write a class that a later release may have moved.
fn class_on_target<'a>(
    draft: &mut Draft<'a>,
    Place { context, node, .. }: Place<'a, '_>,
    class: Key,
) -> Option<String> {
    Some(draft.class(node, &context.target().class_or_stand_in(class)?.header().name.text))
}

/// `Closure $get` becomes `Get $get`. A method of the app's may be handed either.
pub(super) fn get_set_type<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    let param = place.node.parent()?;
    let new = match param.parent()?.is_closure() {
        true => class_on_target(draft, place, Key::of(&format!(r"Filament\Forms\{}", param.written_name())))?,
        false => "callable".to_owned(),
    };
    draft.replace(place.node, new);
    Some(())
}

/// `Table::$defaultCurrency = 'eur'` becomes a call of `defaultCurrency()` on each table.
pub(super) fn configure_using<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    let (property, assignment) = (place.node, place.node.parent()?);
    let (class, value) = (property.receiver()?.name()?, property.assigned_value()?);
    statement_span(assignment)?;
    if !is_pure(value) && !value.is(Kind::FunctionCall, const { Key::of("config") }) {
        draft.doubt("The value would be worked out anew for each use.");
    }
    let spelled = class_on_target(draft, place, class.key)?;
    let variable =
        if class.is_named("*Picker") { "picker".to_owned() } else { spelled.rsplit('\\').next()?.to_lowercase() };
    (value.all_named(Key::exact(&variable)).next().is_none()).then_some(())?;
    let opening =
        format!("{spelled}::configureUsing(fn ({spelled} ${variable}) => ${variable}->{}(", property.written_name());
    draft.edit(property.file, Span { start: assignment.span().start, end: value.span().start }, opening);
    draft.edit(property.file, Span { start: value.span().end, end: assignment.span().end }, "))");
    (!is_in_brackets(value)).then_some(())
}

/// Filament 2 divided an amount unless it was told not to; Filament 3 divides only when it is told to.
pub(super) fn money_in_cents<'a>(draft: &mut Draft<'a>, Place { node: call, .. }: Place<'a, '_>) -> Option<()> {
    let (arguments, spans) = (call.arguments().collect::<Vec<_>>(), argument_spans(call)?);
    let is_flag = |name: Option<Key>, position| name.map_or(position == 1, |name| name == Key::exact("shouldConvert"));
    let flag = arguments.iter().find(|given| is_flag(given.name, given.position));
    let currency = arguments.iter().find(|given| !is_flag(given.name, given.position));
    match flag.map(|flag| (flag.position, flag.value.kind())) {
        None => add_argument(draft, call, "divideBy: 100")?,
        Some((position, Kind::False)) => draft.edit(call.file, spans[position], "divideBy: 100"),
        // Without any argument, the call would look like one that still counts on the division.
        Some((position, Kind::True)) => {
            draft.edit(call.file, spans[position], "divideBy: 1");
            return Some(());
        }
        Some(_) => return None,
    }
    let has_cents = |code: &str| !OTHER_SUBUNITS.contains(&code.to_ascii_lowercase().as_str());
    if currency.is_some_and(|currency| !currency.value.string().is_some_and(has_cents)) {
        draft.doubt("Not every currency is divided into a hundred parts.");
    }
    Some(())
}

/// `<x-filament-panels::form>` becomes a `<form>` with the class that spaces its parts.
pub(super) fn plain_form<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    let (file, piece) = (place.node.file, markup::piece_of(place)?);
    let Piece::Tag(tag) = piece else { return None };
    let attributes = file.markup().attributes_of(tag);
    (!tag.is_self_closing).then_some(())?;
    for bound in attributes.iter().filter(|attribute| attribute.is_bound) {
        // Only a component leaves out an attribute whose value is null or false, which a key never is.
        let value = bound.value.filter(|_| file.text(bound.name) == "wire:key")?;
        draft.edit(file, Span { start: bound.span.start, end: bound.name.start }, "");
        draft.insert(file, value.start, "{{ ");
        draft.insert(file, value.end, " }}");
    }
    let rename = BTreeMap::from([("x-filament-panels::form".to_owned(), "form".to_owned())]);
    markup::apply(draft, &Remedy { rename, ..Remedy::default() }, file, piece)?;
    match attributes.iter().find(|attribute| file.text(attribute.name) == "class") {
        Some(class) => draft.insert(file, class.value?.start, "fi-sc-form "),
        None => draft.insert(file, tag.name.end, r#" class="fi-sc-form""#),
    }
    Some(())
}
