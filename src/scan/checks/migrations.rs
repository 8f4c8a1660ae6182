use super::Objection;
use crate::{kb::Level, php::Node, scan::Scanner};

/// Losing these changes which rows can be written, or what they hold.
const AFFECT_DATA: [&str; 6] = ["nullable", "default", "useCurrent", "useCurrentOnUpdate", "storedAs", "virtualAs"];

/// Given a call of `change()`: the modifiers that earlier migrations gave the column and this one leaves out.
pub(super) fn dropped_modifiers<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Option<Objection<'a>> {
    let loss = scanner.app.schema().loss_at(call)?;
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
    Some(
        Objection::new(call, level, format!("`{calls}` from `{}`", loss.column_name()))
            .with_facts(lost.iter().map(|(name, value)| format!("{name}({value})")).collect()),
    )
}
