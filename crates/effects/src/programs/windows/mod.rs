//! Windows: its paths, its ways of starting a program, and its own programs.

pub mod command_line;
mod copying;
mod files;
pub mod paths;
pub mod processes;
mod shells;
pub mod system;
pub mod wildcards;

use std::path::Path;
use std::rc::Rc;

use gateward_model::{EffectKind, Platform};

use super::Program;
use crate::arguments::Syntax;
use crate::powershell::{self, Edition};
use crate::scope::Status;
use crate::shell::Shell;
use crate::{FileKind, cmd};

pub const PROGRAMS: &[Program] = &[
    program(&["pwsh", "pwsh-preview", "powershell"], shells::powershell),
    program(&["cmd"], shells::cmd),
    program(&["wsl"], shells::wsl),
    program(&["robocopy"], copying::robocopy),
    program(&["xcopy"], copying::xcopy),
    program(&["forfiles"], shells::forfiles),
    program(&["findstr"], system::findstr),
    program(&["taskkill"], processes::taskkill),
    program(&["wmic"], processes::wmic),
    program(&["format", "format.com"], system::format),
    program(&["diskpart"], system::diskpart),
    program(&["reg"], system::reg),
    program(&["setx"], system::setx),
    program(&["vssadmin"], system::vssadmin),
];

const fn program(
    names: &'static [&'static str],
    run: fn(&mut Shell, &crate::arguments::Arguments) -> Status,
) -> Program {
    Program {
        names,
        syntax: Syntax::RAW,
        run,
    }
}

/// What the shell keeps for this module.
pub struct State {
    /// The folder of the call, whose names are spelled as on disk.
    start_folder: Rc<Path>,
    /// PowerShell or cmd is running, so paths are read as Windows reads them, whatever the machine is.
    is_in_shell: bool,
    /// The call has made a junction, which it can do only on Windows.
    has_junction: bool,
}

impl State {
    pub fn new(cwd: &Path) -> Self {
        Self {
            start_folder: cwd.into(),
            is_in_shell: false,
            has_junction: false,
        }
    }
}

impl Shell<'_> {
    pub fn in_windows_shell<R>(&mut self, simulate: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.windows.is_in_shell, true);
        let result = simulate(self);
        self.windows.is_in_shell = outer;
        result
    }

    pub fn is_on_windows(&self) -> bool {
        self.remote.is_none() && self.world().platform() == Platform::Windows
    }

    fn reads_windows_paths(&self) -> bool {
        self.windows.is_in_shell || self.is_on_windows()
    }

    /// A variable of the environment, in any case. Where Windows' own are missing, they have their usual values.
    pub fn windows_variable(&mut self, name: &str) -> Option<String> {
        let upper = name.to_ascii_uppercase();
        if let Some(value) = self.variable(&upper).or_else(|| self.variable(name)) {
            return Some(value);
        }
        Some(match &*upper {
            "USERPROFILE" => self.variable("HOME")?,
            "APPDATA" => self.windows_variable("USERPROFILE")? + "/AppData/Roaming",
            "LOCALAPPDATA" => self.windows_variable("USERPROFILE")? + "/AppData/Local",
            "TEMP" | "TMP" => self.variable("TMPDIR").unwrap_or_else(|| "/tmp".into()),
            "HOMEDRIVE" => String::new(),
            "HOMEPATH" => self.windows_variable("USERPROFILE")?,
            "SYSTEMDRIVE" => "C:".into(),
            "SYSTEMROOT" | "WINDIR" => r"C:\Windows".into(),
            "PROGRAMFILES" => r"C:\Program Files".into(),
            "PROGRAMFILES(X86)" => r"C:\Program Files (x86)".into(),
            "PROGRAMDATA" => r"C:\ProgramData".into(),
            "COMSPEC" => "cmd.exe".into(),
            _ => return None,
        })
    }
}

/// Starts a script, or a program that is spelled as only Windows allows. `None` for any other command.
pub fn start(shell: &mut Shell, first: &str, arguments: &[String]) -> Option<Status> {
    let is_script = paths::is_batch_file(first) || paths::has_extension(first, "ps1");
    if !is_script && !shell.reads_windows_paths() && !paths::has_extension(first, "exe") {
        return None;
    }
    let name = paths::program_name(first);
    // `npm.cmd` and `prisma.ps1` are wrappers that a package manager made, unless the project has its own.
    let is_known = super::find(&name).is_some();
    let is_wrapper = is_script
        && is_known
        && (first.contains("node_modules") || shell.kind(first) != Some(FileKind::File));
    if is_script && !is_wrapper {
        shell.emit(EffectKind::Run {
            program: shell.display(paths::leaf(first)),
            arguments: arguments.iter().map(|word| shell.display(word)).collect(),
        });
        return Some(shell.subshell(|shell| {
            shell.scope.status = match paths::is_batch_file(first) {
                true => cmd::simulate_file(shell, first, &command_line::joined_loosely(arguments)),
                false => powershell::simulate_file(shell, first, arguments, Edition::Unknown),
            };
        }));
    }
    let program = match is_known && name != paths::leaf(first) {
        true => name.clone(),
        false => first.replace('\\', "/"),
    };
    // Git takes either slash in a path, and knows its files by one.
    let has_backslash =
        |word: &String| name == "git" && word.contains('\\') && !word.starts_with('-');
    if program == first && !arguments.iter().any(has_backslash) {
        return None;
    }
    let arguments = arguments.iter().map(|word| match has_backslash(word) {
        true => word.replace('\\', "/"),
        false => word.clone(),
    });
    let words: Vec<String> = std::iter::once(program).chain(arguments).collect();
    Some(shell.run_program(&words))
}

/// The arguments of a program whose options start with a slash, in any case.
pub struct Switches<'a> {
    pub operands: Vec<&'a str>,
    /// In lower case and without their slash, each with its place among the operands.
    switches: Vec<(String, usize)>,
}

impl<'a> Switches<'a> {
    pub fn of(words: &'a [String]) -> Self {
        let (mut operands, mut switches) = (Vec::new(), Vec::new());
        for word in words {
            match switches_in(word) {
                Some(names) => {
                    switches.extend(names.map(|name| (name.to_lowercase(), operands.len())))
                }
                None => operands.push(word.as_str()),
            }
        }
        Self { operands, switches }
    }

    /// With or without a value after a colon.
    pub fn has(&self, name: &str) -> bool {
        let mut given = self
            .switches
            .iter()
            .map(|(switch, _)| switch.strip_prefix(name));
        given.any(|rest| rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(':')))
    }

    /// The operands between each use of a switch and the next switch.
    pub fn after(&self, name: &str) -> Vec<&'a str> {
        let mut found = Vec::new();
        for (index, (switch, start)) in self.switches.iter().enumerate() {
            if switch == name {
                let end = self
                    .switches
                    .get(index + 1)
                    .map_or(self.operands.len(), |next| next.1);
                found.extend(&self.operands[*start..end]);
            }
        }
        found
    }
}

/// For the programs that take either.
fn with_slashes_for_dashes(words: &[String]) -> Vec<String> {
    let respell = |word: &String| match word.strip_prefix('-') {
        Some(name) if name.starts_with(char::is_alphabetic) => format!("/{name}"),
        _ => word.clone(),
    };
    words.iter().map(respell).collect()
}

/// `/s`, `/s/q`, `/a:h`, or `//s` as Git Bash needs it. A longer name between slashes makes it a path.
fn switches_in(word: &str) -> Option<impl Iterator<Item = &str>> {
    let rest = word.strip_prefix("//").or_else(|| word.strip_prefix('/'))?;
    let (names, _value) = rest.split_once(':').unwrap_or((rest, ""));
    let is_one = !names.is_empty() && !names.contains(['/', '.', '*', '\\']);
    let are_letters = names.split('/').all(|name| name.len() == 1);
    let most = if is_one { 1 } else { usize::MAX };
    (is_one || are_letters).then(|| rest.splitn(most, '/'))
}
