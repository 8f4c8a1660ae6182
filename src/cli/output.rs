//! `--output`, for the commands that write a report.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use clap::{Args, ValueEnum};

use super::{print, write_failure};
use crate::{registry::Error, report::printable};

#[derive(Args)]
pub struct Output {
    /// Write the report to this file, and print only its summary
    #[arg(id = "output", long, short, value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Output {
    pub fn is_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn format_by_extension<F: ValueEnum>(&self) -> Option<F> {
        F::from_str(self.file.as_ref()?.extension()?.to_str()?, true).ok()
    }

    /// Writes to the file, which is touched only once all of the report is ready, or else prints.
    pub fn emit(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let Some(path) = &self.file else { return print(write) };
        let mut text = Vec::new();
        write(&mut text).and_then(|()| fs::write(path, anstream::adapter::strip_bytes(&text).into_vec())).map_err(
            |error| Error::invalid(format!("{} cannot be written: {}.", path.display(), write_failure(&error))),
        )
    }

    /// Prints a summary, if the report went to a file.
    pub fn summarise(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let Some(path) = &self.file else { return Ok(()) };
        print(|out| {
            writeln!(out, "Wrote {}.", printable(&path.to_string_lossy()))?;
            write(out)
        })
    }
}
