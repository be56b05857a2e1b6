//! PowerShell and cmd, from the event to the verdict. The commands are never run.

mod cmd;
mod powershell;

use serde_json::json;

use crate::scene::Scene;

/// Each line is a decision and a command for the PowerShell tool, in which `⏎` is a line break.
fn expect_powershell(scene: &Scene, table: &str) {
    let mut wrong = String::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (expected, command) = line.split_once(' ').unwrap();
        let command = command.trim().replace('⏎', "\n");
        let answer = scene.tool("PowerShell", json!({"command": command}));
        if answer.decision != expected {
            wrong += &format!("{line}\n    {}: {}\n", answer.decision, answer.text);
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}
