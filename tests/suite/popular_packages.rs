//! Moves of the popular packages, on code as apps write it.

use std::fs;

use serde_json::json;

use crate::support::{App, places};

fn app(laravel: &str, packages: &[(&str, &str)]) -> App {
    let locked = [("laravel/framework", laravel)].into_iter().chain(packages.iter().copied());
    let require: serde_json::Map<_, _> =
        locked.clone().map(|(name, version)| (name.to_owned(), format!("^{version}").into())).collect();
    let lock = Vec::from_iter(locked.map(|(name, version)| json!({"name": name, "version": version})));
    App::empty()
        .with("composer.json", json!({"require": require}).to_string())
        .with("composer.lock", json!({"packages": lock}).to_string())
}

#[test]
fn a_conversion_is_reported_only_where_it_breaks() {
    let code = r"<?php
class Post extends Illuminate\Database\Eloquent\Model implements Spatie\MediaLibrary\HasMedia {
    use Spatie\MediaLibrary\InteractsWithMedia;
    public function registerMediaConversions(?Spatie\MediaLibrary\MediaCollections\Models\Media $media = null): void {
        $this->addMediaConversion('small')->width(100)->height(100)
            ->sharpen(10)->format('webp')->quality(80)->nonQueued();
        $this->addMediaConversion('square')
            ->fit(Spatie\Image\Manipulations::FIT_CROP, 300, 300)
            ->optimize()->performOnCollections('images');
    }
}";
    let app = app("10.48.0", &[("spatie/laravel-medialibrary", "10.15.0"), ("spatie/image", "2.2.7")]);
    app.write("Post.php", code);
    assert_eq!(places(&app.audit(&["--with", "spatie/laravel-medialibrary:11"])), ["Post.php:8"]);
}

#[test]
fn a_logged_model_is_moved_with_its_options() {
    let code = r"<?php
use Spatie\Activitylog\LogOptions;
use Spatie\Activitylog\Traits\LogsActivity;
class Post extends Illuminate\Database\Eloquent\Model {
    use LogsActivity;
    public function getActivitylogOptions(): LogOptions {
        return LogOptions::defaults()->logFillable()->logOnlyDirty()->dontSubmitEmptyLogs();
    }
}";
    let app = app("12.60.0", &[("spatie/laravel-activitylog", "4.12.3")]).with("Post.php", code);
    app.run(&["fix", "--with", "spatie/laravel-activitylog:5", "--php", "8.4"]);
    let fixed = fs::read_to_string(app.path().join("Post.php")).unwrap();
    for part in [r"Support\LogOptions;", r"Models\Concerns\LogsActivity;", "->logOnlyDirty()->dontLogEmptyChanges()"] {
        assert!(fixed.contains(part), "{fixed}");
    }
}

#[test]
fn a_change_that_the_next_major_undoes_is_not_reported_across_both() {
    let app = app("12.60.0", &[("intervention/image", "2.7.2")]);
    app.write("a.php", r"<?php function mirror(Intervention\Image\Image $image) { $image->flip(); }");
    assert_eq!(places(&app.audit(&["--with", "intervention/image:3"])), ["a.php:1"]);
    assert_eq!(places(&app.audit(&["--with", "intervention/image:4"])), [""; 0]);
}

#[test]
fn a_release_older_than_the_model_is_not_taken_to_be_removed() {
    let app = app("7.30.0", &[("spatie/laravel-activitylog", "2.8.4")]);
    app.write("a.php", r"<?php Spatie\Activitylog\Models\Activity::all();");
    assert_eq!(places(&app.audit(&["--from", "6", "--to", "7"])), [""; 0]);
}

#[test]
fn a_hook_that_is_chained_to_uses_runs_in_the_test_case() {
    let app = app("10.48.0", &[("pestphp/pest", "1.23.1"), ("phpunit/phpunit", "9.6.13")]);
    let code =
        r"<?php uses(PHPUnit\Framework\TestCase::class)->beforeEach(fn () => ray($this->getName()))->in(__DIR__);";
    app.write("tests/Pest.php", code);
    let data = app.audit(&["--with", "pestphp/pest:2", "--with", "phpunit/phpunit:10"]);
    assert_eq!(places(&data), ["tests/Pest.php:1"]);
}
