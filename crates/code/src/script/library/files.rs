//! Functions that read, write, move and delete files.

use super::Arguments;
use super::table::Meaning;
use crate::script::machine::Machine;
use crate::script::value::{Piece, Value, Word};
use crate::script::{Operand, StepKind, WriteMode, Written};

impl Machine<'_> {
    /// `None` when `meaning` is about something else.
    pub(super) fn act_on_file(
        &mut self,
        meaning: Meaning,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let (first, second) = (
            arguments.first(),
            arguments.get(1, &["dst", "target", "mode", "flags", "data"]),
        );
        let appends = || {
            ["flag", "flags", "mode"]
                .iter()
                .filter_map(|name| arguments.options.member(name)?.known())
                .any(|mode| mode.contains(['a', 'x']))
        };
        match meaning {
            Meaning::Delete | Meaning::DeleteTree => self.delete(meaning, name, arguments),
            Meaning::Truncate => drop(self.open(first, "w")),
            Meaning::Rename | Meaning::Move | Meaning::CopyExactly | Meaning::Copy => {
                for source in first.leaves() {
                    let (from, to) = (self.operand(source), self.operand(second));
                    let into_folder = matches!(meaning, Meaning::Move | Meaning::Copy);
                    self.emit(match meaning {
                        Meaning::Rename | Meaning::Move => StepKind::Move {
                            from,
                            to,
                            into_folder,
                        },
                        _ => StepKind::Copy {
                            from,
                            to,
                            into_folder,
                        },
                    });
                }
            }
            Meaning::Open => return Some(self.open(first, &second.known().unwrap_or_default())),
            Meaning::OpenToWrite => {
                return Some(self.open(first, if appends() { "a" } else { "w" }));
            }
            Meaning::Read => return Some(self.read(&self.word(first))),
            Meaning::Write | Meaning::Append => {
                let file = self.open(
                    first,
                    if meaning == Meaning::Append || appends() {
                        "a"
                    } else {
                        "w"
                    },
                );
                self.write_to(&file, second);
            }
            Meaning::DownloadToFile if arguments.listed.len() > 1 => {
                let file = self.open(second, "w");
                self.write_to(&file, &self.unknown());
            }
            Meaning::ChangeFolder => self.change_folder(first),
            _ => return None,
        }
        Some(self.unknown())
    }

    fn delete(&mut self, meaning: Meaning, name: &str, arguments: &Arguments) {
        let tree = meaning == Meaning::DeleteTree || arguments.is_set("recursive");
        if !tree && name.contains("rmdir") {
            return;
        }
        let takes_many =
            name == "unlink" || name.starts_with("File.") || name.ends_with("remove_tree");
        let targets = if takes_many {
            arguments.listed.iter().collect()
        } else {
            vec![arguments.first()]
        };
        for target in targets.into_iter().flat_map(Value::leaves) {
            self.emit(StepKind::Delete {
                path: self.operand(target),
                tree,
            });
        }
    }

    pub(super) fn change_folder(&mut self, path: &Value) {
        self.emit(StepKind::ChangeFolder {
            path: self.operand(path),
        });
        self.folder = self.folder.clone().child(self.word(path), true);
    }

    pub(super) fn open(&mut self, path: &Value, mode: &str) -> Value {
        // A descriptor: a standard stream, or a file that is open already.
        match (path, path.known().as_deref()) {
            (Value::File { .. }, _) => return path.clone(),
            (_, Some("0" | "1" | "2")) => return self.unknown(),
            _ => {}
        }
        let mode = match mode.split(':').next().unwrap_or_default() {
            mode if mode.contains(['a', 'x']) => Some(WriteMode::Append),
            mode if mode.contains('w') => Some(self.replacing_mode(&self.operand(path))),
            _ => None,
        };
        let write = mode.map(|mode| self.start_write(self.operand(path), mode));
        Value::File {
            path: self.word(path),
            write,
        }
    }

    fn replacing_mode(&self, path: &Operand) -> WriteMode {
        let reads = |kind: &StepKind| matches!(kind, StepKind::Read { path: read, .. } if is_same_file(read, path));
        if self.steps.iter().any(|step| reads(&step.kind)) {
            WriteMode::Edit
        } else {
            WriteMode::Truncate
        }
    }

    fn start_write(&mut self, path: Operand, mode: WriteMode) -> usize {
        let step = self.emit(StepKind::Write {
            path,
            mode,
            text: Written::Unknown,
        });
        self.written.insert(step, Word::default());
        step
    }

    pub(super) fn write_to(&mut self, file: &Value, text: &Value) {
        let Value::File { path, write } = file else {
            return;
        };
        let text = self.content(text);
        let text = self.word(&text);
        match write.and_then(|step| self.written.get_mut(&step)) {
            Some(written) => *written = std::mem::take(written).then(text),
            // It was opened for update, so the text goes in at a place that isn't known.
            None => drop(self.emit(StepKind::Write {
                path: path.operand(&self.wildcards),
                mode: WriteMode::Edit,
                text: Written::Unknown,
            })),
        }
    }

    pub(super) fn truncate(&mut self, path: &Word) {
        let file = self.open(&Value::Text(path.clone()), "w");
        self.write_to(&file, &self.unknown());
    }

    pub(super) fn read(&mut self, path: &Word) -> Value {
        let step = self.emit(StepKind::Read {
            path: path.operand(&self.wildcards),
            printed: false,
        });
        Value::text(Piece::Output {
            step,
            edits: Some(Vec::new()),
        })
    }

    /// The text of a file that is open for reading. Any other value is its own content.
    pub(super) fn content(&mut self, value: &Value) -> Value {
        match value {
            Value::File { path, write: None } => self.read(path),
            _ => value.clone(),
        }
    }

    /// Puts what was written into each `Write` step.
    pub(in crate::script) fn finish_writes(&mut self) {
        for (step, word) in std::mem::take(&mut self.written) {
            let read = match word.0.first() {
                Some(Piece::Output {
                    step,
                    edits: Some(edits),
                }) => Some((self.steps[*step].kind.clone(), edits)),
                _ => None,
            };
            let StepKind::Write { path, mode, text } = &mut self.steps[step].kind else {
                continue;
            };
            *text = word.known().map_or(Written::Unknown, Written::Text);
            if let Some((StepKind::Read { path: read, .. }, edits)) = read
                && *mode == WriteMode::Edit
                && is_same_file(&read, path)
            {
                match Word(word.0[1..].to_vec()).known() {
                    Some(rest) if rest.is_empty() => *text = Written::Replaced(edits.clone()),
                    Some(rest) if edits.is_empty() => {
                        (*mode, *text) = (WriteMode::Append, Written::Text(rest))
                    }
                    _ => {}
                }
            }
        }
    }
}

fn is_same_file(one: &Operand, other: &Operand) -> bool {
    match (one, other) {
        (Operand::Known(one), Operand::Known(other)) => {
            one.trim_start_matches("./") == other.trim_start_matches("./")
        }
        _ => one == other,
    }
}
