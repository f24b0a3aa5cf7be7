//! An operation as a tree of fields, for an executor in this process.

use std::collections::HashMap;

use apollo_compiler::ast::{DirectiveList, InputValueDefinition, OperationType, Type};
use apollo_compiler::executable::{self, FragmentMap, Selection, SelectionSet};
use apollo_compiler::parser::SourceSpan;
use apollo_compiler::{Name, Node, Schema};
use connectors_core::Result;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::limits::{MAX_NESTING, too_nested};
use super::values::Values;
use super::{Arguments, Input, Passed};

/// A query or a mutation, on a schema that has no interfaces or unions.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// Never a subscription.
    #[serde(serialize_with = "by_name")]
    pub operation_type: OperationType,
    /// The root fields, in order.
    pub fields: Vec<Field>,
}

fn by_name<S: Serializer>(ty: &OperationType, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(ty.name())
}

/// One entry of the response, with fragments, `@skip` and `@include` applied.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// The alias, or else the name.
    pub key: Name,
    /// The field's name, which may be `__typename`.
    pub name: Name,
    /// The type that has the field.
    pub parent: Name,
    /// With variables, defaults and pins filled in.
    pub arguments: Arguments,
    /// What is selected of its value.
    pub fields: Vec<Field>,
}

impl Passed<'_> {
    pub(crate) fn request(&mut self, schema: &Schema) -> Result<Request> {
        let Self { operation, fragments, arguments, values, .. } = self;
        let mut collector = Collector { schema, fragments, arguments, values };
        let fields = collector.fields([&operation.selection_set])?;
        Ok(Request { operation_type: operation.operation_type, fields })
    }
}

struct Collector<'a, 'v> {
    schema: &'a Schema,
    fragments: &'a FragmentMap,
    arguments: &'a HashMap<Option<SourceSpan>, Arguments>,
    values: &'a mut Values<'v>,
}

/// By response key: the parent type, and each field that was written with that key.
type Groups<'a> = IndexMap<&'a Name, (&'a Name, Vec<&'a Node<executable::Field>>)>;

impl<'a> Collector<'a, '_> {
    fn fields(&mut self, sets: impl IntoIterator<Item = &'a SelectionSet>) -> Result<Vec<Field>> {
        let mut groups = Groups::new();
        sets.into_iter().try_for_each(|set| self.group(set, &mut groups))?;
        let mut fields = Vec::with_capacity(groups.len());
        for (key, (parent, same)) in groups {
            let Some(first) = same.first() else { continue };
            let mut arguments = self.arguments.get(&first.location()).cloned().unwrap_or_default();
            arguments.values().try_for_each(|value| self.values.charge(value))?;
            self.fill(&mut arguments, &mut first.definition.arguments.iter(), Name::clone, 0)?;
            let below: Vec<_> = same.iter().map(|field| &field.selection_set).collect();
            let (key, name, parent) = (key.clone(), first.name.clone(), parent.clone());
            fields.push(Field { key, name, parent, arguments, fields: self.fields(below)? });
        }
        Ok(fields)
    }

    fn group(&mut self, set: &'a SelectionSet, groups: &mut Groups<'a>) -> Result<()> {
        for selection in &set.selections {
            match selection {
                _ if self.is_skipped(selection.directives())? => {}
                Selection::Field(field) => groups
                    .entry(field.response_key())
                    .or_insert((&set.ty, Vec::new()))
                    .1
                    .push(field),
                Selection::InlineFragment(it) => self.group(&it.selection_set, groups)?,
                Selection::FragmentSpread(spread) => {
                    if let Some(fragment) = self.fragments.get(&spread.fragment_name) {
                        self.group(&fragment.selection_set, groups)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn is_skipped(&mut self, directives: &DirectiveList) -> Result<bool> {
        for (name, skips_when) in [("skip", true), ("include", false)] {
            if let Some(given) = directives.get(name).and_then(|it| it.arguments.first())
                && let Some(definition) = self.schema.directive_definitions.get(name)
                && let Some(input) = definition.arguments.first()
                && self.values.of(&given.value, input)? == Input::Boolean(skips_when)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the schema's defaults. `level` bounds a default that holds itself.
    fn fill<K: std::hash::Hash + Eq>(
        &mut self,
        entries: &mut IndexMap<K, Input>,
        inputs: &mut dyn Iterator<Item = &Node<InputValueDefinition>>,
        key: fn(&Name) -> K,
        level: usize,
    ) -> Result<()> {
        for input in inputs {
            if let Some(default) = &input.default_value
                && !entries.get(&key(&input.name)).is_some_and(Input::is_given)
            {
                entries.insert(key(&input.name), self.values.of(default, input)?);
            }
            if !entries.is_empty()
                && let Some(value) = entries.get_mut(&key(&input.name))
            {
                self.fill_below(value, &input.ty, level + 1)?;
            }
        }
        Ok(())
    }

    fn fill_below(&mut self, value: &mut Input, ty: &Type, level: usize) -> Result<()> {
        let Some(object) = self.schema.get_input_object(ty.inner_named_type()) else {
            return Ok(());
        };
        match value {
            _ if level > 2 * MAX_NESTING => Err(too_nested()),
            Input::List(items) => {
                items.iter_mut().try_for_each(|it| self.fill_below(it, ty, level))
            }
            Input::Object(entries) => {
                let mut inputs = object.fields.values().map(|it| &it.node);
                self.fill(entries, &mut inputs, Name::to_string, level)
            }
            _ => Ok(()),
        }
    }
}
