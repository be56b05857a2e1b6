//! The secrets that a commit would take in, or that a push would publish.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;

use gateward_model::{Effect, EffectKind, Finding, GitEffect, Push, SecretsFile, secrets_in};
use gateward_observe::git::Repository;

use super::RULE;
use super::found::{self, What};
use super::known::{self, Known, Source};
use crate::rules::forecast::{Forecast, Step, Version};
use crate::rules::{Case, Report};

/// One call's reading stops here, which takes well under a second.
const MAX_BYTES: usize = 32 << 20;
const MAX_FILES: usize = 5000;
const MAX_FINDINGS: usize = 5;

struct Search<'a> {
    case: &'a Case<'a>,
    known: OnceCell<Known>,
    bytes: usize,
    files: usize,
    findings: Vec<Finding>,
}

/// A secret that a new version of a file adds.
struct Added {
    what: String,
    line: u32,
}

pub fn check(case: &Case, report: &mut Report) {
    let forecast = Forecast::new(case.effects, case.project);
    let mut search = Search {
        case,
        known: OnceCell::new(),
        bytes: 0,
        files: 0,
        findings: Vec::new(),
    };
    for (index, effect) in case.effects.iter().enumerate() {
        let EffectKind::Git {
            effect: git @ (GitEffect::Commit { .. } | GitEffect::Push(_)),
            ..
        } = &effect.kind
        else {
            continue;
        };
        let Some(step) = forecast.at(index) else {
            continue;
        };
        match git {
            GitEffect::Push(push) => search.push(&step, push, effect),
            _ => search.commit(&step, effect),
        }
        if search.findings.is_empty() && search.is_spent() {
            let reason = "It holds more than Gateward reads in one call, so not all of it was checked for secrets.";
            report.note(Finding::new(RULE.id, &effect.quote, reason, ""));
        }
        if search.is_spent() {
            break;
        }
    }
    search
        .findings
        .into_iter()
        .for_each(|finding| report.ask(finding));
}

impl Search<'_> {
    fn is_spent(&self) -> bool {
        self.bytes > MAX_BYTES || self.files > MAX_FILES || self.findings.len() >= MAX_FINDINGS
    }

    #[cold]
    fn commit(&mut self, step: &Step, effect: &Effect) {
        let repository = &step.repository;
        let mut files: Vec<_> = step.committed_files().into_iter().collect();
        files.sort_by_cached_key(|(name, _)| {
            SecretsFile::named(&repository.path_of(name)).is_none()
        });
        for (name, new) in files {
            if self.is_spent() {
                return;
            }
            let path = repository.path_of(&name);
            let old = step.committed_version(&name);
            let Some(Added { what, line }) = self.added(repository, &path, &old, &new) else {
                continue;
            };
            let shown = self.case.project.display(&path);
            let is_new = matches!(old, Version::Absent);
            let fix = if is_new && SecretsFile::named(&path).is_some() {
                format!("Leave {shown} out: unstage it if it is staged, and add it to .gitignore.")
            } else {
                format!(
                    "Take the value out of {shown} and stage it again. A program can read it from the environment."
                )
            };
            let finding = Finding::new(
                RULE.id,
                &effect.quote,
                format!("It would commit {what}."),
                fix,
            )
            .at(path, line);
            if self
                .findings
                .iter()
                .all(|earlier| earlier.location != finding.location)
            {
                self.findings.push(finding);
            }
        }
        if let Some(message) = step.commit_message()
            && let Some(found) = found::find(message, self.known()).first()
        {
            let reason = format!(
                "Its message holds {}.",
                found.what.describe(self.case.project)
            );
            self.findings.push(Finding::new(
                RULE.id,
                &effect.quote,
                reason,
                "Leave the value out of the message.",
            ));
        }
    }

    /// The commits that the call itself makes are judged as commits.
    #[cold]
    fn push(&mut self, step: &Step, push: &Push, effect: &Effect) {
        let repository = &step.repository;
        for commit in step.published_commits(push) {
            // What a merge brings in is judged in the commits that it joins.
            if repository.parents(commit).len() > 1 {
                continue;
            }
            for change in repository.changes_of(commit) {
                if self.is_spent() {
                    return;
                }
                let path = repository.path_of(&change.name);
                let (old, new) = (Version::from(change.old), Version::from(change.new));
                let Some(Added { what, line }) = self.added(repository, &path, &old, &new) else {
                    continue;
                };
                let reason = format!(
                    "It would publish {what}, which commit {} adds.",
                    commit.to_hex_with_len(7)
                );
                let fix = "Rewrite that commit without the secret. Deleting it in a later commit leaves it in the history.";
                self.findings
                    .push(Finding::new(RULE.id, &effect.quote, reason, fix).at(path, line));
            }
        }
    }

    fn known(&self) -> &Known {
        self.known
            .get_or_init(|| known::load(self.case.project, &self.case.event.cwd))
    }

    fn added(
        &mut self,
        repository: &Repository,
        path: &Path,
        old: &Version,
        new: &Version,
    ) -> Option<Added> {
        let text = new.text(repository)?;
        self.bytes += text.len();
        self.files += 1;
        let project = self.case.project;
        let shown = project.display(path);
        let mut secrets = Vec::new();
        if SecretsFile::named(path).is_some() {
            for held in secrets_in(path, &text) {
                let name = if held.name.is_empty() {
                    "the key"
                } else {
                    &held.name
                };
                secrets.push((held.span, format!("{name} in {shown}")));
            }
        } else if !text.contains('\0') {
            let mut weighed = HashSet::new();
            for found in found::find(&text, self.known()) {
                let value = &text[found.span.clone()];
                let is_public = || matches!(found.what, What::Known(source) if is_committed(repository, source, value));
                if weighed.insert(value) && !is_public() {
                    secrets.push((
                        found.span,
                        format!("{} in {shown}", found.what.describe(project)),
                    ));
                }
            }
        }
        if secrets.is_empty() {
            return None;
        }
        let old = old.text(repository).unwrap_or_default();
        // git-crypt's filter encrypts the file on its way into the commit.
        if old.starts_with("\0GITCRYPT") || text.starts_with("\0GITCRYPT") {
            return None;
        }
        let (span, what) = secrets
            .into_iter()
            .take(MAX_FILES)
            .find(|(span, _)| !old.contains(&text[span.clone()]))?;
        let line = text[..span.start].matches('\n').count() as u32 + 1;
        Some(Added { what, line })
    }
}

/// Whether the remote has the value already, in its own file or in that file's sample.
fn is_committed(repository: &Repository, source: &Source, value: &str) -> bool {
    let upstream = repository
        .branch()
        .and_then(|branch| repository.upstream_of(&branch));
    let published = upstream
        .and_then(|name| repository.reference(&name))
        .or_else(|| {
            let remote = repository.remote_of(None);
            repository.reference(&format!(
                "refs/remotes/{remote}/{}",
                repository.default_branch(&remote)?
            ))
        });
    // With no remote branch to go by, what the last commit holds has been accepted.
    let tree = published.map_or_else(
        || repository.head_tree(),
        |commit| repository.tree_of(commit),
    );
    source
        .file
        .iter()
        .cloned()
        .chain(source.samples())
        .any(|file| {
            let blob = repository
                .name_of(&file)
                .and_then(|name| repository.file_in(tree, &name));
            Version::from(blob)
                .text(repository)
                .is_some_and(|text| text.contains(value))
        })
}
