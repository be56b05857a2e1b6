use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::Value;

use super::{Change, Edit, Format, Step};

fn tree(text: &str, format: Format) -> Result<CstRootNode, String> {
    let is_json5 = format == Format::Json5;
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_missing_commas: false,
        allow_loose_object_property_names: is_json5,
        allow_single_quoted_strings: is_json5,
        allow_hexadecimal_numbers: is_json5,
        allow_unary_plus_numbers: is_json5,
        allow_bare_decimal_point_numbers: is_json5,
        allow_non_finite_numbers: is_json5,
        allow_extended_string_escapes: is_json5,
    };
    CstRootNode::parse(text, &options).map_err(|error| error.to_string())
}

pub fn parse(text: &str, format: Format) -> Result<Value, String> {
    Ok(tree(text, format)?.to_serde_value().unwrap_or_default())
}

pub fn edit(text: &str, format: Format, edits: &[Edit]) -> Option<String> {
    let root = tree(text, format).ok()?;
    let top = CstNode::from(root.object_value_or_set());
    for (way, change) in edits {
        let node = way.iter().try_fold(top.clone(), |node, step| match *step {
            Step::Key(key) => node.as_object()?.get(key)?.value(),
            Step::Index(index) => node.as_array()?.elements().into_iter().nth(index),
        })?;
        match *change {
            Change::Set(key, value) => match node.as_object()?.get(key) {
                Some(property) => property.set_value(input(value)),
                None => drop(node.as_object()?.append(key, input(value))),
            },
            Change::Unset(key) => node.as_object()?.get(key)?.remove(),
            Change::Push(value) => drop(node.as_array()?.append(input(value))),
            Change::Remove(index) => node.as_array()?.elements().into_iter().nth(index)?.remove(),
        }
    }
    Some(root.to_string())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => CstInputValue::Object(
            map.iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}
