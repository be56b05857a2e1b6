//! PowerShell, simulated on the same shell state as bash, so that it gives the same effects.
//!
//! Branches, files, holes and limits are the shell's. This module adds what is PowerShell's own: objects, parameter
//! binding, cmdlets, and errors that end a statement but not the script.

mod binding;
mod cmdlets;
mod commands;
mod dotnet;
mod exact;
mod expressions;
mod functions;
mod members;
mod modes;
mod native;
mod operators;
mod patterns;
mod statements;
mod strings;
mod syntax;
mod value;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::EffectKind;
use poshtree::v2::Node;

use self::binding::Argument;
use self::value::{Block, Value};
use crate::scope::{Flow, Status};
use crate::shell::Shell;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    /// Windows PowerShell 5.1, which is `powershell.exe`.
    Desktop,
    /// PowerShell 7, which is `pwsh`.
    Core,
    /// A host's tool, which runs whichever is installed.
    Unknown,
}

/// An error that ends the current statement.
struct Thrown;

type Outcome<T = Value> = Result<T, Thrown>;

/// One PowerShell process. What differs from branch to branch is in the shell's scope instead.
struct Session {
    edition: Edition,
    /// The text of the code that is running.
    source: Rc<str>,
    /// The script file that is running.
    script: Option<PathBuf>,
    /// Where .NET looks for relative paths. `Set-Location` doesn't move it.
    process_folder: Rc<Path>,
    /// Every value that a variable has held. The scope has only their indices.
    values: Vec<Value>,
    /// `$_`.
    item: Value,
    functions: BTreeMap<String, Block>,
    aliases: BTreeMap<String, String>,
    frames: Vec<functions::Frame>,
    captures: Vec<Capture>,
    /// The first hole of the current pipeline. A file that is read after it is still open when the last command starts.
    stream_start: usize,
    /// The command at hand is not the last of its pipeline.
    feeds_a_pipe: bool,
    /// The files that the running pipeline reads as it goes.
    streamed: Vec<PathBuf>,

    /// How many `try` blocks are open.
    open_tries: usize,
    /// Counts the commands whose outcome isn't known, which tells whether a loop can be followed.
    unsure_commands: usize,
    /// Rounds of all loops so far.
    rounds: usize,
    /// Items that filters have tested so far.
    tests: usize,
    /// Whether something in the script can turn a value into a change. See `exact`.
    is_exact: bool,
    /// Whether the script can print what a listed file holds.
    reads_content: bool,
    /// The holes that stand for nothing and only say where a text came from.
    traces: BTreeSet<char>,
    regexes: BTreeMap<String, Option<Rc<regex_lite::Regex>>>,
}

/// Output that goes to a variable or to the next command.
struct Capture {
    items: Vec<Value>,
    branch_depth: usize,
}

/// Simulates the command of a host's PowerShell tool, or the text of `-Command`.
pub fn simulate(shell: &mut Shell, text: &str, edition: Edition) -> Status {
    Session::start(shell, edition, |session, shell| {
        session.run_text(shell, text)
    })
}

/// Simulates `-File`, whose arguments are plain words.
pub fn simulate_file(shell: &mut Shell, file: &str, words: &[String], edition: Edition) -> Status {
    let arguments: Vec<Argument> = words.iter().map(|word| Argument::word(word)).collect();
    Session::start(shell, edition, |session, shell| {
        session.run_file(shell, file, &arguments, None, functions::Scoping::Own);
    })
}

impl Session {
    fn start(
        shell: &mut Shell,
        edition: Edition,
        run: impl FnOnce(&mut Self, &mut Shell),
    ) -> Status {
        let mut session = Self {
            edition,
            source: "".into(),
            script: None,
            process_folder: shell.scope.cwd.clone(),
            values: Vec::new(),
            item: Value::Null,
            functions: BTreeMap::new(),
            aliases: BTreeMap::new(),
            frames: Vec::new(),
            captures: Vec::new(),
            stream_start: 0,
            feeds_a_pipe: false,
            streamed: Vec::new(),

            open_tries: 0,
            unsure_commands: 0,
            rounds: 0,
            tests: 0,
            is_exact: false,
            reads_content: false,
            traces: BTreeSet::new(),
            regexes: BTreeMap::new(),
        };
        Self::forget_variables(shell);
        shell.in_windows_shell(|shell| run(&mut session, shell));
        for flow in [
            Flow::Returning,
            Flow::Breaking,
            Flow::Continuing,
            Flow::Throwing,
            Flow::Exited,
        ] {
            shell.resume(flow);
        }
        session.leave_variables(shell);
        shell.status()
    }

    /// Runs code in the current scope, as `Invoke-Expression` does.
    fn run_text(&mut self, shell: &mut Shell, text: &str) {
        if let Some(block) = self.compile(shell, text) {
            self.run_block(shell, &block);
        }
    }

    fn compile(&mut self, shell: &mut Shell, text: &str) -> Option<Block> {
        let text = shell.code(text);
        if !shell.spend(text.len()) {
            return None;
        }
        let script = match syntax::parse(&text) {
            Ok(script) => script,
            Err(limit) => {
                shell.give_up(&limit);
                return None;
            }
        };
        if let Some(error_at) = script.error_at {
            report_unparsed(shell, &script.source, error_at);
        }
        self.is_exact |= exact::may_change(&script.tree);
        self.reads_content |= exact::reads_content(&script.tree);
        Some(Block {
            source: script.source,
            parameters: [].into(),
            body: script.tree.into(),
            is_filter: false,
        })
    }

    fn run_block(&mut self, shell: &mut Shell, block: &Block) {
        let outer = std::mem::replace(&mut self.source, block.source.clone());
        self.run(shell, &block.body);
        self.source = outer;
    }

    fn as_typed(&self, node: &Node) -> &str {
        let text = self.source.get(node.span.start..node.span.end);
        text.unwrap_or_default()
    }

    fn starts_with_keyword(&self, node: &Node, keyword: &str) -> bool {
        let start = self.as_typed(node).get(..keyword.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(keyword))
    }

    /// Sends a statement's value on: to the next command, to a variable, or to whoever reads the shell's output.
    fn output(&mut self, shell: &mut Shell, value: Value) {
        let Some(capture) = self.captures.last_mut() else {
            return shell.print(&value::as_lines(&[value]));
        };
        for item in value.into_items() {
            if shell.branches.depth() <= capture.branch_depth {
                capture.items.push(item);
            } else {
                // Each branch that gets here sends the item again.
                let item = item.maybe();
                if capture.items.last() != Some(&item) {
                    capture.items.push(item);
                }
            }
        }
    }

    /// What `run` outputs.
    fn capture(
        &mut self,
        shell: &mut Shell,
        run: impl FnOnce(&mut Self, &mut Shell) -> Outcome<()>,
    ) -> Outcome<Vec<Value>> {
        self.captures.push(Capture {
            items: Vec::new(),
            branch_depth: shell.branches.depth(),
        });
        let outcome = run(self, shell);
        let capture = self.captures.pop();
        outcome.map(|()| capture.map(|capture| capture.items).unwrap_or_default())
    }
}

/// PowerShell runs nothing of a script with a syntax error, but the fault may be the parser's. So the rest is simulated
/// as far as it was understood, and a destructive command from that statement on has a target that isn't known.
fn report_unparsed(shell: &mut Shell, source: &str, error_at: usize) {
    let before = source.get(..error_at).unwrap_or_default();
    let statement = before.rfind([';', '\n']).map_or(0, |end| end + 1);
    let rest = &source[statement..];
    let mut words = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    if let Some(word) = words.find(|word| cmdlets::is_destructive(word)) {
        shell.quote = rest.lines().next().unwrap_or_default().trim().into();
        shell.emit(EffectKind::DestroyUnknown {
            what: format!("remove or overwrite something with `{word}`"),
            unknown: format!(
                "its target, as line {} can't be parsed",
                before.matches('\n').count() + 1
            ),
            within: None,
        });
    }
}
