//! Moves of packages that are known only from their source.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use sha1::{Digest, Sha1};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::{App, ascend, run};

pub type Files = Vec<(String, String)>;

/// A release of acme/tags. `code` is in the form of a rule's example.
pub fn release(code: &str) -> Files {
    named_release("acme/tags", r"Acme\Tags\", json!({}), code)
}

fn named_release(name: &str, namespace: &str, require: Value, code: &str) -> Files {
    let manifest = json!({
        "name": name,
        "require": require,
        "autoload": {"psr-4": {namespace: "src/"}, "files": ["helpers.php"]},
        "extra": {"laravel": {"aliases": {"Tags": r"Acme\Tags\TagsFacade"}}},
    });
    let mut files = ascend::scan::examples::files_of(code);
    files.push(("composer.json".to_owned(), manifest.to_string()));
    files
}

pub fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file(format!("acme-tags-1a2b3c/{path}"), SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn put(app: &App, folder: &str, files: &Files) {
    files.iter().for_each(|(path, text)| app.write(&format!("{folder}/{path}"), text));
}

pub fn locked(version: &str) -> Value {
    json!({
        "name": "acme/tags",
        "version": version,
        "autoload": {"psr-4": {r"Acme\Tags\": "src/"}},
        "dist": {"type": "zip", "url": format!("https://archives.test/tags/{version}")},
        "notification-url": "https://packagist.org/downloads/",
    })
}

pub fn lock_with(packages: &[Value]) -> String {
    let framework = json!({"name": "laravel/framework", "version": "v11.20.0"});
    json!({"packages": ([&[framework], packages].concat())}).to_string()
}

pub fn app_with(code: &str) -> App {
    let manifest = json!({"require": {"laravel/framework": "^11.0", "acme/tags": "^1.0"}});
    let app =
        App::empty().with("composer.json", manifest.to_string()).with("composer.lock", lock_with(&[locked("1.2.0")]));
    put(&app, ".", &ascend::scan::examples::files_of(code));
    app
}

pub fn install(app: &App, package: Value, files: &Files) {
    put(app, &format!("vendor/{}", package["name"].as_str().unwrap()), files);
    app.write("vendor/composer/installed.json", json!({"packages": [package]}).to_string());
}

fn sources(releases: &[(&str, &Files)]) -> App {
    let folder = App::empty();
    releases.iter().for_each(|(place, files)| put(&folder, place, files));
    folder
}

fn audit(app: &App, sources: &App) -> Value {
    app.audit(&["--with", "acme/tags:2", "--notes", "--sources", sources.path().to_str().unwrap()])
}

/// `line level rule` of each finding.
pub fn found(data: &Value) -> Vec<String> {
    let text = |finding: &Value| {
        format!("{} {} {}", finding["line"], finding["level"].as_str().unwrap(), finding["rule"].as_str().unwrap())
    };
    data["findings"].as_array().unwrap().iter().map(text).collect()
}

pub fn verdict(data: &Value) -> &Value {
    data["packages"].as_array().unwrap().iter().find(|package| package["name"] == "acme/tags").unwrap()
}

pub const OLD: &str = r"// file: src/Manager.php
namespace Acme\Tags;
class Manager { function attach($tag) {} function findByName($name, $type) {} function title() {} }
// file: src/Slugger.php
namespace Acme\Tags;
class Slugger { function slug($text) {} }
// file: src/TagsFacade.php
namespace Acme\Tags;
class TagsFacade extends \Illuminate\Support\Facades\Facade { static function getFacadeAccessor() { return 'tags'; } }
// file: src/Provider.php
namespace Acme\Tags;
class Provider { function register() {
    $this->app->singleton('tags', fn () => new Manager);
    \Illuminate\Support\Collection::macro('tagged', fn () => 1);
    \Illuminate\Support\Facades\Blade::directive('tagcloud', fn () => '');
    \Illuminate\Support\Facades\Blade::component('tag-list', TagList::class);
} }
// file: helpers.php
function tag_url($tag) {}";

pub const NEW: &str = r"// file: src/Manager.php
namespace Acme\Tags;
class Manager { function attach($tag, $type) {} function findFromString($name, $type) {} function title(): string {} }
// file: src/Support/Slugger.php
namespace Acme\Tags\Support;
class Slugger { function slug($text) {} }
// file: src/TagsFacade.php
namespace Acme\Tags;
class TagsFacade extends \Illuminate\Support\Facades\Facade { static function getFacadeAccessor() { return Manager::class; } }";

pub const USES: &str = r"namespace App;
new \Acme\Tags\Slugger;
\Tags::attach('a');
\Tags::findByName('a', 'b');
tag_url('a');
collect()->tagged();
class Titles extends \Acme\Tags\Manager { function title() {} }
\Tags::title();";

pub const BREAKS: [&str; 6] = [
    "2 error class-removed",
    "3 error arguments-changed",
    "4 error method-removed",
    "5 error function-removed",
    "6 warning method-removed",
    "7 error override-incompatible",
];

#[test]
fn two_releases_are_compared_through_facades_aliases_helpers_and_macros() {
    let (app, sources) =
        (app_with(USES), sources(&[("acme/tags/1.2.0", &release(OLD)), ("acme/tags/v2.1.0", &release(NEW))]));
    let data = audit(&app, &sources);
    assert_eq!(found(&data), BREAKS);
    let findings = data["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["package"] == "acme/tags" && finding["package_version"] == "2"));
    assert_eq!(findings[0]["message"], r"`Acme\Tags\Slugger` is `Acme\Tags\Support\Slugger` in acme/tags 2.");
    assert!(findings[2]["message"].as_str().unwrap().ends_with("use `findFromString()`."));
    assert_eq!((&verdict(&data)["scanned"], &data["to"]), (&json!("api"), &json!("11")));
}

#[test]
fn a_move_without_code_says_that_it_was_not_scanned() {
    let data = audit(&app_with(USES), &App::empty());
    assert_eq!((found(&data).len(), &verdict(&data)["scanned"]), (0, &json!("no")));
}

#[test]
fn the_new_release_alone_shows_missing_classes_and_rejected_overrides() {
    let app = app_with(&format!("{USES}\nuse Acme\\Tags\\Support; new Support\\Slugger;"));
    let sources = App::empty().with("acme/tags/2.0.0.zip", zipped(&release(NEW)));
    let answer = app
        .run(&[
            "audit",
            "--with=acme/tags:2",
            "--notes",
            "--format=json",
            "--sources",
            sources.path().to_str().unwrap(),
        ])
        .json();
    assert_eq!(found(&answer["data"]), ["2 error class-removed", "7 error override-incompatible"]);
    assert!(answer["warnings"].to_string().contains("The old release of acme/tags is not at hand"));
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

#[test]
fn a_package_that_the_new_release_brings_along_is_compared_too() {
    let image = |code: &str| {
        named_release(
            "acme/image",
            r"Acme\Image\",
            json!({}),
            &format!("// file: src/Fit.php\nnamespace Acme\\Image;\n{code}"),
        )
    };
    let tags = |image: &str| named_release("acme/tags", r"Acme\Tags\", json!({"acme/image": image}), "");
    let sources = sources(&[
        ("acme/tags/1.2.0", &tags("^1.0")),
        ("acme/tags/2.0.0", &tags("^3.0")),
        ("acme/image/1.0.0", &image("class Fit { const CROP = 1; }")),
        ("acme/image/3.0.0", &image("class Fit {}")),
    ]);
    let data = audit(&app_with(r"echo \Acme\Image\Fit::CROP;"), &sources);
    assert_eq!(
        (found(&data), &data["findings"][0]["package"]),
        (vec!["1 error constant-removed".to_owned()], &json!("acme/image"))
    );
}

#[test]
fn what_may_still_exist_is_not_called_removed() {
    let new = release(
        r"// file: src/TagsFacade.php
namespace Acme\Tags;
class TagsFacade extends \Illuminate\Support\Facades\Facade { static function getFacadeAccessor() { return config('x'); } }
// file: src/Manager.php
namespace Acme\Tags;
class Manager extends \Other\Base {}
// file: src/Provider.php
namespace Acme\Tags;
class Provider { function register() { foreach ($this->all() as $name) \Illuminate\Support\Collection::macro($name, 1); } }
// file: helpers.php
class_alias(\Acme\Tags\Manager::class, 'Acme\Tags\Slugger');
if (PHP_VERSION_ID > 80000) require_once __DIR__.'/generated/../8/urls.php';
// file: 8/urls.php
function tag_url($tag) {}",
    );
    let data = audit(
        &app_with(&format!("{USES}\n(new \\Acme\\Tags\\Manager)->attach(1);")),
        &sources(&[("acme/tags/1.2.0", &release(OLD)), ("acme/tags/2.0.0", &new)]),
    );
    assert_eq!(found(&data), [""; 0]);
}

#[test]
fn a_class_that_the_packages_own_autoloader_finds_is_not_removed() {
    let class =
        |methods: &str| format!("// file: lib/Slugger.php\nnamespace Acme\\Tags;\nclass Slugger {{ {methods} }}\n");
    let old = release(&class("function slug() {}").replace("lib/", "src/"));
    let app = app_with("$slugger = new \\Acme\\Tags\\Slugger;\n$slugger->slug();");
    for (loader, expected) in [
        (
            "spl_autoload_register(function () { require __DIR__.'/lib/Slugger.php'; });",
            &["2 error method-removed"][..],
        ),
        (
            "class L { static function load() { include_once __DIR__.'/lib/Slugger.php'; } } \\spl_autoload_register('L::load');",
            &["2 error method-removed"],
        ),
        (r#"spl_autoload_register(fn ($class) => require __DIR__."/lib/".class_basename($class).".php");"#, &[]),
        ("function later() { require __DIR__.'/lib/Slugger.php'; }", &["1 error class-removed"]),
    ] {
        let new = release(&format!("{}// file: helpers.php\n{loader}", class("")));
        let data = audit(&app, &sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]));
        assert_eq!(found(&data), expected, "{loader}");
    }
}

#[test]
fn the_packages_own_signatures_overrule_a_namesake() {
    let form = |folder: &str| {
        format!(
            "// file: src/{folder}/Form.php\nnamespace Acme\\Tags\\{folder};\nclass Form {{ function make() {{}} function fill() {{}} }}\n"
        )
    };
    let page = |member: &str, class: &str| {
        format!("// file: src/Page.php\nnamespace Acme\\Tags;\nclass Page {{ {} }}\n", member.replace('§', class))
    };
    let schema = "// file: src/Schema.php\nnamespace Acme\\Tags;\nclass Schema {}\n";
    let app = app_with(r"new \Acme\Tags\Forms\Form;");
    for member in ["function form(§ $form) {}", "function form(): ?§ {}", "public § $form;"] {
        let old = release(&(form("Forms") + &page(member, r"Forms\Form")));
        for (class, fate, is_fixable) in [
            ("Schema", r"does not exist in acme/tags 2; use `Acme\Tags\Schema`.", false),
            (r"Parts\Form", r"is `Acme\Tags\Parts\Form` in acme/tags 2.", true),
        ] {
            let new = release(&(form("Parts") + schema + &page(member, class)));
            let data = audit(&app, &sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]));
            assert_eq!(data["findings"][0]["message"], format!(r"`Acme\Tags\Forms\Form` {fate}"), "{member}");
            assert_eq!(data["findings"][0]["fixable"] == true, is_fixable, "{member}");
        }
    }
}

#[test]
fn a_call_that_a_package_only_claims_to_hand_on_to_a_known_library_is_a_warning() {
    let shot = |image: &str, doc: &str| {
        let code = format!(
            "// file: src/Shot.php\nnamespace Acme\\Tags;\n/** {doc} */\nclass Shot {{ function __call($name, $given) {{}} }}"
        );
        named_release("acme/tags", r"Acme\Tags\", json!({"spatie/image": image}), &code)
    };
    let app = app_with("(new \\Acme\\Tags\\Shot)->devicePixelRatio(2);");
    app.write("composer.lock", lock_with(&[locked("1.2.0"), json!({"name": "spatie/image", "version": "2.2.7"})]));
    let old = shot("^2.0", r"@mixin \Spatie\Image\Manipulations");
    for doc in ["", r"@mixin \Spatie\Image\Image"] {
        let sources = sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &shot("^3.0", doc))]);
        let data =
            app.audit(&["--with=acme/tags:2", "--with=spatie/image:3", "--sources", sources.path().to_str().unwrap()]);
        assert_eq!(found(&data), ["1 warning spatie-image-methods-removed"], "{doc}");
    }
}

#[test]
fn what_is_declared_in_several_ways_may_have_any_member() {
    for (kind, user) in [("trait", "{ use \\Acme\\Tags\\Base;"), ("class", "extends \\Acme\\Tags\\Base {")] {
        let file = |name: &str, members: &str| {
            format!("// file: src/{name}.php\nnamespace Acme\\Tags;\n{kind} Base {{ {members} }}\n")
        };
        let whole = file("Base", "static function check() {}");
        let (old, new) = (release(&whole), release(&(file("Empty", "") + &whole)));
        let app = app_with(&format!("class Post {user} function run() {{ self::check(); $this->check(); }} }}"));
        let data = audit(&app, &sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]));
        assert_eq!(found(&data), [""; 0], "{kind}");
    }
}

#[test]
fn a_new_key_that_is_null_anyway_is_missed_only_in_place_of_another() {
    let with = |keys: &str| {
        release(&format!("// file: config/tags.php\nreturn [{keys}];\n// file: helpers.php\nconfig('tags.monitor');"))
    };
    let (site, app) = ("'site' => env('SITE'),", app_with("// file: config/tags.php\nreturn ['site' => env('SITE')];"));
    for (kept, value, is_missed) in
        [(site, "env('MONITOR')", false), (site, "env('MONITOR', 'main')", true), ("", "env('MONITOR')", true)]
    {
        let new = with(&format!("{kept} 'monitor' => {value}"));
        let data = audit(&app, &sources(&[("acme/tags/1.2.0", &with(site)), ("acme/tags/2.0.0", &new)]));
        assert_eq!(found(&data).contains(&"1 warning config-key-missing".to_owned()), is_missed, "{kept} {value}");
    }
}

#[test]
fn a_method_that_only_a_magic_call_could_answer_is_a_warning() {
    let manager = |methods: &str| {
        release(&format!(
            "// file: src/Manager.php\nnamespace Acme\\Tags;\nclass Manager {{ function __call($name, $given) {{ {methods} }}"
        ))
    };
    let old = manager("} function emit() {} function flush() {} function getTitle() {}");
    let new = manager("if ($name === 'flush') return; }");
    let app = app_with("$tags = new \\Acme\\Tags\\Manager;\n$tags->emit();\n$tags->flush();\n$tags->getTitle();");
    let data = audit(&app, &sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]));
    assert_eq!(found(&data), ["2 warning method-removed"]);
}

#[test]
fn an_override_that_the_new_release_looks_for_still_has_its_effect() {
    let model =
        |members: &str| release(&format!("// file: src/Tag.php\nnamespace Acme\\Tags;\nclass Tag {{ {members} }}"));
    let old = model("protected $colour; protected $order; function label() {}");
    let new = model("function boot() { property_exists($this, 'colour'); method_exists($this, 'label'); }");
    let app = app_with(
        "class Topic extends \\Acme\\Tags\\Tag {\nprotected $colour = 1;\nprotected $order = 1;\nfunction label() {} }",
    );
    let data = audit(&app, &sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]));
    assert_eq!(found(&data), ["3 warning override-unused"]);
}

#[test]
fn the_alias_of_the_new_release_wins_over_a_copy_of_the_old_one_in_the_config() {
    let old = release(OLD);
    let mut new = release(
        "// file: src/Facades/Tags.php\nnamespace Acme\\Tags\\Facades;\nclass Tags { static function title() {} }",
    );
    new.iter_mut().for_each(|(_, text)| *text = text.replace("TagsFacade", r"Facades\\Tags"));
    let app = app_with(
        "\\Tags::title();\n// file: config/app.php\nreturn ['aliases' => ['Tags' => Acme\\Tags\\TagsFacade::class]];",
    );
    let data = audit(&app, &sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]));
    assert_eq!(found(&data), ["1 warning class-removed"]);
    assert_eq!(data["findings"][0]["file"], "config/app.php");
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
fn a_newly_demanded_method_is_not_expected_of_an_unknown_trait() {
    let contract = |methods: &str| {
        release(&format!("// file: src/Taggable.php\nnamespace Acme\\Tags;\ninterface Taggable {{ {methods} }}"))
    };
    let (old, new) = (contract("function tags();"), contract("function tags(); function tagType();"));
    let app = app_with(r"class Post implements \Acme\Tags\Taggable { use \Other\HasTags; }");
    let data = audit(&app, &sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]));
    assert_eq!(found(&data), ["1 warning abstract-method-missing"]);
    assert!(data["findings"][0]["message"].as_str().unwrap().contains("tagType()"));
}

#[test]
fn a_class_that_went_to_a_new_part_of_the_package_is_not_removed_once_that_is_locked() {
    let old = release("// file: src/Clouds/Cloud.php\nnamespace Acme\\Tags\\Clouds;\nclass Cloud {}");
    let new = named_release("acme/tags", r"Acme\Tags\", json!({"acme/widgets": "^2.0"}), "");
    let part =
        json!({"name": "acme/widgets", "version": "2.0.0", "autoload": {"psr-4": {r"Acme\Tags\Clouds\": "src/"}}});
    let app = app_with(r"new \Acme\Tags\Clouds\Cloud;").with("composer.lock", lock_with(&[locked("2.0.0"), part]));
    let sources = sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]);
    let data = app.audit(&["--with", "acme/tags:1.2.0..2", "--sources", sources.path().to_str().unwrap()]);
    assert_eq!((found(&data), &verdict(&data)["scanned"]), (Vec::new(), &json!("api")));
}

#[test]
fn a_move_that_this_laravel_rules_out_is_said_not_to_be_scanned() {
    let manifest = json!({"require": {"laravel/framework": "^8.0", "livewire/livewire": "^2.0"}});
    let app = App::empty().with("composer.json", manifest.to_string());
    let answer = app.run(&["audit", "--with", "livewire/livewire:3", "--format=json"]).json();
    assert!(answer["warnings"].to_string().contains("livewire/livewire 3 was not scanned"), "{answer}");
}

#[test]
fn config_keys_and_directives_are_compared() {
    let with = |config: &str, reads: &str, rest: &str| {
        release(&format!(
            "// file: config/tags.php\nreturn {config};\n// file: src/Reads.php\n$this->mergeConfigFrom(1, 2); {reads}\n{rest}"
        ))
    };
    let old = with(
        "['model' => 1, 'slugs' => ['case' => 'lower', 'limit' => 5], 'types' => ['example' => 1], 'table' => 't']",
        "config('tags.model'); config('tags.slugs.case'); config('tags.slugs.limit'); config('tags.table');",
        OLD,
    );
    let new = with(
        "['slugs' => ['glue' => '-', 'ascii' => true], 'types' => [], 'fresh' => 1]",
        "config('tags.slugs.glue'); config('tags.slugs.ascii', true); config('tags.fresh'); $config['table'];",
        NEW,
    );
    let app = app_with(
        "// file: config/tags.php
return ['model' => 2,
    'slugs' => [
        'limit' => 5,
    ],
    'types' => ['example' => 2], 'table' => 'mine'];
// file: resources/views/a.blade.php
<p>@tagcloud(1) @if(1) me@tagcloud.test @endif</p>
<x-tag-list /> <x-tag-list-item />",
    );
    let data = audit(&app, &sources(&[("acme/tags/1.2.0", &old), ("acme/tags/2.0.0", &new)]));
    let expected = [
        "1 warning config-key-unread",
        "2 warning config-key-missing",
        "3 note config-key-unread",
        "1 error directive-removed",
        "2 warning component-removed",
    ];
    assert_eq!(found(&data), expected);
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
