//! Cmdlets that reach processes, disks, the registry, databases and clouds.

use super::Cmdlet;
use super::targets::{Target, in_other_provider};
use crate::powershell::Session;
use crate::powershell::binding::Bound;
use crate::powershell::exact::derived;
use crate::powershell::value::Value;
use crate::programs::windows::processes::{self, Selection};
use crate::programs::windows::system::delete_registry_key;
use crate::programs::{data, secrets};
use crate::scope::Status;
use crate::shell::Shell;

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::reading(
        &["Get-Process", "gps", "ps"],
        "name|processname=0 id|pid=",
        |session, shell, bound| {
            let mut selections = selections(session, shell, bound);
            if !bound.has("name") && !bound.has("id") && bound.input.is_none() {
                selections.push(Selection::Named("*".into()));
            }
            let items = selections.into_iter().map(Value::Processes);
            session.output(shell, items.collect::<Vec<_>>().into());
            Ok(Status::Either)
        },
    ),
    Cmdlet::reading(
        &["Get-CimInstance", "gcim", "Get-WmiObject", "gwmi"],
        "classname|class|query=0 filter=",
        |session, shell, bound| {
            let query = Value::from([bound.list("classname"), bound.list("filter")].concat());
            let query = query.text().to_lowercase();
            let found = match query.contains("win32_process") {
                true => Value::Processes(Selection::of_query(&query)),
                false => derived(shell, &[]),
            };
            session.output(shell, found);
            Ok(Status::Either)
        },
    ),
    Cmdlet::reading(
        &["Get-NetTCPConnection"],
        "localaddress=0 localport=1 state=",
        |session, shell, bound| {
            let ports = bound.list("localport");
            let ports = ports.iter().filter_map(|port| port.text().parse().ok());
            let items = ports.map(|port| Value::Processes(Selection::Listening(port)));
            session.output(shell, items.collect::<Vec<_>>().into());
            Ok(Status::Either)
        },
    ),
    Cmdlet::changing(
        &["Stop-Process", "spps", "kill"],
        "id|inputobject=0 name|processname= force passthru",
        |session, shell, bound| {
            for selection in selections(session, shell, bound) {
                processes::end(shell, &selection);
            }
            Ok(Status::Either)
        },
    ),
    Cmdlet::changing(
        &["Remove-ItemProperty", "rp", "Clear-ItemProperty", "clp"],
        "path|literalpath=0 name=1 force",
        |_, shell, bound| {
            if let Some(Target::Registry(key)) =
                bound.text("path").and_then(|it| in_other_provider(&it))
            {
                delete_registry_key(shell, &key, bound.text("name").as_deref());
            }
            Ok(Status::Either)
        },
    ),
    Cmdlet::changing(
        &[
            "Format-Volume",
            "Clear-Disk",
            "Initialize-Disk",
            "Remove-Partition",
        ],
        "any=*",
        |_, shell, _| {
            shell.wreck("erase a disk or its partitions");
            Ok(Status::Either)
        },
    ),
    Cmdlet::changing(
        &["Stop-Computer", "Restart-Computer"],
        "any=*",
        |_, shell, _| Ok(shell.run_child(&["reboot".into()])),
    ),
    Cmdlet::changing(&["Clear-RecycleBin"], "any=*", |_, shell, _| {
        let instead = "Leave the Recycle Bin to the user.";
        shell.destroy_data(
            "empty the Recycle Bin, with the only copies of what is in it",
            instead,
        );
        Ok(Status::Either)
    }),
    Cmdlet::changing(
        &[
            "Remove-AzResourceGroup",
            "Remove-AzStorageAccount",
            "Remove-AzStorageContainer",
            "Remove-AzSqlDatabase",
            "Remove-AzSqlServer",
            "Remove-AzCosmosDBAccount",
            "Remove-AzKeyVault",
            "Remove-AzDisk",
            "Remove-AzVM",
            "Remove-S3Bucket",
            "Remove-RDSDBInstance",
            "Remove-DDBTable",
            "Remove-EC2Volume",
            "Remove-CFNStack",
            "Remove-DbaDatabase",
            "Remove-VM",
            "Remove-VMSnapshot",
        ],
        "any=* name|bucketname|tablename|databasename=",
        |_, shell, bound| {
            let name = bound
                .text("name")
                .or(bound.text("any"))
                .unwrap_or_else(|| "a resource".into());
            shell.destroy_data(
                &format!("delete {name} with the data that it holds"),
                "Export the data first.",
            );
            Ok(Status::Either)
        },
    ),
    Cmdlet::reading(
        &["Get-Secret", "Get-AzKeyVaultSecret"],
        "any=* asplaintext",
        |session, shell, bound| {
            let secret = if bound.has("asplaintext") {
                Value::Text(secrets::stored_secret(shell))
            } else {
                derived(shell, &[])
            };
            session.output(shell, secret);
            Ok(Status::Either)
        },
    ),
    Cmdlet::reading(
        &["Invoke-Sqlcmd"],
        "query=0 inputfile= serverinstance= database=",
        |_, shell, bound| {
            let file = bound
                .text("inputfile")
                .map(|file| shell.read_argument(&file));
            data::run_sql(shell, &bound.text("query").or(file).unwrap_or_default());
            Ok(Status::Either)
        },
    ),
];

/// An id that isn't known is that of a program which the agent started.
fn selections(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Vec<Selection> {
    let mut selections = Vec::new();
    for name in bound.list("name") {
        selections.push(Selection::Named(session.word(shell, &name)));
    }
    for item in Value::from(bound.input_or("id")).flattened() {
        match item.certain() {
            Value::Processes(selection) => selections.push(selection.clone()),
            id => selections.extend(id.text().parse().ok().map(Selection::Id)),
        }
    }
    selections
}
