//! The host's own todo list, kept as a plan.

use gateward_model::{Action, Call, Event, TodoStatus};
use gateward_observe::Project;

use super::board::{Board, Listing, Source};
use super::plan::{Plan, Todo};
use super::{brief, now};

const MAX_TODOS: usize = 1000;

/// The plan id of the conversation's own list.
pub fn id(event: &Event) -> String {
    format!("todos of {}", event.conversation)
}

pub fn record(event: &Event, call: &Call, project: &Project) {
    let (Action::Todos { todos, replace }, None) = (&call.action, &event.subagent) else {
        return;
    };
    let listing = Listing {
        id: id(event),
        source: Source::Host,
        host: Some(event.host),
        followers: vec![event.conversation.clone()],
        delegates: false,
    };
    let _ = listing.plan(project).update(|plan| {
        if *replace {
            plan.todos.clear();
        }
        todos
            .iter()
            .take(MAX_TODOS)
            .for_each(|todo| merge(plan, todo));
        plan.todos
            .drain(..plan.todos.len().saturating_sub(MAX_TODOS));
        plan.touched_at = now();
    });
    if Board::read(project).find(None, Source::Host) != Some(&listing) {
        let _ = Board::post(project, listing);
    }
}

fn merge(plan: &mut Plan, given: &gateward_model::Todo) {
    let task = brief(&given.text, 500);
    let with_text = plan
        .todos
        .iter()
        .position(|todo| !todo.done && todo.task == task);
    let position = with_text.or_else(|| {
        plan.todos
            .iter()
            .position(|todo| Some(&todo.id) == given.id.as_ref())
    });
    let todo = match position {
        Some(position) => &mut plan.todos[position],
        None if task.is_empty() => return,
        None => plan.todos.push_mut(Todo {
            id: (plan.todos.len() + 1).to_string(),
            ..Todo::default()
        }),
    };
    todo.done = matches!(given.status, TodoStatus::Completed | TodoStatus::Cancelled);
    if let Some(id) = &given.id {
        todo.id = brief(id, 100);
    }
    if !task.is_empty() {
        todo.task = task;
    }
}
