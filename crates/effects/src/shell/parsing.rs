//! The ways into the bash parser, which has few limits of its own.
//!
//! It recurses once for each bracket, builds a list one level deeper for each command, takes cubic time on some
//! words and exponential time on some substitutions, and can't be interrupted. Counting a few characters shows that
//! ordinary text is safe from all that. Other text is parsed on a thread that can be left behind.

use std::borrow::Cow;
use std::sync::mpsc;

use rable::{Node, NodeKind};

use crate::limits;
use crate::shell::Shell;
use crate::shell::lexer::Lexer;
use crate::shell::scope::Flow;
use crate::shell::zsh;

const SYNTAX_ERROR_RETRIES: usize = 200;
/// Text within these three bounds is parsed in a moment, on the caller's stack.
const FEW_MARKS: usize = 500;
const FEW_SUBSTITUTIONS: usize = 16;
const LITTLE_SEARCHING: usize = 1 << 31;
/// Only the pages that are used take memory.
const STACK_BYTES: usize = 256 << 20;

/// Counts that bound the parser's work from above.
#[derive(Clone, Copy, Default)]
struct Weight {
    marks: usize,
    substitutions: usize,
    braces: usize,
    /// Of parentheses, which take the most stack.
    depth: usize,
}

impl Weight {
    fn of(text: &str) -> Self {
        let (mut weight, mut previous, mut depth) = (Self::default(), 0, 0_usize);
        for byte in text.bytes() {
            if matches!(byte, b'(' | b'{' | b'!' | b'`' | b';' | b'&' | b'|' | b'\n') {
                weight.marks += 1;
                weight.braces += usize::from(byte == b'{');
                weight.substitutions += usize::from(matches!(
                    (previous, byte),
                    (_, b'`') | (b'$' | b'<' | b'>' | b'(', b'(')
                ));
            }
            depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
            (weight.depth, previous) = (weight.depth.max(depth), byte);
        }
        weight
    }

    fn is_light(&self, bytes: usize) -> bool {
        let searching = bytes.saturating_pow(2).saturating_mul(self.braces + 1);
        self.marks <= FEW_MARKS
            && self.substitutions <= FEW_SUBSTITUTIONS
            && searching <= LITTLE_SEARCHING
    }
}

impl Shell<'_> {
    /// Simulates the lines before a syntax error as bash runs them, and salvages the rest. Fails with a limit's name.
    pub(super) fn run_script(&mut self, text: &str) -> Result<(), String> {
        let whole = self.as_bash(text);
        let mut valid: &str = &whole;
        for _ in 0..SYNTAX_ERROR_RETRIES {
            let Err(error) = self.with_parsed(valid, Self::run_commands)? else {
                return match &whole[valid.len()..] {
                    "" => Ok(()),
                    _ if self.scopes().all(|scope| scope.flow != Flow::Running) => Ok(()),
                    rest => self.run_unparsed(rest),
                };
            };
            // An unclosed construct is reported at the end of the text, so each try is at least one line shorter.
            let line_ends = valid
                .trim_end()
                .match_indices('\n')
                .take(error.line().saturating_sub(1));
            valid = &valid[..line_ends.last().map_or(0, |(end, _)| end)];
        }
        self.run_unparsed(&whole)
    }

    /// Simulates `text` and says so, unless the parser refuses it.
    pub(super) fn run_if_valid(&mut self, text: &str) -> bool {
        matches!(self.with_parsed(text, Self::run_commands), Ok(Ok(())))
    }

    pub(super) fn is_valid(&mut self, text: &str) -> bool {
        matches!(self.with_parsed(text, |_, _| ()), Ok(Ok(())))
    }

    fn run_commands(&mut self, commands: Vec<Node>) {
        self.descend(|shell| commands.iter().for_each(|command| shell.run(command)));
    }

    fn as_bash<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.scope.options.is_zsh && text.len() <= limits::COMMAND_BYTES {
            zsh::translate(text).into()
        } else {
            text.into()
        }
    }

    /// Hands `expand` the words of text that the parser leaves whole, such as a default value or an array's elements.
    pub(super) fn with_words<R>(
        &mut self,
        text: &str,
        expand: impl FnOnce(&mut Self, &[Node]) -> R,
    ) -> Option<R> {
        let command = format!(": {text}");
        let outcome = self.with_parsed(&self.as_bash(&command), |shell, commands| {
            match commands.as_slice() {
                [
                    Node {
                        kind:
                            NodeKind::Command {
                                words, redirects, ..
                            },
                        ..
                    },
                ] if redirects.is_empty() => Some(expand(shell, words.get(1..)?)),
                _ => None,
            }
        });
        outcome.map_err(|limit| self.give_up(&limit)).ok()?.ok()?
    }

    /// A deep tree needs a deep stack to be cloned and dropped too, so it is lent and not returned.
    fn with_parsed<R>(
        &mut self,
        text: &str,
        simulate: impl FnOnce(&mut Self, Vec<Node>) -> R,
    ) -> Result<rable::Result<R>, String> {
        let weight = Weight::of(text);
        if text.len() > limits::COMMAND_BYTES {
            return Err(format!("{} MiB for a command", limits::COMMAND_BYTES >> 20));
        }
        // Only text that looks too heavy is worth the pass that leaves out what is quoted.
        let code = if weight.marks > limits::MARKS || weight.depth > gateward_code::MAX_NESTING {
            Weight::of(&Lexer::code_of(text))
        } else {
            weight
        };
        if code.marks > limits::MARKS {
            return Err(format!(
                "{} lines, operators and opening brackets",
                limits::MARKS
            ));
        } else if code.depth > gateward_code::MAX_NESTING {
            return Err(limits::nesting());
        } else if !self.spend(text.len()) {
            return Err(limits::handled_bytes());
        }
        let parsed = if weight.is_light(text.len()) {
            rable::parse(text, true)
        } else {
            self.parse_aside(text)?
        };
        match parsed {
            Err(error) if error.message().contains("depth") => Err(limits::nesting()),
            Err(error) => Ok(Err(error)),
            Ok(commands) if weight.marks <= FEW_MARKS || self.has_deep_stack => {
                Ok(Ok(simulate(self, commands)))
            }
            Ok(commands) => {
                self.has_deep_stack = true;
                let result = with_deep_stack(|| simulate(self, commands));
                (self.has_deep_stack, self.holds_deep_trees) = (false, true);
                Ok(Ok(result))
            }
        }
    }

    fn parse_aside(&mut self, text: &str) -> Result<rable::Result<Vec<Node>>, String> {
        let (text, (sender, receiver)) = (text.to_owned(), mpsc::channel());
        // A tree that nobody waits for any longer is dropped here, on the deep stack.
        let parse = move || with_deep_stack(|| drop(sender.send(rable::parse(&text, true))));
        self.local_world
            .run_with_deadline(Box::new(parse))
            .map_err(|limit| limit.to_string())?;
        receiver.try_recv().map_err(|_| "memory".into())
    }
}

pub fn with_deep_stack<R>(work: impl FnOnce() -> R) -> R {
    stacker::grow(STACK_BYTES, work)
}
