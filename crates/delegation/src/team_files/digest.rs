//! A summary of a large file, for calls that must stay cheap.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stamp;
use gateward_observe::state::{Shelf, Stored};

#[derive(Default, Serialize, Deserialize)]
struct Digest<T> {
    stamp: u64,
    value: T,
}

impl<T: Stored> Stored for Digest<T> {
    const FILE: &'static str = T::FILE;
}

/// The little that a call needs of a large file. It is kept on `shelf`, and made anew whenever the file has changed.
pub fn digest<T: Stored + Default + Clone, E>(
    file: &Path,
    shelf: &Shelf,
    make: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let Some(stamp) = stamp(file) else {
        return Ok(T::default());
    };
    let document = shelf.document::<Digest<T>>();
    let known = document.read();
    if known.stamp == stamp {
        return Ok(known.value);
    }
    let value = make()?;
    let _ = document.update(|known| {
        *known = Digest {
            stamp,
            value: value.clone(),
        }
    });
    Ok(value)
}
