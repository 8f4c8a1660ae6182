use super::Objection;
use crate::{kb::Level, php::Node, project::EnvNames, scan::Scanner};

/// Given a call of `env()` with a variable's new name: the templates that set only the old one.
pub(super) fn set_by_old_name<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Option<Objection<'a>> {
    let name = scanner.app.text(call.argument(0)?)?;
    let (_, old, new) = EnvNames::RENAMED.into_iter().find(|(_, _, new)| *new == name)?;
    let names = &scanner.app.sources.env_names;
    let stale: Vec<&str> =
        names.files_with(old).filter(|file| names.files_with(new).all(|other| other != *file)).collect();
    let reads_old = |node: Node| node.string() == Some(old);
    (!stale.is_empty() && !call.file.root().subtree().any(reads_old)).then(|| {
        Objection::new(
            call,
            Level::Warning,
            format!("`{new}` is read here, but `{old}` is set in {}", stale.join(" and ")),
        )
    })
}
