use serde_json::{Value, json};

use crate::{
    kb::Category,
    registry::{Call, Capability, Error, Tool},
    tools::views,
};

crate::register!(Tool {
    name: "analyze_config_changes",
    description: "The part of scan_breaking_changes about config keys and env names, by file, with the config checks to make by hand.",
    capability: Capability::AnalyzeCode,
    arguments: views::SCAN_ARGUMENTS,
    run,
});

fn run(call: &Call) -> Result<Value, Error> {
    let audit = call.audit()?;
    let is_about_config = |category: &Category| *category == Category::Configuration;
    let mut findings = views::filtered(call, &audit)?;
    findings.retain(|finding| {
        finding.file.to_lowercase().contains("config/")
            || is_about_config(&audit.change(&finding.rule, finding.version).category)
    });
    let manual: Vec<_> = audit.manual_checks.iter().filter(|check| is_about_config(&check.category)).collect();
    let data = json!({"count": findings.len(), "manual_checks": manual, "config_files": views::by_file(&findings)});
    call.paged(views::answer(&audit, data), "/config_files")
}
