//! Recognises code that already checks for the thing that it uses.

use super::names::CONSTRUCTOR;
use crate::{
    php::{Key, Kind, Node, Operator},
    version::PHP,
};

const EXISTENCE_TESTS: [Key; 8] = [
    Key::of("class_exists"),
    Key::of("defined"),
    Key::of("function_exists"),
    Key::of("interface_exists"),
    Key::of("is_callable"),
    Key::of("method_exists"),
    Key::of("property_exists"),
    Key::of("trait_exists"),
];

/// How many earlier statements are searched for an early return.
const MAX_EARLY_EXITS: usize = 64;

/// Whether the node runs only after a test of any version, or of the existence of something that it names.
pub(crate) fn is_guarded(node: Node) -> bool {
    is_behind(node, |test| tests_php(test) || tests_laravel(test))
}

/// The same for what one package changes. PHP's version says nothing about a library's, nor the other way round.
pub(crate) fn is_guarded_against(node: Node, package: &str) -> bool {
    is_behind(node, if package == PHP { tests_php } else { tests_laravel })
}

fn is_behind(node: Node, tests_version: fn(Node) -> bool) -> bool {
    // The name in `class_exists(Old::class)` is the test itself.
    let tests_it = |outer: Node| outer.kind() == Kind::FunctionCall && EXISTENCE_TESTS.contains(&outer.key());
    node.ancestors().take(2).any(|outer| tests_it(outer) && !node.is_call())
        || conditions_around(node)
            .flat_map(Node::subtree)
            .any(|test| tests_version(test) || tests_existence(test, node))
}

/// Whether a condition on the way to a value looks at the same expression, as in `if ($path)`.
pub(crate) fn is_tested(value: Node) -> bool {
    let forms = [value, value.resolved()];
    let is_it = |test: Node| {
        forms.iter().any(|form| test.is_same_as(*form))
            && test.as_argument().is_none_or(|(call, _)| call.kind() == Kind::FunctionCall)
    };
    conditions_around(value).flat_map(Node::subtree).any(is_it)
}

/// The conditions that decide whether a node runs: those around it, and those of earlier returns.
pub(crate) fn conditions_around(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::once(node).chain(node.ancestors()).zip(node.ancestors()).flat_map(|(inner, outer)| {
        let before = outer.children().take(MAX_EARLY_EXITS).take_while(move |child| *child != inner);
        before.enumerate().filter_map(move |(position, child)| match outer.kind() {
            Kind::If => Some(child).filter(|_| child.kind() != Kind::Block),
            Kind::Ternary | Kind::Binary(Operator::And | Operator::Or) => Some(child).filter(|_| position == 0),
            _ => child.child(0).filter(|_| exits_early(child)),
        })
    })
}

fn exits_early(statement: Node) -> bool {
    let last = statement.child(1).filter(|_| statement.kind() == Kind::If).and_then(|block| block.children().last());
    last.is_some_and(|last| matches!(last.kind(), Kind::Return | Kind::Throw | Kind::Jump))
}

fn tests_php(test: Node) -> bool {
    const CONSTANTS: [Key; 3] =
        [Key::exact("PHP_VERSION"), Key::exact("PHP_VERSION_ID"), Key::exact("PHP_MAJOR_VERSION")];
    match test.kind() {
        Kind::Constant => CONSTANTS.contains(&test.key()),
        _ => test.is(Kind::FunctionCall, const { Key::of("phpversion") }),
    }
}

fn tests_laravel(test: Node) -> bool {
    let is_application = || test.receiver().is_some_and(|app| app.mentions(["*app*", "laravel", "getLaravel"]));
    match test.kind() {
        Kind::ClassConstant => test.key() == const { Key::exact("VERSION") } && is_application(),
        Kind::MethodCall | Kind::StaticCall => test.key() == const { Key::of("version") } && is_application(),
        _ => false,
    }
}

/// `method_exists($x, 'name')` and the like. A test for the successor guards the old name in its `else`, so a test
/// of the same sort counts as well: of the same object, or of a class or constant with a name that ends alike.
fn tests_existence(test: Node, used: Node) -> bool {
    if test.kind() != Kind::FunctionCall || !EXISTENCE_TESTS.contains(&test.key()) {
        return false;
    }
    let used = if used.key() == CONSTRUCTOR { used.receiver().unwrap_or(used) } else { used };
    let name = used
        .name()
        .map(|name| name.short())
        .or_else(|| used.string()?.rsplit('\\').next())
        .unwrap_or_else(|| used.written_name());
    let is_same_object = |argument: Node| {
        used.receiver().is_some_and(|receiver| {
            receiver.is_same_as(argument)
                || receiver
                    .name()
                    .is_some_and(|class| argument.named_class().is_some_and(|tested| tested.key() == class.key))
        })
    };
    let names_it = |argument: Node| {
        let tested = argument.string().or_else(|| Some(&argument.named_class()?.name()?.text));
        let tested = tested.and_then(|text| text.rsplit(['\\', ':']).next()).filter(|text| !text.is_empty());
        tested.is_some_and(|tested| {
            tested.eq_ignore_ascii_case(name) || (used.kind() == Kind::ClassConstant && name.ends_with(tested))
        })
    };
    test.argument(0).is_some_and(is_same_object) || test.children().flat_map(Node::subtree).any(names_it)
}
