//! A file tool's write of a whole file, which lies between an edit and an overwrite.
//!
//! Agents edit by writing files anew, so what counts is how much of the unsaved text goes.

use std::collections::BTreeSet;
use std::path::Path;

use gateward_model::repository::Work;
use gateward_model::{Content, EffectKind, Manner, Observation, Owner};

use crate::losses::{Loss, Losses, LostFile, LostLines, Subject};
use crate::observations::Observations;
use crate::{CopyRequest, simulation};

pub fn whole_file_writes(observations: &Observations, losses: &mut Losses) {
    for (position, effect) in observations.case.effects.iter().enumerate() {
        if let EffectKind::Write {
            path,
            manner: Manner::Rewrite,
            content: Content::Text(new),
        } = &effect.kind
            && !simulation::replaces(path, Manner::Rewrite)
            && let Some((subject, owner)) = lost_lines(observations, path, new.as_bytes())
        {
            losses.copy(position, CopyRequest::Path(path.clone()));
            losses.add(Loss {
                position,
                subject,
                owner,
                failed_save: None,
            });
        }
    }
}

/// Some, if most of the unsaved lines go and they are the user's or another conversation's.
fn lost_lines(observations: &Observations, path: &Path, new: &[u8]) -> Option<(Subject, Owner)> {
    let case = observations.case;
    let old = match case.disk.content(path) {
        Observation::Value(old) => Some(old),
        Observation::Absent => return None,
        Observation::Unknown(_) => None,
    };
    let old_lines = old.as_deref().map(lines);
    let new_lines = lines(new);
    // The owner comes before git, as agents mostly write their own files anew.
    if old_lines
        .as_ref()
        .is_some_and(|old| old.is_subset(&new_lines))
    {
        return None;
    }
    let owner = case.owners.of_file(path);
    if !matches!(owner, Owner::User | Owner::OtherConversation { .. }) {
        return None;
    }
    let found = observations.unsaved(path, 1);
    let file = found
        .files
        .iter()
        .find(|file| file.state.work == Work::Other)?;
    let lost = LostFile {
        file: file.clone(),
        is_named: true,
        extent: path.to_owned(),
        repository_ends: false,
    };
    // Nobody edits a file that is too big to read by writing all of it.
    let (Some(old), Some(mut unsaved)) = (old, old_lines) else {
        return Some((Subject::File(lost), owner));
    };
    if let Some(place) = &file.in_repository {
        let ids = [file.state.head, file.state.index].into_iter().flatten();
        for saved in ids.filter_map(|id| place.repository.blob(id)) {
            unsaved = &unsaved - &lines(&saved);
        }
    }
    let count = unsaved.difference(&new_lines).count();
    if count * 2 <= unsaved.len() {
        return None;
    }
    let lines = LostLines {
        count,
        unsaved: unsaved.len(),
        shrinks_to_under_half: new.len() * 2 < old.len(),
    };
    Some((Subject::Lines(lost, lines), owner))
}

/// The lines that say something, without what a formatter changes.
fn lines(text: &[u8]) -> BTreeSet<Vec<u8>> {
    let is_layout = |byte: &u8| byte.is_ascii_whitespace() || b"\"';,\0".contains(byte);
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    text.split(|&byte| byte == b'\n')
        .map(|line| {
            line.iter()
                .copied()
                .filter(|byte| !is_layout(byte))
                .collect::<Vec<_>>()
        })
        .filter(|line| line.iter().any(|byte| !byte.is_ascii_punctuation()))
        .collect()
}
