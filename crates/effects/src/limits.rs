//! How much of a call is followed. Past a limit the call is `Unexamined`, so it is never passed unseen.

use std::time::Duration;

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
/// With git's answers and the walks. The hook gives the text alone less.
pub const TIME: Duration = Duration::from_secs(3);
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
/// The same for a slow disk.
pub const WALKING_TIME: Duration = Duration::from_millis(700);
/// Links followed in one path, as in Linux.
pub const LINKS: usize = 40;
/// Alternative states kept apart. Past it, what differs between them counts as unknown.
pub const SCOPES: usize = 12;

pub fn nesting() -> String {
    format!("{NESTING} levels of nesting")
}

pub fn time() -> String {
    format!("{} s for following its commands", TIME.as_secs())
}
