//! From an introspection result to a schema.

use std::borrow::Cow;
use std::collections::HashMap;

use apollo_compiler::ast::{self, DirectiveLocation as Location};
use apollo_compiler::schema::{
    Component, ComponentName, DirectiveDefinition, EnumType, EnumValueDefinition, ExtendedType,
    FieldDefinition, InputObjectType, InputValueDefinition, InterfaceType, ObjectType, ScalarType,
    Type, UnionType,
};
use apollo_compiler::{Name, Node, Schema, name};
use connectors_core::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

use super::{parser, quote};

#[rustfmt::skip]
const LOCATIONS: [Location; 19] = [
    Location::Query, Location::Mutation, Location::Subscription, Location::Field,
    Location::FragmentDefinition, Location::FragmentSpread, Location::InlineFragment,
    Location::VariableDefinition, Location::Schema, Location::Scalar, Location::Object,
    Location::FieldDefinition, Location::ArgumentDefinition, Location::Interface, Location::Union,
    Location::Enum, Location::EnumValue, Location::InputObject, Location::InputFieldDefinition,
];

/// Serde borrows a `Cow` only where it is a field's whole type.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Servers write an empty list as `[]`, as `null` or not at all.
type List<'a> = Option<Vec<Item<'a>>>;

/// A response, its `data` or its `__schema`: people save any of the three.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a", expecting = "an object")]
struct Layer<'a> {
    #[serde(alias = "__schema")]
    data: Option<Box<Layer<'a>>>,
    errors: Option<Value>,
    query_type: Option<Reference<'a>>,
    mutation_type: Option<Reference<'a>>,
    subscription_type: Option<Reference<'a>>,
    types: Option<Vec<Described<'a>>>,
    directives: Option<Vec<Directive<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct Described<'a> {
    kind: Text<'a>,
    name: Text<'a>,
    description: Option<Text<'a>>,
    is_one_of: Option<bool>,
    fields: List<'a>,
    input_fields: List<'a>,
    enum_values: List<'a>,
    interfaces: Option<Vec<Reference<'a>>>,
    possible_types: Option<Vec<Reference<'a>>>,
}

/// A field, an input value or an enum value.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct Item<'a> {
    name: Text<'a>,
    description: Option<Text<'a>>,
    args: List<'a>,
    r#type: Option<Reference<'a>>,
    default_value: Option<Value>,
    is_deprecated: Option<bool>,
    deprecation_reason: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct Reference<'a> {
    kind: Option<Text<'a>>,
    name: Option<Text<'a>>,
    of_type: Option<Box<Reference<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct Directive<'a> {
    name: Text<'a>,
    args: List<'a>,
    locations: Option<Vec<Text<'a>>>,
    is_repeatable: Option<bool>,
    // Before 2016, these stood for the locations.
    on_operation: Option<bool>,
    on_fragment: Option<bool>,
    on_field: Option<bool>,
}

pub(super) fn read(json: &str) -> Result<(Schema, Vec<String>)> {
    let mut layer: Layer<'_> = serde_json::from_str(json).map_err(|cause| {
        Error::config(format!("it is not an introspection result: {}", quote(&cause.to_string())))
    })?;
    let errors = layer.errors.take();
    while let Some(inner) = layer.data.take() {
        layer = *inner;
    }
    let Some(types) = layer.types else {
        let message = errors.as_ref().and_then(|it| it.pointer("/0/message")?.as_str());
        return Err(Error::config(match message {
            Some(message) => {
                format!("introspection was answered with an error: {}", quote(message))
            }
            None => "it is JSON without `__schema`; give SDL or an introspection result".to_owned(),
        }));
    };

    let (mut schema, mut reader) = (Schema::new(), Reader::default());
    let roots = schema.schema_definition.make_mut();
    [roots.query, roots.mutation, roots.subscription] =
        [layer.query_type, layer.mutation_type, layer.subscription_type].map(|it| it?.name());
    schema.types.reserve(types.len());
    for described in types.iter().filter(|it| !it.name.0.starts_with("__")) {
        if let Some(definition) = reader.definition(described) {
            schema.types.entry(definition.name().clone()).or_insert(definition);
        }
    }
    for directive in layer.directives.iter().flatten().filter_map(|it| reader.directive(it)) {
        schema.directive_definitions.entry(directive.name.clone()).or_insert(directive.into());
    }
    // Some servers state an implementation only on the interface's side.
    for interface in types.iter().filter(|it| it.kind.0 == "INTERFACE") {
        for object in interface.possible_types.iter().flatten().filter_map(|it| it.name.as_ref()) {
            if let Some(ExtendedType::Object(object)) = schema.types.get_mut(&*object.0)
                && !object.implements_interfaces.contains(&*interface.name.0)
            {
                let name = Name::new(&interface.name.0).ok().map(ComponentName::from);
                object.make_mut().implements_interfaces.extend(name);
            }
        }
    }
    Ok((schema, reader.diagnostics))
}

#[derive(Default)]
struct Reader {
    diagnostics: Vec<String>,
    /// The same few defaults recur, and each takes a run of the parser.
    defaults: HashMap<String, Node<ast::Value>>,
}

impl Reader {
    fn definition(&mut self, it: &Described<'_>) -> Option<ExtendedType> {
        let name = self.name(&it.name)?;
        let description = prose(&it.description);
        let directives = Default::default();
        let names = |list: &Option<Vec<Reference<'_>>>| {
            list.iter().flatten().filter_map(Reference::name).collect()
        };
        Some(match &*it.kind.0 {
            "SCALAR" => ScalarType { description, name, directives }.into(),
            kind @ ("OBJECT" | "INTERFACE") => {
                let implements_interfaces = names(&it.interfaces);
                let fields = it.fields.iter().flatten().filter_map(|it| self.field(it));
                let fields = fields.map(|it| (it.name.clone(), Component::new(it))).collect();
                if kind == "OBJECT" {
                    ObjectType { description, name, implements_interfaces, directives, fields }
                        .into()
                } else {
                    InterfaceType { description, name, implements_interfaces, directives, fields }
                        .into()
                }
            }
            "UNION" => {
                let members = names(&it.possible_types);
                UnionType { description, name, directives, members }.into()
            }
            "ENUM" => {
                let values = it.enum_values.iter().flatten().filter_map(|it| self.enum_value(it));
                let values = values.map(|it| (it.value.clone(), Component::new(it))).collect();
                EnumType { description, name, directives, values }.into()
            }
            "INPUT_OBJECT" => {
                let fields = self.inputs(&it.input_fields).into_iter();
                let fields = fields.map(|it| (it.name.clone(), it.into())).collect();
                let mut input = InputObjectType { description, name, directives, fields };
                if it.is_one_of == Some(true) {
                    input.directives.push(ast::Directive::new(name!("oneOf")));
                }
                input.into()
            }
            _ => return self.leave_out(&it.name, "its kind is unknown"),
        })
    }

    fn field(&mut self, it: &Item<'_>) -> Option<FieldDefinition> {
        Some(FieldDefinition {
            description: prose(&it.description),
            name: self.name(&it.name)?,
            arguments: self.inputs(&it.args),
            ty: self.type_of(it)?,
            directives: it.deprecation(),
        })
    }

    fn inputs(&mut self, list: &List<'_>) -> Vec<Node<InputValueDefinition>> {
        let input = |it: &Item<'_>| {
            Some(Node::new(InputValueDefinition {
                description: prose(&it.description),
                name: self.name(&it.name)?,
                ty: self.type_of(it)?.into(),
                default_value: it.default_value.as_ref().map(|it| self.default_value(it)),
                directives: it.deprecation(),
            }))
        };
        list.iter().flatten().filter_map(input).collect()
    }

    fn enum_value(&mut self, it: &Item<'_>) -> Option<EnumValueDefinition> {
        let (description, directives) = (prose(&it.description), it.deprecation());
        Some(EnumValueDefinition { description, value: self.name(&it.name)?, directives })
    }

    fn directive(&mut self, it: &Directive<'_>) -> Option<DirectiveDefinition> {
        let is_allowed = |location: &Location| match (&it.locations, location) {
            (Some(names), _) => names.iter().any(|name| name.0 == location.name()),
            (None, Location::Query | Location::Mutation) => it.on_operation == Some(true),
            (None, Location::FragmentSpread | Location::InlineFragment) => {
                it.on_fragment == Some(true)
            }
            (None, Location::Field) => it.on_field == Some(true),
            (None, _) => false,
        };
        Some(DirectiveDefinition {
            description: None,
            name: self.name(&it.name)?,
            arguments: self.inputs(&it.args),
            repeatable: it.is_repeatable == Some(true),
            locations: LOCATIONS.into_iter().filter(is_allowed).collect(),
        })
    }

    /// One that is no GraphQL literal is kept as a string, since it still makes its input optional.
    fn default_value(&mut self, given: &Value) -> Node<ast::Value> {
        let text = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
        let parse =
            |text: &String| literal(text).unwrap_or_else(|| Node::new(text.as_str().into()));
        self.defaults.entry(text).or_insert_with_key(parse).clone()
    }

    fn type_of(&mut self, it: &Item<'_>) -> Option<Type> {
        let found = it.r#type.as_ref().and_then(Reference::to_type);
        found.or_else(|| self.leave_out(&it.name, "its type is incomplete"))
    }

    fn name(&mut self, name: &Text<'_>) -> Option<Name> {
        Name::new(&name.0).ok().or_else(|| self.leave_out(name, "that is not a GraphQL name"))
    }

    fn leave_out<T>(&mut self, name: &Text<'_>, reason: &str) -> Option<T> {
        self.diagnostics.push(format!("`{}` is left out: {reason}", quote(&name.0)));
        None
    }
}

impl Item<'_> {
    fn deprecation(&self) -> ast::DirectiveList {
        let directive = || {
            let reason = self.deprecation_reason.iter().map(|it| {
                Node::new(ast::Argument {
                    name: name!("reason"),
                    value: Node::new(it.0.as_ref().into()),
                })
            });
            ast::Directive { name: name!("deprecated"), arguments: reason.collect() }
        };
        (self.is_deprecated == Some(true)).then(directive).into_iter().collect()
    }
}

impl Reference<'_> {
    fn name(&self) -> Option<ComponentName> {
        Name::new(&self.name.as_ref()?.0).ok().map(ComponentName::from)
    }

    fn to_type(&self) -> Option<Type> {
        Some(match self.kind.as_ref().map(|kind| &*kind.0) {
            Some("NON_NULL") => self.of_type.as_ref()?.to_type()?.non_null(),
            Some("LIST") => self.of_type.as_ref()?.to_type()?.list(),
            _ => Type::Named(self.name()?.name),
        })
    }
}

fn prose(text: &Option<Text<'_>>) -> Option<Node<str>> {
    text.as_ref().filter(|it| !it.0.is_empty()).map(|it| Node::new_str(&it.0))
}

/// The parser reads a value only as part of a document.
fn literal(text: &str) -> Option<Node<ast::Value>> {
    let document = parser().parse_ast(format!("input I {{ f: T = {text}\n}}"), "").ok()?;
    match document.definitions.as_slice() {
        [ast::Definition::InputObjectTypeDefinition(input)] if input.fields.len() == 1 => {
            input.fields.first()?.default_value.clone()
        }
        _ => None,
    }
}
