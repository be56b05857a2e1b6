//! Cmdlets that filter, pick and format what comes down a pipeline.

use std::cmp::Ordering;

use super::Cmdlet;
use crate::powershell::binding::Bound;
use crate::powershell::exact::{derived, unknown_scalar};
use crate::powershell::patterns::Case;
use crate::powershell::value::{Value, as_lines};
use crate::powershell::{Outcome, Session};
use crate::scope::Status;
use crate::shell::Shell;

const COMPARISONS: &str = "property|filterscript=0 value=1 inputobject= not eq ne gt ge lt le like notlike match \
    notmatch contains notcontains in notin is isnot ceq cne clike cnotlike cmatch cnotmatch";

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::reading(
        &["Select-Object", "select"],
        "property=0 excludeproperty= expandproperty= first= last= skip= skiplast= index= unique wait inputobject=",
        select,
    ),
    Cmdlet::reading(
        &["Write-Output", "write", "echo"],
        "inputobject=* noenumerate",
        |session, shell, bound| {
            session.output(shell, bound.input_or("inputobject").into());
            Ok(Status::Success)
        },
    ),
    Cmdlet::reading(
        &[
            "Write-Host",
            "Out-Host",
            "oh",
            "Out-Default",
            "Write-Warning",
            "Write-Information",
            "Write-Verbose",
            "Write-Debug",
        ],
        "object|message=* foregroundcolor= backgroundcolor= separator= nonewline",
        |_, shell, bound| {
            shell.print(&as_lines(&bound.input_or("object")));
            Ok(Status::Success)
        },
    ),
    Cmdlet::reading(
        &["Write-Error"],
        "message=* category= errorid= exception=",
        |_, shell, bound| {
            shell.print(&as_lines(&bound.input_or("message")));
            Ok(Status::Failure)
        },
    ),
    Cmdlet::reading(&["Where-Object", "where", "?"], COMPARISONS, where_object),
    Cmdlet::reading(
        &["ForEach-Object", "foreach", "%"],
        "process|membername|parallel=* begin= end= throttlelimit= inputobject= argumentlist|args=",
        for_each_object,
    ),
    Cmdlet::reading(
        &["Sort-Object", "sort", "Get-Unique", "gu"],
        "property=0 descending unique casesensitive top= bottom= inputobject=",
        sort,
    ),
    Cmdlet::reading(
        &[
            "Format-Table",
            "ft",
            "Format-List",
            "fl",
            "Format-Wide",
            "fw",
        ],
        "property=0 autosize wrap hidetableheaders groupby= force inputobject=",
        select,
    ),
    Cmdlet::reading(
        &["Out-String"],
        "stream width= nonewline inputobject=",
        |session, shell, bound| {
            let text = as_lines(&bound.input_or("inputobject"));
            let value = if bound.has("stream") {
                Value::Lines(text)
            } else {
                Value::Text(text)
            };
            session.output(shell, value);
            Ok(Status::Success)
        },
    ),
    Cmdlet::reading(
        &[
            "ConvertFrom-Json",
            "ConvertTo-Json",
            "ConvertFrom-Csv",
            "ConvertTo-Csv",
            "ConvertFrom-StringData",
            "ConvertTo-Html",
            "Group-Object",
            "group",
            "Compare-Object",
            "compare",
            "Join-String",
        ],
        "inputobject|stringdata|referenceobject=0 differenceobject=1 depth= property= delimiter=",
        |session, shell, bound| {
            let sources = [
                bound.input_or("inputobject"),
                bound.list("differenceobject"),
            ]
            .concat();
            if !sources.is_empty() {
                let converted = derived(shell, &[&sources.into()]);
                session.output(shell, converted);
            }
            Ok(Status::Either)
        },
    ),
    Cmdlet::reading(
        &[
            "Measure-Object",
            "measure",
            "Get-Date",
            "Get-Random",
            "New-Guid",
            "New-TimeSpan",
            "Get-FileHash",
            "Get-Member",
            "gm",
            "Test-Json",
        ],
        "",
        |session, shell, _| {
            let measure = unknown_scalar(shell);
            session.output(shell, measure);
            Ok(Status::Success)
        },
    ),
    Cmdlet::reading(
        &[
            "Out-Null",
            "Start-Sleep",
            "sleep",
            "Clear-Host",
            "cls",
            "clear",
            "Write-Progress",
            "Set-StrictMode",
            "Add-Type",
            "Set-Clipboard",
        ],
        "",
        |_, _, _| Ok(Status::Success),
    ),
];

fn where_object(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let is_operator =
        |name: &&String| !["property", "value", "inputobject"].contains(&name.as_str());
    let operator = bound.named.iter().map(|(name, _)| name).find(is_operator);
    let items = bound.input_or("inputobject");
    let kept = session.filter(shell, items, |session, shell, item| {
        let property = match bound.get("property")? {
            Value::Block(test) => return session.passes(shell, test, item),
            name => session.property(shell, item.certain(), &name.text().to_lowercase()),
        };
        let outcome = match (operator, bound.get("value")) {
            (Some(name), Some(value)) => {
                session.binary(shell, &format!("-{name}"), property, value.clone())
            }
            _ if bound.has("not") => session.unary(shell, "-not", property),
            _ => Ok(property),
        };
        session.truth(shell, &outcome.ok()?)
    });
    session.output(shell, kept.into());
    Ok(Status::Success)
}

fn for_each_object(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let items = bound.input_or("inputobject");
    let mut given = bound.list("process");
    if let Some(Value::Text(member)) = given.first() {
        let name = member.to_lowercase();
        let arguments = [&given[1..], &bound.list("argumentlist")].concat();
        for item in session.rounds_for(shell, items) {
            let value = match arguments.is_empty() && !is_method(&name) {
                true => session.property(shell, &item, &name),
                false => item.as_sure(session.method(shell, &item, &name, &arguments)?),
            };
            session.output(shell, value);
        }
        return Ok(Status::Success);
    }
    // Of two or three blocks, the first begins and the third ends.
    let end = bound
        .get("end")
        .cloned()
        .or_else(|| (given.len() > 2).then(|| given.remove(2)));
    let begin = bound
        .get("begin")
        .cloned()
        .or_else(|| (given.len() > 1).then(|| given.remove(0)));
    if let Some(Value::Block(begin)) = begin {
        session.run_block(shell, &begin);
    }
    if let Some(Value::Block(process)) = given.first() {
        session.run_for_items(shell, process, items);
    }
    if let Some(Value::Block(end)) = end {
        session.run_block(shell, &end);
    }
    Ok(Status::Success)
}

fn is_method(name: &str) -> bool {
    name.starts_with("to") || name.starts_with("trim") || matches!(name, "delete" | "kill")
}

fn select(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let mut items = bound.input_or("inputobject");
    if ["first", "last", "skip"].iter().any(|name| bound.has(name)) {
        items = session.slice(
            shell,
            items,
            bound.get("skip"),
            bound.get("first"),
            bound.get("last"),
        );
    }
    if bound.has("index") || bound.has("skiplast") {
        items = session
            .split(shell, items)
            .into_iter()
            .map(Value::maybe)
            .collect();
    }
    let properties = bound.list("property");
    if let Some(name) = bound.text("expandproperty") {
        let values = session.property(shell, &items.into(), &name.to_lowercase());
        items = values.into_elements();
    } else if !properties.is_empty() && !properties.iter().any(|it| it.text().contains('*')) {
        let rows = session.rounds_for(shell, items);
        let project =
            |row: &Value| row.as_sure(projected(session, shell, row.certain(), &properties));
        items = rows.iter().map(project).collect();
    }
    session.output(shell, items.into());
    Ok(Status::Success)
}

/// An object with only these properties, each a name or a table with a name and an expression.
fn projected(session: &mut Session, shell: &mut Shell, row: &Value, properties: &[Value]) -> Value {
    let mut fields = Vec::new();
    for property in properties {
        let part = |names: &[&str]| names.iter().find_map(|name| property.field(name));
        let name = part(&["name", "n", "label", "l"])
            .unwrap_or(property)
            .text();
        let value = match part(&["expression", "e"]).unwrap_or(property) {
            Value::Block(block) => session.apply(shell, block, row),
            source => session.property(shell, row, &source.text().to_lowercase()),
        };
        fields.push((name, value));
    }
    Value::Table(fields.into())
}

/// Where the order can't be worked out, any item may be in any place.
fn sort(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let items = bound.input_or("inputobject");
    let mut keyed = Vec::new();
    for item in session.items_for_test(shell, items) {
        let key = match bound.get("property") {
            Some(Value::Block(block)) => session.apply(shell, block, &item),
            Some(Value::Text(name)) => {
                session.property(shell, item.certain(), &name.to_lowercase())
            }
            Some(_) => unknown_scalar(shell),
            None => item.certain().clone(),
        };
        let is_known = session.order(shell, &key, &key, Case::Ignored).is_some();
        let number = if let Value::Number(number) = key {
            number
        } else {
            0.0
        };
        let key = is_known.then(|| (number, key.text().to_lowercase()));
        keyed.push((key, item));
    }
    let is_known = keyed.iter().all(|(key, _)| key.is_some());
    if is_known {
        keyed.sort_by(|(one, _), (other, _)| one.partial_cmp(other).unwrap_or(Ordering::Equal));
    }
    if bound.has("descending") {
        keyed.reverse();
    }
    if is_known && bound.has("unique") {
        keyed.dedup_by(|(one, _), (other, _)| one == other);
    }
    let is_sure = (is_known || keyed.len() == 1) && !bound.has("top") && !bound.has("bottom");
    for (_, item) in keyed {
        session.output(shell, if is_sure { item } else { item.maybe() });
    }
    Ok(Status::Success)
}

impl Session {
    /// The items that `-Skip`, `-First` and `-Last` leave.
    pub(in crate::powershell) fn slice(
        &mut self,
        shell: &mut Shell,
        items: Vec<Value>,
        skip: Option<&Value>,
        first: Option<&Value>,
        last: Option<&Value>,
    ) -> Vec<Value> {
        let mut items = self.split(shell, items);
        let mut count = |given: Option<&Value>, default: usize| match given {
            Some(value) => self.number(shell, value).map(|count| count as usize),
            None => Some(default),
        };
        let counts = (
            count(skip, 0),
            count(first, usize::MAX),
            count(last, usize::MAX),
        );
        // Whichever of the unsure items are there, nothing after that many sure ones is among the first.
        if let (Some(0), Some(first), _) = counts {
            let mut sure = (0..items.len()).filter(|&at| !items[at].is_maybe());
            if let Some(last_kept) = sure.nth(first.saturating_sub(1)) {
                items.truncate(last_kept + 1);
            }
        }
        let ((Some(skip), Some(first), Some(last)), false) =
            (counts, items.iter().any(Value::is_maybe))
        else {
            return items.into_iter().map(Value::maybe).collect();
        };
        items.drain(..skip.min(items.len()));
        items.truncate(first);
        items.split_off(items.len().saturating_sub(last))
    }
}
