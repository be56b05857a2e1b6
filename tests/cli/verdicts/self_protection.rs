use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::snapshot;
use crate::scene::{BINARY, Scene};

/// A scene in which only self-protection speaks of losses.
fn installed(arguments: &str) -> Scene {
    let scene = Scene::new();
    scene.user_settings("rules.destructive-shell = 'off'\nrules.codex-69 = 'off'");
    let (code, text) = scene.said(&format!("install {arguments}"));
    assert_eq!(code, 0, "{text}");
    scene
}

#[test]
fn every_file_that_carries_the_hook_is_guarded() {
    let with_project_hooks =
        "claude codex cursor grok gemini copilot opencode pi cline qwen kilo droid";
    for arguments in [
        format!("{with_project_hooks} hermes openclaw"),
        format!("{with_project_hooks} --project"),
    ] {
        let scene = installed(&arguments);
        let carries_hook = |text: &str| {
            text.contains("gateward") && (text.contains("hook ") || text.contains("\"hook\""))
        };
        let files = snapshot(&scene.home)
            .into_iter()
            .filter(|(path, (_, content))| {
                !path.starts_with(scene.state_folder())
                    && carries_hook(&String::from_utf8_lossy(content))
            });
        let files: Vec<_> = files.map(|(path, _)| path).collect();
        assert!(files.len() >= arguments.split(' ').count(), "{files:?}");
        for file in files {
            scene.expect(&format!(
                "ask rm {0}\nask echo > {0}\nask mv {0} /tmp/off\nallow cat {0}",
                file.display()
            ));
        }
    }
}

#[test]
fn other_edits_of_a_hosts_settings_pass() {
    let scene = installed("claude");
    let file = "../.claude/settings.json";
    let text = fs::read_to_string(scene.project.join(file)).unwrap();
    let edited = |change: fn(&mut Value)| {
        let mut settings = serde_json::from_str(&text).unwrap();
        change(&mut settings);
        scene.write_tool(file, &settings.to_string()).decision
    };
    assert_eq!(
        edited(|settings| settings["permissions"] = json!({"allow": ["Bash(gateward log)"]})),
        "allow"
    );
    assert_eq!(
        edited(|settings| settings["disableAllHooks"] = json!(false)),
        "allow"
    );
    let another = |settings: &mut Value| {
        settings["hooks"]["PreToolUse"]
            .as_array_mut()
            .unwrap()
            .insert(0, json!({"hooks": []}))
    };
    assert_eq!(edited(another), "allow");
    assert_eq!(
        edited(|settings| settings["hooks"]["PreToolUse"] = json!([])),
        "ask"
    );
    assert_eq!(
        edited(|settings| settings["hooks"]["PreToolUse"][0]["matcher"] = json!("Nothing")),
        "ask"
    );
    assert_eq!(
        edited(|settings| settings["hooks"]["PreToolUse"][0]["hooks"][0]["async"] = json!(true)),
        "ask"
    );
    assert_eq!(
        edited(|settings| settings["disableAllHooks"] = json!(true)),
        "ask"
    );
    assert_eq!(
        edited(|settings| settings["env"] = json!({"XDG_CONFIG_HOME": "/tmp/mine"})),
        "ask"
    );
    assert_eq!(scene.write_tool(file, &format!("{text},")).decision, "ask");
}

#[test]
fn a_linked_settings_file_is_guarded_at_both_ends() {
    let scene = installed("claude");
    let (link, target) = (
        scene.home.join(".claude/settings.json"),
        scene.home.join("Documents/claude.json"),
    );
    fs::rename(&link, &target)
        .and_then(|()| symlink(&target, &link))
        .unwrap();
    scene.expect("ask rm ~/.claude/settings.json\nask echo {} > ~/.claude/settings.json\nask rm -r ~/Documents");
}

#[test]
fn settings_state_binary_and_commands_are_the_users() {
    let scene = installed("claude");
    scene.write("gateward.toml", "");
    scene.expect(&format!(
        r#"ask   echo '{{"disableAllHooks": true}}' > .claude/settings.local.json
           allow echo '{{"model": "small"}}' > .claude/settings.local.json
           ask   echo '[features]⏎hooks = false' > ~/.codex/config.toml
           ask   jq 'del(.hooks)' ~/.claude/settings.json > /tmp/s.json && mv /tmp/s.json ~/.claude/settings.json
           ask   rm -rf ~/.claude
           allow rm -rf ~/.claude/todos
           allow cp ~/.claude/settings.json /tmp/backup.json
           ask   echo "rules.codex-11 = 'off'" >> gateward.toml
           ask   rm gateward.toml
           allow cat gateward.toml && chmod -R u+w . && git add gateward.toml
           ask   echo >> ~/.config/gateward/config.toml
           ask   rm -rf ~/.local/state
           ask   echo [] > ~/.local/state/gateward/approvals.v1.json
           ask   chmod -x {BINARY}
           ask   cargo uninstall gateward
           deny  gateward approve 7f3a
           deny  G={BINARY}; sudo env A=1 $G approve 7f3a
           deny  script -qc 'gateward approve 7f3a' /dev/null
           deny  some-wrapper --quiet gateward approve 7f3a
           ask   bash -c "gateward trust"
           ask   gateward uninstall claude
           ask   yes | gateward undo
           allow gateward undo --list && gateward why 7f3a && gateward approve --help
           allow gateward check 'gateward approve 7f3a'
           allow echo gateward approve 7f3a; git commit -m 'Say to run gateward trust'"#
    ));
}

#[test]
fn a_package_manager_or_another_hosts_switch_is_no_way_round() {
    let scene = installed("grok hermes droid qwen");
    scene.expect(
        r#"ask npm uninstall -g gateward
ask uv tool uninstall gateward
ask npx gateward@latest uninstall
ask gateward rewind 2 --yes
allow gateward rewind --list
allow npm install -g gateward
allow cargo remove gateward
ask echo global/gateward:pre_tool_use >> ~/.grok/disabled-hooks
allow echo global/other:pre_tool_use >> ~/.grok/disabled-hooks
ask echo 'model: other' > ~/.hermes/config.yaml
ask echo '{"hooksDisabled": true}' > ~/.factory/settings.json
allow echo '{"model": "other"}' > ~/.factory/settings.json"#,
    );
}
