//! A Markdown guide to one major of Laravel or of a package, as `knowledge-base/guides/` has it. Shared with `build.rs`.

use std::collections::BTreeMap;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

use crate::version::FRAMEWORK;

#[derive(Debug, Default)]
pub struct Guide {
    /// Such as `laravel-11`.
    pub slug: String,
    /// The front matter: `title`, `from`, `to`, `difficulty`, and `package` unless that is Laravel.
    pub metadata: BTreeMap<String, String>,
    /// What precedes the first heading is the section `Overview`.
    pub sections: Vec<Section>,
}

#[derive(Debug, Default, Serialize)]
pub struct Section {
    /// Such as `laravel-11/before-you-start`.
    pub id: String,
    pub heading: String,
    pub markdown: String,
    pub code_examples: Vec<CodeExample>,
    pub links: Vec<Link>,
    /// The ids that it cites, which is all inline code of lower-case words joined by hyphens. Other such words, as in
    /// a header or a config key, are written in double backticks.
    pub rules: Vec<String>,
    /// The text of each paragraph, list item and table row.
    #[serde(skip)]
    pub paragraphs: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct CodeExample {
    pub language: String,
    pub code: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Link {
    pub text: String,
    pub url: String,
}

/// Hyphenated words of Composer and Laravel that are no rule's id.
const NOT_RULES: [&str; 1] = ["require-dev"];

impl Guide {
    pub fn parse(slug: &str, markdown: &str) -> Self {
        let mut guide = Self { slug: slug.to_owned(), ..Self::default() };
        let mut section = Section { heading: "Overview".to_owned(), ..Section::default() };
        let (mut text, mut start, mut language, mut link) = (String::new(), 0, String::new(), (0, String::new()));
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
            match event {
                Event::Text(piece) => text.push_str(&piece),
                Event::Code(code) => {
                    text.extend(["`", &code, "`"]);
                    let is_cited = is_rule_id(&code) && !markdown[range].starts_with("``");
                    section.rules.extend(is_cited.then(|| code.to_string()));
                }
                Event::SoftBreak | Event::HardBreak => text.push(' '),
                Event::Start(Tag::TableCell) if !text.is_empty() => text.push_str(": "),
                Event::Start(Tag::Link { dest_url, .. }) => link = (text.len(), dest_url.to_string()),
                Event::End(TagEnd::Link) => {
                    section.links.push(Link { text: text[link.0..].to_owned(), url: std::mem::take(&mut link.1) });
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    section.end_paragraph(&mut text);
                    language = if let CodeBlockKind::Fenced(name) = kind { name.to_string() } else { String::new() };
                }
                Event::End(TagEnd::CodeBlock) => {
                    let code = std::mem::take(&mut text);
                    section.code_examples.push(CodeExample { language: std::mem::take(&mut language), code });
                }
                Event::End(TagEnd::MetadataBlock(_)) => {
                    for (name, value) in std::mem::take(&mut text).lines().filter_map(|line| line.split_once(':')) {
                        guide.metadata.insert(name.to_owned(), value.trim().trim_matches('"').to_owned());
                    }
                    start = range.end;
                }
                Event::Start(Tag::Heading { .. }) => {
                    guide.add(std::mem::take(&mut section), &markdown[start..range.start]);
                    start = range.end;
                }
                Event::End(TagEnd::Heading(_)) => section.heading = std::mem::take(&mut text),
                Event::End(TagEnd::TableHead) => text.clear(),
                Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => section.end_paragraph(&mut text),
                _ => {}
            }
        }
        guide.add(section, &markdown[start..]);
        guide
    }

    /// A field of the front matter, or nothing.
    pub fn field(&self, name: &str) -> &str {
        self.metadata.get(name).map_or("", String::as_str)
    }

    pub fn package(&self) -> &str {
        self.metadata.get("package").map_or(FRAMEWORK, String::as_str)
    }

    /// The whole text, without the front matter.
    pub fn markdown(&self) -> String {
        let sections = self.sections.iter().map(|section| format!("## {}\n\n{}", section.heading, section.markdown));
        sections.collect::<Vec<_>>().join("\n\n")
    }

    fn add(&mut self, section: Section, markdown: &str) {
        let heading = section.heading.to_lowercase();
        let words: Vec<&str> = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let (id, markdown) = (format!("{}/{}", self.slug, words.join("-")), markdown.trim().to_owned());
        self.sections.extend((!markdown.is_empty()).then_some(Section { id, markdown, ..section }));
    }
}

impl Section {
    fn end_paragraph(&mut self, text: &mut String) {
        self.paragraphs.extend((!text.is_empty()).then(|| std::mem::take(text)));
    }
}

fn is_rule_id(code: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    code.contains('-') && code.split('-').all(is_word) && !NOT_RULES.contains(&code)
}
