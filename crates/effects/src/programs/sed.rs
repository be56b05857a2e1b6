//! `sed`, simulated on the text so that the code rules can judge what `sed -i` writes.

mod script;

use gateward_model::Manner;
pub use script::Script;

use super::Program;
use crate::arguments::{Arguments, Syntax};
use crate::regex::Dialect;
use crate::scope::Status;
use crate::shell::Shell;

pub const PROGRAMS: &[Program] = &[Program {
    names: &["sed", "gsed"],
    syntax: Syntax::getopt(
        "e|expression= f|file= i|in-place=? n|quiet|silent E|r|regexp-extended l|line-length=",
    ),
    run: sed,
}];

fn sed(shell: &mut Shell, arguments: &Arguments) -> Status {
    // BSD sed takes the backup's suffix as an argument of its own: `sed -i '' …`.
    let is_suffix = |first: &str| arguments.has("i") && (first.is_empty() || first == ".bak");
    let operands = &arguments.operands[usize::from(arguments.operand(0).is_some_and(is_suffix))..];
    let (script, files) =
        operands.split_at(usize::from(!arguments.has_any("e f")).min(operands.len()));
    let script = Script {
        source: script
            .iter()
            .copied()
            .chain(arguments.values("e"))
            .collect::<Vec<_>>()
            .join("\n"),
        dialect: if arguments.has("E") {
            Dialect::Extended
        } else {
            Dialect::Basic
        },
        is_quiet: arguments.has("n"),
        is_opaque: arguments.has_any("f z"),
    };
    shell.edit_stream(&script, files, arguments.has("i"))
}

impl Shell<'_> {
    /// Prints the files, or rewrites each of them, through the script.
    pub fn edit_stream(&mut self, script: &Script, files: &[&str], in_place: bool) -> Status {
        let edited = |shell: &mut Self, input| {
            let script = script.clone();
            shell.filtered(input, move |shell, text| {
                Script {
                    source: shell.known(&script.source)?,
                    ..script.clone()
                }
                .apply(text)
            })
        };
        if in_place {
            for file in files {
                let path = self.path(file);
                if self.files.kind(&path).is_some() {
                    let before = self.read(&path);
                    let after = edited(self, before);
                    // With `-n`, a script that prints nothing empties the file.
                    if script.is_quiet && self.known(&after).is_some_and(|it| it.is_empty()) {
                        self.write(&path, "", Manner::Overwrite);
                    } else {
                        self.write(&path, &after, Manner::Edit);
                    }
                }
            }
            self.print("");
        } else {
            let input = self.input(files);
            let output = edited(self, input);
            self.print(&output);
        }
        Status::Either
    }
}
