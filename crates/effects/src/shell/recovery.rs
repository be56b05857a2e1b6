//! Text that the parser refuses.
//!
//! The real shell may read what the parser can't, so the text is cut into simple commands, and each of those may or may
//! not run: what it destroys counts, and what it saves doesn't.

use crate::limits;
use crate::shell::Shell;
use crate::shell::lexer::{Kind, Lexer, OPENERS, Part, Token};

/// Words that stand before a command or end a construct, in bash, zsh or fish.
const KEYWORDS: &[&str] = &[
    "}", "fi", "done", "esac", "end", "and", "or", "not", "begin", "always", "coproc", "function",
];
/// What follows one of these, up to a parenthesis, is no command.
const HEADERS: &[&str] = &["for", "foreach", "select", "case", "repeat"];
const UNCLOSED_MARKS: usize = 16;
const FRAGMENTS: usize = 2000;

impl Shell<'_> {
    /// Fails with the name of a limit.
    pub(super) fn run_unparsed(&mut self, text: &str) -> Result<(), String> {
        let text = without_unclosed_marks(text)
            .ok_or_else(|| format!("{UNCLOSED_MARKS} quotes and brackets that are never closed"))?;
        let mut fragments = Vec::new();
        self.cut(&text, 0, &mut fragments);
        if fragments.len() > FRAGMENTS {
            return Err(format!("{FRAGMENTS} commands after a syntax error"));
        }
        for fragment in fragments {
            self.perhaps(|shell| shell.run_fragment(&fragment));
        }
        Ok(())
    }

    fn run_fragment(&mut self, fragment: &str) {
        if self.run_if_valid(fragment) {
            return;
        }
        // The words alone still say which program runs, and what can't be read among them could be anything.
        let mut lexer = Lexer::new(fragment);
        let mut words = Vec::new();
        while let Some(token) = lexer.next(false) {
            if token.kind == Kind::Word {
                let expanded =
                    self.with_words(token.text, |shell, it| shell.expand_words(it, true));
                words.extend(expanded.unwrap_or_else(|| vec![self.unknown(token.text)]));
            } else if !token.is_redirect() {
                self.run_words(fragment, &std::mem::take(&mut words));
            }
        }
        self.run_words(fragment, &words);
    }

    fn run_words(&mut self, fragment: &str, words: &[String]) {
        self.quote = fragment.trim().into();
        self.scope.status = self.run_program(words);
    }

    /// Adds the pipelines in `text` to `fragments`, each with its heredocs.
    fn cut(&mut self, text: &str, depth: usize, fragments: &mut Vec<String>) {
        let mut lexer = Lexer::new(text);
        let (mut line, mut current) = (Vec::new(), String::new());
        let mut in_header = false;
        while let Some(token) = lexer.next(current.is_empty()) {
            let is_keyword = OPENERS.contains(&token.text) || KEYWORDS.contains(&token.text);
            let ends_command = match token.kind {
                Kind::Word => {
                    matches!(token.text, "{" | "}" | "]]")
                        || token.text.ends_with("()")
                        || (in_header && token.text.ends_with(')'))
                }
                Kind::Operator => !token.is_redirect() && token.text != "|",
                Kind::Newline => true,
            };
            if ends_command {
                line.push(std::mem::take(&mut current));
                in_header = false;
            } else if !(current.is_empty() && (is_keyword || token.text == "|")) {
                in_header |= current.is_empty() && HEADERS.contains(&token.text);
                current += token.lead;
                current += &self.without_groups(&token, depth, fragments);
            }
            if token.kind == Kind::Newline {
                finish_line(&mut line, token.text, fragments);
            }
        }
        line.push(current);
        finish_line(&mut line, "", fragments);
    }

    /// In other shells parentheses narrow a glob, list alternatives, or hold a command whose output takes their place.
    fn without_groups(
        &mut self,
        word: &Token,
        depth: usize,
        fragments: &mut Vec<String>,
    ) -> String {
        let (mut result, mut from) = (String::new(), 0);
        for (part, range) in &word.parts {
            let (before, whole) = (&word.text[..range.start], &word.text[range.clone()]);
            let inside = whole
                .split_once('(')
                .and_then(|(_, it)| it.strip_suffix(')'));
            let is_plain = match part {
                Part::Group => before.ends_with('='),
                Part::Substitution => self.is_valid(&format!(": {whole}")),
                Part::Parameter | Part::NumberRange => true,
            };
            if is_plain {
                continue;
            }
            result += &word.text[from..range.start];
            from = range.end;
            let is_qualifier = *part == Part::Group
                && from == word.text.len()
                && before.contains(['*', '?'])
                && !whole.contains('|');
            if !is_qualifier {
                result += &self.unknown(whole);
            }
            if let Some(inside) = inside
                && depth < limits::NESTING
                && self.spend(inside.len())
            {
                self.cut(inside, depth + 1, fragments);
            }
        }
        result + &word.text[from..]
    }
}

fn finish_line(line: &mut Vec<String>, heredocs: &str, fragments: &mut Vec<String>) {
    for command in line.drain(..).filter(|command| !command.is_empty()) {
        let command = command.trim_end_matches(['|', '<', '>', ' ']);
        let bodies = if command.contains("<<") { heredocs } else { "" };
        fragments.push(format!("{command}{bodies}"));
    }
}

/// Takes out each quote and bracket that is never closed, so that what follows it is read as code.
fn without_unclosed_marks(text: &str) -> Option<String> {
    let mut text = text.to_owned();
    for _ in 0..=UNCLOSED_MARKS {
        let mut lexer = Lexer::new(&text);
        while lexer.next(false).is_some() {}
        let Some(at) = lexer.unclosed else {
            return Some(text);
        };
        let starts_command = text[at..].starts_with(['(', '`']);
        let stand_in = if starts_command { "$_;" } else { "" };
        text.replace_range(at..=at, stand_in);
    }
    None
}
