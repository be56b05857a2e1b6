//! `gateward hook`: one event in, one reply out.

mod outline;
mod payload;

use gateward_hosts::{Decoded, Malformed, Reply};
use gateward_model::{EventKind, Host};
use gateward_observe::{Places, Project};
use gateward_settings::Settings;

use crate::watchdog;

pub fn run(hint: Option<Host>) -> ! {
    watchdog::start(hint);
    let reply = match payload::read(hint) {
        Ok(decoded) => answer(decoded),
        Err(Malformed { host, why }) => gateward_hosts::refusal(
            host,
            &format!("Gateward stopped a call that it could not read: {why}"),
        ),
    };
    watchdog::finish(&reply)
}

fn answer(mut decoded: Decoded) -> Reply {
    watchdog::watch(&decoded);
    let project = Project::around(&decoded.event.cwd, Places::from_environment());
    if decoded.inherits_folder
        && let Some(folder) = gateward_gate::last_folder(&decoded.event, &project)
    {
        decoded.event.cwd = folder;
    }
    let event = &decoded.event;
    let settings = Settings::load(&project);
    let mut verdict = gateward_gate::judge_loaded(event, &project, &settings);
    if matches!(
        event.kind,
        EventKind::TurnEnd(_) | EventKind::SubagentStop { .. }
    ) {
        gateward_finish::check(event, &project, &settings.unwrap_or_default(), &mut verdict);
    }
    decoded.reply(&verdict)
}
