//! What the catalog's records add up to.

use std::collections::BTreeMap;

use gateward_model::Owner;

use super::record::*;

/// Each event reads all of the state, so all of it is bounded.
const MAX_AWAY: usize = 100;
const MAX_IDLE_CONVERSATIONS: usize = 12;

#[derive(Debug, Default)]
pub struct State {
    /// Sorted by name.
    pub files: Vec<Known>,
    pub folder_modes: BTreeMap<Name, u32>,
    pub away: Vec<Away>,
    pub look: Look,
    pub head: Head,
    pub conversations: Vec<Conversation>,
    /// Oldest first.
    pub calls: Vec<OpenCall>,
    pub uncounted: u64,
}

impl State {
    pub fn apply(&mut self, record: Record) {
        match record {
            Record::File(file) => match self.position(&file.name) {
                Ok(at) => self.files[at] = file,
                Err(at) => self.files.insert(at, file),
            },
            Record::Forgotten(name) => {
                if let Ok(at) = self.position(&name) {
                    self.files.remove(at);
                }
            }
            Record::Folder(name, Some(mode)) => drop(self.folder_modes.insert(name, mode)),
            Record::Folder(name, None) => drop(self.folder_modes.remove(&name)),
            Record::Away(away) => {
                if self.away.len() >= MAX_AWAY {
                    self.away.remove(0);
                }
                self.away.push(away);
            }
            Record::Looked(look) => self.look = look,
            Record::Head(head) => self.head = head,
            Record::Conversation(conversation) => {
                self.conversations.retain(|it| it.key != conversation.key);
                self.conversations.push(conversation);
            }
            Record::Began(call) => {
                let key = call.agent.conversation;
                if let Some(conversation) = self.conversations.iter_mut().find(|it| it.key == key) {
                    conversation.last_active = conversation.last_active.max(call.at);
                    conversation.is_in_turn = true;
                }
                match self.calls.iter_mut().find(|open| open.key == call.key) {
                    Some(open) => *open = call,
                    None => self.calls.push(call),
                }
            }
            Record::Closed(key) => self.calls.retain(|call| call.key != key),
            Record::Uncounted(bytes) => self.uncounted = bytes,
            Record::Ran(_) | Record::Superseded(_) | Record::Touched(_) => {}
        }
    }

    /// The fewest records that give this state, without what has grown too old.
    pub fn records(&self, now: Time) -> impl Iterator<Item = Record> {
        let mut conversations = self.conversations.clone();
        conversations.sort_by_key(|conversation| -conversation.last_active);
        let running = conversations.iter().filter(|it| it.is_running(now)).count();
        conversations.truncate(running.min(100) + MAX_IDLE_CONVERSATIONS);
        let is_known = |call: &&OpenCall| {
            let mut keys = conversations.iter().map(|conversation| conversation.key);
            keys.any(|key| key == call.agent.conversation) && now - call.at < 24 * 60 * MINUTE
        };
        let calls: Vec<_> = self.calls.iter().filter(is_known).cloned().collect();
        let away = self.away.iter().cloned();
        let folders = self.folder_modes.iter();
        // Calls come before conversations, which they would otherwise wake.
        (self.files.iter().cloned().map(Record::File))
            .chain(folders.map(|(name, mode)| Record::Folder(name.clone(), Some(*mode))))
            .chain(away.map(Record::Away))
            .chain(calls.into_iter().map(Record::Began))
            .chain(conversations.into_iter().map(Record::Conversation))
            .chain([
                Record::Looked(self.look.clone()),
                Record::Head(self.head.clone()),
                Record::Uncounted(self.uncounted),
            ])
    }

    fn position(&self, name: &[u8]) -> Result<usize, usize> {
        // A snapshot lists the files in order.
        if self.files.last().is_none_or(|last| *last.name < *name) {
            return Err(self.files.len());
        }
        self.files
            .binary_search_by(|file| file.name.as_slice().cmp(name))
    }

    pub fn file(&self, name: &[u8]) -> Option<&Known> {
        self.position(name).ok().map(|at| &self.files[at])
    }

    pub fn conversation(&self, key: Key) -> Option<&Conversation> {
        self.conversations.iter().find(|it| it.key == key)
    }

    /// Whether the last full look would have found `name`, had it been unsaved then.
    pub fn has_looked_at(&self, name: &[u8]) -> bool {
        let is_in = |gap: &Gap| below(name, &gap.name).is_some();
        self.look.at > 0 && !is_outside(name) && !self.look.gaps.iter().any(is_in)
    }

    /// The most protected of the authors, as the conversation `viewer` sees them.
    pub fn owner(&self, authors: &Authors, viewer: Key, now: Time) -> Owner {
        if authors.user.is_some() || authors.agents.is_empty() {
            return Owner::User;
        }
        let own = authors.agents.iter().find(|it| it.conversation == viewer);
        // That another's program ran while a file changed says little against one's own share in it.
        let mut others = (authors.agents.iter())
            .filter(|it| it.conversation != viewer && (it.wrote.is_some() || own.is_none()))
            .peekable();
        let has_others = others.peek().is_some();
        let running = others
            .filter_map(|share| self.conversation(share.conversation))
            .find(|conversation| conversation.is_running(now));
        if let Some(conversation) = running {
            let task = conversation.task.clone().unwrap_or_default();
            return Owner::OtherConversation { task };
        }
        let turn_started = self.conversation(viewer).map(|it| it.turn_started);
        match own.map(|share| share.wrote) {
            _ if has_others => Owner::EarlierTurn,
            Some(None) => Owner::Program,
            Some(Some(at)) if turn_started.is_some_and(|start| at >= start) => Owner::ThisTurn,
            _ => Owner::EarlierTurn,
        }
    }
}
