//! Python, Node, Ruby and Perl: the program's file and process calls become the same effects as a command's.

mod steps;

use gateward_model::ScriptLanguage::{self, JavaScript, Perl, Python, Ruby};
pub use steps::simulate;

use super::Program;
use super::sed::Script;
use crate::arguments::{Arguments, Syntax};
use crate::regex::Dialect;
use crate::scope::Status;
use crate::shell::Shell;

const NODE: Syntax = Syntax::getopt_leading(
    "e|eval= p|print=? r|require= import= loader= input-type= env-file= run= c|check",
);

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["python", "python2", "python3", "pypy3", "pythonw"],
        syntax: Syntax::RAW,
        run: python,
    },
    Program {
        names: &["py", "pyw"],
        syntax: Syntax::RAW,
        run: python_launcher,
    },
    Program {
        names: &["node", "nodejs", "tsx", "ts-node", "zx"],
        syntax: NODE,
        run: node,
    },
    Program {
        names: &["deno"],
        syntax: Syntax::getopt("config="),
        run: deno,
    },
    Program {
        names: &["ruby"],
        syntax: Syntax::getopt_leading("e= r= I= i=?"),
        run: |shell, arguments| one_liner(shell, arguments, Ruby),
    },
    Program {
        names: &["perl"],
        syntax: Syntax::getopt_leading("e|E= I= M= m= i=? F=?"),
        run: |shell, arguments| one_liner(shell, arguments, Perl),
    },
];

fn python(shell: &mut Shell, arguments: &Arguments) -> Status {
    // `-c` and `-m` end Python's own options.
    let is_last = |word: &String| {
        word.starts_with('-') && !word.starts_with("--") && word.ends_with(['c', 'm'])
    };
    let end = arguments
        .words
        .iter()
        .position(is_last)
        .map_or(usize::MAX, |at| at + 2)
        .min(arguments.words.len());
    let own = Syntax::getopt_leading("c= m= W= X=").parse("python", &arguments.words[..end]);
    let operands = [&own.rest(0), &arguments.words[end..]].concat();
    match (own.value("c"), own.value("m")) {
        (Some(source), _) => inline(shell, Python, source, &operands),
        (_, Some("django")) => shell.run_child(&[&["django-admin".into()], &operands[..]].concat()),
        (_, Some(module)) => shell.run_child(&[&[module.into()], &operands[..]].concat()),
        _ if own.has_any("V version") => Status::Either,
        _ => from_file(shell, Python, &operands),
    }
}

/// On Windows, `py -3.12` picks a version and hands it the rest.
fn python_launcher(shell: &mut Shell, arguments: &Arguments) -> Status {
    let is_version = |word: &&String| ["-2", "-3", "-V:"].iter().any(|it| word.starts_with(it));
    let rest = arguments.words.iter().skip_while(is_version).cloned();
    shell.run_child(
        &std::iter::once("python".into())
            .chain(rest)
            .collect::<Vec<_>>(),
    )
}

fn node(shell: &mut Shell, arguments: &Arguments) -> Status {
    let dotenv = arguments.value("env-file").or(arguments
        .values("r")
        .any(|module| module == "dotenv/config")
        .then_some(".env"));
    shell.subshell(|shell| {
        if let Some(file) = dotenv {
            shell.load_dotenv(file);
        }
        shell.scope.status = node_program(shell, arguments);
    })
}

fn node_program(shell: &mut Shell, arguments: &Arguments) -> Status {
    let operands = arguments.rest(0);
    match (
        arguments.value("e"),
        arguments.has("p"),
        operands.split_first(),
    ) {
        _ if arguments.has_any("c v version test") => Status::Either,
        _ if let Some(script) = arguments.value("run") => {
            shell.run_child(&["npm".into(), "run".into(), script.into()])
        }
        (Some(source), ..) => inline(shell, JavaScript, source, &operands),
        (None, true, Some((source, rest))) => inline(
            shell,
            JavaScript,
            &format!("console.log({})", source.trim_end_matches(';')),
            rest,
        ),
        _ => from_file(shell, JavaScript, &operands),
    }
}

fn deno(shell: &mut Shell, arguments: &Arguments) -> Status {
    match arguments.operands.as_slice() {
        ["eval", source, ..] => inline(shell, JavaScript, source, &arguments.rest(2)),
        ["task", name, ..] => super::runners::manifest::deno(shell, name),
        ["run", address, ..] if address.contains("://") => {
            shell.emit(gateward_model::EffectKind::RunDownload {
                address: shell.display(address),
            });
            Status::Either
        }
        ["run", ..] => from_file(shell, JavaScript, &arguments.rest(1)),
        _ => Status::Either,
    }
}

fn one_liner(shell: &mut Shell, arguments: &Arguments, language: ScriptLanguage) -> Status {
    if !arguments.has("e") {
        return if arguments.has_any("c v") {
            Status::Either
        } else {
            from_file(shell, language, &arguments.rest(0))
        };
    }
    let source = arguments.values("e").collect::<Vec<_>>().join("\n");
    if !arguments.has_any("p n") {
        return inline(shell, language, &source, &arguments.rest(0));
    }
    // A Perl loop of substitutions reads as sed does.
    let as_sed = (1..=9).fold(source.clone(), |source, group| {
        source.replace(&format!("${group}"), &format!("\\{group}"))
    });
    let script = Script {
        source: as_sed,
        dialect: Dialect::Extended,
        is_quiet: false,
        is_opaque: arguments.has_any("n 0"),
    };
    shell.edit_stream(&script, &arguments.operands, arguments.has("i"));
    if !source.trim_start().starts_with('s') || source.contains("system") {
        inline(shell, language, &source, &[]);
    }
    Status::Either
}

fn inline(
    shell: &mut Shell,
    language: ScriptLanguage,
    source: &str,
    arguments: &[String],
) -> Status {
    let source = shell.code(source);
    simulate(shell, language, &source, None, arguments);
    shell.print_unknown(arguments);
    shell.files_may_appear = true;
    Status::Either
}

/// The first word is the program's file, or `-` or nothing for standard input.
fn from_file(shell: &mut Shell, language: ScriptLanguage, words: &[String]) -> Status {
    let Some((file, arguments)) = words.split_first().filter(|(file, _)| *file != "-") else {
        let source = shell.stdin();
        return shell.with_stdin(None, |shell| {
            inline(shell, language, &source, words.get(1..).unwrap_or_default())
        });
    };
    // `python manage.py flush` is Django's command, whatever the file says, and `node ace` is AdonisJS's.
    if (file.contains('.') || file == "ace") && super::find(crate::paths::base_name(file)).is_some()
    {
        return shell.run_child(&[&[crate::paths::base_name(file).into()], arguments].concat());
    }
    if let Some(source) = shell.code_in(file) {
        shell.following(|shell| simulate(shell, language, &source, Some(file), arguments));
    }
    Status::Either
}
