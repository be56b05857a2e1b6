//! Which of the files that are gone, emptied or back at their committed text live on nowhere.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::Owner;
use gateward_observe::git::gix::bstr::ByteSlice;
use gateward_observe::os;

use super::holdings::Holdings;
use super::look::Difference;
use super::{Journal, Occasion, USUAL_FOLDER_MODE, folders_above};
use crate::catalog::{
    self, Authors, Away, Content, Key, Known, Name, OpenCall, Record, Stamp, TICK, Time, below,
};
use crate::store::{Body, Item, Kept, Purpose, fresh_id, sqlite};

/// Files that come and go while an editor or a server runs.
const TRANSIENT_ENDS: [&str; 7] = [".swp", ".swo", ".swx", "~", ".pid", ".lock", ".tmp"];
/// What tools rewrite, and people don't.
const LOCK_FILES: [&str; 6] = [
    "package-lock.json",
    "pnpm-lock.yaml",
    "bun.lockb",
    "go.sum",
    "Package.resolved",
    "npm-shrinkwrap.json",
];
/// A new file with this share of a vanished file's lines is that file, moved and edited.
const MOVED_PERCENT: usize = 70;
const MAX_COMPARED_FILES: usize = 200;

/// Work that a call has destroyed.
pub struct Loss {
    /// The id of its copy, if any of it has one.
    pub id: Option<String>,
    pub files: Vec<LostFile>,
    /// The call, if it is known which.
    pub summary: Option<String>,
    /// The conversations that must hear of it. None do if the verdict foresaw it.
    pub tell: BTreeSet<Key>,
}

pub struct LostFile {
    /// As a message shows it.
    pub shown: String,
    pub damage: Damage,
    pub is_kept: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Damage {
    Deleted,
    Emptied,
    Reverted,
    Overwritten,
}

/// A version that has left its place.
pub struct Casualty {
    old: Known,
    damage: Damage,
    /// The side files that a database had.
    companions: Vec<Known>,
}

/// The repositories that casualties lie in, by their tops.
pub struct Repositories {
    since: Time,
    opened: HashMap<PathBuf, Rc<Holdings>>,
}

impl Repositories {
    pub fn since(since: Time) -> Self {
        Self {
            since,
            opened: HashMap::new(),
        }
    }

    /// Asks the repository around `path` about the file's name in it. False outside any.
    pub fn ask(
        &mut self,
        journal: &Journal,
        path: &Path,
        question: impl FnOnce(&Holdings, &[u8]) -> bool,
    ) -> bool {
        let Some(repository) = path.parent().and_then(|it| journal.survey.repository(it)) else {
            return false;
        };
        let name = catalog::name_of(&repository.top, path);
        let holdings = self.opened.entry(repository.top.clone());
        question(
            holdings.or_insert_with(|| Rc::new(Holdings::new(repository, self.since))),
            &name,
        )
    }
}

impl Journal<'_> {
    /// The commands that may have been running when a change that is seen now was made.
    fn suspects<'c>(&'c self, occasion: &'c Occasion) -> impl Iterator<Item = &'c OpenCall> {
        let may_be_running = |call: &&OpenCall| {
            let conversation = self.state().conversation(call.agent.conversation);
            // Its own agent has moved on, so the answer was no. And without prompts nothing ever closes a call.
            let was_declined = call.traits.was_asked
                && (call.traits.is_overtaken || occasion.agent == Some(call.agent));
            !was_declined
                && conversation.is_some_and(|it| it.task.is_some() && it.is_running(self.now))
        };
        let open = self.state().calls.iter().filter(may_be_running);
        open.chain(occasion.ended)
            .filter(|call| call.traits.is_command)
    }

    fn repositories(&self, occasion: &Occasion) -> Repositories {
        let starts = self.suspects(occasion).map(|call| call.at);
        let start = occasion.ended.map(|call| call.at).or(starts.max());
        Repositories::since(start.unwrap_or(self.state().look.at))
    }

    pub(super) fn casualties(
        &self,
        differences: &[Difference],
        occasion: &Occasion,
    ) -> Vec<Casualty> {
        let (mut casualties, mut repositories) = (Vec::new(), None);
        for Difference { old, new } in differences {
            let is_link = matches!(old.version.content, Content::Link(_));
            if old.is_saved || old.version.size() == 0 || is_link {
                continue;
            }
            let path = self.path(&old.name);
            let file = Known {
                version: new.clone(),
                ..old.clone()
            };
            let writer = self.writer_of(&file, occasion);
            let may_be_reverted = old.may_be_tracked
                && writer.is_none_or(|call| call.traits.uses_git || call.rescue.is_some());
            let damage = match &new.content {
                Content::Absent | Content::Link(_) => Damage::Deleted,
                _ if writer.is_some_and(|call| !call.traits.is_command) => continue,
                _ if new.size() == 0 => Damage::Emptied,
                _ if may_be_reverted => {
                    let repositories =
                        repositories.get_or_insert_with(|| self.repositories(occasion));
                    if !repositories.ask(self, &path, Holdings::is_reverted)
                        || self.differ_only_in_spaces(&old.version.content, &new.content)
                    {
                        continue;
                    }
                    Damage::Reverted
                }
                _ => continue,
            };
            let mut companions = Vec::new();
            if old.version.content.is_database() {
                let sides = sqlite::side_files(&path).map(|path| self.name(&path));
                companions.extend(sides.iter().filter_map(|it| self.state().file(it).cloned()));
            }
            casualties.push(Casualty {
                old: old.clone(),
                damage,
                companions,
            });
        }
        casualties
    }

    fn differ_only_in_spaces(&self, one: &Content, other: &Content) -> bool {
        let letters = |content: &Content| {
            let mut bytes = self.content(content.blob()?)?;
            bytes.retain(|byte| !byte.is_ascii_whitespace());
            Some(bytes)
        };
        letters(one).is_some_and(|one| Some(one) == letters(other))
    }

    /// Finds out what became of each casualty, and keeps those that live on nowhere as a loss.
    #[cold]
    pub(super) fn settle(
        &mut self,
        casualties: Vec<Casualty>,
        occasion: &Occasion,
    ) -> io::Result<()> {
        let mut repositories = self.repositories(occasion);
        // What a declined call would have destroyed, nobody has agreed to. Another agent's may still be awaiting its
        // answer, so it explains nothing that went during this one's call.
        let may_have_run = |call: &&OpenCall| {
            let is_own_look = occasion.ended.is_none() || occasion.agent == Some(call.agent);
            !call.traits.was_asked || (!call.traits.is_overtaken && is_own_look)
        };
        let calls: Vec<OpenCall> = self
            .state()
            .calls
            .iter()
            .filter(may_have_run)
            .chain(occasion.ended)
            .cloned()
            .collect();
        let rescues: Vec<Option<Kept>> = (calls.iter())
            .map(|call| self.store.named(call.rescue.as_deref()?))
            .collect();
        let mut unexplained = Vec::new();
        for mut casualty in casualties {
            let old = &mut casualty.old;
            let path = self.path(&old.name);
            let is_moved = |call: &OpenCall| {
                let destination = call.destination_of(&old.name);
                destination.is_some_and(|name| self.path(&name).symlink_metadata().is_ok())
            };
            if calls.iter().any(is_moved)
                || catalog::is_outside(&old.name)
                || (is_transient(&path) && old.authors.agents.iter().all(|it| it.wrote.is_none()))
            {
                continue;
            }
            self.verify(&old.name, &mut old.authors);
            let is_foreseen = calls.iter().zip(&rescues).any(|(call, rescue)| {
                let is_kept = rescue
                    .as_ref()
                    .is_some_and(|kept| kept.item(&path).is_some());
                let is_named = call.write_of(&old.name).is_some()
                    || call
                        .deletes
                        .iter()
                        .any(|name| below(&old.name, name).is_some());
                let owner = self
                    .state()
                    .owner(&old.authors, call.agent.conversation, self.now);
                match owner {
                    Owner::ThisTurn | Owner::Program => is_kept || is_named,
                    _ if self.has_copied(call, &old.name) => is_kept || is_named,
                    _ => call.traits.is_announced && (is_kept || is_named),
                }
            });
            if let Some(blob) = old.version.content.blob() {
                self.catalog.record(Record::Away(Away {
                    name: old.name.clone(),
                    blob,
                    authors: old.authors.clone(),
                }));
            }
            if is_foreseen || occasion.is_restore {
                self.hand_down(old, occasion);
                continue;
            }
            let content = old
                .version
                .content
                .blob()
                .and_then(|blob| self.content(blob));
            if !repositories.ask(self, &path, |git, name| git.has(name, content.as_deref())) {
                unexplained.push(casualty);
            }
        }
        let lost = self.without_moved(unexplained, occasion);
        for casualty in &lost {
            self.hand_down(&casualty.old, occasion);
        }
        self.keep_loss(&lost, occasion)
    }

    /// Whether the call has really made a copy, an archive or a patch that the file went into.
    fn has_copied(&self, call: &OpenCall, name: &[u8]) -> bool {
        call.copies.iter().any(|copy| {
            let is_new = |made: Metadata| made.len() > 0 && os::changed(&made) + TICK >= call.at;
            below(name, &copy.from).is_some() && self.path(&copy.to).metadata().is_ok_and(is_new)
        })
    }

    /// Leaves out what now has another name, and what a program has made anew.
    fn without_moved(&mut self, casualties: Vec<Casualty>, occasion: &Occasion) -> Vec<Casualty> {
        if casualties.is_empty() {
            return casualties;
        }
        let known: HashSet<Name> = self
            .state()
            .files
            .iter()
            .map(|it| it.name.clone())
            .collect();
        self.look_everywhere(occasion);
        let (mut by_content, mut new) = (HashMap::new(), Vec::new());
        for file in &self.state().files {
            if let Some(blob) = file.version.content.blob() {
                by_content.insert(blob, file.name.clone());
            }
            if !known.contains(&file.name) && file.version.stamp.is_some() {
                new.push(file.clone());
            }
        }
        let (mut lost, since) = (Vec::new(), self.repositories(occasion).since);
        let earliest = self.suspects(occasion).map(|call| call.at).min();
        for casualty in casualties {
            let old = &casualty.old;
            let same = old
                .version
                .content
                .blob()
                .and_then(|it| by_content.get(&it));
            let successor = same
                .cloned()
                .or_else(|| self.successor(old, &new, earliest.unwrap_or(0)));
            match successor {
                Some(name) => self.add_authors(&name, &old.authors),
                None if self.is_rebuilt(old, &new, since) => {}
                None => lost.push(casualty),
            }
        }
        lost
    }

    /// The new file that has the same stamp as `old`, or that has been written with most of its lines since then.
    fn successor(&self, old: &Known, new: &[Known], since: Time) -> Option<Name> {
        // A rename leaves the time of modification, which is all there is of a file that was too big to read.
        let times = |file: &Known| file.version.stamp.map(|it| (it.size, it.modified));
        let Some(blob @ crate::store::Blob::Hashed(_)) = old.version.content.blob() else {
            return Some(new.iter().find(|it| times(it) == times(old))?.name.clone());
        };
        if new.len() > MAX_COMPARED_FILES || old.version.size() > gateward_observe::MAX_TEXT_BYTES {
            return None;
        }
        let content = self.content(blob)?;
        let lines: Vec<&[u8]> = lines_of(&content).collect();
        let has_most = |file: &&Known| {
            let is_older = |stamp: Stamp| stamp.changed + TICK < since;
            if file.version.size() > 4 * old.version.size()
                || file.version.stamp.is_some_and(is_older)
            {
                return false;
            }
            let other = file.version.content.blob().and_then(|it| self.content(it));
            let other = other.unwrap_or_default();
            let others: HashSet<&[u8]> = lines_of(&other).collect();
            let shared = lines.iter().filter(|line| others.contains(*line)).count();
            shared > 0 && shared * 100 >= lines.len() * MOVED_PERCENT
        };
        Some(new.iter().find(has_most)?.name.clone())
    }

    /// Whether only programs had a hand in the file, and it is their output and not a draft to build on.
    fn is_rebuilt(&self, old: &Known, new: &[Known], since: Time) -> bool {
        if !old.authors.are_only_programs() {
            return false;
        }
        let path = self.path(&old.name);
        let is_ignored = || {
            let repository = self.repository();
            repository.is_some_and(|repository| repository.ignores(&old.name, false))
        };
        let is_beside = |file: &Known| {
            let other = self.path(&file.name);
            (other.parent(), other.extension()) == (path.parent(), path.extension())
                && !file.may_be_tracked
                && !old.may_be_tracked
                && file
                    .version
                    .stamp
                    .is_some_and(|stamp| stamp.changed >= since && stamp.size > 0)
        };
        LOCK_FILES.iter().any(|name| path.ends_with(name))
            || new.iter().any(is_beside)
            || is_ignored()
    }

    /// The user's text has gone from `old`, so a copy or a patch that was made from it may be its only form.
    fn hand_down(&mut self, old: &Known, occasion: &Occasion) {
        if old.authors.user.is_none() {
            return;
        }
        let is_heir = |file: &&Known| {
            let source = file.authors.made_from.as_ref();
            let is_written = |call: &OpenCall| call.write_of(&file.name).is_some();
            file.authors.user.is_none()
                && (source.is_some_and(|source| below(&old.name, source).is_some())
                    || (occasion.ended.is_some_and(is_written) && file.name != old.name))
        };
        let heirs = self.state().files.iter().filter(is_heir);
        for name in heirs.map(|file| file.name.clone()).collect::<Vec<_>>() {
            self.add_authors(&name, &Authors::user(0));
        }
    }

    fn keep_loss(&mut self, lost: &[Casualty], occasion: &Occasion) -> io::Result<()> {
        if lost.is_empty() || !self.catalog.is_writable() {
            return Ok(());
        }
        let suspects = self.suspects(occasion).map(|call| call.agent.conversation);
        let mut tell: BTreeSet<Key> = suspects.collect();
        let running = self
            .state()
            .conversations
            .iter()
            .filter(|it| it.is_running(self.now));
        let (purpose, summary);
        tell.extend((running.clone()).filter_map(|it| it.background_since.and(Some(it.key))));
        if tell.is_empty() {
            (purpose, summary) = (Purpose::Missing, None);
        } else {
            let is_own = occasion.ended.is_some_and(|call| call.traits.is_command);
            (purpose, summary) = (Purpose::Loss, is_own.then(|| occasion.summary.clone()));
            let shares: Vec<_> = lost.iter().flat_map(|it| &it.old.authors.agents).collect();
            let wrote = |key: &Key| shares.iter().any(|share| share.conversation == *key);
            tell.extend(running.map(|it| it.key).filter(wrote));
        }
        let files = lost
            .iter()
            .flat_map(|it| [&it.old].into_iter().chain(&it.companions));
        let items = self.items_of(files);
        let mut listed = Ok(None);
        if items.iter().any(Item::is_file) {
            let label = match (purpose, &summary) {
                (_, Some(summary)) => summary,
                (Purpose::Loss, None) => "a call that was still running",
                (_, None) => "between calls",
            };
            let kept = Kept::new(purpose, &fresh_id(), label, self.project, items);
            listed = self.store.add(&kept).map(Some);
        }
        if purpose == Purpose::Loss {
            let file = |casualty: &Casualty| LostFile {
                shown: self.project.display(&self.path(&casualty.old.name)),
                damage: casualty.damage,
                is_kept: casualty.old.version.content.body().is_some(),
            };
            self.losses.push(Loss {
                id: listed
                    .as_ref()
                    .ok()
                    .and_then(|it| Some(it.as_ref()?.id.clone())),
                files: lost.iter().map(file).collect(),
                summary,
                tell,
            });
        }
        // Without its list the loss must be found again, so the catalog stays as it was.
        listed.map(drop)
    }

    /// What a copy lists for these versions and the folders that they lie in.
    pub fn items_of<'f>(&self, files: impl Iterator<Item = &'f Known>) -> Vec<Item> {
        let (mut items, mut folders) = (Vec::new(), BTreeSet::new());
        for file in files {
            if let Some(body) = file.version.body() {
                if body != Body::Absent {
                    folders.extend(folders_above(&file.name));
                }
                items.push(Item::new(self.path(&file.name), body));
            }
        }
        for folder in folders {
            let mode = self.state().folder_modes.get(folder);
            let mode = mode.copied().unwrap_or(USUAL_FOLDER_MODE);
            items.push(Item::new(self.path(folder), Body::Folder { mode }));
        }
        items
    }
}

fn is_transient(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    TRANSIENT_ENDS.iter().any(|end| name.ends_with(end)) || sqlite::is_side_file(path)
}

fn lines_of(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = content.lines().map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty())
}
