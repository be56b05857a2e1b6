//! A plan and its progress, as it is shown.

use std::fmt::{self, Display, Formatter};

use gateward_model::text::some_of;
use gateward_settings::delegation::DelegationSettings;
use serde::Serialize;

use super::board::{Listing, Source};
use super::checkpoint::{Consultant, Round};
use super::plan::{Plan, State};
use super::runs::Runs;
use super::{Caller, Complexity};

#[derive(Debug, Serialize)]
pub struct Status {
    plan: Option<PlanStatus>,
    /// Present where synthesis is on.
    synthesis: Option<Synthesis>,
}

#[derive(Debug, Serialize)]
struct PlanStatus {
    goal: String,
    source: Source,
    complexity: Complexity,
    level: &'static str,
    stale: bool,
    total: usize,
    done: usize,
    todos: Vec<TodoStatus>,
}

#[derive(Debug, Serialize)]
struct TodoStatus {
    id: String,
    phase: Option<String>,
    task: String,
    specialist: Option<String>,
    complexity: Option<Complexity>,
    dependencies: Vec<String>,
    state: State,
    /// The lead must hand it off.
    pending: bool,
}

#[derive(Debug, Serialize)]
struct Synthesis {
    changes: u32,
    due_after: u32,
    awaited: Vec<Consultant>,
}

impl Status {
    pub(super) fn of(
        caller: &Caller,
        current: Option<&(Listing, Plan)>,
        settings: &DelegationSettings,
    ) -> Self {
        let follower = current.and_then(|(listing, _)| listing.followers.last());
        let conversation = caller.conversation().or(follower.map(String::as_str));
        let runs = conversation
            .map(|id| Runs::read(&caller.project, id, settings))
            .unwrap_or_default();
        let round = match conversation {
            Some(id) if settings.synthesis => Some(Round::read(&caller.project, id, settings)),
            _ => None,
        };
        let due_after = settings.synthesis_every.get();
        Self {
            plan: current.map(|(listing, plan)| PlanStatus::of(listing, plan, &runs, settings)),
            synthesis: round.map(|round| Synthesis {
                changes: round.changes,
                due_after,
                awaited: round.awaited,
            }),
        }
    }

    /// Leaves out the todos that are done or waiting.
    #[must_use]
    pub fn in_brief(mut self) -> Self {
        if let Some(plan) = &mut self.plan {
            plan.todos.retain(|todo| todo.state >= State::Running);
        }
        self
    }
}

impl PlanStatus {
    fn of(listing: &Listing, plan: &Plan, runs: &Runs, settings: &DelegationSettings) -> Self {
        let phase = |id: &str| {
            plan.phases
                .get(
                    id.split_once('.')?
                        .0
                        .parse::<usize>()
                        .ok()?
                        .checked_sub(1)?,
                )
                .cloned()
        };
        let todos = plan
            .states(&runs.todos_of(&listing.id))
            .into_iter()
            .map(|(todo, state)| TodoStatus {
                id: todo.id.clone(),
                phase: phase(&todo.id),
                task: todo.task.clone(),
                specialist: todo.specialist.clone(),
                complexity: todo.complexity,
                dependencies: todo.dependencies.clone(),
                state,
                pending: todo.is_pending() && state != State::Running,
            });
        Self {
            goal: plan.goal.clone(),
            source: listing.source,
            complexity: plan.complexity,
            level: plan.complexity.level(),
            stale: plan.is_open() && plan.is_stale(settings),
            total: plan.todos.len(),
            done: plan.todos.iter().filter(|todo| todo.done).count(),
            todos: todos.collect(),
        }
    }
}

impl Display for Status {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.plan {
            Some(plan) => write!(out, "{plan}")?,
            None => writeln!(out, "No plan. Make one with: gateward plan TASK...")?,
        }
        let Some(Synthesis {
            changes,
            due_after,
            awaited,
        }) = &self.synthesis
        else {
            return Ok(());
        };
        if awaited.is_empty() {
            return writeln!(
                out,
                "Synthesis: {changes} of {due_after} changes until the next checkpoint."
            );
        }
        let tags: Vec<String> = awaited
            .iter()
            .map(|consultant| format!("[consult {}]", consultant.name()))
            .collect();
        writeln!(
            out,
            "Synthesis is due: spawn one subagent for each of {}.",
            tags.join(", ")
        )
    }
}

impl Display for PlanStatus {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.source {
            Source::Gateward => write!(
                out,
                "Plan: {}\nComplexity {} ({}). ",
                self.goal, self.complexity.0, self.level
            )?,
            Source::Host => write!(out, "Plan: the agent's todo list. ")?,
        }
        writeln!(out, "{} of {} done.", self.done, self.total)?;
        let mut phase = None;
        for todo in &self.todos {
            if let Some(name) = todo
                .phase
                .as_ref()
                .filter(|&name| phase.replace(name) != Some(name))
            {
                writeln!(out, "\n{name}")?;
            }
            writeln!(out, "  {todo}")?;
        }
        if self.stale {
            writeln!(
                out,
                "\nThe plan is stale. If it still holds, run: gateward plan renew"
            )?;
        } else if self.todos.iter().any(|todo| todo.state == State::Ready) {
            writeln!(
                out,
                "\nSpawn each ready todo with its tag in the description or the prompt. They may run in parallel."
            )?;
        }
        Ok(())
    }
}

impl Display for TodoStatus {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let state = format!("{:?}", self.state).to_lowercase();
        write!(out, "{state:<7}  [todo {}] {}", self.id, self.task)?;
        let mut details = Vec::from_iter(self.specialist.clone());
        details.extend(
            self.complexity
                .map(|complexity| format!("complexity {}", complexity.0)),
        );
        details.extend(
            (self.state == State::Waiting)
                .then(|| format!("after {}", some_of(&self.dependencies, 6, " "))),
        );
        details.extend(self.pending.then(|| "to be handed off".into()));
        if details.is_empty() {
            Ok(())
        } else {
            write!(out, " ({})", details.join(", "))
        }
    }
}
