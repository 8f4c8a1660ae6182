//! The `composer` commands of each step of an upgrade.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    ComposerCommand, LIFT_SECURITY_BLOCK, ManifestChanges, Requirement, Resolution, Status, Upgrade, Verdict,
    catalog::Catalog, requirements::Requirements, resolver::settle,
};
use crate::{
    kb::{
        KnowledgeBase,
        packages::{Advice, is_package_name},
    },
    project::Composer,
    version::{Constraint, Series},
};

/// From one Laravel version to the next, or a move of packages while Laravel stays.
#[derive(Debug, Serialize)]
pub struct Step {
    pub from: Series,
    pub to: Series,
    /// The PHP to take the step on. Later than the route's where a suggested release needs that.
    pub php: Series,
    /// The packages that call for something in this step, and did not already in an earlier one.
    pub packages: Vec<Verdict>,
    #[serde(flatten)]
    pub changes: ManifestChanges,
    /// In order. They cannot succeed while a package is blocked. Empty for a step that the app has behind it.
    pub commands: Vec<ComposerCommand>,
    /// Every release of this step's Laravel has a security advisory. Before the last step, the commands allow for that.
    pub is_insecure: bool,
}

impl Upgrade {
    /// One for each Laravel version on the way. Each assumes that the commands before it have been run.
    pub fn steps(&self, kb: &KnowledgeBase, composer: &Composer) -> Vec<Step> {
        let original = Requirements::of(composer);
        let (mut before, mut told, mut steps) = (original.clone(), BTreeSet::new(), Vec::new());
        for (from, to, resolution) in self.resolutions(kb, composer) {
            let Some(resolution) = resolution else {
                let php = self.php_on(to);
                let (packages, changes, commands) = Default::default();
                steps.push(Step { from, to, php, packages, changes, commands, is_insecure: false });
                continue;
            };
            let mut after = if composer.is_library() { &before } else { &original }.meeting(&resolution);
            after.keep_raised(&original, &before);
            let is_news = |verdict: &&Verdict| {
                let gist = (
                    verdict.name.clone(),
                    verdict.status,
                    verdict.suggested.clone(),
                    verdict.successor_version.clone(),
                );
                let is_gone = verdict.direct && !verdict.must_be_removed() && !after.has(&verdict.name);
                verdict.status != Status::Compatible && !is_gone && told.insert(gist)
            };
            let packages = resolution.verdicts.iter().filter(is_news).cloned().collect();
            let (changes, is_insecure) = (after.changes_since(&before), is_insecure(&resolution));
            let mut update = self.update(&resolution);
            if is_insecure && to != self.to {
                update.environment.push((LIFT_SECURITY_BLOCK.0, LIFT_SECURITY_BLOCK.1.to_owned()));
            }
            let commands = edits(&changes).chain([update]).collect();
            steps.push(Step { from, to, php: resolution.php, packages, changes, commands, is_insecure });
            before = after;
        }
        steps
    }

    /// What `composer.json` needs for the whole way at once.
    pub fn manifest_changes(&self, kb: &KnowledgeBase, composer: &Composer) -> ManifestChanges {
        let original = Requirements::of(composer);
        // A library goes on supporting each version on the way. For an app only the last one counts.
        let met = match composer.is_library() {
            true => {
                let resolutions = self.resolutions(kb, composer).into_iter().filter_map(|(.., resolution)| resolution);
                resolutions.fold(original.clone(), |met, resolution| met.meeting(&resolution))
            }
            false if self.moves_packages() => original.meeting(&self.resolution),
            false => original.clone(),
        };
        met.changes_since(&original)
    }

    /// What a user has to know before `composer update`, if the target's Laravel has no secure release.
    pub fn security_warning(&self) -> Option<String> {
        let (name, value) = LIFT_SECURITY_BLOCK;
        (self.from != self.to && (self.current < self.to || !self.has_lock) && is_insecure(&self.resolution)).then(|| {
            format!(
                "Every release of Laravel {} has a security advisory, so Composer 2.9 and later refuse to install it. Go on to a \
                 later Laravel, or accept the risk by setting the variable {name} to {value} for `composer update`.",
                self.to
            )
        })
    }

    /// Whether Composer has anything to do. It has not for an audit of what is installed, or of a step long past.
    pub fn moves_packages(&self) -> bool {
        self.current <= self.to
            && (self.from != self.to || !self.demands.is_empty() || self.resolution.laravel.is_none())
    }

    /// The start and end of each step, with the solver's answer unless the app has that step behind it.
    fn resolutions(&self, kb: &KnowledgeBase, composer: &Composer) -> Vec<(Series, Series, Option<Resolution>)> {
        let catalog = Catalog::new(kb.releases(), composer);
        let mut laravel: Vec<Series> = self.stops[self.start()..].iter().map(|stop| stop.laravel).collect();
        laravel.dedup();
        laravel.extend((self.from == self.to && self.moves_packages()).then_some(self.to));
        let resolve = |to: Series| match to {
            _ if to < self.current => None,
            _ if to == self.to => Some(Resolution::clone(&self.resolution)),
            _ => Some(Resolution::new(&settle(&catalog, self.goal_on_the_way(to)))),
        };
        laravel.windows(2).map(|pair| (pair[0], pair[1], resolve(pair[1]))).collect()
    }

    /// While Laravel stays, only the packages that move are updated.
    fn update(&self, resolution: &Resolution) -> ComposerCommand {
        let moving = resolution.verdicts.iter().filter(|verdict| match verdict.status {
            Status::Compatible => verdict.installed.is_some() && verdict.suggested.is_some(),
            status => status == Status::Upgrade || verdict.excludes_target,
        });
        let names = moving.flat_map(|verdict| {
            [verdict.name.as_str()]
                .into_iter()
                .chain(verdict.successor.as_deref().filter(|_| verdict.must_be_removed()))
        });
        let names: Vec<&str> = names.filter(|name| is_package_name(name)).collect();
        match self.from == self.to && self.has_lock && !names.is_empty() {
            true => ComposerCommand::new(["update", "--with-all-dependencies"].into_iter().chain(names)),
            false => ComposerCommand::new(["update"]),
        }
    }
}

fn is_insecure(resolution: &Resolution) -> bool {
    let advisories = Advice::built_in().insecure_framework.parse::<Constraint>().ok();
    resolution.laravel.is_some()
        && advisories.zip(resolution.framework.parse().ok()).is_some_and(|(affected, newest)| affected.allows(&newest))
}

/// All edits come before the update, so that Composer solves them together.
fn edits(changes: &ManifestChanges) -> impl Iterator<Item = ComposerCommand> {
    let platform = changes.platform_php.iter().map(|php| ComposerCommand::new(["config", "platform.php", php]));
    let files: BTreeSet<_> = changes.remove.iter().chain(&changes.require).map(|line| line.file.as_deref()).collect();
    let mut commands = Vec::from_iter(platform);
    for file in files {
        for (verb, lines, dev) in [("remove", &changes.remove), ("require", &changes.require)]
            .into_iter()
            .flat_map(|(verb, lines)| [false, true].map(|dev| (verb, lines, dev)))
        {
            let argument = |line: &Requirement| {
                line.constraint.iter().fold(line.name.clone(), |name, constraint| format!("{name} {constraint}"))
            };
            let mut command =
                ComposerCommand::new([verb].into_iter().chain(dev.then_some("--dev")).chain(["--no-update"]));
            let first = command.arguments.len();
            command
                .arguments
                .extend(lines.iter().filter(|line| line.dev == dev && line.file.as_deref() == file).map(argument));
            if command.arguments.len() == first {
                continue;
            }
            if let Some(file) = file {
                let (folder, name) = file.rsplit_once('/').unwrap_or((".", file));
                command.arguments.insert(first, format!("--working-dir={folder}"));
                command.environment.extend((name != "composer.json").then(|| ("COMPOSER", name.to_owned())));
            }
            commands.push(command);
        }
    }
    commands.into_iter()
}
