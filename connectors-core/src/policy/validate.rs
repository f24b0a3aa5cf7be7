//! Checking arguments, with errors that tell a model what to change.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::{Map, Value};

use super::effort::{self, Effort};
use super::pin_schema;
use crate::{Error, ErrorKind, Result, nearest};

const MAX_REPAIRS: usize = 16;
const MAX_COMPLAINTS: usize = 5;

/// The compiled form of an operation's input schema.
#[derive(Debug)]
pub(crate) struct Validator {
    compiled: jsonschema::Validator,
    /// The schema as compiled, if it has references.
    recursive: Option<Value>,
    /// The places in the schema that are not valid, and so are not checked.
    pub(crate) ignored: Vec<String>,
}

impl Validator {
    /// Real sources ship broken keywords. Only those are left out, so the rest is still checked.
    pub(super) fn new(schema: &Value) -> Result<Self> {
        // `offline` matters: another crate in the host may have turned on fetching of references.
        let options = jsonschema::options().offline().should_validate_formats(false);
        let (mut repaired, mut ignored) = (schema.clone(), Vec::new());
        let has_references = keep_local_references(&mut repaired, schema, &mut ignored);
        loop {
            let error = match options.build(&repaired) {
                Ok(compiled) => {
                    return Ok(Self {
                        compiled,
                        recursive: has_references.then_some(repaired),
                        ignored,
                    });
                }
                Err(error) => error,
            };
            // The dialect may be unknown to us, or be the thing that is wrong.
            if remove(&mut repaired, "/$schema") {
                continue;
            }
            let place = error.instance_path().as_str();
            if ignored.len() >= MAX_REPAIRS || !remove(&mut repaired, place) {
                let reason = nearest::short(&error.masked().to_string());
                return Err(Error::new(
                    ErrorKind::Upstream,
                    format!("its schema is invalid: {reason}"),
                ));
            }
            ignored.push(nearest::short(place));
        }
    }

    /// Gives the arguments back if they fit. No message shows a value, or the name of a `fixed` argument.
    pub(super) fn check<'a>(
        &self,
        arguments: Map<String, Value>,
        shown: &Value,
        fixed: impl Iterator<Item = &'a [String]>,
    ) -> Result<Map<String, Value>> {
        let mut arguments = Value::Object(arguments);
        let schema = self.recursive.as_ref();
        let effort = schema.map_or(Effort::Ordinary, |schema| effort::estimate(schema, &arguments));
        if effort == Effort::TooDeep {
            let message = format!(
                "checking these arguments takes more than {} nested schemas",
                effort::MAX_DEPTH
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        if self.compiled.is_valid(&arguments) {
            return Ok(arguments.as_object_mut().map(std::mem::take).unwrap_or_default());
        }
        if effort == Effort::VerdictOnly {
            let message = "invalid arguments: they nest too many alternatives to say where; try a flatter form";
            return Err(Error::new(ErrorKind::InvalidArguments, message));
        }
        let explainer = Explainer { shown, fixed: fixed.collect() };
        let errors = self.compiled.iter_errors(&arguments).take(MAX_COMPLAINTS);
        let complaints: Vec<_> = errors.filter_map(|error| explainer.explain(&error)).collect();
        Err(if complaints.is_empty() {
            Error::config("a pinned value does not fit this operation; no argument can fix that")
        } else {
            let complaints = complaints.join("; ");
            Error::new(ErrorKind::InvalidArguments, format!("invalid arguments: {complaints}"))
        })
    }
}

/// Gives a person's answer back if it fits the form.
pub(crate) fn check_form(schema: &Value, fields: Map<String, Value>) -> Result<Map<String, Value>> {
    Validator::new(schema)?.check(fields, schema, std::iter::empty())
}

struct Explainer<'a> {
    shown: &'a Value,
    fixed: Vec<&'a [String]>,
}

impl Explainer<'_> {
    /// What the model should change, unless the fault is a pin's.
    fn explain(&self, error: &ValidationError<'_>) -> Option<String> {
        let path: Vec<String> = error.instance_path().iter().map(|key| key.to_string()).collect();
        let name = |path: &[String]| match self.fixed.iter().any(|pin| path.starts_with(pin)) {
            true => None,
            false if path.is_empty() => Some("the input".to_owned()),
            false => Some(format!("`{}`", nearest::short(&path.join(".")))),
        };
        let child = |key: &str| name(&[path.as_slice(), &[key.to_owned()]].concat());
        let subject = name(&path)?;
        Some(match error.kind() {
            Kind::Required { property } => format!("{} is required", child(property.as_str()?)?),
            Kind::AdditionalProperties { unexpected }
            | Kind::UnevaluatedProperties { unexpected } => {
                let (key, name) = unexpected.iter().find_map(|key| Some((key, child(key)?)))?;
                let hint = nearest::hint(key, argument_names(self.shown, &path));
                format!("{name} is not an argument{hint}")
            }
            Kind::Enum { options } => {
                format!("{subject} must be one of {}", nearest::short(&options.to_string()))
            }
            Kind::Constant { expected_value } => {
                format!("{subject} must be {}", nearest::short(&expected_value.to_string()))
            }
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
                let forms = context.iter().filter_map(|errors| errors.first()).take(MAX_COMPLAINTS);
                let forms: Vec<_> = forms.filter_map(|error| self.explain(error)).collect();
                let reasons = (!forms.is_empty()).then(|| forms.join(", or "))?;
                format!("{subject} fits none of its forms ({})", nearest::short(&reasons))
            }
            // The library's text would print the schema, fixed arguments and all.
            Kind::Not { .. } => format!("{subject} has a form that is ruled out"),
            _ => match nearest::short(&error.masked_with(&subject).to_string()) {
                text if text.contains(&subject) => text,
                text => format!("{subject}: {text}"),
            },
        })
    }
}

/// The names that `schema` declares for the object at `path`.
pub(super) fn argument_names<'a>(
    schema: &'a Value,
    path: &[String],
) -> impl Iterator<Item = &'a str> {
    let objects = pin_schema::declarations(schema, schema, path).into_iter();
    objects
        .filter_map(|it| it.get("properties")?.as_object())
        .flat_map(Map::keys)
        .map(String::as_str)
}

/// Whether `value` nests more than `levels` arrays and objects.
pub(crate) fn is_deeper_than(value: &Value, levels: usize) -> bool {
    let inside = |item| is_deeper_than(item, levels - 1);
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(inside),
        Value::Object(map) => levels == 0 || map.values().any(inside),
        _ => false,
    }
}

/// Leaves only references that are pointers into `root`, and says whether there are any.
fn keep_local_references(node: &mut Value, root: &Value, ignored: &mut Vec<String>) -> bool {
    let mut found = false;
    if let Value::Object(map) = node {
        map.retain(|keyword, value| match (keyword.as_str(), value.as_str()) {
            ("$ref", Some(to)) if pin_schema::target(root, to).is_some() => {
                found = true;
                true
            }
            ("$ref" | "$dynamicRef" | "$recursiveRef", Some(to)) => {
                if ignored.len() < MAX_REPAIRS / 2 {
                    ignored.push(format!("{keyword} {}", nearest::short(to)));
                }
                false
            }
            // It would move the place that pointers start from.
            ("$id", Some(_)) => false,
            _ => true,
        });
    }
    let descend = |found, child| keep_local_references(child, root, ignored) | found;
    match node {
        Value::Object(map) => map.values_mut().fold(found, descend),
        Value::Array(items) => items.iter_mut().fold(found, descend),
        _ => found,
    }
}

/// Removes the keyword at `pointer`, or the one whose list it points into.
fn remove(schema: &mut Value, pointer: &str) -> bool {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return false };
    match schema.pointer_mut(parent) {
        Some(Value::Object(map)) => {
            map.remove(&key.replace("~1", "/").replace("~0", "~")).is_some()
        }
        Some(Value::Array(_)) => remove(schema, parent),
        _ => false,
    }
}
