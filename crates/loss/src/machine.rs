//! The trees that no call may delete or change as a whole.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gateward_model::repository::DiskView;
use gateward_model::{Effect, EffectKind, Observation};

use crate::{Case, Objection};

pub const BY_HAND: &str = "If that is really meant, the user has to do it by hand.";
const NAME_IT: &str = "Name the files that are meant, by a path that can't turn out empty.";

const SYSTEM_TREES: &str = "/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /nix /nix/store /opt /proc \
    /root /run /sbin /snap /srv /sys /tmp /usr /usr/bin /usr/include /usr/lib /usr/lib64 /usr/libexec /usr/local \
    /usr/sbin /usr/share /var /var/lib /Applications /Library /System /Users /Volumes /opt/homebrew /private \
    /private/etc /private/var /private/tmp";
/// Where the system stops working if permissions change.
const SYSTEM_FOLDERS: [&str; 8] = [
    "/bin", "/boot", "/etc", "/lib", "/sbin", "/usr", "/var/lib", "/System",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Delete,
    Move,
    ChangeAccess,
}

impl Action {
    fn objection(self, what: &str) -> Objection {
        let verb = match self {
            Self::Delete => "delete",
            Self::Move => "move",
            Self::ChangeAccess => "change the permissions throughout",
        };
        Objection::new(
            format!("It would {verb} {what}."),
            format!("{NAME_IT} {BY_HAND}"),
        )
    }
}

/// What a message calls the tree at `path`, if it is one of them.
pub fn vital_tree(disk: &dyn DiskView, path: &Path) -> Option<String> {
    let is_among_homes = path
        .parent()
        .is_some_and(|above| above == Path::new("/home") || above == Path::new("/Users"));
    if path == disk.home() {
        Some("the home folder".into())
    } else if path.parent().is_none() {
        Some("every file on the machine".into())
    } else if SYSTEM_TREES
        .split_ascii_whitespace()
        .any(|tree| path.as_os_str() == tree)
    {
        Some(format!("the system folder {}", path.display()))
    } else if disk.home().starts_with(path)
        || (is_among_homes && !disk.entry(&path.join(".ssh")).is_absent())
    {
        Some(format!("{}, with a home folder", path.display()))
    } else {
        None
    }
}

/// Objects when permissions change on a system folder itself, or throughout a part of the system.
pub fn check_access(disk: &dyn DiskView, path: &Path, recursive: bool) -> Option<Objection> {
    let is_system = path.parent().is_none()
        || SYSTEM_FOLDERS
            .iter()
            .any(|folder| path == Path::new(folder) || (recursive && path.starts_with(folder)));
    if !is_system
        || path.starts_with("/usr/local")
        || path.starts_with(disk.project_root())
        || disk.entry(path).is_absent()
    {
        return None;
    }
    let reason = format!(
        "It would change permissions in {}, which the system depends on, and nothing records the old ones.",
        path.display()
    );
    Some(Objection::new(
        reason,
        "Change only the files that need it.",
    ))
}

/// The first effect on a vital tree, or on all that is in one.
pub fn check_vital_trees<'a>(case: &Case<'a>) -> Option<(&'a Effect, Objection)> {
    let disk = case.disk;
    let mut by_folder: BTreeMap<_, (&Effect, BTreeSet<&Path>)> = BTreeMap::new();
    for effect in case.effects {
        let (action, path) = match &effect.kind {
            EffectKind::Delete { path } => (Action::Delete, path),
            EffectKind::Relocate {
                from, moved: true, ..
            } => (Action::Move, from),
            EffectKind::ChangeAccess {
                path,
                recursive: true,
            } => (Action::ChangeAccess, path),
            _ => continue,
        };
        if let Some(tree) = vital_tree(disk, path)
            && !disk.entry(path).is_absent()
        {
            return Some((effect, action.objection(&tree)));
        }
        if let Some(folder) = path.parent()
            && action != Action::Move
        {
            let siblings = by_folder.entry((&*effect.quote, action, folder));
            siblings.or_insert((effect, BTreeSet::new())).1.insert(path);
        }
    }
    for ((_, action, folder), (effect, paths)) in by_folder {
        if let Some(tree) = vital_tree(disk, folder)
            && (paths.len() > 1 || effect.swept)
            && !disk.is_scratch(folder)
            && are_all_of(disk, folder, &paths)
        {
            return Some((effect, action.objection(&format!("all that is in {tree}"))));
        }
    }
    None
}

/// Whether `paths` are all that `*` matches in `folder`. Where it can't be listed, each path is judged by itself.
fn are_all_of(disk: &dyn DiskView, folder: &Path, paths: &BTreeSet<&Path>) -> bool {
    let Observation::Value(mut visible) = disk.children(folder) else {
        return false;
    };
    visible.retain(|path| {
        path.file_name()
            .is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
    });
    !visible.is_empty() && visible.iter().all(|path| paths.contains(path.as_path()))
}
