//! Which release of a library an upgrade starts and ends with.

use ascend::{
    kb::KnowledgeBase,
    packages::{Target, Upgrade},
    php::Key,
    project::Composer,
};
use serde_json::{Value, json};

use crate::support::{App, manifest, places};

const CARBON_2_CALL: &str = "<?php now()->formatLocalized('%Y');";

fn locked(versions: Value) -> String {
    let packages =
        versions.as_object().unwrap().iter().map(|(name, version)| json!({"name": name, "version": version}));
    json!({"packages": packages.collect::<Vec<_>>(), "packages-dev": null}).to_string()
}

#[test]
fn an_update_picks_the_newest_release_unless_the_app_pins_one_that_fits() {
    let app = App::on("10").with("a.php", CARBON_2_CALL);
    assert_eq!(places(&app.audit(&["--to", "11"])), ["a.php:1"]);

    app.write(
        "composer.json",
        json!({"require": {"laravel/framework": "^10.0", "nesbot/carbon": "^2.72"}}).to_string(),
    );
    assert!(places(&app.audit(&["--to", "11"])).is_empty());
    assert_eq!(places(&app.audit(&["--to", "12"])), ["a.php:1"]);
}

#[test]
fn the_lock_file_gives_the_start() {
    let app = App::on("10").with("a.php", CARBON_2_CALL);
    app.write("composer.lock", locked(json!({"laravel/framework": "v11.2.0", "nesbot/carbon": "3.1.0"})));
    let data = app.audit(&[]);
    assert_eq!((&data["from"], &data["to"], &data["from_source"]), (&json!("11"), &json!("12"), &json!("lock")));
    assert!(places(&data).is_empty());
}

#[test]
fn findings_do_not_vanish_after_composer_update() {
    let app = App::on("11").with("a.php", CARBON_2_CALL);
    app.write("composer.lock", locked(json!({"laravel/framework": "v11.2.0", "nesbot/carbon": "3.1.0"})));
    assert_eq!(places(&app.audit(&["--from", "10", "--to", "11"])), ["a.php:1"]);
}

#[test]
fn php_findings_do_not_vanish_between_raising_the_constraints_and_composer_update() {
    let app = App::on("8").with("a.php", "<?php money_format('%n', 1);");
    app.write("composer.json", json!({"require": {"php": "^8.1", "laravel/framework": "^10.0"}}).to_string());
    app.write("composer.lock", locked(json!({"laravel/framework": "v8.83.0"})));
    assert_eq!(places(&app.audit(&["--to", "10"])), ["a.php:1"]);
}

#[test]
fn a_library_that_laravel_drops_stays_if_the_app_requires_it() {
    let app = App::on("8").with("a.php", "<?php new Swift_Message;");
    assert_eq!(places(&app.audit(&[])), ["a.php:1"]);
    app.write(
        "composer.json",
        json!({"require": {"laravel/framework": "^8.0", "swiftmailer/swiftmailer": "^6"}}).to_string(),
    );
    assert!(places(&app.audit(&[])).is_empty());
}

#[test]
fn a_release_newer_than_the_model_is_not_judged() {
    let app = App::on("12").with("a.php", r"<?php class Song { use Laravel\Scout\Searchable; }");
    app.write("composer.lock", locked(json!({"laravel/framework": "v13.0.0", "laravel/scout": "v99.0.0"})));
    assert!(places(&app.audit(&["--from", "12", "--to", "13"])).is_empty());
}

#[test]
fn php_defaults_to_the_highest_minimum() {
    let app = App::on("8");
    assert_eq!(app.audit(&[])["php"], "8.0");
    app.write(
        "composer.json",
        json!({"require": {"laravel/framework": "^8.0"}, "config": {"platform": {"php": "8.1.2"}}}).to_string(),
    );
    assert_eq!(app.audit(&[])["php"], "8.1");
    assert_eq!(app.audit(&["--to", "latest"])["php"], "8.3");
}

#[test]
fn a_package_holds_a_library_back_while_laravel_allows_that() {
    let app = App::on("7").with("a.php", r"<?php new League\CommonMark\HtmlElement('a');");
    let install = |name: &str| {
        app.write("composer.json", json!({"require": {"laravel/framework": "^7.0", name: "^2.0"}}).to_string());
        let packages = json!([
            {"name": "laravel/framework", "version": "v7.25.0", "require": {"league/commonmark": "^1.3"}},
            {"name": "league/commonmark", "version": "1.5.4"},
            {"name": name, "version": "2.1.0", "require": {"league/commonmark": "^1.0"}},
        ]);
        app.write("composer.lock", json!({"packages": packages}).to_string());
    };
    install("acme/commonmark-emoji");
    assert!(places(&app.audit(&["--to", "8", "--php", "7.4"])).is_empty());
    assert_eq!(places(&app.audit(&["--to", "9"])), ["a.php:1"]);

    app.write("composer.json", json!({"require": {"laravel/framework": "^7.0"}}).to_string());
    assert_eq!(places(&app.audit(&["--to", "8", "--php", "7.4"])), ["a.php:1"]);
}

#[test]
fn every_member_of_the_model_is_found_by_its_name() {
    let kb = KnowledgeBase::built_in();
    let composer = Composer::load(|file| Ok((file == "composer.json").then(|| manifest("5.8").into_bytes()))).unwrap();
    let target = Target { to: Some("13".to_owned()), ..Target::default() };
    let (api, mut checked) = (Upgrade::plan(&kb, &composer, &target).unwrap().api(&kb), 0);
    for stop in [api.stops().next(), api.stops().next_back()].into_iter().flatten() {
        for class in api.class_names().filter_map(|name| stop.class(Key::of(name))) {
            for (kind, key) in class.member_keys() {
                assert_eq!(class.member(kind, key).map(|member| member.name.key), Some(key), "{}", class.header.name);
                assert!(class.member(kind, Key(key.0 ^ 1)).is_none());
                checked += 1;
            }
        }
    }
    assert!(checked > 30_000, "{checked}");
}
