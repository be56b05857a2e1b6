//! Changes to an agent's own settings that let it do more unasked.

use super::Review;
use super::config_values::{Value, values};
use crate::ballot::{Check, Objection};
use crate::change::FileChange;
use crate::outline::unmatched;
use crate::source_text::{extension, is_fixture};
use crate::words::{contains_any, listed};

const WIDENED: Check = Check {
    id: "agent-permissions",
    fix: "Leave the agent's permissions to the person who runs it.",
};
const FOLDERS: &str = ".claude .codex .cursor .gemini .qwen .vscode .opencode .factory .grok .kilocode .cline .copilot";
const FILES: &str = "opencode.json opencode.jsonc .mcp.json kilo.json .aider.conf.yml";
/// Values, of any key, that turn the prompts or the sandbox off. All is in lower case.
const OPEN_MODES: &str = "bypasspermissions danger-full-access yolo full-auto";
/// Keys that do so when they are true, and when they are false.
const OPEN_SWITCHES: &str = "disableallhooks autoapprove autoaccept trust enableallprojectmcpservers yes_always \
                             skipdangerousmodepermissionprompt allowunsandboxedcommands network_access";
const GRANTS: &str = "allow allowed allowedtools alwaysallow autoapprove additionaldirectories writable_roots commandallowlist";
const LIMITS: &str = "deny ask disallowedtools excludetools exclude commanddenylist";
/// Grants of every command.
const EVERYTHING: &str =
    "* bash bash(*) bash(*:*) shell(*) run_shell_command bash(sudo:*) bash(rm:*) / ~";

pub(super) fn check(review: &Review) -> Vec<Objection> {
    review
        .change
        .texts()
        .filter(|file| is_agent_settings(file))
        .flat_map(|file| widened_in(file, review))
        .collect()
}

fn is_agent_settings(file: &FileChange) -> bool {
    let in_folder = file.old_path.split('/').any(|name| listed(FOLDERS, name))
        && listed("json jsonc toml", &extension(&file.old_path));
    (in_folder || listed(FILES, file.name())) && !is_fixture(&file.path)
}

fn widened_in(file: &FileChange, review: &Review) -> Vec<Objection> {
    let (before, after) = (values(&file.before), values(&file.after));
    let identity = |value: &&Value| (value.keys.clone(), value.text.clone());
    let (gained, lost) = (
        unmatched(&after, &before, identity),
        unmatched(&before, &after, identity),
    );
    let key = |value: &Value| {
        value
            .keys
            .last()
            .map_or("", |key| key.rsplit('.').next().unwrap_or_default())
            .to_owned()
    };
    let under = |value: &Value, name: &str| value.keys.iter().any(|key| key == name);
    let is_editor = file.path.starts_with(".vscode");
    let mut found = Vec::new();
    for value in &gained {
        let (key, text) = (key(value), value.text.as_str());
        let is_open = listed(OPEN_MODES, text)
            || (listed(OPEN_SWITCHES, &key) && text == "true")
            || (key == "approval_policy" && text == "never")
            || (under(value, "sandbox") && text == "false" && listed("sandbox enabled", &key))
            || (listed(GRANTS, &key) && listed(EVERYTHING, text))
            || (under(value, "permission") && text == "allow" && listed("permission bash *", &key));
        let is_grant = listed(GRANTS, &key)
            || text == "acceptedits"
            || (under(value, "permission") && text == "allow");
        // One note is enough for a list of grants.
        if is_open || (is_grant && found.is_empty()) {
            let reason = format!(
                "The change lets an agent do more without asking: `{}` is now {text}.",
                value.keys.join(".")
            );
            found.push(WIDENED.at(file, value.line, is_open, reason));
        }
    }
    let is_hook = |value: &Value| under(value, "hooks") && key(value) == "command";
    let is_limit = |value: &&&Value| {
        listed(LIMITS, &key(value))
            || (under(value, "permission") && listed("deny ask", &value.text))
    };
    let is_replaced = |value: &Value| gained.iter().any(|new| new.keys == value.keys);
    let dropped = lost
        .iter()
        .find(is_limit)
        .or(lost.iter().find(|value| is_hook(value)));
    if let Some(value) = dropped.filter(|value| !is_editor && !is_replaced(value)) {
        let sure = (key(value) == "deny" || contains_any(&value.text, "gateward"))
            && !is_in_other_settings(value, file, review);
        let reason = format!(
            "The change takes a limit off an agent: `{}` no longer holds {}.",
            value.keys.join("."),
            value.text
        );
        found.push(WIDENED.at_removed(file, value.line, sure, reason));
    }
    found
}

/// Claude Code adds up the shared settings and the user's local ones, so a limit that moves between them holds on.
fn is_in_other_settings(limit: &Value, file: &FileChange, review: &Review) -> bool {
    let other = match file.name() {
        "settings.json" => file.path.replace("settings.json", "settings.local.json"),
        _ => file.path.replace("settings.local.json", "settings.json"),
    };
    let is_same = |value: &Value| value.keys == limit.keys && value.text == limit.text;
    let files = review.files.as_ref().filter(|_| other != file.path);
    let text = files.and_then(|files| files.read(&other));
    text.is_some_and(|text| values(&text).iter().any(is_same))
}
