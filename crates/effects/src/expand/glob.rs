//! Patterns, matched against the files.

use super::pattern;
use crate::FileKind;
use crate::budget::Unlisted;
use crate::paths::{name_text, to_text};
use crate::shell::Shell;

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

    /// `prefix` is empty or ends with a slash.
    fn glob_below(
        &mut self,
        prefix: String,
        parts: &[&str],
        found: &mut Vec<String>,
    ) -> Option<()> {
        let wild_before = !prefix.is_empty();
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
        let entries = match self.walk_folder(&folder) {
            Ok(entries) => entries,
            Err(Unlisted::TooMany) => return None,
            Err(Unlisted::Unreadable) => {
                // A glob that only comes across a closed folder can't get into it either.
                if self.may_read_more || !wild_before {
                    let unread = self.unknown(&format!("what is in {}", to_text(&folder)));
                    found.push(format!(
                        "{}{unread}",
                        if prefix.is_empty() { "./" } else { &prefix }
                    ));
                }
                return Some(());
            }
        };
        for (name, kind) in entries {
            let name = name_text(&name);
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
