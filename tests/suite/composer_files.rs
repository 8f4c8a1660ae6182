//! The Composer files are read as Composer reads them, and so are its metadata and its cache.

use std::path::Path;

use serde_json::json;

use crate::{
    manifests::{assert_mentions, fixed, for_laravel, locked_app, read_json, verdict_in},
    support::{App, ascend, places, run},
};

fn with_modules() -> App {
    let manifest = json!({
        "require": {"laravel/framework": "^10.0", "wikimedia/composer-merge-plugin": "^2.0"},
        "extra": {"merge-plugin": {"include": ["parts/*/composer.json", "../shared/composer.json"]}},
    });
    let locked = json!([
        {"name": "wikimedia/composer-merge-plugin", "version": "2.1.0"},
        for_laravel("acme/invoices", "1.4.0", "^10.0"),
        for_laravel("spatie/laravel-sluggable", "3.4.2", "^10.0"),
    ]);
    let sales = json!({
        "require": {"illuminate/support": "^10.0", "spatie/laravel-sluggable": "3.4.*"},
        "extra": {"merge-plugin": {"require": "billing.json"}},
    });
    locked_app(manifest, "10.48.0", locked)
        .with("parts/sales/composer.json", sales.to_string())
        .with("parts/sales/billing.json", json!({"require": {"acme/invoices": "^1.0"}}).to_string())
}

#[test]
fn merged_manifests_are_judged_and_one_outside_the_project_is_named() {
    let data = with_modules().audit(&[]);
    assert_eq!(verdict_in(&data, "acme/invoices")["status"], "blocked");
    assert_mentions(&data["notices"], "`../shared/composer.json` is outside the project");
}

#[test]
fn a_requirement_is_raised_in_the_manifest_that_has_it() {
    let app = with_modules();
    let step = app.run(&["call", "suggest_package_updates", "{}"]).stdout;
    assert!(step.contains("composer require --no-update --working-dir=parts/sales"), "{step}");
    assert_eq!(fixed(&app, &["--to", "11"])["require"].as_object().unwrap().len(), 2);
    let raised = json!({"illuminate/support": "^11.0", "spatie/laravel-sluggable": "^3.6"});
    assert_eq!(read_json(&app, "parts/sales/composer.json")["require"], raised);
}

#[test]
fn a_path_package_is_judged_by_its_present_manifest() {
    let manifest = json!({
        "require": {"laravel/framework": "^10.0", "shop/cart": "@dev"},
        "repositories": {"local": {"type": "path", "url": "./libs/*"}},
    });
    let app = locked_app(manifest, "10.48.0", json!([for_laravel("shop/cart", "dev-main", "^10.0")]));
    app.write(
        "libs/cart/composer.json",
        json!({"name": "Shop/Cart", "require": {"illuminate/support": "^10.0|^11.0"}}).to_string(),
    );
    assert_eq!(verdict_in(&app.audit(&["--to", "11"]), "shop/cart")["status"], "compatible");
    let later = verdict_in(&app.audit(&["--to", "12"]), "shop/cart");
    assert_eq!(later["status"], "blocked");
    assert_mentions(&later["reason"], "allow the target in libs/cart/composer.json");
}

#[test]
fn an_alias_meets_constraints_but_is_not_the_installed_version() {
    let lock = json!({
        "packages": [{"name": "laravel/framework", "version": "v11.9.0"}],
        "aliases": [{"package": "laravel/framework", "alias": "10.99.0"}],
    });
    let app = App::empty()
        .with("composer.json", json!({"require": {"laravel/framework": "11.9.0 as 10.99.0"}}).to_string())
        .with("composer.lock", lock.to_string());
    let data = app.audit(&[]);
    assert_eq!((&data["from"], &data["notices"]), (&json!("11"), &json!(null)));
}

#[test]
fn a_lock_file_that_is_switched_off_is_not_read() {
    let manifest = json!({"require": {"laravel/framework": "^12.0"}, "config": {"lock": false}});
    assert_eq!(locked_app(manifest, "9.52.0", json!([])).audit(&[])["from"], "12");
}

#[test]
fn of_a_repeated_key_the_last_counts() {
    let manifest = r#"{"require": {"laravel/framework": "^8.0"}, "require": {"laravel/framework": "^11.0"}}"#;
    let app = App::empty().with("composer.json", manifest);
    assert_eq!(app.audit(&[])["from"], "11");
    assert_eq!(fixed(&app, &["--to", "12"])["require"]["laravel/framework"], "^12.0");
}

#[test]
fn the_variable_composer_names_the_manifest_and_its_lock_file() {
    let app = App::on("8")
        .with("next.json", json!({"require": {"laravel/framework": ">=10"}}).to_string())
        .with("next.lock", json!({"packages": [{"name": "laravel/framework", "version": "v11.9.0"}]}).to_string());
    let with = |name: &str, arguments: &[&str]| run(ascend(app.path()).env("COMPOSER", name).args(arguments));
    assert_eq!(with("next.json", &["audit", "--format", "json"]).json()["data"]["from"], "11");
    with("next.json", &["fix"]);
    assert_eq!(read_json(&app, "next.json")["require"]["laravel/framework"], "^12.0");
    assert_eq!(read_json(&app, "composer.json")["require"]["laravel/framework"], "8.*");
    assert!(with("gone.json", &["audit"]).stderr.contains("the variable COMPOSER names it"));
}

#[test]
fn a_lock_file_that_does_not_satisfy_the_manifest_is_pointed_out() {
    let manifest = json!({"require": {"laravel/framework": "^11.0", "acme/tags": "^2.0", "acme/new": "^1.0"}});
    let notices =
        &locked_app(manifest, "11.9.0", json!([for_laravel("acme/tags", "1.0.0", "*")])).audit(&[])["notices"];
    assert_mentions(
        notices,
        "acme/tags is locked at 1.0.0, which `^2.0` does not allow. acme/new is required, but not locked.",
    );
}

fn with_old_tags() -> App {
    let manifest = json!({"require": {"laravel/framework": "^10.0", "acme/tags": "^1.0"}});
    locked_app(manifest, "10.48.0", json!([for_laravel("acme/tags", "1.0.0", "^10.0")]))
}

#[test]
fn composers_cache_settles_a_blocked_package() {
    let (app, home) = (with_old_tags(), App::empty());
    let audit = || {
        run(ascend(app.path()).env("COMPOSER_HOME", home.path()).args(["audit", "--format", "json"])).json()["data"]
            .take()
    };
    assert_eq!(verdict_in(&audit(), "acme/tags")["check"], "composer show --all acme/tags");

    let list = json!({"minified": "composer/2.0", "packages": {"acme/tags": [
        {"version": "1.2.0", "require": {"illuminate/support": "^11.0"}},
        {"version": "1.1.0"},
        {"version": "1.0.0", "require": {"illuminate/support": "^10.0"}},
    ]}});
    home.write("cache/repo/https---repo.packagist.org/provider-acme~tags.json", list.to_string());
    let data = audit();
    assert_eq!(verdict_in(&data, "acme/tags")["suggested"], "1.1.0");
    assert_mentions(&data["package_data"], "composer_cache");

    home.write("config.json", json!({"config": {"cache-dir": home.path().join("elsewhere")}}).to_string());
    assert_eq!(verdict_in(&audit(), "acme/tags")["status"], "blocked");
}

#[test]
fn metadata_that_is_keyed_by_version_is_imported() {
    let keyed =
        json!({"packages": {"acme/tags": {"v3.0.0": {"require": {"illuminate/support": "^11.0"}}, "dev-main": {}}}});
    let app = with_old_tags().with("satis/include/all.json", keyed.to_string());
    assert!(app.run(&["kb", "import", "satis"]).stdout.starts_with("Imported 1 release of 1 package."));
    assert_eq!(verdict_in(&app.audit(&["--kb-path", "ascend-kb"]), "acme/tags")["suggested"], "3.0.0");
}

#[test]
fn a_table_that_the_first_release_imported_still_loads() {
    let table = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/first-release/ascend-kb");
    let manifest = json!({"require": {"laravel/framework": "^10.0", "acme/labels": "^1.0"}});
    let app = locked_app(manifest, "10.48.0", json!([for_laravel("acme/labels", "1.0.0", "^10.0")]));
    for (to, release) in [("11", "2.0.0"), ("12", "2.1.0")] {
        let verdict = verdict_in(&app.audit(&["--to", to, "--kb-path", table.to_str().unwrap()]), "acme/labels");
        assert_eq!((&verdict["successor"], &verdict["successor_version"]), (&json!("acme/tags"), &json!(release)));
    }
}

#[test]
fn only_a_whole_lock_file_shows_that_an_app_lacks_a_common_library() {
    let code = r"<?php
        Laravel\Passport\Passport::routes();
        class PostTest extends PHPUnit\Framework\TestCase { function test() { $this->assertArraySubset([], []); } }
    ";
    let found = |others: &[serde_json::Value]| {
        let framework = json!({"name": "laravel/framework", "version": "v7.30.0", "require": {"psr/log": "^1.0"}});
        let lock = json!({"packages": ([&[framework], others].concat())});
        places(&App::on("7").with("a.php", code).with("composer.lock", lock.to_string()).audit(&["--to", "10"]))
    };
    let [log, passport] = [("psr/log", "1.1.4"), ("laravel/passport", "v9.4.0")]
        .map(|(name, version)| json!({"name": name, "version": version}));
    assert_eq!(found(&[]), ["a.php:2", "a.php:3"]);
    assert_eq!(found(&[log.clone(), passport]), ["a.php:2", "a.php:3"]);
    // PHPUnit may be installed globally.
    assert_eq!(found(&[log]), ["a.php:3"]);
}
