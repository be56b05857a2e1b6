//! Which part of the copy that the gate kept for a call really went.

use std::collections::BTreeSet;
use std::fs;
use std::io;

use super::holdings::Holdings;
use super::losses::{Damage, LostFile, Repositories};
use super::{Journal, Loss};
use crate::catalog::OpenCall;
use crate::store::{Body, Item, sqlite};

impl Journal<'_> {
    /// Marks what the call spared, so that `undo` won't put it over later work. `has_ended` is false for a call that
    /// was never seen to end, and so may not have run.
    pub fn close_rescue(&mut self, call: &OpenCall, has_ended: bool) -> io::Result<()> {
        let Some(kept) = call
            .rescue
            .as_deref()
            .and_then(|name| self.store.named(name))
        else {
            return Ok(());
        };
        let Some(listed) = &kept.listed else {
            return Ok(());
        };
        // Being overtaken has closed it once. Only a late end of a call that had done nothing by then is news.
        if call.traits.is_overtaken && !(has_ended && listed.is_settled) {
            return Ok(());
        }
        let mut repositories = Repositories::since(call.at);
        let (mut files, mut spared) = (Vec::new(), Vec::new());
        for item in &kept.items {
            if item.is_folder() || sqlite::is_side_file(&item.path) {
                continue;
            }
            match self.damage_to(item, call, has_ended, &mut repositories) {
                Some(damage) => files.push(LostFile {
                    shown: item.describe(self.project),
                    damage,
                    is_kept: true,
                }),
                None if item.is_git() => {}
                None => spared.push(item.path.as_path()),
            }
        }
        if files.is_empty() {
            return listed.set_settled(true);
        }
        listed.mark_mended(spared.into_iter())?;
        listed.set_settled(false)?;
        // The look has told of what the verdict kept silent about, and has listed it.
        files.retain(|file| {
            let mut told = self.losses.iter().flat_map(|loss| &loss.files);
            told.all(|told| told.shown != file.shown)
        });
        if !files.is_empty() {
            self.losses.push(Loss {
                id: Some(kept.header.id),
                files,
                summary: Some(kept.header.label),
                tell: BTreeSet::new(),
            });
        }
        Ok(())
    }

    fn damage_to(
        &self,
        item: &Item,
        call: &OpenCall,
        has_ended: bool,
        repositories: &mut Repositories,
    ) -> Option<Damage> {
        if item.is_on_disk() {
            return None;
        }
        let Body::File { blob, .. } = &item.body else {
            return Some(Damage::Deleted);
        };
        let destination = call.destination_of(&self.name(&item.path));
        if destination.is_some_and(|name| self.path(&name).symlink_metadata().is_ok()) {
            return None;
        }
        let uses_git = call.traits.uses_git;
        let damage = match fs::symlink_metadata(&item.path) {
            Ok(now) if now.is_file() && now.len() == 0 => Damage::Emptied,
            Ok(now) if now.is_file() => {
                if uses_git && repositories.ask(self, &item.path, Holdings::is_reverted) {
                    Damage::Reverted
                } else if call.traits.is_announced && (has_ended || self.has_written(call, item)) {
                    Damage::Overwritten
                } else {
                    return None;
                }
            }
            _ => Damage::Deleted,
        };
        let is_saved = |git: &Holdings, name: &[u8]| {
            git.has(name, fs::read(self.store.blob(blob)).ok().as_deref())
        };
        (!(uses_git && repositories.ask(self, &item.path, is_saved))).then_some(damage)
    }

    /// Whether the file has just the content that the call announced.
    fn has_written(&self, call: &OpenCall, item: &Item) -> bool {
        let expected = call
            .write_of(&self.name(&item.path))
            .and_then(|it| it.expected);
        expected.is_some() && expected == crate::store::Blob::of_file(&item.path).ok()
    }
}
