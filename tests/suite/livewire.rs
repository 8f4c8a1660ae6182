//! Livewire's rules and fixes, where they need more than one place to judge.

use ascend::{
    fix::{Selection, examples::fix_files},
    kb::KnowledgeBase,
    packages::Target,
    scan::{Audit, examples},
};

use crate::support::{App, assert_says, project, texts};

const MANIFEST: &str = r#"{"require": {"laravel/framework": "10.*", "livewire/livewire": "^2.0"}}"#;

fn target(major: u32) -> Target {
    Target { with: vec![format!("livewire/livewire:2..{major}")], ..Target::default() }
}

fn audit(code: &str) -> Audit {
    examples::audit_example(&KnowledgeBase::built_in(), code, MANIFEST, &target(3)).unwrap()
}

/// The level of each finding of a rule, in order.
fn levels(audit: &Audit, rule: &str) -> Vec<&'static str> {
    audit.findings.iter().filter(|finding| finding.rule == rule).map(|finding| finding.level.word()).collect()
}

/// In `diff`, a line that starts with `-` is there only before the fix, and one with `+` only after it.
#[track_caller]
fn assert_fixed(major: u32, diff: &str) {
    let side = |kept: char, dropped: char| {
        let lines = diff.lines().filter(|line| !line.starts_with(dropped));
        let code: String = lines.map(|line| format!("{}\n", line.strip_prefix(kept).unwrap_or(line))).collect();
        project("10", &format!("// file: composer.json\n{MANIFEST}\n{code}"))
    };
    let (kb, mut files) = (KnowledgeBase::built_in(), side('-', '+'));
    let mut fix = || fix_files(&kb, &mut files, &target(major), &Selection::default()).unwrap();
    let (_, again) = (fix(), fix());
    assert_eq!(String::from_utf8_lossy(&again.diff()), "");
    let (found, expected) = (texts(&files), texts(&side('+', '-')));
    assert!(found == expected, "the fix gives\n{found}\ninstead of\n{expected}");
}

const SEARCH: &str = r#"// file: app/Livewire/Orders/Search.php
namespace App\Livewire\Orders;
class Search extends \Livewire\Component {
    public $term, $sort, $shown, $status, $note, $filter;
    protected $queryString = ['sort' => ['except' => '']];
    public function updatedFilterMinPrice() {}
    public function render() { return view('shop.search', ['orders' => $this->orders()]); }
    private function orders() { return find($this->term); }
    public function save() { store($this->note); }
}
// file: resources/views/shop/search.blade.php
<div>{{ $shown }} @include('shop.fields')</div>
// file: resources/views/shop/fields.blade.php
<input wire:model="term">
<input wire:model="sort">
<input wire:model="shown">
<input wire:model="filter.min_price">
<input wire:model="note">
<input wire:model="{{ $field }}">
"#;

#[test]
fn a_binding_says_what_waits_for_it() {
    let audit = audit(SEARCH);
    let expected = ["warning", "warning", "warning", "warning", "note", "warning"];
    assert_eq!(levels(&audit, "livewire-model-deferred"), expected);
    for words in
        ["`Search::orders()`", "the query string will not", "reads `$shown`", "`Search::updatedFilterMinPrice()`"]
    {
        assert_says(&audit, words);
    }
}

#[test]
fn a_binding_of_an_app_that_has_moved_on_is_left_alone() {
    let lock = r#"{"packages": [{"name": "livewire/livewire", "version": "v3.4.0"}]}"#;
    let audit = audit(&format!("{SEARCH}<input wire:model.live=\"status\">\n// file: composer.lock\n{lock}"));
    assert_eq!(levels(&audit, "livewire-model-deferred"), ["note", "warning", "note", "warning", "note", "note"]);
}

#[test]
fn bindings_keep_their_timing() {
    assert_fixed(
        3,
        r#"// file: resources/views/form.blade.php
-<input wire:model="a"> <x-input wire:model.debounce.1s={{ $b }} />
+<input wire:model.live="a"> <x-input wire:model.live.debounce.1s={{ $b }} />
<input wire:model.defer="c"> <input wire:model.lazy="d"> <x-picker wire:model="e" />
-<p x-data="{ a: @entangle('a'), b: @entangle('b').defer, c: $wire.entangle('c').defer }">
+<p x-data="{ a: @entangle('a').live, b: $wire.$entangle('b'), c: $wire.$entangle('c') }">
-<p x-data="{ d: @entangle($attributes->wire('model')), e: @entangle($attributes->wire('model')).defer }">
+<p x-data="{ d: @entangle($attributes->wire('model')), e: $wire.$entangle('{{ $attributes->wire('model')->value() }}') }">
// file: resources/views/components/picker.blade.php
<select name="{{ $attributes->get('wire:model') }}"></select>
"#,
    );
}

#[test]
fn both_ends_of_an_event_change_together() {
    assert_fixed(
        3,
        r#"// file: app/Livewire/Cart.php
namespace App\Livewire;
class Cart extends \Livewire\Component {
    protected $listeners = ['refresh'];
    public function save(array $details, $unknown) {
-        $this->emit('toast', 'Saved');
-        $this->dispatchBrowserEvent('open', [
-            'id' => 1, // The first.
-        ]);
-        $this->dispatchBrowserEvent('open', ['a-b' => 1]);
+        $this->dispatch('toast', 'Saved');
+        $this->dispatch('open',
+            id: 1, // The first.
+        );
+        $this->dispatch('open', ...['a-b' => 1]);
        $this->dispatchBrowserEvent('open', $details);
        $this->dispatchBrowserEvent('open', $unknown);
        $this->dispatchBrowserEvent('open', 'text');
        $this->dispatchBrowserEvent('open', ['event' => 1]);
        $this->dispatchBrowserEvent('refresh');
        $this->emit('submit');
    }
}
// file: resources/views/layout.blade.php
<script>
-    window.livewire.on('toast', text => show(text))
-    window.livewire.emit('toast')
-    Livewire.emit('close')
+    window.Livewire.on('toast', ([text]) => show(text))
+    window.Livewire.dispatch('toast', [])
+    Livewire.dispatch('close')
    Livewire.on('from-a-package', (id) => show(id))
</script>
"#,
    );
}

#[test]
fn an_event_for_the_parents_stays_if_a_page_may_have_several() {
    assert_fixed(
        3,
        r#"// file: app/Livewire/Row.php
namespace App\Livewire;
class Row extends \Livewire\Component { protected $listeners = ['remove']; }
class Button extends \Livewire\Component { public function click() { $this->emitUp('remove'); } }
// file: resources/views/table.blade.php
@foreach ($rows as $row) <livewire:row :row="$row" /> @endforeach
"#,
    );
}

const PAGE: &str = r#"// file: app/Http/Livewire/Cart.php
namespace App\Http\Livewire;
class Order extends \Illuminate\Database\Eloquent\Model {}
class Cart extends \Livewire\Component { public Order $order; protected $rules = ['order.note' => 'string']; }
// file: routes/web.php
Route::get('/cart', \App\Http\Livewire\Cart::class);
"#;

#[test]
fn the_old_defaults_go_into_the_config() {
    let created = r"+// file: config/livewire.php
+<?php
+
+return [
+    'class_namespace' => 'App\\Http\\Livewire',
+    'legacy_model_binding' => true,
";
    assert_fixed(3, &format!("{PAGE}{created}+    'layout' => 'layouts.app',\n+];"));
    // Livewire 4 is back at the layout of Livewire 2.
    assert_fixed(4, &format!("{PAGE}{created}+];"));
    let published = r"// file: config/livewire.php
return [
  'class_namespace' => 'App\\Http\\Livewire',
-  'layout' => ('shop') // Ours.
+  'layout' => ('shop'), // Ours.
+  'legacy_model_binding' => true,
];";
    assert_fixed(3, &format!("{PAGE}{published}"));
}

#[test]
fn the_command_after_a_plan_makes_the_same_move() {
    let app =
        App::empty().with("composer.json", MANIFEST).with("resources/views/a.blade.php", "<input wire:model=\"a\">");
    let summary = app.run(&["plan", "--with", "livewire/livewire:3"]).stderr;
    let command = summary.rsplit("ascend ").next().unwrap().split(['`', '\n']).next().unwrap();
    let run = app.run(&command.split_whitespace().map(|word| word.trim_matches('\'')).collect::<Vec<_>>());
    assert!(run.stdout.contains("livewire-model-deferred") && run.stdout.contains("--with"), "{summary}{}", run.stderr);
}

#[test]
fn hooks_of_pagination_that_livewire_3_still_looks_for_are_not_unused() {
    let audit = audit(
        r"class Orders extends \Livewire\Component {
            use \Livewire\WithPagination;
            function paginationView() { return 'pages'; }
            function queryStringWithPagination() { return []; }
            function resolvePage() { return 1; }
        }",
    );
    assert_eq!(levels(&audit, "override-unused"), ["warning"]);
    assert_says(&audit, "resolvePage()");
}

#[test]
fn a_script_is_followed_through_a_variable_that_has_no_other_use() {
    assert_fixed(
        3,
        r"// file: resources/views/livewire/cart.blade.php
<script>
const live = window.Livewire;
let cart = @this
-live.on('saved', (id, name) => show(id));
-cart.emit('saved', 1, 'a');
+live.on('saved', ([id, name]) => show(id));
+cart.dispatch('saved', [1, 'a']);
const first = Livewire, count = 1;
const second = Livewire // the bus
-if (first) { first.emit('saved', 1); }
-second && second.emit('saved', 2);
+if (first) { first.dispatch('saved', [1]); }
+second && second.dispatch('saved', [2]);
const alert = Livewire;
-function notif(alert) { alert.emit('saved', 1); } Livewire.emit('saved', 3);
+function notif(alert) { alert.emit('saved', 1); } Livewire.dispatch('saved', [3]);
const bus = Livewire;
sockets.forEach(bus => bus.emit('saved', 1, 'a'));
</script>",
    );
}

#[test]
fn a_listener_that_takes_the_one_argument_apart_still_gets_its_items() {
    assert_fixed(
        3,
        r"// file: resources/views/livewire/cart.blade.php
<script>
-Livewire.on('moved', ([from, to]) => show(to));
-Livewire.emit('moved', [1, 2]);
+Livewire.on('moved', ([[from, to]]) => show(to));
+Livewire.dispatch('moved', [[1, 2]]);
Livewire.on('saved', ([id, name]) => show(id));
-Livewire.emit('saved', 1, 'a');
+Livewire.dispatch('saved', [1, 'a']);
</script>",
    );
}

#[test]
fn a_trait_loses_what_the_components_lose_that_use_it_through_another() {
    let code = |own: &str| {
        format!(
            r"class Cart extends \Livewire\Component {{ use Keyed; {own} }}
            trait Keyed {{ use HasKey; }}
            trait HasKey {{ public function key() {{ return $this->id; }} }}"
        )
    };
    assert_eq!(levels(&audit(&code("")), "livewire-id-property"), ["error"]);
    assert_eq!(levels(&audit(&code("public $id;")), "livewire-id-property"), [""; 0]);
}
