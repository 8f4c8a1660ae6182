//! Fixers: the edits that a rename or a template cannot express. A rule calls one with `"fixer": "name"`.

mod carbon;
mod dates;
mod dispatch;
mod factories;
mod laravel;
mod php;
mod properties;
mod proxies;
mod queries;
mod returns;
mod seeders;
mod signatures;
mod widening;

use std::{cell::OnceCell, collections::HashSet, rc::Rc};

use super::{context::Place, draft::Draft, moved_class};
use crate::{php::Node, scan::Clue};

/// What is worked out once for the whole project.
#[derive(Default)]
pub(super) struct Shared<'a> {
    factories: OnceCell<factories::Catalog<'a>>,
    /// Each `$dates` that a class with `$casts` of its own inherits.
    inherited_dates: OnceCell<HashSet<Node<'a>>>,
    seeders: OnceCell<Option<Rc<Draft<'a>>>>,
}

enum Fixer {
    Local(for<'a> fn(&mut Draft<'a>, Place<'a, '_>) -> Option<()>),
    /// One draft may serve many findings.
    ProjectWide(for<'a> fn(Place<'a, '_>) -> Option<Rc<Draft<'a>>>),
}

use Fixer::{Local, ProjectWide};

const FIXERS: &[(&str, Fixer)] = &[
    ("call-parent", Local(laravel::call_parent)),
    ("canonical-cast", Local(php::canonical_cast)),
    ("carbon-difference", Local(carbon::difference)),
    ("case-colon", Local(php::case_colon)),
    ("cast-to-int", Local(php::cast_to_int)),
    ("current-password", Local(laravel::current_password)),
    ("dates-to-casts", Local(dates::to_casts)),
    ("declare-property", Local(properties::declare)),
    ("disk-path", Local(laravel::disk_path)),
    ("dispatch-sync", Local(dispatch::in_place)),
    ("drop-default", Local(php::drop_default)),
    ("escape-directive", Local(laravel::escape_directive)),
    ("explicit-nullable", Local(php::explicit_nullable)),
    ("factory-classes", ProjectWide(factories::convert)),
    ("input-facade", Local(laravel::input_facade)),
    ("interpolation-braces", Local(php::interpolation_braces)),
    ("left-ternary", Local(php::left_ternary)),
    ("legacy-factories", Local(factories::require_legacy_package)),
    ("moved-class", Local(follow_class)),
    ("paginate-with-bootstrap", Local(laravel::paginate_with_bootstrap)),
    ("restate-modifiers", Local(queries::restate_modifiers)),
    ("seeder-namespace", ProjectWide(seeders::move_all)),
    ("signature", Local(signatures::align)),
    ("space-after-as", Local(laravel::space_after_as)),
    ("square-offset", Local(php::square_offset)),
    ("string-key-type", Local(laravel::string_key_type)),
    ("symfony-message", Local(laravel::symfony_message)),
    ("throwable-parameter", Local(widening::throwable_parameter)),
    ("trusted-proxies", Local(proxies::use_built_in)),
    ("unwrap-expression", Local(queries::unwrap_expression)),
];

pub(super) fn exists(name: &str) -> bool {
    named(name).is_some()
}

pub(super) fn is_project_wide(name: &str) -> bool {
    matches!(named(name), Some(ProjectWide(_)))
}

fn named(name: &str) -> Option<&'static Fixer> {
    FIXERS.iter().find(|(listed, _)| *listed == name).map(|(_, fixer)| fixer)
}

fn follow_class<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    let Clue::Successor(new) = &place.finding.site.clue else { return None };
    moved_class::rename(draft, place, new)
}

pub(super) fn run<'a>(name: &str, place: Place<'a, '_>) -> Option<Rc<Draft<'a>>> {
    match named(name)? {
        ProjectWide(fixer) => fixer(place),
        Local(fixer) => {
            let mut draft = place.draft();
            fixer(&mut draft, place)?;
            draft.finish()
        }
    }
}
