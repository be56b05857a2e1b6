//! For `#[serde(with)]`: a path as text, or as its bytes when it isn't UTF-8.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::os;

pub fn serialize<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    match path.to_str() {
        Some(text) => text.serialize(to),
        None => os::path_bytes(path).serialize(to),
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Spelling {
        Text(String),
        Bytes(Vec<u8>),
    }
    Ok(match Spelling::deserialize(from)? {
        Spelling::Text(text) => text.into(),
        Spelling::Bytes(bytes) => os::path_from_bytes(&bytes),
    })
}
