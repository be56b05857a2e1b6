//! Linux and macOS.

pub mod alarm;
pub mod files;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub mod names;
