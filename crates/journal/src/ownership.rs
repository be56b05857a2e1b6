//! Whose work a file is.

mod evidence;

use crate::checkpoint::{self, Began, Footprint, Snapshot, Written, digest, now};
pub use evidence::Ownership;
use gateward_model::{
    Action, Content, Decision, Effect, EffectKind, Event, EventKind, GitEffect, SessionStart,
    Verdict,
};
use gateward_observe::Project;
use gateward_settings::Settings;

/// Beyond this, what one call writes counts as the user's.
const MAX_RECORDED_WRITES: usize = 500;

/// Sees every event once its verdict is settled: takes the checkpoints and records what the agent writes.
///
/// Where that fails, files count as the user's and edits are copied, so nothing is lost.
pub fn observe(
    event: &Event,
    effects: &[Effect],
    verdict: &Verdict,
    project: &Project,
    settings: &Settings,
) {
    let take = |label| {
        checkpoint::take(project, settings, &event.conversation, label)
            .ok()
            .and(None)
    };
    let footprint = match &event.kind {
        _ if project.read_only => None,
        EventKind::SessionStart(SessionStart::New | SessionStart::Resumed) => {
            take("the start of a conversation")
        }
        EventKind::Prompt(_) if event.subagent.is_none() => take("a prompt"),
        EventKind::BeforeTool(call) if verdict.decision != Decision::Deny => {
            began(&call.id, effects)
        }
        EventKind::AfterTool { call, .. }
            if matches!(call.action, Action::Shell { .. } | Action::Script { .. }) =>
        {
            Some(Footprint::Ended {
                call: call.id.clone(),
                at: now(),
            })
        }
        _ => None,
    };
    if let Some(footprint) = footprint {
        project
            .conversation(&event.conversation)
            .journal()
            .append(&footprint)
            .ok();
    }
}

fn began(call: &Option<String>, effects: &[Effect]) -> Option<Footprint> {
    let (mut opaque, mut commits, mut writes) = (false, false, Vec::new());
    for effect in effects {
        match &effect.kind {
            EffectKind::Run { program, .. } => opaque |= !writes_only_what_it_names(program),
            EffectKind::Git {
                effect: GitEffect::Commit { .. } | GitEffect::Stash { .. },
                ..
            } => commits = true,
            EffectKind::Write { path, content, .. } if writes.len() < MAX_RECORDED_WRITES => {
                let (after, source) = match content {
                    Content::Text(text) => (Some(digest(text.as_bytes())), None),
                    Content::CopyOf(source) => (None, Some(source.to_string_lossy().into_owned())),
                    Content::Unknown => (None, None),
                };
                writes.push(Written {
                    path: path.clone(),
                    before: Snapshot::of(path),
                    after,
                    source,
                });
            }
            _ => {}
        }
    }
    (opaque || commits || !writes.is_empty()).then(|| {
        Footprint::Began(Began {
            call: call.clone(),
            at: now(),
            opaque,
            commits,
            writes,
        })
    })
}

/// Most calls start only these, and then need no record.
fn writes_only_what_it_names(program: &str) -> bool {
    matches!(
        program,
        "awk"
            | "basename"
            | "cat"
            | "cd"
            | "chmod"
            | "cp"
            | "cut"
            | "date"
            | "diff"
            | "dirname"
            | "du"
            | "echo"
            | "export"
            | "false"
            | "file"
            | "find"
            | "git"
            | "grep"
            | "head"
            | "jq"
            | "ls"
            | "mv"
            | "nl"
            | "printf"
            | "ps"
            | "pwd"
            | "rg"
            | "rm"
            | "sed"
            | "set"
            | "sleep"
            | "sort"
            | "stat"
            | "tail"
            | "tee"
            | "test"
            | "tr"
            | "tree"
            | "true"
            | "uniq"
            | "wc"
            | "which"
            | "xargs"
            | "["
    )
}
