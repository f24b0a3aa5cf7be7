//! Errors that tell a model where its query is wrong, and what it may have meant.

use apollo_compiler::ast::{Definition, Document};
use apollo_compiler::parser::{LineColumn, SourceMap, SourceSpan};
use apollo_compiler::schema::ExtendedType;
use apollo_compiler::validation::DiagnosticList;
use connectors_core::{Error, ErrorKind, nearest};

use super::ANY_SCALAR;
use crate::schema::fields;
use crate::search::reachable;
use crate::visible::Visible;

const MAX_COMPLAINTS: usize = 5;

/// The model's mistake.
pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArguments, message)
}

/// `error`, with its place in the query.
pub(super) fn at(error: Error, place: Option<SourceSpan>, sources: &SourceMap) -> Error {
    let position = position(place.and_then(|place| place.line_column(sources)));
    error.map_message(|message| format!("{position}{message}"))
}

fn position(place: Option<LineColumn>) -> String {
    place.map(|it| format!("line {}, column {}: ", it.line, it.column)).unwrap_or_default()
}

/// The first of these diagnostics as one error, unless none counts.
///
/// apollo-compiler keeps their kinds private, so they are told apart by their wording.
pub(super) fn diagnostics(
    list: &DiagnosticList,
    document: &Document,
    visible: &Visible<'_>,
) -> Option<Error> {
    let mut found: Vec<_> = list.iter().map(|it| (it.error.to_string(), it)).collect();
    // A pin may yet supply what is required, so the gate checks that once the pins are in.
    let has_pins = !visible.view.pins().is_empty();
    found.retain(|(message, _)| !(has_pins && message.starts_with("the required ")));
    // The gate checks each use of a variable itself, and knows of this directive.
    if visible.graph.schema().directive_definitions.contains_key(ANY_SCALAR) {
        let is_use = |message: &str| {
            message.ends_with(", found a variable") || message.contains("be used for argument `")
        };
        found.retain(|(message, _)| !is_use(message));
    }
    // An unknown field is left out of the document, and these complaints then follow from that.
    if found.iter().any(|(message, _)| message.contains("does not have a field")) {
        let echoes = ["must have a subselection", "unused variable", "must be used in"];
        found.retain(|(message, _)| !echoes.iter().any(|echo| message.contains(echo)));
    }
    let complaints = found.iter().take(MAX_COMPLAINTS).map(|(message, diagnostic)| {
        let position = position(diagnostic.line_column_range().map(|range| range.start));
        let hint = hint(message, document, visible).unwrap_or_default();
        format!("{position}{}{hint}", nearest::short(message))
    });
    (!found.is_empty()).then(|| invalid(Vec::from_iter(complaints).join("\n")))
}

fn hint(message: &str, document: &Document, visible: &Visible<'_>) -> Option<String> {
    let schema = visible.graph.schema();
    let parts: Vec<_> = message.split('`').collect();
    let known = |ty: &str| reachable(visible.graph, visible).contains(ty);
    Some(match parts[..] {
        ["type ", ty, " does not have a field ", wrong, ..] if known(ty) => {
            let names = fields(schema.types.get(ty)?).map(|it| it.name.as_str());
            nearest::hint(wrong, names.filter(|name| visible.allows(ty, name)))
        }
        ["the argument ", wrong, " is not supported by ", coordinate, ..] => {
            let (ty, field) = coordinate.split_once('.').filter(|(ty, _)| known(ty))?;
            let field = visible.field(ty, schema.type_field(ty, field).ok()?)?;
            nearest::hint(wrong, field.arguments.iter().map(|it| it.name.as_str()))
        }
        ["value " | "field ", wrong, " does not exist on ", ty, ..] => member(wrong, ty, visible),
        ["cannot find type " | "type condition ", wrong, ..]
            if !schema.types.contains_key(wrong) =>
        {
            let reach = reachable(visible.graph, visible);
            let names = schema.types.keys().map(|name| name.as_str());
            nearest::hint(wrong, names.filter(|name| reach.contains(name)))
        }
        ["cannot find directive ", wrong, ..] => {
            let names = schema.directive_definitions.keys().map(|name| name.as_str());
            nearest::hint(wrong.trim_start_matches('@'), names)
        }
        ["cannot find fragment ", wrong, ..] => {
            let all = document.definitions.iter().filter_map(Definition::as_fragment_definition);
            nearest::hint(wrong, all.map(|it| it.name.as_str()))
        }
        ["variable ", wrong, " is not defined"] => {
            let all = document.definitions.iter().filter_map(Definition::as_operation_definition);
            let names = all.flat_map(|it| &it.variables).map(|it| it.name.as_str());
            let wrong = wrong.trim_start_matches('$');
            nearest::hint(wrong, names.filter(|name| *name != wrong))
        }
        _ => return None,
    })
}

/// A hint at the enum value or input field of `ty` that is nearest to `wrong`.
pub(super) fn member(wrong: &str, ty: &str, visible: &Visible<'_>) -> String {
    let types = &visible.graph.schema().types;
    match types.get(ty).filter(|_| reachable(visible.graph, visible).contains(ty)) {
        Some(ExtendedType::Enum(it)) => {
            nearest::hint(wrong, it.values.keys().map(|it| it.as_str()))
        }
        Some(ExtendedType::InputObject(it)) => {
            let shown = it.fields.values().filter(|it| visible.input_field(ty, it).is_some());
            nearest::hint(wrong, shown.map(|it| it.name.as_str()))
        }
        _ => String::new(),
    }
}
