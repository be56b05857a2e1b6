//! What `install` and `uninstall` do to the user's files.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{HOOK_FILES, json_in, run, succeed, tree};
use crate::scene::{BINARY, Scene};

const CLAUDE: &str = "../.claude/settings.json";

/// Settings as people keep them: the host, the file, and its text. `mine` marks what the user wrote.
const SAMPLES: &[(&str, &str, &str)] = &[
    ("claude", ".claude/settings.json", ""),
    ("claude", ".claude/settings.json", "{}"),
    (
        "claude",
        ".claude/settings.json",
        "{\"zebra\":\"mine\",\"hooks\":{},\"apple\":\"mine\"}",
    ),
    ("claude", ".claude/settings.json", "// mine\n"),
    (
        "claude",
        ".claude/settings.json",
        "{\n\t// mine\n\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t\t{\"matcher\": \"Bash\", \"hooks\": [{\"command\": \"mine\"}]}, /* mine */\n\t\t],\n\t},\n}\n",
    ),
    (
        "cursor",
        ".cursor/hooks.json",
        "{\"version\": 1, \"hooks\": {\"stop\": [{\"command\": \"mine\"}]}}\n",
    ),
    (
        "grok",
        ".grok/config.toml",
        "# mine\nmodel = 'mine' # mine\n\n[mcp_servers.mine]\ncommand = \"mine\"",
    ),
    (
        "grok",
        ".grok/config.toml",
        "mcp_servers = { mine = { command = \"mine\" } }\n",
    ),
    ("hermes", ".hermes/config.yaml", "# mine"),
    (
        "hermes",
        ".hermes/config.yaml",
        "plugins:\n  enabled:\n  - mine # mine\n  disabled: []\n",
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "plugins:\n  enabled: []\nlast: mine\n",
    ),
    (
        "droid",
        ".factory/hooks.json",
        r#"{"Stop": [{"hooks": [{"command": "mine"}]}]}"#,
    ),
    (
        "droid",
        ".factory/hooks/hooks.json",
        r#"{"Stop": [{"hooks": [{"command": "mine"}]}]}"#,
    ),
    (
        "droid",
        ".factory/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}"#,
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "model: mine # mine\nhooks: {}\n\n# mine\nlast: mine",
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "---\nhooks:\n# mine\nlast: |\n  mine\n",
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "hooks:\n  pre_tool_call: [{command: mine, timeout: 3}]\nlast: mine\n",
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "hooks:\n  pre_tool_call:\n  - command: mine # mine\n\n# mine\nlast:\n- mine\n",
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "hooks:\n    # mine\n    pre_tool_call:\n        -   command: mine\n    post_tool_call: []\n",
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "first: &same {a: mine}\nhooks: null\nlast: *same # mine\n",
    ),
    (
        "openclaw",
        ".openclaw/openclaw.json",
        "{\n  // mine\n  agents: {name: 'mine'},\n}\n",
    ),
];

/// Each sample clean, and as Windows saves it.
fn scenes() -> impl Iterator<Item = (Scene, &'static str, String, String)> {
    SAMPLES.iter().flat_map(|&(host, file, text)| {
        [
            text.into(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ]
        .map(|text: String| {
            let scene = Scene::empty();
            guide(&scene);
            scene.write(&format!("../{file}"), &text);
            (scene, host, format!("../{file}"), text)
        })
    })
}

/// Sets a temperament that needs the MCP server on every host.
fn guide(scene: &Scene) {
    scene.write(
        "../.config/gateward/config.toml",
        "[delegation]\ntemperament = \"guided\"\n",
    );
}

fn read(scene: &Scene, file: &str) -> String {
    fs::read_to_string(scene.project.join(file)).unwrap()
}

#[test]
fn install_keeps_what_was_there_and_uninstall_gives_the_bytes_back() {
    for (scene, host, file, text) in scenes() {
        let before = tree(&scene.home);
        succeed(&scene, &format!("install {host}"));
        let installed = read(&scene, &file);
        assert!(installed.contains(BINARY), "{installed}");
        assert_eq!(
            installed.matches("mine").count(),
            text.matches("mine").count(),
            "{installed}"
        );
        assert_eq!(
            installed.starts_with('\u{feff}'),
            text.starts_with('\u{feff}')
        );
        assert!(
            !text.contains('\r') || !installed.replace("\r\n", "").contains('\n'),
            "{installed:?}"
        );

        assert!(
            succeed(&scene, &format!("install {host}")).contains("already installed"),
            "{installed}"
        );
        succeed(&scene, "uninstall");
        assert_eq!(tree(&scene.home), before);
    }
}

#[test]
fn uninstall_keeps_what_the_user_changed_since() {
    for (scene, host, file, _) in scenes().filter(|(.., text)| text.contains("mine")) {
        succeed(&scene, &format!("install {host}"));
        let changed = read(&scene, &file).replace("mine", "later");
        scene.write(&file, &changed);
        succeed(&scene, &format!("uninstall {host}"));
        let rest = read(&scene, &file);
        assert!(!rest.contains("gateward"), "{rest}");
        assert_eq!(
            rest.matches("later").count(),
            changed.matches("later").count(),
            "{changed}\nbecame\n{rest}"
        );
    }
}

#[test]
fn bare_install_takes_the_hosts_that_it_finds_and_names_the_steps_left() {
    let scene = Scene::empty();
    assert_eq!(run(&scene, "install").0, 2);
    scene.write("../.codex/config.toml", "");
    scene.write("../.cursor/argv.json", "{}");
    let before = tree(&scene.home);
    assert!(succeed(&scene, "install --dry-run").contains("hook codex"));
    assert_eq!(tree(&scene.home), before);

    let printed = succeed(&scene, "install");
    assert!(
        printed.contains("created ~/.codex/hooks.json") && printed.contains("/hooks and trust"),
        "{printed}"
    );
    let installed: Vec<_> = HOOK_FILES
        .iter()
        .filter(|(_, file)| scene.home.join(file).exists())
        .map(|(host, _)| *host)
        .collect();
    assert_eq!(installed, ["codex", "cursor"]);
    assert_eq!(
        read(&scene, "../.codex/config.toml"),
        "",
        "trust is the user's to give"
    );
}

#[test]
fn broken_settings_do_not_stand_in_the_way() {
    let scene = Scene::empty();
    scene.write("gateward.toml", "[rulez]\n");
    assert!(succeed(&scene, "install claude").contains("gateward.toml:1"));
    assert!(read(&scene, CLAUDE).contains(BINARY));
}

#[test]
fn nothing_stays_of_an_install_into_an_empty_home() {
    let scene = Scene::empty();
    let before = tree(&scene.home);
    succeed(
        &scene,
        &format!("install {}", HOOK_FILES.map(|(host, _)| host).join(" ")),
    );
    assert!(
        HOOK_FILES
            .iter()
            .all(|(_, file)| scene.home.join(file).exists())
    );
    succeed(&scene, "uninstall");
    assert_eq!(tree(&scene.home), before);
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let deep = "[".repeat(100_000);
    let cases = [
        (
            "claude",
            ".claude/settings.json",
            "{\n\"a\": 1\n\"b\": 2}",
            "line",
        ),
        ("claude", ".claude/settings.json", "[]", "not a map"),
        (
            "claude",
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": {}}}"#,
            "`hooks.PreToolUse` is not a list",
        ),
        (
            "claude",
            ".claude/settings.json",
            r#"{"hooks": {}, "hooks": {"Stop": []}}"#,
            "repeated",
        ),
        ("claude", ".claude/settings.json", &deep, "nest"),
        ("grok", ".grok/config.toml", "a = 1\nb = ", "line 2"),
        ("hermes", ".hermes/config.yaml", "a: [1\nb: 2", "line"),
        (
            "opencode",
            ".config/opencode/plugins/gateward.js",
            "// mine",
            "did not write",
        ),
    ];
    for (host, file, text, cause) in cases {
        let scene = Scene::empty();
        guide(&scene);
        scene.write(&format!("../{file}"), text);
        let before = tree(&scene.home);
        let (code, printed) = run(&scene, &format!("install {host}"));
        assert!(
            code == 2 && printed.contains(file) && printed.contains(cause),
            "{printed}"
        );
        succeed(&scene, "uninstall");
        assert_eq!(tree(&scene.home), before);
    }
}

#[test]
fn a_linked_private_file_stays_linked_and_private_and_is_not_copied() {
    let scene = Scene::empty();
    scene.write(
        "../dotfiles/claude.json",
        r#"{"env": {"TOKEN": "made-up-value"}}"#,
    );
    let (target, link) = (
        scene.home.join("dotfiles/claude.json"),
        scene.home.join(".claude/settings.json"),
    );
    fs::set_permissions(&target, Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(scene.home.join(".claude")).unwrap();
    symlink(&target, &link).unwrap();
    succeed(&scene, "install claude");
    assert!(link.is_symlink() && json_in(&target)["hooks"].is_object());
    assert_eq!(
        fs::metadata(&target).unwrap().permissions().mode() & 0o777,
        0o600
    );
    let receipts = json_in(&scene.home.join(".local/state/gateward/installs.v1.json"));
    let kept = receipts
        .as_object()
        .unwrap()
        .values()
        .flat_map(|receipt| receipt["replaced"].as_array().unwrap());
    assert_eq!(
        kept.map(|change| change[1].as_array().unwrap().len())
            .sum::<usize>(),
        0
    );
}

#[test]
fn an_entry_for_a_moved_binary_is_replaced_in_its_place() {
    let scene = Scene::empty();
    let group = |commands: &[&str]| json!({"hooks": commands.iter().map(|line| json!({"command": line})).collect::<Vec<_>>()});
    let (old, mine, alike) = (
        "'/old place/gateward' hook claude",
        "mine",
        "gateward-audit hook",
    );
    let hooks = json!({"PreToolUse": [group(&[old]), group(&[alike])], "PostToolUse": [group(&[mine, old])]});
    scene.write(CLAUDE, json!({"hooks": hooks}).to_string());
    succeed(&scene, "install claude");
    let hooks = &json_in(&scene.project.join(CLAUDE))["hooks"];
    assert_eq!(
        hooks["PreToolUse"][0]["hooks"][0]["command"],
        format!("{BINARY} hook claude")
    );
    assert_eq!(
        (&hooks["PreToolUse"][1], &hooks["PostToolUse"][0]),
        (&group(&[alike]), &group(&[mine]))
    );
    succeed(&scene, "uninstall claude");
    let rest = json!({"hooks": {"PreToolUse": [group(&[alike])], "PostToolUse": [group(&[mine])]}});
    assert_eq!(json_in(&scene.project.join(CLAUDE)), rest);
}

#[test]
fn the_mcp_server_comes_with_a_temperament_that_needs_it() {
    let scene = Scene::empty();
    succeed(&scene, "install claude");
    assert!(!scene.home.join(".claude.json").exists());
    guide(&scene);
    assert_eq!(run(&scene, "doctor").0, 1);
    succeed(&scene, "install claude");
    assert_eq!(
        json_in(&scene.home.join(".claude.json"))["mcpServers"]["gateward"],
        json!({"command": BINARY, "args": ["mcp"]})
    );
}
