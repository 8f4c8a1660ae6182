use super::Objection;
use crate::{kb::Level, php::Node, scan::Scanner};

/// The variables that the skeleton renamed, each with its former name.
const RENAMED: [(&str, &str); 4] = [
    ("BROADCAST_CONNECTION", "BROADCAST_DRIVER"),
    ("CACHE_STORE", "CACHE_DRIVER"),
    ("FILESYSTEM_DISK", "FILESYSTEM_DRIVER"),
    ("MAIL_MAILER", "MAIL_DRIVER"),
];

/// Given a call of `env()` with a variable's new name: the templates that set only the old one.
pub(super) fn set_by_old_name<'a>(scanner: &Scanner<'a>, call: Node<'a>) -> Option<Objection<'a>> {
    let name = scanner.app.text(call.argument(0)?)?;
    let (new, old) = RENAMED.into_iter().find(|(new, _)| *new == name)?;
    let names = &scanner.app.sources.env_names;
    let stale: Vec<&str> = names.files_with(old).filter(|file| names.files_with(new).all(|own| own != *file)).collect();
    let reads_old = |node: Node| node.string() == Some(old);
    (!stale.is_empty() && !call.file.root().subtree().any(reads_old)).then(|| {
        Objection::new(
            call,
            Level::Warning,
            format!("`{new}` is read here, but `{old}` is set in {}", stale.join(" and ")),
        )
    })
}
