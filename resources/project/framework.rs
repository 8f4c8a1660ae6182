use serde_json::{Value, json};

use crate::{
    api::{FRAMEWORK, PHP},
    app::framework,
    packages::{current_laravel, framework_constraint, lowest_php},
    registry::{Call, Capability, Certainty, Error, Resource, sample},
    semantic::UNKNOWN,
};

crate::register!(Resource {
    uri: "ascend://project/framework",
    name: "project-framework",
    description: "The app's Laravel and PHP versions, the style of its skeleton, its service providers and its artisan commands.",
    capability: Capability::ReadFrameworkMetadata,
    read,
});

fn read(call: &Call) -> Result<Value, Error> {
    let open = call.project()?;
    let composer = &open.project.composer;
    let laravel = current_laravel(composer).ok();
    let data = open.inspect(call.control, |app| {
        let (providers, commands) = (framework::providers(app), framework::commands(app));
        let mut names = providers.iter().chain(commands.iter().map(|command| &command.name));
        let is_partial = names.any(|name| name.contains(UNKNOWN)) || !app.sources.skipped.is_empty();
        json!({
            "status": Certainty::of(laravel.is_none(), is_partial),
            "laravel": {
                "version": laravel.map(|(version, _)| version),
                "source": laravel.map(|(_, source)| source),
                "installed": composer.locked(FRAMEWORK).map(|locked| &locked.version),
                "constraint": framework_constraint(composer),
            },
            "php": {"lowest": lowest_php(composer), "constraint": composer.requirement(PHP), "platform": composer.manifest.platform_php()},
            "skeleton": framework::skeleton(app),
            "providers": providers,
            "skipped": sample(&app.sources.skipped),
            "commands": commands,
        })
    })?;
    call.paged(data, "/commands")
}
