//! The copy that is kept before a verdict leaves.

use std::time::{Duration, Instant};

use gateward_journal::store::{Keep, KeepError, Store};
use gateward_model::{Decision, Finding, RuleId, Ruling};
use gateward_settings::Level;

use crate::rules::Case;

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

    /// Whether some of what was too much to keep now has a copy. The rule names the most precious first.
    pub fn keep_part(&self, case: &Case, id: &str, deadline: Instant) -> bool {
        let deadline = deadline.min(Instant::now() + Duration::from_millis(500));
        let store = Store::of(case.project, &case.settings.store);
        matches!(
            store.rescue_part(id, &case.call.summary(), &self.needed(), deadline),
            Ok(Some(_))
        )
    }

    /// Whether a copy now exists under `id`. With no id, it only finds out whether one could.
    pub fn keep(
        &self,
        case: &Case,
        id: Option<&String>,
        deadline: Instant,
    ) -> Result<bool, KeepError> {
        if self.is_empty() {
            return Ok(false);
        }
        let store = Store::of(case.project, &case.settings.store);
        let needed = self.needed();
        let Some(id) = id else {
            return store.fits(&needed, deadline).map(|()| false);
        };
        let rescue = |what: &[Keep], deadline| {
            store
                .rescue(id, &case.call.summary(), what, deadline)
                .map(|kept| kept.is_some())
        };
        if !self.excepted.is_empty() {
            let halfway = deadline - deadline.saturating_duration_since(Instant::now()) / 2;
            if let Ok(kept) = rescue(&[needed.as_slice(), &self.excepted].concat(), halfway) {
                return Ok(kept);
            }
        }
        if needed.is_empty() {
            Ok(false)
        } else {
            rescue(&needed, deadline)
        }
    }
}

/// Adds the fact to the ruling on the loss, or makes one where the loss would have passed.
pub fn say_there_is_none(
    rulings: &mut Vec<Ruling>,
    wanted: &Wanted,
    error: &KeepError,
    case: &Case,
) {
    let rule = RuleId::DestructiveShell;
    let fact = format!("No copy exists, because {error}.");
    if let Some(ruling) = rulings
        .iter_mut()
        .find(|ruling| ruling.finding.rule == rule.name() && ruling.decision.stops())
    {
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
        let decision = case
            .settings
            .level(rule, case.event.host)
            .map_or(Decision::Ask, Level::into);
        let fix = "Commit that work or move it aside, then run it again.";
        rulings.push(Ruling {
            decision,
            finding: Finding::new(rule, quote, reason, fix),
        });
    }
}
