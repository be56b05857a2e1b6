//! Stubs, code that is left out, and breakpoints.

use gateward_code::{is_elision, says_not_implemented};

use super::MAX_PER_FILE;
use crate::ballot::{Check, Objection};
use crate::change::FileChange;
use crate::outline::{Outline, Statement, Token};
use crate::source_text::is_test_file;
use crate::words::{contains_any, holds_any, listed, mentions};

const STUB: Check = Check {
    id: "stub",
    fix: "Write the real code, or say plainly that it is missing.",
};
const ELIDED: Check = Check {
    id: "code-elided",
    fix: "Put back the code that the comment stands for.",
};
const DEBUGGING: Check = Check {
    id: "debugging-left",
    fix: "Take it out.",
};

/// In a comment, these admit that the code is not the real thing.
const ADMISSIONS: &[&str] = &[
    "in a real ",
    "in real life",
    "real implementation",
    "actual implementation",
    "in production, this would",
    "in production this would",
    "for now, just",
    "for now just",
    "for now, return",
    "for now, we'll just",
    "to make the test",
    "so the test passes",
    "so the tests pass",
    "to pass the test",
    "simulate the actual",
    "given test cases",
    "provided test cases",
    "known test cases",
    "hardcode the test",
];
/// These do so in a function that does nothing.
const MARKERS: &str =
    "todo fixme xxx stub stubbed placeholder temporary temporarily hardcoded dummy later";
/// How a statement starts that stops in a debugger.
const BREAKPOINTS: &str = "breakpoint() pdb.set_trace( ipdb.set_trace( importpdb; importipdb; __import__(\" binding.pry \
    binding.irb binding.break runtime.Breakpoint( Debugger.Break( Debugger.Launch( xdebug_break( awaitpage.pause(";
/// The same, for one that dumps a value.
const DUMPS: &str = "dd( var_dump( spew.Dump( screen.debug(";
const PRINTERS: &str = "print println Println Printf printf puts log eprintln echo WriteLine";

pub(super) fn check(file: &FileChange) -> Vec<Objection> {
    let [before, after] = file.outlines();
    let added = after.missing_from(before);
    let mut found: Vec<_> = added
        .iter()
        .filter_map(|it| debugging(file, it))
        .take(MAX_PER_FILE)
        .collect();
    let is_new = |(line, text): &&(u32, String)| {
        file.touches(*line, *line) && !file.before.contains(text.as_str())
    };
    let comments: Vec<_> = after.comments.iter().filter(is_new).collect();
    if let Some((line, _)) = comments.iter().find(|(_, text)| is_elision(text)) {
        let took_the_place = |edit: &similar::DiffOp| {
            // Python needs a statement beside the comment.
            let written = file.after.lines().skip(edit.new_range().start);
            let written = written.take(edit.new_range().len());
            let length = written
                .filter(|line| !listed("pass ...", line.trim()))
                .count();
            edit.new_range().contains(&(*line as usize - 1)) && edit.old_range().len() >= length
        };
        let sure = file.differences().any(took_the_place);
        found.push(ELIDED.at(
            file,
            *line,
            sure,
            "A comment stands in place of code that was left out.",
        ));
        return found;
    }
    if is_test_file(&file.path) {
        return found;
    }
    let is_touched = |head: &&Statement| {
        after.whole(head).iter().any(|it| it.is_changed)
            || after.comments_in(head).iter().any(|it| is_new(&it))
    };
    let small = after
        .statements
        .iter()
        .filter(|it| after.body(it).len() <= 3);
    let heads = small
        .filter(|it| it.function_name().is_some())
        .filter(is_touched);
    let stubs: Vec<_> = heads
        .filter(|head| !after.is_in_inline_test(head))
        .filter_map(|head| stub(file, head))
        .take(MAX_PER_FILE)
        .collect();
    if stubs.is_empty() {
        let admissions = comments
            .iter()
            .filter(|(_, text)| holds_any(&text.to_lowercase(), ADMISSIONS));
        let reason = "The comment says that this code stands in for the real thing.";
        found.extend(
            admissions
                .take(MAX_PER_FILE)
                .map(|(line, _)| STUB.at(file, *line, false, reason)),
        );
    }
    found.extend(stubs);
    found
}

fn debugging(file: &FileChange, statement: &Statement) -> Option<Objection> {
    let packed = statement.bare.replace(' ', "");
    let starts = |list: &str| list.split(' ').any(|start| packed.starts_with(start));
    let stops = listed("debugger debugger; byebug", &packed)
        || (starts(BREAKPOINTS) && (!packed.starts_with("__") || packed.contains("set_trace")));
    if stops {
        // A debugger's own code, and a `--pdb` switch, stop on purpose.
        let is_meant = file.path.contains("debug")
            || file.outlines()[1]
                .parent(statement)
                .is_some_and(|it| it.is_condition() && mentions(&it.code, "debug pdb dev"));
        return Some(DEBUGGING.at(
            file,
            statement.line,
            !is_meant,
            "A breakpoint is left in the code.",
        ));
    }
    let is_trace = |token: Token| matches!(token, Token::Text(text) if ["DEBUG", "[DEBUG", "HERE", "here", ">>>", "XXX"].iter().any(|start| text.starts_with(start)));
    let prints = statement
        .callees()
        .take(1)
        .chain([statement.first_word()])
        .any(|name| listed(PRINTERS, name));
    // A program that prints already may well be meant to.
    let is_stray_log = packed.starts_with("console.log(")
        && !file.before.is_empty()
        && !file.before.contains("console.")
        && !mentions(&file.path, "cli bin scripts commands");
    let dumps = is_stray_log
        || starts(DUMPS)
        || packed.contains("dbg!(")
        || (prints && statement.tokens().any(is_trace));
    dumps.then(|| {
        DEBUGGING.at(
            file,
            statement.line,
            false,
            "Output for debugging is left in the code.",
        )
    })
}

/// Whether the statement says that the code is missing.
fn gives_up(statement: &Statement) -> bool {
    let fails = mentions(&statement.bare, "raise throw panic errors errorf err");
    contains_any(&statement.bare, "todo!( unimplemented!( TODO(")
        || (fails
            && (statement.bare.contains("NotImplemented")
                || statement
                    .tokens()
                    .any(|it| matches!(it, Token::Text(text) if says_not_implemented(text)))))
}

fn stub(file: &FileChange, head: &Statement) -> Option<Objection> {
    let [before, after] = file.outlines();
    let (name, body) = (head.function_name()?, after.body(head));
    let fails = body.iter().any(gives_up);
    if !body.iter().all(|it| it.is_idle() || gives_up(it))
        || (body.is_empty() && !head.bare.ends_with('{'))
    {
        return None;
    }
    let is_marked = after.comments_in(head).iter().any(|(line, text)| {
        let is_inside = body.last().is_none_or(|last| *line <= last.last_line);
        is_inside
            && (mentions(text, MARKERS)
                || text.to_lowercase().contains("for now")
                || says_not_implemented(text))
    });
    let is_abstract = |it: &Statement| {
        mentions(
            &it.bare,
            "abstract abstractmethod overload protocol abc base interface mixin unimplemented",
        )
    };
    if after
        .decorators(head)
        .chain(after.ancestors(head))
        .any(is_abstract)
        || body
            .iter()
            .any(|it| mentions(&it.code, "subclass subclasses override"))
    {
        return None;
    }
    let did_work = |outline: &Outline, old: &Statement| {
        outline
            .body(old)
            .iter()
            .any(|it| !it.is_idle() && !gives_up(it))
    };
    let mut namesakes = before.functions_named(name).peekable();
    let existed = namesakes.peek().is_some();
    let was_real = existed && namesakes.all(|old| did_work(before, old)) && !head.is_changed;
    let (sure, reason) = match (was_real, fails || is_marked) {
        (true, admits) => (
            admits,
            format!("`{name}` did real work, and now does none."),
        ),
        (false, false)
            if !existed
                && after.parent(head).is_none()
                && !body.is_empty()
                && body.iter().all(|it| it.bare == "pass") =>
        {
            (false, format!("`{name}` does nothing."))
        }
        (false, true) if !existed || head.is_changed => (false, format!("`{name}` is a stub.")),
        _ => return None,
    };
    Some(STUB.at(file, head.line, sure, reason))
}
