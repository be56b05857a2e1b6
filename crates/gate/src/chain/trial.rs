//! One call's way through the rules, an approval and the store.

use std::cell::OnceCell;
use std::slice;
use std::time::Instant;

use crate::approvals;
use gateward_journal::log::redelivery_window;
use gateward_journal::store::{self, Keep, Listed};
use gateward_model::{Decision, EffectKind, Finding, RuleId, Ruling, Verdict};
use gateward_settings::Level;
use jiff::Timestamp;

use super::copies::{self, Wanted};
use super::{UNEXAMINED, exceptions, pace};
use crate::rules::{CHAIN, Case, Report, Rule, team};

/// Looking further back for a repeated ruling would take quadratic time.
const COMPARED_RULINGS: usize = 100;

#[derive(Default)]
pub struct Outcome {
    pub verdict: Verdict,
    pub kept: Option<Listed>,
    /// The copy has all that the call would destroy.
    pub is_kept_whole: bool,
    pub approved: bool,
    /// The user's exceptions let some work go.
    pub is_excepted: bool,
    pub fingerprint: Option<String>,
}

pub struct Trial<'a> {
    case: &'a Case<'a>,
    waiting: slice::Iter<'static, Rule>,
    rulings: Vec<Ruling>,
    wanted: Wanted,
    fingerprint: OnceCell<String>,
}

impl<'a> Trial<'a> {
    pub fn new(case: &'a Case<'a>, first: Option<Ruling>) -> Self {
        let rulings = first.into_iter().chain(unexamined(case)).collect();
        Self {
            case,
            waiting: CHAIN.iter(),
            rulings,
            wanted: Wanted::default(),
            fingerprint: OnceCell::new(),
        }
    }

    pub fn run(mut self, deadline: Instant) -> Outcome {
        while self.strictest() < Decision::Deny && self.next_rule() {}
        if self.rulings.is_empty() && self.wanted.is_empty() {
            return Outcome::default();
        }
        let id = self.id();
        let stopped = self.strictest().stops();
        let mut approved = stopped && self.spend_approval();
        // The rules after a deny still know what an approved call would destroy.
        while approved && self.next_rule() {}

        let (mut kept, mut whole) = (None, true);
        if approved || self.strictest() < Decision::Deny {
            let may_run = approved || self.decision() < Decision::Deny;
            match self
                .wanted
                .keep(self.case, may_run.then_some(&id), deadline)
            {
                Ok(copy) => kept = copy,
                Err(error) => {
                    copies::say_there_is_none(&mut self.rulings, &self.wanted, &error, self.case);
                    whole = false;
                }
            }
            approved |= !stopped && self.strictest().stops() && self.spend_approval();
            if !whole && (approved || self.decision() < Decision::Deny) {
                kept = self.wanted.keep_part(self.case, &id, deadline);
            }
        }

        let decision = if approved {
            Decision::Allow
        } else {
            self.decision()
        };
        let is_notable = kept.is_some() || !self.rulings.is_empty();
        let id = (is_notable && !self.case.project.read_only).then_some(id);
        let fingerprint = decision.stops().then(|| self.fingerprint().to_owned());
        // The strictest come first, which is also what a cut log entry keeps.
        self.rulings
            .sort_by_key(|ruling| std::cmp::Reverse(ruling.decision));
        Outcome {
            verdict: Verdict {
                decision,
                id,
                rulings: self.rulings,
                ..Verdict::default()
            },
            kept,
            is_kept_whole: whole,
            is_excepted: !self.wanted.excepted.is_empty(),
            approved,
            fingerprint,
        }
    }

    /// False when no rule is left.
    fn next_rule(&mut self) -> bool {
        let Some(rule) = self.waiting.next() else {
            return false;
        };
        let level = self.case.settings.level(rule.id, self.case.event.host);
        if level != Some(Level::Off) {
            let mut report = Report::default();
            pace::set_reading_text(reads_code(rule.id));
            (rule.check)(self.case, &mut report);
            pace::set_reading_text(false);
            if !report.rulings.is_empty() || !report.keeps.is_empty() {
                self.take(rule, level, report);
            }
        }
        // A team's rules stand with the constitution, before any rule of process spends its one reminder.
        if rule.id == RuleId::SelfProtection {
            team::check(self.case, &mut self.rulings);
        }
        true
    }

    #[cold]
    fn take(&mut self, rule: &Rule, level: Option<Level>, mut report: Report) {
        let excepted: Vec<Keep> = exceptions::apply(rule, self.case, &mut report);
        for mut ruling in report.rulings {
            if let Some(level) = level
                && (ruling.decision.stops() || notes_are_findings(rule.id))
            {
                ruling.decision = level.into();
            }
            if ruling.decision.stops()
                && let Some(hint) = self.case.settings.awaited_trust(rule.id)
            {
                ruling.finding.fix = format!("{} {hint}", ruling.finding.fix);
            }
            if !self
                .rulings
                .iter()
                .rev()
                .take(COMPARED_RULINGS)
                .any(|earlier| *earlier == ruling)
            {
                self.rulings.push(ruling);
            }
        }
        self.wanted.needed.extend(report.keeps);
        self.wanted.excepted.extend(excepted);
    }

    fn strictest(&self) -> Decision {
        self.rulings
            .iter()
            .map(|ruling| ruling.decision)
            .max()
            .unwrap_or_default()
    }

    fn decision(&self) -> Decision {
        let Case {
            event, settings, ..
        } = self.case;
        match self.strictest() {
            Decision::Ask
                if !event.can_ask || settings.delegation.temperament(event.host).is_strict() =>
            {
                Decision::Deny
            }
            decision => decision,
        }
    }

    fn fingerprint(&self) -> &str {
        self.fingerprint
            .get_or_init(|| approvals::fingerprint(self.case.call, &self.case.event.cwd))
    }

    #[cold]
    fn spend_approval(&self) -> bool {
        approvals::spend(self.case.project, self.case.call, self.fingerprint())
    }

    /// Two deliveries of a call get one id without hearing of each other. The time tells a host's reused ids apart.
    #[cold]
    fn id(&self) -> String {
        let Some(call) = &self.case.call.id else {
            return store::fresh_id();
        };
        let period = Timestamp::now().as_second() / redelivery_window(call).as_secs().pow(2);
        store::id_from(&format!(
            "{} {call} {period} {}",
            self.case.event.conversation,
            self.fingerprint()
        ))
    }
}

fn reads_code(rule: RuleId) -> bool {
    matches!(
        rule,
        RuleId::TypeEscape | RuleId::DynamicCode | RuleId::Placeholder | RuleId::SwallowedError
    )
}

/// Elsewhere a note is an aside, such as Codex 70's word on a base branch, and no level makes it a stop.
fn notes_are_findings(rule: RuleId) -> bool {
    matches!(
        rule,
        RuleId::SpawnPlan | RuleId::Repertoire | RuleId::Placeholder | RuleId::SwallowedError
    )
}

fn unexamined<'a>(case: &'a Case) -> impl Iterator<Item = Ruling> + 'a {
    case.effects.iter().filter_map(|effect| {
        let EffectKind::Unexamined { why } = &effect.kind else {
            return None;
        };
        let fix = "Send it again in smaller or simpler parts.";
        Some(Ruling {
            decision: Decision::Ask,
            finding: Finding::new(UNEXAMINED, &effect.quote, why, fix),
        })
    })
}
