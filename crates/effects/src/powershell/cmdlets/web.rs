//! Cmdlets that download and upload.

use gateward_model::Manner;

use super::Cmdlet;
use crate::holes::Origin;
use crate::powershell::binding::Bound;
use crate::powershell::value::{Value, as_lines};
use crate::powershell::{Outcome, Session, Thrown};
use crate::programs::data;
use crate::scope::Status;
use crate::shell::Shell;

pub const CMDLETS: &[Cmdlet] = &[Cmdlet::reading(
    &[
        "Invoke-WebRequest",
        "iwr",
        "Invoke-RestMethod",
        "irm",
        "Start-BitsTransfer",
    ],
    "uri|source=0 method|custommethod= body= form= infile= outfile|destination= headers= contenttype= timeoutsec= \
     useragent= credential= websession= sessionvariable= maximumredirection= proxy= token= authentication= \
     usebasicparsing passthru",
    request,
)];

fn request(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let address = session.word(shell, bound.get("uri").ok_or(Thrown)?);
    let body = as_lines(&bound.input_or("body"));
    shell.upload(&body);
    let mut files = bound.list("infile");
    if let Some(Value::Table(fields)) = bound.get("form") {
        let values = fields.iter().map(|(_, value)| value.certain().clone());
        files.extend(values.filter(|value| matches!(value, Value::File(_))));
        shell.upload(&Value::Table(fields.clone()).text());
    }
    for file in files {
        shell.upload_argument(&file.text());
    }
    let method = bound.text("method").unwrap_or_else(|| "GET".into());
    data::request(shell, &method, &address, &body);
    let content = shell.output_hole(Origin::Download(shell.display(&address)), "", None);
    match bound.get("outfile") {
        Some(file) => {
            let file = session.word(shell, file);
            let path = shell.path(&file);
            shell.write(&path, &content, Manner::Overwrite);
        }
        None => session.output(shell, Value::Text(content)),
    }
    Ok(Status::Either)
}
