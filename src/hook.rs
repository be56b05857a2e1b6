//! `gateward hook`: one event in, one reply out.

mod outline;
mod payload;

use gateward_hosts::{Decoded, Malformed, Reply};
use gateward_model::Host;
use gateward_observe::{Places, Project};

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
    decoded.reply(&gateward_gate::judge(&decoded.event, &project))
}
