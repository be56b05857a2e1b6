//! The project's plans, and which conversation follows which.
//!
//! One short list names them all, so a project without plans costs one failed open. Each plan has a file of its own.

use std::io;

use gateward_model::{Event, Host};
use gateward_observe::Project;
use gateward_observe::state::{Document, Stored};
use gateward_settings::delegation::DelegationSettings;
use serde::{Deserialize, Serialize};

use super::plan::Plan;

const MAX_PLANS: usize = 64;

/// Oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Board(Vec<Listing>);

impl Stored for Board {
    const FILE: &'static str = "plans.v1.json";
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub id: String,
    pub source: Source,
    /// The host that worked on it last.
    pub host: Option<Host>,
    /// The conversations that follow it, the latest last. A plan made at a terminal has none until its first spawn.
    pub followers: Vec<String>,
    /// Whether it has ever had pending delegations. Ordinary calls read no other plan.
    pub delegates: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Gateward,
    /// The host's own todo list.
    Host,
}

impl Board {
    pub fn read(project: &Project) -> Self {
        project.state().document().read()
    }

    /// The plan that a conversation follows. Without a conversation, the newest.
    pub fn find(&self, conversation: Option<&str>, source: Source) -> Option<&Listing> {
        let is_meant = |listing: &Listing| {
            conversation.is_none_or(|id| listing.followers.is_empty() || listing.has(id))
        };
        self.0
            .iter()
            .rev()
            .find(|listing| listing.source == source && is_meant(listing))
    }

    /// The conversation's plans: Gateward's, then the host's list.
    pub fn followed(&self, conversation: Option<&str>, project: &Project) -> Vec<(Listing, Plan)> {
        let listings = [Source::Gateward, Source::Host]
            .into_iter()
            .filter_map(|source| self.find(conversation, source));
        listings
            .map(|listing| (listing.clone(), listing.plan(project).read()))
            .collect()
    }

    /// The newest open plan that another host has worked on, for a conversation that has made none of its own.
    pub fn left_open(
        &self,
        conversation: &str,
        host: Host,
        project: &Project,
        settings: &DelegationSettings,
    ) -> Option<(Listing, Plan)> {
        if self.find(Some(conversation), Source::Gateward).is_some() {
            return None;
        }
        let others = self
            .0
            .iter()
            .rev()
            .filter(|listing| listing.host.is_some_and(|last| last != host));
        let mut plans = others.map(|listing| (listing.clone(), listing.plan(project).read()));
        plans.find(|(_, plan)| plan.is_open() && !plan.is_stale(settings))
    }

    /// Makes the listing the newest, and drops the plans that nobody follows because of it.
    pub fn post(project: &Project, mut posted: Listing) -> io::Result<()> {
        Self::change(project, |listings| {
            if let Some(position) = listings.iter().position(|listing| listing.id == posted.id) {
                let old = listings.remove(position);
                posted.delegates |= old.delegates;
                let others: Vec<_> = old
                    .followers
                    .into_iter()
                    .filter(|id| !posted.has(id))
                    .collect();
                posted.followers.splice(..0, others);
            }
            listings.retain_mut(|listing| {
                let was_followed = !listing.followers.is_empty();
                if listing.source == posted.source {
                    listing.followers.retain(|id| !posted.has(id));
                }
                !listing.followers.is_empty() || !was_followed && !posted.followers.is_empty()
            });
            listings.push(posted);
            listings.drain(..listings.len().saturating_sub(MAX_PLANS));
        })
    }

    /// From now on the event's conversation follows the plan.
    pub fn follow(project: &Project, listing: &Listing, event: &Event) -> io::Result<()> {
        if listing.host == Some(event.host) && listing.followers.last() == Some(&event.conversation)
        {
            return Ok(());
        }
        Self::post(
            project,
            Listing {
                host: Some(event.host),
                followers: vec![event.conversation.clone()],
                ..listing.clone()
            },
        )
    }

    pub fn remove(project: &Project, id: &str) -> io::Result<()> {
        Self::change(project, |listings| {
            listings.retain(|listing| listing.id != id)
        })
    }

    fn change(project: &Project, change: impl FnOnce(&mut Vec<Listing>)) -> io::Result<()> {
        let dropped = project.state().document().update(|Self(listings)| {
            let mut ids: Vec<String> = listings.iter().map(|listing| listing.id.clone()).collect();
            change(listings);
            ids.retain(|id| listings.iter().all(|listing| &listing.id != id));
            ids
        })?;
        dropped
            .iter()
            .for_each(|id| project.conversation(id).discard::<Plan>());
        Ok(())
    }
}

impl Listing {
    pub fn plan(&self, project: &Project) -> Document<Plan> {
        plan_file(project, &self.id)
    }

    /// The ids of the pending todos whose dependencies are done.
    pub fn due(&self, project: &Project) -> Vec<String> {
        let plan = self.plan(project).read();
        let pending = plan.ready(&[]).into_iter().filter(|todo| todo.is_pending());
        pending.map(|todo| todo.id.clone()).collect()
    }

    pub fn has(&self, conversation: &str) -> bool {
        self.followers.iter().any(|id| id == conversation)
    }
}

/// A plan is shelved like a conversation, and so is cleared away with the old ones.
pub fn plan_file(project: &Project, id: &str) -> Document<Plan> {
    project.conversation(id).document()
}
