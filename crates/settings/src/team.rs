//! The `[[team_rules]]` tables: a team's own rules.

use std::ops::Not;
use std::path::Path;

use gateward_model::{RuleId, deserialize_in_any_case};
use gateward_observe::Project;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

use super::{CommandPattern, Level, Origin, PathPattern, TextPattern, WordPattern};

/// A team's own rule. It catches a step of a call when all of its conditions hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamRule {
    /// What messages and the log call the rule.
    pub name: String,
    pub verdict: Level,
    /// Why not, and what to do instead. The agent reads it.
    pub message: String,
    /// The base name of a program, through any wrapper.
    pub program: Option<WordPattern>,
    /// Whole commands, of which any one is caught.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandPattern>,
    /// Whole commands that pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except_commands: Vec<CommandPattern>,
    /// Arguments that must all be there, in any order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<WordPattern>,
    /// Arguments of which any one lets the command pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unless_arguments: Vec<WordPattern>,
    /// Names of tools, such as `WebFetch` or `mcp__github__*`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<WordPattern>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<PathPattern>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except_paths: Vec<PathPattern>,
    /// Only files that the last commit holds count.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub committed_only: bool,
    /// Only text that the agent writes counts, and not a generator's output or what git puts back.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub hand_edits_only: bool,
    /// The branch that a push would change, that is made or deleted, or else that is checked out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<WordPattern>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except_branches: Vec<WordPattern>,
    /// What counts. By default: create, edit and delete for `paths` and `adds`, commit for a commit's message, and
    /// commit and push for `branches` with no command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<Access>,
    /// A regular expression for a line that a write or a commit adds.
    pub adds: Option<TextPattern>,
    /// An added line that matches this passes.
    pub unless_adds: Option<TextPattern>,
    /// An added line passes if one within three lines of it matches this.
    pub unless_nearby: Option<TextPattern>,
    /// Added lines pass in a file that has a line which matches this.
    pub unless_file_has: Option<TextPattern>,
    /// A commit whose message matches this is caught.
    pub commit_message: Option<TextPattern>,
    /// A commit whose message matches this passes.
    pub unless_commit_message: Option<TextPattern>,
    /// The step passes once any one of these commands has succeeded since the last edit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<CommandPattern>,
    /// Only edits of these paths make `requires` due. By default all do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires_after: Vec<PathPattern>,
    /// `requires` must be met before the agent's turn ends.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub at_turn_end: bool,
    /// Commands that the rule must catch. `gateward doctor` checks them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<String>,
    /// Commands that the rule must leave alone. `gateward doctor` checks them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passes: Vec<String>,
    #[serde(skip)]
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Access {
    Create,
    Edit,
    Delete,
    Read,
    Commit,
    Push,
    CreateBranch,
    DeleteBranch,
}

deserialize_in_any_case!(Access);

impl TeamRule {
    /// `on`, or its default. Empty for a rule that is only about commands or tools.
    pub fn accesses(&self) -> &[Access] {
        if !self.on.is_empty() {
            &self.on
        } else if self.judges_commit_messages() {
            &[Access::Commit]
        } else if self.judges_files() {
            &[Access::Create, Access::Edit, Access::Delete]
        } else if self.judges_branches() && !self.judges_commands() && self.tools.is_empty() {
            &[Access::Commit, Access::Push]
        } else {
            &[]
        }
    }

    pub fn judges_commands(&self) -> bool {
        self.program.is_some() || !self.commands.is_empty()
    }

    pub fn judges_files(&self) -> bool {
        !self.paths.is_empty() || self.adds.is_some()
    }

    pub fn judges_branches(&self) -> bool {
        !self.branches.is_empty() || !self.except_branches.is_empty()
    }

    pub fn judges_commit_messages(&self) -> bool {
        self.commit_message.is_some() || self.unless_commit_message.is_some()
    }

    /// Whether the rule can catch a call, and isn't only about the turn's end.
    pub fn judges_calls(&self) -> bool {
        self.judges_commands() || !self.tools.is_empty() || !self.accesses().is_empty()
    }

    /// Whether this command is one that `requires` names.
    pub fn is_required(&self, program: &str, arguments: &[String], home: &Path) -> bool {
        self.requires
            .iter()
            .any(|pattern| pattern.matches(program, arguments, home))
    }

    /// Whether an edit of `path` makes `requires` due.
    pub fn counts_edit(&self, project: &Project, path: &Path) -> bool {
        let covers = |pattern: &PathPattern| pattern.covers(project, path);
        (self.requires_after.is_empty() || self.requires_after.iter().any(covers))
            && !self.except_paths.iter().any(covers)
    }

    /// The regular expressions, which aren't compiled when the file loads.
    pub fn text_patterns(&self) -> impl Iterator<Item = &TextPattern> {
        [
            &self.adds,
            &self.unless_adds,
            &self.unless_nearby,
            &self.unless_file_has,
            &self.commit_message,
            &self.unless_commit_message,
        ]
        .into_iter()
        .flatten()
    }

    /// What keeps the rule from ever working as meant.
    pub(super) fn flaw(&self) -> Option<&'static str> {
        let has_arguments = !self.arguments.is_empty() || !self.unless_arguments.is_empty();
        let spares_lines = self.unless_adds.is_some()
            || self.unless_nearby.is_some()
            || self.unless_file_has.is_some();
        let is_bare = |program: &WordPattern| !program.0.contains([' ', '/']);
        let is_on = |wanted: &[Access]| self.accesses().iter().any(|on| wanted.contains(on));
        Some(
            if self.name.is_empty() || self.name.parse::<RuleId>().is_ok() {
                "needs a `name` that no built-in rule has"
            } else if has_arguments && !self.judges_commands() {
                "has arguments but no `program`"
            } else if self.requires.is_empty()
                && (self.at_turn_end || !self.requires_after.is_empty())
            {
                "needs `requires`, the command that must have succeeded"
            } else if !self.judges_calls() && !self.at_turn_end {
                "needs a `program`, `commands`, `tools`, `paths`, `branches`, `adds`, `commit_message`, `on` or \
                 `at_turn_end`"
            } else if !self.program.as_ref().is_none_or(is_bare) {
                "needs a bare name as its `program`, with the rest in `arguments`"
            } else if spares_lines && self.adds.is_none() {
                "says which added lines pass, but has no `adds`"
            } else if self.judges_commit_messages() && self.accesses() != [Access::Commit] {
                "judges a commit's message, so `on` can only be [\"commit\"]"
            } else if self.judges_files()
                && is_on(&[Access::Push, Access::CreateBranch, Access::DeleteBranch])
            {
                "has `paths` or `adds`, which go with create, edit, delete, read and commit in `on`"
            } else {
                return None;
            },
        )
    }
}
