use std::io::{self, Write};
use std::time::Duration;

use gateward_journal::log::{self, Entry, EntryKind, Log};
use gateward_model::text::{headline, some_of};
use gateward_model::{Decision, Host};
use gateward_observe::Project;
use jiff::{Span, SpanRelativeTo, Timestamp};

use crate::commands::output::{Format, printable};
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Examples:
  gateward log                        The last 20 calls, of all projects
  gateward log --stops --here         What was stopped in this project
  gateward log --rule codex-11 --since 2d --json
  gateward log --follow               Watch an agent work";

/// Show the latest calls and their verdicts
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ShowLog {
    /// How many calls to show
    #[arg(short = 'n', long, default_value_t = 20)]
    limit: usize,
    /// Only asks, denies and losses
    #[arg(long)]
    stops: bool,
    /// Only this verdict: allow, note, ask or deny
    #[arg(long, value_name = "VERDICT")]
    decision: Option<Decision>,
    /// Only calls that this rule spoke of
    #[arg(long)]
    rule: Option<String>,
    /// Only this host's calls
    #[arg(long)]
    host: Option<Host>,
    /// Only this conversation's calls
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Only this project's calls
    #[arg(long)]
    here: bool,
    /// Only calls of the last 30m, 2h, 7d and so on
    #[arg(long, value_name = "SPAN")]
    since: Option<Span>,
    /// Go on to show calls as they come; with --json, one a line
    #[arg(short, long)]
    follow: bool,
    #[command(flatten)]
    format: Format,
}

impl ShowLog {
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        let log = Log::of(&project.places);
        let mut tail = log.tail();
        let ago = self
            .since
            .map(|span| span.abs().to_duration(SpanRelativeTo::days_are_24_hours()))
            .transpose()?;
        let since = ago.map_or(Ok(Timestamp::MIN), |ago| Timestamp::now().checked_sub(ago))?;
        let newest: Box<dyn Iterator<Item = Entry>> =
            if self.stops || self.rule.is_some() || self.decision > Some(Decision::Allow) {
                Box::new(log.notable_newest_first())
            } else if self.here {
                Box::new(log.newest_in(&project.root))
            } else if let Some(host) = self.host {
                Box::new(log.newest_from(host))
            } else {
                Box::new(log.newest_first())
            };
        let wanted = |entry: &Entry| self.wants(entry, &project);
        let mut entries: Vec<Entry> = newest
            .take_while(|entry| entry.time >= since)
            .filter(wanted)
            .take(self.limit)
            .collect();
        entries.reverse();
        if !self.follow {
            let lines = |entries: &Vec<Entry>| match entries.as_slice() {
                [] => "No logged call matches.".into(),
                entries => entries.iter().map(|entry| line(entry) + "\n").collect(),
            };
            return self.format.print(&entries, lines).map(|()| 0);
        }
        let arrivals = std::iter::repeat_with(|| {
            std::thread::sleep(Duration::from_millis(200));
            tail.poll()
        });
        for entry in entries
            .into_iter()
            .chain(log::entries(arrivals.flatten()).filter(wanted))
        {
            let text = if self.format.json {
                serde_json::to_string(&entry)?
            } else {
                printable(&line(&entry))
            };
            writeln!(io::stdout(), "{text}")?;
        }
        Ok(0)
    }

    fn wants(&self, entry: &Entry, project: &Project) -> bool {
        (!self.stops || entry.decision.stops() || entry.kind == EntryKind::Loss)
            && (!self.here || entry.project == project.root)
            && self
                .decision
                .is_none_or(|decision| entry.decision == decision)
            && self.host.is_none_or(|host| entry.host == host)
            && self
                .conversation
                .as_ref()
                .is_none_or(|id| entry.conversation.starts_with(id))
            && self.rule.as_ref().is_none_or(|rule| {
                entry
                    .rulings
                    .iter()
                    .any(|ruling| ruling.finding.rule == *rule)
            })
    }
}

fn line(entry: &Entry) -> String {
    let remark = match (entry.kind, entry.rulings.first()) {
        (EntryKind::Approval, _) => "  (the user approved it)".into(),
        (EntryKind::Loss, _) => format!("  (lost {})", some_of(&entry.lost, 3, ", ")),
        _ if entry.approved => "  (approved)".into(),
        (_, Some(ruling)) => format!("  ({})", ruling.finding.rule),
        _ if entry.kept.is_some() => "  (copy kept)".into(),
        _ => String::new(),
    };
    let (time, id) = (
        super::local_time(entry.time),
        entry.id.as_deref().unwrap_or_default(),
    );
    let project = headline(
        &entry
            .project
            .file_name()
            .unwrap_or_default()
            .to_string_lossy(),
        16,
    );
    format!(
        "{time}  {id:8}  {:5}  {:8}  {project}  {}{remark}",
        match entry.kind {
            EntryKind::Loss => "loss".into(),
            _ => entry.decision.to_string(),
        },
        entry.host,
        headline(&entry.summary, 80)
    )
}
