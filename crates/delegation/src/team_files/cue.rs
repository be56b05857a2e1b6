//! Matching of lessons' triggers.

use std::path::{Path, PathBuf};

use gateward_model::team::{Lesson, Triggers};
use gateward_observe::{Places, Project};
use gateward_settings::PathPattern;

/// Words past this much text are not looked at, which bounds the cost of a large write.
const MAX_TEXT_BYTES: usize = 64 << 10;

/// The start of a command, and its other spellings.
const SPELLINGS: &[(&str, &[&str])] = &[
    ("npm install", &["npm i", "npm in", "npm add"]),
    (
        "npm uninstall",
        &["npm un", "npm rm", "npm r", "npm remove"],
    ),
    ("npm update", &["npm up", "npm upgrade"]),
    ("npm test", &["npm t", "npm run test"]),
    ("npm run", &["npm run-script"]),
    ("pnpm install", &["pnpm i"]),
    ("pnpm remove", &["pnpm rm", "pnpm un", "pnpm uninstall"]),
    ("pnpm update", &["pnpm up", "pnpm upgrade"]),
    ("pnpm test", &["pnpm t", "pnpm run test"]),
    ("bun install", &["bun i"]),
    ("bun add", &["bun a"]),
    ("bun remove", &["bun rm"]),
    ("cargo build", &["cargo b"]),
    ("cargo check", &["cargo c"]),
    ("cargo run", &["cargo r"]),
    ("cargo test", &["cargo t"]),
    ("cargo remove", &["cargo rm"]),
    ("docker compose", &["docker-compose"]),
    ("python", &["python3"]),
    ("pip", &["pip3"]),
    ("gradle", &["gradlew"]),
    ("mvn", &["mvnw"]),
];

/// What a call or a change offers to the triggers.
#[derive(Debug, Clone, Default)]
pub struct Cue {
    paths: Vec<PathBuf>,
    /// Each as it was typed, and in its usual spelling if that is another.
    commands: Vec<Vec<String>>,
    /// In lower case, each with a space on either side.
    words: String,
}

/// The words of a text, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    pieces(text).map(str::to_lowercase)
}

impl Cue {
    /// `path` is given from the project's root.
    pub fn add_path(&mut self, path: &Path) {
        self.paths.push(path.into());
    }

    pub fn add_command(&mut self, program: &str, arguments: &[String]) {
        let command = [&[program.to_owned()], arguments].concat();
        self.commands.extend(usual_spelling(&command));
        if let [option, module @ ..] = arguments
            && program.starts_with("python")
            && option == "-m"
        {
            self.commands.push(module.to_vec());
        }
        self.commands.push(command);
    }

    pub fn add_text(&mut self, text: &str) {
        let room = MAX_TEXT_BYTES.saturating_sub(self.words.len());
        self.words += &spaced(&text[..text.floor_char_boundary(room)]);
    }

    /// The first of the lesson's triggers that fires.
    pub fn trigger<'a>(&self, lesson: &'a Lesson) -> Option<&'a str> {
        self.first_fired(&lesson.triggers)
    }

    pub(super) fn first_fired<'a>(&self, triggers: &'a Triggers) -> Option<&'a str> {
        let first = |patterns: &'a [String], fires: fn(&Self, &str) -> bool| {
            patterns
                .iter()
                .map(String::as_str)
                .find(|pattern| fires(self, pattern))
        };
        first(&triggers.paths, Self::has_path)
            .or_else(|| first(&triggers.commands, Self::has_command))
            .or_else(|| first(&triggers.words, Self::has_words))
    }

    fn has_path(&self, pattern: &str) -> bool {
        if self.paths.is_empty() {
            return false;
        }
        // The paths are relative, so any root will do.
        let project = Project {
            root: "/".into(),
            in_repository: false,
            places: Places::under("/dev/null".into()),
            read_only: true,
        };
        let pattern = PathPattern(pattern.into());
        self.paths.iter().any(|path| pattern.covers(&project, path))
    }

    fn has_command(&self, pattern: &str) -> bool {
        let mut words = pattern.split_ascii_whitespace();
        let path = words.next().unwrap_or_default();
        let program = path.rsplit('/').next().unwrap_or_default();
        // Of hundreds of patterns, few are for this program. Its other spellings begin with the usual one.
        let mut programs = self.commands.iter().filter_map(|command| command.first());
        if !programs.any(|given| program.starts_with(given)) {
            return false;
        }
        let wanted: Vec<String> = [program]
            .into_iter()
            .chain(words)
            .map(String::from)
            .collect();
        let wanted = usual_spelling(&wanted).unwrap_or(wanted);
        self.commands.iter().any(|command| {
            let (mut wanted, mut given) = (wanted.iter(), command.iter());
            wanted.next() == given.next()
                && wanted.all(|word| given.any(|argument| argument == word))
        })
    }

    fn has_words(&self, phrase: &str) -> bool {
        !self.words.is_empty() && self.words.contains(&spaced(phrase))
    }
}

fn usual_spelling(command: &[String]) -> Option<Vec<String>> {
    SPELLINGS.iter().find_map(|(usual, others)| {
        let length = others.iter().find_map(|other| {
            let length = other.split(' ').count();
            other
                .split(' ')
                .eq(command.get(..length)?)
                .then_some(length)
        })?;
        let rest = command[length..].iter().cloned();
        Some(usual.split(' ').map(String::from).chain(rest).collect())
    })
}

/// The [`words`] with a space on either side of each.
fn spaced(text: &str) -> String {
    pieces(&text.to_lowercase()).fold(" ".into(), |spaced, word| spaced + word + " ")
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
}
