//! The built-in knowledge base.

use std::collections::HashSet;

use ascend::{
    fix::examples,
    kb::{Category, KnowledgeBase, Rule, RuleScope, Severity},
};

#[test]
fn every_example_does_what_it_claims() {
    let kb = KnowledgeBase::built_in();
    let failures: String =
        kb.rules().flat_map(|rule| examples::check(&kb, rule)).map(|failure| failure.to_string()).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_narrow_scope_has_every_rule_that_it_promises() {
    let kb = KnowledgeBase::built_in();
    let lacking = |scope: RuleScope, is_promised: fn(&Rule) -> bool| -> Vec<&str> {
        let within: HashSet<_> = kb.rules_within(move |_| Some(scope)).map(|rule| &rule.id).collect();
        assert!(within.len() < kb.rules().count());
        kb.rules().filter(|rule| is_promised(rule) && !within.contains(&rule.id)).map(|rule| &*rule.id).collect()
    };
    let is_watched = |rule: &Rule| {
        rule.lasting || !(rule.detection.api.is_empty() || rule.when.code.is_empty() && rule.when.no_code.is_empty())
    };
    let answers =
        |rule: &Rule| !(rule.detection.api.is_empty() && rule.detection.replaces_api.is_empty() && rule.fix.is_empty());
    assert_eq!(lacking(RuleScope::WatchingLater, is_watched), [""; 0]);
    assert_eq!(lacking(RuleScope::Answering, answers), [""; 0]);
}

#[test]
fn every_rule_is_complete() {
    let (kb, mut ids, mut faults) = (KnowledgeBase::built_in(), HashSet::new(), Vec::new());
    for rule in kb.rules() {
        let (detection, examples, when) = (&rule.detection, &rule.examples, &rule.when);
        let has_matcher = !detection.patterns.is_empty() || !detection.regex_patterns.is_empty();
        let is_conditional = when.always
            || when.sqlite
            || !when.code.is_empty()
            || !when.package.is_empty()
            || !when.file.is_empty()
            || !when.no_code.is_empty()
            || !when.no_file.is_empty();
        let requirements = [
            (ids.insert(&rule.id), "an id of its own"),
            (
                rule.id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-'),
                "a plain id",
            ),
            (rule.problem().is_none(), "valid patterns"),
            (!matches!(rule.severity, Severity::Other(_)), "a severity"),
            (!matches!(rule.category, Category::Other(_)), "a category of src/kb/labels.rs"),
            (rule.advice.is_some(), "advice"),
            (detection.api_model || !rule.references.is_empty(), "a reference"),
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
            requirements.iter().filter(|(is_met, _)| !is_met).map(|(_, what)| format!("{} needs {what}", rule.id)),
        );
    }
    assert_eq!(faults, [""; 0]);
}
