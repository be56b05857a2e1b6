//! Which todo a spawn means, and whether it needs one.

use std::collections::HashSet;

use crate::team_files::words;
use gateward_model::Spawn;
use gateward_model::text::listed;

use super::plan::{State, Todo};

/// The share of a todo's words, in percent, that a spawn with no tag must repeat.
const ENOUGH: usize = 60;
const FILLER: &str = "a an and as at be by for from in into is it of on or that the this to with";

/// The hosts' own subagents that have no tool to write with, and the usual names of such.
const READERS: &str = "codebaseinvestigator claudecodeguide clihelp explore explorer plan scout";
const READING_VERBS: &str = "analyse analyze audit explain explore find inspect investigate list locate look map read research \
    review scan search study summarise summarize survey trace understand";
const CHANGING_VERBS: &str = "add apply build change commit convert create delete edit fix implement install migrate modify move \
    patch refactor remove rename replace rewrite update write";
const HANDS_OFF: [&str; 6] = [
    "read only",
    "make no changes",
    "change nothing",
    "not modify any",
    "not edit any",
    "not change any",
];

/// Whether the subagent is one that can't write, or is told only to look.
pub fn only_reads(spawn: &Spawn) -> bool {
    let specialist: String = words(spawn.specialist.as_deref().unwrap_or_default()).collect();
    if listed(READERS, &specialist) {
        return true;
    }
    let text = format!("{}\n{}", spawn.description, spawn.prompt)
        .to_lowercase()
        .replace("n't", " not");
    // An order opens a sentence or a clause.
    let orders: Vec<String> = text
        .split(['.', ',', ';', ':', '\n'])
        .flat_map(|clause| clause.split(" and "))
        .filter_map(|clause| {
            words(clause).find(|word| {
                !listed("also please then", word) && !word.starts_with(char::is_numeric)
            })
        })
        .collect();
    let spaced = words(&text).collect::<Vec<_>>().join(" ");
    let is_told_to_look = orders
        .first()
        .is_some_and(|verb| listed(READING_VERBS, verb))
        || HANDS_OFF.iter().any(|phrase| spaced.contains(phrase));
    is_told_to_look && !orders.iter().any(|verb| listed(CHANGING_VERBS, verb))
}

pub fn has_todo_tag(spawn: &Spawn) -> bool {
    tags(spawn, "todo").iter().any(|tag| tag.in_brackets)
}

/// What a spawn says after a keyword, as in `[todo 2.1]` or `todo 2.1`.
pub struct Tag {
    pub value: String,
    pub in_brackets: bool,
}

/// The description's tags come first.
pub fn tags(spawn: &Spawn, keyword: &str) -> Vec<Tag> {
    let text = format!("{}\n{}", spawn.description, spawn.prompt).to_lowercase();
    let tag = |(at, _)| {
        let rest: &str = &text[at + keyword.len()..];
        let rest = rest
            .strip_prefix("id")
            .unwrap_or(rest)
            .strip_prefix([' ', ':', '#', '='])?;
        let mut values = rest
            .trim_start_matches([' ', '#'])
            .split(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter));
        Some(Tag {
            value: values.next()?.trim_end_matches('.').into(),
            in_brackets: text[..at].ends_with('['),
        })
    };
    text.match_indices(keyword).filter_map(tag).collect()
}

/// The todo that the spawn tags, or else the one whose words it repeats best. A bare number is never a tag.
pub fn meant<'a>(spawn: &Spawn, todos: &[(&'a Todo, State)]) -> Option<(&'a Todo, State)> {
    let tagged = |in_brackets: bool| {
        let tags = tags(spawn, "todo")
            .into_iter()
            .filter(move |tag| tag.in_brackets == in_brackets);
        tags.filter_map(|tag| {
            todos
                .iter()
                .find(|(todo, _)| todo.is_called(&tag.value))
                .copied()
        })
    };
    // In prose, a prompt also names the todos that came before and those to leave alone.
    tagged(true)
        .next()
        .or_else(|| tagged(false).rev().max_by_key(|&(_, state)| state))
        .or_else(|| described(spawn, todos))
}

fn described<'a>(spawn: &Spawn, todos: &[(&'a Todo, State)]) -> Option<(&'a Todo, State)> {
    let title = stems(&spawn.description);
    let everything = &title | &stems(&spawn.prompt);
    let ranked = todos.iter().rev().filter_map(|&(todo, state)| {
        let wanted = stems(&todo.task);
        let share = |given: &HashSet<String>| {
            (100 * wanted.intersection(given).count()).checked_div(wanted.len())
        };
        let in_title = share(&title).filter(|&share| share >= ENOUGH);
        let overall = share(&everything).filter(|&share| share >= ENOUGH)?;
        Some(((in_title, overall, state, wanted.len()), (todo, state)))
    });
    ranked.max_by_key(|&(rank, _)| rank).map(|(_, found)| found)
}

/// So that "tests" meets "test", and "implementing" meets "implement".
fn stems(text: &str) -> HashSet<String> {
    let meaningful = words(text).filter(|word| !FILLER.split(' ').any(|filler| filler == word));
    meaningful
        .map(|word| {
            word.trim_end_matches("ing")
                .trim_end_matches(['s', 'e'])
                .to_owned()
        })
        .collect()
}
