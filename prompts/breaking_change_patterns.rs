use crate::registry::{Argument, Capability, Prompt};

crate::register!(Prompt {
    name: "breaking-change-patterns",
    description: "Fix the code that a newer Laravel breaks, one change at a time, and validate each fix.",
    capability: Capability::ReadKnowledge,
    arguments: &[Argument::TO, Argument::FROM, Argument::WITH, Argument::PROJECT_ROOT],
    render: |call| super::fill(call, include_str!("breaking_change_patterns.md")),
});
