//! What every fix keeps: formatting, comments, side effects, line ends and encoding.

use ascend::fix::Selection;

use crate::support::{assert_fixed, fix, project, texts};

#[test]
fn an_import_takes_its_place_in_the_files_own_order() {
    assert_fixed(
        "5.8",
        "6",
        r"// file: app/ByName.php
<?php
namespace App;

use Illuminate\Http\Request;
+use Illuminate\Support\Str;
use Zebra; // striped

-str_slug($a);
+Str::slug($a);
// file: app/ByLength.php
<?php
namespace App;

use Zebra;
+use Illuminate\Support\Str;
use Illuminate\Database\Eloquent\Model;

-\STR_SLUG($a);
+Str::slug($a);
// file: app/None.php
<?php

namespace App;

+use Illuminate\Support\Arr;
+use Illuminate\Support\Str;
+
-str_slug(array_get($a, 'b'));
+Str::slug(Arr::get($a, 'b'));
// file: config/headed.php
<?php
/* Licence */
declare(strict_types=1);

+use Illuminate\Support\Str;
+
-return [str_slug($a)];
+return [Str::slug($a)];
",
    );
}

#[test]
fn a_class_is_named_in_full_where_it_cannot_be_imported() {
    assert_fixed(
        "5.8",
        "6",
        r"// file: app/Taken.php
<?php
namespace App;

-Str::own(str_slug($a));
+Str::own(\Illuminate\Support\Str::slug($a));
// file: app/Aliased.php
<?php
use Illuminate\Support\{Arr, Str as Text};

-str_slug($a);
+Text::slug($a);
// file: app/Braced.php
<?php
-namespace A { str_slug($a); }
+namespace A { \Illuminate\Support\Str::slug($a); }
// file: resources/views/page.blade.php
-<b>{{ str_limit($a, 3) }}</b> str_limit($a) {{-- str_limit($a) --}}
+<b>{{ \Illuminate\Support\Str::limit($a, 3) }}</b> str_limit($a) {{-- str_limit($a) --}}
",
    );
}

#[test]
fn an_import_goes_with_its_last_use() {
    assert_fixed(
        "9",
        "10",
        r"// file: app/a.php
<?php
namespace App;

-use Illuminate\Support\Facades\DB;
-
-\DB::select(DB::raw('a'));
+\DB::select('a');
// file: app/b.php
<?php
-use Illuminate\Support\Facades\{Auth, DB};
+use Illuminate\Support\Facades\{Auth};

-\DB::select(DB::raw('a'));
+\DB::select('a');
// file: app/c.php
<?php
use Illuminate\Support\Facades\DB;

/** @see DB */
-\DB::select(DB::raw('a'));
+\DB::select('a');
",
    );
}

#[test]
fn a_moved_class_changes_in_imports_docblocks_and_strings() {
    assert_fixed(
        "6",
        "7",
        r"<?php
namespace App;

-use Illuminate\Foundation\Testing\{Assert as Check, WithFaker};
-use Illuminate\Http\Resources\Json\Resource;
+use Illuminate\Foundation\Testing\{WithFaker};
+use Illuminate\Http\Resources\Json\JsonResource;
+use Illuminate\Testing\Assert as Check;

/**
 * A Resource of ours.
- * @mixin Resource
+ * @mixin JsonResource
 */
-class Order extends Resource {}
+class Order extends JsonResource {}
Check::assertTrue(true);
-app('Illuminate\\Foundation\\Testing\\TestResponse');
+app('Illuminate\\Testing\\TestResponse');
",
    );
}

#[test]
fn no_comment_or_side_effect_is_lost() {
    assert_fixed(
        "9",
        "10",
        r"<?php
DB::select(DB::raw(/* why */ 'a'));
DB::select(DB::raw(/** why */ 'a'));
DB::select(connect()->raw('a'));
Notification::assertTimesSent(next($counts), next($classes));
Notification::assertTimesSent(2, /* which */ A::class);
-Notification::assertTimesSent(($a + 1), make());
+Notification::assertSentTimes(make(), ($a + 1));
-redirect()->home( // stays
+redirect()->route('home' // stays
);
",
    );
    assert_fixed(
        "6",
        "7",
        r"<?php
new \Illuminate\Http\UploadedFile($path, 'a', 'b', $size++, null, true);
new \Illuminate\Http\UploadedFile(
    $path, // where
    'a',
    'b',
-    55,
    null,
    true
);
",
    );
    assert_fixed(
        "10",
        "11",
        r#"// file: composer.json
{"require": {"laravel/framework": "^10.0", "laravel/sanctum": "^3.0"}}
// file: app/a.php
<?php
if ($a) \Laravel\Sanctum\Sanctum::ignoreMigrations();
else echo 1;
-\Laravel\Sanctum\Sanctum::ignoreMigrations(); // ours are published
+// ours are published
"#,
    );
}

#[test]
fn a_guess_or_a_broken_file_is_left_alone() {
    let proposal = assert_fixed("10", "11", "<?php\necho $unknown->diffInDays($b);");
    assert_eq!(proposal.remaining.findings.iter().map(|left| left.fixable).collect::<Vec<_>>(), [false]);
    let proposal = assert_fixed("5.8", "6", "<?php\nstr_slug($a);\nfunction (");
    assert!(proposal.risks.iter().any(|risk| risk.kind == "not_read"));
    assert_fixed("5.8", "6", "<?php\nstr_slug($a); // ascend-ignore string-array-helpers-removed");
}

#[test]
fn line_ends_and_bytes_that_are_not_utf8_stay() {
    let model = |body: &[u8]| {
        [
            b"\xef\xbb\xbf<?php\r\n// caf\xe9\r\nclass A extends \\Illuminate\\Database\\Eloquent\\Model\r\n{\r\n",
            body,
            b"}",
        ]
        .concat()
    };
    let mut files = project("9", "");
    files.insert("app/A.php".to_owned(), model(b"\tprotected $dates = [\r\n\t\t'pay\xe9', // \xe0 \xf4\x8f\xbf\x80\r\n\t];\r\n\tprotected $casts = [\r\n\t\t'n' => 'int'\r\n\t];\r\n"));
    fix("9", "10", &mut files, &Selection::default());
    let expected = model(b"\tprotected $casts = [\r\n\t\t'n' => 'int',\r\n\t\t'pay\xe9' => 'datetime', // \xe0 \xf4\x8f\xbf\x80\r\n\t];\r\n");
    assert_eq!(files["app/A.php"].escape_ascii().to_string(), expected.escape_ascii().to_string());
}

#[test]
fn fixes_that_overlap_settle_in_one_run_across_majors() {
    assert_fixed(
        "5.8",
        "11",
        r"<?php

+use Illuminate\Support\Str;
+
-echo implode(explode(' ', str_limit($a{0}, now()->diffInDays($b))), ', ');
+echo implode(', ', explode(' ', Str::limit($a[0], (int) now()->diffInDays($b, true))));
-DB::select(DB::raw(str_slug($a)));
+DB::select(Str::slug($a));
",
    );
}

const KERNEL: &str = r"<?php
class Kernel extends \Illuminate\Foundation\Http\Kernel { protected $routeMiddleware = []; }
DB::select(DB::raw('a'));
$cors = \Fruitcake\Cors\HandleCors::class;
";

#[test]
fn an_optional_fix_is_made_only_when_it_is_named() {
    let mut files = project("9", KERNEL);
    fix("9", "10", &mut files, &Selection::of("route-middleware-renamed-aliases"));
    assert_eq!(files, project("9", &KERNEL.replace("routeMiddleware", "middlewareAliases")));
    let mut files = project("9", KERNEL);
    fix("9", "10", &mut files, &Selection::default());
    assert!(texts(&files).contains("$routeMiddleware") && !texts(&files).contains("raw"));
}

#[test]
fn compatible_edits_leave_out_what_needs_the_target() {
    let mut files = project("8", KERNEL);
    let proposal = fix("8", "10", &mut files, &Selection { compatible: true, ..Selection::default() });
    assert_eq!(files, project("8", &KERNEL.replace("DB::raw('a')", "'a'")));
    assert!(proposal.remaining.findings.iter().any(|left| left.rule.contains("cors") && left.fixable));
}

#[test]
fn constraints_change_in_place_and_never_go_down() {
    let manifest = |php: &str, laravel: &str, more: &str| {
        format!(
            "\u{feff}{{\r\n\t\"name\" : \"a\\/é\",\r\n\t\"require\": {{\r\n\t\t\"php\": \"{php}\",\r\n\t\t\"laravel/framework\":\"{laravel}\",\r\n{more}\t\t\"zed/own\": \"*\"\r\n\t}}\r\n}}"
        )
    };
    let mut files = project("6", "Auth::routes();");
    files.insert("composer.json".to_owned(), manifest("^7.1", "^6.2", "").into_bytes());
    fix("6", "7", &mut files, &Selection::default());
    let upgraded = manifest("^7.2.5", "^7.0", "\t\t\"laravel/ui\": \"^2.0\",\r\n");
    assert_eq!(String::from_utf8_lossy(&files["composer.json"]), upgraded);
    assert!(fix("5.8", "6", &mut files, &Selection::default()).files.is_empty());
}
