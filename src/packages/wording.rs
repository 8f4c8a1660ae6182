//! The clauses of a verdict's reason.

use super::{
    Verdict,
    solver::Solution,
    target::{Obstacle, Target},
};
use crate::{
    api::Libraries,
    kb::packages::{Link, LinkKind, Listing},
};

/// `subject` names the release that has the obstacle.
pub(super) fn obstacle(subject: &str, obstacle: Obstacle, target: &Target, solution: &Solution) -> String {
    let laravel = target.laravel;
    let chosen =
        |name: &str| solution.choice(name).map_or(name.to_owned(), |choice| format!("{name} {}", choice.release.tag));
    match obstacle {
        Obstacle::Framework(link) => format!("{subject} {}, which excludes Laravel {laravel}", limit(link)),
        Obstacle::Library { own, framework } => {
            format!("{subject} {}, but Laravel {laravel} {} {}", limit(own), verb(framework), framework.constraint)
        }
        Obstacle::Php(link) => format!("{subject} {}, which excludes PHP {}", limit(link), target.php),
        Obstacle::Pinned(link) => format!("{subject} does not suit Laravel {laravel}, which {}", limit(link)),
        Obstacle::Absorbed => format!("Laravel {laravel} replaces it, and Composer cannot install both"),
        Obstacle::Demanded { by, link } => format!("{subject} does not suit {}, which {}", chosen(by), limit(link)),
        Obstacle::Outdated(link) => {
            format!("{subject} {}, but the upgrade takes {}", limit(link), chosen(link.package))
        }
        Obstacle::Dependency(name) => {
            format!("{subject} requires {}, which cannot be installed with Laravel {laravel}", chosen(name))
        }
    }
}

/// The subject for a package that `composer.json` requires and no lock file has.
pub(super) fn without_lock(constraint: &str) -> String {
    format!("`{constraint}` (no locked release)")
}

/// `is_listed` is false where only a constraint suggests that the release exists.
pub(super) fn suggestion(verdict: &Verdict, is_listed: bool) -> String {
    let suggested = verdict.suggested.as_deref().unwrap_or_default();
    let mut clause = if is_listed { format!("; {suggested} fits") } else { format!("; take {suggested} or later") };
    clause.extend(verdict.needs_php.map(|php| format!(" on PHP {php} or later")));
    if verdict.constraint_allows {
        clause += ", and composer.json already allows it";
    }
    if verdict.crosses_major {
        let is_modelled = Libraries::built_in().named(&verdict.name).is_some();
        clause += if is_modelled { " (a new major)" } else { " (a new major, whose own changes ascend does not scan)" };
    }
    clause
}

pub(super) fn none_known(listing: &Listing, target: &Target) -> String {
    if listing.releases.is_empty() {
        return "; a later release may fit, but ascend has no list of this package's releases".to_owned();
    }
    let doubt = match listing.has_gaps {
        _ if listing.as_of < target.released => format!(", before Laravel {} came out", target.laravel),
        true => ", from a list with gaps".to_owned(),
        false => String::new(),
    };
    format!("; later releases that fit: none known as of {}{doubt}", listing.as_of)
}

fn limit(link: Link) -> String {
    format!("{} {} {}", verb(link), link.package, link.constraint)
}

fn verb(link: Link) -> &'static str {
    if link.kind == LinkKind::Conflict { "conflicts with" } else { "requires" }
}
