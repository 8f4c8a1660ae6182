//! The one answer of the solver: what is suggested, what is written, what is scanned and which commands are printed.

use ascend::packages::{ComposerCommand, LIFT_SECURITY_BLOCK, Shell};
use serde_json::{Value, json};

use crate::{
    manifests::{assert_mentions, fixed, for_laravel, locked_app, verdict_in},
    support::{App, places},
};

fn unlocked(require: Value) -> App {
    App::empty().with("composer.json", json!({"require": require}).to_string())
}

#[test]
fn a_conflict_of_the_frameworks_dependencies_moves_a_package() {
    let manifest = json!({"require": {"laravel/framework": "^11.0", "doctrine/dbal": "^2.13"}});
    let app = locked_app(manifest, "11.9.0", json!([{"name": "doctrine/dbal", "version": "2.13.9"}]));
    assert_mentions(&verdict_in(&app.audit(&[]), "doctrine/dbal")["reason"], "which conflicts with doctrine/dbal <3.6");
    assert_eq!(fixed(&app, &["--to", "12"])["require"]["doctrine/dbal"], "^3.6");
}

#[test]
fn a_clash_two_packages_down_is_found_and_explained() {
    let manifest = json!({"require": {"laravel/framework": "^9.0", "acme/sms": "^1.0"}});
    let app = locked_app(
        manifest,
        "9.52.0",
        json!([{"name": "acme/sms", "version": "1.0.0", "require": {"psr/log": "^1.0"}}]),
    );
    let verdict = verdict_in(&app.audit(&[]), "acme/sms");
    assert_eq!(verdict["status"], "blocked");
    assert_mentions(&verdict["reason"], "1.0.0 requires psr/log ^1.0, but monolog/monolog 3.");
}

#[test]
fn the_apps_own_conflicts_hold() {
    let app = |conflict: Value| {
        let manifest =
            json!({"require": {"laravel/framework": "^11.0", "laravel/tinker": "^2.9"}, "conflict": conflict});
        locked_app(manifest, "11.9.0", json!([for_laravel("laravel/tinker", "2.9.0", "^11.0")])).audit(&[])
    };
    assert_eq!(verdict_in(&app(json!({})), "laravel/tinker")["suggested"], "2.10.1");
    assert_eq!(verdict_in(&app(json!({"laravel/tinker": "2.10.1"})), "laravel/tinker")["suggested"], "2.10.2");
    let refused = verdict_in(&app(json!({"nesbot/carbon": ">=3"})), "nesbot/carbon");
    assert_eq!(refused["status"], "blocked");
    assert_mentions(&refused["reason"], "composer.json conflicts with nesbot/carbon >=3");
}

#[test]
fn a_library_that_composer_moves_within_its_constraint_is_not_blocked() {
    let locked = json!([
        {"name": "ramsey/uuid", "version": "4.0.1", "require": {"php": "^7.2"}},
        {"name": "league/csv", "version": "9.6.0", "require": {"php": "^7.2.5"}},
        {"name": "doctrine/dbal", "version": "2.10.2", "require": {"php": "^7.2"}},
    ]);
    let require =
        json!({"laravel/framework": "^8.0", "ramsey/uuid": "^4.0", "league/csv": "^9.6", "doctrine/dbal": "^2.8"});
    let data = locked_app(json!({"require": require}), "8.83.0", locked).audit(&[]);
    for name in ["ramsey/uuid", "league/csv", "doctrine/dbal"] {
        assert_eq!(verdict_in(&data, name)["constraint_allows"], true, "{name}");
    }
}

#[test]
fn a_major_that_was_kept_up_when_its_list_ends_is_kept() {
    let manifest = json!({"require": {"laravel/framework": "^12.0", "filament/filament": "^3.2"}});
    let app = locked_app(manifest, "12.1.0", json!([for_laravel("filament/filament", "3.3.20", "^11.0|^12.0")]));
    let verdict = verdict_in(&app.audit(&[]), "filament/filament");
    assert_eq!((&verdict["status"], &verdict["suggested"]), (&json!("upgrade"), &Value::Null));
    assert_mentions(&verdict["reason"], "`--with filament/filament:4`");
    assert_eq!(fixed(&app, &["--to", "13"])["require"]["filament/filament"], "^3.2");
}

#[test]
fn forks_branches_and_private_packages_keep_their_source() {
    let mut fork = for_laravel("laravel/sanctum", "3.3.0", "^10.0");
    fork["source"] = json!({"type": "git", "url": "git@git.example.test:shop/tokens.git"});
    let mut private = for_laravel("laravel/horizon", "5.20.0", "^10.0");
    (private["dist"], private["notification-url"]) =
        (json!({"url": "https://repo.example.test/1.zip"}), json!("https://repo.example.test/"));
    let require = json!({"laravel/framework": "^10.0", "laravel/sanctum": "^3.3", "laravel/horizon": "5.20.*", "laravel/tinker": "dev-shell"});
    let repositories = json!([
        {"type": "vcs", "url": "https://git.example.test/shop/tokens"},
        {"type": "composer", "url": "https://repo.example.test"},
    ]);
    let locked = json!([fork, private, for_laravel("laravel/tinker", "dev-shell", "^10.0")]);
    let app = locked_app(json!({"require": require, "repositories": repositories}), "10.48.0", locked);
    let (data, written) = (app.audit(&[]), fixed(&app, &["--to", "11"]));
    for (name, origin) in [("laravel/sanctum", "fork"), ("laravel/horizon", "private"), ("laravel/tinker", "branch")] {
        let verdict = verdict_in(&data, name);
        assert_eq!((&verdict["origin"], &verdict["excludes_target"]), (&json!(origin), &json!(true)));
        assert_eq!(written["require"][name], require[name]);
    }
    assert_mentions(&verdict_in(&data, "laravel/sanctum")["reason"], "go back to the public package, whose 4.0.0 fits");
}

#[test]
fn a_companion_that_installs_but_does_not_work_moves_without_failing_the_audit() {
    let app = unlocked(json!({"laravel/framework": "^7.0", "nunomaduro/collision": "^4.3"}));
    let verdict = verdict_in(&app.audit(&[]), "nunomaduro/collision");
    assert_eq!((&verdict["status"], &verdict["excludes_target"]), (&json!("upgrade"), &json!(false)));
    assert_eq!(fixed(&app, &["--to", "8"])["require"]["nunomaduro/collision"], "^5.10");
}

#[test]
fn over_many_steps_only_the_last_one_counts() {
    let app = unlocked(json!({"laravel/framework": "^6.0", "spatie/laravel-cors": "^1.6", "phpunit/phpunit": "^8.0"}));
    assert_eq!(
        fixed(&app, &["--to", "13"])["require"],
        json!({"laravel/framework": "^13.0", "phpunit/phpunit": "^12.5.8"})
    );
}

#[test]
fn the_scan_is_of_the_release_that_is_suggested() {
    let test =
        "<?php class CartTest extends PHPUnit\\Framework\\TestCase {\nfunction a() { $this->getMockForTrait('a'); } }";
    let app =
        unlocked(json!({"laravel/framework": "^12.0", "phpunit/phpunit": "^10.5"})).with("tests/CartTest.php", test);
    let data = app.audit(&[]);
    assert_eq!(verdict_in(&data, "phpunit/phpunit")["suggested"], "12.5.8");
    assert_eq!(
        (&data["findings"][0]["level"], &data["findings"][0]["package_version"]),
        (&json!("error"), &json!("12"))
    );
}

#[test]
fn a_demand_moves_what_it_needs_and_is_not_scanned_where_it_cannot_be_installed() {
    let app = |laravel: &str| {
        unlocked(json!({"laravel/framework": laravel, "nesbot/carbon": "^2.72"}))
            .with("a.php", "<?php now()->formatLocalized('%Y');")
    };
    let with = ["--with", "nesbot/carbon:3"];
    assert_eq!(places(&app("^11.0").audit(&with)), ["a.php:1"]);
    let too_early = app("^10.0").audit(&with);
    assert_eq!(verdict_in(&too_early, "nesbot/carbon")["status"], "blocked");
    assert!(too_early["findings"].as_array().unwrap().iter().all(|finding| finding["level"] == "note"));

    let panel =
        unlocked(json!({"laravel/framework": "^10.0", "filament/filament": "^2.17", "livewire/livewire": "^2.12"}));
    let written = fixed(&panel, &["--with", "filament/filament:3"]);
    assert_eq!(written["require"]["laravel/framework"], "^10.0");
    assert_mentions(&written["require"]["livewire/livewire"], "^3.");
}

#[test]
fn the_security_block_is_lifted_only_on_the_way() {
    let next = |laravel: &str, to: &str| {
        let arguments = json!({"to": to}).to_string();
        App::on(laravel).run(&["call", "suggest_package_updates", &arguments]).stdout
    };
    let lifted = format!("{}=1", LIFT_SECURITY_BLOCK.0);
    assert!(next("10", "12").contains(&lifted) && !next("10", "12").contains("security advisory"));
    assert!(!next("11", "13").contains(&lifted));
    assert!(
        !next("10", "11").contains(&lifted)
            && next("10", "11").contains("Every release of Laravel 11 has a security advisory")
    );
}

#[test]
fn commands_survive_each_shell() {
    let arguments = ["require", "--working-dir=it's $HOME", "acme/tags ^1.0|^2.0"].map(str::to_owned).to_vec();
    let require = ComposerCommand { arguments, ..ComposerCommand::default() };
    assert_eq!(shlex::split(&require.for_shell(Shell::Posix)).unwrap()[1..], require.arguments);
    assert_eq!(
        require.for_shell(Shell::Windows),
        r#"composer require "--working-dir=it's ?HOME" "acme/tags ^1.0|^2.0""#
    );

    let update = ComposerCommand { environment: vec![("A", "1".to_owned())], arguments: vec!["update".to_owned()] };
    assert_eq!(update.for_shell(Shell::Posix), "A=1 composer update");
    assert_eq!(update.for_shell(Shell::Windows), r#"cmd /c "set A=1&& composer update""#);
}
