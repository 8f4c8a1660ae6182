//! Finds the file that starts a program, as the user's shell would.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

/// Windows adds only `.exe` to a name by itself, and Composer and the programs in `vendor/bin` are `.bat` files there.
const WINDOWS_EXTENSIONS: [&str; 4] = ["com", "exe", "bat", "cmd"];

/// A command that runs in `folder`. A name with a slash is a path from there.
pub fn program(name: &str, folder: &Path) -> Command {
    // Platforms disagree on what `vendor/bin/pint` is relative to.
    let is_path = name.contains(std::path::is_separator);
    let mut file = if is_path { folder.join(name) } else { PathBuf::from(name) };
    if cfg!(windows) {
        let on_path = env::var_os("PATH").unwrap_or_default();
        let folders = if is_path { vec![folder.to_owned()] } else { env::split_paths(&on_path).collect() };
        file = with_windows_extension(name, &folders).unwrap_or(file);
    }
    let mut command = Command::new(file);
    command.current_dir(folder);
    command
}

fn with_windows_extension(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    // A relative entry of the PATH would let the project supply the program.
    let folders = folders.iter().filter(|folder| folder.is_absolute());
    let mut files = folders.flat_map(|folder| WINDOWS_EXTENSIONS.map(|end| folder.join(format!("{name}.{end}"))));
    files.find(|file| file.is_file())
}

#[test]
fn on_windows_a_batch_file_stands_for_the_script_beside_it() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let folders = [tests.clone(), tests.join("windows-bin")];
    assert_eq!(with_windows_extension("composer", &folders), Some(folders[1].join("composer.bat")));
    assert_eq!(with_windows_extension("windows-bin/composer", &folders), Some(folders[1].join("composer.bat")));
    assert_eq!(with_windows_extension("composer", &["tests/fixtures/windows-bin".into()]), None);
}
