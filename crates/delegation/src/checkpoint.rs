//! The synthesis checkpoint: counts the calls that change something, and the consults that clear it.

use std::collections::HashMap;

use gateward_journal::log::redelivery_window;
use gateward_model::{Event, Spawn};
use gateward_observe::Project;
use gateward_observe::state::Stored;
use gateward_settings::delegation::DelegationSettings;
use serde::{Deserialize, Serialize};

use super::matching::{has_todo_tag, tags};
use super::{Time, activity, now};
use crate::PendingCall;

/// The lead can't edit while the checkpoint stands, so what it offers a consultant that said no is a plan.
pub const AFTER_REJECTION: &str =
    "Consult it again with how you will mend what it found, and have it judge that plan.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Consultant {
    Researcher,
    Architect,
    CodeReview,
}

impl Consultant {
    const ALL: [Self; 3] = [Self::Researcher, Self::Architect, Self::CodeReview];

    pub fn name(self) -> &'static str {
        match self {
            Self::Researcher => "researcher",
            Self::Architect => "architect",
            Self::CodeReview => "code-review",
        }
    }

    pub fn question(self) -> &'static str {
        match self {
            Self::Researcher => {
                "Does the work so far fit the existing code and the user's request?"
            }
            Self::Architect => "Is the design still sound, and what is its largest risk?",
            Self::CodeReview => "What is wrong in the uncommitted change?",
        }
    }

    /// By its tag, or by a specialist of that name (`code-reviewer` too) that isn't sent after a todo.
    pub fn asked_in(spawn: &Spawn) -> Option<Self> {
        let called = |name: &str| {
            Self::ALL
                .into_iter()
                .find(|consultant| name.starts_with(consultant.name()))
        };
        let tagged = tags(spawn, "consult")
            .into_iter()
            .filter(|tag| tag.in_brackets)
            .find_map(|tag| called(&tag.value));
        if tagged.is_some() || has_todo_tag(spawn) {
            return tagged;
        }
        called(&spawn.specialist.as_ref()?.to_lowercase())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fact {
    Change {
        call: Option<String>,
        at: Time,
    },
    Consult(Consultant),
    Rejection {
        consultant: Consultant,
        words: String,
    },
}

impl Stored for Fact {
    const FILE: &'static str = "synthesis.v1.jsonl";
}

/// What has happened since the last checkpoint.
#[derive(Default)]
pub struct Round {
    pub changes: u32,
    /// Empty until the checkpoint is due.
    pub awaited: Vec<Consultant>,
    /// What the awaited consultants that have rejected the work said.
    pub rejections: HashMap<Consultant, String>,
    counted: HashMap<String, Time>,
}

impl Round {
    pub fn read(project: &Project, conversation: &str, settings: &DelegationSettings) -> Self {
        let mut round = Self::default();
        for fact in project.conversation(conversation).sequence().read() {
            match fact {
                Fact::Change { call, at } if !round.has_counted(call.as_deref(), at) => {
                    round.counted.extend(call.map(|id| (id, at)));
                    round.changes += 1;
                    if round.changes == settings.synthesis_every.get() {
                        round.awaited = Consultant::ALL.into();
                    }
                }
                Fact::Consult(consultant) if round.awaited == [consultant] => {
                    round = Self::default()
                }
                Fact::Consult(consultant) => round.awaited.retain(|&awaited| awaited != consultant),
                Fact::Rejection { consultant, words } => {
                    round.rejections.insert(consultant, words);
                }
                Fact::Change { .. } => {}
            }
        }
        round
    }

    fn has_counted(&self, call: Option<&str>, now: Time) -> bool {
        let is_same = |id: &str, at: Time| now < at + redelivery_window(id).as_millis() as Time;
        call.is_some_and(|id| self.counted.get(id).is_some_and(|&at| is_same(id, at)))
    }
}

fn is_on(case: &PendingCall) -> bool {
    let settings = &case.settings.delegation;
    settings.synthesis && settings.temperament(case.event.host).is_full_ceremony()
}

/// The consults that must come before this call. A second delivery of the call that made them due has none.
pub fn awaited(case: &PendingCall) -> Vec<Consultant> {
    if !is_on(case) {
        return Vec::new();
    }
    let round = Round::read(
        case.project,
        &case.event.conversation,
        &case.settings.delegation,
    );
    if round.has_counted(case.call.id.as_deref(), now()) {
        Vec::new()
    } else {
        round.awaited
    }
}

pub(super) fn count(case: &PendingCall) {
    if is_on(case) && activity::changes_something(case) {
        let change = Fact::Change {
            call: case.call.id.clone(),
            at: now(),
        };
        let _ = case
            .project
            .conversation(&case.event.conversation)
            .sequence()
            .append(&change);
    }
}

pub(super) fn consulted(
    consultant: Consultant,
    rejection: Option<String>,
    event: &Event,
    project: &Project,
    settings: &DelegationSettings,
) {
    let state = project.conversation(&event.conversation);
    let fact = match rejection {
        Some(words) => Fact::Rejection { consultant, words },
        None => Fact::Consult(consultant),
    };
    let _ = state.sequence().append(&fact);
    if Round::read(project, &event.conversation, settings).changes == 0 {
        state.discard::<Fact>();
    }
}
