//! Text that isn't known, or not yet worked out.
//!
//! A hole stands in a string as one private-use character, so it passes through variables, pipes, files and `sh -c`
//! like any other text and can still say where it came from.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::Patch;
use gateward_model::StepId;

use crate::limits;
use crate::shell::Shell;
use crate::shell::paths::to_name;
use crate::shell::zsh;

pub const FIRST_HOLE: u32 = 0x10_0000;
const MAX_HOLES: usize = 0xFE00;
/// A command can make a hole for each of its thousands of arguments.
const MAX_SOURCE_BYTES: usize = 1024;
/// The first byte of each of these characters in UTF-8.
pub const HOLE_LEAD_BYTE: u8 = 0xF4;

type Compute = Rc<dyn Fn(&mut Shell) -> Option<String>>;

#[derive(Clone, Default)]
pub struct Hole {
    /// What a message calls it.
    pub source: Rc<str>,
    pub origin: Origin,
    /// The text that it was made from.
    pub made_from: Rc<str>,
    /// Works the text out, when something depends on it. The result may hold other holes.
    pub compute: Option<Compute>,
    /// Its lines come in an order that isn't known.
    pub is_shuffled: bool,
    /// The step whose output it is.
    pub printed_by: Option<StepId>,
    pub went_to_file: bool,
}

/// A command whose output isn't known.
pub struct Printer<'a> {
    pub program: &'a str,
    pub arguments: &'a [String],
    pub output: &'a Hole,
}

impl Printer<'_> {
    pub fn has(&self, argument: &str) -> bool {
        self.arguments
            .iter()
            .any(|it| it.eq_ignore_ascii_case(argument))
    }
}

impl Origin {
    pub fn is_word(&self) -> bool {
        matches!(self, Self::Word | Self::ErrorCode)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Unknown,
    /// A variable that nothing has set.
    Unset,
    /// A date or a number: unknown, but never a whole path.
    Word,
    /// The exit code of a command that has failed: a word too, and not 0.
    ErrorCode,
    /// The content of a file on disk.
    File(PathBuf),
    /// Some of `made_from`, perhaps encoded.
    Excerpt,
    /// What an unknown program printed, given these paths.
    Output(Vec<PathBuf>),
    /// The result of walking the tree or asking git.
    Listing,
    /// No text. It marks the lines beside it as matches in this file.
    Searched(PathBuf),
    /// Where a program of this name is installed.
    Location(String),
    Download(String),
    Patch(Patch),
    Secret {
        name: String,
        from: Option<PathBuf>,
        value: String,
    },
}

/// How much reading it is worth to work a hole out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Full,
    /// Neither the tree nor git is asked for a listing.
    NoListings,
    /// Only secrets files are read or found, and all other input counts as empty.
    SecretsOnly,
}

impl Shell<'_> {
    pub fn add_hole(&mut self, hole: Hole) -> String {
        if self.holes.len() >= MAX_HOLES {
            self.give_up(&format!("{MAX_HOLES} unknown values"));
        } else if self.spend(hole.source.len() + hole.made_from.len()) || self.holes.is_empty() {
            self.holes.push(hole);
        }
        char::from_u32(FIRST_HOLE + self.holes.len() as u32 - 1)
            .into_iter()
            .collect()
    }

    pub fn hole(&mut self, source: &str, origin: Origin) -> String {
        self.add_hole(Hole {
            source: source.into(),
            origin,
            ..Hole::default()
        })
    }

    pub fn unknown(&mut self, source: &str) -> String {
        self.hole(source, Origin::Unknown)
    }

    /// A hole for what the current command prints.
    pub fn output_hole(
        &mut self,
        origin: Origin,
        made_from: &str,
        compute: Option<Compute>,
    ) -> String {
        let source = format!(
            "$({})",
            &self.quote[..self.quote.floor_char_boundary(MAX_SOURCE_BYTES)]
        )
        .into();
        self.add_hole(Hole {
            source,
            origin,
            made_from: made_from.into(),
            compute,
            is_shuffled: false,
            printed_by: Some(self.current_step()),
            went_to_file: self.output_file().is_some(),
        })
    }

    /// Output that takes a walk or git to work out, which happens only if something depends on it.
    pub fn listing(&mut self, compute: impl Fn(&mut Shell) -> Option<String> + 'static) -> String {
        self.output_hole(Origin::Listing, "", Some(Rc::new(compute)))
    }

    /// Simulates a reader over many files. It matters now only for the secrets among them, and in full only if something
    /// depends on its output.
    pub fn read_lazily(&mut self, simulate: impl Fn(&mut Shell) + 'static) {
        let leak = self.with_effort(Effort::SecretsOnly, |shell| {
            shell.capture(|shell| simulate(shell))
        });
        let (secrets, cwd) = (leak.clone(), self.scope.cwd.clone());
        let compute = move |shell: &mut Shell| match shell.effort {
            Effort::SecretsOnly => Some(secrets.clone()),
            Effort::NoListings => None,
            Effort::Full => Some(shell.capture(|shell| {
                shell.subshell(|shell| {
                    shell.scope.cwd = cwd.clone();
                    simulate(shell);
                });
            })),
        };
        let output = self.output_hole(Origin::Excerpt, &leak, Some(Rc::new(compute)));
        self.print(&output);
    }

    /// What `filter` makes of `input`. It runs only if something depends on the result, and sees secrets as holes.
    pub fn filtered(
        &mut self,
        input: String,
        filter: impl Fn(&mut Shell, &str) -> Option<String> + 'static,
    ) -> String {
        let whole = input.clone();
        let compute = move |shell: &mut Shell| {
            let mut text = shell.unfold(&whole);
            if shell.effort == Effort::SecretsOnly {
                let may_leak =
                    |hole: &Hole| matches!(hole.origin, Origin::Secret { .. } | Origin::Excerpt);
                text = shell.replace_holes(&text, |hole| (!may_leak(hole)).then(String::new));
            }
            let is_known = shell
                .holes_in(&text)
                .all(|hole| matches!(hole.origin, Origin::Secret { .. }));
            is_known.then(|| filter(shell, &text))?
        };
        self.output_hole(Origin::Excerpt, &input, Some(Rc::new(compute)))
    }

    pub(super) fn hole_index(&self, letter: char) -> Option<usize> {
        Some(u32::from(letter).checked_sub(FIRST_HOLE)? as usize)
            .filter(|&index| index < self.holes.len())
    }

    pub fn hole_at(&self, letter: char) -> Option<&Hole> {
        self.holes.get(self.hole_index(letter)?)
    }

    pub fn holes_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a Hole> {
        let suspect = if text.as_bytes().contains(&HOLE_LEAD_BYTE) {
            text
        } else {
            ""
        };
        suspect.chars().filter_map(|letter| self.hole_at(letter))
    }

    pub fn has_holes(&self, text: &str) -> bool {
        self.holes_in(text).next().is_some()
    }

    pub fn only_hole(&self, text: &str) -> Option<&Hole> {
        let mut letters = text.chars();
        match (letters.next(), letters.next()) {
            (Some(only), None) => self.hole_at(only),
            _ => None,
        }
    }

    /// The indices of the holes in `text` and, through those that `follow` accepts, of all that they were made from.
    pub fn ancestry(&self, text: &str, follow: impl Fn(&Hole) -> bool) -> Vec<usize> {
        let mut found = std::collections::BTreeSet::new();
        let mut pending = vec![text];
        while let Some(text) = pending.pop() {
            for index in text.chars().filter_map(|letter| self.hole_index(letter)) {
                if found.insert(index) && follow(&self.holes[index]) {
                    pending.push(&self.holes[index].made_from);
                }
            }
        }
        found.into_iter().collect()
    }

    /// The program that a command's first word starts, if the word is what a look-up such as `which` printed.
    pub fn looked_up(&self, word: &str) -> Option<String> {
        self.only_hole(word)?;
        let sources = self.ancestry(word, |hole| hole.origin == Origin::Excerpt);
        sources
            .into_iter()
            .find_map(|index| match &self.holes[index].origin {
                Origin::Location(name) => Some(name.clone()),
                _ => None,
            })
    }

    pub fn replace_holes(
        &self,
        text: &str,
        mut replace: impl FnMut(&Hole) -> Option<String>,
    ) -> String {
        if !self.has_holes(text) {
            return text.into();
        }
        let mut result = String::with_capacity(text.len());
        for letter in text.chars() {
            match self.hole_at(letter).and_then(&mut replace) {
                Some(replacement) => result += &replacement,
                None => result.push(letter),
            }
        }
        result
    }

    /// Works out the holes that can be. Secrets stay holes.
    pub fn unfold(&mut self, text: &str) -> String {
        if !self.has_holes(text) {
            return text.into();
        }
        let mut result = String::new();
        for letter in text.chars() {
            let known = self
                .hole_at(letter)
                .cloned()
                .and_then(|hole| self.descend(|shell| shell.work_out(&hole)));
            match known.filter(|known| self.spend(known.len())) {
                // A whole file's text often stands alone, and each copy of it costs fresh pages.
                Some(known) if result.is_empty() => result = known,
                Some(known) => result += &known,
                None => result.push(letter),
            }
            if result.len() > limits::TEXT_BYTES {
                self.give_up(&format!(
                    "{} MiB of expanded text",
                    limits::TEXT_BYTES >> 20
                ));
                break;
            }
        }
        result
    }

    pub fn with_effort<R>(&mut self, effort: Effort, simulate: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.effort, effort);
        let result = simulate(self);
        self.effort = outer;
        result
    }

    /// Like `unfold`, with the secrets' values filled in.
    pub fn reveal(&mut self, text: &str) -> String {
        let unfolded = self.unfold(text);
        if !self.has_holes(&unfolded) {
            return unfolded;
        }
        self.replace_holes(&unfolded, |hole| match &hole.origin {
            Origin::Secret { value, .. } => Some(value.clone()),
            _ => None,
        })
    }

    /// The text, if all of it can be worked out.
    pub fn known(&mut self, text: &str) -> Option<String> {
        Some(self.reveal(text)).filter(|text| !self.has_holes(text))
    }

    /// Like `known`, for comparisons, where a variable that isn't set is empty.
    pub fn known_or_empty(&mut self, text: &str) -> Option<String> {
        let text = self.replace_holes(text, |hole| {
            (hole.origin == Origin::Unset).then(String::new)
        });
        self.known(&text)
    }

    /// The text for a message, with each hole called by its source.
    pub fn display(&self, text: &str) -> String {
        // A source can name an earlier hole, but one level is as much as a reader needs.
        let shown = self.replace_holes(text, |hole| {
            Some(self.replace_holes(&hole.source, |_| Some("…".into())))
        });
        if shown.as_bytes().contains(&HOLE_LEAD_BYTE) {
            to_name(&zsh::unshield(&shown))
                .to_string_lossy()
                .into_owned()
        } else {
            shown
        }
    }

    fn work_out(&mut self, hole: &Hole) -> Option<String> {
        let text = match (&hole.origin, &hole.compute) {
            (Origin::Listing, _) if self.effort == Effort::NoListings => return None,
            (Origin::File(path), _) if self.effort == Effort::SecretsOnly => {
                let text = self.may_hold_secrets(path).then(|| self.text_on_disk(path));
                return Some(text.flatten().unwrap_or_default());
            }
            // It only marks the text beside it.
            (Origin::Patch(_) | Origin::Searched(_), _) => return Some(String::new()),
            (origin, Some(compute)) => {
                if *origin == Origin::Listing {
                    self.files.has_listed.set(true);
                }
                compute(self)?
            }
            (Origin::File(path), _) => return self.text_on_disk(path),
            _ => return None,
        };
        Some(self.unfold(&text))
    }

    fn text_on_disk(&mut self, path: &Path) -> Option<String> {
        let text = self.files.text_on_disk(path)?;
        Some(self.with_secrets_as_holes(path, text))
    }
}
