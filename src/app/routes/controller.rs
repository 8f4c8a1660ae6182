//! The middleware that a controller adds to its own actions.

use crate::{
    php::{Key, Kind, MemberKind, Node},
    semantic::{
        evaluate::{Scope, UNKNOWN, Value, argument},
        flow::chain,
        names::CONSTRUCTOR,
    },
};

const MIDDLEWARE: Key = Key::of("middleware");
/// Keeps classes that extend one another in a circle from being followed for ever.
const MAX_PARENTS: usize = 8;

pub(super) fn middleware<'a>(scope: &Scope<'_, 'a>, action: &str) -> Vec<String> {
    let (class, method) = action.split_once('@').unwrap_or((action, "__invoke"));
    let declared = |name| scope.app.member(Key::of(class), MemberKind::Method, name);
    let applies = |limit: &str, methods: Vec<String>| match limit {
        "only" if !methods.is_empty() => methods.iter().any(|listed| listed == method),
        "except" => methods.iter().all(|listed| listed != method),
        _ => true,
    };
    let chain_applies = |call: Node<'a>| {
        chain(call).all(|link| applies(&link.written_name().to_ascii_lowercase(), scope.all_texts(link)))
    };
    // The static `middleware()` of `HasMiddleware`.
    if let Some(function) = declared(MIDDLEWARE) {
        let listed = function.returned_values().flat_map(|list| match scope.value(list) {
            Value::Array(items) => items,
            other => vec![(None, other)],
        });
        return listed
            .flat_map(|(_, item)| match item {
                Value::Code(code)
                    if let Some(new) = std::iter::successors(Some(code), |link| link.receiver())
                        .find(|link| link.kind() == Kind::New) =>
                {
                    let limits_hold = [(1, "only"), (2, "except")]
                        .into_iter()
                        .all(|(position, limit)| applies(limit, scope.argument(new, position, limit).texts()));
                    if limits_hold && chain_applies(code) {
                        names(&scope.argument(new, 0, "middleware"))
                    } else {
                        Vec::new()
                    }
                }
                other => names(&other),
            })
            .collect();
    }
    let mut found = Vec::new();
    for call in
        declared(CONSTRUCTOR).map(|constructor| calls_on_this(scope, constructor, MAX_PARENTS)).unwrap_or_default()
    {
        if call.key() == const { Key::of("authorizeResource") } {
            found.push(format!("can:{UNKNOWN}"));
        } else if call.key() == MIDDLEWARE {
            let options = argument(call, 1, "options").map_or(Value::Null, |options| scope.value(options));
            let options_hold = options
                .items()
                .iter()
                .all(|(limit, methods)| applies(limit.as_deref().unwrap_or_default(), methods.texts()));
            if options_hold && chain_applies(call) {
                found.extend(names(&scope.argument(call, 0, "middleware")));
            }
        }
    }
    found
}

fn names(middleware: &Value) -> Vec<String> {
    if middleware.closure().is_some() { vec!["Closure".to_owned()] } else { middleware.texts() }
}

/// In the order in which a constructor, and those of its parents, make them.
fn calls_on_this<'a>(scope: &Scope<'_, 'a>, constructor: Node<'a>, parents: usize) -> Vec<Node<'a>> {
    let calls = constructor.subtree().filter(|node| node.is_method_call());
    calls
        .flat_map(|call| match scope.callee(call) {
            Some(parent) if call.key() == CONSTRUCTOR && parents > 0 => calls_on_this(scope, parent, parents - 1),
            _ => call.receiver().filter(|receiver| receiver.kind() == Kind::This).map(|_| call).into_iter().collect(),
        })
        .collect()
}
