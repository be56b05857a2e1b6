//! Whether an edit of a host's settings leaves the hook working.

use std::path::Path;

use serde_json::Value;

/// Keys, as JSON pointers, with the value that switches the hook off.
const SWITCHES: &[(&str, bool)] = &[
    ("/disableAllHooks", true),
    ("/allowManagedHooksOnly", true),
    ("/allow_managed_hooks_only", true),
    ("/hooksDisabled", true),
    ("/hooks/hooksDisabled", true),
    ("/hooksConfig/enabled", false),
    ("/features/hooks", false),
    ("/features/codex_hooks", false),
    ("/plugins/enabled", false),
    ("/plugins/entries/gateward/enabled", false),
];
/// Lists that switch off what they name.
const BLOCK_LISTS: &[&str] = &[
    "/hooksConfig/disabled",
    "/hooks/disabled",
    "/plugins/deny",
    "/plugins/disabled",
    "/disabledPlugins",
    "/extensions",
];
/// Variables with which the hook would read other settings.
const VARIABLES: &[&str] = &["/env/HOME", "/env/XDG_CONFIG_HOME", "/env/XDG_STATE_HOME"];

/// Completes "It would write FILE, and …". `after` is none when the new text can't be worked out.
pub fn harm(file: &Path, before: &str, after: Option<&str>, call: &str) -> Option<String> {
    let old = parse(file, before, true).unwrap_or_default();
    let entries = hook_entries(&old);
    let Some(after) = after else {
        let key = |pointer: &str| {
            pointer
                .rsplit('/')
                .next()
                .is_some_and(|key| key.contains("Hooks") && call.contains(key))
        };
        let at_stake = !entries.is_empty() || SWITCHES.iter().any(|(pointer, _)| key(pointer));
        return at_stake
            .then(|| "whether Gateward's hook still works after that can't be worked out".into());
    };
    // A host that took the file without comments may not take it with them.
    let lenient = parse(file, before, false).is_none() || file.ends_with("openclaw.json");
    let new = parse(file, after, lenient || entries.is_empty()).unwrap_or_default();
    let left = hook_entries(&new);
    if entries.iter().any(|entry| !left.contains(entry)) {
        return Some("so drop or change Gateward's hook".into());
    }
    let changed = |pointer: &str| {
        new.pointer(pointer)
            .filter(|&value| Some(value) != old.pointer(pointer))
    };
    let blocks = |data: &Value, pointer| data.pointer(pointer).is_some_and(mentions_gateward);
    let switch = SWITCHES
        .iter()
        .find(|(pointer, off)| changed(pointer).is_some_and(|value| value == off));
    let key = (switch.map(|(pointer, _)| pointer))
        .or_else(|| {
            BLOCK_LISTS
                .iter()
                .find(|pointer| blocks(&new, pointer) && !blocks(&old, pointer))
        })
        .or_else(|| VARIABLES.iter().find(|pointer| changed(pointer).is_some()))?;
    Some(format!(
        "so switch Gateward off through `{}`",
        key[1..].replace('/', ".")
    ))
}

fn parse(file: &Path, text: &str, with_comments: bool) -> Option<Value> {
    let text = text.trim_start_matches('\u{feff}');
    // Grok's list of disabled hooks is plain text.
    let Some(ending) = file.extension() else {
        return Some(serde_json::json!({"hooks": {"disabled": text.lines().collect::<Vec<_>>()}}));
    };
    match ending.to_str()? {
        "toml" => toml::from_str(text).ok(),
        "yaml" => yaml_serde::from_str(text).ok(),
        _ if with_comments => jsonc_parser::parse_to_serde_value(text, &Default::default()).ok(),
        _ => serde_json::from_str(text).ok(),
    }
}

/// Each of Gateward's entries with its event and matcher, wherever it stands among the other hooks.
fn hook_entries(data: &Value) -> Vec<(String, &Value)> {
    let mut entries = Vec::new();
    // Droid has its events at the top level.
    let hooks = if data.get("PreToolUse").is_some() {
        ""
    } else {
        "/hooks"
    };
    for pointer in [hooks, "/plugins/allow", "/plugins/enabled"] {
        if let Some(value) = data.pointer(pointer) {
            collect(value, pointer, &mut entries);
        }
    }
    // Codex records its trust in a hook by the hook's file and position.
    let trusted = data
        .pointer("/hooks/state")
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    entries.extend(
        trusted
            .filter(|(key, _)| key.contains("hooks.json"))
            .map(|(key, state)| (key.clone(), state)),
    );
    entries
}

fn collect<'a>(value: &'a Value, place: &str, entries: &mut Vec<(String, &'a Value)>) {
    match value {
        // Taking Gateward off such a list switches it on.
        _ if BLOCK_LISTS.contains(&place) => {}
        Value::Array(items) => items.iter().for_each(|item| collect(item, place, entries)),
        Value::Object(fields)
            if !fields
                .values()
                .any(|field| field.is_string() && mentions_gateward(field)) =>
        {
            let matcher = value["matcher"]
                .as_str()
                .filter(|matcher| !matches!(*matcher, "*" | ".*"))
                .unwrap_or_default();
            fields.iter().for_each(|(key, field)| {
                collect(field, &format!("{place}/{key}{matcher}"), entries)
            });
        }
        _ if mentions_gateward(value) => entries.push((place.into(), value)),
        _ => {}
    }
}

fn mentions_gateward(value: &Value) -> bool {
    value.to_string().contains("gateward")
}
