//! One file per host.

pub mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod droid;
mod gemini;
mod generic;
mod grok;
mod hermes;
mod kilo;
mod openclaw;
mod opencode;
mod pi;
mod qwen;

use gateward_model::{Host, HostFiles};

use crate::config::Setup;
use crate::protocol::{Fields, Protocol};

pub struct Adapter {
    pub host: Host,
    pub protocol: Protocol,
    pub files: HostFiles,
    pub setup: Option<Setup>,
}

/// In the order in which they are asked whether a payload is theirs: the hosts that imitate Claude Code come first.
static ADAPTERS: [&Adapter; Host::ALL.len()] = [
    &generic::ADAPTER,
    &pi::ADAPTER,
    &cline::ADAPTER,
    &kilo::ADAPTER,
    &openclaw::ADAPTER,
    &opencode::ADAPTER,
    &grok::ADAPTER,
    &cursor::ADAPTER,
    &hermes::ADAPTER,
    &qwen::ADAPTER,
    &gemini::ADAPTER,
    &droid::ADAPTER,
    &codex::ADAPTER,
    &copilot::ADAPTER,
    &claude::ADAPTER,
];

pub static FILES: [&HostFiles; Host::ALL.len()] = {
    let mut files = [&generic::ADAPTER.files; Host::ALL.len()];
    let mut index = 0;
    while index < files.len() {
        files[index] = &ADAPTERS[index].files;
        index += 1;
    }
    files
};

pub fn adapter(host: Host) -> &'static Adapter {
    ADAPTERS
        .into_iter()
        .find(|adapter| adapter.host == host)
        .unwrap_or(&generic::ADAPTER)
}

pub fn sender(payload: &Fields, hint: Option<Host>) -> Option<&'static Adapter> {
    ADAPTERS
        .into_iter()
        .find(|adapter| (adapter.protocol.recognizes)(payload, hint))
}
