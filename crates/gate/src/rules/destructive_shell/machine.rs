//! The trees that no call may delete or change as a whole.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use gateward_model::{EffectKind, Finding};
use gateward_observe::git::Grounds;

use super::RULE;
use crate::rules::{Case, Report};

pub const BY_HAND: &str = "If that is really meant, the user has to do it by hand.";
const NAME_IT: &str = "Name the files that are meant, by a path that can't turn out empty.";

const SYSTEM_TREES: &str = "/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /nix /nix/store /opt /proc \
    /root /run /sbin /snap /srv /sys /tmp /usr /usr/bin /usr/include /usr/lib /usr/lib64 /usr/libexec /usr/local \
    /usr/sbin /usr/share /var /var/lib /Applications /Library /System /Users /Volumes /opt/homebrew /private \
    /private/etc /private/var /private/tmp";

/// What a message calls the tree at `path`, if it is one of them.
pub fn vital_tree(path: &Path, grounds: &Grounds) -> Option<String> {
    let is_a_home = path
        .parent()
        .is_some_and(|above| above == Path::new("/home") || above == Path::new("/Users"));
    if path == grounds.home() {
        Some("the home folder".into())
    } else if path.parent().is_none() {
        Some("every file on the machine".into())
    } else if SYSTEM_TREES
        .split_ascii_whitespace()
        .any(|tree| path.as_os_str() == tree)
    {
        Some(format!("the system folder {}", path.display()))
    } else if grounds.home().starts_with(path) || (is_a_home && path.join(".ssh").exists()) {
        Some(format!("{}, with a home folder", path.display()))
    } else {
        None
    }
}

/// Asks before permissions change on a system folder itself, or throughout a part of the system.
pub fn check_access(case: &Case, quote: &str, path: &Path, recursive: bool, report: &mut Report) {
    let is_in = |trees: &str| {
        trees.split(' ').any(|tree| {
            if recursive {
                path.starts_with(tree)
            } else {
                path == Path::new(tree)
            }
        })
    };
    let is_system =
        is_in("/bin /boot /etc /lib /sbin /usr /var/lib /System") || path.parent().is_none();
    if is_system
        && !path.starts_with("/usr/local")
        && !path.starts_with(&case.project.root)
        && path.exists()
    {
        let reason = format!(
            "It would change permissions in {}, which the system depends on, and nothing records the old ones.",
            path.display()
        );
        report.ask(Finding::new(
            RULE.id,
            quote,
            reason,
            "Change only the files that need it.",
        ));
    }
}

/// Reports the first effect on a vital tree, and says whether there was one.
pub fn check(case: &Case, grounds: &Grounds, report: &mut Report) -> bool {
    let mut by_folder: BTreeMap<_, HashSet<&Path>> = BTreeMap::new();
    let mut deny = |quote: &str, verb: &str, what: String| {
        report.deny(Finding::new(
            RULE.id,
            quote,
            format!("It would {verb} {what}."),
            format!("{NAME_IT} {BY_HAND}"),
        ));
        true
    };
    for effect in case.effects {
        let (verb, path) = match &effect.kind {
            EffectKind::Delete { path } => ("delete", path),
            EffectKind::Relocate {
                from, moved: true, ..
            } => ("move", from),
            EffectKind::ChangeAccess {
                path,
                recursive: true,
            } => ("change the permissions throughout", path),
            _ => continue,
        };
        if let Some(tree) = vital_tree(path, grounds).filter(|_| path.exists()) {
            return deny(&effect.quote, verb, tree);
        }
        if let Some(folder) = path.parent().filter(|_| verb != "move") {
            by_folder
                .entry((&*effect.quote, verb, folder))
                .or_default()
                .insert(path);
        }
    }
    for ((quote, verb, folder), paths) in by_folder {
        let is_scratch = || grounds.scratch_around(folder).is_some();
        if (paths.len() > 1 || quote.contains('*'))
            && let Some(tree) = vital_tree(folder, grounds)
            && !is_scratch()
            && are_all_of(folder, &paths)
        {
            return deny(quote, verb, format!("all that is in {tree}"));
        }
    }
    false
}

/// Whether `paths` are all that `*` matches in `folder`.
fn are_all_of(folder: &Path, paths: &HashSet<&Path>) -> bool {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut visible = entries
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .peekable();
    visible.peek().is_some() && visible.all(|entry| paths.contains(entry.path().as_path()))
}
