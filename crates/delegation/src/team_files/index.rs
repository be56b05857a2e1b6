//! The lessons' triggers in one state file, so that a call reads that and not every lesson.

use gateward_model::team::Triggers;
use gateward_observe::Project;
use gateward_observe::state::Stored;
use serde::{Deserialize, Serialize};

use super::{Cue, lessons, stamp};
use crate::{MINUTE, Time, now};

/// An edit in place leaves the folder's stamp as it was. Looking at every file finds it: on each call while they
/// are few, and otherwise this often.
const RECHECK_AFTER: Time = MINUTE;
const FEW: usize = 16;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TriggerIndex {
    folder_stamp: u64,
    files_stamp: u64,
    checked_at: Time,
    /// By file name. A file that can't be read has no trigger.
    lessons: Vec<(String, Triggers)>,
}

impl Stored for TriggerIndex {
    const FILE: &'static str = "lessons.v2.json";
}

impl TriggerIndex {
    /// None, at the cost of one system call, when the project has no lessons.
    pub fn open(project: &Project) -> Option<Self> {
        Self::validated(project, RECHECK_AFTER)
    }

    /// Looks at every lesson's file now.
    pub fn refresh(project: &Project) {
        Self::validated(project, 0);
    }

    /// Has the next call read the lessons again.
    pub fn expire(project: &Project) {
        project.state().discard::<Self>();
    }

    /// The file name of each lesson that the cue fires.
    pub fn fired(&self, cue: &Cue) -> Vec<&str> {
        self.lessons
            .iter()
            .filter(|(_, triggers)| cue.first_fired(triggers).is_some())
            .map(|(name, _)| name.as_str())
            .collect()
    }

    fn validated(project: &Project, max_age: Time) -> Option<Self> {
        let folder = project.root.join(lessons::FOLDER);
        let folder_stamp = stamp(&folder)?;
        let document = project.state().document::<Self>();
        let mut index = document.read();
        let is_same_folder = index.folder_stamp == folder_stamp;
        let has_many = index.lessons.len() > FEW;
        if is_same_folder && has_many && now() < index.checked_at + max_age {
            return Some(index);
        }
        let names = lessons::file_names(project);
        let files_stamp = names
            .iter()
            .filter_map(|name| stamp(&folder.join(name)))
            .fold(0, u64::wrapping_add);
        if !is_same_folder || index.files_stamp != files_stamp {
            let with_triggers = |name: String| {
                let lesson = lessons::load_one(project, &name).unwrap_or_default();
                (name, lesson.triggers)
            };
            index.lessons = names.into_iter().map(with_triggers).collect();
        } else if !has_many {
            return Some(index);
        }
        (index.folder_stamp, index.files_stamp, index.checked_at) =
            (folder_stamp, files_stamp, now());
        let _ = document.update(|stored| *stored = index.clone());
        Some(index)
    }
}
