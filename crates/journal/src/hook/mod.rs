//! The journal's part in each event: it keeps versions before a call, finds losses after it, and looks at the whole
//! project when a turn starts and ends.

mod call;
mod telling;

use std::io;
use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied, ReadOnlyFilesystem};
use std::time::{Duration, Instant};

pub(crate) use call::agent_of;
use gateward_model::text::headline;
use gateward_model::{Call, Decision, Effect, Event, EventKind, SessionStart, Verdict};
use gateward_observe::Project;
use gateward_settings::Settings;
pub(crate) use telling::tell;

use crate::catalog::{
    self, Agent, Catalog, Content, Conversation, MINUTE, Name, OpenCall, Record, Run, SECOND,
};
use crate::checkpoint::Turn;
use crate::journal::{Journal, Occasion};
use crate::log::loggable;
use crate::notes::Note;
use crate::store::{Kept, Listed, Prompt, Purpose, Store, fresh_id};

/// Counted from the event's arrival, and with room to spare before the hook's own deadline of four seconds.
const COPY_TIME: Duration = Duration::from_millis(2500);
const PRUNE_TIME: Duration = Duration::from_millis(3200);
const REDELIVERY_TIME: catalog::Time = 20 * catalog::MILLISECOND;
/// Of one agent. A host that reports no call's end leaves them all open until the next prompt, if it sends any.
const MAX_OPEN_CALLS: usize = 128;
const MAX_OPEN_CALLS_WITHOUT_PROMPTS: usize = 12;
/// With a bigger index a full look could hold up a call, so it waits until after one.
const MAX_QUICK_INDEX_BYTES: u64 = 1 << 20;

/// What the gate made of a call.
pub struct Judged<'a> {
    pub effects: &'a [Effect],
    pub verdict: &'a Verdict,
    /// The copy that it kept.
    pub rescue: Option<&'a Listed>,
    /// The user has let what it destroys go, by an approval or an exception.
    pub is_waved_through: bool,
}

/// Sees every event once its verdict is settled, and returns the lines for the agent and the user.
///
/// `may_prune` is false when the settings didn't load, as the default limits could prune what the real ones keep.
pub fn observe(
    event: &Event,
    judged: &Judged,
    project: &Project,
    settings: &Settings,
    started: Instant,
    may_prune: bool,
) -> Vec<Note> {
    if project.read_only {
        return Vec::new();
    }
    let mut moment = Moment {
        event,
        project,
        settings,
        agent: agent_of(event),
        deadline: started + COPY_TIME,
        notes: Vec::new(),
        should_prune: false,
    };
    let done = match &event.kind {
        EventKind::BeforeTool(call) if judged.verdict.decision != Decision::Deny => {
            moment.before_call(call, judged)
        }
        EventKind::AfterTool {
            call, succeeded, ..
        } => moment.after_call(call, *succeeded),
        EventKind::SessionStart(SessionStart::New | SessionStart::Resumed) => {
            moment.start_turn(None)
        }
        EventKind::Prompt(text) if event.subagent.is_none() => moment.start_turn(Some(text)),
        EventKind::TurnEnd(_) | EventKind::SubagentStop { .. } => moment.end_turn(),
        _ => Ok(()),
    };
    if let Err(error) = done {
        gateward_model::debug!("the journal failed: {error}");
        // A state folder that can't be written fails at each call, and once a turn is enough for that.
        let is_lasting = matches!(
            error.kind(),
            PermissionDenied | ReadOnlyFilesystem | NotADirectory | NotFound
        );
        let is_told = match event.kind {
            EventKind::AfterTool { .. } => !is_lasting,
            EventKind::TurnEnd(_) => true,
            _ => false,
        };
        if is_told {
            let user = format!(
                "Gateward couldn't keep copies of unsaved work or check for losses: {error}. `gateward doctor` says more."
            );
            moment.notes.push(Note::ForUser { user });
        }
    }
    if may_prune && moment.should_prune {
        let tidied = Store::of(project, &settings.store).tidy(started + PRUNE_TIME);
        if let Err(error) = tidied {
            gateward_model::debug!("the store wasn't pruned: {error}");
        }
    }
    moment.notes
}

struct Moment<'a> {
    event: &'a Event,
    project: &'a Project,
    settings: &'a Settings,
    agent: Agent,
    deadline: Instant,
    notes: Vec<Note>,
    should_prune: bool,
}

impl<'a> Moment<'a> {
    fn open(&self) -> io::Result<Journal<'a>> {
        Journal::open(self.project, &self.settings.store, self.deadline)
    }

    fn occasion(&self) -> Occasion<'static> {
        Occasion {
            agent: Some(self.agent),
            ..Occasion::default()
        }
    }

    /// Tells of the losses even when the work was cut short, and writes the catalog only when it wasn't.
    fn finish(&mut self, mut journal: Journal, done: io::Result<()>) -> io::Result<()> {
        let lines = tell(&mut journal, Some((self.event, &self.settings.log)));
        self.notes.extend(lines);
        done?;
        self.should_prune |= journal.commit()?;
        Ok(())
    }

    /// The conversation's record, which is made if this is its first event here.
    fn conversation(&self, journal: &mut Journal) -> Conversation {
        if let Some(known) = journal.state().conversation(self.agent.conversation) {
            return known.clone();
        }
        let conversation = Conversation {
            key: self.agent.conversation,
            id: self.event.conversation.clone(),
            started: journal.now,
            turn_started: journal.now,
            last_active: journal.now,
            is_in_turn: false,
            task: None,
            checkpoint: None,
            background_since: None,
        };
        journal
            .catalog
            .record(Record::Conversation(conversation.clone()));
        journal.migrate_trail(&self.event.conversation);
        conversation
    }

    fn before_call(&mut self, call: &Call, judged: &Judged) -> io::Result<()> {
        let Some(open) = call::open_call(self.event, call, judged, self.project) else {
            return Ok(());
        };
        let has_rescue = open.rescue.is_some();
        let mut journal = self.open()?;
        let hears_no_ends = self.own_calls(&journal).count() + 1 >= MAX_OPEN_CALLS_WITHOUT_PROMPTS;
        let done = self.begin(&mut journal, open, call);
        self.finish(journal, done)?;
        // No call waits for pruning, unless its host reports nothing else.
        self.should_prune = hears_no_ends && (self.should_prune || has_rescue);
        Ok(())
    }

    fn begin(&mut self, journal: &mut Journal, mut open: OpenCall, call: &Call) -> io::Result<()> {
        let conversation = self.conversation(journal);
        let is_second_delivery = |earlier: &OpenCall| {
            earlier.key == open.key
                && journal.now - earlier.at < SECOND
                && !earlier.traits.is_overtaken
                && earlier.rescue.is_some() == open.rescue.is_some()
        };
        let repeats = journal.state().calls.iter().any(is_second_delivery);
        let names: Vec<Name> = open.writes.iter().map(|write| write.name.clone()).collect();
        if open.traits.is_command {
            journal.look(&self.occasion())?;
        } else {
            journal.look_at(&names, &self.occasion())?;
        }
        if open.traits.is_opaque && needs_full_look(journal, &conversation) && self.is_small() {
            journal.look_everywhere(&self.occasion());
        }
        for write in &mut open.writes {
            journal.know(&write.name);
            if let Some(file) = journal.state().file(&write.name) {
                write.before = journal.before(file);
            }
        }
        if open.traits.is_opaque && conversation.task.is_some() {
            self.notes.extend(telling::say_what_does_not_fit(journal));
        }
        self.note_background_job(journal, &open, call);
        if repeats {
            // The first delivery's copy does for both.
            let second = open
                .rescue
                .and_then(|name| journal.store.named(&name)?.listed);
            return second.map_or(Ok(()), |listed| listed.set_settled(true));
        }
        self.overtake_calls(journal)?;
        open.at = catalog::now();
        journal.catalog.record(Record::Began(open));
        Ok(())
    }

    /// What goes between calls may from now on be such a job's doing.
    fn note_background_job(&self, journal: &mut Journal, open: &OpenCall, call: &Call) {
        if open.traits.is_opaque
            && (self.event.in_background || call::starts_background_job(&call.action))
        {
            let mut conversation = self.conversation(journal);
            conversation.background_since.get_or_insert(journal.now);
            journal.catalog.record(Record::Conversation(conversation));
        }
    }

    fn is_small(&self) -> bool {
        let index = crate::head::git_folder(&self.project.root).join("index");
        index
            .metadata()
            .map_or(true, |index| index.len() <= MAX_QUICK_INDEX_BYTES)
    }

    fn own_calls<'j>(&self, journal: &'j Journal) -> impl Iterator<Item = &'j OpenCall> + use<'j> {
        let (calls, agent) = (journal.state().calls.iter(), self.agent);
        calls.filter(move |call| call.agent == agent)
    }

    /// The agent's earlier calls that are still open were declined or killed, or run beside this one.
    fn overtake_calls(&self, journal: &mut Journal) -> io::Result<()> {
        let calls: Vec<OpenCall> = self.own_calls(journal).cloned().collect();
        let most = match journal.state().conversation(self.agent.conversation) {
            Some(Conversation { task: Some(_), .. }) => MAX_OPEN_CALLS,
            _ => MAX_OPEN_CALLS_WITHOUT_PROMPTS,
        };
        let surplus = (calls.len() + 1).saturating_sub(most);
        for (index, mut call) in calls.into_iter().enumerate() {
            if index < surplus {
                journal.catalog.record(Record::Closed(call.key));
            } else if !call.traits.is_overtaken && (call.rescue.is_some() || call.traits.was_asked)
            {
                journal.close_rescue(&call, false)?;
                call.traits.is_overtaken = true;
                journal.catalog.record(Record::Began(call));
            }
        }
        Ok(())
    }

    fn after_call(&mut self, call: &Call, succeeded: bool) -> io::Result<()> {
        if !call::is_command(&call.action) && !call::is_file_tool(&call.action) {
            return Ok(());
        }
        let catalog = Catalog::lock(self.project, self.deadline)?;
        let key = call::key_of_call(self.event, call);
        let Some(mut open) = catalog
            .state
            .calls
            .iter()
            .find(|open| open.key == key)
            .cloned()
        else {
            return Ok(());
        };
        if !succeeded && !open.traits.is_command {
            open.writes.clear();
        }
        self.should_prune = open.rescue.is_some();
        let mut journal = Journal::over(catalog, self.project, &self.settings.store, self.deadline);
        let done = self.end(&mut journal, open, call);
        self.finish(journal, done)
    }

    fn end(&self, journal: &mut Journal, mut open: OpenCall, call: &Call) -> io::Result<()> {
        journal.catalog.record(Record::Closed(open.key));
        journal.spell_out_folders(&mut open);
        if open.traits.is_command {
            journal.catalog.record(Record::Ran(Run {
                agent: open.agent,
                from: open.at,
                to: journal.now,
                claims_changes: open.claims_changes(),
            }));
        }
        journal.claim(&open);
        let brought = journal.authors_of_moved(&open);
        let occasion = Occasion {
            ended: Some(&open),
            summary: call.summary(),
            ..self.occasion()
        };
        if open.traits.is_command || !open.deletes.is_empty() || !open.moves.is_empty() {
            journal.look(&occasion)?;
        } else {
            let names: Vec<Name> = open.writes.iter().map(|write| write.name.clone()).collect();
            journal.look_at(&names, &occasion)?;
        }
        for (name, authors) in brought {
            journal.add_authors(&name, &authors);
        }
        let conversation = self.conversation(journal);
        if open.traits.unsaves {
            let new = journal.look_everywhere(&occasion);
            journal.recognize_unsaved(&new);
        } else if open.traits.is_opaque && needs_full_look(journal, &conversation) {
            journal.look_everywhere(&occasion);
        }
        self.note_background_job(journal, &open, call);
        journal.close_rescue(&open, true)
    }

    fn start_turn(&mut self, prompt: Option<&str>) -> io::Result<()> {
        self.project
            .conversation(&self.event.conversation)
            .discard::<Turn>();
        let mut journal = self.open()?;
        let done = journal.follow_rename().and_then(|()| {
            let task = prompt.map(|text| headline(&loggable(&headline(text, 500)), 80));
            let former = self.conversation(&mut journal);
            // A host that also runs another's hooks delivers a prompt twice, with nothing in between.
            let is_repeated = task.is_some()
                && task == former.task
                && former.last_active == former.turn_started
                && journal.now - former.turn_started < REDELIVERY_TIME;
            if is_repeated {
                return Ok(());
            }
            let mut conversation = self.look_between_turns(&mut journal)?;
            if task.is_some() {
                conversation.turn_started = journal.now;
                conversation.is_in_turn = true;
                conversation.task = task;
            }
            let checkpoint = self.checkpoint(&journal, prompt);
            conversation.checkpoint = checkpoint.as_ref().ok().cloned().flatten();
            journal.catalog.record(Record::Conversation(conversation));
            checkpoint.map(drop)
        });
        self.finish(journal, done)
    }

    fn end_turn(&mut self) -> io::Result<()> {
        let mut journal = self.open()?;
        let done = self
            .look_between_turns(&mut journal)
            .map(|mut conversation| {
                if self.agent.subagent.is_none() {
                    conversation.is_in_turn = false;
                    conversation.background_since = None;
                }
                journal.catalog.record(Record::Conversation(conversation));
            });
        self.finish(journal, done)
    }

    fn look_between_turns(&mut self, journal: &mut Journal) -> io::Result<Conversation> {
        self.should_prune = true;
        let mut conversation = self.conversation(journal);
        conversation.last_active = journal.now;
        journal.look(&self.occasion())?;
        for call in self.own_calls(journal).cloned().collect::<Vec<_>>() {
            journal.close_rescue(&call, false)?;
            journal.catalog.record(Record::Closed(call.key));
        }
        if !journal.has_nothing_new() {
            journal.look_everywhere(&self.occasion());
        }
        Ok(conversation)
    }

    /// Lists the project's unsaved files as they are, and returns the list's id.
    fn checkpoint(&self, journal: &Journal, prompt: Option<&str>) -> io::Result<Option<String>> {
        let state = journal.state();
        let files = state.files.iter();
        let files = files.filter(|file| !file.is_saved && !catalog::is_outside(&file.name));
        let items = journal.items_of(files.clone());
        if prompt.is_none() && items.is_empty() {
            return Ok(None);
        }
        let label = prompt.unwrap_or("the start of a conversation");
        let label = &label[..label.floor_char_boundary(1000)];
        let mut kept = Kept::new(Purpose::Checkpoint, &fresh_id(), label, self.project, items);
        if prompt.is_some() {
            let big = files.filter(|file| matches!(file.version.content, Content::NotKept { .. }));
            let names = big.map(|file| &file.name);
            let names = names.chain(state.look.gaps.iter().map(|gap| &gap.name));
            let head = state.head.commit.as_deref();
            let head = head.and_then(|id| gateward_observe::git::ObjectId::try_from(id).ok());
            kept.header.prompt = Some(Prompt {
                conversation: self.event.conversation.clone(),
                head: head.map(|id| id.to_string()),
                left_out: names
                    .map(|name| String::from_utf8_lossy(name).into())
                    .collect(),
            });
        }
        Ok(Some(journal.store.add(&kept)?.id))
    }
}

/// On a host that sends no prompts, the calls have to bring the full looks about.
fn needs_full_look(journal: &Journal, conversation: &Conversation) -> bool {
    conversation.task.is_none() && journal.now - journal.state().look.at > 10 * MINUTE
}
