//! Reads a change from a unified diff.

use std::collections::HashMap;
use std::path::Path;

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};
use diffy::{Hunk, Line, Patch};
use gateward_observe::{Project, os, read_text};

use super::{Change, FileChange, Place, Status, Tree, plain_text};
use crate::error::{Result, VoteError};
use crate::git::Git;

/// The most lines that may lie between all the hunks of one patch.
const MAX_GAP_LINES: usize = 2_000_000;

impl Change {
    /// With a project, hunks that fit its files, applied or not, are read within the whole file.
    pub fn from_patch(text: &str, project: Option<&Project>) -> Result<Self> {
        let text: String = plain_text(text.as_bytes())
            .lines()
            .flat_map(|line| [trimmed_header(line), "\n"])
            .collect();
        let from_git = text.lines().any(|line| line.starts_with("diff --git "));
        let options = if from_git {
            ParseOptions::gitdiff()
        } else {
            ParseOptions::unidiff()
        };
        let patches =
            PatchSet::parse(text.as_str(), options).take_while(|_| !text.trim().is_empty());
        let (mut files, mut latest) = (Vec::<FileChange>::new(), HashMap::<String, usize>::new());
        let mut gap_lines = MAX_GAP_LINES;
        for patch in patches {
            let patch = patch.map_err(|error| {
                VoteError::Input(format!("the patch is no unified diff: {error}"))
            })?;
            let mut file = named_file(&patch);
            let Some(hunks) = patch.patch().as_text() else {
                files.push(FileChange {
                    unread: Some("binary"),
                    ..file
                });
                continue;
            };
            // A series of commits may change one file again.
            let earlier = latest
                .get(&file.old_path)
                .and_then(|&index| files.get_mut(index));
            if let Some(earlier) = earlier
                && let Ok(after) = diffy::apply(&earlier.after, hunks)
            {
                (earlier.after, earlier.path) = (after, file.path);
                continue;
            }
            let whole = match (project, file.status) {
                (Some(project), Status::Changed) => fitted(&project.root, &file, hunks),
                _ => None,
            };
            file.partial = whole.is_none() && file.status == Status::Changed;
            (file.before, file.after) =
                whole.map_or_else(|| fragments(hunks, &mut gap_lines), Ok)?;
            latest.insert(file.path.clone(), files.len());
            files.push(file);
        }
        let place = project
            .filter(|project| project.in_repository)
            .map(|project| {
                Place::new(
                    Git {
                        root: &project.root,
                    }
                    .commit_id("HEAD"),
                    Tree::Worktree,
                )
            });
        Ok(Self::new("the patch", files, place))
    }
}

/// Mail and web pages may leave spaces at the end of a line. In a file's name, they would hide its language.
fn trimmed_header(line: &str) -> &str {
    const HEADERS: [&str; 9] = [
        "diff --git ",
        "--- a/",
        "--- /dev/null",
        "+++ ",
        "index ",
        "new file ",
        "deleted file ",
        "rename ",
        "similarity ",
    ];
    if HEADERS.iter().any(|start| line.starts_with(start)) {
        line.trim_end_matches(' ')
    } else {
        line
    }
}

fn named_file(patch: &FilePatch<'_, str>) -> FileChange {
    let bare = |path: &str| {
        let prefixed = ["a/", "b/", "i/", "w/", "c/", "./"]
            .iter()
            .find_map(|prefix| path.strip_prefix(prefix));
        prefixed.unwrap_or(path).trim_end().to_owned()
    };
    let (status, old_path, path) = match patch.operation() {
        FileOperation::Create(path) => (Status::Created, bare(path), bare(path)),
        FileOperation::Delete(path) => (Status::Deleted, bare(path), bare(path)),
        FileOperation::Modify { modified, .. } => (Status::Changed, bare(modified), bare(modified)),
        FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => {
            (Status::Changed, from.to_string(), to.to_string())
        }
    };
    FileChange {
        path,
        old_path,
        status,
        ..FileChange::default()
    }
}

/// The whole file before and after, when the hunks fit the project's copy.
fn fitted(root: &Path, file: &FileChange, patch: &Patch<'_, str>) -> Option<(String, String)> {
    let read = |path: &str| {
        let inside = os::canonicalize(&root.join(path))
            .ok()
            .filter(|path| path.starts_with(root))?;
        Some(plain_text(read_text(&inside)?.as_bytes()))
    };
    let unapplied = || {
        read(&file.old_path)
            .and_then(|text| diffy::apply(&text, patch).ok().map(|after| (text, after)))
    };
    let applied = || {
        read(&file.path).and_then(|text| Some((diffy::apply(&text, &patch.reverse()).ok()?, text)))
    };
    // Lines can be added a second time, so the side with more text to match is tried first.
    let grows = patch
        .hunks()
        .iter()
        .all(|hunk| hunk.new_range().len() >= hunk.old_range().len());
    if grows {
        applied().or_else(unapplied)
    } else {
        unapplied().or_else(applied)
    }
}

fn fragments(patch: &Patch<'_, str>, gap_lines: &mut usize) -> Result<(String, String)> {
    let (mut before, mut after, mut next_line) = (String::new(), String::new(), 1);
    for hunk in patch.hunks() {
        let gap = hunk.new_range().start().saturating_sub(next_line);
        *gap_lines = gap_lines.checked_sub(gap).ok_or_else(|| {
            VoteError::Input(format!(
                "the patch's hunks lie more than {MAX_GAP_LINES} lines apart in all"
            ))
        })?;
        next_line += gap + hunk.new_range().len();
        before += &"\n".repeat(gap);
        after += &"\n".repeat(gap);
        append_hunk(hunk, &mut before, &mut after);
    }
    Ok((before, after))
}

fn append_hunk(hunk: &Hunk<'_, str>, before: &mut String, after: &mut String) {
    for line in hunk.lines() {
        if let Line::Context(text) | Line::Delete(text) = line {
            before.push_str(text);
        }
        if let Line::Context(text) | Line::Insert(text) = line {
            after.push_str(text);
        }
    }
}
