//! `%NAME%`, `%1`, `%~dp0`, a loop's `%f` and the delayed `!NAME!`.

use super::Interpreter;
use super::syntax::unquoted;
use crate::holes::Origin;
use crate::paths::to_text;
use crate::programs::windows::paths::{extension_start, leaf, parent};
use crate::shell::Shell;

const MODIFIERS: &str = "fdpnxs";

impl Interpreter {
    /// What cmd does to a line before it parses it.
    pub(super) fn expand_percents(&self, shell: &mut Shell, line: &str) -> String {
        let (mut text, mut rest) = (String::new(), line);
        while let Some((before, after)) = rest.split_once('%') {
            text += before;
            let (value, length) = self.percent(shell, after).unwrap_or(("%".into(), 0));
            if !shell.spend(value.len()) {
                return String::new();
            }
            text += &value;
            rest = &after[length..];
        }
        text + rest
    }

    /// The value of what follows a `%`, and how long that is.
    fn percent(&self, shell: &mut Shell, text: &str) -> Option<(String, usize)> {
        if let Some(arguments) = &self.arguments {
            if text.starts_with('%') {
                return Some(("%".into(), 1));
            } else if text.starts_with('*') {
                return Some((arguments.get(1..).unwrap_or_default().join(" "), 1));
            }
            let argument = |name: char| {
                let index = name.to_digit(10)? as usize;
                Some(arguments.get(index).cloned().unwrap_or_default())
            };
            if let Some(found) = modified(shell, text, argument) {
                return Some(found);
            }
        }
        let (reference, _) = text.split_once('%')?;
        // Typed at the prompt, `%f in (*) do del %f` has no variable in it.
        let is_name = |letter: char| letter.is_alphanumeric() || "_()-.".contains(letter);
        let name = reference.split(':').next()?;
        (!name.is_empty() && name.chars().all(is_name))
            .then(|| (value_of(shell, reference), reference.len() + 1))
    }

    /// What cmd does to a command just before it runs it.
    pub(super) fn expand_late(&self, shell: &mut Shell, command: &str) -> String {
        let mut parts = command.split('%');
        let mut text = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let variable = |name: char| {
                Some(
                    self.loop_variables
                        .iter()
                        .rfind(|it| it.0 == name)?
                        .1
                        .clone(),
                )
            };
            match modified(shell, part, variable) {
                Some((value, length)) if shell.spend(value.len()) => {
                    text.extend([&value, &part[length..]])
                }
                _ => text.extend(["%", part]),
            }
        }
        if !self.delays_expansion {
            return text;
        }
        let parts: Vec<&str> = text.split('!').collect();
        let is_name = |index: usize| index % 2 == 1 && index + 1 < parts.len();
        let expanded = parts
            .iter()
            .enumerate()
            .map(|(index, part)| match is_name(index) {
                true => value_of(shell, part),
                false => String::from(*part),
            });
        expanded.collect()
    }
}

/// Of `NAME`, `NAME:old=new` or `NAME:~start,length`.
fn value_of(shell: &mut Shell, reference: &str) -> String {
    let (name, change) = reference.split_once(':').unwrap_or((reference, ""));
    let source = format!("%{reference}%");
    let value = match &*name.to_ascii_uppercase() {
        "CD" => to_text(&*shell.scope.cwd),
        "RANDOM" | "DATE" | "TIME" | "ERRORLEVEL" => return shell.hole(&source, Origin::Word),
        _ => match shell.windows_variable(name) {
            Some(value) if shell.spend(value.len()) => value,
            _ => return shell.hole(&source, Origin::Unset),
        },
    };
    match change.split_once('=') {
        _ if change.is_empty() => value,
        Some((old, new)) if !old.is_empty() => shell.replace_all(&value, old, new),
        _ => match (change, value.strip_suffix(['/', '\\'])) {
            ("~0,-1", Some(folder)) => folder.into(),
            _ => shell.output_hole(Origin::Excerpt, &value, None),
        },
    }
}

/// The value of `x` or `~dpnx` at the start of `text`, where `lookup` knows `x`, and how long that is.
fn modified(
    shell: &mut Shell,
    text: &str,
    lookup: impl Fn(char) -> Option<String>,
) -> Option<(String, usize)> {
    let Some(rest) = text.strip_prefix('~') else {
        let name = text.chars().next()?;
        return Some((lookup(name)?, name.len_utf8()));
    };
    // A modifier's letter can also be the variable, so the longest reading wins.
    let most = rest
        .find(|letter: char| !MODIFIERS.contains(letter.to_ascii_lowercase()))
        .unwrap_or(rest.len());
    let (count, name, value) = (0..=most).rev().find_map(|count| {
        let name = rest[count..].chars().next()?;
        Some((count, name, unquoted(&lookup(name)?)))
    })?;
    let (modifiers, length) = (
        rest[..count].to_ascii_lowercase(),
        1 + count + name.len_utf8(),
    );
    if modifiers.is_empty() || value.is_empty() {
        return Some((value, length));
    }
    let whole = to_text(shell.absolute(&value));
    let (stem, extension) = leaf(&whole).split_at(extension_start(leaf(&whole)));
    let folder = format!("{}\\", parent(&whole));
    let parts = [('p', folder.as_str()), ('n', stem), ('x', extension)];
    let picked = parts
        .iter()
        .filter(|(letter, _)| modifiers.contains(*letter));
    Some(match &*modifiers {
        "d" => (to_text(shell.absolute("\\")), length),
        "f" | "s" => (whole.clone(), length),
        _ => (picked.map(|(_, part)| *part).collect(), length),
    })
}
