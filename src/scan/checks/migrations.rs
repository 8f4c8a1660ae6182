use super::Objection;
use crate::{
    api::FRAMEWORK,
    app::schema::Loss,
    kb::Level,
    php::{Key, Node},
    scan::{Clue, Scanner},
    version::Series,
};

/// Losing these changes which rows can be written, or what they hold.
const AFFECT_DATA: [&str; 6] = ["nullable", "default", "useCurrent", "useCurrentOnUpdate", "storedAs", "virtualAs"];

/// Given a call of `change()`: the modifiers that earlier migrations gave the column and this one leaves out.
pub(super) fn dropped_modifiers<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Option<Objection<'a>> {
    let schema = scanner.app.schema();
    let losses = schema.losses_at(call);
    let loses_some = |loss: &&&Loss| loss.modifiers.as_ref().is_some_and(|lost| !lost.is_empty());
    let loss = *losses.iter().find(loses_some).or(losses.first())?;
    let Some(lost) = &loss.modifiers else {
        let detail = format!(
            "any modifier of `{}` that it does not restate; no migration here defines that column",
            loss.column_name()
        );
        return Some(Objection::new(call, Level::Note, detail));
    };
    let level =
        lost.iter().map(|(name, _)| if AFFECT_DATA.contains(name) { Level::Error } else { Level::Warning }).max()?;
    // A value may be a secret, and a long one would drown the message.
    let shown = |value: &str| {
        if value.len() <= 12 && !loss.column_name().contains("password") { value.to_owned() } else { "…".to_owned() }
    };
    let calls: String = lost.iter().map(|(name, value)| format!("->{name}({})", shown(value))).collect();
    let has_dbal = scanner.composer.has("doctrine/dbal");
    // Without doctrine/dbal, Laravel 10 already drops what is not restated.
    let locked = scanner.composer.locked(FRAMEWORK).and_then(|framework| framework.parsed_version());
    let drops_already = !has_dbal && locked.is_some_and(|version| Series::major(10).contains(&version));
    let is_native =
        || scanner.app.nodes_named(const { Key::of("useNativeSchemaOperationsIfPossible") }).next().is_some();
    let doubt = losses.iter().find_map(|loss| loss.doubt).or_else(|| {
        (!has_dbal || is_native())
            .then_some("The migration may mean to drop them: only doctrine/dbal kept them, and it is not in use.")
    });
    let serves_alike =
        losses.len() >= schema.runs_of(call) && losses.iter().all(|other| other.modifiers == loss.modifiers);
    let clue = if serves_alike { Clue::LostModifiers { modifiers: lost.clone(), doubt } } else { Clue::None };
    let level = if drops_already { Level::Note } else { level };
    Some(Objection::new(call, level, format!("`{calls}` from `{}`", loss.column_name())).with_clue(clue))
}
