//! The languages' own globals and functions, as the machine sees them.

mod data;
mod files;
mod methods;
mod outside;
mod paths;
mod table;

use gateward_model::ScriptLanguage;
use table::Meaning;

use super::machine::Machine;
use super::value::{Piece, Value, Word};

const ENVIRONMENTS: &[&str] = &["os.environ", "process.env", "Bun.env", "ENV", "%ENV"];

/// A call's arguments, sorted by their use.
struct Arguments {
    listed: Vec<Value>,
    /// Named arguments, or an object of options.
    options: Value,
    /// A callback or a block.
    function: Option<Value>,
}

impl Arguments {
    fn new(mut listed: Vec<Value>) -> Self {
        let function = listed.pop_if(|last| matches!(last, Value::Function(_)));
        let options = listed
            .pop_if(|last| matches!(last, Value::Record(_)))
            .unwrap_or(Value::NOTHING);
        Self {
            listed,
            options,
            function,
        }
    }

    /// The argument at `position`, or else the first that has one of `names`.
    fn get(&self, position: usize, names: &[&str]) -> &Value {
        let named = || names.iter().find_map(|name| self.options.member(name));
        self.listed
            .get(position)
            .or_else(named)
            .unwrap_or(&Value::NOTHING)
    }

    fn first(&self) -> &Value {
        self.get(
            0,
            &["path", "file", "src", "args", "database", "dir", "top"],
        )
    }

    /// An option that can't be worked out counts as set.
    fn is_set(&self, name: &str) -> bool {
        self.options
            .member(name)
            .is_some_and(|option| option.truth() != Some(false))
    }

    fn all(&self) -> impl Iterator<Item = &Value> {
        self.listed
            .iter()
            .chain(matches!(self.options, Value::Record(_)).then_some(&self.options))
    }
}

impl Machine<'_> {
    pub(super) fn define_arguments(&mut self) {
        let given = |argument: &Option<String>| {
            argument
                .as_deref()
                .map_or(Value::unknown("an argument"), Value::text)
        };
        let (name, leading) = match (self.language, self.inputs.file) {
            (ScriptLanguage::Python, file) => ("sys.argv", vec![file.unwrap_or("-c")]),
            (ScriptLanguage::JavaScript, file) => {
                ("process.argv", ["node"].into_iter().chain(file).collect())
            }
            (ScriptLanguage::Ruby, _) => ("ARGV", Vec::new()),
            (ScriptLanguage::Perl, _) => ("@ARGV", Vec::new()),
        };
        let all = leading
            .into_iter()
            .map(Value::text)
            .chain(self.inputs.arguments.iter().map(given))
            .collect();
        self.set(name, Value::List(all), true);
    }

    /// The value of a name that the program doesn't define. Other spellings of a module become the table's.
    pub(super) fn global(&self, name: &str) -> Value {
        let name = name
            .trim_start_matches("node:")
            .trim_start_matches("bun:")
            .trim_start_matches("globalThis.");
        let name = [".promises", "/promises", "/promise", ".default", ".posix"]
            .iter()
            .fold(name, |name, ending| {
                name.strip_suffix(ending).unwrap_or(name)
            });
        let file = || Some(self.folder.clone().child(self.inputs.file?, true));
        let word = match name {
            "fs-extra" | "graceful-fs" => return Value::Global("fs".into()),
            "sys.argv" | "process.argv" => {
                return self.variable(name).cloned().unwrap_or(Value::NOTHING);
            }
            "__name__" => Some("__main__".into()),
            "os.sep" | "os.path.sep" | "path.sep" => Some("/".into()),
            "os.curdir" => Some(".".into()),
            "__file__" | "__filename" | "__FILE__" | "import.meta.filename" | "import.meta.url" => {
                file()
            }
            "__dirname" | "__dir__" | "import.meta.dirname" => Some(
                file()
                    .and_then(|file| file.split())
                    .map_or(self.folder.clone(), |(folder, _)| folder),
            ),
            _ => None,
        };
        word.map_or_else(|| Value::Global(name.into()), Value::Text)
    }

    pub(super) fn global_word(&self, name: &str) -> Word {
        if ENVIRONMENTS.contains(&name) {
            Piece::Environment
        } else {
            Piece::Unknown(name.into())
        }
        .into()
    }

    fn environment_variable(&self, name: &Value) -> Value {
        match name.known() {
            Some(name) => Value::text(Piece::Variable {
                value: (self.inputs.variable)(&name),
                name,
            }),
            None => self.unknown(),
        }
    }

    pub(super) fn call_global(&mut self, name: &str, arguments: Vec<Value>) -> Value {
        let Some(meaning) = table::meaning(self.language, name) else {
            return match name {
                "map" | "filter" => self.map_or_filter(name, arguments),
                "sqlite3.verbose" => Value::Global(name.into()),
                _ => self.call_unknown(&arguments),
            };
        };
        let arguments = Arguments::new(arguments);
        let folder = self.folder.clone();
        let value = self.act(meaning, name, &arguments);
        let Some(function) = &arguments.function else {
            return value;
        };
        if self.language == ScriptLanguage::JavaScript && meaning != Meaning::Request {
            return self.call(function, vec![Value::NOTHING, value]);
        }
        let results = if let Value::List(items) = value {
            items
        } else {
            vec![value]
        };
        let mut results: Vec<_> = results
            .into_iter()
            .map(|item| self.call(function, vec![item]))
            .collect();
        if meaning == Meaning::ChangeFolder {
            self.change_folder(&Value::Text(folder));
        }
        results.pop().unwrap_or(Value::NOTHING)
    }

    fn act(&mut self, meaning: Meaning, name: &str, arguments: &Arguments) -> Value {
        let first = arguments.first();
        match meaning {
            Meaning::Run | Meaning::Capture => {
                self.run_process(name, meaning == Meaning::Run, arguments)
            }
            Meaning::Eval => self.eval(arguments),
            Meaning::Print => self.print(arguments),
            Meaning::Request => self.request(arguments),
            Meaning::OpenDatabaseFile if arguments.listed.is_empty() => Value::Database {
                file: Some(":memory:".into()),
            },
            Meaning::OpenDatabaseFile => Value::Database {
                file: Some(self.word(first)),
            },
            Meaning::ConnectToDatabase => self.connect(first),
            Meaning::Import if first.known().is_some_and(|file| file.ends_with(".json")) => {
                self.read(&self.word(first))
            }
            Meaning::Import => first
                .known()
                .map_or_else(|| self.unknown(), |module| self.global(&module)),
            Meaning::Variable => {
                match (self.environment_variable(first), arguments.listed.get(1)) {
                    (value, Some(default))
                        if value.known().is_none() && first.known().is_some() =>
                    {
                        default.clone()
                    }
                    (value, _) => value,
                }
            }
            Meaning::Same => first.clone(),
            Meaning::Enumerate => {
                let items = self.items(first.clone());
                Value::List(
                    items
                        .into_iter()
                        .map(|item| Value::List(vec![self.unknown(), item]))
                        .collect(),
                )
            }
            Meaning::Convert => {
                let contents: Vec<Value> =
                    arguments.all().map(|value| self.content(value)).collect();
                Value::Text(self.derived(&contents))
            }
            _ => self
                .act_on_file(meaning, name, arguments)
                .unwrap_or_else(|| self.make_path(meaning, name, arguments)),
        }
    }

    /// A function that the machine doesn't know may call, read or write whatever it is given.
    pub(super) fn call_unknown(&mut self, arguments: &[Value]) -> Value {
        for argument in arguments {
            match argument {
                Value::Function(_) => drop(self.call(argument, Vec::new())),
                Value::File { write: Some(_), .. } => self.write_to(argument, &self.unknown()),
                Value::File { .. } => drop(self.content(argument)),
                _ => {}
            }
        }
        if let Some(target) = arguments
            .last()
            .and_then(|options| options.member("target"))
        {
            let given = arguments
                .last()
                .and_then(|options| options.member("args"))
                .cloned();
            let given = given.map(|given| self.items(given)).unwrap_or_default();
            self.call(target, given);
        }
        self.unknown()
    }

    fn map_or_filter(&mut self, name: &str, arguments: Vec<Value>) -> Value {
        let Ok([function, items]) = <[Value; 2]>::try_from(arguments) else {
            return self.unknown();
        };
        self.method(items, name, vec![function])
    }
}
