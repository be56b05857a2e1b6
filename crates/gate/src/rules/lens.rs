use std::path::{Path, PathBuf};

use gateward_delegation::team_files::cards;
use gateward_model::team::Card;
use gateward_model::{Action, Effect, EffectKind, Finding, RuleId, Search};

use super::{Case, Report, Rule};
use gateward_delegation::caller::{Agent, own_commands};
use gateward_delegation::{aim, focus, shell_word, told};

const DOC: &str = r#"Stops an aimless search outside the card that the agent holds.

## What it does

Cards in `.gateward/lens.toml` name the areas of a repository, and `gateward lens init` drafts them. An agent takes one
up with `gateward lens look CARD` or the MCP tool `look`. From then on, a search outside the card's paths is denied if
it is after nothing in particular: a listing of all files or of all of one type, or a plain word that is no symbol of
the card's code. That holds for search tools and for `grep`, `rg`, `find` and their kind.

A search for a symbol, a phrase or a file's name passes anywhere.

Reads always pass, and reading another card's file moves the lens to that card. These pass too: filtering a pipe,
searching outside the project, and searching a single file that belongs to no card. With no cards, or none held, the
rule does nothing. Each subagent has a lens of its own.

## Why

A search of a whole large repository fills the context with matches from code that has nothing to do with the task.

## Example

```sh
gateward lens look api
rg refund services/api     # passes
rg issue_refund            # passes: a symbol's users
rg refund                  # denied
gateward lens widen web    # or: gateward lens off
```
"#;

pub const RULE: Rule = Rule {
    id: RuleId::Lens,
    doc: DOC,
    check,
};

fn check(case: &Case, report: &mut Report) {
    let looks =
        |kind: &EffectKind| matches!(kind, EffectKind::Search { .. } | EffectKind::Show { .. });
    if !case.effects.iter().any(|effect| looks(&effect.kind)) || !cards::exist(case.project) {
        return;
    }
    let agent = Agent::of(case.event);
    let before = focus::held(case.project, Some(&agent));
    // A call that sets the lens first has made its choice.
    if before.is_empty()
        || own_commands(&case.delegation)
            .any(|arguments| arguments.len() > 1 && arguments[0] == "lens")
    {
        return;
    }
    let cards = cards::load(case.project).unwrap_or_default();
    let mut held: Vec<&Card> = cards
        .iter()
        .filter(|card| before.contains(&card.name))
        .collect();
    if held.is_empty() {
        return;
    }
    for effect in case.effects {
        match &effect.kind {
            EffectKind::Show { path } if !is_searched(path, case) => {
                let owner = path
                    .strip_prefix(&case.project.root)
                    .ok()
                    .and_then(|path| Card::owning(&cards, path));
                held = owner
                    .filter(|owner| !held.contains(owner))
                    .map_or(held, |owner| vec![owner]);
            }
            EffectKind::Search { paths } => {
                let places = if paths.is_empty() {
                    std::slice::from_ref(&case.event.cwd)
                } else {
                    paths
                };
                if let Some(place) = places
                    .iter()
                    .find_map(|path| stray(path, &held, &cards, case))
                    && !aim::is_aimed(&terms(effect, paths, case), &case.project.root, &held)
                {
                    return report.deny(turned_back(&place, &effect.quote, &held, &cards));
                }
            }
            _ => {}
        }
    }
    if let [card] = held[..]
        && !before.contains(&card.name)
        && focus::hold(case.project, Some(&agent), vec![card.name.clone()]).is_ok()
        && told::is_news(case.event, case.project, &format!("card {}", card.name))
    {
        report.note(Finding::new(
            RULE.id,
            &case.call.summary(),
            format!("The lens moved to {}", describe(&held)),
            "",
        ));
    }
}

/// A search shows lines of the files that it names, and that is no read.
fn is_searched(file: &Path, case: &Case) -> bool {
    let searches = |kind: &EffectKind| matches!(kind, EffectKind::Search { paths } if paths.iter().any(|path| file.starts_with(path)));
    let of_file = case
        .effects
        .iter()
        .filter(|effect| matches!(&effect.kind, EffectKind::Show { path } if path == file));
    let mut steps = of_file.map(|effect| effect.step);
    steps.all(|step| {
        case.effects
            .iter()
            .any(|effect| effect.step == step && searches(&effect.kind))
    })
}

/// What a search looks for: a tool's pattern and glob, or those words of a command that are no option and no place.
fn terms<'a>(search: &Effect, places: &[PathBuf], case: &Case<'a>) -> Vec<&'a str> {
    if let Action::Search(Search { pattern, glob, .. }) = &case.call.action {
        return pattern.iter().chain(glob).map(String::as_str).collect();
    }
    let words = case.effects.iter().flat_map(|effect| match &effect.kind {
        EffectKind::Run { arguments, .. } if effect.step == search.step => arguments.as_slice(),
        _ => &[],
    });
    let mut terms = Vec::new();
    let mut is_excluded = false;
    for word in words {
        let is_place = places
            .iter()
            .any(|place| place.ends_with(word.trim_start_matches(['.', '/'])));
        if aim::asks_for_whole_words(word)
            || !is_excluded && !is_place && !word.starts_with(['-', '!'])
        {
            terms.push(word.as_str());
        }
        is_excluded = ["--exclude", "--exclude-dir", "-path"].contains(&word.as_str());
    }
    terms
}

/// The searched place, from the project's root, if it lies outside the lens.
fn stray(path: &Path, held: &[&Card], cards: &[Card], case: &Case) -> Option<PathBuf> {
    let (root, path) = (&case.project.root, narrowed(path, case));
    let place = if root.starts_with(&path) {
        Path::new("")
    } else {
        path.strip_prefix(root).ok()?
    };
    let is_loose_file = || Card::owning(cards, place).is_none() && path.is_file();
    (!held.iter().any(|card| card.holds(place)) && !is_loose_file()).then(|| place.into())
}

/// A search tool's glob, such as `src/api/**/*.ts`, looks only under the folders that it starts with.
fn narrowed(path: &Path, case: &Case) -> PathBuf {
    let Action::Search(Search {
        glob: Some(glob), ..
    }) = &case.call.action
    else {
        return path.into();
    };
    let plain_start = glob
        .split(['*', '?', '[', '{', '!'])
        .next()
        .unwrap_or_default();
    let folder = plain_start
        .rsplit_once('/')
        .map(|(folder, _)| folder)
        .filter(|folder| !folder.contains(".."));
    folder.map_or_else(|| path.into(), |folder| path.join(folder))
}

fn turned_back(place: &Path, quote: &str, held: &[&Card], cards: &[Card]) -> Finding {
    let searched = if place.as_os_str().is_empty() {
        "the whole project".into()
    } else {
        place.to_string_lossy()
    };
    let reason = format!(
        "It searches {searched}, and the lens holds {}",
        describe(held)
    );
    let fix = match Card::owning(cards, place).map(|card| shell_word(&card.name)) {
        Some(name) => format!("Search within those paths, or for a symbol or a file by its name. Or run `gateward lens look {name}` to switch, or `gateward lens widen {name}` to hold both."),
        None => "Search within those paths, or for a symbol or a file by its name. Or run `gateward lens off` to search anywhere. `gateward lens` lists the other cards.".into(),
    };
    Finding::new(RULE.id, quote, reason, fix)
}

fn describe(cards: &[&Card]) -> String {
    let described: Vec<String> = cards.iter().map(|card| focus::describe(card)).collect();
    described.join("\nand ")
}
