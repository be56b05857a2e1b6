use std::cell::OnceCell;

use gateward_model::{Call, Effect, Event};
use gateward_observe::Project;
use gateward_settings::Settings;

use crate::spawns::Assignment;

/// A tool call that has yet to run.
pub struct PendingCall<'a> {
    pub event: &'a Event,
    pub call: &'a Call,
    pub effects: &'a [Effect],
    pub project: &'a Project,
    pub settings: &'a Settings,
    /// What a spawn's tasks are for, so that the rule and the record of runs read the plan once.
    pub assignments: OnceCell<Vec<Assignment>>,
}
