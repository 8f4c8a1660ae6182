use serde_json::{Value, json};

use crate::{
    packages::Status,
    registry::{Argument, Call, Capability, Error, Tool},
    tools::{setting::TARGET, views::IF_BLOCKED},
};

crate::register!(Tool {
    name: "suggest_package_updates",
    description: "The packages that must be upgraded, replaced or looked at for the target, with releases that fit one another and the composer commands of the next step.",
    capability: Capability::ReadPackageMetadata,
    arguments: &[
        Argument::FROM,
        Argument::TO,
        Argument::WITH,
        TARGET,
        Argument::PHP,
        Argument::CURSOR,
        Argument::PROJECT_ROOT
    ],
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    let open = call.project()?;
    let upgrade = open.upgrade(call.target_named(TARGET.name)?)?;
    let verdicts = upgrade.resolution.verdicts.iter();
    let suggestions: Vec<_> = verdicts.filter(|verdict| verdict.status != Status::Compatible).collect();
    let steps = upgrade.steps(&open.kb, &open.project.composer);
    let next = steps.iter().find(|step| !step.commands.is_empty()).map(|step| {
        let mut next = json!({"from": step.from, "to": step.to, "php": step.php, "commands": step.commands});
        let blocked = step.packages.iter().filter(|verdict| verdict.status == Status::Blocked);
        let blocked: Vec<&str> = blocked.map(|verdict| verdict.name.as_str()).collect();
        if !blocked.is_empty() {
            next["blocked"] = json!({"packages": blocked, "advice": IF_BLOCKED});
        }
        next
    });
    call.paged(
        json!({"target": upgrade.to, "php": upgrade.php, "next_step": next, "security": upgrade.security_warning(), "package_data": upgrade.resolution.data, "suggestions": suggestions}),
        "/suggestions",
    )
}
