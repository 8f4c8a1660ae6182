//! The knowledge base for a terminal.

use std::io::{self, Write};

use super::{
    printable,
    text::{BOLD, paragraph},
};
use crate::kb::{
    Article,
    search::{Hit, Kind, UnknownPackage},
};

pub fn write_hits(out: &mut dyn Write, hits: &[Hit], unknown: Option<&UnknownPackage>) -> io::Result<()> {
    if let Some(unknown) = unknown {
        paragraph(out, "", &printable(&unknown.message))?;
        writeln!(out)?;
    }
    for hit in hits {
        let facts: Vec<&str> = hit.release.as_deref().into_iter().chain([hit.kind.word()]).collect();
        writeln!(out, "{BOLD}{}{BOLD:#} ({})", printable(&hit.id), printable(&facts.join(", ")).replace('_', " "))?;
        paragraph(out, "  ", &printable(&hit.title))?;
        let detail = hit.snippet.as_ref().filter(|_| hit.kind != Kind::Api).unwrap_or(&hit.summary);
        paragraph(out, "  > ", &printable(detail))?;
        writeln!(out)?;
    }
    Ok(())
}

pub fn write(out: &mut dyn Write, article: &Article) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", printable(&article.title))?;
    let facts = [
        Some(article.id.clone()),
        article.release.clone(),
        article.level.map(|level| level.to_string()),
        article.severity.as_ref().map(|severity| format!("{severity} severity")),
        article.optional.map(|is_optional| if is_optional { "optional pattern" } else { "pattern" }.to_owned()),
    ];
    writeln!(out, "{}\n", printable(&facts.into_iter().flatten().collect::<Vec<_>>().join(", ")))?;
    if article.kind == Kind::Guide.word() {
        return verbatim(out, "", &article.description);
    }
    paragraph(out, "", &printable(&article.description.replace('\n', " ")))?;

    let bullets = |items: &[String]| items.iter().map(|item| ("  - ".to_owned(), item.clone())).collect::<Vec<_>>();
    let prose = |text: &Option<String>| Vec::from_iter(text.clone().map(|text| ("  ".to_owned(), text)));
    let steps = (1..).zip(&article.manual_steps).map(|(number, step)| (format!("  {number}. "), step.clone()));
    section(out, "What you see", &[prose(&article.symptom), bullets(&article.errors)].concat())?;
    section(out, "What to do", &[prose(&article.advice), steps.collect()].concat())?;
    section(out, "Check by hand", &prose(&article.check_by_hand))?;
    for (heading, code) in article.examples.iter().flat_map(|pair| [("Before", &pair.before), ("After", &pair.after)]) {
        if let Some(code) = code {
            writeln!(out, "\n{BOLD}{heading}{BOLD:#}")?;
            verbatim(out, "    ", code)?;
        }
    }
    section(out, "In the official guide", &bullets(&article.guide))?;
    section(out, "See also", &bullets(&article.related))?;
    // Wrapping would break a link.
    if !article.references.is_empty() {
        writeln!(out, "\n{BOLD}References{BOLD:#}")?;
    }
    verbatim(out, "  ", &article.references.join("\n"))
}

/// Each item is a paragraph with its lead.
fn section(out: &mut dyn Write, heading: &str, items: &[(String, String)]) -> io::Result<()> {
    if !items.is_empty() {
        writeln!(out, "\n{BOLD}{heading}{BOLD:#}")?;
    }
    items.iter().try_for_each(|(lead, text)| paragraph(out, lead, &printable(&text.replace('\n', " "))))
}

fn verbatim(out: &mut dyn Write, indent: &str, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(out, "{}", format!("{indent}{}", printable(line)).trim_end()))
}
