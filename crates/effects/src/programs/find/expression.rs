//! The tests and actions of `find`. A test that can't be worked out counts as one that may pass.

use std::iter::Peekable;

use std::path::PathBuf;
use std::slice::Iter;

use gateward_model::FileMetadata;
use regex_lite::Regex;

use crate::expand::pattern;
use crate::overlay::Entry;
use crate::paths::base_name;
use crate::regex::{self, Dialect};
use crate::scope::Status;
use crate::shell::Shell;
use crate::{FileKind, limits};

/// Tests and options that take no argument and aren't worked out.
const BARE: &[&str] = &[
    "-readable",
    "-writable",
    "-executable",
    "-nouser",
    "-nogroup",
    "-quit",
];
const SETTINGS: &[&str] = &[
    "-d",
    "-xdev",
    "-mount",
    "-follow",
    "-noleaf",
    "-daystart",
    "-true",
    "-ignore_readdir_race",
];

#[derive(Debug, Clone)]
pub struct Visit {
    /// The path as find prints it.
    pub name: String,
    pub path: PathBuf,
    pub kind: FileKind,
    pub depth: usize,
}

pub enum Action {
    /// With what follows each name, or `None` for a format of the user's.
    Print(Option<char>),
    Delete,
    Run {
        command: Vec<String>,
        is_batched: bool,
    },
}

enum Term {
    All(Vec<Term>),
    Any(Vec<Term>),
    Not(Box<Term>),
    Fixed(Status),
    Glob {
        wanted: String,
        whole_path: bool,
        ignore_case: bool,
    },
    Regex {
        wanted: Regex,
        whole_path: bool,
    },
    Kind(String),
    Empty,
    /// The age by one of a file's times, in units of this many seconds, compared as in `+3`.
    Age(fn(&FileMetadata) -> i64, i64, String),
    Inode(String),
    Size(String),
    Depth(String),
    Prune,
    Act(usize),
}

pub struct Expression {
    root: Term,
    pub actions: Vec<Action>,
    min_depth: usize,
    pub max_depth: usize,
    /// No test narrows the matches by name, age or size.
    pub takes_everything: bool,
    ignores_prune: bool,
    is_too_deep: bool,
    dialect: Dialect,
}

#[derive(Default)]
pub struct Outcome {
    pub reached: Vec<usize>,
    pub is_pruned: bool,
}

type Words<'a> = Peekable<Iter<'a, String>>;

impl Expression {
    /// `None` for an expression that find refuses.
    pub fn parse(shell: &mut Shell, words: &[String]) -> Option<Self> {
        let mut parsed = Self {
            root: Term::Prune,
            actions: Vec::new(),
            min_depth: 0,
            max_depth: usize::MAX,
            takes_everything: true,
            ignores_prune: words.iter().any(|word| word == "-delete"),
            is_too_deep: false,
            dialect: Dialect::Basic,
        };
        let mut words = words.iter().peekable();
        let root = parsed.alternatives(&mut words, 0);
        if parsed.is_too_deep {
            shell.give_up(&limits::nesting());
        }
        let mut root = root?;
        if parsed.actions.is_empty() {
            root = Term::All(vec![root, parsed.action(Action::Print(Some('\n')))]);
        }
        words.next().is_none().then_some(Self { root, ..parsed })
    }

    pub fn evaluate(&self, shell: &Shell, visit: &Visit) -> Outcome {
        let mut outcome = Outcome::default();
        if visit.depth >= self.min_depth {
            self.root.evaluate(shell, visit, true, &mut outcome);
        }
        outcome.is_pruned &= !self.ignores_prune;
        outcome
    }

    fn alternatives(&mut self, words: &mut Words, depth: usize) -> Option<Term> {
        let mut alternatives = vec![Vec::new()];
        while let Some(word) = words.next_if(|word| *word != ")") {
            match word.as_str() {
                "-o" | "-or" => alternatives.push(Vec::new()),
                "-a" | "-and" | "," => {}
                _ => alternatives
                    .last_mut()?
                    .push(self.term(word, words, depth)?),
            }
        }
        Some(Term::Any(alternatives.into_iter().map(Term::All).collect()))
    }

    fn term(&mut self, word: &str, words: &mut Words, depth: usize) -> Option<Term> {
        if depth > limits::NESTING {
            self.is_too_deep = true;
            return None;
        }
        let term = match word {
            "!" | "-not" => Term::Not(Box::new(self.term(words.next()?, words, depth + 1)?)),
            "(" => {
                let inside = self.alternatives(words, depth + 1)?;
                words.next()?;
                inside
            }
            "-print" => self.action(Action::Print(Some('\n'))),
            "-print0" => self.action(Action::Print(Some('\0'))),
            "-ls" => self.action(Action::Print(None)),
            "-printf" => words.next().map(|_| self.action(Action::Print(None)))?,
            "-delete" => self.action(Action::Delete),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let mut command: Vec<String> = Vec::new();
                let is_batched = loop {
                    match words.next()?.as_str() {
                        ";" => break false,
                        "+" if command.last().is_some_and(|last| last == "{}") => break true,
                        word => command.push(word.into()),
                    }
                };
                self.action(Action::Run {
                    command,
                    is_batched,
                })
            }
            "-prune" => Term::Prune,
            "-false" => Term::Fixed(Status::Failure),
            "-empty" => Term::Empty,
            // With a number it is BSD's test, and without one it sets the order of the walk.
            "-depth" => match words.next_if(|next| compare(0, next).is_some()) {
                Some(wanted) => Term::Depth(wanted.clone()),
                None => {
                    self.ignores_prune = true;
                    Term::Fixed(Status::Success)
                }
            },
            _ if SETTINGS.contains(&word) => Term::Fixed(Status::Success),
            _ if BARE.contains(&word) => Term::Fixed(Status::Either),
            _ if word.starts_with('-') => self.test(word, words.next()?),
            _ => return None,
        };
        self.takes_everything &= !matches!(
            term,
            Term::Glob { .. }
                | Term::Regex { .. }
                | Term::Empty
                | Term::Inode(_)
                | Term::Age(..)
                | Term::Size(_)
        );
        Some(term)
    }

    fn test(&mut self, name: &str, value: &str) -> Term {
        let ignore_case = name.starts_with("-i");
        let unit = if name.ends_with("min") { 60 } else { 86_400 };
        let as_regex = |source: &str, dialect: Dialect, whole_path: bool| {
            regex::compile(source, dialect, ignore_case || !whole_path).map_or(
                Term::Fixed(Status::Either),
                |wanted| Term::Regex { wanted, whole_path },
            )
        };
        match name {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                let wanted = if ignore_case {
                    value.to_lowercase()
                } else {
                    value.into()
                };
                return Term::Glob {
                    wanted,
                    whole_path: !matches!(name, "-name" | "-iname"),
                    ignore_case,
                };
            }
            "-regex" | "-iregex" => {
                // In find's default syntax `+` and `?` are special without a backslash.
                let source = if self.dialect == Dialect::Basic {
                    value.replace('+', r"\+").replace('?', r"\?")
                } else {
                    value.into()
                };
                return as_regex(
                    &format!("^(?:{})$", regex::translate(&source, self.dialect)),
                    Dialect::Extended,
                    true,
                );
            }
            // Not find's own: it carries fd's pattern.
            "-nameregex" => return as_regex(value, Dialect::Extended, false),
            "-type" => return Term::Kind(value.into()),
            "-mtime" | "-mmin" => return Term::Age(|file| file.since_modified, unit, value.into()),
            "-atime" | "-amin" => return Term::Age(|file| file.since_accessed, unit, value.into()),
            "-ctime" | "-cmin" => return Term::Age(|file| file.since_changed, unit, value.into()),
            "-inum" => return Term::Inode(value.into()),
            "-size" => return Term::Size(value.into()),
            "-mindepth" => self.min_depth = value.parse().unwrap_or(0),
            "-maxdepth" => self.max_depth = value.parse().unwrap_or(usize::MAX),
            "-regextype" => {
                self.dialect = if value.contains("extended") || value.contains("egrep") {
                    Dialect::Extended
                } else {
                    Dialect::Basic
                }
            }
            _ => {
                self.takes_everything = false;
                return Term::Fixed(Status::Either);
            }
        }
        Term::Fixed(Status::Success)
    }

    fn action(&mut self, action: Action) -> Term {
        self.actions.push(action);
        Term::Act(self.actions.len() - 1)
    }
}

impl Term {
    /// `is_sure` says whether find certainly gets as far as this term.
    fn evaluate(
        &self,
        shell: &Shell,
        visit: &Visit,
        is_sure: bool,
        outcome: &mut Outcome,
    ) -> Status {
        let subject = |whole_path: bool| {
            if whole_path {
                &visit.name
            } else {
                base_name(&visit.name)
            }
        };
        let metadata = || match shell.files.entry(&visit.path) {
            Entry::Disk {
                origin,
                is_copy: false,
            } => shell.world().metadata(&origin).known().ok()?,
            _ => None,
        };
        match self {
            Self::All(terms) => terms
                .iter()
                .fold(Status::Success, |so_far, term| match so_far {
                    Status::Failure => so_far,
                    _ => so_far.and(term.evaluate(
                        shell,
                        visit,
                        is_sure && so_far == Status::Success,
                        outcome,
                    )),
                }),
            Self::Any(terms) => terms
                .iter()
                .fold(Status::Failure, |so_far, term| match so_far {
                    Status::Success => so_far,
                    _ => so_far.or(term.evaluate(
                        shell,
                        visit,
                        is_sure && so_far == Status::Failure,
                        outcome,
                    )),
                }),
            Self::Not(term) => term.evaluate(shell, visit, is_sure, outcome).negated(),
            Self::Fixed(status) => *status,
            Self::Glob { wanted, .. } if shell.has_holes(wanted) => Status::Either,
            Self::Glob {
                wanted,
                whole_path,
                ignore_case: true,
            } => pattern::matches(wanted, &subject(*whole_path).to_lowercase()).into(),
            Self::Glob {
                wanted, whole_path, ..
            } => pattern::matches(wanted, subject(*whole_path)).into(),
            Self::Regex { wanted, whole_path } => wanted.is_match(subject(*whole_path)).into(),
            Self::Kind(letters) => match visit.kind {
                FileKind::File => letters.contains('f').into(),
                FileKind::Folder => letters.contains('d').into(),
                FileKind::Link(_) => letters.contains('l').into(),
                _ => letters.contains(['b', 'c', 'p', 's']).into(),
            },
            Self::Empty if visit.kind == FileKind::Folder => {
                shell.files.is_empty(&visit.path).into()
            }
            Self::Empty => metadata().map(|file| file.size == 0).into(),
            Self::Age(age, unit, wanted) => metadata()
                .and_then(|file| compare(age(&file) / unit, wanted))
                .into(),
            Self::Inode(wanted) => metadata()
                .and_then(|file| compare(file.inode as i64, wanted))
                .into(),
            Self::Depth(wanted) => compare(visit.depth as i64, wanted).into(),
            Self::Size(wanted) => {
                let units = [('c', 1), ('k', 1 << 10), ('M', 1 << 20), ('G', 1 << 30)];
                let unit = units
                    .into_iter()
                    .find(|(letter, _)| wanted.ends_with(*letter))
                    .map_or(512, |(_, unit)| unit);
                let number = wanted.trim_end_matches(char::is_alphabetic);
                metadata()
                    .and_then(|file| compare(file.size.div_ceil(unit) as i64, number))
                    .into()
            }
            Self::Prune => {
                outcome.is_pruned |= is_sure;
                Status::Success
            }
            Self::Act(action) => {
                outcome.reached.push(*action);
                Status::Either
            }
        }
    }
}

fn compare(actual: i64, wanted: &str) -> Option<bool> {
    let number: i64 = wanted.trim_start_matches(['+', '-']).parse().ok()?;
    Some(match wanted.chars().next()? {
        '+' => actual > number,
        '-' => actual < number,
        _ => actual == number,
    })
}
