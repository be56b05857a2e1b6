//! One team rule against one call.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;

use gateward_model::text::headline;
use gateward_model::{Action, Call, Content, Effect, EffectKind, GitEffect, Manner, Onto, StepId};
use gateward_observe::{Project, read_text};
use gateward_settings::{Access, PROJECT_FILE, PathPattern, TeamRule, TextPattern, WordPattern};
use regex_lite::Regex;

use super::commands;
use crate::rules::forecast::{Forecast, Step};

const MAX_QUOTED_LETTERS: usize = 100;
const NEARBY_LINES: usize = 3;

/// The facts of a breach, or why the rule can't be applied.
type Fact = Result<Option<String>, String>;

pub struct Matcher<'a> {
    rule: &'a TeamRule,
    effects: &'a [Effect],
    project: &'a Project,
    forecast: &'a Forecast<'a>,
    adds: OnceCell<Result<Filter, String>>,
}

/// A pair such as `adds` and `unless_adds`.
struct Filter {
    caught: Option<Regex>,
    spared: Option<Regex>,
}

impl Filter {
    fn new(caught: Option<&TextPattern>, spared: Option<&TextPattern>) -> Result<Self, String> {
        Ok(Self {
            caught: caught.map(TextPattern::compile).transpose()?,
            spared: spared.map(TextPattern::compile).transpose()?,
        })
    }

    fn catches(&self, text: &str) -> bool {
        self.caught
            .as_ref()
            .is_none_or(|regex| regex.is_match(text))
            && !self
                .spared
                .as_ref()
                .is_some_and(|regex| regex.is_match(text))
    }
}

impl<'a> Matcher<'a> {
    pub fn new(
        rule: &'a TeamRule,
        effects: &'a [Effect],
        project: &'a Project,
        forecast: &'a Forecast<'a>,
    ) -> Self {
        Self {
            rule,
            effects,
            project,
            forecast,
            adds: OnceCell::new(),
        }
    }

    pub fn covers_tool(&self, call: &Call) -> bool {
        // Hosts spell an MCP tool's name in their own ways.
        let usual = match &call.action {
            Action::Mcp { server, tool, .. } if !self.rule.tools.is_empty() => {
                format!("mcp__{server}__{tool}")
            }
            _ => String::new(),
        };
        let matches =
            |pattern: &WordPattern| pattern.matches(&call.tool) || pattern.matches(&usual);
        self.rule.tools.is_empty() || self.rule.tools.iter().any(matches)
    }

    /// The breach of a rule that names only tools.
    pub fn by_tool(&self) -> Option<String> {
        self.on_current_branch(
            self.effects.len(),
            "A rule of the team covers this tool".into(),
        )
    }

    /// The breach by the effect at `index`.
    pub fn by_effect(&self, index: usize) -> Fact {
        let (rule, effect) = (self.rule, &self.effects[index]);
        if rule.accesses().is_empty() {
            return Ok(self.by_command(index));
        }
        let fact = match &effect.kind {
            EffectKind::Git { effect: git, .. } if self.is_in_named_step(effect) => {
                self.by_git(index, git)?
            }
            EffectKind::Search { paths } => {
                let mut facts = paths
                    .iter()
                    .filter_map(|path| self.by_file(index, Access::Read, path));
                facts.next()
            }
            EffectKind::Write {
                path,
                manner,
                content,
            } => self.by_write(index, path, *manner, content)?,
            EffectKind::ChangeAccess { path, .. } => self.by_file(index, Access::Edit, path),
            EffectKind::Delete { path }
            | EffectKind::Relocate {
                from: path,
                moved: true,
                ..
            } => self.by_file(index, Access::Delete, path),
            EffectKind::Show { path }
            | EffectKind::Upload { path }
            | EffectKind::ShowSecret {
                from: Some(path), ..
            } => self.by_file(index, Access::Read, path),
            _ => None,
        };
        Ok(if fact.is_some() && self.is_in_named_step(effect) {
            fact
        } else {
            None
        })
    }

    fn by_command(&self, index: usize) -> Option<String> {
        let effect = &self.effects[index];
        let EffectKind::Run { program, arguments } = &effect.kind else {
            return None;
        };
        if !commands::is_named(self.rule, program, arguments, &self.project.places.home)
            || self.is_in_excepted_step(effect)
        {
            return None;
        }
        // The branch of a push is the one that it changes.
        if self.rule.judges_branches() {
            for (at, later) in self.effects.iter().enumerate().skip(index) {
                if let EffectKind::Git {
                    effect: git @ GitEffect::Push(_),
                    ..
                } = &later.kind
                    && later.step == effect.step
                {
                    return self.by_push(at, git);
                }
            }
        }
        self.on_current_branch(index, "A rule of the team covers this command".into())
    }

    fn by_git(&self, index: usize, git: &GitEffect) -> Fact {
        let branch = |access, verb: &str, name: &str| {
            (self.counts(access) && self.covers_branch(name))
                .then(|| format!("It would {verb} the branch {name}."))
        };
        Ok(match git {
            GitEffect::Commit { .. } if self.counts(Access::Commit) => {
                return self.by_commit(index);
            }
            GitEffect::Push(_) => self.by_push(index, git),
            GitEffect::Switch {
                onto: Onto::NewBranch(name) | Onto::ResetBranch(name) | Onto::Orphan(name),
                ..
            }
            | GitEffect::RenameBranch { to: name, .. } => {
                branch(Access::CreateBranch, "create", name)
            }
            GitEffect::SetRef { name, .. } => name
                .strip_prefix("refs/heads/")
                .and_then(|name| branch(Access::CreateBranch, "create", name)),
            GitEffect::DeleteBranch { name } => branch(
                Access::DeleteBranch,
                "delete",
                name.trim_start_matches("refs/heads/"),
            ),
            GitEffect::DeleteRef { name } => name
                .strip_prefix("refs/heads/")
                .and_then(|name| branch(Access::DeleteBranch, "delete", name)),
            _ if git.can_destroy() && !self.rule.paths.is_empty() && !self.rule.hand_edits_only => {
                self.by_rewrite(index, git)
            }
            _ => None,
        })
    }

    fn by_rewrite(&self, index: usize, git: &GitEffect) -> Option<String> {
        let names_revision = match git {
            GitEffect::Restore { source, .. } => {
                source.as_ref().is_some_and(|source| source != "HEAD")
            }
            GitEffect::Checkout { words, .. } => words.len() > 1,
            _ => matches!(git, GitEffect::Untrack { .. }),
        };
        // Putting a committed file back as it was committed keeps such a rule.
        if self.rule.committed_only && !names_revision {
            return None;
        }
        let files = self.forecast.at(index)?.rewritten_files();
        files
            .iter()
            .find_map(|(access, path)| self.by_file(index, *access, path))
    }

    fn by_push(&self, index: usize, git: &GitEffect) -> Option<String> {
        let GitEffect::Push(push) = git else {
            return None;
        };
        let counts_all = self.counts(Access::Push) || self.rule.accesses().is_empty();
        if counts_all && !self.rule.judges_branches() {
            return Some("A rule of the team covers this push.".into());
        }
        if !counts_all && !self.counts(Access::DeleteBranch) {
            return None;
        }
        let step = self.forecast.at(index)?;
        step.push_updates(push).into_iter().find_map(|update| {
            let verb = if update.source.is_some() {
                "change"
            } else {
                "delete"
            };
            let is_branch =
                !update.branch.starts_with("refs/") && !update.is_tag(&*step.repository);
            ((counts_all || update.source.is_none())
                && is_branch
                && self.covers_branch(&update.branch))
            .then(|| format!("It would {verb} the remote's branch {}.", update.branch))
        })
    }

    fn by_commit(&self, index: usize) -> Fact {
        let rule = self.rule;
        let Some(step) = self.forecast.at(index) else {
            return Ok(None);
        };
        let mut fact = "It would commit".to_owned();
        if rule.judges_commit_messages() {
            let filter = Filter::new(
                rule.commit_message.as_ref(),
                rule.unless_commit_message.as_ref(),
            )?;
            match step.commit_message() {
                Some(message) if filter.catches(message.trim()) => {
                    fact += &format!(
                        " with the message {:?}",
                        headline(message, MAX_QUOTED_LETTERS)
                    );
                }
                _ => return Ok(None),
            }
        }
        if rule.judges_files() {
            match self.committed_file(&step)? {
                Some(file) => fact = format!("It would commit {file}"),
                None => return Ok(None),
            }
        }
        Ok(self.on_current_branch(index, fact))
    }

    fn committed_file(&self, step: &Step) -> Fact {
        for (name, new) in step.committed_files() {
            let path = step.repository.path_of(&name);
            if !self.covers_path(&path) || self.rule.committed_only && !step.is_committed(&path) {
                continue;
            }
            if self.rule.adds.is_none() {
                return Ok(Some(self.project.display(&path)));
            }
            let old = || {
                step.committed_version(&name)
                    .text(&step.repository)
                    .map(Cow::into_owned)
            };
            if let Some(line) =
                self.added_line(&path, &new.text(&step.repository).unwrap_or_default(), old)?
            {
                return Ok(Some(format!("`{line}` in {}", self.project.display(&path))));
            }
        }
        Ok(None)
    }

    fn by_write(&self, index: usize, path: &Path, manner: Manner, content: &Content) -> Fact {
        let access = if manner == Manner::Create {
            Access::Create
        } else {
            Access::Edit
        };
        let is_generated = matches!(manner, Manner::Create | Manner::Overwrite)
            && !matches!(content, Content::Text(_));
        if self.rule.hand_edits_only && is_generated {
            return Ok(None);
        }
        if self.rule.adds.is_none() {
            return Ok(self.by_file(index, access, path));
        }
        if !self.counts(access) || !self.covers_path(path) {
            return Ok(None);
        }
        let new = match content {
            Content::Text(text) => Cow::Borrowed(text.as_str()),
            Content::CopyOf(source) if !self.covers_path(source) => {
                read_text(source).unwrap_or_default().into()
            }
            Content::CopyOf(_) | Content::Unknown => return Ok(None),
        };
        let line = self.added_line(path, &new, || read_text(path))?;
        Ok(line.and_then(|line| {
            self.on_current_branch(
                index,
                format!("It would add `{line}` to {}", self.project.display(path)),
            )
        }))
    }

    fn by_file(&self, index: usize, access: Access, path: &Path) -> Option<String> {
        let rule = self.rule;
        if !self.counts(access) || rule.adds.is_some() {
            return None;
        }
        let is_covered =
            self.covers_path(path) || access == Access::Delete && self.holds_covered(index, path);
        if !is_covered || rule.committed_only && !self.forecast.at(index)?.is_committed(path) {
            return None;
        }
        let verb = match access {
            Access::Create => "create",
            Access::Delete => "delete",
            Access::Read => "read",
            _ => "change",
        };
        self.on_current_branch(
            index,
            format!("It would {verb} {}", self.project.display(path)),
        )
    }

    /// Whether deleting `folder` takes something with it that the rule covers.
    fn holds_covered(&self, index: usize, folder: &Path) -> bool {
        if self.any_covers(&self.rule.except_paths, folder) {
            return false;
        }
        self.rule.paths.iter().any(|pattern| {
            let fixed = pattern.fixed_part(self.project);
            if fixed.starts_with(folder) {
                return fixed.exists();
            }
            let holds_tracked = |step: Step| {
                step.tracked_files_in(folder)
                    .iter()
                    .any(|file| self.covers_path(file))
            };
            folder.starts_with(&fixed)
                && folder.is_dir()
                && self.forecast.at(index).is_some_and(holds_tracked)
        })
    }

    /// The first line that `adds` catches and that the old text doesn't have as often.
    fn added_line(&self, path: &Path, new: &str, old: impl FnOnce() -> Option<String>) -> Fact {
        // The settings quote what they forbid.
        if path.ends_with(PROJECT_FILE) {
            return Ok(None);
        }
        let old = old().unwrap_or_default();
        let mut counts = HashMap::<&str, usize>::new();
        for line in old.lines() {
            *counts.entry(line.trim()).or_default() += 1;
        }
        let lines: Vec<&str> = new.lines().collect();
        let mut caught = Vec::new();
        for (number, &line) in lines.iter().enumerate() {
            if let Some(count @ 1..) = counts.get_mut(line.trim()) {
                *count -= 1;
                continue;
            }
            let filter = self.adds.get_or_init(|| {
                Filter::new(self.rule.adds.as_ref(), self.rule.unless_adds.as_ref())
            });
            if filter.as_ref()?.catches(line) {
                caught.push(number);
            }
        }
        if !caught.is_empty()
            && let Some(pattern) = &self.rule.unless_file_has
        {
            let regex = pattern.compile()?;
            if lines.iter().any(|line| regex.is_match(line)) {
                return Ok(None);
            }
        }
        if !caught.is_empty()
            && let Some(pattern) = &self.rule.unless_nearby
        {
            let regex = pattern.compile()?;
            caught.retain(|number| {
                let nearby = &lines[number.saturating_sub(NEARBY_LINES)
                    ..lines.len().min(number + NEARBY_LINES + 1)];
                !nearby.iter().any(|line| regex.is_match(line))
            });
        }
        Ok(caught
            .first()
            .map(|&number| headline(lines[number], MAX_QUOTED_LETTERS)))
    }

    /// Ends the sentence `fact`, if the rule holds on the branch that is checked out.
    fn on_current_branch(&self, index: usize, fact: String) -> Option<String> {
        if !self.rule.judges_branches() {
            return Some(fact + ".");
        }
        let branch = self.forecast.at(index)?.branch().unwrap_or("HEAD".into());
        self.covers_branch(&branch)
            .then(|| format!("{fact} on the branch {branch}."))
    }

    fn is_in_named_step(&self, effect: &Effect) -> bool {
        let is_named = |(program, arguments)| {
            commands::is_named(self.rule, program, arguments, &self.project.places.home)
        };
        (!self.rule.judges_commands() || self.runs_with(effect).any(is_named))
            && !self.is_in_excepted_step(effect)
    }

    fn is_in_excepted_step(&self, effect: &Effect) -> bool {
        let excepted = &self.rule.except_commands;
        let is_excepted = |(program, arguments)| {
            commands::is_among(excepted, program, arguments, &self.project.places.home)
        };
        !excepted.is_empty() && self.runs_with(effect).any(is_excepted)
    }

    /// The programs of the command that causes `effect`, and the wrappers and scripts that started it.
    fn runs_with(&self, effect: &Effect) -> impl Iterator<Item = (&'a str, &'a [String])> {
        let caller_of = |step: &StepId| {
            self.effects
                .iter()
                .find(|other| other.step == *step)?
                .caller
        };
        let callers: Vec<StepId> = std::iter::successors(effect.caller, caller_of).collect();
        self.effects
            .iter()
            .filter_map(move |other| match &other.kind {
                // A redirect is a step of its own, in the same command.
                EffectKind::Run { program, arguments }
                    if other.quote == effect.quote || callers.contains(&other.step) =>
                {
                    Some((program.as_str(), arguments.as_slice()))
                }
                _ => None,
            })
    }

    fn counts(&self, access: Access) -> bool {
        self.rule.accesses().contains(&access)
    }

    /// A rule that names no paths covers the project's.
    fn covers_path(&self, path: &Path) -> bool {
        let is_named = if self.rule.paths.is_empty() {
            path.starts_with(&self.project.root)
        } else {
            self.any_covers(&self.rule.paths, path)
        };
        is_named && !self.any_covers(&self.rule.except_paths, path)
    }

    fn any_covers(&self, patterns: &[PathPattern], path: &Path) -> bool {
        patterns
            .iter()
            .any(|pattern| pattern.covers(self.project, path))
    }

    fn covers_branch(&self, name: &str) -> bool {
        let any_matches =
            |patterns: &[WordPattern]| patterns.iter().any(|pattern| pattern.matches(name));
        (self.rule.branches.is_empty() || any_matches(&self.rule.branches))
            && !any_matches(&self.rule.except_branches)
    }
}
