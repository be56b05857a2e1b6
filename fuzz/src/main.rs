//! Feeds made-up input to each part of Gateward that reads what others wrote. `fuzz/run` starts it.

#![no_main]

mod calls;
mod runners;
mod state;
mod windows;
mod world;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use gateward_model::{Action, Decision, Host, Verdict};
use gateward_observe::Places;
use gateward_record::replay;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match env::var("TARGET").as_deref() {
    Ok("hosts") => payload,
    Ok("shell") => |input| {
        calls::play(Action::Shell {
            command: String::from_utf8_lossy(input).into(),
        })
    },
    Ok("powershell") => windows::powershell,
    Ok("cmd") => windows::cmd,
    Ok("patches") => |input| calls::patch(&String::from_utf8_lossy(input)),
    Ok("transcripts") => transcript,
    Ok("runners") => runners::read,
    Ok("state") => state::replace_one_file,
    _ => panic!(
        "TARGET must be hosts, shell, powershell, cmd, patches, runners, transcripts or state"
    ),
});

/// `fuzz/run` removes it with the rest of its temp folder.
static SCRATCH: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep());

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

fn payload(input: &[u8]) {
    let mut calls = Vec::new();
    for hint in [
        None,
        Some(Host::Cursor),
        Some(Host::Grok),
        Some(Host::Copilot),
        Some(Host::Openclaw),
    ] {
        match gateward_hosts::decode(input, hint) {
            Ok(decoded) => {
                let reply = decoded.reply(&Verdict {
                    decision: Decision::Deny,
                    ..Verdict::default()
                });
                if let Some(call) = decoded.event.pending_call() {
                    assert!(
                        !reply.stdout.is_empty() || reply.exit_code != 0,
                        "a deny came out as silence"
                    );
                    calls.push(call.action.clone());
                }
            }
            Err(malformed) => assert_ne!(
                gateward_hosts::refusal(malformed.host, &malformed.why).exit_code,
                0
            ),
        }
    }
    calls.dedup();
    calls.into_iter().for_each(calls::play);
}

fn transcript(input: &[u8]) {
    let path = SCRATCH.join("transcript.jsonl");
    fs::write(&path, input).unwrap();
    let transcripts = [replay::Transcript {
        path,
        bytes: input.len() as u64,
    }];
    replay::run(&transcripts, &Places::under(SCRATCH.clone()), 10, |_| {}).unwrap();
}
