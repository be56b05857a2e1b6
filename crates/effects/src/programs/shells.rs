//! Programs that run shell code: here, from a file, or on another machine.

use super::Program;
use super::builtins::set_option;
use crate::arguments::{Arguments, Syntax};
use crate::remote::RemoteTarget;
use crate::scope::{Flow, Options, Status};
use crate::shell::Shell;

const SSH: Syntax =
    Syntax::getopt_leading("b= B= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w=");

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"],
        syntax: Syntax::getopt_leading("o= O= rcfile= init-file="),
        run: sh,
    },
    Program {
        names: &["eval"],
        syntax: Syntax::RAW,
        run: eval,
    },
    Program {
        names: &["source", "."],
        syntax: Syntax::RAW,
        run: source,
    },
    Program {
        names: &["at", "batch"],
        syntax: Syntax::getopt("f= q= t="),
        run: at,
    },
    Program {
        names: &["tmux"],
        syntax: Syntax::getopt_leading("L= S= f="),
        run: tmux,
    },
    Program {
        names: &["ssh"],
        syntax: SSH,
        run: ssh,
    },
    Program {
        names: &["sshpass"],
        syntax: Syntax::getopt_leading("p= f= d= P="),
        run: |shell, arguments| shell.run_child(&arguments.rest(0)),
    },
];

fn sh(shell: &mut Shell, arguments: &Arguments) -> Status {
    let is_zsh = arguments.program == "zsh";
    let mut options = Options {
        is_zsh,
        ..Options::default()
    };
    let flags = ["e", "u", "a", "f", "C"]
        .into_iter()
        // To zsh, `-f` says to skip the start-up files.
        .filter(|flag| arguments.has(flag) && !(is_zsh && *flag == "f"));
    flags
        .chain(arguments.values("o"))
        .chain(arguments.values("O"))
        .for_each(|name| set_option(&mut options, name, true));
    match arguments.operand(0) {
        _ if arguments.has_any("n version") => Status::Either,
        Some(line) if arguments.has("c") => {
            shell.run_in_new_shell(line, &arguments.rest(1), options)
        }
        Some(file) if file != "-" && !arguments.has("s") => match shell.script_in(file) {
            Some(text) => shell.once_at_a_time(arguments.operands.join(" "), |shell| {
                shell.run_in_new_shell(&text, &arguments.rest(0), options)
            }),
            None => Status::Either,
        },
        _ => {
            let text = shell.stdin();
            let positional = [vec![arguments.program.to_owned()], arguments.rest(0)].concat();
            shell.with_stdin(None, |shell| {
                shell.run_in_new_shell(&text, &positional, options)
            })
        }
    }
}

/// The job runs later, so nothing that it saves can be counted on.
fn at(shell: &mut Shell, arguments: &Arguments) -> Status {
    let job = shell.read_argument(arguments.value("f").unwrap_or("-"));
    super::unknown::perhaps(shell, |shell| shell.run_line(&job));
    Status::Either
}

fn eval(shell: &mut Shell, arguments: &Arguments) -> Status {
    shell.run_text(&arguments.operands.join(" "));
    shell.scope.status
}

fn source(shell: &mut Shell, arguments: &Arguments) -> Status {
    let outer = shell.scope.positional.clone();
    if let Some(file) = arguments.operand(0) {
        if arguments.operands.len() > 1 {
            shell.scope.positional = arguments.rest(0);
        }
        shell.source(file);
    }
    shell
        .scopes_mut()
        .for_each(|scope| scope.positional.clone_from(&outer));
    shell.scope.status
}

impl Shell<'_> {
    pub fn source(&mut self, file: &str) {
        let Some(text) = self.script_in(file) else {
            return self.scope.status = Status::Either;
        };
        let outer = self.scope.variables.get("BASH_SOURCE").cloned();
        self.assign("BASH_SOURCE", vec![file.into()]);
        self.once_at_a_time(file.into(), |shell| shell.run_text(&text));
        self.resume(Flow::Returning);
        self.scopes_mut()
            .for_each(|scope| scope.restore("BASH_SOURCE", outer.clone()));
    }
}

fn ssh(shell: &mut Shell, arguments: &Arguments) -> Status {
    let Some(host) = arguments.operand(0) else {
        return Status::Either;
    };
    // ssh takes more options after the host.
    let words = arguments.rest(1);
    let line = SSH.parse("ssh", &words).operands.join(" ");
    let (line, input) = (
        shell.unfold(&line),
        shell
            .streams
            .stdin
            .clone()
            .map(|input| shell.unfold(&input)),
    );
    if !line.is_empty() {
        let sent = shell.streams.stdin.clone().unwrap_or_default();
        shell.upload(&sent);
    }
    shell.run_remotely(
        RemoteTarget {
            name: shell.display(host),
            ..RemoteTarget::default()
        },
        |shell| {
            shell.with_stdin(input, |shell| {
                shell.run_line(if line.is_empty() { "sh" } else { &line })
            })
        },
    )
}

/// Keys sent to a pane count as a command typed in the current folder.
fn tmux(shell: &mut Shell, arguments: &Arguments) -> Status {
    let words = arguments.rest(1);
    let inner = Syntax::getopt_leading("c= e= F= n= s= t= x= y=").parse("tmux", &words);
    let line = match (
        arguments.operand(0).unwrap_or_default(),
        inner.operands.as_slice(),
    ) {
        ("new" | "new-session" | "new-window" | "neww" | "split-window" | "splitw", command) => {
            command.join(" ")
        }
        ("send" | "send-keys", [keys @ .., "Enter" | "C-m"]) => keys.concat(),
        _ => return Status::Either,
    };
    shell.subshell(|shell| {
        if let Some(folder) = inner.value("c") {
            shell.enter(folder);
        }
        shell.capture(|shell| _ = shell.run_line(&line));
    });
    Status::Either
}
