use serde_json::{Value, json};

use crate::{
    kb::Level,
    packages,
    packages::{Move, Status, Step, VersionSource, current_laravel},
    registry::{Argument, Call, Capability, Error, OpenProject, Tool},
    report::{Group, Report, groups},
    tools::views::{IF_BLOCKED, by_change},
    version::Series,
};

crate::register!(Tool {
    name: "generate_upgrade_checklist",
    description: "This app's whole upgrade in order, step by step: PHP moves, composer commands, changes with their counts, manual checks and how to verify.",
    capability: Capability::AnalyzeCode,
    arguments: &[Argument::FROM, Argument::TO, Argument::WITH, Argument::PHP, Argument::CURSOR, Argument::PROJECT_ROOT],
    run,
});

const ESTIMATE_BASIS: &str = "The sum of the items' minutes, which are a rule of thumb and no measurement. Under 2 hours is low, under 8 medium.";

fn run(call: &Call) -> Result<Value, Error> {
    let project = call.project()?;
    let audit = call.audit_of(&project, call.target())?;
    let upgrade = project.upgrade(call.target())?;
    let route = packages::Route::from(&upgrade);
    let plan = packages::php_plan(&project.project.composer, route);
    let steps = upgrade.steps(&project.kb, &project.project.composer);

    let locked = current_laravel(&project.project.composer).ok().filter(|(_, source)| *source == VersionSource::Lock);
    let installed = locked.map(|(version, _)| version);

    let mut items = Vec::new();
    for change in &plan.moves {
        match *change {
            Move::Php { on_laravel, .. } if Some(on_laravel) < installed => {}
            Move::Php { from, to, on_laravel } => {
                let task =
                    format!("Move from PHP {from} to {to} while on Laravel {on_laravel}, on every machine and in CI.");
                let pins: Vec<String> = audit
                    .outdated_php
                    .iter()
                    .filter(|pin| pin.version < to)
                    .map(|pin| format!("{}:{}", pin.file, pin.line))
                    .collect();
                items.push(json!({"step": format!("php-{from}-to-{to}"), "kind": "php", "task": task, "pinned_in": pins, "minutes": 30}));
            }
            Move::Laravel { to, .. } => {
                for step in steps.iter().filter(|step| step.to == to) {
                    items.extend(package_items(step).filter(|_| installed < Some(to)));
                    items.extend(work_items(step, &audit, &project));
                }
            }
        }
    }
    if route.from == route.to {
        items.extend(change_items(&audit, &route.to.to_string(), |_| true));
    }
    let minutes: u64 = items.iter().filter_map(|item| item["minutes"].as_u64()).sum();
    let support = |position: usize| plan.stops.get(position).map(|stop| stop.support);
    let data = json!({
        "from": route.from,
        "to": route.to,
        "php": route.php,
        "complete": audit.complete,
        "support": {"current": support(0), "target": support(plan.stops.len().saturating_sub(1))},
        "difficulty": match minutes { 0..120 => "low", 120..480 => "medium", _ => "high" },
        "estimated_time_minutes": minutes,
        "estimate_basis": ESTIMATE_BASIS,
        "checklist": items,
    });
    call.paged(data, "/checklist")
}

fn name_of(step: &Step) -> String {
    format!("{}-to-{}", step.from, step.to)
}

fn package_items(step: &Step) -> impl Iterator<Item = Value> {
    let needs_work = step.packages.iter().filter(|verdict| matches!(verdict.status, Status::Blocked | Status::Replace));
    let by_hand = needs_work.map(|verdict| {
        let task = format!("{}: {}", verdict.name, verdict.reason);
        let steps = if verdict.status == Status::Blocked { json!([IF_BLOCKED]) } else { json!(verdict.steps) };
        json!({"step": name_of(step), "kind": "package", "task": task, "steps": steps, "minutes": 60})
    });
    let majors =
        step.packages.iter().filter(|verdict| verdict.status == Status::Upgrade && verdict.crosses_major).count();
    let task = format!("Install Laravel {}.", step.to);
    by_hand.chain([json!({"step": name_of(step), "kind": "composer", "task": task, "commands": step.commands, "minutes": 15 + 20 * majors})])
}

fn work_items(step: &Step, audit: &Report, project: &OpenProject) -> Vec<Value> {
    let (from, to, name) = (step.from, step.to, name_of(step));
    let manual = audit.manual_checks.iter().filter(|check| check.version == to).map(|check| {
        let advice = project.kb.entry(&check.rule).and_then(|entry| entry.advice.as_ref());
        json!({"step": name, "kind": "manual", "change": check.rule, "task": check.title, "advice": advice, "minutes": 10})
    });
    // PHPUnit refuses to run a Pest suite.
    let tests = if project.project.composer.has("pestphp/pest") { "vendor/bin/pest" } else { "vendor/bin/phpunit" };
    let verify = json!({
        "step": name,
        "kind": "verify",
        "task": "No error may remain, and the tests must pass on a freshly migrated test database. Then commit.",
        "commands": [format!("ascend audit --from {from} --to {to} --php {}", step.php), tests],
        "minutes": 30,
    });
    change_items(audit, &name, |version| version == to).into_iter().chain(manual).chain([verify]).collect()
}

fn change_items(audit: &Report, step: &str, is_in_step: impl Fn(Series) -> bool) -> Vec<Value> {
    let findings = audit.findings.iter().filter(|finding| finding.level > Level::Note && is_in_step(finding.version));
    let describe = |group: Group| {
        let count = group.findings.len();
        json!({"step": step, "kind": "code", "change": group.change.id, "level": group.level, "task": group.change.title, "count": count, "fixable": group.fixable(), "minutes": 10 + 2 * count.min(30)})
    };
    by_change(groups(audit, findings), |a, b| a == b).into_iter().map(describe).collect()
}
