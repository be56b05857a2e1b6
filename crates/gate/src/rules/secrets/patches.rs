//! The secrets that `git diff`, `git show` or `git log -p` would print from a tracked secrets file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gateward_model::{Patch, PatchOf, SecretsFile, secrets_in};
use gateward_observe::git::{ObjectId, Pathspec, Repository};
use gateward_observe::read_text;

use super::known::{self, Source};
use crate::rules::Case;
use crate::rules::forecast::Version;

/// The lines that git prints around a change.
const CONTEXT_LINES: usize = 3;
/// How far back a log is followed.
const MAX_COMMITS: usize = 200;

/// The first secret that the patch shows.
pub fn shown(case: &Case, patch: &Patch) -> Option<Source> {
    let files = suspects(case, patch);
    if files.is_empty() {
        return None;
    }
    let repository = Repository::around(&patch.folder)?;
    let (mut revisions, mut paths) = (Vec::new(), Vec::new());
    for operand in &patch.operands {
        let ends = operand
            .split("..")
            .map(|end| match end.trim_start_matches('.') {
                "" => repository.head(),
                end => repository.resolve(end),
            });
        match ends.collect::<Option<Vec<ObjectId>>>() {
            Some(ends) if !patch.folder.join(operand).exists() => revisions.extend(ends),
            _ => paths.push(operand.clone()),
        }
    }
    let selection = Pathspec::new(&repository, &patch.folder, &paths);
    files.iter().find_map(|file| {
        let name = repository
            .name_of(file)
            .filter(|name| selection.matches(name))?;
        versions(&repository, &name, patch.of, &revisions)
            .iter()
            .find_map(|(old, new)| {
                let [old, new] =
                    [old, new].map(|version| version.text(&repository).unwrap_or_default());
                near_a_change(file, &new, &old).or_else(|| near_a_change(file, &old, &new))
            })
    })
}

/// The secrets files that the command names, and those on disk that git may track. With none, as is usual, no
/// repository is opened.
fn suspects(case: &Case, patch: &Patch) -> Vec<PathBuf> {
    let root = &case.project.root;
    let mut files = known::files(case.project, &patch.folder);
    if !files.is_empty() {
        let rules = read_text(&root.join(".gitignore")).unwrap_or_default();
        known::drop_ignored(&mut files, root, &rules);
    }
    let named = patch
        .operands
        .iter()
        .map(|operand| patch.folder.join(operand).components().collect::<PathBuf>());
    files.extend(named.filter(|path| SecretsFile::named(path).is_some()));
    files
}

/// The pairs of a file's versions that the patch compares.
fn versions(
    repository: &Repository,
    name: &[u8],
    of: PatchOf,
    revisions: &[ObjectId],
) -> Vec<(Version<'static>, Version<'static>)> {
    let blob = |commit: Option<&ObjectId>| repository.file_in(repository.tree_of(*commit?), name);
    let made_by = |commit: &ObjectId| {
        let (old, new) = (
            blob(repository.parents(*commit).first()),
            blob(Some(commit)),
        );
        (old != new).then(|| (old.into(), new.into()))
    };
    let head = repository.head();
    match (of, revisions) {
        (PatchOf::Work | PatchOf::Index, [old, new]) => {
            vec![(blob(Some(old)).into(), blob(Some(new)).into())]
        }
        (PatchOf::Index, _) => vec![(
            blob(revisions.first().or(head.as_ref())).into(),
            repository.state(name).index.into(),
        )],
        (PatchOf::Work, _) => {
            let Some(staged) = repository.state(name).index else {
                return Vec::new();
            };
            let old = if revisions.is_empty() {
                Some(staged)
            } else {
                blob(revisions.first())
            };
            vec![(old.into(), Version::OnDisk(repository.path_of(name)))]
        }
        (PatchOf::Commit, []) => head.iter().filter_map(made_by).collect(),
        (PatchOf::Commit, _) => revisions.iter().filter_map(made_by).collect(),
        (PatchOf::Log { commits }, _) => {
            let (tip, since) = revisions
                .split_last()
                .map_or((head, &[][..]), |(tip, since)| (Some(*tip), since));
            let line =
                std::iter::successors(tip, |commit| repository.parents(*commit).first().copied());
            let line = line
                .take_while(|commit| !since.contains(commit))
                .take(commits.unwrap_or(MAX_COMMITS).min(MAX_COMMITS));
            line.filter_map(|commit| made_by(&commit)).collect()
        }
    }
}

/// A secret of `text` on or near a line that `other` lacks.
fn near_a_change(file: &Path, text: &str, other: &str) -> Option<Source> {
    let kept: HashSet<&str> = other.lines().collect();
    let is_changed: Vec<bool> = text.lines().map(|line| !kept.contains(line)).collect();
    let secret = secrets_in(file, text).into_iter().find(|secret| {
        let line = text[..secret.span.start].matches('\n').count();
        let mut near = is_changed
            .iter()
            .take(line + CONTEXT_LINES + 1)
            .skip(line.saturating_sub(CONTEXT_LINES));
        near.any(|&is_changed| is_changed)
    })?;
    Some(Source {
        name: secret.name,
        file: Some(file.into()),
    })
}
