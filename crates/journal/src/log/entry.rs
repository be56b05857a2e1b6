use std::ops::Not;
use std::path::PathBuf;

use gateward_model::mask::mask;
use gateward_model::text::shortened;
use gateward_model::{
    Action, Call, Decision, Effect, EffectKind, Event, EventKind, Host, Ruling, Verdict,
};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use gateward_observe::Project;
use gateward_observe::state::hash_of;

use crate::journal::Loss;
use crate::store::fresh_id;

/// Longer text is cut, which bounds an entry's size.
const MAX_TEXT_BYTES: usize = 2000;
const MAX_WRITES: usize = 8;
const MAX_RULINGS: usize = 20;

/// One line of the log. All of its text has its secrets masked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "EntryKind::is_call")]
    pub kind: EntryKind,
    /// What `why`, `approve` and `undo` know the call by. A plain allow has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub host: Host,
    /// The project's root.
    pub project: PathBuf,
    pub conversation: String,
    /// The host's id for the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    pub tool: String,
    pub summary: String,
    /// The first few files that the call writes, as messages show them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<String>,
    /// Of a loss: the first few files, branches and stashes that went, as messages show them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<String>,
    /// What the host was told. An ask that it couldn't put is a deny here, and still an ask in `rulings`.
    pub decision: Decision,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rulings: Vec<Ruling>,
    /// The id of the copy that was kept for this call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<String>,
    /// The call passed, in spite of its `rulings`, because the user had approved it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub approved: bool,
    /// On a stop that the user can approve: a hash of the exact call and its folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    #[default]
    Call,
    /// The user ran `gateward approve`. The other fields repeat the stop's, but for `time` and an allow as `decision`.
    Approval,
    /// A call has destroyed unsaved work. `decision` is a note if that had to be told, as no verdict had foreseen it.
    Loss,
}

impl EntryKind {
    pub fn is_call(&self) -> bool {
        *self == Self::Call
    }
}

impl Entry {
    pub fn new(
        event: &Event,
        call: &Call,
        effects: &[Effect],
        project: &Project,
        verdict: &Verdict,
    ) -> Self {
        let mut rulings: Vec<_> = verdict.rulings.iter().take(MAX_RULINGS).cloned().collect();
        for Ruling { finding, .. } in &mut rulings {
            for text in [&mut finding.quote, &mut finding.reason, &mut finding.fix] {
                *text = loggable(text);
            }
            if let Some(location) = &mut finding.location {
                location.path = loggable(&location.path.to_string_lossy()).into();
            }
        }
        let written = |effect: &Effect| match &effect.kind {
            EffectKind::Write { path, .. } => Some(loggable(&project.display(path))),
            _ => None,
        };
        Self {
            time: Timestamp::now(),
            kind: EntryKind::Call,
            id: verdict.id.clone(),
            host: event.host,
            project: project.root.to_string_lossy().as_ref().into(),
            conversation: cut(&event.conversation).into(),
            call: call.id.as_deref().map(|id| cut(id).into()),
            tool: cut(&call.tool).into(),
            summary: loggable(&call.summary()),
            writes: effects
                .iter()
                .filter_map(written)
                .take(MAX_WRITES)
                .collect(),
            lost: Vec::new(),
            decision: verdict.decision,
            rulings,
            kept: None,
            approved: false,
            fingerprint: None,
        }
    }

    pub(crate) fn of_loss(event: &Event, project: &Project, loss: &Loss) -> Self {
        let unknown = Call {
            id: None,
            tool: String::new(),
            action: Action::Other,
        };
        let call = match &event.kind {
            EventKind::AfterTool { call, .. } => call,
            _ => &unknown,
        };
        let shown: Vec<_> = loss
            .files
            .iter()
            .map(|file| loggable(&file.shown))
            .collect();
        let mut lost = shown[..shown.len().min(MAX_WRITES)].to_vec();
        if shown.len() > lost.len() {
            lost.push(format!("{} more", shown.len() - lost.len()));
        }
        Self {
            kind: EntryKind::Loss,
            id: Some(loss.id.clone().unwrap_or_else(fresh_id)),
            call: None,
            summary: loggable(loss.summary.as_deref().unwrap_or("a program")),
            lost,
            decision: if loss.tell.is_empty() {
                Decision::Allow
            } else {
                Decision::Note
            },
            kept: loss.id.clone(),
            ..Self::new(event, call, &[], project, &Verdict::default())
        }
    }

    /// The same for two deliveries of one call.
    pub(super) fn delivery(&self) -> Option<u64> {
        Some(hash_of((
            self.call.as_ref()?,
            self.kind.is_call(),
            &self.conversation,
            &self.summary,
            self.decision,
        )))
    }
}

/// How far apart two deliveries of the call with this id can be. A derived id is also that of a later, equal call.
pub fn redelivery_window(call_id: &str) -> SignedDuration {
    SignedDuration::from_secs(if call_id.starts_with(Call::DERIVED_ID_MARK) {
        1
    } else {
        20
    })
}

/// Masks before it cuts, because half a secret no longer looks like one.
pub fn loggable(text: &str) -> String {
    shortened(
        &mask(&text[..text.floor_char_boundary(8 * MAX_TEXT_BYTES)]),
        MAX_TEXT_BYTES,
    )
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}
