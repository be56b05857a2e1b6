//! The log by conversation: what each was asked, and what it lost.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use gateward_journal::log::{Entry, EntryKind};
use gateward_journal::store::{Listed, Purpose};
use gateward_model::Host;
use jiff::Timestamp;
use serde::Serialize;

const LISTED_CONVERSATIONS: usize = 100;
/// Of each conversation's prompts, and of its losses, only the newest are listed.
const LISTED_EVENTS: usize = 50;

#[derive(Debug, Serialize)]
pub struct Conversation {
    pub id: String,
    pub host: Host,
    pub project: PathBuf,
    pub first: Timestamp,
    pub last: Timestamp,
    pub calls: u64,
    pub stops: u64,
    /// Oldest first, as far as the store still has their checkpoints.
    pub prompts: VecDeque<Prompt>,
    /// Oldest first.
    pub losses: VecDeque<Loss>,
}

#[derive(Debug, Serialize)]
pub struct Prompt {
    pub time: Timestamp,
    pub text: String,
    /// What `diff` knows it by.
    pub id: String,
}

#[derive(Debug, Serialize)]
pub struct Loss {
    pub time: Timestamp,
    pub summary: String,
    pub lost: Vec<String>,
    /// The id of its copy, while the store has it.
    pub kept: Option<String>,
    pub is_mended: bool,
}

#[derive(Default)]
pub struct Conversations(HashMap<String, Conversation>);

impl Conversations {
    pub fn add(&mut self, entry: &Entry) {
        if entry.kind == EntryKind::Approval {
            return;
        }
        if self.0.len() > 4 * LISTED_CONVERSATIONS {
            let newest = self.newest().into_iter();
            self.0 = newest.map(|it| (it.id.clone(), it)).collect();
        }
        let new = || Conversation {
            id: entry.conversation.clone(),
            host: entry.host,
            project: entry.project.clone(),
            first: entry.time,
            last: entry.time,
            calls: 0,
            stops: 0,
            prompts: VecDeque::new(),
            losses: VecDeque::new(),
        };
        let conversation = self.0.entry(entry.conversation.clone()).or_insert_with(new);
        conversation.last = entry.time;
        if entry.kind == EntryKind::Call {
            conversation.calls += 1;
            conversation.stops += u64::from(entry.decision.stops());
            return;
        }
        if conversation.losses.len() == LISTED_EVENTS {
            conversation.losses.pop_front();
        }
        conversation.losses.push_back(Loss {
            time: entry.time,
            summary: entry.summary.clone(),
            lost: entry.lost.clone(),
            kept: entry.kept.clone(),
            is_mended: false,
        });
    }

    fn newest(&mut self) -> Vec<Conversation> {
        let mut all: Vec<_> = self.0.drain().map(|(_, it)| it).collect();
        all.sort_by_key(|conversation| Reverse(conversation.last));
        all.truncate(LISTED_CONVERSATIONS);
        all
    }

    /// Adds what the store knows. `copies` come newest first.
    pub fn finish(mut self, copies: &[Listed], since: Option<Timestamp>) -> Vec<Conversation> {
        let is_recent = |copy: &&Listed| since.is_none_or(|since| copy.time >= since);
        let checkpoints = copies.iter().filter(|it| it.purpose == Purpose::Checkpoint);
        for header in checkpoints.take_while(is_recent).flat_map(Listed::header) {
            let id = header.prompt.map(|prompt| prompt.conversation);
            if let Some(conversation) = id.and_then(|id| self.0.get_mut(&id))
                && conversation.prompts.len() < LISTED_EVENTS
            {
                conversation.prompts.push_front(Prompt {
                    time: header.time,
                    text: header.label,
                    id: header.id,
                });
            }
        }
        let by_id: HashMap<_, _> = copies.iter().map(|copy| (&copy.id, copy)).collect();
        let mut conversations = self.newest();
        for loss in conversations.iter_mut().flat_map(|it| &mut it.losses) {
            let copy = loss.kept.as_ref().and_then(|id| by_id.get(id));
            loss.is_mended = copy.is_some_and(|copy| copy.is_settled);
            loss.kept = copy.map(|copy| copy.id.clone());
        }
        conversations
    }
}
