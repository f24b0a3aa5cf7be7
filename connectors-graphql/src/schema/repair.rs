//! Mends the flaws of real schemas that would mislead validation or search.

use std::collections::{BTreeSet, HashSet};

use apollo_compiler::ast::DirectiveLocation;
use apollo_compiler::schema::{ComponentName, DirectiveDefinition, ExtendedType, ScalarType};
use apollo_compiler::{Name, Node, Schema, name};
use connectors_core::{Error, Result};

use super::{fields, quote};

/// Afterwards, each name that the schema uses is defined.
pub(crate) fn repair(schema: &mut Schema, diagnostics: &mut Vec<String>) -> Result<()> {
    for name in undefined(schema) {
        diagnostics.push(format!("`{}` is not defined, and is taken for a scalar", quote(&name)));
        let scalar =
            ScalarType { description: None, name: name.clone(), directives: <_>::default() };
        schema.types.insert(name, scalar.into());
    }
    drop_misfits(schema);
    // Servers use it without declaring it.
    schema.directive_definitions.entry(name!("oneOf")).or_insert_with_key(|name| {
        Node::new(DirectiveDefinition {
            description: None,
            name: name.clone(),
            arguments: Vec::new(),
            repeatable: false,
            locations: vec![DirectiveLocation::InputObject],
        })
    });
    let roots = &schema.schema_definition;
    if roots.query.is_none() && roots.mutation.is_none() {
        return Err(Error::config(
            "the schema has no root type; define `type Query`, or name one with `schema { query: … }`",
        ));
    }
    Ok(())
}

fn undefined(schema: &Schema) -> BTreeSet<Name> {
    let types = schema.types.values();
    let outputs = types.clone().flat_map(fields);
    let input_fields =
        types.filter_map(ExtendedType::as_input_object).flat_map(|it| it.fields.values());
    let inputs = (outputs.clone().flat_map(|field| &field.arguments))
        .chain(input_fields.map(|field| &field.node))
        .chain(schema.directive_definitions.values().flat_map(|it| &it.arguments));
    (outputs.map(|it| &it.ty).chain(inputs.map(|it| &*it.ty)))
        .map(|ty| ty.inner_named_type())
        .filter(|name| !schema.types.contains_key(*name))
        .cloned()
        .collect()
}

/// Drops roots, members and interfaces of the wrong kind, and names that no document can use.
fn drop_misfits(schema: &mut Schema) {
    let of_kind = |is: fn(&ExtendedType) -> bool| -> HashSet<Name> {
        schema.types.iter().filter(|(_, it)| is(it)).map(|(name, _)| name.clone()).collect()
    };
    let (objects, interfaces) =
        (of_kind(ExtendedType::is_object), of_kind(ExtendedType::is_interface));
    let is_object = |it: &ComponentName| objects.contains(&it.name);
    let is_interface = |it: &ComponentName| interfaces.contains(&it.name);

    let roots = schema.schema_definition.make_mut();
    for root in [&mut roots.query, &mut roots.mutation, &mut roots.subscription] {
        root.take_if(|it| !is_object(it));
    }
    for definition in schema.types.values_mut().filter(|it| !it.is_built_in()) {
        match definition {
            ExtendedType::Object(it) => {
                let object = it.make_mut();
                object.implements_interfaces.retain(is_interface);
                object.fields.retain(|name, _| !is_meta_field(name));
            }
            ExtendedType::Interface(it) => it.make_mut().implements_interfaces.retain(is_interface),
            ExtendedType::Union(it) => it.make_mut().members.retain(is_object),
            ExtendedType::Enum(it) => {
                it.make_mut()
                    .values
                    .retain(|name, _| !matches!(&**name, "true" | "false" | "null"));
            }
            ExtendedType::Scalar(_) | ExtendedType::InputObject(_) => {}
        }
    }
}

/// Some servers list these among a type's own fields.
fn is_meta_field(name: &str) -> bool {
    matches!(name, "__schema" | "__type" | "__typename")
}
