use serde_json::{Value, json};

use crate::{
    packages::{Status, Verdict},
    registry::{Argument, Call, Capability, Error, Tool},
    tools::setting::TARGET,
};

crate::register!(Tool {
    name: "analyze_dependencies",
    description: "Every Composer package of this app with its status for the target, in brief. For reasons and commands use suggest_package_updates.",
    capability: Capability::ReadPackageMetadata,
    arguments: &[
        TARGET,
        Argument::FROM.unlisted(),
        Argument::TO.unlisted(),
        Argument::WITH,
        Argument::PHP,
        Argument::CURSOR,
        Argument::PROJECT_ROOT
    ],
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    let open = call.project()?;
    let (composer, upgrade) = (&open.project.composer, open.upgrade(call.target_named(TARGET.name)?)?);
    if composer.lock.is_none() {
        call.warn("There is no composer.lock, so the verdicts go by the constraints alone.");
    }
    let verdicts = &upgrade.resolution.verdicts;
    let brief = |verdict: &Verdict| {
        let mut brief = json!({"name": verdict.name, "installed": verdict.installed, "constraint": verdict.constraint, "status": verdict.status});
        if verdict.status != Status::Compatible {
            brief["suggested"] = json!(verdict.suggested);
        }
        brief
    };
    let list = |is_wanted: fn(&Verdict) -> bool| {
        verdicts.iter().filter(|verdict| is_wanted(verdict)).map(brief).collect::<Value>()
    };
    let data = json!({
        "target": upgrade.to,
        "php": upgrade.php,
        "in_the_way": verdicts.iter().filter(|verdict| verdict.excludes_target).count(),
        "first_party": list(|verdict| !verdict.dev && verdict.name.starts_with("laravel/")),
        "dev_packages": list(|verdict| verdict.dev),
        "third_party": list(|verdict| !verdict.dev && !verdict.name.starts_with("laravel/")),
    });
    call.paged(data, "/third_party")
}
