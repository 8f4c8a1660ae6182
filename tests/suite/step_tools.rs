//! The tools of one step, as an agent uses them.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::{
    client::{Client, assert_fails},
    support::App,
};

#[test]
fn every_tool_of_a_step_takes_its_versions() {
    let manifest = json!({"require": {"laravel/framework": "^10.0", "nesbot/carbon": "^2.72"}});
    let app = App::empty().with("composer.json", manifest.to_string());
    let mut client = Client::start(app.path(), &["--grant", "create_plan=code_fixes"]);
    let change = json!({"change": "carbon-format-localized"});
    let plain = [
        "scan_breaking_changes",
        "scan_blade_templates",
        "analyze_config_changes",
        "analyze_facades",
        "check_namespace_changes",
        "generate_upgrade_checklist",
        "get_upgrade_path",
        "suggest_package_updates",
        "analyze_dependencies",
        "check_php_compatibility",
    ];
    let others = [
        ("get_code_modification_suggestions", change.clone()),
        ("validate_upgrade_step", change),
        ("get_breaking_change_details", json!({"id": "carbon-format-localized"})),
        ("search_upgrade_docs", json!({"query": "formatLocalized"})),
        ("check_package_compatibility", json!({"package": "laravel/ui", "target": "11"})),
        ("create_plan", json!({"operation": "code_fixes"})),
    ];
    for (tool, mut arguments) in plain.map(|tool| (tool, json!({}))).into_iter().chain(others) {
        let step = json!({"from": "10", "to": "11", "with": ["nesbot/carbon:2..3"], "php": "8.3"});
        arguments.as_object_mut().unwrap().extend(step.as_object().unwrap().clone());
        let answer = client.call(tool, arguments);
        assert_eq!(answer["ok"], true, "{tool}: {answer}");
    }
    let torn = client.call("suggest_package_updates", json!({"to": "11", "target": "12"}));
    assert_fails(&torn, "invalid_request", "mean the same");
}

fn app_with_many_places() -> App {
    let app = App::on("5.8");
    (0..200).for_each(|number| app.write(&format!("app/f{number}.php"), "<?php\n\necho str_slug($title);\n"));
    app
}

fn suggest(app: &App, cursor: &Value) -> Value {
    let arguments = json!({"change": "string-array-helpers-removed", "cursor": cursor});
    app.run(&["call", "get_code_modification_suggestions", &arguments.to_string()]).json()["data"].take()
}

#[test]
fn the_command_comes_before_a_sample_of_the_edits() {
    let app = app_with_many_places();
    let first = suggest(&app, &Value::Null);
    let text = first.to_string();
    assert!(text.len() < 4000 && text.find("write_all_with").unwrap() < text.find("\"edits\"").unwrap(), "{text}");
    assert_eq!(first["files_to_edit"], 200);
    let [sample, page] =
        [&first, &suggest(&app, &first["next_cursor"])].map(|data| data["edits"].as_array().unwrap().len());
    assert!(0 < sample && sample * 5 < page);
}

#[test]
#[ignore = "needs git"]
fn the_command_works_after_the_agent_has_edited_a_file() {
    let app = app_with_many_places();
    for arguments in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"] {
        assert!(Command::new("git").args(arguments.split(' ')).current_dir(app.path()).status().unwrap().success());
    }
    let command = suggest(&app, &Value::Null)["write_all_with"].as_str().unwrap().to_owned();
    app.write("app/f1.php", "<?php\n\necho str_slug($edited);\n");
    let words: Vec<&str> = command.split(' ').skip(1).collect();
    assert_eq!(app.run(&words).code, 0);
    assert!(fs::read_to_string(app.path().join("app/f1.php")).unwrap().contains("Str::slug($edited)"));
}
