//! Runs one of the long commands of an upgrade: Composer, artisan or the tests.

use std::{
    io,
    path::Path,
    process::{Child, Command, Stdio},
};

use super::{LocalError, TOKEN_VARIABLE, program};

/// So that nothing asks a question, on its input or on the terminal.
const UNATTENDED: [(&str, &str); 5] = [
    ("COMPOSER_NO_INTERACTION", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("NO_COLOR", "1"),
];

/// Whether the command succeeded. Nothing that it starts outlives it, or ascend.
pub fn run_job(
    command: &[String],
    variables: &[(String, String)],
    folder: &Path,
    [output, errors]: [Stdio; 2],
) -> Result<bool, LocalError> {
    let (name, arguments) =
        command.split_first().ok_or_else(|| LocalError::Invalid("A command is empty.".to_owned()))?;
    let failed = |error: io::Error| LocalError::Unavailable(format!("`{name}` cannot be run: {}.", error.kind()));
    let mut job = program(name, folder);
    job.args(arguments).env_remove(TOKEN_VARIABLE).envs(UNATTENDED).stdin(Stdio::null()).stdout(output).stderr(errors);
    job.envs(variables.iter().cloned());
    let guard = guard(&mut job).map_err(failed)?;
    let status = job.status();
    // Waiting closes its input.
    guard.into_iter().for_each(|mut guard| _ = guard.wait());
    Ok(status.map_err(failed)?.success())
}

/// A shell that leads the job's process group, and kills the group once its input closes. That happens however ascend
/// ends, even by a signal that it cannot handle.
#[cfg(unix)]
fn guard(job: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "read line; kill -s KILL 0"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let guard = shell.process_group(0).spawn()?;
    job.process_group(guard.id().cast_signed());
    Ok(Some(guard))
}

/// On Windows, Ctrl-C reaches the job by itself.
#[cfg(not(unix))]
fn guard(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}
