//! An operation with its pins and its validator.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::{Map, Value};

use super::pin_schema::{self, Edit};
use super::validate::{Validator, argument_names};
use super::{Pin, PinMode};
use crate::{Caller, Definition, Error, ErrorKind, Operation, Result, caller};

/// What is worked out once for an operation, and then serves every caller.
#[derive(Debug)]
pub(crate) struct Prepared {
    operation: Operation,
    pins: Vec<Placed>,
    /// The definition without its pinned arguments, where that differs from the source's.
    shown: Option<Definition>,
    validator: OnceLock<Result<Validator>>,
}

/// A pin, at its place in one operation's arguments.
#[derive(Debug)]
struct Placed {
    /// Its position in the connection's pins.
    position: usize,
    pin: Pin,
    path: Vec<String>,
    /// Whether the operation has the argument. If not, the pin only overrules a model that sends it anyway.
    applies: bool,
    /// Whether it applies by more than a glob meeting a schema that takes anything.
    is_certain: bool,
    /// For each key of the path, the other names that the schema declares there.
    siblings: Vec<Vec<String>>,
    is_list: bool,
    is_integer: bool,
}

impl Prepared {
    pub(crate) fn new(operation: &Operation, pins: &[Pin]) -> Result<Self> {
        let definition = operation.definition()?;
        let mut shown = Cow::Borrowed(definition);
        let mut placed = Vec::new();
        for (position, pin) in pins.iter().enumerate() {
            if pin.operations.may_match(operation) {
                placed.extend(Placed::all(position, pin, operation, &definition.input_schema)?);
            }
        }
        // Defaults go in first, so that an append follows them, and fixed pins last, so that they win.
        placed.sort_by_key(|it| (it.pin.mode == PinMode::Fixed, it.pin.mode == PinMode::Append));
        for Placed { pin, path, .. } in placed.iter().filter(|placed| placed.applies) {
            let is_constant =
                caller::substitute(&pin.value, &mut |_| Err(Error::config(""))).is_ok();
            let edit = match pin.mode {
                PinMode::Fixed => Edit::Hide,
                PinMode::Default => Edit::Default(is_constant.then_some(&pin.value)),
                PinMode::Append => continue,
            };
            pin_schema::edit(&mut shown.to_mut().input_schema, path, edit)?;
        }
        let shown = match shown {
            Cow::Owned(edited) => Some(edited),
            Cow::Borrowed(_) => None,
        };
        Ok(Self { operation: operation.clone(), pins: placed, shown, validator: OnceLock::new() })
    }

    /// The definition that a model may see.
    pub(crate) fn definition(&self) -> Result<&Definition> {
        self.shown.as_ref().map_or_else(|| self.operation.definition(), Ok)
    }

    /// The positions, among the connection's pins, of those that apply here.
    pub(crate) fn applied_pins(&self) -> impl Iterator<Item = usize> {
        self.pins.iter().filter(|placed| placed.is_certain).map(|placed| placed.position)
    }

    /// Whether `pin` lands on an argument that `operation` declares, or that was named for it.
    pub(crate) fn is_covered(operation: &Operation, pin: &Pin) -> bool {
        let placed = || Placed::all(0, pin, operation, &operation.definition()?.input_schema);
        pin.operations.matches(operation)
            && placed().is_ok_and(|all| all.iter().any(|it| it.is_certain))
    }

    pub(crate) fn validator(&self) -> Result<&Validator> {
        let compile = || Validator::new(&self.operation.definition()?.input_schema);
        self.validator.get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// The arguments as they will be sent: pins written in, then checked against the source's schema.
    ///
    /// Only arguments that do not fit as they are get a second reading, without their stray quotes.
    pub(crate) fn finish(
        &self,
        arguments: Map<String, Value>,
        caller: &Caller,
    ) -> Result<Map<String, Value>> {
        let meant = super::as_meant(&self.definition()?.input_schema, &arguments);
        match (self.pin_and_check(arguments, caller), meant) {
            (Err(error), Some(meant)) if error.kind() == ErrorKind::InvalidArguments => {
                self.pin_and_check(meant, caller)
            }
            (result, _) => result,
        }
    }

    fn pin_and_check(
        &self,
        mut arguments: Map<String, Value>,
        caller: &Caller,
    ) -> Result<Map<String, Value>> {
        self.pins.iter().try_for_each(|placed| placed.write(&mut arguments, caller))?;
        let fixed = self.pins.iter().filter(|it| it.applies && it.pin.mode == PinMode::Fixed);
        let shown = &self.definition()?.input_schema;
        self.validator()?.check(arguments, shown, fixed.map(|placed| placed.path.as_slice()))
    }
}

impl Placed {
    /// The pin at its one place or, for a bare name among groups, at its place in each.
    fn all(position: usize, pin: &Pin, operation: &Operation, schema: &Value) -> Result<Vec<Self>> {
        let is_named = pin.operations.exact().any(|it| operation.names().any(|name| name == it));
        let groups = operation.groups();
        let is_bare = !pin.argument.starts_with('/') && !groups.contains(&pin.argument.as_str());
        let in_group = |group: &&str| vec![(*group).to_owned(), pin.argument.clone()];
        let mut paths: Vec<_> = groups.iter().filter(|_| is_bare).map(in_group).collect();
        let is_grouped = !paths.is_empty();
        if !is_grouped {
            paths.push(pin.path());
        }
        let mut places: Vec<_> =
            paths.iter().map(|path| Self::new(position, pin, path, schema)).collect();
        let is_declared = places.iter().any(|place| place.is_certain);

        if let Some(first) = places.first_mut().filter(|_| !is_declared) {
            let parent = first.path.get(..1).filter(|_| first.path.len() > 1);
            let is_nested =
                parent.is_some_and(|it| !pin_schema::declarations(schema, schema, it).is_empty());
            first.applies =
                pin_schema::is_free_form(schema, &first.path) && (is_nested || !is_grouped);
            first.is_certain = first.applies && (is_named || is_nested);
        }
        // Most likely the name is misspelt, and the argument that was meant is still the model's to set.
        if is_named && pin.mode == PinMode::Fixed && !places.iter().any(|place| place.applies) {
            let names = places.iter().filter_map(|place| place.siblings.last()).flatten();
            return Err(Error::config(format!(
                "the fixed pin on `{}` matches none of its arguments{}",
                pin.argument,
                crate::nearest::hint(&pin.argument, names.map(String::as_str))
            )));
        }
        Ok(places)
    }

    fn new(position: usize, pin: &Pin, wanted: &[String], schema: &Value) -> Self {
        let (mut path, mut siblings) = (Vec::new(), Vec::new());
        for key in wanted {
            let names: Vec<_> = argument_names(schema, &path).map(str::to_owned).collect();
            // Header names have no case, so a pin finds its argument however the source writes it.
            let declared = names.iter().find(|name| *name == key);
            let declared =
                declared.or_else(|| names.iter().find(|name| name.eq_ignore_ascii_case(key)));
            path.push(declared.unwrap_or(key).clone());
            siblings.push(names);
        }
        let declared = pin_schema::declarations(schema, schema, &path);
        let (applies, is_certain) = (!declared.is_empty(), !declared.is_empty());
        let has_type = |name| pin_schema::has_type(&declared, name);
        let (is_list, is_integer) = (has_type("array"), has_type("integer") && !has_type("string"));
        Self {
            position,
            pin: pin.clone(),
            path,
            applies,
            is_certain,
            siblings,
            is_list,
            is_integer,
        }
    }

    /// Many servers read `tenantId`, `tenantid` and `tenant_id` as one, and the last of them wins.
    fn drop_lookalikes(&self, arguments: &mut Map<String, Value>) {
        fn folded(key: &str) -> impl Iterator<Item = char> {
            key.chars()
                .filter(|c| !matches!(c, '_' | '-'))
                .flat_map(char::to_uppercase)
                .flat_map(char::to_lowercase)
        }
        self.path.iter().zip(&self.siblings).try_fold(arguments, |map, (name, declared)| {
            map.retain(|key, _| {
                key == name || declared.contains(key) || !folded(key).eq(folded(name))
            });
            map.get_mut(name)?.as_object_mut()
        });
    }

    fn write(&self, arguments: &mut Map<String, Value>, caller: &Caller) -> Result<()> {
        if self.pin.mode != PinMode::Default {
            self.drop_lookalikes(arguments);
        }
        let Some((name, parents)) = self.path.split_last() else { return Ok(()) };
        let given = parents.iter().try_fold(&*arguments, |map, key| map.get(key)?.as_object());
        let is_given = given.is_some_and(|map| map.contains_key(name));
        let is_due = match self.pin.mode {
            PinMode::Default => self.applies && !is_given,
            PinMode::Fixed | PinMode::Append => self.applies || is_given,
        };
        if !is_due {
            return Ok(());
        }
        let mut map = arguments;
        for key in parents {
            let parent = map.entry(key).or_insert(Value::Null);
            if parent.is_null() {
                *parent = Map::new().into();
            }
            map = parent.as_object_mut().ok_or_else(|| mistyped(key, "an object"))?;
        }
        let slot = map.entry(name).or_insert(Value::Null);
        let value = self.value(caller)?;
        if self.pin.mode != PinMode::Append {
            *slot = value;
            return Ok(());
        }
        if slot.is_null() {
            *slot =
                if self.is_list || value.is_array() { Value::Array(Vec::new()) } else { "".into() };
        }
        match (slot, value) {
            (Value::Array(items), Value::Array(more)) => items.extend(more),
            (Value::Array(items), item) => items.push(item),
            (Value::String(text), Value::String(more)) => text.push_str(&more),
            (_, Value::String(_)) if !self.is_list => return Err(mistyped(name, "a string")),
            _ => return Err(mistyped(name, "an array")),
        }
        Ok(())
    }

    fn value(&self, caller: &Caller) -> Result<Value> {
        let value = caller.resolve(&self.pin.value)?;
        // Tenants, users and expanded variables are always text, where an API may want a number.
        let text = value.as_str().filter(|_| self.is_integer);
        let number =
            text.and_then(|text| text.parse::<i64>().ok().filter(|n| n.to_string() == text));
        Ok(number.map_or(value, Value::from))
    }
}

fn mistyped(argument: &str, expected: &str) -> Error {
    Error::new(
        ErrorKind::InvalidArguments,
        format!("invalid arguments: `{argument}` must be {expected}"),
    )
}
