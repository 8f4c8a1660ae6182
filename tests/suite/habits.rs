//! Types that follow from the habits of packages, each shown on a method that an upgrade removes.

use crate::{filament, support::assert_marked};

#[test]
fn filament_passes_a_closure_what_its_parameters_name() {
    filament::assert_marked(
        3,
        4,
        r"
        use Filament\{Actions\BulkAction, Forms\Components\RichEditor};
        RichEditor::make('body')->required()->afterStateUpdated(function ($state, $component, $other) {
            $component->disableGrammarly(); #error
            $other->getRecords();
        });
        RichEditor::configureUsing(fn ($editor) => $editor->disableGrammarly()); #error
        BulkAction::make('send')->before(fn ($data, $action) => $action->getRecords()); #error
        collect()->each(fn ($action) => $action->getRecords());",
    );
}

#[test]
fn this_in_a_pest_test_is_its_test_case() {
    assert_marked(
        "8",
        "9",
        r"// file: tests/Pest.php
        uses(Tests\TestCase::class, Tests\SignsIn::class)->in('Feature');
        pest()->extend(Tests\TestCase::class)->in('Http/Api/');
        uses(Tests\TestCase::class)->afterEach(fn () => $this->assertDeleted($order))->in('Jobs'); #error
// file: tests/TestCase.php
        namespace Tests;
        trait SignsIn {}
        abstract class TestCase extends \Illuminate\Foundation\Testing\TestCase {}
// file: tests/Feature/OrdersTest.php
        it('deletes', function () {
            $this->assertDeleted($order); #error
            collect()->each(fn () => $this->assertDeleted($order)); #error
        })->skip(fn () => $this->assertDeleted($order)); #error
// file: tests/Http/Api/OrdersTest.php
        describe('orders', function () {
            beforeEach(fn () => $this->assertDeleted($order)); #error
        });
// file: tests/Unit/OrdersTest.php
        uses(Tests\TestCase::class);
        test('deletes', fn () => $this->assertDeleted($order)); #error
// file: tests/Unit/PlainTest.php
        test('deletes', fn () => $this->assertDeleted($order));",
    );
}

#[test]
fn livewires_test_helper_is_followed_through_macros() {
    let code = r"// file: tests/OrdersTest.php
        use function Pest\Livewire\livewire;
        livewire(Orders::class)->fillForm([])->set('a', 1)->syncInput('a', 1); #error
        Livewire\Livewire::actingAs($user)->test(Orders::class)->call('save')->syncInput('a', 1); #error
        livewire(Orders::class)->get('bus')->syncInput('a', 1);";
    let manifest = r#"{"require": {"laravel/framework": "^10.0", "livewire/livewire": "^2.0"}}"#;
    let target = ascend::packages::Target { with: vec!["livewire/livewire:3".to_owned()], ..Default::default() };
    let audit = ascend::scan::examples::audit_example(&ascend::kb::KnowledgeBase::built_in(), code, manifest, &target);
    crate::support::assert_marks(audit.unwrap(), code);
}
