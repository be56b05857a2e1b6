use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gateward_vote::{
    Options, Panel, Proposals, Reviewer, Scan, Source, VoteError, plain_text, render,
};

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const MAX_INPUT_BYTES: u64 = 256 << 20;

const EXAMPLES: &str = "\
Exits with 0 for approve, 1 for reject, 3 for needs_revision and 2 for an error.

Examples:
  gateward vote --local                          The uncommitted change, untracked files too
  gateward vote --local --staged                 What the next commit would hold
  gateward vote --local main..HEAD --format markdown
  git diff | gateward vote --local --patch -
  gateward vote --proposals proposals.json       With Dynamo, the external judge
  gateward vote --local --only security-audit --scan semgrep.sarif";

/// Review a change: approve, needs_revision or reject
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A..B for what B adds since it left A, or one commit [default: the uncommitted change]
    #[arg(group = "change")]
    range: Option<String>,
    /// Review the staged change
    #[arg(long, group = "change", alias = "cached")]
    staged: bool,
    /// Review a unified diff; - is standard input
    #[arg(long, group = "change", value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Review proposals in 0xray's JSON shape; - is standard input
    #[arg(long, value_name = "FILE")]
    proposals: Option<PathBuf>,
    /// Vote without Dynamo
    #[arg(long)]
    local: bool,
    /// Require Dynamo, whatever XRAY_LOCAL_MODE and the settings say
    #[arg(long, conflicts_with = "local")]
    external: bool,
    /// Ask only these reviewers
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = reviewer())]
    only: Vec<Reviewer>,
    /// The lens card that the change must stay within
    #[arg(long, value_name = "CARD")]
    lens: Option<String>,
    /// A scanner's SARIF log, whose results on changed lines join the security audit
    #[arg(long, value_name = "FILE")]
    scan: Vec<PathBuf>,
    /// Exit with 0 when there is no change to vote on
    #[arg(long)]
    allow_empty: bool,
    /// How to print the result
    #[arg(
        long = "format",
        value_name = "FORMAT",
        default_value = "text",
        conflicts_with = "json"
    )]
    shape: Shape,
    #[command(flatten)]
    format: Format,
    /// Also write the result to this file as SARIF
    #[arg(long, value_name = "FILE")]
    write_sarif: Option<PathBuf>,
    /// Also write the result to this file as Markdown
    #[arg(long, value_name = "FILE")]
    write_markdown: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shape {
    Text,
    Json,
    Sarif,
    Markdown,
}

fn reviewer() -> impl TypedValueParser<Value = Reviewer> {
    PossibleValuesParser::new(Reviewer::ALL.map(Reviewer::name))
        .try_map(|name| serde_json::from_value(name.into()))
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let outcome = match self.vote() {
            Err(error)
                if self.allow_empty
                    && matches!(error.downcast_ref(), Some(VoteError::Empty(_))) =>
            {
                eprintln!("There is no change to vote on.");
                return Ok(0);
            }
            outcome => outcome?,
        };
        let shaped = |shape| -> serde_json::Result<String> {
            Ok(match shape {
                Shape::Text => render::terminal(&outcome),
                Shape::Json => serde_json::to_string_pretty(&outcome)? + "\n",
                Shape::Sarif => serde_json::to_string_pretty(&render::sarif(&outcome))? + "\n",
                Shape::Markdown => render::markdown(&outcome),
            })
        };
        for (file, shape) in [
            (&self.write_sarif, Shape::Sarif),
            (&self.write_markdown, Shape::Markdown),
        ] {
            if let Some(file) = file {
                fs::write(file, shaped(shape)?)
                    .with_context(|| format!("can't write {}", file.display()))?;
            }
        }
        render::print(&shaped(if self.format.json {
            Shape::Json
        } else {
            self.shape
        })?)?;
        Ok(outcome.overall_decision.exit_code())
    }

    fn vote(&self) -> anyhow::Result<gateward_vote::Outcome> {
        let proposals = self
            .proposals
            .as_deref()
            .map(|file| anyhow::Ok(Proposals::parse(&read(file)?)?))
            .transpose()?;
        let scans = self
            .scan
            .iter()
            .map(|file| Ok(Scan::parse(&file.to_string_lossy(), &read(file)?)?));
        let by_flag = (self.local || self.external).then_some(self.external);
        // A file is not the caller: it may ask for the judge, but not dismiss it.
        let by_file = proposals
            .as_ref()
            .and_then(|file| file.options.require_external)
            .filter(|&required| required);
        let options = Options {
            only: self.only.clone(),
            lens: self.lens.clone(),
            scans: scans.collect::<anyhow::Result<_>>()?,
            require_dynamo: by_flag.or(by_file),
            detached: false,
        };
        let panel = Panel::convene(current_project()?, options)?;
        let patch = self
            .patch
            .as_deref()
            .map(read)
            .transpose()?
            .map(Source::Patch);
        let source = patch
            .or(self.range.clone().map(Source::Range))
            .or(self.staged.then_some(Source::Staged));
        Ok(match proposals {
            Some(file) => panel.vote_on_proposals(&file.proposals, source.as_ref())?,
            None => panel.vote_on_change(&source.unwrap_or(Source::Uncommitted))?,
        })
    }
}

fn read(file: &Path) -> anyhow::Result<String> {
    let cannot = || format!("can't read {}", file.display());
    let input: Box<dyn Read> = if file == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(file).with_context(cannot)?)
    };
    let mut bytes = Vec::new();
    input
        .take(MAX_INPUT_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(cannot)?;
    ensure!(
        bytes.len() as u64 <= MAX_INPUT_BYTES,
        "{} is larger than 256 MiB",
        file.display()
    );
    Ok(plain_text(&bytes))
}
