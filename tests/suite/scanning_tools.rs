//! The tools that filter the shared analysis, and those about packages and PHP.

use serde_json::{Value, json};

use crate::{
    client::BROKEN_MODEL,
    support::{App, ascend, run, shop},
};

fn call_in(folder: &std::path::Path, tool: &str, arguments: Value) -> Value {
    run(ascend(folder).args(["call", tool, &arguments.to_string()])).json()
}

fn call(app: &App, tool: &str, arguments: Value) -> Value {
    call_in(app.path(), tool, arguments)["data"].take()
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[test]
fn a_scan_gives_the_places_that_the_audit_gives() {
    let audit = run(ascend(&shop()).args(["audit", "--to", "13", "--format", "json"])).json();
    let place = |finding: &Value| format!("{}:{}", finding["file"], finding["line"]);
    let mut expected: Vec<String> = audit["data"]["findings"].as_array().unwrap().iter().map(place).collect();
    let (mut found, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let page = call_in(&shop(), "scan_breaking_changes", json!({"to": 13, "cursor": cursor}))["data"].take();
        found.extend(
            page["matches"]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|change| change["detections"].as_array().unwrap())
                .map(place),
        );
        cursor = page["next_cursor"].clone();
        if cursor.is_null() {
            break;
        }
    }
    expected.sort();
    found.sort();
    assert!(found.len() >= 12);
    assert_eq!(found, expected);
}

#[test]
fn each_narrow_tool_shows_its_own_part() {
    let app = App::on("5.8")
        .with("app/a.php", "<?php Lang::transChoice('a', 1);\nnew Illuminate\\Foundation\\Testing\\TestResponse($a);")
        .with("config/shop.php", "<?php return ['slug' => str_slug('a')];")
        .with("resources/views/a.blade.php", "{{ str_slug('a') }}");
    let call = |tool| call(&app, tool, json!({"to": "7"}));
    assert_eq!(column(&call("analyze_facades")["facade_usages"], "facade"), ["Lang"]);
    assert_eq!(
        column(&call("check_namespace_changes")["legacy_namespaces"], "class"),
        [r"Illuminate\Foundation\Testing\TestResponse"]
    );
    assert_eq!(column(&call("analyze_config_changes")["config_files"], "file"), ["config/shop.php"]);
    assert_eq!(column(&call("scan_blade_templates")["templates"], "file"), ["resources/views/a.blade.php"]);
}

#[test]
fn a_step_is_validated_only_when_a_complete_scan_finds_nothing() {
    let model = |body: &str| format!(r"<?php class Order extends Illuminate\Database\Eloquent\Model {{ {body} }}");
    let validate = |app: &App, arguments: Value| call(app, "validate_upgrade_step", arguments)["validated"].as_bool();
    let dates = json!({"change": "model-dates-removed"});
    // Before the step, far before it, and once the lock file has passed it.
    for version in ["9", "6", "10", "12"] {
        let app = App::on(version).with("a.php", model("protected $dates = ['paid_at'];"));
        assert_eq!(validate(&app, dates.clone()), Some(false), "{version}");
        app.write("a.php", model(""));
        assert_eq!(validate(&app, dates.clone()), Some(true), "{version}");
    }
    let app = App::on("9");
    assert_eq!(validate(&app, json!({"change": "model-dates-removed", "from": 10, "to": 11})), Some(false));
    assert_eq!(validate(&app, json!({"change": "update-dependencies-12"})), Some(false));
    assert_eq!(
        call_in(app.path(), "validate_upgrade_step", json!({"change": "made-up"}))["error"]["code"],
        "not_found"
    );
    assert_eq!(validate(&app.with("broken.php", "<?php class {"), dates), Some(false));
}

#[test]
fn the_checklist_goes_step_by_step() {
    let data = call_in(&shop(), "generate_upgrade_checklist", json!({"to": 10}))["data"].take();
    let mut steps = column(&data["checklist"], "step");
    steps.dedup();
    assert_eq!(steps, ["php-7.4-to-8.1", "8-to-9", "9-to-10"]);
    let items = data["checklist"].as_array().unwrap();
    let dates = items.iter().find(|item| item["change"] == "model-dates-removed").unwrap();
    assert_eq!((&dates["step"], &dates["count"]), (&json!("9-to-10"), &json!(1)));
    assert!(items.iter().any(|item| item["commands"].to_string().contains("laravel/framework ^10")));
    assert_eq!(data["estimated_time_minutes"], items.iter().map(|item| item["minutes"].as_u64().unwrap()).sum::<u64>());
}

#[test]
fn packages_are_sorted_and_judged() {
    let data = call_in(&shop(), "analyze_dependencies", json!({"target": 10}))["data"].take();
    assert_eq!(column(&data["first_party"], "name"), ["laravel/sanctum"]);
    assert!(column(&data["dev_packages"], "name").contains(&"facade/ignition"));
    let data = call_in(&shop(), "suggest_package_updates", json!({"target": 10}))["data"].take();
    assert!(column(&data["suggestions"], "name").contains(&"spatie/laravel-permission"));
    let check = |package| {
        call_in(&shop(), "check_package_compatibility", json!({"package": package, "target": 10}))["data"]["compatible"]
            .take()
    };
    assert_eq!(
        [check("laravel/sanctum"), check("phpunit/phpunit"), check("acme/private")],
        [json!(false), json!(true), Value::Null]
    );
}

#[test]
fn php_and_the_path_are_answered_without_a_project() {
    let nowhere = App::empty();
    let php = |version| {
        call(&nowhere, "check_php_compatibility", json!({"target": 11, "php_version": version}))["compatible"].take()
    };
    assert_eq!([php("8.1"), php("8.3")], [json!(false), json!(true)]);
    let path = call(&nowhere, "get_upgrade_path", json!({"from": "5.8", "to": "v8.1.0"}));
    assert_eq!(column(&path["upgrade_path"]["steps"], "identifier"), ["5.8-to-6", "6-to-7", "7-to-8"]);
}

fn locked_at_10() -> App {
    let locked = [("laravel/framework", "v10.48.0"), ("pestphp/pest", "v2.34.0")];
    let packages = locked.map(|(name, version)| json!({"name": name, "version": version}));
    App::on("10").with("composer.lock", json!({"packages": packages}).to_string()).with("app/Post.php", BROKEN_MODEL)
}

#[test]
fn a_scan_after_the_lock_file_has_moved_says_how_to_check_that_step() {
    let app = locked_at_10();
    let next = |arguments| call(&app, "scan_breaking_changes", arguments)["next"].to_string();
    assert!(next(json!({})).contains("`from` 9 and `to` 10"));
    assert!(!next(json!({"from": 9})).contains("already on"));
}

#[test]
fn the_checklist_leaves_out_what_is_already_installed() {
    let app = locked_at_10().with("app/Welcome.php", "<?php echo __('auth.failed');");
    let data = call(&app, "generate_upgrade_checklist", json!({"from": 9, "to": 10}));
    assert_eq!(column(&data["checklist"], "kind"), ["code", "manual", "verify"]);
    assert!(data["checklist"][1]["advice"].is_string());
    assert_eq!(data["checklist"][2]["commands"][1], "vendor/bin/pest");
}

#[test]
fn a_path_may_be_absolute_and_one_without_code_is_pointed_out() {
    let app = App::on("9").with("app/Post.php", BROKEN_MODEL).with("routes/web.php", "<?php");
    let scan = |path: Value| {
        let answer = call_in(app.path(), "scan_breaking_changes", json!({"path": path}));
        (answer["data"]["counts"]["error"].as_u64().unwrap(), answer["warnings"].as_array().unwrap().len())
    };
    assert_eq!(scan(json!(app.path().join("app/Post.php"))), (1, 0));
    assert_eq!([scan(json!("./app/")), scan(json!("routes")), scan(json!("ap"))], [(1, 0), (0, 0), (0, 1)]);
}

#[test]
fn a_step_is_validated_for_just_the_changes_that_its_audit_looks_for() {
    let validated = |constraint: &str, change: &str, from: &str, to: &str| {
        let app = App::empty().with("composer.json", json!({"require": {"laravel/framework": constraint}}).to_string());
        call(&app, "validate_upgrade_step", json!({"change": change, "from": from, "to": to}))["validated"].take()
    };
    // It came with 12.20.
    assert_eq!(validated("^12.19", "blade-context-directive", "12", "13"), true);
    assert_eq!(validated("^12.20", "blade-context-directive", "12", "13"), false);
    // Laravel 12 undid it.
    assert_eq!(validated("^9.0", "expression-in-order-by-raw", "9", "11"), true);
    assert_eq!(validated("^9.0", "expression-in-order-by-raw", "9", "12"), false);
}
