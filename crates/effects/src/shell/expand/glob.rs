//! Patterns, matched against the files.

use super::pattern;
use crate::FileKind;
use crate::shell::Shell;
use crate::shell::budget::Unlisted;
use crate::shell::holes::Origin;
use crate::shell::paths::name_text;

impl Shell<'_> {
    /// The paths that match, or the pattern itself when none does.
    pub fn glob(&mut self, wanted: &str) -> Vec<String> {
        let mut found = if pattern::is_wild(wanted) {
            self.matches(wanted)
        } else {
            Vec::new()
        };
        if found.is_empty() {
            found.push(pattern::unescape(wanted));
        }
        found
    }

    /// The paths that match. Where they can't be listed, one path with a hole in it stands for them.
    pub fn matches(&mut self, wanted: &str) -> Vec<String> {
        if self.remote.is_some() {
            return vec![pattern::unescape(wanted)];
        }
        let wanted = self.reveal(wanted);
        if self.has_holes(&wanted) {
            return vec![self.partly_unknown(&wanted)];
        } else if !wanted.starts_with('/') && !self.is_known(&self.scope.cwd) {
            return vec![pattern::unescape(&wanted)];
        }
        let parts: Vec<&str> = wanted.split('/').collect();
        let mut found = Vec::new();
        if self.glob_below(String::new(), &parts, &mut found).is_none() {
            let fixed = parts
                .iter()
                .take_while(|part| !pattern::is_wild(part))
                .map(|part| format!("{part}/"));
            let folder = pattern::unescape(&fixed.collect::<String>());
            let folder = if folder.is_empty() { "./" } else { &folder };
            return vec![format!("{folder}{}", self.unknown(&wanted))];
        }
        found
    }

    /// Only the first name that isn't known says where a path may lead, so its wildcards become holes too.
    fn partly_unknown(&mut self, wanted: &str) -> String {
        let mut names: Vec<String> = wanted.split('/').map(String::from).collect();
        let first = names
            .iter()
            .position(|name| pattern::is_wild(name) || self.has_holes(name));
        if let Some(at) = first
            && let Some(start) = names[at].find(['*', '?', '['])
        {
            let end = names[at].rfind(['*', '?', ']']).unwrap_or(start).max(start);
            let hole = self.hole(&names[at][start..=end], Origin::Listing);
            names[at].replace_range(start..=end, &hole);
            if at == 0 && start == 0 {
                names.insert(0, ".".into());
            }
        }
        pattern::unescape(&names.join("/"))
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
        let is_deep = matches!(wild, "**" | "***") && !rest.is_empty();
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
                    let unread = self.unknown("<each match>");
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
