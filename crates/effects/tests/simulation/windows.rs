//! A Windows machine: each spelling of a path, junctions, and the two editions of PowerShell.

use std::path::{Path, PathBuf};

use gateward_model::{Action, Call, EffectKind, MemoryWorld, Platform};

/// Where the world has a drive's root.
fn drive(letter: char) -> PathBuf {
    match cfg!(windows) {
        true => format!("{}:\\", letter.to_ascii_uppercase()).into(),
        false => format!("/mnt/{letter}").into(),
    }
}

fn shop() -> PathBuf {
    drive('c').join("Users/Dev/My Shop")
}

fn machine() -> MemoryWorld {
    MemoryWorld::default()
        .on(Platform::Windows)
        .with_variable("USERPROFILE", r"C:\Users\Dev")
        .with_variable("TEMP", r"C:\Temp")
        .file(drive('c').join("Temp/a.log"), "")
        .file(drive('d').join("Data/orders.csv"), "1\n")
        .file(shop().join("Notes.txt"), "Order more paper.\n")
        .file(shop().join("app/[id]/page.tsx"), "")
        .file(shop().join("packages/ui/index.ts"), "")
        .file(shop().join("node_modules/.store/pad/index.js"), "")
        .link(
            shop().join("node_modules/pad"),
            shop().join("node_modules/.store/pad"),
        )
        .link(
            shop().join("node_modules/@shop/ui"),
            shop().join("packages/ui"),
        )
}

/// What the call deletes, from the project's folder or else from the drive's root.
fn deleted(world: &MemoryWorld, cwd: &Path, action: Action) -> String {
    let call = Call {
        id: None,
        tool: "Tool".into(),
        action,
    };
    let mut found = Vec::new();
    for effect in gateward_effects::effects(&call, cwd, world) {
        found.push(match effect.kind {
            EffectKind::Delete { path } => {
                let roots = [cwd.into(), drive('c'), drive('d')];
                let short = roots.iter().find_map(|root| path.strip_prefix(root).ok());
                short
                    .unwrap_or(&path)
                    .display()
                    .to_string()
                    .replace('\\', "/")
            }
            EffectKind::Wreck { what } | EffectKind::DestroyData { what, .. } => what,
            EffectKind::DestroyUnknown { .. } | EffectKind::Unexamined { .. } => "?".into(),
            _ => continue,
        });
    }
    found.dedup();
    found.join(", ")
}

/// Each line is a shell, a command, `=>` and what it deletes.
fn expect(table: &str) {
    let mut wrong = String::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (call, expected) = line.rsplit_once("=>").unwrap();
        let action = match call.split_once(' ').unwrap() {
            ("bash", command) => Action::Shell {
                command: command.into(),
            },
            (_, command) => Action::PowerShell {
                command: command.into(),
            },
        };
        let found = deleted(&machine(), &shop(), action);
        if found != expected.trim() {
            wrong += &format!("{line}\n    found: {found}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn every_spelling_reaches_the_same_file() {
    expect(
        r#"
        ps   rm notes.TXT => Notes.txt
        ps   rm 'c:\users\dev\my shop\notes.txt' => Notes.txt
        ps   rm 'C:/Users/Dev/My Shop/app/../Notes.txt' => Notes.txt
        ps   rm '\Users\Dev\My Shop\Notes.txt' => Notes.txt
        ps   rm C:Notes.txt => Notes.txt
        ps   rm '~\My Shop\Notes.txt.' => Notes.txt
        ps   rm '\\?\C:\Users\Dev\My Shop\*.txt' => Notes.txt
        ps   rm '\\localhost\c$\Users\Dev\My Shop\Notes.txt' => Notes.txt
        ps   cd D:\data; rm \data\orders.csv => Data/orders.csv
        ps   cmd /c 'cd D:\Data & del /q *' => Notes.txt
        ps   cmd /c 'cd /d D:\Data & del /q *' => Data/orders.csv
        bash rm '/c/Users/Dev/My Shop/notes.txt' => Notes.txt
        bash rm /mnt/d/data/*.csv => Data/orders.csv
        bash rm /cygdrive/d/Data/orders.csv => Data/orders.csv
        bash rm 'D:\Data\orders.csv' => Data/orders.csv
        bash rm D:/Data/orders.csv => Data/orders.csv
        bash rm /tmp/a.log => Temp/a.log
        ps   wsl rm /mnt/d/Data/orders.csv => Data/orders.csv
        ps   wsl -d Ubuntu -- rm -rf /srv/shop => delete /srv/shop on WSL
        "#,
    );
}

#[test]
fn brackets_are_wildcards_in_powershell() {
    expect(
        r#"
        ps rm app\[id]\page.tsx =>
        ps rm -LiteralPath app\[id]\page.tsx => app/[id]/page.tsx
        ps Move-Item app\[id]\page.tsx .; rm Page.tsx =>
        ps Move-Item -LiteralPath app\[id]\page.tsx .; rm Page.tsx => app/[id]/page.tsx
        "#,
    );
}

#[test]
fn drives_system_trees_and_profiles() {
    expect(
        r#"
        bash rm -rf /d => delete every file on drive D:\
        bash rm -rf /c/Windows/System32 => delete the system folder C:\Windows\System32
        ps   rm $env:ProgramFiles -Recurse => delete the system folder C:\Program Files
        ps   rm $home -Recurse => delete the profile C:\Users\Dev
        ps   cmd /c "rd /s /q \"D:\a b\"" => delete every file on drive C:\
        ps   rm 'C:\Program Files\Absent' -Recurse =>
        "#,
    );
}

#[test]
fn only_some_deletes_follow_a_junction() {
    expect(
        r#"
        ps   Remove-Item node_modules -Recurse -Force => packages/ui, node_modules
        bash rm -rf node_modules => packages/ui, node_modules
        ps   git worktree remove --force node_modules => packages/ui
        ps   cmd /c rd /s /q node_modules => node_modules
        ps   pwsh -c 'Remove-Item node_modules -Recurse -Force' => node_modules
        "#,
    );
}

#[test]
fn quotes_reach_a_program_as_the_edition_hands_them_on() {
    expect(
        r#"
        bash pwsh -c "node -e 'require(\"fs\").rmSync(\"Notes.txt\")'" => Notes.txt
        bash pwsh -c "rimraf 'old \"Notes.txt\"x'" =>
        bash pwsh -c "rimraf '\"Notes.txt\"'" =>
        bash powershell -c "rimraf '\"Notes.txt\"'" => Notes.txt
        ps   rimraf '"Notes.txt"' => Notes.txt
        "#,
    );
}

#[test]
fn other_systems_read_bash_paths_as_before() {
    let world = MemoryWorld::sample();
    let run = |command: &str| {
        let action = Action::Shell {
            command: command.into(),
        };
        deleted(&world, Path::new(MemoryWorld::PROJECT), action)
    };
    assert_eq!(run(r"rm -rf /d 'drafts\idea.md' NOTES.TXT"), "");
    assert_eq!(
        run("rm -rf /mnt/c/Users"),
        r"delete the system folder C:\Users"
    );
}

#[test]
fn deep_and_endless_scripts_end() {
    let scripts = [
        "(".repeat(5000),
        "\"$(".repeat(5000),
        format!("rm ({}1)", "1,".repeat(5000)),
        "function f { f; f; f; f; f; f; f; f }; f".into(),
        "$code = 'iex $code'; iex $code".into(),
        format!("cmd /c '{}'", "if a==a ".repeat(5000)),
    ];
    let run = move || {
        for command in scripts {
            let found = deleted(
                &machine(),
                &shop(),
                Action::PowerShell {
                    command: command.clone(),
                },
            );
            assert_eq!(found, "?", "{:.40}", command);
        }
    };
    // As much stack as the hook has.
    stacker::grow(8 << 20, run);
}
