//! Builtins that change the shell itself.

use std::path::Path;

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::holes::Origin;
use crate::paths::{normalized, to_text};
use crate::scope::{Flow, Options, Status};
use crate::shell::Shell;

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["cd", "pushd", "chdir"],
        syntax: Syntax::getopt_leading(""),
        run: cd,
    },
    Program {
        names: &["popd"],
        syntax: Syntax::RAW,
        run: popd,
    },
    Program {
        names: &["true", ":", "sleep", "umask"],
        syntax: Syntax::RAW,
        run: |_, _| Status::Success,
    },
    Program {
        names: &["wait"],
        syntax: Syntax::RAW,
        run: |shell, _| {
            shell.wait_for_jobs();
            Status::Success
        },
    },
    Program {
        names: &["false"],
        syntax: Syntax::RAW,
        run: |_, _| Status::Failure,
    },
    Program {
        names: &["exit", "return", "break", "continue"],
        syntax: Syntax::RAW,
        run: leave,
    },
    Program {
        names: &["set"],
        syntax: Syntax::RAW,
        run: set,
    },
    Program {
        names: &["setopt", "unsetopt"],
        syntax: Syntax::RAW,
        run: setopt,
    },
    Program {
        names: &["emulate"],
        syntax: Syntax::getopt("o= c="),
        run: emulate,
    },
    Program {
        names: &["alias"],
        syntax: Syntax::getopt_leading(""),
        run: alias,
    },
    Program {
        names: &["shopt"],
        syntax: Syntax::getopt(""),
        run: shopt,
    },
    Program {
        names: &["unset"],
        syntax: Syntax::getopt(""),
        run: unset,
    },
    Program {
        names: &["shift"],
        syntax: Syntax::RAW,
        run: shift,
    },
    Program {
        names: &["read"],
        syntax: Syntax::getopt("a|A= d= i= n= N= p= t= u="),
        run: read,
    },
    Program {
        names: &["mapfile", "readarray"],
        syntax: Syntax::getopt("d= n= s= u="),
        run: mapfile,
    },
    Program {
        names: &["getopts"],
        syntax: Syntax::RAW,
        run: getopts,
    },
    Program {
        names: &["let"],
        syntax: Syntax::RAW,
        run: arithmetic,
    },
    Program {
        names: &["trap"],
        syntax: Syntax::getopt_leading(""),
        run: trap,
    },
];

fn cd(shell: &mut Shell, arguments: &Arguments) -> Status {
    let target = match arguments.operands[..] {
        [] => shell.variable("HOME"),
        ["-"] => shell.variable("OLDPWD"),
        [folder] => Some(folder.into()),
        // zsh replaces the one with the other in the current path.
        [old, new] if shell.scope.options.is_zsh => match to_text(&*shell.scope.cwd) {
            here if here.contains(old) => Some(here.replacen(old, new, 1)),
            _ => return Status::Failure,
        },
        // Only older shells overlook what follows the first.
        [folder, ..] => {
            shell.may_fail();
            Some(folder.into())
        }
    };
    let target = target.unwrap_or_else(|| shell.unknown("$OLDPWD"));
    if arguments.program == "pushd" {
        shell.scope.pushed_folders.push(shell.scope.cwd.clone());
    }
    let target = on_search_path(shell, &target).unwrap_or(target);
    shell.change_folder(&target)
}

/// Where `CDPATH` finds the folder, which comes before the current one.
fn on_search_path(shell: &mut Shell, folder: &str) -> Option<String> {
    if matches!(folder.split('/').next(), Some("" | "." | "..")) {
        return None;
    }
    let places = shell.variable("CDPATH")?;
    let mut candidates = places
        .split(':')
        .map(|place| to_text(Path::new(place).join(folder)));
    candidates.find(|candidate| shell.kind(candidate) == Some(FileKind::Folder))
}

impl Shell<'_> {
    /// Where it can't be told whether the folder exists, an alternative scope stays behind.
    pub fn change_folder(&mut self, target: &str) -> Status {
        let absolute = self.absolute(target);
        let folder = if self.is_known(&absolute) {
            normalized(&absolute)
        } else {
            absolute
        };
        let real = self.resolve(&folder, true);
        if let Some(&step) = real.ancestors().find_map(|above| self.made_by.get(above)) {
            self.fail_with(step);
        }
        let is_unsure = self.files.is_unsure(&real);
        if is_unsure || !self.files.is_folder(&real) {
            if self.is_visible(&real) && !self.files_may_appear && !is_unsure {
                return Status::Failure;
            }
            // Staying behind in a folder of another machine would add a second stop for the same command.
            if self.remote.is_none() {
                self.may_fail();
            }
        }
        let left = std::mem::replace(&mut self.scope.cwd, folder.into());
        self.assign("OLDPWD", vec![to_text(&*left)]);
        Status::Success
    }
}

fn popd(shell: &mut Shell, _: &Arguments) -> Status {
    shell
        .scope
        .pushed_folders
        .pop()
        .map(|folder| shell.scope.cwd = folder)
        .is_some()
        .into()
}

fn leave(shell: &mut Shell, arguments: &Arguments) -> Status {
    shell.scope.flow = match arguments.program {
        "exit" => Flow::Exited,
        "return" if shell.frames.is_empty() && shell.caller.is_none() => return Status::Failure,
        "return" => Flow::Returning,
        _ if shell.loop_depth == 0 => return Status::Success,
        "break" => Flow::Breaking,
        _ => Flow::Continuing,
    };
    let is_loop = matches!(shell.scope.flow, Flow::Breaking | Flow::Continuing);
    match arguments.operand(0) {
        _ if is_loop => Status::Success,
        Some(code) => code.parse::<u8>().ok().map(|code| code == 0).into(),
        None => shell.scope.status,
    }
}

fn set(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.words.is_empty() {
        shell.print_environment(false);
    }
    if arguments
        .words
        .last()
        .is_some_and(|last| last.ends_with('\r'))
    {
        return Status::Failure;
    }
    let mut words = arguments.words.iter().peekable();
    while let Some(flags) = words.next_if(|word| word.starts_with(['-', '+']) && *word != "--") {
        for flag in flags.chars().skip(1) {
            let name = if flag == 'o' {
                words.next().cloned().unwrap_or_default()
            } else {
                flag.to_string()
            };
            set_option(&mut shell.scope.options, &name, flags.starts_with('-'));
        }
    }
    if words.next_if(|word| *word == "--").is_some() || words.peek().is_some() {
        shell.scope.positional.resize(1, "bash".into());
        shell.scope.positional.extend(words.cloned());
    }
    Status::Success
}

pub fn set_option(options: &mut Options, name: &str, on: bool) {
    // zsh ignores case and underscores in a long name.
    let long = name.to_lowercase().replace('_', "");
    match if name.len() > 1 { &long } else { name } {
        "e" | "errexit" => options.exit_on_error = on,
        "extendedglob" => (options.glob_exclusions, options.glob_repetitions) = (on, on),
        "shwordsplit" => options.splits_parameters = on,
        "clobber" => options.no_clobber = !on,
        "u" | "nounset" => options.exit_on_unset = on,
        "a" | "allexport" => options.export_all = on,
        "f" | "noglob" => options.no_glob = on,
        "C" | "noclobber" => options.no_clobber = on,
        "dotglob" | "globdots" => options.dot_glob = on,
        "extglob" => options.pattern_groups = on,
        "nullglob" => options.null_glob = on,
        "pipefail" => options.pipe_fail = on,
        _ => {}
    }
}

fn shopt(shell: &mut Shell, arguments: &Arguments) -> Status {
    arguments
        .operands
        .iter()
        .for_each(|name| set_option(&mut shell.scope.options, name, arguments.has("s")));
    Status::Success
}

fn setopt(shell: &mut Shell, arguments: &Arguments) -> Status {
    for name in &arguments.operands {
        set_option(
            &mut shell.scope.options,
            name,
            arguments.program == "setopt",
        );
    }
    shell.scope.options.is_zsh.into()
}

fn emulate(shell: &mut Shell, arguments: &Arguments) -> Status {
    if let Some(line) = arguments.value("c") {
        shell.run_text(line);
    } else if let Some(other) = arguments.operand(0) {
        shell.scope.options.splits_parameters = other != "zsh";
    }
    for name in arguments.values("o") {
        set_option(&mut shell.scope.options, name, true);
    }
    Status::Success
}

fn alias(shell: &mut Shell, arguments: &Arguments) -> Status {
    for (name, text) in arguments
        .operands
        .iter()
        .filter_map(|it| it.split_once('='))
    {
        shell.aliases.insert(name.into(), text.into());
    }
    Status::Either
}

fn unset(shell: &mut Shell, arguments: &Arguments) -> Status {
    arguments
        .operands
        .iter()
        .for_each(|name| shell.assign(name, Vec::new()));
    Status::Success
}

fn shift(shell: &mut Shell, arguments: &Arguments) -> Status {
    // zsh shifts arrays too.
    if let Some(array) = arguments
        .operands
        .last()
        .filter(|name| shell.is_array(name))
    {
        let rest = shell.unknown(&format!("${array}"));
        shell.assign(array, vec![rest]);
        return Status::Success;
    }
    let count: u16 = arguments
        .operand(0)
        .and_then(|count| count.parse().ok())
        .unwrap_or(1);
    let has_enough = usize::from(count) < shell.scope.positional.len();
    if has_enough {
        shell.scope.positional.drain(1..=usize::from(count));
    }
    has_enough.into()
}

fn read(shell: &mut Shell, arguments: &Arguments) -> Status {
    let mut input = shell
        .streams
        .stdin
        .take()
        .unwrap_or_else(|| shell.unknown("standard input"));
    let delimiter = arguments
        .value("d")
        .map_or('\n', |given| given.chars().next().unwrap_or('\0'));
    if shell.has_holes(input.split(delimiter).next().unwrap_or_default()) {
        input = shell.unfold(&input);
    }
    let is_ended = input.contains(delimiter);
    let line: String = input
        .drain(
            ..input
                .find(delimiter)
                .map_or(input.len(), |end| end + delimiter.len_utf8()),
        )
        .collect();
    shell.streams.stdin = Some(input);
    let separators = shell.field_separators();
    let is_separator = |letter: char| separators.contains(letter);
    let mut rest = line
        .trim_end_matches(delimiter)
        .trim_matches(|letter: char| letter.is_whitespace() && is_separator(letter));
    let is_unknown = shell
        .only_hole(rest)
        .is_some_and(|hole| !matches!(hole.origin, Origin::Secret { .. }));
    if let Some(array) = arguments.value("a") {
        shell.assign(
            array,
            rest.split(is_separator)
                .filter(|word| !word.is_empty())
                .map(String::from)
                .collect(),
        );
    }
    let names = if arguments.operands.is_empty() {
        &["REPLY"][..]
    } else {
        &arguments.operands
    };
    for (index, name) in names.iter().enumerate() {
        let (value, after) = match rest.split_once(is_separator) {
            Some(split) if index + 1 < names.len() => split,
            _ if is_unknown => (rest, rest),
            _ => (rest, ""),
        };
        shell.assign(name, vec![value.into()]);
        rest =
            after.trim_start_matches(|letter: char| letter.is_whitespace() && is_separator(letter));
    }
    if is_unknown {
        Status::Either
    } else {
        is_ended.into()
    }
}

fn mapfile(shell: &mut Shell, arguments: &Arguments) -> Status {
    let input = shell.stdin();
    let input = shell.unfold(&input);
    let lines = input
        .split_terminator(['\n', '\0'])
        .take_while(|line| shell.spend(line.len()));
    let lines = lines.map(String::from).collect();
    shell.assign(arguments.operand(0).unwrap_or("MAPFILE"), lines);
    Status::Success
}

fn getopts(shell: &mut Shell, arguments: &Arguments) -> Status {
    let has_options = shell
        .scope
        .positional
        .iter()
        .skip(1)
        .any(|word| word.starts_with('-'));
    for name in ["OPTARG", "OPTIND"].into_iter().chain(arguments.operand(1)) {
        let value = shell.unknown(&format!("${name}"));
        shell.assign(name, vec![value]);
    }
    if has_options {
        Status::Either
    } else {
        Status::Failure
    }
}

fn arithmetic(shell: &mut Shell, arguments: &Arguments) -> Status {
    arguments
        .operands
        .iter()
        .for_each(|expression| shell.run_arithmetic(expression));
    Status::Either
}

fn trap(shell: &mut Shell, arguments: &Arguments) -> Status {
    if let [action, signals @ ..] = arguments.operands.as_slice()
        && signals
            .iter()
            .any(|signal| ["EXIT", "ERR", "0"].contains(&signal.to_uppercase().as_str()))
    {
        shell.scope.exit_trap = Some(*action)
            .filter(|action| *action != "-")
            .map(Into::into);
    }
    Status::Success
}
