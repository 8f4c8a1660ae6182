//! The MCP prompts: one module each, with its Markdown beside it. A file in this folder registers itself.

use serde_json::json;

use crate::{
    packages::{UpgradeError, php_version},
    registry::{Argument, Call, Capability, Error},
    version::Series,
};

automod::dir!("prompts");

/// The versions that a prompt speaks of. Without a project, only those that the arguments give.
struct Versions {
    from: Option<Series>,
    to: Option<Series>,
    php: Option<Series>,
    /// Each Laravel after `from`, up to `to`.
    stops: Vec<Series>,
}

impl Versions {
    fn of(call: &Call) -> Result<Self, Error> {
        let (api, is_named) = (call.kb().libraries(), call.text(Argument::PROJECT_ROOT.name).is_some());
        let project = match call.project() {
            Err(error) if is_named => return Err(error),
            project => project.ok().filter(|open| {
                open.settings.grants().is_ok_and(|grants| grants.allow(Capability::ReadFrameworkMetadata))
            }),
        };
        let all = || api.framework().releases.iter().map(|release| release.series);
        // A project whose version is unclear is no reason to refuse: the tools will say what is wrong with it.
        let (from, to, php) = match project.filter(|open| open.upgrade(Default::default()).is_ok()) {
            Some(open) => open.upgrade(call.target()).map(|own| (Some(own.from), Some(own.to), Some(own.php)))?,
            None => {
                let from = call.version(Argument::FROM.name)?;
                let next = from.map(|from| all().find(|series| *series > from).unwrap_or(from));
                let php = call.text(Argument::PHP.name).map(|text| php_version(api, text)).transpose()?;
                (from, call.version(Argument::TO.name)?.or(next), php)
            }
        };
        let stops = match from.zip(to) {
            Some((from, to)) if to < from => return Err(UpgradeError::Downgrade { from, to }.into()),
            Some((from, to)) => all().filter(|series| *series > from && *series <= to).collect(),
            None => Vec::new(),
        };
        Ok(Self { from, to, php, stops })
    }

    fn situation(&self) -> String {
        let php = self.php.map(|php| format!(", which will run on PHP {php}")).unwrap_or_default();
        match (self.from, self.to, &self.stops[..]) {
            (Some(from), _, []) => format!("The app is on Laravel {from}{php}; find what cannot work there."),
            (Some(from), _, [to]) => format!("The app goes from Laravel {from} to {to}{php}."),
            (Some(from), _, [first, .., to]) => format!(
                "The app goes from Laravel {from} to {to}{php}. Take one major at a time: what follows is for the step \
                 from {from} to {first}. Then repeat it, with the next two versions, until you reach {to}."
            ),
            (None, to, _) => format!(
                "The app's version is not known yet. Call `analyze_current_version`; if there is no project or there \
                 are several, ask the user which to work on. Below, CURRENT stands for its Laravel and NEXT for the \
                 major after that. {}",
                to.map_or("Ask how far to go.".to_owned(), |to| format!(
                    "Repeat the steps until you reach Laravel {to}."
                ))
            ),
        }
    }
}

/// Fills in `{{situation}}`, and the `{{from}}` and `{{to}}` of the first step.
fn fill(call: &Call, template: &str) -> Result<String, Error> {
    let versions = Versions::of(call)?;
    let (from, next) = (versions.from, versions.stops.first().copied().or(versions.from));
    let project = call
        .text(Argument::PROJECT_ROOT.name)
        .map(|root| format!(" Pass `project_root`: {} to every tool that takes it.", json!(root)));
    let php = versions.php.filter(|_| call.text(Argument::PHP.name).is_some());
    let php = php.map(|php| format!(" On the last step, pass `php` \"{php}\" to every tool that takes it."));
    Ok(template
        .replace("{{from}}", &from.map_or("CURRENT".to_owned(), |from| from.to_string()))
        .replace("{{to}}", &next.map_or("NEXT".to_owned(), |next| next.to_string()))
        .replace("{{situation}}", &(versions.situation() + &php.unwrap_or_default() + &project.unwrap_or_default())))
}
