//! `ascend upgrade`, with real git, Composer and PHP. The framework's code is Debian's Laravel, and the packages that
//! Composer installs only say which version they are.

#![cfg(unix)]

use std::{
    fs,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    checkouts::{commit_all, git, tree},
    made_up_package::zipped,
    support::{App, Run, ascend, run},
};

const TEST: &str = "<?php
namespace Tests;
class ShopTest extends \\PHPUnit\\Framework\\TestCase {
    function test_sum() { $this->assertSame(2, 1 + 1); }
    function test_known_fault() { $this->fail('since long ago'); }
    function test_price() { $this->assertSame(3, \\App\\Shop::price()); }
}
";

/// As some apps do, it migrates while it boots.
const PROVIDER: &str = "<?php
namespace App;
class Provider extends \\Illuminate\\Support\\ServiceProvider {
    function boot() { \\Illuminate\\Support\\Facades\\DB::statement('drop table if exists orders'); }
}
";

fn shop(price: &str) -> String {
    format!("<?php\nnamespace App;\nclass Shop {{\n    static function price() {{ {price} }}\n}}\n")
}

struct Site {
    app: App,
    /// The packages, the user's settings and the developer's database.
    outside: App,
}

impl Site {
    fn new() -> Self {
        let outside =
            App::empty().with(".gitconfig", "[user]\nname = a\nemail = a@example.com\n").with("real.sqlite", "");
        let package = |folder: &str, manifest: Value| {
            outside.write(&format!("packages/{folder}/composer.json"), manifest.to_string())
        };
        // In a folder, the framework would count as the app's own copy, which is never moved.
        for major in [8, 9, 10] {
            let autoload = json!({"files": ["version.php"]});
            let manifest =
                json!({"name": "laravel/framework", "version": format!("{major}.50.0"), "autoload": autoload});
            let files =
                [("composer.json", manifest.to_string()), ("version.php", format!("<?php const LARAVEL = {major};"))];
            outside.write(
                &format!("archives/{major}.zip"),
                zipped(&files.map(|(path, text)| (path.to_owned(), text)).into()),
            );
        }
        package("phpunit", json!({"name": "phpunit/phpunit", "version": "9.6.0", "bin": ["phpunit"]}));
        outside.write(
            "packages/phpunit/phpunit",
            "<?php require 'PHPUnit/Autoload.php'; PHPUnit\\TextUI\\Command::main();",
        );
        let (require, autoload) = (json!({"laravel/framework": "^8.0"}), json!({"psr-4": {"Old\\": ""}}));
        package("old", json!({"name": "acme/old", "version": "1.0.0", "require": require, "autoload": autoload}));
        for major in [1, 2] {
            package(&format!("tags-{major}"), json!({"name": "acme/tags", "version": format!("{major}.0.0")}));
        }

        for (major, laravel) in [(1, 8), (2, 8), (3, 9), (4, 9)] {
            let require = json!({"laravel/framework": format!("^{laravel}.0")});
            let manifest = json!({"name": "acme/feed", "version": format!("{major}.1.0"), "require": require});
            package(&format!("feed-{major}"), manifest);
        }

        let packages = json!({"type": "path", "url": outside.path().join("packages/*"), "options": {"symlink": false}});
        let manifest = json!({
            "require": {"laravel/framework": "^8.0", "acme/tags": "^1.0"},
            "require-dev": {"phpunit/phpunit": "^9.6"},
            "autoload": {"psr-4": {"App\\": "app/"}},
            "scripts": {"post-update-cmd": ["@php artisan migrate:fresh --force"]},
            "repositories": [packages, {"type": "artifact", "url": outside.path().join("archives")}, {"packagist.org": false}],
        });
        let app = App::empty().with("composer.json", format!("{manifest:#}"));
        let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
        let shared = tree(&repository.join("integrations/laravel/tests/app")).into_iter();
        let shared = shared.filter(|(path, _)| path != "composer.json" && !path.starts_with("tests/"));
        for (path, bytes) in shared.chain(tree(&repository.join("tests/fixtures/booting-app"))) {
            app.write(&path.replace("dot-", "."), bytes);
        }
        let providers = fs::read_to_string(app.path().join("config/app.php")).unwrap();
        app.write("config/app.php", providers.replace("    ],", "        App\\Provider::class,\n    ],"));
        let database = outside.path().join("real.sqlite");
        let app = app
            .with(".env", format!("DB_DATABASE=\"{}\"\n", database.display()))
            .with("app/Provider.php", PROVIDER)
            .with("app/Shop.php", shop("return 3;"))
            .with("app/Post.php", "<?php\nnamespace App;\nclass Post extends \\Illuminate\\Database\\Eloquent\\Model {\n    protected $dates = ['seen_at'];\n}\n")
            .with("tests/ShopTest.php", TEST);
        let site = Self { app, outside };
        site.tool(
            "php",
            &["-r", "(new PDO('sqlite:' . $argv[1]))->exec('create table orders (a)');", database.to_str().unwrap()],
        );
        site.tool("composer", &["install", "--no-scripts"]);
        commit_all(site.app.path());
        site
    }

    fn with_environment<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.outside.path());
        command.env("COMPOSER_ALLOW_SUPERUSER", "1").current_dir(self.app.path())
    }

    #[track_caller]
    fn tool(&self, program: &str, arguments: &[&str]) {
        let done = run(self.with_environment(Command::new(program).args(arguments)));
        assert_eq!(done.code, 0, "{}{}", done.stdout, done.stderr);
    }

    fn upgrade(&self, arguments: &[&str]) -> Run {
        run(self.with_environment(&mut ascend(self.app.path())).arg("upgrade").args(arguments))
    }

    fn git(&self, line: &str) -> String {
        git(self.app.path(), &line.split(' ').collect::<Vec<_>>())
    }

    fn commit(&self, path: &str, text: impl AsRef<[u8]>) {
        self.app.write(path, text);
        self.git("add -A");
        self.git("commit -qm Change");
    }

    /// Whatever the outcome, the work tree is clean.
    #[track_caller]
    fn expect(&self, arguments: &[&str], code: i32, words: &[&str]) -> Run {
        let done = self.upgrade(arguments);
        let said = format!("{}{}", done.stderr, done.stdout);
        assert!(done.code == code && words.iter().all(|words| said.contains(words)), "{}: {said}", done.code);
        assert_eq!(self.git("status --porcelain"), "");
        done
    }
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn two_steps_end_on_a_new_branch_and_touch_nothing_else() {
    let site = Site::new();
    let (main, database) = (site.git("rev-parse main"), fs::read(site.outside.path().join("real.sqlite")).unwrap());
    let summary = [
        "# Upgrade from Laravel 8 to 10",
        "| migrations on SQLite | passes | passes | passes |",
        "| route cache | passes | passes | passes |",
        "| tests | 2 pass, 1 fail | 2 pass, 1 fail | 2 pass, 1 fail |",
        "Failed before the upgrade: Tests\\ShopTest::test_known_fault (since long ago)",
        "yours to run: `@php artisan migrate:fresh --force`",
    ];
    site.expect(&["--to", "10"], 0, &summary);

    assert_eq!(site.git("branch --show-current"), "upgrade-laravel-10\n");
    let log = site.git("log --reverse --format=%s main..");
    let subjects: Vec<&str> = log.lines().map(|subject| subject.split(':').next().unwrap()).collect();
    assert_eq!(subjects, ["Require Laravel 9", "Install Laravel 9", "Fix", "Require Laravel 10", "Install Laravel 10"]);
    assert!(site.git("log -1 --format=%b HEAD~2").contains("model-dates-removed"));
    assert!(site.git("show HEAD:composer.lock").contains("10.50.0"));
    assert_eq!(site.git("rev-parse main"), main);
    assert_eq!(fs::read(site.outside.path().join("real.sqlite")).unwrap(), database);
    let left: Vec<String> =
        tree(site.app.path()).into_keys().filter(|path| path.contains("cache/") || path.contains("ascend")).collect();
    assert_eq!(left, ["bootstrap/cache/.gitignore"]);
    site.expect(&["--continue"], 2, &["No upgrade is under way"]);
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_package_moves_in_a_step_of_its_own() {
    let site = Site::new();
    site.expect(&["--with", "acme/tags:2"], 0, &["# Upgrade to acme/tags 2", "- Install acme/tags 2"]);
    assert_eq!(site.git("branch --show-current"), "upgrade-tags-2\n");
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn an_error_that_no_check_runs_into_is_named_at_the_end() {
    let site = Site::new();
    site.commit("app/mail.php", "<?php\nreturn new Swift_Message();\n");
    site.expect(&[], 0, &["Before you merge: the audit still has 1 error", "at app/mail.php:2"]);
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_test_that_newly_fails_stops_it_until_it_is_mended() {
    let site = Site::new();
    site.commit("app/Shop.php", shop("return LARAVEL < 9 ? 3 : \\Swift_Message::gone();"));
    let cause = [
        "Stopped on the way to Laravel 9",
        "Fails: Tests\\ShopTest::test_price\n",
        "At: app/Shop.php:4",
        "Findings: app/Shop.php:4",
    ];
    assert!(!site.expect(&[], 1, &cause).stdout.contains("test_known_fault"));
    site.expect(&[], 2, &["--continue"]);
    site.expect(&["--continue"], 1, &cause);

    site.app.write("app/Shop.php", shop("return 3;"));
    assert!(site.upgrade(&["--continue"]).stderr.contains("uncommitted changes in app/Shop.php"));
    site.git("commit -qam Mend");
    site.expect(&["--continue"], 0, &["- Mend\n"]);
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn failures_of_one_rule_stand_together() {
    let site = Site::new();
    let test = |name: &str| {
        format!("    function test_{name}() {{ $this->assertTrue(LARAVEL < 9 || \\Swift_{name}::gone()); }}\n")
    };
    site.commit("tests/ShopTest.php", TEST.replace("\n}\n", &format!("\n{}{}}}\n", test("Message"), test("Mailer"))));
    let said = site
        .expect(
            &[],
            1,
            &[
                "2 checks newly failed",
                ", and 1 other message of the same cause",
                "test_Mailer, Tests\\ShopTest::test_Message",
            ],
        )
        .stdout;
    assert!(said.matches("Rule:").count() == 1 && !said.contains("The audit has"), "{said}");
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_failure_is_not_laid_to_a_rule_of_another_step() {
    let site = Site::new();
    // Laravel 8 has a rule with this message.
    site.commit(
        "app/Shop.php",
        shop("return LARAVEL < 9 ? 3 : throw new \\Error('Target class [till] does not exist.');"),
    );
    assert!(!site.expect(&[], 1, &["At: app/Shop.php:4"]).stdout.contains("Rule:"));
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn an_app_that_no_longer_boots_stops_it_and_failures_can_be_accepted() {
    let site = Site::new();
    site.commit("app/Provider.php", PROVIDER.replace("function boot() {", "function boot() { LARAVEL < 9 or gone();"));
    site.expect(&[], 1, &["Call to undefined function App\\gone()", "package discovery", "At: app/Provider.php:4"]);
    site.expect(&["--continue", "--accept"], 0, &["| package discovery | passes | fails |", "were accepted"]);
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn no_old_failure_goes_unmentioned_and_neither_does_its_new_message() {
    let site = Site::new();
    let failing: String =
        (1..=4).map(|number| format!("    function test_{number}() {{ $this->fail('cause {number}'); }}\n")).collect();
    site.commit("tests/ShopTest.php", TEST.replace("\n}\n", &format!("\n{failing}}}\n")));
    let boot =
        "boot() { in_array('route:cache', $_SERVER['argv']) and throw new \\Error(LARAVEL < 9 ? 'first' : 'second');";
    site.commit("app/Provider.php", PROVIDER.replace("boot() {", boot));
    let said = site.expect(
        &["--to", "10"],
        0,
        &["before the upgrade: 2 tests with other causes", "before the upgrade: route cache"],
    );
    let later: Vec<&str> = said.stdout.lines().filter(|line| line.starts_with("- [ ] Still fails")).collect();
    assert!(matches!(later[..], [only] if only.contains("on Laravel 9") && only.contains("second")), "{later:?}");
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_test_that_fails_like_a_boot_check_is_mentioned_too() {
    let site = Site::new();
    let failing = "    function test_key() { throw new \\Error('no key'); }\n";
    site.commit("tests/ShopTest.php", TEST.replace("\n}\n", &format!("\n{failing}}}\n")));
    let boot = "boot() { in_array('route:cache', $_SERVER['argv']) and throw new \\Error('no key');";
    site.commit("app/Provider.php", PROVIDER.replace("boot() {", boot));
    let said =
        site.expect(&[], 0, &["before the upgrade: route cache", "before the upgrade: Tests\\ShopTest::test_key"]);
    assert!(!said.stdout.contains("with a new message"), "{}", said.stdout);
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_link_that_a_command_leaves_in_place_of_a_folder_is_stashed() {
    let site = Site::new();
    site.commit("lib/a.txt", "a");
    let link = "is_link('lib') or unlink('lib/a.txt') && rmdir('lib') && symlink('app', 'lib'); return 3;";
    site.commit("app/Shop.php", shop(link));
    site.expect(&[], 0, &["is in `git stash list`"]);
    assert_eq!(fs::read_to_string(site.app.path().join("lib/a.txt")).unwrap(), "a");
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn what_ends_early_with_the_exit_code_of_success_has_not_passed() {
    let site = Site::new();
    site.commit("app/Shop.php", shop("return LARAVEL < 9 ? 3 : die('No price');"));
    site.commit("app/Provider.php", PROVIDER.replace("boot() {", "boot() { LARAVEL < 9 or die('No zip');"));
    site.expect(&[], 1, &["No zip The app ended while it booted", "package discovery"]);
    site.commit("app/Provider.php", PROVIDER);
    site.expect(&["--continue"], 1, &["No price", "Fails: the tests"]);
    site.commit("tests/ShopTest.php", "<?php");
    site.expect(&["--continue"], 1, &["Fails: the tests"]);
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_conflict_names_the_package_at_fault() {
    let site = Site::new();
    site.tool("composer", &["require", "--no-scripts", "acme/old:^1.0"]);
    site.commit("app/form.php", "<?php\nreturn new Old\\Form();\n");
    site.expect(&[], 1, &["Composer could not install Laravel 9", "At fault: acme/old `^1.0`", "at: app/form.php:2"]);
    site.tool("composer", &["remove", "--no-update", "acme/old"]);
    site.git("commit -qam Remove");
    assert!(!site.expect(&["--continue"], 0, &["- Install Laravel 9"]).stdout.contains("acme/old"));
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_package_in_the_way_goes_to_the_first_major_that_composer_can_install() {
    let site = Site::new();
    site.tool("composer", &["require", "--no-scripts", "--dev", "acme/feed:1.1.0"]);
    site.git("commit -qam Feed");
    site.expect(&[], 1, &["At fault: acme/feed `1.1.0`"]);

    site.tool("composer", &["require", "--no-update", "--dev", "acme/feed:^1.0"]);
    site.git("commit -qam Unpin");
    site.expect(&["--continue"], 0, &["- Require acme/feed 3\n- Install Laravel 9", "with acme/feed 1.1.0, and 3.1.0"]);
    let manifest: Value = serde_json::from_str(&site.git("show HEAD:composer.json")).unwrap();
    assert_eq!([&manifest["require-dev"]["acme/feed"], &manifest["require"]["acme/tags"]], ["^3.1", "^1.0"]);
    assert_eq!(site.git("stash list"), "");
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn the_variable_composer_names_the_manifest() {
    let site = Site::new();
    site.git("mv composer.json shop.json");
    site.git("mv composer.lock shop.lock");
    site.git("commit -qm Rename");
    let done = run(site.with_environment(&mut ascend(site.app.path())).env("COMPOSER", "shop.json").arg("upgrade"));
    assert_eq!(done.code, 0, "{}{}", done.stderr, done.stdout);
    assert_eq!(site.git("diff --name-only main"), "shop.json\nshop.lock\n");
    assert!(site.git("show HEAD:shop.lock").contains("9.50.0"));
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn it_works_below_the_top_of_a_repository_on_a_detached_head_and_past_hooks() {
    let site = Site::new();
    fs::create_dir(site.app.path().join("shop")).unwrap();
    site.tool("sh", &["-c", "find . -mindepth 1 -maxdepth 1 ! -name .git ! -name shop -exec mv {} shop ';'"]);
    site.commit("other/notes.txt", "");
    site.git("switch -q --detach");
    site.app.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
    site.tool("chmod", &["+x", ".git/hooks/pre-commit"]);

    site.expect(&["shop"], 0, &["| tests | 2 pass, 1 fail | 2 pass, 1 fail |"]);
    assert_eq!(site.git("diff --name-only main"), "shop/composer.json\nshop/composer.lock\n");
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_wrapper_around_php_runs_composer_and_the_tests_too() {
    let site = Site::new();
    // Like a container, it passes on no variable.
    site.outside.write("sail", "echo \"$1 $2\" >> ~/calls; exec env -i PATH=\"$PATH\" HOME=\"$HOME\" \"$@\"");
    let sail = json!(["sh", site.outside.path().join("sail"), "php"]);
    site.outside.write(".config/ascend/config.toml", format!("[upgrade]\nphp = {sail}\n"));
    site.commit(".gitignore", "/vendor\n.env\n");

    site.expect(&[], 0, &["| tests | 2 pass, 1 fail | 2 pass, 1 fail |"]);
    let calls = fs::read_to_string(site.outside.path().join("calls")).unwrap();
    assert!(calls.contains("composer update\n") && calls.contains("php vendor/bin/phpunit\n"), "{calls}");
    assert_eq!(site.git("stash list"), "", "PHPUnit's cache is not worth a stash");
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn the_summary_says_if_the_app_has_no_tests() {
    let site = Site::new();
    site.git("rm -qr phpunit.xml tests");
    site.git("commit -qm Remove");
    site.expect(&[], 0, &["| tests | not run | not run |", "No tests were run"]);
}

fn wait_for(what: &str, is_so: impl Fn() -> bool) {
    assert!(
        (0..1200).any(|_| is_so() || {
            thread::sleep(Duration::from_millis(50));
            false
        }),
        "{what}"
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn a_kill_leaves_no_child_and_the_next_run_goes_on() {
    for signal in ["KILL", "INT"] {
        let site = Site::new();
        let pid_file = site.outside.path().join("pid");
        let hang = "touch('half-done'); passthru('echo $$ > ~/pid; exec sleep 600');";
        site.commit(
            "app/Shop.php",
            shop(&format!("if (LARAVEL > 8 && !is_file(getenv('HOME') . '/pid')) {{ {hang} }} return 3;")),
        );
        let mut command = ascend(site.app.path());
        // A shell's background job ignores SIGINT, and would hand that down.
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut driver = site.with_environment(&mut command).arg("upgrade").stderr(Stdio::null()).spawn().unwrap();
        let grandchild = || fs::read_to_string(&pid_file).unwrap_or_default();
        wait_for("the tests start", || grandchild().ends_with('\n'));
        site.tool("sh", &["-c", &format!("kill -s {signal} {}", driver.id())]);
        driver.wait().unwrap();
        let stat = || fs::read_to_string(format!("/proc/{}/stat", grandchild().trim()));
        wait_for("the tests end", || stat().map_or(true, |stat| stat.contains(") Z ")));

        site.expect(&["--continue"], 0, &["wrote to half-done is in `git stash list`"]);
    }
}

#[test]
#[ignore = "needs git, Composer, Debian's Laravel and strace"]
fn a_kill_between_any_two_writes_loses_nothing() {
    let site = Site::new();
    let finished = |site: &Site| (site.git("log --format=%s main.."), site.git("diff main -- app composer.json"));
    site.expect(&["--to", "10", "--test", "true"], 0, &[]);
    let (expected, mut kills) = (finished(&site), 0);
    site.git("switch -q main");
    site.git("branch -qD upgrade-laravel-10");
    // Each run is killed a few renames after its start, so that it gets a little further than the last.
    loop {
        let inject = format!("inject=?rename,renameat,renameat2:signal=KILL:when={}", 3 + kills % 6);
        let mut strace = Command::new("strace");
        strace.args(["-o", "/dev/null", "-e", &inject, env!("CARGO_BIN_EXE_ascend"), "upgrade"]);
        strace.args(if kills == 0 { &["--to", "10", "--test", "true"][..] } else { &["--continue"] });
        let output = site.with_environment(&mut strace).output().unwrap();
        if output.status.code().is_some() {
            assert!(output.status.success() && kills > 5, "{output:?}");
            break;
        }
        kills += 1;
        assert!(kills < 100);
    }
    assert_eq!(finished(&site), expected);
}

#[test]
#[ignore = "needs git, Composer and Debian's Laravel"]
fn it_does_not_start_where_it_could_do_harm_or_could_not_finish() {
    let site = Site::new();
    site.app.write("notes.txt", "");
    assert!(site.upgrade(&[]).stderr.contains("uncommitted changes in notes.txt"));
    site.git("clean -qf");

    site.expect(&["--continue", "--to", "10"], 2, &["cannot be used with"]);

    let identity = fs::read(site.outside.path().join(".gitconfig")).unwrap();
    site.outside.write(".gitconfig", "[user]\nuseConfigOnly = true\n");
    site.expect(&[], 2, &["Git does not know who commits"]);
    site.outside.write(".gitconfig", identity);

    site.app.write("bootstrap/cache/config.php", "<?php return [];");
    site.expect(&[], 2, &["The config is cached"]);
    fs::remove_file(site.app.path().join("bootstrap/cache/config.php")).unwrap();

    let settings = "[upgrade.steps.10]\nphp = ['sh', '-c', 'echo PHP 8.0.30']\n";
    site.outside.write(".config/ascend/config.toml", settings);
    site.expect(&["--to", "10"], 2, &["The step to Laravel 10 needs PHP 8.1 or later", "runs PHP 8.0"]);
    site.commit("ascend.toml", settings);
    site.expect(&[], 2, &["may not name a command"]);
    site.git("reset -q --hard HEAD~");

    // The shell's variable wins over that of phpunit.xml.
    let mut command = ascend(site.app.path());
    let exported = run(site
        .with_environment(&mut command)
        .env("DB_DATABASE", site.outside.path().join("real.sqlite"))
        .arg("upgrade"));
    assert!(exported.stderr.contains("the same database"), "{}", exported.stderr);
    site.commit(
        "phpunit.xml",
        fs::read_to_string(site.app.path().join("phpunit.xml")).unwrap().replace("DB_DATABASE", "OTHER"),
    );
    site.expect(&[], 2, &["the same database"]);
    assert_eq!(site.git("branch"), "* main\n");
    site.expect(&["--test", "A=1 php vendor/bin/phpunit && true"], 0, &["| tests | 1 fail | 1 fail |"]);
}

#[test]
fn a_dry_run_prints_commits_and_commands_and_writes_nothing() {
    let app =
        App::on("9").with("artisan", "").with("phpunit.xml", "<phpunit/>").with("Dockerfile", "FROM php:8.0-fpm\n");
    let app = app.with("app/a.php", "<?php\nDB::select(DB::raw('a'));\n");
    let (before, done) = (tree(app.path()), app.run(&["upgrade", "--dry-run", "--to", "11"]));
    for words in [
        "(expression-as-sql, 1 place)",
        "run     composer update --no-scripts",
        "commit  Install Laravel 11",
        "vendor/bin/phpunit",
        "Use PHP 8.2",
    ] {
        assert!(done.code == 0 && done.stdout.contains(words), "{words}: {}{}", done.stdout, done.stderr);
    }
    assert_eq!(tree(app.path()), before);
    assert!(app.run(&["upgrade"]).stderr.contains("not under git"));
}
