//! A server scans again only what an edit may affect, and must answer as a fresh audit would.

use ascend::{
    kb::KnowledgeBase,
    packages::{Target, Upgrade},
    project::{Composer, Control, Sources},
    scan::{Auditor, Scan},
};
use serde_json::json;

use crate::support::manifest;

/// Files, each with the forms that it can take. All but the first two affect findings in others.
const FILES: [(&str, &[&str]); 19] = [
    ("app/Use.php", &["function show(Child $post) {
        $post->addHidden('a'); make()->addVisible('a'); $post->owner()->addHidden('a'); $unknown->getDoctrineSchemaManager();
        str_slug('a'); now()->addDays(config('shop.days')); now()->shiftTimezone($post->zone); Aliased::get('a');
    }"]),
    ("resources/views/a.blade.php", &["{{ $posts->links() }} @checked", "{{ str_limit('a') }}"]),
    ("app/Child.php", &["class Child extends Base {}", "class Child extends Base { use Extra; }", "class Child {}"]),
    ("app/Base.php", &[
        r"class Base extends Illuminate\Database\Eloquent\Model { function owner() { return new Child; } }",
        r"class Base extends Illuminate\Database\Eloquent\Model { function owner() { return 1; } function addHidden() {} }",
        "class Renamed {}",
    ]),
    ("app/Extra.php", &["trait Extra { function hide() { $this->addHidden('a'); } }", "trait Extra { function addVisible() {} }", "trait Extra { use Inner; }"]),
    ("app/Inner.php", &["trait Inner { function conceal() { $this->addHidden('a'); } }"]),
    ("app/helpers.php", &["function make() { return new Child; }", "function make() {} function str_slug() {}"]),
    ("app/Other.php", &["class Other {}", "class Other { function getDoctrineSchemaManager() {} }"]),
    ("app/Provider.php", &["", "Builder::macro('addHidden', fn () => 1);", "Blade::if('checked', $test);", r"Illuminate\Pagination\Paginator::useBootstrap();"]),
    ("app/Second.php", &["", r"Illuminate\Pagination\Paginator::useBootstrap();"]),
    ("config/shop.php", &["return ['days' => 1];", "return ['days' => env('DAYS')];"]),
    ("config/app.php", &["return [];", r"return ['aliases' => ['Aliased' => Illuminate\Support\Facades\Input::class]];"]),
    ("routes/web.php", &["Route::get('a', 'A@a')->name(Names::FIRST); require __DIR__.'/../more.php';"]),
    ("routes/api.php", &["", "Route::get('b', 'A@b')->name('b');"]),
    ("more.php", &["", "Route::get('c', 'A@c')->name('a');"]),
    ("app/Names.php", &["class Names { const FIRST = 'a'; const TABLE = 'children'; }", "class Names { const FIRST = 'b'; const TABLE = 'others'; }"]),
    ("app/Report.php", &["class Report { function __construct(private ?Other $other = null) {} }"]),
    ("app/Caller.php", &["", "app(Report::class);", "app(Report::class); app()->bind(Other::class);"]),
    ("database/migrations/1_a.php", &[
        "class A {}",
        "class A extends Migration { function up() { Schema::create(Names::TABLE, fn ($t) => $t->string('zone')->nullable()); } }",
        "class A extends Migration { function up() { Schema::create('children', fn ($t) => $t->string('zone')); } }",
        "class A extends Migration { function up() { Schema::create('children', fn ($t) => $t->string('zone')->nullable()); } }",
    ]),
];

#[test]
fn after_any_edit_a_partial_scan_equals_a_fresh_one() {
    let (kb, control) = (KnowledgeBase::built_in(), Control::default());
    let composer = Composer::load(|file| Ok((file == "composer.json").then(|| manifest("5.8").into_bytes()))).unwrap();
    let upgrade = Upgrade::plan(&kb, &composer, &Target { to: Some("12".to_owned()), ..Target::default() }).unwrap();
    let plan = Auditor::new(&kb, &upgrade);
    let parse = |path: &str, code: &str| {
        let text = if path.ends_with(".blade.php") { code.to_owned() } else { format!("<?php {code}") };
        Sources::from_texts(vec![(path.to_owned(), text)]).files.remove(0)
    };
    let mut files: Vec<_> = FILES.iter().map(|(path, forms)| Some(parse(path, forms[0]))).collect();

    let (mut earlier, mut seed, mut answers) = (None::<Scan>, 1_usize, std::collections::HashSet::new());
    for _ in 0..900 {
        seed = seed * 48_271 % 2_147_483_647;
        let (path, forms) = FILES[seed % FILES.len()];
        // One edit in eight deletes the file.
        let form = forms[seed / FILES.len() % forms.len()];
        files[seed % FILES.len()] = (!(seed >> 20).is_multiple_of(8)).then(|| parse(path, form));
        let sources = || files.iter().flatten().cloned().map(Ok).collect::<Sources>();
        let (partial, scan) = plan.audit_again(&composer, &sources(), earlier.as_ref(), &control);
        assert_eq!(json!(partial), json!(plan.audit(&composer, &sources(), &control)), "after editing {path}");
        answers.insert(json!(partial).to_string());
        earlier = Some(scan);
    }
    assert!(answers.len() > 50, "the edits must change the findings, but gave {} answers", answers.len());
}
