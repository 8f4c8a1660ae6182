//! Any bytes, as Blade and as PHP with short tags: the bytes come back, and every offset lies in the file.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../src/php/mod.rs"]
mod php;

use php::{Kind, Parser, Piece};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for path in ["a.blade.php", "a.php", "a.js", "a.vue"] {
        let file = Parser::default().parse(path.to_owned(), bytes.to_vec());
        assert_eq!(file.bytes(), bytes);
        let directives =
            file.directives.iter().flat_map(|directive| directive.arguments.into_iter().chain([directive.name]));
        let nodes = file.root().subtree().flat_map(|node| [node.span(), node.focus()]);
        let oddities = file.oddities.iter().map(|oddity| oddity.span);
        let pieces = file.markup().pieces().map(Piece::span);
        for span in directives.chain(pieces).chain(nodes).chain(oddities).chain(file.inert().iter().copied()) {
            assert!(file.source.get(span.range()).is_some(), "{path}: {span:?} is not a part of the text");
            assert!(file.line_span(file.position(span.start).line).end as usize <= bytes.len());
        }
        for node in file.root().subtree() {
            // These slice the text, and would panic on a false offset.
            let _ = (node.string(), node.is_nullsafe(), node.written_name(), node.origins());
            if node.kind() == Kind::FunctionCall && file.problem.is_none() {
                assert!(node.text().ends_with(')'), "{path}: the call is `{}`", node.text());
            }
        }
    }
});
