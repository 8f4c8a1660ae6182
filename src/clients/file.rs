//! Reads and replaces a client's file, keeping what an editor would keep.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

const BOM: &str = "\u{feff}";
/// Claude Code's file has held whole histories.
const MAX_BYTES: u64 = 128 << 20;

/// Empty if there is no such file.
pub(super) fn read(path: &Path) -> Result<String, String> {
    let unreadable = |error: io::Error| format!("it cannot be read: {}", error.kind());
    match fs::metadata(path) {
        Err(_) if path.is_symlink() => Err("it is a link that leads nowhere".to_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(unreadable(error)),
        Ok(metadata) if !metadata.is_file() => Err("it is not a regular file".to_owned()),
        Ok(metadata) if metadata.len() > MAX_BYTES => Err(format!("it is larger than {} MiB", MAX_BYTES >> 20)),
        Ok(_) => {
            String::from_utf8(fs::read(path).map_err(unreadable)?).map_err(|_| "it is not saved as UTF-8".to_owned())
        }
    }
}

/// Applies an edit, and gives the result the original's byte order mark and line ends.
pub(super) fn edited(original: &str, edit: impl FnOnce(&str) -> Result<String, String>) -> Result<String, String> {
    let old = original.strip_prefix(BOM).unwrap_or(original);
    let new = edit(old)?;
    if new == old {
        return Ok(original.to_owned());
    }
    let same = |(old, new): &(&str, &str)| old == new;
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) = (old.split_inclusive('\n').collect(), new.lines().collect());
    let head = old.lines().zip(new.lines()).take_while(same).count();
    let tail = old.lines().rev().zip(new.lines().rev()).take_while(same).count();
    let tail = tail.min(old_lines.len().min(new_lines.len()) - head);
    let line_end = if old.matches("\r\n").count() * 2 > old.matches('\n').count() { "\r\n" } else { "\n" };

    let mut result = original[..original.len() - old.len()].to_owned() + &old_lines[..head].concat();
    if head > 0 && !result.ends_with('\n') {
        result += line_end;
    }
    result.extend(new_lines[head..new_lines.len() - tail].iter().flat_map(|line| [line, line_end]));
    Ok(result + &old_lines[old_lines.len() - tail..].concat())
}

/// Replaces the file, or the one that it links to, in one step. A new file is private unless it `is_shared`.
#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
pub(super) fn write(path: &Path, text: &str, is_shared: bool) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (folder, old) = (path.parent().unwrap_or(&path), fs::metadata(&path).ok());
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if is_shared && old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.prefix(".ascend").tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    if let Some(old) = old {
        // Only root can, and only root needs to.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt as _, fchown};
            let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
