//! Edits that meet one another, and edits that go wrong. A team's own rules make them to order.

use ascend::{
    Target,
    fix::{Proposal, Selection, examples::fix_files},
    kb::KnowledgeBase,
};
use serde_json::{Value, json};

use crate::support::{App, assert_fixed, fix, project, texts};

/// Each rule has the name of the function that it fixes.
fn fix_by(rules: &[(&str, Value)], code: &str) -> (String, Proposal) {
    let rule = |(name, fix): &(&str, Value)| {
        json!({"id": name, "title": "Old", "description": "It is.", "severity": "low", "category": "app", "level": "error",
            "detection": {"match": {"function": name}}, "fix": fix})
    };
    let document = json!({"version": "13", "breaking_changes": rules.iter().map(rule).collect::<Value>()});
    let folder = App::empty().with("breaking-changes/own.json", document.to_string());
    let (kb, mut files) = (KnowledgeBase::built_in().with_folder(folder.path()).unwrap(), project("12", code));
    let selection = Selection { only: rules.iter().map(|(name, _)| (*name).to_owned()).collect(), compatible: false };
    let proposal = fix_files(&kb, &mut files, &Target::default(), &selection).unwrap();
    (texts(&files), proposal)
}

#[test]
fn of_two_classes_with_one_short_name_only_the_first_is_imported() {
    let rules = [
        ("one", json!({"replace": r"\One\Tool::run()"})),
        ("two", json!({"replace": r"\Two\Tool::run()"})),
        ("both", json!({"replace": r"\One\Tool::run(\Two\Tool::ALL)"})),
    ];
    assert!(
        fix_by(&rules, "<?php\n\none(); two();").0.ends_with("use One\\Tool;\n\nTool::run(); \\Two\\Tool::run();\n")
    );
    assert!(fix_by(&rules, "<?php\n\nboth();").0.ends_with("use One\\Tool;\n\nTool::run(\\Two\\Tool::ALL);\n"));
}

#[test]
fn an_edit_that_goes_wrong_is_dropped_alone() {
    for wrong in ["fine(", "`ls`", "wrong(1, {args})"] {
        let rules = [("wrong", json!({"replace": wrong})), ("old", json!({"rename": {"old": "fine"}}))];
        let (fixed, proposal) = fix_by(&rules, "// file: a.php\nold(); wrong();\n// file: b.php\nold();");
        assert_eq!(fixed, "// file: a.php\n<?php fine(); wrong();\n// file: b.php\n<?php fine();\n", "{wrong}");
        let risks: Vec<_> = proposal.risks.iter().map(|risk| (risk.kind, risk.files.join(" "))).collect();
        assert_eq!(risks, [("edit_refused", "a.php".to_owned())]);
        assert!(proposal.remaining.findings.iter().all(|left| !left.fixable));
    }
}

#[test]
fn each_finding_is_one_action_in_whichever_pass_it_is_fixed() {
    let rules = [
        ("swap", json!({"call": "older({1}, {0})", "review": "Check the order."})),
        ("older", json!({"rename": {"older": "newer"}})),
    ];
    let (fixed, proposal) = fix_by(&rules, "swap(1,\nswap(2, 3));");
    assert!(fixed.ends_with("newer(newer(3, 2), 1);\n"), "{fixed}");
    let mut actions: Vec<&str> = proposal.actions.iter().map(|action| action.rule.as_str()).collect();
    actions.sort_unstable();
    assert_eq!(actions, ["older", "swap", "swap"]);
    assert_eq!(proposal.risks[0].rule.as_deref(), Some("swap"));
}

#[test]
fn any_number_of_edits_to_one_file_settles() {
    let rules = [("old", json!({"rename": {"old": "fine"}})), ("bare", json!({"call": "full(1)"}))];
    let (fixed, _) = fix_by(&rules, &"old(); bare();".repeat(50));
    assert_eq!((fixed.matches("fine();").count(), fixed.matches("full(1);").count()), (50, 50));
    let dates = |call: &str| format!("echo {call}, 1;\n").repeat(50);
    let mut files = project("10", &dates("now()->diffInDays($a)"));
    fix("10", "11", &mut files, &Selection::default());
    assert!(texts(&files).ends_with(&dates("(int) now()->diffInDays($a, true)")));
}

#[test]
fn insertions_at_one_place_nest_as_their_expressions_do() {
    assert_fixed(
        "7",
        "11",
        r"<?php
-echo now()->diffInDays($a) ? 1 : $b ? 2 : 3;
+echo ((int) now()->diffInDays($a, true) ? 1 : $b) ? 2 : 3;
-echo $a ? 1 : now()->diffInDays($a) ? 2 : 3;
+echo ($a ? 1 : (int) now()->diffInDays($a, true)) ? 2 : 3;
",
    );
}

#[test]
fn a_file_that_moves_keeps_its_other_edits() {
    assert_fixed(
        "5.8",
        "8",
        r"-// file: database/seeds/A.php
+// file: database/seeders/A.php
<?php

+namespace Database\Seeders;
+
use Illuminate\Database\Seeder;
+use Illuminate\Support\Str;

-str_slug('b');
+Str::slug('b');
class A extends Seeder {}
",
    );
}

#[test]
fn laravels_own_docblock_goes_with_the_dates() {
    assert_fixed(
        "9",
        "10",
        r"<?php
class Order extends Illuminate\Database\Eloquent\Model
{
-    /**
-     * The attributes that should be mutated to dates.
-     *
-     * @var array
-     */
-    protected $dates = ['paid_at'];
-
-    protected $casts = [];
+    protected $casts = ['paid_at' => 'datetime'];
}
",
    );
}

#[test]
fn a_fix_that_needs_a_package_waits_for_a_manifest_that_can_be_edited() {
    let mut files = project("6", "Auth::routes();");
    files.insert(
        "composer.json".to_owned(),
        b"{\"name\": \"caf\xe9\", \"require\": {\"laravel/framework\": \"^6.0\"}}".into(),
    );
    let proposal =
        fix_files(&KnowledgeBase::built_in(), &mut files, &Target::default(), &Selection::default()).unwrap();
    assert_eq!((proposal.actions.len(), proposal.remaining.findings[0].fixable), (0, false));
    assert_eq!(proposal.risks[0].files, ["composer.json"]);
}

#[test]
fn a_template_and_its_placeholders_get_the_brackets_that_they_need() {
    let rules = [
        ("twice", json!({"replace": "{0} * 2"})),
        ("same", json!({"replace": "{0}"})),
        ("size", json!({"replace": "{0}->size"})),
        ("either", json!({"call": "first({args}) ?? 0"})),
    ];
    for (old, new) in [
        ("twice($a + 1);", "($a + 1) * 2;"),
        ("echo twice(($a + 1)) ** 2;", "echo (($a + 1) * 2) ** 2;"),
        ("f(twice(-$a));", "f(-$a * 2);"),
        ("echo 3 * same($a ?: 1), same($a) . 1;", "echo 3 * ($a ?: 1), $a . 1;"),
        ("$b = same($a and $c);", "$b = ($a and $c);"),
        ("size(new A);", "(new A)->size;"),
        ("echo 1 + either($a), either($a)->b;", "echo 1 + (first($a) ?? 0), (first($a) ?? 0)->b;"),
        ("twice(...);", "twice(...);"),
    ] {
        assert_eq!(fix_by(&rules, old).0, format!("// file: app/Example.php\n<?php {new}\n"));
    }
}

#[test]
fn an_edit_that_brings_an_error_is_dropped_alone_unless_the_run_fixes_that_too() {
    let brings_error = ("old", json!({"replace": "broken({args})"}));
    let fine = ("fine", json!({"rename": {"fine": "good"}}));
    let (fixed, proposal) = fix_by(&[brings_error.clone(), fine.clone(), ("broken", json!([]))], "fine(); old(1);");
    assert!(fixed.ends_with("good(); old(1);\n"), "{fixed}");
    assert!(proposal.risks[0].message.contains("a new error") && proposal.risks[0].rule.as_deref() == Some("old"));
    assert_eq!((proposal.actions.len(), proposal.remaining.findings[0].fixable), (1, false));

    let mended = ("broken", json!({"rename": {"broken": "whole"}}));
    assert!(fix_by(&[brings_error.clone(), mended], "old(1);").0.ends_with("whole(1);\n"));
    // The edit that was to mend it fails in turn.
    let (fixed, _) = fix_by(&[brings_error, fine, ("broken", json!({"replace": "("}))], "fine(); old(1);");
    assert!(fixed.ends_with("good(); old(1);\n"), "{fixed}");
}

#[test]
fn a_key_of_an_array_in_a_variable_is_renamed_only_if_nothing_else_reads_it() {
    let rules = [("send", json!({"rename_key": {"old": "new"}}))];
    assert!(fix_by(&rules, "$a = ['old' => 1]; send($a);").0.contains("'new'"));
    let (fixed, proposal) = fix_by(&rules, "$a = ['old' => 1]; send($a); echo $a['old'];");
    assert!(!fixed.contains("'new'") && proposal.remaining.findings[0].suggestion.is_some());
}
