//! Which files count as tests. Rules, checks and inspections must agree on that.

use serde_json::{Value, json};

use crate::{
    client::Client,
    support::{App, assert_marked},
};

const TESTS: [&str; 6] = [
    "tests/Support/Helper.php",
    "test/Helper.php",
    "packages/Acme/Shop/tests/Pest.php",
    "Modules/Blog/Tests/Helper.php",
    "app/Containers/User/Tests/Unit/LoginTest.php",
    "src/Tests/LoginTest.php",
];
const OTHERS: [&str; 7] = [
    "app/Jobs/SendTestEmail.php",
    "app/Jobs/CreateStory.php",
    "app/Console/Commands/SetupTest.php",
    "app/Console/Commands/Tests/Prepare.php",
    "app/Contests/Entry.php",
    "Modules/Contests/Entry.php",
    "routes/tests/exams.php",
];

/// The code must get the mark in these files, and stay quiet in those.
#[track_caller]
fn assert_only_in(marked: &[&str], quiet: &[&str], (from, to): (&str, &str), code: &str, mark: &str) {
    let files = marked.iter().map(|path| (path, mark)).chain(quiet.iter().map(|path| (path, "")));
    let text: String = files.map(|(path, mark)| format!("// file: {path}\n<?php {code} {mark}\n")).collect();
    assert_marked(from, to, &text);
}

#[test]
fn a_method_that_only_a_fake_keeps_is_left_to_tests() {
    let call = r"Illuminate\Support\Facades\Mail::failures();";
    assert_only_in(&OTHERS, &TESTS, ("8", "9"), call, "#error");
    assert_only_in(&OTHERS, &TESTS, ("9", "9"), call, "#error");
    let beside_its_code = format!("class LoginTest extends Tests\\TestCase {{ function it() {{ {call} }} }}");
    assert_only_in(&[], &["app/Auth/LoginTest.php"], ("8", "9"), &beside_its_code, "");
}

#[test]
fn a_rule_may_spare_tests() {
    let exclusion =
        "Route::post('a', $b)->withoutMiddleware(Illuminate\\Foundation\\Http\\Middleware\\VerifyCsrfToken::class);";
    assert_only_in(&OTHERS, &TESTS, ("12", "13"), exclusion, "#error");
    assert_only_in(&OTHERS, &TESTS, ("8", "9"), "Storage::deleteDirectory('/');", "#warning");
}

#[test]
fn a_rule_may_be_about_tests_alone() {
    assert_only_in(&TESTS, &OTHERS, ("12", "13"), "$subject = 'Reset Password Notification';", "#warning");
}

#[test]
fn what_the_tests_of_a_module_declare_is_not_the_apps() {
    let command = |name: &str| {
        format!("<?php class {name} extends Illuminate\\Console\\Command {{ protected $signature = '{name}'; }}")
    };
    let migration = |table: &str| {
        let step = format!("function up() {{ Schema::create('{table}', fn ($table) => $table->id()); }}");
        format!("<?php return new class extends Illuminate\\Database\\Migrations\\Migration {{ {step} }};")
    };
    let app = App::on("12")
        .with("app/Console/Commands/Tests/Real.php", command("real"))
        .with("packages/shop/tests/Fake.php", command("fake"))
        .with("packages/shop/database/migrations/2020_01_01_real.php", migration("real"))
        .with("packages/shop/tests/migrations/2020_01_01_fake.php", migration("fake"));
    let names = |list: &Value| list.as_array().unwrap().iter().map(|item| item["name"].clone()).collect::<Value>();
    let framework = Client::start(app.path(), &[]).read("ascend://project/framework");
    assert_eq!(names(&framework["commands"]), json!(["real"]));
    let schema = app.run(&["call", "inspect_schema", "--grant", "read_schema=default"]).json();
    assert_eq!(names(&schema["data"]["tables"]), json!(["real"]));
}
