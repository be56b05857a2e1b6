//! Finds what one way destroys.

mod commits;
mod files;
mod whole_file;

use gateward_model::repository::{FileState, Work};
use gateward_model::{Observation, Owner};

pub use self::whole_file::whole_file_writes;
use crate::losses::{Loss, Losses, Subject};
use crate::simulation::Simulation;
use crate::trace::{self, Version};
use crate::{CopyRequest, Position, wording};

/// Adds one way's losses to those of the call.
struct Judge<'a, 'c> {
    simulation: &'a Simulation<'a>,
    losses: &'a mut Losses<'c>,
    /// The effects that git is going to refuse. What they would destroy is copied, but not asked about.
    refused: &'a [Position],
}

pub fn all(simulation: &Simulation, refused: &[Position], losses: &mut Losses) {
    for (position, objection) in &simulation.objections {
        losses.object(*position, objection.clone());
    }
    let mut judge = Judge {
        simulation,
        losses,
        refused,
    };
    judge.files();
    judge.commits();
    judge.unreadable_places();
    judge.unreadable_repositories();
}

impl Judge<'_, '_> {
    fn add(&mut self, position: Position, subject: Subject, owner: Owner) {
        if !self.refused.contains(&position) {
            self.losses.add(Loss {
                position,
                subject,
                owner,
                failed_save: self.simulation.way.failed_save.clone(),
            });
        }
    }

    /// A place that can't be looked into stands for an untracked file in it, which no git command can save.
    fn unreadable_places(&mut self) {
        let simulation = self.simulation;
        for (path, why) in &simulation.unknown {
            let mut inside = simulation.case.disk.file(&path.join("file"));
            inside.state = FileState {
                work: Work::Other,
                ignored: inside.state.ignored,
                assumed: true,
                skipped: true,
                ..FileState::default()
            };
            let trace = trace::follow(simulation, &inside, Version::Disk);
            let is_moved = simulation.copies_of(path).any(|copy| copy.moved);
            let position = match trace.lost_at {
                Some(position) => Some(position),
                None if is_moved => None,
                // A copy can't read it either.
                None => simulation.removals_of(path).next(),
            };
            if let Some(position) = position {
                let subject = Subject::Unreadable {
                    path: path.clone(),
                    why: why.clone(),
                };
                self.losses.copy(position, CopyRequest::Path(path.clone()));
                self.add(position, subject, Owner::User);
            }
        }
    }

    /// Comes last, because any answer of a repository so far may have stood for a part that can't be read.
    fn unreadable_repositories(&mut self) {
        let simulation = self.simulation;
        for step in simulation.git_effects() {
            if step.effect.can_destroy()
                && let Observation::Value(repository) = simulation.case.disk.repository(step.folder)
                && let Some(unknown) = repository.failure()
            {
                let objection = wording::unreadable_repository(&unknown);
                self.losses.object(step.position, objection);
            }
        }
        for deleted in &simulation.deleted_repositories {
            let repository = &deleted.repository;
            if let Some(why) = repository
                .unreadable_references()
                .or_else(|| repository.failure())
            {
                let path = deleted.path.clone();
                self.add(
                    deleted.position,
                    Subject::Unreadable { path, why },
                    Owner::User,
                );
            }
        }
    }
}
