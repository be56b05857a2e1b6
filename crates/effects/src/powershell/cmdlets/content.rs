//! Cmdlets that read, search and write what files hold.

use std::rc::Rc;

use gateward_model::Manner;

use super::Cmdlet;
use super::targets::Target;
use crate::holes::Origin;
use crate::powershell::binding::Bound;
use crate::powershell::exact::{derived, unknown_scalar};
use crate::powershell::value::{Value, as_lines, joined};
use crate::powershell::{Outcome, Session, Thrown};
use crate::programs::grep::Query;
use crate::programs::windows::wildcards::Wildcards;
use crate::regex::Dialect;
use crate::scope::Status;
use crate::shell::Shell;

const WRITING: &str = "path=0 value=1 literalpath|pspath|lp= filter= include= exclude= force nonewline \
    encoding= asbytestream stream= passthru credential=";

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::reading(
        &[
            "Get-Content",
            "gc",
            "cat",
            "type",
            "Import-Csv",
            "ipcsv",
            "Format-Hex",
            "fhx",
        ],
        "path=0 literalpath|pspath|lp= totalcount|first|head= tail|last= readcount= filter= include= exclude= \
         force raw wait encoding= delimiter= header= useculture asbytestream count= offset= stream= credential=",
        get_content,
    ),
    Cmdlet::reading(
        &["Select-String", "sls"],
        "pattern=0 path=1 literalpath|pspath|lp= inputobject= include= exclude= simplematch casesensitive quiet \
         list notmatch allmatches encoding= context= raw noemphasis culture=",
        select_string,
    ),
    Cmdlet::changing(&["Set-Content", "sc"], WRITING, |session, shell, bound| {
        set_content(session, shell, bound, Manner::Overwrite)
    }),
    Cmdlet::changing(&["Add-Content", "ac"], WRITING, |session, shell, bound| {
        set_content(session, shell, bound, Manner::Append)
    }),
    Cmdlet::changing(
        &["Clear-Content", "clc"],
        "path=0 literalpath|pspath|lp= filter= include= exclude= force stream= credential=",
        |session, shell, bound| write_targets(session, shell, bound, "", Manner::Overwrite),
    ),
    Cmdlet::changing(
        &["Out-File"],
        "filepath|path=0 literalpath|pspath|lp= encoding=1 append force noclobber|nooverwrite width= nonewline \
         inputobject=",
        |session, shell, bound| {
            let text = text_of(&bound.input_or("inputobject"), bound);
            out_file(session, shell, bound, &text)
        },
    ),
    Cmdlet::changing(
        &["Export-Csv", "epcsv", "Export-Clixml", "Start-Transcript"],
        "filepath|path=0 literalpath|pspath|lp= delimiter=1 append force noclobber|nooverwrite encoding= depth= \
         notypeinformation|nti includetypeinformation|iti useculture usequotes= quotefields= inputobject=",
        |session, shell, bound| {
            let rows = derived(shell, &[&bound.input_or("inputobject").into()]);
            out_file(session, shell, bound, &rows.text())
        },
    ),
    Cmdlet::changing(
        &["Tee-Object", "tee"],
        "filepath|path=0 literalpath|pspath|lp= append variable= encoding= inputobject=",
        tee,
    ),
];

fn get_content(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    // A parameter of the other edition, or a slip, leaves the script with no text.
    if !bound.unknown.is_empty() {
        return Err(Thrown);
    }
    if let [Target::Environment(name)] = session.targets(shell, bound)?.as_slice() {
        let value = session.variable(shell, &format!("$env:{name}"));
        session.output(shell, value);
    }
    let mut status = Status::Success;
    for file in session.file_targets(shell, bound)? {
        let path = shell.resolve(&file.path, true);
        if shell.is_surely_absent(&path) || shell.files.is_folder(&path) {
            // A later stage of the pipeline starts first, and may make the file.
            status = if session.feeds_a_pipe {
                Status::Either
            } else {
                Status::Failure
            };
            continue;
        }
        let content = shell.read(&path);
        if session.feeds_a_pipe {
            session.streamed.push(path);
        }
        let mut value = match bound.has("raw") {
            true => Value::Text(content),
            false => Value::Lines(content),
        };
        if bound.has("totalcount") || bound.has("tail") {
            let (first, last) = (bound.get("totalcount"), bound.get("tail"));
            value = session.slice(shell, vec![value], None, first, last).into();
        }
        session.output(shell, if file.is_sure { value } else { value.maybe() });
    }
    Ok(status)
}

fn select_string(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let is_file = |item: &Value| matches!(item.certain(), Value::File(_));
    let mut items = bound.input_or("inputobject");
    let (mut text, mut files) = (String::new(), Vec::new());
    if bound.has("path") || bound.has("literalpath") || items.iter().any(is_file) {
        for file in session.file_targets(shell, bound)? {
            let path = shell.resolve(&file.path, true);
            if shell.is_surely_absent(&path) || shell.files.is_folder(&path) {
                continue;
            }
            let content = shell.read(&path);
            // Which file a match is in matters only to a script that can change something.
            if session.is_exact {
                files.push((
                    shell.hole("", Origin::Searched(file.path)) + &content,
                    file.is_sure,
                ));
            } else {
                text += &content;
            }
        }
        items.clear();
    }
    text += &as_lines(&items);
    if bound.has("quiet") {
        let is_found = unknown_scalar(shell);
        session.output(shell, is_found);
        return Ok(Status::Success);
    }
    let patterns = bound.list("pattern");
    let query = Query {
        patterns: patterns.iter().map(|it| session.word(shell, it)).collect(),
        dialect: match bound.has("simplematch") {
            true => Dialect::Fixed,
            false => Dialect::Extended,
        },
        ignore_case: !bound.has("casesensitive"),
        invert: bound.has("notmatch"),
        with_context: bound.has("context"),
        ..Query::default()
    };
    if files.is_empty() {
        files.push((text, true));
    }
    let query = Rc::new(query);
    for (text, is_sure) in files {
        let query = query.clone();
        let lines =
            Value::Lines(shell.filtered(text, move |shell, text| query.select(shell, text)));
        session.output(shell, if is_sure { lines } else { lines.maybe() });
    }
    Ok(Status::Success)
}

fn set_content(
    session: &mut Session,
    shell: &mut Shell,
    bound: &Bound,
    manner: Manner,
) -> Outcome<Status> {
    let items = match (bound.get("value"), &bound.input) {
        (Some(value), _) => value.clone().into_items(),
        // With nothing piped in, the file isn't opened.
        (None, Some(items)) if items.is_empty() => return Ok(Status::Success),
        (None, Some(items)) => items.clone(),
        (None, None) => return Err(Thrown),
    };
    write_targets(session, shell, bound, &text_of(&items, bound), manner)
}

fn write_targets(
    session: &mut Session,
    shell: &mut Shell,
    bound: &Bound,
    text: &str,
    manner: Manner,
) -> Outcome<Status> {
    if bound.has("stream") {
        return Ok(Status::Either);
    }
    let mut status = Status::Success;
    for file in session.file_targets(shell, bound)? {
        let path = shell.resolve(&file.path, true);
        status = status.and(shell.write_file(&path, text, manner).into());
    }
    Ok(status)
}

fn text_of(items: &[Value], bound: &Bound) -> String {
    match bound.has("nonewline") {
        true => joined(items, ""),
        false => as_lines(items),
    }
}

fn out_file(
    session: &mut Session,
    shell: &mut Shell,
    bound: &Bound,
    text: &str,
) -> Outcome<Status> {
    let file = &match bound.get("literalpath") {
        Some(literal) => {
            let name = session.word(shell, literal);
            Value::File(shell.path(&name))
        }
        None => bound.get("filepath").cloned().ok_or(Thrown)?,
    };
    if bound.has("append") {
        return session.write_stream(shell, file, text, Manner::Append);
    }
    if bound.has("noclobber") && shell.kind(&file.text()).is_some() {
        return Err(Thrown);
    }
    session.write_stream(shell, file, text, Manner::Overwrite)
}

fn tee(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let items = bound.input_or("inputobject");
    let status = match bound.text("variable") {
        Some(name) => {
            session.set_variable(shell, &name, Value::collected(items.clone()))?;
            Status::Success
        }
        None => out_file(session, shell, bound, &as_lines(&items))?,
    };
    session.output(shell, items.into());
    Ok(status)
}

impl Session {
    /// Writes as `>` and `Out-File` do, which empty the file before the pipeline has read anything.
    /// A file that can't be opened ends the statement.
    pub(in crate::powershell) fn write_stream(
        &mut self,
        shell: &mut Shell,
        file: &Value,
        text: &str,
        manner: Manner,
    ) -> Outcome<Status> {
        let name = self.word(shell, file);
        let found = match file {
            Value::File(path) => vec![path.clone()],
            _ => shell.matching(&name, Wildcards::PowerShell),
        };
        // Wildcards must match one file that is there.
        let ([only], false) = (found.as_slice(), name.is_empty()) else {
            return Err(Thrown);
        };
        let path = shell.resolve(only, true);
        let is_emptied_first = manner == Manner::Overwrite && self.streamed.contains(&path);
        let text = if is_emptied_first { "" } else { text };
        let outer = shell.pipeline_start.replace(self.stream_start);
        let is_written = shell.write_file(&path, text, manner);
        shell.pipeline_start = outer;
        is_written.then_some(Status::Success).ok_or(Thrown)
    }
}
