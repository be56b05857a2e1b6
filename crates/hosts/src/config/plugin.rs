//! The plugins that carry events to the binary, for the hosts that run no command themselves.

use std::path::PathBuf;

use gateward_model::Host;
use serde_json::Value;

use super::{Content, Piece, Site};

/// How the JavaScript and the Python plugins name the hook's command.
const COMMAND_DECLARATION: &str = "COMMAND = ";

/// One file that holds the host's half of a plugin and the half that all JavaScript plugins share.
pub fn javascript(path: PathBuf, site: &Site, host: Host, source: &str) -> Piece {
    // OpenCode takes every export for a plugin.
    let shared = include_str!("../../assets/carry.js")
        .replace("\nexport ", "\n")
        .replace(r#"HOST = "generic""#, &format!(r#"HOST = "{host}""#));
    let (_import, own) = source.split_once('\n').unwrap_or_default();
    script(path, site, host, &(shared + own))
}

pub fn script(path: PathBuf, site: &Site, host: Host, source: &str) -> Piece {
    let command = Value::from(site.arguments(host)).to_string();
    Piece {
        path,
        content: Content::Text(source.replacen(r#"["gateward", "hook"]"#, &command, 1)),
    }
}

/// The program that an installed plugin runs.
pub fn program_in(plugin: &str) -> Option<String> {
    let declared = plugin.lines().find_map(|line| {
        line.trim_start_matches("const ")
            .strip_prefix(COMMAND_DECLARATION)
    })?;
    serde_json::from_str::<Vec<String>>(declared.trim_end_matches(';'))
        .ok()?
        .into_iter()
        .next()
}
