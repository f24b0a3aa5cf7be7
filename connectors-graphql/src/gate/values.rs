//! Reading the values in a document, with the checks on them that apollo-compiler leaves out.

use std::collections::HashMap;

use apollo_compiler::ast::{self, InputValueDefinition, Type, VariableDefinition};
use apollo_compiler::schema::InputObjectType;
use apollo_compiler::{Name, Node, Schema};
use connectors_core::Result;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::coerce::coerce;
use super::explain::invalid;
use super::{ANY_SCALAR, Input, QueryLimits};
use crate::visible::Visible;

/// The variables of one operation, and what its values have cost so far.
pub(super) struct Values<'a> {
    schema: &'a Schema,
    limits: &'a QueryLimits,
    variables: HashMap<Name, (Node<VariableDefinition>, Input)>,
    size: usize,
}

/// What may stand in one place. Within a custom scalar there is no such thing.
#[derive(Clone, Copy)]
struct Place<'a> {
    ty: &'a Type,
    has_default: bool,
    is_one_of: bool,
}

impl<'a> Place<'a> {
    fn of(ty: &'a Type) -> Self {
        Self { ty, has_default: false, is_one_of: false }
    }

    fn of_input(input: &'a InputValueDefinition) -> Self {
        Self { has_default: input.default_value.is_some(), ..Self::of(&input.ty) }
    }

    /// The specification's `IsVariableUsageAllowed`, but for [`ANY_SCALAR`].
    fn takes(self, variable: &VariableDefinition, schema: &Schema) -> bool {
        let has_default = variable.default_value.as_ref().is_some_and(|it| !it.is_null());
        let is_certain = variable.ty.is_non_null() || has_default || self.has_default;
        let given = variable.ty.inner_named_type();
        let takes_any = (schema.get_scalar(self.ty.inner_named_type()))
            .is_some_and(|it| it.directives.has(ANY_SCALAR))
            && schema.get_scalar(given).is_some_and(|it| it.is_built_in());
        let wanted = if takes_any { renamed(self.ty, given) } else { self.ty.clone() };
        (is_certain || !(self.ty.is_non_null() || self.is_one_of))
            && variable.ty.is_assignable_to(&wanted.nullable())
    }
}

/// `ty`, with `name` inside its lists.
fn renamed(ty: &Type, name: &Name) -> Type {
    let renamed =
        if ty.is_list() { renamed(ty.item_type(), name).list() } else { Type::Named(name.clone()) };
    if ty.is_non_null() { renamed.non_null() } else { renamed }
}

impl<'a> Values<'a> {
    pub(super) fn new(schema: &'a Schema, limits: &'a QueryLimits) -> Self {
        Self { schema, limits, variables: HashMap::new(), size: 0 }
    }

    /// Gives a variable its value: the one in `given`, or else its default.
    pub(super) fn define(
        &mut self,
        variable: &Node<VariableDefinition>,
        given: &Map<String, Value>,
        visible: &Visible<'_>,
    ) -> Result<()> {
        let VariableDefinition { name, ty, default_value, .. } = &**variable;
        let default = default_value.as_ref().map(|it| self.read(it, Some(Place::of(ty))));
        let value = match (given.get(name.as_str()), default.transpose()?) {
            (Some(value), _) => coerce(value, ty, &format!("${name}"), visible)?,
            (None, Some(default)) => default,
            (None, None) if ty.is_non_null() => {
                return Err(invalid(format!(
                    "`${name}` of type `{ty}` is missing from `variables`"
                )));
            }
            (None, None) => Input::Missing(name.clone()),
        };
        self.variables.insert(name.clone(), (variable.clone(), value));
        Ok(())
    }

    pub(super) fn coerced(&self, variable: &str) -> Option<&Input> {
        self.variables.get(variable).map(|(_, value)| value)
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    /// The value of an argument or input field, with its variables filled in.
    pub(super) fn of(&mut self, value: &ast::Value, input: &InputValueDefinition) -> Result<Input> {
        self.read(value, Some(Place::of_input(input)))
    }

    /// Counts one more copy of `value`.
    pub(super) fn charge(&mut self, value: &Input) -> Result<()> {
        self.size = self.size.saturating_add(value.size());
        self.limits.check_values(self.size)
    }

    fn read(&mut self, value: &ast::Value, place: Option<Place<'_>>) -> Result<Input> {
        let item = place.filter(|it| it.ty.is_list()).map(|it| Place::of(it.ty.item_type()));
        Ok(match value {
            ast::Value::Variable(name) => self.variable(name, place)?,
            ast::Value::Null => Input::Null,
            ast::Value::List(items) => {
                Input::List(items.iter().map(|it| self.read(it, item)).collect::<Result<_>>()?)
            }
            _ if item.is_some() => Input::List(vec![self.read(value, item)?]),
            ast::Value::Boolean(flag) => Input::Boolean(*flag),
            ast::Value::Int(number) => Input::Number(number.as_str().to_owned()),
            ast::Value::Float(number) => Input::Number(number.as_str().to_owned()),
            ast::Value::String(text) => Input::String(text.clone()),
            ast::Value::Enum(name) => Input::Enum(name.clone()),
            ast::Value::Object(entries) => {
                let ty =
                    place.and_then(|it| self.schema.get_input_object(it.ty.inner_named_type()));
                let is_one_of = ty.is_some_and(|ty| is_one_of(ty));
                let mut object = IndexMap::with_capacity(entries.len());
                for (key, value) in entries {
                    let field = ty.and_then(|ty| ty.fields.get(key));
                    let place = field.map(|it| Place { is_one_of, ..Place::of_input(it) });
                    if object.insert(key.to_string(), self.read(value, place)?).is_some() {
                        return Err(invalid(format!("the input field `{key}` is given twice")));
                    }
                }
                Input::Object(object)
            }
        })
    }

    fn variable(&mut self, name: &Name, place: Option<Place<'_>>) -> Result<Input> {
        let undefined = || invalid(format!("variable `${name}` is not defined"));
        let (variable, value) = self.variables.get(name).ok_or_else(undefined)?;
        if let Some(Place { ty, is_one_of, .. }) =
            place.filter(|place| !place.takes(variable, self.schema))
        {
            let wanted = if is_one_of { ty.clone().non_null() } else { ty.clone() };
            return Err(invalid(format!(
                "variable `${name}` of type `{}` cannot be used where `{wanted}` is expected",
                variable.ty
            )));
        }
        let value = value.clone();
        self.charge(&value).map(|()| value)
    }
}

fn is_one_of(ty: &InputObjectType) -> bool {
    ty.directives.has("oneOf")
}

/// Refuses an argument or input field that lacks something required, at any depth.
pub(super) fn complete(
    value: Option<&Input>,
    input: &InputValueDefinition,
    schema: &Schema,
) -> Result<()> {
    let InputValueDefinition { name, ty, .. } = input;
    match value.filter(|it| it.is_given()) {
        None if input.is_required() => Err(invalid(format!("`{name}` of type `{ty}` is required"))),
        None => Ok(()),
        Some(value) => complete_value(value, name, ty, schema),
    }
}

fn complete_value(value: &Input, name: &Name, ty: &Type, schema: &Schema) -> Result<()> {
    match value {
        Input::Null | Input::Missing(_) if ty.is_non_null() => {
            Err(invalid(format!("`{name}` cannot have null in place of `{ty}`")))
        }
        Input::List(items) if ty.is_list() => {
            items.iter().try_for_each(|item| complete_value(item, name, ty.item_type(), schema))
        }
        Input::Object(entries) => {
            let Some(ty) = schema.get_input_object(ty.inner_named_type()) else { return Ok(()) };
            let is_set = |value: &Input| value.is_given() && *value != Input::Null;
            if is_one_of(ty) && !(entries.len() == 1 && entries.values().all(is_set)) {
                return Err(invalid(format!("`{}` takes exactly one field, not null", ty.name)));
            }
            ty.fields
                .values()
                .try_for_each(|it| complete(entries.get(it.name.as_str()), it, schema))
        }
        _ => Ok(()),
    }
}
