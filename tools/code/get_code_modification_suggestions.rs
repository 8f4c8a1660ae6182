use serde_json::{Value, json};

use crate::{
    fix::{FileChange, Selection},
    packages::Target,
    registry::{Argument, ArgumentKind, Call, Capability, Error, Tool},
    scan::Finding,
    tools::{setting::upgrade_with, views, views::PathFilter},
};

crate::register!(Tool {
    name: "get_code_modification_suggestions",
    description: "Show how to fix one change: advice, an example, this app's `edits` as before and after, and the `manual` \
        places that they leave, with their lines after the edits. Never copy an edit that is `cut_or_redacted`. Writes nothing.",
    capability: Capability::AnalyzeCode,
    arguments: &[
        Argument::text("change", "The change's id").required(),
        Argument::new("version", ArgumentKind::Version, "Target Laravel version; default: the change's"),
        Argument::text("file", "Only this file or folder"),
        Argument::FROM,
        Argument::CURSOR,
        Argument::PROJECT_ROOT,
    ],
    run,
});

/// How many of the places without an edit are named.
const FIRST_PLACES: usize = 10;

fn run(call: &Call) -> Result<Value, Error> {
    let project = (!call.lacks_project()).then(|| call.project()).transpose()?;
    let (kb, id) = (project.as_ref().map_or(call.kb(), |open| &open.kb), call.required("change"));
    let entry = kb.entry(id).ok_or_else(|| Error::unknown_change(kb, id))?;
    let mut data = json!({
        "change": entry.id,
        "transformation": {"automatable": entry.automatable, "advice": entry.advice, "manual_steps": entry.manual_steps.to_vec()},
        "examples": entry.examples,
        "references": entry.references.to_vec(),
        "edits": [],
    });
    let Some(project) = &project else { return Ok(data) };

    let asked = Target { to: call.text("version").map(str::to_owned), ..call.target() };
    let proposal = project.propose(upgrade_with(project, asked, entry)?, &Selection::of(id), call.control)?;
    let path = PathFilter::of(call, "file", &proposal.remaining)?;
    let files = proposal.files.iter().filter(|file| path.includes(&file.path));
    let left: Vec<&Finding> = proposal
        .remaining
        .findings
        .iter()
        .filter(|finding| finding.rule == id && path.includes(&finding.file))
        .collect();
    data["edits"] = json!(files.flat_map(FileChange::anchored_snippets).collect::<Vec<_>>());
    // The id of a project's own rule may be any text, and this is meant for a shell.
    if let Ok(id) = shlex::try_quote(id)
        && !proposal.files.is_empty()
    {
        data["write_all_with"] = format!("ascend fix --from {} --to {} --only {id}", proposal.from, proposal.to).into();
    }
    data["review"] = proposal
        .risks
        .iter()
        .filter(|risk| risk.rule.is_some())
        .take(FIRST_PLACES)
        .map(|risk| risk.message.as_str())
        .collect();
    data["manual_count"] = left.len().into();
    data["manual"] = left.into_iter().take(FIRST_PLACES).map(views::place).collect();
    call.paged(views::answer(&proposal.remaining, data), "/edits")
}
