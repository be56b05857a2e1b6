//! Empties the functions that a change has nothing to do with, so that parsing takes time by the size of the change
//! and not of its files. Every line keeps its number.

use std::collections::HashSet;
use std::ops::Range;

use similar::DiffTag;

use super::FileChange;
use crate::source_text::{Family, defined_name, indentation, leading_name, words};

/// A smaller file is parsed whole.
const SMALL_BYTES: usize = 2000;
/// Words that tie a changed line to no function.
const KEYWORDS: [&str; 22] = [
    "import", "from", "as", "export", "const", "let", "var", "type", "if", "else", "for", "in",
    "is", "not", "or", "and", "return", "self", "None", "True", "False", "string",
];

/// Long files that no parser reads, and how many lines around a change are kept in them: enough for a private key.
const PLAIN: [&str; 7] = [
    ".md",
    ".rst",
    ".txt",
    ".lock",
    ".sum",
    ".snap",
    "-lock.yaml",
];
const PLAIN_CONTEXT: usize = 60;

struct Function<'a> {
    name: Option<&'a str>,
    /// Its lines in `after`, counted from 0, with the decorators above it.
    whole: Range<usize>,
    /// The lines that can go.
    spare: Range<usize>,
}

/// The file before and after, or none if all of it matters.
pub(super) fn focused(file: &FileChange) -> Option<[String; 2]> {
    if file.after.len() <= SMALL_BYTES || file.before.is_empty() || file.partial {
        return None;
    }
    let family = Family::of(&file.path);
    let in_after = match family {
        Some(family) => unrelated_functions(file, family),
        None if PLAIN.iter().any(|ending| file.path.ends_with(ending)) => {
            let unchanged = file
                .edits
                .iter()
                .filter(|edit| edit.tag() == DiffTag::Equal)
                .map(|edit| edit.new_range());
            unchanged
                .filter(|lines| lines.len() > 2 * PLAIN_CONTEXT)
                .map(|lines| lines.start + PLAIN_CONTEXT..lines.end - PLAIN_CONTEXT)
                .collect()
        }
        None => return None,
    };
    let in_before = in_after.iter().filter_map(|lines| {
        let edit = file.edits.get(
            file.edits
                .partition_point(|edit| edit.new_range().end <= lines.start),
        )?;
        let start = edit.old_range().start + lines.start.checked_sub(edit.new_range().start)?;
        (edit.tag() == DiffTag::Equal).then(|| start..start + lines.len())
    });
    let stub = if family == Some(Family::Python) {
        "pass"
    } else {
        ""
    };
    Some([
        emptied(&file.before, in_before, stub),
        emptied(&file.after, in_after.iter().cloned(), stub),
    ])
}

/// The lines of functions that are unchanged, that no changed one names, and that name nothing changed.
fn unrelated_functions(file: &FileChange, family: Family) -> Vec<Range<usize>> {
    let bare = family.bare_code(&file.after);
    let (code, raw): (Vec<_>, Vec<_>) = (bare.lines().collect(), file.after.lines().collect());
    // One line further, as lines cut from a function's end leave their mark on the next.
    let is_changed = |function: &Function| {
        file.touches(
            function.whole.start as u32 + 1,
            function.whole.end as u32 + 1,
        )
    };
    let (changed, others): (Vec<_>, Vec<_>) = functions(family, &code, &raw)
        .into_iter()
        .partition(is_changed);
    let changed_lines = changed
        .iter()
        .flat_map(|function| &code[function.whole.clone()]);
    let called: HashSet<_> = changed_lines.flat_map(|line| words(line)).collect();
    let mut redefined: HashSet<_> = changed
        .iter()
        .filter_map(|function| function.name)
        .collect();
    for index in file.differences().flat_map(|edit| edit.new_range()) {
        let next = changed.partition_point(|function| function.whole.end <= index);
        if !changed
            .get(next)
            .is_some_and(|function| function.whole.contains(&index))
        {
            let bound = code
                .get(index)
                .and_then(|line| line.rsplit("import ").next())
                .unwrap_or_default();
            redefined.extend(words(bound).filter(|word| !KEYWORDS.contains(word)));
        }
    }
    // Most words are ruled out by their first letter and length, without hashing.
    let mut lengths = [0_u64; 256];
    let slot = |word: &str| (usize::from(word.as_bytes()[0]), 1_u64 << (word.len() % 64));
    redefined
        .iter()
        .map(|word| slot(word))
        .for_each(|(letter, length)| lengths[letter] |= length);
    let is_redefined =
        |word: &str| lengths[slot(word).0] & slot(word).1 != 0 && redefined.contains(word);
    let is_unrelated = |function: &Function| {
        !function.name.is_some_and(|name| called.contains(name))
            && !code[function.spare.clone()]
                .iter()
                .any(|line| words(line).any(is_redefined))
    };
    others
        .into_iter()
        .filter(is_unrelated)
        .map(|function| function.spare)
        .collect()
}

/// The outermost functions whose extent is plain from their indentation.
fn functions<'a>(family: Family, code: &[&'a str], raw: &[&str]) -> Vec<Function<'a>> {
    let (is_python, mut found, mut index) = (family == Family::Python, Vec::new(), 0);
    let (mut decorated_from, mut open) = (None, 0);
    while let Some(line) = code.get(index) {
        if open > 0
            || !(if is_python {
                is_python_header(line)
            } else {
                is_braced_header(line)
            })
        {
            let start = line.trim_ascii_start();
            if open > 0 || start.starts_with(['@', '#']) {
                decorated_from.get_or_insert(index);
                open += nesting(line);
            } else if !start.is_empty() {
                decorated_from = None;
            }
            index += 1;
            continue;
        }
        let Some(body) = body_of(code, raw, index, is_python) else {
            break;
        };
        let whole = decorated_from.take().unwrap_or(index)..body.end + usize::from(!is_python);
        let method = || {
            if line.contains("=>") {
                None
            } else {
                words(line.split('(').next()?).last()
            }
        };
        index = whole.end;
        found.push(Function {
            name: defined_name(line).or_else(method),
            spare: if is_python { whole.clone() } else { body },
            whole,
        });
    }
    found
}

fn is_python_header(line: &str) -> bool {
    line.trim_start().starts_with("def ") || line.trim_start().starts_with("async def ")
}

fn is_braced_header(line: &str) -> bool {
    let line = line.trim();
    // A group of tests is looked into, as a class is.
    let others = [
        "if", "for", "while", "switch", "match", "with", "describe", "suite", "class", "impl", "",
    ];
    line.ends_with('{')
        && line.contains(')')
        && !others.contains(&leading_name(line))
        && nesting(line) > 0
        && (line.contains("=> {") || line.contains("function") || nesting(line) == 1)
}

fn nesting(line: &str) -> isize {
    line.bytes()
        .map(|byte| {
            isize::from(matches!(byte, b'(' | b'[' | b'{'))
                - isize::from(matches!(byte, b')' | b']' | b'}'))
        })
        .sum()
}

/// None where brackets and indentation disagree.
fn body_of(code: &[&str], raw: &[&str], header: usize, is_python: bool) -> Option<Range<usize>> {
    let (mut start, mut open) = (
        header + 1,
        if is_python { nesting(code[header]) } else { 0 },
    );
    while open > 0 {
        open += nesting(code.get(start)?);
        start += 1;
    }
    let outer = indentation(code[header]);
    for (end, line) in code.iter().enumerate().skip(start) {
        let depth = indentation(line);
        // What follows the end of a long string is not indented at all.
        if open == 0 && depth <= outer && depth < line.len() && depth == indentation(raw.get(end)?)
        {
            return (is_python || line[depth..].starts_with('}')).then_some(start..end);
        }
        open += nesting(line);
    }
    (is_python && open == 0).then_some(start..code.len())
}

fn emptied(text: &str, bodies: impl Iterator<Item = Range<usize>>, stub: &str) -> String {
    let (mut kept, mut lines, mut next) = (String::new(), text.split_inclusive('\n'), 0);
    for body in bodies {
        kept.extend(lines.by_ref().take(body.start.saturating_sub(next)));
        for (index, line) in lines.by_ref().take(body.len()).enumerate() {
            kept.extend(if index == 0 {
                [&line[..indentation(line.trim_end())], stub, "\n"]
            } else {
                ["", "", "\n"]
            });
        }
        next = body.end;
    }
    kept.extend(lines);
    kept
}

#[cfg(test)]
mod tests {
    use crate::change::{Change, FileChange};

    /// The lines of `after` that are emptied when `old` becomes `new`.
    fn dropped(path: &str, text: &str, old: &str, new: &str) -> Vec<String> {
        let before = format!("{}\n{text}", " ".repeat(super::SMALL_BYTES));
        let after = before.replace(old, new);
        let change = Change::new(
            "",
            vec![FileChange::new(
                path,
                Some(before.clone()),
                Some(after.clone()),
            )],
            None,
        );
        let [short_before, short_after] = change.files[0].focused();
        assert_eq!(short_before.replace(old, new), short_after);
        assert_eq!(short_after.lines().count(), after.lines().count());
        after
            .lines()
            .zip(short_after.lines())
            .filter(|(was, is)| was != is)
            .map(|(was, _)| was.trim().into())
            .collect()
    }

    #[test]
    fn callers_callees_and_users_of_a_changed_import_stay() {
        let text = "import safe as xml\ndef a():\n    b(1)\ndef b(x):\n    two\ndef c():\n    a()\n\
                    class K:\n    @mark(\n        1)\n    def d(self):\n        xml.read('''\nx''')\n";
        assert_eq!(
            dropped("a.py", text, "b(1)", "b(2)\n    more"),
            ["@mark(", "1)", "def d(self):", "xml.read('''", "x''')"]
        );
        assert_eq!(
            dropped("a.py", text, "safe", "risky"),
            ["def a():", "b(1)", "def b(x):", "two", "def c():", "a()"]
        );
        assert!(!dropped("a.py", text, "@mark(", "@route(").contains(&"def d(self):".into()));
    }

    #[test]
    fn a_function_that_loses_its_last_line_stays() {
        let text =
            "def a():\n    one\n    two\ndef b():\n    three\n    four\ndef c():\n    five\n";
        assert_eq!(dropped("a.py", text, "    two\n", ""), ["def c():", "five"]);
    }

    #[test]
    fn a_callback_inside_a_changed_function_stays() {
        let text = "app.get('/', (req) => {\n  const a = 1;\n\n  read(() => {\n    run(a);\n  });\n});\n\n\
                    function other() {\n  idle();\n}\n";
        assert_eq!(dropped("a.js", text, "= 1", "= req.body"), ["idle();"]);
    }
}
