//! One-time approvals of a stopped call.

use std::io;
use std::path::Path;

use gateward_model::{Action, Call, Decision};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use gateward_journal::log::{Entry, EntryKind, Log, redelivery_window};
use gateward_observe::Project;
use gateward_observe::state::Stored;
use gateward_settings::LogSettings;

/// How long an approval waits for its call.
pub const LIFETIME: SignedDuration = SignedDuration::from_mins(5);

#[derive(Default, Serialize, Deserialize)]
struct Approvals(Vec<Approval>);

impl Stored for Approvals {
    const FILE: &'static str = "approvals.v1.json";
}

#[derive(Serialize, Deserialize)]
struct Approval {
    fingerprint: String,
    expires: Timestamp,
    /// The id of the call that used it. Only a second delivery of that call can use it again.
    spent_by: Option<String>,
}

/// A hash of exactly what a call asks for, and where.
pub fn fingerprint(call: &Call, cwd: &Path) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher
        .update(cwd.as_os_str().as_encoded_bytes())
        .update(b"\0");
    // Two hosts' hooks may see one call under different tool names, so the name counts only where it is all there is.
    if matches!(call.action, Action::Other | Action::Unreadable { .. }) {
        hasher.update(call.tool.as_bytes());
    }
    hasher
        .update(format!("{:?}", call.action).as_bytes())
        .finalize()
        .to_hex()[..32]
        .to_owned()
}

/// Lets the call that `stop` logged through once, and logs that.
pub fn grant(project: &Project, stop: &Entry, limits: &LogSettings) -> io::Result<()> {
    let fingerprint = stop
        .fingerprint
        .clone()
        .ok_or_else(|| io::Error::other("that call was not stopped"))?;
    let now = Timestamp::now();
    project
        .user_state()
        .document::<Approvals>()
        .update(|Approvals(approvals)| {
            approvals
                .retain(|approval| approval.expires > now && approval.fingerprint != fingerprint);
            approvals.push(Approval {
                fingerprint,
                expires: now + LIFETIME,
                spent_by: None,
            });
        })?;
    let entry = Entry {
        time: now,
        kind: EntryKind::Approval,
        decision: Decision::Allow,
        kept: None,
        ..stop.clone()
    };
    Log::of(&project.places).append(&entry, limits)
}

/// Uses up the approval of this call, if it has one.
pub fn spend(project: &Project, call: &Call, fingerprint: &str) -> bool {
    let (document, now) = (
        project.user_state().document::<Approvals>(),
        Timestamp::now(),
    );
    let usable = |approval: &Approval| {
        approval.fingerprint == fingerprint
            && approval.expires > now
            && (approval.spent_by.is_none() || approval.spent_by == call.id)
    };
    let spend = |Approvals(approvals): &mut Approvals| {
        let approval = approvals.iter_mut().find(|approval| usable(approval))?;
        if approval.spent_by.is_none() {
            let id = call.id.clone().unwrap_or_default();
            (approval.expires, approval.spent_by) = (now + redelivery_window(&id), Some(id));
        }
        Some(())
    };
    !project.read_only
        && document.read().0.iter().any(usable)
        && matches!(document.update(spend), Ok(Some(())))
}
