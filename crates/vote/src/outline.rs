//! Source code as a list of statements, nested by their indentation.
//!
//! The reviewers' questions about tests and guards are the same in every language, and a patch may show only a few
//! lines of a file. Brackets and indentation answer them without a grammar.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use crate::source_text::{
    Family, blank, defined_name, indentation, is_name_letter, leading_name, words,
};
use crate::words::listed;

/// Stands for each byte inside a string.
const FILLER: u8 = b'~';
/// A statement that is nested deeper than this belongs to the one at this depth.
const MAX_DEPTH: usize = 40;
/// Of a longer statement, such as minified code or a table of data, only the start is kept.
const MAX_STATEMENT_BYTES: usize = 64 << 10;
const CONTROL_WORDS: &str = "if else elif elsif elseif unless for foreach while switch match case when try catch except \
                             rescue finally with using do begin return throw raise await new assert expect defer go";

#[derive(Debug, Clone, Default)]
pub(crate) struct Outline {
    pub statements: Vec<Statement>,
    /// Each line of a comment, with its number.
    pub comments: Vec<(u32, String)>,
    /// The indices of the changed statements that the other side of the change lacks.
    missing: OnceLock<Vec<usize>>,
    /// The heads of functions by their names, found when first needed.
    functions: OnceLock<HashMap<String, Vec<usize>>>,
}

/// A simple statement, or the head of a block.
#[derive(Debug, Clone, Default)]
pub(crate) struct Statement {
    pub index: usize,
    pub line: u32,
    pub last_line: u32,
    /// On one line, without comments.
    pub code: String,
    /// The same bytes, with each string's content hidden.
    pub bare: String,
    /// The change touches one of its lines.
    pub is_changed: bool,
    indent: usize,
    parent: Option<usize>,
    /// The index after the last statement inside it.
    end: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Token<'a> {
    Name(&'a str),
    Number(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Mark(&'a str),
}

impl<'a> Token<'a> {
    pub fn text(self) -> &'a str {
        let (Self::Name(text) | Self::Number(text) | Self::Text(text) | Self::Mark(text)) = self;
        text
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Self::Number(_) | Self::Text(_))
    }
}

impl Outline {
    /// `changed` holds the ranges of changed lines, in order and counted from 0. An empty one is where the other side
    /// has more lines.
    pub fn new(family: Family, text: &str, changed: &[Range<usize>]) -> Self {
        let mut outline = Self::default();
        let (mut code, mut bare) = (text.as_bytes().to_vec(), text.as_bytes().to_vec());
        let mut lines = gateward_code::Lines::new(text);
        for quotation in family.quotations_in(text) {
            let span = quotation.span;
            if quotation.is_comment {
                let comment = text
                    .get(span.clone())
                    .unwrap_or_default()
                    .lines()
                    .map(str::to_owned);
                outline
                    .comments
                    .extend((lines.number_at(span.start)..).zip(comment));
                blank(&mut code[span.clone()]);
                blank(&mut bare[span]);
            } else {
                bare[span.clone()].fill(FILLER);
                (bare[span.start], bare[span.end - 1]) = (b'"', b'"');
            }
        }
        if let (Ok(code), Ok(bare)) = (str::from_utf8(&code), str::from_utf8(&bare)) {
            outline.split(family, code, bare);
        }
        outline.nest();
        for statement in &mut outline.statements {
            let next = changed.partition_point(|lines| lines.end < statement.line as usize);
            statement.is_changed = changed
                .get(next)
                .is_some_and(|lines| lines.start < statement.last_line as usize);
        }
        outline
    }

    fn split(&mut self, family: Family, code: &str, bare: &str) {
        let (mut offset, mut next_line, mut open_brackets) = (0, 1, 0_usize);
        for bare_line in bare.split('\n') {
            let (line, indent) = (next_line, indentation(bare_line));
            let bare_part = bare_line.trim_ascii();
            let part = code
                .get(offset + indent..offset + indent + bare_part.len())
                .unwrap_or_default();
            offset += bare_line.len() + 1;
            next_line += 1 + part.bytes().filter(|byte| *byte == b'\n').count() as u32;
            if part.is_empty() {
                continue;
            }
            match self.statements.last_mut() {
                Some(last)
                    if indent >= last.indent
                        && (open_brackets > 0 || continues(&last.bare, bare_part)) =>
                {
                    last.last_line = next_line - 1;
                    if last.bare.len() < MAX_STATEMENT_BYTES {
                        last.code.extend([" ", part]);
                        last.bare.extend([" ", bare_part]);
                    }
                }
                _ if part == "end"
                    || part.bytes().all(|byte| b"{})];,".contains(&byte)) && part != "}{" =>
                {
                    open_brackets = 0;
                    continue;
                }
                _ => {
                    open_brackets = 0;
                    let kept = part.floor_char_boundary(MAX_STATEMENT_BYTES);
                    self.statements.push(Statement {
                        index: self.statements.len(),
                        line,
                        last_line: next_line - 1,
                        code: part[..kept].into(),
                        bare: bare_part[..kept].into(),
                        indent,
                        ..Statement::default()
                    });
                }
            }
            for byte in bare_part.bytes() {
                match byte {
                    b'(' | b'[' | b'{' => open_brackets += 1,
                    b')' | b']' | b'}' => open_brackets = open_brackets.saturating_sub(1),
                    _ => {}
                }
            }
            if opens_block(family, bare_part) {
                open_brackets = 0;
            }
        }
    }

    fn nest(&mut self) {
        let (mut open, count) = (Vec::<usize>::new(), self.statements.len());
        for index in 0..count {
            let indent = self.statements[index].indent;
            while let Some(closed) = open.pop_if(|outer| self.statements[*outer].indent >= indent) {
                self.statements[closed].end = index;
            }
            self.statements[index].parent = open.last().copied();
            self.statements[index].end = index + 1;
            if open.len() < MAX_DEPTH {
                open.push(index);
            }
        }
        for index in open {
            self.statements[index].end = count;
        }
    }

    pub fn changed(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(|it| it.is_changed)
    }

    /// The changed statements that `other`, the other side of the change, lacks in any layout.
    pub fn missing_from<'a>(&'a self, other: &'a Self) -> Vec<&'a Statement> {
        let missing = self.missing.get_or_init(|| {
            let left = unmatched(self.changed(), other.changed(), |it| it.key());
            left.iter().map(|it| it.index).collect()
        });
        missing
            .iter()
            .map(|index| &self.statements[*index])
            .collect()
    }

    pub fn parent(&self, statement: &Statement) -> Option<&Statement> {
        self.statements.get(statement.parent?)
    }

    /// From the nearest outwards.
    pub fn ancestors<'a>(
        &'a self,
        statement: &Statement,
    ) -> impl Iterator<Item = &'a Statement> + use<'a> {
        std::iter::successors(self.parent(statement), |it| self.parent(it))
    }

    /// Everything inside the statement's block, at any depth.
    pub fn body(&self, statement: &Statement) -> &[Statement] {
        &self.statements[statement.index + 1..statement.end]
    }

    /// The statement and everything inside its block.
    pub fn whole(&self, statement: &Statement) -> &[Statement] {
        &self.statements[statement.index..statement.end]
    }

    pub fn children<'a>(&'a self, statement: &'a Statement) -> impl Iterator<Item = &'a Statement> {
        self.body(statement)
            .iter()
            .filter(|it| it.parent == Some(statement.index))
    }

    /// The later statements of the same block.
    pub fn following<'a>(
        &'a self,
        statement: &'a Statement,
    ) -> impl Iterator<Item = &'a Statement> {
        let next = |it: &&'a Statement| {
            self.statements
                .get(it.end)
                .filter(|next| next.parent == it.parent)
        };
        std::iter::successors(Some(statement), next).skip(1)
    }

    /// The decorators, annotations or attributes right above a definition.
    pub fn decorators(&self, statement: &Statement) -> impl Iterator<Item = &Statement> {
        let above = self.statements[..statement.index].iter().rev();
        above.take_while(|it| it.is_decorator() && it.end == it.index + 1)
    }

    /// The comments from the statement's first line to the end of its block.
    pub fn comments_in(&self, statement: &Statement) -> &[(u32, String)] {
        let last_line = self.statements[statement.end - 1].last_line;
        // A comment may be all that a block holds, or its last line.
        let last_line = last_line + 1;
        let start = self
            .comments
            .partition_point(|(line, _)| *line < statement.line);
        let end = self
            .comments
            .partition_point(|(line, _)| *line <= last_line);
        &self.comments[start..end]
    }

    pub fn functions_named(&self, name: &str) -> impl Iterator<Item = &Statement> + use<'_> {
        let functions = self.functions.get_or_init(|| {
            let mut functions = HashMap::<_, Vec<_>>::new();
            for head in &self.statements {
                if let Some(name) = head.function_name() {
                    functions
                        .entry(name.to_owned())
                        .or_default()
                        .push(head.index);
                }
            }
            functions
        });
        functions
            .get(name)
            .into_iter()
            .flatten()
            .map(|index| &self.statements[*index])
    }

    /// The nearest named function around the statement.
    pub fn function_around<'a>(
        &'a self,
        statement: &Statement,
    ) -> Option<(&'a str, &'a Statement)> {
        self.ancestors(statement)
            .find_map(|it| Some((it.function_name()?, it)))
    }

    /// Whether the statement is in one of Rust's tests, which share a file with their code.
    pub fn is_in_inline_test(&self, statement: &Statement) -> bool {
        let is_mark = |it: &Statement| it.bare.starts_with("#[") && it.has_word("test");
        let mut blocks = std::iter::once(statement).chain(self.ancestors(statement));
        is_mark(statement) || blocks.any(|it| self.decorators(it).any(is_mark))
    }
}

impl Statement {
    pub fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        let mut at = 0;
        std::iter::from_fn(move || {
            at += self.bare[at..].find(|letter: char| !letter.is_whitespace())?;
            let (rest, start) = (&self.bare[at..], at);
            let run = |belongs: fn(char) -> bool| {
                rest.find(|letter| !belongs(letter)).unwrap_or(rest.len())
            };
            let first = rest.chars().next()?;
            at += match first {
                '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
                '-' if rest.starts_with("->") => 2,
                '0'..='9' => number_length(rest),
                '=' | '!' | '<' | '>' | '&' | '|' => run(|letter| "=!<>&|".contains(letter)),
                _ if is_name_letter(first) => run(is_name_letter),
                _ => 1,
            };
            let text = self.code.get(start..at)?;
            Some(match first {
                '"' => Token::Text(text.trim_matches(['"', '\'', '`'])),
                '0'..='9' => Token::Number(text),
                _ if is_name_letter(first) => Token::Name(text),
                _ => Token::Mark(text),
            })
        })
    }

    /// What stays the same under a formatter.
    pub fn key(&self) -> Vec<Token<'_>> {
        let is_layout =
            |token: &Token| matches!(token, Token::Mark("(" | ")" | "{" | "}" | "," | ";" | "\\"));
        self.tokens().filter(|token| !is_layout(token)).collect()
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        words(&self.bare)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.bare.contains(word) && self.words().any(|own| own == word)
    }

    /// The keyword or name that it starts with, after the brace that closes the block before it.
    pub fn first_word(&self) -> &str {
        leading_name(self.bare.trim_start_matches(['}', ' ']))
    }

    pub fn is_condition(&self) -> bool {
        matches!(
            self.first_word(),
            "if" | "elif" | "elsif" | "elseif" | "unless"
        ) || (self.first_word() == "else" && self.has_word("if"))
    }

    pub fn is_handler(&self) -> bool {
        matches!(self.first_word(), "except" | "catch" | "rescue")
    }

    pub fn is_decorator(&self) -> bool {
        let is_annotation = self.bare.starts_with('@') && !self.bare.contains(" = ")
            || self.bare.starts_with('@') && self.bare.ends_with(')');
        (is_annotation && !self.bare.ends_with('{'))
            || self.bare.starts_with("#[")
            || (self.bare.starts_with('[') && self.bare.ends_with(']'))
    }

    pub fn is_import(&self) -> bool {
        matches!(
            self.first_word(),
            "import" | "from" | "use" | "require" | "require_relative"
        ) && !self.bare.starts_with("require.")
            || self.bare.contains("= require(")
    }

    /// Whether it does nothing, or gives back literals alone. A record's keys count as such.
    pub fn is_idle(&self) -> bool {
        const KEYWORDS: &str = "return pass continue next nil null None undefined true false True False Ok Promise resolve";
        let mut tokens = self.tokens().peekable();
        while let Some(token) = tokens.next() {
            if matches!(token, Token::Name(name) if !listed(KEYWORDS, name))
                && tokens.peek() != Some(&Token::Mark(":"))
            {
                return false;
            }
        }
        true
    }

    /// The names that stand right before a parenthesis.
    pub fn callees(&self) -> impl Iterator<Item = &str> {
        self.bare.match_indices('(').filter_map(|(at, _)| {
            let before = self.bare[..at].trim_end_matches(['!', '?']);
            let name = before.rsplit(|letter| !is_name_letter(letter)).next()?;
            (!name.is_empty()).then_some(name)
        })
    }

    /// The name of the function or method whose head this is.
    pub fn function_name(&self) -> Option<&str> {
        let has_body = self.end > self.index + 1
            || self.bare.ends_with(['{', '}'])
            || self.bare.contains("def ");
        if !has_body || listed(CONTROL_WORDS, self.first_word()) {
            return None;
        }
        let is_keyword = |word: &str| matches!(word, "def" | "fn" | "func" | "function");
        let head = self.bare.split('(').next().unwrap_or_default();
        if let Some((target, _)) = head.split_once(" = ") {
            let is_function = self.bare.contains("=>") || self.words().any(is_keyword);
            let target = target.split(':').next().unwrap_or_default();
            return if is_function {
                words(target).last()
            } else {
                None
            };
        }
        if self.first_word() == "func" {
            return defined_name(&self.bare);
        }
        if words(head).any(is_keyword) {
            return words(head)
                .skip_while(|word| !is_keyword(word))
                .skip(1)
                .find(|word| *word != "self");
        }
        let is_method = head.len() < self.bare.len()
            && !head.contains('.')
            && !self.bare.contains("=>")
            && !self.bare.contains("function")
            && !self.has_word("class")
            && !self.bare.ends_with(" do");
        if is_method { words(head).last() } else { None }
    }

    /// The part of the statement at these bytes.
    pub fn part(&self, span: Range<usize>) -> Self {
        let text = |text: &str| text.get(span.clone()).unwrap_or_default().to_owned();
        Self {
            code: text(&self.code),
            bare: text(&self.bare),
            ..*self
        }
    }

    /// What stands between the commas inside the bracket that opens at this byte.
    pub fn items(&self, bracket: usize) -> Vec<Self> {
        let (mut items, mut start, mut depth) = (Vec::new(), bracket + 1, 0_usize);
        for (at, byte) in self.bare.bytes().enumerate().skip(start) {
            let closes = matches!(byte, b')' | b']' | b'}');
            if depth == 0 && (closes || byte == b',') {
                if !self.bare[start..at].trim().is_empty() {
                    items.push(self.part(start..at));
                }
                if closes {
                    break;
                }
                start = at + 1;
            }
            depth = depth + usize::from(matches!(byte, b'(' | b'[' | b'{')) - usize::from(closes);
        }
        items
    }
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let belongs = |at: &usize| match bytes[*at] {
        b'.' => bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'-' => bytes[at - 1] == b'e',
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    1 + (1..bytes.len()).take_while(belongs).count()
}

fn continues(statement: &str, line: &str) -> bool {
    ["&&", "||", "\\", " +", " ="]
        .iter()
        .any(|end| statement.ends_with(end))
        || (["&&", "||", "? ", ": ", "."]
            .iter()
            .any(|start| line.starts_with(start))
            && !line.starts_with(".."))
}

/// Whether the line ends in the brace of a block, and not in that of a table or an object.
fn opens_block(family: Family, line: &str) -> bool {
    let Some(before) = line.strip_suffix('{') else {
        return false;
    };
    match family {
        Family::Python => false,
        Family::Go => before.ends_with([' ', ')']) && !before.ends_with(": "),
        _ => {
            let before = before.trim_end();
            let is_value = before.ends_with(['(', ',', '=', ':', '[', '?', ']', '$']);
            !is_value
                && !matches!(
                    before,
                    "" | "return" | "import" | "import type" | "export" | "const"
                )
        }
    }
}

/// Those of `these` that are left when each of `those` has claimed one with its key.
pub(crate) fn unmatched<T, K: std::hash::Hash + Eq>(
    these: impl IntoIterator<Item = T>,
    those: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut spare = HashMap::<K, usize>::new();
    for item in those {
        *spare.entry(key(&item)).or_default() += 1;
    }
    let is_left = |item: &T| match spare.get_mut(&key(item)) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    these.into_iter().filter(is_left).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_span_lines_and_nest() {
        let text = "it('é{', () => {\n  // why\n  expect(f(/[\"(]/))\n    .toEqual({\n      a: 1,\n    });\n  g();\n});\n";
        let outline = Outline::new(Family::JavaScript, text, std::slice::from_ref(&(4..5)));
        let shown: Vec<_> = outline
            .statements
            .iter()
            .map(|it| (it.line, it.parent, it.is_changed))
            .collect();
        assert_eq!(
            shown,
            [(1, None, false), (3, Some(0), true), (7, Some(0), false)]
        );
        assert_eq!(
            outline.statements[0].tokens().nth(2),
            Some(Token::Text("é{"))
        );
        assert_eq!(outline.comments, [(2, "// why".into())]);
    }

    #[test]
    fn functions_are_named_in_each_language() {
        for (family, text) in [
            (Family::Python, "async def load(a):\n    pass"),
            (
                Family::JavaScript,
                "export const load = async (a) => {\n  b\n}",
            ),
            (Family::JavaScript, "private async load(a: A): B {\n  b\n}"),
            (Family::Go, "func (s *Store) load(a A) error {\n\tb\n}"),
            (Family::Ruby, "def self.load\n  b\nend"),
            (Family::DotNet, "public int load(int a)\n{\n  b;\n}"),
        ] {
            let outline = Outline::new(family, text, &[]);
            assert_eq!(
                outline.statements[0].function_name(),
                Some("load"),
                "{text}"
            );
        }
    }
}
