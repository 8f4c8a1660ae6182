//! Tests a rule's fix on its examples: `before` becomes `after`, and nothing is left to fix or to report.

use std::collections::BTreeMap;

use super::{
    Proposal, Request, Selection, fixers,
    imports::{Imports, region_at},
    manifest::MANIFEST,
    propose,
};
use crate::{
    kb::{KnowledgeBase, Remedy, Rule},
    packages::{Target, Upgrade},
    php::{Kind, PhpFile, Role, Span},
    project::{Composer, Control, Sources},
    scan,
    scan::examples::{Failure, files_of},
};

/// Files by their paths.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The name of every fixer, and of every other action that a rule's `fix` may take.
pub fn all_means() -> Vec<&'static str> {
    let actions = Remedy::default().actions().into_iter().map(|(name, _)| name);
    actions.filter(|name| *name != "fixer").chain(fixers::names()).collect()
}

/// Fixes files that are not on disk, which include a `composer.json`.
pub fn fix_files(
    kb: &KnowledgeBase,
    files: &mut Files,
    target: &Target,
    selection: &Selection,
) -> Result<Proposal, String> {
    let composer = Composer::load(|name| Ok(files.get(name).cloned())).map_err(|error| error.to_string())?;
    let upgrade = Upgrade::plan(kb, &composer, target).map_err(|error| error.to_string())?;
    let proposal = propose(Request {
        earlier: None,
        kb,
        composer: &composer,
        manifest: &files[MANIFEST],
        sources: &Sources::from_texts(files.clone().into_iter().collect()),
        upgrade: &upgrade,
        layers: &[],
        is_php_chosen: target.php.is_some(),
        selection,
        ignores: &[],
        control: &Control::default(),
    });
    for file in &proposal.files {
        match &file.after {
            Some(bytes) => files.insert(file.path.clone(), bytes.clone()),
            None => files.remove(&file.path),
        };
    }
    Ok(proposal)
}

/// Runs all of a rule's examples: for what it finds, and for how it fixes that.
pub fn check(kb: &KnowledgeBase, rule: &Rule) -> Vec<Failure> {
    let mut failures = scan::examples::check(kb, rule);
    let examples = &rule.examples;
    let Some((manifest, target)) = scan::examples::smallest_upgrade(kb, rule).filter(|_| rule.automatable) else {
        return failures;
    };
    let mut fail =
        |problem: String, code: &str| failures.push(Failure { rule: rule.id.clone(), problem, code: code.to_owned() });
    for name in rule.fix.iter().filter_map(|remedy| remedy.fixer.as_ref()).filter(|name| !fixers::exists(name)) {
        fail(format!("there is no fixer named `{name}`"), "");
    }
    let may_suggest = rule.fix.iter().any(|remedy| remedy.suggest.is_some());
    let is_suggested = |plan: &Proposal| {
        may_suggest && plan.remaining.findings.iter().any(|left| left.rule == rule.id && left.suggestion.is_some())
    };
    let selection = Selection::of(&rule.id);
    let expected = examples.fixed.as_ref().or(examples.after.as_ref());
    let cases = examples.before.iter().map(|code| (code, expected)).chain(examples.bad.iter().map(|code| (code, None)));
    for (code, expected) in cases {
        let mut files = files(code);
        files.entry(MANIFEST.to_owned()).or_insert_with(|| manifest.clone().into_bytes());
        let mut fix = || fix_files(kb, &mut files, &target, &selection);
        let Ok((first, second)) = fix().and_then(|first| Ok((first, fix()?))) else { continue };
        let problem = match expected {
            _ if first.risks.iter().any(|risk| risk.kind == "edit_refused") => {
                "the fix breaks the syntax, brings an error or never ends, in"
            }
            _ if !second.files.is_empty() => "a second run finds more to fix in",
            Some(_) if first.files.is_empty() && is_suggested(&first) => continue,
            Some(_) if first.files.is_empty() => "there is no fix for",
            Some(_) if first.remaining.findings.iter().any(|finding| finding.rule == rule.id) => {
                "the finding outlives the fix in"
            }
            Some(expected) if essence(files.clone()) != essence(self::files(expected)) => {
                "the fix does not give `after`, but"
            }
            _ => continue,
        };
        let shown = files.iter().filter(|(path, _)| *path != MANIFEST);
        let shown = shown.map(|(path, bytes)| format!("// file: {path}\n{}", String::from_utf8_lossy(bytes)));
        fail(problem.to_owned(), &shown.collect::<String>());
    }
    failures
}

fn files(example: &str) -> Files {
    files_of(example).into_iter().map(|(path, text)| (path, text.into_bytes())).collect()
}

/// The code of each PHP file, with classes named in full, and without imports, comments, blanks and trailing commas.
fn essence(files: Files) -> Vec<(String, String)> {
    let essence = |file: &PhpFile| {
        let names =
            file.root().subtree().filter(|node| matches!(node.kind(), Kind::ClassName(role) if role != Role::Import));
        let mut replaced: Vec<(Span, &str)> =
            names.filter_map(|node| Some((node.span(), &*node.name()?.text))).collect();
        let starts = std::iter::once(0).chain(file.namespaces.iter().skip(1).map(|namespace| namespace.start));
        let imports = starts.flat_map(|start| Imports::of(file, region_at(file, start)).existing);
        let comments = file.inert().iter().copied().filter(|span| file.text(*span).starts_with(['/', '#']));
        replaced.extend(imports.map(|import| import.statement).chain(comments).map(|span| (span, "")));
        replaced.sort_unstable();
        let (mut code, mut start) = (String::new(), 0);
        for (span, text) in replaced {
            code.extend([file.text(Span { start, end: span.start }), text]);
            start = span.end;
        }
        code += &file.source[start as usize..];
        code.retain(|c| !c.is_whitespace());
        code.replace(",]", "]").replace(",)", ")")
    };
    let sources = Sources::from_texts(files.into_iter().collect());
    sources.files.iter().map(|file| (file.path.clone(), essence(file))).collect()
}
