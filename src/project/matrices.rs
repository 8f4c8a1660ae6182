//! The Laravel versions that a library's CI tests against.

use std::sync::LazyLock;

use regex::Regex;

use super::Project;
use crate::version::Series;

impl Project {
    /// The file and first line of each matrix that names Laravel versions, but not this one.
    pub fn matrices_without(&self, laravel: Series) -> Vec<(String, usize)> {
        let workflows = self.tooling_files().filter(|(path, _)| path.ends_with(".yml") || path.ends_with(".yaml"));
        let lacking = |(path, text): (String, String)| {
            let versions = laravel_versions(&text);
            let (line, _) = *versions.first()?;
            versions.iter().all(|(_, version)| *version != laravel).then_some((path, line))
        };
        workflows.filter_map(lacking).collect()
    }
}

/// Each with the line of its key, as in `laravel: [10.*, ^11.0]` or a list below `illuminate:`.
fn laravel_versions(text: &str) -> Vec<(usize, Series)> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(?-u:\b)(?:laravel|illuminate|framework)(?:[-_]?versions?)?[\x22']?[:=]( *\[[^\]]*\]?|[^,}]*)")
            .expect("it is valid")
    });
    let (mut versions, mut open_list) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split('#').next().unwrap_or_default().trim();
        let values = match KEY.captures(code) {
            Some(groups) => {
                open_list = groups[1].trim().is_empty().then_some(number);
                groups.get(1).map(|values| (number, values.as_str()))
            }
            None if code.is_empty() => None,
            None => {
                open_list = open_list.filter(|_| code.starts_with('-') && !code.contains(':'));
                open_list.map(|key_line| (key_line, code))
            }
        };
        let Some((key_line, values)) = values else { continue };
        let words = values.split(|c: char| !c.is_ascii_digit() && c != '.');
        versions
            .extend(words.filter_map(|word| Some((key_line, Series::parse_laravel(word.trim_end_matches('.')).ok()?))));
    }
    versions
}

#[test]
fn matrices_are_read_in_their_usual_spellings() {
    let text = "laravel: [9.*, '^10.0'] # 12\nphp: [8.1]\nilluminate:\n  - 11.x\n  - \"5.8.*\"\nos:\n  - 22.04\n\
                - { laravel: 8, php: 7.4 }\nrun: composer require laravel/framework:${{ matrix.laravel }}";
    let found: Vec<String> = laravel_versions(text).iter().map(|(line, version)| format!("{line}:{version}")).collect();
    assert_eq!(found, ["1:9", "1:10", "3:11", "3:5.8", "8:8"]);
}
