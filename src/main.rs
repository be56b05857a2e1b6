//! The `gateward` binary: the hook, and the command line around it.

// Rust's own start-up reads /proc to find the stack, which costs the hook a tenth of its time.
#![cfg_attr(not(test), no_main)]

mod commands;
mod hook;
mod mcp;
mod watchdog;

use std::ffi::c_int;

#[cfg_attr(not(test), unsafe(no_mangle))]
#[allow(unsafe_code, reason = "the C entry point")]
extern "C" fn main() -> c_int {
    let mut arguments = std::env::args_os().skip(1);
    let is_hook = arguments.next().is_some_and(|first| first == "hook");
    // The hook looks up no host, and its user only to find a home that the environment doesn't name.
    #[cfg(static_libc)]
    if !is_hook || std::env::var_os("HOME").is_none_or(|home| home.is_empty()) {
        gateward_observe::os::use_built_in_name_services();
    }
    // The hook skips the argument parser, whose exit code for a usage error would deny every call.
    if is_hook {
        let hint = arguments
            .next()
            .map(|host| host.to_string_lossy().into_owned());
        if !matches!(hint.as_deref(), Some("--help" | "-h")) {
            hook::run(hint.and_then(|host| host.parse().ok()));
        }
    }
    std::process::exit(commands::run().into())
}

/// Takes the place of glibc's own, which at each start asks /proc where the program is, for the sake of libraries
/// that this one never loads. The answer -1 means "unknown".
#[cfg(all(static_libc, not(test)))]
#[unsafe(no_mangle)]
#[allow(unsafe_code, reason = "only the linker calls for it")]
extern "C" fn _dl_get_origin() -> isize {
    -1
}
