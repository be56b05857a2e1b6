//! Makes sure that the hook answers: a crash, a full stack or a passed deadline ends in a deny, never in silence.
//!
//! Signals do the watching, because starting a thread would cost a fifth of the hook's time.

#![allow(unsafe_code, reason = "signal handlers and timers exist only in libc")]

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{self, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::time::Duration;

use gateward_hosts::Reply;
use gateward_model::{Event, Host};

/// One timer serves all deadlines. An ordinary call is over long before its first tick.
const TICK: Duration = Duration::from_millis(50);
/// For the payload to arrive.
const READ_DEADLINE: Duration = Duration::from_millis(900);
pub const LATE_PAYLOAD: &str = "the payload did not arrive within the time limit of 0.9 s";
/// For reading the call's commands and code. It is processor time, so a busy machine or a slow disk doesn't use it up.
const TEXT_ALLOWANCE: Duration = Duration::from_millis(900);
/// For the verdict with git's work and the copies. The shortest default timeout of a host is five seconds.
const VERDICT_DEADLINE: Duration = Duration::from_secs(4);
const MAX_MEMORY_BYTES: libc::rlim_t = 1 << 30;
const SIGNAL_STACK_BYTES: usize = 64 << 10;

/// Replies made ahead of time, because a signal handler must not allocate.
#[derive(Default)]
struct LastWords {
    late: Reply,
    crashed: Reply,
}

static LAST_WORDS: AtomicPtr<LastWords> = AtomicPtr::new(null_mut());
static mut SIGNAL_STACK: [u8; SIGNAL_STACK_BYTES] = [0; SIGNAL_STACK_BYTES];
/// Set once standard input can no longer block the hook.
static IS_PAST_FIRST_READ: AtomicBool = AtomicBool::new(false);
/// These three are in milliseconds, and only a tick sets them.
static STARTED: AtomicU64 = AtomicU64::new(0);
static PROCESSOR_TIME: AtomicU64 = AtomicU64::new(0);
static SPENT_ON_TEXT: AtomicU64 = AtomicU64::new(0);

pub fn start(hint: Option<Host>) {
    prepare(refusals(
        hint,
        "Gateward stopped a call whose payload did not arrive within the time limit of 0.9 s.",
    ));
    // Hosts read standard error as the reason, and some as the reply.
    std::panic::set_hook(Box::new(|_| on_signal(libc::SIGABRT)));
    let stack = libc::stack_t {
        ss_sp: (&raw mut SIGNAL_STACK).cast(),
        ss_flags: 0,
        ss_size: SIGNAL_STACK_BYTES,
    };
    let memory = libc::rlimit {
        rlim_cur: MAX_MEMORY_BYTES,
        rlim_max: MAX_MEMORY_BYTES,
    };
    // SAFETY: the stack is static and used by nothing else, a zeroed `sigaction` is valid, and the handler makes only
    // async-signal-safe calls.
    unsafe {
        libc::setrlimit(libc::RLIMIT_DATA, &memory);
        libc::sigaltstack(&stack, null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        for signal in [libc::SIGALRM, libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT] {
            libc::sigaction(signal, &action, null_mut());
        }
    }
    set_timer(TICK);
}

/// Waits for more of the payload, and says whether it has come in time.
pub fn input_arrives() -> bool {
    IS_PAST_FIRST_READ.store(true, Relaxed);
    let mut input = libc::pollfd {
        fd: libc::STDIN_FILENO,
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: the pointer is to one live value.
    let ready = || unsafe { libc::poll(&mut input, 1, TICK.as_millis() as c_int) };
    std::iter::repeat_with(ready)
        .take_while(|_| elapsed() < READ_DEADLINE)
        .any(|count| count > 0)
}

pub fn watch(event: &Event) {
    IS_PAST_FIRST_READ.store(true, Relaxed);
    prepare(match event.pending_call() {
        Some(_) => refusals(
            Some(event.host),
            "Gateward stopped a call that it could not judge within the time limit, which is 1 s for its text and 4 s in \
             all. Split it into smaller calls.",
        ),
        // There is no call to stop, and a deny would throw away the user's prompt.
        None => LastWords::default(),
    });
}

pub fn finish(reply: &Reply) -> ! {
    if !reply.stdout.is_empty() || !reply.stderr.is_empty() {
        set_timer(Duration::ZERO);
        write_all(libc::STDOUT_FILENO, reply.stdout.as_bytes());
        write_all(libc::STDERR_FILENO, reply.stderr.as_bytes());
        std::thread::sleep(reply.linger);
    }
    // SAFETY: nothing is buffered, so the process may end without cleaning up.
    unsafe { libc::_exit(reply.exit_code.into()) }
}

fn refusals(host: Option<Host>, late: &str) -> LastWords {
    let crashed = "Gateward stopped a call that it failed to judge: the call is past the limit on nesting or on memory \
                   (1 GiB), or has met a bug. Split it into simpler calls.";
    LastWords {
        late: gateward_hosts::refusal(host, late),
        crashed: gateward_hosts::refusal(host, crashed),
    }
}

fn prepare(words: LastWords) {
    LAST_WORDS.store(Box::leak(Box::new(words)), Ordering::Release);
}

extern "C" fn on_signal(signal: c_int) {
    // SAFETY: `start` stores a leaked box before it installs this handler, and no box is ever freed.
    let words = unsafe { &*LAST_WORDS.load(Ordering::Acquire) };
    if signal != libc::SIGALRM {
        finish(&words.crashed)
    } else if is_late() {
        finish(&words.late)
    }
}

fn is_late() -> bool {
    if STARTED.load(Relaxed) == 0 {
        STARTED.store(
            milliseconds(libc::CLOCK_MONOTONIC).saturating_sub(TICK.as_millis() as u64),
            Relaxed,
        );
    }
    let used = milliseconds(libc::CLOCK_PROCESS_CPUTIME_ID);
    let since_last_tick = used.saturating_sub(PROCESSOR_TIME.swap(used, Relaxed));
    if gateward_gate::is_reading_text() {
        SPENT_ON_TEXT.fetch_add(since_last_tick, Relaxed);
    }
    let deadline = if IS_PAST_FIRST_READ.load(Relaxed) {
        VERDICT_DEADLINE
    } else {
        READ_DEADLINE
    };
    elapsed() >= deadline || Duration::from_millis(SPENT_ON_TEXT.load(Relaxed)) >= TEXT_ALLOWANCE
}

/// Zero until the first tick.
fn elapsed() -> Duration {
    match STARTED.load(Relaxed) {
        0 => Duration::ZERO,
        started => {
            Duration::from_millis(milliseconds(libc::CLOCK_MONOTONIC).saturating_sub(started))
        }
    }
}

fn milliseconds(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1000 + time.tv_nsec as u64 / 1_000_000
}

/// A zero duration stops the timer.
fn set_timer(every: Duration) {
    let it_value = libc::timeval {
        tv_sec: every.as_secs() as _,
        tv_usec: every.subsec_micros() as _,
    };
    let timer = libc::itimerval {
        it_interval: it_value,
        it_value,
    };
    // SAFETY: the pointer is to a live value, and the old timer is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, null_mut()) };
}

fn write_all(descriptor: c_int, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        // SAFETY: the pointer and the length come from one slice.
        let written = unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len()) };
        let Ok(written @ 1..) = usize::try_from(written) else {
            return;
        };
        bytes = &bytes[written..];
    }
}
