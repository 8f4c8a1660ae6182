//! Reads the built-in API model, and writes the tables by which the library finds its way in it.

use std::{collections::BTreeMap, error::Error, fmt::Write, fs, path::Path};

use crate::{
    libraries::Library,
    row,
    table::{self, Line},
};

pub struct Model {
    pub libraries: Vec<Library>,
    /// One for each library.
    texts: Vec<String>,
}

impl Model {
    pub fn read(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let libraries: Vec<Library> = serde_json::from_slice(&fs::read(folder.join("libraries.json"))?)?;
        let texts = libraries.iter().map(|library| fs::read_to_string(folder.join(format!("{}.txt", library.name))));
        Ok(Self { texts: texts.collect::<Result<_, _>>()?, libraries })
    }

    /// Each class with the position of its library, its name and its lines.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &str, Vec<Line<'_>>)> {
        self.texts.iter().zip(&self.libraries).enumerate().flat_map(|(position, (text, library))| {
            table::blocks(text, &library.labels()).into_iter().map(move |(name, lines)| (position, name, lines))
        })
    }

    /// Lists what the names of each library's classes start with, such as `spatie\permission\`.
    pub fn write_namespaces(&self, output: &Path) -> std::io::Result<()> {
        let mut shared = BTreeMap::<_, Vec<&str>>::new();
        for (library, text) in self.texts.iter().enumerate() {
            let classes = text.lines().filter(|line| !line.starts_with(' '));
            for (namespace, _) in classes.filter_map(|class| class.rsplit_once('\\')) {
                let parts: Vec<&str> = namespace.split('\\').collect();
                let known = shared.entry((library, parts[0])).or_insert_with(|| parts.clone());
                known.truncate(known.iter().zip(&parts).take_while(|(a, b)| a == b).count());
            }
        }
        let lines = shared.values().map(|parts| parts.join("\\").to_ascii_lowercase() + "\\\n");
        fs::write(output.join("namespaces.txt"), lines.collect::<String>())
    }

    /// Writes each library's rows, and the Rust expression that includes them beside its text.
    pub fn write_tables(&self, output: &Path) -> Result<(), Box<dyn Error>> {
        let mut files = String::new();
        for (position, (text, library)) in self.texts.iter().zip(&self.libraries).enumerate() {
            let (name, early) = (&library.name, library.early_releases());
            let include = |tables: [Vec<row::Bytes>; 2], which: &str| {
                let mut included = String::new();
                for (number, table) in tables.iter().enumerate() {
                    let file = format!("api-{position}-{which}-{number}.bin");
                    fs::write(output.join(&file), table.as_flattened())?;
                    included += &format!("include_bytes!({file:?}),");
                }
                std::io::Result::Ok(included)
            };
            let rows_from = |first| table::rows(text, text, &library.labels(), first);
            let with_early = if early > 0 { rows_from(0) } else { Default::default() };
            let rows = format!("[[{}], [{}]]", include(rows_from(early), "late")?, include(with_early, "all")?);
            let text = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/knowledge-base/api/{name}.txt")"#);
            writeln!(files, r#"("{name}", include_bytes!({text}), {rows}),"#)?;
        }
        Ok(fs::write(output.join("api-files.rs"), format!("[{files}]"))?)
    }
}
