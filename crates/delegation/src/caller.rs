//! Who runs a `gateward` command or MCP tool.
//!
//! Neither knows the conversation that it serves. The hook does, and sees the call first, so it leaves a ticket that
//! the command then claims.

use std::path::PathBuf;

use gateward_model::{Action, EffectKind, Event, Host};
use gateward_observe::Project;
use gateward_observe::state::{Stored, any_path, hash_of};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{MINUTE, Time, now};
use crate::PendingCall;

const COMMANDS: [&str; 3] = ["plan", "lens", "station"];
const TOOLS: [&str; 6] = [
    "analyze-complexity",
    "orchestrate-task",
    "get-orchestration-status",
    "look",
    "status-lens",
    "get-active-codex",
];

/// Long enough for a person to answer the host's permission prompt.
const TICKET_LIFE: Time = 30 * MINUTE;
const MAX_TICKETS: usize = 128;

/// The project and, unless a person at a terminal calls, the agent.
#[derive(Debug, Clone)]
pub struct Caller {
    pub project: Project,
    pub agent: Option<Agent>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub conversation: String,
    pub host: Option<Host>,
    /// Empty for the lead.
    pub subagent: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Tickets(Vec<Ticket>);

impl Stored for Tickets {
    const FILE: &'static str = "tickets.v1.json";
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    /// The command's or the tool's name.
    topic: String,
    arguments: u64,
    #[serde(with = "any_path")]
    root: PathBuf,
    agent: Agent,
    at: Time,
}

impl Agent {
    pub fn of(event: &Event) -> Self {
        let subagent = event
            .subagent
            .as_ref()
            .and_then(|run| run.id.clone().or(run.specialist.clone()));
        Self {
            conversation: event.conversation.clone(),
            host: Some(event.host),
            subagent: subagent.unwrap_or_default(),
        }
    }
}

impl Caller {
    /// `arguments` start with the command's name.
    pub fn of_command(project: Project, arguments: &[String]) -> Self {
        let topic = arguments.first().map_or("", String::as_str);
        let ticket = claim(&project, topic, hash_of(arguments), false);
        Self {
            project,
            agent: ticket.map(|ticket| ticket.agent),
        }
    }

    /// A host may start its servers anywhere, so the ticket also tells the project.
    pub fn of_tool(project: Project, tool: &str, arguments: &Map<String, Value>) -> Self {
        match own_tool(tool).and_then(|topic| claim(&project, topic, hash_of(arguments), true)) {
            Some(Ticket { root, agent, .. }) => Self {
                project: Project::around(&root, project.places),
                agent: Some(agent),
            },
            None => {
                // Models invent session ids, so only one that the hook has met is believed.
                let named = arguments.get("sessionId").and_then(Value::as_str);
                let known = named.filter(|id| project.conversation(id).path.exists());
                let agent = known.map(|id| Agent {
                    conversation: id.into(),
                    host: None,
                    subagent: String::new(),
                });
                Self { project, agent }
            }
        }
    }

    pub fn conversation(&self) -> Option<&str> {
        self.agent.as_ref().map(|agent| agent.conversation.as_str())
    }
}

/// Hosts spell a tool's name with `-` or `_`.
pub fn own_tool(name: &str) -> Option<&'static str> {
    let name = name.replace('_', "-");
    TOOLS.into_iter().find(|&tool| tool == name)
}

/// The arguments of each `gateward` command in the call.
pub fn own_commands<'a>(case: &PendingCall<'a>) -> impl Iterator<Item = &'a [String]> {
    case.effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Run { program, arguments } if program == "gateward" => {
            Some(arguments.as_slice())
        }
        _ => None,
    })
}

/// Leaves a ticket for each command or tool in the call that will ask for one.
pub(super) fn announce(case: &PendingCall) {
    if let Action::Mcp {
        tool, arguments, ..
    } = &case.call.action
        && let Some(topic) = own_tool(tool)
    {
        leave(
            case,
            topic,
            hash_of(arguments.as_object().unwrap_or(&Map::new())),
        );
    }
    for arguments in own_commands(case) {
        if let Some(topic) = arguments
            .first()
            .filter(|name| COMMANDS.contains(&name.as_str()))
        {
            leave(case, topic, hash_of(arguments));
        }
    }
}

fn leave(case: &PendingCall, topic: &str, arguments: u64) {
    let (agent, root) = (Agent::of(case.event), case.project.root.clone());
    let new = Ticket {
        topic: topic.into(),
        arguments,
        root,
        agent,
        at: now(),
    };
    let _ = case
        .project
        .user_state()
        .document()
        .update(|Tickets(tickets)| {
            let is_same = |old: &Ticket| {
                (&old.topic, old.arguments, &old.agent.conversation)
                    == (&new.topic, arguments, &new.agent.conversation)
            };
            tickets.retain(|old| old.at + TICKET_LIFE > new.at && !is_same(old));
            tickets.drain(..tickets.len().saturating_sub(MAX_TICKETS));
            tickets.push(new);
        });
}

/// The newest ticket with the same arguments. Failing that, one for the same topic: the hook can't know an argument
/// that the shell computes.
fn claim(project: &Project, topic: &str, arguments: u64, from_anywhere: bool) -> Option<Ticket> {
    let best = |Tickets(tickets): &Tickets| {
        let ranked = tickets.iter().enumerate().filter_map(|(index, ticket)| {
            let (is_exact, is_here) = (ticket.arguments == arguments, ticket.root == project.root);
            let life = if is_exact { TICKET_LIFE } else { MINUTE };
            let fits = ticket.topic == topic
                && ticket.at + life > now()
                && (is_here || is_exact && from_anywhere);
            fits.then_some((is_exact, is_here, index))
        });
        ranked.max().map(|(_, _, index)| index)
    };
    let document = project.user_state().document::<Tickets>();
    best(&document.read())?;
    document
        .update(|tickets| best(tickets).map(|index| tickets.0.remove(index)))
        .ok()?
}
