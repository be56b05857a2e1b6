//! Works out what a small Python, JavaScript, Ruby or Perl program would do to files, processes and databases.
//!
//! Each language is lowered to one small tree (`form`), which `machine` runs on partly known values. What a
//! language's functions mean is declared in `library`.

mod form;
mod library;
mod lower;
mod machine;
mod value;

use gateward_model::{Replacement, ScriptLanguage};

/// The largest program that is read.
pub const MAX_SOURCE_BYTES: usize = 512 << 10;

/// What a program is started with.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The program's file, or `None` for text on the command line or on standard input.
    pub file: Option<&'a str>,
    /// The arguments after the program. `None` is one whose value is unknown.
    pub arguments: &'a [Option<String>],
    /// Looks up an environment variable. `HOME` and `PWD` give the home and the working folder.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
}

/// One thing that a program would do. Both sides of a condition that can't be decided are taken.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub kind: StepKind,
    /// The call in the program's text.
    pub source: String,
}

/// Relative paths start from the working folder at that step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StepKind {
    /// Without `tree`, a folder at `path` stays.
    Delete {
        path: Operand,
        tree: bool,
    },
    Write {
        path: Operand,
        mode: WriteMode,
        text: Written,
    },
    Read {
        path: Operand,
        printed: bool,
    },
    /// With `into_folder`, a folder at `to` receives the file as it does with `mv` and `cp`.
    Move {
        from: Operand,
        to: Operand,
        into_folder: bool,
    },
    Copy {
        from: Operand,
        to: Operand,
        into_folder: bool,
    },
    ChangeFolder {
        path: Operand,
    },
    /// In `command`, an unknown part is `${unknown}` and a temp path is `$(mktemp -d)`.
    Shell {
        command: String,
        folder: Option<Operand>,
        printed: bool,
    },
    Run {
        arguments: Vec<Operand>,
        folder: Option<Operand>,
        printed: bool,
    },
    /// In `statements`, an unknown part is the name `unknown`. `file` is set for SQLite and DuckDB.
    Sql {
        statements: String,
        file: Option<Operand>,
    },
    /// A library's call destroys data in a database or a cloud. `what` completes "It would …".
    DestroyData {
        what: &'static str,
    },
    /// The whole environment is printed, or the one variable.
    PrintEnvironment {
        variable: Option<String>,
    },
    Upload {
        path: Operand,
    },
    /// Text from the network is run as code.
    RunDownload,
    /// The program is past a limit, and the steps stop short. `why` is a sentence.
    Unexamined {
        why: String,
    },
}

/// A path or an argument.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Operand {
    Known(String),
    /// Each match of `pattern`, in which `\` escapes and `**` is any number of folders. `hidden` takes in dot files.
    Glob {
        pattern: String,
        hidden: bool,
    },
    /// A new temp file or folder, or something inside one.
    Temp,
    /// It starts with `prefix`, and goes on with the value of `source`.
    Unknown {
        prefix: String,
        source: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WriteMode {
    /// The old content goes unread.
    Truncate,
    /// The program read the file first.
    Edit,
    Append,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Written {
    Text(String),
    /// The file's own text after these, in order. One that matches nothing changes nothing.
    Replaced(Vec<Replacement>),
    Unknown,
}

/// What `source` would do, in order. A program that its interpreter would refuse to parse does nothing.
pub fn steps(language: ScriptLanguage, source: &str, inputs: Inputs) -> Vec<Step> {
    let source = source.trim_start_matches('\u{feff}');
    let run = || machine::Machine::new(language, inputs).run(source);
    (source.len() <= MAX_SOURCE_BYTES)
        .then(|| crate::nesting::with_stack_for(source, run))
        .flatten()
        .unwrap_or_else(|| {
            let (size, depth) = (MAX_SOURCE_BYTES >> 10, crate::MAX_NESTING);
            let why = format!(
                "The program is past the limit of {size} KiB or of {depth} levels of nesting."
            );
            vec![Step {
                kind: StepKind::Unexamined { why },
                source: String::new(),
            }]
        })
}
