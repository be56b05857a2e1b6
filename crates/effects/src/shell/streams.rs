//! Standard input and output: pipes, redirects, and what reaches the model.

use std::path::PathBuf;

use gateward_model::{EffectKind, Manner};
use rable::{Node, NodeKind};

use crate::shell::Shell;
use crate::shell::holes::{Effort, Origin};
use crate::shell::overlay::Emptied;
use crate::shell::scope::Status;
use crate::{FileKind, limits};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sink {
    /// The tool's result, which the model reads.
    #[default]
    Model,
    Nowhere,
    Buffer(usize),
}

#[derive(Default)]
pub struct Streams {
    /// `None` when nothing in the call feeds it.
    pub stdin: Option<String>,
    pub stdout: Sink,
    stderr: Sink,
    buffers: Vec<Buffer>,
    /// Counts the prints, which tells whether a program has described its output.
    pub prints: usize,
}

struct Buffer {
    text: String,
    /// How many conditions were open when this was opened. What is printed under more may or may not be there.
    branch_depth: usize,
    file: Option<PathBuf>,
}

/// A file that a redirect has opened for writing.
struct Opened {
    path: PathBuf,
    manner: Manner,
    /// What stood there before the shell emptied it.
    before: Option<Emptied>,
    /// Its folder is missing, unless an earlier program has made it.
    may_fail: bool,
}

impl Shell<'_> {
    pub fn stdin(&mut self) -> String {
        let is_affordable = self.spend(self.streams.stdin.as_ref().map_or(0, String::len));
        match &self.streams.stdin {
            Some(text) if is_affordable => text.clone(),
            _ => self.unknown("standard input"),
        }
    }

    pub fn print(&mut self, text: &str) {
        self.streams.prints += 1;
        let sink = self.streams.stdout;
        match sink {
            _ if !self.spend(text.len()) => {}
            Sink::Nowhere => {}
            Sink::Model => self.show(text),
            Sink::Buffer(index) => {
                let is_sure = self.streams.buffers[index].branch_depth >= self.branches.depth();
                let text = if is_sure {
                    text
                } else {
                    &self.output_hole(Origin::Excerpt, text, None)
                };
                self.streams.buffers[index].text += text;
                if self.streams.buffers[index].text.len() > limits::TEXT_BYTES {
                    self.give_up(&format!("{} MiB of output", limits::TEXT_BYTES >> 20));
                }
            }
        }
    }

    /// Prints something unknown that may be made from standard input and from the files that `arguments` name.
    pub fn print_unknown(&mut self, arguments: &[String]) {
        self.streams.prints += 1;
        if self.is_captured() {
            let named = arguments
                .iter()
                .map(|argument| crate::shell::paths::normalized(&self.scope.cwd.join(argument)));
            // A file that a redirect has just emptied holds nothing for the program to read.
            let given = named
                .filter_map(|path| self.files.entry(&path).holds().map(PathBuf::from))
                .collect();
            // Only the holes say where the input came from, and a loop that reads lines would copy the rest each round.
            let input = self
                .streams
                .stdin
                .as_deref()
                .filter(|input| self.has_holes(input))
                .unwrap_or_default();
            let input: String = input
                .chars()
                .filter(|&letter| self.hole_at(letter).is_some())
                .collect();
            let hole = self.output_hole(Origin::Output(given), &input, None);
            self.print(&hole);
        }
    }

    /// Whether the output goes to another command or to a file.
    pub fn is_captured(&self) -> bool {
        matches!(self.streams.stdout, Sink::Buffer(_))
    }

    /// The file that the output is redirected to.
    pub fn output_file(&self) -> Option<PathBuf> {
        let Sink::Buffer(index) = self.streams.stdout else {
            return None;
        };
        self.streams.buffers[index].file.clone()
    }

    /// What `simulate` prints.
    pub fn capture(&mut self, simulate: impl FnOnce(&mut Self)) -> String {
        let buffer = self.open_buffer(None);
        let stdout = std::mem::replace(&mut self.streams.stdout, buffer);
        simulate(self);
        self.streams.stdout = stdout;
        self.close_buffer()
    }

    pub fn with_stdin<R>(
        &mut self,
        input: Option<String>,
        simulate: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let stdin = std::mem::replace(&mut self.streams.stdin, input);
        let result = simulate(self);
        self.streams.stdin = stdin;
        result
    }

    /// Simulates with the redirects in force, unless one of them fails.
    pub fn redirected(&mut self, redirects: &[Node], simulate: impl FnOnce(&mut Self)) {
        if redirects.is_empty() {
            return simulate(self);
        }
        let (stdout, stderr, quote) =
            (self.streams.stdout, self.streams.stderr, self.quote.clone());
        let (mut input, mut opened) = (None, Vec::new());
        let works = redirects
            .iter()
            .all(|redirect| self.redirect(redirect, &mut input, &mut opened));
        let may_fail = opened.iter().any(|file| file.may_fail);
        let run = |shell: &mut Self| {
            if !works {
                shell.scope.status = Status::Failure;
            } else if input.is_some() {
                shell.with_stdin(input, simulate);
            } else {
                simulate(shell);
            }
            (shell.streams.stdout, shell.streams.stderr, shell.quote) = (stdout, stderr, quote);
            opened.iter().rev().for_each(|file| shell.close_file(file));
        };
        if may_fail {
            self.may_not_start(run);
        } else {
            run(self);
        }
    }

    fn close_file(&mut self, file: &Opened) {
        let text = self.close_buffer();
        self.in_each_state(|shell| {
            if let Some(before) = &file.before {
                shell.files.put_back(&file.path, before.clone());
            }
            shell.step(|shell| {
                shell.write(&file.path, &text, file.manner);
                Status::Success
            });
        });
    }

    /// Reports the files whose content leaves the machine with `text`.
    pub fn upload(&mut self, text: &str) {
        self.report_uploaded_secret(text);
        for index in self.ancestry(text, |_| true) {
            if let Origin::File(path) = self.holes[index].origin.clone() {
                for path in self.secrets_below(&path, true).into_iter().chain([path]) {
                    self.emit(EffectKind::Upload { path });
                }
            }
        }
    }

    fn show(&mut self, text: &str) {
        if !self.has_holes(text) {
            return;
        }
        let sources = |shell: &Self, text: &str| -> Vec<Origin> {
            let indices = shell.ancestry(text, |hole| hole.origin == Origin::Excerpt);
            indices
                .into_iter()
                .map(|index| shell.holes[index].origin.clone())
                .collect()
        };
        let mut shown = sources(self, text);
        let is_sensitive = |origin: &Origin| match origin {
            Origin::File(path) => self.may_hold_secrets(path),
            other => matches!(other, Origin::Secret { .. }),
        };
        if shown.iter().any(is_sensitive) {
            // Only now is it worth finding out what the filters let through.
            shown.retain(|origin| !matches!(origin, Origin::Secret { .. }));
            self.with_effort(Effort::SecretsOnly, |shell| {
                let unfolded = shell.unfold(text);
                // A filter that can't be worked out may print all that went into it.
                let indices = shell.ancestry(&unfolded, |hole| hole.origin == Origin::Excerpt);
                let inputs = indices
                    .into_iter()
                    .map(|index| &shell.holes[index])
                    .filter(|hole| hole.origin == Origin::Excerpt);
                let inputs: String = inputs.map(|hole| &*hole.made_from).collect();
                let all = unfolded + &shell.unfold(&inputs);
                shown.extend(
                    shell
                        .holes_in(&all)
                        .map(|hole| hole.origin.clone())
                        .filter(|origin| matches!(origin, Origin::Secret { .. })),
                );
            });
        }
        for origin in shown {
            match origin {
                Origin::File(path) => self.emit(EffectKind::Show { path }),
                Origin::Patch(patch) => self.emit(EffectKind::ShowPatch(patch)),
                Origin::Secret { name, from, .. } => {
                    self.emit(EffectKind::ShowSecret { name, from })
                }
                _ => {}
            }
        }
    }

    /// Applies one redirect, and says whether it works.
    fn redirect(
        &mut self,
        redirect: &Node,
        input: &mut Option<String>,
        opened: &mut Vec<Opened>,
    ) -> bool {
        let (operator, target, descriptor) = match &redirect.kind {
            NodeKind::HereDoc {
                content, quoted, ..
            } => {
                *input = Some(if *quoted {
                    content.clone()
                } else {
                    self.expand_heredoc(content)
                });
                return true;
            }
            NodeKind::Redirect { op, target, fd, .. } => (op.as_str(), target, *fd),
            _ => return true,
        };
        if operator == "<<<" {
            *input = Some(self.expand_text(target) + "\n");
            return true;
        }
        let words = self.expand_words(std::slice::from_ref(&**target), true);
        let [target] = words.as_slice() else {
            return false;
        };
        let sink = match (operator, target.as_str()) {
            ("<", _) => {
                *input = Some(self.read_argument(target));
                return true;
            }
            ("<&" | "<>", _) => return true,
            (">&-", _) | (_, "/dev/null") => Sink::Nowhere,
            (">&", "1") | (_, "/dev/stdout") => self.streams.stdout,
            (">&", "2") | (_, "/dev/stderr") => self.streams.stderr,
            (">&", number) if number.parse::<u32>().is_ok() => Sink::Nowhere,
            _ => match self.open_for_writing(target, operator) {
                Some(file) => {
                    let buffer = self.open_buffer(Some(file.path.clone()));
                    opened.push(file);
                    buffer
                }
                None => return false,
            },
        };
        if descriptor <= 1 {
            self.streams.stdout = sink;
        }
        if descriptor == 2 || operator.starts_with('&') {
            self.streams.stderr = sink;
        }
        true
    }

    fn open_for_writing(&mut self, target: &str, operator: &str) -> Option<Opened> {
        let path = self.path(target);
        let manner = if operator.ends_with(">>") {
            Manner::Append
        } else {
            Manner::Overwrite
        };
        let kind = self.files.kind(&path);
        let is_protected =
            self.scope.options.no_clobber && operator == ">" && kind == Some(FileKind::File);
        if target.is_empty() || is_protected || kind == Some(FileKind::Folder) {
            return None;
        }
        let may_fail = self.lacks_folder(&path);
        // Nothing stands in a missing folder, so there is nothing to empty.
        let before =
            (manner == Manner::Overwrite && !may_fail).then(|| self.files.empty_for_now(&path));
        Some(Opened {
            path,
            manner,
            before,
            may_fail,
        })
    }

    fn open_buffer(&mut self, file: Option<PathBuf>) -> Sink {
        self.streams.buffers.push(Buffer {
            text: String::new(),
            branch_depth: self.branches.depth(),
            file,
        });
        Sink::Buffer(self.streams.buffers.len() - 1)
    }

    fn close_buffer(&mut self) -> String {
        self.streams
            .buffers
            .pop()
            .map(|buffer| buffer.text)
            .unwrap_or_default()
    }
}
