//! The rules that apply to a caller, for an agent that asks beforehand.

use std::fmt::{self, Display, Formatter};

use gateward_model::{Host, RuleId};
use gateward_settings::Level;
use gateward_settings::Settings;
use gateward_settings::delegation::Temperament;
use serde::Serialize;

use crate::rules::{CHAIN, Rule};
use gateward_delegation::Caller;

#[derive(Debug, Serialize)]
pub struct Constitution {
    temperament: Temperament,
    rules: Vec<Term>,
    team_rules: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Term {
    id: RuleId,
    /// Present where the settings choose one.
    level: Option<Level>,
    text: &'static str,
}

/// Each rule comes with its first line, or `in_full`.
pub fn active(caller: &Caller, settings: &Settings, in_full: bool) -> Constitution {
    let host = caller
        .agent
        .as_ref()
        .and_then(|agent| agent.host)
        .unwrap_or(Host::Generic);
    let temperament = settings.delegation.temperament(host);
    let term = |rule: &Rule| {
        let level = settings.level(rule.id, host);
        let text = if in_full {
            rule.doc
        } else {
            rule.doc.lines().next().unwrap_or_default()
        };
        (level != Some(Level::Off)).then_some(Term {
            id: rule.id,
            level,
            text,
        })
    };
    let team_rules = settings
        .team_rules
        .iter()
        .map(|rule| format!("{}: {}", rule.name, rule.message))
        .collect();
    Constitution {
        temperament,
        rules: CHAIN.iter().filter_map(term).collect(),
        team_rules,
    }
}

impl Display for Constitution {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "Temperament: {}", self.temperament.name())?;
        for Term { id, level, text } in &self.rules {
            writeln!(
                out,
                "{id}{}: {text}",
                level.map(|level| format!(" ({level})")).unwrap_or_default()
            )?;
        }
        self.team_rules
            .iter()
            .try_for_each(|rule| writeln!(out, "{rule}"))
    }
}
