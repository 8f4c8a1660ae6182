use serde_json::{Value, json};

use crate::{
    kb::packages::is_package_name,
    packages::Status,
    registry::{Argument, Call, Capability, Error, Tool},
    tools::setting::{Setting, TARGET},
};

crate::register!(Tool {
    name: "check_package_compatibility",
    description: "Whether one Composer package works with a Laravel version, and which release does. The app need not have it. `compatible` is null if not known.",
    capability: Capability::ReadPackageMetadata,
    arguments: &[
        Argument::text("package", "vendor/name").required(),
        TARGET.required(),
        Argument::FROM.unlisted(),
        Argument::TO.unlisted(),
        Argument::WITH.unlisted(),
        Argument::PHP,
        Argument::PROJECT_ROOT
    ],
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    let package = call.required("package");
    if package.len() > 200 || !is_package_name(package) {
        return Err(Error::invalid(
            "The argument `package` must be a Composer name, such as spatie/laravel-permission.",
        ));
    }
    let setting = Setting::of(call, call.target_named(TARGET.name)?)?;
    let verdict = setting.upgrade.verdict(setting.kb(), setting.composer(), package);
    let recommendations: Vec<&String> = std::iter::once(&verdict.reason).chain(verdict.steps).collect();
    Ok(json!({
        "package": verdict.name,
        "constraint": verdict.constraint,
        "installed_version": verdict.installed,
        "target": setting.upgrade.to,
        "php": setting.upgrade.php,
        "compatible": (verdict.status != Status::Unknown).then_some(!verdict.excludes_target),
        "status": verdict.status,
        "suggested": verdict.suggested,
        "successor": verdict.successor,
        "upgrade_guide": verdict.upgrade_guide,
        "recommendations": recommendations,
    }))
}
