//! The scripts that Gateward writes: a project's launcher and the JavaScript plugins.

use std::path::PathBuf;

use gateward_model::Host;

use super::piece::{Content, Piece};
use super::site::{LAUNCHER, Site, quote};
use crate::refusal;

const MISSING_BINARY: &str = "Gateward stopped this call: the project's hook needs the gateward binary, which is not \
    installed. Until it is, only set-up commands run. Gateward's README says how to install it; in a clone of \
    Gateward, run: cargo install --locked --path .";

const COMMAND_DECLARATION: &str = "const COMMAND = ";

pub fn launcher(site: &Site) -> Piece {
    let reply = |host: &Host| {
        let json = refusal(Some(*host), "@")
            .stdout
            .replace('@', r#"'"$reason"'"#);
        format!("{host}) echo '{json}' ;;")
    };
    let text = include_str!("../../assets/launcher.sh")
        .replace(
            "@REPLIES@) ;;",
            &Host::ALL.iter().map(reply).collect::<Vec<_>>().join("\n"),
        )
        .replace("@REASON@", &quote(MISSING_BINARY));
    Piece {
        path: site.project.root.join(LAUNCHER),
        content: Content::Text(text),
    }
}

/// One file that holds the host's half of a plugin and the half that all plugins share.
pub fn plugin(path: PathBuf, (site, host): (&Site, Host), source: &str) -> Piece {
    let command = serde_json::Value::from(site.arguments(host));
    let shared = include_str!("../../assets/carry.js")
        // OpenCode takes every export for a plugin.
        .replace("export async function", "async function")
        .replace(r#"["gateward", "hook"]"#, &command.to_string());
    Piece {
        path,
        content: Content::Text(source.replacen(
            "import { carry } from \"./carry.js\";\n",
            &shared,
            1,
        )),
    }
}

/// The program that an installed plugin runs.
pub fn program_in(plugin: &str) -> Option<String> {
    let declared = plugin
        .lines()
        .find_map(|line| line.strip_prefix(COMMAND_DECLARATION)?.strip_suffix(';'))?;
    serde_json::from_str::<Vec<String>>(declared)
        .ok()?
        .into_iter()
        .next()
}
