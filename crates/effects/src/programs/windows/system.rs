//! Windows' programs for disks, the registry and searching.

use super::Switches;
use super::wildcards::Wildcards;
use crate::arguments::Arguments;
use crate::programs::grep::Query;
use crate::regex::Dialect;
use crate::scope::Status;
use crate::shell::Shell;

/// Keys without which Windows doesn't start, below their hive.
const VITAL_KEYS: &[&str] = &[
    "",
    "software",
    "system",
    "sam",
    "security",
    "software\\microsoft",
];

pub fn format(shell: &mut Shell, arguments: &Arguments) -> Status {
    let is_drive = |word: &&&str| word.trim_end_matches(['/', '\\']).get(1..) == Some(":");
    if let Some(drive) = arguments.operands.iter().find(is_drive) {
        shell.wreck(&format!("erase the drive {drive}"));
    }
    Status::Either
}

pub fn diskpart(shell: &mut Shell, arguments: &Arguments) -> Status {
    let script = match Switches::of(arguments.words).after("s").first() {
        Some(file) => shell.read_argument(file),
        None => shell.streams.stdin.clone().unwrap_or_default(),
    };
    let Some(script) = shell.known(&script) else {
        let instead = "Show the script to the user first.";
        shell.destroy_data(
            "run diskpart with a script that can't be read, which may erase a disk",
            instead,
        );
        return Status::Either;
    };
    let script = script.to_lowercase();
    let erases = |line: &str| {
        matches!(
            line.split_whitespace().next(),
            Some("clean" | "format" | "delete")
        )
    };
    // A virtual disk that the script makes holds nothing yet.
    if script.lines().any(erases) && !script.contains("create vdisk") {
        shell.wreck("erase a disk or its partitions");
    }
    Status::Either
}

pub fn vssadmin(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments
        .operand(0)
        .is_some_and(|verb| verb.eq_ignore_ascii_case("delete"))
    {
        let what =
            "delete shadow copies, which restore points and previous versions of files rest on";
        shell.destroy_data(what, "Leave those to the user.");
    }
    Status::Either
}

pub fn reg(shell: &mut Shell, arguments: &Arguments) -> Status {
    let switches = Switches::of(arguments.words);
    if let [verb, key, ..] = switches.operands[..]
        && verb.eq_ignore_ascii_case("delete")
    {
        delete_registry_key(shell, key, switches.after("v").first().copied());
    }
    Status::Either
}

/// With a `value`, only that goes.
pub fn delete_registry_key(shell: &mut Shell, key: &str, value: Option<&str>) {
    let below_hive = key
        .split_once(['\\', '/'])
        .map_or("", |(_, rest)| rest)
        .to_lowercase();
    let instead = format!(
        "Keep a copy first: reg export \"{}\" backup.reg",
        shell.display(key)
    );
    match value {
        Some(value) => shell.destroy_data(
            &format!("delete the registry value {value} in {key}"),
            &instead,
        ),
        None if VITAL_KEYS.contains(&below_hive.trim_end_matches(['\\', '/', '*'])) => {
            shell.wreck(&format!(
                "delete the registry key {key}, which Windows depends on"
            ));
        }
        None => shell.destroy_data(&format!("delete the registry key {key}"), &instead),
    }
}

pub fn setx(shell: &mut Shell, arguments: &Arguments) -> Status {
    if let [name, value, ..] = Switches::of(arguments.words).operands[..] {
        store_variable(shell, name, value);
    }
    Status::Either
}

/// Sets a variable for every later process. The stored search path exists nowhere else.
pub fn store_variable(shell: &mut Shell, name: &str, value: &str) {
    if !name.eq_ignore_ascii_case("path") {
        return;
    }
    let Some(value) = shell.known(value) else {
        return;
    };
    let old = shell.windows_variable("PATH").unwrap_or_default();
    let is_kept = |folder: &str| !folder.is_empty() && value.contains(folder);
    if !old.split(';').any(is_kept) {
        shell.destroy_data(
            "replace the stored PATH, with all the folders in it",
            "Add to the old value: [Environment]::GetEnvironmentVariable('Path', 'User').",
        );
    }
}

pub fn findstr(shell: &mut Shell, arguments: &Arguments) -> Status {
    let switches = Switches::of(arguments.words);
    let literal = |word: &String| {
        let switch = word
            .get(..3)
            .filter(|start| start.eq_ignore_ascii_case("/c:"));
        switch.map(|start| regex_lite::escape(&word[start.len()..]))
    };
    let mut patterns: Vec<String> = arguments.words.iter().filter_map(literal).collect();
    let mut files = switches.operands.iter();
    if patterns.is_empty() {
        patterns.extend(files.next().unwrap_or(&"").split(' ').map(String::from));
    }
    let mut text = if files.len() == 0 {
        shell.stdin()
    } else {
        String::new()
    };
    for pattern in files {
        for file in shell.matching(pattern, Wildcards::Dos) {
            text += &shell.read(&shell.resolve(&file, true));
        }
    }
    if !switches.has("m") {
        let query = Query {
            patterns,
            dialect: Dialect::Basic,
            ignore_case: switches.has("i"),
            invert: switches.has("v"),
            ..Query::default()
        };
        let lines = shell.filtered(text, move |shell, text| query.select(shell, text));
        shell.print(&lines);
    }
    Status::Either
}
