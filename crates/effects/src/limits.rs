//! How much of a call is followed. Past a limit the call is `Unexamined`, so it is never passed unseen.

/// Of one command line.
pub const COMMAND_BYTES: usize = 1 << 20;
/// Line breaks, `;`, `&`, `|`, `!`, backticks and opening brackets in it. The parser may nest once for each.
pub const MARKS: usize = 50_000;
/// Of a script file. A larger one counts as a program that can't be seen into.
pub const SCRIPT_BYTES: usize = 256 << 10;
/// Of one value or one output.
pub const TEXT_BYTES: usize = 16 << 20;
/// Of all the text that is made or copied.
pub const HANDLED_BYTES: usize = 256 << 20;
/// The kernel refuses a longer path.
pub const PATH_BYTES: usize = 4096;
/// Commands within commands, substitutions and scripts.
pub const NESTING: usize = 100;
/// Commands simulated, counting each round of a loop.
pub const STEPS: usize = 100_000;
/// Words from one brace expansion.
pub const BRACE_WORDS: usize = 20_000;
/// Entries that globs and `find` visit. Past it, their results count as unknown.
pub const WALKED_ENTRIES: usize = 250_000;
/// Questions put to git. Past it, the answers count as unknown.
pub const GIT_QUESTIONS: usize = 500;
/// Links followed in one path, as in Linux.
pub const LINKS: usize = 40;
/// Alternative states kept apart. Past it, what differs between them counts as unknown.
pub const SCOPES: usize = 12;
/// The same for states that differ only in their files.
pub const VIEWS: usize = 4;
/// Changed files that are compared at each step where `set -e` may strike.
pub const COMPARED_FILES: usize = 256;
/// Outcomes that one condition asks about. Past it, the condition counts as unforeseeable.
pub const QUESTIONS: usize = 128;
/// Branches that one effect is listed for. Past it, the same.
pub const BRANCHES: usize = 16;

pub fn nesting() -> String {
    format!("{NESTING} levels of nesting")
}

pub fn handled_bytes() -> String {
    format!("{} MiB of text in all", HANDLED_BYTES >> 20)
}
