//! The pieces of SDL. Outside text only ever stands in a string.

use apollo_compiler::Node;
use apollo_compiler::ast::DirectiveList;
use apollo_compiler::schema::{
    EnumValueDefinition, ExtendedType, FieldDefinition, InputValueDefinition,
};
use serde_json::Value;

use super::prose;

const MAX_DEFAULT_BYTES: usize = 100;
const REASON_BYTES: usize = 120;

/// `type Issue`, `input Filter @oneOf` and so on.
pub(super) fn head(of: &ExtendedType) -> String {
    let keyword = match of {
        ExtendedType::Scalar(_) => "scalar",
        ExtendedType::Object(_) => "type",
        ExtendedType::Interface(_) => "interface",
        ExtendedType::Union(_) => "union",
        ExtendedType::Enum(_) => "enum",
        ExtendedType::InputObject(_) => "input",
    };
    let is_one_of = of.is_input_object() && of.directives().has("oneOf");
    format!("{keyword} {}{}", of.name(), if is_one_of { " @oneOf" } else { "" })
}

/// With `argument_bytes` of each argument's description.
pub(super) fn field(it: &FieldDefinition, argument_bytes: usize) -> String {
    let mut arguments = String::new();
    for argument in &it.arguments {
        let note = description(&argument.description, argument_bytes);
        arguments += match (argument_bytes, arguments.is_empty()) {
            (0, true) => "",
            (0, false) => ", ",
            _ => "\n    ",
        };
        arguments.extend(note.map(|note| note + " "));
        arguments += &input(argument);
    }
    if !arguments.is_empty() {
        arguments = format!("({arguments})");
    }
    format!("{}{arguments}: {}{}", it.name, it.ty, deprecation(&it.directives))
}

pub(super) fn input(it: &InputValueDefinition) -> String {
    let default = it.default_value.as_ref().map(|it| it.serialize().no_indent().to_string());
    let ty = match default {
        Some(value) if value.len() <= MAX_DEFAULT_BYTES => format!("{} = {value}", it.ty),
        // What matters is that it can be left out.
        Some(_) => (*it.ty).clone().nullable().to_string(),
        None => it.ty.to_string(),
    };
    format!("{}: {ty}{}", it.name, deprecation(&it.directives))
}

pub(super) fn enum_value(it: &EnumValueDefinition) -> String {
    format!("{}{}", it.value, deprecation(&it.directives))
}

/// At most `bytes` of a description, in quotes.
pub(super) fn description(text: &Option<Node<str>>, bytes: usize) -> Option<String> {
    string(text.as_deref()?, bytes)
}

fn deprecation(directives: &DirectiveList) -> String {
    let Some(directive) = directives.get("deprecated") else { return String::new() };
    let reason = directive.specified_argument_by_name("reason").and_then(|it| it.as_str());
    match reason.and_then(|it| string(it, REASON_BYTES)) {
        Some(reason) => format!(" @deprecated(reason: {reason})"),
        None => " @deprecated".to_owned(),
    }
}

/// Every JSON string is a GraphQL string.
fn string(text: &str, bytes: usize) -> Option<String> {
    let line = (bytes > 0).then(|| prose::line(text, bytes)).filter(|line| !line.is_empty())?;
    Some(Value::from(line).to_string())
}
