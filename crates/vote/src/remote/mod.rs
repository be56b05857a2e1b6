//! The voters that are not on this machine: language models and Dynamo.

pub mod dynamo;
mod http;
pub(crate) mod model;

pub use http::{Endpoint, is_loopback};

/// An environment variable that is set to something.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}
