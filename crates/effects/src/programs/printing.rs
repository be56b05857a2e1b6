//! Programs whose output can be worked out from their arguments, the folder or the environment.

use std::path::Path;

use super::Program;
use crate::arguments::{Arguments, Syntax};
use crate::holes::Origin;
use crate::paths::{base_name, bytes_text, name_text, to_text};
use crate::scope::Status;
use crate::shell::Shell;

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["echo"],
        syntax: Syntax::RAW,
        run: echo,
    },
    Program {
        names: &["print"],
        syntax: Syntax::getopt_leading("f= u= v= C="),
        run: print,
    },
    Program {
        names: &["printf"],
        syntax: Syntax::getopt_leading("v="),
        run: printf,
    },
    Program {
        names: &["pwd"],
        syntax: Syntax::RAW,
        run: |shell, _| line(shell, &to_text(&*shell.scope.cwd)),
    },
    Program {
        names: &["basename", "dirname"],
        syntax: Syntax::getopt(""),
        run: path_part,
    },
    Program {
        names: &["realpath", "readlink"],
        syntax: Syntax::getopt(""),
        run: realpath,
    },
    Program {
        names: &["date", "uuidgen", "seq", "expr", "nproc"],
        syntax: Syntax::RAW,
        run: some_word,
    },
    Program {
        names: &["which", "where", "whence", "type"],
        syntax: Syntax::getopt(""),
        run: locate,
    },
    Program {
        names: &["ls"],
        syntax: Syntax::getopt("a|all A|almost-all d|directory I|ignore= w|width= color=?"),
        run: ls,
    },
    Program {
        names: &["printenv"],
        syntax: Syntax::getopt(""),
        run: printenv,
    },
    Program {
        names: &["declare", "typeset", "export", "readonly"],
        syntax: Syntax::getopt(""),
        run: printenv,
    },
];

fn line(shell: &mut Shell, text: &str) -> Status {
    shell.print(&format!("{text}\n"));
    Status::Success
}

pub fn locate(shell: &mut Shell, arguments: &Arguments) -> Status {
    for name in &arguments.operands {
        let location = shell.output_hole(Origin::Location(name.to_string()), "", None);
        line(shell, &location);
    }
    Status::Either
}

fn echo(shell: &mut Shell, arguments: &Arguments) -> Status {
    let is_flag = |word: &&&str| {
        word.len() > 1
            && word.starts_with('-')
            && word[1..].chars().all(|flag| "neE".contains(flag))
    };
    let (flags, words) = arguments
        .operands
        .split_at(arguments.operands.iter().take_while(is_flag).count());
    let flags = flags.concat();
    let text = if flags.contains('e') || (shell.scope.options.is_zsh && !flags.contains('E')) {
        unescape(&words.join(" "))
    } else {
        words.join(" ")
    };
    shell.print(&if flags.contains('n') {
        text
    } else {
        text + "\n"
    });
    Status::Success
}

/// zsh's.
fn print(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has_any("f v C c P") {
        return shell.print_excerpt(&arguments.operands.concat());
    }
    let (separator, end) = if arguments.has("N") {
        ("\0", "\0")
    } else if arguments.has("l") {
        ("\n", "\n")
    } else {
        (" ", "\n")
    };
    let text = arguments.operands.join(separator);
    let text = if arguments.has("r") {
        text
    } else {
        unescape(&text)
    };
    shell.print(&(text + if arguments.has("n") { "" } else { end }));
    Status::Success
}

fn printf(shell: &mut Shell, arguments: &Arguments) -> Status {
    // A format such as `--- %s` is no option.
    let words = if arguments.has("v") || arguments.separator.is_some() {
        arguments.rest(0)
    } else {
        arguments.words.to_vec()
    };
    let Some((format, values)) = words.split_first() else {
        return Status::Failure;
    };
    let (format, mut values, mut text) = (unescape(format), values.iter(), String::new());
    loop {
        let (before, mut rest) = (values.len(), format.as_str());
        while let Some((plain, after)) = rest.split_once('%') {
            text += plain;
            let mut after = after
                .trim_start_matches(|flag: char| "-+ #.*0123456789".contains(flag))
                .chars();
            match after.next() {
                Some('%') => text.push('%'),
                Some('b') => text += &unescape(values.next().map_or("", String::as_str)),
                _ => text += values.next().map_or("", String::as_str),
            }
            rest = after.as_str();
        }
        text += rest;
        if values.len() == 0 || values.len() == before || text.len() > crate::limits::TEXT_BYTES {
            break;
        }
    }
    match arguments.value("v") {
        Some(name) => shell.assign(name, vec![text]),
        None => shell.print(&text),
    }
    Status::Success
}

/// Reads `\n`, `\t`, `\x2f`, `\057` and their kind.
pub fn unescape(text: &str) -> String {
    let (mut result, mut rest) = (Vec::new(), text);
    while let Some((plain, after)) = rest.split_once('\\') {
        result.extend(plain.bytes());
        let (radix, digits) = after
            .strip_prefix('x')
            .map_or((8, after), |digits| (16, digits));
        let count = digits
            .chars()
            .take(if radix == 8 { 3 } else { 2 })
            .take_while(|digit| digit.is_digit(radix))
            .count();
        let named = after
            .chars()
            .next()
            .and_then(|letter| "ntr\\".find(letter))
            .and_then(|at| "\n\t\r\\".chars().nth(at));
        let (letter, tail) = match (u8::from_str_radix(&digits[..count], radix), named) {
            (Ok(code), _) => (code, &digits[count..]),
            (_, Some(letter)) => (letter as u8, &after[1..]),
            _ => (b'\\', after),
        };
        result.push(letter);
        rest = tail;
    }
    result.extend(rest.bytes());
    bytes_text(&result)
}

fn path_part(shell: &mut Shell, arguments: &Arguments) -> Status {
    let path = shell.unfold(arguments.operand(0).unwrap_or_default());
    let name = base_name(&path);
    if shell.has_holes(name) {
        return Status::Either;
    }
    if arguments.program == "basename" {
        return line(
            shell,
            arguments
                .operand(1)
                .and_then(|suffix| name.strip_suffix(suffix))
                .unwrap_or(name),
        );
    }
    let parent = Path::new(&path).parent().map_or("/".into(), to_text);
    line(shell, if parent.is_empty() { "." } else { &parent })
}

fn realpath(shell: &mut Shell, arguments: &Arguments) -> Status {
    for operand in &arguments.operands {
        let path = shell.path(operand);
        line(shell, &to_text(path));
    }
    Status::Success
}

fn some_word(shell: &mut Shell, _: &Arguments) -> Status {
    let word = shell.output_hole(Origin::Word, "", None);
    line(shell, &word)
}

fn ls(shell: &mut Shell, arguments: &Arguments) -> Status {
    // The order by time or size, and the long form, are not worked out, so every name counts as possibly there.
    if !shell.is_captured() || arguments.has_any("l R s i F I") {
        shell.print_unknown(&[]);
        return Status::Either;
    }
    let is_ordered = !arguments.has_any("t S r U");
    let (shows_hidden, names_only) = (arguments.has_any("a A"), arguments.has("d"));
    let operands = if arguments.operands.is_empty() {
        &["."][..]
    } else {
        &arguments.operands
    };
    let targets: Vec<_> = operands
        .iter()
        .map(|operand| (operand.to_string(), shell.path(operand)))
        .collect();
    let output = shell.listing(move |shell| {
        let mut names = Vec::new();
        for (operand, path) in &targets {
            match shell.files.kind(path) {
                _ if !shell.is_visible(path) => return None,
                Some(crate::FileKind::Folder) if !names_only => {
                    let inside = shell
                        .walk_folder(path)
                        .ok()?
                        .into_keys()
                        .map(|name| name_text(&name));
                    names.extend(inside.filter(|name| shows_hidden || !name.starts_with('.')));
                }
                kind => names.extend(kind.map(|_| operand.clone())),
            }
        }
        Some(names.iter().flat_map(|name| [name, "\n"]).collect())
    });
    let output = if is_ordered {
        output
    } else {
        shell.shuffled(output)
    };
    shell.print(&output);
    Status::Either
}

fn printenv(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.operands.is_empty() && !arguments.has_any("f F") {
        shell.print_environment(arguments.program == "printenv");
    }
    for name in &arguments.operands {
        let value = shell.variable(name).unwrap_or_default();
        line(shell, &value);
    }
    Status::Either
}

impl Shell<'_> {
    pub fn print_environment(&mut self, only_exported: bool) {
        let mut names = self.world().variable_names();
        let own = self.scope.variables.iter().filter(|(_, variable)| {
            variable.exported
                || !only_exported
                || variable
                    .values
                    .iter()
                    .any(|value| self.is_from_secrets_file(value))
        });
        names.extend(own.map(|(name, _)| name.clone()));
        let lines = names
            .iter()
            .filter_map(|name| Some(format!("{name}={}\n", self.variable(name)?)));
        let text: String = lines.collect();
        self.print(&text);
    }
}
