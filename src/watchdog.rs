//! Makes sure that the hook answers: a crash, a full stack or a passed deadline ends in a deny, never in silence.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use gateward_hosts::{Decoded, Reply};
use gateward_model::Host;
use gateward_observe::os::alarm;

/// One timer serves all deadlines. An ordinary call is over long before its first tick.
const TICK: Duration = Duration::from_millis(50);
/// For the payload to arrive. Until it has, nobody knows whether a deny would throw away a prompt, so this is as long
/// as the installed timeout of ten seconds leaves room for.
const READ_DEADLINE: Duration = Duration::from_secs(4);
pub const LATE_PAYLOAD: &str = "the payload did not arrive within the time limit of 4 s";
/// For reading the call's commands and code. It is processor time, so a busy machine or a slow disk doesn't use it up.
const TEXT_ALLOWANCE: Duration = Duration::from_millis(900);
/// For the verdict with git's work and the copies, from the payload's arrival.
const VERDICT_DEADLINE: Duration = Duration::from_secs(4);
const MAX_MEMORY_BYTES: u64 = 1 << 30;

/// One part of the hook's run. Its replies are made ahead of time, because a signal handler must not allocate.
struct Phase {
    began: Instant,
    late: Reply,
    crashed: Reply,
}

static READING: OnceLock<Phase> = OnceLock::new();
static JUDGING: OnceLock<Phase> = OnceLock::new();
/// Set once standard input can no longer block the hook.
static IS_PAST_FIRST_READ: AtomicBool = AtomicBool::new(false);
/// These two are in milliseconds, and only a tick sets them.
static PROCESSOR_TIME: AtomicU64 = AtomicU64::new(0);
static SPENT_ON_TEXT: AtomicU64 = AtomicU64::new(0);

pub fn start(hint: Option<Host>) {
    let late = "Gateward stopped a call whose payload did not arrive within the time limit of 4 s.";
    READING.get_or_init(|| Phase::refusing(hint, late));
    // Hosts read standard error as the reason, and some as the reply.
    std::panic::set_hook(Box::new(|_| on_crash()));
    alarm::start(TICK, MAX_MEMORY_BYTES, on_tick, on_crash);
}

/// Waits for more of the payload, and says whether it has come in time.
pub fn input_arrives() -> bool {
    IS_PAST_FIRST_READ.store(true, Relaxed);
    while phase().began.elapsed() < READ_DEADLINE {
        if alarm::input_is_ready(TICK) {
            return true;
        }
    }
    false
}

pub fn watch(decoded: &Decoded) {
    let event = &decoded.event;
    JUDGING.get_or_init(|| match event.pending_call() {
        Some(_) => Phase::refusing(
            Some(event.host),
            "Gateward stopped a call that it could not judge within the time limit, which is 1 s for its text and 4 s in \
             all. Split it into smaller calls.",
        ),
        // There is no call to stop, and a deny would throw away the user's prompt.
        None => Phase { began: Instant::now(), late: decoded.check_failed(), crashed: decoded.check_failed() },
    });
}

pub fn finish(reply: &Reply) -> ! {
    if !reply.stdout.is_empty() || !reply.stderr.is_empty() {
        alarm::stop();
        alarm::write_output(reply.stdout.as_bytes(), reply.stderr.as_bytes());
        std::thread::sleep(reply.linger);
    }
    alarm::exit(reply.exit_code)
}

impl Phase {
    fn refusing(host: Option<Host>, late: &str) -> Self {
        let crashed = "Gateward stopped a call that it failed to judge: the call is past the limit on nesting or on \
                       memory (1 GiB), or has met a bug. Split it into simpler calls.";
        Self {
            began: Instant::now(),
            late: gateward_hosts::refusal(host, late),
            crashed: gateward_hosts::refusal(host, crashed),
        }
    }
}

fn phase() -> &'static Phase {
    JUDGING.get().unwrap_or_else(|| READING.wait())
}

fn on_crash() -> ! {
    finish(&phase().crashed)
}

fn on_tick() {
    let used = alarm::processor_time().as_millis() as u64;
    let since_last_tick = used.saturating_sub(PROCESSOR_TIME.swap(used, Relaxed));
    if gateward_gate::is_reading_text() {
        SPENT_ON_TEXT.fetch_add(since_last_tick, Relaxed);
    }
    let deadline = if JUDGING.get().is_some() {
        VERDICT_DEADLINE
    } else if IS_PAST_FIRST_READ.load(Relaxed) {
        // The reader gives up by itself, and then still decodes what has come.
        READ_DEADLINE + TEXT_ALLOWANCE
    } else {
        READ_DEADLINE
    };
    let spent_on_text = Duration::from_millis(SPENT_ON_TEXT.load(Relaxed));
    if phase().began.elapsed() >= deadline || spent_on_text >= TEXT_ALLOWANCE {
        finish(&phase().late)
    }
}
