//! Claude Code's `permissions.deny` and `permissions.ask` as team rules.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};

use gateward_observe::{Places, read_text};
use serde::{Deserialize, Serialize};

use super::{Access, CommandPattern, Level, PathPattern, TeamRule, USER_FILE, WordPattern};

/// From a project's root.
pub const FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

const HEADING: &str =
    "# From Claude Code's permissions. Here they hold on every host, and through every wrapper.";

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    permissions: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    deny: Vec<String>,
    ask: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Import {
    #[serde(skip)]
    pub rules: Vec<TeamRule>,
    pub carried: Vec<String>,
    pub left: Vec<Left>,
}

#[derive(Debug, Serialize)]
pub struct Left {
    pub key: String,
    pub why: String,
}

/// Adds the user's own lists to the user's own settings file, once.
pub fn import_for_user(places: &Places) -> io::Result<Import> {
    let (source, target) = (places.home.join(FILES[0]), places.config.join(USER_FILE));
    let failure = |why: String| io::Error::other(format!("{}: {why}", source.display()));
    let json = read_text(&source).ok_or_else(|| failure("there is no such file to read".into()))?;
    let mut import = Import::default();
    import
        .add(json.trim_start_matches('\u{feff}'))
        .map_err(failure)?;
    if read_text(&target).is_some_and(|text| text.contains(HEADING)) {
        return Err(io::Error::other(format!(
            "{} has them already; remove them there first",
            target.display()
        )));
    }
    fs::create_dir_all(&places.config)?;
    let mut file = OpenOptions::new().create(true).append(true).open(&target)?;
    file.write_all(import.to_toml().map_err(io::Error::other)?.as_bytes())?;
    Ok(import)
}

impl Import {
    /// Adds the entries of one settings file.
    pub fn add(&mut self, json: &str) -> Result<(), String> {
        let file: Option<File> = jsonc_parser::parse_to_serde_value(json, &Default::default())
            .map_err(|error| error.to_string())?;
        let File { permissions } = file.unwrap_or_default();
        for (verdict, entries) in [
            (Level::Deny, permissions.deny),
            (Level::Ask, permissions.ask),
        ] {
            for entry in entries {
                let key = format!("{verdict} {entry}");
                if self.carried.contains(&key) {
                    continue;
                }
                match self.add_entry(verdict, &entry.trim().replace(char::is_whitespace, " ")) {
                    Ok(()) => self.carried.push(key),
                    Err(why) => self.left.push(Left { key, why }),
                }
            }
        }
        Ok(())
    }

    /// The rules as the end of a settings file. Empty if there are none.
    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        if self.rules.is_empty() {
            return Ok(String::new());
        }
        let tables = toml::to_string_pretty(&BTreeMap::from([("team_rules", &self.rules)]))?;
        Ok(format!("\n{HEADING}\n{tables}"))
    }

    fn add_entry(&mut self, verdict: Level, entry: &str) -> Result<(), String> {
        let parts = entry
            .strip_suffix(')')
            .and_then(|entry| entry.split_once('('));
        let (tool, specifier) = parts.unwrap_or((entry, "*"));
        match tool {
            "Bash" | "PowerShell" => {
                let commands = commands(specifier)?;
                self.rule(verdict, "commands", &[])
                    .commands
                    .extend(commands);
            }
            "Read" => {
                let path = path(specifier)?;
                self.rule(verdict, "reads", &[Access::Read])
                    .paths
                    .push(path);
            }
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
                let path = path(specifier)?;
                let rule = self.rule(
                    verdict,
                    "edits",
                    &[Access::Create, Access::Edit, Access::Delete],
                );
                if !rule.paths.contains(&path) {
                    rule.paths.push(path);
                }
            }
            _ if specifier != "*" => {
                return Err(format!("a team rule can't look at the input of {tool}"));
            }
            _ => {
                let is_server = tool
                    .strip_prefix("mcp__")
                    .is_some_and(|rest| !rest.contains(['*']) && !rest.contains("__"));
                let pattern = WordPattern::try_from(if is_server {
                    format!("{tool}__*")
                } else {
                    tool.into()
                })?;
                self.rule(verdict, "tools", &[]).tools.push(pattern);
            }
        }
        Ok(())
    }

    fn rule(&mut self, verdict: Level, subject: &str, on: &[Access]) -> &mut TeamRule {
        let name = format!("{verdict}-{subject}");
        let position = self.rules.iter().position(|rule| rule.name == name).unwrap_or_else(|| {
            let message = match verdict {
                Level::Deny => "This project forbids it. Don't look for another way; tell the user if the task needs it.",
                _ => "This project has the user decide on it.",
            };
            self.rules.push(TeamRule { name, verdict, message: message.into(), on: on.into(), ..TeamRule::default() });
            self.rules.len() - 1
        });
        &mut self.rules[position]
    }
}

/// Claude Code's `*` stands for any text, blanks too, and a final `:*` for any further arguments.
fn commands(specifier: &str) -> Result<Vec<CommandPattern>, String> {
    let text = specifier
        .strip_suffix(":*")
        .map_or(specifier.into(), |start| format!("{start} *"));
    let typed = shlex::split(&text).ok_or("it has an unclosed quote")?;
    if typed
        .iter()
        .any(|word| word.contains(['|', '>', '<', ';']) || word.contains("&&"))
    {
        return Err("it spans several steps or a redirect, and a team rule judges one step".into());
    }
    let is_open = text.ends_with('*');
    let mut words = Vec::new();
    for word in &typed {
        // `git push origin --force` is the same push as `git push --force origin`.
        if is_open && word.starts_with('-') && words.last().is_some_and(|last| last != "*") {
            words.push("*".to_owned());
        }
        let escaped = word
            .replace('\\', "\\\\")
            .replace('[', "\\[")
            .replace('{', "\\{")
            .replace('?', "\\?");
        let is_plain = !escaped.contains([' ', '\\', '"', '\'', '#']);
        words.push(if is_plain {
            escaped
        } else {
            shlex::try_quote(&escaped)
                .map_err(|error| error.to_string())?
                .into()
        });
    }
    if is_open && (words.len() == 1 || words.last().is_some_and(|last| last != "*")) {
        words.push("*".into());
    }
    let mut patterns = vec![words.join(" ")];
    // What follows a leading `*` can be in any argument.
    if text.starts_with('*') && text != "*" {
        patterns.push(format!("* * {}", patterns[0]));
    }
    patterns.into_iter().map(CommandPattern::try_from).collect()
}

/// To Claude Code `//a` starts at the file system's root, and `/a` at the project's.
fn path(specifier: &str) -> Result<PathPattern, String> {
    let glob = match specifier.strip_prefix('/') {
        Some(absolute) if absolute.starts_with('/') => absolute.into(),
        Some(inside) => format!("./{inside}"),
        None => specifier.to_owned(),
    };
    PathPattern::try_from(glob)
}
