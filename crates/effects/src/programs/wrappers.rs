//! Programs that start another one, given as their last arguments.

use super::Program;
use crate::arguments::{Arguments, Syntax};
use crate::scope::{Flow, Status};
use crate::shell::Shell;

const SUDO: Syntax = Syntax::getopt_leading(
    "u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R|chroot= T|command-timeout= U|other-user= r|role= t|type=",
);
const NPX: Syntax = Syntax::getopt_leading("p|package= c|call= w|workspace= from= with= python=");
const RUN: Syntax = Syntax::getopt_leading(
    "n|name= p|prefix|project= c|config= e|env|environment= f|env-file= with= python= extra= group= package= directory|C=",
);

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["sudo", "doas"],
        syntax: SUDO,
        run: with_environment,
    },
    Program {
        names: &["env", "cross-env"],
        syntax: Syntax::getopt_leading("u|unset= C|D|chdir= S|split-string= a|argv0= P="),
        run: with_environment,
    },
    Program {
        names: &["command", "builtin", "noglob", "nocorrect"],
        syntax: Syntax::getopt_leading(""),
        run: command,
    },
    Program {
        names: &["exec"],
        syntax: Syntax::getopt_leading("a="),
        run: exec,
    },
    Program {
        names: &[
            "nohup",
            "setsid",
            "unbuffer",
            "busybox",
            "caffeinate",
            "chronic",
            "shx",
            "xcrun",
            "proxychains",
            "ltrace",
            "rtk",
        ],
        syntax: Syntax::getopt_leading(""),
        run: after::<0>,
    },
    Program {
        names: &["nice", "ionice"],
        syntax: Syntax::getopt_leading("n|adjustment= c|class="),
        run: after::<0>,
    },
    Program {
        names: &["time", "strace", "stdbuf"],
        syntax: Syntax::getopt_leading("f|format= o|output= e|error= i|input= s="),
        run: after::<0>,
    },
    Program {
        names: &["timeout", "gtimeout"],
        syntax: Syntax::getopt_leading("k|kill-after= s|signal="),
        run: after::<1>,
    },
    Program {
        names: &["taskset", "chrt"],
        syntax: Syntax::getopt_leading(""),
        run: after::<1>,
    },
    Program {
        names: &["flock"],
        syntax: Syntax::getopt_leading("w|timeout= E="),
        run: flock,
    },
    Program {
        names: &["watch"],
        syntax: Syntax::getopt_leading("n|interval="),
        run: |shell, arguments| shell.run_line(&arguments.operands.join(" ")),
    },
    Program {
        names: &["su", "runuser", "script"],
        syntax: Syntax::getopt("c|command= s|shell= u|user="),
        run: given_line,
    },
    Program {
        names: &["npx", "bunx", "pnpx", "uvx"],
        syntax: NPX,
        run: given_line_or_words,
    },
    Program {
        names: &["dotenv", "dotenvx"],
        syntax: Syntax::getopt_leading("e|f|env-file= c= v= p="),
        run: dotenv,
    },
    Program {
        names: &[
            "uv",
            "poetry",
            "pipenv",
            "pdm",
            "hatch",
            "pipx",
            "rye",
            "pixi",
            "conda",
            "mamba",
            "micromamba",
            "doppler",
            "op",
            "infisical",
        ],
        syntax: Syntax::leading("directory|C="),
        run: |shell, arguments| match arguments.operand(0) {
            Some("venv") if arguments.program == "uv" => shell.run_child(&arguments.rest(0)),
            _ => subcommand(shell, arguments, "run"),
        },
    },
    Program {
        names: &["bundle", "rbenv", "pyenv", "asdf"],
        syntax: Syntax::getopt_leading(""),
        run: |shell, arguments| subcommand(shell, arguments, "exec"),
    },
    Program {
        names: &["mise", "aws-vault", "direnv"],
        syntax: Syntax::getopt(""),
        run: after_separator,
    },
];

/// The command follows this many operands of the wrapper's own.
fn after<const OWN: usize>(shell: &mut Shell, arguments: &Arguments) -> Status {
    shell.run_child(&arguments.rest(OWN))
}

fn after_separator(shell: &mut Shell, arguments: &Arguments) -> Status {
    match arguments.separator {
        Some(start) => shell.run_child(&arguments.rest(start)),
        None => super::unknown::simulate(shell, arguments.program, arguments.words),
    }
}

fn with_environment(shell: &mut Shell, arguments: &Arguments) -> Status {
    let settings: Vec<(&str, &str)> = arguments
        .operands
        .iter()
        .map_while(|word| word.split_once('='))
        .collect();
    let command = arguments.rest(settings.len());
    shell.subshell(|shell| {
        arguments
            .values("unset")
            .for_each(|name| shell.assign(name, Vec::new()));
        settings
            .iter()
            .for_each(|(name, value)| shell.export(name, value));
        if let Some(folder) = arguments.value("chdir") {
            shell.enter(folder);
        }
        shell.scope.status = match arguments.value("split-string") {
            Some(start) => shell.run_line(&format!(
                "{start} {}",
                crate::syntax::command_line(&command)
            )),
            None if command.is_empty() && arguments.program == "env" => {
                shell.run_program(&["printenv".into()])
            }
            None if command.is_empty() && arguments.has_any("s i") => {
                shell.run_program(&["sh".into()])
            }
            None => shell.run_program(&command),
        };
    })
}

fn command(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has_any("v V") {
        super::printing::locate(shell, arguments)
    } else {
        shell.run_program(&arguments.rest(0))
    }
}

fn exec(shell: &mut Shell, arguments: &Arguments) -> Status {
    let status = shell.run_program(&arguments.rest(0));
    if !arguments.operands.is_empty() {
        shell.scope.flow = Flow::Exited;
    }
    status
}

fn flock(shell: &mut Shell, arguments: &Arguments) -> Status {
    match arguments.operands.as_slice() {
        [_, "-c" | "--command", line] => shell.run_line(line),
        _ => after::<1>(shell, arguments),
    }
}

fn given_line(shell: &mut Shell, arguments: &Arguments) -> Status {
    match arguments.value("c") {
        Some(line) => shell.run_line(line),
        None => after_separator(shell, arguments),
    }
}

fn given_line_or_words(shell: &mut Shell, arguments: &Arguments) -> Status {
    match arguments.value("c") {
        Some(line) => shell.run_line(line),
        None => after::<0>(shell, arguments),
    }
}

/// As in `uv run COMMAND`.
fn subcommand(shell: &mut Shell, arguments: &Arguments, name: &str) -> Status {
    if arguments.operand(0) != Some(name) {
        return super::unknown::simulate(shell, arguments.program, arguments.words);
    }
    let words = arguments.rest(1);
    let inner = RUN.parse(arguments.program, &words);
    let mut command = inner.rest(0);
    if command
        .first()
        .is_some_and(|first| first.ends_with(".py") || first == "-")
    {
        command.insert(0, "python".into());
    }
    shell.subshell(|shell| {
        if let Some(folder) = arguments.value("C").or(inner.value("C")) {
            shell.enter(folder);
        }
        shell.scope.status = shell.run_program(&command).and(Status::Either);
    })
}

fn dotenv(shell: &mut Shell, arguments: &Arguments) -> Status {
    let separator = arguments.words.iter().position(|word| word == "--");
    let command = separator.map_or_else(
        || arguments.rest((arguments.operand(0) == Some("run")).into()),
        |at| arguments.words[at + 1..].to_vec(),
    );
    shell.subshell(|shell| {
        shell.load_dotenv(arguments.value("e").unwrap_or(".env"));
        shell.run_program(&command);
        shell.scope.status = Status::Either;
    })
}

impl Shell<'_> {
    /// Puts a file's variables into the environment of the programs that follow.
    pub fn load_dotenv(&mut self, file: &str) {
        self.scope.options.export_all = true;
        self.source(file);
    }

    /// Goes to the folder that an option such as `-C` names.
    pub fn enter(&mut self, folder: &str) {
        self.scope.cwd = self.path(folder).into();
    }
}
