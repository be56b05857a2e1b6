//! Proposals in 0xray's JSON shape, and the code that they carry.

use gateward_model::deserialize_in_any_case;
use gateward_observe::Project;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use strum::{EnumString, VariantNames};

use crate::change::{Change, FileChange, plain_text};
use crate::error::{Result, VoteError};
use crate::source_text::Family;

pub const MAX_PROPOSALS: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    #[serde(default, deserialize_with = "or_empty")]
    pub id: String,
    #[serde(default, rename = "type")]
    pub kind: Kind,
    pub title: String,
    /// Fenced code blocks and diffs in it are reviewed as code.
    #[serde(default, deserialize_with = "or_empty")]
    pub description: String,
    #[serde(default, deserialize_with = "or_empty")]
    pub evidence: Vec<String>,
    #[serde(default, deserialize_with = "or_empty")]
    pub tags: Vec<String>,
    /// The change as a unified diff.
    #[serde(default, alias = "codeDiff", alias = "patch")]
    pub diff: Option<String>,
    /// The lens card that the change must stay within.
    #[serde(default, alias = "card", alias = "plane")]
    pub lens: Option<String>,
    #[serde(default)]
    pub metadata: Option<serde_json::Map<String, Value>>,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema, EnumString, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    #[default]
    Fix,
    Refactor,
    Guard,
    Automate,
    Codify,
    Strategic,
    Compliance,
    Metamorphosis,
}

deserialize_in_any_case!(Kind);

/// What a proposals file, or a request to the server, holds.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Proposals {
    pub proposals: Vec<Proposal>,
    #[serde(default)]
    pub options: ProposalOptions,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct ProposalOptions {
    /// Whether Dynamo, the external judge, must vote. By default the settings decide.
    #[serde(alias = "requireExternalDynamo")]
    pub require_external: Option<bool>,
}

impl Proposals {
    /// Reads one proposal, a list of them, or `{"proposals": [...]}`.
    pub fn parse(text: &str) -> Result<Self> {
        let listed = |proposals| Self {
            proposals,
            ..Self::default()
        };
        let parsed = serde_json::from_str(text).and_then(|shape: Value| match shape {
            Value::Array(_) => serde_json::from_str(text).map(listed),
            _ if shape.get("proposals").is_some() => serde_json::from_str(text),
            _ => serde_json::from_str(text).map(|one| listed(vec![one])),
        });
        parsed.map_err(|error| VoteError::Input(format!("the proposals can't be read: {error}")))
    }
}

impl Proposal {
    /// One proposal for each second- or third-level heading of a Markdown reflection that has text under it.
    pub fn from_reflection(markdown: &str) -> Vec<Self> {
        let (mut proposals, mut fenced) = (
            vec![Self {
                title: "Reflection".into(),
                ..Self::default()
            }],
            false,
        );
        for line in plain_text(markdown.as_bytes()).lines() {
            fenced ^= line.starts_with("```");
            match line.strip_prefix("## ").or(line.strip_prefix("### ")) {
                Some(title) if !fenced => proposals.push(Self {
                    title: title.trim().into(),
                    ..Self::default()
                }),
                _ => proposals
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.description += &format!("{line}\n")),
            }
        }
        proposals.retain(|proposal| {
            proposal
                .description
                .lines()
                .any(|line| !line.trim().is_empty() && !line.starts_with("# "))
        });
        proposals
    }

    pub(crate) fn text(&self) -> String {
        let parts = [&self.title, &self.description]
            .into_iter()
            .chain(&self.evidence);
        plain_text(
            parts
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join("\n\n")
                .trim_end()
                .as_bytes(),
        )
    }

    fn noted(&self, names: &[&str]) -> Option<&str> {
        names
            .iter()
            .find_map(|&name| self.metadata.as_ref()?.get(name)?.as_str())
    }

    /// The card that it names in a field.
    pub(crate) fn stated_lens(&self) -> Option<&str> {
        self.lens
            .as_deref()
            .or_else(|| self.noted(&["lens", "card", "plane"]))
    }

    /// The code that it carries: its diff, or else the fenced blocks of its text.
    pub(crate) fn own_change(&self, project: Option<&Project>) -> Result<Change> {
        let diff = self
            .diff
            .as_deref()
            .or_else(|| self.noted(&["diff", "codeDiff", "patch"]));
        if let Some(diff) = diff.filter(|diff| !diff.trim().is_empty()) {
            return Ok(Change {
                name: "its diff".into(),
                ..Change::from_patch(diff, project)?
            });
        }
        let mut files = Vec::new();
        for (number, (language, code)) in (1..).zip(fenced_blocks(&self.text())) {
            let path = format!("block-{number}.{}", extension(&language));
            if matches!(language.as_str(), "diff" | "patch") {
                files.extend(Change::from_patch(&code, project)?.files);
            } else if Family::of(&path).is_some() {
                files.push(FileChange::new(&path, None, Some(code)));
            }
        }
        Ok(Change::new(
            if files.is_empty() {
                "its text"
            } else {
                "the code in its text"
            },
            files,
            None,
        ))
    }

    /// Whether its text names a file of the change.
    pub(crate) fn describes(&self, change: &Change) -> bool {
        let text = self.text();
        change.files.iter().any(|file| {
            text.contains(&file.path) || (file.name().contains('.') && text.contains(file.name()))
        })
    }
}

/// Programs often write `null` for a field that they have nothing for.
fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> std::result::Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

fn fenced_blocks(text: &str) -> Vec<(String, String)> {
    let (mut blocks, mut lines) = (Vec::new(), text.lines());
    while let Some(language) = lines.find_map(|line| line.strip_prefix("```")) {
        let code = lines
            .by_ref()
            .take_while(|line| !line.starts_with("```"))
            .flat_map(|line| [line, "\n"]);
        blocks.push((language.trim().to_lowercase(), code.collect()));
    }
    blocks
}

fn extension(language: &str) -> &str {
    match language {
        "python" => "py",
        "javascript" => "js",
        "typescript" => "ts",
        "golang" => "go",
        "rust" => "rs",
        "ruby" => "rb",
        other => other,
    }
}
