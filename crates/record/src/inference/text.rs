//! A cycle as the terminal shows it.

use std::fmt::{self, Display, Formatter};

use gateward_vote::Decision;
use gateward_vote::matrix::Remedy;

use super::{Cycle, Judged};

impl Display for Cycle {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.proposals.is_empty() {
            let nothing =
                "Nothing new recurs in the log, the past votes or the commits of the last 90 days.";
            return writeln!(out, "{}", self.skipped.as_deref().unwrap_or(nothing));
        }
        self.proposals
            .iter()
            .try_for_each(|judged| writeln!(out, "{judged}"))
    }
}

impl Display for Judged {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}: {}\n  {}", self.decision, self.id, self.title)?;
        for vote in self
            .votes
            .iter()
            .filter(|vote| vote.decision != Decision::Abstain || vote.failed)
        {
            writeln!(out, "  {}: {}", vote.server, vote.reasoning)?;
        }
        let lead = match (&self.written, self.kind) {
            (Some(file), _) => {
                return writeln!(out, "  Wrote {file}. Read it, and commit it if you agree.");
            }
            _ if self.decision != Decision::Approve => return Ok(()),
            (None, Remedy::Lesson) => "The lesson, not written:",
            (None, Remedy::Rule) => "If you agree, add this rule to gateward.toml:",
            (None, Remedy::Exception) => {
                "If you agree, add this exception to gateward.toml and run `gateward trust`:"
            }
        };
        writeln!(out, "  {lead}\n")?;
        self.text
            .lines()
            .try_for_each(|line| writeln!(out, "    {line}"))
    }
}
