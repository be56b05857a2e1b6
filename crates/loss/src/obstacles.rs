//! What git's state says about how a step ends: which ways it rules out, and which steps may fail.

mod comparison;
mod outcomes;
mod pathspecs;
mod refusals;
mod saves;

use std::rc::Rc;

use gateward_model::Observation;
use gateward_model::repository::RepositoryView;

pub use self::comparison::{Comparison, differs};
pub use self::outcomes::rule_out;
pub use self::pathspecs::names_a_path_outside;
pub use self::refusals::refused_moves;
pub use self::saves::{FailedSave, doubtful_saves};
use crate::git::operation::Operation;
use crate::simulation::{GitStep, Simulation};

/// The git steps with their repositories. With nothing at risk on this way, none is worth opening.
fn with_repositories<'a>(
    simulation: &Simulation<'a>,
) -> Vec<(GitStep<'a>, Rc<dyn RepositoryView>)> {
    if simulation.git.is_empty() && simulation.unsaved.is_empty() {
        return Vec::new();
    }
    let with_repository = |step: GitStep<'a>| match simulation.case.disk.repository(step.folder) {
        Observation::Value(repository) => Some((step, repository)),
        _ => None,
    };
    simulation
        .git_effects()
        .filter_map(with_repository)
        .collect()
}

fn earlier_operations<'a>(
    simulation: &'a Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
) -> &'a [Operation] {
    let all = simulation
        .git_in(repository)
        .map_or(&[][..], |git| &git.operations);
    &all[..all.partition_point(|operation| operation.position < step.position)]
}
