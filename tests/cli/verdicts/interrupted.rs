//! A copy or a restore that is killed at any system call, or meets a full disk, loses nothing.

#![allow(unsafe_code, reason = "tracing a process exists only in libc")]

use std::ffi::c_void;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::ptr::null_mut;

use super::snapshot;
use crate::scene::{BINARY, Scene};

/// Runs `command` and kills it just before its system call number `fatal`. False when it ends sooner.
#[allow(clippy::zombie_processes, reason = "`waitpid` reaps it")]
pub fn killed_at(fatal: usize, command: &mut Command) -> bool {
    let none = null_mut::<c_void>;
    // SAFETY: each call passes plain values, and concerns only the child that is started here.
    unsafe {
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .pre_exec(move || {
                (libc::ptrace(libc::PTRACE_TRACEME, 0, none(), none()) == 0)
                    .then_some(())
                    .ok_or_else(std::io::Error::last_os_error)
            });
        let (child, mut status) = (command.spawn().unwrap().id() as libc::pid_t, 0);
        // It stops once when it starts, and then on entering and on leaving each call.
        for stop in 0.. {
            libc::waitpid(child, &mut status, 0);
            if !libc::WIFSTOPPED(status) {
                break;
            } else if stop == 2 * fatal + 1 {
                libc::kill(child, libc::SIGKILL);
            } else {
                libc::ptrace(libc::PTRACE_SYSCALL, child, none(), none());
            }
        }
        libc::WIFSIGNALED(status)
    }
}

const FILES: [&str; 2] = ["work/a.txt", "work/deep/b.txt"];

fn fill(scene: &Scene, version: &str) {
    FILES
        .iter()
        .for_each(|path| scene.write(path, format!("{version} {path}\n").repeat(1000)));
}

fn restore_by_id(scene: &Scene, copy: &serde_json::Value) {
    let (code, printed) = scene.said(&format!("undo --yes {}", copy["id"].as_str().unwrap()));
    assert_eq!(code, 0, "{printed}");
}

#[test]
fn a_killed_copy_is_whole_or_absent() {
    let scene = Scene::empty();
    fill(&scene, "old");
    let (before, payload) = (snapshot(&scene.project), scene.home.join("payload"));
    fs::write(&payload, scene.delivery("1", "rm -r work").to_string()).unwrap();
    let mut whole = 0;
    let points = (0..).take_while(|&fatal| {
        fs::remove_dir_all(scene.state_folder()).ok();
        let killed = killed_at(
            fatal,
            scene
                .command(BINARY)
                .arg("hook")
                .stdin(File::open(&payload).unwrap()),
        );
        assert_eq!(snapshot(&scene.project), before);
        if scene.state_folder().exists() {
            if scene.result_of("undo --list")[0].is_null() {
                assert!(
                    scene.bash("rm -r work").text.contains("A copy is kept"),
                    "killed at {fatal}"
                );
            } else {
                whole += 1;
            }
            fs::remove_dir_all(scene.project.join("work")).unwrap();
            assert_eq!(
                (scene.said("undo --yes").0, snapshot(&scene.project)),
                (0, before.clone()),
                "killed at {fatal}"
            );
        }
        killed
    });
    assert!(points.count() > 50 && whole > 1);
}

#[test]
fn a_killed_restore_loses_neither_version() {
    let scene = Scene::empty();
    let points = (0..).take_while(|&fatal| {
        fs::remove_dir_all(scene.state_folder()).ok();
        fill(&scene, "old");
        let old = snapshot(&scene.project);
        scene.bash("rm -r work");
        fill(&scene, "new");
        let new = snapshot(&scene.project);
        let killed = killed_at(fatal, scene.command(BINARY).args(["undo", "--yes"]));
        if snapshot(&scene.project) != new {
            let displaced = scene.result_of("undo --list")[0].clone();
            scene.said("undo --yes");
            assert_eq!(snapshot(&scene.project), old, "killed at {fatal}");
            restore_by_id(&scene, &displaced);
            assert_eq!(snapshot(&scene.project), new, "killed at {fatal}");
        }
        killed
    });
    assert!(points.count() > 50);
}

#[test]
fn a_full_disk_loses_nothing() {
    on_a_small_disk("a_full_disk_loses_nothing", 1, || {
        (0..24).for_each(with_free_pages)
    });
}

/// Runs the test `name` again, with a disk of its own as the temp folder, and does the `work` there.
pub fn on_a_small_disk(name: &str, megabytes: usize, work: impl FnOnce()) {
    if std::env::var_os("GATEWARD_SMALL_DISK").is_some() {
        return work();
    }
    if !Command::new("unshare")
        .args(["-rm", "true"])
        .status()
        .is_ok_and(|status| status.success())
    {
        return eprintln!("skipped: this user can't make a mount namespace");
    }
    let disk = tempfile::tempdir().unwrap();
    let mut again = Command::new("unshare");
    again.args([
        "-rm",
        "sh",
        "-c",
        r#"mount -t tmpfs -o size=${GATEWARD_SMALL_DISK}m small "$TMPDIR" && exec "$@""#,
        "sh",
    ]);
    again.arg(std::env::current_exe().unwrap()).arg(name);
    let output = again
        .env("TMPDIR", disk.path())
        .env("GATEWARD_SMALL_DISK", megabytes.to_string())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        printed.contains("ok. 1 passed"),
        "{printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

/// Does the `work` while the small disk has only so many pages left.
pub fn with_room_for<T>(pages: u64, scene: &Scene, work: impl FnOnce() -> T) -> T {
    let filler = scene.root.path().join("filler");
    let mut file = File::create(&filler).unwrap();
    std::io::copy(&mut std::io::repeat(1), &mut file).unwrap_err();
    file.set_len(file.metadata().unwrap().len() - pages * 4096)
        .unwrap();
    let result = work();
    drop(file);
    fs::remove_file(filler).unwrap();
    result
}

fn with_free_pages(pages: u64) {
    let scene = Scene::empty();
    let nearly_full = |work: &dyn Fn() -> String| with_room_for(pages, &scene, work);
    fill(&scene, "old");
    let old = snapshot(&scene.project);
    let message = nearly_full(&|| scene.bash("rm -r work").text);
    assert!(
        message.contains("No copy exists") != message.contains("A copy is kept"),
        "{message}"
    );
    assert!(pages > 0 || message.contains("No space left"), "{message}");
    if message.contains("No copy exists") {
        assert!(scene.bash("rm -r work").text.contains("A copy is kept"));
    }
    fill(&scene, "new");
    let new = snapshot(&scene.project);
    let printed = nearly_full(&|| scene.said("undo --yes").1);
    let displaced = scene.result_of("undo --list")[0].clone();
    if displaced["purpose"] != "undo" {
        return assert_eq!(snapshot(&scene.project), new, "{printed}");
    }
    scene.said("undo --yes");
    assert_eq!(snapshot(&scene.project), old, "{printed}");
    restore_by_id(&scene, &displaced);
    assert_eq!(snapshot(&scene.project), new);
}
