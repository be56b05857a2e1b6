//! Cmdlets that change the session, or run other code.

use super::Cmdlet;
use super::targets::in_other_provider;
use crate::holes::Origin;
use crate::overlay::Entry;
use crate::powershell::binding::{Argument, Bound};
use crate::powershell::exact::{derived, unknown_scalar};
use crate::powershell::expressions::type_name;
use crate::powershell::functions::Scoping;
use crate::powershell::value::{Value, as_lines};
use crate::powershell::{Outcome, Session, Thrown};
use crate::programs::windows::paths::has_extension;
use crate::programs::windows::wildcards::Wildcards;
use crate::remote::RemoteTarget;
use crate::scope::Status;
use crate::shell::Shell;

const LOCATION: &str = "path=0 literalpath|pspath|lp= passthru stackname=";

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::reading(
        &["Set-Location", "sl", "cd", "chdir"],
        LOCATION,
        set_location,
    ),
    Cmdlet::reading(
        &["Push-Location", "pushd"],
        LOCATION,
        |session, shell, bound| {
            let here = shell.scope.cwd.clone();
            let status = match bound.has("path") || bound.has("literalpath") {
                true => set_location(session, shell, bound)?,
                false => Status::Success,
            };
            shell.scope.pushed_folders.push(here);
            Ok(status)
        },
    ),
    Cmdlet::reading(
        &["Pop-Location", "popd"],
        "passthru stackname=",
        |_, shell, _| {
            if let Some(folder) = shell.scope.pushed_folders.pop() {
                shell.scope.cwd = folder;
            }
            Ok(Status::Success)
        },
    ),
    Cmdlet::reading(&["Get-Location", "gl", "pwd"], "", |session, shell, _| {
        session.output(shell, Value::File(shell.scope.cwd.to_path_buf()));
        Ok(Status::Success)
    }),
    Cmdlet::reading(
        &["Get-Command", "gcm"],
        "name=0 commandtype|type= module= all",
        |session, shell, bound| {
            let name = bound.text("name").unwrap_or_default();
            let location = shell.output_hole(Origin::Location(name), "", None);
            session.output(shell, Value::Text(location));
            Ok(Status::Either)
        },
    ),
    Cmdlet::reading(
        &[
            "Set-Variable",
            "sv",
            "set",
            "New-Variable",
            "nv",
            "Clear-Variable",
            "clv",
            "Remove-Variable",
            "rv",
        ],
        "name=0 value=1 scope= option= force",
        |session, shell, bound| {
            let value = Value::collected(bound.input_or("value"));
            for name in bound.list("name") {
                session.set_variable(shell, &name.text(), value.clone())?;
            }
            Ok(Status::Success)
        },
    ),
    Cmdlet::reading(
        &["Set-Alias", "sal", "New-Alias", "nal"],
        "name=0 value=1 scope= option= force",
        |session, _, bound| {
            let (name, value) = bound.text("name").zip(bound.text("value")).ok_or(Thrown)?;
            session.aliases.insert(name.to_lowercase(), value);
            Ok(Status::Success)
        },
    ),
    Cmdlet::reading(
        &["New-Object"],
        "typename|comobject=0 argumentlist|args=1 property=",
        new_object,
    ),
    Cmdlet::reading(&["New-TemporaryFile"], "", |session, shell, _| {
        let name = session.temporary_file(shell);
        let file = Value::File(shell.path(&name));
        session.output(shell, file);
        Ok(Status::Success)
    }),
    Cmdlet::reading(
        &["Invoke-Expression", "iex"],
        "command=0",
        |session, shell, bound| {
            session.run_text(shell, &as_lines(&bound.input_or("command")));
            Ok(shell.scope.status)
        },
    ),
    Cmdlet::reading(
        &[
            "Invoke-Command",
            "icm",
            "Start-Job",
            "sajb",
            "Start-ThreadJob",
        ],
        "scriptblock|filepath=0 argumentlist|args= computername|cn|hostname|session|vmname= name= credential= \
         workingdirectory= nonewscope",
        invoke_command,
    ),
    Cmdlet::reading(
        &["Import-Module", "ipmo"],
        "name=0 argumentlist|args= scope= prefix= force global",
        |session, shell, bound| {
            for module in bound.list("name") {
                let file = session.word(shell, &module);
                if has_extension(&file, "psm1") || has_extension(&file, "ps1") {
                    session.run_file(shell, &file, &[], None, Scoping::Callers);
                }
            }
            Ok(Status::Either)
        },
    ),
    Cmdlet::reading(
        &["Measure-Command"],
        "expression=0",
        |session, shell, bound| {
            if let Some(Value::Block(block)) = bound.get("expression") {
                session.capture(shell, |session, shell| {
                    session.call(shell, block, &[], None, Scoping::Callers)
                })?;
            }
            let time = unknown_scalar(shell);
            session.output(shell, time);
            Ok(Status::Success)
        },
    ),
    Cmdlet::reading(
        &["Start-Process", "saps", "start"],
        "filepath|path=0 argumentlist|args=1 workingdirectory= redirectstandardoutput|rso= \
         redirectstandarderror|rse= redirectstandardinput|rsi= verb= windowstyle= credential= environment= wait \
         nonewwindow|nnw passthru",
        start_process,
    ),
];

fn set_location(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let given = bound.get("literalpath").or(bound.get("path")).cloned();
    let given = given.or_else(|| bound.input.as_ref()?.last().cloned());
    let mut folder = match given {
        Some(value) if value.is_null() => return Ok(Status::Failure),
        Some(value) => session.word(shell, &value),
        None => "~".into(),
    };
    if folder == "-" {
        folder = shell.variable("OLDPWD").unwrap_or_else(|| ".".into());
    } else if in_other_provider(&folder).is_some() {
        folder = shell.unknown(&folder);
    } else if bound.has("path") && Wildcards::PowerShell.are_in(&folder) {
        match shell.matching(&folder, Wildcards::PowerShell).as_slice() {
            [only] => folder = crate::paths::to_text(only),
            _ => return Ok(Status::Failure),
        }
    }
    Ok(shell.change_folder(&folder))
}

fn new_object(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let class = type_name(&bound.text("typename").unwrap_or_default());
    let class = class
        .split('[')
        .next()
        .and_then(|name| name.rsplit('.').next());
    let object = match bound.get("property") {
        Some(fields) => fields.clone(),
        None => session.construct(
            shell,
            class.unwrap_or_default(),
            &bound.list("argumentlist"),
        )?,
    };
    // A new list is one object, though it has no items yet.
    session.output(shell, vec![object].into());
    Ok(Status::Success)
}

fn invoke_command(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let code = bound.get("scriptblock").ok_or(Thrown)?;
    let arguments: Vec<Argument> = bound
        .list("argumentlist")
        .into_iter()
        .map(Argument::Value)
        .collect();
    let mut run = |shell: &mut Shell| {
        _ = session.invoke(shell, code, &arguments, None, Scoping::Own);
        Status::Either
    };
    Ok(match bound.text("computername") {
        Some(name) => {
            let target = RemoteTarget {
                name: shell.display(&name),
                ..RemoteTarget::default()
            };
            shell.run_remotely(target, run)
        }
        None => run(shell),
    })
}

fn start_process(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let program = bound.get("filepath").ok_or(Thrown)?;
    shell.subshell(|shell| {
        if let Some(folder) = bound.text("workingdirectory") {
            shell.enter(&folder);
        }
        session.start_with_line(shell, program, &bound.list("argumentlist"));
    });
    for stream in ["redirectstandardoutput", "redirectstandarderror"] {
        bound
            .text(stream)
            .inspect(|file| shell.overwrite_argument(file));
    }
    if bound.has("passthru") {
        let process = derived(shell, &[]);
        session.output(shell, process);
    }
    Ok(Status::Either)
}

impl Session {
    pub(in crate::powershell) fn temporary_file(&mut self, shell: &mut Shell) -> String {
        let empty = Entry::File {
            text: String::new(),
            heir_of: None,
        };
        shell.make_temporary(None, empty)
    }
}
