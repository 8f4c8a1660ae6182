//! Carries a plan out on a new branch. Only the command line may call this: it runs the project's code.

mod checks;
mod composer_output;
mod explain;
mod majors;
mod results;
mod safety;
mod state;
mod steps;
mod summary;
mod toolchain;

use self::{
    state::{Leg, Phase, State},
    toolchain::Toolchain,
};
use super::{apply, config_drift};
use crate::{
    api::PHP,
    kb::{Index, Level},
    local::Checkout,
    packages::{Target, php_version},
    plan::{Plan, Step},
    project::{Control, Scratch, Writer},
    registry::{Error, OpenProject},
    version::{Constraint, Series},
};

const SUMMARY: &str = "summary.md";

/// What the driver tells while it works.
pub enum Progress<'a> {
    Step(&'a str),
    Begun(&'a str),
    Done(&'a str),
}

pub enum Outcome {
    /// With the text of the pull request.
    Done {
        branch: String,
        summary: String,
        saved_as: std::path::PathBuf,
        /// That the audit still finds, and no check has run into.
        errors: usize,
    },
    /// With what broke.
    Stopped(String),
    NothingToDo,
}

/// Why the work does not go on.
struct Stop(String);

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self(error.into().message)
    }
}

struct Driver<'a> {
    open: OpenProject<'a>,
    checkout: Checkout,
    /// Dropped before the right to write is.
    scratch: Scratch,
    writer: Writer,
    state: State,
    control: Control,
    progress: &'a dyn Fn(Progress),
}

/// The subject of the commit for a rule.
fn subject(title: &str) -> String {
    format!("Fix: {title}")
}

/// None if neither Laravel nor a package would move.
fn plan_of(open: &OpenProject, target: Target) -> Result<Option<Plan>, Error> {
    let (control, upgrade) = (&Control::default(), open.upgrade(target.clone())?);
    if let Some(notice) = Index::built_in().preview_notice(upgrade.to).filter(|_| upgrade.awaits_release()) {
        return Err(Error::invalid(format!(
            "{notice} Composer cannot install it, so `upgrade` goes no further than `--to {}`. `ascend fix --to {}` makes \
             the edits that also run today.",
            Index::built_in().latest(),
            upgrade.to
        )));
    }
    // Older ones cannot be made to load the provider that keeps artisan away from the developer's data.
    if upgrade.from < Series::LARAVEL_5_8 {
        return Err(Error::invalid(format!(
            "`upgrade` starts at Laravel 5.8, since it cannot keep the artisan of {} away from your database. Until then, \
             run `ascend fix`, `composer update` and your tests for each step.",
            upgrade.from
        )));
    }
    let plan = super::plan(open, target.clone(), &*open.audit(target, control)?, control)?;
    Ok(plan.steps.iter().any(Step::moves_packages).then_some(plan))
}

fn free_branch(plan: &Plan, checkout: &Checkout) -> String {
    let goal = match plan.steps.last() {
        Some(step) if plan.route.from == plan.route.to => step.name(),
        _ => format!("laravel-{}", plan.route.to),
    };
    let mut names =
        (1..).map(|number| if number == 1 { format!("upgrade-{goal}") } else { format!("upgrade-{goal}-{number}") });
    names.find(|name| !checkout.has_branch(name)).unwrap_or_default()
}

/// Writes nothing, and runs nothing of the project's.
pub fn dry_run(open: &OpenProject, target: Target, test: Option<&str>) -> Result<Option<String>, Error> {
    let Some(plan) = plan_of(open, target)? else { return Ok(None) };
    let branch = free_branch(&plan, &Checkout::at(open.project.root()));
    let toolchain_of = |laravel| Toolchain::of(&open.settings, laravel, test);
    Ok(Some(summary::dry_run(&plan, &branch, &open.project, toolchain_of)))
}

fn scratch_of(open: &OpenProject) -> Result<Scratch, Error> {
    let outside =
        || Error::invalid("The project is not under git, and an upgrade is made on a branch. Commit it first.");
    open.project.scratch().ok_or_else(outside)
}

fn require_committed(checkout: &Checkout) -> Result<(), Error> {
    match &checkout.uncommitted()?[..] {
        [] => Ok(()),
        files => Err(Error::invalid(format!(
            "There are uncommitted changes in {}. Commit or stash them first.",
            apply::some_of(files)
        ))),
    }
}

/// An error means that nothing was changed.
pub fn start(
    open: OpenProject,
    target: Target,
    test: Option<String>,
    progress: &dyn Fn(Progress),
) -> Result<Outcome, Error> {
    let writer = open.project.writer()?;
    let (scratch, checkout) = (scratch_of(&open)?, Checkout::at(open.project.root()));
    let branch = checkout.branch()?;
    if let Some(earlier) = State::load(&scratch)?.filter(|earlier| Some(&earlier.branch) == branch.as_ref()) {
        return Err(Error::invalid(format!(
            "An upgrade is under way on {}. Go on with `ascend upgrade --continue`, or switch to another branch to start anew.",
            earlier.branch
        )));
    }
    require_committed(&checkout)?;
    let manifest = open.project.composer.manifest_path();
    if !checkout.tracks(manifest) {
        return Err(Error::invalid(format!(
            "Git does not track {manifest}, and an upgrade is made on a branch. Commit it first."
        )));
    }
    if !checkout.knows_author() {
        return Err(Error::invalid("Git does not know who commits; set user.name and user.email with `git config`."));
    }
    let chosen_php = open.target(target.clone()).php.map(|text| php_version(open.kb.libraries(), &text)).transpose()?;
    let Some(plan) = plan_of(&open, target)? else { return Ok(Outcome::NothingToDo) };

    scratch.fill(&toolchain::SCRIPTS)?;
    let legs = legs(&plan, &open, &scratch, chosen_php)?;
    let before = Toolchain::of(&open.settings, plan.route.from, test.as_deref());
    if open.project.vendor_folder().join("autoload.php").exists()
        && let Some(objection) = safety::objection(&open.project, &scratch, &before)?
    {
        return Err(Error::invalid(objection));
    }
    let (pending_commit, baseline, expected, rejected, notes, old_boot_causes) = Default::default();
    let (branch, start_commit) = (free_branch(&plan, &checkout), checkout.head()?);
    let state = State {
        branch,
        start_commit,
        test,
        legs,
        position: 0,
        phase: Phase::Baseline,
        pending_commit,
        baseline,
        expected,
        rejected,
        notes,
        old_boot_causes,
    };
    state.save(&scratch)?;
    checkout.start_branch(&state.branch)?;
    progress(Progress::Done(&format!("On the new branch {}", state.branch)));
    Ok(Driver { open, checkout, scratch, writer, state, control: Control::default(), progress }.drive())
}

/// Refuses unless each step can run on the PHP that it would get.
fn legs(plan: &Plan, open: &OpenProject, scratch: &Scratch, chosen_php: Option<Series>) -> Result<Vec<Leg>, Error> {
    let composer = &open.project.composer;
    let locked = composer.locked_packages().filter_map(|package| package.require.constraint(PHP));
    let limits: Vec<Constraint> = locked.chain(composer.requirement(PHP).and_then(|text| text.parse().ok())).collect();
    let mut legs = Vec::new();
    for step in plan.ahead() {
        let runs_on = Toolchain::of(&open.settings, step.to, None).php_version(&open.project, scratch)?;
        // What only a suggested release needs is no reason to refuse: Composer may know of one that does without.
        let lowest = Index::built_in().laravel(step.to).map_or(step.php, |laravel| laravel.php.min);
        let chosen = chosen_php.filter(|_| step.to == plan.route.to);
        if let Some(misfit) = toolchain::misfit(runs_on, chosen.unwrap_or(lowest), step.to) {
            return Err(Error::invalid(format!(
                "The step to {} {misfit}, and its command runs PHP {runs_on}. Name another as `php` under [upgrade] or \
                 [upgrade.steps.\"{}\"] in your settings.",
                step.goal(),
                step.to
            )));
        }
        // Unless the app names a platform, Composer solves for the PHP that it runs on.
        let excludes_it =
            |limit: &Constraint| limit.intersects(&step.php.constraint()) && !limit.intersects(&runs_on.constraint());
        let is_excluded = composer.manifest.platform_php().is_none()
            && Index::built_in().php(runs_on).is_some()
            && (runs_on.major > step.php.major || limits.iter().any(excludes_it));
        let php = chosen.or((is_excluded || runs_on < step.php).then_some(runs_on));
        let last = step.commands.last();
        let update = last.map_or_else(|| vec!["update".to_owned()], |update| update.arguments.clone());
        let variables = last.iter().flat_map(|update| &update.environment);
        let variables = variables.map(|(name, value)| ((*name).to_owned(), value.clone())).collect();
        legs.push(Leg {
            goal: step.goal(),
            from: step.from,
            to: step.to,
            with: step.with.clone(),
            php,
            runs_on,
            update,
            variables,
            results: None,
        });
    }
    Ok(legs)
}

/// Goes on after a stop or a kill. With `accept`, what failed in the last checks no longer stops it.
pub fn resume(
    open: OpenProject,
    test: Option<String>,
    accept: bool,
    progress: &dyn Fn(Progress),
) -> Result<Outcome, Error> {
    let writer = open.project.writer()?;
    let (scratch, checkout) = (scratch_of(&open)?, Checkout::at(open.project.root()));
    let none = || Error::invalid("No upgrade is under way here; start one with `ascend upgrade`.");
    let mut state = State::load(&scratch)?.ok_or_else(none)?;
    if state.phase == Phase::Baseline && !checkout.has_branch(&state.branch) && checkout.head()? == state.start_commit {
        checkout.start_branch(&state.branch)?;
    }
    if checkout.branch()?.as_ref() != Some(&state.branch) {
        return Err(if checkout.has_branch(&state.branch) {
            Error::invalid(format!("The upgrade is on the branch {0}; run `git switch {0}` first.", state.branch))
        } else {
            none()
        });
    }
    if state.pending_commit.is_none() {
        require_committed(&checkout)?;
    }
    state.test = test.or(state.test);
    if accept {
        let nothing = || Error::invalid("The upgrade did not stop at a failing check, so there is nothing to accept.");
        state.expected = state.rejected.take().ok_or_else(nothing)?;
        state.note(format!("Checks that failed on {} were accepted with --accept.", state.legs[state.position].goal));
    }
    scratch.fill(&toolchain::SCRIPTS)?;
    Ok(Driver { open, checkout, scratch, writer, state, control: Control::default(), progress }.drive())
}

impl Driver<'_> {
    fn drive(mut self) -> Outcome {
        self.work().unwrap_or_else(|Stop(cause)| {
            let (state, log) = (&self.state, self.scratch.record_path(toolchain::LOG));
            let accept = if state.rejected.is_some() { " To go on with these failures, add --accept." } else { "" };
            let place = match state.legs.get(state.position) {
                Some(leg) if state.phase != Phase::Baseline => format!("on the way to {}", leg.goal),
                _ => "before the first step".to_owned(),
            };
            Outcome::Stopped(format!(
                "Stopped {place}, on the branch {}.\n\n{cause}\n\nThe last command's output is in {}.\nMend it, commit, and run \
                 `ascend upgrade --continue`.{accept}",
                state.branch,
                log.strip_prefix(self.open.project.root()).unwrap_or(&log).display(),
            ))
        })
    }

    fn work(&mut self) -> Result<Outcome, Stop> {
        self.finish_interrupted()?;
        if matches!(self.state.phase, Phase::Refit | Phase::Check) {
            self.catch_up()?;
        }
        let mut announced = None;
        while self.state.position < self.state.legs.len() {
            let (position, phase) = (self.state.position, self.state.phase);
            if phase != Phase::Baseline && announced.replace(position) != Some(position) {
                let leg = self.leg();
                (self.progress)(Progress::Step(&format!(
                    "To {}, on PHP {} ({} of {})",
                    leg.goal,
                    leg.runs_on,
                    position + 1,
                    self.state.legs.len()
                )));
            }
            self.open = self.open.reopen()?;
            self.state.phase = match phase {
                Phase::Baseline => self.record_baseline().map(|()| Phase::CopyMigrations),
                Phase::CopyMigrations => self.do_chores(super::chores::publishes_migrations).map(|()| Phase::Edit),
                Phase::Edit => self.edit().map(|()| Phase::Install),
                Phase::Install => self.install().map(|()| Phase::Refit),
                Phase::Refit => self.refit().map(|()| Phase::Check),
                Phase::Check => self.check().map(|()| Phase::CopyMigrations),
            }?;
            self.state.position += usize::from(phase == Phase::Check);
            self.state.save(&self.scratch)?;
        }

        let (legs, commits) = (&self.state.legs, self.checkout.subjects_since(&self.state.start_commit)?);
        let drift = config_drift(&self.open.project, legs[0].from, legs[legs.len() - 1].to);
        let whole_way = Target { from: legs[0].target().from, ..legs[legs.len() - 1].target() };
        let report = self.open.audit(whole_way, &self.control)?;
        let errors = report.findings.iter().filter(|finding| finding.level == Level::Error).count();
        let left = summary::left_for_a_person(&report, &self.open.kb);
        let summary = summary::pull_request(&self.state, &commits, &left, &drift);
        self.scratch.keep(SUMMARY, &summary)?;
        State::forget(&self.scratch);
        Ok(Outcome::Done {
            branch: self.state.branch.clone(),
            summary,
            saved_as: self.scratch.record_path(SUMMARY),
            errors,
        })
    }

    fn leg(&self) -> Leg {
        self.state.legs[self.state.position].clone()
    }

    fn toolchain(&self, laravel: Series) -> Toolchain {
        Toolchain::of(&self.open.settings, laravel, self.state.test.as_deref())
    }

    fn run(&self, what: &str, command: &[String]) -> Result<toolchain::Output, Stop> {
        (self.progress)(Progress::Begun(what));
        Ok(toolchain::run_with(command, &self.leg().variables, &self.open.project, &self.scratch)?)
    }
}
