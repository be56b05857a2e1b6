//! Programs that pass on all or some of their input.

use base64::Engine;
use gateward_model::Manner;

use super::Program;
use super::printing::unescape;
use crate::arguments::{Arguments, Syntax};
use crate::holes::Origin;
use crate::regex::{self, Dialect};
use crate::scope::Status;
use crate::shell::Shell;

const VIEWERS: &[&str] = &[
    "less", "more", "bat", "batcat", "nl", "tac", "rev", "strings", "xxd", "od", "hexdump", "diff",
    "comm", "paste", "column", "fold", "fmt", "expand", "envsubst", "zcat", "base32", "pr",
    "sdiff", "view",
];

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["cat"],
        syntax: Syntax::getopt(""),
        run: cat,
    },
    Program {
        names: &["head", "tail"],
        syntax: Syntax::getopt("n|lines= c|bytes= s= pid="),
        run: head_or_tail,
    },
    Program {
        names: &["sort"],
        syntax: Syntax::getopt("o|output= k|key= t|field-separator= T= S="),
        run: sort,
    },
    Program {
        names: &["uniq"],
        syntax: Syntax::getopt("f= s= w="),
        run: uniq,
    },
    Program {
        names: &["cut"],
        syntax: Syntax::getopt("d|delimiter= f|fields= c|characters= b|bytes="),
        run: cut,
    },
    Program {
        names: &["tr"],
        syntax: Syntax::getopt("d|delete"),
        run: tr,
    },
    Program {
        names: &["awk", "gawk", "mawk"],
        syntax: Syntax::getopt_leading("F= v= f= i="),
        run: awk,
    },
    Program {
        names: &["jq", "yq"],
        syntax: Syntax::getopt("i|inplace n|null-input f|from-file="),
        run: jq,
    },
    Program {
        names: &["base64"],
        syntax: Syntax::getopt("d|D|decode w|wrap="),
        run: base64,
    },
    Program {
        names: &["tee", "sponge"],
        syntax: Syntax::getopt("a|append"),
        run: tee,
    },
    Program {
        names: VIEWERS,
        syntax: Syntax::getopt("q|brief"),
        run: view,
    },
];

impl Shell<'_> {
    /// The files' content in a row, or standard input when there are none.
    pub fn input(&mut self, files: &[&str]) -> String {
        if files.is_empty() {
            self.stdin()
        } else {
            files.iter().map(|file| self.read_argument(file)).collect()
        }
    }

    /// Prints some unknown part of `input`.
    pub fn print_excerpt(&mut self, input: &str) -> Status {
        let excerpt = self.output_hole(Origin::Excerpt, input, None);
        self.print(&excerpt);
        Status::Either
    }

    /// The same lines in an order that isn't known.
    pub fn shuffled(&mut self, input: String) -> String {
        let hole = self.filtered(input, |_, text| Some(text.into()));
        if let Some(hole) = self.holes.last_mut() {
            hole.is_shuffled = true;
        }
        hole
    }

    fn print_filtered(
        &mut self,
        input: String,
        filter: impl Fn(&str) -> Option<String> + 'static,
    ) -> Status {
        let output = self.filtered(input, move |_, text| filter(text));
        self.print(&output);
        Status::Either
    }
}

pub fn joined<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    lines
        .into_iter()
        .fold(String::new(), |text, line| text + line.as_ref() + "\n")
}

fn cat(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.input(&arguments.operands);
    if arguments.has_any("n b") {
        return shell.print_excerpt(&input);
    }
    shell.print(&input);
    if shell.has_holes(&input) {
        Status::Either
    } else {
        Status::Success
    }
}

fn view(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.input(if arguments.has("q") {
        &[]
    } else {
        &arguments.operands
    });
    shell.print_excerpt(&input)
}

fn head_or_tail(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.input(&arguments.operands);
    let short = arguments
        .words
        .first()
        .and_then(|first| first.strip_prefix('-'))
        .filter(|count| count.parse::<usize>().is_ok());
    let count = arguments.value("n").or(short).unwrap_or("10");
    let is_head = arguments.program == "head";
    let is_inverse = count.starts_with(if is_head { '-' } else { '+' });
    let (Ok(count), false) = (
        count.trim_start_matches(['+', '-']).parse::<usize>(),
        arguments.has("c"),
    ) else {
        return shell.print_excerpt(&input);
    };
    let is_shuffled = shell
        .ancestry(&input, |_| true)
        .into_iter()
        .any(|index| shell.holes[index].is_shuffled);
    shell.print_filtered(input, move |text| {
        let lines: Vec<&str> = text.lines().collect();
        let from_end = lines.len().saturating_sub(count);
        let kept = match (is_head, is_inverse) {
            (true, false) => &lines[..count.min(lines.len())],
            (true, true) => &lines[..from_end],
            (false, false) => &lines[from_end..],
            (false, true) => &lines[count.saturating_sub(1).min(lines.len())..],
        };
        Some(joined(if is_shuffled && !kept.is_empty() {
            &lines
        } else {
            kept
        }))
    })
}

fn sort(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.input(&arguments.operands);
    let output = shell.shuffled(input);
    match arguments.value("o") {
        Some(file) => {
            let path = shell.path(file);
            shell.write(&path, &output, Manner::Overwrite);
        }
        None => shell.print(&output),
    }
    Status::Either
}

fn uniq(shell: &mut Shell, arguments: &Arguments) -> Status {
    if let Some(output) = arguments.operand(1) {
        shell.overwrite_argument(output);
    }
    let input = shell.input(arguments.operand(0).as_slice());
    let counts = arguments.has("c");
    shell.print_filtered(input, move |text| (!counts).then(|| text.into()))
}

fn cut(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.input(&arguments.operands);
    let delimiter = arguments
        .has("f")
        .then(|| arguments.value("d").unwrap_or("\t").to_owned());
    let list = arguments
        .value("f")
        .or(arguments.value("c"))
        .unwrap_or_default()
        .to_owned();
    shell.print_filtered(input, move |text| {
        let (first, last) = list.split_once('-').unwrap_or((&list, &list));
        let bound = |given: &str, open| {
            if given.is_empty() {
                Some(open)
            } else {
                given.parse::<usize>().ok()
            }
        };
        let (skipped, last) = (bound(first, 1)?.saturating_sub(1), bound(last, usize::MAX)?);
        Some(joined(text.lines().map(|line| {
            match &delimiter {
                Some(delimiter) if !line.contains(delimiter) => line.into(),
                Some(delimiter) => line
                    .split(delimiter)
                    .take(last)
                    .skip(skipped)
                    .collect::<Vec<_>>()
                    .join(delimiter),
                None => line.chars().take(last).skip(skipped).collect(),
            }
        })))
    })
}

fn tr(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.stdin();
    let [from, to] = [0, 1].map(|index| unescape(arguments.operand(index).unwrap_or_default()));
    if arguments.has_any("s c") || from.contains(['-', '[']) || to.chars().count() > 1 {
        return shell.print_excerpt(&input);
    }
    shell.print_filtered(input, move |text| {
        Some(text.replace(|letter| from.contains(letter), &to))
    })
}

fn awk(shell: &mut Shell, arguments: &Arguments) -> Status {
    let (program, files) = arguments
        .operands
        .split_at(usize::from(!arguments.has("f")).min(arguments.operands.len()));
    if arguments.value("i") == Some("inplace") {
        files.iter().for_each(|file| shell.edit_argument(file));
        return Status::Either;
    }
    let input = shell.input(files);
    let (program, separator) = (program.concat(), arguments.value("F").map(String::from));
    for (start, is_whole) in strings_after(&program, "system(") {
        let rest = if is_whole {
            String::new()
        } else {
            shell.output_hole(Origin::Unknown, &input, None)
        };
        shell.run_line(&format!("{start}{rest}"));
    }
    if program.contains("print") {
        // A comparison with a string stands in a pattern or a condition, and so before any `print` of its statement.
        let prints = program.split([';', '{', '}']).filter(|statement| {
            statement.trim_start().starts_with("print") && !statement.contains(">>")
        });
        prints
            .flat_map(|statement| strings_after(statement, ">"))
            .filter(|(_, is_whole)| *is_whole)
            .for_each(|(file, _)| shell.overwrite_argument(file));
    }
    shell.print_filtered(input, move |text| {
        run_awk(program.trim(), separator.as_deref(), text)
    })
}

/// The strings in awk code that follow `marker`, and whether each is all of what follows it.
fn strings_after<'a>(code: &'a str, marker: &'a str) -> impl Iterator<Item = (&'a str, bool)> {
    let is_code = move |(at, _): &(usize, &str)| code[..*at].matches('"').count().is_multiple_of(2);
    code.match_indices(marker)
        .filter(is_code)
        .filter_map(|(at, marker)| {
            let (text, after) = code[at + marker.len()..]
                .trim_start()
                .strip_prefix('"')?
                .split_once('"')?;
            Some((text, after.trim().is_empty() || after.starts_with(')')))
        })
}

/// Only a leading pattern and the printing of one field are worked out, which is how names get picked from a list.
fn run_awk(program: &str, separator: Option<&str>, text: &str) -> Option<String> {
    let (wanted, action) = match program.strip_prefix('/') {
        Some(rest) => rest
            .split_once("/ ")
            .or(rest.split_once("/{"))
            .or(rest.strip_suffix('/').map(|wanted| (wanted, "")))?,
        None => ("", program),
    };
    let wanted = regex::compile(wanted, Dialect::Extended, false)?;
    let lines: Vec<&str> = text.lines().filter(|line| wanted.is_match(line)).collect();
    let action: String = action.split_whitespace().collect();
    if action.is_empty() || (lines.is_empty() && !action.starts_with(['|', '?'])) {
        return Some(joined(lines));
    }
    let field = action
        .trim_start_matches('{')
        .strip_prefix("print$")?
        .trim_end_matches([';', '}']);
    let field = field.parse::<usize>().ok()?.checked_sub(1)?;
    Some(joined(lines.into_iter().map(|line| match separator {
        Some(separator) => line.split(separator).nth(field).unwrap_or_default(),
        None => line.split_whitespace().nth(field).unwrap_or_default(),
    })))
}

fn jq(shell: &mut Shell, arguments: &Arguments) -> Status {
    let files = arguments
        .operands
        .get(usize::from(!arguments.has("f"))..)
        .unwrap_or_default();
    if arguments.has("i") {
        if let Some(file) = files.last() {
            shell.edit_argument(file);
        }
        return Status::Either;
    }
    let input = shell.input(files);
    let output = shell.jq_output(arguments.operand(0).unwrap_or("."), input);
    shell.print(&output);
    Status::Either
}

fn base64(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.input(&arguments.operands);
    let decodes = arguments.has("d");
    shell.print_filtered(input, move |text| {
        let encoded = decodes.then(|| text.split_whitespace().collect::<String>())?;
        String::from_utf8(
            base64::engine::general_purpose::STANDARD
                .decode(encoded)
                .ok()?,
        )
        .ok()
    })
}

fn tee(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.stdin();
    let is_sponge = arguments.program == "sponge";
    let manner = if arguments.has("a") {
        Manner::Append
    } else {
        Manner::Overwrite
    };
    let pipeline_start = shell.pipeline_start;
    if is_sponge {
        // It opens the file only after the commands before it have read it.
        shell.pipeline_start = None;
    }
    for file in &arguments.operands {
        let path = shell.path(file);
        shell.fail_without_folder(&path);
        shell.write(&path, &input, manner);
    }
    shell.pipeline_start = pipeline_start;
    shell.print(if is_sponge { "" } else { &input });
    Status::Success
}
