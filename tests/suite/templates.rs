//! Rules about the tags, attributes, slots and scripts of templates.

use ascend::php::Parser;
use serde_json::{Value, json};

use crate::support::{App, places};

const VIEW: &str = "resources/views/page.blade.php";

fn app_with_rule(pattern: Value, fix: Value) -> App {
    let rule = json!({
        "id": "markup", "title": "Found", "description": "Found.", "severity": "low", "category": "views",
        "detection": {"match": pattern}, "fix": fix,
    });
    App::on("12").with("rules/breaking-changes/markup.json", json!({"breaking_changes": [rule]}).to_string())
}

/// The lines that end in `!` must be found, and no others.
#[track_caller]
fn assert_finds(pattern: Value, path: &str, text: &str) {
    let data = app_with_rule(pattern, json!([])).with(path, text.replace("!\n", "\n")).audit(&["--kb-path", "rules"]);
    let marked = (1..).zip(text.lines()).filter(|(_, line)| line.ends_with('!'));
    assert_eq!(places(&data), marked.map(|(line, _)| format!("{path}:{line}")).collect::<Vec<_>>());
}

#[track_caller]
fn assert_becomes(pattern: Value, fix: Value, path: &str, before: &str, after: &str) {
    let app = app_with_rule(pattern, fix).with(path, before);
    let run = app.run(&["fix", "--kb-path", "rules", "--only", "markup"]);
    assert_eq!(std::fs::read_to_string(app.path().join(path)).unwrap(), after, "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_component_is_found_wherever_blade_compiles_it() {
    let view = "<x-old />!\n<x:old a=\"{{ $b->c }}\">x</x:old>!\n<!-- <x-old /> -->!\n{{-- <x-old /> --}}\n\
        <x-older />\n{{ '<x-old />' }}\n@php $a = '<x-old />'; @endphp\n<?php echo '<x-old />'; ?>\n";
    assert_finds(json!({"tag": "x-old"}), VIEW, view);
}

#[test]
fn an_attribute_is_found_among_directives_and_echoes() {
    let view = r#"<input wire:model="a">!
<input @if($a->b > 1) wire:model.lazy={{ $id }} @endif>!
<input {{ $attributes->merge(['a' => "b"]) }} value="{{ __("it's") }}" wire:model='é' />!
<input wire:model.defer="a">
<!-- <input wire:model="a"> -->
<p title='wire:model="a"'>wire:model="a"</p>
<script>let a = '<input wire:model="a">'</script>
@verbatim <input wire:model="a"> @endverbatim!
"#;
    assert_finds(json!({"attribute": "wire:model", "not": {"modifiers": "defer"}}), VIEW, view);
    let inline = "<?php\n$a = <<<'blade'\n  <input wire:model=\"a\">!\nblade;\n// <input wire:model=\"a\">\n";
    assert_finds(json!({"attribute": "wire:model"}), "app/Inline.php", inline);
}

#[test]
fn values_slots_and_neighbours_narrow_a_pattern() {
    let view = "<x-a icon=\"old\" />!\n<x-a :icon=\"'old'\" />!\n<x-a :icon=\"$old\" />\n<x-b icon=\"old\" />\n";
    assert_finds(json!({"attribute": "icon", "on_tag": "x-a", "value": {"string": "old"}}), VIEW, view);
    let view = "<x-a><div><x-slot:foot>x</x-slot></div>!\n<x-slot name=\"foot\">x</x-slot></x-a>!\n\
        <x-b><x-slot:foot>x</x-slot:foot></x-b>\n";
    assert_finds(json!({"slot": "foot", "on_tag": "x-a"}), VIEW, view);
    let view = "<div a><p><input></p></div>!\n<div a></div><input>\n<div><input></div>\n";
    assert_finds(json!({"tag": "div", "has_attribute": {"attribute": "a"}, "contains": {"tag": "input"}}), VIEW, view);
}

#[test]
fn a_script_is_read_in_tags_attributes_and_files() {
    let pattern = || json!({"script": ["Bus.send", "Bus.find().send"], "args": {"0": {"string": "a"}}});
    let view = r#"<script>
window.Bus.send('a', {b: [1, 2]}, {{ $c }})!
Bus.send('b'); // Bus.send('a')
let text = "Bus.send('a')", quote = /['"]/; Other.Bus.send('a')
let sum = `${Bus?.send("a")}`!
</script>
<a x-on:click="if (a > 1) Bus.find(@js($id)).send('a')" title="Bus.send('a')">!
<x-link action="Bus.send('a')" />!
<p>Bus.send('a')</p>
"#;
    assert_finds(pattern(), VIEW, view);
    let script = "/* Bus.send('a') */\nBus.send('a')!\nBus.send('a') // ascend-ignore markup\n";
    assert_finds(pattern(), "resources/js/app.ts", script);
    for library in ["resources/js/bus.min.js", "resources/js/vendor/bus.js", "public/app.js"] {
        assert_finds(pattern(), library, "Bus.send('a')\n");
    }
    let imports = "import Bus from 'bus'!\nimport { a } from 'other'\nconst b = require('bus')!\n";
    assert_finds(json!({"script": ["import", "require"], "args": {"0": {"string": "bus"}}}), "resources/a.js", imports);
}

#[test]
fn the_words_of_a_name_may_stand_apart_and_in_any_case() {
    let pattern = || json!({"script": "Bus.send", "args": {"0": {"string": "inertia:*"}}});
    assert_finds(pattern(), "resources/js/a.js", "bus!\n  .SEND('Inertia:start')\n");
    assert_finds(pattern(), "resources/js/a.js", "const b = window.Bus\nb.send('inertia:start')!\n");
}

#[test]
fn scripts_are_found_in_the_resources_of_any_module() {
    let pattern = || json!({"script": "Bus.send"});
    assert_finds(pattern(), "packages/Acme/Shop/src/Resources/assets/js/app.js", "Bus.send()!\n");
    assert_finds(pattern(), "packages/Acme/Shop/src/app.js", "Bus.send()\n");
    let app = app_with_rule(pattern(), json!([]))
        .with("ascend.toml", "exclude_paths = ['modules/old']")
        .with("modules/old/resources/app.js", "Bus.send()")
        .with("modules/new/resources/node_modules/bus/index.js", "Bus.send()")
        .with("modules/new/resources/app.js", "Bus.send()");
    assert_eq!(places(&app.audit(&["--kb-path", "rules"])), ["modules/new/resources/app.js:1"]);
}

#[test]
fn scripts_are_read_only_for_a_rule_about_them() {
    let files_read = |pattern: Value| {
        let app = app_with_rule(pattern, json!([])).with("resources/js/app.js", "a()");
        app.audit(&["--kb-path", "rules"])["files_read"].clone()
    };
    assert_eq!([files_read(json!({"tag": "a"})), files_read(json!({"script": "a"}))], [0, 1]);
}

#[test]
fn a_rename_keeps_a_template_whole() {
    let (tag, rename) = (|| json!({"tag": "x-a"}), || json!({"rename": {"x-a": "x-b"}}));
    assert_becomes(tag(), rename(), VIEW, "<x-a><x-a /><x-a>é</x-a></x-a>", "<x-b><x-b /><x-b>é</x-b></x-b>");
    let shared_end = "@if($a) <x-a one> @else <x-a two> @endif </x-a>";
    assert_becomes(tag(), rename(), VIEW, shared_end, shared_end);
    let slots =
        ["<x-slot:a>1</x-slot:a><x-slot name='a'>2</x-slot>", "<x-slot:b>1</x-slot:b><x-slot name='b'>2</x-slot>"];
    assert_becomes(json!({"slot": "a"}), json!({"rename": {"a": "b"}}), VIEW, slots[0], slots[1]);
    let icon = json!({"attribute": "icon", "value": {"string": "a"}});
    assert_becomes(icon, json!({"rename": {"a": "b"}}), VIEW, "<x-c icon=\"a\" />", "<x-c icon=\"b\" />");
    assert_becomes(json!({"attribute": "a"}), json!({"remove": true}), VIEW, "<p\n  a=\"1\"\n  b>", "<p\n  b>");
    let scripts = ["window.bus.on('a')", "window.Bus.on('a')"];
    let rename = json!({"rename": {"bus.on": "Bus.on"}});
    let pattern = json!({"script": "bus.on", "matches": "bus"});
    assert_becomes(pattern, rename, "resources/js/app.js", scripts[0], scripts[1]);
}

#[test]
fn a_template_that_is_cut_off_anywhere_can_be_read() {
    let view = "<é><x-a :b=\"$c\" ::d='e(' f=é/ @if(1) g.h@endif = {{ $i }} é><!-- <x-b> --><script>import é from 'é\\é';\
        `${a?.b?.(/[/]é/, ...c).d}\\é` /* é */</script></x-a><style>é";
    for (cut, _) in view.char_indices() {
        for (path, text) in
            ["a.blade.php", "a.js"].into_iter().flat_map(|path| [(path, &view[..cut]), (path, &view[cut..])])
        {
            let file = Parser::default().parse(path.to_owned(), text.into());
            let markup = file.markup();
            for span in markup.pieces().map(|piece| piece.span()) {
                assert!(text.get(span.range()).is_some() && markup.piece_at(span).is_some(), "{span:?} in {text}");
            }
        }
    }
}
