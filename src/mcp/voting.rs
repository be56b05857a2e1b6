//! The vote's MCP tools, with 0xray's names and arguments.

use anyhow::Context;
use gateward_observe::{Project, read_text};
use gateward_vote::{Kind, Options, Outcome, Panel, Proposal, ProposalOptions, Reviewer, Source};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolResult;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Server;
use crate::commands::current_project;

#[derive(Deserialize, JsonSchema)]
struct GovernProposals {
    proposals: Vec<Proposal>,
    /// The change that they stand for: "uncommitted", "staged", a commit, or a range such as "main..HEAD".
    change: Option<String>,
    options: Option<ProposalOptions>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GovernReflection {
    /// A Markdown file in the project.
    reflection_path: Option<String>,
    /// The Markdown itself.
    reflection_content: Option<String>,
    options: Option<ProposalOptions>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AnalyzeProposal {
    proposal_title: String,
    #[serde(default)]
    proposal_description: String,
    #[serde(default)]
    evidence: Vec<String>,
    #[serde(default)]
    proposal_type: Kind,
    /// The change that it stands for: "uncommitted", "staged", a commit, or a range such as "main..HEAD".
    change: Option<String>,
    /// The one reviewer to ask. By default, all three.
    reviewer: Option<Reviewer>,
}

#[tool_router(router = voting_tools, vis = "pub(super)")]
impl Server {
    /// Vote on proposals: approve, needs_revision or reject, with findings by file and line. The reviewers read code,
    /// so set `change`, give each proposal a `diff`, or name a changed file in it. Words alone are not approved.
    #[tool(name = "govern_proposals")]
    async fn govern_proposals(
        &self,
        Parameters(call): Parameters<GovernProposals>,
    ) -> Result<CallToolResult, String> {
        answer(move |project| {
            govern(
                project,
                &call.proposals,
                call.change,
                requiring(call.options),
            )
        })
        .await
    }

    /// The same vote as govern_proposals. It changes no file: apply what is approved yourself.
    #[tool(name = "govern-and-apply")]
    async fn govern_and_apply(
        &self,
        call: Parameters<GovernProposals>,
    ) -> Result<CallToolResult, String> {
        self.govern_proposals(call).await
    }

    /// Vote on a Markdown reflection. Each section under a ## or ### heading is one proposal.
    #[tool(name = "govern_reflection")]
    async fn govern_reflection(
        &self,
        Parameters(call): Parameters<GovernReflection>,
    ) -> Result<CallToolResult, String> {
        answer(move |project| {
            let markdown = match call.reflection_content {
                Some(markdown) => markdown,
                None => reflection_at(
                    &project,
                    &call
                        .reflection_path
                        .context("give reflectionPath or reflectionContent")?,
                )?,
            };
            govern(
                project,
                &Proposal::from_reflection(&markdown),
                None,
                requiring(call.options),
            )
        })
        .await
    }

    /// The reviewers' opinion of one proposal, without the external judge.
    #[tool(name = "analyze_proposal")]
    async fn analyze_proposal(
        &self,
        Parameters(call): Parameters<AnalyzeProposal>,
    ) -> Result<CallToolResult, String> {
        let proposal = Proposal {
            kind: call.proposal_type,
            title: call.proposal_title,
            description: call.proposal_description,
            evidence: call.evidence,
            ..Proposal::default()
        };
        let options = Options {
            only: call.reviewer.into_iter().collect(),
            require_dynamo: Some(false),
            ..Options::default()
        };
        answer(move |project| govern(project, &[proposal], call.change, options)).await
    }
}

fn requiring(options: Option<ProposalOptions>) -> Options {
    Options {
        require_dynamo: options.and_then(|options| options.require_external),
        ..Options::default()
    }
}

fn govern(
    project: Project,
    proposals: &[Proposal],
    change: Option<String>,
    options: Options,
) -> anyhow::Result<Outcome> {
    let source = change.map(|change| match change.as_str() {
        "uncommitted" => Source::Uncommitted,
        "staged" => Source::Staged,
        _ => Source::Range(change),
    });
    Ok(Panel::convene(project, options)?.vote_on_proposals(proposals, source.as_ref())?)
}

fn reflection_at(project: &Project, path: &str) -> anyhow::Result<String> {
    let inside = gateward_observe::os::canonicalize(&project.root.join(path))
        .ok()
        .filter(|file| file.starts_with(&project.root));
    let markdown = inside.filter(|file| {
        file.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
    });
    markdown
        .and_then(|file| read_text(&file))
        .with_context(|| format!("{path} is no Markdown file in the project"))
}

async fn answer(
    vote: impl FnOnce(Project) -> anyhow::Result<Outcome> + Send + 'static,
) -> Result<CallToolResult, String> {
    let outcome = tokio::task::spawn_blocking(|| vote(current_project()?))
        .await
        .map_err(|error| error.to_string())?;
    Ok(CallToolResult::structured(json!(
        outcome.map_err(|error| format!("{error:#}"))?
    )))
}
