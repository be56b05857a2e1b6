//! Ending Windows' processes.

use std::fmt;

use super::Switches;
use super::wildcards::Wildcards;
use crate::arguments::Arguments;
use crate::scope::Status;
use crate::shell::Shell;

/// Some of the running processes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selection {
    /// A pattern, with or without `.exe`.
    Named(String),
    Id(u32),
    Listening(u16),
}

impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Named(name) => write!(formatter, "name:{name}"),
            Self::Id(id) => write!(formatter, "{id}"),
            Self::Listening(port) => write!(formatter, "port:{port}"),
        }
    }
}

impl Selection {
    /// What a WMI query in lower case picks, as in `where name='node.exe'`.
    pub fn of_query(query: &str) -> Self {
        let query = query.replace(" = ", "=");
        let value = |field: &str| {
            let after = query.split_once(field)?.1.trim_start_matches(['\'', '"']);
            after.split(['\'', '"', ' ']).next()
        };
        match value("processid=") {
            // An id that isn't known is that of a program which the agent started, and no process has this one.
            Some(id) => Self::parse(id).unwrap_or(Self::Id(u32::MAX)),
            None => Self::Named(value("name=").unwrap_or("*").into()),
        }
    }

    /// Reads what `Display` writes, which is how a selection gets through a command line.
    fn parse(text: &str) -> Option<Self> {
        match text.split_once(':') {
            Some(("name", name)) => Some(Self::Named(name.into())),
            Some(("port", port)) => port.parse().ok().map(Self::Listening),
            _ => text.parse().ok().map(Self::Id),
        }
    }
}

pub fn end(shell: &mut Shell, selection: &Selection) {
    match selection {
        Selection::Id(id) => shell.end_processes(|process| process.id == *id),
        Selection::Listening(port) => shell.end_listeners(*port),
        Selection::Named(pattern) => end_by_name(shell, pattern),
    }
}

fn end_by_name(shell: &mut Shell, pattern: &str) {
    // From WSL or another machine, Windows' processes can't be seen, so any of them may be the user's.
    if shell.is_on_windows() && !shell.has_holes(pattern) && !shell.world().processes().is_empty() {
        let fits = |name: &str| {
            let stem = name.strip_suffix(".exe").unwrap_or(name);
            Wildcards::Dos.matches(pattern, name) || Wildcards::Dos.matches(pattern, stem)
        };
        return shell.end_processes(|process| process.names().any(fits));
    }
    let which = match pattern {
        "*" => "every process that it picks".into(),
        name => format!("every process named {name}"),
    };
    shell.destroy_data(
        &format!("end {which}, the user's own too, with whatever they have not saved"),
        "End only the process that you started, by its id: Stop-Process -Id ID, or taskkill /PID ID.",
    );
}

pub fn taskkill(shell: &mut Shell, arguments: &Arguments) -> Status {
    let words = super::with_slashes_for_dashes(arguments.words);
    let switches = Switches::of(&words);
    let mut selections: Vec<Selection> = switches
        .after("pid")
        .into_iter()
        .filter_map(Selection::parse)
        .collect();
    let mut names = switches.after("im");
    let mut is_by_id = switches.has("pid");
    for filter in switches.after("fi") {
        match filter.split_whitespace().collect::<Vec<_>>()[..] {
            [field, "eq", id] if field.eq_ignore_ascii_case("pid") => {
                selections.extend(Selection::parse(id));
                is_by_id = true;
            }
            [field, "eq", name] if field.eq_ignore_ascii_case("imagename") => names.push(name),
            _ => {}
        }
    }
    if names.is_empty() && switches.has("fi") {
        names.push("*");
    }
    if !is_by_id {
        selections.extend(names.into_iter().map(|name| Selection::Named(name.into())));
    }
    selections
        .iter()
        .for_each(|selection| end(shell, selection));
    Status::Either
}

pub fn wmic(shell: &mut Shell, arguments: &Arguments) -> Status {
    let line = arguments.words.join(" ").to_lowercase();
    if line.starts_with("process") && (line.ends_with("delete") || line.contains("call terminate"))
    {
        end(shell, &Selection::of_query(&line));
    }
    Status::Either
}
