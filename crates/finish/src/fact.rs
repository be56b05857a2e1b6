use gateward_model::{Decision, Finding, Ruling};
use gateward_settings::Level;

/// One thing that speaks against "done".
pub struct Fact {
    /// As the agent gets it.
    pub finding: Finding,
    /// A clause for the user's one line.
    pub summary: String,
    pub level: Level,
    /// It is the same fact as an earlier one if they share any of these.
    pub identities: Vec<u64>,
}

impl Fact {
    /// Nobody can be asked at a turn's end, so at the level `ask` the user is told and decides what follows.
    pub fn sends_back(&self) -> bool {
        self.level == Level::Deny
    }

    pub fn ruling(&self, decision: Decision) -> Ruling {
        Ruling {
            decision,
            finding: self.finding.clone(),
        }
    }
}
