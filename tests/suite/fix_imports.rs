//! How fixes spell classes, and add and remove imports, in files of less usual shapes.

use crate::support::assert_fixed;

#[test]
fn a_moved_class_is_written_the_way_that_the_old_one_was() {
    assert_fixed(
        "6",
        "7",
        r"// file: app/rooted.php
<?php
-class A extends \Illuminate\Http\Resources\Json\Resource {}
+class A extends \Illuminate\Http\Resources\Json\JsonResource {}
// file: app/whole.php
<?php
-class B extends Illuminate\Http\Resources\Json\Resource {}
+class B extends Illuminate\Http\Resources\Json\JsonResource {}
// file: app/partial.php
<?php
namespace App;

-use Illuminate\Http\Resources\Json;
+use Illuminate\Http\Resources\Json\JsonResource;

-class C extends Json\Resource {}
+class C extends JsonResource {}
",
    );
}

#[test]
fn the_first_import_goes_below_the_files_heading_and_above_the_codes_own_comments() {
    assert_fixed(
        "5.8",
        "6",
        r"// file: app/headed.php
<?php

/* Licence */

+use Illuminate\Support\Str;
+
-str_slug($a);
+Str::slug($a);
// file: app/documented.php
<?php

+use Illuminate\Support\Str;
+
/** Makes a slug. */
-function slug($a) { return str_slug($a); }
+function slug($a) { return Str::slug($a); }
// The end.

// file: app/strict.php
<?php declare(strict_types=1); // always

+use Illuminate\Support\Str;
+
-str_slug($a);
+Str::slug($a);
// file: app/one_line.php
-<?php /* slug */ str_slug($a);
+<?php
+
+use Illuminate\Support\Str;
+ /* slug */ Str::slug($a);
",
    );
}

#[test]
fn an_import_serves_only_its_own_namespace() {
    assert_fixed(
        "5.8",
        "6",
        r"<?php
namespace A;
use Illuminate\Support\Str;
namespace B;
+
+use Illuminate\Support\Str;
+
-str_slug($a);
+Str::slug($a);
",
    );
}

#[test]
fn look_alikes_neither_keep_an_import_nor_pass_for_its_keyword() {
    assert_fixed(
        "9",
        "10",
        r"// file: app/names.php
<?php
namespace App;

-use Illuminate\Support\Facades\DB;
-
-\DB::select(DB::raw($DB . OLD_DB));
+\DB::select($DB . OLD_DB);
// file: app/keyword.php
<?php
namespace App;

-use Illuminate\Support\Facades\{Warehouse, useful, /* in use */ Auth, DB};
+use Illuminate\Support\Facades\{Warehouse, useful, /* in use */ Auth};

-\DB::select(DB::raw('a'));
+\DB::select('a');
",
    );
}

#[test]
fn imports_that_go_together_leave_no_gap_and_no_comma() {
    assert_fixed(
        "9",
        "10",
        r"// file: app/statements.php
<?php
namespace App;

-use Illuminate\Support\Facades\DB;
-use Illuminate\Database\Capsule\Manager;
-
-\DB::select(DB::raw('a') . Manager::raw('b'));
+\DB::select('a' . 'b');
// file: app/apart.php
<?php
-use Illuminate\Support\Facades\DB;
use Kept;
-use Illuminate\Database\Capsule\Manager;

-\DB::select(DB::raw('a') . Manager::raw('b'));
+\DB::select('a' . 'b');
// file: app/group.php
<?php
-use Illuminate\{Kept, Support\Facades\DB, Database\Capsule\Manager };
+use Illuminate\{Kept };

-\DB::select(DB::raw('a') . Manager::raw('b'));
+\DB::select('a' . 'b');
",
    );
}

#[test]
fn an_import_starts_at_its_keyword_and_not_at_a_word_like_it() {
    assert_fixed(
        "6",
        "7",
        r"<?php
namespace App;

-use Illuminate\Http\Resources\Json\Resource;
+use Illuminate\Http\Resources\Json\JsonResource;
use Lib\{Reuse, Users, /* use */ Zone};

-class A extends Resource {}
+class A extends JsonResource {}
// file: app/listed.php
<?php
-use Lib\Reuse, Lib\Users, Users, Illuminate\Http\Resources\Json\Resource;
+use Illuminate\Http\Resources\Json\JsonResource;
+use Lib\Reuse, Lib\Users, Users;

-class B extends Resource {}
+class B extends JsonResource {}
// file: app/commented.php
<?php
-use Lib\Zone /* use */, Illuminate\Http\Resources\Json\Resource;
+use Illuminate\Http\Resources\Json\JsonResource;
+use Lib\Zone /* use */;

-class C extends Resource {}
+class C extends JsonResource {}
",
    );
}

#[test]
fn the_first_import_goes_before_all_that_shares_the_tags_line() {
    assert_fixed(
        "5.8",
        "6",
        r"// file: app/tagged.php
-<?php /* why */ str_slug($a);
+<?php
+
+use Illuminate\Support\Str;
+ /* why */ Str::slug($a);
",
    );
}
