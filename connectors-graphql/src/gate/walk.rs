//! One pass over the selected operation: policy on each field, pins into it, and a step for each root field.

use std::collections::{HashMap, HashSet};

use apollo_compiler::ast::{self, Argument, DirectiveList, InputValueDefinition};
use apollo_compiler::executable::{Field, FragmentMap, Operation, Selection, SelectionSet};
use apollo_compiler::parser::{SourceMap, SourceSpan};
use apollo_compiler::{ExecutableDocument, Name, Node};
use connectors_core::{Result, Step};
use serde_json::{Map, Value};

use super::pins::{self, Literals};
use super::values::{Values, complete};
use super::{Arguments, Input, Passed, QueryLimits, explain, input};
use crate::visible::{Ruling, Visible};

/// Passes `operation`, which is valid in `document`.
///
/// A field counts even under `@skip`, so that nothing rests on how a server reads directives.
pub(super) fn pass<'a>(
    ExecutableDocument { sources, fragments, .. }: ExecutableDocument,
    mut operation: Node<Operation>,
    mut variables: Map<String, Value>,
    visible: &Visible<'a>,
    limits: &'a QueryLimits,
) -> Result<Passed<'a>> {
    let mut walk = Walk {
        visible,
        values: Values::new(visible.graph.schema(), limits),
        sources,
        unseen: fragments,
        fragments: FragmentMap::default(),
        used: HashSet::new(),
        literals: Literals::default(),
        arguments: HashMap::new(),
        steps: Vec::new(),
        introspects: false,
    };
    let edited = operation.make_mut();
    for variable in &edited.variables {
        let defined = walk.values.define(variable, &variables, visible);
        walk.at(variable.location(), defined)?;
        walk.directives(&variable.directives)?;
    }
    walk.directives(&edited.directives)?;
    walk.selections(&mut edited.selection_set)?;

    // A pin may have taken a variable's place, and a server refuses one that is not used.
    edited.variables.retain(|variable| walk.used.contains(&variable.name));
    variables.retain(|name, _| walk.used.contains(name.as_str()));
    // The server gets them as policy saw them.
    for (name, given) in &mut variables {
        *given = walk.values.coerced(name).map_or(Value::Null, Input::to_json);
    }
    for (definition, value) in walk.literals.0 {
        variables.insert(definition.name.to_string(), value);
        edited.variables.push(definition);
    }
    let Walk { fragments, values, arguments, steps, introspects, .. } = walk;
    let steps = steps.into_iter().map(|(_, step)| step).collect();
    Ok(Passed { steps, operation, fragments, variables, values, arguments, introspects })
}

struct Walk<'a, 'v> {
    visible: &'v Visible<'a>,
    values: Values<'a>,
    sources: SourceMap,
    /// A fragment moves from here to `fragments` when it is first spread.
    unseen: FragmentMap,
    fragments: FragmentMap,
    /// The variables that the edited document uses.
    used: HashSet<Name>,
    literals: Literals,
    arguments: HashMap<Option<SourceSpan>, Arguments>,
    /// Each with its response key.
    steps: Vec<(Name, Step)>,
    introspects: bool,
}

impl Walk<'_, '_> {
    fn selections(&mut self, set: &mut SelectionSet) -> Result<()> {
        for selection in &mut set.selections {
            self.directives(selection.directives())?;
            match selection {
                Selection::Field(field) => {
                    let place = field.location();
                    let field = field.make_mut();
                    let passed = self.field(&set.ty, field, place);
                    self.at(place, passed)?;
                    self.selections(&mut field.selection_set)?;
                }
                Selection::InlineFragment(it) => {
                    self.selections(&mut it.make_mut().selection_set)?
                }
                Selection::FragmentSpread(spread) => {
                    if let Some(mut fragment) = self.unseen.swap_remove(&spread.fragment_name) {
                        self.directives(&fragment.directives)?;
                        self.selections(&mut fragment.make_mut().selection_set)?;
                        self.fragments.insert(spread.fragment_name.clone(), fragment);
                    }
                }
            }
        }
        Ok(())
    }

    fn field(&mut self, parent: &Name, field: &mut Field, place: Option<SourceSpan>) -> Result<()> {
        let (visible, schema) = (self.visible, self.visible.graph.schema());
        self.introspects |= matches!(field.name.as_str(), "__schema" | "__type");
        let is_meta = parent.starts_with("__") || field.name.starts_with("__");
        let Ruling { operations, pins } =
            if is_meta { Ruling::default() } else { visible.rule(parent, &field.name)? };

        let definitions = &field.definition.arguments;
        let mut arguments = self.read(&field.arguments, definitions)?;
        for pin in &pins {
            pins::write(pin, &mut arguments, &field.definition, visible)?;
        }
        for definition @ InputValueDefinition { name, ty, .. } in definitions.iter().map(|it| &**it)
        {
            let value = arguments.get(name);
            complete(value, definition, schema)?;
            let is_pinned = pins.iter().any(|pin| pin.path.first().is_some_and(|it| *name == **it));
            if let Some(value) = value.filter(|_| is_pinned) {
                let value = self.literals.of(value, ty, schema, &self.values);
                field.arguments.retain(|argument| argument.name != *name);
                field.arguments.push(Node::new(Argument { name: name.clone(), value }));
            }
        }
        field.arguments.iter().for_each(|argument| self.note_variables(&argument.value));

        for operation in operations {
            let step = visible.view.finished_step(operation, input::object(&arguments));
            let is_merged = self.steps.iter().any(|(key, other)| {
                key == field.response_key()
                    && other.operation.id() == operation.id()
                    && other.arguments == step.arguments
            });
            self.steps.extend((!is_merged).then(|| (field.response_key().clone(), step)));
        }
        if !arguments.is_empty() {
            self.arguments.insert(place, arguments);
        }
        Ok(())
    }

    fn directives(&mut self, directives: &DirectiveList) -> Result<()> {
        let schema = self.visible.graph.schema();
        for directive in directives {
            let Some(definition) = schema.directive_definitions.get(&directive.name) else {
                continue;
            };
            let checked =
                self.read(&directive.arguments, &definition.arguments).and_then(|given| {
                    definition
                        .arguments
                        .iter()
                        .try_for_each(|it| complete(given.get(&it.name), it, schema))
                });
            self.at(directive.location(), checked)?;
            directive.arguments.iter().for_each(|argument| self.note_variables(&argument.value));
        }
        Ok(())
    }

    fn read(
        &mut self,
        given: &[Node<Argument>],
        definitions: &[Node<InputValueDefinition>],
    ) -> Result<Arguments> {
        let definition = |name: &Name| definitions.iter().find(|it| it.name == *name);
        let known = given.iter().filter_map(|it| Some((it, definition(&it.name)?)));
        known.map(|(it, input)| Ok((it.name.clone(), self.values.of(&it.value, input)?))).collect()
    }

    fn note_variables(&mut self, value: &ast::Value) {
        match value {
            ast::Value::Variable(name) => drop(self.used.insert(name.clone())),
            ast::Value::List(items) => items.iter().for_each(|it| self.note_variables(it)),
            ast::Value::Object(entries) => entries.iter().for_each(|it| self.note_variables(&it.1)),
            _ => {}
        }
    }

    fn at(&self, place: Option<SourceSpan>, result: Result<()>) -> Result<()> {
        result.map_err(|error| explain::at(error, place, &self.sources))
    }
}
