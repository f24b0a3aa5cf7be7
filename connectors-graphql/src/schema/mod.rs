//! Reading a schema from any of its sources, and what its root fields are to the pipeline.

mod arguments;
mod document;
mod introspection;
mod queries;
mod repair;
mod risk;

use apollo_compiler::parser::Parser;
use apollo_compiler::schema::{ExtendedType, FieldDefinition};
use apollo_compiler::validation::DiagnosticList;
use apollo_compiler::{Name, Node, Schema};
use connectors_core::{Error, Result, text};

pub(crate) use arguments::definition;
pub(crate) use document::print_document;
pub(crate) use queries::introspection_queries;
pub(crate) use repair::repair;
pub(crate) use risk::{class, name_words, risk};

/// No real type or default value nests this deep, and the parser's own limit can exhaust the stack.
const MAX_NESTING: usize = 64;
const MAX_DIAGNOSTICS: usize = 10;
const MAX_QUOTED_CHARS: usize = 200;

/// The schema in `source`, and what had to be left out of it.
pub(crate) fn read(source: &[u8]) -> Result<(Schema, Vec<String>)> {
    let read = text::decode(source).and_then(|text| match text.trim_start().chars().next() {
        None => Err(Error::config("it is empty")),
        Some('<') => Err(Error::config("it is a web page, not SDL or an introspection result")),
        Some('{' | '[') => introspection::read(&text),
        Some(_) => read_sdl(&text),
    });
    read.map_err(|error| error.map_message(|why| format!("the schema cannot be read: {why}")))
}

fn read_sdl(text: &str) -> Result<(Schema, Vec<String>)> {
    let document = parser().parse_ast(text, "schema").map_err(|invalid| {
        let first = messages(&invalid.errors).next().unwrap_or_default();
        Error::config(format!("it is not valid SDL: {first}"))
    })?;
    let builder = Schema::builder().adopt_orphan_extensions().ignore_builtin_redefinitions();
    Ok(match builder.add_ast(&document).build() {
        Ok(schema) => (schema, Vec::new()),
        Err(flawed) => (flawed.partial, messages(&flawed.errors).collect()),
    })
}

fn parser() -> Parser {
    Parser::new().recursion_limit(MAX_NESTING)
}

fn messages(errors: &DiagnosticList) -> impl Iterator<Item = String> {
    // One more than is shown, so that it is known that there are more.
    errors.iter().take(MAX_DIAGNOSTICS + 1).map(|it| {
        let message = quote(&it.error.to_string());
        match it.line_column_range() {
            Some(at) => format!("line {}, column {}: {message}", at.start.line, at.start.column),
            None => message,
        }
    })
}

/// Outside text, as one short line.
fn quote(text: &str) -> String {
    text.chars().take(MAX_QUOTED_CHARS).map(|it| if it.is_control() { ' ' } else { it }).collect()
}

/// The first few diagnostics.
pub(crate) fn abridge(mut diagnostics: Vec<String>) -> Vec<String> {
    if diagnostics.len() > MAX_DIAGNOSTICS {
        diagnostics.truncate(MAX_DIAGNOSTICS);
        diagnostics.push("the schema has more such flaws".to_owned());
    }
    diagnostics
}

/// The fields of an object or an interface.
pub(crate) fn fields(of: &ExtendedType) -> impl Iterator<Item = &Node<FieldDefinition>> + Clone {
    let fields = match of {
        ExtendedType::Object(it) => Some(&it.fields),
        ExtendedType::Interface(it) => Some(&it.fields),
        _ => None,
    };
    fields.into_iter().flat_map(|all| all.values()).map(|field| &field.node)
}

/// The interfaces that an object or an interface implements.
pub(crate) fn interfaces(of: &ExtendedType) -> impl Iterator<Item = &Name> {
    let names = match of {
        ExtendedType::Object(it) => Some(&it.implements_interfaces),
        ExtendedType::Interface(it) => Some(&it.implements_interfaces),
        _ => None,
    };
    names.into_iter().flatten().map(|it| &it.name)
}
