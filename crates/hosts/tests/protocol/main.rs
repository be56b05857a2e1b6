//! Payloads in, events and replies out.

mod endings;
mod output;
mod recorded;
mod replies;
mod tools;
mod traps;

use gateward_hosts::{Decoded, decode};
use serde_json::Value;

fn decoded(payload: &Value) -> Decoded {
    decode(payload.to_string().as_bytes(), None)
        .unwrap_or_else(|error| panic!("{payload}: {error:?}"))
}
