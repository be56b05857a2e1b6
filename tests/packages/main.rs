//! The packages, made from one binary and installed outside the checkout. `GATEWARD_BINARY` names a release build to
//! wrap, whose size is then checked too. Run `tests/clients/install`, then `cargo test --test packages -- --ignored`.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

#[path = "../clients/harness/mod.rs"]
mod harness;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use harness::scene::{BINARY, Scene};
use harness::{Session, clients, clients_folder};
use serde_json::Value;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAX_BYTES: u64 = 12_000_000;

#[test]
#[ignore = "needs the clients from tests/clients/install"]
fn each_package_installs_a_native_hook_that_stops_claude_code() {
    let packages = tempfile::tempdir().unwrap();
    package(packages.path());
    let tarballs = r#"--offline --no-audit --no-fund "$PACKAGES"/*.tgz"#;
    // Each leaves the command at ~/bin/gateward. The second line is what may happen to the package later.
    let ways = [
        (format!("npm install --global --prefix ~ {tarballs}"), format!("npm install --global --force --prefix ~ {tarballs}")),
        (
            format!("npm install --prefix ~/.npm/_npx/1f {tarballs} && mkdir ~/bin && ln -s ~/.npm/_npx/1f/node_modules/.bin/gateward ~/bin"),
            "rm -r ~/.npm".into(),
        ),
        (
            r#"python -m venv --without-pip ~/venv && pip --python ~/venv/bin/python install --no-index "$PACKAGES"/*.whl && ln -s venv/bin ~/bin"#.into(),
            "rm -r ~/venv".into(),
        ),
        (r#"GATEWARD_INSTALL_DIR=~/bin sh "$PACKAGES/install.sh""#.into(), r#"GATEWARD_INSTALL_DIR=~/bin sh "$PACKAGES/install.sh""#.into()),
    ];
    for (install, later) in ways {
        let mut session = Session::new(&clients::CLAUDE, Scene::new());
        let shell =
            |script: &str| succeed(&mut without_rust(&session.scene, packages.path(), script));
        shell(&install);
        shell("~/bin/gateward install claude && ~/bin/gateward doctor claude");
        shell(&later);

        let hook = hook_program(&session.scene);
        assert!(hook.starts_with(&session.scene.home), "{install}: {hook:?}");
        assert!(
            fs::read(&hook).unwrap().starts_with(b"\x7fELF"),
            "{install}"
        );
        session.binary = hook.to_str().unwrap().into();
        assert!(
            session.gateward(&["doctor", "claude"]).status.success(),
            "{install}"
        );
        session.model.script(
            "TASK",
            ["touch ran", "git reset --hard"].map(clients::CLAUDE.shell),
        );
        session.run("TASK", &[]);
        assert!(session.scene.project.join("ran").exists(), "{install}");
        assert!(
            session
                .model
                .heard(&["Gateward stopped", "git reset --hard"])
                .is_some(),
            "{install}"
        );
    }
    check_installers(packages.path());
    if env::var_os("GATEWARD_BINARY").is_some() {
        for file in fs::read_dir(&packages).unwrap().map(Result::unwrap) {
            let bytes = file.metadata().unwrap().len();
            assert!(bytes < MAX_BYTES, "{file:?} has {bytes} bytes");
        }
    }
}

/// What pre-commit and the Action run takes the release, and a damaged download installs nothing.
fn check_installers(packages: &Path) {
    let scene = Scene::empty();
    let run = format!("GATEWARD_INSTALL_DIR=~/run '{CHECKOUT}/packaging/run' --version");
    assert_eq!(
        succeed(&mut without_rust(&scene, packages, &run)),
        format!("gateward {VERSION}\n")
    );
    let notices = fs::read_to_string(scene.home.join("run/gateward-notices.txt")).unwrap();
    assert!(notices.contains("GNU LESSER GENERAL PUBLIC LICENSE") && notices.contains("\nserde "));

    let sums = packages.join("SHA256SUMS");
    fs::write(&sums, format!("0{}", fs::read_to_string(&sums).unwrap())).unwrap();
    let refused = without_rust(&scene, packages, r#"sh "$PACKAGES/install.sh""#)
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("checksum"),
        "{refused:?}"
    );
    assert!(!scene.home.join(".local/bin/gateward").exists());
}

fn package(output: &Path) {
    let release = env::var("GATEWARD_BINARY").ok();
    let mut command = Command::new(clients_folder().join("tools/bin/python"));
    command
        .env(
            "PATH",
            format!(
                "{}:{}",
                clients_folder().join("tools/bin").display(),
                env::var("PATH").unwrap()
            ),
        )
        .args(["-B", &format!("{CHECKOUT}/packaging/package.py")])
        .args(["--address", "https://example.com/gateward", "--output"])
        .arg(output)
        .arg(format!(
            "x86_64-unknown-linux-gnu={}",
            release.as_deref().unwrap_or(BINARY)
        ));
    succeed(&mut command);
}

/// A script on a machine with Node and Python, where nothing but the scene can be written or reached.
fn without_rust(scene: &Scene, packages: &Path, script: &str) -> Command {
    let (root, mut command) = (scene.root.path(), scene.command("bwrap"));
    command
        .env(
            "PATH",
            format!(
                "{}:/usr/bin:/bin",
                clients_folder().join("tools/bin").display()
            ),
        )
        .env("PACKAGES", packages)
        .env(
            "GATEWARD_DOWNLOADS",
            format!("file://{}", packages.display()),
        )
        .args([
            "--unshare-net",
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            "--tmpfs",
            "/tmp",
        ])
        .args(["--ro-bind", CHECKOUT, CHECKOUT, "--ro-bind"])
        .args([packages, packages])
        .arg("--bind")
        .args([root, root])
        .args(["bash", "-c", script]);
    command
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn hook_program(scene: &Scene) -> PathBuf {
    let settings: Value =
        serde_json::from_slice(&fs::read(scene.home.join(".claude/settings.json")).unwrap())
            .unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    command.strip_suffix(" hook claude").unwrap().into()
}
