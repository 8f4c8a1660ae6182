//! The guides, patterns and upgrade paths of `knowledge-base/`, compiled into the binary.

use include_dir::{Dir, include_dir};

static FOLDERS: [(&str, Dir); 3] = [
    ("guides", include_dir!("$CARGO_MANIFEST_DIR/knowledge-base/guides")),
    ("patterns", include_dir!("$CARGO_MANIFEST_DIR/knowledge-base/patterns")),
    ("upgrade-paths", include_dir!("$CARGO_MANIFEST_DIR/knowledge-base/upgrade-paths")),
];

fn folder(name: &str) -> Option<&'static Dir<'static>> {
    FOLDERS.iter().find(|(known, _)| *known == name).map(|(_, folder)| folder)
}

pub(super) fn bytes(path: &str) -> &'static [u8] {
    let file = path.split_once('/').and_then(|(name, rest)| folder(name)?.get_file(rest));
    file.unwrap_or_else(|| panic!("{path} is part of the knowledge base")).contents()
}

/// The path within a folder and the text of each file under it, sorted by path.
pub(super) fn texts(name: &str) -> Vec<(&'static str, &'static str)> {
    let (mut pending, mut texts) = (Vec::from_iter(folder(name)), Vec::new());
    while let Some(folder) = pending.pop() {
        pending.extend(folder.dirs());
        texts.extend(folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?))));
    }
    texts.sort_unstable_by_key(|(path, _)| *path);
    texts
}
