//! Once the lock file has moved, git's history tells which packages the upgrade began with.

use serde_json::{Value, json};

use crate::{
    checkouts::{commit_all, git},
    support::{App, ascend, run},
};

const FORM: &str = "<?php\nreturn \\Filament\\Forms\\Components\\DatePicker::make('born_on')->displayFormat('d');\n";

/// Laravel, Filament and Livewire.
type Majors = [u32; 3];

/// Every lock file but the last is committed.
fn app_with_history(history: &[Majors]) -> App {
    let app = App::empty().with("app/form.php", FORM);
    commit_all(app.path());
    for [laravel, filament, livewire] in history {
        git(app.path(), &["add", "--all"]);
        git(app.path(), &["commit", "--quiet", "--allow-empty", "--message=Update"]);
        let require =
            json!({"laravel/framework": format!("^{laravel}.0"), "filament/filament": format!("^{filament}.0")});
        app.write("composer.json", json!({"require": require}).to_string());
        let packages = [
            ("laravel/framework", laravel),
            ("filament/filament", filament),
            ("filament/forms", filament),
            ("livewire/livewire", livewire),
        ];
        let packages = packages.map(|(name, major)| json!({"name": name, "version": format!("v{major}.2.0")}));
        app.write("composer.lock", json!({"packages": packages}).to_string());
    }
    app
}

fn answer(app: &App, name: &str, options: &[&str]) -> Value {
    let mut command = ascend(app.path());
    command.args([name, "--format=json"]).args(options).env("PATH", std::env::var_os("PATH").unwrap());
    run(&mut command).json()["data"].clone()
}

/// Whether the audit covers the move to Filament 3, and that to Livewire 3.
fn covers(history: &[Majors], options: &[&str]) -> [bool; 2] {
    let data = answer(&app_with_history(history), "audit", options);
    let has = |list: &str, rule: &str| data[list].as_array().unwrap().iter().any(|item| item["rule"] == rule);
    [has("findings", "filament-native-date-picker"), has("manual_checks", "livewire-3-update")]
}

#[test]
fn a_major_that_was_taken_before_the_upgrade_is_not_part_of_it() {
    let step = ["--from=10", "--to=11"];
    assert_eq!(covers(&[[10, 2, 2], [10, 3, 3], [11, 3, 3]], &step), [false, false]);
    assert_eq!(covers(&[[10, 3, 3], [11, 3, 3], [12, 3, 3], [12, 3, 3]], &["--from=10", "--to=12"]), [false, false]);
    assert_eq!(covers(&[[10, 2, 2], [11, 3, 3], [11, 3, 3]], &step), [true, true]);
}

#[test]
fn without_a_lock_file_of_the_start_the_oldest_releases_are_assumed() {
    assert_eq!(covers(&[[11, 3, 3]], &["--from=10", "--to=11"]), [true, true]);
}

#[test]
fn what_moved_along_with_a_named_package_stays_part_of_the_upgrade() {
    assert_eq!(covers(&[[10, 2, 2], [10, 3, 3]], &["--with=filament/filament:2..3"]), [true, true]);
}

/// The rules that a plan edits for, or leaves to a person.
fn planned(app: &App, options: &[&str]) -> Vec<String> {
    let data = answer(app, "plan", options);
    let items = ["actions", "manual"].into_iter().flat_map(|list| data[list].as_array().unwrap());
    items.map(|item| item["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_plan_keeps_its_start_when_it_edits_the_constraints() {
    let app = app_with_history(&[[10, 3, 3], [11, 3, 3]]);
    assert_eq!(planned(&app, &["--from=10", "--to=12"]).iter().find(|rule| *rule != "composer-constraints"), None);

    let sanctum = json!({"name": "laravel/sanctum", "version": "v2.6.0", "require": {"illuminate/support": "^7.0"}});
    let require = json!({"laravel/framework": "^9.0", "laravel/sanctum": "^2.6"});
    let packages = json!([{"name": "laravel/framework", "version": "v7.30.0"}, sanctum]);
    let with_stale_lock = App::empty()
        .with("composer.json", json!({"require": require}).to_string())
        .with("composer.lock", json!({"packages": packages}).to_string())
        .with("database/migrations/1_tokens.php", "<?php Schema::create('personal_access_tokens', fn () => null);");
    let rules = planned(&with_stale_lock, &["--from=9", "--to=10"]);
    assert!(rules.iter().any(|rule| rule == "sanctum-expires-at-column"), "{rules:?}");
}

#[test]
fn a_second_plan_has_nothing_left_for_the_php_that_the_app_was_already_on() {
    let app = App::empty()
        .with("composer.json", json!({"require": {"php": ">=8.5", "laravel/framework": "^12.0"}}).to_string())
        .with("composer.lock", json!({"packages": [{"name": "laravel/framework", "version": "v12.2.0"}]}).to_string())
        .with("config/database.php", "<?php return ['options' => [PDO::MYSQL_ATTR_SSL_CA => 'a']];");
    run(ascend(app.path()).args(["fix", "--from=12", "--to=13"]));
    assert_eq!(planned(&app, &["--from=12", "--to=13"]), [""; 0]);
}

#[test]
fn behaviour_that_the_app_already_runs_with_is_not_undone() {
    let app = app_with_history(&[[12, 3, 3]])
        .with("config/app.php", "<?php return ['timezone' => 'Europe/Oslo'];")
        .with("app/paid.php", r"<?php echo Carbon\Carbon::createFromTimestamp($time)->format('H:i');");
    for (options, is_written) in [
        (&["--with=filament/filament:4"][..], false),
        (&["--to=12"], false),
        (&["--to=12", "--php=8.4"], false),
        (&["--from=10", "--to=12"], true),
    ] {
        let data = answer(&app, "audit", options);
        let found =
            data["findings"].as_array().unwrap().iter().find(|found| found["rule"] == "carbon-timestamp-utc").unwrap();
        assert_eq!((found["fixable"] == true, found["suggestion"].is_null()), (is_written, is_written), "{options:?}");
    }
}
