//! The ways into the bash parser, which has few limits of its own.
//!
//! It recurses once for each bracket, builds a list one level deeper for each command, takes cubic time on some
//! words and exponential time on some substitutions, and can't be interrupted. Counting a few characters shows that
//! ordinary text is safe from all that. Other text is parsed on a thread that can be left behind.

use std::sync::mpsc;

use rable::{Node, NodeKind};

use crate::limits;
use crate::shell::Shell;

const SYNTAX_ERROR_RETRIES: usize = 200;
/// Text within these three bounds is parsed in a moment, on the caller's stack.
const FEW_MARKS: usize = 500;
const FEW_SUBSTITUTIONS: usize = 16;
const LITTLE_SEARCHING: usize = 1 << 31;
/// Only the pages that are used take memory.
const STACK_BYTES: usize = 256 << 20;

/// Counts that bound the parser's work from above. Quoted text counts too, since only the parser can tell it.
#[derive(Default)]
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
    /// Simulates the commands that bash would run, which are those on the lines before a syntax error. Fails, with the
    /// limit's name, when they can't be told apart from the broken ones.
    pub fn run_script(&mut self, mut text: &str) -> Result<(), String> {
        for _ in 0..SYNTAX_ERROR_RETRIES {
            let simulate = |shell: &mut Self, commands: Vec<Node>| {
                shell.descend(|shell| commands.iter().for_each(|command| shell.run(command)));
            };
            let Err(error) = self.with_parsed(text, simulate)? else {
                return Ok(());
            };
            // An unclosed construct is reported at the end of the text, so each try is at least one line shorter.
            let line_ends = text
                .trim_end()
                .match_indices('\n')
                .take(error.line().saturating_sub(1));
            text = &text[..line_ends.last().map_or(0, |(end, _)| end)];
        }
        Err(format!(
            "{SYNTAX_ERROR_RETRIES} lines inside a construct that is never closed"
        ))
    }

    /// Hands `expand` the words of text that the parser leaves whole, such as a default value or an array's elements.
    pub fn with_words<R>(
        &mut self,
        text: &str,
        expand: impl FnOnce(&mut Self, &[Node]) -> R,
    ) -> Option<R> {
        let outcome = self.with_parsed(&format!(": {text}"), |shell, commands| {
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
        } else if weight.marks > limits::MARKS {
            return Err(format!(
                "{} lines, operators and opening brackets",
                limits::MARKS
            ));
        } else if weight.depth > gateward_code::MAX_NESTING {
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
