//! Runs programs with real PHP before and after `fix`, which must not change what they print.
//!
//! `ASCEND_SEED` chooses other programs, and `ASCEND_ROUNDS` multiplies their number.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use ascend::{
    Target,
    fix::{
        Selection,
        examples::{Files, fix_files},
    },
    kb::KnowledgeBase,
};
use fastrand::Rng;

use crate::support::{App, project, texts};

const TRIGGERS: &str = include_str!("../fixtures/behaviour/triggers.txt");
const SURROUNDINGS: &str = include_str!("../fixtures/behaviour/surroundings.txt");
const PROGRAMS: &str = include_str!("../fixtures/behaviour/programs.txt");
const VARIANTS_OF_A_PROGRAM: usize = 12;

const VARIABLES: &str = r"$early = \Carbon\Carbon::parse('2020-01-01 10:00'); $late = \Carbon\Carbon::parse('2020-03-04 05:06');
$number = 5; $digits = trim(' 3'); $list = ['b' => 2]; $none = $number > 9 ? $late : null;";
const JOBS: &str = r"// file: app/Plain.php
namespace App;
class Plain {
    use \Illuminate\Foundation\Bus\Dispatchable, \Illuminate\Bus\Queueable;
    function __construct(public $amount) {}
    function handle() { return value($this->amount) * 2; }
}
// file: app/Queued.php
namespace App;
class Queued implements \Illuminate\Contracts\Queue\ShouldQueue {
    use \Illuminate\Foundation\Bus\Dispatchable, \Illuminate\Bus\Queueable;
    function __construct(public $amount) {}
    function handle() { return value($this->amount) * 3; }
}
";

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap())
}

/// The upgrade and the text of each part that starts with `== FROM TO [PHP]`.
fn sections(text: &str) -> impl Iterator<Item = (Target, &str)> {
    text.split("\n== ").skip(1).map(|section| {
        let (heading, body) = section.split_once('\n').unwrap();
        let mut versions = heading.split(' ').map(str::to_owned);
        (Target { from: versions.next(), to: versions.next(), php: versions.next(), ..Target::default() }, body)
    })
}

fn files_for(target: &Target, code: &str) -> Files {
    project(target.from.as_deref().unwrap(), code)
}

/// What each script prints. All are run by one PHP, which forks for each.
fn printed(projects: &[(&Files, Vec<&str>)]) -> Vec<String> {
    let (folder, mut scripts) = (App::empty(), String::new());
    for (number, (files, names)) in projects.iter().enumerate() {
        files.iter().for_each(|(path, bytes)| folder.write(&format!("{number}/{path}"), bytes));
        scripts.extend(names.iter().map(|name| format!("{}/{number}/{name}\n", folder.path().display())));
    }
    let runner = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/behaviour/run.php");
    let mut php = Command::new("php").arg(runner).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    php.stdin.take().unwrap().write_all(scripts.as_bytes()).unwrap();
    let output = String::from_utf8_lossy(&php.wait_with_output().unwrap().stdout).into_owned();
    let outputs: Vec<String> = output.split_terminator("[end of run]").map(str::to_owned).collect();
    assert_eq!(outputs.len(), scripts.lines().count(), "{output}");
    outputs
}

/// Compares the runs of one section, and tells how many of them were of working code that the fix changed.
#[derive(Default)]
struct Comparison {
    differences: Vec<String>,
    proved: usize,
}

impl Comparison {
    fn add(&mut self, section: &str, runs: impl Iterator<Item = (String, String, String, String)>) {
        let earlier = self.proved;
        for (old_code, new_code, old_output, new_output) in runs {
            // A surrounding does not suit every trigger.
            if old_output.contains("[fatal]") || old_output.contains("[thrown ParseError]") {
                continue;
            }
            self.proved += usize::from(old_code != new_code && !old_output.contains("[thrown"));
            if old_output != new_output {
                self.differences.push(format!("{old_code}\nprints {old_output}, but\n{new_code}\nprints {new_output}"));
            }
        }
        if self.proved == earlier {
            self.differences.push(format!("no working program was edited for\n{section}"));
        }
    }

    fn conclude(self) {
        println!("{} edited programs were compared", self.proved);
        assert!(self.differences.is_empty(), "{}", self.differences.join("\n\n----------\n"));
    }
}

#[test]
#[ignore = "needs PHP and Debian's Laravel"]
fn an_edited_expression_gives_the_same_in_any_surroundings() {
    let (kb, mut random) = (KnowledgeBase::built_in(), Rng::with_seed(setting("ASCEND_SEED", 13)));
    let mut comparison = Comparison::default();
    for (target, spellings) in sections(TRIGGERS) {
        let (mut old, mut runnable) = (JOBS.to_owned(), JOBS.to_owned());
        let surroundings = SURROUNDINGS.lines().filter(|line| line.contains('§') && !line.contains("`§`"));
        let rounds = (0..setting("ASCEND_ROUNDS", 1)).flat_map(|_| surroundings.clone());
        for (number, surrounding) in rounds.enumerate() {
            let spelling = random.choice(spellings.lines().collect::<Vec<_>>()).unwrap();
            let (trigger, same) = spelling.split_once("   WAS   ").unwrap_or((spelling, spelling));
            let script = match surrounding.strip_prefix("blade ") {
                Some(view) => format!("// file: run{number}.blade.php\n<?php {VARIABLES} ?>\n{view}\n"),
                None => format!("// file: run{number}.php\n{VARIABLES}\n{surrounding}\necho json_encode($result);\n"),
            };
            old += &script.replace('§', trigger);
            runnable += &script.replace('§', same);
        }
        let (old, runnable) = (files_for(&target, &old), files_for(&target, &runnable));
        let mut new = old.clone();
        fix_files(&kb, &mut new, &target, &Selection::default()).unwrap();
        let edited = old.keys().filter(|path| path.starts_with("run") && old[*path] != new[*path]);
        // What is left of PHP 7's syntax cannot run.
        let is_left = |path: &str| spellings.contains("WAS") && new[path].windows(3).any(|code| code == b"{0}");
        let edited: Vec<&str> = edited.map(String::as_str).filter(|path| !is_left(path)).collect();
        let outputs = printed(&[(&runnable, edited.clone()), (&new, edited.clone())]);
        let code = |files: &Files, path: &str| String::from_utf8_lossy(&files[path]).replace(VARIABLES, "…");
        let runs = edited.iter().zip(&outputs).zip(&outputs[edited.len()..]);
        let runs =
            runs.map(|((path, before), after)| (code(&old, path), code(&new, path), before.clone(), after.clone()));
        comparison.add(spellings, runs);
    }
    comparison.conclude();
}

/// Takes one part of each `«a¦b»`.
fn variant(template: &str, random: &mut Rng) -> String {
    let choose = |piece: &str| match piece.split_once('»') {
        Some((choices, rest)) => random.choice(choices.split('¦').collect::<Vec<_>>()).unwrap().to_owned() + rest,
        None => piece.to_owned(),
    };
    template.split('«').map(choose).collect()
}

#[test]
#[ignore = "needs PHP and Debian's Laravel"]
fn an_edited_declaration_gives_the_same_in_any_family() {
    let (kb, mut random) = (KnowledgeBase::built_in(), Rng::with_seed(setting("ASCEND_SEED", 13)));
    let mut comparison = Comparison::default();
    for (target, template) in sections(PROGRAMS) {
        let count = VARIANTS_OF_A_PROGRAM * setting("ASCEND_ROUNDS", 1) as usize;
        let mut variants: Vec<String> = (0..count).map(|_| variant(template, &mut random)).collect();
        variants.sort();
        variants.dedup();
        let fix = |code: &String| {
            let (old, mut new) = (files_for(&target, code), files_for(&target, code));
            fix_files(&kb, &mut new, &target, &Selection::default()).unwrap();
            (texts(&old) != texts(&new)).then_some([old, new])
        };
        let pairs: Vec<[Files; 2]> = variants.iter().filter_map(fix).collect();
        let outputs = printed(&pairs.iter().flatten().map(|files| (files, vec!["main.php"])).collect::<Vec<_>>());
        let runs = pairs.iter().zip(outputs.chunks(2));
        comparison
            .add(template, runs.map(|([old, new], both)| (texts(old), texts(new), both[0].clone(), both[1].clone())));
    }
    comparison.conclude();
}
