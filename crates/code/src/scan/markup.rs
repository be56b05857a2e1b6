//! Finds the code in Vue, Svelte and HTML files: script elements, comments and template expressions.

use std::ops::Range;

use super::{Scan, javascript};
use crate::Language;

pub(super) fn scan(language: Language, text: &str, scan: &mut Scan) {
    let mut markup = Markup {
        language,
        text,
        lowercase: text.to_ascii_lowercase(),
        scan,
    };
    let mut at = 0;
    while let Some(found) = text.get(at..).and_then(|rest| rest.find(['<', '{', '='])) {
        at = markup.read(at + found);
    }
}

struct Markup<'a> {
    language: Language,
    text: &'a str,
    lowercase: String,
    scan: &'a mut Scan,
}

impl Markup<'_> {
    /// Reads what starts at `at`, and gives the offset after it.
    fn read(&mut self, at: usize) -> usize {
        let rest = &self.lowercase[at..];
        let opens = |tag| {
            rest.strip_prefix(tag)
                .is_some_and(|after: &str| after.starts_with(['>', ' ', '\t', '\r', '\n']))
        };
        if rest.starts_with("<!--") {
            let end = (self.find("-->", at) + 3).min(self.text.len());
            self.scan.base = 0;
            self.scan.comment(self.language, self.text, at..end);
            end
        } else if opens("<script") {
            self.script(at)
        } else if opens("<style") {
            self.find("</style", at)
        } else if self.language == Language::Vue && rest.starts_with("{{") {
            self.expression(at + 2..self.find("}}", at))
        } else if self.language == Language::Vue && rest.starts_with("=\"") && self.is_directive(at)
        {
            self.expression(at + 2..self.find("\"", at + 2))
        } else if self.language == Language::Svelte && rest.starts_with('{') {
            let is_block = rest[1..].starts_with(['#', '@', ':', '/']);
            let start = if is_block {
                at + rest.find([' ', '}']).unwrap_or(1)
            } else {
                at + 1
            };
            self.expression(start..at + closing_brace(rest))
        } else {
            at + 1
        }
    }

    fn find(&self, mark: &str, from: usize) -> usize {
        self.lowercase[from..]
            .find(mark)
            .map_or(self.text.len(), |found| from + found)
    }

    fn is_directive(&self, equals: usize) -> bool {
        let name = self.text[..equals]
            .rsplit([' ', '\t', '\n', '"'])
            .next()
            .unwrap_or_default();
        name.starts_with([':', '@']) || name.starts_with("v-")
    }

    fn script(&mut self, at: usize) -> usize {
        // An attribute such as `generic="T extends Row<K>"` may hold a `>`.
        let mut quoted = false;
        let tag_length = self.lowercase[at..].find(|letter| {
            quoted ^= letter == '"';
            letter == '>' && !quoted
        });
        let Some(start) = tag_length.map(|length| at + length + 1) else {
            return self.text.len();
        };
        let end = self.find("</script", start);
        let tag = self.lowercase[at..start].replace(['"', '\''], "");
        let value = |name| {
            tag.split([' ', '\t', '\r', '\n', '>'])
                .find_map(|part: &str| part.strip_prefix(name))
        };
        let language = match (value("lang="), value("type=")) {
            (Some("ts" | "typescript"), _) => Language::TypeScript,
            (Some("tsx"), _) => Language::Tsx,
            (None | Some("js" | "jsx"), None | Some("module" | "text/javascript")) => {
                Language::JavaScript
            }
            _ => return end,
        };
        self.scan.base = start;
        javascript::scan(language, &self.text[start..end], self.scan);
        if self.language == Language::Html {
            // A server's templates put their own syntax into scripts.
            self.scan.error = None;
        }
        end
    }

    fn expression(&mut self, span: Range<usize>) -> usize {
        let code = self.text.get(span.clone()).unwrap_or_default();
        if self.scan.checks.could_find(self.language, code) {
            self.scan.base = span.start;
            javascript::scan_expression(code, self.scan);
        }
        span.end.max(span.start)
    }
}

fn closing_brace(text: &str) -> usize {
    let mut depth = 0_usize;
    let closes = |letter| {
        depth = (depth + usize::from(letter == '{')).saturating_sub(usize::from(letter == '}'));
        depth == 0
    };
    text.find(closes).unwrap_or(text.len())
}
