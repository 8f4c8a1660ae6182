//! The finer points of what is gone: who may use it, what is known of the receiver, and what the finding says.

use crate::support::{assert_marked, assert_says};

#[test]
fn a_removed_class_says_what_follows_and_why() {
    let audit = assert_marked(
        "8",
        "9",
        r"
        use Swift_Message as Message; #warning
        use Swift_Mailer as Mailer; #error
        $value instanceof Message; #warning
        try {} catch (Swift_TransportException $e) {} #warning
        new Mailer; #error
    ",
    );
    assert_says(&audit, "This test is always false");
    assert_says(&audit, "This block never runs");
    assert_says(&audit, "which no longer installs swiftmailer");
}

#[test]
fn a_removal_names_the_replacement_of_the_last_release_that_had_it() {
    let audit = assert_marked(
        "8",
        "10",
        r"
        function fail(Illuminate\Foundation\Bootstrap\HandleExceptions $handler) {
            $handler->handleDeprecation('a', 'b', 1); #error
        }
        new Symfony\Component\Routing\RouteCollectionBuilder; #error
    ",
    );
    assert_says(&audit, "does not exist in Laravel 10; use `handleDeprecationError`");
    assert_says(&audit, "; use `RoutingConfigurator`");
}

#[test]
fn a_class_can_be_used_only_as_what_it_is() {
    let audit = assert_marked(
        "9",
        "10",
        r"
        use Illuminate\Contracts\Validation\ValidationRule;
        class Record implements Monolog\LogRecord {} #error
        class Traited { use Monolog\LogRecord; } #error
        class Extended extends ValidationRule {} #error
        new ValidationRule; #error
        abstract class Implemented implements ValidationRule {}
        class Prompting { use Illuminate\Console\Concerns\PromptsForMissingInput; }
    ",
    );
    assert_says(&audit, "is not an interface");
    assert_says(&audit, "is not a trait");
    assert_says(&audit, "is not a class");
    assert_says(&audit, "cannot be instantiated");
}

#[test]
fn an_abstract_class_cannot_be_made_but_can_be_called() {
    assert_marked(
        "5.8",
        "6",
        r"
        new Illuminate\Http\Middleware\TrustHosts($app); #error
        echo Illuminate\Http\Middleware\TrustHosts::class;
        new Illuminate\Support\LazyCollection;
    ",
    );
}

#[test]
fn a_readonly_class_needs_readonly_children() {
    let audit = assert_marked(
        "12",
        "12",
        r#"
        abstract class Status extends PHPUnit\Framework\TestStatus\TestStatus {} #error
        abstract readonly class Fixed extends PHPUnit\Framework\TestStatus\TestStatus {}
// file: composer.json
        {"require": {"laravel/framework": "12.*"}, "require-dev": {"phpunit/phpunit": "^11.0"}}
    "#,
    );
    assert_says(&audit, "only by a readonly class");
}

#[test]
fn a_method_that_is_no_longer_static_needs_an_object() {
    let audit = assert_marked(
        "5.8",
        "6",
        r"
        Monolog\Logger::setTimezone($zone); #error
        (new Monolog\Logger('a'))->setTimezone($zone);
    ",
    );
    assert_says(&audit, "is not static");
}

#[test]
fn what_only_a_docblock_named_is_never_certain() {
    assert_marked(
        "10",
        "11",
        r"
        function span(Carbon\CarbonPeriod $period) { return $period->include_start_date; }
    ",
    );
}

#[test]
fn a_removed_property_may_still_work_if_the_app_writes_it() {
    assert_marked(
        "9",
        "11",
        r"
        class Loader extends Illuminate\Translation\FileLoader {
            function read() { return $this->path; } #warning
        }
        $loader->path = 'lang';
        class Listing extends Illuminate\Console\Scheduling\ScheduleListCommand {
            function name() { return static::$defaultName; } #error
        }
        $command->defaultName = 'list';
    ",
    );
}

#[test]
fn a_call_on_an_unknown_object_counts_only_if_it_could_be_the_removed_method() {
    assert_marked(
        "10",
        "11",
        r"
        $unknown->getDoctrineTableDiff($blueprint, $schema); #warning
        $unknown->getDoctrineTableDiff();
        $unknown->throughParentSoftDeletes();
        (new stdClass)->getDoctrineTableDiff($blueprint, $schema);
        $unknown->isEmptyString($key);
        $unknown->addRealMinutes(1);
        $unknown->getDoctrineConnection;
    ",
    );
}

#[test]
fn a_macro_answers_for_an_unknown_object() {
    assert_marked(
        "10",
        "11",
        r"
        Illuminate\Database\Connection::macro('getDoctrineConnection', fn () => null);
        $unknown->getDoctrineConnection();
    ",
    );
}

#[test]
fn a_library_that_the_app_does_not_use_explains_no_unknown_call() {
    assert_marked(
        "5.8",
        "13",
        r"
        $unknown->getSyntheticLine();
    ",
    );
}

#[test]
fn a_protected_member_of_a_trait_is_checked_in_a_class_without_a_parent() {
    assert_marked(
        "10",
        "11",
        r"
        class Cleaner {
            use Illuminate\Foundation\Testing\DatabaseTruncation;
            function name() { return $this->withoutTablePrefix($connection, 'a'); } #error
        }
    ",
    );
}

#[test]
fn a_protected_member_of_another_object_is_checked_wherever_php_shows_it() {
    assert_marked(
        "9",
        "10",
        r"
        use Illuminate\Database\Eloquent\Model;
        class Order extends Model { use Compares; function like(Order $other) { return $other->dates; } } #warning
        trait Compares { function same(Order $other) { return $other->dates; } } #warning
        class Report extends Illuminate\Console\Command { function of(Order $order) { return $order->dates; } }
    ",
    );
}

#[test]
fn only_a_deprecation_that_php_newly_raises_is_a_warning() {
    assert_marked(
        "10",
        "11",
        r"
        utf8_encode('a'); #warning
        strftime('%d'); #note
    ",
    );
}

#[test]
fn a_helper_is_shadowed_only_if_that_is_new_and_it_loads_after_the_frameworks() {
    assert_marked(
        "8",
        "9",
        r"
// file: app/early.php
        function to_route() {}
// file: app/late.php
        function str() {} #error
        if ($legacy) {
            function to_action() {}
            function fake() {} #warning
        }
        if (! function_exists('collect')) { function collect() {} } #warning
        if (! function_exists('e')) { function e() {} }
        if (! function_exists('str_contains')) { function str_contains() {} }
// file: public/index.php
        require __DIR__.'/../app/early.php';
        require __DIR__.'/../vendor/autoload.php';
        require __DIR__.'/../app/late.php';
    ",
    );
}

#[test]
fn a_librarys_deprecation_is_a_note_where_it_is_used() {
    let audit = assert_marked(
        "8",
        "9",
        r"
        use Illuminate\Foundation\Bootstrap\HandleExceptions;
        use Illuminate\Foundation\Http\Exceptions\MaintenanceModeException;
        function fail(HandleExceptions $handler) {
            $handler->handleDeprecation('a', 'b', 1); #note
        }
        new Monolog\Handler\SwiftMailerHandler($mailer, $message); #note
    ",
    );
    assert_says(&audit, "is deprecated in Laravel 9; use `handleDeprecationError`");
}

#[test]
fn a_member_is_extinct_only_if_no_class_keeps_its_name() {
    assert_marked(
        "8",
        "9",
        r"
        function send(Swift_Message $message) { #error
            $message->getSwiftMessage;
            $message->toByteStream($stream); #error
            $message->getHeaders();
        }
        Swift_DependencyContainer::getInstance(); #error
    ",
    );
}

#[test]
fn only_a_real_method_of_the_class_shadows_a_macro() {
    assert_marked(
        "8",
        "9",
        r"
        use Illuminate\Database\Eloquent\Builder;
        Illuminate\Database\Query\Builder::macro('rawValue', fn () => 1); #warning
        Builder::macro('rawValue', fn () => 1);
        Illuminate\Http\Request::macro('hasValidSignatureWhileIgnoring', fn () => 1);
    ",
    );
}

#[test]
fn a_property_that_only_a_docblock_declared_may_still_work() {
    assert_marked(
        "10",
        "12",
        r"
        function read(Illuminate\Database\Eloquent\Builder $query, Carbon\CarbonPeriod $period) {
            $query->orWhere;
            $period->include_end_date;
        }
    ",
    );
}

#[test]
fn a_removed_constant_is_not_filed_as_a_function_or_method() {
    let code = r"ASSERT_QUIET_EVAL; Symfony\Component\Routing\RouteCompiler::REGEX_DELIMITER; #error";
    let audit = assert_marked("7", "9", code);
    let rules: Vec<&str> = audit.findings.iter().map(|finding| finding.rule.as_str()).collect();
    assert_eq!(rules, ["constant-removed"; 2]);
}
