//! A JSON object whose values stay unparsed until they are asked for.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Debug, Default)]
pub struct Fields<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Fields<'a> {
    /// Reads one object, and nothing of what follows it.
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        Self::deserialize(&mut serde_json::Deserializer::from_str(json))
    }

    /// The value as JSON text. Null counts as absent, and the last of two equal keys wins, as in the hosts.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        let (_, value) = self.0.iter().rev().find(|(name, _)| name == key)?;
        Some(value.get()).filter(|json| *json != "null")
    }

    pub fn first_raw(&self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().find_map(|key| self.raw(key))
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    /// The first of the keys that holds text which isn't empty.
    pub fn text(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter()
            .filter_map(|key| text(self.raw(key)?))
            .find(|text| !text.is_empty())
    }

    pub fn string(&self, keys: &[&str]) -> Option<String> {
        self.text(keys).map(Cow::into_owned)
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.text(&[key]).is_some_and(|text| text == value)
    }

    /// Models also write `true` as a string, and hosts accept that.
    pub fn flag(&self, keys: &[&str]) -> bool {
        matches!(self.first_raw(keys), Some("true" | "\"true\""))
    }

    /// The object under a key, or an empty one.
    pub fn object(&self, keys: &[&str]) -> Self {
        self.first_raw(keys)
            .and_then(|json| Self::parse(json).ok())
            .unwrap_or_default()
    }
}

/// The text of a JSON string.
pub fn text(json: &str) -> Option<Cow<'_, str>> {
    leading_text(json).map(|(text, _)| text)
}

/// The text of the string with which the JSON starts, and how many bytes it takes there.
pub fn leading_text(json: &str) -> Option<(Cow<'_, str>, usize)> {
    if !json.starts_with('"') {
        return None;
    }
    // Reading bytes first asks the processor for its features, which is slow in a virtual machine.
    match leading(json) {
        Some((Text(text), length)) => Some((text, length)),
        None => leading(json).map(|(LossyText(text), length)| (text.into(), length)),
    }
}

fn leading<'a, T: Deserialize<'a>>(json: &'a str) -> Option<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(json).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}

/// The text as a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// What a JSON string holds, or any other value as it is. Hosts and models wrap JSON and patches in strings.
pub fn unwrapped(json: &str) -> Cow<'_, str> {
    text(json).unwrap_or(json.into())
}

/// The object or list that a JSON string holds, or else the value as it is. Either way it is JSON.
pub fn unwrapped_json(json: &str) -> Cow<'_, str> {
    let is_json = |text: &Cow<str>| {
        text.starts_with(['{', '[']) && serde_json::from_str::<&RawValue>(text).is_ok()
    };
    text(json).filter(is_json).unwrap_or(json.into())
}

/// The items of a JSON array, each as JSON text.
pub fn items(json: &str) -> Option<Vec<&str>> {
    // Most values are no array, and wording the parser's error would cost the hook three page faults.
    if !json.trim_ascii_start().starts_with('[') {
        return None;
    }
    Some(
        serde_json::from_str::<Vec<&RawValue>>(json)
            .ok()?
            .into_iter()
            .map(RawValue::get)
            .collect(),
    )
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// JavaScript hosts send half of a surrogate pair where they cut a text, which only bytes can hold.
struct LossyText(String);

impl<'de> Deserialize<'de> for LossyText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(LossyVisitor)
    }
}

struct LossyVisitor;

impl Visitor<'_> for LossyVisitor {
    type Value = LossyText;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(LossyText(String::from_utf8_lossy(bytes).into_owned()))
    }
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(FieldsVisitor)
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::with_capacity(16);
        while let Some((key, value)) = map.next_entry::<&RawValue, _>()? {
            fields.push((text(key.get()).unwrap_or_default(), value));
        }
        Ok(Fields(fields))
    }
}
