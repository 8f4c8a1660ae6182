use crate::registry::{Argument, Capability, Prompt};

crate::register!(Prompt {
    name: "upgrade-foundation",
    description: "Upgrade this Laravel app, one major at a time: audit, update packages, fix and validate.",
    capability: Capability::ReadKnowledge,
    arguments: &[Argument::TO, Argument::FROM, Argument::WITH, Argument::PHP, Argument::PROJECT_ROOT],
    render: |call| super::fill(call, include_str!("upgrade_foundation.md")),
});
