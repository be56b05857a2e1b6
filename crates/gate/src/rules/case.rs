use std::cell::OnceCell;

use gateward_journal::store::Keep;
use gateward_model::{Call, Decision, Effect, Event, Finding, RuleId, Ruling};
use gateward_observe::Project;
use gateward_settings::Settings;

use gateward_delegation::PendingCall;

/// One rule of the chain.
pub struct Rule {
    pub id: RuleId,
    /// Markdown: a first line that says what it stops, then what it does, why that is bad, and an example.
    /// `explain` and the rule's page in the docs print this text.
    pub doc: &'static str,
    pub check: fn(&Case, &mut Report),
}

/// Everything that a rule may look at.
pub struct Case<'a> {
    pub event: &'a Event,
    pub call: &'a Call,
    pub effects: &'a [Effect],
    pub project: &'a Project,
    pub settings: &'a Settings,
    /// What the four code rules find in the call's writes, worked out by the first of them.
    pub(crate) written_code: OnceCell<Vec<Finding>>,
    /// The same call, as the rules of delegation look at it.
    pub(crate) delegation: PendingCall<'a>,
}

impl<'a> Case<'a> {
    pub fn new(
        event: &'a Event,
        call: &'a Call,
        effects: &'a [Effect],
        project: &'a Project,
        settings: &'a Settings,
    ) -> Self {
        Self {
            event,
            call,
            effects,
            project,
            settings,
            written_code: OnceCell::new(),
            delegation: PendingCall {
                event,
                call,
                effects,
                project,
                settings,
                assignments: OnceCell::new(),
            },
        }
    }
}

/// What the rules say of a call, before the user's levels and exceptions apply.
#[derive(Debug, Default)]
pub struct Report {
    pub rulings: Vec<Ruling>,
    /// What to copy before the call runs, each with the part of the call that would destroy it.
    pub keeps: Vec<(String, Keep)>,
}

impl Report {
    /// Has the chain keep a copy if the call may run. The chain adds to the message whether a copy exists, and turns
    /// an allow into an ask when the work is too big or can't be copied.
    pub fn keep(&mut self, quote: &str, what: impl IntoIterator<Item = Keep>) {
        self.keeps
            .extend(what.into_iter().map(|keep| (quote.to_owned(), keep)));
    }

    pub fn note(&mut self, finding: Finding) {
        self.rulings.push(Ruling {
            decision: Decision::Note,
            finding,
        });
    }

    pub fn ask(&mut self, finding: Finding) {
        self.rulings.push(Ruling {
            decision: Decision::Ask,
            finding,
        });
    }

    pub fn deny(&mut self, finding: Finding) {
        self.rulings.push(Ruling {
            decision: Decision::Deny,
            finding,
        });
    }
}
