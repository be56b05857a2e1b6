//! What an agent has been told already.

use std::collections::BTreeSet;

use gateward_model::Event;
use gateward_observe::Project;
use gateward_observe::state::Stored;
use serde::{Deserialize, Serialize};

use super::caller::Agent;

#[derive(Default, Serialize, Deserialize)]
struct Told(BTreeSet<String>);

impl Stored for Told {
    const FILE: &'static str = "told.v1.json";
}

/// Up to `most` of the topics that are news to this agent, which from now on they are not. Of hooks that ask at the
/// same time, one gets each topic. A subagent has a context of its own, so it hears everything afresh.
pub fn news<T: AsRef<str>>(
    event: &Event,
    project: &Project,
    mut topics: Vec<T>,
    most: usize,
) -> Vec<T> {
    if topics.is_empty() {
        return topics;
    }
    let agent = Agent::of(event).subagent;
    let key = |topic: &T| format!("{agent}:{}", topic.as_ref());
    let document = project.conversation(&event.conversation).document::<Told>();
    let Told(known) = document.read();
    topics.retain(|topic| !known.contains(&key(topic)));
    topics.truncate(most);
    if !topics.is_empty() {
        let _ = document.update(|Told(known)| topics.retain(|topic| known.insert(key(topic))));
    }
    topics
}

pub fn is_news(event: &Event, project: &Project, topic: &str) -> bool {
    !news(event, project, vec![topic], 1).is_empty()
}

/// A compaction takes away what the agent was told, so all of it is news again.
pub(super) fn forget(event: &Event, project: &Project) {
    let own = format!("{}:", Agent::of(event).subagent);
    let document = project.conversation(&event.conversation).document::<Told>();
    if !document.read().0.is_empty() {
        let _ = document.update(|Told(known)| known.retain(|key| !key.starts_with(&own)));
    }
}
