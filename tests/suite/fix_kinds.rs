//! The fixers that do more than rename, and the places where they must leave the decision to a person.

use ascend::fix::Selection;
use serde_json::{Value, json};

use crate::support::{assert_fixed, fix, project, texts};

#[test]
fn dates_join_the_casts_unless_inheritance_would_lose_some() {
    assert_fixed(
        "9",
        "10",
        r"<?php
use Illuminate\Database\Eloquent\Model;

class Order extends Model
{
-    /** Read by the bank export. */
-    protected $dates = ['created_at', 'paid_at', 'due_on'];
-
-    protected $casts = ['due_on' => 'date'];
+    /** Read by the bank export. */
+    protected $casts = ['due_on' => 'date', 'paid_at' => 'datetime'];
}
class Base extends Model { protected $casts = ['n' => 'int']; }
class Hides extends Base { protected $dates = ['a']; }
class Hidden extends Model { protected $dates = ['a']; }
class Child extends Hidden { protected $casts = ['n' => 'int']; }
class Shared extends Model { protected $table, $dates = ['a']; protected $casts = []; }
",
    );
}

#[test]
fn a_signature_follows_its_parent_only_where_the_body_allows() {
    let proposal = assert_fixed(
        "8",
        "9",
        r"<?php
class Order extends \Illuminate\Database\Eloquent\Model
{
-    public function touch() { return parent::touch(); }
+    public function touch($attribute = null) { return parent::touch($attribute); }
}
class Store extends \Illuminate\Foundation\Http\FormRequest
{
-    public function validated() { return parent::validated() + ['a' => 1]; }
+    public function validated($key = null, $default = null) { return parent::validated() + ['a' => 1]; }
-    public function getBaseUrl() { if ($a) { return 'a'; } else { throw $e; } }
+    public function getBaseUrl(): string { if ($a) { return 'a'; } else { throw $e; } }
    public function getHost() { if ($a) { return 'a'; } }
    public function getScheme() { return null; }
    public function integer(string $field): int { return 1; }
}
",
    );
    assert_eq!(proposal.remaining.findings.len(), 3);
    assert!(proposal.risks.iter().any(|risk| risk.message.contains("`validated()` now takes `$key`, `$default`")));
}

#[test]
fn an_override_of_a_renamed_method_is_not_renamed() {
    assert_fixed(
        "5.8",
        "6",
        r"<?php
class Own extends \Illuminate\Translation\Translator
{
    public function trans($key, array $replace = [], $locale = null) { return $this->get($key); }
}
",
    );
}

#[test]
fn a_queued_job_stays_out_of_the_queue() {
    assert_fixed(
        "9",
        "10",
        r"<?php
+
+use Illuminate\Support\Facades\Bus;
+
class Queued implements \Illuminate\Contracts\Queue\ShouldQueue {}
class Plain {}
-$a = dispatch_now(new Queued);
+$a = Bus::dispatchNow(new Queued);
-$b = dispatch_now(new Plain);
+$b = dispatch_sync(new Plain);
-dispatch_now(new Queued);
+Bus::dispatchNow(new Queued);
",
    );
}

#[test]
fn an_expression_is_unwrapped_only_if_all_its_uses_want_text() {
    assert_fixed(
        "9",
        "10",
        r"<?php
-$a = 'x' . DB::raw($b ? 'c' : 'd');
+$a = 'x' . ($b ? 'c' : 'd');
function both() { $sql = DB::raw('a'); DB::select($sql); DB::table('t')->select($sql); }
",
    );
}

#[test]
fn lost_modifiers_are_restated_if_they_mean_the_same_here() {
    assert_fixed(
        "10",
        "11",
        r#"// file: composer.json
{"require": {"laravel/framework": "^10.0", "doctrine/dbal": "^3.0"}}
// file: database/migrations/1_create.php
<?php
return new class extends Illuminate\Database\Migrations\Migration {
    public function up() {
        Schema::create('t', function ($table) {
            $table->string('a')->nullable()->default('it\'s')->comment('(a)');
            $table->string('b')->default(Status::NEW);
        });
    }
};
// file: database/migrations/2_change.php
<?php
return new class extends Illuminate\Database\Migrations\Migration {
    public function up() {
        Schema::table('t', function ($table) {
            $table->string('a', 9)
+                ->comment('(a)')
+                ->default('it\'s')
+                ->nullable()
                ->change();
            $table->string('b', 9)->change();
        });
    }
};
"#,
    );
}

#[test]
fn old_syntax_is_rewritten() {
    assert_fixed(
        "7",
        "13",
        r#"<?php
-echo $a{0}{$b{1}}, (real) $a, "${a} ${a['k']}", $a ? 1 : $b ? 2 : $c ? 3 : 4;
+echo $a[0][$b[1]], (float) $a, "{$a} {$a['k']}", (($a ? 1 : $b) ? 2 : $c) ? 3 : 4;
"#,
    );
    let mut files = project(
        "12",
        "// file: composer.json\n{\"require\": {\"laravel/framework\": \"^12.0\", \"php\": \"^8.4\"}}\n// file: a.php\nfunction f(#[A] int &$a = null, $b, A|B $c = NULL, A&B $d = null) {}",
    );
    fix("11", "12", &mut files, &Selection::default());
    assert!(
        texts(&files).contains("f(#[A] ?int &$a, $b, A|B|null $c = NULL, (A&B)|null $d = null)"),
        "{}",
        texts(&files)
    );
}

const MODELS: &str = r"// file: app/Models/User.php
<?php

namespace App\Models;

+use Illuminate\Database\Eloquent\Factories\HasFactory;
use Illuminate\Database\Eloquent\Model;

class User extends Model
{
+    use HasFactory;
+
    const NEW = 'New';
}
// file: app/Plant.php
<?php
namespace App;
class Plant extends \Illuminate\Database\Eloquent\Model { public function factory() {} }
";

#[test]
fn closure_factories_become_classes_with_their_calls() {
    let proposal = assert_fixed(
        "7",
        "8",
        &(MODELS.to_owned()
            + r#"-// file: database/factories/ModelFactory.php
-<?php
-
-/** @var \Illuminate\Database\Eloquent\Factory $factory */
-
-use App\Models\User;
-use Faker\Generator as Faker;
-
-// Anyone.
-$factory->define(User::class, function (Faker $faker) {
-    return [
-        'plant_id' => factory(App\Plant::class),
-        'name' => $faker->name . Str::random(),
-        'bio' => 'a
-b',
-    ];
-});
-$factory->state(User::class, User::NEW, ['seen' => 0]);
-$factory->afterCreatingState(User::class, 'with_log', function ($user, $faker) {
-    log("$faker->word");
-});
-$factory->define(App\Plant::class, fn ($faker) => ['a' => function () use ($faker) { return $faker->word; }]);
+// file: database/factories/PlantFactory.php
+<?php
+
+namespace Database\Factories;
+
+use App\Plant;
+use Illuminate\Database\Eloquent\Factories\Factory;
+
+class PlantFactory extends Factory
+{
+    protected $model = Plant::class;
+
+    public function definition()
+    {
+        $faker = $this->faker;
+
+        return ['a' => function () use ($faker) { return $faker->word; }];
+    }
+}
+// file: database/factories/UserFactory.php
+<?php
+
+namespace Database\Factories;
+
+use App\Models\User;
+use Illuminate\Database\Eloquent\Factories\Factory;
+use Str;
+
+class UserFactory extends Factory
+{
+    protected $model = User::class;
+
+    // Anyone.
+    public function definition()
+    {
+        return [
+            'plant_id' => PlantFactory::new(),
+            'name' => $this->faker->name . Str::random(),
+            'bio' => 'a
+b',
+        ];
+    }
+
+    public function newState()
+    {
+        return $this->state(['seen' => 0]);
+    }
+
+    public function withLog()
+    {
+        return $this->afterCreating(function ($user) {
+            $faker = $this->faker;
+
+            log("$faker->word");
+        });
+    }
+}
// file: tests/a.php
<?php
use App\Models\User;
-factory(User::class, $n + 1)->states('New', 'with_log')->create();
+User::factory()->count($n + 1)->newState()->withLog()->create();
-factory('App\Models\User')->times(2)->make();
+\App\Models\User::factory()->count(2)->make();
"#),
    );
    let manifest = proposal.files.iter().find(|file| file.path == "composer.json").unwrap();
    let manifest: Value = serde_json::from_slice(manifest.after.as_ref().unwrap()).unwrap();
    assert_eq!(manifest["autoload"], json!({"psr-4": {r"Database\Factories\": "database/factories/"}}));
}

#[test]
fn factories_that_cannot_all_be_converted_get_the_legacy_package() {
    let proposal = assert_fixed(
        "7",
        "8",
        r"// file: database/factories/A.php
<?php
$factory->define(App\A::class, function ($faker) { return []; });
$factory->define(App\B::class, function ($faker, $overrides) { return $overrides; });
// file: tests/a.php
<?php
factory(App\A::class)->create();
",
    );
    assert!(String::from_utf8(proposal.diff()).unwrap().contains("laravel/legacy-factories"));
    assert_eq!(proposal.remaining.findings, []);
}

/// Each row was run once on the real libraries: `before` on the old one and `after` on the new.
#[test]
fn a_fix_that_promises_the_old_value_writes_the_code_that_gave_it() {
    let rows: Vec<Value> = serde_json::from_str(include_str!("../fixtures/kept-values.json")).unwrap();
    assert!(rows.len() > 50);
    for row in rows {
        let text = |key: &str| row[key].as_str().unwrap();
        let mut files = project(
            text("from"),
            &format!("{}\n// file: config/app.php\nreturn ['timezone' => 'Europe/Oslo'];", text("before")),
        );
        fix(text("from"), text("to"), &mut files, &Selection::default());
        assert_eq!(String::from_utf8_lossy(&files["app/Example.php"]).trim_end(), text("after"));
        assert_eq!(row["old_values"], row["new_values"], "{}", text("after"));
    }
}

#[test]
fn a_change_of_a_minor_release_is_fixed_on_the_way_out_of_its_major() {
    assert_fixed("12", "13", "// file: resources/views/a.blade.php\n-{\"@context\": 1}\n+{\"@@context\": 1}");
}

#[test]
fn a_property_is_allowed_in_the_class_of_the_object_that_gets_it() {
    assert_fixed(
        "10",
        "11",
        r"// file: app/Invoice.php
<?php
+#[\AllowDynamicProperties]
class Invoice
{
}
// file: app/Clerk.php
<?php
class Clerk
{
    function bill(Invoice $invoice) { $invoice->total = 1; }
    function period(DateTime $day) { $day->label = 'a'; }
}
",
    );
}
