//! Flattens a tool's settings into values with the keys above them.
//!
//! Linters keep their settings in JSON, TOML, YAML, INI and JavaScript, and a patch may show only part of a file. No
//! one parser reads all that, but keys, brackets and indentation mean the same in each.

use crate::change::numbered;
use crate::source_text::indentation;

/// Deeper keys than this are read as if they stood at this depth.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Value {
    /// In lower case with `_` for `-`, from the outermost in.
    pub keys: Vec<String>,
    /// In lower case.
    pub text: String,
    pub line: u32,
}

/// How long a key stays open.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// While lines are indented more than this.
    Indented(usize),
    /// To the next comma or bracket.
    Item,
    /// Stands for an open bracket, and has no name.
    Bracket,
}

pub(super) fn values(text: &str) -> Vec<Value> {
    let (mut values, mut section) = (Vec::new(), Vec::new());
    let mut open: Vec<(Reach, String)> = Vec::new();
    for (line, raw) in numbered(text) {
        let (lower, tokens) = (raw.trim().to_lowercase(), tokens(raw));
        let mut depth = open
            .iter()
            .filter(|(reach, _)| *reach == Reach::Bracket)
            .count();
        if depth == 0
            && indentation(raw) == 0
            && lower.starts_with('[')
            && lower.ends_with(']')
            && !lower.contains(',')
        {
            section = lower
                .trim_matches(['[', ']'])
                .split(['.', ':'])
                .map(key_name)
                .collect();
            open.clear();
            continue;
        }
        // YAML may put a list's items level with its key.
        let indent = indentation(raw) + usize::from(lower.starts_with("- "));
        while !tokens.is_empty()
            && open
                .pop_if(|(reach, _)| matches!(*reach, Reach::Indented(by) if by >= indent))
                .is_some()
        {}
        for (index, token) in tokens.iter().enumerate() {
            let is_key = matches!(tokens.get(index + 1), Some(&(":" | "=")));
            match *token {
                ":" | "=" | "-" => {}
                "{" | "[" | "(" if open.len() < MAX_DEPTH => {
                    depth += 1;
                    open.push((Reach::Bracket, String::new()));
                }
                "," | "}" | "]" | ")" => {
                    while open.pop_if(|(reach, _)| *reach == Reach::Item).is_some() {}
                    depth -= usize::from(
                        *token != ","
                            && open.pop_if(|(reach, _)| *reach == Reach::Bracket).is_some(),
                    );
                }
                _ if is_key && open.len() < MAX_DEPTH => {
                    open.push((
                        if depth > 0 {
                            Reach::Item
                        } else {
                            Reach::Indented(indent)
                        },
                        key_name(token),
                    ));
                }
                _ => {
                    let keys = section
                        .iter()
                        .chain(open.iter().map(|(_, key)| key))
                        .filter(|key| !key.is_empty());
                    let text = token.trim_matches(['"', '\'']).to_lowercase();
                    values.push(Value {
                        keys: keys.cloned().collect(),
                        text,
                        line,
                    });
                }
            }
        }
    }
    values
}

fn key_name(token: &str) -> String {
    token
        .trim_matches(['"', '\'', ' '])
        .to_lowercase()
        .replace('-', "_")
}

fn tokens(line: &str) -> Vec<&str> {
    const MARKS: [char; 9] = ['{', '}', '[', ']', '(', ')', ',', ':', '='];
    let (mut tokens, mut rest) = (Vec::new(), line.trim());
    while let Some(first) = rest.chars().next() {
        if ["#", "//", ";", "/*", "* ", "*/"]
            .iter()
            .any(|comment| rest.starts_with(comment))
        {
            break;
        }
        let length = match first {
            '"' | '\'' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ if MARKS.contains(&first) => 1,
            _ => rest
                .find(|letter: char| letter.is_whitespace() || MARKS.contains(&letter))
                .unwrap_or(rest.len()),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::values;

    #[test]
    fn every_format_gives_the_same_values() {
        for text in [
            "{\"lint\": {\"ignore\": [\"E1\", \"E2\"], \"fail-under\": 9}}",
            "{\n  lint: {\n    // why\n    ignore: [\n      'E1',\n      'E2',\n    ],\n    fail_under: 9,\n  },\n}",
            "[lint]\nignore = [\n  \"E1\", # why\n  \"E2\",\n]\nfail_under = 9\n",
            "[lint]\nignore =\n    E1,\n    E2\nfail-under = 9\n",
            "lint:\n  ignore:\n  - E1\n  - E2\n  fail-under: 9\n",
        ] {
            let flat: Vec<_> = values(text)
                .iter()
                .map(|value| format!("{}={}", value.keys.join("."), value.text))
                .collect();
            assert_eq!(
                flat,
                ["lint.ignore=e1", "lint.ignore=e2", "lint.fail_under=9"],
                "{text}"
            );
        }
    }
}
