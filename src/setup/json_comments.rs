//! JSON with comments, which Gemini CLI allows: reading it, and changing it with each comment kept.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use crate::agents::hook_list::Json;

const ONLY_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(text: &str) -> Result<Json> {
    let json: Option<Json> = jsonc_parser::parse_to_serde_value(text, &ONLY_COMMENTS)?;
    Ok(json.unwrap_or_default())
}

/// `text`, changed only where it differs from `wanted`.
pub fn edit(text: &str, wanted: &Json) -> Result<String> {
    let root = CstRootNode::parse(text, &ONLY_COMMENTS)?;
    edit_object(&root.object_value_or_set(), &parse(text)?, wanted);
    let edited = root.to_string();
    let result = parse(&edited).context("the edit would have broken it")?;
    ensure!(result == *wanted, "it cannot be edited around its comments; is a key there twice?");
    Ok(edited)
}

fn edit_object(object: &CstObject, old: &Json, new: &Json) {
    for gone in old.keys().filter(|key| !new.contains_key(*key)).filter_map(|key| object.get(key)) {
        gone.remove();
    }
    for (key, value) in new {
        match object.get(key).zip(old.get(key)) {
            Some((property, old)) => {
                if !property.value().is_some_and(|node| edit_within(&node, old, value)) {
                    property.set_value(input(value));
                }
            }
            None => drop(object.append(key, input(value))),
        }
    }
}

fn edit_array(array: &CstArray, old: &[Value], mut new: &[Value]) {
    for (index, (node, value)) in array.elements().into_iter().zip(old).enumerate() {
        // The next wanted element is a changed form of this one, unless it is still to come.
        let is_kept = new.first().is_some_and(|next| {
            next == value || (!old[index..].contains(next) && edit_within(&node, value, next))
        });
        if is_kept { new = &new[1..] } else { node.remove() }
    }
    for value in new {
        array.append(input(value));
    }
}

/// Returns false, having changed nothing, if the node has to be replaced whole.
fn edit_within(node: &CstNode, old: &Value, new: &Value) -> bool {
    match (old, new) {
        _ if old == new => true,
        (Value::Object(old), Value::Object(new)) => {
            node.as_object().inspect(|object| edit_object(object, old, new)).is_some()
        }
        (Value::Array(old), Value::Array(new)) => {
            node.as_array().inspect(|array| edit_array(array, old, new)).is_some()
        }
        _ => false,
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input).collect()),
        Value::Object(object) => CstInputValue::Object(
            object.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn objects() -> impl Strategy<Value = Json> {
        let leaf =
            prop_oneof![(0..3).prop_map(Value::from), r#"[a/*"\\]{0,3}"#.prop_map(Value::from)];
        let value = leaf.prop_recursive(3, 16, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec(("[ab]", inner), 0..3).prop_map(Value::from_iter),
            ]
        });
        prop::collection::vec(("[abc]", value), 0..4).prop_map(Json::from_iter)
    }

    proptest! {
        #[test]
        fn any_object_can_be_edited_into_any_other(old in objects(), new in objects()) {
            let lines = serde_json::to_string_pretty(&old).unwrap().replace('\n', " // note\n");
            let edited = edit(&format!("/* mine */\n{lines}"), &new).unwrap();
            prop_assert!(edited.starts_with("/* mine */"));
            prop_assert_eq!(parse(&edited).unwrap(), new);
        }
    }
}
