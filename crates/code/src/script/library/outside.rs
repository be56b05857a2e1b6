//! Functions that reach past the program: processes, the terminal, the network and databases.

use gateward_model::ScriptLanguage;

use super::Arguments;
use crate::script::machine::Machine;
use crate::script::value::{Piece, Value, Word};
use crate::script::{Operand, StepKind};

const CHANGING_SQL: &[&str] = &["drop", "delete", "truncate", "update", "alter"];

impl Machine<'_> {
    pub(super) fn run_process(
        &mut self,
        name: &str,
        inherits_output: bool,
        arguments: &Arguments,
    ) -> Value {
        // Python's later arguments are options, and Node takes a program's arguments as a list.
        let given: Vec<&Value> = match self.language {
            ScriptLanguage::Python => arguments.first().leaves(),
            _ => arguments.listed.iter().flat_map(Value::leaves).collect(),
        };
        let needs_option = [
            "subprocess.",
            "child_process.execFile",
            "child_process.spawn",
        ]
        .iter()
        .any(|it| name.starts_with(it));
        let is_shell = match arguments.first() {
            Value::List(_) => false,
            _ => {
                arguments.is_set("shell")
                    || name.contains(".get")
                    || (given.len() == 1 && !needs_option)
            }
        };
        let is_captured = arguments.is_set("capture_output") || arguments.is_set("stdout");
        let inherits = arguments
            .options
            .member("stdio")
            .and_then(Value::known)
            .is_some_and(|stdio| stdio == "inherit");
        let printed = inherits || (inherits_output && !is_captured);
        let folder = arguments
            .options
            .member("cwd")
            .or(arguments.options.member("chdir"))
            .map(|it| self.operand(it));
        let line = given.iter().fold(Word::default(), |line, word| {
            line.then(" ").then(self.word(word))
        });
        if is_shell && line.prefix().trim().is_empty() && line.0.contains(&Piece::Download) {
            self.emit(StepKind::RunDownload);
        }
        let step = self.emit(if is_shell {
            StepKind::Shell {
                command: self.shell_text(&line).trim_start().into(),
                folder,
                printed,
            }
        } else {
            StepKind::Run {
                arguments: given.iter().map(|word| self.operand(word)).collect(),
                folder,
                printed,
            }
        });
        let downloads = matches!(
            line.prefix().split_whitespace().next(),
            Some("curl" | "wget")
        );
        Value::text(if downloads {
            Piece::Download
        } else {
            Piece::Output { step, edits: None }
        })
    }

    fn shell_text(&self, line: &Word) -> String {
        line.filled(|piece| match piece {
            Piece::Wildcard(index) => &self.wildcards[*index].pattern,
            Piece::Temp => "$(mktemp -d)",
            _ => "${unknown}",
        })
    }

    pub(super) fn eval(&mut self, arguments: &Arguments) -> Value {
        let code = self.word(arguments.first());
        if code.0.contains(&Piece::Download) {
            self.emit(StepKind::RunDownload);
        }
        match code.known() {
            Some(code) => self.run_text(&code),
            None => self.unknown(),
        }
    }

    pub(super) fn print(&mut self, arguments: &Arguments) -> Value {
        if let Some(file @ Value::File { .. }) = arguments.options.member("file") {
            arguments
                .listed
                .iter()
                .chain([&Value::text("\n")])
                .for_each(|text| self.write_to(file, text));
            return self.unknown();
        }
        let shown = arguments
            .all()
            .filter(|value| value.member("end").is_none());
        for piece in self.derived(shown).0 {
            match piece {
                Piece::Environment => {
                    self.emit(StepKind::PrintEnvironment { variable: None });
                }
                Piece::Variable { name, .. } => drop(self.emit(StepKind::PrintEnvironment {
                    variable: Some(name),
                })),
                Piece::Output { step, .. } => {
                    if let StepKind::Read { printed, .. }
                    | StepKind::Shell { printed, .. }
                    | StepKind::Run { printed, .. } = &mut self.steps[step].kind
                    {
                        *printed = true;
                    }
                }
                _ => {}
            }
        }
        self.unknown()
    }

    /// A token in a header or a login only authenticates the request, so those are no upload.
    pub(super) fn request(&mut self, arguments: &Arguments) -> Value {
        let body = ["data", "files", "json", "body", "content", "params"]
            .iter()
            .filter_map(|name| arguments.options.member(name));
        for value in arguments.listed.iter().chain(body).flat_map(Value::leaves) {
            let content = self.content(value);
            for piece in self.word(&content).0 {
                if let Piece::Output { step, .. } = piece
                    && let StepKind::Read { path, .. } = &self.steps[step].kind
                {
                    self.emit(StepKind::Upload { path: path.clone() });
                }
            }
        }
        Value::text(Piece::Download)
    }

    pub(super) fn connect(&self, address: &Value) -> Value {
        let file = address
            .known()
            .and_then(|url| match url.strip_prefix("sqlite://")? {
                "" => Some(":memory:".into()),
                path => path.strip_prefix('/').map(Word::from),
            });
        Value::Database { file }
    }

    /// Whether `method` was one that runs SQL. On an object that isn't known to be a database, the text must say so.
    pub(super) fn run_sql(&mut self, object: &Value, method: &str, statements: &Value) -> bool {
        let statements = self.word(statements).filled(|_| "unknown");
        let opening = statements
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let runs = method.trim_start_matches('$').starts_with("exec") || method == "query";
        let file: Option<Operand> = match object {
            Value::Database { file } if runs || matches!(method, "run" | "prepare" | "sql") => {
                file.as_ref().map(|file| file.operand(&self.wildcards))
            }
            _ if runs && CHANGING_SQL.contains(&opening.as_str()) => None,
            _ => return false,
        };
        if statements != "unknown" {
            self.emit(StepKind::Sql { statements, file });
        }
        true
    }
}
