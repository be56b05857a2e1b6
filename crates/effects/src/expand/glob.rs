//! Patterns, matched against the files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

use super::pattern;
use crate::paths::to_text;
use crate::shell::Shell;
use crate::{FileKind, limits};

impl Shell<'_> {
    /// The paths that match, or the pattern itself when none does.
    pub fn glob(&mut self, wanted: &str) -> Vec<String> {
        if !pattern::is_wild(wanted) || self.remote.is_some() {
            return vec![pattern::unescape(wanted)];
        }
        let wanted = self.reveal(wanted);
        let parts: Vec<&str> = wanted.split('/').collect();
        let mut found = Vec::new();
        let is_known =
            !self.has_holes(&wanted) && (wanted.starts_with('/') || self.is_known(&self.scope.cwd));
        if is_known && self.glob_below(String::new(), &parts, &mut found).is_none() {
            let fixed = parts
                .iter()
                .take_while(|part| !pattern::is_wild(part))
                .map(|part| format!("{part}/"));
            let folder = pattern::unescape(&fixed.collect::<String>());
            return vec![format!(
                "{}{}",
                if folder.is_empty() { "./" } else { &folder },
                self.unknown(&wanted)
            )];
        }
        if found.is_empty() {
            found.push(pattern::unescape(&wanted));
        }
        found
    }

    /// What a folder holds, unless the call has used up its allowance for walking.
    pub fn walk_folder(&self, folder: &Path) -> Option<BTreeMap<OsString, FileKind>> {
        let (count, since) = self.walked.get().unwrap_or_else(|| (0, Instant::now()));
        (count <= limits::WALKED_ENTRIES && since.elapsed() < limits::WALKING_TIME).then(|| {
            let entries = self.files.list(folder);
            self.walked.set(Some((count + entries.len() + 1, since)));
            entries
        })
    }

    /// `prefix` is empty or ends with a slash.
    fn glob_below(
        &mut self,
        prefix: String,
        parts: &[&str],
        found: &mut Vec<String>,
    ) -> Option<()> {
        let fixed = parts
            .iter()
            .take_while(|part| !pattern::is_wild(part))
            .count();
        let mut prefix = prefix + &pattern::unescape(&parts[..fixed].join("/"));
        let Some((&wild, rest)) = parts[fixed..].split_first() else {
            let path = self.entry_path(&prefix);
            let kind = self
                .files
                .kind(&path)
                .filter(|kind| *kind == FileKind::Folder || !prefix.ends_with('/'));
            found.extend(kind.map(|_| prefix));
            return Some(());
        };
        if fixed > 0 {
            prefix.push('/');
        }
        // zsh, and bash with `globstar`, read `**` as any depth.
        let is_deep = wild == "**" && !rest.is_empty();
        if is_deep {
            self.glob_below(prefix.clone(), rest, found)?;
        }
        let folder = self.path(&prefix);
        let takes_hidden = wild.starts_with('.') || self.scope.options.dot_glob;
        for (name, kind) in self.walk_folder(&folder)? {
            let name = to_text(name);
            if (name.starts_with('.') && !takes_hidden) || !pattern::matches(wild, &name) {
                continue;
            }
            match kind {
                _ if rest.is_empty() => found.push(format!("{prefix}{name}")),
                FileKind::Folder if is_deep => {
                    self.glob_below(format!("{prefix}{name}/"), &parts[fixed..], found)?
                }
                FileKind::Folder | FileKind::Link(_) if !is_deep => {
                    self.glob_below(format!("{prefix}{name}/"), rest, found)?
                }
                _ => {}
            }
        }
        Some(())
    }
}
