//! Each kind of tool call, simulated on the same shell, so that a rule is written once for all of them.

pub mod edit;
mod mcp;
pub mod patch;

use std::path::{Path, PathBuf};

use gateward_model::{Action, Call, EffectKind, Manner, Search};

use crate::paths::{base_name, from_outside, to_text};
use crate::powershell::{self, Edition};
use crate::programs::grep::Query;
use crate::programs::interpreters;
use crate::regex::Dialect;
use crate::shell::Shell;
use crate::zsh::is_zsh;

pub fn simulate(shell: &mut Shell, call: &Call) {
    if let Action::Shell { command } = &call.action {
        let path = shell.world().shell().unwrap_or_default();
        shell.scope.options.is_zsh = is_zsh(base_name(&path));
        shell.run_text(&from_outside(command.clone()));
        return shell.run_exit_traps();
    }
    shell.quote = call.summary().into();
    simulate_action(shell, &call.action);
}

fn simulate_action(shell: &mut Shell, action: &Action) {
    match action {
        Action::Shell { command } => _ = shell.run_line(command),
        Action::PowerShell { command } => {
            powershell::simulate(shell, &from_outside(command.clone()), Edition::Unknown);
        }
        Action::Script { language, source } => {
            interpreters::simulate(shell, *language, source, None, &[])
        }
        Action::Write { path, content } => {
            let path = locate(shell, path);
            shell.write(&path, content, Manner::Rewrite);
        }
        Action::Edit { path, replacements } => {
            let path = locate(shell, path);
            edit::simulate(shell, &path, replacements);
        }
        Action::NotebookCell { path, source } => {
            let path = locate(shell, path);
            edit::simulate_cell(shell, &path, source);
        }
        Action::Patch { text } => shell.apply_patch(text, 1, false),
        Action::Delete { path } => {
            let path = shell.entry_path(&to_text(path));
            shell.delete(&path);
        }
        Action::Read { paths } => {
            for path in paths {
                let path = locate(shell, path);
                let content = shell.read(&path);
                shell.print(&content);
            }
        }
        Action::Search(search) => simulate_search(shell, search),
        Action::Mcp {
            server,
            tool,
            arguments,
        } => mcp::simulate(shell, server, tool, arguments),
        Action::Unreadable { why } => shell.emit(EffectKind::Unexamined { why: why.clone() }),
        Action::Spawn { .. } | Action::Todos { .. } | Action::Other => {}
    }
}

/// Several hosts expand a leading `~` in a tool's path.
fn locate(shell: &mut Shell, path: &Path) -> PathBuf {
    let in_home = path
        .strip_prefix("~")
        .ok()
        .and_then(|rest| Some(Path::new(&shell.variable("HOME")?).join(rest)));
    shell.path(&to_text(in_home.as_deref().unwrap_or(path)))
}

/// The hosts' search tools are built on ripgrep, and look in hidden files but not in ignored ones.
fn simulate_search(shell: &mut Shell, search: &Search) {
    let mut paths: Vec<PathBuf> = search
        .paths
        .iter()
        .map(|path| locate(shell, path))
        .collect();
    if paths.is_empty() {
        paths.push(shell.path("."));
    }
    if search.shows_lines
        && let Some(pattern) = &search.pattern
    {
        let query = Query {
            patterns: vec![pattern.clone()],
            dialect: Dialect::Extended,
            ignore_case: true,
            globs: search.glob.iter().cloned().collect(),
            skips_ignored: true,
            ..Query::default()
        };
        let text: String = paths
            .iter()
            .map(|path| shell.searched_text(path, &query))
            .collect();
        let matches = shell.filtered(text, move |shell, text| query.select(shell, text));
        shell.print(&matches);
    }
    shell.emit(EffectKind::Search { paths });
}
