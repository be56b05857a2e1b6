//! Look-ups of hosts and users in a statically linked binary.

#![allow(unsafe_code, reason = "only glibc can be told this")]

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
}

/// Keeps to the services that are built into the C library. `nsswitch.conf` may name others, such as `mdns4_minimal`,
/// whose modules are made for the machine's own C library and crash this one.
pub fn use_built_in_name_services() {
    for (database, services) in [
        (c"hosts", c"files dns"),
        (c"passwd", c"files"),
        (c"group", c"files"),
    ] {
        // SAFETY: both are C strings that live for ever.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}
