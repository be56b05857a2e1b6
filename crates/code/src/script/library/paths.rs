//! Functions and methods that build paths and list folders.

use gateward_model::ScriptLanguage;

use super::Arguments;
use super::table::Meaning;
use crate::script::machine::Machine;
use crate::script::value::{Piece, Value, Word};

impl Machine<'_> {
    pub(super) fn make_path(
        &mut self,
        meaning: Meaning,
        name: &str,
        arguments: &Arguments,
    ) -> Value {
        let first = if matches!(arguments.first(), Value::Truth(None)) {
            ".".into()
        } else {
            self.word(arguments.first())
        };
        let joined = |start: Word, absolute_wins| {
            arguments.listed.iter().fold(start, |path, part| {
                path.child(self.word(part), absolute_wins)
            })
        };
        Value::Text(match meaning {
            Meaning::Path if arguments.listed.is_empty() => return Value::Path(first),
            Meaning::Path => return Value::Path(joined(Word::default(), true)),
            Meaning::JoinPath => joined(Word::default(), true),
            Meaning::AppendPath => joined(Word::default(), false),
            Meaning::Absolute => joined(self.folder.clone(), true),
            Meaning::ExpandUser => {
                let base = arguments
                    .listed
                    .get(1)
                    .map(|base| self.word(base))
                    .unwrap_or_default();
                base.child(self.expand_user(first), true)
            }
            Meaning::Parent | Meaning::BaseName | Meaning::Extension => {
                return self.part_of_path(meaning, &first);
            }
            Meaning::Home | Meaning::WorkingFolder => {
                let folder = if meaning == Meaning::Home {
                    self.expand_user("~".into())
                } else {
                    self.folder.clone()
                };
                return if name.starts_with("pathlib") {
                    Value::Path(folder)
                } else {
                    Value::Text(folder)
                };
            }
            Meaning::TempFolder => (self.inputs.variable)("TMPDIR")
                .as_deref()
                .unwrap_or("/tmp")
                .into(),
            Meaning::NewTemp if name.ends_with("mkstemp") => {
                return Value::List(vec![Value::text(Piece::Temp); 2]);
            }
            Meaning::NewTemp => Piece::Temp.into(),
            Meaning::Glob => {
                return Value::List(vec![Value::Text(
                    self.glob(first, arguments.is_set("include_hidden")),
                )]);
            }
            Meaning::List => {
                let entry = Word::from(self.wildcard("*", true));
                let entry = if name == "os.scandir" {
                    Value::Path(first.child(entry, false))
                } else {
                    Value::Text(entry)
                };
                return Value::List(vec![entry]);
            }
            Meaning::Walk => {
                let folder = Value::Text(first.child(self.wildcard("**", true), false));
                let mut names = || Value::List(vec![Value::text(self.wildcard("*", true))]);
                return Value::List(vec![Value::List(vec![folder, names(), names()])]);
            }
            _ => return self.unknown(),
        })
    }

    fn expand_user(&self, mut path: Word) -> Word {
        let Some(Piece::Text(start)) = path.0.first_mut() else {
            return path;
        };
        let below = ["~", "$HOME", "${HOME}"]
            .iter()
            .find_map(|home| start.strip_prefix(home));
        let Some(below) = below.filter(|below| below.is_empty() || below.starts_with('/')) else {
            return path;
        };
        *start = below.into();
        self.word(&self.environment_variable(&Value::text("HOME")))
            .then(path)
    }

    fn part_of_path(&self, meaning: Meaning, path: &Word) -> Value {
        let Some((folder, name)) = path.split() else {
            return self.unknown();
        };
        Value::Text(match (meaning, name.known()) {
            (Meaning::Parent, _) => folder,
            (Meaning::BaseName, _) => name,
            (_, Some(name)) => name.rfind('.').map_or("", |dot| &name[dot..]).into(),
            // Marked so that a comparison narrows the name's wildcard.
            (_, None) => name.then(self.word(&self.unknown())),
        })
    }

    /// Turns each name in `pattern` that holds a glob's marks into a wildcard.
    pub(super) fn glob(&mut self, pattern: Word, hidden: bool) -> Word {
        let pattern = if self.language == ScriptLanguage::Perl {
            self.expand_user(pattern)
        } else {
            pattern
        };
        let mut path = Word::default();
        for piece in pattern.0 {
            let Piece::Text(text) = piece else {
                path = path.then(piece);
                continue;
            };
            for (index, name) in text.split('/').enumerate() {
                let name = if name.contains(['*', '?', '[']) {
                    self.wildcard(name, hidden).into()
                } else {
                    Word::from(name)
                };
                path = path.then(if index > 0 { "/" } else { "" }).then(name);
            }
        }
        path
    }

    /// An attribute or a method of Python's `Path` or Ruby's `Pathname`.
    pub(super) fn path_method(
        &mut self,
        path: Word,
        name: &str,
        mut arguments: Arguments,
    ) -> Option<Value> {
        let first = self.word(arguments.first());
        let as_path = |value| {
            if let Value::Text(word) = value {
                Value::Path(word)
            } else {
                value
            }
        };
        let meaning = match name {
            "unlink" | "delete" => Meaning::Delete,
            "rmtree" => Meaning::DeleteTree,
            "rename" | "replace" => Meaning::Rename,
            "write_text" | "write_bytes" | "write" => Meaning::Write,
            "read_text" | "read_bytes" | "read" => Meaning::Read,
            "open" => Meaning::Open,
            "parent" | "dirname" => {
                return Some(as_path(self.part_of_path(Meaning::Parent, &path)));
            }
            "name" | "basename" => return Some(self.part_of_path(Meaning::BaseName, &path)),
            "suffix" | "extname" => return Some(self.part_of_path(Meaning::Extension, &path)),
            "parents" => {
                let parent = |path: &Word| path.split().map(|(folder, _)| folder);
                return Some(Value::List(
                    std::iter::successors(parent(&path), parent)
                        .take(8)
                        .map(Value::Path)
                        .collect(),
                ));
            }
            "path" | "as_posix" => return Some(Value::Text(path)),
            "resolve" | "absolute" | "realpath" => {
                return Some(Value::Path(self.folder.clone().child(path, true)));
            }
            "expanduser" | "expand_path" => return Some(Value::Path(self.expand_user(path))),
            "joinpath" | "join" => {
                return Some(Value::Path(
                    arguments
                        .listed
                        .iter()
                        .fold(path, |path, part| path.child(self.word(part), true)),
                ));
            }
            "with_name" => return Some(Value::Path(path.split()?.0.child(first, false))),
            "with_suffix" => {
                let known = std::path::Path::new(&path.known()?).with_extension("");
                return Some(Value::Path(Word::from(known.to_str()?).then(first)));
            }
            "glob" | "rglob" | "iterdir" | "children" => {
                let pattern = if name.ends_with("glob") {
                    Word::from(if name == "rglob" { "**/" } else { "" }).then(first)
                } else {
                    "*".into()
                };
                return Some(Value::List(vec![Value::Path(
                    path.child(self.glob(pattern, true), false),
                )]));
            }
            _ => return None,
        };
        arguments.listed.insert(0, Value::Path(path));
        self.act_on_file(meaning, name, &arguments)
    }
}
