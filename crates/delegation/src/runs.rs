//! The subagents that a conversation has under way. A todo is complete when its subagent succeeds and passes the
//! finish check, and a consult when its subagent succeeds and doesn't reject the work.

use std::io;

use gateward_model::{AgentRun, Call, Event, EventKind, SessionStart, Spawn};
use gateward_observe::Project;
use gateward_observe::state::{LastValue, Stored};
use gateward_settings::Settings;
use gateward_settings::delegation::DelegationSettings;
use serde::{Deserialize, Serialize};

use super::board::{Board, plan_file};
use super::checkpoint::{self, Consultant};
use super::{MINUTE, Report, Time, hours, now, shell_word, spawns};
use crate::PendingCall;

const MAX_RUNS: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Runs {
    open: Vec<Run>,
    /// Stops that no run has claimed yet. A quick subagent stops before its spawn returns with its id.
    stops: Vec<Stop>,
}

impl Stored for Runs {
    const FILE: &'static str = "runs.v1.jsonl";
}

#[derive(Serialize, Deserialize)]
struct Run {
    call: Option<String>,
    /// Its place among the call's tasks.
    task: usize,
    purpose: Option<Purpose>,
    /// The spawn has returned, and the subagent goes on.
    in_background: bool,
    /// It was probably interrupted. It no longer holds its todo, but still completes it if it does succeed.
    in_doubt: bool,
    subagent: Option<String>,
    at: Time,
}

#[derive(Serialize, Deserialize)]
struct Stop {
    subagent: Option<String>,
    succeeded: bool,
    #[serde(default)]
    report: Report,
}

/// How a subagent ended.
pub struct Ending {
    /// As the host reports it.
    pub succeeded: bool,
    pub report: Report,
}

/// A run that the host reports as a success.
struct Finished {
    run: Run,
    report: Report,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Todo { plan: String, todo: String },
    Consult(Consultant),
}

impl Runs {
    pub fn read(project: &Project, conversation: &str, settings: &DelegationSettings) -> Self {
        let mut runs = stored_runs(project, conversation).read();
        runs.forget_lost(settings);
        runs
    }

    #[must_use]
    pub fn without(mut self, call: &Call) -> Self {
        self.open.retain(|run| run.call != call.id);
        self
    }

    /// The ids of the plan's todos that are running.
    pub fn todos_of(&self, plan_id: &str) -> Vec<String> {
        let id = |purpose: &Purpose| match purpose {
            Purpose::Todo { plan, todo } if plan == plan_id => Some(todo.clone()),
            _ => None,
        };
        self.live()
            .filter_map(|run| id(run.purpose.as_ref()?))
            .collect()
    }

    pub fn is_consulting(&self, consultant: Consultant) -> bool {
        self.live()
            .any(|run| run.purpose == Some(Purpose::Consult(consultant)))
    }

    /// Whether the call may be a subagent's although the host doesn't say so. A subagent can't spawn, so it must
    /// never be told to.
    pub fn may_hide_a_subagent(&self, event: &Event) -> bool {
        event.behavior.hides_subagents && self.live().next().is_some()
    }

    fn live(&self) -> impl Iterator<Item = &Run> {
        self.open.iter().filter(|run| !run.in_doubt)
    }

    fn forget_lost(&mut self, settings: &DelegationSettings) {
        self.open
            .retain(|run| run.at + hours(settings.plan_stale_hours) > now());
        self.open.drain(..self.open.len().saturating_sub(MAX_RUNS));
        self.stops.drain(
            ..self
                .stops
                .len()
                .saturating_sub(if self.open.is_empty() { 0 } else { MAX_RUNS }),
        );
    }

    /// Ends the background runs whose subagents have stopped, and returns those that succeeded.
    fn settle(&mut self) -> Vec<Finished> {
        let mut finished = Vec::new();
        for run in std::mem::take(&mut self.open) {
            let is_its = |stop: &Stop| stop.subagent.is_some() && stop.subagent == run.subagent;
            match self
                .stops
                .iter()
                .position(is_its)
                .map(|at| self.stops.remove(at))
            {
                Some(Stop {
                    succeeded: true,
                    report,
                    ..
                }) => finished.push(Finished { run, report }),
                Some(_) => {}
                None => self.open.push(run),
            }
        }
        // Where the host names no subagent, a stop can't be told from another, so the runs end together.
        let unnamed: Vec<&Run> = self.live().filter(|run| run.subagent.is_none()).collect();
        if !unnamed.is_empty()
            && unnamed.iter().all(|run| run.in_background)
            && self.stops.len() >= unnamed.len()
        {
            let stops = std::mem::take(&mut self.stops);
            let all_succeeded = stops.iter().all(|stop| stop.succeeded);
            let report = stops
                .into_iter()
                .fold(Report::default(), |all, stop| all.or(stop.report));
            for run in self
                .open
                .extract_if(.., |run| run.subagent.is_none() && !run.in_doubt)
            {
                if all_succeeded {
                    finished.push(Finished {
                        run,
                        report: report.clone(),
                    });
                }
            }
        }
        finished
    }

    /// Takes a stop for a subagent that ran in the foreground, and returns it if it is surely that one's.
    fn take_stop(&mut self, subagent: Option<&String>) -> Option<Stop> {
        let is_sure = subagent.is_some() || self.stops.len() == 1;
        let position = self
            .stops
            .iter()
            .position(|stop| subagent.is_none() || stop.subagent.as_ref() == subagent)?;
        let stop = self.stops.remove(position);
        is_sure.then_some(stop)
    }
}

fn stored_runs(project: &Project, conversation: &str) -> LastValue<Runs> {
    project.conversation(conversation).last_value()
}

/// Spawns without a purpose are recorded too, so that their stops are not taken for another's.
pub(super) fn start(case: &PendingCall) {
    let assignments = spawns::assignments(case);
    if assignments.is_empty() {
        return;
    }
    for (listing, touched_at) in assignments
        .iter()
        .filter_map(|assignment| assignment.plan.as_ref())
    {
        let _ = Board::follow(case.project, listing, case.event);
        // Rewriting a long plan is slow, and staleness is a matter of hours.
        if touched_at + 10 * MINUTE < now() {
            let _ = listing
                .plan(case.project)
                .update(|plan| plan.touched_at = now());
        }
    }
    let _ = stored_runs(case.project, &case.event.conversation).update(|runs| {
        runs.forget_lost(&case.settings.delegation);
        runs.open
            .retain(|run| !run.in_doubt || run.call != case.call.id);
        if runs
            .open
            .iter()
            .any(|run| run.call.is_some() && run.call == case.call.id)
        {
            return;
        }
        for (task, assignment) in assignments.iter().enumerate() {
            let (call, purpose) = (case.call.id.clone(), assignment.purpose.clone());
            runs.open.push(Run {
                call,
                task,
                purpose,
                in_background: false,
                in_doubt: false,
                subagent: None,
                at: now(),
            });
        }
    });
}

/// Returns notes for the lead on what doesn't count.
pub(super) fn returned(
    event: &Event,
    call: &Call,
    tasks: &[Spawn],
    Ending { succeeded, report }: Ending,
    project: &Project,
    settings: &Settings,
) -> Vec<String> {
    advance(event, project, settings, |runs| {
        let mut finished = Vec::new();
        for mut run in runs
            .open
            .extract_if(.., |run| run.call == call.id)
            .collect::<Vec<_>>()
        {
            let Some(task) = tasks.get(run.task) else {
                continue;
            };
            if succeeded && task.background {
                (run.in_background, run.in_doubt, run.subagent) = (true, false, task.run.clone());
                runs.open.push(run);
                continue;
            }
            let stop = runs.take_stop(task.run.as_ref());
            let has_failed =
                task.run.is_some() && stop.as_ref().is_some_and(|stop| !stop.succeeded);
            if succeeded && !has_failed {
                let report = stop
                    .map(|stop| stop.report)
                    .unwrap_or_default()
                    .or(report.clone());
                finished.push(Finished { run, report });
            }
        }
        finished
    })
}

/// Records that a subagent has stopped for good, and returns notes for the lead on what doesn't count.
pub fn stopped(
    event: &Event,
    run: &AgentRun,
    Ending { succeeded, report }: Ending,
    project: &Project,
    settings: &Settings,
) -> Vec<String> {
    advance(event, project, settings, |runs| {
        // Another hook may have sent it back after an earlier stop.
        runs.stops
            .retain(|stop| run.id.is_none() || stop.subagent != run.id);
        runs.stops.push(Stop {
            subagent: run.id.clone(),
            succeeded,
            report,
        });
        Vec::new()
    })
}

/// Hosts don't report an interrupt. A prompt suggests one of the spawns in the foreground, and a resume one of all.
pub(super) fn interrupted(event: &Event, project: &Project, settings: &Settings) {
    advance(event, project, settings, |runs| {
        let is_resumed = event.kind == EventKind::SessionStart(SessionStart::Resumed);
        runs.open
            .iter_mut()
            .for_each(|run| run.in_doubt |= is_resumed || !run.in_background);
        Vec::new()
    });
}

/// Frees a todo whose subagent is gone.
pub(super) fn abandon(
    project: &Project,
    conversation: &str,
    purposes: &[Purpose],
) -> io::Result<()> {
    let is_kept = |run: &Run| {
        run.purpose
            .as_ref()
            .is_none_or(|purpose| !purposes.contains(purpose))
    };
    stored_runs(project, conversation).update(|runs| runs.open.retain(is_kept))
}

/// `change` returns the runs that it has seen succeed. They are credited before they leave the list, so a hook that
/// is killed in between loses nothing.
fn advance(
    event: &Event,
    project: &Project,
    settings: &Settings,
    change: impl FnOnce(&mut Runs) -> Vec<Finished>,
) -> Vec<String> {
    let stored_runs = stored_runs(project, &event.conversation);
    if stored_runs.read().open.is_empty() {
        return Vec::new();
    }
    let notes = stored_runs.update(|runs| {
        let finished = change(runs).into_iter().chain(runs.settle());
        let notes = finished
            .filter_map(|finished| credit(finished, event, project, settings))
            .collect();
        runs.forget_lost(&settings.delegation);
        notes
    });
    notes.unwrap_or_default()
}

/// Completes the run's todo or consult, or says why not.
fn credit(
    Finished { run, report }: Finished,
    event: &Event,
    project: &Project,
    settings: &Settings,
) -> Option<String> {
    match run.purpose? {
        Purpose::Consult(consultant) => {
            let note = report.rejection.is_some().then(|| {
                format!(
                    "Gateward (synthesis): {} rejects the work, so the checkpoint stands. {}",
                    consultant.name(),
                    checkpoint::AFTER_REJECTION
                )
            });
            checkpoint::consulted(
                consultant,
                report.rejection,
                event,
                project,
                &settings.delegation,
            );
            note
        }
        Purpose::Todo { plan, todo: id } => {
            let _ = plan_file(project, &plan).update(|plan| {
                for todo in plan.todos.iter_mut().filter(|todo| todo.id == id) {
                    todo.done |= report.shortfall.is_none();
                }
                plan.touched_at = now();
            });
            Some(format!(
                "Gateward (spawn-plan): todo {id} stays open. {} Spawn it again, or if its work is done after all, \
                 run `gateward plan done {}`.",
                report.shortfall?,
                shell_word(&id)
            ))
        }
    }
}
