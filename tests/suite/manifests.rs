//! Helpers for tests about Composer's files.

use std::fs;

use serde_json::{Value, json};

use crate::support::App;

/// An app with this `composer.json`, and with these packages locked beside a release of the framework.
pub fn locked_app(manifest: Value, framework: &str, mut packages: Value) -> App {
    packages.as_array_mut().unwrap().push(json!({"name": "laravel/framework", "version": framework}));
    App::empty()
        .with("composer.json", manifest.to_string())
        .with("composer.lock", json!({"packages": packages}).to_string())
}

pub fn for_laravel(name: &str, version: &str, laravel: &str) -> Value {
    json!({"name": name, "version": version, "require": {"illuminate/support": laravel}})
}

#[track_caller]
pub fn verdict_in(data: &Value, name: &str) -> Value {
    let verdicts = data["packages"].as_array().unwrap();
    verdicts
        .iter()
        .find(|verdict| verdict["name"] == name)
        .unwrap_or_else(|| panic!("{name} is not in {verdicts:#?}"))
        .clone()
}

pub fn read_json(app: &App, file: &str) -> Value {
    serde_json::from_slice(&fs::read(app.path().join(file)).unwrap()).unwrap()
}

/// `composer.json` after a `fix`, which a second one must leave as it is.
#[track_caller]
pub fn fixed(app: &App, arguments: &[&str]) -> Value {
    let [first, second] = [(); 2].map(|()| {
        let run = app.run(&[&["fix"], arguments].concat());
        assert!(run.code < 2, "{}", run.stderr);
        read_json(app, "composer.json")
    });
    assert_eq!(first, second);
    first
}

#[track_caller]
pub fn assert_mentions(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words} is not in {value:#}");
}
