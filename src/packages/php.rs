//! The order in which PHP and Laravel must move.

use serde::Serialize;

use super::Upgrade;
use crate::{
    api::PHP,
    kb::{Index, LaravelVersion, Support},
    project::{Composer, PhpPin},
    version::{Constraint, PackageVersion, Series},
};

/// Where an upgrade starts and ends.
#[derive(Debug, Clone, Copy)]
pub struct Route {
    pub from: Series,
    pub to: Series,
    pub php_before: Series,
    pub php: Series,
}

#[derive(Debug, Serialize)]
pub struct PhpPlan {
    /// `require.php` of `composer.json`.
    pub constraint: Option<PhpSetting>,
    /// `config.platform.php` of `composer.json`.
    pub platform: Option<PhpSetting>,
    /// The Laravel versions from the start to the target.
    pub stops: Vec<PhpStop>,
    /// What to do, in order. After each, the app is on a Laravel and a PHP that can be deployed.
    pub moves: Vec<Move>,
    /// Whether the target officially supports the chosen PHP.
    pub target_supports_php: bool,
    pub php_support: Option<Support>,
    pub php_security_fixes_until: Option<&'static str>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct PhpSetting {
    pub value: String,
    /// Whether it lets the app run on the chosen PHP.
    pub fits: bool,
}

#[derive(Debug, Serialize)]
pub struct PhpStop {
    #[serde(flatten)]
    pub laravel: &'static LaravelVersion,
    /// As of today.
    pub support: Support,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(tag = "move", rename_all = "snake_case")]
pub enum Move {
    Php { from: Series, to: Series, on_laravel: Series },
    Laravel { from: Series, to: Series, on_php: Series },
}

impl From<&Upgrade> for Route {
    fn from(upgrade: &Upgrade) -> Self {
        Self { from: upgrade.from, to: upgrade.to, php_before: upgrade.php_before, php: upgrade.php }
    }
}

impl Route {
    fn stops(self) -> Vec<&'static LaravelVersion> {
        let versions = Index::built_in().laravel.iter();
        versions.filter(|laravel| (self.from..=self.to).contains(&laravel.lifetime.version)).collect()
    }

    /// PHP moves only when the next Laravel needs it to, and then as far as the present one allows, so it moves seldom.
    pub fn moves(self) -> Vec<Move> {
        let (mut moves, mut php) = (Vec::new(), self.php_before.min(self.php));
        for pair in self.stops().windows(2) {
            let [from, to] = [pair[0], pair[1]].map(|laravel| laravel.lifetime.version);
            if php < pair[1].php.min {
                let next = self.php.min(pair[0].php.max).max(pair[1].php.min);
                moves.push(Move::Php { from: php, to: next, on_laravel: from });
                php = next;
            }
            moves.push(Move::Laravel { from, to, on_php: php });
        }
        moves.extend((php < self.php).then_some(Move::Php { from: php, to: self.php, on_laravel: self.to }));
        moves
    }
}

pub fn php_plan(composer: &Composer, route: Route) -> PhpPlan {
    let (index, php) = (Index::built_in(), route.php);
    let setting = |value: &str, fits| PhpSetting { value: value.to_owned(), fits };
    let allows_php = |text: &str| text.parse::<Constraint>().is_ok_and(|allowed| allowed.intersects(&php.constraint()));
    let is_php = |text: &str| text.parse::<PackageVersion>().is_ok_and(|version| php.contains(&version));
    let stop = |laravel: &'static LaravelVersion| PhpStop { laravel, support: laravel.lifetime.support_today() };
    PhpPlan {
        constraint: composer.requirement(PHP).map(|text| setting(text, allows_php(text))),
        platform: composer.manifest.platform_php().map(|text| setting(text, is_php(text))),
        stops: route.stops().into_iter().map(stop).collect(),
        moves: route.moves(),
        target_supports_php: index.laravel(route.to).is_some_and(|laravel| laravel.php.contains(php)),
        php_support: index.php(php).map(|lifetime| lifetime.support_today()),
        php_security_fixes_until: index.php(php).map(|lifetime| lifetime.security_fixes_until.as_str()),
    }
}

/// The pins, from [`Project::php_pins`](crate::project::Project::php_pins), that are older than the chosen PHP.
pub fn outdated_pins(mut pins: Vec<PhpPin>, php: Series) -> Vec<PhpPin> {
    pins.retain(|pin| pin.version < php);
    pins
}
