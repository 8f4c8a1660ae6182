//! Releases of acme/tags, and apps that use it.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::App;

pub type Files = Vec<(String, String)>;

/// A release of acme/tags. `code` is in the form of a rule's example.
pub fn release(code: &str) -> Files {
    named_release("acme/tags", r"Acme\Tags\", json!({}), code)
}

pub fn named_release(name: &str, namespace: &str, require: Value, code: &str) -> Files {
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

pub fn sources(releases: &[(&str, &Files)]) -> App {
    let folder = App::empty();
    releases.iter().for_each(|(place, files)| put(&folder, place, files));
    folder
}

pub fn audit(app: &App, sources: &App) -> Value {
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
