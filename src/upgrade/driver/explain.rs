//! Says what a failure means: its message, its place in the app, and the rule and findings behind it.

use std::{fmt::Write, sync::LazyLock};

use regex::Regex;

use super::results::Failure;
use crate::{
    kb::{
        KnowledgeBase, Level, Rule,
        search::{Kind, Search},
    },
    packages::Upgrade,
    project::{Sources, redact},
    report::{Report, counted},
    scan::Finding,
};

const SHOWN_CAUSES: usize = 10;
const SHOWN_NAMES: usize = 5;
pub(super) const SHOWN_LINES: usize = 14;
const LINE_LENGTH: usize = 300;

pub(super) struct Evidence<'a> {
    pub kb: &'a KnowledgeBase,
    /// Of the step, against what is installed.
    pub report: &'a Report,
    pub upgrade: &'a Upgrade,
    pub sources: &'a Sources,
    pub root: &'a str,
}

struct Cause<'f> {
    message: String,
    /// How many more messages its rule has given.
    variants: usize,
    same: Vec<&'f Failure>,
    places: Vec<(String, u32)>,
    rule: Option<String>,
}

pub(super) fn cut(line: &str) -> String {
    let line = redact(line.trim());
    let end = line.floor_char_boundary(LINE_LENGTH);
    format!("{}{}", &line[..end], if end < line.len() { "…" } else { "" })
}

/// The few lines of an output that say what went wrong.
pub(super) fn headline(output: &str) -> String {
    let is_noise = |line: &&str| {
        line.is_empty()
            || [
                "Deprecated:",
                "Deprecation Notice:",
                "PHP Deprecated:",
                "INFO ",
                "PHPUnit ",
                "Runtime:",
                "Configuration:",
            ]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let is_trace = |line: &&str| {
        ["Exception trace", "Stack trace", "at ", "#0 ", "/"].iter().any(|start| line.starts_with(start))
            || (line.contains(".php:") && !line.contains(' '))
    };
    let lines: Vec<&str> = output.lines().map(str::trim).filter(|line| !is_noise(line)).collect();
    let starts_cause = |line: &&str| {
        let first = line.split([' ', ':']).next().unwrap_or_default().trim_matches(['[', ']']);
        line.contains("Fatal error")
            || line.starts_with("There w")
            || first.ends_with("Exception")
            || first.ends_with("Error")
    };
    // A command that only ends badly says why at its end.
    let start = lines.iter().position(starts_cause).unwrap_or(if lines.iter().any(is_trace) {
        0
    } else {
        lines.len().saturating_sub(3)
    });
    let mut cause = lines[start..].iter().copied();
    let first = cause.next();
    let rest = cause.take_while(|line| !is_trace(line) && !line.contains("Fatal error")).take(2);
    cut(&first.into_iter().chain(rest).collect::<Vec<_>>().join(" "))
}

/// Failures with the same message stand together, the most common first. `root` is left out of the messages.
pub(super) fn by_cause<'f>(failures: &'f [Failure], root: &str) -> Vec<(String, Vec<&'f Failure>)> {
    let mut causes: Vec<(String, Vec<&Failure>)> = Vec::new();
    for failure in failures {
        let message = headline(&failure.output.replace(&format!("{root}/"), ""));
        match causes.iter_mut().find(|(known, _)| *known == message) {
            Some((_, same)) => same.push(failure),
            None => causes.push((message, vec![failure])),
        }
    }
    causes.sort_by_key(|(_, same)| std::cmp::Reverse(same.len()));
    causes
}

impl Evidence<'_> {
    /// The app's own lines in an output, in their order. A container has other folders above them.
    fn places(&self, output: &str) -> Vec<(String, u32)> {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"([^ \t\r\n"'(]+\.php)(?::|\(| on line )([0-9]+)"#).expect("the expression is valid")
        });
        let place = |found: regex::Captures| {
            let path = found[1].replace('\\', "/");
            let endings = std::iter::successors(Some(path.as_str()), |path| Some(path.split_once('/')?.1));
            let file = endings
                .take_while(|path| !path.starts_with("vendor/"))
                .find(|path| self.sources.file(path).is_some())?;
            Some((file.to_owned(), found[2].parse().ok()?))
        };
        let mut places: Vec<_> = self.first_mention(output).into_iter().collect();
        places.splice(0..0, PLACE.captures_iter(output).filter_map(place).chain(self.short_place(output)));
        places
    }

    /// While an app boots, Symfony writes only `In Shop.php line 4:`.
    fn short_place(&self, output: &str) -> Option<(String, u32)> {
        let heading = |line: &'_ str| {
            let (name, number) = line.trim().strip_prefix("In ")?.strip_suffix(':')?.split_once(" line ")?;
            Some((format!("/{name}"), number.parse().ok()?))
        };
        let (name, line) = output.lines().find_map(heading)?;
        let mut files = self.sources.files.iter().filter(|file| file.path.ends_with(&name));
        files.next().filter(|_| files.next().is_none()).map(|file| (file.path.clone(), line))
    }

    /// Where the app first writes a name that the message quotes: a missing provider, a route or a folder.
    fn first_mention(&self, output: &str) -> Option<(String, u32)> {
        let message = headline(output);
        let quoted: Vec<&str> = message.split(['"', '\'', '[', ']']).skip(1).step_by(2).collect();
        let names = quoted.into_iter().rev().filter(|name| name.contains(['\\', '.', '/']) && !name.contains(' '));
        let spelled = |name: &str| match name.contains('\\') {
            true => name.to_owned(),
            false => format!("'{}'", name.rsplit('/').next().unwrap_or(name)),
        };
        names.filter(|name| !name.ends_with("Exception")).map(spelled).find_map(|text| {
            // A route or a folder is used in many places, and declared where the app is set up.
            let sets_up = |path: &str| ["routes/", "config/", "Providers/"].iter().any(|folder| path.contains(folder));
            let mut files = self.sources.files.iter().filter(|file| text.contains('\\') || sets_up(&file.path));
            files.find_map(|file| Some((file.path.clone(), file.line_of(file.source.find(&text)? as u32))))
        })
    }

    fn alarms(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.report.findings.iter().filter(|finding| finding.level > Level::Note)
    }

    /// A finding on a line of the trace, else one about a symbol that the message names, else a rule of the step that
    /// quotes the message.
    fn rule_behind(&self, message: &str, places: &[(String, u32)]) -> Option<String> {
        let is_at = |finding: &&Finding, (file, line): &(String, u32)| {
            finding.file == *file && (finding.line..=finding.end_line).contains(line)
        };
        let on_trace = places.iter().take(3).find_map(|place| self.alarms().find(|finding| is_at(finding, place)));
        let names_symbol = |finding: &&Finding| {
            let name = finding
                .symbol
                .as_deref()
                .and_then(|symbol| symbol.trim_end_matches("()").rsplit([':', '\\', '$']).next());
            name.is_some_and(|name| message.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name))
        };
        let searched = || {
            let hits = self.kb.search(Search {
                query: message,
                version: None,
                package: None,
                kind: Some(Kind::BreakingChange),
                limit: 5,
            });
            let explains =
                |rule: &Rule| !rule.detection.api_model && self.upgrade.brings(rule) && quotes(rule, message);
            hits.results.into_iter().map(|hit| hit.id).find(|id| self.kb.rule(id).is_some_and(explains))
        };
        on_trace.or_else(|| self.alarms().find(names_symbol)).map(|finding| finding.rule.clone()).or_else(searched)
    }

    /// One rule often gives many messages, which differ in the name of a class. The most common stands for them.
    fn causes<'f>(&self, failures: &'f [Failure]) -> Vec<Cause<'f>> {
        let mut causes: Vec<Cause> = Vec::new();
        for (message, same) in by_cause(failures, self.root) {
            let places = self.places(&same[0].output);
            let rule = self.rule_behind(&message, &places);
            // A rule of the API model stands for any class or method that is gone.
            let is_specific =
                rule.as_ref().and_then(|id| self.kb.rule(id)).is_some_and(|rule| !rule.detection.api_model);
            match causes.iter_mut().find(|cause| is_specific && cause.rule == rule) {
                Some(cause) => {
                    cause.same.extend(same);
                    cause.variants += 1;
                }
                None => causes.push(Cause { message, variants: 0, same, places, rule }),
            }
        }
        causes
    }

    fn command_to_list(&self, rule: &str) -> String {
        let with: String = self.report.with.iter().map(|demand| format!(" --with {demand}")).collect();
        format!("ascend audit --from {} --to {}{with} --only {rule}", self.upgrade.from, self.upgrade.to)
    }

    pub fn explain(&self, failures: &[Failure]) -> String {
        let causes = self.causes(failures);
        let mut text = String::new();
        for Cause { message, variants, same, places, rule } in causes.iter().take(SHOWN_CAUSES) {
            let names = same.iter().map(|failure| failure.name.clone());
            let alike =
                (*variants > 0).then(|| format!(", and {} of the same cause", counted(*variants, "other message")));
            let alike = alike.unwrap_or_default();
            let _ = writeln!(text, "{message}{alike}\n  Fails: {}", listed(names.collect()));
            if let Some((file, line)) = places.first() {
                let _ = writeln!(text, "  At: {file}:{line}");
            } else if let Some(package) = package_in(&same[0].output) {
                let _ = writeln!(text, "  In the package: {package}");
            }
            if let Some(id) = rule {
                let rule = self.kb.rule(id);
                let _ =
                    writeln!(text, "  Rule: {id}{}", rule.map(|rule| format!(" ({})", rule.title)).unwrap_or_default());
                text.extend(rule.and_then(|rule| rule.advice.as_ref()).map(|advice| format!("  Advice: {advice}\n")));
                let found: Vec<String> = self.alarms().filter(|finding| finding.rule == *id).map(place_of).collect();
                let all = (found.len() > SHOWN_NAMES).then(|| format!("  All of them: {}\n", self.command_to_list(id)));
                text.extend((!found.is_empty()).then(|| format!("  Findings: {}\n", listed(found))));
                text.extend(all);
            }
            text.push('\n');
        }
        if causes.len() > SHOWN_CAUSES {
            let _ = writeln!(text, "And {}.\n", counted(causes.len() - SHOWN_CAUSES, "further cause"));
        }
        let is_shown = |finding: &Finding| {
            causes.iter().take(SHOWN_CAUSES).any(|cause| cause.rule.as_ref() == Some(&finding.rule))
        };
        let errors: Vec<&Finding> =
            self.alarms().filter(|finding| finding.level == Level::Error && !is_shown(finding)).collect();
        if !errors.is_empty() {
            let _ = writeln!(text, "The audit has {} that no failure was traced to:", counted(errors.len(), "error"));
            text.extend(
                errors
                    .iter()
                    .take(SHOWN_LINES)
                    .map(|error| format!("  {} {}: {}\n", place_of(error), error.rule, error.message)),
            );
        }
        text.trim_end().to_owned()
    }
}

pub(super) fn place_of(finding: &Finding) -> String {
    format!("{}:{}", finding.file, finding.line)
}

pub(super) fn listed(items: Vec<String>) -> String {
    let more = items.len().saturating_sub(SHOWN_NAMES);
    items[..items.len() - more].join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// Whether the message has most words of one of the rule's errors.
fn quotes(rule: &Rule, message: &str) -> bool {
    let words = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > 2)
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    let message = words(message);
    rule.errors.iter().map(|error| words(error)).any(|error| {
        error.len() > 2 && error.iter().filter(|word| message.contains(word)).count() * 5 >= error.len() * 4
    })
}

/// The first package in a trace that is not Laravel, or else Laravel.
fn package_in(output: &str) -> Option<String> {
    let packages =
        output.split("vendor/").skip(1).map(|path| path.splitn(3, '/').take(2).collect::<Vec<_>>().join("/"));
    let packages: Vec<String> = packages.filter(|name| crate::kb::packages::is_package_name(name)).collect();
    let is_plumbing = |name: &&String| {
        ["laravel/framework", "symfony/", "composer/", "phpunit/", "bin/"].iter().any(|start| name.starts_with(start))
    };
    packages.iter().find(|name| !is_plumbing(name)).or(packages.first()).cloned()
}
