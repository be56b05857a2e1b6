//! What the hook's watchdog needs: a timer, a last word after a crash, and output that takes no lock.
//!
//! Signals do the watching, because starting a thread would cost a fifth of the hook's time.

#![allow(unsafe_code, reason = "signal handlers and timers exist only in libc")]

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::time::Duration;

const SIGNAL_STACK_BYTES: usize = 64 << 10;
const CRASHES: [c_int; 6] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGABRT,
    libc::SIGILL,
    libc::SIGTRAP,
    libc::SIGFPE,
];

static mut SIGNAL_STACK: [u8; SIGNAL_STACK_BYTES] = [0; SIGNAL_STACK_BYTES];
static HANDLERS: OnceLock<Handlers> = OnceLock::new();

struct Handlers {
    on_tick: fn(),
    on_crash: fn() -> !,
}

/// Both functions run in a signal handler, so they must not allocate or take a lock.
pub fn start(tick: Duration, max_memory_bytes: u64, on_tick: fn(), on_crash: fn() -> !) {
    HANDLERS.get_or_init(|| Handlers { on_tick, on_crash });
    use_signal_stack((&raw mut SIGNAL_STACK).cast());
    let memory = libc::rlimit {
        rlim_cur: max_memory_bytes as _,
        rlim_max: max_memory_bytes as _,
    };
    // SAFETY: a zeroed `sigaction` is valid, and the handler makes only async-signal-safe calls.
    unsafe {
        libc::setrlimit(libc::RLIMIT_DATA, &memory);
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        for signal in CRASHES.into_iter().chain([libc::SIGALRM]) {
            libc::sigaction(signal, &action, null_mut());
        }
        // A write past `ulimit -f` then fails, as on a full disk, and doesn't end the process.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    set_timer(tick);
}

/// Lets a new thread's overflowing stack end in `on_crash` too.
pub fn watch_this_thread() {
    if HANDLERS.get().is_some() {
        use_signal_stack(vec![0_u8; SIGNAL_STACK_BYTES].leak().as_mut_ptr());
    }
}

pub fn stop() {
    set_timer(Duration::ZERO);
}

fn use_signal_stack(bytes: *mut u8) {
    let stack = libc::stack_t {
        ss_sp: bytes.cast(),
        ss_flags: 0,
        ss_size: SIGNAL_STACK_BYTES,
    };
    // SAFETY: both callers pass that many bytes, which are never freed or used for anything else.
    unsafe { libc::sigaltstack(&stack, null_mut()) };
}

extern "C" fn on_signal(signal: c_int) {
    match HANDLERS.get() {
        Some(handlers) if signal == libc::SIGALRM => (handlers.on_tick)(),
        Some(handlers) => (handlers.on_crash)(),
        None => {}
    }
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

/// How long this process has kept a processor busy.
pub fn processor_time() -> Duration {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Whether a read of standard input would return at once, after waiting at most `timeout` for that.
pub fn input_is_ready(timeout: Duration) -> bool {
    let mut input = libc::pollfd {
        fd: libc::STDIN_FILENO,
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: the pointer is to one live value.
    unsafe { libc::poll(&mut input, 1, timeout.as_millis() as c_int) > 0 }
}

/// Writes to standard output and standard error, past their buffers and locks.
pub fn write_output(stdout: &[u8], stderr: &[u8]) {
    write_all(libc::STDOUT_FILENO, stdout);
    write_all(libc::STDERR_FILENO, stderr);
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

/// Ends the process without cleaning up.
pub fn exit(code: u8) -> ! {
    // SAFETY: it takes no pointer and never returns.
    unsafe { libc::_exit(code.into()) }
}
