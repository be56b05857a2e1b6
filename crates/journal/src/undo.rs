//! Which copy a user means, and bringing it back.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use gateward_model::text::some_of;
use gateward_observe::Project;
use gateward_settings::StoreSettings;

use crate::catalog::{self, Catalog, Record};
use crate::journal::{Journal, Occasion};
use crate::notes::{self, Note};
use crate::store::{
    Body, Change, Item, KeepError, Kept, Listed, Purpose, Restored, Store, is_within,
};

/// How long a command waits for hooks, and spends on copies.
const PATIENCE: Duration = Duration::from_secs(60);

/// A copy, and the part of it that differs from what is there now.
pub struct Plan {
    pub kept: Kept,
    pub changes: Vec<Change>,
}

/// Runs `work` with the project's journal, which is only read if it can't be written.
pub(crate) fn with_journal<T>(
    project: &Project,
    limits: &StoreSettings,
    work: impl FnOnce(&mut Journal) -> T,
) -> T {
    let opened = Journal::open(project, limits, Instant::now() + PATIENCE);
    let mut journal = opened.unwrap_or_else(|_| Journal::read(project, limits));
    let result = work(&mut journal);
    if let Err(error) = journal.commit() {
        gateward_model::debug!("the catalog wasn't written: {error}");
    }
    result
}

/// Follows a renamed project, and keeps what has gone since the last event.
pub fn catch_up(project: &Project, limits: &StoreSettings) {
    let caught_up = || {
        let mut journal = Journal::open(project, limits, Instant::now() + PATIENCE)?;
        journal.follow_rename()?;
        journal.look(&Occasion::default())?;
        crate::hook::tell(&mut journal, None);
        journal.commit()
    };
    if let Err(error) = caught_up() {
        gateward_model::debug!("the journal didn't catch up: {error}");
    }
}

/// The newest loss here that isn't mended, of all files or of those in `only`. What went between calls comes after
/// what calls destroyed.
pub fn newest_loss(project: &Project, store: &Store, only: &[PathBuf]) -> Option<Plan> {
    let listed: Vec<Listed> = store.list_here().collect();
    let open = |purposes: &'static [Purpose]| {
        let listed = listed.iter().filter(|copy| !copy.is_settled);
        listed.filter(move |copy| purposes.contains(&copy.purpose))
    };
    let catalog = Catalog::read(project);
    for copy in
        open(&[Purpose::Rescue, Purpose::Loss, Purpose::Rewind]).chain(open(&[Purpose::Missing]))
    {
        let Ok(kept) = copy.load() else { continue };
        let mut changes = unmended(&kept, project, &catalog);
        let is_awaited = catalog
            .state
            .calls
            .iter()
            .any(|call| call.rescue == Some(copy.name()));
        if changes.is_empty() && !is_awaited && !project.read_only {
            // So that the next search, and later edits, pass it by. Failing that, it is only looked at again.
            copy.set_settled(true).ok();
        }
        if !only.is_empty() {
            let is_wanted = |item: &Item| {
                is_within(&item.path, only) && changes.iter().any(|it| it.item == *item)
            };
            changes = kept.changes_among(is_wanted);
        }
        if !changes.is_empty() {
            return Some(Plan { kept, changes });
        }
    }
    // No catalog has seen what happened after this checkpoint: its project is gone, or it is from before the catalog.
    let kept = open(&[Purpose::Checkpoint]).next()?.load().ok()?;
    if kept.header.version > 1 && kept.header.project == project.root {
        return None;
    }
    let is_gone = |item: &Item| {
        is_within(&item.path, only)
            && !kept.mended.contains(&item.path)
            && item.path.symlink_metadata().is_err()
    };
    let changes = kept.changes_among(is_gone);
    (!changes.is_empty()).then_some(Plan { kept, changes })
}

/// Whether `undo`, with this id or path or with neither, would only bring back what a call has destroyed.
pub fn mends_a_loss(project: &Project, limits: &StoreSettings, target: Option<&str>) -> bool {
    let store = Store::of(project, limits);
    let is_of_a_call = |purpose| matches!(purpose, Purpose::Loss | Purpose::Rescue);
    let mut copies = store.list().into_iter();
    if let Some(copy) = target.and_then(|id| copies.find(|copy| copy.id.starts_with(id))) {
        return is_of_a_call(copy.purpose) && !copy.is_settled;
    }
    let only = Vec::from_iter(target.map(|path| project.root.join(path)));
    let plan = newest_loss(project, &store, &only);
    plan.is_some_and(|plan| is_of_a_call(plan.kept.header.purpose))
}

/// What went of a copy, and has been neither restored nor written again just as it was.
fn unmended(kept: &Kept, project: &Project, catalog: &Catalog) -> Vec<Change> {
    // Version 1 also kept a file before each edit, under a label such as `Edit src/app.ts`.
    let is_of_edit = kept.header.version == 1 && is_label_of_edit(&kept.header.label);
    let is_open = |item: &Item| {
        let is_edited = is_of_edit && item.path.exists();
        !item.is_folder() && !kept.mended.contains(&item.path) && !is_edited
    };
    let changes = kept.changes_among(is_open);
    if changes.iter().all(|change| change.gone) {
        return changes;
    }
    let since = kept.header.time.as_nanosecond() as catalog::Time;
    let mut seen_again = HashMap::<_, Vec<_>>::new();
    for record in catalog.records_since(since) {
        if let Record::File(file) = record
            && file
                .version
                .stamp
                .is_some_and(|stamp| stamp.changed > since)
        {
            let path = catalog::path_of(&project.root, &file.name);
            let bodies = seen_again.entry(path).or_default();
            bodies.extend(file.version.content.body());
        }
    }
    let came_back = |item: &Item| {
        let mut bodies = seen_again.get(&item.path).into_iter().flatten();
        bodies.any(|seen| item.is_file() && item.body.is_same(seen))
    };
    kept.changes_among(|item| is_open(item) && !came_back(item))
}

fn is_label_of_edit(label: &str) -> bool {
    let tool = label.split(' ').next().unwrap_or_default().to_lowercase();
    ["edit", "write", "patch", "replace"]
        .iter()
        .any(|word| tool.contains(word))
}

/// For files that no loss has: the version before the present one, from the journal or else from the newest copy.
pub fn earlier_version(project: &Project, store: &Store, only: &[PathBuf]) -> Option<Plan> {
    let (mut items, mut time) = (BTreeMap::new(), 0);
    for record in Catalog::read(project).records_since(0) {
        let Record::Superseded(old) = record else {
            continue;
        };
        let path = catalog::path_of(&project.root, &old.name);
        if let Some(body) = old.content.body()
            && is_within(&path, only)
        {
            let versions: &mut Vec<Item> = items.entry(path.clone()).or_default();
            versions.push(Item::new(path, body));
            time = old.at;
        }
    }
    let is_usable = |item: &Item| {
        let blob = item.body.blob();
        blob.is_none_or(|(blob, _)| store.blob(blob).exists()) && !item.is_on_disk()
    };
    // Of a folder's files only those that are gone are meant, and not each that was ever edited.
    let is_meant = |item: &Item| only.contains(&item.path) || !item.path.exists();
    let newest = items
        .into_values()
        .filter_map(|it| it.into_iter().rfind(is_usable));
    let items: Vec<Item> = newest.filter(is_meant).collect();
    if !items.is_empty() {
        let mut kept = Kept::new(
            Purpose::Version,
            "",
            "before the last change",
            project,
            items,
        );
        (kept.header.time, kept.header.branch) = (catalog::timestamp(time), None);
        let changes = kept.changes(&[]);
        return Some(Plan { kept, changes });
    }
    let copies = store
        .list_here()
        .filter(|copy| copy.purpose != Purpose::Undo);
    copies.filter_map(|copy| copy.load().ok()).find_map(|kept| {
        let changes = kept.changes_among(|it| is_within(&it.path, only) && it.body != Body::Absent);
        (!changes.is_empty()).then_some(Plan { kept, changes })
    })
}

impl Plan {
    /// All of the copy, or what lies in `only`. What its call spared is left out, unless it is named or nothing else differs.
    pub fn of_copy(kept: Kept, only: &[PathBuf]) -> Self {
        let is_open = |item: &Item| !item.is_folder() && !kept.mended.contains(&item.path);
        let mut changes = kept.changes(only);
        if kept.header.purpose == Purpose::Checkpoint {
            // Taking files away again is for `rewind`.
            changes.retain(|change| change.item.body != Body::Absent);
        }
        if only.is_empty() && !kept.mended.is_empty() && changes.iter().any(|it| is_open(&it.item))
        {
            changes = kept.changes_among(is_open);
        }
        Self { kept, changes }
    }

    /// The branch that the copy was kept on and the one that is checked out now, if they differ.
    pub fn other_branch(&self) -> Option<(&str, Option<String>)> {
        let then = self.kept.header.branch.as_deref()?;
        let now = crate::head::branch(&self.kept.header.project);
        (self.kept.header.project.exists() && now.as_deref() != Some(then)).then_some((then, now))
    }

    /// Restores the changes, and marks them as mended.
    pub fn undo(&self, project: &Project, limits: &StoreSettings) -> Result<Restored, KeepError> {
        let label = format!("gateward undo {}", self.kept.header.id);
        let restored = self.restore(project, limits, Purpose::Undo, label.trim_end())?;
        if restored.failures.is_empty()
            && let Err(error) = self.mark_mended()
        {
            gateward_model::debug!("the copy wasn't marked as mended: {error}");
        }
        Ok(restored)
    }

    fn mark_mended(&self) -> io::Result<()> {
        let Some(listed) = &self.kept.listed else {
            return Ok(());
        };
        let is_restored = |item: &Item| self.changes.iter().any(|change| change.item == *item);
        let is_left = |item: &Item| {
            !item.is_folder() && !self.kept.mended.contains(&item.path) && !item.is_on_disk()
        };
        let mut left = self.kept.items.iter().filter(|item| is_left(item));
        if listed.purpose != Purpose::Checkpoint && left.all(is_restored) {
            return listed.set_settled(true);
        }
        let files = self.changes.iter().filter(|change| !change.item.is_git());
        listed.mark_mended(files.map(|change| change.item.path.as_path()))
    }

    /// Holds the catalog's lock throughout, so that no hook takes the restore for a loss.
    pub(crate) fn restore(
        &self,
        here: &Project,
        limits: &StoreSettings,
        displaced_as: Purpose,
        label: &str,
    ) -> Result<Restored, KeepError> {
        let root = &self.kept.header.project;
        let is_here = self
            .changes
            .iter()
            .all(|it| it.item.path.starts_with(&here.root));
        let project = if is_here && (here.in_repository || *root == here.root) {
            here.clone()
        } else {
            Project {
                root: root.clone(),
                in_repository: root.join(".git").exists(),
                ..here.clone()
            }
        };
        with_journal(&project, limits, |journal| {
            let restored = journal.store.restore(&self.changes, displaced_as, label)?;
            let occasion = Occasion {
                is_restore: true,
                ..Occasion::default()
            };
            // Of these, a look takes in only those that it knows.
            let files = self.changes.iter().filter(|change| change.item.is_file());
            for name in files
                .map(|it| journal.name(&it.item.path))
                .collect::<Vec<_>>()
            {
                journal.refresh(&name, &occasion);
            }
            journal.look(&occasion)?;
            self.tell_agents(journal, label);
            Ok(restored)
        })
    }

    fn tell_agents(&self, journal: &Journal, label: &str) {
        let changes = self
            .changes
            .iter()
            .filter(|change| !change.item.is_folder());
        let named: Vec<_> = changes
            .map(|it| it.item.describe(journal.project))
            .collect();
        let line = format!(
            "Gateward: `{label}` has changed {}. Read a file again before you edit it.",
            some_of(&named, 8, ", ")
        );
        for conversation in &journal.state().conversations {
            if journal.now - conversation.last_active < 7 * 24 * 60 * catalog::MINUTE {
                let state = journal.project.conversation(&conversation.id);
                notes::hold(&state, vec![Note::ForAgent(line.clone())]);
            }
        }
    }
}
