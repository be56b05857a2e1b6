//! The vote's local checks alone, for the check at a turn's end. They run no program, start no thread and read no
//! history.

use gateward_model::Finding;
use gateward_observe::Project;
use gateward_settings::Settings;

use crate::ballot::{Severity, Vote};
use crate::change::{Change, FileChange, Tree};
use crate::excerpt::Masked;
use crate::{code_review, security_audit};

/// One file of a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangedFile {
    /// From the project's root, with `/` between folders.
    pub path: String,
    /// None for a file that the change creates.
    pub before: Option<Vec<u8>>,
    /// None for a file that the change deletes.
    pub after: Option<Vec<u8>>,
}

/// The findings that would block the change, worst first and with secrets masked. Advice is left out.
///
/// The rest of the project is read from its work tree, and only where a check needs it.
pub fn blocking_findings(
    project: &Project,
    settings: &Settings,
    files: Vec<ChangedFile>,
) -> Vec<Finding> {
    let files = files.iter().filter_map(|file| {
        FileChange::from_bytes(&file.path, file.before.as_deref(), file.after.as_deref())
    });
    let mut change = Change::new("the turn's change", files.collect(), None);
    change.ignore(project, &settings.vote.ignore);
    let mut found = code_review::review(&change, project, settings, Some(Tree::Worktree));
    found.extend(security_audit::review(&change, &[], &project.root, 0));
    found.retain(|found| found.severity > Severity::Advice && !found.is_advisory_in(settings));
    let mut votes = [Vote::on("", found)];
    let masked = Masked::new(&change, &votes);
    let [vote] = &mut votes;
    for found in &mut vote.findings {
        masked.finish(found);
    }
    vote.findings.drain(..).map(|found| found.finding).collect()
}
