//! The lock, the journal and the folders of `ascend fix`.

use std::{fs, process::Command};

use serde_json::json;

use crate::{
    checkouts::{commit_all, git, tree},
    support::App,
};

const OLD: &str = "<?php\nDB::select(DB::raw('a'));\n";

fn text(app: &App, file: &str) -> String {
    fs::read_to_string(app.path().join(file)).unwrap()
}

#[cfg(unix)]
#[test]
fn only_one_run_writes_at_a_time() {
    let app = App::on("9").with("a.php", OLD);
    let lock = fs::File::open(app.path()).unwrap();
    lock.lock().unwrap();
    let run = app.run(&["fix"]);
    assert!(run.code == 2 && run.stderr.contains("Another `ascend fix`"), "{}", run.stderr);
    assert_eq!(text(&app, "a.php"), OLD);
}

#[test]
fn a_folder_whose_files_have_all_moved_goes_too() {
    let app = App::on("7").with("database/seeds/A.php", "<?php\nclass A extends Illuminate\\Database\\Seeder {}\n");
    assert_eq!(app.run(&["fix"]).code, 0);
    assert!(app.path().join("database/seeders/A.php").exists() && !app.path().join("database/seeds").exists());
}

const SEEDER: &str = "<?php\nclass UserSeeder extends Illuminate\\Database\\Seeder {}\n";

/// Its fix edits, moves, makes and deletes files.
fn seeded_app() -> App {
    App::on("7")
        .with("app/User.php", "<?php\nnamespace App;\nclass User extends \\Illuminate\\Database\\Eloquent\\Model {}\n")
        .with(
            "database/factories/All.php",
            "<?php\n$factory->define(App\\User::class, function () { return ['a' => 1]; });\n",
        )
        .with("database/seeds/UserSeeder.php", SEEDER)
        .with("tests/Seeding.php", "<?php\nnamespace Tests;\n(new \\UserSeeder)->run();\n")
}

const FIX: [&str; 5] = ["fix", "--from", "7", "--to", "8"];

/// The app as a run leaves it that is killed at a call to the system, or none if it makes fewer such calls.
fn killed_at(calls: &str, number: usize) -> Option<App> {
    let app = seeded_app();
    let mut strace = Command::new("strace");
    strace.current_dir(app.path()).env("HOME", app.path()).args(["-f", "-o", "/dev/null", "-e"]);
    strace.arg(format!("inject={calls}:signal=KILL:when={number}")).arg(env!("CARGO_BIN_EXE_ascend")).args(FIX);
    (!strace.output().unwrap().status.success()).then_some(app)
}

const RENAMES: &str = "?rename,renameat,renameat2";
const DELETIONS: &str = "?unlink,unlinkat";

#[test]
#[ignore = "needs strace"]
fn a_second_run_completes_one_that_was_killed_at_any_step() {
    let finished = seeded_app();
    finished.run(&FIX);
    for calls in ["fsync", RENAMES, DELETIONS] {
        let mut kills = 0;
        for app in (1..).map_while(|number| killed_at(calls, number)) {
            assert_eq!(app.run(&FIX).code, 0);
            assert_eq!(tree(app.path()), tree(finished.path()), "{calls} {kills}");
            kills += 1;
        }
        assert!(kills > 3, "{calls}");
    }
}

#[test]
#[ignore = "needs strace"]
fn an_edit_between_a_kill_and_the_next_run_is_kept_and_the_job_is_still_whole() {
    const NOTE: &str = "// mine\n";
    let finished = seeded_app();
    finished.run(&FIX);
    for edited in ["tests/Seeding.php", "app/User.php", "database/seeds/UserSeeder.php"] {
        for app in (1..).map_while(|number| killed_at(RENAMES, number)) {
            assert!(app.run(&["plan"]).stderr.contains("cut short"));
            app.write(edited, text(&app, edited) + NOTE);
            assert_eq!(app.run(&FIX).code, 0);
            let mut expected = tree(finished.path());
            expected.get_mut(&edited.replace("seeds", "seeders")).unwrap().extend(NOTE.bytes());
            assert_eq!(tree(app.path()), expected, "{edited}");
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_journal_is_obeyed_only_in_the_checkout_that_wrote_it() {
    let (original, copy) = (killed_at(RENAMES, 2).unwrap(), App::empty());
    tree(original.path()).iter().for_each(|(path, bytes)| copy.write(path, bytes));
    let run = copy.run(&["fix", "--only", "composer-constraints"]);
    assert!(run.stderr.contains("is not obeyed"), "{}", run.stderr);
    assert_eq!(text(&copy, "database/seeds/UserSeeder.php"), SEEDER);
}

#[test]
fn a_journal_that_came_with_a_clone_deletes_nothing() {
    let files = json!([{"file": "a.php", "sha256": ascend::project::sha256(b"kept"), "sha256_after": null}]);
    let job = json!({"version": 1, "from": "9", "to": "10", "files": files});
    for journal in [job.to_string(), format!("\"\"\n{job}\n\"replacing\"\n")] {
        let app =
            App::on("9").with("a.php", "kept").with(".a.php.ascend-old", "kept").with(".ascend-fix.json", journal);
        assert!(app.run(&["fix"]).stderr.contains("is not obeyed"));
        assert_eq!(text(&app, "a.php"), "kept");
    }
}

#[cfg(unix)]
#[test]
fn a_file_hands_its_permissions_to_its_successors() {
    use std::os::unix::fs::PermissionsExt;
    let app = seeded_app();
    for (file, mode) in [("database/seeds/UserSeeder.php", 0o600), ("database/factories/All.php", 0o664)] {
        fs::set_permissions(app.path().join(file), fs::Permissions::from_mode(mode)).unwrap();
    }
    app.run(&FIX);
    let mode = |file: &str| fs::metadata(app.path().join(file)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["database/seeders/UserSeeder.php", "database/factories/UserFactory.php"].map(mode), [0o600, 0o664]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_reported_and_holds_up_no_other_edit() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let app = App::on("9").with("a.php", OLD);
    let [file, folder] = [&b"caf\xe9.php"[..], b"\xe9t\xe9"].map(|name| app.path().join(OsStr::from_bytes(name)));
    fs::create_dir(&folder).unwrap();
    [file, folder.join("b.php")].iter().for_each(|path| fs::write(path, OLD).unwrap());
    assert_eq!(app.audit(&[])["skipped"].to_string().matches("its name is not UTF-8").count(), 2);
    assert_eq!(app.run(&["fix"]).code, 0);
    assert_ne!(text(&app, "a.php"), OLD);
}

#[test]
#[ignore = "needs git"]
fn changes_that_git_was_told_to_overlook_count_as_uncommitted() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let app = App::on("9").with("a.php", OLD).with("b.php", OLD);
        commit_all(app.path());
        git(app.path(), &["update-index", flag, "a.php", "b.php"]);
        app.write("a.php", format!("{OLD}// mine\n"));
        assert!(app.run(&["fix"]).stderr.contains("uncommitted changes in a.php."), "{flag}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_file_that_only_the_repositorys_config_ignores_is_not_edited() {
    let app = App::on("9").with("a.php", OLD).with("patterns", "a.php");
    git(app.path(), &["init", "-q"]);
    git(app.path(), &["config", "core.excludesFile", "patterns"]);
    commit_all(app.path());
    assert_eq!(app.run(&["fix"]).code, 2);
    assert_eq!(text(&app, "a.php"), OLD);
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn nothing_that_a_repositorys_config_names_is_run() {
    let app = App::on("9").with("a.php", OLD).with("b.php", OLD).with(".gitattributes", "* filter=any");
    let app = app.with(".gitignore", "c.php").with("c.php", OLD);
    commit_all(app.path());
    git(app.path(), &["update-index", "--skip-worktree", "b.php"]);
    for key in ["core.fsmonitor", "filter.any.clean", "filter.any.process"] {
        git(app.path(), &["config", key, "touch ran; cat"]);
    }
    // A new time makes git read the file again.
    app.write("a.php", OLD);
    assert_eq!(app.run(&["fix"]).code, 0);
    assert!(!app.path().join("ran").exists() && text(&app, "b.php") != OLD);
}
