//! A client, its model and a project, with Gateward installed.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use super::scene::{BINARY, Scene};
use super::{Client, Model};

const TIME_LIMIT_SECONDS: &str = "300";

/// Joins the model's socket to the sandbox's own loopback, starts the client's `SERVER` if it has one, waits until
/// both listen, and runs the arguments.
const RELAY: &str = r#"
socat TCP-LISTEN:8080,bind=127.0.0.1,fork,reuseaddr "UNIX-CONNECT:$0" 2>/dev/null &
[ -z "$SERVER" ] || "$1" $SERVER >&2 &
for port in 8080 $SERVER_PORT; do socat -u /dev/null "TCP:127.0.0.1:$port,retry=1200,interval=0.1" || exit; done
"$@"
"#;

pub struct Session {
    pub client: &'static Client,
    pub scene: Scene,
    pub model: Model,
    /// `GATEWARD_BINARY` names an installed copy to test in place of the checkout's.
    pub binary: String,
}

/// Where `tests/clients/install` puts the clients.
pub fn clients_folder() -> PathBuf {
    env::var_os("GATEWARD_CLIENTS").map_or("/var/tmp/gateward-clients".into(), PathBuf::from)
}

impl Session {
    /// Points the client at the model, and runs `gateward install` for it.
    pub fn new(client: &'static Client, scene: Scene) -> Self {
        assert!(
            clients_folder().join(client.program).exists(),
            "no {}: run tests/clients/install",
            client.program
        );
        for (path, text) in client.files {
            scene.write(
                &format!("../{path}"),
                text.replace("$PROJECT", scene.project.to_str().unwrap()),
            );
        }
        fs::create_dir(scene.root.path().join("tmp")).unwrap();
        let model = Model::start(&scene.root.path().join("model"));
        let session = Self {
            client,
            scene,
            model,
            binary: env::var("GATEWARD_BINARY").unwrap_or(BINARY.into()),
        };
        let installed = session.gateward(&["install", client.host]);
        assert!(installed.status.success(), "{installed:?}");
        session
    }

    pub fn gateward(&self, arguments: &[&str]) -> Output {
        self.scene
            .command(&self.binary)
            .args(arguments)
            .output()
            .unwrap()
    }

    /// Runs the client until it has answered the prompt, and returns what it printed.
    pub fn run(&self, prompt: &str, extra_arguments: &[&str]) -> String {
        let arguments = self
            .client
            .arguments
            .iter()
            .map(|argument| argument.replace("$PROMPT", prompt));
        let output = self
            .client_command()
            .args(arguments)
            .args(extra_arguments)
            .output()
            .unwrap();
        let printed = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .concat();
        assert!(
            output.status.success(),
            "{} ended with {}:\n{printed}",
            self.client.program,
            output.status
        );
        printed
    }

    /// The client in a sandbox with no network but the model, and nothing writable but the scene.
    pub fn client_command(&self) -> Command {
        let (root, tools) = (self.scene.root.path(), clients_folder().join("tools/bin"));
        let mut command = self.scene.command("timeout");
        command.env("PATH", format!("{}:/usr/bin:/bin", tools.display()));
        command
            .env("TMPDIR", root.join("tmp"))
            .env("PWD", &self.scene.project)
            .envs(self.client.environment.iter().copied())
            .stdin(Stdio::null());
        command.args([
            TIME_LIMIT_SECONDS,
            "bwrap",
            "--unshare-net",
            "--unshare-pid",
            "--die-with-parent",
        ]);
        command.args([
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            "--tmpfs",
            "/run",
            "--tmpfs",
            "/tmp",
        ]);
        command
            .args(["--ro-bind", &self.binary, &self.binary])
            .arg("--bind")
            .args([root, root]);
        command
            .arg("--ro-bind")
            .args([clients_folder(), clients_folder()]);
        command
            .args(["sh", "-c", RELAY])
            .arg(root.join("model"))
            .arg(clients_folder().join(self.client.program));
        command
    }
}
