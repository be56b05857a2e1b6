//! One shell started from another.

use std::path::PathBuf;

use base64::Engine;
use gateward_model::EffectKind;

use super::{Switches, command_line, paths};
use crate::arguments::Arguments;
use crate::cmd;
use crate::paths::{from_outside, to_text};
use crate::powershell::{self, Edition};
use crate::remote::RemoteTarget;
use crate::scope::Status;
use crate::shell::Shell;

/// Options of PowerShell that take a value, each after the shortest start that names it.
const WITH_VALUE: &[(&str, &str)] = &[
    ("ex", "executionpolicy"),
    ("ep", "ep"),
    ("w", "windowstyle"),
    ("o", "outputformat"),
    ("of", "of"),
    ("inp", "inputformat"),
    ("if", "if"),
    ("v", "version"),
    ("config", "configurationname"),
    ("settings", "settingsfile"),
];

pub fn powershell(shell: &mut Shell, arguments: &Arguments) -> Status {
    let edition = match arguments.program {
        "powershell" => Edition::Desktop,
        _ => Edition::Core,
    };
    shell.subshell(|shell| shell.scope.status = start_powershell(shell, arguments.words, edition))
}

fn start_powershell(shell: &mut Shell, mut words: &[String], edition: Edition) -> Status {
    while let Some((word, rest)) = words.split_first() {
        let is_option =
            word.starts_with('-') || (word.starts_with('/') && !word[1..].contains(['/', '.']));
        let name = word.trim_start_matches(['-', '/']).to_ascii_lowercase();
        let is =
            |shortest: &str, whole: &str| name.starts_with(shortest) && whole.starts_with(&name);
        match rest {
            _ if word == "-" => break,
            // Without an option, 7 takes a file and 5.1 a command.
            _ if !is_option && edition == Edition::Core => {
                return powershell::simulate_file(shell, word, rest, edition);
            }
            _ if !is_option => return powershell::simulate(shell, &words.join(" "), edition),
            [first, ..] if first == "-" => break,
            _ if is("c", "command") => {
                return powershell::simulate(shell, &rest.join(" "), edition);
            }
            [code, ..] if is("cwa", "cwa") || is("commandw", "commandwithargs") => {
                return powershell::simulate(shell, code, edition);
            }
            [file, rest @ ..] if is("f", "file") => {
                return powershell::simulate_file(shell, file, rest, edition);
            }
            [encoded, ..] if is("e", "encodedcommand") || is("ec", "ec") => {
                return run_encoded(shell, encoded, edition);
            }
            [folder, rest @ ..] if is("wo", "workingdirectory") || is("wd", "wd") => {
                shell.enter(folder);
                words = rest;
            }
            [_, rest @ ..]
                if WITH_VALUE
                    .iter()
                    .any(|(shortest, whole)| is(shortest, whole)) =>
            {
                words = rest
            }
            _ => words = rest,
        }
    }
    match shell.streams.stdin.clone() {
        Some(code) => shell.with_stdin(None, |shell| powershell::simulate(shell, &code, edition)),
        None => Status::Either,
    }
}

/// The command is UTF-16 in Base64.
fn run_encoded(shell: &mut Shell, encoded: &str, edition: Edition) -> Status {
    let encoded = shell.code(encoded);
    if shell.has_holes(&encoded) {
        shell.emit(EffectKind::DestroyUnknown {
            what: "run a PowerShell command that may destroy something".into(),
            unknown: format!("its encoded text, {}", shell.display(&encoded)),
            within: None,
        });
    }
    let Ok(bytes) = base64::engine::general_purpose::STANDARD.decode(encoded.trim()) else {
        return Status::Either;
    };
    let units: Vec<u16> = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&pair| u16::from_le_bytes(pair))
        .collect();
    powershell::simulate(
        shell,
        &from_outside(String::from_utf16_lossy(&units)),
        edition,
    )
}

/// Git Bash and WSL escape a quote with a backslash, which cmd doesn't know. Both what was meant and what arrives count.
pub fn cmd(shell: &mut Shell, arguments: &Arguments) -> Status {
    let escaped: Vec<String> = arguments
        .words
        .iter()
        .map(|word| command_line::quoted(word))
        .collect();
    let (arrives, meant) = (
        escaped.join(" "),
        command_line::joined_loosely(arguments.words),
    );
    if arrives == meant {
        return cmd::simulate_arguments(shell, &meant);
    }
    shell.subshell(|shell| {
        shell.scope.status = Status::Either;
        shell.branch(|shell, is_meant| {
            shell.scope.status =
                cmd::simulate_arguments(shell, if is_meant { &meant } else { &arrives });
        });
    })
}

/// Runs a command line for each file that fits a mask. Which files are old enough isn't worked out.
pub fn forfiles(shell: &mut Shell, arguments: &Arguments) -> Status {
    let words = super::with_slashes_for_dashes(arguments.words);
    let switches = Switches::of(&words);
    let given = |name: &str| switches.after(name).first().copied();
    let Some(command) = given("c").map(|command| command.replace("0x22", "\"")) else {
        return Status::Either;
    };
    let pattern = paths::joined_path(given("p").unwrap_or("."), given("m").unwrap_or("*"));
    for file in shell.in_windows_shell(|shell| cmd::entries(shell, &pattern, switches.has("s"))) {
        let path = to_text(&file);
        let is_folder = shell.files.is_folder(&file).to_string().to_uppercase();
        let line = command
            .replace("@path", &format!("\"{path}\""))
            .replace("@file", &format!("\"{}\"", paths::leaf(&path)))
            .replace("@isdir", &is_folder);
        shell.subshell(|shell| {
            shell.enter(paths::parent(&path));
            cmd::simulate_arguments(shell, &format!("/c {line}"));
        });
    }
    Status::Either
}

pub fn wsl(shell: &mut Shell, arguments: &Arguments) -> Status {
    let (mut words, mut folder, mut has_shell) = (arguments.words, None, true);
    while let [option, rest @ ..] = words
        && option.starts_with(['-', '~'])
    {
        words = match (option.as_str(), rest) {
            ("--unregister", [name, ..]) => {
                shell.destroy_data(
                    &format!("delete the WSL distribution {name} with every file in it"),
                    &format!(
                        "Keep a copy first: wsl --export {} backup.tar",
                        shell.display(name)
                    ),
                );
                return Status::Either;
            }
            ("-d" | "--distribution" | "-u" | "--user" | "--shell-type", [_, rest @ ..]) => rest,
            ("--cd", [given, rest @ ..]) => {
                folder = Some(given.as_str());
                rest
            }
            ("~", _) => {
                folder = Some("~");
                rest
            }
            ("-e" | "--exec" | "--", _) => {
                (words, has_shell) = (rest, option == "--");
                break;
            }
            _ => return Status::Either,
        };
    }
    let line = words
        .iter()
        .map(|word| command_line::quoted(word))
        .collect::<Vec<_>>()
        .join(" ");
    let run = |shell: &mut Shell| match has_shell {
        true => shell.run_line(if line.is_empty() { "sh" } else { &line }),
        false => shell.run_child(words),
    };
    // The distribution's own files can't be seen from Windows. Those on the drives can.
    let is_own_path = |word: &str| {
        word.starts_with(['~', '/']) && !word.starts_with("/mnt/") && !word.starts_with("/dev/")
    };
    let mut named = line.split([' ', '"', '\'', '=']).chain(folder);
    if !shell.is_on_windows() || !named.any(is_own_path) {
        return shell.subshell(|shell| {
            folder.into_iter().for_each(|folder| shell.enter(folder));
            shell.scope.status = run(shell);
        });
    }
    let here = shell.scope.cwd.to_path_buf();
    let drive: PathBuf = shell.absolute("\\");
    let target = RemoteTarget {
        name: "WSL".into(),
        folder: Some(folder.map_or_else(|| paths::in_wsl(&here), |it| it.replacen('~', "/~", 1))),
        mounts: vec![(paths::in_wsl(&drive).into(), Some(drive))],
        ..RemoteTarget::default()
    };
    shell.run_remotely(target, run)
}
