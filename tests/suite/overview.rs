//! `ascend overview`.

use serde_json::{Value, json};

use crate::support::{App, manifest};

fn clients() -> App {
    let with_proxy = |laravel: &str| {
        json!({"name": "acme/<shop>", "require": {"laravel/framework": laravel, "fideloper/proxy": "~4.0.0"}})
            .to_string()
    };
    App::empty()
        .with("acme/composer.json", r#"{"require": {"symfony/console": "^6"}}"#)
        .with("acme/apps/shop/composer.json", with_proxy("5.8.*"))
        .with("acme/apps/shop/artisan", "")
        .with("acme/apps/shop/a.php", "<?php str_slug($a);")
        .with("acme/apps/shop/packages/pdf/composer.json", manifest("5.8"))
        .with("acme/vendor/a/b/composer.json", manifest("9"))
        .with("blog|2/composer.json", with_proxy("^8.0"))
        .with("broken/composer.json", "{,")
        .with("current/composer.json", manifest("13"))
}

fn column(data: &Value, key: &str) -> Value {
    data["apps"].as_array().unwrap().iter().map(|app| app[key].clone()).collect()
}

#[test]
fn each_app_has_a_row_that_agrees_with_its_audit() {
    let clients = clients();
    let done = clients.run(&["overview", ".", "--format", "json"]);
    let data = done.json()["data"].take();
    assert_eq!(done.code, 0);
    assert_eq!(column(&data, "path"), json!(["acme/apps/shop", "blog|2", "broken", "current"]));
    assert_eq!(column(&data, "to"), json!(["6", "9", null, "13"]));
    assert!(data["apps"][2]["error"].as_str().unwrap().contains("not valid JSON"));
    assert_eq!(data["other_projects"], json!(["acme"]));

    let audit = clients.audit(&["acme/apps/shop"]);
    for key in ["from", "counts", "estimate", "support"] {
        assert_eq!(data["apps"][0][key], audit[key], "{key}");
    }
}

#[test]
fn one_target_holds_for_all_but_those_that_are_past_it() {
    let data = clients()
        .run(&["overview", "acme", "blog|2", "current", "acme/apps", "--to", "11", "--format=json"])
        .json()["data"]
        .take();
    assert_eq!(column(&data, "path"), json!(["acme/apps/shop", "blog|2", "current"]));
    assert_eq!(column(&data, "to"), json!(["11", "11", "13"]));
    assert_eq!(data["blocking_packages"][0]["name"], "fideloper/proxy");
    assert_eq!(data["blocking_packages"][0]["apps"], json!(["acme/apps/shop", "blog|2"]));
}

#[test]
fn every_format_shows_the_rows_and_keeps_names_as_text() {
    let clients = clients();
    for format in ["text", "markdown", "html"] {
        let text = clients.run(&["overview", "--to", "11", "--format", format]).stdout;
        for words in
            ["acme/apps/shop", "5.8 to 11", "ended 2020-02", "composer.json cannot", "fideloper/proxy", "4 apps, "]
        {
            assert!(text.contains(words), "{format} lacks {words}: {text}");
        }
        assert!(!text.contains("<shop>") && !text.contains("| blog|2"), "{text}");
    }
    assert!(clients.run(&["overview", "-o", "all.html"]).stdout.starts_with("Wrote all.html.\n4 apps"));
}

#[test]
fn bad_input_is_one_error_and_not_one_for_each_app() {
    let clients = clients().with("empty/a.txt", "");
    for (arguments, cause) in
        [(&["empty"][..], "no Laravel app"), (&["missing"], "not a folder"), (&["--to", "99"], "`99`")]
    {
        let done = clients.run(&[&["overview"], arguments].concat());
        assert!(done.code == 2 && done.stdout.is_empty() && done.stderr.contains(cause), "{}", done.stderr);
    }
}
