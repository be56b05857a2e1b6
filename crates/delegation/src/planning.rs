//! What `gateward plan` and the planning tools of MCP do.

use std::io;

use gateward_settings::delegation::DelegationSettings;

use super::board::{Board, Listing, Source};
use super::plan::Plan;
use super::runs::{self, Purpose};
use super::{Caller, Status, Task, brief, hours, now, planner};

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("give at least one task, and each a description")]
    NoTask,
    #[error("a plan holds at most {0} todos")]
    TooMany(usize),
    #[error("a task depends on `{0}`, which is no task's id")]
    UnknownDependency(String),
    #[error("two tasks have the id `{0}`")]
    RepeatedId(String),
    #[error("the dependencies form a cycle, so `{0}` could never start")]
    Cycle(String),
    #[error("there is no plan; make one with `gateward plan TASK`")]
    NoPlan,
    #[error("the plan has no todo `{0}`; `gateward plan` lists them")]
    UnknownTodo(String),
    #[error("the plan can't be saved in Gateward's state folder: {0}")]
    Unsaved(#[from] io::Error),
}

/// Work to plan.
#[derive(Debug, Default)]
pub struct Order {
    pub tasks: Vec<Task>,
    /// By default, the tasks' descriptions.
    pub goal: Option<String>,
    /// Each task waits for the one before it.
    pub in_order: bool,
    /// Record the todos as pending delegations.
    pub hand_off: bool,
}

pub struct Planning<'a> {
    pub caller: &'a Caller,
    pub settings: &'a DelegationSettings,
}

impl Planning<'_> {
    pub fn status(&self) -> Status {
        Status::of(self.caller, self.current().as_ref(), self.settings)
    }

    /// Scores the tasks and replaces the caller's plan with one for them.
    pub fn start(&self, order: &Order) -> Result<Status, PlanError> {
        let mut plan = planner::draft(&order.tasks, order.in_order, self.settings.phased_above)?;
        let ids = plan.todos.iter().map(|todo| todo.id.clone()).collect();
        self.finish(&mut plan, ids, order);
        self.publish(plan, order)
    }

    /// Adds the tasks, as they are, to the open plan or to a new one.
    pub fn add(&self, order: &Order) -> Result<Status, PlanError> {
        let extended = |mut plan: Plan| -> Result<Plan, PlanError> {
            let ids = plan.add(
                &order.tasks,
                order.in_order,
                if order.hand_off { "Delegated" } else { "Added" },
            )?;
            self.finish(&mut plan, ids, order);
            Ok(plan)
        };
        let is_live = |plan: &Plan| plan.is_open() && !plan.is_stale(self.settings);
        let Some((listing, _)) = self
            .own()
            .filter(|(listing, plan)| listing.source == Source::Gateward && is_live(plan))
        else {
            return self.publish(extended(Plan::default())?, order);
        };
        listing
            .plan(&self.caller.project)
            .update(|plan| extended(plan.clone()).map(|longer| *plan = longer))??;
        self.post(listing, order)
    }

    /// Marks todos as done, for work that no subagent did.
    pub fn complete(&self, names: &[String]) -> Result<Status, PlanError> {
        self.mark(names, true)
    }

    /// Makes todos that are done, running or pending plain open ones again.
    pub fn reopen(&self, names: &[String]) -> Result<Status, PlanError> {
        self.mark(names, false)
    }

    /// Makes a stale plan fresh.
    pub fn renew(&self) -> Result<Status, PlanError> {
        self.mark(&[], false)
    }

    pub fn discard(&self) -> Result<Status, PlanError> {
        let (listing, _) = self.own().ok_or(PlanError::NoPlan)?;
        Board::remove(&self.caller.project, &listing.id)?;
        Ok(self.status())
    }

    /// The caller's open plan, or else its finished one.
    fn own(&self) -> Option<(Listing, Plan)> {
        let followed = Board::read(&self.caller.project)
            .followed(self.caller.conversation(), &self.caller.project);
        followed
            .into_iter()
            .filter(|(_, plan)| !plan.todos.is_empty())
            .min_by_key(|(_, plan)| !plan.is_open())
    }

    /// Its own, unless none is open and another host has left one.
    fn current(&self) -> Option<(Listing, Plan)> {
        let (project, own) = (&self.caller.project, self.own());
        if own.as_ref().is_some_and(|(_, plan)| plan.is_open()) {
            return own;
        }
        self.caller
            .agent
            .as_ref()
            .and_then(|agent| {
                Board::read(project).left_open(
                    &agent.conversation,
                    agent.host?,
                    project,
                    self.settings,
                )
            })
            .or(own)
    }

    fn finish(&self, plan: &mut Plan, ids: Vec<String>, order: &Order) {
        if let Some(goal) = &order.goal {
            plan.goal = brief(goal, 160);
        }
        if order.hand_off {
            plan.make_pending(ids, now() + hours(self.settings.pending_hours));
        }
    }

    fn publish(&self, plan: Plan, order: &Order) -> Result<Status, PlanError> {
        let id = format!(
            "plan {:x}",
            std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), now())
        );
        let listing = Listing {
            id,
            source: Source::Gateward,
            host: None,
            followers: Vec::new(),
            delegates: false,
        };
        listing
            .plan(&self.caller.project)
            .update(|stored| *stored = plan)?;
        self.post(listing, order)
    }

    fn post(&self, mut listing: Listing, order: &Order) -> Result<Status, PlanError> {
        listing.delegates = order.hand_off;
        if let Some(agent) = &self.caller.agent {
            listing.followers = vec![agent.conversation.clone()];
            listing.host = agent.host.or(listing.host);
        }
        Board::post(&self.caller.project, listing)?;
        Ok(self.status())
    }

    fn mark(&self, names: &[String], done: bool) -> Result<Status, PlanError> {
        let project = &self.caller.project;
        let (listing, plan) = self.current().ok_or(PlanError::NoPlan)?;
        let id_of = |name: &String| {
            let todo = plan.todos.iter().find(|todo| todo.is_called(name));
            todo.map(|todo| todo.id.clone())
                .ok_or_else(|| PlanError::UnknownTodo(name.clone()))
        };
        let ids = names.iter().map(id_of).collect::<Result<Vec<_>, _>>()?;
        listing.plan(project).update(|plan| {
            for todo in plan.todos.iter_mut().filter(|todo| ids.contains(&todo.id)) {
                (todo.done, todo.pending_until) = (done, None);
            }
            plan.touched_at = now();
        })?;
        let purposes: Vec<_> = ids
            .into_iter()
            .map(|todo| Purpose::Todo {
                plan: listing.id.clone(),
                todo,
            })
            .collect();
        for conversation in &listing.followers {
            runs::abandon(project, conversation, &purposes)?;
        }
        Ok(self.status())
    }
}
