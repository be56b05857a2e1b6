//! Reads one event from standard input, within the limits on size and time.

use std::io::{self, Read};

use gateward_hosts::{Decoded, Malformed};
use gateward_model::{EventKind, Host};
use serde::de::IgnoredAny;

use super::outline::Outline;
use crate::watchdog;

const MAX_BYTES: usize = 16 << 20;
/// No multiple of it is a likely size for a host's writes, so a full buffer means that more is waiting.
const FIRST_BUFFER_BYTES: usize = 2039;

/// Reads up to the end of one JSON value, because some hosts never close the pipe.
pub fn read(hint: Option<Host>) -> Result<Decoded, Malformed> {
    let mut input = io::stdin().lock();
    let mut payload = Vec::new();
    let mut filled = 0;
    while filled <= MAX_BYTES {
        if filled == payload.len() {
            payload.resize((filled * 2).clamp(FIRST_BUFFER_BYTES, MAX_BYTES + 1), 0);
        } else if !watchdog::input_arrives() {
            return without_bulk(
                &Outline::of(&payload[..filled]),
                hint,
                watchdog::LATE_PAYLOAD.into(),
            );
        }
        let count = input
            .read(&mut payload[filled..])
            .map_err(|error| Malformed {
                host: hint,
                why: error.to_string(),
            })?;
        filled += count;
        let so_far = &payload[..filled];
        if count == 0 {
            return gateward_hosts::decode(so_far, hint);
        }
        if so_far.trim_ascii_end().ends_with(b"}") {
            match gateward_hosts::decode(so_far, hint) {
                Err(_) if is_unfinished(so_far) => {}
                decoded => return decoded,
            }
        }
    }
    // The event's name may come after its bulk.
    let mut outline = Outline::of(&payload);
    while !outline.is_closed()
        && watchdog::input_arrives()
        && let Ok(count @ 1..) = input.read(&mut payload)
    {
        outline.extend(&payload[..count]);
    }
    without_bulk(
        &outline,
        hint,
        format!("the payload is over the limit of {} MiB", MAX_BYTES >> 20),
    )
}

/// A call must be seen whole. Any other event does without its long fields, because a deny would throw away a prompt.
fn without_bulk(outline: &Outline, hint: Option<Host>, why: String) -> Result<Decoded, Malformed> {
    let host = match gateward_hosts::decode(&outline.to_json(), hint) {
        Ok(decoded) => match decoded.event.kind {
            EventKind::BeforeTool(_) => Some(decoded.event.host),
            // The missing fields may be those that make it a call.
            EventKind::Other if !outline.is_closed() => Some(decoded.event.host),
            _ => return Ok(decoded),
        },
        Err(malformed) => malformed.host,
    };
    Err(Malformed { host, why })
}

fn is_unfinished(payload: &[u8]) -> bool {
    let start = payload
        .iter()
        .position(|&byte| byte == b'{')
        .unwrap_or_default();
    serde_json::from_slice::<IgnoredAny>(&payload[start..]).is_err_and(|error| error.is_eof())
}
