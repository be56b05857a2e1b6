//! Simulates the steps that the code crate finds in a program.

use std::path::PathBuf;

use gateward_code::script::{self, Inputs, Operand, StepKind, WriteMode, Written};
use gateward_model::{EffectKind, Manner, ScriptLanguage};

use crate::changes::Transfer;
use crate::holes::Origin;
use crate::overlay::Entry;
use crate::paths::to_text;
use crate::programs::data;
use crate::scope::Status;
use crate::shell::Shell;
use crate::tools::edit;

pub fn simulate(
    shell: &mut Shell,
    language: ScriptLanguage,
    source: &str,
    file: Option<&str>,
    arguments: &[String],
) {
    // A value that the shell spliced in stays a name, which inside a string makes a path that isn't there.
    let source = shell.replace_holes(source, |hole| {
        Some(
            if hole.origin == Origin::Unset {
                ""
            } else {
                "unknown"
            }
            .into(),
        )
    });
    let arguments: Vec<Option<String>> = arguments
        .iter()
        .map(|argument| shell.known(argument))
        .collect();
    let variable = |name: &str| match shell
        .scope
        .variables
        .get(name)
        .filter(|variable| variable.exported)
    {
        Some(variable) => variable
            .values
            .first()
            .filter(|value| !shell.has_holes(value))
            .cloned(),
        None if name == "PWD" => Some(to_text(&*shell.scope.cwd)),
        None => shell.world().variable(name),
    };
    let steps = script::steps(
        language,
        &source,
        Inputs {
            file,
            arguments: &arguments,
            variable: &variable,
        },
    );
    let prints_environment = steps
        .iter()
        .any(|step| matches!(step.kind, StepKind::PrintEnvironment { .. }));
    let makes_folders = ["mkdir", "makedirs", "mkpath", "make_path", "ensureDir"]
        .iter()
        .any(|call| source.contains(call));
    shell.subshell(|shell| {
        if prints_environment && source.contains("dotenv") {
            shell.load_dotenv(".env");
        }
        for step in steps {
            let call = shell.quote.clone();
            if file.is_some() {
                shell.quote = step.source.into();
            }
            Interpreter {
                shell,
                is_file: file.is_some(),
                makes_folders,
            }
            .simulate(step.kind);
            shell.quote = call;
        }
    });
}

struct Interpreter<'s, 'w> {
    shell: &'s mut Shell<'w>,
    /// A program in a file computes most of its paths, and would be stopped for each. Only its known ones count.
    is_file: bool,
    /// Its steps don't show which, so a missing folder is no sign that a copy fails.
    makes_folders: bool,
}

impl Interpreter<'_, '_> {
    fn simulate(&mut self, step: StepKind) {
        match step {
            StepKind::Delete { path, tree } => {
                for word in self.words(&path) {
                    let path = self.shell.entry_path(&word);
                    if !word.is_empty() && (tree || !self.shell.files.is_folder(&path)) {
                        self.shell.delete(&path);
                    }
                }
            }
            StepKind::Write { path, mode, text } => self.write(&path, mode, &text),
            StepKind::Read {
                path,
                printed: true,
            } => {
                let content: String = self
                    .paths(&path)
                    .iter()
                    .map(|path| self.shell.read(path))
                    .collect();
                self.shell.print_excerpt(&content);
            }
            StepKind::Read { .. } => {}
            StepKind::Move {
                from,
                to,
                into_folder,
            } => self.transfer(&from, &to, into_folder, Transfer::Move),
            StepKind::Copy {
                from,
                to,
                into_folder,
            } => self.transfer(&from, &to, into_folder, Transfer::Copy),
            StepKind::ChangeFolder { path } => self.enter(Some(&path)),
            StepKind::Shell { command, .. } if self.is_file && command.contains("${unknown}") => {}
            StepKind::Shell {
                command,
                folder,
                printed,
            } => self.start(folder.as_ref(), printed, |shell| shell.run_line(&command)),
            StepKind::Run {
                arguments,
                folder,
                printed,
            } => {
                let words: Vec<String> = arguments
                    .iter()
                    .flat_map(|argument| self.words(argument))
                    .collect();
                self.start(folder.as_ref(), printed, |shell| shell.run_child(&words));
            }
            StepKind::Sql {
                statements,
                file: None,
            } => data::run_sql(self.shell, &statements),
            StepKind::Sql {
                statements,
                file: Some(file),
            } => {
                for database in self.words(&file) {
                    self.shell
                        .run_child(&["sqlite3".into(), database, statements.clone()]);
                }
            }
            StepKind::DestroyData { what } => data::destroy_by_library(self.shell, what),
            StepKind::PrintEnvironment { variable } => {
                self.shell.run_child(
                    &std::iter::once("printenv".into())
                        .chain(variable)
                        .collect::<Vec<_>>(),
                );
            }
            StepKind::Upload { path } => self
                .words(&path)
                .iter()
                .for_each(|word| self.shell.upload_argument(word)),
            StepKind::RunDownload => self.shell.emit(EffectKind::RunDownload {
                address: "the network".into(),
            }),
            StepKind::Unexamined { .. } if self.is_file => {}
            StepKind::Unexamined { why } => self.shell.emit(EffectKind::Unexamined { why }),
        }
    }

    fn write(&mut self, target: &Operand, mode: WriteMode, text: &Written) {
        let manner = match mode {
            WriteMode::Truncate => Manner::Overwrite,
            WriteMode::Edit => Manner::Edit,
            WriteMode::Append => Manner::Append,
        };
        for path in self.paths(target) {
            let text = match text {
                Written::Text(text) => text.clone(),
                Written::Replaced(replacements) => {
                    edit::replaced_exactly(self.shell, &path, replacements)
                }
                Written::Unknown => self.shell.unknown("what the program writes"),
            };
            self.shell.write(&path, &text, manner);
        }
    }

    fn transfer(&mut self, from: &Operand, to: &Operand, into_folder: bool, how: Transfer) {
        for to in self.paths(to) {
            for from in self.paths(from) {
                let to = match from.file_name() {
                    Some(name) if into_folder && self.shell.files.is_folder(&to) => to.join(name),
                    _ => to.clone(),
                };
                if !self.makes_folders && !self.shell.files.is_folder(&from) {
                    self.shell.fail_without_folder(&to);
                }
                self.shell.transfer(&from, &to, how);
            }
        }
    }

    fn start(
        &mut self,
        folder: Option<&Operand>,
        printed: bool,
        run: impl FnOnce(&mut Shell) -> Status,
    ) {
        let cwd = self.shell.scope.cwd.clone();
        self.enter(folder);
        let output = self.shell.capture(|shell| _ = run(shell));
        self.shell.print(if printed { &output } else { "" });
        self.shell.scope.cwd = cwd;
    }

    /// In a file, a folder that isn't known counts as one with nothing in it.
    fn enter(&mut self, folder: Option<&Operand>) {
        if let Some(folder) = folder {
            let word = self
                .words(folder)
                .pop()
                .unwrap_or_else(|| self.shell.make_temporary(None, Entry::Folder));
            self.shell.enter(&word);
        }
    }

    fn paths(&mut self, operand: &Operand) -> Vec<PathBuf> {
        self.words(operand)
            .iter()
            .map(|word| self.shell.path(word))
            .collect()
    }

    fn words(&mut self, operand: &Operand) -> Vec<String> {
        match operand {
            Operand::Known(text) => vec![text.clone()],
            Operand::Glob { pattern, hidden } => {
                let outer = std::mem::replace(&mut self.shell.scope.options.dot_glob, *hidden);
                let matches = self.shell.glob(pattern);
                self.shell.scope.options.dot_glob = outer;
                matches
            }
            Operand::Temp => vec![self.shell.make_temporary(None, Entry::Folder)],
            Operand::Unknown { .. } if self.is_file => Vec::new(),
            Operand::Unknown { prefix, source } => {
                vec![format!("{prefix}{}", self.shell.unknown(source))]
            }
        }
    }
}
