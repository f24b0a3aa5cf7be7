//! The host's own async functions, as a kind.

mod kind;
mod types;

use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;

pub use types::IntoOutput;

use crate::{
    ConnectorFactory, Context, Definition, Error, Operation, Output, Result, Risk, Source,
};

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Async functions of the host's, as the tools of one connection.
///
/// Pins, policy, approval, deadlines and records apply to them as to any other source.
///
/// ```
/// use connectors_core::{Context, Functions, Hub, Risk};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Greet {
///     /// Such as "Hello".
///     greeting: String,
/// }
///
/// async fn greet(cx: Context, Greet { greeting }: Greet) -> std::io::Result<String> {
///     Ok(format!("{greeting}, {}", cx.caller().user))
/// }
///
/// let functions = Functions::new().add("greet", "Greets the user.", Risk::Read, greet);
/// let hub = Hub::builder().add("host", functions).build()?;
/// # Ok::<_, connectors_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Functions(Vec<Entry>);

#[derive(Clone)]
struct Entry {
    operation: Operation,
    /// Takes the arguments as the model gave them, and as they are with pins.
    check: fn(&Value, &Value) -> Result<()>,
    run: Arc<dyn Fn(Context, Value) -> BoxFuture<'static, Result<Output>> + Send + Sync>,
}

impl Functions {
    /// No functions yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a function, whose `name` is its operation's id.
    ///
    /// Its arguments are a struct, whose doc comments describe them to the model, or `()`.
    /// The model reads the text of its error as a failed result. An [`Error`] keeps its kind
    /// instead, and is retried as any source's is. A panic is an error, and its message is withheld.
    pub fn add<A, R, E, F>(
        mut self,
        name: &str,
        description: &str,
        risk: Risk,
        function: impl Fn(Context, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: IntoOutput,
        E: Into<AnyError>,
        F: Future<Output = Result<R, E>> + Send + 'static,
    {
        let mut definition =
            Definition::new(types::input_schema::<A>()).with_description(description);
        definition.output_schema = R::output_schema();
        self.0.push(Entry {
            operation: Operation::new(name, definition).with_risk(risk),
            check: |given, pinned| types::read::<A>(given, pinned).map(drop),
            run: Arc::new(move |cx, arguments| {
                let running = types::read(&Value::Null, &arguments).map(|it| function(cx, it));
                Box::pin(async move {
                    running?.await.map_or_else(|error| failure(error.into()), R::into_output)
                })
            }),
        });
        self
    }
}

fn failure(error: AnyError) -> Result<Output> {
    match error.downcast::<Error>() {
        Ok(ours) => Err(*ours),
        Err(theirs) => Ok(Output::failed(theirs.to_string())),
    }
}

impl Source for Functions {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(kind::Kind(self.0.as_slice().into()))
    }
}

/// Code is not data, so only the names are written.
impl Serialize for Functions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = self.0.iter().map(|entry| entry.operation.id().to_owned()).collect();
        kind::Settings { names }.serialize(serializer)
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.operation.fmt(f)
    }
}
