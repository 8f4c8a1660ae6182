//! Shows that long work is going on.

use std::{
    io::{self, IsTerminal},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::project::Control;

/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const REFRESH: Duration = Duration::from_millis(80);

/// Runs the work, with a bar on standard error if that is a terminal.
pub fn following<T>(work: impl FnOnce(&Control) -> T) -> T {
    let control = &Control::default();
    if !io::stderr().is_terminal() {
        return work(control);
    }
    thread::scope(|scope| {
        // Dropping the sender, at the end of this closure, ends the watcher.
        let (_working, watcher) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_working_after = |wait| watcher.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !is_working_after(DELAY) {
                return;
            }
            let bar = ProgressBar::no_length();
            while is_working_after(REFRESH) {
                draw(&bar, control);
            }
            bar.finish_and_clear();
        });
        work(control)
    })
}

/// Files are found as they are read, so their number is known only once the scan begins.
fn draw(bar: &ProgressBar, control: &Control) {
    let (template, position) = match (control.fetched(), control.scanned()) {
        (Some((fetched, total)), _) => {
            bar.set_length(total as u64);
            ("Fetching [{bar:40}] {pos}/{len} lists and archives", fetched)
        }
        (_, Some((scanned, total))) => {
            bar.set_length(total as u64);
            ("Scanning [{bar:40}] {pos}/{len} files", scanned)
        }
        _ => ("Reading  {pos} files", control.steps()),
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> "));
    bar.set_position(position as u64);
}
