//! What one caller may see of a schema. Search, introspection and the gate all ask here.

use std::cell::OnceCell;
use std::collections::HashMap;

use apollo_compiler::ast::{FieldDefinition, InputValueDefinition};
use apollo_compiler::schema::ExtendedType;
use apollo_compiler::{Name, Node};
use connectors_core::policy::{Pin, PinMode};
use connectors_core::{Error, ErrorKind, Operation, Result, View, nearest};

use crate::graph::Graph;
use crate::schema::{fields, interfaces};

/// A schema under one caller's view.
pub(crate) struct Visible<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) view: &'a View,
    /// By input type and field: the strictest pin that ends there.
    pinned_inputs: OnceCell<HashMap<(String, String), PinMode>>,
}

/// What policy makes of a field that may be used.
#[derive(Default)]
pub(crate) struct Ruling<'a> {
    /// The operations that selecting it runs. A root type can be reached at any depth.
    pub(crate) operations: Vec<&'a Operation>,
    /// In the order of writing: defaults, appends, and then the fixed ones, which win.
    pub(crate) pins: Vec<Placed<'a>>,
}

/// A pin, at its place in one field's arguments.
pub(crate) struct Placed<'a> {
    pub(crate) pin: &'a Pin,
    /// The argument and the keys below it, as the schema spells them.
    pub(crate) path: Vec<String>,
    /// The input type whose field the path ends at, if it goes below the argument.
    input_type: Option<&'a Name>,
}

impl<'a> Visible<'a> {
    pub(crate) fn new(graph: &'a Graph, view: &'a View) -> Self {
        Self { graph, view, pinned_inputs: OnceCell::new() }
    }

    /// Whether the caller may select this field.
    pub(crate) fn allows(&self, ty: &str, field: &str) -> bool {
        self.rule(ty, field).is_ok()
    }

    /// The field as the caller may see it: without its fixed arguments, and with pinned defaults optional.
    pub(crate) fn field(
        &self,
        ty: &str,
        field: &Node<FieldDefinition>,
    ) -> Option<Node<FieldDefinition>> {
        let mut shown = field.clone();
        for Placed { pin, path, .. } in self.rule(ty, &field.name).ok()?.pins {
            let [name] = path.as_slice() else { continue };
            let edit = |argument: &Node<InputValueDefinition>| {
                under(argument, (argument.name == **name).then_some(pin.mode))
            };
            let arguments = shown.arguments.iter().filter_map(edit).collect();
            shown.make_mut().arguments = arguments;
        }
        Some(shown)
    }

    /// The field of an input type as the caller may see it. One that is fixed anywhere shows nowhere.
    pub(crate) fn input_field(
        &self,
        ty: &str,
        field: &Node<InputValueDefinition>,
    ) -> Option<Node<InputValueDefinition>> {
        let pinned = self.pinned_inputs.get_or_init(|| self.find_pinned_inputs());
        let key = || (ty.to_owned(), field.name.to_string());
        under(field, if pinned.is_empty() { None } else { pinned.get(&key()).copied() })
    }

    /// Refuses a field that the caller may not select, or else says what selecting it brings about.
    pub(crate) fn rule(&self, ty: &str, field: &str) -> Result<Ruling<'a>> {
        let (view, schema) = (self.view, self.graph.schema());
        let denied = || {
            let message = format!("`{ty}.{field}` is not allowed by this connection's policy");
            Error::new(ErrorKind::Denied, message)
        };
        if schema.schema_definition.subscription.as_ref().is_some_and(|root| root.name == ty) {
            return Err(denied());
        }
        let mut ruling = Ruling::default();
        let below = self.graph.implementers(ty).iter().map(Name::as_str);
        let owners = std::iter::once(ty).chain(below);
        for root in owners.clone().filter_map(|owner| self.graph.root_label(owner)) {
            ruling.operations.push(view.operation(&format!("{root}.{field}"))?);
        }
        if !view.has_denials() && view.pins().is_empty() {
            return Ok(ruling);
        }

        // The same data is reached through an object and through each of its interfaces.
        let mut related: Vec<&str> = owners.collect();
        let types: Vec<_> = related.iter().filter_map(|owner| schema.types.get(*owner)).collect();
        related.extend(types.into_iter().flat_map(interfaces).map(|name| name.as_str()));
        related.sort_unstable();
        related.dedup();
        let declared = related.into_iter().filter_map(|owner| {
            Some((format!("{owner}.{field}"), &schema.type_field(owner, field).ok()?.node))
        });
        let mut names: Vec<_> = declared.collect();
        if names.iter().any(|(name, _)| view.denies_part(name)) {
            return Err(denied());
        }
        let Ok(own) = schema.type_field(ty, field) else { return Ok(ruling) };
        let of_roots = ruling.operations.iter().flat_map(|operation| operation.names());
        names.extend(of_roots.map(|name| (name.to_owned(), &own.node)));
        ruling.pins = self.place_pins(ty, own, &names)?;
        Ok(ruling)
    }

    /// The pins on any of a field's `names`, each of which comes with the definition that it names.
    fn place_pins(
        &self,
        ty: &str,
        own: &'a FieldDefinition,
        names: &[(String, &'a Node<FieldDefinition>)],
    ) -> Result<Vec<Placed<'a>>> {
        let field = &own.name;
        let ambiguous = || {
            let message = format!("`{ty}.{field}` can be selected only in a fragment on one type");
            Error::new(ErrorKind::Denied, message)
        };
        let mut pins: Vec<Placed<'a>> = Vec::new();
        for pin in self.view.pins() {
            let mut matching = names.iter().filter(|(name, _)| pin.operations.matches_name(name));
            let is_fixed = pin.mode == PinMode::Fixed;
            if matching.clone().next().is_none() {
                continue;
            } else if let Some(placed) = self.place(pin, own) {
                let differs = |other: &Placed<'_>| {
                    other.pin.mode == PinMode::Fixed
                        && other.path == placed.path
                        && other.pin.value != pin.value
                };
                if is_fixed && !self.graph.implementers(ty).is_empty() && pins.iter().any(differs) {
                    return Err(ambiguous());
                }
                pins.push(placed);
            } else if matching.clone().any(|(_, other)| self.place(pin, other).is_some()) {
                // An implementer has an argument that the interface lacks.
                return Err(ambiguous());
            } else if is_fixed
                && matching.any(|(name, _)| pin.operations.exact().any(|it| it == *name))
            {
                // Most likely the name is misspelt, and the argument that was meant is still the model's to set.
                let names = own.arguments.iter().map(|argument| argument.name.as_str());
                return Err(Error::config(format!(
                    "`{ty}.{field}` cannot be used: the fixed pin on `{}` matches none of its arguments{}",
                    pin.argument,
                    nearest::hint(&pin.argument, names)
                )));
            }
        }
        pins.sort_by_key(|it| (it.pin.mode == PinMode::Fixed, it.pin.mode == PinMode::Append));
        Ok(pins)
    }

    /// Where a pin lands, if the field has that argument. A custom scalar takes any key.
    fn place(&self, pin: &'a Pin, field: &'a FieldDefinition) -> Option<Placed<'a>> {
        let mut path = pin.path();
        let (argument, keys) = path.split_first_mut()?;
        let mut at = spelt(field.arguments.iter(), argument)?;
        let mut input_type = None;
        for key in keys {
            match self.graph.schema().types.get(at.ty.inner_named_type())? {
                ExtendedType::InputObject(input) => {
                    at = spelt(input.fields.values().map(|it| &it.node), key)?;
                    input_type = Some(&input.name);
                }
                ExtendedType::Scalar(scalar) if !scalar.is_built_in() => input_type = None,
                _ => return None,
            }
        }
        Some(Placed { pin, path, input_type })
    }

    fn find_pinned_inputs(&self) -> HashMap<(String, String), PinMode> {
        let mut pinned = HashMap::new();
        let deep: Vec<_> = self.view.pins().iter().filter(|pin| pin.path().len() > 1).collect();
        for (ty, definition) in self.graph.schema().types.iter().filter(|_| !deep.is_empty()) {
            let fits = |field: &&'a Node<FieldDefinition>| {
                deep.iter().any(|pin| self.place(pin, field).is_some())
            };
            let rulings = fields(definition).filter(fits).flat_map(|it| self.rule(ty, &it.name));
            for Placed { pin, mut path, input_type } in rulings.flat_map(|ruling| ruling.pins) {
                let Some(key) = input_type.map(Name::to_string).zip(path.pop()) else { continue };
                let mode = pinned.entry(key).or_insert(pin.mode);
                if *mode != PinMode::Fixed && pin.mode != PinMode::Append {
                    *mode = pin.mode;
                }
            }
        }
        pinned
    }
}

/// The input that `name` means, whatever its case, as with every kind. `name` takes its spelling.
fn spelt<'a>(
    mut inputs: impl Iterator<Item = &'a Node<InputValueDefinition>> + Clone,
    name: &mut String,
) -> Option<&'a Node<InputValueDefinition>> {
    let exact = inputs.clone().find(|it| it.name == **name);
    let found = exact.or_else(|| inputs.find(|it| it.name.eq_ignore_ascii_case(name)))?;
    found.name.as_str().clone_into(name);
    Some(found)
}

/// An argument or input field as it shows under a pin of this mode.
fn under(
    input: &Node<InputValueDefinition>,
    mode: Option<PinMode>,
) -> Option<Node<InputValueDefinition>> {
    let mut shown = input.clone();
    match mode {
        Some(PinMode::Fixed) => return None,
        Some(PinMode::Default) => {
            let shown = shown.make_mut();
            shown.ty = Node::new((*shown.ty).clone().nullable());
            shown.default_value = None;
        }
        _ => {}
    }
    Some(shown)
}
