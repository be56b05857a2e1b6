//! From an event to a verdict.

mod copies;
mod exceptions;
mod failure;
mod message;
mod notes;
pub(crate) mod pace;
mod pages;
mod trial;

use std::time::{Duration, Instant};

use gateward_journal::hook::Judged;
use gateward_journal::log::{Entry, Log};
use gateward_journal::notes::Note;
use gateward_model::{Call, Decision, Effect, Event, Verdict};
use gateward_observe::Project;
use gateward_settings::Settings;
pub use message::describe;
pub use pace::is_reading_text;
pub use pages::rule_page;
use trial::{Outcome, Trial};

pub use crate::rules::team::{check_examples as check_team_examples, unmet as unmet_requirement};
use crate::rules::{Case, secrets};
use crate::variables;

/// The rule named when a call can't be examined. It has no level.
pub const UNEXAMINED: &str = "unexamined";
/// The rule named when the settings don't load.
pub const BROKEN_SETTINGS: &str = "settings";

/// Counted from the event's arrival, and with room to spare before the hook's own deadline of four seconds.
const COPY_DEADLINE: Duration = Duration::from_millis(2800);

/// Judges one event, and unless the project is read-only keeps its copies, state and log entry.
pub fn judge(event: &Event, project: &Project) -> Verdict {
    judge_loaded(event, project, &Settings::load(project))
}

/// The same for a caller that needs the settings too.
pub fn judge_loaded(
    event: &Event,
    project: &Project,
    loaded: &Result<Settings, gateward_settings::SettingsError>,
) -> Verdict {
    let started = Instant::now();
    match loaded {
        Ok(settings) => settle(event, project, settings, None, started),
        Err(error) => settle(event, project, &Settings::default(), Some(error), started),
    }
}

/// Keeps a line for the agent until the next event that can carry it.
pub fn hold_note(event: &Event, project: &Project, note: String) {
    let conversation = project.conversation(&event.conversation);
    gateward_journal::notes::hold(&conversation, vec![Note::ForAgent(note)]);
}

/// The same with settings that the caller has loaded or made. A read-only project lets it judge any number of calls
/// and leave no trace.
pub fn judge_with(event: &Event, project: &Project, settings: &Settings) -> Verdict {
    settle(event, project, settings, None, Instant::now())
}

/// The one place where a call becomes effects.
pub fn effects_of(event: &Event, call: &Call, project: &Project) -> Vec<Effect> {
    let mut effects = variables::effects(event, call, project);
    secrets::mask_new_names(&mut effects);
    effects
}

fn settle(
    event: &Event,
    project: &Project,
    settings: &Settings,
    broken: Option<&gateward_settings::SettingsError>,
    started: Instant,
) -> Verdict {
    secrets::register(event, project);
    let (mut effects, mut case, mut outcome) = (Vec::new(), None, Outcome::default());
    if let Some(call) = event.pending_call() {
        pace::set_reading_text(true);
        effects = effects_of(event, call, project);
        pace::set_reading_text(false);
        let case = &*case.insert(Case::new(event, call, &effects, project, settings));
        outcome = Trial::new(case, broken.and_then(|error| failure::ruling(case, error)))
            .run(started + COPY_DEADLINE);
        let is_logged = record(case, &outcome);
        explain(&mut outcome, is_logged, project);
    }
    let Outcome {
        mut verdict,
        kept,
        approved,
        is_excepted,
        ..
    } = outcome;
    if approved {
        verdict.rulings.clear();
    }
    variables::remember(event, &effects, &verdict, project);
    let judged = Judged {
        effects: &effects,
        verdict: &verdict,
        rescue: kept.as_ref(),
        is_waved_through: approved || is_excepted,
    };
    let may_prune = broken.is_none();
    let mut lines =
        gateward_journal::hook::observe(event, &judged, project, settings, started, may_prune);
    if verdict.decision != Decision::Deny
        && let Err(error) = gateward_ledger::record(event, &effects, project, settings)
    {
        gateward_model::debug!("the ledger can't be written: {error}");
    }
    let context = gateward_delegation::observe(
        event,
        case.as_ref().map(|case| &case.delegation),
        &verdict,
        project,
        settings,
    );
    secrets::hide_in_output(event, project, settings, &mut verdict);
    lines.extend(context.into_iter().map(Note::ForAgent));
    notes::deliver(event, project, &mut verdict, lines);
    debug_assert!(event.can_ask || verdict.decision != Decision::Ask);
    verdict
}

/// False when the log can't be written. The verdict stands, and `doctor` reports that.
fn record(case: &Case, outcome: &Outcome) -> bool {
    if case.project.read_only {
        return false;
    }
    let entry = Entry {
        kept: outcome.kept.as_ref().map(|copy| copy.id.clone()),
        approved: outcome.approved,
        fingerprint: outcome.fingerprint.clone(),
        ..Entry::new(
            case.event,
            case.call,
            case.effects,
            case.project,
            &outcome.verdict,
        )
    };
    let logged = Log::of(&case.project.places).append(&entry, &case.settings.log);
    logged
        .inspect_err(|error| gateward_model::debug!("the log can't be written: {error}"))
        .is_ok()
}

/// Words a stop, and tells a note how its loss comes back.
fn explain(outcome: &mut Outcome, is_logged: bool, project: &Project) {
    let verdict = &mut outcome.verdict;
    // `approve` and `why` know only what the log has.
    if !is_logged && outcome.kept.is_none() {
        verdict.id = None;
    }
    if verdict.decision.stops() {
        let kept = outcome.kept.as_ref().map(|_| outcome.is_kept_whole);
        verdict.message = message::stop(&verdict.rulings, verdict.id.as_deref(), kept, project);
    } else if let Some(copy) = &outcome.kept {
        let notes = verdict.rulings.iter_mut();
        if let Some(last) = notes.filter(|it| copies::is_note_on_loss(it)).last() {
            let way_back = format!("`gateward undo {} --yes` brings it back.", copy.id);
            last.finding.fix = format!("{} {way_back}", last.finding.fix).trim().into();
        }
    }
}
