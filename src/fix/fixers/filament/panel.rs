//! Writes the provider of the admin panel that Filament 2 made by itself.

use std::fmt::Write;

use crate::{
    fix::{
        context::Place,
        draft::Draft,
        layout::{indent_at, mark_at, past_comment},
    },
    php::{Key, Kind},
};

const PATH: &str = "app/Providers/Filament/AdminPanelProvider.php";
const CLASS: &str = r"App\Providers\Filament\AdminPanelProvider";

/// A method of the panel, the keys of `config/filament.php` that give its arguments, and Filament 2's default for them.
/// The provider reads the keys, since their values may come from `env()`, which works only in a config file.
const SETTINGS: [(&str, &[&str], Option<&str>); 22] = [
    ("path", &["path"], Some("'admin'")),
    ("domain", &["domain"], None),
    ("homeUrl", &["home_url"], Some("'/'")),
    ("brandName", &["brand"], None),
    ("favicon", &["favicon"], None),
    ("darkMode", &["dark_mode"], Some("false")),
    ("maxContentWidth", &["layout.max_content_width"], None),
    ("sidebarCollapsibleOnDesktop", &["layout.sidebar.is_collapsible_on_desktop"], None),
    ("collapsibleNavigationGroups", &["layout.sidebar.groups.are_collapsible"], None),
    ("defaultAvatarProvider", &["default_avatar_provider"], None),
    ("databaseNotifications", &["database_notifications.enabled"], None),
    ("databaseNotificationsPolling", &["database_notifications.polling_interval"], None),
    ("authGuard", &["auth.guard"], Some("'web'")),
    ("login", &["auth.pages.login"], Some("")),
    (
        "discoverResources",
        &["resources.path", "resources.namespace"],
        Some(r"app_path('Filament/Resources'), 'App\\Filament\\Resources'"),
    ),
    ("resources", &["resources.register"], None),
    ("discoverPages", &["pages.path", "pages.namespace"], Some(r"app_path('Filament/Pages'), 'App\\Filament\\Pages'")),
    ("pages", &["pages.register"], Some(r"[\Filament\Pages\Dashboard::class]")),
    (
        "discoverWidgets",
        &["widgets.path", "widgets.namespace"],
        Some(r"app_path('Filament/Widgets'), 'App\\Filament\\Widgets'"),
    ),
    (
        "widgets",
        &["widgets.register"],
        Some(r"[\Filament\Widgets\AccountWidget::class, \Filament\Widgets\FilamentInfoWidget::class]"),
    ),
    ("middleware", &["middleware.base"], Some(MIDDLEWARE)),
    ("authMiddleware", &["middleware.auth"], Some(r"[\Filament\Http\Middleware\Authenticate::class]")),
];

const MIDDLEWARE: &str = r"[
                \Illuminate\Cookie\Middleware\EncryptCookies::class,
                \Illuminate\Cookie\Middleware\AddQueuedCookiesToResponse::class,
                \Illuminate\Session\Middleware\StartSession::class,
                \Illuminate\Session\Middleware\AuthenticateSession::class,
                \Illuminate\View\Middleware\ShareErrorsFromSession::class,
                \Illuminate\Foundation\Http\Middleware\VerifyCsrfToken::class,
                \Illuminate\Routing\Middleware\SubstituteBindings::class,
                \Filament\Http\Middleware\DispatchServingFilamentEvent::class,
            ]";

pub(in crate::fix::fixers) fn provider<'a>(draft: &mut Draft<'a>, Place { context, .. }: Place<'a, '_>) -> Option<()> {
    let app = context.app();
    let neighbour = app.class(const { Key::of(r"App\Providers\AppServiceProvider") })?;
    if neighbour.file.path != "app/Providers/AppServiceProvider.php" || context.file(PATH).is_some() {
        return None;
    }
    let listed = app.config("app.providers")?.all_named(neighbour.class.name.key).find_map(|name| name.parent())?;
    let (config, comma) = (listed.file, mark_at(listed.file, listed.span().end, ',')?);
    let root = if config.namespaces.is_empty() { "" } else { "\\" };
    let line = format!("\n{}{root}{CLASS}::class,", indent_at(config, listed.span().start));
    draft.insert(config, past_comment(config, comma + 1), line);

    let mut calls = String::new();
    let is_published = app.config("filament.path").is_some();
    for (method, keys, default) in SETTINGS {
        let values: Option<Vec<_>> = keys.iter().map(|key| app.config(&format!("filament.{key}"))).collect();
        let read = || keys.iter().map(|key| format!("config('filament.{key}')")).collect::<Vec<_>>().join(", ");
        let arguments = match values {
            Some(values) if values.iter().any(|value| value.kind() == Kind::Null) => None,
            Some(_) => Some(read()),
            None => default.map(str::to_owned),
        };
        if let Some(arguments) = arguments {
            let _ = write!(calls, "\n            ->{method}({arguments})");
        }
    }
    draft.written.push((PATH.to_owned(), source(&calls)));
    draft.review = Some(match is_published {
        true => {
            "The new provider reads `config/filament.php`, so move the settings before you publish that anew.".into()
        }
        false => "The new provider has Filament 2's defaults. Add what `FILAMENT_PATH` or the like changed.".into(),
    });
    Some(())
}

fn source(calls: &str) -> String {
    format!(
        r"<?php

namespace App\Providers\Filament;

use Filament\Panel;
use Filament\PanelProvider;

class AdminPanelProvider extends PanelProvider
{{
    public function panel(Panel $panel): Panel
    {{
        return $panel
            ->default()
            ->id('admin'){calls};
    }}
}}
"
    )
}
