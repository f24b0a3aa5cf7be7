//! Every field of the config file, from its JSON Schema.

use std::collections::{BTreeMap, BTreeSet};

use connectors::Config;
use serde_json::{Value, json};

use super::{code, listed, table};

pub(super) fn page() -> Vec<String> {
    let schema = Value::from(Config::schema(&connectors::factories()));
    let mut blocks = vec![
        "# Config fields".to_owned(),
        "[The config file](../config.md) says how it is read. A blank default means that the field \
         is absent or empty, unless its meaning says otherwise."
            .to_owned(),
        fields(&schema),
    ];
    for (name, definition) in members(&schema, "$defs") {
        blocks.extend([format!("## {name}"), meaning(definition)]);
        blocks.push(match definition.get("properties") {
            Some(_) => fields(definition),
            None if branches(definition).is_empty() => format!("Type: {}.", type_of(definition)),
            None => {
                let row = |branch: &Value| [type_of(branch), meaning(branch)];
                table(["One of", "Meaning"], branches(definition).iter().map(row))
            }
        });
    }
    blocks.retain(|block| !block.is_empty());
    blocks
}

/// Sorted, so that the page does not depend on how `serde_json` orders keys.
fn members<'a>(schema: &'a Value, key: &str) -> BTreeMap<&'a String, &'a Value> {
    schema.get(key).and_then(Value::as_object).into_iter().flatten().collect()
}

fn branches(schema: &Value) -> &[Value] {
    let list = ["oneOf", "anyOf"].iter().find_map(|key| schema.get(key)?.as_array());
    list.map_or(&[], Vec::as_slice)
}

fn meaning(schema: &Value) -> String {
    let text = schema["description"].as_str().unwrap_or_default();
    // The rest is for Rust programmers.
    text.split("\n\n").next().unwrap().replace("[`", "`").replace("`]", "`")
}

fn fields(schema: &Value) -> String {
    let row = |(name, field): (&String, &Value)| {
        let default = match field.get("default") {
            _ if schema["required"].as_array().is_some_and(|all| all.contains(&json!(name))) => {
                "required".to_owned()
            }
            // Serde leaves such a default out.
            None if field["type"] == "boolean" => code(false),
            // An object's own table has its defaults.
            None | Some(Value::Null | Value::Object(_)) => String::new(),
            Some(value) => code(value),
        };
        [code(name), type_of(field), default, meaning(field)]
    };
    table(
        ["Field", "Type", "Default", "Meaning"],
        members(schema, "properties").into_iter().map(row),
    )
}

fn grouped(schema: &Value) -> String {
    let text = type_of(schema);
    if text.contains(" or ") { format!("({text})") } else { text }
}

fn type_of(schema: &Value) -> String {
    if let Some(name) = schema["$ref"].as_str().and_then(|it| it.rsplit('/').next()) {
        return format!("[{name}](#{})", name.to_lowercase());
    }
    if let Some(values) = schema["enum"].as_array() {
        return listed(values.iter().map(code), " or ");
    }
    if let Some(value) = schema.get("const") {
        return code(value);
    }
    let named = |name: &str| match name {
        "array" => format!("list of {}", grouped(&schema["items"])),
        "object" if schema.get("properties").is_some() => {
            let fields = members(schema, "properties").into_iter();
            let fields = fields.map(|(name, field)| format!("`{name}`: {}", type_of(field)));
            format!("{{ {} }}", listed(fields, ", "))
        }
        "object" => format!("map of {}", grouped(&schema["additionalProperties"])),
        other => other.to_owned(),
    };
    let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), |it| it);
    let types = types.iter().filter_map(Value::as_str).filter(|it| *it != "null").map(named);
    let others = branches(schema).iter().filter(|it| it["type"] != "null").map(type_of);
    match BTreeSet::from_iter(types.chain(others)) {
        none if none.is_empty() => "any".to_owned(),
        types => listed(types, " or "),
    }
}
