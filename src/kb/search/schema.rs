//! The fields of the index, and how records are written to one. Shared with `build.rs`.

use std::collections::HashMap;

use tantivy::{
    Index, IndexSettings, TantivyDocument,
    directory::RamDirectory,
    schema::{Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions},
};

use super::{
    record::{Kind, Record, Stored},
    symbol::Change,
    words::{Stems, words},
};

pub const TITLE: Field = Field::from_field_id(0);
pub const BODY: Field = Field::from_field_id(1);
pub const ERRORS: Field = Field::from_field_id(2);
/// The words of a symbol of the API model. Kept apart, so that thousands of short names do not drown the prose.
pub const NAME: Field = Field::from_field_id(3);
/// Every word without stemming, to correct typos against.
pub const SPELLING: Field = Field::from_field_id(4);
pub const KEYS: Field = Field::from_field_id(5);
/// What filters ask for: the kind, each release and its package.
pub const TAGS: Field = Field::from_field_id(6);
pub const STORED_JSON: Field = Field::from_field_id(7);

pub const EVERY_RELEASE: &str = "every release";
pub const DEPRECATED: &str = "deprecated";

pub fn release_tag(package: &str, version: impl std::fmt::Display) -> String {
    format!("{package} {version}")
}

fn schema() -> Schema {
    let indexed = |tokenizer: &str, is_prose: bool| {
        let option = if is_prose { IndexRecordOption::WithFreqs } else { IndexRecordOption::Basic };
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(option);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(is_prose))
    };
    let mut schema = Schema::builder();
    for name in ["title", "body", "errors", "name"] {
        schema.add_text_field(name, indexed("whitespace", true));
    }
    for name in ["spelling", "keys", "tags"] {
        schema.add_text_field(name, indexed("raw", false));
    }
    schema.add_text_field("stored", STORED);
    schema.build()
}

pub fn write(records: impl IntoIterator<Item = Record>, directory: RamDirectory) -> tantivy::Result<Index> {
    // A result reads one block of the store, so blocks are small.
    let settings =
        IndexSettings { docstore_blocksize: 1024, docstore_compress_dedicated_thread: false, ..Default::default() };
    let builder = Index::builder().schema(schema()).settings(settings);
    let mut writer = builder.single_segment_index_writer(directory, 15_000_000)?;
    let (mut stems, mut known) = (Stems::default(), HashMap::new());
    for Record { stored, code, keys } in records {
        let mut document = TantivyDocument::new();
        let (texts, tags) = match &stored {
            Stored::Text(text) => {
                let title = format!("{} {}", text.title, text.id);
                let body = format!("{}\n{code}", text.paragraphs.join("\n"));
                let mut tags: Vec<_> = text.releases.iter().map(|(name, version)| release_tag(name, version)).collect();
                tags.extend(text.releases.is_empty().then(|| EVERY_RELEASE.to_owned()));
                tags.extend(text.releases.iter().map(|(package, _)| package.clone()));
                tags.push(text.kind.word().to_owned());
                (vec![(TITLE, title), (BODY, body), (ERRORS, text.errors.join("\n"))], tags)
            }
            Stored::Symbol(symbol) => {
                let mut tags = vec![release_tag(&symbol.package, &symbol.version), Kind::Api.word().to_owned()];
                tags.push(symbol.package.clone());
                tags.extend((symbol.change == Change::Deprecated).then(|| DEPRECATED.to_owned()));
                (vec![(NAME, code)], tags)
            }
        };
        for (field, text) in texts {
            let mut stemmed = String::new();
            for word in words(&text) {
                document.add_text(SPELLING, &word.text);
                stemmed.extend([known.entry(word.text).or_insert_with_key(|word| stems.of(word)).as_str(), " "]);
            }
            document.add_text(field, stemmed);
        }
        keys.iter().for_each(|key| document.add_text(KEYS, key));
        tags.iter().for_each(|tag| document.add_text(TAGS, tag));
        document.add_text(STORED_JSON, serde_json::to_string(&stored)?);
        writer.add_document(document)?;
    }
    writer.finalize()
}
