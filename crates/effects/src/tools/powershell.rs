//! PowerShell isn't parsed. A call that holds a removing or overwriting command counts as one with an unknown target.

use gateward_model::EffectKind;

use crate::shell::Shell;

/// Cmdlets, with their aliases and their twins in cmd.exe and .NET.
const DESTRUCTIVE: &[&str] = &[
    "remove-item",
    "ri",
    "rm",
    "rmdir",
    "rd",
    "del",
    "erase",
    "clear-content",
    "clc",
    "clear-item",
    "set-content",
    "out-file",
    "move-item",
    "mi",
    "mv",
    "move",
    "copy-item",
    "cpi",
    "cp",
    "copy",
    "tee-object",
    "export-csv",
    "robocopy",
    "format-volume",
    "clear-disk",
    "initialize-disk",
    "remove-partition",
    "clear-recyclebin",
    "delete",
    "writealltext",
    "writeallbytes",
    "invoke-expression",
    "iex",
    "-encodedcommand",
];
const DESTRUCTIVE_GIT: &[&str] = &[
    "--hard", "clean", "restore", "--", "--force", "-f", "-d", "drop", "clear",
];

pub fn simulate(shell: &mut Shell, command: &str) {
    let lower = command.to_lowercase();
    let words: Vec<&str> = lower
        .split(|letter: char| !letter.is_alphanumeric() && !"-_./\\".contains(letter))
        .collect();
    let has = |wanted: &[&str]| words.iter().copied().find(|word| wanted.contains(word));
    let redirects = lower.split('>').skip(1).any(|after| {
        let target = after.trim_start();
        !target.is_empty() && !target.starts_with('&') && !target.starts_with("$null")
    });
    let forces_new = has(&["new-item", "ni"])
        .filter(|_| has(&["-force"]).is_some() && has(&["directory"]).is_none());
    let found = has(DESTRUCTIVE)
        .or(forces_new)
        .or_else(|| has(DESTRUCTIVE_GIT).and(has(&["git"])));
    if let Some(found) = found.or((redirects && !lower.contains(">>")).then_some(">")) {
        let what = format!("remove or overwrite something with `{found}`");
        shell.emit(EffectKind::DestroyUnknown {
            what,
            unknown: "its target, because PowerShell is not parsed".into(),
            within: None,
        });
    }
}
