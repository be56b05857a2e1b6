//! Plays generated conversations for real, and checks the journal's promises against a plain model of the project.
//!
//! `GATEWARD_SEED` is the first conversation's seed, `GATEWARD_CONVERSATIONS` their number, and `GATEWARD_BINARY` a
//! binary to test in place of the checkout's.

#![cfg(target_os = "linux")]

mod play;
#[allow(dead_code, reason = "the tests of the command line use the rest")]
#[path = "../cli/scene.rs"]
mod scene;
#[path = "../cli/journal/talk.rs"]
mod talk;

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, panic, thread};

const IN_SANDBOX: &str = "GATEWARD_IN_SANDBOX";
/// Most of a conversation's time is spent waiting for the file clock.
const THREADS_PER_CORE: usize = 2;

fn number(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().expect(name))
}

#[test]
#[ignore = "needs bubblewrap"]
fn every_loss_is_told_and_comes_back() {
    if env::var_os(IN_SANDBOX).is_none() {
        return run_again_in_a_sandbox();
    }
    let (first, count) = (
        number("GATEWARD_SEED", 1),
        number("GATEWARD_CONVERSATIONS", 40),
    );
    let (next, totals) = (AtomicU64::new(first), Mutex::new(BTreeMap::new()));
    let failed = Mutex::new(Vec::new());
    let play_some = || {
        while let seed = next.fetch_add(1, Ordering::Relaxed)
            && seed < first + count
        {
            match panic::catch_unwind(|| play::conversation(seed)) {
                Ok(counts) => {
                    for (name, count) in counts {
                        *totals.lock().unwrap().entry(name).or_insert(0) += count;
                    }
                }
                Err(_) => failed.lock().unwrap().push(seed),
            }
        }
    };
    thread::scope(|threads| {
        for _ in 0..THREADS_PER_CORE * gateward_observe::cores() {
            threads.spawn(play_some);
        }
    });
    let (totals, failed) = (totals.into_inner().unwrap(), failed.into_inner().unwrap());
    println!("{count} conversations: {totals:?}");
    assert!(failed.is_empty(), "failed with the seeds {failed:?}");
    if count >= 40 {
        for kind in play::COUNTED {
            assert!(totals.contains_key(kind), "there were no {kind}");
        }
    }
}

/// In it only a new temp folder can be written.
fn run_again_in_a_sandbox() {
    let folder = tempfile::tempdir().unwrap();
    let mut again = Command::new("bwrap");
    again.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    again.args(["--unshare-all", "--die-with-parent", "--bind"]);
    again.args([folder.path(), folder.path()]);
    again
        .arg(env::current_exe().unwrap())
        .args(["--ignored", "--nocapture"]);
    let status = again
        .env("TMPDIR", folder.path())
        .env(IN_SANDBOX, "1")
        .status();
    assert!(status.expect("bubblewrap must be installed").success());
}
