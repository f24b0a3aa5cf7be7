//! From the arguments of `graphql_execute` to steps that policy can judge.
//!
//! ```text
//! limits -> parse -> select the operation -> validate -> variables -> policy and pins on each field
//! ```

mod coerce;
mod explain;
mod input;
mod introspect;
mod limits;
mod pins;
mod request;
mod values;
mod walk;

use std::collections::HashMap;
use std::fmt::Write as _;

use apollo_compiler::ast::{self, OperationType};
use apollo_compiler::executable::{FragmentMap, Operation};
use apollo_compiler::parser::{Parser, SourceSpan};
use apollo_compiler::{ExecutableDocument, Node};
use connectors_core::{Result, Step, View, nearest};
use serde_json::{Map, Value, json};

use self::explain::invalid;
pub use self::input::{Arguments, Input};
pub use self::limits::QueryLimits;
use self::limits::{MAX_NESTING, too_nested};
pub use self::request::{Field, Request};
use self::values::Values;
use crate::graph::Graph;
use crate::visible::Visible;

/// A directive for a custom scalar whose values the executor checks. A variable of any built-in
/// scalar may then stand in its place.
pub const ANY_SCALAR: &str = "takesBuiltInScalars";

/// A directive for an input type whose keys count in their order, which only a literal keeps.
pub const ORDERED: &str = "keyOrderCounts";

/// What the gate makes of a call.
#[derive(Debug)]
#[expect(clippy::exhaustive_enums, reason = "an executor has to handle each")]
pub enum Gated<T = Request> {
    /// The whole response, since the view answers introspection.
    Answer(Value),
    /// Work for the executor, once policy has passed the steps.
    Run {
        /// One for each root field as written, skipped or not.
        steps: Vec<Step>,
        /// What to run.
        request: T,
    },
}

/// Gates a call of `graphql_execute` for an executor in this process.
pub fn gate(
    graph: &Graph,
    view: &View,
    limits: &QueryLimits,
    arguments: Map<String, Value>,
) -> Result<Gated> {
    gate_for(graph, view, limits, arguments, |mut passed| passed.request(graph.schema()))
}

/// Gates a call, and has `finish` put it in the form that its executor takes.
pub(crate) fn gate_for<T>(
    graph: &Graph,
    view: &View,
    limits: &QueryLimits,
    arguments: Map<String, Value>,
    finish: impl FnOnce(Passed<'_>) -> Result<T>,
) -> Result<Gated<T>> {
    let visible = Visible::new(graph, view);
    let Call { query, variables, operation_name } = Call::read(arguments)?;
    let written = parse(query, limits, &visible)?;
    let name = select(&written, operation_name.as_deref())?;
    let mut document = validate(&written, &visible)?;
    let operations = std::mem::take(&mut document.operations);
    let operation = operations.get(name).map_err(|it| invalid(it.message().to_string()))?.clone();
    // The walk edits in place what nothing else holds.
    drop(operations);

    let mut passed = walk::pass(document, operation, variables, &visible, limits)?;
    if passed.steps.is_empty() {
        return introspect::answer(passed, &visible).map(Gated::Answer);
    } else if passed.introspects {
        return Err(invalid("ask for `__schema` and `__type` in a query that has no other fields"));
    }
    let steps = std::mem::take(&mut passed.steps);
    Ok(Gated::Run { steps, request: finish(passed)? })
}

/// The selected operation, with its pins in, and only the fragments and variables that it uses.
pub(crate) struct Passed<'a> {
    steps: Vec<Step>,
    operation: Node<Operation>,
    fragments: FragmentMap,
    variables: Map<String, Value>,
    values: Values<'a>,
    /// Those of each field that has any, by the field's place in the text.
    arguments: HashMap<Option<SourceSpan>, Arguments>,
    introspects: bool,
}

impl Passed<'_> {
    /// The body of an HTTP request. It is printed afresh, so a server reads only what was judged.
    pub(crate) fn into_body(self) -> Value {
        let mut query = self.operation.serialize().no_indent().to_string();
        for fragment in self.fragments.values() {
            // Writing to a string cannot fail.
            let _ = write!(query, " {}", fragment.serialize().no_indent());
        }
        let name = self.operation.name.as_ref().map(|name| ("operationName", json!(name)));
        let variables = (!self.variables.is_empty()).then(|| ("variables", self.variables.into()));
        [("query", query.into())].into_iter().chain(name).chain(variables).collect()
    }
}

struct Call {
    query: String,
    variables: Map<String, Value>,
    operation_name: Option<String>,
}

impl Call {
    fn read(arguments: Map<String, Value>) -> Result<Self> {
        let wrong = |fault: &str| invalid(format!("invalid arguments: {fault}"));
        let (mut query, mut variables, mut operation_name) = (None, Map::new(), None);
        for (key, value) in arguments {
            match (key.as_str(), value) {
                (_, Value::Null) => {}
                (_, Value::String(text)) if text.is_empty() => {}
                ("query", Value::String(text)) => query = Some(text),
                ("operation_name" | "operationName", Value::String(text)) => {
                    operation_name = Some(text);
                }
                ("variables", Value::Object(map)) => variables = map,
                // Models often write an object that has no schema as text.
                ("variables", other) => {
                    let parsed = other.as_str().and_then(|text| serde_json::from_str(text).ok());
                    variables = parsed.ok_or_else(|| wrong("`variables` must be an object"))?;
                }
                ("query" | "operation_name" | "operationName", _) => {
                    return Err(wrong(&format!("`{key}` must be a string")));
                }
                _ => {
                    let hint = nearest::hint(&key, ["query", "variables", "operation_name"]);
                    let key = nearest::short(&key);
                    return Err(wrong(&format!("`{key}` is not an argument{hint}")));
                }
            }
        }
        Ok(Self {
            query: query.ok_or_else(|| wrong("`query` is required"))?,
            variables,
            operation_name,
        })
    }
}

fn parse(query: String, limits: &QueryLimits, visible: &Visible<'_>) -> Result<ast::Document> {
    limits.check_text(&query)?;
    let mut parser = Parser::new().recursion_limit(MAX_NESTING);
    match parser.parse_ast(query, "query") {
        Ok(document) => limits.check_shape(&document).map(|()| document),
        Err(_) if parser.recursion_reached() > MAX_NESTING => Err(too_nested()),
        Err(failed) => Err(explain::diagnostics(&failed.errors, &failed.partial, visible)
            .unwrap_or_else(|| invalid("the query is not GraphQL"))),
    }
}

/// The name of the operation to run, if it has one.
fn select<'a>(document: &'a ast::Document, wanted: Option<&str>) -> Result<Option<&'a str>> {
    let all = || document.definitions.iter().filter_map(ast::Definition::as_operation_definition);
    let mut fitting = all().filter(|it| wanted.is_none() || it.name.as_deref() == wanted);
    match (fitting.next(), wanted) {
        (None, None) => Err(invalid("the document has no query or mutation")),
        (None, Some(wanted)) => {
            let hint = nearest::hint(wanted, all().filter_map(|it| it.name.as_deref()));
            Err(invalid(format!("there is no operation named `{}`{hint}", nearest::short(wanted))))
        }
        (Some(_), None) if fitting.next().is_some() => {
            Err(invalid("the document has several operations; name one in `operation_name`"))
        }
        (Some(it), _) if it.operation_type == OperationType::Subscription => {
            Err(invalid("subscriptions are not supported; use a query, and repeat it as needed"))
        }
        (Some(it), _) => Ok(it.name.as_deref()),
    }
}

fn validate(written: &ast::Document, visible: &Visible<'_>) -> Result<ExecutableDocument> {
    match written.to_executable_validate(visible.graph.schema()) {
        Ok(valid) => Ok(valid.into_inner()),
        Err(it) => explain::diagnostics(&it.errors, written, visible).map_or(Ok(it.partial), Err),
    }
}
