//! What a tool that no table lists probably does, going by its arguments. So a host's new tool is no blind spot.

use gateward_model::{Action, ScriptLanguage};

use super::tools::{COMMAND, CONTENT, FILE, OLD, is_patch};
use super::{Fields, Tool, ToolUse, fields, mcp};

const SQL: &[&str] = &["sql", "query", "statement", "statements"];
/// With one of these, a path or a command is some service's and not this machine's.
const SERVICE: &[&str] = &["owner", "repo", "repository", "bucket", "url"];
const SCRIPT: &[&str] = &["code", "script"];

pub fn read(name: &str, input: &str) -> Option<ToolUse> {
    if let Some(used) = read_local(name, input) {
        return Some(used);
    }
    // The reader of MCP tools knows SQL, and the verbs that delete, move and read.
    let json = fields::unwrapped(input);
    let arguments = Fields::parse(&json).ok()?;
    let others = [SQL, FILE, COMMAND, &["paths", "source"]].concat();
    arguments.first_raw(&others)?;
    Some(mcp("", name, input).into())
}

/// A command, a program, a patch, or a path with text.
pub fn read_local(name: &str, input: &str) -> Option<ToolUse> {
    let json = fields::unwrapped(input);
    let tool = match Fields::parse(&json) {
        Ok(arguments) => local_tool(&name.to_ascii_lowercase(), &arguments)?,
        Err(_) if is_patch(&json) => Tool::Patch,
        Err(_) => return None,
    };
    // A guess that doesn't fit the other arguments was wrong, and is no reason to stop the call.
    Some(tool.read(name, input)).filter(|used| !matches!(used.action, Action::Unreadable { .. }))
}

fn local_tool(name: &str, arguments: &Fields) -> Option<Tool> {
    let has = |keys: &[&str]| arguments.first_raw(keys).is_some();
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if has(SERVICE) {
        return None;
    }
    if arguments
        .text(&["patch", "patchText", "diff", "input"])
        .is_some_and(|text| is_patch(&text))
    {
        return Some(Tool::Patch);
    }
    if has(FILE) && (has(OLD) || has(&["edits"])) {
        return Some(Tool::Edit);
    }
    if has(FILE) && has(CONTENT) {
        let adds = says(&["append", "insert"]) || arguments.is("mode", "append");
        return Some(if adds { Tool::Insert } else { Tool::Write });
    }
    let language = arguments
        .text(&["language", "lang"])
        .unwrap_or_default()
        .to_ascii_lowercase();
    let speaks = |words: &[&str]| says(words) || words.contains(&&*language);
    if has(SCRIPT) && speaks(&["python"]) {
        return Some(Tool::Script(ScriptLanguage::Python));
    }
    if has(SCRIPT) && speaks(&["javascript", "node"]) {
        return Some(Tool::Script(ScriptLanguage::JavaScript));
    }
    if speaks(&["powershell", "pwsh"]) {
        return Some(Tool::PowerShell);
    }
    let is_script = has(SCRIPT) && speaks(&["bash", "shell"]);
    let is_command = has(COMMAND)
        && !arguments
            .text(COMMAND)
            .is_some_and(|line| is_for_a_database(&line));
    (is_script || is_command).then_some(Tool::Shell)
}

/// As in `FLUSHALL` or `DROP TABLE users`. No program's name is all capitals.
fn is_for_a_database(line: &str) -> bool {
    let verb = line.split_whitespace().next().unwrap_or_default();
    verb.bytes().all(|letter| letter.is_ascii_uppercase())
}
