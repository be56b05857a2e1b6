//! Programs that list processes or end them. A listing is worked out only when a `kill` depends on it.

use gateward_model::{EffectKind, Process};

use super::Program;
use crate::arguments::{Arguments, Syntax};
use crate::holes::Effort;
use crate::regex::{self, Dialect};
use crate::scope::Status;
use crate::shell::Shell;

const PGREP: Syntax = Syntax::gnu(
    "f|full x|exact i|ignore-case v|inverse l|list-name a|list-full c|count n|newest o|oldest signal= u|euid= U|uid= \
     P|parent= g|pgroup= G|group= s|session= t|terminal= F|pidfile= d|delimiter=",
);
/// Signals that a process outlives.
const HARMLESS_SIGNALS: &[&str] = &[
    "0", "CONT", "STOP", "TSTP", "USR1", "USR2", "WINCH", "INFO", "CHLD",
];

const LISTERS: &[&str] = &["ps", "pgrep", "pidof", "lsof", "netstat", "ss"];

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["kill"],
        syntax: Syntax::RAW,
        run: kill,
    },
    Program {
        names: &["pkill"],
        syntax: Syntax::RAW,
        run: pkill,
    },
    Program {
        names: &["killall"],
        syntax: Syntax::RAW,
        run: killall,
    },
    Program {
        names: &["kill-port", "fkill"],
        syntax: Syntax::gnu(""),
        run: kill_port,
    },
    Program {
        names: &["fuser"],
        syntax: Syntax::gnu("k|kill n|namespace="),
        run: fuser,
    },
    Program {
        names: &["pgrep"],
        syntax: PGREP,
        run: pgrep,
    },
    Program {
        names: &["pidof"],
        syntax: Syntax::gnu("o="),
        run: pidof,
    },
    Program {
        names: &["ps"],
        syntax: Syntax::RAW,
        run: ps,
    },
    Program {
        names: &["lsof"],
        syntax: Syntax::RAW,
        run: lsof,
    },
];

impl Shell<'_> {
    /// Reports the end of each running process that `is_meant` picks.
    pub fn end_processes(&mut self, is_meant: impl Fn(&Process) -> bool) {
        for process in self.world().processes().into_iter().filter(is_meant) {
            self.emit(EffectKind::EndProcess(process));
        }
    }

    /// The same for those that listen on a port.
    pub fn end_listeners(&mut self, port: u16) {
        let listeners = self.world().listeners(port);
        if !listeners.is_empty() {
            self.end_processes(|process| listeners.contains(&process.id));
        }
    }

    /// Prints a line for each process that `line` has one for.
    pub fn list_processes(
        &mut self,
        line: impl Fn(&Process) -> Option<String> + 'static,
    ) -> Status {
        let listing = self.listing(move |shell| {
            let processes = if shell.effort == Effort::Full {
                shell.world().processes()
            } else {
                Vec::new()
            };
            Some(
                processes
                    .iter()
                    .filter_map(&line)
                    .map(|line| line + "\n")
                    .collect(),
            )
        });
        self.print(&listing);
        Status::Either
    }
}

/// The words but for the signal, or none if it ends nothing.
fn without_signal(words: &[String]) -> Option<Vec<String>> {
    let is_signal = |name: &str| {
        name.len() > 1
            && name
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    let (signal, rest) = match words {
        [option, signal, rest @ ..] if matches!(option.as_str(), "-s" | "--signal") => {
            (signal.as_str(), rest)
        }
        [option, rest @ ..] => match option.strip_prefix('-') {
            Some(name) if is_signal(name) || name.parse::<u8>().is_ok() => (name, rest),
            _ => ("TERM", words),
        },
        [] => return None,
    };
    let is_harmless = HARMLESS_SIGNALS.contains(&signal.trim_start_matches("SIG"));
    (!is_harmless && !rest.iter().any(|word| word == "--list")).then(|| rest.to_vec())
}

fn kill(shell: &mut Shell, arguments: &Arguments) -> Status {
    let Some(targets) =
        without_signal(arguments.words).filter(|_| arguments.operand(0) != Some("-l"))
    else {
        return Status::Either;
    };
    if targets.iter().any(|target| target == "-1") {
        shell.wreck("kill every process of the user's, with whatever they have not saved");
    }
    let targets = shell.unfold(&targets.join(" "));
    // Any other unknown number is that of a job or a pid file, so of a program that the agent started.
    let printers = shell.printers(&targets);
    if let Some(listing) = printers.iter().find(|it| LISTERS.contains(&it.program)) {
        let unknown = listing.output.source.to_string();
        shell.emit(EffectKind::DestroyUnknown {
            what: "end processes".into(),
            unknown,
            within: None,
        });
    }
    // A negative number is a group, which its leader stands for.
    let ids: Vec<u32> = targets
        .split_whitespace()
        .filter_map(|id| id.trim_start_matches('-').parse().ok())
        .collect();
    if !ids.is_empty() {
        shell.end_processes(|process| ids.contains(&process.id));
    }
    Status::Either
}

/// What `pgrep` and `pkill` pick. None if the pattern isn't known.
fn matcher(shell: &mut Shell, arguments: &Arguments) -> Option<impl Fn(&Process) -> bool + use<>> {
    let pattern = shell.known(arguments.operand(0).unwrap_or_default())?;
    let pattern = if arguments.has("x") {
        format!("^({pattern})$")
    } else {
        pattern
    };
    let pattern = regex::compile(&pattern, Dialect::Extended, arguments.has("i"))?;
    let parents = match arguments.value("P") {
        Some(parents) => Some(shell.known(parents)?),
        None => None,
    };
    let (is_full, is_inverse) = (arguments.has("f"), arguments.has("v"));
    Some(move |process: &Process| {
        let is_child = |parents: &String| {
            parents
                .split(',')
                .any(|parent| parent.parse() == Ok(process.parent))
        };
        pattern.is_match(if is_full {
            &process.command
        } else {
            &process.name
        }) != is_inverse
            && parents.as_ref().is_none_or(is_child)
    })
}

fn pkill(shell: &mut Shell, arguments: &Arguments) -> Status {
    let Some(words) = without_signal(arguments.words) else {
        return Status::Either;
    };
    let arguments = PGREP.parse("pkill", &words);
    // These pick a job of the agent's own, or the one that it has just started.
    if arguments.has_any("F g s n help")
        || (arguments.operands.is_empty() && !arguments.has_any("P u U t"))
    {
        return Status::Either;
    }
    match matcher(shell, &arguments) {
        Some(is_meant) => shell.end_processes(is_meant),
        None if arguments.has("P") => {}
        None => shell.emit(EffectKind::DestroyUnknown {
            what: "end processes".into(),
            unknown: shell.display(arguments.operand(0).unwrap_or_default()),
            within: None,
        }),
    }
    Status::Either
}

fn killall(shell: &mut Shell, arguments: &Arguments) -> Status {
    let Some(words) = without_signal(arguments.words) else {
        return Status::Either;
    };
    let arguments =
        Syntax::gnu("r|m|regexp I|ignore-case u|user= l|list o|older-than= y|younger-than=")
            .parse("killall", &words);
    if arguments.operands.is_empty() && arguments.has("u") {
        shell.end_processes(|_| true);
    }
    for name in &arguments.operands {
        let name = shell.unfold(name);
        let pattern = if arguments.has("r") {
            name
        } else {
            format!("^{}$", regex::translate(&name, Dialect::Fixed))
        };
        if let Some(pattern) = regex::compile(&pattern, Dialect::Extended, arguments.has("I")) {
            shell.end_processes(|process| process.names().any(|name| pattern.is_match(name)));
        }
    }
    Status::Either
}

fn kill_port(shell: &mut Shell, arguments: &Arguments) -> Status {
    for port in ports(shell, &arguments.operands) {
        shell.end_listeners(port);
    }
    Status::Either
}

fn fuser(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has("k") {
        kill_port(shell, arguments)
    } else {
        let ports = ports(shell, &arguments.operands);
        list_listeners(shell, ports, |id| id.to_string())
    }
}

/// The numbers in `3000`, `:3000`, `tcp:3000,3001`, `-ti:3000` and `3000/tcp`.
fn ports(shell: &mut Shell, words: &[&str]) -> Vec<u16> {
    let words = shell.unfold(&words.join(" "));
    words
        .split([' ', ':', ',', '/'])
        .filter_map(|part| part.parse().ok())
        .collect()
}

fn lsof(shell: &mut Shell, arguments: &Arguments) -> Status {
    let has = |letter| {
        arguments.words.iter().any(|word| {
            word.starts_with('-')
                && word
                    .split(':')
                    .next()
                    .is_some_and(|options| options.contains(letter))
        })
    };
    if !has('i') || !shell.is_captured() {
        return Status::Either;
    }
    let ports = ports(shell, &arguments.operands);
    if has('t') {
        list_listeners(shell, ports, |id| id.to_string())
    } else {
        shell.print("COMMAND PID USER FD TYPE DEVICE SIZE/OFF NODE NAME\n");
        list_listeners(shell, ports, |id| {
            format!("program {id} user 3u IPv4 0 0t0 TCP * (LISTEN)")
        })
    }
}

fn list_listeners(shell: &mut Shell, ports: Vec<u16>, line: fn(u32) -> String) -> Status {
    let listing = shell.listing(move |shell| {
        if shell.effort != Effort::Full {
            return Some(String::new());
        }
        let ids = ports.iter().flat_map(|&port| shell.world().listeners(port));
        (!ports.is_empty()).then(|| ids.map(|id| line(id) + "\n").collect())
    });
    shell.print(&listing);
    Status::Either
}

fn pgrep(shell: &mut Shell, arguments: &Arguments) -> Status {
    if !shell.is_captured() || arguments.has("c") {
        return Status::Either;
    }
    let Some(is_meant) = matcher(shell, arguments) else {
        return Status::Either;
    };
    let shows_more = arguments.has_any("l a");
    shell.list_processes(move |process| {
        let line = || {
            if shows_more {
                format!("{} {}", process.id, process.command)
            } else {
                process.id.to_string()
            }
        };
        is_meant(process).then(line)
    })
}

fn pidof(shell: &mut Shell, arguments: &Arguments) -> Status {
    let names = arguments.rest(0);
    shell.list_processes(move |process| {
        process
            .names()
            .any(|name| names.iter().any(|wanted| wanted == name))
            .then(|| process.id.to_string())
    })
}

/// Only the columns matter: the id must stand where a later `awk` or `cut` takes it from.
fn ps(shell: &mut Shell, arguments: &Arguments) -> Status {
    let words = &arguments.operands;
    if words
        .iter()
        .any(|word| matches!(*word, "-p" | "-C" | "--pid" | "--ppid"))
    {
        return Status::Either;
    }
    let chosen = words
        .windows(2)
        .find(|pair| pair[0].ends_with('o'))
        .map(|pair| pair[1]);
    let style = words.first().copied().unwrap_or_default();
    let columns = match chosen {
        Some(columns) => columns,
        None if style.contains('u') => "user,pid,cpu,mem,vsz,rss,tty,stat,start,time,args",
        None if style.starts_with('-') && words.iter().any(|word| word.contains('f')) => {
            "user,pid,ppid,c,stime,tty,time,args"
        }
        None => "pid,tty,stat,time,args",
    }
    .to_owned();
    shell.list_processes(move |process| {
        let cell = |column: &str| match column.trim_end_matches('=') {
            "pid" => process.id.to_string(),
            "ppid" => process.parent.to_string(),
            "comm" | "ucomm" => process.name.clone(),
            "args" | "cmd" | "command" => process.command.clone(),
            _ => "-".into(),
        };
        Some(columns.split(',').map(cell).collect::<Vec<_>>().join(" "))
    })
}
