//! The hand-over note of a conversation.
//!
//! Only a prompt writes anything. The rest of the note is put together when it is needed, from the plan, git and the log.

use std::fmt::{self, Display, Formatter};

use gateward_journal::log::{Entry, EntryKind, Log};
use gateward_model::mask::mask;
use gateward_model::text::some_of;
use gateward_model::{Event, EventKind, Host, SessionStart};
use gateward_observe::state::Stored;
use gateward_observe::{Project, git};
use gateward_settings::Settings;
use gateward_settings::delegation::{DelegationSettings, Temperament};
use serde::{Deserialize, Serialize};

use super::board::Board;
use super::caller::Agent;
use super::plan::{Plan, State};
use super::runs::Runs;
use super::{Caller, brief, focus, told};

const MAX_INTENT_BYTES: usize = 240;
/// A shorter prompt, such as "yes, go on", doesn't say what the user wants.
const MIN_INTENT_WORDS: usize = 4;
const MAX_FILES: usize = 12;
const MAX_STOPS: usize = 3;

#[derive(Default, Serialize, Deserialize)]
struct Intent {
    host: Option<Host>,
    first: Option<String>,
    latest: Option<String>,
}

impl Stored for Intent {
    const FILE: &'static str = "station.v1.json";
}

/// The project's conversation with the newest prompt.
#[derive(Default, Serialize, Deserialize)]
struct Latest(Option<String>);

impl Stored for Latest {
    const FILE: &'static str = "latest.v1.json";
}

#[derive(Debug, Serialize)]
pub struct Station {
    conversation: String,
    host: Option<Host>,
    temperament: Option<Temperament>,
    /// The user's latest request.
    intent: Option<String>,
    /// The user's first request, if it is another.
    first_intent: Option<String>,
    plan: Option<Progress>,
    branch: Option<String>,
    commit: Option<String>,
    lens: Vec<String>,
    /// Newest first.
    files_touched: Vec<String>,
    recent_stops: Vec<String>,
    /// Unsaved work that calls have destroyed, with the way back.
    recent_losses: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Progress {
    done: usize,
    total: usize,
    running: Vec<String>,
    next: Vec<String>,
}

impl Station {
    /// Of the named conversation, or else the caller's, or else the project's latest.
    pub fn find(
        caller: &Caller,
        named: Option<&str>,
        settings: &DelegationSettings,
    ) -> Option<Self> {
        let project = &caller.project;
        let prompted = || project.state().document::<Latest>().read().0;
        let logged = || {
            Log::of(&project.places)
                .recent_in(&project.root)
                .next()
                .map(|entry| entry.conversation)
        };
        let conversation = named
            .or(caller.conversation())
            .map(String::from)
            .or_else(prompted)
            .or_else(logged)?;
        Some(Self::of(project, &conversation, settings)).filter(|station| station.host.is_some())
    }

    fn of(project: &Project, conversation: &str, settings: &DelegationSettings) -> Self {
        let intent: Intent = project.conversation(conversation).document().read();
        let entries = Log::of(&project.places).recent_in(&project.root).take(1000);
        let (losses, mut calls): (Vec<Entry>, Vec<Entry>) = entries
            .filter(|entry| entry.conversation == conversation)
            .partition(|entry| !entry.lost.is_empty());
        calls.retain(|entry| entry.kind == EntryKind::Call);
        let host = calls.first().map(|entry| entry.host).or(intent.host);
        let open = Board::read(project)
            .followed(Some(conversation), project)
            .into_iter()
            .find(|(_, plan)| plan.is_open());
        let runs = Runs::read(project, conversation, settings);
        let (branch, commit) = git::head_of(&project.root);
        let lead = Agent {
            conversation: conversation.into(),
            host,
            subagent: String::new(),
        };
        Self {
            conversation: conversation.into(),
            host,
            temperament: host.map(|host| settings.temperament(host)),
            first_intent: intent
                .first
                .filter(|first| intent.latest.as_ref() != Some(first)),
            intent: intent.latest,
            plan: open.map(|(listing, plan)| Progress::of(&plan, &runs.todos_of(&listing.id))),
            branch,
            commit: commit.map(|hex| hex.chars().take(7).collect()),
            lens: focus::held(project, Some(&lead)),
            files_touched: files_touched(&calls),
            recent_stops: calls
                .iter()
                .filter(|entry| entry.decision.stops())
                .take(MAX_STOPS)
                .map(stop)
                .collect(),
            recent_losses: losses.iter().take(MAX_STOPS).map(loss).collect(),
        }
    }
}

impl Progress {
    fn of(plan: &Plan, running: &[String]) -> Self {
        let states = plan.states(running);
        let labels = |wanted| {
            states
                .iter()
                .filter(|(_, state)| *state == wanted)
                .map(|(todo, _)| todo.label())
                .collect::<Vec<_>>()
        };
        let done = plan.todos.iter().filter(|todo| todo.done).count();
        Self {
            done,
            total: plan.todos.len(),
            running: labels(State::Running),
            next: labels(State::Ready),
        }
    }
}

fn files_touched(calls: &[Entry]) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let written = calls
        .iter()
        .filter(|entry| entry.decision < gateward_model::Decision::Deny)
        .flat_map(|entry| &entry.writes);
    written.filter(|file| seen.insert(*file)).cloned().collect()
}

fn stop(entry: &Entry) -> String {
    let rule = entry
        .rulings
        .first()
        .map_or("", |ruling| &ruling.finding.rule);
    format!(
        "`{}` ({rule}, id {})",
        brief(&entry.summary, 80),
        entry.id.as_deref().unwrap_or("none")
    )
}

fn loss(entry: &Entry) -> String {
    let way_back = entry
        .kept
        .as_ref()
        .map(|id| format!(" (gateward undo {id})"));
    format!(
        "{} in `{}`{}",
        some_of(&entry.lost, MAX_FILES, ", "),
        brief(&entry.summary, 80),
        way_back.unwrap_or_default()
    )
}

impl Display for Station {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (plan, text) = (self.plan.as_ref(), |text: &Option<String>| {
            text.clone().unwrap_or_default()
        });
        let host = self
            .host
            .zip(self.temperament)
            .map(|(host, temperament)| format!("{host} ({})", temperament.name()));
        let rows = [
            ("Host", text(&host)),
            ("First request", text(&self.first_intent)),
            ("Intent", text(&self.intent)),
            (
                "Plan",
                text(&plan.map(|plan| format!("{} of {} todos done", plan.done, plan.total))),
            ),
            (
                "Running",
                text(&plan.map(|plan| some_of(&plan.running, 3, "; "))),
            ),
            ("Next", text(&plan.map(|plan| some_of(&plan.next, 3, "; ")))),
            (
                "Git",
                self.branch
                    .iter()
                    .chain(&self.commit)
                    .cloned()
                    .collect::<Vec<_>>()
                    .join("@"),
            ),
            ("Lens", self.lens.join(", ")),
            (
                "Files touched",
                some_of(&self.files_touched, MAX_FILES, ", "),
            ),
            ("Recent stops", self.recent_stops.join("; ")),
            ("Recent losses", self.recent_losses.join("; ")),
        ];
        rows.iter()
            .filter(|(_, value)| !value.is_empty())
            .try_for_each(|(name, value)| writeln!(out, "{name}: {}", mask(value)))
    }
}

/// Records the user's intent, and gives the note back to an agent that has lost its context.
pub(super) fn heat(event: &Event, project: &Project, settings: &Settings) -> Option<String> {
    if let EventKind::Prompt(prompt) = &event.kind {
        record(prompt, event, project);
    }
    let has_lost_context =
        crate::is_compacted(event) || event.kind == EventKind::SessionStart(SessionStart::Resumed);
    let own =
        has_lost_context.then(|| Station::of(project, &event.conversation, &settings.delegation));
    let own = own.filter(|station| station.host.is_some() || station.plan.is_some());
    let note = own.map(|station| {
        format!("Gateward's station note, on where this conversation stood:\n{station}")
    });
    note.or_else(|| hand_over(event, project, &settings.delegation))
        .map(|note| note.trim_end().into())
}

fn hand_over(event: &Event, project: &Project, settings: &DelegationSettings) -> Option<String> {
    let (listing, _) =
        Board::read(project).left_open(&event.conversation, event.host, project, settings)?;
    let (host, conversation) = (listing.host?, listing.followers.last()?);
    told::is_news(event, project, &listing.id).then(|| {
        format!(
            "Gateward's station note: {host} has an open plan in this project. If the user wants it continued, \
             `gateward plan` shows it, and a spawn of one of its todos takes it over.\n{}",
            Station::of(project, conversation, settings)
        )
    })
}

fn record(prompt: &str, event: &Event, project: &Project) {
    let prompt = brief(prompt, MAX_INTENT_BYTES);
    // Hosts also send their own notices as prompts, wrapped in a tag.
    let is_request = !prompt.is_empty() && !prompt.starts_with('<');
    let is_telling = prompt.split(' ').count() >= MIN_INTENT_WORDS
        || !prompt.is_ascii() && prompt.chars().count() > 10;
    let _ = project
        .conversation(&event.conversation)
        .document()
        .update(|intent: &mut Intent| {
            intent.host = Some(event.host);
            if is_request && (is_telling || intent.latest.is_none()) {
                intent.first.get_or_insert_with(|| prompt.clone());
                intent.latest = Some(prompt);
            }
        });
    let latest = project.state().document::<Latest>();
    if latest.read().0.as_ref() != Some(&event.conversation) {
        let _ = latest.update(|Latest(id)| *id = Some(event.conversation.clone()));
    }
}
