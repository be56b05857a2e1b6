//! The five forms of `for`.

use super::syntax::{For, quoted_words, unquoted};
use super::{Interpreter, files};
use crate::holes::Origin;
use crate::paths::to_text;
use crate::programs::windows::paths::{joined_path, leaf, parent};
use crate::programs::windows::wildcards::Wildcards;
use crate::shell::Shell;

impl Interpreter {
    pub(super) fn run_for(&mut self, shell: &mut Shell, repetition: &For) {
        let set = self.expand_late(shell, &repetition.set);
        let (switches, given): (Vec<&String>, Vec<&String>) = repetition
            .options
            .iter()
            .partition(|word| word.len() == 2 && word.starts_with('/'));
        let has = |switch: &str| {
            switches
                .iter()
                .any(|word| word.eq_ignore_ascii_case(switch))
        };
        let given = given
            .first()
            .map(|word| unquoted(&self.expand_late(shell, word)));
        let rows: Vec<Vec<String>> = if has("/l") {
            vec![vec![
                shell.hole(&format!("%{}", repetition.variable), Origin::Word),
            ]]
        } else if has("/f") {
            self.parsed_lines(shell, set.trim(), &given.unwrap_or_default())
        } else {
            let root = has("/r").then(|| given.unwrap_or_else(|| ".".into()));
            let names = quoted_words(&set)
                .into_iter()
                .flat_map(|word| names(shell, word, root.as_deref(), has("/d")));
            names.map(|name| vec![name]).collect()
        };
        let outer = self.loop_variables.len();
        for row in rows {
            // Further tokens go to the next letters.
            self.loop_variables.extend((repetition.variable..).zip(row));
            self.run(shell, &repetition.body);
            self.loop_variables.truncate(outer);
        }
    }

    /// `for /f`: the tokens of each line of a file, a string or a command's output.
    fn parsed_lines(&mut self, shell: &mut Shell, set: &str, options: &str) -> Vec<Vec<String>> {
        let (string_quote, command_quote) = match options.contains("usebackq") {
            true => ('\'', '`'),
            false => ('"', '\''),
        };
        let between = |quote: char| set.strip_prefix(quote)?.strip_suffix(quote);
        let text = if let Some(string) = between(string_quote) {
            string.into()
        } else if let Some(command) = between(command_quote) {
            shell.capture(|shell| _ = shell.subshell(|shell| self.run_text(shell, command)))
        } else {
            quoted_words(set)
                .into_iter()
                .map(|file| shell.read_argument(&unquoted(file)))
                .collect()
        };
        let text = shell.unfold(&text);
        let delimiters = match options.split_once("delims=") {
            Some((_, " ")) | None => " \t",
            Some((_, rest)) => rest.split(' ').next().unwrap_or_default(),
        };
        let tokens = options
            .split_once("tokens=")
            .and_then(|(_, rest)| rest.split(' ').next())
            .unwrap_or("1");
        let mut numbers: Vec<usize> = Vec::new();
        for range in tokens.trim_end_matches('*').split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            // cmd has 31 tokens at most.
            if let (Ok(first), Ok(last)) = (first.parse::<usize>(), last.parse::<usize>()) {
                numbers.extend(first.max(1)..=last.min(31));
            }
        }
        let row = |line: &str| {
            if shell.only_hole(line).is_some() {
                return vec![line.into(); numbers.len() + 1];
            }
            let parts: Vec<&str> = line
                .split(|it| delimiters.contains(it))
                .filter(|it| !it.is_empty())
                .collect();
            let mut row: Vec<String> = numbers
                .iter()
                .map(|at| String::from(*parts.get(at - 1).unwrap_or(&"")))
                .collect();
            if tokens.ends_with('*') {
                let rest = parts
                    .get(numbers.last().copied().unwrap_or(0)..)
                    .unwrap_or_default();
                row.push(rest.join(delimiters.get(..1).unwrap_or_default()));
            }
            row
        };
        text.lines()
            .filter(|line| !line.trim().is_empty())
            .map(row)
            .collect()
    }
}

/// What one word of the set stands for. Below a `root` it is looked for in every folder.
fn names(shell: &mut Shell, word: &str, root: Option<&str>, wants_folders: bool) -> Vec<String> {
    let pattern = unquoted(word);
    let is_wild = Wildcards::Dos.are_in(&pattern);
    let found = match root {
        None if !is_wild => return vec![word.into()],
        None => shell.matching(&pattern, Wildcards::Dos),
        Some(root) if is_wild => files::entries(shell, &joined_path(root, &pattern), true),
        // A plain name is tried in each folder, and matters where it is there.
        Some(root) => {
            let found = files::entries(shell, &joined_path(root, "*"), true).into_iter();
            let is_named = |path: &String| {
                shell.has_holes(path) || Wildcards::Dos.matches(&pattern, leaf(path))
            };
            return found.map(to_text).filter(is_named).collect();
        }
    };
    let found = found
        .iter()
        .filter(|path| !shell.is_visible(path) || shell.files.is_folder(path) == wants_folders);
    let as_typed = |whole: String| match parent(&pattern) {
        _ if root.is_some() => whole,
        "" => leaf(&whole).into(),
        folder => joined_path(folder, leaf(&whole)),
    };
    found.map(to_text).map(as_typed).collect()
}
