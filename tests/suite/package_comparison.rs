//! What a comparison of two releases' source reports, and where it stays quiet.

use serde_json::json;

use crate::{
    made_up_package::{
        BREAKS, NEW, OLD, USES, app_with, audit, found, lock_with, locked, named_release, release, sources, verdict,
        zipped,
    },
    support::App,
};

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
