//! PowerShell and cmd.

use gateward_model::Action;

use crate::calls;

pub fn powershell(input: &[u8]) {
    calls::play(Action::PowerShell {
        command: String::from_utf8_lossy(input).into(),
    });
}

/// The text as a line at the prompt, and as a batch file.
pub fn cmd(input: &[u8]) {
    let text = gateward_effects::quoted(&String::from_utf8_lossy(input)).to_string();
    calls::play(Action::Shell {
        command: format!("cmd /c {text}; printf %s {text} > run.cmd; ./run.cmd drafts"),
    });
}
