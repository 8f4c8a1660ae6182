//! Each way of learning a receiver's class, shown on a method that Carbon 3 or Laravel 7 removed.

use ascend::{kb::KnowledgeBase, packages::Target, scan::examples::audit_example};

use crate::support::{assert_marked, assert_marks};

#[test]
fn declarations_docblocks_and_assignments_give_types() {
    assert_marked(
        "6",
        "7",
        r"
        use Illuminate\Database\Eloquent\Model;
        class Post extends Model {}
        class Service {
            /** @var Post */ private $documented;
            private $assigned;
            function __construct(private Post $promoted, Post $post) { $this->assigned = $post; }
            function inferred() { return new Post; }
            /** @param Post[] $posts */
            function run(array $posts, $anything) {
                $this->documented->addHidden('a'); #error
                $this->assigned->addHidden('a'); #error
                $this->promoted->addHidden('a'); #error
                $this->inferred()->addHidden('a'); #error
                app(Post::class)->addHidden('a'); #error
                foreach ($posts as $post) { $post->addHidden('a'); } #error
                if ($anything instanceof Post) { $anything->addHidden('a'); } #error
                $chosen = match (count($posts)) { 0, 1 => new Post, 2 => throw new Exception, default => $this->promoted };
                $chosen->addHidden('a'); #error
                (match (new Post) { new Post => new Service })->addHidden('a');
                /** @var Post $cast */
                $cast = load();
                array_map(fn () => $cast->addHidden('a'), []); #error
                $cast = new Service;
                $cast->addHidden('a');
            }
        }
    ",
    );
}

#[test]
fn models_are_followed_through_queries_relations_and_casts() {
    assert_marked(
        "10",
        "12",
        r"
        use Illuminate\Database\Eloquent\Model;
        class Order extends Model {
            protected $casts = ['paid' => 'datetime', 'label' => Label::class];
            function lines() { return $this->hasMany(Line::class); }
            function scopeOpen($query) {}
        }
        class Line extends Model { function order() { return $this->belongsTo(Order::class); } }
        class Label { function formatLocalized() {} }
        Order::open()->where('a', 1)->first()->paid->formatLocalized('%Y'); #error
        Line::findOrFail(1)->order->created_at->formatLocalized('%Y'); #error
        Order::all()->filter()->each(fn ($order) => $order->lines[0]->updated_at->formatLocalized('%Y')); #error
        Order::first()->label->formatLocalized('%Y');
    ",
    );
}

#[test]
fn framework_callbacks_type_their_parameters() {
    assert_marked(
        "8",
        "11",
        r"
        Schema::create('a', function ($table) { $table->unsignedDecimal('b'); }); #error
        Mail::raw('a', fn ($message) => $message->getSwiftMessage()); #error
    ",
    );
}

#[test]
fn an_unknown_receiver_is_a_warning_only_for_a_telling_name() {
    assert_marked(
        "10",
        "12",
        r"
        $unknown->formatLocalized('%Y'); #warning
        $unknown->getDoctrineColumn('a', 'b'); #note
        class Own { function getDoctrineColumn() {} }
        (new Vendor\Price)->formatLocalized('nb');
    ",
    );
}

#[test]
fn an_unknown_parent_or_a_subclass_may_have_the_method() {
    assert_marked(
        "6",
        "7",
        r"
        class Page extends Vendor\Model {}
        (new Page)->addHidden('a');
        class Post extends Illuminate\Database\Eloquent\Model { function addVisible() {} }
        function show(Illuminate\Database\Eloquent\Model $model) { $model->addVisible('a'); }
    ",
    );
}

#[test]
fn a_string_key_is_an_error_only_at_the_end_of_a_relation() {
    assert_marked(
        "5.8",
        "6",
        r"
        use Illuminate\Database\Eloquent\Model;
        class Country extends Model {
            public $incrementing = false; #error
        }
        class City extends Model {
            public $incrementing = false; #error
            public function country() { return $this->belongsTo(Country::class); }
            public function streets() { return $this->hasMany(Street::class); }
        }
        class Setting extends Model {
            public $incrementing = false; #warning
        }
// file: database/migrations/2019_01_01_create_tables.php
        class CreateTables extends Illuminate\Database\Migrations\Migration {
            public function up() {
                Schema::create('countries', function ($table) { $table->string('id'); });
                Schema::create('cities', function ($table) { $table->string('id'); });
                Schema::create('settings', function ($table) { $table->string('id'); });
            }
        }
    ",
    );
}

#[test]
fn a_trait_is_judged_for_the_classes_that_use_it_through_another_trait() {
    let classes = r"
        trait Outer { use Inner; }
        trait Loop { use Outer, Loop; }
        class Order extends Illuminate\Database\Eloquent\Model { use Loop; }
    ";
    assert_marked(
        "9",
        "10",
        &format!("{classes} trait Inner {{\n function a() {{ return $this->dates; }} #warning\n }}"),
    );
    let boot = "static function boot() { parent::boot();\n static::observe(Observer::class); #error\n }";
    assert_marked("12", "13", &format!("{classes} trait Inner {{ {boot} }}"));
    let migration = r"
        // file: database/migrations/2020_01_01_create_orders.php
        class CreateOrders extends Illuminate\Database\Migrations\Migration {
            function up() { Schema::create('orders', function ($table) { $table->uuid('id')->primary(); }); }
        }
    ";
    let switch = "function getIncrementing() { return false; } #warning";
    assert_marked("5.8", "6", &format!("{classes} trait Inner {{\n {switch}\n }} {migration}"));
    let typed = classes.replace("use Loop;", "use Loop; protected $keyType = 'string';");
    assert_marked("5.8", "6", &format!("{typed} trait Inner {{ {} \n }} {migration}", switch.replace("#warning", "")));
}

#[test]
fn a_data_provider_is_found_in_the_class_that_uses_its_test_through_another_trait() {
    let code = r"
        // file: tests/OrderTest.php
        trait Cases { /** @dataProvider rows */ public function test_total($amount) {} }
        trait Suite { use Cases; }
        class OrderTest extends \PHPUnit\Framework\TestCase { use Suite;
            public function rows() { return [[1]]; } #warning
        }
    ";
    let manifest = r#"{"require": {"laravel/framework": "11.*", "phpunit/phpunit": "^10"}}"#;
    let target = Target { with: vec!["phpunit/phpunit:11".to_owned()], ..Target::default() };
    assert_marks(audit_example(&KnowledgeBase::built_in(), code, manifest, &target).unwrap(), code);
}
