//! Merges, rebases and cherry-picks: what they bring in, and whether they make a commit.

use gateward_model::{Integration, ResetMode};

use super::GitSimulation;
use super::operation::{Everything, FileChange, FileSource};
use super::refs::{Origin, Tip};
use crate::Position;

pub struct Merging {
    /// Where an abort goes back to.
    ours: Tip,
    /// The commits whose changes wait in the index.
    pub staged: Option<Tip>,
}

impl GitSimulation<'_> {
    pub(super) fn integrate(&mut self, at: Position, source: Option<&str>, how: Integration) {
        let ours = self.refs.head();
        let theirs = self.refs.resolve(source.unwrap_or("@{u}"));
        self.bring_in_files(at, &ours, theirs.as_ref(), how);
        self.merging = Some(Merging {
            ours: ours.clone(),
            staged: theirs.clone().filter(|_| how == Integration::Uncommitted),
        });
        if how == Integration::Rebase {
            let tip = theirs.unwrap_or_default().with(at, Origin::Rewritten(ours));
            self.refs.set_head(Some(tip));
            return;
        }
        // Where nothing is known to come in, no commit is made, and a later `HEAD~1` reaches past one that exists.
        let Some(theirs) = theirs else { return };
        let incoming = self.count_only_on(&theirs, &ours);
        let origin = match how {
            _ if incoming == 0 => return,
            Integration::Uncommitted => return,
            Integration::CherryPick if incoming == 1 => Origin::Rewritten(theirs),
            Integration::CherryPick => Origin::Files,
            Integration::FastForward if self.count_only_on(&ours, &theirs) > 0 => {
                self.doubts.push((at, "the branches have diverged"));
                Origin::Merged(theirs)
            }
            _ => Origin::Merged(theirs),
        };
        self.refs.set_head(Some(ours.with(at, origin)));
    }

    /// The last merge is known to have succeeded, so only one that waits for a commit can still be aborted.
    pub fn conclude_merge(&mut self) {
        self.merging.take_if(|merging| merging.staged.is_none());
    }

    pub fn has_begun_merge(&self) -> bool {
        self.merging.is_some()
    }

    /// Whether HEAD may have commits that `source` lacks, and the reverse.
    pub fn ahead_and_behind(&self, source: Option<&str>) -> (bool, bool) {
        let ours = self.refs.head();
        let Some(theirs) = self.refs.resolve(source.unwrap_or("@{u}")) else {
            return (true, true);
        };
        (
            self.count_only_on(&ours, &theirs) > 0,
            self.count_only_on(&theirs, &ours) > 0,
        )
    }

    pub(super) fn abort(&mut self, at: Position) {
        if let Some(merging) = self.merging.take() {
            self.refs.set_head(Some(merging.ours));
        }
        if self.repository.is_midway() {
            self.move_head(at, self.source("HEAD"), ResetMode::Hard);
            if let Some(abort) = self.operations.last_mut() {
                abort.is_routine = true;
            }
        }
    }

    /// How many commits of `tip`, the call's own included, `other` lacks.
    fn count_only_on(&self, tip: &Tip, other: &Tip) -> usize {
        let (holders, held) = (other.commits(), other.made_by());
        let existing = tip
            .commit
            .map_or(0, |commit| self.repository.only_on(commit, &holders).len());
        let new = tip.added.iter().filter(|new| !held.contains(&new.position));
        existing + new.count()
    }

    fn bring_in_files(&mut self, at: Position, ours: &Tip, theirs: Option<&Tip>, how: Integration) {
        let incoming = self.refs.source(theirs);
        let FileSource::Tree(tree) = incoming else {
            return;
        };
        if !self.put_untracked_at_risk(incoming) {
            return;
        }
        // A rebase checks out all of their tree. A merge leaves alone what only our side has deleted.
        let theirs = theirs.and_then(|tip| tip.commit);
        let base = ours
            .commit
            .zip(theirs)
            .and_then(|(ours, theirs)| self.repository.merge_base(ours, theirs));
        let is_up_to_date = base == theirs;
        let base = base
            .filter(|_| how != Integration::Rebase || is_up_to_date)
            .and_then(|base| self.repository.tree_of(base));
        self.change(at, Box::new(Everything), FileChange::BringIn { tree, base });
    }
}
