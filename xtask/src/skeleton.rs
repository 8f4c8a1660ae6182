//! Writes the keys, defaults and variables of the config files that a new app gets, for each Laravel version.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Result, anyhow};
use ascend::{
    kb::Index,
    project::{parse, workers},
    upgrade::{SettingHistory, settings_of},
};

use crate::git::Repository;

pub fn generate(mirrors: &Path, file: &Path) -> Result<()> {
    let repository = Repository::open(mirrors, "laravel/laravel")?;
    let releases = repository.releases()?;
    let mut histories: BTreeMap<String, SettingHistory> = BTreeMap::new();
    let mut has_used_master = false;
    for version in Index::built_in().laravel.iter().map(|laravel| laravel.lifetime.version) {
        // The version after the last one with a tag is still on `master`.
        let revision = match releases.iter().rfind(|(release, _)| version.contains(release)) {
            Some((_, tag)) => tag.as_str(),
            None if histories.is_empty() || std::mem::replace(&mut has_used_master, true) => continue,
            None => "master",
        };
        println!("Laravel {version}: {revision} of {}", repository.date(revision)?);
        let mut settings = BTreeMap::new();
        for (path, bytes) in repository.php_files(revision, &["config".to_owned()])? {
            let name = path.trim_start_matches("config/").trim_end_matches(".php").to_owned();
            let file = workers().install(|| parse(path, bytes)).map_err(|skipped| anyhow!("{skipped:?}"))?;
            settings.extend(settings_of(&name, &file));
        }
        settings.retain(|key, _| !key.starts_with("app.aliases") && key != "app.providers");
        histories.extend(
            settings
                .keys()
                .filter(|key| !histories.contains_key(*key))
                .map(|key| (key.clone(), SettingHistory::new()))
                .collect::<Vec<_>>(),
        );
        for (key, history) in &mut histories {
            let setting = settings.remove(key);
            if history.values().next_back() != Some(&setting) {
                history.insert(version, setting);
            }
        }
    }
    let line = |(key, history)| Ok(format!("{}:{}", serde_json::to_string(key)?, serde_json::to_string(history)?));
    let lines = histories.iter().map(line).collect::<Result<Vec<_>>>()?;
    Ok(fs::write(file, format!("{{\n{}\n}}\n", lines.join(",\n")))?)
}
