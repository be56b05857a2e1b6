//! The copy that is kept before a verdict leaves.

use std::time::{Duration, Instant};

use gateward_journal::store::{Keep, KeepError, Listed, Store};
use gateward_model::{Decision, Finding, RuleId, Ruling};
use gateward_settings::Level;

use crate::rules::Case;

const COMMIT_FIRST: &str = "Commit that work or move it aside, then run it again.";

#[derive(Default)]
pub struct Wanted {
    /// Each with the part of the call that would destroy it.
    pub needed: Vec<(String, Keep)>,
    /// What the user's exceptions let go. It is copied if it fits, and never asked about.
    pub excepted: Vec<Keep>,
}

impl Wanted {
    pub fn is_empty(&self) -> bool {
        self.needed.is_empty() && self.excepted.is_empty()
    }

    fn needed(&self) -> Vec<Keep> {
        self.needed.iter().map(|(_, keep)| keep.clone()).collect()
    }

    /// Keeps some of what was too much. The rule names the most precious first.
    #[cold]
    pub fn keep_part(&self, case: &Case, id: &str, deadline: Instant) -> Option<Listed> {
        let deadline = deadline.min(Instant::now() + Duration::from_millis(500));
        let store = Store::of(case.project, &case.settings.store);
        let part = store.rescue_part(id, &case.call.summary(), &self.needed(), deadline);
        part.ok().flatten()
    }

    /// Keeps a copy under `id`. With no id, it only finds out whether it could.
    #[cold]
    pub fn keep(
        &self,
        case: &Case,
        id: Option<&String>,
        deadline: Instant,
    ) -> Result<Option<Listed>, KeepError> {
        if self.is_empty() {
            return Ok(None);
        }
        let store = Store::of(case.project, &case.settings.store);
        let needed = self.needed();
        let Some(id) = id else {
            return store.fits(&needed, deadline).map(|()| None);
        };
        let rescue =
            |what: &[Keep], deadline| store.rescue(id, &case.call.summary(), what, deadline);
        if !self.excepted.is_empty() {
            let halfway = deadline - deadline.saturating_duration_since(Instant::now()) / 2;
            if let Ok(kept) = rescue(&[needed.as_slice(), &self.excepted].concat(), halfway) {
                return Ok(kept);
            }
        }
        if needed.is_empty() {
            Ok(None)
        } else {
            rescue(&needed, deadline)
        }
    }
}

/// Whether the ruling lets work go with a word on it.
pub fn is_note_on_loss(ruling: &Ruling) -> bool {
    ruling.decision == Decision::Note && ruling.finding.rule == RuleId::DestructiveShell.name()
}

/// Adds the fact to the ruling on the loss, or makes one where the loss would have passed.
#[cold]
pub fn say_there_is_none(
    rulings: &mut Vec<Ruling>,
    wanted: &Wanted,
    error: &KeepError,
    case: &Case,
) {
    let rule = RuleId::DestructiveShell;
    let fact = format!("No copy exists, because {error}.");
    let level = case.settings.level(rule, case.event.host);
    // A note lets work go only because a copy has it.
    for ruling in rulings.iter_mut() {
        if is_note_on_loss(ruling)
            && wanted
                .needed
                .iter()
                .any(|(quote, _)| *quote == ruling.finding.quote)
        {
            ruling.decision = level.map_or(Decision::Ask, Level::into);
            ruling.finding.fix = COMMIT_FIRST.into();
        }
    }
    if let Some(ruling) = rulings.iter_mut().find(|ruling| {
        ruling.finding.rule == rule.name()
            && (ruling.decision.stops() || level == Some(Level::Note))
    }) {
        ruling.finding.reason = format!("{} {fact}", ruling.finding.reason);
    } else if let Some((quote, first)) = wanted.needed.first() {
        let more = if wanted.needed.len() > 1 {
            " and more"
        } else {
            ""
        };
        let reason = format!(
            "It would destroy or change unsaved work in {}{more}. {fact}",
            case.project.display(first.path())
        );
        let decision = level.map_or(Decision::Ask, Level::into);
        rulings.push(Ruling {
            decision,
            finding: Finding::new(rule, quote, reason, COMMIT_FIRST),
        });
    }
}
