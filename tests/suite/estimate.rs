//! The estimate, the support dates, and what the end of a report says.

use serde_json::{Value, json};

use crate::support::{App, manifest};

const FORMATS: [&str; 6] = ["text", "markdown", "html", "github", "sarif", "json"];

fn count(data: &Value, kind: &str) -> u64 {
    let parts = data["estimate"]["parts"].as_array().unwrap();
    parts.iter().find(|part| part["kind"] == kind).map_or(0, |part| part["count"].as_u64().unwrap())
}

fn hours(data: &Value) -> (f64, f64) {
    (data["estimate"]["hours_low"].as_f64().unwrap(), data["estimate"]["hours_high"].as_f64().unwrap())
}

/// A report with its lines joined, since text wraps.
fn report(app: &App, arguments: &[&str]) -> String {
    app.run(&[&["audit"], arguments].concat()).stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// On Laravel 10, with a package that nothing is known about but its releases, used by this many files.
fn app_with_unscanned_major(files: usize) -> App {
    let releases = "# Package releases for ascend, format 1. Generated: do not edit.\n@acme/panels 2026-01-01\n\
        +illuminate/support ^10.0\n2023-01-01 1.0.0\n+illuminate/support ^10.0|^11.0\n2024-01-01 2.0.0\n";
    let panels = json!({"name": "acme/panels", "version": "1.0.0", "require": {"illuminate/support": "^10.0"},
        "autoload": {"psr-4": {"Dashboards\\": "src"}}});
    let app = App::empty()
        .with("composer.json", json!({"require": {"laravel/framework": "^10.0", "acme/panels": "^1.0"}}).to_string())
        .with(
            "composer.lock",
            json!({"packages": [{"name": "laravel/framework", "version": "v10.48.0"}, panels]}).to_string(),
        )
        .with("ascend.toml", "kb_path = 'rules'")
        .with("rules/packages/releases.txt", releases)
        .with("app/Other.php", "<?php new DashboardsToo\\Panel;");
    (0..files)
        .for_each(|number| app.write(&format!("app/Panel{number}.php"), "<?php use Dashboards\\Panel; new Panel;"));
    app
}

#[test]
fn places_that_fix_rewrites_cost_nothing_and_the_others_do() {
    let with_places = |code: &str, places: usize| {
        App::on("5.8").with("a.php", format!("<?php\n{}", format!("{code}\n").repeat(places))).audit(&["--php", "8.0"])
    };
    assert_eq!(hours(&with_places("str_slug($a);", 1)), hours(&with_places("str_slug($a);", 300)));

    let manual = with_places("money_format('%n', $a);", 50);
    assert_eq!(
        ["manual_change", "place", "repeated_place", "automatic_change"].map(|kind| count(&manual, kind)),
        [1, 20, 30, 0]
    );
    let parts = manual["estimate"]["parts"].as_array().unwrap();
    let sum: f64 = parts.iter().map(|part| part["hours_high"].as_f64().unwrap()).sum();
    assert!((sum - hours(&manual).1).abs() < 0.01 && hours(&manual).0 < sum);
}

#[test]
fn a_package_major_costs_by_how_much_the_app_uses_it() {
    let [little, much] = [1, 120].map(|files| app_with_unscanned_major(files).audit(&[]));
    assert_eq!([&little, &much].map(|data| count(data, "unscanned_file")), [1, 120]);
    assert!(hours(&much).0 >= hours(&little).0 + 5.0);
}

#[test]
fn every_format_has_the_estimate_the_support_dates_and_the_majors_that_were_not_scanned() {
    let app = app_with_unscanned_major(1);
    for format in FORMATS {
        let text = report(&app, &["--format", format]);
        // The ends of Laravel 10 and 11, and of PHP 8.1 and 8.2.
        let dates = ["2025-02-04", "2026-03-12", "2025-12-31", "2026-12-31"];
        for words in ["Steps to install", "acme/panels", "--online", "--sources"].iter().chain(&dates) {
            assert!(text.contains(words), "{format} lacks {words}: {text}");
        }
    }
    assert_eq!(app.audit(&[])["support"]["laravel"]["current"]["status"], "end_of_life");
}

#[test]
fn settings_change_the_rates() {
    let with_rates = |rates: &str| App::on("11").with("ascend.toml", format!("[estimate]\n{rates}"));
    let data = with_rates("step = [600, 900]\nmanual_check = 0").audit(&[]);
    assert_eq!(hours(&data), (10.0, 15.0));
    for (rates, cause) in
        [("stepp = 5", "did you mean `step`"), ("step = [9, 3]", "the least and the most"), ("step = '1h'", "minutes")]
    {
        let done = with_rates(rates).run(&["audit"]);
        assert!(done.code == 2 && done.stderr.contains(cause) && done.stderr.contains("line 2"), "{}", done.stderr);
    }
}

#[test]
fn what_a_baseline_accepts_or_the_lock_file_shows_done_is_not_counted() {
    let app = App::on("5.8").with("a.php", "<?php str_slug($a);");
    assert_eq!(count(&app.audit(&[]), "automatic_change"), 1);
    assert_eq!(count(&app.audit(&["--write-baseline"]), "automatic_change"), 0);

    let lock = json!({"packages": [{"name": "laravel/framework", "version": "v11.0.0"}]}).to_string();
    let moved = App::on("11").with("composer.lock", lock);
    assert_eq!(count(&moved.audit(&["--from", "10", "--to", "12"]), "step"), 1);
}

#[test]
fn the_start_is_explained_only_where_it_is_in_doubt() {
    let lock = json!({"packages": [{"name": "laravel/framework", "version": "v10.0.0"}]}).to_string();
    for sure in [App::on("10"), App::on("10").with("composer.lock", &lock)] {
        let text = report(&sure, &[]);
        assert!(!text.contains("composer.lock") && !text.contains("The start"), "{text}");
    }
    assert!(report(&App::on("9.*|10"), &[]).contains("The start, 9, is the lowest"));
    let raised = App::empty().with("composer.json", manifest("11")).with("composer.lock", &lock);
    assert!(report(&raised, &[]).contains("composer.lock has Laravel 10, which composer.json does not allow"));
}

#[test]
fn a_target_that_composer_will_refuse_is_named() {
    assert!(report(&App::on("8"), &[]).contains("Every release of Laravel 9 has a security advisory"));
    assert!(!report(&App::on("12"), &[]).contains("advisory"));
}

#[test]
fn breaks_on_the_present_version_are_mentioned() {
    let app = App::on("10").with("a.php", "<?php str_slug($a);");
    assert!(report(&app, &[]).contains("1 more error is already there on Laravel 10: `ascend audit --to 10`"));
    assert!(report(&app, &["--to", "10"]).contains("1 error is left over on Laravel 10"));
    assert!(!report(&App::on("10"), &[]).contains("already there"));
}

#[test]
fn a_current_app_is_told_so_and_has_no_steps_ahead() {
    let app = App::on("13").with("a.php", "<?php str_slug($a); money_format('%n', $a);");
    for format in ["text", "markdown", "html"] {
        let text = report(&app, &["--to", "13", "--format", format]);
        assert!(text.contains("Already on Laravel 13, the newest: 2 errors are left over"), "{text}");
        assert!(
            !text.contains("id=\"steps\"") && !text.contains("class=\"route\"") && !text.contains("Step "),
            "{text}"
        );
    }
}

#[test]
fn a_move_of_a_package_alone_is_not_called_an_upgrade_of_laravel() {
    let app = App::empty()
        .with("composer.json", json!({"require": {"laravel/framework": "^11.0", "nesbot/carbon": "^2.72"}}).to_string())
        .with("a.php", "<?php now()->formatLocalized('%Y');");
    for format in ["text", "markdown", "html", "github"] {
        let text = report(&app, &["--with", "nesbot/carbon:3", "--format", format]);
        assert!(text.contains("Carbon 2 to 3 on Laravel 11 and PHP 8.2"), "{text}");
        assert!(
            !text.contains("of Laravel 11") && !text.contains("with Laravel 11") && !text.contains("eft over"),
            "{text}"
        );
    }
    assert!(report(&app, &["--with", "nesbot/carbon:3"]).starts_with("error[carbon-format-localized] Carbon 3 "));
    let laravel_too = App::on("10").with("a.php", "<?php now()->formatLocalized('%Y');");
    assert!(report(&laravel_too, &[]).contains("] Carbon 3 with Laravel 11 "));
}
