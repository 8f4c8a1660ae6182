//! An app's HTTP contract: its OpenAPI document, and the catalogue of tools that is made from it.

mod catalog;
mod input_schema;
mod node;
mod openapi;

pub use self::{
    catalog::{Access, CATALOG_FILE, Catalog, Entry},
    openapi::{OpenApi, Operation},
};

/// Why a document cannot be used, in one sentence.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ContractError(String);

/// A path with the names of its parameters left out, so that `/users/{id}` equals `users/{user}`.
pub fn path_shape(path: &str) -> String {
    let mut parts = path.trim_matches('/').split('{');
    let first = parts.next().unwrap_or_default();
    std::iter::once(first)
        .chain(parts.map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)))
        .collect::<Vec<_>>()
        .join("{}")
}

/// The names between the braces of a path.
pub fn path_parameters(path: &str) -> impl Iterator<Item = &str> {
    path.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0))
}
