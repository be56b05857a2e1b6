//! Windows.

pub mod alarm;
pub mod files;
