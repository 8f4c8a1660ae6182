//! The examples at the end of each command's `--help`. A test parses them.

pub const ASCEND: &str = "\
Examples:
  ascend audit                    What breaks on the next major of Laravel
  ascend audit --to 13            ... and on every step up to 13
  ascend audit -o upgrade.html    A report to hand around
  ascend plan                     The automatic fixes, as a diff
  ascend upgrade                  Carry it out, on a new branch
  ascend register                 Let your editor's agent use ascend

Each command's --help has more.";

pub const AUDIT: &str = "\
Examples:
  ascend audit                             What breaks on the next major
  ascend audit ../shop --to latest         Another app, all the way
  ascend audit --from 10 --to 11           Check a step after `composer update`
  ascend audit --only model-dates-removed  Every place of one change
  ascend audit --to 13 -o upgrade.html     A report to hand around
  ascend audit --write-baseline            Accept what is there today ...
  ascend audit --baseline                  ... and fail only on what is new

Exit codes: 0 nothing is in the way, 1 something is, 2 the audit failed.";

pub const OVERVIEW: &str = "\
Examples:
  ascend overview ~/clients                     Each app's next major
  ascend overview shop blog --to latest         These two, all the way
  ascend overview ~/clients -o overview.html    A page to hand around

Exit codes: 0 there is a row for each app, even for one that could not be audited; 2 there is none.";

pub const PLAN: &str = "\
Examples:
  ascend plan                             The fixes for the next major, as a diff
  ascend plan --to 11 --format json       ... with what is left, the risks and the hashes
  ascend plan --only model-dates-removed  The edits of one change";

pub const FIX: &str = "\
Examples:
  ascend fix                       Write the fixes for the next major
  ascend fix --to 11 --compatible  Only those that can ship before the upgrade
  ascend fix --plan FINGERPRINT    Only if they are still the ones that you reviewed

Exit codes: 0 the edits were written, or there were none; 2 they were not.";

pub const UPGRADE: &str = "\
Examples:
  ascend upgrade --to 12 --dry-run           The commits and commands that it would make
  ascend upgrade --to 12                     Every step up to 12, on a new branch
  ascend upgrade --with livewire/livewire:3  Move a package
  ascend upgrade --test 'make test'          Run the tests your way
  ascend upgrade --continue                  Go on after you have mended what stopped it

Exit codes: 0 it is done, 1 it has stopped for you, 2 it could not start.";

pub const SEARCH: &str = "\
Examples:
  ascend search 'Call to undefined function str_slug()'
  ascend search queue retry --version 8";

pub const EXPLAIN: &str = "\
Examples:
  ascend explain model-dates-removed
  ascend explain 'Lang::trans()'
  ascend explain laravel-11";

pub const MCP: &str = "\
Examples:
  ascend mcp                            Serve the app in this folder
  ascend mcp --root shop --root blog    Serve two apps";

pub const REGISTER: &str = "\
Examples:
  ascend register --dry-run             Show what would be written
  ascend register --client cursor       Set up one client
  ascend register --remove              Take the entries out again";

pub const CALL: &str = r#"Examples:
  ascend call analyze_current_version
  ascend call scan_breaking_changes '{"to": "12"}' --root ../shop"#;

pub const STATUS: &str = "\
Examples:
  ascend status                         What a server started here may do
  ascend status --json                  The same, for a script";

pub const CATALOG: &str = "\
Examples:
  ascend catalog openapi.yaml           Print the catalogue
  ascend catalog openapi.yaml --output  Write it where the server looks";

pub const KB: &str = "\
Examples:
  ascend kb check rules                 Test your team's own rules
  ascend audit --kb-path rules          Audit with them too";

pub const COMPLETIONS: &str = r#"Examples:
  echo 'eval "$(ascend completions bash)"' >> ~/.bashrc
  echo 'eval "$(ascend completions zsh)"' >> ~/.zshrc
  ascend completions fish > ~/.config/fish/completions/ascend.fish
  ascend completions powershell | Out-String | Invoke-Expression"#;
