//! Something that recurs, and what could be done about it.

use std::collections::BTreeSet;
use std::path::Path;

use gateward_delegation::team_files::lessons;
use gateward_model::team::{Lesson, Triggers};
use gateward_observe::Project;
use gateward_settings::Settings;
use gateward_vote::matrix::Remedy;
use serde_json::json;

const MAX_ID_LETTERS: usize = 80;

/// What a remedy acts on.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Target {
    /// A program and some of its arguments; for an exception, all of them.
    Command(Vec<String>),
    /// A file or a glob, from the project's root.
    Path(String),
}

#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub id: String,
    pub remedy: Remedy,
    pub target: Target,
    /// The rule or check that it came from.
    pub rule: String,
    /// What recurs, as a sentence.
    pub title: String,
    /// What to do instead.
    pub advice: String,
    pub occurrences: usize,
    /// The conversations, changes or days in which it occurred.
    pub occasions: BTreeSet<String>,
}

impl Target {
    /// The narrowest glob for these files, which share an extension.
    pub fn covering(paths: &[&Path]) -> Self {
        let first = paths.first().copied().unwrap_or(Path::new(""));
        let folder = first
            .ancestors()
            .skip(1)
            .find(|folder| paths.iter().all(|path| path.starts_with(folder)));
        let glob = match first.extension() {
            Some(extension) => folder
                .unwrap_or(Path::new(""))
                .join("**/*")
                .with_extension(extension),
            None => first.to_owned(),
        };
        Self::Path(glob.to_string_lossy().into_owned())
    }

    pub fn shown(&self) -> String {
        let quoted = |word: &String| {
            let is_plain = !word.is_empty()
                && word
                    .chars()
                    .all(|it| it.is_alphanumeric() || "-_./=:@,+%".contains(it));
            if is_plain {
                word.clone()
            } else {
                format!("'{}'", word.replace('\'', r"'\''"))
            }
        };
        match self {
            Self::Command(words) => words.iter().map(quoted).collect::<Vec<_>>().join(" "),
            Self::Path(path) => path.clone(),
        }
    }
}

impl Candidate {
    /// `occasions` has one item for each occurrence.
    pub fn new(
        remedy: Remedy,
        rule: &str,
        target: Target,
        occasions: impl IntoIterator<Item = String>,
    ) -> Self {
        let occasions: Vec<_> = occasions.into_iter().collect();
        let prefix = match remedy {
            Remedy::Lesson => "",
            Remedy::Rule => "stop",
            Remedy::Exception => "except",
        };
        let name = format!("{prefix} {rule} {}", target.shown()).to_lowercase();
        let words: Vec<_> = name
            .split(|it: char| !it.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        Self {
            id: words.join("-").chars().take(MAX_ID_LETTERS).collect(),
            remedy,
            target,
            rule: rule.into(),
            title: String::new(),
            advice: String::new(),
            occurrences: occasions.len(),
            occasions: occasions.into_iter().collect(),
        }
    }

    pub fn saying(self, title: String, advice: impl Into<String>) -> Self {
        Self {
            title,
            advice: advice.into(),
            ..self
        }
    }

    /// Whether the project has this remedy already.
    pub fn is_in_force(&self, project: &Project, settings: &Settings) -> bool {
        let rule = self.rule.parse().ok();
        match (self.remedy, &self.target) {
            (Remedy::Lesson, _) => project.root.join(lessons::file(&self.id)).exists(),
            (Remedy::Rule, _) => settings.team_rules.iter().any(|rule| rule.name == self.id),
            (Remedy::Exception, Target::Path(path)) => {
                rule.is_some_and(|rule| settings.excepts_path(rule, project, Path::new(path)))
            }
            (Remedy::Exception, Target::Command(words)) => {
                let mut excepted = rule
                    .and_then(|rule| settings.rules.get(&rule))
                    .into_iter()
                    .flat_map(|rule| &rule.except_commands);
                let home = &project.places.home;
                words.split_first().is_some_and(|(program, rest)| {
                    excepted.any(|it| it.matches(program, rest, home))
                })
            }
        }
    }

    pub fn lesson(&self) -> Lesson {
        let triggers = match &self.target {
            Target::Command(words) => Triggers {
                commands: vec![words.join(" ")],
                ..Triggers::default()
            },
            Target::Path(path) => Triggers {
                paths: vec![path.clone()],
                ..Triggers::default()
            },
        };
        Lesson {
            name: self.id.clone(),
            text: format!("{} {}", self.title, self.advice),
            triggers,
        }
    }

    /// The lesson's file, or the lines for `gateward.toml`. JSON's strings and lists are TOML's too.
    pub fn text(&self) -> String {
        let team_rule = |verdict, matcher: String| {
            let (name, message) = (json!(self.id), json!(self.advice));
            format!(
                "[[team_rules]]\nname = {name}\nverdict = \"{verdict}\"\nmessage = {message}\n{matcher}\n"
            )
        };
        let exception =
            |key, pattern: String| format!("[rules.{}]\n{key} = {}\n", self.rule, json!([pattern]));
        match (self.remedy, &self.target) {
            (Remedy::Lesson, _) => lessons::render(&self.lesson()),
            (Remedy::Rule, Target::Command(words)) => team_rule(
                "deny",
                format!(
                    "program = {}\narguments = {}",
                    json!(words.first()),
                    json!(words.get(1..))
                ),
            ),
            (Remedy::Rule, Target::Path(path)) => {
                team_rule("ask", format!("paths = {}", json!([format!("./{path}")])))
            }
            (Remedy::Exception, Target::Command(_)) => {
                exception("except_commands", self.target.shown())
            }
            (Remedy::Exception, Target::Path(path)) => {
                exception("except_paths", format!("./{path}"))
            }
        }
    }
}
