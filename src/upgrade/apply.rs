//! Writes a plan's edits, for `fix` and for `upgrade`.

use crate::{
    fix::FileChange,
    project::{Journal, Leftover, Project, Writer},
    registry::Error,
    report::printable,
    version::Series,
};

/// How many files a message names.
const NAMED_FILES: usize = 5;

/// `a.php, b.php and 3 more`.
pub fn some_of(files: &[String]) -> String {
    let more =
        if files.len() > NAMED_FILES { format!(" and {} more", files.len() - NAMED_FILES) } else { String::new() };
    printable(&files[..files.len().min(NAMED_FILES)].join(", ")) + &more
}

/// Deals with what an earlier run has left, and gives its job if that can still be completed.
pub fn recover(writer: &Writer, warnings: &mut Vec<String>) -> Result<Option<Journal>, Error> {
    match writer.recover()? {
        Leftover::Nothing => {}
        Leftover::Unfinished(journal) => return Ok(Some(journal)),
        Leftover::TakenBack(edited) => {
            let taken_back = "An earlier run was cut short, and files have changed since, so its edits were taken back";
            warnings.push(match edited[..] {
                [] => format!("{taken_back}."),
                _ => format!("{taken_back}, but for those in {}, which you have edited.", some_of(&edited)),
            });
        }
        Leftover::Foreign => {
            warnings
                .push("The journal .ascend-fix.json was not written in this checkout, and is not obeyed.".to_owned());
        }
    }
    Ok(None)
}

/// Refuses files that git could not bring back, unless that is allowed.
pub fn require_undo(
    project: &Project,
    files: &[FileChange],
    allow_dirty: bool,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    let refuse = |why: String| {
        Err(Error::invalid(format!("{why} Nothing was written; pass --allow-dirty to go on all the same.")))
    };
    match project.git_state(files.iter().map(|file| file.path.as_str())) {
        Err(reason) if !allow_dirty => {
            refuse(format!("Whether there are uncommitted changes cannot be told ({reason})."))
        }
        Ok(state) if !allow_dirty && !state.uncommitted.is_empty() => refuse(format!(
            "There are uncommitted changes in {}. Commit or stash them first.",
            some_of(&state.uncommitted)
        )),
        state => {
            let has_no_undo = state.is_ok_and(|state| state.is_outside_git);
            warnings.extend(has_no_undo.then(|| "These files are not under git, so there is no undo.".to_owned()));
            Ok(())
        }
    }
}

/// Writes all of the files or none.
pub fn write(writer: &Writer, [from, to]: [Series; 2], files: &[FileChange]) -> Result<(), Error> {
    if files.is_empty() {
        return Ok(());
    }
    let replacements = files.iter().map(FileChange::replacement).collect();
    let journal = Journal { from: from.to_string(), to: to.to_string(), files: replacements };
    Ok(writer.write(&journal, &files.iter().map(|file| file.after.as_deref()).collect::<Vec<_>>())?)
}
