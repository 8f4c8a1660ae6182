//! What search, `explain` and the guide tools say about packages.

use serde_json::{Value, json};

use crate::{search::call, support::App};

fn search(query: &str) -> Value {
    call(&App::empty(), "search_upgrade_docs", json!({"query": query}))["data"].take()
}

#[test]
fn a_message_of_an_unknown_package_is_named_as_such_and_ranks_nothing() {
    let rows = [
        ("Call to undefined method Spatie\\Sitemap\\Tags\\Url::make()", json!("spatie/laravel-sitemap")),
        ("Class \"Acme\\Billing\\Environment\" not found", Value::Null),
        ("Declaration of App\\Feed::render() must be compatible with Acme\\Feeds\\Base::render(): string", Value::Null),
        ("Undefined array key \"locale\" in /srv/vendor/acme/locales/src/Router.php:12", json!("acme/locales")),
    ];
    for (message, package) in rows {
        let found = search(message);
        assert!(found["unknown_package"]["message"].as_str().unwrap().contains("--with"), "{found}");
        assert_eq!((&found["unknown_package"]["package"], &found["results"]), (&package, &json!([])), "{message}");
    }
    let shown = App::empty().run(&["search", "Class \"Acme\\Billing\\Environment\" not found"]);
    assert!(shown.code == 1 && shown.stdout.contains("belongs to no package"), "{}", shown.stdout);
}

#[test]
fn what_php_or_laravel_causes_is_found_wherever_it_is_raised() {
    let of_php = "Deprecated: Acme\\Tags\\Tag::find(): Implicitly marking parameter $type as nullable is deprecated, \
        the explicit nullable type must be used instead";
    assert_eq!(search(of_php)["results"][0]["release"], "PHP 8.4");
    let of_laravel = search("Call to undefined function Acme\\Tags\\str_slug() in /srv/vendor/acme/tags/src/Tag.php:9");
    assert!(of_laravel["results"].to_string().contains("string-array-helpers-removed"), "{of_laravel}");
    for known in ["Call to undefined method Illuminate\\Nowhere\\Thing::run()", "Class \"App\\User\" not found"] {
        assert_eq!(search(known)["unknown_package"], Value::Null, "{known}");
    }
}

#[test]
fn a_search_can_keep_to_a_package_or_one_of_its_majors() {
    let ask = |package| call(&App::empty(), "search_upgrade_docs", json!({"query": "client", "package": package}));
    let releases = |package| -> Vec<String> {
        let hits = ask(package)["data"]["results"].take();
        hits.as_array().unwrap().iter().map(|hit| hit["release"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(releases("Laravel/Passport:^13.0"), ["Passport 13"; 10]);
    assert!(releases("laravel/passport").iter().all(|release| release.starts_with("Passport ")));
    assert!(ask("laravel/pasport")["error"]["message"].as_str().unwrap().contains("`laravel/passport`"));
}

#[test]
fn the_guide_tool_takes_a_package_and_its_majors() {
    let ask = |from: &str, to: &str| {
        call(&App::empty(), "get_upgrade_guide", json!({"package": "intervention/image", "from": from, "to": to}))
    };
    let data = ask("2.7.2", "latest")["data"].take();
    assert_eq!((&data["from"], &data["to"], &data["majors"][1]["has_guide"]), (&json!("2"), &json!("4"), &json!(true)));
    assert_eq!(data["guide"][0]["id"], "intervention-image-3/overview");
    assert_eq!(ask("3", "4")["data"]["guide"][0]["id"], "intervention-image-4/overview");
    assert!(ask("4", "9")["warnings"].to_string().contains("ends at 4"));
    assert_eq!(ask("4", "3")["error"]["code"], "invalid_request");
    let shown = App::empty().run(&["explain", "spatie-permission-6"]).stdout;
    assert!(shown.contains("Spatie Permission 6") && shown.contains("permission-middleware-namespace"), "{shown}");
}
