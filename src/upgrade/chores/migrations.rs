//! Copies into the app the migrations that a package's next major no longer loads.
//!
//! They are taken from the release that is still installed, under their own names. Those are the names in production's
//! `migrations` table, so none runs twice. `vendor:publish` would give them new dates.

use super::{Chore, Site};
use crate::project::decode;

/// Each package with its rule, and the class that `ignoreMigrations()` is called on.
const PACKAGES: [(&str, &str, &str); 4] = [
    ("laravel/cashier", "cashier-migrations-not-loaded", "Cashier"),
    ("laravel/passport", "passport-migrations-not-loaded", "Passport"),
    ("laravel/sanctum", "sanctum-migrations-not-loaded", "Sanctum"),
    ("laravel/telescope", "telescope-migrations-not-loaded", "Telescope"),
];

pub fn is_rule(rule: &str) -> bool {
    PACKAGES.iter().any(|(_, known, _)| *known == rule)
}

pub(super) fn add(site: &mut Site) {
    for (package, rule, class) in PACKAGES {
        let Some(version) = site.asks_for(rule) else { continue };
        let (project, composer) = (&site.open.project, &site.open.project.composer);
        let provider = format!("{class}ServiceProvider.php");
        let loads_them =
            |(name, bytes): &(String, Vec<u8>)| *name == provider && decode(bytes).contains("loadMigrationsFrom");
        // Once the constraint is raised, an earlier `fix` may have deleted the call of `ignoreMigrations()`.
        let is_raised = || {
            let allowed =
                composer.requirement(package).and_then(|text| text.parse::<crate::version::Constraint>().ok());
            allowed.zip(composer.versions(package)).is_some_and(|(allowed, locked)| !allowed.intersects(&locked))
        };
        if !project.installed_files(package, "src").iter().any(loads_them)
            || is_raised()
            || site.code_mentions(&[class, "ignoreMigrations"])
        {
            continue;
        }
        let copy = |(name, bytes): (String, Vec<u8>)| {
            Some((format!("database/migrations/{name}"), String::from_utf8(bytes).ok()?))
        };
        let copies = project.installed_files(package, "database/migrations").into_iter().filter_map(copy);
        let files: Vec<_> = copies.filter(|(path, _)| !site.exists(path)).collect();
        if !files.is_empty() {
            let reason = format!(
                "The new {class} no longer loads its migrations. The copies keep their names, so a database that has run \
                 them does not run them again."
            );
            site.add(Chore { rule, title: format!("Copy {class}'s migrations into the app"), reason, version, files });
        }
    }
}
