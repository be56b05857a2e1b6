use std::path::PathBuf;

use anyhow::ensure;
use gateward_gate::describe;
use gateward_model::text::{counted, headline, number};
use gateward_observe::{Places, Project};
use gateward_record::replay::{self, Replay, Stop};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::tz::TimeZone;

use crate::commands::Outcome;
use crate::commands::output::Format;

const EXAMPLES: &str = "\
Examples:
  gateward replay                       Every conversation of Claude Code, Codex and Gemini CLI
  gateward replay ~/.codex/sessions     Only those in one folder
  gateward replay -n 1000 --json";

/// Show what would have been stopped in your agents' past conversations, without changing anything
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReplayTranscripts {
    /// Transcripts, or folders of them [default: the agents' own folders]
    #[arg(value_name = "TRANSCRIPT")]
    paths: Vec<PathBuf>,
    /// How many of the newest stops to show
    #[arg(short = 'n', long, default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    format: Format,
}

impl ReplayTranscripts {
    pub fn run(self) -> Outcome {
        let places = Places::from_environment();
        let paths = if self.paths.is_empty() {
            replay::usual_folders(&places.home)
        } else {
            self.paths
        };
        let transcripts = replay::find(&paths)?;
        let style =
            ProgressStyle::with_template("Replaying {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
        let bar = ProgressBar::new(transcripts.iter().map(|transcript| transcript.bytes).sum())
            .with_style(style);
        let replay = replay::run(&transcripts, &places, self.limit, |bytes| bar.inc(bytes))?;
        bar.finish_and_clear();
        ensure!(
            replay.transcripts > 0 || replay.problems.is_empty(),
            "{}",
            replay.problems.join("\n")
        );
        self.format
            .print(&replay, |replay| as_text(replay, &places))
            .map(|()| 0)
    }
}

fn as_text(replay: &Replay, places: &Places) -> String {
    if replay.transcripts == 0 {
        return "No transcripts of Claude Code, Codex or Gemini CLI were found.".into();
    }
    let mut lines: Vec<String> = replay
        .stops
        .iter()
        .map(|stop| paragraph(stop, places))
        .collect();
    let (calls, transcripts) = (
        counted(replay.calls, "call"),
        counted(replay.transcripts, "transcript"),
    );
    lines.push(format!(
        "Gateward would have stopped {} of {calls} in {transcripts}.",
        number(replay.stopped)
    ));
    lines.extend(
        replay
            .by_rule
            .iter()
            .map(|(rule, count)| format!("{count:>7}  {rule}")),
    );
    if replay.on_todays_tree > 0 {
        let stops = counted(replay.on_todays_tree, "stop");
        lines.push(format!(
            "Judged on today's tree, which may have been different then: {stops}."
        ));
    }
    if replay.stopped > replay.stops.len() as u64 {
        lines.push(format!(
            "Shown above: the newest {}. -n shows more.",
            replay.stops.len()
        ));
    }
    lines.extend(
        replay
            .problems
            .iter()
            .map(|problem| format!("Not read: {problem}")),
    );
    lines.join("\n")
}

fn paragraph(stop: &Stop, places: &Places) -> String {
    let project = Project::around(stop.project.as_ref(), places.clone());
    let time = stop.time.map(|time| {
        TimeZone::system()
            .to_datetime(time)
            .strftime("%F %R  ")
            .to_string()
    });
    let mark = if stop.on_todays_tree {
        "  (judged on today's tree)"
    } else {
        ""
    };
    let mut text = format!(
        "{}{}  {}{mark}\n",
        time.unwrap_or_default(),
        stop.host,
        project.display(&project.root)
    );
    if stop
        .rulings
        .iter()
        .all(|ruling| ruling.finding.quote != stop.summary && ruling.finding.location.is_none())
    {
        text += &format!("  {}\n", headline(&stop.summary, 110));
    }
    text.extend(
        stop.rulings
            .iter()
            .take(3)
            .map(|ruling| format!("  {}\n", describe(ruling, &project).replace('\n', "\n  "))),
    );
    text
}
