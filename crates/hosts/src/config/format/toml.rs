use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table};

use super::{Change, Edit, Step};

/// The library's own message quotes the line, which may hold a secret.
pub fn describe(error: &toml::de::Error, text: &str) -> String {
    let before = text
        .get(..error.span().map_or(0, |span| span.start))
        .unwrap_or_default();
    format!(
        "{} on line {}",
        error.message(),
        before.matches('\n').count() + 1
    )
}

pub fn edit(text: &str, edits: &[Edit]) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    for (way, change) in edits {
        let node = way
            .iter()
            .try_fold(document.as_item_mut(), |node, step| match *step {
                Step::Key(key) => node.get_mut(key),
                Step::Index(index) => node.get_mut(index),
            })?;
        match *change {
            Change::Set(key, value) => {
                let new = if node.is_table() {
                    item(value)?
                } else {
                    inline(value)?.into()
                };
                node.as_table_like_mut()?.insert(key, new);
            }
            Change::Unset(key) => drop(node.as_table_like_mut()?.remove(key)),
            Change::Push(value) => node.as_array_mut()?.push(inline(value)?),
            Change::Remove(index) => drop(node.as_array_mut()?.remove(index)),
        }
    }
    Some(document.to_string())
}

fn item(value: &Value) -> Option<Item> {
    let Value::Object(map) = value else {
        return Some(inline(value)?.into());
    };
    let mut table = map
        .iter()
        .map(|(key, value)| Some((key, item(value)?)))
        .collect::<Option<Table>>()?;
    table.set_implicit(true);
    Some(table.into())
}

fn inline(value: &Value) -> Option<toml_edit::Value> {
    value.serialize(ValueSerializer::new()).ok()
}
