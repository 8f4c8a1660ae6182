//! A package leaves `composer.json` only with its last use.

use serde_json::json;

use crate::support::App;

#[test]
fn a_package_stays_while_the_code_uses_it() {
    let html = json!({
        "name": "laravelcollective/html",
        "version": "v6.4.1",
        "require": {"illuminate/support": "^10.0"},
        "autoload": {"psr-4": {r"Collective\Html\": "src/"}},
    });
    let uses = [r"Collective\Html\HtmlServiceProvider::class", r"'Collective\Html\HtmlServiceProvider'", ""];
    for provider in uses {
        let app = App::empty()
            .with("composer.json", r#"{"require": {"laravel/framework": "^10.0", "laravelcollective/html": "^6.4"}}"#)
            .with(
                "composer.lock",
                json!({"packages": [{"name": "laravel/framework", "version": "v10.48.0"}, html]}).to_string(),
            )
            .with("config/app.php", format!("<?php return ['providers' => [{provider}]];"));
        assert_eq!(app.run(&["fix"]).code, 0);
        let manifest = std::fs::read_to_string(app.path().join("composer.json")).unwrap();
        assert_eq!(manifest.contains("laravelcollective/html"), !provider.is_empty(), "{provider}: {manifest}");
    }
}
