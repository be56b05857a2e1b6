//! A plan: phases of todos, each with a specialist and its dependencies.

use std::collections::HashSet;

use gateward_observe::state::Stored;
use gateward_settings::delegation::DelegationSettings;
use serde::{Deserialize, Serialize};

use super::{Complexity, Time, brief, hours, now};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Plan {
    pub goal: String,
    pub complexity: Complexity,
    /// The phases' names. A todo's id starts with the number of its phase.
    pub phases: Vec<String>,
    pub todos: Vec<Todo>,
    /// The last progress.
    pub touched_at: Time,
}

impl Stored for Plan {
    const FILE: &'static str = "plan.v1.json";
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Todo {
    pub id: String,
    /// The id that the task came with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    pub task: String,
    pub specialist: Option<String>,
    pub complexity: Option<Complexity>,
    pub dependencies: Vec<String>,
    pub done: bool,
    /// Until then, the lead must hand it off before it does anything else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending_until: Option<Time>,
}

/// From the state that a spawn is least likely to mean to the one that it most likely does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Done,
    Waiting,
    Running,
    Ready,
}

impl Todo {
    pub fn is_called(&self, name: &str) -> bool {
        self.id == name
            || self
                .alias
                .as_ref()
                .is_some_and(|alias| alias.eq_ignore_ascii_case(name))
    }

    pub fn is_pending(&self) -> bool {
        !self.done && self.pending_until.is_some_and(|until| until > now())
    }

    /// The todo in a message, starting with the tag that its spawn should carry.
    pub fn label(&self) -> String {
        let specialist = self
            .specialist
            .as_ref()
            .map(|name| format!(" ({name})"))
            .unwrap_or_default();
        format!("[todo {}] {}{specialist}", self.id, brief(&self.task, 100))
    }
}

impl Plan {
    pub fn is_open(&self) -> bool {
        self.todos.iter().any(|todo| !todo.done)
    }

    pub fn is_stale(&self, settings: &DelegationSettings) -> bool {
        self.touched_at + hours(settings.plan_stale_hours) < now()
    }

    /// Each todo with its state, given the ids of those that a subagent is working on.
    pub fn states<'a>(&'a self, running: &[String]) -> Vec<(&'a Todo, State)> {
        let done: HashSet<&str> = self
            .todos
            .iter()
            .filter(|todo| todo.done)
            .map(|todo| todo.id.as_str())
            .collect();
        let state = |todo: &Todo| match todo {
            Todo { done: true, .. } => State::Done,
            _ if running.contains(&todo.id) => State::Running,
            _ if todo
                .dependencies
                .iter()
                .all(|id| done.contains(id.as_str())) =>
            {
                State::Ready
            }
            _ => State::Waiting,
        };
        self.todos.iter().map(|todo| (todo, state(todo))).collect()
    }

    pub fn ready(&self, running: &[String]) -> Vec<&Todo> {
        self.states(running)
            .into_iter()
            .filter(|&(_, state)| state == State::Ready)
            .map(|(todo, _)| todo)
            .collect()
    }
}
