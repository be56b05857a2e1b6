//! Git. A command becomes a [`GitEffect`] as it was typed, because only the repository can say what it would destroy.

mod folders;
mod history;
mod hooks;
mod ignore_rules;
mod listing;
mod piped;
mod reading;
mod work_tree;

use std::path::{Path, PathBuf};

use gateward_model::text::listed;
use gateward_model::{EffectKind, GitEffect};

use super::Program;
use crate::arguments::{Arguments, Syntax};
use crate::overlay::Entry;
use crate::paths::to_text;
use crate::scope::Status;
use crate::shell::Shell;

const GLOBAL: Syntax = Syntax::leading(
    "C= c= git-dir= work-tree= namespace= config-env= attr-source= exec-path=? literal-pathspecs p|paginate P bare",
);

pub const PROGRAMS: &[Program] = &[Program {
    names: &["git", "hub"],
    syntax: GLOBAL,
    run: git,
}];

const COMMANDS: &[&[Command]] = &[
    reading::COMMANDS,
    work_tree::COMMANDS,
    history::COMMANDS,
    folders::COMMANDS,
];

/// Git's own commands that destroy nothing. Any other name may be an alias.
const HARMLESS: &str = "blame cat-file cherry count-objects describe diff-tree for-each-ref format-patch fsck gc \
    help lfs log ls-remote ls-tree maintenance merge-base name-rev notes prune range-diff remote repack rev-list \
    shortlog show-branch show-ref sparse-checkout update-index version whatchanged";

const MAKE_NO_FILES: &[&str] = &[
    "status", "diff", "log", "show", "add", "commit", "push", "fetch", "branch", "tag",
];

struct Command {
    names: &'static [&'static str],
    syntax: Syntax,
    run: fn(&mut Git, &Arguments),
}

/// One run of git, in the folder that `-C` chose.
struct Git<'a, 'w> {
    shell: &'a mut Shell<'w>,
    global: &'a Arguments<'a>,
}

/// The subcommand that a program such as `git-reset` stands for.
pub fn subcommand_of(program: &str) -> Option<&str> {
    let name = program.strip_prefix("git-")?;
    let mut commands = COMMANDS.iter().copied().flatten();
    commands
        .any(|command| command.names.contains(&name))
        .then_some(name)
}

fn git(shell: &mut Shell, global: &Arguments) -> Status {
    let cwd = shell.scope.cwd.clone();
    global
        .values("C")
        .filter(|folder| !folder.is_empty())
        .for_each(|folder| shell.enter(folder));
    let is_missing = global.has("C")
        && shell.is_visible(&shell.scope.cwd)
        && !shell.files.is_folder(&shell.scope.cwd);
    let prints = shell.streams.prints;
    if !is_missing {
        Git { shell, global }.run(
            &global.words[global.words.len() - global.operands.len()..],
            0,
        );
    }
    // A program whose output is accounted for isn't suspected of making files.
    if shell.streams.prints == prints
        && global
            .operand(0)
            .is_some_and(|name| MAKE_NO_FILES.contains(&name))
    {
        shell.print_unknown(global.words);
    }
    shell.scopes_mut().for_each(|scope| scope.cwd = cwd.clone());
    Status::Either
}

impl Git<'_, '_> {
    const MAX_ALIASES: usize = 5;

    fn run(&mut self, words: &[String], aliases: usize) {
        let Some((name, rest)) = words.split_first() else {
            return;
        };
        if let Some(command) = COMMANDS
            .iter()
            .copied()
            .flatten()
            .find(|command| command.names.contains(&name.as_str()))
        {
            let arguments = command.syntax.parse(name, rest);
            if !arguments.has("help") && rest != ["-h"] {
                hooks::report_bypass(self, name, &arguments);
                (command.run)(self, &arguments);
            }
        } else if aliases < Self::MAX_ALIASES && !listed(HARMLESS, name) {
            self.run_alias(name, rest, aliases);
        }
    }

    fn run_alias(&mut self, name: &str, rest: &[String], aliases: usize) {
        let key = format!("alias.{name}");
        let Some(alias) = self.alias(&key) else {
            return;
        };
        match alias.trim().strip_prefix('!') {
            Some(line) => {
                let positional = [&[name.to_owned()], rest].concat();
                self.in_top(|shell| {
                    shell.run_in_new_shell(
                        &format!("{line} \"$@\""),
                        &positional,
                        Default::default(),
                    )
                });
            }
            None => {
                let expanded = alias
                    .split_whitespace()
                    .map(|word| word.trim_matches(['"', '\'']).to_owned());
                self.run(
                    &expanded.chain(rest.iter().cloned()).collect::<Vec<_>>(),
                    aliases + 1,
                );
            }
        }
    }

    /// Looks where git does: on the command line, in the environment, then in the files.
    fn alias(&mut self, key: &str) -> Option<String> {
        if let Some(alias) = self.setting(key) {
            return Some(alias.into());
        }
        let count = self
            .shell
            .variable("GIT_CONFIG_COUNT")
            .and_then(|count| count.parse::<u8>().ok());
        for nth in (0..count.unwrap_or(0)).rev() {
            let name = self.shell.variable(&format!("GIT_CONFIG_KEY_{nth}"));
            if name.is_some_and(|name| name.eq_ignore_ascii_case(key)) {
                return self.shell.variable(&format!("GIT_CONFIG_VALUE_{nth}"));
            }
        }
        let set_earlier = self.shell.git_aliases.get(key).cloned();
        set_earlier
            .or_else(|| self.ask(&["config", key]))
            .or_else(|| {
                ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"]
                    .into_iter()
                    .find_map(|variable| {
                        let file = self.shell.variable(variable)?;
                        let file = to_text(self.shell.path(&file));
                        self.ask(&["config", "--file", &file, key])
                    })
            })
    }

    /// A value given with `-c`.
    fn setting(&self, key: &str) -> Option<&str> {
        let pairs = self
            .global
            .values("c")
            .filter_map(|pair| pair.split_once('='));
        pairs
            .filter(|(name, _)| name.eq_ignore_ascii_case(key))
            .last()
            .map(|(_, value)| value)
    }

    fn ask(&mut self, arguments: &[&str]) -> Option<String> {
        let arguments: Vec<_> = arguments
            .iter()
            .map(|&argument| argument.to_owned())
            .collect();
        let folder = self.shell.scope.cwd.clone();
        self.shell.ask_git(&folder, &arguments)
    }

    /// Git starts other programs at the top of the work tree.
    fn in_top(&mut self, simulate: impl FnOnce(&mut Shell) -> Status) {
        let top = self.top();
        self.shell.subshell(|shell| {
            if let Some(top) = top {
                shell.scope.cwd = top.into();
            }
            simulate(shell);
        });
    }

    fn top(&mut self) -> Option<PathBuf> {
        let here = self.shell.path(".");
        here.ancestors()
            .find(|above| self.shell.files.kind(&above.join(".git")).is_some())
            .map(Path::to_owned)
    }

    /// A revision or a name. One that can't be worked out names nothing in the repository.
    fn word(&mut self, word: &str) -> String {
        let word = self.shell.reveal(word);
        self.shell.display(&word)
    }

    /// Pathspecs, with those of `--pathspec-from-file`. One that can't be worked out could match anything.
    fn paths(&mut self, arguments: &Arguments, operands: &[&str]) -> Vec<String> {
        let mut paths: Vec<_> = operands
            .iter()
            .map(|operand| self.shell.reveal(operand))
            .collect();
        if let Some(file) = arguments.value("pathspec-from-file") {
            let listed = self.shell.read_argument(file);
            paths.extend(
                self.shell
                    .reveal(&listed)
                    .split(['\n', '\0'])
                    .filter(|line| !line.is_empty())
                    .map(String::from),
            );
        }
        let magic = if self.global.has("literal-pathspecs") {
            ":(literal)"
        } else {
            ""
        };
        // The shell's stand-ins for bytes that aren't text mean nothing to git, so a wildcard takes their place.
        let pathspec = |path: String| {
            format!(
                "{magic}{}",
                path.replace(|letter| letter >= '\u{10FF00}', "?")
            )
        };
        paths
            .into_iter()
            .map(|path| {
                if self.shell.has_holes(&path) {
                    ":/".into()
                } else {
                    pathspec(path)
                }
            })
            .collect()
    }

    /// Reports a loss if `name` can't be worked out, and returns it otherwise.
    fn known(&mut self, name: &str, what: &str) -> Option<String> {
        let known = self.shell.known(name);
        if known.is_none() {
            self.destroy_unknown(what, self.shell.display(name), None);
        }
        known
    }

    fn destroy_unknown(&mut self, what: &str, unknown: String, within: Option<PathBuf>) {
        self.shell.emit(EffectKind::DestroyUnknown {
            what: what.into(),
            unknown,
            within,
        });
    }

    fn option_or_variable(&mut self, option: &str, variable: &str) -> Option<PathBuf> {
        let value = self
            .global
            .value(option)
            .map(String::from)
            .or_else(|| self.shell.variable(variable))?;
        Some(self.shell.path(&value))
    }

    fn emit(&mut self, effect: GitEffect) {
        // Git goes by the real folder, where the shell remembers the links that led to it.
        let cwd = self.shell.path(".");
        let work_tree = self.option_or_variable("work-tree", "GIT_WORK_TREE");
        let elsewhere = work_tree.filter(|top| !cwd.starts_with(top));
        let mut git_folder = self.option_or_variable("git-dir", "GIT_DIR");
        if elsewhere.is_some() && git_folder.is_none() {
            git_folder = self.top().map(|top| top.join(".git"));
        }
        let folder = elsewhere.unwrap_or(cwd);
        let foreign = git_folder.filter(|found| {
            !found.ends_with(".git") || found.parent().is_none_or(|top| !folder.starts_with(top))
        });
        match foreign {
            Some(found) if effect.destroys() => self.destroy_unknown(
                "discard work",
                self.shell.display(&to_text(found)),
                Some(folder),
            ),
            Some(_) => {}
            None => self.emit_in(folder, effect),
        }
    }

    /// The call may itself have made, copied or moved the repository, or only the folder.
    fn emit_in(&mut self, folder: PathBuf, effect: GitEffect) {
        let files = &self.shell.files;
        let top = (files.change_count() > 0).then(|| {
            folder
                .ancestors()
                .find(|above| files.kind(&above.join(".git")).is_some())
        });
        let is_deleted = |above: &Path| {
            let git_folder = above.join(".git");
            files
                .kind_on_disk(&git_folder)
                .known()
                .is_ok_and(|kind| kind.is_some())
                && !files.is_unsure(&git_folder)
        };
        // With its repository gone, git does nothing.
        if top == Some(None) && folder.ancestors().any(is_deleted) {
            return;
        }
        let folder = match top
            .flatten()
            .map(|top| (top, files.entry(&top.join(".git"))))
        {
            None => folder,
            Some((
                top,
                Entry::Disk {
                    origin,
                    is_copy: false,
                },
            )) => origin
                .parent()
                .unwrap_or(top)
                .iter()
                .chain(folder.strip_prefix(top).unwrap_or(Path::new("")))
                .collect(),
            Some((top, _))
                if matches!(effect, GitEffect::Clean(_)) && files.entry(top).holds().is_some() =>
            {
                return self.destroy_unknown(
                    "delete untracked files",
                    "what the new repository tracks".into(),
                    Some(folder),
                );
            }
            Some((top, _)) => return self.shell.report_first_files(top, &folder, &effect),
        };
        self.shell.emit(EffectKind::Git { folder, effect });
    }
}
