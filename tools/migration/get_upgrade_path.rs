use serde_json::{Value, json};

use crate::{
    packages,
    registry::{Argument, Call, Capability, Error, Tool},
    tools::setting::Setting,
};

crate::register!(Tool {
    name: "get_upgrade_path",
    description: "The steps between two Laravel versions, the order in which PHP and Laravel must move, and each version's support status. \
        Needs no project if `from` is given.",
    capability: Capability::ReadFrameworkMetadata,
    arguments: &[Argument::FROM, Argument::TO, Argument::WITH.unlisted(), Argument::PHP, Argument::PROJECT_ROOT],
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    let setting = Setting::of(call, call.target())?;
    let (route, plan) = (setting.route(), packages::php_plan(setting.composer(), setting.route()));
    let steps = plan.stops.windows(2).map(|pair| {
        let (from, to) = (pair[0].laravel.lifetime.version, pair[1].laravel.lifetime.version);
        json!({"identifier": format!("{from}-to-{to}"), "from": from, "to": to, "php": pair[1].laravel.php})
    });
    Ok(json!({
        "upgrade_path": {
            "identifier": format!("{}-to-{}", route.from, route.to),
            "current": route.from,
            "target": route.to,
            "steps": steps.collect::<Value>(),
            "moves": plan.moves,
            "versions": plan.stops,
        },
    }))
}
