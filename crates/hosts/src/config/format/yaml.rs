use serde_json::Value;
use yaml_edit::{Document, YamlFile, YamlNode};

use super::{Change, Edit, Step};

pub fn edit(text: &str, (way, change): &Edit) -> Option<String> {
    let file: YamlFile = text.parse().ok()?;
    let Some(top) = file.document().and_then(|document| document.as_mapping()) else {
        // The file holds comments at most.
        let Change::Set(key, value) = change else {
            return None;
        };
        let break_before = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        let entry = yaml_serde::to_string(&serde_json::json!({ *key: value })).ok()?;
        return Some(format!("{text}{break_before}{entry}"));
    };
    let node = way
        .iter()
        .try_fold(YamlNode::Mapping(top), |node, step| match *step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.get_item(index),
        })?;
    match *change {
        Change::Set(key, value) => {
            let map = node.as_mapping()?;
            map.set(key, fragment(value, map.is_flow_style())?);
        }
        Change::Unset(key) => drop(node.as_mapping()?.remove(key)),
        Change::Push(value) => {
            let list = node.as_sequence()?;
            list.push(fragment(value, list.is_flow_style())?);
        }
        Change::Remove(index) => drop(node.as_sequence()?.remove(index)),
    }
    Some(file.to_string())
}

/// The value in the style of its surroundings. JSON is YAML's flow style.
fn fragment(value: &Value, is_flow: bool) -> Option<YamlNode> {
    let text = if is_flow {
        value.to_string()
    } else {
        yaml_serde::to_string(value).ok()?
    };
    let document: Document = text.parse().ok()?;
    let container = document
        .as_mapping()
        .map(YamlNode::Mapping)
        .or(document.as_sequence().map(YamlNode::Sequence));
    container.or(document.as_scalar().map(YamlNode::Scalar))
}
