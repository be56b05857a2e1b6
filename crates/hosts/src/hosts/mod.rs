//! One file per host.

pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod generic;
mod grok;
mod hermes;
mod openclaw;
mod opencode;

use gateward_model::Host;

use crate::protocol::{Fields, Protocol};
use crate::setup::Setup;

pub struct Adapter {
    pub host: Host,
    pub protocol: Protocol,
    pub setup: Option<Setup>,
}

/// In the order in which they are asked whether a payload is theirs: the hosts that imitate Claude Code come first.
static ADAPTERS: [&Adapter; 10] = [
    &generic::ADAPTER,
    &openclaw::ADAPTER,
    &opencode::ADAPTER,
    &grok::ADAPTER,
    &cursor::ADAPTER,
    &hermes::ADAPTER,
    &gemini::ADAPTER,
    &codex::ADAPTER,
    &copilot::ADAPTER,
    &claude::ADAPTER,
];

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
