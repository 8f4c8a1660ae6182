//! What an audit of the app's own version finds in code that was written for an earlier one.

use crate::support::{App, assert_marked, assert_says};

#[test]
fn a_call_that_suits_only_earlier_parameters_is_an_error() {
    let audit = assert_marked(
        "10",
        "10",
        r"
        use Illuminate\Database\QueryException;
        new QueryException('select 1', [], $cause); #error
        new QueryException(sql: 'select 1', bindings: [], previous: $cause); #error
        new QueryException('mysql', 'select 1', [], $cause);
        new QueryException(...$parts);
        function find(Illuminate\Container\Container $container, $name) {
            $container->get([]); #error
            $container->get($name);
        }
    ",
    );
    assert_says(&audit, "`$previous` is required in Laravel 10");
    assert_says(&audit, "must be `string` in Laravel 9");
}

#[test]
fn so_is_such_a_call_of_a_function() {
    assert_marked("7", "7", "report('text'); #error\nreport(new RuntimeException);");
    // Laravel 8 takes a string again.
    assert_marked("8", "8", "report('text');");
}

#[test]
fn a_call_that_no_release_took_is_not_laid_to_an_upgrade() {
    assert_marked("10", "10", r"new Illuminate\Database\QueryException('select 1'); Illuminate\Support\Str::slug();");
}

#[test]
fn a_class_may_have_gained_its_constructor() {
    assert_marked(
        "12",
        "12",
        r"
        new Illuminate\Database\Query\Grammars\MySqlGrammar; #error
        new Illuminate\Database\Query\Grammars\MySqlGrammar($connection);
    ",
    );
}

#[test]
fn a_method_may_have_ceased_to_be_static() {
    let audit = assert_marked(
        "9",
        "9",
        r"
        Monolog\Logger::setTimezone($zone); #error
        (new Monolog\Logger('a'))->setTimezone($zone);
    ",
    );
    assert_says(&audit, "is not static");
}

#[test]
fn a_lost_member_is_found_on_the_apps_objects_and_behind_them() {
    assert_marked(
        "10",
        "10",
        r"
        class Post extends Illuminate\Database\Eloquent\Model {}
        class PostTest extends Illuminate\Foundation\Testing\TestCase {
            function createApplication() {}
            function test(Post $post, $other) {
                $this->assertDeleted($post); #error
                $same = $this;
                $same->assertDeleted($post); #error
                $post->id;
                $post->author->id;
                $other->id;
            }
        }
    ",
    );
}

#[test]
fn the_count_in_a_report_is_that_of_the_audit_which_it_names() {
    let code = r"<?php
        new Illuminate\Database\QueryException('select 1', [], $cause);
        Mail::failures();
        str_slug($title); // ascend-ignore string-array-helpers-removed
        array_get($list, 'key');
        class Import extends Illuminate\Console\Command { protected function fail($row) {} }
    ";
    let app = App::on("11").with("a.php", code);
    assert_eq!(app.audit(&["--to", "11"])["counts"]["error"], 4);
    // A class that cannot be loaded is in the audit of the next step too, and is not counted again.
    assert_eq!(app.audit(&[])["counts"]["error"], 1);
    assert!(app.run(&["audit"]).stdout.contains("3 more errors are already there"));
}
