//! Commands that are typed in a subfolder of the app.

use std::fs;

use crate::support::{App, Run, ascend, manifest, run};

fn run_in(app: &App, folder: &str, arguments: &[&str]) -> Run {
    run(ascend(&app.path().join(folder)).args(arguments))
}

#[test]
fn commands_work_on_the_app_around_the_working_directory() {
    let app = App::on("5.8").with("app/Http/a.php", "<?php str_slug('a');");
    let report = run_in(&app, "app/Http", &["audit"]).stdout;
    assert!(report.contains("--> app/Http/a.php:1") && report.ends_with("ascend plan ../.. --to 6\n"), "{report}");
    assert_eq!(run_in(&app, "app", &["call", "analyze_current_version"]).json()["data"]["current_version"], "5.8");

    run_in(&app, "app", &["audit", "--write-baseline"]);
    run_in(&app, "app", &["register", "--client", "claude-code"]);
    assert!(["ascend-baseline.json", ".mcp.json"].iter().all(|file| app.path().join(file).is_file()));
    assert_eq!(run_in(&app, "app/Http", &["fix"]).code, 0);
    assert!(fs::read_to_string(app.path().join("app/Http/a.php")).unwrap().contains("Str::slug"));
}

#[test]
fn a_module_gives_way_to_its_app_unless_it_requires_laravel_itself() {
    let app = App::on("9").with("artisan", "").with("Modules/Blog/composer.json", "{}");
    let app = app.with("packages/pdf/composer.json", r#"{"require": {"illuminate/support": "^8.0"}}"#);
    let start = |folder| run_in(&app, folder, &["audit", "--format", "json"]).json()["data"]["from"].take();
    assert_eq!([start("Modules/Blog"), start("packages/pdf")], ["9", "8"]);
}

#[test]
fn a_named_folder_and_another_repository_are_never_widened() {
    let app = App::on("9").with("app/a.php", "<?php").with("clone/.git/HEAD", "").with("clone/src/a.php", "<?php");
    for done in [app.run(&["audit", "app"]), run_in(&app, "clone/src", &["audit"])] {
        assert!(done.code == 2 && done.stderr.contains("no composer.json"), "{}", done.stderr);
    }
    assert_eq!(run_in(&app, "app", &["call", "analyze_current_version", "--root", "."]).code, 2);

    let home = App::empty().with("composer.json", manifest("9")).with("notes/a.txt", "");
    let done = run(ascend(&home.path().join("notes")).env("HOME", home.path().canonicalize().unwrap()).arg("audit"));
    assert_eq!(done.code, 2);
}
