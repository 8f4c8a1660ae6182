//! The built-in knowledge base.

use std::collections::HashSet;

use ascend::{
    fix::examples,
    kb::{Category, KnowledgeBase, Severity},
};

#[test]
fn every_example_does_what_it_claims() {
    let kb = KnowledgeBase::built_in();
    let failures: String =
        kb.entries().flat_map(|entry| examples::check(&kb, entry)).map(|failure| failure.to_string()).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_entry_is_complete() {
    let (kb, mut ids, mut faults) = (KnowledgeBase::built_in(), HashSet::new(), Vec::new());
    for entry in kb.entries() {
        let (detection, examples, when) = (&entry.detection, &entry.examples, &entry.when);
        let has_matcher = !detection.patterns.is_empty() || !detection.regex_patterns.is_empty();
        let is_conditional = when.always
            || when.sqlite
            || !when.code.is_empty()
            || !when.package.is_empty()
            || !when.file.is_empty()
            || !when.no_code.is_empty()
            || !when.no_file.is_empty();
        let requirements = [
            (ids.insert(&entry.id), "an id of its own"),
            (
                entry.id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-'),
                "a plain id",
            ),
            (entry.problem().is_none(), "valid patterns"),
            (!matches!(entry.severity, Severity::Other(_)), "a severity"),
            (!matches!(entry.category, Category::Other(_)), "a category of src/kb/labels.rs"),
            (entry.advice.is_some(), "advice"),
            (detection.api_model || !entry.references.is_empty(), "a reference"),
            (detection.is_automatic() || detection.manual.is_some() || detection.package_verdicts, "a way to be found"),
            (detection.manual.is_none() || is_conditional, "a condition"),
            (
                detection.api_model
                    || !detection.is_automatic()
                    || (examples.before.is_some() && examples.after.is_some()),
                "examples",
            ),
            (!has_matcher || !examples.ok.is_empty(), "a look-alike"),
            (detection.regex_patterns.iter().all(|regex| regex.get().is_ok()), "valid regexes"),
        ];
        faults.extend(
            requirements.iter().filter(|(is_met, _)| !is_met).map(|(_, what)| format!("{} needs {what}", entry.id)),
        );
    }
    assert_eq!(faults, [""; 0]);
}
