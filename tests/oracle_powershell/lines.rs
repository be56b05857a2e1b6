//! Lines of PowerShell, made by filling in patterns. Each `<name>` is replaced by a random choice of its kind.

use fastrand::Rng;

use crate::project::{BUILT, FILES, FOLDERS};

const LINES: &[&str] = &[
    "<step>",
    "<step>",
    "<step>; <step>",
    "<step>\n<step>",
    "<step>; <step>; <step>",
    "<command> && <command>",
    "<command> || <command>",
    "$ErrorActionPreference = 'Stop'; <step>; <step>",
    "if (<test>) { <step> }",
    "if (<test>) { <step> } else { <step> }",
    "try { <command> -ErrorAction Stop; <step> } catch { <step> }",
    "try { <step> } finally { <step> }",
    "Set-Location <place>; <step>",
    "Push-Location <place>; <step>; Pop-Location; <step>",
    "function Work { <step> }; Work; <step>",
    "& { <step> }",
    "<transfer> <folder> <place> <switches>; <remove> <folder> -Recurse -Force",
    "<transfer> drafts/<wild> <place> <switches>; <remove> drafts -Recurse",
    "<transfer> notes.txt <target> <switches>; <remove> notes.txt",
    "<listing> | <transfer> -Destination <place>; <remove> <folder> -Recurse",
];
const STEPS: &[&str] = &[
    "<command>",
    "<command>",
    "<command>",
    "<command> -WhatIf",
    // A folder without `-Recurse` makes PowerShell ask, and whether the rest goes on then depends on its host.
    "<listing> | <remove> -Recurse",
    "<listing> -File | <filter> | <remove> <switches>",
    "<listing> | <filter> | ForEach-Object { <remove> -LiteralPath $_.FullName <switches> }",
    "foreach ($item in <listing> -File) { if (<item_test>) { $item.Delete() } }",
    "<listing> -File | <filter> | Clear-Content",
    "<listing> -File | Rename-Item -NewName { $_.BaseName + '.bak' }",
    "<file>, <file> | % { <remove> $_ }",
    "$path = <any>; <remove> $path <switches>",
    "$env:PLACE = '<bare_folder>'; <remove> \"$env:PLACE/*\" -Recurse",
    "$path = Join-Path $PWD <folder>; <remove> $path\\<wild> <switches>",
    "$home = <folder>; <remove> \"$home/project/<bare_folder>\" -Recurse",
    "$options = @{ Path = <any>; Recurse = $true }; Remove-Item @options",
    "<value> > <target>",
    "<value> >> <target>",
    "<value> | Out-File <target> <out_switches>",
    "<value> | Set-Content <target>",
    "<value> | Tee-Object <target> | Out-Null",
    "@'\nnew text\n'@ | Set-Content <target>",
    "(Get-Content notes.txt) -replace <pattern>, 'next' | Set-Content notes.txt",
    "$text = Get-Content <file> -Raw; Set-Content todo.md $text",
    "$new = (Get-Content todo.md -Raw) -replace <pattern>, 'next'; Set-Content todo.md $new",
    "Get-Content notes.txt | <sink> notes.txt",
    "(Get-Content notes.txt) | <sink> notes.txt",
    "[IO.File]::WriteAllText(<target>, 'new')",
    "[IO.File]::AppendAllText(<target>, 'new')",
    "[IO.File]::Delete(<file>)",
    "[IO.File]::<method>(<file>, <target><overwrite>)",
    "[System.IO.Directory]::Delete(<folder><overwrite>)",
    "<git>",
    "<listing> | Measure-Object",
];
const COMMANDS: &[&str] = &[
    "<remove> <any> <switches>",
    "<remove> <any>, <any> <switches>",
    "<remove> -LiteralPath <any> <switches>",
    "<remove> <place>/<wild> <switches>",
    "<remove> <place>/* -Recurse <names>",
    "<transfer> <any> <target> <switches>",
    "<transfer> <any> <place> <switches>",
    "<transfer> -Path <place>/<wild> -Dest <place> <switches>",
    "Rename-Item <file> <name>",
    "Set-Content <target> <value>",
    "Add-Content -Path <target> -Value <value>",
    "Clear-Content <file>",
    "New-Item <target> <force>",
    "New-Item -ItemType Directory <place> <force>",
    "Get-Item <any>",
];

pub fn line(random: &mut Rng) -> String {
    let pattern = *random.choice(LINES).unwrap();
    filled(random, pattern)
}

/// The line as it goes when the command before its `||` or inside its `try` fails after all.
pub fn on_failure(line: &str) -> Option<String> {
    match line.rsplit_once(" catch { ") {
        Some((_, handler)) => Some(format!("& {{ {handler}")),
        None => Some(line.split_once(" || ")?.1.into()),
    }
}

fn filled(random: &mut Rng, pattern: &str) -> String {
    let mut parts = pattern.split('<');
    let mut text = String::from(parts.next().unwrap());
    for part in parts {
        let (kind, after) = part.split_once('>').unwrap();
        text += &choice(random, kind);
        text += after;
    }
    text
}

fn choice(random: &mut Rng, kind: &str) -> String {
    let choices: &[&str] = match kind {
        "file" => return path(random, &[FILES, BUILT].concat()),
        "folder" => return path(random, FOLDERS),
        "new" => return path(random, &["new.txt", "docs/new.md", "missing/new.txt"]),
        "step" => STEPS,
        "command" => COMMANDS,
        "any" => &["<file>", "<folder>"],
        "target" => &["<file>", "<new>"],
        "bare_folder" => FOLDERS,
        "place" => &["<bare_folder>", "<bare_folder>", ".", "kept"],
        "name" => &["notes.txt", "renamed.txt", "idea.md"],
        "wild" => &["*", "*.md", "*.txt", "*.js", "[a-i]*", "*.log"],
        "remove" => &["Remove-Item", "ri", "del", "remove-item"],
        "transfer" => &["Copy-Item", "Move-Item", "copy", "mi"],
        "switches" => &["", "", "-Force", "-Recurse", "-r -fo", "-Verbose:$false"],
        "force" => &["", "-Force"],
        "out_switches" => &["", "-Append", "-NoClobber", "-Encoding utf8"],
        "names" => &["-Include <wild>", "-Exclude <wild>", "-Filter *.md"],
        "listing" => &[
            "Get-ChildItem <place>",
            "gci <place>/<wild>",
            "gci <place> -Recurse",
            "dir <place> <names>",
            "Get-ChildItem -Path <place> -Recurse <names>",
            "gci <wild> -Recurse",
        ],
        "filter" => &[
            "Where-Object { $_.Extension -eq '.md' }",
            "? Name -like '<wild>'",
            "where { -not $_.PSIsContainer -and $_.Name -notmatch '^(notes|app)' }",
            "? { $_.FullName -match 'dist' }",
            "? Length -eq 0",
            "Sort-Object FullName | Select-Object -First 1",
        ],
        "item_test" => &[
            "$item.Name -like '<wild>'",
            "$item.Name.EndsWith('.js')",
            "$item.Length -gt 1KB",
        ],
        "test" => &[
            "Test-Path <any>",
            "-not (Test-Path <any>)",
            "(gci <place>).Count -gt 2",
            "'a' -eq 'A'",
        ],
        "value" => &[
            "'new'",
            "\"a`nb\"",
            "(Get-Date)",
            "$null",
            "(Get-Content <file>)",
        ],
        "pattern" => &["'first'", "'^f\\w+'", "'first ('", "'C:\\Temp'"],
        "sink" => &["Set-Content", "Out-File"],
        "method" => &["Copy", "Move"],
        "overwrite" => &["", ", $true"],
        "git" => &[
            "git status",
            "git reset --hard",
            "git clean -fd",
            "git checkout -- src/app.ts",
        ],
        _ => panic!("no choices for <{kind}>"),
    };
    let pattern = *random.choice(choices).unwrap();
    filled(random, pattern)
}

fn path(random: &mut Rng, paths: &[&str]) -> String {
    let path = *random.choice(paths).unwrap();
    match random.u8(..4) {
        0 => format!("\"./{path}\""),
        1 => format!("\"$PWD/{path}\""),
        _ => format!("'{path}'"),
    }
}
