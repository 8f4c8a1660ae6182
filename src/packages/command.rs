//! A call of Composer, and how it is typed into a shell.

use std::fmt;

use serde::{Serialize, Serializer};

/// Composer 2.9.2 and later then install releases that have security advisories. Earlier ones ignore it, whereas they
/// would refuse the flag and the setting that do the same.
pub const LIFT_SECURITY_BLOCK: (&str, &str) = ("COMPOSER_NO_SECURITY_BLOCKING", "1");

/// Shown, and serialised, as a line for the shell of this system.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ComposerCommand {
    /// Variables to set for this call alone.
    pub environment: Vec<(&'static str, String)>,
    /// What follows `composer`.
    pub arguments: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    /// PowerShell and cmd alike.
    Windows,
}

impl ComposerCommand {
    pub(super) fn new<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Self {
        Self { environment: Vec::new(), arguments: arguments.into_iter().map(str::to_owned).collect() }
    }

    pub fn for_shell(&self, shell: Shell) -> String {
        let arguments = self.arguments.iter().map(|argument| format!(" {}", quoted(argument, shell)));
        let line = format!("composer{}", arguments.collect::<String>());
        let settings = self.environment.iter().map(|(name, value)| match shell {
            Shell::Posix => format!("{name}={} ", quoted(value, shell)),
            Shell::Windows => format!("set {name}={}&& ", quoted(value, shell)),
        });
        match shell {
            Shell::Windows if !self.environment.is_empty() => {
                format!("cmd /c \"{}{line}\"", settings.collect::<String>())
            }
            _ => settings.chain([line]).collect(),
        }
    }
}

/// Double quotes work in every shell. PowerShell passes them on to `composer.bat` only around a space, and without
/// them cmd eats `^` and `|`. That is why a requirement is written `"name ^1.0"`.
fn quoted(argument: &str, shell: Shell) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./=".contains(c);
    let is_inert_in_quotes = |c: char| is_plain(c) || " ^~|*<>,@:+#".contains(c);
    match shell {
        _ if argument.chars().all(is_plain) => argument.to_owned(),
        _ if argument.chars().all(is_inert_in_quotes) => format!("\"{argument}\""),
        Shell::Posix => shlex::try_quote(argument).unwrap_or_default().into_owned(),
        // No quoting means the same to both of its shells, so what either would act on cannot be typed at all.
        Shell::Windows => format!("\"{}\"", argument.replace(|c: char| "\"“”„$`%!".contains(c) || c.is_control(), "?")),
    }
}

impl fmt::Display for ComposerCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.for_shell(if cfg!(windows) { Shell::Windows } else { Shell::Posix }))
    }
}

impl Serialize for ComposerCommand {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
