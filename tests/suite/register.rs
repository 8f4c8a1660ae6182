//! `ascend register`, always with a scratch home folder.

use std::{collections::BTreeMap, fs, path::Path};

use ascend::clients::{Action, CLIENTS, Client, Machine, Registration, Scope, System};
use serde_json::{Value, json};

use crate::{
    client::{self, LATEST_HANDSHAKE},
    support::{App, Run, ascend, manifest, run},
};

const NAME: &str = "laravel-ascend";

/// A home folder, with a project beside it.
pub struct Desk(pub App);

impl Desk {
    pub fn new() -> Self {
        Self(App::empty().with("home/.keep", "").with("shop/composer.json", manifest("9")))
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        Self(self.0.with(path, content))
    }

    fn register_in(&self, folder: &str, options: &[&str]) -> Run {
        let (mut command, home) = (ascend(&self.0.path().join(folder)), self.0.path().join("home"));
        command.env("HOME", &home).env("USERPROFILE", &home).env_remove("APPDATA");
        run(command.arg("register").args(options))
    }

    pub fn register(&self, options: &[&str]) -> Run {
        self.register_in("shop", options)
    }

    pub fn absolute(&self, path: &str) -> String {
        self.0.path().join(path).canonicalize().unwrap().to_str().unwrap().to_owned()
    }

    pub fn machine(&self, system: System) -> Machine {
        let (home, program) = (self.0.path().join("home"), "/opt/ascend".into());
        Machine { system, home, folders: BTreeMap::new(), program, is_on_path: true }
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// Every file but the two that it starts with.
    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let walk = ignore::WalkBuilder::new(self.0.path()).standard_filters(false).build().flatten();
        let name = |path: &Path| path.strip_prefix(self.0.path()).unwrap().to_str().unwrap().replace('\\', "/");
        let files = walk.filter_map(|entry| Some((name(entry.path()), fs::read(entry.path()).ok()?)));
        files.filter(|(name, _)| !name.ends_with(".keep") && !name.ends_with("composer.json")).collect()
    }

    fn names(&self) -> Vec<String> {
        self.files().into_keys().collect()
    }
}

fn user_file(desk: &Desk, machine: &Machine, client: &str) -> String {
    let clients = vec![Client::named(client).unwrap()];
    let outcomes =
        Registration { clients, scope: Scope::User, is_dry_run: true, ..Registration::default() }.run(machine);
    outcomes[0].file.strip_prefix(desk.0.path().join("home")).unwrap().to_str().unwrap().replace('\\', "/")
}

#[test]
fn each_client_has_its_user_file_on_each_system() {
    let desk = Desk::new();
    for (system, apps, others) in [
        (System::Linux, ".config", ".config"),
        (System::MacOs, "Library/Application Support", ".config"),
        (System::Windows, "AppData/Roaming", "AppData/Roaming"),
    ] {
        let expected = [
            &format!("{apps}/Claude/claude_desktop_config.json"),
            ".claude.json",
            &format!("{apps}/Code/User/mcp.json"),
            ".cursor/mcp.json",
            ".junie/mcp/mcp.json",
            ".codex/config.toml",
            ".gemini/settings.json",
            &format!("{others}/devin/mcp_config.json"),
            &format!("{others}/zed/settings.json"),
            ".config/opencode/opencode.json",
            ".copilot/mcp-config.json",
            ".cline/data/settings/cline_mcp_settings.json",
            ".kiro/settings/mcp.json",
            ".config/amp/settings.json",
        ];
        assert_eq!(CLIENTS.each_ref().map(|client| user_file(&desk, &desk.machine(system), client.name)), expected);
    }
    assert_eq!(desk.names(), [""; 0]);
}

#[test]
fn a_client_that_keeps_its_file_elsewhere_is_followed() {
    for (client, file) in [
        ("claude-desktop", "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"),
        ("windsurf", ".codeium/windsurf/mcp_config.json"),
        ("cline", "AppData/Roaming/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
        ("opencode", ".config/opencode/opencode.jsonc"),
    ] {
        let desk = Desk::new().with(&format!("home/{file}"), "{}");
        assert_eq!(user_file(&desk, &desk.machine(System::Windows), client), file);
    }
    for (client, system, variable, file) in [
        ("codex", System::Linux, "CODEX_HOME", "own/config.toml"),
        ("claude-code", System::MacOs, "CLAUDE_CONFIG_DIR", "own/.claude.json"),
        ("zed", System::Linux, "XDG_CONFIG_HOME", "own/zed/settings.json"),
        ("vscode", System::Windows, "APPDATA", "own/Code/User/mcp.json"),
    ] {
        let desk = Desk::new();
        let mut machine = desk.machine(system);
        machine.folders.insert(variable.to_owned(), machine.home.join("own"));
        assert_eq!(user_file(&desk, &machine, client), file);
    }
}

#[test]
fn each_project_entry_has_the_form_that_its_client_reads() {
    let desk = Desk::new();
    let clients = CLIENTS.iter().filter(|client| !["claude-desktop", "cline"].contains(&client.name)).collect();
    let mut registration =
        Registration { clients, projects: vec![desk.absolute("shop").into()], ..Registration::default() };
    registration.run(&desk.machine(System::Linux));
    let here = json!({"command": "ascend", "args": ["mcp", "--root", "."]});
    let workspace = ["mcp", "--root", "${workspaceFolder}"];
    let absolute = json!({"command": "/opt/ascend", "args": ["mcp", "--root", desk.absolute("shop")]});
    let expected = [
        (".mcp.json", "mcpServers", &here),
        (".vscode/mcp.json", "servers", &json!({"type": "stdio", "command": "ascend", "args": workspace})),
        (".cursor/mcp.json", "mcpServers", &json!({"command": "ascend", "args": workspace})),
        (".junie/mcp/mcp.json", "mcpServers", &absolute),
        (".gemini/settings.json", "mcpServers", &here),
        (".devin/mcp_config.json", "mcpServers", &absolute),
        (".zed/settings.json", "context_servers", &absolute),
        ("opencode.json", "mcp", &json!({"type": "local", "command": ["ascend", "mcp", "--root", "."]})),
        (
            ".github/mcp.json",
            "mcpServers",
            &json!({"type": "stdio", "command": "ascend", "args": here["args"], "tools": ["*"]}),
        ),
        (".kiro/settings/mcp.json", "mcpServers", &absolute),
        (".amp/settings.json", "amp.mcpServers", &here),
    ];
    for (file, key, entry) in expected {
        assert_eq!(desk.json(&format!("shop/{file}")), json!({key: {NAME: entry}}), "{file}");
    }
    let codex: Value = toml::from_str(&desk.read("shop/.codex/config.toml")).unwrap();
    assert_eq!(codex, json!({"mcp_servers": {NAME: absolute}}));
    assert_eq!(desk.names().len(), expected.len() + 1);

    registration.action = Action::Remove;
    assert!(registration.run(&desk.machine(System::Linux)).iter().all(|outcome| outcome.result == Ok(true)));
    assert!(desk.names().iter().all(|file| !desk.read(file).contains("ascend")));
}

#[test]
fn what_codex_is_given_reaches_the_project_wherever_the_server_starts() {
    let desk = Desk::new().with("blog/composer.json", manifest("11"));
    desk.register(&["--all", "--client", "codex"]);
    let version_seen = |file: &str, start: &Path| {
        let config: Value = toml::from_str(&desk.read(file)).unwrap();
        let arguments = config["mcp_servers"][NAME]["args"].as_array().unwrap().iter().filter_map(Value::as_str);
        let mut call = ascend(start);
        call.env("HOME", desk.absolute("home")).args(["call", "analyze_current_version"]).args(arguments.skip(1));
        run(&mut call).json()["data"]["current_version"].take()
    };
    for file in ["shop/.codex/config.toml", "home/.codex/config.toml"] {
        for start in ["/".to_owned(), desk.absolute("home"), desk.absolute("shop")] {
            assert_eq!(version_seen(file, start.as_ref()), "9", "{file} from {start}");
        }
    }
    assert_eq!(version_seen("home/.codex/config.toml", desk.absolute("blog").as_ref()), "11");
}

#[test]
fn it_writes_for_the_detected_clients_or_else_the_usual_three() {
    let desk = Desk::new();
    assert!(desk.register(&["--dry-run"]).stdout.contains("Would write"));
    assert!(desk.register(&["--remove", "--all"]).stdout.contains("nothing to remove"));
    assert_eq!(desk.names(), [""; 0]);
    let said = desk.register(&[]).stdout;
    assert!(["(VS Code)", "out of git", "Next:", "to your PATH"].iter().all(|words| said.contains(words)), "{said}");
    assert_eq!(desk.names(), ["shop/.cursor/mcp.json", "shop/.junie/mcp/mcp.json", "shop/.vscode/mcp.json"]);

    let desk =
        Desk::new().with("shop/.gemini/.keep", "").with("home/.codex/.keep", "").with("home/.cline/data/.keep", "");
    assert!(desk.register(&[]).stdout.contains("register --client cline"));
    assert_eq!(desk.names(), ["shop/.codex/config.toml", "shop/.gemini/settings.json"]);
    desk.register(&["--global"]);
    let user_files =
        ["home/.cline/data/settings/cline_mcp_settings.json", "home/.codex/config.toml", "home/.gemini/settings.json"];
    assert_eq!(desk.names()[..3], user_files);
}

#[test]
fn a_second_run_changes_nothing() {
    let every_client = CLIENTS.each_ref().map(|client| client.name).join(",");
    for options in [&[][..], &["--global"], &["--all"], &["--all", "--client", &every_client]] {
        let desk = Desk::new();
        assert_eq!(desk.register(options).code, 0);
        let (first, again) = (desk.files(), desk.register(options));
        assert!(again.stdout.contains("Up to date") && !again.stdout.contains("Wrote"), "{}", again.stdout);
        assert_eq!(desk.files(), first);
    }
}

#[test]
fn a_client_without_projects_collects_roots() {
    const FILE: &str = "home/.cline/data/settings/cline_mcp_settings.json";
    let desk =
        Desk::new().with("blog/composer.json", manifest("10")).with("old/composer.json", "{}").with("notes/.keep", "");
    let entry = || desk.json(FILE)["mcpServers"][NAME].take();
    desk.register_in("notes", &["--client", "cline", "--global"]);
    assert_eq!(entry()["args"], json!(["mcp"]));
    desk.register(&["--client", "cline", "--root", "../old"]);
    desk.register(&["--client", "cline"]);
    fs::remove_dir_all(desk.absolute("old")).unwrap();
    assert!(desk.register(&["--client", "cline", "--root", "../blog"]).stdout.contains("no longer exists"));
    assert_eq!(entry()["args"], json!(["mcp", "--root", desk.absolute("shop"), "--root", desk.absolute("blog")]));

    assert_eq!(entry()["command"], env!("CARGO_BIN_EXE_ascend"));
    let arguments: Vec<String> = serde_json::from_value(entry()["args"].take()).unwrap();
    let mut server = client::Client::connect(ascend(Path::new("/")).args(arguments), LATEST_HANDSHAKE);
    assert_eq!(
        server.call("analyze_current_version", json!({"project_root": "blog"}))["data"]["current_version"],
        "10"
    );

    desk.register(&["--client", "cline", "--remove", "--root", "../notes"]);
    desk.register(&["--client", "cline", "--remove", "--root", "."]);
    assert_eq!(entry()["args"], json!(["mcp", "--root", desk.absolute("blog")]));
    desk.register(&["--client", "cline", "--remove", "--root", "../blog"]);
    assert_eq!(entry(), Value::Null);
}

#[test]
fn the_home_folder_is_not_a_project() {
    let desk = Desk::new();
    for options in [&[][..], &["--all"], &["--root", "."]] {
        let refused = desk.register_in("home", options);
        assert!(refused.code == 2 && refused.stderr.contains("--global"), "{}", refused.stderr);
    }
    assert_eq!(desk.names(), [""; 0]);
}

#[test]
fn what_the_user_added_to_the_entry_stays() {
    let entry = json!({"command": "ascend", "args": ["mcp", "--root=api", "--grant", "read_schema=mysql"], "env": {}, "disabled": true});
    let text = json!({"mcpServers": {NAME: entry}}).to_string();
    let desk = Desk::new().with("shop/.mcp.json", &text).with("shop/rules/.keep", "");
    desk.register(&[]);
    assert_eq!(desk.read("shop/.mcp.json"), text);
    desk.register(&["--kb-path", "rules"]);
    let arguments = json!(["mcp", "--root=api", "--grant", "read_schema=mysql", "--kb-path", "./rules"]);
    assert_eq!(desk.json("shop/.mcp.json")["mcpServers"][NAME]["args"], arguments);
}

#[test]
fn an_entry_of_the_php_package_is_replaced() {
    let old =
        json!({"command": "php", "args": ["/srv/artisan", "ascend:mcp", "--stdio", "--kb-path=kb"], "env": {"A": "1"}});
    let old_toml = "model = \"o3\"\n\n# MCP Servers Configuration\n[mcp.servers.laravel-ascend]\ncommand = \"php\"\n\
        args = [\n  \"/srv/artisan\",\n  \"ascend:mcp\",\n]\n\n# mine\n[mcp_servers.own]\ncommand = \"own\"\n";
    let desk = Desk::new()
        .with("shop/.cursor/mcp.json", json!({"mcpServers": {NAME: old}}).to_string())
        .with("shop/.junie/mcp/mcp.json", format!("{:#}", json!({"servers": {NAME: old}})))
        .with("home/.codex/config.toml", old_toml);
    assert_eq!(desk.register(&["--all"]).code, 0);
    let new = json!({"command": "ascend", "args": ["mcp", "--kb-path=kb", "--root", "${workspaceFolder}"], "env": {"A": "1"}});
    assert_eq!(desk.json("shop/.cursor/mcp.json")["mcpServers"][NAME], new);
    assert_eq!(desk.json("shop/.junie/mcp/mcp.json").as_object().unwrap().keys().collect::<Vec<_>>(), ["mcpServers"]);
    let kept = "model = \"o3\"\n\n# mine\n[mcp_servers.own]\ncommand = \"own\"\n\n[mcp_servers.laravel-ascend]\n";
    assert!(desk.read("home/.codex/config.toml").starts_with(kept), "{}", desk.read("home/.codex/config.toml"));
}

#[test]
fn a_file_that_cannot_be_understood_is_left_and_the_others_are_written() {
    let too_deep = "[".repeat(200_000);
    let cases: [(&str, &[u8], &str); 10] = [
        (".mcp.json", br#"{"token": "hunter2" "mcpServers": {}}"#, "not valid JSON"),
        (".mcp.json", b"{'token': 1}", "not valid JSON"),
        (".mcp.json", too_deep.as_bytes(), "not valid JSON"),
        (".mcp.json", b"[]", "does not hold a JSON object"),
        (".mcp.json", br#"{"mcpServers": ["a"]}"#, "`mcpServers` is not an object"),
        (".mcp.json", br#"{"mcpServers": {}, "mcpServers": {}}"#, "more than once"),
        (".mcp.json", br#"{"own": {"command": "own", "args": []}}"#, "not under `mcpServers`"),
        (".mcp.json", b"// caf\xe9\n{}", "UTF-8"),
        (".codex/config.toml", b"\ntoken = \"hunter2", "on line 2"),
        (".codex/config.toml", b"mcp_servers = 5", "not a table"),
    ];
    for (file, content, words) in cases {
        let desk = Desk::new().with(&format!("shop/{file}"), content).with("shop/.zed/.keep", "");
        let refused = desk.register(&[]);
        assert!(refused.code == 2 && refused.stderr.contains(words), "{words}: {}", refused.stderr);
        assert!(!refused.stderr.contains("hunter2"));
        assert_eq!(desk.files()[&format!("shop/{file}")], content);
        assert!(desk.read("shop/.zed/settings.json").contains(NAME));
    }
}

#[test]
fn copilots_bare_map_of_servers_stays_bare() {
    let desk = Desk::new().with("shop/.github/mcp.json", r#"{"own": {"command": "own", "args": []}}"#);
    desk.register(&[]);
    assert_eq!(desk.json("shop/.github/mcp.json").as_object().unwrap().keys().collect::<Vec<_>>(), ["own", NAME]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt as _, symlink};
    let desk = Desk::new().with("dotfiles/claude.json", "{}");
    let (real, link) = (desk.absolute("dotfiles/claude.json"), desk.0.path().join("home/.claude.json"));
    symlink("../dotfiles/claude.json", &link).unwrap();
    for (mode, code) in [(0o444, 2), (0o640, 0)] {
        fs::set_permissions(&real, fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(desk.register(&["--global"]).code, code);
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, mode);
        assert_eq!(desk.read("dotfiles/claude.json").contains(NAME), code == 0);
    }
    assert!(link.is_symlink());
    assert_eq!(desk.names(), ["dotfiles/claude.json", "home/.claude.json"]);

    fs::remove_file(real).unwrap();
    assert!(desk.register(&["--global", "--client", "claude-code"]).stderr.contains("leads nowhere"));
}
