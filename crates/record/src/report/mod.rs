//! The log summed up, for one HTML page.

mod conversations;
mod exception;
mod page;

use std::collections::{BTreeMap, HashSet, VecDeque};

use gateward_journal::log::{Entry, EntryKind, Log};
use gateward_journal::store::Store;
use gateward_model::{Host, Ruling};
use gateward_observe::Project;
use gateward_settings::Settings;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use self::conversations::Conversations;
pub use self::conversations::{Conversation, Loss, Prompt};

/// Older stops are counted but not listed.
pub const LISTED_STOPS: usize = 1000;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub total: Count,
    pub kept_copies: u64,
    pub approvals: u64,
    /// How often a call destroyed unsaved work.
    pub losses: u64,
    pub by_day: BTreeMap<Date, Count>,
    pub by_host: BTreeMap<Host, Count>,
    pub by_project: BTreeMap<String, Count>,
    pub by_rule: BTreeMap<String, RuleCount>,
    /// Newest first.
    pub stops: VecDeque<Stop>,
    /// The most recent ones, newest first.
    pub conversations: Vec<Conversation>,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Count {
    pub calls: u64,
    pub stops: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct RuleCount {
    pub stops: u64,
    pub approvals: u64,
    /// Lines for the rule's table, each with the number of approvals that it would have spared.
    pub exceptions: BTreeMap<String, u64>,
}

#[derive(Debug, Serialize)]
pub struct Stop {
    #[serde(flatten)]
    pub entry: Entry,
    pub later_approved: bool,
    /// The store still holds the copy that `kept` names.
    pub restorable: bool,
}

impl Report {
    /// Sums up the calls of all projects, or only those of `project`, in memory that doesn't grow with the calls.
    pub fn gather(project: &Project, only_here: bool, since: Option<Timestamp>) -> Self {
        let (mut report, zone) = (Self::default(), TimeZone::system());
        let mut conversations = Conversations::default();
        let entries = Log::of(&project.places).oldest_first(since);
        for entry in entries.filter(|entry| !only_here || entry.project == project.root) {
            conversations.add(&entry);
            match entry.kind {
                EntryKind::Call => report.add_call(entry, &zone),
                EntryKind::Approval => report.add_approval(&entry),
                EntryKind::Loss => report.losses += 1,
            }
        }
        let limits = Settings::default().store;
        let copies = Store::of(project, &limits).list();
        report.conversations = conversations.finish(&copies, since);
        let held: HashSet<String> = copies.into_iter().map(|copy| copy.id).collect();
        for stop in &mut report.stops {
            stop.restorable = stop.entry.kept.as_ref().is_some_and(|id| held.contains(id));
        }
        report
    }

    fn add_call(&mut self, entry: Entry, zone: &TimeZone) {
        let is_stop = entry.decision.stops();
        for count in [
            &mut self.total,
            self.by_day
                .entry(zone.to_datetime(entry.time).date())
                .or_default(),
            self.by_host.entry(entry.host).or_default(),
            self.by_project
                .entry(entry.project.display().to_string())
                .or_default(),
        ] {
            count.calls += 1;
            count.stops += u64::from(is_stop);
        }
        self.kept_copies += u64::from(entry.kept.is_some());
        if is_stop {
            for ruling in one_for_each_rule(&entry) {
                self.by_rule
                    .entry(ruling.finding.rule.clone())
                    .or_default()
                    .stops += 1;
            }
            self.stops.truncate(LISTED_STOPS - 1);
            self.stops.push_front(Stop {
                entry,
                later_approved: false,
                restorable: false,
            });
        }
    }

    fn add_approval(&mut self, approval: &Entry) {
        self.approvals += 1;
        for ruling in one_for_each_rule(approval) {
            let rule = self.by_rule.entry(ruling.finding.rule.clone()).or_default();
            rule.approvals += 1;
            if let Some(line) = exception::line(approval, ruling) {
                *rule.exceptions.entry(line).or_default() += 1;
            }
        }
        if let Some(stop) = self
            .stops
            .iter_mut()
            .find(|stop| stop.entry.id == approval.id)
        {
            stop.later_approved = true;
        }
    }
}

fn one_for_each_rule(entry: &Entry) -> impl Iterator<Item = &Ruling> {
    let mut seen = HashSet::new();
    entry
        .rulings
        .iter()
        .filter(move |ruling| ruling.decision.stops() && seen.insert(&ruling.finding.rule))
}
