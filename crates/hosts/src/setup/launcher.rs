//! The script that stands in for a missing binary in a project.

use gateward_model::Host;

use crate::config::site::{LAUNCHER, quote};
use crate::config::{Content, Piece, Site};
use crate::hosts;
use crate::protocol::{Moment, Say};
use crate::refusal;

const MISSING_BINARY: &str = "Gateward stopped this call: the project's hook needs the gateward binary, which is not \
    installed. Until it is, only set-up commands run. Gateward's README says how to install it; in a clone of \
    Gateward, run: cargo install --locked --path .";

/// A shell can't run a script that git has checked out with Windows line endings.
const ATTRIBUTES: &str = "# Written by `gateward install --project`.\n/hook text eol=lf\n";

pub fn pieces(site: &Site) -> [Piece; 2] {
    let refusals = cases(|host| {
        refusal(Some(host), "@")
            .stdout
            .replace('@', r#"'"$reason"'"#)
    });
    let neutral = cases(|host| {
        (hosts::adapter(host).protocol.reply)(Say::nothing(Moment::BeforeTool)).stdout
    });
    let script = include_str!("../../assets/launcher.sh")
        .replace("\r\n", "\n")
        .replace("@REFUSALS@) ;;", &refusals)
        .replace("@NEUTRAL@) ;;", &neutral)
        .replace("@REASON@", &quote(MISSING_BINARY));
    let path = site.project.root.join(LAUNCHER);
    [
        (path.with_file_name(".gitattributes"), ATTRIBUTES.into()),
        (path, script),
    ]
    .map(|(path, text)| Piece {
        path,
        content: Content::Text(text),
    })
}

/// The arms of a `case` that prints each host's reply.
fn cases(reply: impl Fn(Host) -> String) -> String {
    let arms: Vec<_> = Host::ALL
        .iter()
        .map(|&host| (host, reply(host)))
        .filter(|(_, json)| !json.is_empty())
        .map(|(host, json)| format!("{host}) echo '{json}' ;;"))
        .collect();
    arms.join("\n")
}
