//! The binary with each system's own paths. These tests need no other program, so they also run under Wine.

mod home;

use std::fs;

use home::Home;
use serde_json::json;

const WORK: &str = "Order more paper.\n";

#[test]
fn a_verdict_depends_on_what_would_go() {
    let home = Home::new();
    let whole = |name: &str| home.project.join(name).display().to_string();
    for (expected, tool, command) in [
        ("ask", "Bash", "rm notes.txt".into()),
        ("ask", "Bash", "cd src && rm -f *.ts".into()),
        ("allow", "Bash", "rm src/util.ts".into()),
        ("allow", "Bash", "rm -rf node_modules".into()),
        ("ask", "Bash", "git reset --hard".into()),
        ("ask", "Bash", "git checkout -- src/app.ts".into()),
        ("allow", "Bash", "git checkout -- src/util.ts".into()),
        ("ask", "Bash", "git clean -fd".into()),
        ("ask", "Bash", "find . -name '*.txt' -delete".into()),
        ("ask", "Bash", "cat .env".into()),
        ("ask", "Bash", "rm ~/'My project'/notes.txt".into()),
        ("ask", "Bash", format!("rm '{}'", whole("notes.txt"))),
        (
            "allow",
            "Bash",
            "d=$(mktemp -d); touch \"$d/a\"; rm -rf \"$d\"".into(),
        ),
        (
            "allow",
            "Bash",
            "npm test 2>/dev/null > /tmp/out.log".into(),
        ),
        ("deny", "Bash", "rm -rf ~".into()),
        ("ask", "PowerShell", r"Remove-Item src\app.ts".into()),
        ("allow", "PowerShell", r"Remove-Item src\util.ts".into()),
        (
            "ask",
            "PowerShell",
            "Get-ChildItem -Recurse -Filter *.txt | Remove-Item".into(),
        ),
        (
            "ask",
            "PowerShell",
            format!("Remove-Item '{}'", whole("notes.txt")),
        ),
        ("ask", "PowerShell", r"cmd /c del src\app.ts".into()),
        (
            "deny",
            "PowerShell",
            "Remove-Item $HOME -Recurse -Force".into(),
        ),
    ] {
        assert_eq!(
            home.judge(tool, json!({"command": command})),
            expected,
            "{command}"
        );
    }
}

#[cfg(windows)]
#[test]
fn each_spelling_of_a_windows_path_names_the_same_file() {
    let home = Home::new();
    let native = home.project.join("notes.txt").display().to_string();
    let (drive, rest) = native
        .replace('\\', "/")
        .split_once(':')
        .map(|(drive, rest)| (drive.to_lowercase(), rest.to_owned()))
        .unwrap();
    for (expected, tool, command) in [
        ("ask", "Bash", format!("rm '/{drive}{rest}'")),
        ("ask", "Bash", format!("rm '{drive}:{rest}'")),
        ("ask", "Bash", format!("wsl rm '/mnt/{drive}{rest}'")),
        ("ask", "Bash", "rm NOTES.TXT".into()),
        ("allow", "Bash", "rm SRC/Util.ts".into()),
        (
            "ask",
            "PowerShell",
            format!(r"Remove-Item -LiteralPath '\\?\{native}'"),
        ),
        (
            "ask",
            "PowerShell",
            format!("Remove-Item '{}'", native.to_uppercase()),
        ),
        (
            "deny",
            "PowerShell",
            r"Remove-Item C:\Windows -Recurse -Force".into(),
        ),
        (
            "deny",
            "PowerShell",
            r"Remove-Item $env:USERPROFILE -Recurse -Force".into(),
        ),
        ("deny", "PowerShell", r"cmd /c rd /s /q C:\".into()),
        ("deny", "Bash", "rm -rf /c/".into()),
    ] {
        assert_eq!(
            home.judge(tool, json!({"command": command})),
            expected,
            "{command}"
        );
    }
}

#[test]
fn written_code_meets_the_code_rules_and_the_settings() {
    let home = Home::new();
    let write = |folder: &str| {
        let input = json!({"file_path": home.project.join(folder).join("new.ts"), "content": "export let a: any;\r\n"});
        home.judge("Write", input)
    };
    home.write(
        "gateward.toml",
        "\u{feff}[rules.codex-11]\r\nexcept_paths = [\"legacy/**\"]\r\n",
    );
    assert_eq!([write("src"), write("legacy")], ["deny", "allow"]);
}

#[test]
fn input_may_begin_with_byte_order_marks() {
    let home = Home::new();
    let event = home.event(
        "PreToolUse",
        json!({"tool_name": "Bash", "tool_input": {"command": "rm notes.txt"}}),
    );
    assert!(
        home.run(&["hook"], &format!("\u{feff}\u{feff}{event}\r\n"))
            .contains(r#""ask""#)
    );
}

#[test]
fn an_unseen_loss_is_told_and_undone() {
    let home = Home::new();
    home.send("UserPromptSubmit", json!({"prompt": "Tidy up."}));
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "tidy"}, "tool_use_id": "1", "tool_response": {}});
    assert_eq!(home.send("PreToolUse", call.clone()), "");
    fs::remove_file(home.project.join("notes.txt")).unwrap();
    home.write("src/app.ts", "");
    let told = home.send("PostToolUse", call);
    assert!(
        told.contains("notes.txt") && told.contains("app.ts"),
        "{told}"
    );

    // An editor still has one of them open.
    let _open = fs::File::open(home.project.join("src/app.ts")).unwrap();
    home.run(&["undo", "--yes"], "");
    assert_eq!(home.read("notes.txt").as_deref(), Some(WORK));
    assert!(home.read("src/app.ts").unwrap().contains("host"));
}

#[test]
fn rewind_gives_the_tree_before_the_prompt() {
    let home = Home::new();
    home.send("UserPromptSubmit", json!({"prompt": "Add the till."}));
    home.write("src/till.ts", "export const till = 1;\n");
    home.write("src/util.ts", "changed\n");
    assert!(
        home.run(&["diff", "1"], "")
            .contains("+export const till = 1;")
    );
    home.run(&["rewind", "1", "--yes"], "");
    assert_eq!(home.read("src/till.ts"), None);
    assert!(home.read("src/util.ts").unwrap().contains("twice"));
    assert_eq!(home.read("notes.txt").as_deref(), Some(WORK));
}

#[test]
fn install_passes_doctor_and_uninstall_takes_it_out() {
    let home = Home::new();
    home.write(
        "../.claude/settings.json",
        "{\r\n  \"model\": \"opus\"\r\n}\r\n",
    );
    home.run(&["install", "claude"], "");
    let settings = || home.read("../.claude/settings.json").unwrap();
    assert!(settings().contains("PreToolUse") && settings().contains("opus"));
    let doctor = home.output(&["doctor"], "");
    assert!(doctor.status.success(), "{doctor:?}");
    home.run(&["uninstall", "claude"], "");
    assert!(!settings().contains("gateward") && settings().contains("opus"));
}

#[test]
fn the_vote_reads_a_patch() {
    let home = Home::new();
    let vote = |line: &str| {
        home.write(
            "../a.patch",
            &format!("--- /dev/null\r\n+++ b/src/new.ts\r\n@@ -0,0 +1 @@\r\n+{line}\r\n"),
        );
        home.output(&["vote", "--local", "--patch", "../a.patch"], "")
            .status
            .code()
    };
    assert_eq!(vote("export const one = 1;"), Some(0));
    assert_eq!(
        vote("export const run = (text: string) => eval(text);"),
        Some(3)
    );
}
