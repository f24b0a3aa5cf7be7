//! Answers `__schema`, `__type` and `__typename` from the view. The server is never asked.

use std::collections::HashSet;

use apollo_compiler::ast::FieldDefinition;
use apollo_compiler::collections::IndexMap;
use apollo_compiler::executable::OperationMap;
use apollo_compiler::schema::{Component, ExtendedType};
use apollo_compiler::validation::Valid;
use apollo_compiler::{ExecutableDocument, Name, Schema, introspection, request};
use connectors_core::{Error, ErrorKind, Result};
use serde_json::Value;

use super::explain::invalid;
use super::{Field, Passed};
use crate::search::reachable;
use crate::visible::Visible;

/// The lists that lead on to more types. Each one multiplies the size of the answer.
const LISTS: [&str; 5] = ["types", "fields", "inputFields", "interfaces", "possibleTypes"];
const MAX_NESTED_LISTS: usize = 2;

pub(super) fn answer(mut passed: Passed<'_>, visible: &Visible<'_>) -> Result<Value> {
    let whole = visible.graph.schema();
    check_size(&passed.request(whole)?.fields, 0)?;
    let shown = passed.introspects.then(|| Valid::assume_valid(shown(visible)));
    let schema = shown.as_ref().unwrap_or(whole);

    let Passed { operation, fragments, variables, .. } = passed;
    let operations = OperationMap::from_one(operation.clone());
    let document = ExecutableDocument { operations, fragments, sources: Default::default() };
    let failed = |error: request::RequestError| invalid(error.message().to_string());
    let unreadable = |cause| Error::caused_by(ErrorKind::InvalidArguments, "introspection", &cause);
    let variables = serde_json::from_value(variables.into()).map_err(unreadable)?;
    let variables =
        request::coerce_variable_values(whole, &operation, &variables).map_err(failed)?;
    let (implementers, document) = (schema.implementers_map(), Valid::assume_valid(document));
    let response =
        introspection::partial_execute(schema, &implementers, &document, &operation, &variables);
    serde_json::to_value(response.map_err(failed)?).map_err(unreadable)
}

fn check_size(fields: &[Field], lists: usize) -> Result<()> {
    let mut seen = HashSet::new();
    for Field { name, fields, .. } in fields {
        let lists = lists + usize::from(LISTS.contains(&name.as_str()));
        if lists > MAX_NESTED_LISTS
            || !(name == "__type" || name == "__typename" || seen.insert(name))
        {
            let message = format!(
                "introspection may nest {MAX_NESTED_LISTS} lists of types or fields, and repeat \
                 only `__type`; graphql_search_schema shows a type by its name"
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        check_size(fields, lists)?;
    }
    Ok(())
}

/// The schema without all that this caller cannot use.
fn shown(visible: &Visible<'_>) -> Schema {
    let reach = reachable(visible.graph, visible);
    let mut schema = visible.graph.schema().clone().into_inner();
    let of_directives = schema.directive_definitions.values().flat_map(|it| &it.arguments);
    let mut kept: HashSet<Name> =
        of_directives.map(|it| it.ty.inner_named_type().clone()).collect();
    let roots = schema.schema_definition.make_mut();
    kept.extend(roots.query.as_ref().map(|root| root.name.clone()));
    let usable = schema.types.iter().filter(|(name, it)| it.is_built_in() || reach.contains(name));
    kept.extend(usable.map(|(name, _)| name.clone()));
    roots.subscription = None;
    roots.mutation.take_if(|root| !kept.contains(&root.name));

    schema.types.retain(|name, _| kept.contains(name));
    for (name, ty) in schema.types.iter_mut().filter(|(_, ty)| !ty.is_built_in()) {
        let show = |fields: &mut IndexMap<Name, Component<FieldDefinition>>| {
            fields.retain(|_, it| visible.field(name, it).map(|shown| it.node = shown).is_some());
        };
        match ty {
            ExtendedType::Object(it) => show(&mut it.make_mut().fields),
            ExtendedType::Interface(it) => show(&mut it.make_mut().fields),
            ExtendedType::InputObject(it) => it.make_mut().fields.retain(|_, it| {
                visible.input_field(name, it).map(|shown| it.node = shown).is_some()
            }),
            _ => {}
        }
    }
    schema
}
