//! Linux and macOS.

pub mod alarm;
pub mod files;
