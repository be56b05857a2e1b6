//! Programs that write over a file which an option names.

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::scope::Status;
use crate::shell::Shell;

const SOURCE_EXTENSIONS: &[&str] = &["c", "cc", "cpp", "h", "hpp", "rs", "go", "ts", "py", "md"];

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["iconv", "pandoc", "gpg", "age", "shuf"],
        syntax: Syntax::getopt("o|output= f= t= r="),
        run: convert,
    },
    Program {
        names: &["openssl"],
        syntax: Syntax::words("out= keyout= in="),
        run: openssl,
    },
    Program {
        names: &["ssh-keygen"],
        syntax: Syntax::getopt("f= t= N= C= b= P="),
        run: ssh_keygen,
    },
    Program {
        names: &["cc", "gcc", "g++", "clang", "clang++", "rustc"],
        syntax: Syntax::RAW,
        run: compile,
    },
    Program {
        names: &["create-vite"],
        syntax: Syntax::getopt("t|template="),
        run: scaffold,
    },
    Program {
        names: &["venv", "virtualenv"],
        syntax: Syntax::getopt("c|clear p|python= prompt="),
        run: environment,
    },
];

fn convert(shell: &mut Shell, arguments: &Arguments) -> Status {
    match arguments.value("o").filter(|file| *file != "-") {
        Some(file) if arguments.operands.contains(&file) => shell.edit_argument(file),
        Some(file) => shell.overwrite_argument(file),
        None if matches!(arguments.program, "iconv" | "shuf") => {
            let input = shell.input(&arguments.operands);
            shell.print_excerpt(&input);
        }
        None => {}
    }
    Status::Either
}

fn openssl(shell: &mut Shell, arguments: &Arguments) -> Status {
    arguments
        .values("out")
        .chain(arguments.values("keyout"))
        .for_each(|file| shell.overwrite_argument(file));
    let prints_input = matches!(arguments.operand(0), Some("base64" | "rsa" | "pkey" | "ec"))
        && !arguments.has_any("out pubout noout");
    if prints_input {
        let input = shell.input(arguments.value("in").as_slice());
        shell.print_excerpt(&input);
    }
    Status::Either
}

/// It asks before it replaces a key, so only an answer fed to it does harm.
fn ssh_keygen(shell: &mut Shell, arguments: &Arguments) -> Status {
    if shell.streams.stdin.is_some() && !arguments.has_any("l y p c R F Y e i") {
        let home = shell.variable("HOME").unwrap_or_default();
        let usual = format!(
            "{home}/.ssh/id_{}",
            arguments.value("t").unwrap_or("ed25519")
        );
        shell.overwrite_argument(arguments.value("f").unwrap_or(&usual));
    }
    Status::Either
}

/// Replacing the last build is routine. The accident is `cc -o main.c`.
fn compile(shell: &mut Shell, arguments: &Arguments) -> Status {
    let output = arguments
        .operands
        .iter()
        .skip_while(|word| **word != "-o")
        .nth(1);
    let is_source = |file: &&&str| {
        file.rsplit_once('.')
            .is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
    };
    if let Some(file) = output.filter(is_source) {
        shell.overwrite_argument(file);
    }
    Status::Either
}

/// `--clear` empties the folder, whether or not it is a Python environment.
fn environment(shell: &mut Shell, arguments: &Arguments) -> Status {
    if !arguments.has("clear") {
        return Status::Either;
    }
    for folder in &arguments.operands {
        if shell.kind(&format!("{folder}/pyvenv.cfg")).is_none() {
            let path = shell.path(folder);
            shell.delete(&path);
        }
    }
    Status::Either
}

/// `--overwrite` empties the folder of everything but `.git`.
fn scaffold(shell: &mut Shell, arguments: &Arguments) -> Status {
    if !arguments.has("overwrite") {
        return Status::Either;
    }
    let Some(folder) = arguments.operand(0) else {
        return Status::Either;
    };
    let folder = shell.path(folder);
    if shell.files.kind(&folder) == Some(FileKind::Folder) {
        shell
            .files
            .list(&folder)
            .into_keys()
            .filter(|name| name != ".git")
            .for_each(|name| shell.delete(&folder.join(name)));
    }
    Status::Either
}
