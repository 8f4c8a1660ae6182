use serde_json::{Value, json};

use crate::{
    api::PHP,
    packages,
    packages::{Route, Target, php_version},
    registry::{Argument, ArgumentKind, Call, Capability, Error, Tool},
    tools::setting::{Setting, TARGET},
};

const PHP_VERSION: Argument =
    Argument::new("php_version", ArgumentKind::PhpVersion, "The PHP to check; default: the app's lowest");

crate::register!(Tool {
    name: "check_php_compatibility",
    description: "Whether a PHP version suits the target Laravel, the order in which PHP and Laravel must move, and Docker or CI files that pin too old a PHP.",
    capability: Capability::ReadPackageMetadata,
    arguments: &[
        TARGET,
        PHP_VERSION,
        Argument::FROM.unlisted(),
        Argument::TO.unlisted(),
        Argument::WITH.unlisted(),
        Argument::PHP.unlisted(),
        Argument::PROJECT_ROOT
    ],
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    // A PHP that is too old is the answer here, not a bad request.
    let setting = Setting::of(call, Target { php: None, ..call.target_named(TARGET.name)? })?;
    let given = call
        .text(PHP_VERSION.name)
        .or(call.text(Argument::PHP.name))
        .map(|text| php_version(setting.kb().libraries(), text))
        .transpose()?;
    let checked = given.unwrap_or(setting.upgrade.php_before);
    let route = Route { php: setting.upgrade.php.max(checked), ..setting.route() };
    let plan = packages::php_plan(setting.composer(), route);
    let supported = plan.stops.last().map(|stop| stop.laravel.php);
    let pins = setting.project.as_ref().map(|open| packages::outdated_pins(open.project.php_pins(), route.php));
    Ok(json!({
        "target": route.to,
        "php_version": checked,
        "php_constraint": setting.composer().requirement(PHP),
        "requirements": supported,
        "compatible": supported.map(|range| range.contains(checked)),
        "plan": plan,
        "outdated_php": pins.unwrap_or_default(),
    }))
}
