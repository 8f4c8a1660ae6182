//! Sets a renamed variable under the name that the config reads, in `.env.example` and `phpunit.xml`.

use regex::{Captures, Regex};

use super::{Chore, Site, line_end};
use crate::{project::EnvNames, version::Series};

pub(super) const RULE: &str = "renamed-variables";

/// From this version on, the framework's own config file holds for an app that lacks it.
const BUILT_IN_CONFIG: Series = Series::major(11);

pub(super) fn add(site: &mut Site) {
    let mut files: Vec<(String, String)> =
        EnvNames::FILES.into_iter().filter_map(|path| Some((path.to_owned(), site.text(path)?))).collect();
    let (originals, mut renamed) = (files.clone(), Vec::new());
    for (config, old, new) in EnvNames::RENAMED {
        let path = format!("config/{config}.php");
        let sets_only_old =
            |(path, text): &(String, String)| EnvNames::sets(path, text, old) && !EnvNames::sets(path, text, new);
        let reads_only_new = || match site.text(&path) {
            Some(code) => code.contains(new) && !code.contains(old),
            None => {
                site.upgrade.to >= BUILT_IN_CONFIG && !site.exists(&path) && !site.code_mentions(&["useConfigPath"])
            }
        };
        if !files.iter().any(sets_only_old) || !reads_only_new() {
            continue;
        }
        let is_still_read =
            site.code_mentions(&[old]) || files.iter().any(|(_, text)| text.contains(&format!("${{{old}}}")));
        let setting = format!(
            r#"(?m)^[ \t]*(?:export +)?{old} *=[^\r\n]*|[ \t]*<(?:env|server)\b[^<>]*\bname\s*=\s*["']{old}["'][^<>]*/>"#
        );
        let setting = Regex::new(&setting).expect("the names are plain");
        for (_, text) in files.iter_mut().filter(|file| sets_only_old(file)) {
            let replace = |found: &Captures| {
                let kept = if is_still_read { format!("{}{}", &found[0], line_end(text)) } else { String::new() };
                kept + &found[0].replacen(old, new, 1)
            };
            *text = setting.replace_all(text, replace).into_owned();
        }
        renamed.push(format!("{old} to {new}"));
    }
    files.retain(|file| !originals.contains(file));
    if !files.is_empty() {
        let reason =
            format!("The config reads other names. Also rename {} in .env and on every server.", renamed.join(", "));
        let title = "Set renamed variables under their new names".to_owned();
        site.add(Chore { rule: RULE, title, reason, version: site.upgrade.to.min(BUILT_IN_CONFIG), files });
    }
}
