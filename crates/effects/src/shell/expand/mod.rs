//! From words to arguments: braces, tilde, parameters, substitutions, splitting, globs and quotes.

mod braces;
mod glob;
mod parameter;
pub mod pattern;

use std::path::PathBuf;
use std::rc::Rc;

use rable::{Node, NodeKind};

use crate::limits;
use crate::shell::Shell;
use crate::shell::holes::{Hole, Origin};
use crate::shell::overlay::Entry;
use crate::shell::paths::bytes_text;
use crate::shell::{syntax, zsh};

/// The fields of one word as they are built. Each is a pattern, with its quoted characters escaped.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    /// `None` until something, if only a pair of quotes, has started a field.
    current: Option<String>,
    in_double_quotes: bool,
    /// Whether unquoted expansions are split.
    splits: bool,
    /// Whether a listing is worth working out in order to split it.
    is_thorough: bool,
}

impl Fields {
    fn push_pattern(&mut self, text: &str) {
        *self.current.get_or_insert_default() += text;
    }

    fn push_quoted(&mut self, text: &str) {
        self.push_pattern(&pattern::escape(text));
    }

    fn end_field(&mut self) {
        self.done.extend(self.current.take());
    }
}

impl Shell<'_> {
    /// The arguments that words become. Without `is_thorough`, nothing is read from disk for them.
    pub(in crate::shell) fn expand_words(
        &mut self,
        words: &[Node],
        is_thorough: bool,
    ) -> Vec<String> {
        let mut arguments = Vec::with_capacity(words.len());
        for word in words {
            let raw = syntax::raw(word);
            if !self.spend(raw.len()) {
                return Vec::new();
            }
            if !raw.contains(['$', '`', '\\', '"', '\'', '*', '?', '[', '{', '~', '(', '^'])
                && !zsh::has_shield(raw)
            {
                arguments.push(raw.into());
                continue;
            }
            for parts in self.expand_braces(word) {
                let mut fields = Fields {
                    splits: true,
                    is_thorough,
                    ..Fields::default()
                };
                self.expand_parts(&parts, &mut fields);
                fields.end_field();
                for field in fields.done {
                    let options = self.scope.options;
                    if !is_thorough || options.no_glob {
                        arguments.push(pattern::unescape(&field));
                    } else if options.is_zsh {
                        arguments.append(&mut self.zsh_glob(&field));
                    } else if !options.pattern_groups
                        && let Some(wanted) = without_qualifiers(&field)
                    {
                        arguments.append(&mut self.glob(wanted));
                    } else if options.null_glob && pattern::is_wild(&field) {
                        arguments.append(&mut self.matches(&field));
                    } else {
                        arguments.append(&mut self.glob(&field));
                    }
                }
            }
        }
        arguments
    }

    /// A word as one pattern, neither split nor matched against files.
    pub fn expand_pattern(&mut self, word: &Node) -> String {
        if let NodeKind::CondTerm { value, .. } = &word.kind {
            return self.expand_source(value);
        }
        let mut fields = Fields::default();
        self.expand_parts(parts_of(word), &mut fields);
        fields.current.unwrap_or_default()
    }

    pub fn expand_text(&mut self, word: &Node) -> String {
        pattern::unescape(&self.expand_pattern(word))
    }

    /// The value in `NAME=value`, which starts at `start`.
    pub(in crate::shell) fn expand_assignment(&mut self, word: &Node, start: usize) -> String {
        let mut parts = parts_of(word).to_vec();
        match parts.first_mut().map(|first| &mut first.kind) {
            Some(NodeKind::WordLiteral { value }) if value.is_char_boundary(start) => {
                drop(value.drain(..start))
            }
            _ => return self.unknown(syntax::raw(word)),
        }
        let mut fields = Fields::default();
        self.expand_parts(&parts, &mut fields);
        pattern::unescape(&fields.current.unwrap_or_default())
    }

    /// The body of a heredoc whose delimiter isn't quoted.
    pub(in crate::shell) fn expand_heredoc(&mut self, body: &str) -> String {
        if !body.contains(['$', '`', '\\']) {
            return body.into();
        }
        // A heredoc reads like double quotes, but for a `"` outside a substitution being plain text.
        let mut word = String::from('"');
        let (mut depth, mut in_backticks) = (0_usize, false);
        let mut letters = body.chars().peekable();
        while let Some(letter) = letters.next() {
            let is_outside = depth == 0 && !in_backticks;
            match letter {
                '\\' if is_outside && letters.peek() == Some(&'"') => word.push('\\'),
                '\\' => {
                    word.extend([Some(letter), letters.next()].into_iter().flatten());
                    continue;
                }
                '"' if is_outside => word.push('\\'),
                '`' => in_backticks = !in_backticks,
                '(' | '{' if depth > 0 || word.ends_with('$') && !word.ends_with("\\$") => {
                    depth += 1
                }
                ')' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            word.push(letter);
        }
        let expand = |shell: &mut Self, words: &[Node]| match words {
            [word] => Some(shell.expand_text(word)),
            _ => None,
        };
        self.with_words(&(word + "\""), expand)
            .flatten()
            .unwrap_or_else(|| body.into())
    }

    /// Shell text that the parser left whole, as one pattern.
    pub(in crate::shell) fn expand_source(&mut self, source: &str) -> String {
        if !source.contains(['$', '`', '"', '\'', '~']) && !zsh::has_shield(source) {
            return source.into();
        }
        let expand = |shell: &mut Self, words: &[Node]| {
            shell.descend(|shell| {
                words
                    .iter()
                    .map(|word| shell.expand_pattern(word))
                    .collect::<Vec<_>>()
                    .join(" ")
            })
        };
        self.with_words(source, expand)
            .unwrap_or_else(|| self.unknown(source))
    }

    fn expand_braces(&mut self, word: &Node) -> Vec<Vec<Node>> {
        let parts = parts_of(word);
        let mut words = vec![Vec::new()];
        for part in parts {
            let NodeKind::BraceExpansion { content } = &part.kind else {
                words.iter_mut().for_each(|word| word.push(part.clone()));
                continue;
            };
            let alternatives = braces::alternatives(content);
            let mut endings = Vec::new();
            for alternative in alternatives.iter().flatten() {
                let expand = |shell: &mut Self, words: &[Node]| {
                    words
                        .last()
                        .map(|word| shell.descend(|shell| shell.expand_braces(word)))
                };
                endings.append(
                    &mut self
                        .with_words(alternative, expand)
                        .flatten()
                        .unwrap_or_else(|| vec![Vec::new()]),
                );
                if words.len() * endings.len() > limits::BRACE_WORDS || self.has_given_up() {
                    break;
                }
            }
            if alternatives.is_none() || words.len() * endings.len() > limits::BRACE_WORDS {
                self.give_up(&format!(
                    "{} words from one brace expansion",
                    limits::BRACE_WORDS
                ));
            }
            // Each new word is a copy of the parts, or of one alternative among them.
            let each = syntax::raw(word).len().saturating_sub(content.len())
                + content.len() / endings.len().max(1)
                + size_of_val(parts);
            if !self.spend((words.len() * endings.len()).saturating_mul(each)) {
                return Vec::new();
            }
            words = words
                .iter()
                .flat_map(|word| {
                    endings
                        .iter()
                        .map(move |ending| [&word[..], ending].concat())
                })
                .collect();
        }
        words
    }

    fn expand_parts(&mut self, parts: &[Node], fields: &mut Fields) {
        for (index, part) in parts.iter().enumerate() {
            match &part.kind {
                _ if self.has_given_up() => return,
                NodeKind::WordLiteral { value }
                    if value.starts_with("$(") || value.starts_with('`') =>
                {
                    self.expand_deep_substitution(value, fields)
                }
                NodeKind::WordLiteral { value } | NodeKind::BraceExpansion { content: value } => {
                    let mut rest = if index == 0 {
                        self.expand_tilde(value, fields)
                    } else {
                        value
                    };
                    while let Some((before, parameter, after)) = zsh::split_at_parameter(rest) {
                        push_literal(before, fields);
                        self.push_zsh_parameter(&parameter, fields);
                        rest = after;
                    }
                    push_literal(rest, fields);
                }
                // The parser takes `\303` for a character, and bash for a byte.
                NodeKind::AnsiCQuote { content, decoded }
                    if content.is_ascii()
                        && ![r"\u", r"\U"].iter().any(|escape| content.contains(escape)) =>
                {
                    fields.push_quoted(&bytes_text(
                        &decoded.chars().map(|byte| byte as u8).collect::<Vec<_>>(),
                    ));
                }
                NodeKind::AnsiCQuote { decoded, .. } => fields.push_quoted(decoded),
                NodeKind::LocaleString { content, .. } => {
                    let expanded = self.expand_source(content);
                    fields.push_pattern(&expanded);
                }
                NodeKind::ParamExpansion { param, op, arg } => {
                    let values = self.expand_parameter(
                        param,
                        op.as_deref(),
                        arg.as_deref().unwrap_or_default(),
                    );
                    let stays_split = param == "@" || param.ends_with("[@]");
                    // A default is part of the word, and so a pattern in zsh too.
                    if matches!(op.as_deref(), Some(":-" | "-" | ":+" | "+"))
                        && arg.as_deref().is_some_and(pattern::is_wild)
                    {
                        self.push_values(&values, fields);
                    } else {
                        self.push_parameter(values, stays_split, fields);
                    }
                }
                NodeKind::CommandSubstitution { command, .. } => {
                    let output = self.substitute(|shell| shell.run(command));
                    self.push_values(&[output], fields);
                }
                NodeKind::ProcessSubstitution { command, direction } => {
                    let input = (direction == ">").then(|| self.unknown("standard input"));
                    let text = self
                        .substitute(|shell| shell.with_stdin(input, |shell| shell.run(command)))
                        + "\n";
                    let pipe = format!("/dev/fd/{}", 63 + self.files.change_count());
                    self.files.set(
                        &PathBuf::from(&pipe),
                        Entry::File {
                            text,
                            heir_of: None,
                        },
                    );
                    fields.push_quoted(&pipe);
                }
                NodeKind::ParamIndirect { param, .. } => {
                    fields.push_quoted(&self.unknown(&format!("${{!{param}}}")))
                }
                _ => fields.push_quoted(&self.hole("$((…))", Origin::Word)),
            }
        }
    }

    /// The parser hands over a substitution as text from the third level on, and one in backticks that it can't read.
    fn expand_deep_substitution(&mut self, text: &str, fields: &mut Fields) {
        match text
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'))
            .or_else(|| text.strip_prefix('`')?.strip_suffix('`'))
        {
            Some(inner) => {
                let output = self.substitute(|shell| shell.run_text(inner));
                self.push_values(&[output], fields);
            }
            None => push_literal(text, fields),
        }
    }

    /// What a command substitution stands for.
    fn substitute(&mut self, simulate: impl FnOnce(&mut Self)) -> String {
        let quote = self.quote.clone();
        let output = self.capture(|shell| shell.substitution_status = shell.subshell(simulate));
        self.quote = quote;
        let output = output.trim_end_matches('\n');
        let last = output
            .chars()
            .next_back()
            .and_then(|letter| self.hole_at(letter));
        let Some(last) =
            last.filter(|hole| hole.compute.is_some() || matches!(hole.origin, Origin::File(_)))
        else {
            return output.into();
        };
        let whole = output.to_owned();
        let trim =
            move |shell: &mut Shell| Some(shell.unfold(&whole).trim_end_matches('\n').to_owned());
        self.add_hole(Hole {
            origin: Origin::Excerpt,
            made_from: output.into(),
            compute: Some(Rc::new(trim)),
            is_shuffled: false,
            ..last.clone()
        })
    }

    fn push_zsh_parameter(&mut self, parameter: &str, fields: &mut Fields) {
        let expansion = self.expand_zsh_parameter(parameter);
        if expansion.is_pattern {
            self.push_values(&expansion.values, fields);
        } else {
            self.push_parameter(expansion.values, expansion.stays_split, fields);
        }
    }

    /// zsh neither splits a value nor takes it for a pattern. An array gives one word for each element.
    fn push_parameter(&mut self, mut values: Vec<String>, stays_split: bool, fields: &mut Fields) {
        let options = self.scope.options;
        if options.is_zsh && fields.in_double_quotes && !stays_split {
            values = vec![values.join(" ")];
        }
        if !options.is_zsh || options.splits_parameters || fields.in_double_quotes {
            return self.push_values(&values, fields);
        }
        values.retain(|value| !value.is_empty());
        if !values.is_empty() {
            fields.in_double_quotes = true;
            self.push_values(&values, fields);
            fields.in_double_quotes = false;
        }
    }

    /// Adds the result of an expansion. Several values come from `$@` or an array.
    fn push_values(&mut self, values: &[String], fields: &mut Fields) {
        if values.is_empty() && fields.in_double_quotes && fields.current.as_deref() == Some("") {
            fields.current = None;
        }
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                if fields.splits {
                    fields.end_field()
                } else {
                    fields.push_pattern(" ")
                }
            }
            if fields.current.as_ref().map_or(0, String::len) + value.len() > limits::TEXT_BYTES {
                return self.give_up(&format!(
                    "{} MiB of expanded text",
                    limits::TEXT_BYTES >> 20
                ));
            }
            if !self.spend(value.len()) {
                return;
            } else if fields.in_double_quotes {
                fields.push_quoted(value);
            } else if fields.splits {
                let value = if fields.is_thorough {
                    &self.unfold(value)
                } else {
                    value
                };
                let separators = self.field_separators();
                for (index, piece) in value
                    .split(|letter| separators.contains(letter))
                    .enumerate()
                {
                    if !self.spend(0) {
                        return;
                    } else if index > 0 {
                        fields.end_field();
                    }
                    if !piece.is_empty() {
                        fields.push_pattern(&piece.replace('\\', r"\\"));
                    }
                }
            } else {
                fields.push_pattern(&value.replace('\\', r"\\"));
            }
        }
    }

    pub fn field_separators(&self) -> String {
        self.scope
            .variables
            .get("IFS")
            .and_then(|set| set.values.first())
            .map_or(" \t\n", String::as_str)
            .into()
    }

    /// Expands a leading `~`, also after the `=` of an argument like `of=~/file`, and returns the rest.
    fn expand_tilde<'t>(&mut self, text: &'t str, fields: &mut Fields) -> &'t str {
        let name_end = text
            .find("=~")
            .filter(|&end| crate::shell::command::is_name(&text[..end]))
            .map_or(0, |end| end + 1);
        let Some(after) = text[name_end..].strip_prefix('~') else {
            return text;
        };
        let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let home = self.variable("HOME").unwrap_or_default();
        let folder = match user {
            "" => home,
            "+" => self.variable("PWD").unwrap_or_default(),
            "-" => self.variable("OLDPWD").unwrap_or_default(),
            _ if user == crate::shell::paths::base_name(&home) => home,
            "root" => "/root".into(),
            _ if crate::shell::command::is_name(user) => {
                format!(
                    "{}/{user}",
                    if home.starts_with("/Users") {
                        "/Users"
                    } else {
                        "/home"
                    }
                )
            }
            _ => return text,
        };
        fields.push_quoted(&text[..name_end]);
        fields.push_quoted(&folder);
        rest
    }
}

/// Without `extglob`, bash refuses `*(N)`. A shell that runs it is zsh, where it matches no more than `*` does.
fn without_qualifiers(field: &str) -> Option<&str> {
    let (wanted, group) = field.strip_suffix(')')?.rsplit_once('(')?;
    (wanted.ends_with('*') && !group.contains('|')).then_some(wanted)
}

fn parts_of(word: &Node) -> &[Node] {
    match &word.kind {
        NodeKind::Word { parts, .. } => parts,
        _ => std::slice::from_ref(word),
    }
}

/// Adds text as it was typed, taking out its quotes. Double quotes may stay open for the next part.
fn push_literal(text: &str, fields: &mut Fields) {
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let mut end = letter.len_utf8();
        match letter {
            '"' => {
                fields.in_double_quotes = !fields.in_double_quotes;
                if fields.in_double_quotes {
                    fields.push_pattern("");
                }
            }
            '\'' if !fields.in_double_quotes => {
                let (inside, after) = rest[1..].split_once('\'').unwrap_or((&rest[1..], ""));
                fields.push_quoted(inside);
                end = rest.len() - after.len();
            }
            '\\' => match rest[1..].chars().next() {
                Some('\n') => end = 2,
                Some(next) if !fields.in_double_quotes || "$`\"\\".contains(next) => {
                    end += next.len_utf8();
                    fields.push_quoted(&rest[1..end]);
                }
                _ => fields.push_quoted("\\"),
            },
            _ => {
                end += rest[end..]
                    .find(['"', '\'', '\\'])
                    .unwrap_or(rest.len() - end);
                if fields.in_double_quotes {
                    fields.push_quoted(&rest[..end])
                } else {
                    fields.push_pattern(&rest[..end])
                }
            }
        }
        rest = &rest[end..];
    }
}
