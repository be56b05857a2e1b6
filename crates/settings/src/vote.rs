//! The `[vote]` table: the reviewers, their models and Dynamo.

use gateward_model::deserialize_in_any_case;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::PathPattern;

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VoteSettings {
    /// Vote without Dynamo, the external judge.
    pub local: bool,
    /// Dynamo's base address. A project's file needs trust to set it.
    pub dynamo_url: Option<String>,
    /// How long one request to Dynamo may take.
    pub dynamo_timeout_ms: u64,
    /// Globs of files that no reviewer reads, such as vendored code.
    pub ignore: Vec<PathPattern>,
    /// Checks whose findings are shown as advice and never block, such as `test-deleted`.
    pub advisory: Vec<String>,
    /// Language models that review beside the built-in checks. A project's file needs trust to set them.
    pub models: Vec<ModelSettings>,
    pub inference_governance: InferenceGovernance,
}

impl Default for VoteSettings {
    fn default() -> Self {
        Self {
            local: false,
            dynamo_url: None,
            dynamo_timeout_ms: 10_000,
            ignore: Vec::new(),
            advisory: Vec::new(),
            models: Vec::new(),
            inference_governance: InferenceGovernance::default(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    /// The API's base address, such as `http://127.0.0.1:8080/v1`.
    pub url: String,
    /// The model's name as the server knows it.
    pub name: String,
    /// By default `anthropic` for Anthropic's host or an address that ends in `/messages`, and otherwise `openai`.
    pub api: Option<ModelApi>,
    /// The environment variable that holds the API key.
    pub key_variable: Option<String>,
    /// The reviewers that use this model. By default, all.
    pub reviewers: Option<Vec<Reviewer>>,
    /// How long one request may take. By default 90,000.
    pub timeout_ms: Option<u64>,
    /// The most diff text in one request. By default 24,000.
    pub piece_bytes: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ModelApi {
    OpenAi,
    Anthropic,
}

deserialize_in_any_case!(ModelApi);

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    JsonSchema,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Reviewer {
    CodeReview,
    SecurityAudit,
    Researcher,
}

deserialize_in_any_case!(Reviewer);

impl Reviewer {
    pub const ALL: [Self; 3] = [Self::CodeReview, Self::SecurityAudit, Self::Researcher];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InferenceGovernance {
    /// Send the proposals of `inference:run` through the reviewers and Dynamo too.
    pub enabled: bool,
}

impl VoteSettings {
    /// Takes from `baseline` whatever a project's file may not change until the user trusts it.
    pub fn restrict_to(&mut self, baseline: &Self) {
        self.dynamo_url.clone_from(&baseline.dynamo_url);
        self.models.clone_from(&baseline.models);
        // A clone may go without a judge, but may not dismiss one that the user has named.
        if baseline.dynamo_url.is_some() {
            self.local &= baseline.local;
        }
    }
}
