//! Secrets in the code stay out of everything that quotes it.

use serde_json::json;

use crate::{client::Client, support::App};

const CODE: &str = "<?php
Http::withBasicAuth('admin', 'HIDDEN')->get(now()->diffInDays($b));
notify('https://discord.com/api/webhooks/1/HIDDEN', now()->diffInDays($b));
$user = [bcrypt('HIDDEN'), now()->diffInDays($b)];
connect('pgsql://root:a/HIDDEN@db/shop', now()->diffInDays($b));
Http::withDigestAuth(
    'admin',
    'HIDDEN')->get(now()->diffInDays($b));
";

#[test]
fn no_report_or_preview_shows_what_the_code_signs_in_with() {
    let app = App::on("10").with("app/a.php", CODE);
    let reports = ["text", "json", "markdown", "html", "sarif"]
        .map(|format| app.run(&["audit", "--all", "--format", format]).stdout);
    let rule = app.audit(&[])["findings"][0]["rule"].take();
    let edits = Client::start(app.path(), &[]).call("get_code_modification_suggestions", json!({"change": rule}));
    for text in reports.into_iter().chain([edits.to_string()]) {
        assert!(text.contains("diffInDays") && !text.contains("HIDDEN"), "{text}");
    }
}
