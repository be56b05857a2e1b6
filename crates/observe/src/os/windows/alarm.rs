//! What the hook's watchdog needs: a timer, a last word after a crash, and output that takes no lock.

#![allow(
    unsafe_code,
    reason = "exception handlers and jobs exist only in the Windows API"
)]

use std::fs::File;
use std::io::{self, Write};
use std::mem::{self, ManuallyDrop};
use std::os::windows::io::{AsRawHandle, FromRawHandle, RawHandle};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_POINTERS, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetProcessTimes, SetThreadStackGuarantee, TerminateProcess,
};

/// What is left of an overflowing stack for the last word.
const RESERVED_STACK_BYTES: u32 = 64 << 10;

static ON_CRASH: OnceLock<fn() -> !> = OnceLock::new();
static IS_STOPPED: AtomicBool = AtomicBool::new(false);

pub fn start(tick: Duration, max_memory_bytes: u64, on_tick: fn(), on_crash: fn() -> !) {
    ON_CRASH.get_or_init(|| on_crash);
    watch_this_thread();
    // SAFETY: the filter has the right signature, and lives as long as the process.
    unsafe { SetUnhandledExceptionFilter(Some(on_exception)) };
    thread::spawn(move || {
        loop {
            thread::sleep(tick);
            if IS_STOPPED.load(Ordering::Acquire) {
                return;
            }
            // A failed allocation ends the process past every handler, so the limit is watched and not enforced.
            if committed_bytes() > max_memory_bytes {
                on_crash();
            }
            on_tick();
        }
    });
}

pub fn watch_this_thread() {
    let mut bytes = RESERVED_STACK_BYTES;
    // SAFETY: the pointer is to a live value.
    unsafe { SetThreadStackGuarantee(&mut bytes) };
}

pub fn stop() {
    IS_STOPPED.store(true, Ordering::Release);
}

unsafe extern "system" fn on_exception(_: *const EXCEPTION_POINTERS) -> i32 {
    ON_CRASH.get().map_or(0, |on_crash| on_crash())
}

fn committed_bytes() -> u64 {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the pointer is to a live value of the size that is passed.
    unsafe {
        K32GetProcessMemoryInfo(
            GetCurrentProcess(),
            &mut counters,
            mem::size_of_val(&counters) as u32,
        )
    };
    counters.PagefileUsage as u64
}

pub fn processor_time() -> Duration {
    let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the pointers are to live values.
    unsafe {
        GetProcessTimes(
            GetCurrentProcess(),
            &mut created,
            &mut exited,
            &mut kernel,
            &mut user,
        )
    };
    let steps =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos((steps(kernel) + steps(user)) * 100)
}

/// A pipe can't be waited for here, only asked.
pub fn input_is_ready(timeout: Duration) -> bool {
    const PAUSE: Duration = Duration::from_millis(1);
    for _ in 0..timeout.as_millis() {
        let mut waiting = 0;
        // SAFETY: the one pointer that isn't null is to a live value.
        let is_open_pipe = unsafe {
            PeekNamedPipe(
                io::stdin().as_raw_handle(),
                null_mut(),
                0,
                null_mut(),
                &mut waiting,
                null_mut(),
            )
        };
        if is_open_pipe == 0 || waiting > 0 {
            return true;
        }
        thread::sleep(PAUSE);
    }
    false
}

pub fn write_output(stdout: &[u8], stderr: &[u8]) {
    write_all(io::stdout().as_raw_handle(), stdout);
    write_all(io::stderr().as_raw_handle(), stderr);
}

fn write_all(handle: RawHandle, bytes: &[u8]) {
    if !handle.is_null() {
        // SAFETY: the handle is a standard one, and is never closed through this file.
        let mut file = ManuallyDrop::new(unsafe { File::from_raw_handle(handle) });
        // Nobody is left to tell.
        file.write_all(bytes).ok();
    }
}

pub fn exit(code: u8) -> ! {
    loop {
        // SAFETY: the handle is this process's own.
        unsafe { TerminateProcess(GetCurrentProcess(), code.into()) };
    }
}
