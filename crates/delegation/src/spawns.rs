//! What each task of a spawn is for, and what speaks against it.

use gateward_model::text::some_of;
use gateward_model::{Action, Spawn};

use super::board::{Board, Listing};
use super::checkpoint::{self, Consultant};
use super::matching::{has_todo_tag, meant, only_reads};
use super::plan::{Plan, State, Todo};
use super::runs::{Purpose, Runs};
use super::{Time, brief, host_list, shell_word};
use crate::PendingCall;

#[derive(Default)]
pub struct Assignment {
    pub purpose: Option<Purpose>,
    /// The plan that it belongs to, with the time of its last progress.
    pub plan: Option<(Listing, Time)>,
    pub objection: Option<Objection>,
}

pub struct Objection {
    /// A lite ceremony gets one note for each topic.
    pub topic: String,
    pub reason: String,
    pub fix: String,
}

/// The tasks, if the call is the lead's spawn. What a subagent spawns is part of its own todo.
pub fn tasks<'a>(case: &PendingCall<'a>) -> &'a [Spawn] {
    match &case.call.action {
        Action::Spawn { tasks } if case.event.subagent.is_none() => tasks,
        _ => &[],
    }
}

/// One for each of the call's [`tasks`].
pub fn assignments<'a>(case: &'a PendingCall) -> &'a [Assignment] {
    if tasks(case).is_empty() {
        &[]
    } else {
        case.assignments.get_or_init(|| assign(case))
    }
}

fn assign(case: &PendingCall) -> Vec<Assignment> {
    let (event, settings) = (case.event, &case.settings.delegation);
    let board = Board::read(case.project);
    let followed = board.followed(Some(&event.conversation), case.project);

    let left_open = board.left_open(&event.conversation, event.host, case.project, settings);
    // A second delivery of this call must not find its own todos taken.
    let runs = Runs::read(case.project, &event.conversation, settings).without(case.call);
    let is_consulting = !checkpoint::awaited(case).is_empty();
    let assignment = |spawn: &Spawn| {
        if is_consulting && let Some(consultant) = Consultant::asked_in(spawn) {
            return Assignment {
                purpose: Some(Purpose::Consult(consultant)),
                ..Assignment::default()
            };
        }
        let in_a_plan = followed
            .iter()
            .chain(&left_open)
            .find_map(|(listing, plan)| within(listing, plan, spawn, &runs, case));
        match in_a_plan {
            Some(assignment) if assignment.objection.is_none() => assignment,
            // Looking into a todo's subject takes nothing from whoever does the todo.
            _ if only_reads(spawn) && !has_todo_tag(spawn) => Assignment::default(),
            Some(assignment) => assignment,
            None => Assignment {
                objection: Some(unplanned(spawn, &followed, &runs, case)),
                ..Assignment::default()
            },
        }
    };
    tasks(case).iter().map(assignment).collect()
}

fn within(
    listing: &Listing,
    plan: &Plan,
    spawn: &Spawn,
    runs: &Runs,
    case: &PendingCall,
) -> Option<Assignment> {
    if !plan.is_open() {
        return None;
    }
    let running = runs.todos_of(&listing.id);
    let (todo, state) = meant(spawn, &plan.states(&running))?;
    let is_stale = plan.is_stale(&case.settings.delegation);
    if listing.id == host_list::id(case.event) {
        // The agent ticks off its own list, and may send several subagents after one entry.
        return (state != State::Done && !is_stale).then(Assignment::default);
    }
    let objection = if is_stale {
        Some(stale(spawn, case))
    } else {
        not_ready(todo, state, plan, &running, spawn)
    };
    let purpose = Purpose::Todo {
        plan: listing.id.clone(),
        todo: todo.id.clone(),
    };
    Some(Assignment {
        purpose: Some(purpose),
        plan: Some((listing.clone(), plan.touched_at)),
        objection,
    })
}

fn not_ready(
    todo: &Todo,
    state: State,
    plan: &Plan,
    running: &[String],
    spawn: &Spawn,
) -> Option<Objection> {
    let (id, label) = (shell_word(&todo.id), todo.label());
    let (reason, fix) = match state {
        State::Ready => return None,
        State::Done => (
            format!("{label} is done."),
            format!(
                "To do it again, run `gateward plan reopen {id}` and spawn again. For other work, run \
                 `gateward plan add {}` and use the tag that it prints.",
                title(spawn)
            ),
        ),
        State::Running => (
            format!("A subagent is already working on {label}."),
            format!("Wait for it. If it is gone, run `gateward plan reopen {id}` and spawn again."),
        ),
        State::Waiting => {
            let open = plan
                .todos
                .iter()
                .filter(|other| !other.done && todo.dependencies.contains(&other.id));
            let ids: Vec<&str> = open.map(|other| other.id.as_str()).collect();
            let done = format!(
                "If that work is finished, run `gateward plan done {}` and spawn again.",
                ids.join(" ")
            );
            (
                format!("{label} waits for {}.", some_of(&ids, 8, ", ")),
                format!("{}{done}", offer(plan, running)),
            )
        }
    };
    Some(Objection {
        topic: format!("todo {}", todo.id),
        reason,
        fix,
    })
}

fn stale(spawn: &Spawn, case: &PendingCall) -> Objection {
    Objection {
        topic: "no plan".into(),
        reason: format!(
            "The plan is stale: it has made no progress for {} hours.",
            case.settings.delegation.plan_stale_hours
        ),
        fix: format!(
            "If it still holds, run `gateward plan renew` and spawn again. If not, run `gateward plan new {}`.",
            title(spawn)
        ),
    }
}

fn unplanned(
    spawn: &Spawn,
    followed: &[(Listing, Plan)],
    runs: &Runs,
    case: &PendingCall,
) -> Objection {
    let live = followed
        .iter()
        .find(|(_, plan)| plan.is_open() && !plan.is_stale(&case.settings.delegation));
    let (reason, fix) = match live {
        Some((listing, plan)) => (
            "The spawn matches no todo of the plan.",
            format!(
                "{}For new work, run `gateward plan add {}` and spawn again with the tag that it prints.",
                offer(plan, &runs.todos_of(&listing.id)),
                title(spawn)
            ),
        ),
        None => (
            "The conversation has no open plan, and delegated work should follow one.",
            format!(
                "Run `gateward plan new {}` (or call the MCP tool analyze-complexity, or put the task on your todo \
                 list), then spawn a todo that is ready.",
                title(spawn)
            ),
        ),
    };
    Objection {
        topic: "no plan".into(),
        reason: reason.into(),
        fix,
    }
}

fn offer(plan: &Plan, running: &[String]) -> String {
    let ready: Vec<String> = plan.ready(running).into_iter().map(Todo::label).collect();
    if ready.is_empty() {
        return "No todo is ready until a running one finishes. ".into();
    }
    format!(
        "Spawn a todo that is ready, with its tag in the description or the prompt:\n{}\n",
        some_of(&ready, 5, "\n")
    )
}

/// The spawn's task, as an argument of `gateward plan`.
fn title(spawn: &Spawn) -> String {
    let texts = [spawn.description.as_str(), spawn.prompt.as_str()];
    let text = texts
        .into_iter()
        .map(|text| text.trim_start_matches(['-', ' ', '\n']))
        .find(|text| !text.trim().is_empty());
    shell_word(&brief(text.unwrap_or("Delegated task"), 100))
}
