//! A past call before today's gate.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use gateward_journal::log::Entry;
use gateward_model::{
    Action, Call, Decision, Effect, EffectKind, EventKind, Manner, RuleId, Ruling,
};
use gateward_observe::{Places, Project};
use gateward_settings::Settings;
use gateward_settings::{Level, RuleSettings};
use jiff::Timestamp;

use super::Stop;
use super::transcript::PastCall;

/// These judge a conversation's state or a branch's age at the time, which a transcript doesn't hold.
pub(crate) const ABOUT_PROCESS: &[RuleId] = &[
    RuleId::StaleCheckout,
    RuleId::Synthesis,
    RuleId::PendingDelegations,
    RuleId::SpawnPlan,
    RuleId::Lens,
    RuleId::Repertoire,
];
const REMEMBERED_FOLDERS: usize = 256;
/// A file's times come from a coarser clock than a transcript's.
const CLOCK_TICK: Duration = Duration::from_millis(10);

pub struct Judge<'a> {
    places: &'a Places,
    projects: HashMap<PathBuf, (Project, Settings)>,
    /// The transcript being read, and the files that its calls have named so far.
    transcript: PathBuf,
    files: HashSet<PathBuf>,
}

impl<'a> Judge<'a> {
    pub fn new(places: &'a Places) -> Self {
        Self {
            places,
            projects: HashMap::new(),
            transcript: PathBuf::new(),
            files: HashSet::new(),
        }
    }

    pub fn stop(&mut self, past: &PastCall, transcript: &Path) -> Option<Stop> {
        let used = gateward_hosts::decode_tool(past.host, past.tool, past.input);
        // Where a transcript names no folder, the call is judged in one that holds nothing.
        let base = Path::new(if Path::new(past.cwd).has_root() {
            past.cwd
        } else {
            "/tmp/unknown-project"
        });
        let cwd = used
            .folder
            .map_or_else(|| base.into(), |folder| base.join(folder));
        let was_touched = self.note_files(&used.action, &cwd, transcript);
        let call = Call {
            id: None,
            tool: past.tool.into(),
            action: used.action,
        };
        let event = gateward_hosts::simulated_event(
            past.host,
            "replay".into(),
            cwd,
            EventKind::BeforeTool(call),
        );
        let (project, settings) = self.project(&event.cwd);
        let mut verdict = gateward_gate::judge_with(&event, project, settings);
        let call = event.pending_call().filter(|_| verdict.decision.stops())?;
        let effects = gateward_gate::effects_of(&event, call, project);
        let time: Option<Timestamp> = past.time.and_then(|time| time.parse().ok());
        // A file that was edited existed then, even if it is gone now.
        let was_there = was_touched || only_edits(&call.action);
        verdict.rulings.retain(|ruling| {
            ruling.decision.stops()
                && !(was_there && ruling.finding.rule == RuleId::NewSurface.name())
                && !time.is_some_and(|time| is_of_later_files(ruling, &effects, time))
        });
        let decision = verdict.rulings.iter().map(|ruling| ruling.decision).max()?;
        let on_todays_tree = verdict
            .rulings
            .iter()
            .all(|ruling| causes(ruling, &effects).any(rests_on_files));
        // The log's form of it has the secrets masked.
        let Entry {
            summary, rulings, ..
        } = Entry::new(&event, call, &effects, project, &verdict);
        let (project, transcript) = (
            project.root.display().to_string(),
            transcript.display().to_string(),
        );
        Some(Stop {
            time,
            host: past.host,
            project,
            transcript,
            summary,
            decision,
            rulings,
            on_todays_tree,
        })
    }

    /// Remembers the files that a call names, and says whether the transcript has named one of them before.
    fn note_files(&mut self, action: &Action, cwd: &Path, transcript: &Path) -> bool {
        if self.transcript != transcript {
            self.transcript = transcript.into();
            self.files.clear();
        }
        let paths = match action {
            Action::Read { paths } => paths.as_slice(),
            Action::Write { path, .. } | Action::Edit { path, .. } => std::slice::from_ref(path),
            _ => &[],
        };
        let mut was_named = false;
        for path in paths {
            was_named |= !self.files.insert(cwd.join(path));
        }
        was_named
    }

    fn project(&mut self, folder: &Path) -> &(Project, Settings) {
        if self.projects.len() > REMEMBERED_FOLDERS {
            self.projects.clear();
        }
        self.projects.entry(folder.into()).or_insert_with(|| {
            let project = Project::around(folder, self.places.clone()).read_only();
            let mut settings = Settings::load(&project).unwrap_or_default();
            let off = RuleSettings {
                level: Some(Level::Off),
                ..RuleSettings::default()
            };
            settings
                .rules
                .extend(ABOUT_PROCESS.iter().map(|&rule| (rule, off.clone())));
            (project, settings)
        })
    }
}

fn only_edits(action: &Action) -> bool {
    match action {
        Action::Edit { replacements, .. } => {
            replacements.iter().any(|change| !change.old.is_empty())
        }
        Action::Patch { text } => !["*** Add File:", "*** Move to:", "--- /dev/null"]
            .iter()
            .any(|mark| text.contains(mark)),
        _ => false,
    }
}

/// The effects that a ruling quotes. One that quotes code may be about any of them.
fn causes<'a>(ruling: &'a Ruling, effects: &'a [Effect]) -> impl Iterator<Item = &'a EffectKind> {
    let is_quoted = |effect: &&Effect| {
        ruling.finding.location.is_some() || *effect.quote == ruling.finding.quote
    };
    effects
        .iter()
        .filter(is_quoted)
        .map(|effect| &effect.kind)
        .filter(|kind| {
            !matches!(
                kind,
                EffectKind::Run { .. } | EffectKind::Assign { .. } | EffectKind::Relocate { .. }
            )
        })
}

fn rests_on_files(effect: &EffectKind) -> bool {
    !matches!(
        effect,
        EffectKind::DestroyData { .. }
            | EffectKind::Wreck { .. }
            | EffectKind::DestroyUnknown { within: None, .. }
            | EffectKind::RunDownload { .. }
            | EffectKind::Unexamined { .. }
            | EffectKind::Write {
                manner: Manner::Create,
                ..
            }
    )
}

/// A call can't have destroyed files that were made by it or after it.
fn is_of_later_files(ruling: &Ruling, effects: &[Effect], time: Timestamp) -> bool {
    let is_later = |effect: &EffectKind| match effect {
        EffectKind::Delete { path } | EffectKind::Write { path, .. } => {
            let born = path.symlink_metadata().and_then(|about| about.created());
            let since_epoch = born
                .ok()
                .and_then(|born| born.duration_since(UNIX_EPOCH).ok());
            since_epoch
                .is_some_and(|born| (born + CLOCK_TICK).as_nanos() as i128 >= time.as_nanosecond())
        }
        _ => false,
    };
    ruling.finding.rule == RuleId::DestructiveShell.name()
        && ruling.decision < Decision::Deny
        && causes(ruling, effects).next().is_some()
        && causes(ruling, effects).all(is_later)
}
