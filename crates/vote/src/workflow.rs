//! As much of a GitHub workflow, or of a composite action, as the reviewers ask about.

use serde::Deserialize;
use yaml_serde::{Mapping, Value};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Workflow {
    on: Option<Triggers>,
    jobs: std::collections::BTreeMap<String, Job>,
    /// A composite action's steps.
    runs: Job,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Triggers {
    One(String),
    List(Vec<String>),
    WithFilters(Mapping),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Job {
    steps: Vec<Step>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Step {
    run: Value,
    with: Value,
}

impl Workflow {
    /// None for text that is no workflow, such as the hunks of a patch.
    pub fn parse(text: &str) -> Option<Self> {
        yaml_serde::from_str(text).ok()
    }

    pub fn starts_on(&self, event: &str) -> bool {
        match &self.on {
            Some(Triggers::One(name)) => name == event,
            Some(Triggers::List(names)) => names.iter().any(|name| name == event),
            Some(Triggers::WithFilters(events)) => events.contains_key(event),
            None => false,
        }
    }

    /// Whether new code starts it, by itself or through another workflow.
    pub fn runs_on_changes(&self) -> bool {
        let events = [
            "push",
            "pull_request",
            "pull_request_target",
            "merge_group",
            "workflow_call",
            "workflow_run",
        ];
        events.iter().any(|event| self.starts_on(event))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.jobs
            .values()
            .chain([&self.runs])
            .flat_map(|job| &job.steps)
    }
}

impl Step {
    /// The code that it runs, in a shell or in `actions/github-script`.
    pub fn script(&self) -> &str {
        self.run.as_str().unwrap_or(self.input("script"))
    }

    pub fn input(&self, name: &str) -> &str {
        self.with[name].as_str().unwrap_or_default()
    }
}
