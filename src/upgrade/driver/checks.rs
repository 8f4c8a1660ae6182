//! Runs the boot checks and the tests, before the upgrade and after each step.

use super::{
    Driver, Progress, Stop,
    composer_output::composer_headline,
    explain::{Evidence, by_cause},
    results::{BOOT_CHECKS, DISCOVERY, Failure, Results, TestRun},
    safety,
    toolchain::{JUNIT, SCRIPTS, Toolchain},
};
use crate::report::counted;

/// PHPUnit 10 has another place for it, which few apps have in their `.gitignore` yet.
const RESULT_CACHES: [&str; 2] = [".phpunit.result.cache", ".phpunit.cache/test-results"];

const SHOWN_OLD_CAUSES: usize = 3;
const FAILED_BEFORE: &str = "Failed before the upgrade";

impl Driver<'_> {
    pub(super) fn record_baseline(&mut self) -> Result<(), Stop> {
        (self.progress)(Progress::Step("Before the upgrade"));
        let toolchain = self.toolchain(self.leg().from);
        self.begin("Lock the packages from before the upgrade".to_owned())?;
        let output = self.run("composer install", &toolchain.composer(&["install"]))?;
        if output.succeeded {
            self.commit()?;
        } else {
            self.set_aside("Composer")?;
            let note = format!("`composer install` failed before the upgrade: {}", composer_headline(&output.text));
            (self.progress)(Progress::Done(&note));
            self.state.note(note);
        }
        self.forget_stale_caches();

        let (mut results, failures) = self.boot(&toolchain)?;
        self.note_old_boot_failures(&failures, FAILED_BEFORE);
        results.tests = self.run_tests(&toolchain)?;
        let failures = results.tests.as_ref().map(TestRun::failures).unwrap_or_default();
        self.note_old_failures(&by_cause(&failures, &self.root()), "test", FAILED_BEFORE);
        self.state.expected = results.clone();
        // An app that does not boot on this PHP says nothing of what should work afterwards.
        if results.boot.get(DISCOVERY) == Some(&false) {
            self.state.expected.boot.insert(DISCOVERY.to_owned(), true);
        }
        self.state.baseline = results;
        Ok(())
    }

    fn root(&self) -> String {
        self.open.project.root().to_string_lossy().into_owned()
    }

    /// Each cause is noted once, at the step that first shows it.
    fn note_old_boot_failures(&mut self, failures: &[Failure], lead: &str) {
        let mut causes = by_cause(failures, &self.root());
        causes.retain(|(cause, _)| !self.state.old_boot_causes.contains(cause));
        self.state.old_boot_causes.extend(causes.iter().map(|(cause, _)| cause.clone()));
        self.note_old_failures(&causes, "check", lead);
    }

    /// What fails already cannot show whether the upgrade breaks it, and often lacks no more than a build or a key.
    fn note_old_failures(&mut self, causes: &[(String, Vec<&Failure>)], noun: &str, lead: &str) {
        let (shown, others) = causes.split_at(causes.len().min(SHOWN_OLD_CAUSES));
        let shown = shown.iter().map(|(cause, same)| {
            let what = if let [only] = same[..] { only.name.clone() } else { counted(same.len(), noun) };
            format!("{lead}: {what} ({cause})")
        });
        let others = others.iter().map(|(_, same)| same.len()).sum();
        for note in shown.chain((others > 0).then(|| format!("{lead}: {} with other causes", counted(others, noun)))) {
            (self.progress)(Progress::Done(&note));
            self.state.note(note);
        }
    }

    fn boot(&mut self, toolchain: &Toolchain) -> Result<(Results, Vec<Failure>), Stop> {
        let (mut results, mut failures) = (Results::default(), Vec::new());
        if !self.open.project.root().join("artisan").exists() {
            return Ok((results, failures));
        }
        self.scratch.fill(&SCRIPTS)?;
        self.begin(String::new())?;
        for (name, command) in BOOT_CHECKS {
            let output = self.run(&format!("Checking: {name}"), &toolchain.artisan(&[command]))?;
            results.boot.insert(name.to_owned(), output.succeeded);
            if !output.succeeded {
                failures.push(Failure { name: name.to_owned(), output: output.text });
            }
        }
        let passed = results.boot.values().filter(|passed| **passed).count();
        (self.progress)(Progress::Done(&format!("Boot checks: {passed} of {} pass", results.boot.len())));
        self.set_aside("the boot checks")?;
        Ok((results, failures))
    }

    fn run_tests(&mut self, toolchain: &Toolchain) -> Result<Option<TestRun>, Stop> {
        let Some(command) = toolchain.tests(&self.open.project) else {
            self.state.note(
                "No tests were run: the app has no phpunit.xml, and no command was named with --test.".to_owned(),
            );
            return Ok(None);
        };
        if let Some(objection) = safety::objection(&self.open.project, &self.scratch, toolchain)? {
            return Err(Stop(objection));
        }
        self.begin(String::new())?;
        self.open.project.forget_compiled_views();
        let output = self.run("Running the tests", &command);
        let junit = self.scratch.take(JUNIT);
        self.forget_untracked(&RESULT_CACHES.map(str::to_owned));
        self.set_aside("the tests")?;
        let tests = TestRun::read(output?, junit.as_deref());
        (self.progress)(Progress::Done(&format!("Tests: {}", tests.describe())));
        Ok(Some(tests))
    }

    pub(super) fn check(&mut self) -> Result<(), Stop> {
        let (leg, expected) = (self.leg(), self.state.expected.clone());
        let toolchain = self.toolchain(leg.to);
        self.state.rejected = None;
        self.forget_stale_caches();
        let (mut results, mut failures) = self.boot(&toolchain)?;
        // One cause may have hidden another, which the upgrade could have brought.
        let is_old = |failure: &mut Failure| expected.boot.get(&failure.name) != Some(&true);
        let old: Vec<Failure> = failures.extract_if(.., is_old).collect();
        if failures.is_empty() {
            self.note_old_boot_failures(&old, &format!("Still fails on {}, with a new message", leg.goal));
        }
        let sources = self.open.sources(&self.control)?;
        // Every test of an app that does not boot would fail for the same reason.
        if failures.iter().all(|failure| failure.name != DISCOVERY) {
            results.tests = self.run_tests(&toolchain)?;
            failures.extend(results.tests.iter().flat_map(|tests| tests.worse_than(expected.tests.as_ref(), &sources)));
        } else {
            results.tests = expected.tests;
        }

        if failures.is_empty() {
            self.state.expected = results.clone();
            self.state.legs[self.state.position].results = Some(results);
            return Ok(());
        }
        let report = self.open.audit(leg.target(), &self.control)?;
        self.state.rejected = Some(results);
        self.state.save(&self.scratch)?;
        let root = self.root();
        let upgrade = self.open.upgrade(leg.target())?;
        let evidence =
            Evidence { kb: &self.open.kb, report: &report, upgrade: &upgrade, sources: &sources, root: &root };
        Err(Stop(format!("{} newly failed.\n\n{}", counted(failures.len(), "check"), evidence.explain(&failures))))
    }
}
