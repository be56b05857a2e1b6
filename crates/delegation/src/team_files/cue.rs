//! Matching of lessons' triggers.

use std::path::{Path, PathBuf};

use gateward_model::team::{Lesson, Triggers};

use gateward_observe::{Places, Project};
use gateward_settings::PathPattern;

/// Words past this much text are not looked at, which bounds the cost of a large write.
const MAX_TEXT_BYTES: usize = 64 << 10;

/// What a call or a change offers to the triggers.
#[derive(Debug, Clone, Default)]
pub struct Cue {
    paths: Vec<PathBuf>,
    commands: Vec<Vec<String>>,
    /// In lower case, each with a space on either side.
    words: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Path,
    Command,
    Words,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Path, Self::Command, Self::Words];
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
        self.commands
            .push([&[program.to_owned()], arguments].concat());
    }

    pub fn add_text(&mut self, text: &str) {
        let room = MAX_TEXT_BYTES.saturating_sub(self.words.len());
        self.words += &spaced(&text[..text.floor_char_boundary(room)]);
    }

    /// The first of the lesson's triggers that fires.
    pub fn trigger<'a>(&self, lesson: &'a Lesson) -> Option<&'a str> {
        each(&lesson.triggers)
            .find(|&(kind, pattern)| self.fires(kind, pattern))
            .map(|(_, pattern)| pattern)
    }

    pub(super) fn fires(&self, kind: Kind, pattern: &str) -> bool {
        match kind {
            Kind::Path => {
                // The paths are relative, so any root will do.
                let places = Places::under("/dev/null".into());
                let project = Project {
                    root: "/".into(),
                    in_repository: false,
                    places,
                    read_only: true,
                };
                self.paths
                    .iter()
                    .any(|path| PathPattern(pattern.into()).covers(&project, path))
            }
            Kind::Command => self.commands.iter().any(|command| {
                let (mut wanted, mut given) = (
                    pattern.split_whitespace(),
                    command.iter().map(String::as_str),
                );
                wanted.next().map(base_name) == given.next()
                    && wanted.all(|word| given.any(|argument| argument == word))
            }),
            Kind::Words => self.words.contains(&spaced(pattern)),
        }
    }

    /// All the text that each kind of trigger is matched against.
    pub(super) fn texts(&self) -> impl Iterator<Item = (Kind, &[u8])> {
        let paths = self
            .paths
            .iter()
            .map(|path| (Kind::Path, path.as_os_str().as_encoded_bytes()));
        let commands = self
            .commands
            .iter()
            .flatten()
            .map(|word| (Kind::Command, word.as_bytes()));
        paths
            .chain(commands)
            .chain([(Kind::Words, self.words.as_bytes())])
    }
}

pub(super) fn each(triggers: &Triggers) -> impl Iterator<Item = (Kind, &str)> {
    let lists = [
        (Kind::Path, &triggers.paths),
        (Kind::Command, &triggers.commands),
        (Kind::Words, &triggers.words),
    ];
    lists
        .into_iter()
        .flat_map(|(kind, patterns)| patterns.iter().map(move |pattern| (kind, pattern.as_str())))
}

pub(super) fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// The [`words`] with a space on either side of each.
pub(super) fn spaced(text: &str) -> String {
    pieces(&text.to_lowercase()).fold(" ".into(), |spaced, word| spaced + word + " ")
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
}
