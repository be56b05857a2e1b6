//! The tools for planning and the lens, with 0xray's names and arguments.

use std::fmt::Display;

use gateward_delegation::focus::Lens;
use gateward_delegation::planning::{Order, PlanError, Planning};
use gateward_delegation::{Caller, Status, Task};
use gateward_gate::constitution;
use gateward_settings::Settings;
use rmcp::handler::server::common::Extension;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Server;

type Answer = Result<CallToolResult, String>;

#[derive(Deserialize, JsonSchema)]
#[expect(
    dead_code,
    reason = "it only documents the argument, which `Caller` reads"
)]
struct Session {
    /// Leave it out: the hook tells which conversation calls.
    #[serde(rename = "sessionId")]
    id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Analyze {
    tasks: Vec<Task>,
    #[serde(flatten)]
    _session: Session,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Orchestrate {
    /// The goal of the whole. With no tasks, it is the one task.
    description: Option<String>,
    #[serde(default)]
    tasks: Vec<Task>,
    /// With "sequential", each task waits for the one before it.
    execution_mode: Option<String>,
    #[serde(flatten)]
    _session: Session,
}

#[derive(Deserialize, JsonSchema)]
struct Progress {
    /// Also list the todos that are done or waiting.
    #[serde(default)]
    detailed: bool,
    #[serde(flatten)]
    _session: Session,
}

#[derive(Deserialize, JsonSchema)]
struct Look {
    /// A card's name, or a path in it. Without one, the cards are listed.
    #[serde(alias = "card")]
    plane: Option<String>,
    /// Keep the cards that are held.
    #[serde(default)]
    widen: bool,
    /// Hold no card, so that searches go anywhere.
    #[serde(default)]
    off: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Codex {
    /// Include each rule's whole text.
    #[serde(default)]
    include_raw: bool,
}

#[tool_router(router = delegation_tools, vis = "pub(super)")]
impl Server {
    /// Score tasks for complexity and replace the plan with phases of todos, each with a specialist and its
    /// dependencies. Then spawn a subagent for each ready todo, with its tag in the description or the prompt.
    #[tool(name = "analyze-complexity")]
    fn analyze_complexity(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(call): Parameters<Analyze>,
    ) -> Answer {
        plan(&caller, |planning| {
            planning.start(&Order {
                tasks: call.tasks,
                ..Order::default()
            })
        })
    }

    /// Record tasks for subagents, as todos of the plan. It runs nothing: spawn each ready todo with its tag. Until
    /// then, a guided lead's own edits are denied.
    #[tool(name = "orchestrate-task")]
    fn orchestrate_task(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(call): Parameters<Orchestrate>,
    ) -> Answer {
        let tasks = if call.tasks.is_empty() {
            Vec::from_iter(call.description.as_deref().map(Task::described))
        } else {
            call.tasks
        };
        let in_order = call
            .execution_mode
            .is_some_and(|mode| mode.eq_ignore_ascii_case("sequential"));
        plan(&caller, |planning| {
            planning.add(&Order {
                tasks,
                goal: call.description,
                in_order,
                hand_off: true,
            })
        })
    }

    /// Show the plan's progress, the todos that are ready or running, and whether a synthesis checkpoint is due.
    #[tool(name = "get-orchestration-status", annotations(read_only_hint = true))]
    fn get_orchestration_status(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(call): Parameters<Progress>,
    ) -> Answer {
        plan(&caller, |planning| {
            Ok(if call.detailed {
                planning.status()
            } else {
                planning.status().in_brief()
            })
        })
    }

    /// Hold a lens card: see an area's purpose, paths and entry points, and keep searches within it.
    #[tool]
    fn look(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(call): Parameters<Look>,
    ) -> Answer {
        answer(match call.plane.filter(|name| !name.is_empty()) {
            _ if call.off => Lens::look(&caller, &[], false),
            Some(name) => Lens::look(&caller, &[name], call.widen),
            None => Lens::of(&caller),
        })
    }

    /// List the lens cards, and show those that are held.
    #[tool(annotations(read_only_hint = true))]
    fn status_lens(&self, Extension(caller): Extension<Caller>) -> Answer {
        answer(Lens::of(&caller))
    }

    /// List the rules that judge your tool calls in this project.
    #[tool(annotations(read_only_hint = true))]
    fn get_active_codex(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(call): Parameters<Codex>,
    ) -> Answer {
        answer(
            Settings::load(&caller.project)
                .map(|settings| constitution::active(&caller, &settings, call.include_raw)),
        )
    }
}

fn plan(caller: &Caller, step: impl FnOnce(Planning) -> Result<Status, PlanError>) -> Answer {
    let settings = Settings::load(&caller.project).map_err(|error| error.to_string())?;
    answer(step(Planning {
        caller,
        settings: &settings.delegation,
    }))
}

/// The text and the JSON that the command line prints.
fn answer(result: Result<impl Serialize + Display, impl Display>) -> Answer {
    let value = result.map_err(|error| error.to_string())?;
    let mut answer = CallToolResult::success(vec![ContentBlock::text(value.to_string())]);
    answer.structured_content = Some(json!(value));
    Ok(answer)
}
