//! Writing pins into a field's arguments, and those arguments back into the document.

use apollo_compiler::ast::{self, FieldDefinition, FloatValue, IntValue, Type, VariableDefinition};
use apollo_compiler::{Name, Node, Schema};
use connectors_core::policy::{Pin, PinMode};
use connectors_core::{Error, Result};
use indexmap::IndexMap;
use serde_json::Value;

use super::coerce::coerce;
use super::explain::invalid;
use super::values::Values;
use super::{Arguments, Input};
use crate::visible::{Placed, Visible};

/// Writes one pin. Where its path crosses a list, it goes into every item.
pub(super) fn write(
    Placed { pin, path, .. }: &Placed<'_>,
    arguments: &mut Arguments,
    field: &FieldDefinition,
    visible: &Visible<'_>,
) -> Result<()> {
    let Some((name, keys)) = path.split_first() else { return Ok(()) };
    let Some(argument) = field.argument_by_name(name) else { return Ok(()) };
    let value = visible.view.caller().resolve(&pin.value)?;
    let slot = arguments.entry(argument.name.clone()).or_insert(ABSENT);
    Writer { pin, value, visible, argument: name }.write(slot, Some(&argument.ty), keys)
}

/// Stands in a slot until the pin has filled it.
const ABSENT: Input = Input::Missing(Name::new_static_unchecked("absent"));

struct Writer<'a> {
    pin: &'a Pin,
    value: Value,
    visible: &'a Visible<'a>,
    argument: &'a str,
}

impl Writer<'_> {
    /// `ty` is `None` within a custom scalar.
    fn write(&self, slot: &mut Input, ty: Option<&Type>, keys: &[String]) -> Result<()> {
        let Some((key, rest)) = keys.split_first() else { return self.set(slot, ty) };
        if matches!(slot, Input::Null | Input::Missing(_)) {
            *slot = match ty.is_some_and(Type::is_list) {
                true => Input::List(vec![Input::Null]),
                false => Input::Object(IndexMap::new()),
            };
        }
        match slot {
            // An empty list of filters would leave the pin nowhere to stand.
            Input::List(items) if items.is_empty() && self.pin.mode != PinMode::Default => {
                Err(invalid(format!("`{}` cannot have an empty list", self.argument)))
            }
            Input::List(items) => {
                items.iter_mut().try_for_each(|it| self.write(it, ty.map(Type::item_type), keys))
            }
            Input::Object(entries) => {
                let schema = self.visible.graph.schema();
                let object = ty.and_then(|ty| schema.get_input_object(ty.inner_named_type()));
                let ty = object.and_then(|it| it.fields.get(key.as_str())).map(|it| &*it.ty);
                self.write(entries.entry(key.clone()).or_insert(ABSENT), ty, rest)
            }
            _ => Err(invalid(format!("`{}` must be made of objects", self.argument))),
        }
    }

    fn set(&self, slot: &mut Input, ty: Option<&Type>) -> Result<()> {
        match (self.pin.mode, &mut *slot, self.typed(ty)?) {
            (PinMode::Default, given, _) if given.is_given() => {}
            (PinMode::Append, Input::List(items), Input::List(more)) => items.extend(more),
            (PinMode::Append, Input::List(items), item) => items.push(item),
            (PinMode::Append, Input::String(text), Input::String(more)) => text.push_str(&more),
            (PinMode::Append, given, _) if given.is_given() && *given != Input::Null => {
                return Err(invalid(format!("`{}` must hold a list or a string", self.argument)));
            }
            (_, _, value) => *slot = value,
        }
        Ok(())
    }

    fn typed(&self, ty: Option<&Type>) -> Result<Input> {
        let Some(ty) = ty else { return Ok(Input::untyped(&self.value)) };
        coerce(&self.value, ty, "", self.visible).map_err(|_| {
            Error::config("a pinned value does not fit this field; no argument can fix that")
        })
    }
}

/// Turns pinned arguments into literals, and keeps the variables that some of them need.
#[derive(Default)]
pub(super) struct Literals(pub(super) Vec<(Node<VariableDefinition>, Value)>);

impl Literals {
    pub(super) fn of(
        &mut self,
        value: &Input,
        ty: &Type,
        schema: &Schema,
        values: &Values<'_>,
    ) -> Node<ast::Value> {
        let object = schema.get_input_object(ty.inner_named_type());
        Node::new(match (value, object) {
            (Input::List(items), _) if ty.is_list() => ast::Value::List(
                items.iter().map(|it| self.of(it, ty.item_type(), schema, values)).collect(),
            ),
            (Input::Object(entries), Some(object)) => {
                let known = |(key, value): (&String, _)| Some((object.fields.get(&**key)?, value));
                let entries = entries.iter().filter_map(known);
                let entries = entries
                    .map(|(it, value)| (it.name.clone(), self.of(value, &it.ty, schema, values)));
                ast::Value::Object(entries.collect())
            }
            _ => plain(value).unwrap_or_else(|| self.variable(value.to_json(), ty, values)),
        })
    }

    /// Equal values share a variable, so that fields which merged before still do.
    fn variable(&mut self, value: Value, ty: &Type, values: &Values<'_>) -> ast::Value {
        if let Some((known, _)) = self.0.iter().find(|it| it.1 == value && *it.0.ty == *ty) {
            return ast::Value::Variable(known.name.clone());
        }
        let mut name = format!("value{}", self.0.len());
        while values.is_defined(&name) {
            name.push('_');
        }
        let name = Name::new_unchecked(&name);
        let definition = VariableDefinition {
            name: name.clone(),
            ty: Node::new(ty.clone()),
            default_value: None,
            directives: ast::DirectiveList::new(),
        };
        self.0.push((Node::new(definition), value));
        ast::Value::Variable(name)
    }
}

/// A scalar as a literal, unless it has a key that GraphQL cannot spell.
fn plain(value: &Input) -> Option<ast::Value> {
    let node = |value| plain(value).map(Node::new);
    Some(match value {
        Input::Null => ast::Value::Null,
        Input::Missing(name) => ast::Value::Variable(name.clone()),
        Input::Boolean(flag) => ast::Value::Boolean(*flag),
        Input::Number(text) if text.contains(['.', 'e', 'E']) => {
            ast::Value::Float(FloatValue::new_parsed(text))
        }
        Input::Number(text) => ast::Value::Int(IntValue::new_parsed(text)),
        Input::String(text) => ast::Value::String(text.clone()),
        Input::Enum(name) => ast::Value::Enum(name.clone()),
        Input::List(items) => ast::Value::List(items.iter().map(node).collect::<Option<_>>()?),
        Input::Object(entries) => {
            let entries = entries.iter().map(|(key, it)| Name::new(key).ok().zip(node(it)));
            ast::Value::Object(entries.collect::<Option<_>>()?)
        }
    })
}
