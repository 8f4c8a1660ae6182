//! Reads the operations of an OpenAPI 3 document. References are followed only inside the document.

use super::{ContractError, node::Node};
use crate::project::decode;

pub struct OpenApi {
    document: Node,
}

pub struct Operation<'d> {
    /// In upper case.
    pub method: String,
    pub path: &'d str,
    pub(super) details: &'d Node,
    /// What all operations of the path share.
    pub(super) shared: &'d Node,
}

const METHODS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "trace"];
const MAX_REFERENCE_HOPS: usize = 16;

impl OpenApi {
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, ContractError> {
        let text = decode(bytes);
        let invalid = |format: &str, error: String| ContractError(format!("{file} is not valid {format}: {error}."));
        let document: Node = if file.ends_with(".json") {
            serde_json::from_str(&text).map_err(|error| invalid("JSON", error.to_string()))?
        } else {
            // OpenAPI asks for YAML 1.2, where `no` and `on` are text. A snippet could show a secret.
            let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
            serde_saphyr::from_str_with_options(&text, options).map_err(|error| invalid("YAML", error.to_string()))?
        };
        match document["openapi"].to_value().to_string().trim_matches('"') {
            version if version.starts_with('3') => Ok(Self { document }),
            _ if document.get("swagger").is_some() => {
                Err(ContractError(format!("{file} is Swagger 2; convert it to OpenAPI 3.")))
            }
            _ => Err(ContractError(format!("{file} is not an OpenAPI 3 document: it has no `openapi: 3.…`."))),
        }
    }

    pub fn info(&self) -> serde_json::Value {
        self.document["info"].to_value()
    }

    /// What the first server's address puts before every path, such as `/api/v1`.
    pub fn base_path(&self) -> String {
        let Some(server) = self.document["servers"].items().first() else { return String::new() };
        let mut url = server["url"].as_str().unwrap_or_default().to_owned();
        for (name, variable) in server["variables"].fields() {
            url = url.replace(&format!("{{{name}}}"), variable["default"].as_str().unwrap_or_default());
        }
        let path = match url.split_once("//") {
            Some((_, rest)) => rest.split_once('/').map_or("", |(_, path)| path),
            None => &url,
        };
        path.split('/')
            .filter(|part| !matches!(*part, "" | ".") && !part.contains('{'))
            .map(|part| format!("/{part}"))
            .collect()
    }

    fn paths(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.document["paths"].fields().filter(|(path, _)| path.starts_with('/'))
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation<'_>> {
        self.paths().filter_map(|(path, item)| Some((path, self.resolve(item).ok()?))).flat_map(|(path, shared)| {
            METHODS.into_iter().filter_map(move |method| {
                Some(Operation { method: method.to_uppercase(), path, details: shared.get(method)?, shared })
            })
        })
    }

    /// One sentence for each path whose operations are kept in another file.
    pub fn unread_paths(&self) -> impl Iterator<Item = String> {
        self.paths().filter_map(|(path, item)| Some(format!("`{path}` is left out: {}.", self.resolve(item).err()?)))
    }

    /// What a `$ref` leads to; any other value as it is.
    pub(super) fn resolve<'d>(&'d self, mut value: &'d Node) -> Result<&'d Node, String> {
        for _ in 0..MAX_REFERENCE_HOPS {
            let Some(reference) = value["$ref"].as_str() else { return Ok(value) };
            let pointer = reference.strip_prefix('#').ok_or("it refers to another file; bundle the document first")?;
            let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
            value = self.document.pointer(&pointer).ok_or_else(|| format!("`{reference}` leads nowhere"))?;
        }
        Err("its references go round in a circle".to_owned())
    }
}

impl Operation<'_> {
    pub fn text(&self, field: &str) -> Option<&str> {
        self.details[field].as_str().map(str::trim).filter(|text| !text.is_empty())
    }
}
