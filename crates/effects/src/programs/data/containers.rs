//! Docker, Podman and Compose. Containers and images can be made again; volumes can't.

use std::path::PathBuf;

use super::storage::download;
use super::table::Act::{Destroys, Overwrites, Spares, Then};
use super::table::{self, Row, owned, tool};
use crate::arguments::{Arguments, Syntax};
use crate::programs::Program;
use crate::remote::RemoteTarget;
use crate::scope::Status;
use crate::shell::Shell;

const KEEP_VOLUMES: &str = "Leave the volumes out, or copy their data elsewhere first.";
const DOCKER: Syntax = Syntax::leading(
    "H|host= c|context= config= l|log-level= tlscacert= tlscert= tlskey= connection= url= n|namespace=",
);
const COMPOSE: Syntax = Syntax::leading(
    "f|file= p|project-name= profile= env-file= project-directory= ansi= progress= parallel=",
);
const START: Syntax = Syntax::leading(
    "v|volume= mount= e|env= env-file= w|workdir= u|user= name= network|net= p|publish= entrypoint= platform= l|label= \
     h|hostname= m|memory= cpus= gpus= add-host= cap-add= cap-drop= device= dns= expose= group-add= ipc= pid= link= \
     log-driver= log-opt= pull= restart= runtime= security-opt= shm-size= tmpfs= ulimit= userns= volumes-from= index= \
     health-cmd= health-interval= health-retries= health-timeout= pids-limit= memory-swap= stop-timeout= sysctl= a|attach= \
     cidfile= cpuset-cpus= network-alias= ip= detach-keys= cgroupns= pod= env-from-file= label-file= \
     annotation= c|cpu-shares= cpu-quota= cpu-period= dns-search= mac-address= memory-reservation= stop-signal= \
     storage-opt= health-start-period= volume-driver= uts= rm init",
);

const DOCKER_ROWS: &[Row] = &[
    (
        "volume rm|remove",
        Destroys("delete the volume {} with its data"),
    ),
    (
        "volume prune",
        Destroys("delete the unused volumes of every project on this machine"),
    ),
    (
        "system prune +volumes",
        Destroys("delete the unused volumes of every project on this machine"),
    ),
    (
        "system|machine reset",
        Destroys("delete every container and volume on this machine"),
    ),
    (
        "machine rm",
        Destroys("delete the virtual machine {} with its volumes"),
    ),
    (
        "rm|remove +v|volumes",
        Destroys("delete the anonymous volumes of {} with their data"),
    ),
    (
        "kube|play down|kube +force",
        Destroys("delete the pods' volumes with their data"),
    ),
    ("save|export @o", Overwrites),
    ("cp", Then(copy_out)),
];
const COMPOSE_ROWS: &[Row] = &[
    ("+p=test|e2e|ci|*-test|*_test|test-*|test_*|*-e2e", Spares),
    (
        "down +v|volumes|volume",
        Destroys("delete the project's volumes with their data"),
    ),
    (
        "rm +v|volumes",
        Destroys("delete the services' anonymous volumes with their data"),
    ),
    ("cp", Then(copy_out)),
];

pub const PROGRAMS: &[Program] = &[
    tool!(
        ["wsl", "wsl.exe"],
        Syntax::leading("unregister="),
        "Save it with wsl --export first, and let the user run it.",
        [(
            "@unregister",
            Destroys("delete the distribution {} with all its files")
        )]
    ),
    Program {
        names: &["docker", "podman", "nerdctl", "finch"],
        syntax: DOCKER,
        run: docker,
    },
    Program {
        names: &["docker-compose", "podman-compose"],
        syntax: COMPOSE,
        run: compose,
    },
    tool!(
        [
            "colima",
            "limactl",
            "multipass",
            "vagrant",
            "orb",
            "orbctl",
            "incus",
            "lxc"
        ],
        Syntax::gnu(""),
        "Stop it instead.",
        [(
            "delete|del|rm|remove|destroy|factory-reset|purge",
            Destroys("delete the virtual machine {} with its disk")
        ),]
    ),
];

fn docker(shell: &mut Shell, arguments: &Arguments) -> Status {
    let start = usize::from(arguments.operand(0) == Some("container"));
    match arguments.operand(start) {
        Some("compose") => Program {
            names: &[],
            syntax: COMPOSE,
            run: compose,
        }
        .simulate(shell, "docker", &arguments.rest(1)),
        Some(verb @ ("exec" | "run")) => {
            start_in_container(shell, &arguments.rest(start + 1), verb == "run")
        }
        _ => {
            let words = arguments.rest(start);
            let rows = Program {
                names: &[],
                syntax: Syntax::gnu("o|output= filter="),
                run: |shell, inner| table::simulate(shell, inner, KEEP_VOLUMES, DOCKER_ROWS),
            };
            rows.simulate(shell, arguments.program, &words)
        }
    }
}

fn compose(shell: &mut Shell, arguments: &Arguments) -> Status {
    if matches!(arguments.operand(0), Some("exec" | "run")) {
        // Even a new container of a service has that service's volumes.
        return start_in_container(shell, &arguments.rest(1), false);
    }
    let project = arguments.value("p").map(|name| format!("-p{name}"));
    let dry_run = arguments.has("dry-run").then(|| "--dry-run".to_owned());
    let words: Vec<String> = arguments
        .rest(0)
        .into_iter()
        .chain(project)
        .chain(dry_run)
        .collect();
    let inner = Syntax::gnu("p= t|timeout= rmi=").parse(arguments.program, &words);
    if inner.has("help") {
        Status::Either
    } else {
        table::simulate(shell, &inner, KEEP_VOLUMES, COMPOSE_ROWS)
    }
}

fn start_in_container(shell: &mut Shell, words: &[String], is_new: bool) -> Status {
    shell.with_each_reading(START, "docker", words, |shell, arguments| {
        start(shell, arguments, is_new)
    })
}

fn start(shell: &mut Shell, arguments: &Arguments, is_new: bool) -> Status {
    let Some((container, command)) = arguments.operands.split_first() else {
        return Status::Either;
    };
    let volumes = arguments
        .values("v")
        .filter_map(short_mount)
        .chain(arguments.values("mount").filter_map(long_mount));
    let place = RemoteTarget {
        name: format!("the container {}", shell.display(container)),
        folder: arguments.value("w").map(String::from),
        mounts: volumes
            .map(|(source, target)| (target.into(), local_folder(shell, source)))
            .collect(),
        is_throwaway: is_new && !arguments.has("volumes-from"),
    };
    let command: Vec<&str> = arguments
        .value("entrypoint")
        .into_iter()
        .chain(command.iter().copied())
        .collect();
    run_inside(
        shell,
        place,
        &command,
        &arguments.values("e").collect::<Vec<_>>(),
    )
}

/// Simulates a command in a container, with these `NAME=value` settings.
pub fn run_inside(
    shell: &mut Shell,
    place: RemoteTarget,
    command: &[&str],
    settings: &[&str],
) -> Status {
    // Files here can't be read from there, so what depends on them is worked out first.
    let command: Vec<String> = owned(command)
        .iter()
        .map(|word| shell.unfold(word))
        .collect();
    let input = shell.streams.stdin.clone().map(|input| {
        shell.with_effort(crate::holes::Effort::NoListings, |shell| {
            shell.unfold(&input)
        })
    });
    shell.run_remotely(place, |shell| {
        settings
            .iter()
            .filter_map(|setting| setting.split_once('='))
            .for_each(|(name, value)| shell.export(name, value));
        shell.with_stdin(input, |shell| shell.run_program(&command))
    })
}

/// The source and target of `SOURCE:TARGET[:OPTIONS]`, if it can be written to.
fn short_mount(mount: &str) -> Option<(&str, &str)> {
    let mut parts = mount.split(':');
    let (source, target) = (parts.next()?, parts.next()?);
    parts
        .flat_map(|options| options.split(','))
        .all(|option| option != "ro")
        .then_some((source, target))
}

fn long_mount(mount: &str) -> Option<(&str, &str)> {
    let field = |names: &str| {
        mount
            .split(',')
            .filter_map(|field| field.split_once('='))
            .find(|(name, _)| table::is_among(names, name))
    };
    let is_writable = !mount
        .split(',')
        .any(|field| table::is_among("ro|readonly|ro=true|readonly=true", field));
    is_writable.then_some((field("src|source")?.1, field("dst|destination|target")?.1))
}

/// `None` for a named volume.
fn local_folder(shell: &mut Shell, source: &str) -> Option<PathBuf> {
    let source = shell.reveal(source);
    (source.starts_with(['/', '.']) || shell.has_holes(&source)).then(|| shell.path(&source))
}

pub fn copy_out(shell: &mut Shell, _: &Arguments, paths: &[&str]) {
    if let [from, to] = paths
        && let Some((_, path)) = from.split_once(':')
    {
        download(shell, path, to);
    }
}
