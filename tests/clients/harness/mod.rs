//! Runs a real agent client in a sandbox, against a model that plays a script.

#![allow(
    dead_code,
    unused_imports,
    reason = "each test crate that includes this uses a part of it"
)]

pub mod clients;
mod model;
#[path = "../../cli/scene.rs"]
pub mod scene;
mod session;
mod wire;

pub use clients::Client;
pub use model::{Model, ToolCall};
pub use session::{Session, clients_folder};
