//! What `.gitignore` leaves out, and what git tracks all the same.

use std::process::Command;

use serde_json::json;

use crate::{
    checkouts::{commit_all, git},
    support::{App, manifest, places},
};

const BROKEN: &str = "<?php str_slug('a');";

fn read_files(app: &App, folder: &str) -> Vec<String> {
    places(&app.audit(&[folder])).iter().map(|place| place.replace(".php:1", "")).collect()
}

#[test]
fn the_nearest_pattern_decides_and_holds_only_in_its_folder() {
    let app = App::on("5.8").with(".gitignore", "\u{feff}*.gen.php\r\n# caf\r\n[\r\n/out/\r\n");
    app.write("a/.gitignore", b"# caf\xe9\n!kept.gen.php\nlocal.php\n");
    for file in ["a/kept.gen", "a/local", "a/other.gen", "a/out/a", "b/kept.gen", "b/local", "out/a"] {
        app.write(&format!("{file}.php"), BROKEN);
    }
    assert_eq!(read_files(&app, "."), ["a/kept.gen", "a/out/a", "b/local"]);
}

/// An app in the folder `api` of a repository, all of whose code is ignored, and the files that are added by force.
fn force_added() -> (App, [&'static str; 3]) {
    let app = App::empty().with("api/composer.json", manifest("5.8")).with("api/.gitignore", "/lang\n*.local.php\n");
    let long = format!("lang/{}", "long".repeat(40));
    let tracked = ["a.local", "lang/en/a", "lang/z"];
    for file in tracked.into_iter().chain(["b.local", "lang/de/a", "lang/en/b", &long]) {
        app.write(&format!("api/{file}.php"), BROKEN);
    }
    app.write(&format!("api/{long}.txt"), "");
    (app, tracked)
}

#[test]
#[ignore = "needs git"]
fn every_index_that_git_writes_is_understood() {
    for (version, hash) in [("2", "sha1"), ("3", "sha1"), ("4", "sha1"), ("2", "sha256"), ("4", "sha256")] {
        let (app, tracked) = force_added();
        let git = |line: &str| {
            assert!(Command::new("git").args(line.split(' ')).current_dir(app.path()).status().unwrap().success());
        };
        git(&format!("init -q --object-format={hash}"));
        git("add -f api/lang/*.txt api/lang/en/a.php api/lang/z.php");
        git(if version == "2" { "add -f api/a.local.php" } else { "add -fN api/a.local.php" });
        git(&format!("update-index --index-version {version}"));
        assert_eq!(read_files(&app, "api"), tracked, "{version} {hash}");
        git("update-index --split-index");
        assert_eq!(read_files(&app, "api"), tracked, "{version} {hash}, split");
    }
}

fn with_broken(app: App, files: &[&str]) -> App {
    files.iter().fold(app, |app, file| app.with(&format!("{file}.php"), BROKEN))
}

#[test]
fn if_git_cannot_tell_what_it_tracks_ignored_files_are_read() {
    let app = with_broken(App::on("5.8"), &["legacy/a"]).with(".gitignore", "legacy").with(".git/index", "torn");
    assert_eq!(read_files(&app, "."), ["legacy/a"]);
}

#[test]
fn a_copy_without_git_has_the_ignored_files_that_the_app_loads() {
    let autoload = json!({"psr-4": {"Shop\\": ["./src/shop/"]}, "files": ["lib/helpers.php"]});
    let manifest = json!({"require": {"laravel/framework": "5.8.*"}, "autoload": autoload});
    let loaded = ["config/local", "lib/helpers", "routes/extra/a", "src/shop/A"];
    let app =
        App::empty().with("composer.json", manifest.to_string()).with(".gitignore", "local.php\nlib\nsrc\nextra\ntmp");
    let app = with_broken(with_broken(app, &loaded), &["lib/scratch", "src/old/A", "tmp/a"]);
    assert_eq!(read_files(&app, "."), loaded);
}

#[test]
#[ignore = "needs git"]
fn patterns_from_outside_the_project_count() {
    let app = App::empty().with("sites/api/composer.json", manifest("5.8"));
    let app = app.with(".gitignore", "/sites/api/app/top.php\n/copies").with("sites/.gitignore", "parent.php");
    let app = with_broken(app, &["sites/api/app/top", "sites/api/app/parent", "sites/api/app/a", "copies/api/a"]);
    commit_all(app.path());
    let app = with_broken(app.with(".git/info/exclude", "mine/"), &["sites/api/app/mine/a"]);
    assert_eq!(read_files(&app, "sites/api"), ["app/a"]);

    // An app that is ignored as a whole is as good as outside git.
    app.write("copies/api/composer.json", manifest("5.8"));
    assert_eq!(read_files(&app, "copies/api"), ["a"]);
    assert!(app.run(&["fix", "copies/api"]).stderr.contains("no undo"));
}

#[test]
#[ignore = "needs git"]
fn other_checkouts_are_left_out_but_for_submodules_and_loaded_clones() {
    let app = with_broken(App::on("5.8"), &["a", "shared/a"]);
    commit_all(&app.path().join("shared"));
    commit_all(app.path());
    for folder in ["trees/hotfix", "app/tree"] {
        git(app.path(), &["worktree", "add", "-q", folder]);
    }
    for folder in ["clone", "Modules/Blog"] {
        git(app.path(), &["clone", "-q", "shared", folder]);
    }
    assert_eq!(read_files(&app, "."), ["Modules/Blog/a", "a", "shared/a"]);
}

#[test]
fn installed_packages_are_left_out_however_their_folder_is_spelled() {
    let app = with_broken(App::empty(), &["a", "lib/php/acme/a", "tool/deps/acme/a"]);
    app.write("tool/deps/composer/installed.json", "[]");
    let absolute = app.path().join("lib/php");
    for folder in ["lib/php/", "./lib//php/.", "lib/../lib/php", "lib\\php", absolute.to_str().unwrap()] {
        let manifest = json!({"require": {"laravel/framework": "5.8.*"}, "config": {"vendor-dir": folder}});
        app.write("composer.json", manifest.to_string());
        assert_eq!(read_files(&app, "."), ["a"], "{folder}");
    }
}
