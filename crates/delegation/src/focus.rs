//! Which cards an agent holds: what `gateward lens` and the lens tools of MCP do.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::io;

use crate::team_files::{TeamFileError, cards};
use gateward_model::team::Card;
use gateward_model::text::some_of;
use gateward_model::{Event, RuleId};
use gateward_observe::Project;
use gateward_observe::state::{StateFolder, Stored};
use gateward_settings::Level;
use gateward_settings::Settings;
use serde::{Deserialize, Serialize};

use super::caller::Agent;
use super::{Caller, MINUTE, Time, brief, now, told};

/// A card that was chosen at a terminal binds every conversation, so it must not be forgotten there for long.
const TERMINAL_LIFE: Time = 8 * 60 * MINUTE;

#[derive(Debug, thiserror::Error)]
pub enum LensError {
    #[error(transparent)]
    Unreadable(#[from] TeamFileError),
    #[error("the project has no cards; draft them with `gateward lens init`")]
    NoCards,
    #[error("there is no card `{name}`; the cards are {known}")]
    UnknownCard { name: String, known: String },
    #[error("the lens can't be saved in Gateward's state folder: {0}")]
    Unsaved(#[from] io::Error),
}

/// By subagent in a conversation's state. The project's state has one, which was made at a terminal.
#[derive(Default, Serialize, Deserialize)]
struct Choices(BTreeMap<String, Choice>);

impl Stored for Choices {
    const FILE: &'static str = "lens.v1.jsonl";
}

#[derive(Serialize, Deserialize)]
struct Choice {
    cards: Vec<String>,
    at: Time,
}

/// The names of the held cards: the agent's own choice or, for the lead, a later one at a terminal.
pub fn held(project: &Project, agent: Option<&Agent>) -> Vec<String> {
    let subagent = agent.map_or("", |agent| &agent.subagent);
    let choice = |state: StateFolder| state.last_value::<Choices>().read().0.remove(subagent);
    let own = agent.and_then(|agent| choice(project.conversation(&agent.conversation)));
    let at_terminal = choice(project.state()).filter(|choice| choice.at + TERMINAL_LIFE > now());
    at_terminal
        .into_iter()
        .chain(own)
        .max_by_key(|choice| choice.at)
        .map(|choice| choice.cards)
        .unwrap_or_default()
}

pub fn hold(project: &Project, agent: Option<&Agent>, cards: Vec<String>) -> io::Result<()> {
    let state = agent.map_or_else(
        || project.state(),
        |agent| project.conversation(&agent.conversation),
    );
    let subagent = agent
        .map(|agent| agent.subagent.clone())
        .unwrap_or_default();
    state
        .last_value()
        .update(|Choices(choices)| drop(choices.insert(subagent, Choice { cards, at: now() })))
}

/// The project's cards, and those among them that the caller holds.
#[derive(Debug, Serialize)]
pub struct Lens {
    pub held: Vec<String>,
    pub cards: Vec<Card>,
}

impl Lens {
    pub fn of(caller: &Caller) -> Result<Self, LensError> {
        let cards = cards::load(&caller.project)?;
        let mut held = held(&caller.project, caller.agent.as_ref());
        held.retain(|name| cards.iter().any(|card| &card.name == name));
        Ok(Self { held, cards })
    }

    /// Holds the named cards, with `widen` beside those already held. No name at all puts the lens down.
    pub fn look(caller: &Caller, names: &[String], widen: bool) -> Result<Self, LensError> {
        let mut lens = Self::of(caller)?;
        lens.held.retain(|_| widen);
        for name in names {
            let name = lens.card(name)?.name.clone();
            lens.held.retain(|held| held != &name);
            lens.held.push(name);
        }
        hold(&caller.project, caller.agent.as_ref(), lens.held.clone())?;
        Ok(lens)
    }

    /// By its name in any letter case, or by a path in it.
    fn card(&self, name: &str) -> Result<&Card, LensError> {
        let named = self
            .cards
            .iter()
            .find(|card| card.name.to_lowercase() == name.trim().to_lowercase());
        let by_path = || Card::owning(&self.cards, name.trim_start_matches("./").as_ref());
        named
            .or_else(by_path)
            .ok_or_else(|| match self.cards.is_empty() {
                true => LensError::NoCards,
                false => LensError::UnknownCard {
                    name: name.into(),
                    known: names(&self.cards),
                },
            })
    }
}

impl Display for Lens {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.cards.is_empty() {
            return write!(
                out,
                "The project has no cards. Draft them with: gateward lens init"
            );
        }
        let (held, others): (Vec<_>, Vec<_>) = self
            .cards
            .iter()
            .partition(|card| self.held.contains(&card.name));
        held.iter()
            .try_for_each(|card| writeln!(out, "Holding {}\n", describe(card)))?;
        if held.is_empty() {
            writeln!(
                out,
                "No card is held, so searches go anywhere. Hold one with: gateward lens look CARD\n"
            )?;
        }
        let paths = |card: &Card| some_of(&card.paths, 3, ", ");
        let name_width = others
            .iter()
            .map(|card| card.name.chars().count())
            .max()
            .unwrap_or_default()
            .min(40);
        let paths_width = others
            .iter()
            .map(|card| paths(card).chars().count())
            .max()
            .unwrap_or_default()
            .min(40);
        others.iter().try_for_each(|card| {
            let line = format!(
                "{:name_width$}  {:paths_width$}  {}",
                card.name,
                paths(card),
                brief(&card.purpose, 100)
            );
            writeln!(out, "{}", line.trim_end())
        })
    }
}

pub fn describe(card: &Card) -> String {
    let purpose = if card.purpose.is_empty() {
        String::new()
    } else {
        format!(": {}", brief(&card.purpose, 500))
    };
    let mut text = format!(
        "card {}{purpose}\nPaths: {}",
        card.name,
        some_of(&card.paths, 20, ", ")
    );
    if !card.entry_points.is_empty() {
        text += &format!("\nEntry points: {}", some_of(&card.entry_points, 20, ", "));
    }
    text
}

fn names(cards: &[Card]) -> String {
    some_of(
        &cards.iter().map(|card| &card.name).collect::<Vec<_>>(),
        30,
        ", ",
    )
}

/// Tells the agent once that the project has cards.
pub(super) fn greet(event: &Event, project: &Project, settings: &Settings) -> Option<String> {
    let is_on = settings.level(RuleId::Lens, event.host) != Some(Level::Off);
    if !is_on || !cards::exist(project) || !told::is_news(event, project, "cards") {
        return None;
    }
    match cards::load(project) {
        Ok(cards) if cards.is_empty() => None,
        Ok(cards) => Some(format!(
            "Gateward (lens): this project's areas are {}. Before you work in one, run `gateward lens look AREA`: it \
             shows the entry points and keeps your broad searches there.",
            names(&cards)
        )),
        Err(error) => Some(format!(
            "Gateward (lens): the lens is off until this is mended: {error}"
        )),
    }
}
