//! A release as a zip file, which is read in memory and never unpacked.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
    sync::Arc,
};

use zip::ZipArchive;

pub(super) const MAX_SIZE: u64 = 64 << 20;
const MAX_FILES: usize = 100_000;
/// Of its PHP files together, unpacked.
const MAX_CODE_SIZE: u64 = 512 << 20;
/// Real code shrinks to a fifth, or at best a twentieth.
const MAX_RATIO: u64 = 100;

pub(super) struct Archive {
    zip: ZipArchive<Cursor<Arc<[u8]>>>,
    /// The position of each PHP file and of `composer.json`, by its path from the package's folder.
    files: BTreeMap<String, usize>,
}

impl Archive {
    pub fn open(bytes: Vec<u8>) -> Result<Self, String> {
        let size = bytes.len() as u64;
        let zip = ZipArchive::new(Cursor::new(bytes.into())).map_err(|error| format!("it is damaged ({error})"))?;
        if zip.len() > MAX_FILES {
            return Err(format!("it has {} files, over the limit of {MAX_FILES}", zip.len()));
        }
        let names = zip.file_names().enumerate().filter_map(|(position, name)| Some((name.ok()?, position)));
        let wanted: Vec<_> =
            names.filter(|(name, _)| name.ends_with(".php") || name.ends_with("composer.json")).collect();
        let sizes = wanted.iter().filter_map(|(_, position)| Some(zip.by_index_data(*position).ok()?.size()));
        let (unpacked, limit) =
            (sizes.fold(0, u64::saturating_add), MAX_CODE_SIZE.min((size * MAX_RATIO).max(1 << 20)));
        if unpacked > limit {
            return Err(format!("its code would unpack to {unpacked} bytes, over the limit of {limit}"));
        }
        // GitHub puts everything into one folder.
        let folders = wanted.iter().filter_map(|(name, _)| name.strip_suffix("composer.json"));
        let folder =
            folders.filter(|folder| folder.is_empty() || folder.ends_with('/')).min_by_key(|folder| folder.len());
        let folder = folder.ok_or("it has no composer.json")?;
        let inside =
            wanted.iter().filter_map(|(name, position)| Some((name.strip_prefix(folder)?.to_owned(), *position)));
        let files = inside.collect();
        drop(wanted);
        Ok(Self { zip, files })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn read(&self, path: &str, max_size: u64) -> Result<Option<Vec<u8>>, String> {
        let Some(&position) = self.files.get(path) else { return Ok(None) };
        let mut zip = self.zip.clone();
        let file = zip.by_index(position).map_err(|error| format!("the archive is damaged ({error})"))?;
        let (size, mut bytes) = (file.size(), Vec::new());
        if size > max_size {
            return Err(format!("it has {size} bytes, over the limit of {max_size}"));
        }
        // The checksum is tested at the end of the file, so one byte more is asked for.
        match file.take(size + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 == size => Ok(Some(bytes)),
            Ok(_) => Err("the archive is damaged (a file has another size than it states)".to_owned()),
            Err(error) => Err(format!("the archive is damaged ({error})")),
        }
    }
}
