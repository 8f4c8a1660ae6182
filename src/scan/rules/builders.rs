//! What was done to a query, or another object that is built step by step, before a call on it.

use crate::{
    php::{Kind, Node, Origin},
    semantic::flow::{MAX_DISTANCE, is_statement, own_member},
};

/// How many calls and variables are looked at for one object.
const MAX_STEPS: usize = 64;

/// The calls that set up the receiver of `call`: in its chain, through variables, and in the class's own methods.
/// A way back ends at the first value that `is_same` takes for another object.
pub(super) fn earlier_calls<'a>(call: Node<'a>, is_same: &dyn Fn(Node<'a>) -> bool) -> Vec<Node<'a>> {
    let (mut steps, mut next) = (Vec::from_iter(call.receiver()), 0);
    let mut calls = Vec::new();
    while let Some(&step) = steps.get(next).filter(|_| next < MAX_STEPS) {
        next += 1;
        let earlier = match step.kind() {
            Kind::Variable => changes_of(step),
            Kind::MethodCall | Kind::StaticCall if is_same(step) => {
                calls.push(step);
                own_member(step)
                    .map_or_else(|| Vec::from_iter(step.receiver()), |method| method.returned_values().collect())
            }
            _ => continue,
        };
        for node in earlier {
            if !steps.contains(&node) {
                steps.push(node);
            }
        }
    }
    calls
}

/// The values that a variable was given, and the statements that have called something on it since.
fn changes_of(read: Node<'_>) -> Vec<Node<'_>> {
    let origins = read.origins();
    let starts = origins.iter().filter_map(|origin| match origin {
        Origin::Value(id) | Origin::Param(id, _) => Some(read.file.node(*id)),
        _ => None,
    });
    let since = starts.clone().map(|start| start.id).max().unwrap_or(read.id);
    let between = (since..read.id).rev().take(MAX_DISTANCE).map(|id| read.file.node(id));
    let uses = between.filter(|node| node.is(Kind::Variable, read.key()) && !is_in_other_branch(*node, read));
    let chains = uses.filter_map(|variable| std::iter::successors(variable.chained(), |call| call.chained()).last());
    let runs_first = |chain: &Node| {
        is_statement(*chain) && !chain.contains(read) && chain.enclosing_function() == read.enclosing_function()
    };
    starts.chain(chains.filter(runs_first)).collect()
}

fn is_in_other_branch(one: Node, other: Node) -> bool {
    let shared = one.ancestors().find(|outer| outer.contains(other));
    shared.is_some_and(|outer| matches!(outer.kind(), Kind::If | Kind::Switch))
}
