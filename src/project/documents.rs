//! The project's own Markdown, and its OpenAPI documents.

use super::{Control, Limits, Project, ProjectError, Skipped, decode, files::read, walk};

const MAX_MARKDOWN_FILES: usize = 512;
const MAX_MARKDOWN_SIZE: u64 = 256 << 10;
/// L5-Swagger writes into a folder that is otherwise never read.
const GENERATED_CONTRACTS: [&str; 2] = ["storage/api-docs/api-docs.json", "storage/api-docs/api-docs.yaml"];

#[derive(Default)]
pub struct Markdown {
    /// Each with its path.
    pub files: Vec<(String, String)>,
    pub skipped: Vec<Skipped>,
}

impl Project {
    pub fn markdown(&self, limits: &Limits, control: &Control) -> Result<Markdown, ProjectError> {
        let mut markdown = Markdown::default();
        let paths = self.paths(limits, control, |path| path.ends_with(".md") || path.ends_with(".markdown"))?;
        for (position, file) in paths.into_iter().enumerate() {
            let path = self.root.join(&file);
            let bytes = match path.canonicalize() {
                _ if position >= MAX_MARKDOWN_FILES => Err(format!("only {MAX_MARKDOWN_FILES} files are searched")),
                // What a link inside the project leads to is read where it really is, if it may be read at all.
                Ok(real) if path.is_symlink() && real.starts_with(&self.root) => continue,
                _ if path.is_symlink() => Err("it is a link that leads out of the project".to_owned()),
                _ => read(&path, MAX_MARKDOWN_SIZE),
            };
            match bytes {
                Ok(bytes) => markdown.files.push((file, decode(&bytes).into_owned())),
                Err(reason) => markdown.skipped.push(Skipped { file, reason }),
            }
        }
        Ok(markdown)
    }

    /// The files whose names suggest an OpenAPI document.
    pub fn contract_candidates(&self, limits: &Limits, control: &Control) -> Result<Vec<String>, ProjectError> {
        let mut paths = self.paths(limits, control, |path| {
            let stem = [".json", ".yaml", ".yml"].iter().find_map(|extension| path.strip_suffix(extension));
            let is_named = |stem: &str| {
                ["openapi", "swagger", "api-docs", "api-spec"].iter().any(|word| stem.contains(word))
                    || stem.rsplit('/').next() == Some("api")
            };
            stem.is_some_and(is_named)
        })?;
        paths.extend(GENERATED_CONTRACTS.into_iter().filter(|path| self.root.join(path).exists()).map(str::to_owned));
        Ok(paths)
    }

    /// The files nearest to the project's folder come first. `is_wanted` gets a path in lower case.
    fn paths(
        &self,
        limits: &Limits,
        control: &Control,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>, ProjectError> {
        let entries = walk::walk(self, limits, |_| true)?.flatten();
        let files = entries.take_while(|_| !control.is_stopped()).filter(|entry| !entry.kind.is_dir());
        let mut paths: Vec<String> = files.map(|entry| walk::relative(&self.root, &entry.path)).collect();
        paths.retain(|path| is_wanted(&path.to_ascii_lowercase()) && path.split('/').all(|part| part != "vendor"));
        paths.sort_by_cached_key(|path| (path.matches('/').count(), path.clone()));
        Ok(paths)
    }
}
