//! A kind that offers each of some operations as a tool of its own, and runs none.

use std::sync::Arc;

use connectors::prelude::*;
use connectors::{
    Budget, Connector, ConnectorFactory, Context, Definition, Digest, Error, Inspection, Inventory,
    Operation, Plan, Result, async_trait,
};
use serde_json::Value;

#[derive(Debug, Clone, serde::Serialize)]
struct Listed {
    #[serde(skip)]
    inventory: Inventory,
}

/// A new hub's toolset, which lists all of `operations`.
pub(crate) async fn toolset(operations: &[Operation]) -> Result<Toolset> {
    let listed = Listed { inventory: Inventory::new(operations.iter().cloned()) };
    let hub = Hub::builder().add("api", listed).budget(Budget::unlimited()).build()?;
    hub.toolset(Caller::local()).await
}

/// Every operation of a spec, with the schema that its `execute` tool validates against.
pub(crate) async fn operations(spec: impl AsRef<std::path::Path>) -> Result<Vec<Operation>> {
    let api = OpenApi::file(spec.as_ref()).base_url("https://api.invalid");
    let view = Hub::builder().add("api", api).build()?.view(&Caller::local(), "api").await?;
    let own = |operation: &Operation| {
        let Definition { description, input_schema, .. } = view.definition(operation)?;
        let definition = Definition::new(input_schema);
        Ok(Operation::new(
            operation.id(),
            definition.with_description(description.unwrap_or_default()),
        ))
    };
    view.operations().map(own).collect()
}

impl Source for Listed {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(self.clone())
    }
}

impl ConnectorFactory for Listed {
    fn kind(&self) -> &str {
        "listed"
    }

    fn settings_schema(&self, _: &mut schemars::SchemaGenerator) -> schemars::Schema {
        true.into()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let mut inspection = Inspection::new(Digest::of(settings));
        inspection.is_local = true;
        Ok(inspection)
    }

    fn build(&self, _: &Value) -> Result<Arc<dyn Connector>> {
        Ok(Arc::new(self.clone()))
    }
}

#[async_trait]
impl Connector for Listed {
    async fn discover(&self, _: &Context) -> Result<Inventory> {
        Ok(self.inventory.clone())
    }

    async fn execute(&self, _: &Context, _: &Plan) -> Result<Output> {
        Err(Error::config("these tools are only listed"))
    }
}
