//! Runs one of the user's own commands, without a shell.

use std::{
    collections::VecDeque,
    io::{self, Read},
    path::Path,
    process::{Child, Stdio},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use super::{LocalError, TOKEN_VARIABLE, processes};
use crate::project::Control;

/// Of longer output the start and the end are kept, where tools print the first failure and the summary.
const HEAD_BYTES: usize = 3000;
const TAIL_BYTES: usize = 7000;
/// Holds even where the timeout is turned off.
const MAX_RUN: Duration = Duration::from_secs(3600);
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// A process that left the group may keep the output open for ever.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(500);

pub struct Outcome {
    /// None if a signal ended the command.
    pub exit_code: Option<i32>,
    /// The timeout passed, or the call was cancelled.
    pub was_stopped: bool,
    /// Standard output and error together, without colours. Not yet redacted.
    pub output: String,
    pub is_truncated: bool,
}

pub fn run_check(command: &[String], folder: &Path, control: &Control) -> Result<Outcome, LocalError> {
    let (program, arguments) =
        command.split_first().ok_or_else(|| LocalError::Invalid("The check has no command.".to_owned()))?;
    let failed = |error: io::Error| {
        let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
        LocalError::Unavailable(format!("The check's program `{name}` cannot be run: {}.", error.kind()))
    };
    let (mut child, mut output) = spawn(program, arguments, folder).map_err(failed)?;
    let captured = Arc::new(Mutex::new(Captured::default()));
    let shared = captured.clone();
    let reader = thread::spawn(move || {
        let mut chunk = [0; 8192];
        while let Ok(length @ 1..) = output.read(&mut chunk) {
            shared.lock().unwrap_or_else(PoisonError::into_inner).add(&chunk[..length]);
        }
    });

    let has_ended = wait_until(MAX_RUN, || control.is_stopped() || !matches!(child.try_wait(), Ok(None)));
    let was_stopped = !has_ended || matches!(child.try_wait(), Ok(None));
    processes::end_with_descendants(&mut child);
    let exit_code = child.wait().map_err(failed)?.code();
    wait_until(LAST_OUTPUT_WAIT, || reader.is_finished());
    let captured = std::mem::take(&mut *captured.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(Outcome { exit_code, was_stopped, is_truncated: captured.dropped > 0, output: captured.into_text() })
}

fn spawn(program: &str, arguments: &[String], folder: &Path) -> io::Result<(Child, io::PipeReader)> {
    let (reader, writer) = io::pipe()?;
    let mut command = super::program(program, folder);
    // The server's own input and output carry the protocol.
    command.args(arguments).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    command.env_remove(TOKEN_VARIABLE).env("NO_COLOR", "1");
    Ok((processes::start(&mut command)?, reader))
}

fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() >= limit {
            return false;
        }
        thread::sleep(POLL_INTERVAL);
    }
    true
}

#[derive(Default)]
struct Captured {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Captured {
    fn add(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        self.dropped += self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES)).len();
    }

    fn into_text(self) -> String {
        let (mut bytes, tail) = (self.head, Vec::from(self.tail));
        if self.dropped == 0 {
            bytes.extend(tail);
        } else {
            // Only whole lines are kept: half of a secret would no longer be recognised as one.
            bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1));
            let start = memchr::memchr(b'\n', &tail).map_or(tail.len(), |end| end + 1);
            let left_out = HEAD_BYTES - bytes.len() + self.dropped + start;
            bytes.extend(format!("[{left_out} bytes left out]\n").bytes().chain(tail[start..].iter().copied()));
        }
        anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string()
    }
}
