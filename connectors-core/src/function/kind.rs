//! The factory and connector of a set of functions.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::FutureExt as _;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Entry, types};
use crate::{
    Connector, ConnectorFactory, Context, Digest, Error, ErrorKind, Inspection, Inventory, Output,
    Plan, Result, Step, View, parse_settings,
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pub(super) names: Vec<String>,
}

/// Functions have no session, so their factory is their connector too.
#[derive(Debug, Clone)]
pub(super) struct Kind(pub(super) Arc<[Entry]>);

impl Kind {
    fn entry(&self, step: &Step) -> Result<&Entry> {
        let id = step.operation.id();
        let found = self.0.iter().find(|entry| entry.operation.id() == id);
        found.ok_or_else(|| Error::config(format!("there is no function `{id}`")).before_running())
    }
}

impl ConnectorFactory for Kind {
    fn kind(&self) -> &str {
        "functions"
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Settings>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        parse_settings::<Settings>(settings)?;
        let mut names = HashSet::new();
        for Entry { operation, .. } in &*self.0 {
            let name = operation.id();
            if name.is_empty() {
                return Err(Error::config("a function needs a name"));
            }
            if !names.insert(name) {
                return Err(Error::config(format!("two functions have the name `{name}`")));
            }
            if !types::may_be_object(&operation.definition()?.input_schema) {
                return Err(Error::config(format!(
                    "`{name}` has to take a struct with named fields, or `()`, since a model sends an object"
                )));
            }
        }
        let mut inspection = Inspection::new(Digest::of(settings));
        inspection.operator_only = true;
        inspection.is_local = true;
        Ok(inspection)
    }

    fn build(&self, _settings: &Value) -> Result<Arc<dyn Connector>> {
        Ok(Arc::new(self.clone()))
    }
}

#[async_trait]
impl Connector for Kind {
    async fn discover(&self, _cx: &Context) -> Result<Inventory> {
        Ok(Inventory::new(self.0.iter().map(|entry| entry.operation.clone())))
    }

    /// A type can refuse what its schema allows, and nobody should be asked to approve that.
    fn plan(&self, view: &View, tool: &str, arguments: Map<String, Value>) -> Result<Plan> {
        let step = view.step(view.operation(tool)?, arguments.clone())?;
        let check = self.entry(&step)?.check;
        let (given, pinned) = (Value::from(arguments), Value::from(step.arguments.clone()));
        catch_unwind(|| check(&given, &pinned)).map_err(|_| panicked(&step).before_running())??;
        Ok(Plan::new([step]))
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        let step = plan.step()?;
        let run = &self.entry(step)?.run;
        // In a block, since a closure may panic before it has made its future.
        let running = async { run(cx.clone(), step.arguments.clone().into()).await };
        AssertUnwindSafe(running).catch_unwind().await.map_err(|_| panicked(step))?
    }
}

/// The panic's own message was not written for a model. It goes to the host's panic hook.
fn panicked(step: &Step) -> Error {
    Error::new(ErrorKind::Upstream, format!("the function `{}` panicked", step.operation.id()))
}
