//! Where a package's code is found, and what an audit does with it or without it.

use serde_json::{Value, json};
use sha1::{Digest, Sha1};

use crate::{
    made_up_package::{
        BREAKS, Files, NEW, OLD, USES, app_with, audit, found, install, lock_with, locked, release, sources, verdict,
        zipped,
    },
    support::{App, ascend, run},
};

#[test]
fn a_move_without_code_says_that_it_was_not_scanned() {
    let data = audit(&app_with(USES), &App::empty());
    assert_eq!((found(&data).len(), &verdict(&data)["scanned"]), (0, &json!("no")));
}

#[test]
fn fix_follows_a_moved_class_and_leaves_vendor_alone() {
    let (app, sources) = (
        app_with("namespace App;\nuse Acme\\Tags\\Slugger;\nnew Slugger;"),
        sources(&[("acme/tags/2.0.0", &release(NEW))]),
    );
    install(&app, locked("1.2.0"), &release(OLD));
    let read = |path: &str| std::fs::read_to_string(app.path().join(path)).unwrap();
    let before = read("vendor/acme/tags/src/Slugger.php");
    assert_eq!(app.run(&["fix", "--with", "acme/tags:2", "--sources", sources.path().to_str().unwrap()]).code, 0);
    assert!(read("app/Example.php").contains(r"use Acme\Tags\Support\Slugger;"));
    assert_eq!(read("vendor/acme/tags/src/Slugger.php"), before);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_a_release_is_not_followed() {
    let outside = App::empty().with("Secret.php", "<?php class Secret {}");
    let sources = sources(&[("acme/tags/1.2.0", &release(OLD)), ("acme/tags/2.0.0", &release(NEW))]);
    let link = |target: &str, place: &str| {
        std::os::unix::fs::symlink(outside.path().join(target), sources.path().join("acme/tags/2.0.0").join(place))
            .unwrap();
    };
    link("Secret.php", "src/Secret.php");
    link("", "config");
    let data = audit(&app_with(USES), &sources);
    let skipped: Vec<_> = data["skipped"].as_array().unwrap().iter().map(|skipped| &skipped["file"]).collect();
    assert_eq!(skipped, ["acme/tags 2.0.0: config/Secret.php", "acme/tags 2.0.0: src/Secret.php"]);
}

#[test]
fn a_move_that_this_laravel_rules_out_is_said_not_to_be_scanned() {
    let manifest = json!({"require": {"laravel/framework": "^8.0", "livewire/livewire": "^2.0"}});
    let app = App::empty().with("composer.json", manifest.to_string());
    let answer = app.run(&["audit", "--with", "livewire/livewire:3", "--format=json"]).json();
    assert!(answer["warnings"].to_string().contains("livewire/livewire 3 was not scanned"), "{answer}");
}

#[test]
fn the_errors_that_are_already_there_are_counted_through_classes_in_vendor() {
    let model = r"<?php class Tag extends Acme\Tags\Tag { protected $casts = ['name' => 'text']; }";
    let app = App::on("9").with("app/Tag.php", model);
    let parent =
        "// file: src/Tag.php\nnamespace Acme\\Tags; class Tag extends \\Illuminate\\Database\\Eloquent\\Model {}";
    install(&app, locked("1.2.0"), &release(parent));
    assert_eq!(app.audit(&["--to", "9"])["counts"]["error"], 1);
    assert!(app.run(&["audit"]).stdout.contains("1 more error is already there"));
}

#[test]
fn a_model_that_extends_a_class_in_vendor_is_a_model() {
    let app = App::on("9").with(
        "app/Tag.php",
        "<?php namespace App;\nclass Tag extends \\Acme\\Tags\\Tag { protected $dates = ['seen_at']; }",
    );
    assert_eq!(found(&app.audit(&[])), [""; 0]);
    install(
        &app,
        locked("1.2.0"),
        &release(
            "// file: src/Tag.php\nnamespace Acme\\Tags; class Tag extends \\Illuminate\\Database\\Eloquent\\Model {}",
        ),
    );
    assert_eq!(found(&app.audit(&[])), ["2 error model-dates-removed"]);

    std::fs::remove_dir_all(app.path().join("vendor/acme")).unwrap();
    let data = app.audit(&[]);
    assert_eq!((&data["complete"], &data["skipped"][0]["file"]), (&json!(false), &json!("vendor/acme/tags")));
}

#[test]
fn archives_in_composers_cache_are_found_by_their_address() {
    let (app, cache) = (app_with(USES), App::empty());
    for (version, code) in [("1.2.0", OLD), ("2.0.0", NEW)] {
        let hash = Sha1::digest(locked(version)["dist"]["url"].as_str().unwrap());
        let name: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        cache.write(&format!("files/acme/tags/{name}.zip"), zipped(&release(code)));
    }
    let list = json!({"packages": {"acme/tags": [locked("2.0.0"), locked("1.2.0")]}});
    cache.write("repo/https---repo.packagist.org/provider-acme~tags.json", list.to_string());
    let answer = run(ascend(app.path())
        .args(["audit", "--with=acme/tags:2", "--format=json"])
        .env("COMPOSER_CACHE_DIR", cache.path()));
    assert_eq!(found(&answer.json()["data"]), BREAKS);
}

#[test]
fn a_bad_archive_is_named_and_the_audit_goes_on() {
    let whole = zipped(&release(NEW));
    let bomb = zipped(&release(&format!("// file: src/Big.php\n{}", " ".repeat(8 << 20))));
    for (bytes, cause) in [
        (&whole[..whole.len() / 2], "it is damaged"),
        (&bomb, "would unpack to"),
        (&zipped(&Vec::new()), "no composer.json"),
    ] {
        let data = audit(&app_with(USES), &App::empty().with("acme/tags/2.0.0.zip", bytes));
        assert!(data["skipped"][0]["reason"].as_str().unwrap().contains(cause), "{}", data["skipped"]);
        assert_eq!(
            (&data["skipped"][0]["file"], &verdict(&data)["scanned"]),
            (&json!("acme/tags 2.0.0"), &json!("no"))
        );
    }
    let missing = app_with(USES).run(&["audit", "--sources", "nowhere"]);
    assert_eq!((missing.code, missing.stderr.contains("`nowhere` is not a folder")), (2, true));
}

#[test]
fn a_blocked_package_is_audited_itself() {
    let mut package = locked("1.2.0");
    package["require"] = json!({"illuminate/support": "^9.0"});
    let app = App::empty()
        .with("composer.json", json!({"require": {"laravel/framework": "^9.0", "acme/tags": "^1.0"}}).to_string())
        .with(
            "composer.lock",
            json!({"packages": [{"name": "laravel/framework", "version": "v9.52.0"}, package]}).to_string(),
        );
    assert_eq!(verdict(&app.audit(&[]))["own_code"], Value::Null);
    for (body, errors) in [("", 0), ("protected $dates = ['at'];", 1)] {
        let model = format!(
            "// file: src/Tag.php\nnamespace Acme\\Tags; class Tag extends \\Illuminate\\Database\\Eloquent\\Model {{ {body} }}"
        );
        install(&app, package.clone(), &release(&model));
        let data = app.audit(&[]);
        let code = &verdict(&data)["own_code"];
        assert_eq!((&code["errors"], &code["files_read"], found(&data).len()), (&json!(errors), &json!(1), 0));
        let words = if errors == 0 { "Its code shows no break" } else { "src/Tag.php:1" };
        assert!(app.run(&["audit"]).stdout.split_whitespace().collect::<Vec<_>>().join(" ").contains(words));
    }
}

#[test]
fn only_a_metapackage_may_lack_its_folder() {
    for (kind, is_complete) in [("library", false), ("metapackage", true)] {
        let (app, mut package) = (app_with("echo 1;"), locked("1.2.0"));
        (package["type"], package["require"]) = (json!(kind), json!({"illuminate/support": "^11.0"}));
        app.write("composer.lock", lock_with(std::slice::from_ref(&package)));
        install(&app, package, &Files::new());
        assert_eq!(app.audit(&[])["complete"], is_complete, "{kind}");
    }
}

#[test]
fn a_teams_rule_fires_when_its_package_crosses_the_version() {
    let rule = json!({"package": "acme/tags", "version": "2", "breaking_changes": [{
        "id": "tags-sorted", "title": "Tags are sorted", "description": "By name.", "severity": "low", "category": "tags",
        "detection": {"match": {"function": "all_tags"}}, "examples": {"before": "all_tags();", "after": "tags();"},
    }]});
    let app = app_with("all_tags();")
        .with("rules/breaking-changes/tags.json", rule.to_string())
        .with("ascend.toml", "kb_path = 'rules'");
    assert_eq!(found(&app.audit(&["--to", "12"])), [""; 0]);
    assert_eq!(found(&app.audit(&["--with", "acme/tags:2"])), ["1 warning tags-sorted"]);
    assert_eq!(app.run(&["kb", "check", "rules"]).code, 0);
    app.write("ascend.toml", "kb_path = 'rules'\nwith = ['acme/tags:3']");
    assert_eq!(found(&app.audit(&[])), ["1 warning tags-sorted"]);
}

#[test]
#[ignore = "needs git"]
fn since_audits_what_moved_in_the_lock_file() {
    let (app, sources) =
        (app_with(USES), sources(&[("acme/tags/1.2.0", &release(OLD)), ("acme/tags/1.3.0", &release(NEW))]));
    let git = |arguments: &[&str]| {
        let mut git = std::process::Command::new("git");
        assert!(
            git.current_dir(app.path())
                .args(["-c", "user.name=t", "-c", "user.email=t@example.test"])
                .args(arguments)
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    let since = |revision: &str| {
        let arguments =
            ["audit", "--format=json", &format!("--since={revision}"), "--sources", sources.path().to_str().unwrap()];
        run(ascend(app.path()).args(arguments).env("PATH", std::env::var_os("PATH").unwrap())).json()
    };
    [&["init"][..], &["add", "."], &["commit", "-m", "start"]].into_iter().for_each(git);
    assert_eq!(found(&since("HEAD")["data"]), [""; 0]);
    app.write("composer.lock", lock_with(&[locked("1.3.0")]));
    let data = &since("HEAD")["data"];
    assert_eq!(
        (found(data), &data["findings"][0]["package_version"]),
        (BREAKS.map(str::to_owned).to_vec(), &json!("1.3"))
    );
    for revision in ["nowhere", "--output=x"] {
        assert!(since(revision)["error"]["message"].as_str().unwrap().contains(&format!("at `{revision}`")));
    }
}
