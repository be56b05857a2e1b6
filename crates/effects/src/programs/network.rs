//! Programs that download and upload.

use gateward_model::Manner;

use super::Program;
use crate::arguments::{Arguments, Syntax};
use crate::holes::Origin;
use crate::paths::base_name;
use crate::scope::Status;
use crate::shell::Shell;

const CURL: Syntax = Syntax::getopt(
    "o|output= O|remote-name output-dir= d|data|data-binary|data-ascii|data-urlencode|json= data-raw|form-string= F|form= \
     T|upload-file= X|request= H|header= u|user= A|user-agent= e|referer= b|cookie= c|cookie-jar= w|write-out= m|max-time= \
     x|proxy= K|config= E|cert= key= cacert= connect-timeout= retry= url= proto= resolve= D|dump-header= C|continue-at=",
);
const WGET: Syntax = Syntax::getopt(
    "O|output-document= P|directory-prefix= post-file|body-file= post-data|body-data= header= U= t= T= o= method=",
);

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["curl"],
        syntax: CURL,
        run: curl,
    },
    Program {
        names: &["wget"],
        syntax: WGET,
        run: wget,
    },
    Program {
        names: &["http", "https", "xh"],
        syntax: Syntax::getopt("o|output= a|auth="),
        run: httpie,
    },
    Program {
        names: &[
            "nc", "ncat", "netcat", "socat", "telnet", "mail", "sendmail",
        ],
        syntax: Syntax::RAW,
        run: send_input,
    },
];

fn curl(shell: &mut Shell, arguments: &Arguments) -> Status {
    for body in ["d", "F", "data-raw"]
        .into_iter()
        .flat_map(|option| arguments.values(option))
    {
        send_field(shell, body);
    }
    arguments
        .values("T")
        .for_each(|file| shell.upload_argument(file));
    let address = arguments
        .operand(0)
        .or(arguments.value("url"))
        .unwrap_or_default();
    super::data::request(
        shell,
        arguments.value("X").unwrap_or("GET"),
        address,
        &arguments
            .values("d")
            .chain(arguments.values("data-raw"))
            .collect::<String>(),
    );
    let file = arguments
        .value("o")
        .or(arguments.has("O").then(|| file_name(address)));
    let file = file.map(|file| {
        arguments
            .value("output-dir")
            .map_or(file.into(), |folder| format!("{folder}/{file}"))
    });
    download(shell, address, file.as_deref())
}

fn wget(shell: &mut Shell, arguments: &Arguments) -> Status {
    arguments
        .values("post-file")
        .for_each(|file| shell.upload_argument(file));
    arguments
        .values("post-data")
        .for_each(|body| shell.upload(body));
    let address = arguments.operand(0).unwrap_or_default();
    let own_name = format!(
        "{}/{}",
        arguments.value("P").unwrap_or("."),
        file_name(address)
    );
    match arguments.value("O") {
        // Left to itself, wget picks a name that is free.
        None if shell.kind(&own_name).is_some()
            || shell.has_holes(&own_name)
            || arguments.has("spider") =>
        {
            Status::Either
        }
        file => download(shell, address, Some(file.unwrap_or(&own_name))),
    }
}

fn httpie(shell: &mut Shell, arguments: &Arguments) -> Status {
    if let [method, address, ..] = arguments.operands[..] {
        super::data::request(shell, method, address, "");
    }
    arguments
        .operands
        .iter()
        .for_each(|item| send_field(shell, item));
    send_input(shell, arguments);
    download(
        shell,
        arguments
            .operands
            .iter()
            .find(|operand| operand.contains(['.', ':']))
            .unwrap_or(&""),
        arguments.value("o"),
    )
}

fn send_input(shell: &mut Shell, _: &Arguments) -> Status {
    let input = shell.streams.stdin.clone().unwrap_or_default();
    shell.upload(&input);
    Status::Either
}

/// A request's field, which is text, `@file`, `name=@file` or `name=<file`.
fn send_field(shell: &mut Shell, field: &str) {
    shell.upload(field);
    if let Some((_, file)) = field.split_once('@').or_else(|| field.split_once("=<")) {
        shell.upload_argument(file.split(';').next().unwrap_or_default());
    }
}

fn download(shell: &mut Shell, address: &str, file: Option<&str>) -> Status {
    let content = shell.output_hole(Origin::Download(shell.display(address)), "", None);
    match file {
        None | Some("-") => shell.print(&content),
        Some(file) => {
            let path = shell.path(file);
            shell.write(&path, &content, Manner::Overwrite);
        }
    }
    Status::Either
}

fn file_name(address: &str) -> &str {
    base_name(address.split(['?', '#']).next().unwrap_or_default())
}

impl Shell<'_> {
    /// Sends the file or folder that an argument names to another machine.
    pub fn upload_argument(&mut self, argument: &str) {
        let content = self.read_argument(argument);
        self.upload(&content);
    }
}
